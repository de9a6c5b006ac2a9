//! The operations that patches stand for. See [`crate::vm::condition`].

use super::Stop;
use super::machine::{Machine, Next, filter_under_way};
use super::order::Order;
use crate::vm::Value;
use crate::vm::condition::GARBAGE;
use crate::vm::quick::Op;

impl<const COUNTS: bool> Machine<'_, COUNTS> {
    #[inline(always)]
    pub fn filter(&mut self) -> Option<Next> {
        if self.reach_for(self.top().this, self.q().c).is_none() {
            return Some(Next::Stop(Stop::Trap));
        }
        let (time, state) = (self.time(), &mut self.vm.state);
        let back = &mut self.vm.context.back;
        (back.time, back.depth, back.heap) = (time, state.frames.len(), state.heap.mark());
        state.heap.threshold = state.heap.bytes + GARBAGE;
        self.enter_condition()
    }

    /// One that only compares.
    #[inline(always)]
    pub fn compare_for_filter(&mut self, order: Order) -> Option<Next> {
        match order {
            Order::NONE => self.run_displaced(self.q().c + 1),
            _ if order.is(self.q().zones[2]) => self.run_displaced(self.q().c),
            _ => Some(Next::Stop(Stop::Trap)),
        }
    }

    /// A condition has come to its value.
    #[inline(always)]
    pub fn verdict(&mut self, truth: bool) -> Option<Next> {
        if self.vm.context.back.depth != self.vm.state.frames.len() {
            return Some(Next::Stop(Stop::Slow));
        } else if truth != (filter_under_way(self.vm).zones[0] != 0) {
            return Some(Next::Stop(Stop::Trap));
        } else if self.vm.state.heap.bytes != self.vm.context.back.heap.bytes {
            return Some(Next::Else(Op::Release));
        }
        self.pass()
    }

    /// Goes on with the program, once the heap is as it was.
    #[inline(always)]
    pub fn pass(&mut self) -> Option<Next> {
        let (displaced, context) = (filter_under_way(self.vm).b, &mut self.vm.context);
        self.vm.state.heap.threshold = context.back.heap.threshold;
        // The condition has used fuel, and no time.
        self.fuel = self.fuel.min(context.end - context.back.time);
        context.until = context.back.time + self.fuel;
        self.leave_condition();
        self.run_displaced(displaced)
    }

    #[inline(always)]
    pub fn shield(&mut self, object: Value) -> Option<Next> {
        let is_watched = self.vm.patches.shielded.iter().any(|&shielded| Some(shielded) == object.handle());
        if is_watched { Some(Next::Stop(Stop::Slow)) } else { self.run_displaced(self.q().b) }
    }
}
