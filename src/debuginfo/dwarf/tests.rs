//! Whatever is written reads back the same, and whatever is read is sound.

use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::container::Contents;
use super::*;
use crate::bytecode::{Dialogue, Format, Global, Program, Routine, RoutineKind, Type};
use crate::debuginfo::{FileInfo, Form, FunctionInfo, Local, Region, Row, TypeInfo, Variable};
use crate::seeded::{self, name};
use crate::source::Position;

/// Of every unit's code, and of the dialogue.
const SIZE: u32 = 300;
const GLOBALS: u32 = 4;
const SLOTS: u32 = 200;

fn program(units: usize, has_dialogue: bool) -> Program {
    let (code, globals) = (vec![0; SIZE as usize], vec![Global::new("g", Type::VAR); GLOBALS as usize]);
    let dialogue = has_dialogue.then(|| Dialogue { code: code.clone(), ..Dialogue::default() });
    let format = if has_dialogue { Format::Base } else { Format::Extended };
    let routines = vec![Routine { slots: SLOTS, ..Routine::new("f", RoutineKind::Function) }];
    let unit = Unit { format, code, globals, routines, dialogue, ..Unit::default() };
    Program { language: "any".into(), units: vec![unit; units] }
}

fn variable(index: impl Strategy<Value = u32>) -> impl Strategy<Value = Variable> {
    let form = prop_oneof![Just(Form::One), Just(Form::Hash), any::<Option<u32>>().prop_map(Form::Array)];
    (name(), name(), form, index).prop_map(|(name, element, form, index)| Variable {
        name,
        ty: TypeInfo { name: element, form },
        index,
    })
}

fn rows(files: usize, base: u32) -> impl Strategy<Value = Vec<Row>> {
    let number = || prop_oneof![4 => 1..40u32, 1 => 1..=u32::MAX];
    let position = || (number(), number()).prop_map(|(line, column)| Position { line, column });
    let region = proptest::option::weighted(0.8, (any::<Index>(), position(), position()));
    vec((0..SIZE, region, any::<bool>()), 0..12).prop_map(move |mut rows| {
        rows.sort_by_key(|&(offset, ..)| offset);
        let row = |(offset, region, statement): (u32, Option<(Index, Position, Position)>, bool)| {
            let region = region.filter(|_| files > 0);
            let region =
                region.map(|(file, a, b)| Region { file: file.index(files) as u32, start: a.min(b), end: a.max(b) });
            Row { address: base + offset, region, statement }
        };
        rows.into_iter().map(row).collect()
    })
}

/// Declares locals as a compiler does. Each step moves on, may open or close a block, and declares one.
fn function(code: Range<u32>) -> impl Strategy<Value = FunctionInfo> {
    let steps = vec((0..4u32, 0..3u8, variable(0..SLOTS), any::<bool>()), 0..10);
    (name(), steps).prop_map(move |(name, steps)| {
        let (mut locals, mut blocks, mut at) = (Vec::<Local>::new(), Vec::new(), code.start);
        for (advance, action, variable, parameter) in steps {
            at = code.end.min(at + advance);
            if action == 0 {
                blocks.push(locals.len());
            } else if let Some(first) = blocks.pop_if(|_| action == 1) {
                locals[first..].iter_mut().for_each(|local| local.scope.end = local.scope.end.min(at));
            }
            locals.push(Local { variable, scope: at..code.end, parameter });
        }
        locals.retain(|local| !local.scope.is_empty());
        FunctionInfo { name, code: code.clone(), locals: locals.into() }
    })
}

fn info(has_dialogue: bool) -> impl Strategy<Value = DebugInfo> {
    let file = (name(), proptest::option::of(any::<[u8; 16]>()));
    (vec(file, 0..4), vec(0..=SIZE, 0..5)).prop_flat_map(move |(files, mut bounds)| {
        bounds.sort();
        let functions: Vec<_> = bounds.windows(2).map(|pair| function(pair[0]..pair[1])).collect();
        let parts =
            (rows(files.len(), 0), rows(files.len(), DIALOGUE_BASE), functions, vec(variable(0..GLOBALS), 0..4));
        parts.prop_map(move |(logic, dialogue, functions, globals)| DebugInfo {
            original: Vec::new(),
            files: files.iter().cloned().map(|(name, checksum)| FileInfo::new(name, checksum)).collect(),
            rows: logic.into_iter().chain(dialogue.into_iter().filter(|_| has_dialogue)).collect(),
            functions,
            globals,
            ..DebugInfo::default()
        })
    })
}

