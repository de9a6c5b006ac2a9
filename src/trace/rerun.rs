//! Playing a trace's inputs on sources, which may have been edited since.
//!
//! The trace is first replayed on its own program, which settles all that it leaves open. The sources are then compared
//! with the log of that replay. The first difference is noted, and the inputs go on for as long as they fit.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::act::{Act, both_sides};
use super::event::{Answer, ShownLine};
use super::matching::Matching;
use super::playthrough::{Playthrough, Remark};
use super::read::Trace;
use super::replay::{Logged, Replayer};
use super::script::{Callee, Candidate, LONGEST_SILENCE, Pending, Script, Step, Uses};
use super::values::{quoted, same_values, spelled};
use crate::host::{Question, Setup};
use crate::source::{Error, Result, Severity, shorten};
use crate::vm::{Datum, Pc, Time};

/// How far ahead in the log a line or an answer is looked for, once the script has gone another way.
const LOOKAHEAD: usize = 256;

/// A script that does this many new things in a row has been given an endless loop.
const MOST_UNSEEN: usize = 5000;

/// `own` is the program of that part of the trace. It is an error if the trace does not hold even there.
pub fn rerun(own: Setup, trace: &Trace, part: usize, sources: Setup) -> Result<Playthrough> {
    let (mut replayer, mut first) = (Replayer::new(own, trace, part)?, Playthrough::default());
    replayer.keep_log();
    replayer.advance(trace, &trace.parts[part], true, &mut first);
    if let Some(difference) = first.difference {
        return Err(Error::from(difference.diagnostic(&replayer.script.game, Severity::Error)));
    }
    let (script, log) = (Script::new(sources)?, replayer.log.take().unwrap_or_default());
    let matching = Matching::new(&replayer.script, trace.parts[part].program.lines.as_ref(), &script);
    let (at, unchanged, acted, uses, sets, waiting, used, latest, result) = Default::default();
    let mut rerun =
        Rerun { trace, log: &log, matching, script, at, unchanged, acted, uses, sets, waiting, used, latest, result };
    rerun.result.is_whole = rerun.run().is_ok();
    let Rerun { script, result, .. } = rerun;
    Ok(Playthrough { end: script.time(), inputs: script.inputs, ..result })
}

struct Rerun<'a> {
    trace: &'a Trace,
    log: &'a [(u32, Logged)],
    matching: Matching<'a>,
    script: Script,
    /// The index in the log of the next act that the script is expected to do.
    at: usize,
    /// The index in the log of the latest command or start, after which the game's answers should still hold.
    unchanged: usize,
    /// The time of the script's latest act.
    acted: Time,
    /// The uses of globals since that act.
    uses: Uses,
    /// Writes by the game that are still to be made.
    sets: Vec<Set<'a>>,
    /// The answers and picks that have come since the latest act, and wait to be given.
    waiting: VecDeque<usize>,
    /// The answers and picks further on in the log that have been given early.
    used: FxHashSet<usize>,
    /// For each call, the index of its latest answer before `at`.
    latest: FxHashMap<String, usize>,
    result: Playthrough,
}

struct Set<'a> {
    line: u32,
    global: u32,
    value: &'a Datum,
    /// How many uses of the variable come first.
    uses: usize,
}

/// The rest of the inputs cannot be given.
struct Stuck;

impl<'a> Rerun<'a> {
    fn run(&mut self) -> Result<(), Stuck> {
        // The entry that is awaited, with the time and the number of unseen acts when the wait began.
        let mut awaited = (self.at, 0, 0);
        loop {
            self.pass_inputs()?;
            if self.at == self.log.len() {
                return Ok(());
            }
            let (time, pc) = (self.script.time(), self.script.game.vm().pc());
            if awaited.0 != self.at {
                awaited = (self.at, time, self.result.unseen.len());
            } else if time - awaited.1 > LONGEST_SILENCE || self.result.unseen.len() - awaited.2 > MOST_UNSEEN {
                return self.stop("the script goes round, and never comes to this", pc);
            }
            let step = match self.script.pending() {
                Some(Pending::Menu) => self.menu(pc).map(|()| None)?,
                Some(Pending::End) => self.leave_conversation(&Act::End, pc).map(|()| None)?,
                Some(Pending::Call(question, callee)) => Some(self.answer(question, callee)),
                Some(Pending::Pick(candidates)) => Some(self.pick(&candidates)),
                None => Some(self.script.step()),
            };
            let Some(step) = step else { continue };
            self.uses.add(&step);
            match step.act {
                Some(act) if act.blocks() => self.fail(&act, step.pc)?,
                Some(act) => self.act(&act, (step.time, step.pc))?,
                None => {}
            }
        }
    }

