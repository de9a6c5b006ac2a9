//! One transition: running the VM from a state, through an input, to the next state. It goes one instruction at a time,
//! so the VM's hot loop needs to know nothing of coverage.

use super::search::{Search, Searching};
use super::{Ending, Extent, Finding, Trouble, Want};
use crate::host::{Asks, Following, Game, Halt, Input, Need, Observer, Source, Step, transcript_text};
use crate::story::coverage::option_id;
use crate::vm::{Fault, Output, Pc, Time};

/// After a menu wider than this, states are also compared as the next node begins. Otherwise each choice that leads
/// back to the menu would pay for all of its options again.
const WIDE: usize = 64;

/// The instruction count at which cycle detection starts. Most transitions are shorter, and never pay for it.
const FIRST_LOOK: Time = 1 << 10;

/// A transition that is still in a known runaway loop after this many instructions is given up.
const SECOND_CHANCE: Time = 1 << 14;

/// Brent's cycle detection: a state is remembered at each power of two, and later states are compared with it.
struct Landmark {
    pc: Pc,
    /// The state's digest, and the random generator's state, since the host file's code may draw from it.
    digest: (u128, u32),
    /// Bounds the digests that are computed, so that a long loop which does end is not slowed at every iteration.
    looks: usize,
}

/// Records the coverage of one transition, and ends it if it loops or the stage must stop.
struct Leg<'a, 's> {
    search: &'a mut Search<'s>,
    started: Time,
    /// The instruction that ran last.
    pc: Pc,
    last_words: Option<(Pc, Output)>,
    next_look: Time,
    landmark: Option<Landmark>,
    /// Whether to stop at the next node if an earlier transition came there in the same state. See [`WIDE`].
    may_merge: bool,
    /// An `Err` if the whole stage must stop.
    outcome: Searching<()>,
}

