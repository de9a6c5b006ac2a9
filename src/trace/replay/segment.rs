//! One segment of a trace: some untimed events, and the timed one that closes them.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Guess, Logged, Replayer};
use crate::host::Question;
use crate::lang::traced::{as_visit_count, pick_counter};
use crate::source::shorten;
use crate::trace::act::{Act, both_sides};
use crate::trace::event::{Answer, Event, ShownLine};
use crate::trace::playthrough::Remark;
use crate::trace::read::{Part, Trace};
use crate::trace::script::{Callee, Candidate, LONGEST_SILENCE, Pending, Step, Uses};
use crate::trace::values::{converted, same_command, same_texts, same_value, same_values, spelled};
use crate::vm::{Datum, Pc, Time};

/// How far ahead an answer or a pick is looked for, past those that the game asked for itself.
const LOOKAHEAD: usize = 64;

/// How many reads of a variable may come before the game's write to it.
const MOST_READS: usize = 8;

/// An `Err` is a difference, with whether the script is blocked there.
type Differs<T = ()> = Result<T, (Remark, bool)>;

pub struct Segment<'a> {
    replayer: &'a mut Replayer,
    trace: &'a Trace,
    part: &'a Part,
    /// Starts with the guesses that backtracking prescribes, and gains the new ones.
    pub guesses: Vec<Guess>,
    guessed: usize,
    /// The writes by the game that are still to be made.
    sets: Vec<Set<'a>>,
    answers: FxHashMap<&'a str, VecDeque<(u32, &'a Answer)>>,
    picks: VecDeque<(u32, Option<&'a str>)>,
    /// For each variable that the game writes: how often it has been read, and the guesses at when it was written.
    reads: FxHashMap<u32, (usize, Vec<usize>)>,
}

struct Set<'a> {
    line: u32,
    global: u32,
    value: &'a Datum,
    /// How many reads of the old value come first.
    reads: usize,
}

impl<'a> Segment<'a> {
    pub fn new(replayer: &'a mut Replayer, trace: &'a Trace, part: &'a Part, guesses: Vec<Guess>) -> Self {
        let (sets, answers, picks, reads) = Default::default();
        Self { replayer, trace, part, guesses, guessed: 0, sets, answers, picks, reads }
    }

    pub fn play(&mut self, events: &'a [(u32, Event)]) -> Differs {
        // A recorder may have been attached in the middle of a conversation.
        let has_begun = self.replayer.state.has_begun;
        for &(line, ref event) in events {
            match event {
                Event::Set { name, value } => self.add_set(line, name, value),
                Event::Write { name, value } if !has_begun => self.add_set(line, name, value),
                Event::Answer(answer) => {
                    let count = as_visit_count(&answer.name, &answer.arguments);
                    count.into_iter().for_each(|count| self.add_set(line, &count, &answer.value));
                    self.answers.entry(&answer.name).or_default().push_back((line, answer));
                }
                Event::Pick { id, .. } => self.picks.push_back((line, id.as_deref())),
                _ => {}
            }
        }
        let Some(&(line, ref closing)) = events.last() else { return Ok(()) };
        let is_over = self.replayer.state.is_over;
        match closing {
            Event::Start { node } => self.start(line, node),
            _ if !has_begun || closing.is_untimed() => self.write_sets(),
            Event::End { .. } if is_over => self.write_sets(),
            &Event::Choice { number } => self.choose(line, number),
            Event::Error { message } => self.throw(line, closing, message),
            Event::End { stopped: Some(true) } => self.cut_off(),
            Event::End { stopped: None } => self.end(line, closing),
            _ => self.run_to(line, closing),
        }
    }

    /// Chooses one of `ways` alternatives: the one that backtracking prescribes, or else the first.
    fn guess(&mut self, ways: usize) -> usize {
        if self.guessed == self.guesses.len() {
            self.guesses.push(Guess { taken: 0, ways });
        }
        self.guessed += 1;
        self.guesses[self.guessed - 1].taken
    }

    fn log(&mut self, line: u32, logged: impl FnOnce() -> Logged) {
        if let Some(log) = &mut self.replayer.log {
            log.push((line, logged()));
        }
    }

