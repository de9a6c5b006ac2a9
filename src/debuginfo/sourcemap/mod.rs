//! Jacquard's JSON sourcemap: for each file an array, indexed by code offset, of ranges of source.
//!
//! Ours has the same shape, and says more: every instruction that comes from source has an entry,
//! `end` is just past the range, and `"statement": true` marks where one starts. Units after the
//! first are listed under `units`, and `scriptdbg` holds the stamp that ties the map to one build.

mod original;

use std::borrow::Cow;
use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::{DebugInfo, FileInfo, FunctionInfo, Region, Row, write_buffer, write_if_full};
use crate::bytecode::{DIALOGUE_BASE, DialogueFit, Format, Instruction, Program, Unit};
use crate::source::{Position, hex};

pub const OPENING: &[u8] = b"{\"logic\":[";

/// Files come back named as the map names them, with no source. Only a stamp gives them checksums.
pub fn read(json: &[u8], program: &Program) -> Result<Vec<DebugInfo>, String> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let mut first: Map = serde_json::from_slice(json).map_err(|error| format!("it is not a sourcemap: {error}"))?;
    let (later, stamp) = (std::mem::take(&mut first.units), first.scriptdbg.take());
    let fit = match &stamp {
        Some(stamp) if stamp.version != VERSION => return Err("another version of scriptdbg wrote it".into()),
        Some(stamp) if stamp.logic != program.fingerprint() => DialogueFit::OtherBuild,
        Some(stamp) => program.dialogue_fit(&stamp.dialogue),
        None => DialogueFit::Same,
    };
    if fit == DialogueFit::OtherBuild || later.len() + 1 != program.units.len() {
        return Err(OTHER_BUILD.into());
    } else if fit == DialogueFit::Translated {
        first.dialog.clear();
    }
    let maps = std::iter::once(&first).chain(&later);
    let mut debug = maps.zip(&program.units).map(|(map, unit)| read_unit(map, unit)).collect::<Result<Vec<_>, _>>()?;
    for file in debug.iter_mut().flat_map(|info| &mut info.files) {
        let digits = stamp.as_ref().and_then(|stamp| stamp.sources.get(&file.name));
        file.checksum = digits.and_then(|digits| u128::from_str_radix(digits, 16).ok()).map(u128::to_be_bytes);
    }
    Ok(debug)
}

pub fn write(program: &Program, debug: &[DebugInfo], out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{{")?;
    for (index, (unit, info)) in program.units.iter().zip(debug).enumerate() {
        write!(out, "{}\"logic\":", ["", ",\"units\":[{", "},{"][index.min(2)])?;
        write_entries(&unit.code, 0, info, out)?;
        write!(out, ",\"dialog\":")?;
        write_entries(dialogue_code(unit), DIALOGUE_BASE, info, out)?;
    }
    let files = debug.iter().flat_map(|info| &info.files);
    let stamp = Stamp {
        version: VERSION,
        logic: program.fingerprint(),
        dialogue: program.dialogue_fingerprint(),
        sources: files.filter_map(|file| Some((file.name.clone(), hex(&file.checksum?)))).collect(),
    };
    let closing = if program.units.len().min(debug.len()) > 1 { "}]" } else { "" };
    write!(out, "{closing},\"scriptdbg\":{}}}", serde_json::to_string(&stamp)?)
}

/// A map with no stamp is of version 1, or from Jacquard's compiler.
const VERSION: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stamp {
    version: u32,
    logic: String,
    dialogue: String,
    /// The checksum of each source.
    sources: IndexMap<String, String>,
}

const OTHER_BUILD: &str = "it describes another build of the program";

#[derive(Deserialize)]
struct Map<'a> {
    #[serde(borrow)]
    logic: Entries<'a>,
    #[serde(borrow, default)]
    dialog: Entries<'a>,
    #[serde(borrow, default)]
    units: Vec<Map<'a>>,
    scriptdbg: Option<Stamp>,
}

/// Boxed, because most are null.
type Entries<'a> = Vec<Option<Box<Entry<'a>>>>;

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(rename = "fileID", borrow, default)]
    file: Option<Cow<'a, str>>,
    start: Point,
    end: Point,
    #[serde(default)]
    statement: bool,
}

/// Columns count from 0.
#[derive(Clone, Copy, Deserialize)]
struct Point {
    line: u32,
    column: u32,
}

