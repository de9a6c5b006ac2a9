//! The method chain, and `Parent::`.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::classes::{SIM_OBJECT, ancestry};
use super::functions::{self, check_forwarding, find_beneath, invoke, is_stand_in};
use super::intrinsic::{METHOD, PARENT, PARENT_OR_CHAIN, split_routine_name};
use super::objects::{Receiver, find, getter};
use super::values::{ask_game, engine, folded, game_function, number, quoted, text};
use super::variables::running;
use super::world::{Object, objects};
use crate::lang::torque::engine::PARENT_CHAIN;
use crate::vm::{Builtin, Callee, Missing, Outcome, Shortcut, Value, Vm, VmResult};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new(METHOD, 2, call)
        .with_shortcut(Shortcut::Method(|vm, given| method(vm, find(vm, given[0])?, given[1]))),
    Builtin::new(PARENT, 1, |vm, given| call_parent(vm, given, false))
        .with_shortcut(Shortcut::Parent(|vm, given| parent(vm, given, false))),
    Builtin::new(PARENT_OR_CHAIN, 1, |vm, given| call_parent(vm, given, true))
        .with_shortcut(Shortcut::Parent(|vm, given| parent(vm, given, true))),
    Builtin::new("SimObject::call", 2, |vm, given| {
        check_forwarding(vm, &given[1..])?;
        call(vm, given)
    }),
    getter("SimObject::isMethod", 2, |vm, given| {
        Receiver::Object.read(vm, given, |object| number(find_method(vm, object, &text(vm, given[1])).is_some()))
    }),
];

/// Folded namespaces, in the order that they are searched.
type Chain<'a> = IndexSet<&'a str, FxBuildHasher>;

/// `object, method, argument...`.
pub fn call(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let object = find(vm, given[0]);
    let mut arguments = SmallVec::<[Value; 8]>::from_slice(&given[1..]);
    arguments[0] = object.map_or(given[0], |object| Value::int(object.id));
    if let Some(callee) = object.and_then(|object| method(vm, object, given[1])) {
        return invoke(vm, callee, &arguments);
    }
    let (reference, name, method) = (quoted(vm, given[0]), quoted(vm, given[1]), text(vm, given[1]));
    let (warning, names) = match object {
        Some(object) => (format!("unknown method {name} of {}", object.label()), names_for_game(vm, object, &method)),
        None => {
            (format!("there is no object {reference} to call {name} on"), qualified([&*text(vm, given[0])], &method))
        }
    };
    let counted_as = object.map(|object| format!("{}::{method}", object.class.name));
    Ok(ask_game(vm, names, &arguments, Missing { warning, counted_as }))
}

/// The method to call, or None if the game is to be asked.
fn method(vm: &Vm, object: &Object, name: Value) -> Option<Callee> {
    let name = text(vm, name);
    // The host file knows the game better than a stand-in does.
    let yields = |callee| is_stand_in(vm, callee) && game_function(vm, &names_for_game(vm, object, &name)).is_some();
    find_method(vm, object, &name).filter(|&callee| vm.game_functions.is_empty() || !yields(callee))
}

fn names_for_game(vm: &Vm, object: &Object, method: &str) -> Vec<String> {
    with_chain(vm, object, |chain| qualified(chain, method))
}

fn qualified<'a>(namespaces: impl IntoIterator<Item = &'a str>, method: &str) -> Vec<String> {
    namespaces.into_iter().map(|namespace| format!("{namespace}::{method}")).chain([method.into()]).collect()
}

pub fn find_method(vm: &Vm, object: &Object, method: &str) -> Option<Callee> {
    vm.method_of(class_of(vm, object), method, || with_chain(vm, object, |chain| first_in(vm, chain, method)))
}

/// The fields that affect an object's method chain.
pub const CLASS_FIELDS: [&str; 3] = ["class", "className", "superClass"];

fn class_of(vm: &Vm, object: &Object) -> u32 {
    let describe = |description: &mut String| {
        let fields = CLASS_FIELDS.map(|name| text(vm, object.field(vm, name)));
        // The class and its parent determine the rest of the ancestry.
        let own = [&object.name].into_iter().chain(object.class.ancestry.iter().take(2));
        for part in fields.iter().map(|field| &**field).chain(own.map(String::as_str)) {
            description.extend([itoa::Buffer::new().format(part.len()), ":", part]);
        }
    };
    vm.table(object.fields).map_or(0, |fields| vm.class_of(fields, describe))
}