    /// A variable that this program lacks belongs to another, and is ignored.
    fn add_set(&mut self, line: u32, name: &str, value: &'a Datum) {
        self.sets.extend(self.replayer.script.global(name).map(|global| Set { line, global, value, reads: 0 }));
    }

    /// Makes the game's writes that are due.
    fn write_sets(&mut self) -> Differs {
        let is_due = |set: &mut Set| set.reads <= self.reads.get(&set.global).map_or(0, |(reads, _)| *reads);
        for Set { line, global, value, .. } in self.sets.extract_if(.., is_due).collect::<Vec<_>>() {
            if let Err(error) = self.replayer.script.set(line, global, value) {
                return Err(self.differ(line, [format!("set {}", spelled(value)), error.message().into()], None));
            }
            let uses = self.replayer.state.uses.of(global);
            self.log(line, || Logged::Set { global, value: value.clone(), uses });
        }
        Ok(())
    }

    fn start(&mut self, line: u32, node: &str) -> Differs {
        self.cut_off()?;
        if self.replayer.script.start(line, node).is_err() {
            return Err(self.differ(line, [format!("started {}", shorten(node, 60)), "has no such node".into()], None));
        }
        self.log(line, || Logged::Start(node.into()));
        let state = &mut self.replayer.state;
        (state.has_begun, state.is_over, state.is_blocked) = (true, false, false);
        (state.acted, state.written) = (self.replayer.script.game.vm().pc(), Vec::new());
        Ok(())
    }

    fn cut_off(&mut self) -> Differs {
        if std::mem::take(&mut self.replayer.state.is_offered) {
            self.replayer.script.show_closed_menu();
        }
        (self.replayer.state.is_over, self.replayer.state.uses) = (true, Uses::default());
        self.write_sets()
    }

    /// Handles an `end` that does not say whether the script or the game ended the conversation.
    fn end(&mut self, line: u32, event: &'a Event) -> Differs {
        if self.guess(2) == 1 {
            let warning = self.remark(line, "the conversation ends early here, so the game must have stopped it");
            self.replayer.warnings.push(Remark { pc: Some(self.replayer.state.acted), ..warning });
            return self.cut_off();
        }
        self.replayer.state.written.clear();
        self.run_to(line, event)?;
        // The guess matters only if running to the end counted a visit that the game did not.
        self.guesses[0].ways = 1 + usize::from(!self.replayer.state.written.is_empty());
        Ok(())
    }

    /// Handles an `error`. The first guess is that the script is about to fail, or to call what threw. The second is
    /// that its latest act threw.
    fn throw(&mut self, line: u32, event: &'a Event, message: &str) -> Differs {
        let is_ahead = !self.replayer.state.is_over && !self.replayer.state.is_offered && self.guess(2) == 0;
        if is_ahead {
            self.run_to(line, event)?;
            self.guesses[0].ways = 1;
        }
        let error = self.remark(line, &format!("the game threw here: {}", shorten(message.trim(), 400)));
        self.replayer.errors.push(Remark { pc: Some(self.replayer.state.acted), ..error });
        self.write_sets()
    }

    fn choose(&mut self, line: u32, number: usize) -> Differs {
        self.write_sets()?;
        let offered = self.replayer.script.game.vm().options().len();
        if !std::mem::take(&mut self.replayer.state.is_offered) || number > offered {
            let words = if offered == 0 { "is at no menu".into() } else { Act::Options(self.options()).words() };
            return Err(self.differ(line, [format!("chose option {number}"), words], None));
        }
        self.replayer.script.choose(line, number);
        self.log(line, || Logged::Choice(number));
        Ok(())
    }

    fn options(&self) -> Vec<ShownLine> {
        self.replayer.script.options()
    }

    /// Runs until the script's next act, which must match `event`.
    fn run_to(&mut self, line: u32, event: &'a Event) -> Differs {
        for at in 0..self.sets.len() {
            self.sets[at].reads = self.guess(1);
            self.reads.entry(self.sets[at].global).or_default().1.push(self.guessed - 1);
        }
        let outcome = self.run(line, event);
        // If this attempt went wrong, the right one may read the variable once more.
        for (reads, guesses) in self.reads.values() {
            let ways = MOST_READS.min(reads + usize::from(outcome.is_err() && *reads > 0));
            guesses.iter().for_each(|&guess| self.guesses[guess].ways = ways);
        }
        // A write by the game is traced as it is read, so one that is put off past the last read is a wrong guess.
        let is_unread = |(reads, guesses): &(usize, Vec<usize>)| {
            guesses.iter().any(|&guess| self.guesses[guess].taken >= (*reads).max(1))
        };
        match outcome {
            Ok(()) if self.reads.values().any(is_unread) => {
                Err(self.differ(line, ["wrote a variable".into(), "did not read it".into()], None))
            }
            outcome => outcome,
        }
    }

