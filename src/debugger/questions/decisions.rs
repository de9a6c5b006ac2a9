//! One moment at which the run could go two ways: a test, a menu or a pick.

use std::ops::Range;

use super::control::{Approach, body_of, condition_of};
use super::parts::{Answers, Part, PartEvaluator};
use super::readings::Reading;
use super::statement::{self, Statement};
use crate::bytecode::Opcode;
use crate::debugger::cursor::{Interruptible, ReplayCursor};
use crate::debugger::report::picked_here;
use crate::host::{Asks, Input, Replay};
use crate::vm::{Datum, Pc, Time};

/// A longer test is not run again part by part, which would take many times as long as it did.
const LONGEST_TEST: Time = 100_000;

pub struct Decision {
    pub time: Time,
    pub pc: Pc,
    pub outcome: Outcome,
    /// The run went towards the place that is asked about.
    pub leads_on: bool,
    /// The parts of its condition. Empty if it has none, or if they cannot be worked out.
    pub parts: Vec<Part>,
    /// What the whole test read, if its parts cannot be worked out.
    pub whole: Option<Statement>,
}

pub enum Outcome {
    Tested,
    /// An option, by its text.
    Unavailable(String),
    /// The player chose this, which may not be the option at the decision's place.
    Chosen {
        text: String,
        time: Time,
    },
    /// The option is on a menu that has not been answered.
    Waiting,
    /// The option was offered, and no choice was made.
    Unanswered,
    /// A pick from a group. The decision's `pc` is that of the candidate which leads to the place, or else of the
    /// winner.
    Picked {
        winner: Option<(String, Pc)>,
        reason: String,
        label: String,
        passes: bool,
    },
}

impl Decision {
    /// The decision made at a time by one of an approach's tests or sites. Nothing from `limit` on is looked at.
    pub fn at(
        cursor: &mut ReplayCursor,
        approach: &Approach,
        (time, pc): (Time, Pc),
        limit: Time,
    ) -> Interruptible<Self> {
        if cursor.vm().image().opcode(pc).offers() {
            return option(cursor, approach, (time, pc), limit);
        }
        cursor.seek_before_edits(time + 1)?;
        let (went, image) = (cursor.vm().pc(), cursor.vm().image());
        let leads_on = approach.is_ahead_of(went);
        let code = cursor.code().code_of_test(cursor.game, pc);
        // A condition that holds goes on past its last test, or else jumps back, at the foot of a loop.
        let last = code.clone().rfind(|&pc| image.opcode(pc).is_test()).unwrap_or(pc);
        let holds = went == image.target(last).filter(|&target| target <= last).unwrap_or(last + 1);
        if let Some(picked) = pick(cursor, approach, (time, pc), leads_on)? {
            return Ok(picked);
        }
        if !cursor.code().is_statement(code.start) {
            let within = cursor.seek_before_edits(time).map(|()| cursor.vm().call())?;
            let start = cursor.last_visit(&[code.start], cursor.origin()..time + 1, |vm| vm.call() == within)?;
            let decision = Self::new(start.map_or(time, |(start, _)| start), pc, Outcome::Tested, leads_on);
            return decision.with_condition(cursor, None, code, time + 1, holds);
        }
        let (condition, start) = (condition_of(cursor.game, code.start), statement::start_of(cursor, time)?);
        let decision = Self::new(start, code.start, Outcome::Tested, leads_on);
        decision.with_condition(cursor, condition.as_deref(), code, time + 1, holds)
    }

    fn new(time: Time, pc: Pc, outcome: Outcome, leads_on: bool) -> Self {
        Self { time, pc, outcome, leads_on, parts: Vec::new(), whole: None }
    }

    /// Adds the parts of the condition, whose code ran from the decision's time to `end`.
    fn with_condition(
        self,
        cursor: &mut ReplayCursor,
        text: Option<&str>,
        code: Range<Pc>,
        end: Time,
        holds: bool,
    ) -> Interruptible<Self> {
        if let Some(parts) = text.map(|text| parts(cursor, text, code, self.time..end, holds)).transpose()?.flatten() {
            return Ok(Self { parts, ..self });
        }
        cursor.seek(self.time)?;
        Ok(Self { whole: Some(statement::trace(cursor, end)?), ..self })
    }

    /// The variables that decided it.
    pub fn grounds(&self) -> Vec<Reading> {
        self.whole.as_ref().map_or_else(|| Part::grounds(&self.parts), |whole| whole.reads.clone())
    }
}

fn parts(
    cursor: &mut ReplayCursor,
    text: &str,
    code: Range<Pc>,
    ran: Range<Time>,
    holds: bool,
) -> Interruptible<Option<Vec<Part>>> {
    cursor.seek(ran.start)?;
    let given: Vec<_> = cursor.inputs().1.iter().take_while(|input| input.time < ran.end).cloned().collect();
    if ran.end - ran.start > LONGEST_TEST || !given.iter().all(|given| matches!(given.input, Input::Answer { .. })) {
        return Ok(None);
    }
    // Where some draws were given, those that the seed made are noted too, so that each goes to its own call.
    let mut answers = Answers::default();
    if !given.is_empty() {
        let replay = Replay { inputs: &given, asks: Asks::Chance };
        cursor.game.in_diversion(None, |game| replay.play_up_to(game, ran.end, &mut answers));
    }
    let frame = cursor.vm().depth().saturating_sub(1);
    Ok(PartEvaluator { game: cursor.game, listener: cursor.listener, frame, code, answers }.parts(text, holds))
}

