//! Objects, packages and events, as a debugger shows them.

use super::engine::{Engine, PRIVATE};
use super::lexer::{LEXICON, quote};
use super::runtime::intrinsic::split_routine_name;
use super::runtime::methods::find_method;
use super::runtime::objects::find;
use super::runtime::world::{Call, Event, Events, Object, Package, by_id, events, function_table, objects};
use super::runtime::{engine, variables};
use crate::compile::{Expansion, Inspector, Part};
use crate::lang::syntax::ascii_name;
use crate::source::{plural, shorten};
use crate::vm::{Image, Location, Pc, Semantics, Value, Vm};

pub const TOPICS: &[(&str, &str)] = &[
    ("packages", "the packages, topmost first, with their functions"),
    ("events", "the virtual clock, and the scheduled calls in the order that they will run"),
    ("engine", "the engine whose rules the scripts follow"),
];

type Placer<'a> = &'a dyn Fn(Pc) -> String;

pub struct Objects;

impl Inspector for Objects {
    /// An id or a name expands to its object. A float that happens to equal an id does not.
    fn expand(&self, vm: &Vm, value: Value) -> Option<Expansion> {
        let object = find(vm, value).filter(|_| value.is_int() || ascii_name(vm.str(value)) > 0)?;
        let members = objects(vm)?.members(object).map(|member| part(vm, member)).collect();
        Some(Expansion { label: object.class.name.clone(), fields: object.fields, members })
    }

    fn methods(&self, vm: &Vm, object: Value) -> Vec<String> {
        let Some(object) = find(vm, object) else { return Vec::new() };
        let names = vocabulary(engine(vm), vm.image());
        let methods = names.iter().filter_map(|name| Some(name.split_once("::")?.1));
        methods.filter(|method| find_method(vm, object, method).is_some()).map(String::from).collect()
    }

    fn roots(&self, vm: &Vm) -> Vec<Part> {
        let all = objects(vm).into_iter().flat_map(|objects| objects.all());
        all.filter(|object| object.group.is_none()).map(|object| part(vm, object)).collect()
    }

    /// Empty for a frame's hash of locals, whose keys are expressions themselves.
    fn owner_expression(&self, vm: &Vm, fields: Value) -> Option<String> {
        let object = objects(vm).and_then(|objects| objects.with_fields(fields)).map(|object| expression(vm, object));
        object.or_else(|| (0..vm.depth()).any(|frame| variables::hash(vm, frame) == Some(fields)).then(String::new))
    }

    /// A name that the lexer would not read as one variable is written with an index, as in `$a["b c"]`.
    fn variable_expression(&self, name: &str, array: Option<&str>) -> String {
        let plain = (LEXICON.variable)(name);
        match name.split_at_checked(array.map_or(plain, str::len)) {
            Some((array, index)) if (1..name.len()).contains(&plain) => format!("{array}[{}]", quote(index)),
            _ => name.into(),
        }
    }

    fn member_expression(&self, owner: &str, member: &str) -> String {
        match (owner, ascii_name(member)) {
            ("", _) => self.variable_expression(member, None),
            (_, plain) if plain == member.len() => format!("{owner}.{member}"),
            (_, 0) => format!("{owner}.getFieldValue({})", quote(member)),
            (_, plain) => format!("{owner}.{}[{}]", &member[..plain], quote(&member[plain..])),
        }
    }

    fn lists_unset(&self) -> bool {
        false
    }

    fn late_locals(&self, vm: &Vm, frame: usize) -> Vec<(String, Location)> {
        variables::late_locals(vm, frame)
    }
}

/// `onKill` means every function of that name, `Game::onKill` those of one namespace, and
/// `[Double]Game::onKill` that of one package.
pub fn function_matches(routine: &str, wanted: &str) -> bool {
    let (_, function) = split_routine_name(routine);
    let method = function.split_once("::").map_or(function, |(_, method)| method);
    [routine, function, method].iter().any(|name| name.eq_ignore_ascii_case(wanted))
}