impl Leg<'_, '_> {
    /// Whether to run the next instruction.
    fn goes_on(&mut self, game: &mut Game) -> Searching<bool> {
        let (search, pc, steps) = (&mut *self.search, game.vm().pc(), game.vm().time() - self.started);
        if search.sites.contains(&pc) {
            return Err(Extent::Arrived);
        }
        if let Some(landmark) = self.landmark.as_mut().filter(|landmark| landmark.pc == pc && landmark.looks > 0) {
            landmark.looks -= 1;
            if landmark.digest == (game.digest(&mut search.digester, None), game.vm().random_state()) {
                search.note_loop(game, steps, Fault::new("this loop never ends, and never reaches a menu"));
                return Ok(false);
            }
        }
        if steps >= search.longest_leg {
            let fault = Fault::new(format!("this loop has reached no menu after {steps} steps"));
            let passed = search.note_loop(game, steps, fault.help("if it does end, allow it more with --max-steps"));
            search.runaways.extend(passed);
            search.found.is_exact = false;
            return Ok(false);
        }
        if steps >= self.next_look {
            if steps >= SECOND_CHANCE && search.runaways.contains(&pc) {
                return Ok(false);
            }
            self.next_look = steps * 2;
            self.landmark = Some(Landmark {
                pc,
                digest: (game.digest(&mut search.digester, None), game.vm().random_state()),
                looks: 256,
            });
        }
        if search.found.coverage.visit(pc) {
            search.found.trail.note(Want::Instruction(pc));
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

impl Observer for Leg<'_, '_> {
    fn look(&mut self, game: &mut Game, need: Option<&Need>) -> Option<Time> {
        if !game.outputs.is_empty() {
            self.last_words = self.search.take_outputs(game, self.pc).or(self.last_words.take());
        }
        if need.is_some() || game.vm().has_ended() {
            return Some(0);
        }
        self.goes_on(game).map_err(|extent| self.outcome = Err(extent)).ok()?.then_some(0)
    }
}

impl Search<'_> {
    /// Makes a transition. Returns what the successor state needs, or None if the search ends there.
    pub(super) fn leg(&mut self, game: &mut Game, input: Option<&Input>) -> Searching<Option<Need>> {
        let need = self.stretch(game, input, Asks::Open)?;
        Ok(need.filter(|need| *need != Need::Start || (self.brief.is_game && !game.starts().is_empty())))
    }

    /// Plays every step of the prefix. Returns what [`Self::successor`] does for the last one.
    pub(super) fn follow_lead(&mut self, game: &mut Game, lead: &mut Following) -> Searching<Option<Need>> {
        let mut need = self.stretch(game, None, lead.asks())?;
        while let Some(waiting) = &need {
            need = match lead.next(game, Some(waiting)) {
                Ok(input) if lead.has_steps() => self.stretch(game, input.as_ref(), lead.asks())?,
                Ok(input) => return self.leg(game, input.as_ref()),
                Err(misfit) => {
                    self.found.misfit = Some(game.diagnostic(&misfit.into()));
                    None
                }
            };
            self.found.endings.clear();
        }
        Ok(None)
    }

    fn stretch(&mut self, game: &mut Game, input: Option<&Input>, mut asks: Asks) -> Searching<Option<Need>> {
        let (started, pc, mut last_words) = (game.vm().time(), game.vm().pc(), None);
        let may_merge = game.vm().options().len() > WIDE && !self.seen.is_empty();
        input.and_then(Step::of).into_iter().for_each(|step| self.found.trail.extend(step));
        if let Some(Input::Choose { number, text }) = input {
            let option = option_id(game.vm(), number - 1);
            self.found.coverage.choose(option);
            self.found.trail.note(Want::Choice(option));
            last_words = Some((option.0, Output::line(text)));
        }
        let is_between = game.vm().has_ended() || started == 0;
        let applied = input.map(|input| game.apply(input, &mut || false));
        match (input, applied) {
            (_, Some(Ok(Halt::Failed(fault)))) => {
                self.note(pc, Trouble::Failure, fault);
                return Ok(None);
            }
            (_, Some(Err(_))) => return Ok(None),
            (Some(Input::Set { .. }), _) if is_between && asks == Asks::Open && self.brief.is_game => {
                return Ok(Some(Need::Start));
            }
            _ => {}
        }
        self.found.coverage.set_out(Some(pc).filter(|_| !matches!(input, Some(Input::Start { .. }))));
        let mut leg = Leg {
            search: self,
            started,
            pc,
            last_words,
            next_look: FIRST_LOOK,
            landmark: None,
            may_merge,
            outcome: Ok(()),
        };
        let halt = game.play(&mut asks, &mut leg);
        let (pc, last_words) = (game.vm().pc(), leg.outcome.map(|()| leg.last_words)?);
        match &halt {
            Halt::Paused => {}
            Halt::Needs(Need::Start) => self.note_ending(pc, last_words),
            Halt::Needs(Need::Menu) => self.found.coverage.offer(game.vm()),
            Halt::Needs(_) => {}
            Halt::Failed(fault) => self.note(pc, Trouble::Failure, fault.clone()),
        }
        Ok(halt.need().cloned())
    }

    /// Drains the game's outputs, notes their warnings, and returns the last line of dialogue.
    fn take_outputs(&mut self, game: &mut Game, pc: Pc) -> Option<(Pc, Output)> {
        let mut last = None;
        for entry in game.outputs.drain(..) {
            match entry.output {
                Output::Line { .. } => last = Some((pc, entry.output)),
                Output::Log { .. } if self.open.suppositions.contains(&pc) => {}
                Output::Log { text, .. } => self.note(pc, Trouble::Warning, Fault::new(text)),
                _ => {}
            }
        }
        last
    }

    fn note(&mut self, pc: Pc, mut trouble: Trouble, mut fault: Fault) {
        if trouble == Trouble::Failure {
            self.found.trail.note(Want::Failure(pc));
            if self.open.suppositions.contains(&pc) {
                let help =
                    "that is only if the game gives the values of this route: a host file can say which it gives";
                (trouble, fault) = (Trouble::Warning, fault.help(help));
            }
        }
        let known = self.found.findings.get(&pc);
        if known.is_none_or(|known| known.trouble == Trouble::Warning && trouble == Trouble::Failure) {
            self.found.findings.insert(pc, Finding { trouble, fault, route: self.route() });
        }
    }

    fn note_ending(&mut self, pc: Pc, last_words: Option<(Pc, Output)>) {
        let key = (pc, last_words.as_ref().map(|(pc, _)| *pc));
        if !self.brief.is_game && !self.found.endings.contains_key(&key) {
            let last_words = last_words.map(|(_, output)| transcript_text(&output));
            self.found.endings.insert(key, Ending { last_words, route: self.route() });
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
        self.note(closing.copied().unwrap_or_default(), Trouble::Failure, fault);
        passed
    }
}
