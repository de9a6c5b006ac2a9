//! Running from one menu to the next. It goes one instruction at a time and sees each, so the VM's
//! hot loop needs to know nothing of coverage.

use super::search::{Search, Searching};
use super::{Ending, Extent, Finding, Trouble};
use crate::host::{Halt, transcript_text};
use crate::vm::{Fault, Output, Pc, Time};

/// Instructions between two polls: about a millisecond.
const BETWEEN_POLLS: usize = 1 << 15;

/// Most legs are shorter, and so never pay for a search for loops.
const FIRST_LOOK: Time = 1 << 10;

/// A leg that is still in a known runaway loop after this many instructions is given up.
const SECOND_CHANCE: Time = 1 << 14;

/// Brent's way of finding a cycle: remember a state at each power of two, and see whether it comes again.
struct Landmark {
    pc: Pc,
    digest: u128,
    /// How many more times it may be compared. A long loop that does end should not pay at every round.
    looks: usize,
}

impl Search<'_> {
    /// Says whether it came to a menu.
    pub(super) fn leg(&mut self, choice: Option<usize>) -> Searching<bool> {
        let (started, random) = (self.game.vm.time(), self.game.vm.random_state());
        self.found.coverage.set_out(self.game.vm.pc());
        let mut last_words = None;
        let mut halt = Halt::Paused;
        if let Some(number) = choice {
            let option = &self.game.vm.options()[number - 1];
            self.found.coverage.choose(option.origin);
            last_words = Some((option.origin, Output::line(&option.label)));
            halt = self.game.choose(number).unwrap_or(Halt::Menu);
        }
        let (mut next_look, mut landmark) = (FIRST_LOOK, None::<Landmark>);
        while matches!(halt, Halt::Paused) && !self.game.vm.has_ended() {
            let (pc, steps) = (self.game.vm.pc(), self.game.vm.time() - started);
            if self.goal.contains(&pc) {
                return Err(Extent::Arrived);
            }
            if let Some(landmark) = landmark.as_mut().filter(|landmark| landmark.pc == pc && landmark.looks > 0) {
                landmark.looks -= 1;
                if landmark.digest == self.game.digest(&mut self.digester, None) {
                    self.note_loop(steps, Fault::new("this loop never ends, and never reaches a menu"));
                    return Ok(false);
                }
            }
            if steps >= self.longest_leg {
                let fault = Fault::new(format!("this loop has reached no menu after {steps} steps"));
                let passed = self.note_loop(steps, fault.help("if it does end, allow it more with --max-steps"));
                self.runaways.extend(passed);
                return Ok(false);
            }
            if steps >= next_look {
                if steps >= SECOND_CHANCE && self.runaways.contains(&pc) {
                    return Ok(false);
                }
                next_look = steps * 2;
                landmark = Some(Landmark { pc, digest: self.game.digest(&mut self.digester, None), looks: 256 });
            }
            self.found.coverage.visit(pc);
            halt = self.game.run(0);
            if !self.game.outputs.is_empty() {
                last_words = self.take_outputs(pc).or(last_words);
            }
            self.work += 1;
            if self.work >= BETWEEN_POLLS {
                self.poll()?;
            }
        }
        self.game.outputs.clear();
        self.found.draws |= self.game.vm.random_state() != random;
        let pc = self.game.vm.pc();
        match halt {
            Halt::Menu => {
                self.found.coverage.offer(self.game.vm.options());
                return Ok(true);
            }
            Halt::Question(question) => self.note(pc, Trouble::Failure, self.game.unanswered(&question)),
            Halt::Failed(fault) => self.note(pc, Trouble::Failure, fault),
            Halt::Paused | Halt::Ended => self.note_ending(pc, last_words),
        }
        Ok(false)
    }

    /// Gives the last line among them.
    fn take_outputs(&mut self, pc: Pc) -> Option<(Pc, Output)> {
        let (mut outputs, mut last) = (std::mem::take(&mut self.game.outputs), None);
        for entry in outputs.drain(..) {
            match entry.output {
                Output::Line { .. } => last = Some((pc, entry.output)),
                Output::Log { text, .. } => self.note(pc, Trouble::Warning, Fault::new(text)),
                _ => {}
            }
        }
        self.game.outputs = outputs;
        last
    }

    fn note(&mut self, pc: Pc, trouble: Trouble, fault: Fault) {
        let known = self.found.findings.get(&pc);
        if known.is_none_or(|known| known.trouble == Trouble::Warning && trouble == Trouble::Failure) {
            self.found.findings.insert(pc, Finding { trouble, fault, route: self.route() });
        }
    }

    fn note_ending(&mut self, pc: Pc, last_words: Option<(Pc, Output)>) {
        let key = (pc, last_words.as_ref().map(|(pc, _)| *pc));
        if !self.found.endings.contains_key(&key) {
            let last_words = last_words.map(|(_, output)| transcript_text(&output));
            self.found.endings.insert(key, Ending { last_words, route: self.route() });
        }
    }

    /// Runs on to learn the loop's instructions, which it gives. It is named by its last one in the
    /// outermost frame, however it was entered: that is the jump which closes it.
    fn note_loop(&mut self, steps: Time, fault: Fault) -> Vec<Pc> {
        let mut passed = Vec::new();
        for _ in 0..steps.clamp(1, 1 << 16) {
            passed.push((self.game.vm.depth(), self.game.vm.pc()));
            if self.game.run(0) != Halt::Paused {
                break;
            }
        }
        self.game.outputs.clear();
        passed.sort_unstable_by_key(|&(depth, pc)| (depth, std::cmp::Reverse(pc)));
        passed.dedup();
        let passed: Vec<_> = passed.into_iter().map(|(_, pc)| pc).collect();
        let is_written = |&&pc: &&Pc| self.game.vm.image().routine_at(pc).is_some() && self.game.place(pc).is_some();
        let closing = passed.iter().find(is_written).or(passed.first());
        self.note(closing.copied().unwrap_or_default(), Trouble::Failure, fault);
        passed
    }
}
