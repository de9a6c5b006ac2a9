//! Files as a script sees them: those that it has written hide those that the host reads for it.
//!
//! `FileObject`, `findFirstFile` and the like are stand-ins that call these built-ins.

use std::rc::Rc;

use super::values::{count, index, integer, new_text, number, text};
use super::world::{Written, change, world};
use crate::lang::torque::{paths, wildcards};
use crate::source::Miss;
use crate::vm::{Builtin, Datum, LoadRequest, Outcome, Value, Vm, VmResult, Wanted};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new("isFile", 1, is_file),
    // The path from the script root, or "" if it leads outside the root.
    Builtin::new("scriptdbg::resolve", 1, |vm, given| new_text(vm, |vm| name(vm, given[0]).unwrap_or_default())),
    Builtin::new("scriptdbg::runningFile", 0, |vm, _| new_text(vm, |vm| paths::source_name(running_file(vm)).into())),
    // The text with LF at the ends of its lines, after a "+". Just "" if there is no such file.
    Builtin::new("scriptdbg::read", 1, read),
    // `path, text, appends`.
    Builtin::new("scriptdbg::write", 3, |vm, given| {
        let (text, appends) = (vm.text(given[1]), vm.truth(given[2]));
        write(vm, given[0], Some(&text), appends)
    }),
    Builtin::new("scriptdbg::isWritten", 1, |vm, given| {
        number(name(vm, given[0]).is_ok_and(|name| written(vm, &name).is_some_and(|file| file.text.is_some())))
    }),
    Builtin::new("scriptdbg::delete", 1, |vm, given| write(vm, given[0], None, false)),
    Builtin::new("scriptdbg::checksum", 1, checksum),
    // The names that fit a pattern, each on a line.
    Builtin::new("scriptdbg::list", 1, list),
    // `text, offset`: the line that starts there; and the offset of the next line, or -1. Neither scans the text
    // before.
    Builtin::new("scriptdbg::lineAt", 2, |vm, given| new_text(vm, |vm| line(vm, given).0.into())),
    Builtin::new("scriptdbg::nextLine", 2, |vm, given| {
        line(vm, given).1.map_or(number(-1), |next| vm.give(count(vm, next)))
    }),
    Builtin::new("scriptdbg::pickMods", 1, |vm, given| {
        let mods = vm.text(given[0]);
        change(vm, |world| &mut world.disk, |disk| disk.mods = mods);
        number(1)
    }),
];

/// The memory charged for a written file, besides its text and its name.
const FILE_BYTES: usize = 128;

pub fn name(vm: &Vm, path: Value) -> Result<String, Miss> {
    paths::resolve(&text(vm, path), running_file(vm))
}

pub fn written<'a>(vm: &'a Vm, name: &str) -> Option<&'a Written> {
    world(vm)?.disk.written.get(&name.to_ascii_lowercase())
}

pub fn ask(
    vm: &mut Vm,
    wanted: Wanted,
    name: String,
    then: impl FnOnce(&mut Vm, Datum) -> VmResult<Outcome>,
) -> VmResult<Outcome> {
    let mods = world(vm).map_or(String::new(), |world| world.disk.mods.clone());
    vm.load(LoadRequest::File { wanted, name, mods }, then)
}

/// The file that relative paths start from. Stand-ins, prompt input and `eval` have none, so they use their caller's.
fn running_file(vm: &Vm) -> &str {
    let image = vm.image();
    let callers = vm.frames().iter().rev().map(|frame| image.routine(frame.routine).unit);
    let mut names =
        [image.unit_at(vm.stepped())].into_iter().chain(callers).map(|unit| &image.units[unit as usize].unit.name);
    names.find(|name| !name.is_empty()).map_or("", String::as_str)
}

fn is_file(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let Ok(name) = name(vm, given[0]) else { return number(0) };
    match paths::candidates(&name).iter().find_map(|name| written(vm, name)) {
        Some(file) => number(file.text.is_some()),
        None => ask(vm, Wanted::Presence, name, |_, answer| number(answer != Datum::Null)),
    }
}

fn read(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let marked = |vm: &mut Vm, text: Option<&str>| {
        new_text(vm, |_| {
            text.map_or(String::new(), |text| format!("+{}", text.replace("\r\n", "\n").replace('\r', "\n")))
        })
    };
    let Ok(name) = name(vm, given[0]) else { return marked(vm, None) };
    match written(vm, &name).cloned() {
        Some(file) => marked(vm, file.text.as_deref().map(String::as_str)),
        None => ask(vm, Wanted::Contents, name, |vm, answer| {
            marked(vm, if let Datum::Text(text) = &answer { Some(text) } else { None })
        }),
    }
}

fn checksum(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let Ok(name) = name(vm, given[0]) else { return number(-1) };
    match written(vm, &name).map(|file| file.text.as_ref().map(|text| crc32fast::hash(text.as_bytes()).cast_signed())) {
        Some(sum) => vm.give(integer(vm, sum.unwrap_or(-1).into())),
        None => ask(vm, Wanted::Checksum, name, |vm, answer| vm.give(integer(vm, answer.number().unwrap_or(-1.0)))),
    }
}

fn write(vm: &mut Vm, path: Value, text: Option<&str>, appends: bool) -> VmResult<Outcome> {
    let Ok(name) = name(vm, path) else { return number(0) };
    let cost =
        |file: &Written| (FILE_BYTES + 2 * file.name.len() + file.text.as_ref().map_or(0, |text| text.len())) as isize;
    let before = written(vm, &name).map_or(0, cost);
    let after = change(
        vm,
        |world| &mut world.disk,
        |disk| {
            let file = disk.written.entry(name.to_ascii_lowercase()).or_insert(Written { name, text: None });
            match (&mut file.text, text) {
                (Some(old), Some(more)) if appends => Rc::make_mut(old).push_str(more),
                (old, _) => *old = text.map(|text| Rc::new(text.into())),
            }
            cost(file)
        },
    );
    vm.charge(after - before);
    number(1)
}

fn list(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let Ok(pattern) = name(vm, given[0]) else { return new_text(vm, |_| String::new()) };
    ask(vm, Wanted::Names, pattern.clone(), |vm, answer| {
        new_text(vm, |vm| {
            let stored = if let Datum::List(names) = &answer { &names[..] } else { &[] };
            let stored = stored.iter().filter_map(|name| if let Datum::Text(name) = name { Some(name) } else { None });
            let own = world(vm).into_iter().flat_map(|world| world.disk.written.values());
            let own = own.filter(|file| file.text.is_some() && wildcards::fits(&file.name, &pattern));
            let mut names: Vec<_> =
                stored.filter(|name| written(vm, name).is_none()).chain(own.map(|file| &file.name)).collect();
            names.sort_by_cached_key(|name| name.to_ascii_lowercase());
            names.into_iter().flat_map(|name| [name, "\n"]).collect()
        })
    })
}

fn line<'a>(vm: &'a Vm, given: &[Value]) -> (&'a str, Option<usize>) {
    let (text, Some(start)) = (vm.str(given[0]), index(vm, given[1])) else { return ("", None) };
    let line = text.get(start..).and_then(|rest| rest.split('\n').next()).unwrap_or("");
    (line, Some(start.saturating_add(line.len() + 1)).filter(|&next| next < text.len()))
}
