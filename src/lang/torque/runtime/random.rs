//! `getRandom`, from our own generator or from the engines'.

use super::values::{engine, fraction, integer, number, whole};
use super::world::{TorqueWorld, world};
use crate::vm::{Builtin, Outcome, Spread, Value, Vm, VmResult};

pub const BUILTINS: &[Builtin] = &[
    Builtin::new("getRandom", 0, random),
    Builtin::reading("scriptdbg::seed", 0, |vm, _| integer(vm, seed(vm) as f64)),
    Builtin::new("scriptdbg::setSeed", 1, |vm, given| {
        set_seed(vm, whole(vm, given[0]));
        number(1)
    }),
];

const MULTIPLIER: i64 = 16_807;
const MODULUS: i64 = 2_147_483_647;
/// What the engines start from. `--seed` is added to it.
const FIRST_SEED: i64 = 1_376_312_589;

fn random(vm: &mut Vm, ends: &[Value]) -> VmResult<Outcome> {
    let [a, b] = [0, 1].map(|at| ends.get(at).map_or(0.0, |&end| whole(vm, end) as f64));
    let whole = Spread::whole(a.min(b), (a - b).abs() + 1.0);
    let spread = if ends.is_empty() { Spread::between(0.0, 1.0, u32::BITS) } else { whole };
    if !engine(vm).lehmer_random {
        return vm.draw(spread, |_, drawn| number(drawn));
    }
    let next = seed(vm) * MULTIPLIER % MODULUS;
    let own = if ends.is_empty() { next as f64 / MODULUS as f64 } else { whole.nth(next as f64 % whole.count) };
    vm.draw_as(spread, own, |vm, drawn| {
        set_seed(vm, next);
        if ends.is_empty() { fraction(vm, drawn) } else { vm.give(integer(vm, drawn)) }
    })
}

fn seed(vm: &Vm) -> i64 {
    let first = || within_range(FIRST_SEED + i64::from(vm.settings.random_state()));
    world(vm).and_then(|world| world.seed).unwrap_or_else(first)
}

fn set_seed(vm: &mut Vm, seed: i64) {
    vm.change_world(|world: &mut TorqueWorld| world.seed = Some(within_range(seed)));
}

/// Avoids 0, from which the generator would give only zeros.
fn within_range(seed: i64) -> i64 {
    seed.rem_euclid(MODULUS).max(1)
}
