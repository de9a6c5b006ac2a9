//! The built-in functions as they run, and how values are written.

use super::lexer::SCALARS;
use crate::bytecode::{Scalar, Shape};
use crate::vm::{Answer, Builtin, Fault, Kind, Object, Outcome, Output, Semantics, Spread, Value, Vm, VmResult};

/// Finds an entity by its number, as in `ball#3`.
pub const NUMBERED: &str = "(numbered)";

/// The built-ins for threads. A game's function of the same name overrides them; a program's overrides any built-in.
pub const OF_THREADS: [&str; 2] = ["idle", "ticks"];

/// Every function that a script can call. Some of them are instructions.
pub fn names() -> impl Iterator<Item = &'static str> {
    BUILTINS
        .iter()
        .map(|builtin| builtin.name)
        .filter(|&name| name != NUMBERED)
        .chain(["sizeof", "spawn"])
        .chain(OF_THREADS)
}

/// Whether a name is that of a built-in function that changes nothing.
pub fn is_pure(name: &str) -> bool {
    let changes = matches!(name, "print" | "append" | "remove" | "changename" | "spawn" | "die" | "random" | "idle");
    !changes && names().any(|known| known == name)
}

/// The shortest text that reads back as the same number.
pub fn float_text(number: f64) -> String {
    // Adding zero takes the sign off a negative zero.
    (number + 0.0).to_string()
}

pub struct Rules;

impl Semantics for Rules {
    fn builtins(&self) -> &'static [Builtin] {
        BUILTINS
    }

    fn write_scalar(&self, scalar: Kind, out: &mut String) {
        match scalar {
            Kind::Int(number) => out.push_str(&number.to_string()),
            Kind::Float(number) => out.push_str(&float_text(number)),
            _ => out.push_str("nothing"),
        }
    }

    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        SCALARS.iter().find(|(_, known)| *known == self.native(scalar)).map_or("entity", |(name, _)| name)
    }

    /// Ten seconds of a game.
    fn frames(&self) -> u32 {
        600
    }

    fn native(&self, scalar: Scalar) -> Scalar {
        match scalar {
            Scalar::Bool => Scalar::Int,
            Scalar::Single => Scalar::Float,
            _ => scalar,
        }
    }
}

const NO_VALUE: VmResult<Outcome> = Ok(Outcome::Value(Value::NULL));

static BUILTINS: &[Builtin] = &[
    Builtin::new("print", 1, print),
    Builtin::pure("length", 1, |vm, given| {
        let text = vm.str(given[0]);
        Value::int(if text.is_ascii() { text.len() } else { text.chars().count() } as i32).into()
    }),
    Builtin::pure("substr", 3, substr),
    Builtin::new("indices", 1, indices),
    Builtin::new("values", 1, values),
    Builtin::new("append", 2, append),
    Builtin::new("remove", 2, remove),
    Builtin::new("copy", 1, copy),
    Builtin::reading("typeof", 1, |vm, given| vm.type_name(vm.type_of(given[0])).into()),
    Builtin::reading("self", 0, own_name),
    Builtin::new("changename", 1, |vm, given| {
        vm.change_entity(vm.this(), |entity| entity.name = given[0]);
        NO_VALUE
    }),
    Builtin::new("die", 0, |vm, _| {
        vm.change_entity(vm.this(), |entity| entity.alive = false);
        NO_VALUE
    }),
    Builtin::pure("sqrt", 1, |vm, given| Value::float(vm.number(given[0]).sqrt()).into()),
    Builtin::pure("abs", 1, |_, given| abs(given).into()).or_else(|vm, given| on_variants(vm, given, abs)),
    Builtin::pure("min", 2, |_, given| min(given).into()).or_else(|vm, given| on_variants(vm, given, min)),
    Builtin::pure("max", 2, |_, given| max(given).into()).or_else(|vm, given| on_variants(vm, given, max)),
    Builtin::new("random", 1, |vm, given| {
        vm.draw(Spread::whole(0.0, given[0].as_int().max(0).into()), |_, drawn| Ok(Value::int(drawn as i32).into()))
    }),
    Builtin::reading(NUMBERED, 1, |vm, given| {
        let number = u32::try_from(given[0].as_int()).ok();
        vm.entities().find(|entity| entity.handle() == number).unwrap_or(Value::NULL).into()
    }),
];