    fn run(&mut self, line: u32, event: &'a Event) -> Differs {
        let hidden = match event {
            Event::Write { name, value } => match self.replayer.script.global(name) {
                Some(global) => Some((global, value)).filter(|_| !self.replayer.script.is_variable(global)),
                // A flag or a count that nothing reads.
                None if name.contains('.') => return self.write_sets(),
                None => None,
            },
            _ => None,
        };
        // One instruction of ours counts the visits to several nodes, where the game may write between the counts.
        if let Some((global, counted)) = hidden.filter(|(global, _)| self.replayer.state.written.contains(global)) {
            self.sets.iter_mut().filter(|set| set.global == global).for_each(|set| set.value = counted);
        }
        let deadline = self.replayer.script.time() + LONGEST_SILENCE;
        while self.replayer.script.time() < deadline {
            self.write_sets()?;
            let Replayer { script, state, .. } = &mut *self.replayer;
            let (time, pc) = (script.time(), script.game.vm().pc());
            if let Some((global, value)) = hidden
                && let Some(at) = state.written.iter().position(|&written| written == global)
                && same_value(value, &script.value(global))
            {
                state.written.swap_remove(at);
                return Ok(());
            }
            let step = match script.pending() {
                Some(Pending::Menu) if state.is_offered => self.guess_choice(line),
                Some(Pending::Menu) => return self.check(line, event, Act::Options(self.options()), (time, pc)),
                Some(Pending::End) => return self.check(line, event, Act::End, (time, pc)),
                Some(Pending::Call(question, callee)) => self.answer(question, callee),
                Some(Pending::Pick(candidates)) => self.pick(candidates),
                None => script.step(),
            };
            for global in step.reads() {
                self.reads.entry(global).and_modify(|(reads, _)| *reads += 1);
            }
            if self.replayer.log.is_some() {
                self.replayer.state.uses.add(&step);
            }
            if let Some(act) = step.act {
                return self.check(line, event, act, (time, pc));
            }
            let written = &mut self.replayer.state.written;
            written.extend(step.writes());
            written.drain(..written.len().saturating_sub(LOOKAHEAD));
        }
        Err(self.differ(line, [self.theirs(event).words(), "went round in silence".into()], None))
    }

    fn guess_choice(&mut self, line: u32) -> Step {
        let options = self.replayer.script.game.vm().options();
        let open: Vec<_> = (1..).zip(options).filter(|(_, option)| option.available).map(|(at, _)| at).collect();
        let number = open.get(self.guess(open.len())).copied().unwrap_or(0);
        self.replayer.state.is_offered = false;
        self.log(line, || Logged::Choice(number));
        self.replayer.script.choose(line, number)
    }

    /// Prefers an answer with the same arguments. A game converts arguments to its own types, so any answer will do,
    /// except for a library function, which we can compute ourselves.
    fn answer(&mut self, question: Box<Question>, callee: Callee) -> Step {
        let answer = self.answers.get_mut(question.name.as_str()).and_then(|answers| {
            let same =
                answers.iter().take(LOOKAHEAD).position(|(_, it)| same_values(&it.arguments, &question.arguments));
            answers.remove(same.or((callee != Callee::Library).then_some(0))?)
        });
        let Some((line, answer)) = answer else { return self.replayer.script.step() };
        self.log(line, || {
            let value = converted(&answer.value, question.wanted);
            Logged::Answer(Answer { name: answer.name.clone(), arguments: question.arguments.clone(), value })
        });
        self.replayer.script.answer(line, question, callee, &answer.value)
    }

