//! The commands that move the program or change it.

use super::{Call, Console, Line, Reply, number};
use crate::compile::SnippetKind;
use crate::debugger::{Debugger, Listener, Motion, Outset, Reason};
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
    console.debugger.until(console.debugger.target(call.text)?, call.listener)?;
    Ok(console.report_stop(false, call.listener))
}

pub fn reach(console: &mut Console, call: Call) -> Result<Reply> {
    let debugger = &mut console.debugger;
    let mut target = debugger.target(call.text)?;
    let sites = debugger.resolve(&mut target)?;
    if sites.is_empty() {
        return Err(Error::script(format!("{target} is not loaded yet")));
    }
    let (outset, route) = story::reach(debugger, &sites, call.listener)?;
    let choices: Vec<_> = route.choices.iter().map(usize::to_string).collect();
    let how = if choices.is_empty() { "with no choice".into() } else { format!("by choosing {}", choices.join(",")) };
    let note = match outset {
        Outset::Here => format!("Found a way to {target} {how}."),
        Outset::Start => format!("Found no way from here, but one from the start to {target} {how}."),
    };
    let mut reply = console.report_stop(false, call.listener);
    reply.lines.insert(0, Line::plain(note));
    Ok(reply)
}

pub fn choose(console: &mut Console, call: Call) -> Result<Reply> {
    console.debugger.choose(number(call.text, "the number of an option")?, call.listener)?;
    Ok(console.report_stop(false, call.listener))
}

pub fn answer(console: &mut Console, call: Call) -> Result<Reply> {
    console.debugger.answer(call.text, call.listener)?;
    Ok(console.report_stop(false, call.listener))
}

pub fn set(console: &mut Console, call: Call) -> Result<Reply> {
    if console.debugger.classify(call.text)? != SnippetKind::Assignment {
        return Err(Error::script("that is no assignment").help("write `set TARGET = EXPR`"));
    }
    console.debugger.execute(call.text, call.listener)?;
    Ok(console.display_lines(0, call.listener).into_iter().collect())
}

pub fn jump(console: &mut Console, call: Call) -> Result<Reply> {
    console.debugger.jump(console.debugger.target(call.text)?, call.listener)?;
    Ok(console.report_stop(false, call.listener))
}

pub fn restart(console: &mut Console, call: Call) -> Result<Reply> {
    console.debugger.restart(call.listener);
    Ok(console.report_stop(false, call.listener))
}
