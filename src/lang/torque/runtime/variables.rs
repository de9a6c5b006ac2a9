//! Variables whose names are known only as the script runs.
//!
//! A local is its routine's slot of that name if there is one, and else an entry of the frame's hash.

use super::intrinsic::{GET, LOCALS, OR_FAMILY, SET};
use super::operators::{keep_joined, name_parts};
use super::values::{NOTHING, joined, new_text, reserve_joined, text, write};
use crate::bytecode::{Constant, Global, Role, RoutineKind, Scalar, Type};
use crate::lang::torque::engine::PRIVATE;
use crate::lang::torque::wildcards;
use crate::vm::{Answer, Builtin, LinkedRoutine, Location, Outcome, Shortcut, Table, Target, Value, Vm, VmResult};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new(GET, 2, |vm, given| {
        let value = get(vm, &joined(vm, given)?);
        remember(vm, given[0], given[1])?;
        value.into()
    })
    .with_shortcut(Shortcut::Variable(peek)),
    Builtin::new(SET, 3, |vm, given| {
        set(vm, joined(vm, &given[1..])?, vm.str(given[1]).len(), given[0]);
        remember(vm, given[1], given[2])?;
        given[0].into()
    })
    .with_shortcut(Shortcut::SetVariable(|vm, given| Some((target(vm, given[0], given[1], given[2])?, given[0])))),
    Builtin::new(LOCALS, 0, |vm, _| new_table(vm).into()),
    Builtin::new(OR_FAMILY, 2, or_family).with_shortcut(Shortcut::Read(|vm, given| {
        Some(given[0]).filter(|&value| value != Value::NULL || !may_have_family(vm, vm.str(given[1]))).into()
    })),
    Builtin::new("deleteVariables", 1, delete_variables),
    Builtin::new("scriptdbg::globals", 1, names),
    Builtin::new("scriptdbg::global", 1, |vm, given| Ok(vm.global_named(&vm.text(given[0])).into())),
];

/// The memory charged for a global, besides its name, which is held twice.
const GLOBAL_BYTES: usize = 160;

/// A hash whose keys ignore case.
pub fn new_table(vm: &mut Vm) -> Value {
    vm.new_hash(Scalar::Var, Table::new(true))
}

/// The routine whose locals the running code sees.
pub fn running(vm: &Vm) -> &LinkedRoutine {
    vm.image().routine(vm.frames()[vm.locals_frame()].routine)
}

pub fn is_top_level(vm: &Vm) -> bool {
    running(vm).name.starts_with('(')
}

/// `family` is the length of the name before its indices, or 0.
pub fn global(name: String, family: usize) -> Global {
    let role = if name[1..].starts_with(PRIVATE) { Role::Hidden } else { Role::Variable };
    Global { initial: Constant::Unset, family: family as u32, role, ..Global::new(name, Type::VAR) }
}

pub fn set(vm: &mut Vm, name: String, family: usize, value: Value) {
    if name.starts_with('$') {
        let cost = cost(&name);
        let global = vm.add_global(global(name, family));
        let value = if value == Value::NULL { Value::EMPTY } else { value };
        if vm.peek(&Location::Global(global)) == Some(Value::NULL) {
            vm.charge(cost);
        }
        vm.set_global(global, value);
    } else if let Some(slot) = slot(running(vm), &name) {
        vm.set_slot(vm.locals_frame(), slot, value);
    } else {
        let hash = hash(vm, vm.locals_frame()).unwrap_or_else(|| add_hash(vm));
        vm.set_entry(hash, name.into(), Some(value));
    }
}

/// The locals that a frame sees but has no slot for: those in a hash, and for an `eval`, all of its caller's.
pub fn late_locals(vm: &Vm, frame: usize) -> Vec<(String, Location)> {
    let routine = |frame: usize| vm.image().routine(vm.frames()[frame].routine);
    let owner = (0..=frame).rfind(|&frame| routine(frame).kind != RoutineKind::Inline).unwrap_or(frame);
    let names = &vm.image().units[routine(owner).unit as usize].unit.routines[routine(owner).index].slot_names;
    let borrowed = names.iter().zip(0..).filter(|(name, _)| owner != frame && name.starts_with('%'));
    let borrowed = borrowed.map(|(name, slot)| (name.clone(), vm.slot_location(owner, slot)));
    let entries = hash(vm, owner).into_iter().flat_map(|hash| {
        let keys = vm.table(hash).into_iter().flat_map(Table::iter);
        keys.map(move |(key, _)| (key.to_string(), Location::Entry(vm.identity(hash), key.clone())))
    });
    borrowed.chain(entries).collect()
}

/// A frame's hash, if it has made one.
#[inline]
pub fn hash(vm: &Vm, frame: usize) -> Option<Value> {
    let slot = *vm.image().routine(vm.frames()[frame].routine).slots_by_name.get(LOCALS)?;
    Some(vm.peek_slot(frame, slot)).filter(|&hash| vm.table(hash).is_some())
}

