//! Going to nodes by name, and counting visits.

use crate::bytecode::RoutineKind;
use crate::source::did_you_mean;
use crate::vm::{Builtin, Fault, Outcome, RoutineId, Run, Value, Vm};

pub const JUMP: &str = "(jump)";
pub const DETOUR: &str = "(detour)";
/// Counts a visit to each node that waits for a detour to end.
pub const UNWIND: &str = "(unwind)";
pub const VISITED: &str = "visited";
pub const VISITED_COUNT: &str = "visited_count";
pub const HAS_ANY_CONTENT: &str = "has_any_content";

pub const BUILTINS: [Builtin; 3] = [
    Builtin::new(JUMP, 1, |vm, given| Ok(Outcome::Transfer(node(vm, given[0])?))),
    Builtin::new(DETOUR, 1, |vm, given| Ok(Outcome::Call(node(vm, given[0])?, Vec::new()))),
    Builtin::new(UNWIND, 0, unwind),
];

/// The global that counts a node's visits, named as the expression that reads it.
pub fn visit_counter(node: &str) -> String {
    format!("{VISITED_COUNT}(\"{node}\")")
}

/// The routine that tells whether a member of a group passes.
pub fn content_test(title: &str) -> String {
    format!("{HAS_ANY_CONTENT}(\"{title}\")")
}

pub fn visits(vm: &mut Vm, node: Value) -> f32 {
    vm.image().global(&visit_counter(vm.str(node))).map_or(0.0, |counter| vm.global(counter).as_single())
}

pub fn has_any_content(vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
    Ok(match vm.image().routine_named(&content_test(vm.str(given[0]))) {
        Some(test) => Outcome::Call(test, Vec::new()),
        None => Value::bool(find_node(vm, given[0]).is_some()).into(),
    })
}

fn find_node(vm: &Vm, name: Value) -> Option<RoutineId> {
    vm.image().routine_named(vm.str(name)).filter(|&found| vm.image().routine(found).kind == RoutineKind::Node)
}

fn node(vm: &Vm, name: Value) -> Run<RoutineId> {
    find_node(vm, name).ok_or_else(|| {
        let fault = Fault::new(format!("there is no node `{}`", vm.str(name)));
        did_you_mean(vm.str(name), vm.image().node_names()).into_iter().fold(fault, Fault::help)
    })
}

fn unwind(vm: &mut Vm, _: &[Value]) -> Run<Outcome> {
    for frame in 1..vm.depth() {
        let waiting = vm.image().routine(vm.frames()[frame - 1].routine);
        if let Some(counter) = vm.image().global(&visit_counter(&waiting.name)) {
            let count = vm.global(counter).as_single();
            vm.set_global(counter, Value::single(count + 1.0));
        }
    }
    Ok(Value::NULL.into())
}
