//! Why a place ran: the tests, choices, picks and calls that let it.

use rustc_hash::FxHashSet;

use super::control::Approach;
use super::decisions::{Decision, Outcome};
use crate::bytecode::{Opcode, RoutineKind};
use crate::debugger::cursor::{Interruptible, ReplayCursor};
use crate::host::Input;
use crate::vm::{Pc, Time};

/// A story that goes round a hub has causes without end.
const MOST_LINKS: usize = 10;

pub struct Chain {
    /// When the place last ran, or the present if it is about to run for the first time.
    pub time: Time,
    pub site: Pc,
    /// Latest first.
    pub links: Vec<Link>,
    /// The chain reaches back to where the conversation, or the program, began.
    pub is_whole: bool,
}

pub enum Link {
    Decided(Box<Decision>),
    /// A call of a routine, or a jump to it.
    Entered {
        time: Time,
        pc: Pc,
        name: String,
        is_jump: bool,
    },
    /// A routine was started by no line of a script: by the game, from the prompt, or as a scheduled call.
    Started {
        time: Time,
        name: String,
    },
    /// The run was moved by the `jump` command.
    Moved {
        time: Time,
    },
}

/// None if none of the sites has run, or is the `next` to run.
pub fn chain(cursor: &mut ReplayCursor, sites: &[Pc], next: Option<Pc>) -> Interruptible<Option<Chain>> {
    cursor.record_coverage();
    let last = cursor.last_visit(sites, cursor.origin()..cursor.now, |_| true)?;
    let Some((time, site)) = last.or(next.filter(|pc| sites.contains(pc)).map(|pc| (cursor.now, pc))) else {
        return Ok(None);
    };
    let (mut links, mut at, mut unexplained) = (Vec::new(), Some((time, site)), None);
    while let Some((time, pc)) = at.filter(|_| links.len() < MOST_LINKS) {
        let Some(approach) = Approach::to(cursor, vec![pc]) else { break };
        let (entered, by) = entry(cursor, &approach, time)?;
        let told = links.len();
        decisions(cursor, &approach, entered..time, &mut links)?;
        let name = cursor.vm().image().routine(approach.routine).name.clone();
        // Code that the compiler made up is only spoken of if it has decided something.
        if cursor.code().is_written(cursor.game, pc) || links.is_empty() && pc == site || links.len() > told {
            unexplained = Some((entered, name));
        }
        at = None;
        if let Some(Input::Jump { .. }) = by {
            unexplained = None;
            links.push(Link::Moved { time: entered });
        } else if by.is_none() && entered > cursor.origin() {
            cursor.seek(entered - 1)?;
            let (vm, pc) = (cursor.vm(), cursor.vm().pc());
            let is_jump = matches!(vm.opcode(), Opcode::Jump | Opcode::Transfer);
            let is_seen = cursor.code().is_written(cursor.game, pc);
            let name = unexplained.take_if(|_| is_seen).map(|(_, name)| name);
            links.extend(name.map(|name| Link::Entered { time: entered - 1, pc, name, is_jump }));
            at = Some((entered - 1, pc));
        }
    }
    let is_whole = at.is_none();
    links.extend(unexplained.filter(|_| is_whole).map(|(time, name)| Link::Started { time, name }));
    Ok(Some(Chain { time, site, links, is_whole }))
}

/// When the run of a routine began that was under way at a time, and the input that began it, if one did.
fn entry(cursor: &mut ReplayCursor, approach: &Approach, time: Time) -> Interruptible<(Time, Option<Input>)> {
    cursor.seek(time)?;
    let (vm, is_move) = (cursor.vm(), |input: &Input| matches!(input, Input::Start { .. } | Input::Jump { .. }));
    let (call, born) = (vm.call(), vm.call().born.max(cursor.origin()));
    if call.serial > 0 {
        let edit =
            cursor.inputs().0.iter().rfind(|given| given.time == born && matches!(given.input, Input::Edit { .. }));
        return Ok((born, edit.map(|given| given.input.clone())));
    }
    let moved =
        cursor.inputs().0.iter().rev().take_while(|given| given.time >= born).find(|given| is_move(&given.input));
    let (floor, by) = moved.map_or((born, None), |given| (given.time, Some(given.input.clone())));
    // One frame goes from node to node.
    if vm.depth() == 1 && vm.image().routine(approach.routine).kind == RoutineKind::Node {
        let entered = cursor.last_visit(&[approach.code.start], floor..time + 1, |vm| vm.depth() == 1)?;
        if let Some((entered, _)) = entered.filter(|&(entered, _)| entered > floor) {
            return Ok((entered, None));
        }
    }
    Ok((floor, by))
}

/// Adds the decisions of one run of a routine to `links`, latest first.
fn decisions(
    cursor: &mut ReplayCursor,
    approach: &Approach,
    within: std::ops::Range<Time>,
    links: &mut Vec<Link>,
) -> Interruptible<()> {
    cursor.seek(within.end)?;
    let (call, site, mut end) = (cursor.vm().call(), approach.sites[0], within.end);
    let own = cursor.code().code_of_test(cursor.game, site);
    // A node with no statements picks from a group. Other such code is the compiler's own.
    let is_node = cursor.vm().image().routine(approach.routine).kind == RoutineKind::Node;
    let is_told = |test| is_node || cursor.code().is_written(cursor.game, test);
    let mut tests = [&approach.tests[..], &approach.loop_tests].concat();
    tests.retain(|&test| (test < site || !own.contains(&test)) && is_told(test));
    tests.sort_unstable();
    if cursor.vm().opcode().offers() && end < cursor.now {
        let offered = Decision::at(cursor, approach, (end, site), cursor.now)?;
        links.extend((!offered.parts.is_empty()).then(|| Link::Decided(offered.into())));
    }
    let mut switch = None;
    while links.len() < MOST_LINKS
        && let Some((time, pc)) = cursor.last_visit(&tests, within.start..end, |vm| vm.call() == call)?
    {
        let decision = Decision::at(cursor, approach, (time, pc), within.end)?;
        // What lies further on belongs to an earlier round of a loop.
        let statement = cursor.code().code_of_test(cursor.game, pc);
        tests.retain(|&test| test < statement.start || (pc > site && !statement.contains(&test)));
        end = time;
        let is_new = match decision.outcome {
            Outcome::Chosen { time, .. } => {
                cursor.seek(time)?;
                let menu: FxHashSet<_> = cursor.vm().options().iter().map(|option| option.origin).collect();
                tests.retain(|test| !menu.contains(test));
                true
            }
            // A `switch` is told of once, though it tests case after case.
            Outcome::Tested => {
                let line = cursor.game.place(decision.pc).map(|place| place.to_string());
                let is_case = !cursor.code().is_statement(statement.start);
                std::mem::replace(&mut switch, line.clone().filter(|_| is_case)).is_none_or(|told| Some(told) != line)
            }
            _ => true,
        };
        if is_new && decision.leads_on {
            links.push(Link::Decided(decision.into()));
        }
    }
    Ok(())
}
