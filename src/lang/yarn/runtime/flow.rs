//! Going to nodes by name, and counting visits.

use crate::bytecode::{Global, Role, RoutineKind};
use crate::source::did_you_mean;
use crate::vm::{Builtin, Fault, Image, Meaning, Outcome, RoutineId, Shortcut, Value, Vm, VmResult};

pub const JUMP: &str = "(jump)";
pub const DETOUR: &str = "(detour)";
/// Counts a visit to each node that waits for a detour to end.
pub const UNWIND: &str = "(unwind)";
/// Passes on the name of a node, if its visits are counted.
pub const COUNTED: &str = "(counted)";
pub const VISITED: &str = "visited";
pub const VISITED_COUNT: &str = "visited_count";
pub const HAS_ANY_CONTENT: &str = "has_any_content";

pub const BUILTINS: [Builtin; 4] = [
    Builtin::new(JUMP, 1, |vm, given| Ok(Outcome::Transfer(node(vm, given[0])?))).meaning(Meaning::Node),
    Builtin::new(DETOUR, 1, |vm, given| Ok(Outcome::Call(node(vm, given[0])?, Vec::new()))).meaning(Meaning::Node),
    Builtin::new(UNWIND, 0, unwind).meaning(Meaning::Unwind { counter: visit_counter }),
    Builtin::new(COUNTED, 1, |vm, given| uncounted(vm.image(), vm.str(given[0])).map_or(Ok(given[0].into()), Err))
        .with_shortcut(Shortcut::Read(|vm, given| peek_visits(vm, given[0]).map(|_| given[0]).into())),
];

/// The global that counts a node's visits, named as the expression that reads it.
pub fn visit_counter(node: &str) -> String {
    counter_parts(node).concat()
}

fn counter_parts(node: &str) -> [&str; 4] {
    [VISITED_COUNT, "(\"", node, "\")"]
}

/// The error for asking at the prompt about a node whose visits are not counted. In a story, the answer is just false.
pub fn uncounted(image: &Image, node: &str) -> Option<Fault> {
    if find_node(image, node).is_none() {
        return Some(no_such_node(image, node));
    }
    image.global(&visit_counter(node)).is_none().then(|| {
        Fault::new(format!("the story does not count visits to `{node}`")).help(format!(
            "`break {node}` and `reverse-continue` find the last; the header `tracking: always` counts them"
        ))
    })
}

/// The name of a global that the compiler makes up for a node, such as `(once 2 of Hall)`.
pub fn hidden_name(purpose: &str, number: usize, node: &str) -> String {
    format!("({purpose} {number} of {node})")
}

/// Takes a [`hidden_name`] apart: its purpose and number, as in `once 2`, and its node.
pub fn split_hidden(global: &str) -> Option<(&str, &str)> {
    global.strip_prefix('(')?.strip_suffix(')')?.split_once(" of ")
}

/// `$once_Hall_2`, for the flag of that node's second `once`.
pub fn once_name(global: &Global) -> Option<String> {
    let (which, node) = split_hidden(&global.name)?;
    let number = which.strip_prefix("once ")?;
    // Input at the prompt has flags too, and a name that no node can have.
    (!node.contains(' ')).then(|| format!("$once_{}_{number}", node.replace(|c: char| !c.is_alphanumeric(), "_")))
}

/// The routine that tells whether a member of a group passes.
pub fn content_test(title: &str) -> String {
    format!("{HAS_ANY_CONTENT}(\"{title}\")")
}

pub fn visits(vm: &mut Vm, node: Value) -> f32 {
    vm.image().global(&visit_counter(vm.str(node))).map_or(0.0, |counter| vm.global(counter).as_single())
}

/// As [`visits`], for a shortcut. None unless the node's visits are counted.
pub fn peek_visits(vm: &Vm, node: Value) -> Option<f32> {
    let count = vm.peek_named(|name| name.extend(counter_parts(vm.str(node))));
    count.filter(|&count| count != Value::NULL).map(Value::as_single)
}

pub fn has_any_content(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    Ok(match vm.image().routine_named(&content_test(vm.str(given[0]))) {
        Some(test) => Outcome::Call(test, Vec::new()),
        None => Value::bool(find_node(vm.image(), vm.str(given[0])).is_some()).into(),
    })
}

fn find_node(image: &Image, name: &str) -> Option<RoutineId> {
    image.routine_named(name).filter(|&found| image.routine(found).kind == RoutineKind::Node)
}

fn node(vm: &Vm, name: Value) -> VmResult<RoutineId> {
    find_node(vm.image(), vm.str(name)).ok_or_else(|| no_such_node(vm.image(), vm.str(name)))
}

fn no_such_node(image: &Image, name: &str) -> Fault {
    let fault = Fault::new(format!("there is no node `{name}`"));
    did_you_mean(name, image.node_names()).into_iter().fold(fault, Fault::help)
}

fn unwind(vm: &mut Vm, _: &[Value]) -> VmResult<Outcome> {
    for frame in 1..vm.depth() {
        let waiting = vm.image().routine(vm.frames()[frame - 1].routine);
        let is_counted = |&counter: &u32| vm.image().globals[counter as usize].role == Role::Counter;
        if let Some(counter) = vm.image().global(&visit_counter(&waiting.name)).filter(is_counted) {
            let count = vm.global(counter).as_single();
            vm.set_global(counter, Value::single(count + 1.0));
        }
    }
    Ok(Value::NULL.into())
}
