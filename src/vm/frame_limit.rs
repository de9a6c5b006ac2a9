//! The limit on the frames of a game that never ends, and running on past it.

use super::scheduler::Status;
use super::{Fault, Vm, VmResult};

impl Vm {
    /// How many frames are run at a time.
    pub fn frames_at_a_time(&self) -> u32 {
        self.settings.frames.unwrap_or(self.usual_frames)
    }

    #[inline]
    pub(super) fn frame_limit(&self) -> u32 {
        self.frames_at_a_time().saturating_add(self.state.rest.more_frames)
    }

    /// For a script with its own main loop: whether another frame may follow the `made` ones. If not, the program is to
    /// end, and [`Vm::run_on`] resumes it at the start of the current expression, which asks again.
    pub fn allows_frame(&mut self, made: u32) -> bool {
        let is_allowed = made < self.frame_limit();
        if !is_allowed {
            let slots = self.image.routine(self.frame().routine).slots;
            self.state.rest.denied_frame = (0..=self.state.pc).rfind(|&pc| self.image.steps[pc as usize].top == slots);
        }
        is_allowed
    }

    /// Whether the program has ended with work left: at its frame limit, or with a thread that the prompt has made
    /// since.
    pub fn can_run_on(&self) -> bool {
        let state = &self.state;
        state.ended && (state.rest.denied_frame.is_some() || state.scheduler.has_idlers(&state.heap))
    }

    /// How many frames have run, if the program has ended only because no more were allowed.
    pub fn at_frame_limit(&self) -> Option<u32> {
        let is_spent = self.state.rest.denied_frame.is_some() || self.tick() + 1 >= self.frame_limit();
        (is_spent && self.can_run_on()).then(|| self.frame_limit())
    }

    /// Resumes an ended program. At its frame limit, it is allowed as many frames again.
    pub fn run_on(&mut self) -> VmResult<()> {
        if !self.can_run_on() {
            return Err(Fault::new("the program no longer stops at its frame limit"));
        }
        self.show_thread(None);
        let more = self.at_frame_limit().map_or(0, |_| self.frames_at_a_time().max(1));
        self.state.rest.more_frames = self.state.rest.more_frames.saturating_add(more);
        if let Some(asked) = self.state.rest.denied_frame {
            return self.jump(asked);
        }
        let scheduler = &mut self.state.scheduler;
        let last = &mut scheduler.threads[scheduler.running].status;
        if *last == Status::Running {
            *last = Status::Ended;
        }
        self.state.ended = false;
        self.state.pc = self.switch();
        Ok(())
    }
}