fn print(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    vm.emit(Output::Line { speaker: None, text: vm.text(given[0]), colours: Vec::new(), tags: None });
    NO_VALUE
}

/// A range that runs past the end of the text is cut short.
fn substr(vm: &Vm, given: &[Value]) -> Answer {
    fn after(text: &str, count: Value) -> &str {
        let count = count.as_int().max(0) as usize;
        match text.split_at_checked(count) {
            Some((start, rest)) if start.is_ascii() => rest,
            _ => text.char_indices().nth(count).map_or("", |(at, _)| &text[at..]),
        }
    }
    let rest = after(vm.str(given[0]), given[1]);
    rest[..rest.len() - after(rest, given[2]).len()].into()
}

fn indices(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let size = vm.size(given[0])?;
    let Some(table) = vm.table(given[0]) else {
        return Ok(vm.new_array(Scalar::Int, (0..size as i32).map(Value::int).collect()).into());
    };
    let keys: Vec<_> = table.iter().map(|(key, _)| key.clone()).collect();
    let keys = keys.iter().map(|key| vm.new_str(key)).collect::<VmResult<_>>()?;
    Ok(vm.new_array(Scalar::Str, keys).into())
}

fn values(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    vm.size(given[0])?;
    let items = match vm.table(given[0]) {
        Some(table) => table.iter().map(|(_, value)| value).collect(),
        None => vm.items(given[0]).to_vec(),
    };
    Ok(vm.new_array(vm.type_of(given[0]).scalar, items).into())
}

fn append(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    require(vm, given[0], Shape::Array, "`append` needs an array")?;
    vm.store_element(given[0], Value::int(vm.size(given[0])? as i32), given[1], None)?;
    NO_VALUE
}

fn remove(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    require(vm, given[0], Shape::Hash, "`remove` needs a hash")?;
    vm.set_entry(given[0], vm.text(given[1]).into(), None);
    NO_VALUE
}

fn require(vm: &Vm, value: Value, shape: Shape, need: &str) -> VmResult<()> {
    let held = vm.type_of(value);
    if held.shape == shape { Ok(()) } else { Err(Fault::new(format!("{need}, not {}", vm.type_name(held)))) }
}

fn copy(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
    let held = vm.type_of(given[0]);
    Ok(if held.is_collection() { vm.copy_as(given[0], held.scalar)? } else { given[0] }.into())
}

/// An entity that has died keeps its name until its handler ends.
fn own_name(vm: &Vm, _: &[Value]) -> Answer {
    match vm.object(vm.this()) {
        Some(Object::Entity(entity)) => entity.name.into(),
        _ => Value::EMPTY.into(),
    }
}

fn abs(given: &[Value]) -> Option<Value> {
    on_numbers(given[0], given[0], |a, _| a.wrapping_abs(), |a, _| a.abs())
}

fn min(given: &[Value]) -> Option<Value> {
    on_numbers(given[0], given[1], i32::min, f64::min)
}

fn max(given: &[Value]) -> Option<Value> {
    on_numbers(given[0], given[1], i32::max, f64::max)
}

/// As in arithmetic, the result is an int if both are.
fn on_numbers(a: Value, b: Value, int: impl Fn(i32, i32) -> i32, float: impl Fn(f64, f64) -> f64) -> Option<Value> {
    if a.is_int() && b.is_int() {
        return Some(Value::int(int(a.as_int(), b.as_int())));
    }
    [a, b]
        .iter()
        .all(|value| value.is_int() || value.is_float())
        .then(|| Value::float(float(a.as_float(), b.as_float())))
}

fn on_variants(vm: &Vm, given: &[Value], function: fn(&[Value]) -> Option<Value>) -> VmResult<Outcome> {
    let numbers = given.iter().map(|&value| vm.numeric(value)).collect::<VmResult<Vec<_>>>()?;
    Ok(function(&numbers).unwrap_or(Value::NULL).into())
}