/// For a read that finds no place. During an evaluation, it reads a throwaway hash, so that `watch` does not take some
/// earlier read for the expression's place.
pub fn read_nowhere(vm: &mut Vm) {
    if vm.in_transaction() {
        let throwaway = new_table(vm);
        vm.entry(throwaway, "");
    }
}

fn add_hash(vm: &mut Vm) -> Value {
    let hash = new_table(vm);
    if let Some(slot) = slot(running(vm), LOCALS) {
        vm.set_slot(vm.locals_frame(), slot, hash);
    }
    hash
}

fn slot(routine: &LinkedRoutine, name: &str) -> Option<u32> {
    routine.slots_by_name.get(&name.to_ascii_lowercase()).copied()
}

fn get(vm: &mut Vm, name: &str) -> Value {
    let frame = vm.locals_frame();
    if name.starts_with('$') {
        vm.global_named(name)
    } else if let Some(slot) = slot(running(vm), name) {
        vm.slot(frame, slot)
    } else if let Some(hash) = hash(vm, frame) {
        vm.entry(hash, name).unwrap_or(Value::NULL)
    } else {
        read_nowhere(vm);
        Value::NULL
    }
}

/// Whether a name and a suffix may be a cache key. Only the program's literals and whole numbers may, which bounds the
/// cache.
fn is_key(name: Value, suffix: Value) -> bool {
    name.as_text().is_some() && (suffix.as_text().is_some() || suffix.as_index().is_some())
}

/// Caches the variable that a name and a suffix make, so that the shortcuts need not join them again.
fn remember(vm: &mut Vm, name: Value, suffix: Value) -> VmResult<()> {
    if !vm.str(name).starts_with('$') {
        return keep_joined(vm, &[name, suffix]).map(drop);
    }
    if let Some(global) = global_of(vm, name, suffix).flatten().filter(|&it| is_key(name, suffix) && is_element(vm, it))
    {
        vm.note_joined_global(name, suffix, global);
    }
    Ok(())
}

/// Whether a global is marked as an array's element. The first indexed write marks it, which only the slow path can
/// do.
fn is_element(vm: &Vm, global: u32) -> bool {
    vm.image().globals[global as usize].family != 0
}

/// Gives `read` the joined and folded name. None if that is too long.
#[inline]
fn with_name<R>(vm: &Vm, name: Value, suffix: Value, read: impl FnOnce(&str) -> R) -> Option<R> {
    reserve_joined(vm, &[name, suffix]).ok()?;
    Some(vm.with_text(|whole| {
        [name, suffix].into_iter().for_each(|part| write(vm, part, whole));
        whole.make_ascii_lowercase();
        read(whole)
    }))
}

fn global_of(vm: &Vm, name: Value, suffix: Value) -> Option<Option<u32>> {
    with_name(vm, name, suffix, |whole| vm.image().global(whole))
}

/// A local's key in its frame's hash, if that exists as a value already. An `Err` if the slow path must first
/// [`remember`] it.
#[inline]
fn local_key(vm: &Vm, name: Value, suffix: Value) -> Result<Option<Value>, ()> {
    match name_parts(vm, &[name, suffix]) {
        Some((first, second)) => vm.joined_text(first, second).map(Some).ok_or(()),
        None => Ok(Some(name).filter(|name| suffix == Value::EMPTY && name.is_str())),
    }
}

/// `name, suffix`.
fn peek(vm: &Vm, given: &[Value]) -> Answer {
    match vm.joined_global(given[0], given[1]) {
        _ if vm.is_tracing() => Answer::Declined,
        Some(global) => vm.globals()[global as usize].into(),
        None => peek_by_name(vm, given[0], given[1]).into(),
    }
}

fn peek_by_name(vm: &Vm, name: Value, suffix: Value) -> Option<Value> {
    if vm.as_str(name)?.starts_with('$') {
        let Some(global) = global_of(vm, name, suffix)? else { return Some(Value::NULL) };
        return (!is_key(name, suffix) || !is_element(vm, global)).then(|| vm.globals()[global as usize]);
    }
    let frame = vm.locals_frame();
    let entries = hash(vm, frame).and_then(|hash| vm.table(hash));
    // A name that is in the hash has no slot.
    let hinted = entries.zip(local_key(vm, name, suffix).ok()?).and_then(|(entries, key)| vm.entry_in(entries, key));
    hinted.or_else(|| {
        with_name(vm, name, suffix, |whole| match running(vm).slots_by_name.get(whole) {
            Some(&slot) => vm.peek_slot(frame, slot),
            None => entries.and_then(|entries| entries.get(whole)).unwrap_or(Value::NULL),
        })
    })
}

