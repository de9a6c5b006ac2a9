//! The commands that move the program.

use super::{Call, Console, Line, Reply, number, split_word};
use crate::debugger::{Debugger, Listener, Motion, PlayFrom, Reason};
use crate::host::{Step, join_steps};
use crate::source::{Error, Result};
use crate::story;

pub fn forward(console: &mut Console, call: Call, motion: Motion) -> Result<Reply> {
    travel(console, call, motion, Debugger::forward)
}

pub fn backward(console: &mut Console, call: Call, motion: Motion) -> Result<Reply> {
    travel(console, call, motion, Debugger::backward)
}

fn travel(
    console: &mut Console,
    call: Call,
    motion: Motion,
    go: fn(&mut Debugger, Motion, &mut dyn Listener),
) -> Result<Reply> {
    let count: u64 = if call.text.is_empty() { 1 } else { number(call.text, "a count of steps")? };
    for _ in 0..count {
        go(&mut console.debugger, motion, call.listener);
        if console.debugger.stop().reason != Reason::Step
            || call.listener.poll(crate::debugger::Progress::Running(console.debugger.time()))
        {
            break;
        }
    }
    Ok(console.report_stop(motion == Motion::Instruction, call.listener))
}

pub fn until(console: &mut Console, call: Call) -> Result<Reply> {
    console.debugger.until(console.debugger.target_everywhere(call.text)?, call.listener)?;
    Ok(console.report_leap("ran to here", call.listener))
}

pub fn run(console: &mut Console, call: Call) -> Result<Reply> {
    if console.debugger.timeline().end() > console.debugger.timeline().start() || console.debugger.has_inputs() {
        console.debugger.restart(call.listener);
    }
    console.debugger.set_off(call.listener);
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
    let mut reply = console.report_leap("found a way here", call.listener);
    reply.lines.insert(0, Line::plain(note));
    Ok(reply)
}

pub fn choose(console: &mut Console, call: Call) -> Result<Reply> {
    console.debugger.choose(number(call.text, "the number of an option")?, call.listener)?;
    Ok(console.report_stop(false, call.listener))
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