fn build() -> impl Strategy<Value = (Program, Vec<DebugInfo>)> {
    prop_oneof![
        info(true).prop_map(|info| (program(1, true), vec![info])),
        vec(info(false), 1..4).prop_map(|debug| (program(debug.len(), false), debug)),
    ]
}

#[track_caller]
fn check_round_trip(program: &Program, debug: &[DebugInfo]) {
    assert_eq!(read(&write(program, debug).unwrap(), program).as_deref(), Ok(debug));
}

/// One function over all the code, with a local of that type for each scope.
fn with_scopes(size: u32, type_name: &str, scopes: impl Iterator<Item = Range<u32>>) -> (Program, Vec<DebugInfo>) {
    let mut program = program(1, false);
    program.units[0].code.resize(size as usize, 0);
    let variable = Variable { name: "v".into(), ty: TypeInfo::one(type_name), index: 0 };
    let locals: Vec<_> = scopes.map(|scope| Local { variable: variable.clone(), scope, parameter: false }).collect();
    let functions = vec![FunctionInfo { name: "f".into(), code: 0..size, locals: locals.into() }];
    (program, vec![DebugInfo { functions, ..DebugInfo::default() }])
}

proptest! {
    #![proptest_config(seeded::config())]

    #[test]
    fn debug_information_survives_dwarf((program, debug) in build()) {
        check_round_trip(&program, &debug);
    }

    #[test]
    fn a_changed_or_shortened_file_is_refused_or_reads_the_same((program, debug) in build(), at: Index, byte: u8) {
        let mut bytes = write(&program, &debug).unwrap();
        let at = at.index(bytes.len());
        assert!(read(&bytes[..at], &program).is_err());
        bytes[at] = byte;
        assert!(read(&bytes, &program).ok().is_none_or(|found| found == debug));
    }

    #[test]
    fn damage_behind_a_true_checksum_gives_nothing_unsound(
        (program, debug) in build(),
        changes in vec((0..3usize, any::<Index>(), any::<u8>()), 20),
    ) {
        let bytes = write(&program, &debug).unwrap();
        let whole = Contents::read(&bytes).unwrap();
        for (section, at, byte) in changes {
            let mut sections = [whole.abbreviations, whole.entries, whole.lines].map(Vec::from);
            *at.get_mut(&mut sections[section]) = byte;
            let [abbreviations, entries, lines] = &sections;
            let damaged = Contents { abbreviations, entries, lines, ..whole }.write().unwrap();
            for info in read(&damaged, &program).unwrap_or_default() {
                assert!(info.rows.is_sorted_by_key(|row| row.address));
                assert!(info.functions.is_sorted_by_key(|function| function.code.start));
                let mut regions = info.rows.iter().filter_map(|row| row.region);
                assert!(regions.all(|region| (region.file as usize) < info.files.len() && region.start <= region.end));
            }
        }
    }

    #[test]
    fn a_translation_keeps_only_the_lines_of_the_logic(info in info(true)) {
        let mut program = program(1, true);
        let bytes = write(&program, std::slice::from_ref(&info)).unwrap();
        program.units[0].dialogue.as_mut().unwrap().code.truncate(7);
        let found = read(&bytes, &program).unwrap().remove(0);
        assert_eq!((found.region_at(SIZE), found.region_at(DIALOGUE_BASE + 5)), (info.region_at(SIZE), None));
    }
}

#[test]
fn thousands_of_scopes_survive_whether_they_nest_or_end_together() {
    let (program, debug) = with_scopes(40_000, "int", (0..20_000).map(|depth| depth..40_000 - depth));
    check_round_trip(&program, &debug);
    let (program, debug) = with_scopes(40_000, "int", (0..20_000).map(|start| start..40_000));
    check_round_trip(&program, &debug);
}

#[test]
fn a_small_file_cannot_fill_memory_with_copies_of_a_name() {
    let (program, debug) = with_scopes(1, &"t".repeat(20_000), std::iter::repeat_n(0..1, 1000));
    assert_eq!(read(&write(&program, &debug).unwrap(), &program), Err("the names of its types are too long".into()));
}

#[test]
fn another_build_and_another_version_are_told_from_damage() {
    let mut bytes = write(&program(1, false), &[]).unwrap();
    assert_eq!(read(&bytes, &program(2, false)), Err(Refusal::OtherBuild));
    let version = bytes.windows(7).position(|window| window == b"dwarf-1").unwrap();
    bytes[version + 6] = b'2';
    assert_eq!(read(&bytes, &program(1, false)), Err(Refusal::OtherVersion));
}