/// An object's `class` and `superClass`, folded.
pub fn script_classes(vm: &Vm, object: &Object) -> [String; 2] {
    let [class, other_name, parent] = CLASS_FIELDS.map(|name| folded(vm, object.field(vm, name)));
    [if class.is_empty() { other_name } else { class }, parent]
}

fn with_chain<R>(vm: &Vm, object: &Object, read: impl FnOnce(Chain) -> R) -> R {
    let (name, classes) = (object.name.to_ascii_lowercase(), script_classes(vm, object));
    read(follow_links(vm, [&name].into_iter().chain(&classes).chain(&object.class.ancestry)))
}

fn follow_links<'a>(vm: &'a Vm, namespaces: impl Iterator<Item = &'a String>) -> Chain<'a> {
    let mut chain = Chain::with_capacity_and_hasher(12, FxBuildHasher);
    for first in namespaces {
        let mut next = Some(first);
        while let Some(namespace) = next.filter(|namespace| !namespace.is_empty() && chain.insert(namespace)) {
            next = objects(vm).and_then(|objects| objects.superclass(namespace));
        }
    }
    chain
}

fn first_in<'a>(vm: &Vm, chain: impl IntoIterator<Item = &'a str>, method: &str) -> Option<Callee> {
    let mut name = String::with_capacity(64);
    chain.into_iter().find_map(|namespace| {
        name.clear();
        name.extend([namespace, "::", method]);
        name.make_ascii_lowercase();
        functions::find(vm, &name)
    })
}

/// What `Parent::function` calls, given `function, argument...`.
fn parent(vm: &Vm, given: &[Value], follows_chain: bool) -> Option<Callee> {
    let (method, object) = (text(vm, given[0]), given.get(1).copied());
    // The VM caches the result by the object's class, so that must be worked out first.
    object.and_then(|object| find(vm, object)).map(|object| class_of(vm, object));
    let (package, namespace) = caller(vm);
    find_beneath(vm, &overridden(namespace, &method), package)
        .or_else(|| inherited(vm, namespace.filter(|_| follows_chain)?, object, &method))
}

/// The package and the namespace of the running function.
fn caller(vm: &Vm) -> (Option<&str>, Option<&str>) {
    let (package, caller) = split_routine_name(&running(vm).name);
    (package, caller.split_once("::").map(|(namespace, _)| namespace))
}

fn overridden(namespace: Option<&str>, method: &str) -> String {
    namespace.map_or_else(|| method.into(), |namespace| format!("{namespace}::{method}"))
}

fn call_parent(vm: &mut Vm, given: &[Value], follows_chain: bool) -> VmResult<Outcome> {
    if let Some(callee) = parent(vm, given, follows_chain) {
        return invoke(vm, callee, &given[1..]);
    }
    let advice = match parent(vm, given, true) {
        Some(_) => format!("; --quirk {} would go on along the method chain", PARENT_CHAIN.name),
        None => String::new(),
    };
    let method = text(vm, given[0]);
    let name = overridden(caller(vm).1, &method);
    let warning = format!("`Parent::{method}` finds no `{name}` beneath this one{advice}");
    Ok(ask_game(vm, vec![name.clone()], &given[1..], Missing { warning, counted_as: Some(name) }))
}

/// The next method after `namespace` in the object's chain, or if it is not in that, in the namespace's own ancestry.
fn inherited(vm: &Vm, namespace: &str, object: Option<Value>, method: &str) -> Option<Callee> {
    let namespace = namespace.to_ascii_lowercase();
    let after = |chain: Chain| {
        let own = chain.get_index_of(&*namespace)?;
        Some(first_in(vm, chain.into_iter().skip(own + 1), method))
    };
    let in_object = object.and_then(|object| with_chain(vm, find(vm, object)?, after));
    in_object.or_else(|| after(follow_links(vm, ancestry(engine(vm), &namespace, SIM_OBJECT).iter())))?
}
