//! Judging a source by its contents, where the debug file has no checksum for it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::bytecode::{DIALOGUE_BASE, Field, Format, Instruction, Opcode, Program, Unit};
use crate::compile::{Language, Request};
use crate::debuginfo::DebugInfo;
use crate::source::{Position, SourceFile};

const WORDS_CHECKED: usize = 32;

/// For each file with no checksum: whether some instruction cannot have come from where the map says.
pub fn contradicts(unit: &Unit, info: &DebugInfo, is_translated: bool) -> Vec<bool> {
    let mut verdicts = vec![false; info.files.len()];
    let unchecked = |file: u32| info.files.get(file as usize).filter(|file| file.checksum.is_none())?.source.as_ref();
    if !(0..info.files.len() as u32).any(|file| unchecked(file).is_some()) {
        return verdicts;
    }
    // Jacquard's compiler counts too many columns after an arrow, so only the lines of the base are trusted.
    let holds = |source: &SourceFile, Position { line, column }| {
        line <= source.line_count() + 1
            && (unit.format == Format::Base || column as usize <= source.line(line).len() + 1)
    };
    for region in info.rows.iter().filter_map(|row| row.region) {
        if unchecked(region.file).is_some_and(|source| !holds(source, region.start) || !holds(source, region.end)) {
            verdicts[region.file as usize] = true;
        }
    }
    let mut lines = FxHashMap::default();
    for (address, text) in spelled_out(unit, is_translated) {
        let Some((region, source)) = info.region_at(address).and_then(|at| Some((at, unchecked(at.file)?))) else {
            continue;
        };
        let line = region.start.line;
        let known = lines.entry((region.file, line)).or_insert_with(|| FxHashSet::from_iter(words(source.line(line))));
        // A few are enough to tell, and many instructions may share a long text.
        let mut first = words(text.split('\n').next().unwrap_or_default()).take(WORDS_CHECKED);
        verdicts[region.file as usize] |= first.any(|word| !known.contains(word));
    }
    verdicts
}

/// The texts and the variables that instructions have word for word from their line. Only the base has no escapes.
fn spelled_out(unit: &Unit, is_translated: bool) -> impl Iterator<Item = (u32, &str)> {
    let logic = (unit.format == Format::Base).then_some((0, &unit.code, &unit.strings));
    let dialogue = unit.dialogue.iter().filter(move |_| !is_translated);
    let files = logic.into_iter().chain(dialogue.map(|dialogue| (DIALOGUE_BASE, &dialogue.code, &dialogue.strings)));
    files.flat_map(move |(base, code, strings)| {
        Instruction::all(code).filter_map(move |(offset, instruction)| {
            let text = match instruction.opcode {
                Opcode::StaticString => strings.get(instruction.index(Field::Text)? as usize)?,
                Opcode::VariableSet => &unit.globals.get(instruction.index(Field::Variable)? as usize)?.name,
                _ => return None,
            };
            Some((base + offset, text.as_str()))
        })
    })
}

/// Whether sources compile to the words that a program holds, so that showing them tells little more than it does.
/// One word in ten may differ, since Jacquard's compiler drops and joins some.
pub fn compiles_alike(language: &dyn Language, request: &Request, program: &Program) -> bool {
    language.compile(request).is_ok_and(|build| {
        let (ours, theirs) = (vocabulary(&build.program), vocabulary(program));
        let with_code: FxHashSet<_> =
            build.debug.iter().flat_map(DebugInfo::files_with_code).map(|file| &*file.name).collect();
        request.files.iter().all(|file| with_code.contains(file.name()))
            && 10 * ours.intersection(&theirs).count() >= 9 * ours.len().max(theirs.len())
    })
}

fn vocabulary(program: &Program) -> FxHashSet<&str> {
    let texts = program.units.iter().flat_map(|unit| {
        let spoken = unit.dialogue.iter().flat_map(|dialogue| dialogue.strings.iter().chain(&dialogue.characters));
        let names = unit.routines.iter().map(|routine| &routine.name);
        names.chain(unit.globals.iter().map(|global| &global.name)).chain(&unit.strings).chain(spoken)
    });
    texts.flat_map(|text| words(text)).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
