//! A program survives its files, and the manual lists the opcodes that there are.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::{num, option};

use super::*;
use crate::seeded::{self, name};

fn few<T: Strategy>(each: T) -> impl Strategy<Value = Vec<T::Value>> {
    vec(each, 0..4)
}

/// Long enough, at times, to widen the numbers that measure it.
fn bytes() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![few(any::<u8>()), vec(any::<u8>(), 200..300)]
}

fn number() -> impl Strategy<Value = u32> {
    (any::<u32>(), 0..32u32).prop_map(|(bits, shift)| bits >> shift)
}

fn ty() -> impl Strategy<Value = Type> {
    use Scalar::*;
    let scalar = prop_oneof![select(&[Var, Bool, Int, Single, Float, Str, Entity][..]), any::<u16>().prop_map(Script)];
    let shape = select(&[Shape::One, Shape::Array, Shape::Fixed, Shape::Hash][..]);
    (shape, scalar).prop_map(|(shape, scalar)| Type { shape, scalar })
}

fn global() -> impl Strategy<Value = Global> {
    let single = || {
        prop_oneof![
            select(vec![Constant::Unset, Constant::Default, Constant::Bool(false), Constant::Bool(true)]),
            any::<i32>().prop_map(Constant::Int),
            (num::f32::NORMAL | num::f32::INFINITE).prop_map(Constant::Single),
            (num::f64::NORMAL | num::f64::INFINITE).prop_map(Constant::Float),
            name().prop_map(Constant::Str),
        ]
    };
    let initial = prop_oneof![single(), number().prop_map(Constant::Filled), few(single()).prop_map(Constant::List)];
    let role = select(&[Role::Variable, Role::Constant, Role::Counter, Role::Hidden][..]);
    let parts = (name(), ty(), name(), role, initial);
    parts.prop_map(|(name, ty, type_name, role, initial)| Global {
        family: name.len() as u32 / 2,
        name,
        ty,
        type_name,
        role,
        initial,
    })
}

fn routine() -> impl Strategy<Value = Routine> {
    use RoutineKind::*;
    let kind = prop_oneof![select(&[Function, Node, Computed, Inline][..]), any::<u16>().prop_map(Method)];
    let parts = (name(), kind, option::of(number()), few(ty()), option::of(ty()), number(), few(name()));
    parts.prop_map(|(name, kind, offset, parameters, result, slots, slot_names)| Routine {
        name,
        kind,
        offset,
        parameters,
        result,
        slots,
        slot_names,
    })
}

fn members<T: Strategy>(what: T) -> impl Strategy<Value = Vec<Member<T::Value>>> {
    few((name(), what).prop_map(|(name, what)| Member { name, what }))
}

fn extended_program() -> impl Strategy<Value = Program> {
    let script = (name(), members(ty()), members(number()));
    let script = script.prop_map(|(name, properties, methods)| Script { name, properties, methods });
    let parts = (name(), few(name()), few(name()), few(global()), few(routine()), few(script), bytes());
    let unit = parts.prop_map(|(name, functions, strings, globals, routines, scripts, code)| Unit {
        name,
        functions,
        strings,
        globals,
        routines,
        scripts,
        code,
        ..Unit::default()
    });
    (name(), vec(unit, 1..3)).prop_map(|(language, units)| Program { language, units })
}

fn base_program() -> impl Strategy<Value = Program> {
    // A long table pushes the later offsets in the header past 8 and 16 bits.
    let strings = || few(prop_oneof![name(), select(&[230, 65_500][..]).prop_map(|length| "x".repeat(length))]);
    let block = (bytes(), number()).prop_map(|(id, offset)| Block { id: id.into(), offset });
    let dialogue = (name(), few(name()), strings(), few(block), bytes()).prop_map(
        |(language, characters, strings, blocks, code)| {
            Some(Dialogue { language, characters, strings, blocks, code, built_with: None })
        },
    );
    let node = (name(), number())
        .prop_map(|(name, offset)| Routine { offset: Some(offset), ..Routine::new(name, RoutineKind::Node) });
    let globals = few(name().prop_map(|name| Global::base(&name)));
    let parts = (few(name()), few(name()), globals, strings(), few(node), bytes(), dialogue);
    parts.prop_map(|(functions, characters, globals, strings, routines, code, dialogue)| {
        let empty = Unit { format: Format::Base, ..Unit::default() };
        let unit = Unit { functions, characters, globals, strings, routines, code, dialogue, ..empty };
        Program { language: BASE_LANGUAGE.into(), units: vec![unit] }
    })
}

#[track_caller]
fn check_round_trip(program: &Program) {
    let mut found = Program::read(&program.write()).unwrap();
    found.units[0].dialogue = program.dialogue().map(|dialogue| Dialogue::read(&dialogue.write(None)).unwrap());
    assert_eq!(&found, program);
}

proptest! {
    #![proptest_config(seeded::config())]

    #[test]
    fn a_base_program_survives_its_files(program in base_program()) {
        check_round_trip(&program);
    }

    #[test]
    fn an_extended_program_survives_its_file(program in extended_program()) {
        check_round_trip(&program);
    }

    #[test]
    fn an_extended_file_that_is_cut_short_is_refused(program in extended_program(), at: Index) {
        let bytes = program.write();
        assert!(Program::read(&bytes[..at.index(bytes.len())]).is_err());
    }
}

fn opcode_table(title: &str, shown: impl Fn(Scope) -> bool) -> String {
    let mut table = format!("### {title}\n\n| byte | name | operands | stack | meaning |\n|---|---|---|---|---|");
    for opcode in Opcode::ALL.iter().filter(|opcode| shown(opcode.scope())) {
        let fields: Vec<_> = opcode.fields().iter().map(|field| format!("{field:?}")).collect();
        let (byte, name, effect, meaning) = (*opcode as u8, opcode.name(), opcode.effect(), opcode.meaning());
        let only = match opcode.scope() {
            Scope::Logic => " Logic file only.",
            Scope::Dialogue => " Dialogue file only.",
            _ => "",
        };
        table += &format!("\n| `{byte:02x}` | `{name}` | {} | {effect} | {meaning}{only} |", fields.join(", "));
    }
    table
}

#[test]
fn the_manual_lists_every_opcode() {
    let tables = [
        opcode_table("In both formats", |scope| scope == Scope::Anywhere),
        opcode_table("In the base", |scope| matches!(scope, Scope::Base | Scope::Logic | Scope::Dialogue)),
        opcode_table("In the extension", |scope| scope == Scope::Extended),
    ];
    crate::manual::check_generated("docs/bytecode.md", &tables.join("\n\n"));
}
