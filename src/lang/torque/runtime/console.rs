//! Printing, and ending the run.

use super::values::{NOTHING, joined, text};
use crate::lang::torque::lexer::COLOURS;
use crate::vm::{Builtin, Fault, Level, Outcome, Output, Value, Vm, VmResult};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new("echo", 0, |vm, parts| print(vm, parts, Output::line)),
    Builtin::new("warn", 0, |vm, parts| print(vm, parts, |text| Output::Log { level: Level::Warning, text })),
    Builtin::new("error", 0, |vm, parts| print(vm, parts, |text| Output::Log { level: Level::Error, text })),
    Builtin::new("scriptdbg::show", 1, show),
    Builtin::new("quit", 0, |_, _| Ok(Outcome::End)),
    Builtin::new("assert", 2, |vm, given| match vm.text(given[1]) {
        _ if vm.number(given[0]) != 0.0 => NOTHING,
        text if text.is_empty() => Err(Fault::new("assertion failed")),
        text => Err(Fault::new(format!("assertion failed: {text}"))),
    }),
];

fn print(vm: &mut Vm, parts: &[Value], output: fn(String) -> Output) -> VmResult<Outcome> {
    let line = without_colours(joined(vm, parts)?);
    vm.emit(output(line));
    NOTHING
}

fn without_colours(mut text: String) -> String {
    text.retain(|character| character >= ' ' || COLOURS.iter().all(|&(_, colour)| colour != character));
    text
}

/// `name, argument...`: shows a call in the transcript. Empty arguments at the end are dropped, since a stand-in cannot
/// tell them from missing ones.
fn show(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let last = given.iter().rposition(|&argument| !text(vm, argument).is_empty()).unwrap_or(0);
    let (name, given) = (vm.text(given[0]), &given[1..=last]);
    let plain = |&value: &Value| if value.is_str() { vm.new_str(&without_colours(vm.text(value))) } else { Ok(value) };
    let shown: Vec<_> = given.iter().map(plain).collect::<VmResult<_>>()?;
    let (text, arguments) = (vm.call_text(&name, &shown), given.iter().map(|&each| vm.export(each)).collect());
    vm.emit(Output::Call { name, arguments, text });
    NOTHING
}
