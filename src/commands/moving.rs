//! The commands that move the program or change it.

use super::{Call, Console, Reply, number};
use crate::compile::SnippetKind;
use crate::debugger::{Debugger, Listener, Motion, Reason};
use crate::source::{Error, Result};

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
