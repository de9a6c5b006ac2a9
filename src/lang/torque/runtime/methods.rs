//! The method chain, and `Parent::`.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::classes::{SIM_OBJECT, ancestry};
use super::functions::{self, Callee, check_forwarding, find_beneath, split_routine_name};
use super::intrinsic::{METHOD, PARENT, PARENT_OR_CHAIN};
use super::objects::{Object, find, objects, reading};
use super::values::{ask_game, engine, folded, hosted, number, quoted, text};
use super::variables::running;
use crate::lang::torque::PARENT_CHAIN;
use crate::vm::{Builtin, Missing, Outcome, Run, Value, Vm};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new(METHOD, 2, call),
    Builtin::new(PARENT, 1, |vm, given| call_parent(vm, given, false)),
    Builtin::new(PARENT_OR_CHAIN, 1, |vm, given| call_parent(vm, given, true)),
    Builtin::new("SimObject::call", 2, |vm, given| {
        check_forwarding(vm, &given[1..])?;
        call(vm, given)
    }),
    Builtin::new("SimObject::isMethod", 2, |vm, given| {
        reading(vm, given, |vm, object| number(find_method(vm, object, &text(vm, given[1])).is_some()))
    }),
];

/// Folded namespaces, in the order that they are searched.
type Chain<'a> = IndexSet<&'a str, FxBuildHasher>;

/// `object, method, argument...`.
pub fn call(vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
    let (object, method) = (find(vm, given[0]), text(vm, given[1]));
    let arguments = [&[object.map_or(given[0], |object| Value::int(object.id))], &given[2..]].concat();
    let names = |vm: &Vm| -> Vec<_> {
        let own = |object| with_chain(vm, object, |chain| chain.into_iter().map(String::from).collect());
        let namespaces: Vec<_> = object.map_or_else(|| vec![vm.text(given[0])], own);
        namespaces.iter().map(|namespace| format!("{namespace}::{method}")).chain([method.to_string()]).collect()
    };
    // The host file knows the game better than a stand-in does.
    let yields =
        |callee: &Callee| !vm.game_functions.is_empty() && callee.is_stand_in(vm) && hosted(vm, &names(vm)).is_some();
    if let Some(callee) = object.and_then(|object| find_method(vm, object, &method)).filter(|callee| !yields(callee)) {
        return callee.invoke(vm, &arguments);
    }
    let (reference, name) = (quoted(vm, given[0]), quoted(vm, given[1]));
    let warning = match object {
        Some(object) => format!("unknown method {name} of {}", object.label()),
        None => format!("there is no object {reference} to call {name} on"),
    };
    let counted_as = object.map(|object| format!("{}::{method}", object.class.name));
    Ok(ask_game(vm, names(vm), &arguments, Missing { warning, counted_as }))
}

pub fn find_method(vm: &Vm, object: &Object, method: &str) -> Option<Callee> {
    with_chain(vm, object, |chain| first_in(vm, chain, method))
}

/// An object's `class` and `superClass`, folded.
pub fn script_classes(vm: &Vm, object: &Object) -> [String; 2] {
    let field = |name| folded(vm, object.field(vm, name));
    [Some(field("class")).filter(|class| !class.is_empty()).unwrap_or_else(|| field("className")), field("superClass")]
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
            next = objects(vm).and_then(|objects| objects.links.get(namespace));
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

fn call_parent(vm: &mut Vm, given: &[Value], follows_chain: bool) -> Run<Outcome> {
    let (method, arguments) = (vm.text(given[0]), &given[1..]);
    let (package, caller) = split_routine_name(&running(vm).name);
    let namespace = caller.split_once("::").map(|(namespace, _)| namespace);
    let name = namespace.map_or(method.clone(), |namespace| format!("{namespace}::{method}"));
    if let Some(beneath) = find_beneath(vm, &name, package) {
        return beneath.invoke(vm, arguments);
    }
    let advice = match namespace.and_then(|namespace| inherited(vm, namespace, arguments.first().copied(), &method)) {
        Some(callee) if follows_chain => return callee.invoke(vm, arguments),
        Some(_) => format!("; --quirk {} would go on along the method chain", PARENT_CHAIN.name),
        None => String::new(),
    };
    let warning = format!("`Parent::{method}` finds no `{name}` beneath this one{advice}");
    Ok(ask_game(vm, vec![name.clone()], arguments, Missing { warning, counted_as: Some(name) }))
}

/// What comes after a namespace: in the chain of the object if that holds it, and else in its own.
fn inherited(vm: &Vm, namespace: &str, object: Option<Value>, method: &str) -> Option<Callee> {
    let namespace = namespace.to_ascii_lowercase();
    let after = |chain: Chain| {
        let own = chain.get_index_of(&*namespace)?;
        Some(first_in(vm, chain.into_iter().skip(own + 1), method))
    };
    let in_object = object.and_then(|object| with_chain(vm, find(vm, object)?, after));
    in_object.or_else(|| after(follow_links(vm, ancestry(engine(vm), &namespace, SIM_OBJECT).iter())))?
}