/// Where the shortcut may store. None for a slot, and for a global that is unset or would become so: those need the
/// slow path.
fn target(vm: &Vm, value: Value, name: Value, suffix: Value) -> Option<Target> {
    let known = vm.joined_global(name, suffix);
    if known.is_some() || vm.as_str(name)?.starts_with('$') {
        let spelled = || global_of(vm, name, suffix)?.filter(|&global| !is_key(name, suffix) && is_element(vm, global));
        let global = known.or_else(spelled)?;
        return (value != Value::NULL && vm.globals()[global as usize] != Value::NULL)
            .then_some(Target::Global(global));
    }
    let (hash, key) = (hash(vm, vm.locals_frame())?, local_key(vm, name, suffix).ok()?);
    let is_entry = key.is_some_and(|key| vm.table(hash).is_some_and(|entries| vm.entry_in(entries, key).is_some()));
    if !is_entry && with_name(vm, name, suffix, |whole| running(vm).slots_by_name.contains_key(whole))? {
        return None;
    }
    Some(key.map_or_else(
        || {
            Target::Named(
                hash,
                vm.with_text(|whole| {
                    [name, suffix].into_iter().for_each(|part| write(vm, part, whole));
                    whole.as_str().into()
                }),
            )
        },
        |key| Target::Entry(hash, key),
    ))
}

fn may_have_family(vm: &Vm, name: &str) -> bool {
    let extends =
        |other: &str| other.len() > name.len() && other.as_bytes()[..name.len()].eq_ignore_ascii_case(name.as_bytes());
    if name.starts_with('$') {
        return vm.image().has_family(name);
    }
    let has_entries =
        hash(vm, vm.locals_frame()).and_then(|hash| vm.table(hash)).is_some_and(|entries| entries.len() > 0);
    has_entries || running(vm).slots_by_name.keys().any(|other| extends(other))
}

fn cost(name: &str) -> isize {
    (GLOBAL_BYTES + 2 * name.len()) as isize
}

fn or_family(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    if given[0] != Value::NULL {
        return Ok(given[0].into());
    }
    let (family, frame) = (vm.text(given[1]), vm.locals_frame());
    let suffix = |name: &str| {
        let (start, suffix) = name.split_at_checked(family.len())?;
        start.eq_ignore_ascii_case(&family).then(|| suffix.to_string())
    };
    let globals = vm.image().globals.iter().zip(0..).filter(|(global, _)| global.is_of_family(&family));
    let globals = globals.filter_map(|(global, index)| Some((suffix(&global.name)?, Location::Global(index))));
    // A slot's name does not record where its index starts, so only a suffix that is a number, as in `%a0`, counts as
    // one.
    let numbered = |suffix: &String| suffix.starts_with(|first: char| first.is_ascii_digit());
    let mut slots: Vec<_> = running(vm).slots_by_name.iter().map(|(name, &slot)| (slot, name)).collect();
    slots.sort_unstable();
    let slots = slots
        .into_iter()
        .filter_map(|(slot, name)| Some((suffix(name).filter(numbered)?, vm.slot_location(frame, slot))));
    let entries = late_locals(vm, frame).into_iter().filter_map(|(name, at)| Some((suffix(&name)?, at)));
    let mut table = Table::new(true);
    for (key, location) in globals.chain(slots).chain(entries) {
        if let Some(value) = vm.peek(&location).filter(|&value| value != Value::NULL) {
            table.insert(key.into(), value);
        }
    }
    Ok(if table.len() == 0 { Value::NULL } else { vm.new_hash(Scalar::Var, table) }.into())
}

/// The globals that are set, and whose names fit a pattern.
fn matching_globals(vm: &Vm, pattern: Value) -> Vec<(u32, &Global)> {
    let pattern = text(vm, pattern);
    let fits = |global: &Global| wildcards::fits(global.name.trim_start_matches('$'), pattern.trim_start_matches('$'));
    let set = (0..).zip(&vm.image().globals).filter(|(index, _)| vm.globals()[*index as usize] != Value::NULL);
    set.filter(|(_, global)| global.role != Role::Hidden && fits(global)).collect()
}

fn delete_variables(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    for (index, cost) in matching_globals(vm, given[0])
        .into_iter()
        .map(|(index, global)| (index, cost(&global.name)))
        .collect::<Vec<_>>()
    {
        vm.charge(-cost);
        vm.set_global(index, Value::NULL);
    }
    NOTHING
}

/// In name order, each on a line.
fn names(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    new_text(vm, |vm| {
        let mut names: Vec<_> = matching_globals(vm, given[0]).into_iter().map(|(_, global)| &*global.name).collect();
        names.sort_by_cached_key(|name| name.to_ascii_lowercase());
        names.into_iter().flat_map(|name| [name, "\n"]).collect()
    })
}
