//! The operations of filters and barriers. See [`crate::vm::condition`] and [`crate::vm::patch`].

use super::machine::{Machine, Next, running_filter};
use super::order::Order;
use super::{LIGHT, Stop};
use crate::vm::Value;
use crate::vm::condition::GARBAGE;
use crate::vm::fast_step::Op;

impl<const COUNTS: bool> Machine<'_, COUNTS> {
    #[inline(always)]
    pub fn filter(&mut self) -> Option<Next> {
        if self.reach_for(self.top().this, self.step().c).is_none() {
            return Some(Next::Stop(Stop::Trap));
        }
        let (time, state) = (self.time(), &mut self.vm.state);
        let back = &mut self.vm.context.back;
        (back.time, back.depth, back.heap) = (time, state.frames.len(), state.heap.mark());
        state.heap.threshold = state.heap.bytes + GARBAGE;
        self.enter_condition()
    }

    /// Finishes a filter that only compares. Unordered operands go to the full filter.
    #[inline(always)]
    pub fn compare_for_filter(&mut self, order: Order) -> Option<Next> {
        match order {
            Order::NONE => self.run_displaced(self.step().c + 1),
            _ => self.pass_if(order.is(self.step().zones[2])),
        }
    }

    #[inline(always)]
    pub fn pass_if(&mut self, passes: bool) -> Option<Next> {
        if passes { self.run_displaced(self.step().c) } else { Some(Next::Stop(Stop::Trap)) }
    }

    /// Ends a condition whose value is `truth`.
    #[inline(always)]
    pub fn verdict(&mut self, truth: bool) -> Option<Next> {
        let depth = self.vm.context.back.depth;
        if depth != LIGHT && depth != self.vm.state.frames.len() {
            return Some(Next::Stop(Stop::Slow));
        } else if truth != (running_filter(self.vm).zones[0] != 0) {
            return Some(Next::Stop(Stop::Trap));
        } else if depth != LIGHT {
            return Some(Next::Else(Op::Undo));
        }
        self.fuel = self.vm.context.back.time;
        self.leave_condition()
    }

    #[inline(always)]
    pub fn undo(&mut self) -> Option<Next> {
        let (heap, context) = (&mut self.vm.state.heap, &mut self.vm.context);
        if heap.bytes != context.back.heap.bytes || !self.vm.patches.overwritten.is_empty() {
            return Some(Next::Else(Op::Release));
        }
        (heap.threshold, context.view) = (context.back.heap.threshold, context.own);
        // The condition has used fuel, and no time.
        self.fuel = self.fuel.min(context.end - context.back.time);
        context.until = context.back.time + self.fuel;
        self.leave_condition()
    }

    #[inline(always)]
    pub fn journal(&mut self) -> Option<Next> {
        /// Beyond this, a transaction takes over. It notes each place only once, which suits a loop better.
        const MOST: usize = 64;
        if self.vm.transaction.is_some() || self.vm.patches.overwritten.len() >= MOST {
            return Some(Next::Stop(Stop::Slow));
        }
        let global = self.step().a;
        self.vm.patches.overwritten.push((global, self.vm.state.globals[global as usize]));
        self.run_unguarded()
    }

    #[inline(always)]
    pub fn barrier(&mut self, object: Value) -> Option<Next> {
        let is_watched =
            self.vm.patches.watched_objects.iter().any(|&watched_objects| Some(watched_objects) == object.handle());
        if is_watched { Some(Next::Stop(Stop::Slow)) } else { self.run_displaced(self.step().b) }
    }
}