/// The names of all built-ins and functions. A method is also listed without its namespace.
pub fn vocabulary(engine: &'static Engine, image: &Image) -> Vec<String> {
    let defined = image.routines.iter().map(|routine| split_routine_name(&routine.name).1);
    let names = engine
        .builtins()
        .iter()
        .map(|builtin| builtin.name)
        .chain(defined)
        .filter(|name| !name.starts_with('(') && !name.starts_with(PRIVATE));
    names
        .flat_map(|name| [name].into_iter().chain(name.split_once("::").map(|(_, method)| method)))
        .map(String::from)
        .collect()
}

pub fn report(topic: &str, vm: &Vm, place: Placer) -> Vec<String> {
    match topic {
        "engine" => {
            vec![format!("The scripts follow the rules of {}: --engine {}.", engine(vm).title, engine(vm).name)]
        }
        "packages" => report_packages(vm, place),
        _ => report_events(vm, place),
    }
}

/// The object's name if that finds this object, and else its id.
fn expression(vm: &Vm, object: &Object) -> String {
    let name = &object.name;
    let is_word = ascii_name(name) == name.len() && !LEXICON.is_keyword(name);
    let leads_here = objects(vm)
        .and_then(|objects| objects.named(&name.to_ascii_lowercase()))
        .is_some_and(|found| found.id == object.id);
    if is_word && leads_here { name.clone() } else { object.id.to_string() }
}

fn part(vm: &Vm, object: &Object) -> Part {
    let name = if object.name.is_empty() { "(unnamed)" } else { &object.name };
    Part { name: name.into(), expression: expression(vm, object), value: Value::int(object.id) }
}

fn report_packages(vm: &Vm, place: Placer) -> Vec<String> {
    let describe = |package: &Package, state: &str| {
        let defined = if package.functions.is_empty() { ", but not defined yet" } else { "" };
        let functions = package.functions.values().map(|&routine| vm.image().routine(routine));
        let lines =
            functions.map(|each| format!("  {} at {}", split_routine_name(&each.name).1, place(each.code.start)));
        [format!("{} ({state}{defined})", package.name)].into_iter().chain(lines).collect::<Vec<_>>()
    };
    let mut lines = Vec::new();
    if let Some(table) = function_table(vm) {
        lines.extend(table.active().rev().flat_map(|package| describe(package, "active")));
        lines.extend(table.inactive().flat_map(|package| describe(package, "not active")));
    }
    if lines.is_empty() { vec!["No packages.".into()] } else { lines }
}

pub fn late_events(vm: &Vm) -> Option<String> {
    let limit = vm.settings.until_ms;
    let late = events(vm)?.pending().filter(|event| event.time > limit).count();
    let calls = plural(late, "scheduled call");
    (late > 0).then(|| format!("That leaves {calls} for after {limit} ms. --until-ms runs further."))
}

fn report_events(vm: &Vm, place: Placer) -> Vec<String> {
    let describe = |event: &Event| {
        let call = Call::of(vm.items(event.call))?;
        let owner = event.owner.and_then(|owner| by_id(vm, owner)).map(|owner| expression(vm, owner));
        let (receiver, tie) = match owner {
            Some(owner) if call.receiver != Value::NULL => (format!("{owner}."), String::new()),
            owner => (String::new(), owner.map_or(String::new(), |owner| format!(" while {owner} exists"))),
        };
        let arguments: Vec<_> = call.arguments.iter().map(|&argument| vm.preview(argument, 40)).collect();
        let text = format!("{receiver}{}({})", shorten(&vm.text(call.name), 80), arguments.join(", "));
        let late = if event.time > vm.settings.until_ms { " (past --until-ms)" } else { "" };
        Some(format!("event {} at {} ms{late}: {text}{tie}, from {}", event.id, event.time, place(call.origin)))
    };
    let lines: Vec<_> = events(vm).into_iter().flat_map(Events::pending).filter_map(describe).collect();
    let none = if lines.is_empty() { " No event is waiting." } else { "" };
    [format!("The clock reads {} ms.{none}", vm.clock())].into_iter().chain(lines).collect()
}