    /// Moves through the log up to the next act or choice.
    fn pass_inputs(&mut self) -> Result<(), Stuck> {
        while let Some((_, logged)) = self.log.get(self.at)
            && !matches!(logged, Logged::Did(_) | Logged::Choice(_))
        {
            self.pass(self.at + 1)?;
        }
        self.write_sets(false)
    }

    /// Moves through the log up to the entry `end`, applying its starts and queueing its writes and answers.
    fn pass(&mut self, end: usize) -> Result<(), Stuck> {
        while self.at < end {
            let (line, logged) = &self.log[self.at];
            match logged {
                &Logged::Set { global, ref value, uses } => {
                    self.sets.extend(self.matching.global(global).map(|global| Set {
                        line: *line,
                        global,
                        value,
                        uses,
                    }));
                }
                Logged::Start(node) => {
                    self.write_sets(true)?;
                    if self.script.start(*line, self.matching.node(node)).is_err() {
                        let text = format!("the game started {}, which is gone", shorten(node, 60));
                        return self.stop(&text, None);
                    }
                    (self.unchanged, self.acted, self.result.is_blocked) = (self.at, self.script.time(), false);
                }
                Logged::Answer(answer) => drop(self.latest.insert(call(&answer.name, &answer.arguments), self.at)),
                Logged::Did(Act::Command(_)) => self.unchanged = self.at,
                _ => {}
            }
            match logged {
                Logged::Answer(_) | Logged::Pick(..) if !self.used.remove(&self.at) => self.waiting.push_back(self.at),
                Logged::Start(_) | Logged::Choice(_) | Logged::Did(_) => self.waiting.clear(),
                _ => {}
            }
            self.at += 1;
        }
        Ok(())
    }

    /// Makes the game's writes that are due. With `all` it makes every one, and resets the count of uses.
    fn write_sets(&mut self, all: bool) -> Result<(), Stuck> {
        let is_due = |set: &mut Set| all || set.uses <= self.uses.of(set.global);
        let due: Vec<_> = self.sets.extract_if(.., is_due).collect();
        if all {
            self.uses = Uses::default();
        }
        for Set { line, global, value, .. } in due {
            if let Err(error) = self.script.set(line, global, value) {
                let text = format!("the game's write no longer fits: {}", error.message());
                return self.stop(&text, None);
            }
        }
        Ok(())
    }