/// An instruction, and what the map says of it.
struct Located {
    instruction: Instruction,
    row: Row,
    /// Its entry names its file. Otherwise the file in `row` is a guess.
    named: bool,
}

fn read_unit(map: &Map, unit: &Unit) -> Result<DebugInfo, String> {
    let mut files = IndexSet::new();
    let mut logic = locate(&unit.code, 0, &map.logic, &mut files).ok_or(OTHER_BUILD)?;
    // A translation may be laid out otherwise than the dialogue that was mapped.
    let code = dialogue_code(unit);
    let mut dialogue = locate(code, DIALOGUE_BASE, &map.dialog, &mut files)
        .or_else(|| locate(code, DIALOGUE_BASE, &[], &mut files))
        .unwrap_or_default();
    let functions = FunctionInfo::all_of(unit);
    let is_ours = logic.first().is_some_and(|first| first.named) || unit.format == Format::Extended;
    if !is_ours {
        original::complete(unit, &functions, &mut logic, &mut dialogue);
    }
    let mut rows = Vec::<Row>::new();
    for Located { row, .. } in logic.into_iter().chain(dialogue).filter(|_| !files.is_empty()) {
        if row.statement || row.address == DIALOGUE_BASE || rows.last().is_none_or(|last| last.region != row.region) {
            rows.push(row);
        }
    }
    let files = files.into_iter().map(|name| FileInfo::new(name.into(), None));
    Ok(DebugInfo { files: files.collect(), rows, functions, ..DebugInfo::default() })
}

fn dialogue_code(unit: &Unit) -> &[u8] {
    unit.dialogue.as_ref().map_or(&[], |dialogue| &dialogue.code)
}

/// None if some entry lies where no instruction starts.
fn locate<'a>(
    code: &[u8],
    base: u32,
    entries: &'a [Option<Box<Entry>>],
    files: &mut IndexSet<&'a str>,
) -> Option<Vec<Located>> {
    let position = |point: Point| Position { line: point.line.max(1), column: point.column.saturating_add(1) };
    let mut located = Vec::new();
    for (offset, instruction) in Instruction::all(code) {
        let entry = entries.get(offset as usize).and_then(Option::as_deref);
        let file = entry.and_then(|entry| entry.file.as_deref()).map(|name| files.insert_full(name).0 as u32);
        let region = entry.map(|entry| {
            let start = position(entry.start);
            Region { file: file.unwrap_or(0), start, end: position(entry.end).max(start) }
        });
        let row = Row { address: base + offset, region, statement: entry.is_some_and(|entry| entry.statement) };
        located.push(Located { instruction, row, named: file.is_some() });
    }
    let placed = located.iter().filter(|each| each.row.region.is_some()).count();
    (placed == entries.iter().flatten().count()).then_some(located)
}

/// By hand, since a large story has hundreds of thousands of entries, and neighbours share their text.
fn write_entries(code: &[u8], base: u32, info: &DebugInfo, out: &mut dyn Write) -> io::Result<()> {
    let names = info.files.iter().map(|file| serde_json::Value::from(file.name.as_str()));
    let openings: Vec<_> =
        names.map(|name| format!(r#"{{"fileID":{name},"nodeName":null,"start":{{"line":"#)).collect();
    let mut rows = info.rows[info.rows.partition_point(|row| row.address < base)..].iter().peekable();
    let (mut text, mut entry, mut next) = (write_buffer() + "[", String::new(), 0);
    for offset in Instruction::offsets(code) {
        let mut statement = false;
        while let Some(row) = rows.next_if(|row| row.address <= base + offset) {
            statement = row.statement;
            entry.clear();
            if let Some((region, opening)) = row.region.and_then(|it| Some((it, openings.get(it.file as usize)?))) {
                entry += opening;
                write_point(region.start, &mut entry);
                entry += "},\"end\":{\"line\":";
                write_point(region.end, &mut entry);
            }
        }
        if !entry.is_empty() {
            if next > 0 {
                text += ",";
            }
            (next..offset).for_each(|_| text += "null,");
            text += &entry;
            if statement {
                text += "},\"statement\":true}";
            } else {
                text += "}}";
            }
            next = offset + 1;
            write_if_full(&mut text, out)?;
        }
    }
    out.write_all((text + "]").as_bytes())
}

fn write_point(position: Position, out: &mut String) {
    *out += itoa::Buffer::new().format(position.line);
    *out += ",\"column\":";
    *out += itoa::Buffer::new().format(position.column.saturating_sub(1));
}