fn option(
    cursor: &mut ReplayCursor,
    approach: &Approach,
    (time, pc): (Time, Pc),
    limit: Time,
) -> Interruptible<Decision> {
    let is_site = approach.sites.contains(&pc);
    let is_wanted = is_site || approach.is_ahead_of(body_of(cursor.vm().image(), pc));
    let start = statement::start_of(cursor, time)?;
    cursor.seek_before_edits(time + 1)?;
    let offered = cursor.vm().options().last().filter(|choice| choice.origin == pc).cloned();
    let (outcome, chosen) = match offered.as_ref().filter(|choice| is_wanted && !choice.available) {
        Some(choice) => (Outcome::Unavailable(choice.label.clone()), None),
        None => choice_after(cursor, pc, limit)?,
    };
    // A real game may take an option that is unavailable.
    let (outcome, chosen) = match outcome {
        Outcome::Unavailable(_)
            if let (taken, Some(own)) = choice_after(cursor, pc, limit)?
                && own == pc =>
        {
            (taken, Some(own))
        }
        _ => (outcome, chosen),
    };
    let leads_on = match (&outcome, chosen) {
        (_, Some(chosen)) if is_site => chosen == pc,
        (_, Some(chosen)) => approach.is_ahead_of(body_of(cursor.vm().image(), chosen)),
        (Outcome::Unanswered, _) => !is_wanted,
        _ => false,
    };
    let is_told = matches!(outcome, Outcome::Unavailable(_)) || chosen == Some(pc) && leads_on;
    let decision = Decision::new(start, chosen.unwrap_or(pc), outcome, leads_on);
    let code = cursor.code().statement_around(cursor.vm().image(), pc);
    match offered.filter(|choice| is_told && !choice.condition.is_empty()) {
        Some(choice) => decision.with_condition(cursor, Some(&choice.condition), code, time, choice.available),
        None => Ok(decision),
    }
}

/// What came of the menu that an option has just been offered for, and the offer of the option that was taken.
fn choice_after(cursor: &mut ReplayCursor, offer: Pc, limit: Time) -> Interruptible<(Outcome, Option<Pc>)> {
    let number = |input: &Input| match input {
        Input::Choose { number, .. } => Some(*number),
        Input::Overrule { value: Datum::Int(number), .. } => usize::try_from(*number).ok(),
        _ => None,
    };
    let ahead = cursor.inputs().1.iter().take_while(|input| input.time < limit);
    let mut choices: Vec<_> = ahead.filter_map(|given| Some((given.time, number(&given.input)?))).take(8).collect();
    choices.push((limit, 0));
    for (time, number) in choices {
        cursor.seek(time)?;
        let (vm, is_last) = (cursor.vm(), time == limit);
        if is_last || matches!(vm.opcode(), Opcode::Menu | Opcode::RunOptions) {
            let is_on_it = vm.options().iter().any(|choice| choice.origin == offer);
            return Ok(match vm.options().get(number.wrapping_sub(1)) {
                Some(choice) if is_on_it => (Outcome::Chosen { text: choice.label.clone(), time }, Some(choice.origin)),
                _ if is_on_it && is_last => (Outcome::Waiting, None),
                _ => (Outcome::Unanswered, None),
            });
        }
    }
    Ok((Outcome::Unanswered, None))
}

/// If a test only follows up the pick that a built-in has just made, that pick.
fn pick(
    cursor: &mut ReplayCursor,
    approach: &Approach,
    (time, pc): (Time, Pc),
    leads_on: bool,
) -> Interruptible<Option<Decision>> {
    let image = cursor.vm().image();
    let is_follow_up = |pc| image.opcode(pc).is_test() || matches!(image.opcode(pc), Opcode::Move | Opcode::Convert);
    let call = (approach.code.start..pc).rfind(|&pc| !is_follow_up(pc));
    let Some(call) = call.filter(|&call| image.opcode(call) == Opcode::CallBuiltin) else { return Ok(None) };
    let picked = time.saturating_sub((pc - call).into());
    cursor.seek(picked)?;
    let pick = cursor.game.language().pick(cursor.vm(), picked_here(cursor.game, cursor.inputs().1));
    let Some(pick) = pick.filter(|_| cursor.vm().pc() == call) else { return Ok(None) };
    let (image, within) = (cursor.vm().image(), cursor.vm().call());
    let winner = pick.winner.map(|winner| &pick.candidates[winner]);
    let mut wanted =
        pick.candidates.iter().filter(|it| image.target(it.branch).is_some_and(|to| approach.is_ahead_of(to)));
    let own = winner.filter(|_| leads_on).or_else(|| wanted.next()).or(winner);
    let outcome = Outcome::Picked {
        winner: winner.map(|winner| (winner.label.clone(), winner.branch)),
        reason: pick.reason.clone(),
        label: own.map(|own| own.label.clone()).unwrap_or_default(),
        passes: own.is_some_and(|own| own.passes),
    };
    let mut decision = Decision::new(picked, own.map_or(call, |own| own.branch), outcome, leads_on);
    if let Some(own) = own.filter(|own| !own.condition.is_empty())
        && let Some((end, _)) = cursor.last_visit(&[own.test.end], cursor.origin()..picked, |vm| vm.call() == within)?
        && let Some((start, _)) =
            cursor.last_visit(&[own.test.start], cursor.origin()..end, |vm| vm.call() == within)?
    {
        decision.time = start;
        decision = decision.with_condition(cursor, Some(&own.condition), own.test.clone(), end, own.passes)?;
    }
    Ok(Some(decision))
}