    /// The entries from the next on that are in this conversation, with their indexes.
    fn ahead(&self) -> impl Iterator<Item = (usize, &'a Logged)> + use<'a> {
        let entries = (self.at..).zip(self.log[self.at..].iter().map(|(_, logged)| logged));
        entries.take_while(|(_, logged)| !matches!(logged, Logged::Start(_)))
    }

    /// The entries before the next choice, up to [`LOOKAHEAD`] of them.
    fn before_choice(&self) -> impl Iterator<Item = (usize, &'a Logged)> + use<'a> {
        self.ahead().take(LOOKAHEAD).take_while(|(_, logged)| !matches!(logged, Logged::Choice(_)))
    }

    /// Returns whether an act is the one that the game saw next. If not, and it is the first difference, notes that.
    fn check(&mut self, ours: &Act, (time, mut pc): (Time, Pc)) -> bool {
        let theirs = if let Some((_, Logged::Did(act))) = self.log.get(self.at) { act } else { &Act::End };
        let is_same = self.matching.same_act(theirs, ours);
        if !is_same && self.result.difference.is_none() {
            let ([game, script], option) = theirs.contrast(ours, |theirs, ours| self.matching.same_line(theirs, ours));
            pc = option.and_then(|at| self.script.game.vm().options().get(at)).map_or(pc, |option| option.origin);
            let remark = self.remark(&both_sides("the story now goes differently", &game, &script), pc);
            self.result.difference = Some(Remark { time, ..remark });
        }
        is_same
    }

    /// Moves past the entry that matches the script's act, or with None, notes that the game never saw the act.
    fn settle(&mut self, found: Option<usize>) -> Result<(), Stuck> {
        let stretch = std::mem::replace(&mut self.acted, self.script.time())..self.acted;
        match found {
            Some(index) => self.pass(index + 1).and_then(|()| self.write_sets(true)),
            None => {
                self.result.unseen.push(stretch);
                Ok(())
            }
        }
    }

    fn act(&mut self, ours: &Act, moment: (Time, Pc)) -> Result<(), Stuck> {
        let is_it = |this: &Self, (index, logged): &(usize, &Logged)| match (logged, ours) {
            (Logged::Did(Act::Line(theirs)), Act::Line(ours)) => this.matching.is_line(theirs, ours),
            (Logged::Did(Act::Write(theirs, _)), Act::Write(name, _)) if *index == this.at => theirs == name,
            (Logged::Did(theirs), _) => this.matching.same_act(theirs, ours),
            _ => false,
        };
        self.check(ours, moment);
        let found = self.before_choice().find(|entry| is_it(self, entry)).map(|(index, _)| index);
        if let (Some(index), Act::Write(name, _)) = (found, ours) {
            // The script's write replaces the game's earlier writes of that variable.
            self.pass(index)?;
            let written = self.script.global(name);
            self.sets.retain(|set| Some(set.global) != written);
        }
        self.settle(found)
    }

    /// Goes on with the next conversation.
    fn leave_conversation(&mut self, ours: &Act, pc: Pc) -> Result<(), Stuck> {
        let is_seen = self.check(ours, (self.script.time(), pc));
        self.settle(is_seen.then_some(self.at))?;
        let rest = self.log[self.at..].iter().position(|(_, logged)| matches!(logged, Logged::Start(_)));
        self.pass(rest.map_or(self.log.len(), |rest| self.at + rest))?;
        self.write_sets(true)
    }

    fn fail(&mut self, ours: &Act, pc: Pc) -> Result<(), Stuck> {
        self.result.is_blocked = true;
        if self.check(ours, (self.script.time(), pc)) {
            let error = self.remark("the game threw here, and the script still does the same", pc);
            self.result.errors.push(error);
            return self.leave_conversation(ours, pc);
        }
        self.stop(&format!("the script {}", ours.words()), pc)
    }

    fn menu(&mut self, pc: Pc) -> Result<(), Stuck> {
        let ours = self.script.options();
        let shares = |theirs: &[ShownLine]| {
            theirs.iter().any(|a| ours.iter().take(LOOKAHEAD).any(|b| self.matching.is_line(a, b)))
        };
        // A menu that waits for a choice is sought in the whole conversation, however much was cut before it. A menu
        // with nothing available is passed and may come often, so the search for it is kept short.
        let lookahead = if self.script.game.vm().at_menu() { usize::MAX } else { LOOKAHEAD };
        let found = self.ahead().take(lookahead).find_map(|(index, logged)| match logged {
            Logged::Did(Act::Options(theirs)) if shares(theirs) || (index == self.at && theirs.len() == ours.len()) => {
                Some((index, theirs))
            }
            _ => None,
        });
        let act = Act::Options(ours.clone());
        self.check(&act, (self.script.time(), pc));
        let Some((index, theirs)) = found else {
            let was_finished =
                self.ahead().take(lookahead).any(|(_, it)| matches!(it, Logged::Choice(_) | Logged::Did(Act::End)));
            return match (self.script.game.vm().at_menu(), was_finished) {
                (false, _) => self.settle(None).map(|()| drop(self.script.step())),
                (true, false) => self.leave_conversation(&act, pc),
                (true, true) => self.stop("the game never came to this menu", pc),
            };
        };
        self.settle(Some(index))?;
        let next = self.ahead().find(|(_, logged)| !matches!(logged, Logged::Set { .. }));
        let Some((index, &Logged::Choice(number))) = next else {
            self.script.show_closed_menu();
            return Ok(());
        };
        self.pass(index)?;
        self.write_sets(true)?;
        let number = match theirs.get(number.wrapping_sub(1)) {
            None => 0,
            Some(chosen) => match self.same_option(theirs, number - 1, &ours) {
                Some(at) if ours[at].available || !chosen.available => at + 1,
                Some(at) => {
                    let pc = self.script.game.vm().options()[at].origin;
                    return self.stop(&format!("{} was chosen, and is now unavailable", quoted(&chosen.text)), pc);
                }
                None => return self.stop(&format!("{} was chosen, and is gone", quoted(&chosen.text)), pc),
            },
        };
        self.script.choose(self.log[index].0, number);
        self.pass(index + 1)
    }

    /// Finds our option for the chosen one: the nearest with the same line, or else the one in the same position if it
    /// matches none of theirs.
    fn same_option(&self, theirs: &[ShownLine], chosen: usize, ours: &[ShownLine]) -> Option<usize> {
        let same = (0..ours.len()).filter(|&at| self.matching.is_line(&theirs[chosen], &ours[at]));
        let is_reworded =
            || theirs.len() == ours.len() && !theirs.iter().any(|it| self.matching.is_line(it, &ours[chosen]));
        same.min_by_key(|at| at.abs_diff(chosen)).or_else(|| is_reworded().then_some(chosen))
    }

    /// Takes the first unused entry that `fits`: among those since the latest act, or else those before the next
    /// choice.
    fn take<T>(&mut self, fits: impl Fn(&Self, &'a Logged) -> Option<T>) -> Option<(u32, T)> {
        let ahead = self.before_choice().map(|(index, _)| index).filter(|index| !self.used.contains(index));
        let mut unused = self.waiting.iter().copied().take(LOOKAHEAD).chain(ahead).enumerate();
        let (at, index, found) = unused.find_map(|(at, index)| Some((at, index, fits(self, &self.log[index].1)?)))?;
        if index < self.at {
            self.waiting.remove(at);
        } else {
            self.used.insert(index);
        }
        Some((self.log[index].0, found))
    }

    fn answer(&mut self, question: Box<Question>, callee: Callee) -> Step {
        let fits = |_: &Self, logged: &'a Logged| match logged {
            Logged::Answer(it) if it.name == question.name && same_values(&it.arguments, &question.arguments) => {
                Some(it)
            }
            _ => None,
        };
        let has_thrown =
            matches!(self.log.get(self.at), Some((_, Logged::Did(Act::Call(text)))) if *text == question.text);
        let may_reuse = callee == Callee::Game && !has_thrown;
        let answer = self.take(fits).or_else(|| may_reuse.then(|| self.earlier_answer(&question)).flatten());
        match answer {
            Some((line, answer)) => self.script.answer(line, question, callee, &answer.value),
            None => self.script.step(),
        }
    }

    /// Reuses the latest answer for a call that the trace lacks here. After a command or a start that is only a guess,
    /// so the host file's answer is preferred.
    fn earlier_answer(&mut self, question: &Question) -> Option<(u32, &'a Answer)> {
        let index = *self.latest.get(&call(&question.name, &question.arguments))?;
        let (line, Logged::Answer(answer)) = &self.log[index] else { return None };
        if index < self.unchanged {
            if self.script.game.answers_itself(question) {
                return None;
            }
            let (time, pc) = (self.script.time(), self.script.game.vm().pc());
            self.check(&Act::Call(question.text.clone()), (time, pc));
            let text = format!("took {} to be {}, as it was at line {line}", question.text, spelled(&answer.value));
            let warning = self.remark(&text, pc);
            self.result.warnings.push(warning);
        }
        Some((*line, answer))
    }

    /// Repeats the game's pick. But if our strategy agreed with that pick and an edit has changed its mind, the
    /// strategy decides.
    fn pick(&mut self, ours: &[Candidate]) -> Step {
        let fits = |this: &Self, logged: &Logged| {
            let Logged::Pick(theirs, picked) = logged else { return None };
            let Some(picked) = picked.map(|at| &theirs[at]) else {
                this.matching.candidate(theirs.first()?, ours)?;
                return Some(theirs.iter().any(|candidate| candidate.passes).then_some(None));
            };
            let at = this.matching.candidate(picked, ours)?;
            let holds = if picked.leads { ours[at].leads } else { ours[at].passes || !picked.passes };
            Some(holds.then_some(Some(at)))
        };
        match self.take(fits) {
            Some((line, Some(picked))) => self.script.pick(line, ours, picked),
            _ => self.script.step(),
        }
    }

    fn remark(&self, text: &str, pc: impl Into<Option<Pc>>) -> Remark {
        let line = self.log.get(self.at).or(self.log.last()).map_or(1, |(line, _)| *line);
        Remark { time: self.script.time(), pc: pc.into(), text: self.trace.at(line, text) }
    }

    fn stop(&mut self, text: &str, pc: impl Into<Option<Pc>>) -> Result<(), Stuck> {
        let remark = Some(self.remark(text, pc));
        if self.result.difference.is_none() {
            self.result.difference = remark
        } else {
            self.result.obstacle = remark
        }
        Err(Stuck)
    }
}

fn call(name: &str, arguments: &[Datum]) -> String {
    format!("{name}{arguments:?}")
}