    /// Guesses which traced pick this is. The likeliest is tried first: a candidate that passes, then none, then one
    /// that fails.
    fn pick(&mut self, candidates: Vec<Candidate>) -> Step {
        let kept = &self.replayer.script.kept;
        let index = |id: &str| {
            let counter = kept.get(&pick_counter(id))?;
            candidates.iter().position(|candidate| candidate.counter == Some(*counter))
        };
        let picks = self.picks.iter().take(LOOKAHEAD).enumerate();
        let mut ways: Vec<_> = picks
            .filter_map(|(at, (_, id))| Some((at, if let Some(id) = id { Some(index(id)?) } else { None })))
            .collect();
        ways.sort_by_key(|(_, picked)| picked.map_or(1, |at| if candidates[at].passes { 0 } else { 2 }));
        let Some(&(at, picked)) = ways.get(self.guess(ways.len())) else { return self.replayer.script.step() };
        let line = self.picks[at].0;
        self.picks.drain(..=at);
        let step = self.replayer.script.pick(line, &candidates, picked);
        self.log(line, || Logged::Pick(candidates, picked));
        step
    }

    fn check(&mut self, line: u32, event: &Event, act: Act, (time, pc): (Time, Pc)) -> Differs {
        let same = |a: &ShownLine, b: &ShownLine| {
            a.id == b.id && a.available == b.available && same_texts(&a.values, &b.values)
        };
        let is_same = match (event, &act) {
            (Event::Line(theirs), Act::Line(ours)) => same(theirs, ours),
            (Event::Options { options }, Act::Options(ours)) => {
                options.len() == ours.len() && options.iter().zip(ours).all(|(theirs, ours)| same(theirs, ours))
            }
            (Event::Command { text }, Act::Command(ours)) => same_command(text, ours),
            (Event::Write { name, value }, Act::Write(ours, own)) => name == ours && same_value(value, own),
            (Event::End { .. }, Act::End) | (Event::Error { .. }, Act::Failure(_) | Act::Call(_)) => true,
            _ => false,
        };
        if !is_same {
            let (words, option) = self.theirs(event).contrast(&act, same);
            let option = option.and_then(|at| self.replayer.script.game.vm().options().get(at));
            let pc = option.map_or(pc, |option| option.origin);
            return Err((self.differ(line, words, Some((time, pc))).0, act.blocks()));
        }
        let state = &mut self.replayer.state;
        (state.is_offered, state.is_blocked) = (matches!(act, Act::Options(_)), act.blocks());
        (state.is_over, state.acted, state.uses) = (matches!(act, Act::End), pc, Uses::default());
        if !state.is_over {
            state.written.clear();
        }
        self.log(line, || Logged::Did(act));
        Ok(())
    }

    /// What the script did in the game.
    fn theirs(&self, event: &Event) -> Act {
        let worded = |shown: &ShownLine| {
            let texts = self.part.program.lines.as_ref().map(|lines| &lines.texts);
            let template = texts.and_then(|texts| texts.get(&shown.id)).unwrap_or(&shown.id);
            let fill = |text: String, (at, value): (usize, &String)| {
                shorten(&text, 200).replace(&format!("{{{at}}}"), &shorten(value, 100))
            };
            ShownLine {
                text: shown.values.iter().take(LOOKAHEAD).enumerate().fold(template.clone(), fill),
                ..shown.clone()
            }
        };
        match event {
            Event::Line(line) => Act::Line(worded(line)),
            Event::Options { options } => Act::Options(options.iter().map(worded).collect()),
            Event::Command { text } => Act::Command(text.clone()),
            Event::Write { name, value } => Act::Write(name.clone(), value.clone()),
            Event::Error { message } => Act::Failure(shorten(message, 100).into()),
            _ => Act::End,
        }
    }

    fn remark(&self, line: u32, text: &str) -> Remark {
        let vm = self.replayer.script.game.vm();
        Remark {
            time: vm.time(),
            pc: Some(vm.pc()).filter(|_| !self.replayer.state.is_over),
            text: self.trace.at(line, text),
        }
    }

    /// A difference, at `moment` or else at the current instruction.
    fn differ(&self, line: u32, [game, script]: [String; 2], moment: Option<(Time, Pc)>) -> (Remark, bool) {
        let remark = self.remark(line, &both_sides("the replay differs from the trace", &game, &script));
        (moment.into_iter().fold(remark, |remark, (time, pc)| Remark { time, pc: Some(pc), ..remark }), false)
    }
}
