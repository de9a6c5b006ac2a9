//! One transition: running the VM from a state, through an input, to the next state. It goes one instruction at a time,
//! so the VM's hot loop needs to know nothing of coverage.

use super::search::{Search, StageResult};
use super::{Ending, Finding, FindingKind, StageEnd, Target};
use crate::host::{Asks, Following, Game, Halt, Input, Need, Observer, Source, Step, transcript_text};
use crate::story::coverage::option_id;
use crate::vm::{Fault, Output, Pc, Time};

/// After a menu wider than this, states are also compared as the next node begins. Otherwise each choice that leads
/// back to the menu would pay for all of its options again.
const WIDE: usize = 64;

/// The instruction count at which cycle detection starts. Most transitions are shorter, and never pay for it.
const FIRST_CYCLE_CHECK: Time = 1 << 10;

/// A transition that is still in a known runaway loop after this many instructions is given up.
const RUNAWAY_STEPS: Time = 1 << 14;

/// Brent's cycle detection: a state is remembered at each power of two, and later states are compared with it.
struct CycleCheck {
    pc: Pc,
    /// The state's digest, and the random generator's state, since the host file's code may draw from it.
    digest: (u128, u32),
    /// Bounds the digests that are computed, so that a long loop which does end is not slowed at every iteration.
    comparisons_left: usize,
}

/// Records the coverage of one transition, and ends it if it loops or the stage must stop.
struct TransitionObserver<'a, 's> {
    search: &'a mut Search<'s>,
    started: Time,
    /// The instruction that ran last.
    pc: Pc,
    last_line: Option<(Pc, Output)>,
    next_cycle_check: Time,
    cycle_check: Option<CycleCheck>,
    /// Whether to stop at the next node if an earlier transition came there in the same state. See [`WIDE`].
    may_merge: bool,
    /// An `Err` if the whole stage must stop.
    outcome: StageResult<()>,
}

impl TransitionObserver<'_, '_> {
    /// Whether to run the next instruction.
    fn goes_on(&mut self, game: &mut Game) -> StageResult<bool> {
        let (search, pc, steps) = (&mut *self.search, game.vm().pc(), game.vm().time() - self.started);
        if search.sites.contains(&pc) {
            return Err(StageEnd::Arrived);
        }
        if let Some(cycle_check) =
            self.cycle_check.as_mut().filter(|cycle_check| cycle_check.pc == pc && cycle_check.comparisons_left > 0)
        {
            cycle_check.comparisons_left -= 1;
            if cycle_check.digest == (game.digest(&mut search.digester, None), game.vm().random_state()) {
                search.note_loop(game, steps, Fault::new("this loop never ends, and never reaches a menu"));
                return Ok(false);
            }
        }
        if steps >= search.max_steps {
            let fault = Fault::new(format!("this loop has reached no menu after {steps} steps"));
            let passed = search.note_loop(game, steps, fault.help("if it does end, allow it more with --max-steps"));
            search.runaways.extend(passed);
            search.found.is_exact = false;
            return Ok(false);
        }
        if steps >= self.next_cycle_check {
            if steps >= RUNAWAY_STEPS && search.runaways.contains(&pc) {
                return Ok(false);
            }
            self.next_cycle_check = steps * 2;
            self.cycle_check = Some(CycleCheck {
                pc,
                digest: (game.digest(&mut search.digester, None), game.vm().random_state()),
                comparisons_left: 256,
            });
        }
        if search.found.coverage.visit(pc) {
            search.found.routes.note(Target::Instruction(pc));
        }
        if self.may_merge && search.found.coverage.starts_node(pc) {
            self.may_merge = false;
            if !search.seen.insert(game.digest(&mut search.digester, None)) {
                return Ok(false);
            }
        }
        (self.pc, search.work) = (pc, search.work + 1);
        if search.work >= search.next_poll { search.poll().map(|()| true) } else { Ok(true) }
    }
}

impl Observer for TransitionObserver<'_, '_> {
    fn observe(&mut self, game: &mut Game, need: Option<&Need>) -> Option<Time> {
        if !game.outputs.is_empty() {
            self.last_line = self.search.take_outputs(game, self.pc).or(self.last_line.take());
        }
        if need.is_some() || game.vm().has_ended() {
            return Some(0);
        }
        self.goes_on(game).map_err(|end| self.outcome = Err(end)).ok()?.then_some(0)
    }
}

