//! The commands that move the program.

use super::{Call, Console, Direction, Line, Reply, number, split_word};
use crate::debugger::{Listener, Motion, PlayFrom, Progress, Reason, Target};
use crate::host::{Step, join_steps};
use crate::source::{Error, Result};
use crate::story;

pub fn step(console: &mut Console, call: Call, direction: Direction, motion: Motion) -> Result<Reply> {
    let count = if call.text.is_empty() { 1 } else { number(call.text, "a count of steps")? };
    Ok(take_steps(console, direction, motion, count, call.listener))
}

/// Takes fewer if anything else stops the program.
pub fn take_steps(
    console: &mut Console,
    direction: Direction,
    motion: Motion,
    count: u64,
    listener: &mut dyn Listener,
) -> Reply {
    let debugger = &mut console.debugger;
    for _ in 0..count {
        match direction {
            Direction::Forward => debugger.forward(motion, listener),
            Direction::Backward => debugger.backward(motion, listener),
        }
        if debugger.stop().reason != Reason::Step || listener.poll(Progress::Running(debugger.time())) {
            break;
        }
    }
    console.report_stop(motion == Motion::Instruction, listener)
}

pub fn until(console: &mut Console, call: Call) -> Result<Reply> {
    run_to(console, console.debugger.target_everywhere(call.text)?, call.listener)
}

pub fn run_to(console: &mut Console, target: Target, listener: &mut dyn Listener) -> Result<Reply> {
    console.debugger.until(target, listener)?;
    Ok(console.report_move("ran to here", listener))
}

pub fn run(console: &mut Console, call: Call) -> Result<Reply> {
    if console.debugger.timeline().end() > console.debugger.timeline().start() || console.debugger.has_inputs() {
        console.debugger.restart(call.listener);
    }
    console.debugger.continue_from_here(call.listener);
    Ok(console.report_stop(false, call.listener))
}

pub fn reach(console: &mut Console, call: Call) -> Result<Reply> {
    let debugger = &mut console.debugger;
    let mut target = debugger.target_everywhere(call.text)?;
    let sites = debugger.resolve(&mut target)?;
    if sites.is_empty() {
        return Err(Error::script(format!("{target} is not loaded yet")));
    }
    let (from, route) = story::reach(debugger, &sites, call.listener)?;
    let how = match &route.steps[..] {
        [] => "with no choice".into(),
        steps if steps.iter().all(|step| matches!(step, Step::Choose(_))) => {
            format!("by choosing {}", join_steps(steps))
        }
        steps => format!("by the route {}", join_steps(steps)),
    };
    let note = match from {
        PlayFrom::Here => format!("Found a way to {target} {how}."),
        PlayFrom::Start => format!("Found no way from here, but one from the start to {target} {how}."),
    };
    let mut reply = console.report_move("found a way here", call.listener);
    reply.lines.insert(0, Line::plain(note));
    Ok(reply)
}

pub fn choose(console: &mut Console, call: Call) -> Result<Reply> {
    choose_option(console, number(call.text, "the number of an option")?, call.listener)
}

pub fn choose_option(console: &mut Console, number: usize, listener: &mut dyn Listener) -> Result<Reply> {
    console.debugger.choose(number, listener)?;
    Ok(console.report_stop(false, listener))
}

pub fn answer(console: &mut Console, call: Call) -> Result<Reply> {
    let (always, expression) = match split_word(call.text) {
        ("--always", "") => return Err(Error::script("the command is written `answer --always EXPR`")),
        ("--always", expression) => (true, expression),
        _ => (false, call.text),
    };
    console.debugger.answer(expression, always, call.listener)?;
    Ok(console.report_stop(false, call.listener))
}