impl Search<'_> {
    /// Makes a transition. Returns what the successor state needs, or None if the search ends there.
    pub(super) fn successor(&mut self, game: &mut Game, input: Option<&Input>) -> StageResult<Option<Need>> {
        let need = self.transition(game, input, Asks::Open)?;
        Ok(need.filter(|need| *need != Need::Start || (self.options.is_game && !game.starts().is_empty())))
    }

    /// Plays every step of the prefix. Returns what [`Self::successor`] does for the last one.
    pub(super) fn follow_prefix(&mut self, game: &mut Game, prefix: &mut Following) -> StageResult<Option<Need>> {
        let mut need = self.transition(game, None, prefix.asks())?;
        while let Some(needed) = &need {
            need = match prefix.next(game, Some(needed)) {
                Ok(input) if prefix.has_steps() => self.transition(game, input.as_ref(), prefix.asks())?,
                Ok(input) => return self.successor(game, input.as_ref()),
                Err(misfit) => {
                    self.found.prefix_error = Some(game.diagnostic(&misfit.into()));
                    None
                }
            };
            self.found.endings.clear();
        }
        Ok(None)
    }

    fn transition(&mut self, game: &mut Game, input: Option<&Input>, mut asks: Asks) -> StageResult<Option<Need>> {
        let (started, pc, mut last_line) = (game.vm().time(), game.vm().pc(), None);
        let may_merge = game.vm().options().len() > WIDE && !self.seen.is_empty();
        input.and_then(Step::of).into_iter().for_each(|step| self.found.routes.extend(step));
        if let Some(Input::Choose { number, text }) = input {
            let option = option_id(game.vm(), number - 1);
            self.found.coverage.choose(option);
            self.found.routes.note(Target::Choice(option));
            last_line = Some((option.0, Output::line(text)));
        }
        let is_between = game.vm().has_ended() || started == 0;
        let applied = input.map(|input| game.apply(input, &mut || false));
        match (input, applied) {
            (_, Some(Ok(Halt::Failed(fault)))) => {
                self.note(pc, FindingKind::Failure, fault);
                return Ok(None);
            }
            (_, Some(Err(_))) => return Ok(None),
            (Some(Input::Set { .. }), _) if is_between && asks == Asks::Open && self.options.is_game => {
                return Ok(Some(Need::Start));
            }
            _ => {}
        }
        self.found.coverage.resume_after(Some(pc).filter(|_| !matches!(input, Some(Input::Start { .. }))));
        let mut observer = TransitionObserver {
            search: self,
            started,
            pc,
            last_line,
            next_cycle_check: FIRST_CYCLE_CHECK,
            cycle_check: None,
            may_merge,
            outcome: Ok(()),
        };
        let halt = game.play(&mut asks, &mut observer);
        let (pc, last_line) = (game.vm().pc(), observer.outcome.map(|()| observer.last_line)?);
        match &halt {
            Halt::Paused => {}
            Halt::Needs(Need::Start) => self.note_ending(pc, last_line),
            Halt::Needs(Need::Menu) => self.found.coverage.offer(game.vm()),
            Halt::Needs(_) => {}
            Halt::Failed(fault) => self.note(pc, FindingKind::Failure, fault.clone()),
        }
        Ok(halt.need().cloned())
    }

    /// Drains the game's outputs, notes their warnings, and returns the last line of dialogue.
    fn take_outputs(&mut self, game: &mut Game, pc: Pc) -> Option<(Pc, Output)> {
        let mut last = None;
        for entry in game.outputs.drain(..) {
            match entry.output {
                Output::Line { .. } => last = Some((pc, entry.output)),
                Output::Log { .. } if self.open.speculative.contains(&pc) => {}
                Output::Log { text, .. } => self.note(pc, FindingKind::Warning, Fault::new(text)),
                _ => {}
            }
        }
        last
    }

    fn note(&mut self, pc: Pc, mut kind: FindingKind, mut fault: Fault) {
        if kind == FindingKind::Failure {
            self.found.routes.note(Target::Failure(pc));
            if self.open.speculative.contains(&pc) {
                let help =
                    "that is only if the game gives the values of this route: a host file can say which it gives";
                (kind, fault) = (FindingKind::Warning, fault.help(help));
            }
        }
        let known = self.found.findings.get(&pc);
        if known.is_none_or(|known| known.kind == FindingKind::Warning && kind == FindingKind::Failure) {
            self.found.findings.insert(pc, Finding { kind, fault, route: self.route() });
        }
    }

    fn note_ending(&mut self, pc: Pc, last_line: Option<(Pc, Output)>) {
        let key = (pc, last_line.as_ref().map(|(pc, _)| *pc));
        if !self.options.is_game && !self.found.endings.contains_key(&key) {
            let last_line = last_line.map(|(_, output)| transcript_text(&output));
            self.found.endings.insert(key, Ending { last_line, route: self.route() });
        }
    }

    /// Reports a loop as a failure, and returns its instructions, which it learns by running on. The failure is placed
    /// at the loop's last instruction in the outermost frame: that is the closing jump, however the loop was entered.
    fn note_loop(&mut self, game: &mut Game, steps: Time, fault: Fault) -> Vec<Pc> {
        let mut passed = Vec::new();
        for _ in 0..steps.clamp(1, 1 << 16) {
            passed.push((game.vm().depth(), game.vm().pc()));
            if game.step() != Halt::Paused {
                break;
            }
        }
        game.outputs.clear();
        passed.sort_unstable_by_key(|&(depth, pc)| (depth, std::cmp::Reverse(pc)));
        passed.dedup();
        let passed: Vec<_> = passed.into_iter().map(|(_, pc)| pc).collect();
        let is_written = |&&pc: &&Pc| game.vm().image().routine_at(pc).is_some() && game.place(pc).is_some();
        let closing = passed.iter().find(is_written).or(passed.first());
        self.note(closing.copied().unwrap_or_default(), FindingKind::Failure, fault);
        passed
    }
}
