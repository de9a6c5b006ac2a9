//! The line table, both ways.
//!
//! DWARF says only where a stretch of source starts. So a region is two rows at one address: its
//! end, which covers no code and is no statement, then its start. Code with no region is on line 0.

use gimli::write::{self, Address, FileId, LineProgram, LineString};
use rustc_hash::FxHashSet;

use super::{ENCODING, Placement, Refusal, Slice, names, narrow};
use crate::bytecode::DIALOGUE_BASE;
use crate::debuginfo::{DebugInfo, FileInfo, Region, Row};
use crate::source::Position;

/// Paths are relative to the debug file.
pub const FOLDER: &str = ".";
/// Either every file of a table has a checksum or none has, so this stands for none.
const NO_CHECKSUM: [u8; 16] = [0; 16];

/// Also gives the first file. A unit that has no files gets a stand-in, since DWARF needs one.
pub fn write(info: &DebugInfo, placement: Placement) -> (LineProgram, FileId) {
    let name = LineString::String(names::encode(info.files.first().map_or("(none)", |file| &file.name)));
    let folder = LineString::String(FOLDER.into());
    let mut program = LineProgram::new(ENCODING, Default::default(), folder, None, name.clone(), None);
    let first = program.add_file(name, program.default_directory(), None);
    let files = add_files(&mut program, &info.files);

    let (logic, dialogue) = info.rows.split_at(info.rows.partition_point(|row| row.address < DIALOGUE_BASE));
    let sequences = [
        (logic, placement.base, placement.code_size),
        (dialogue, DIALOGUE_BASE.into(), placement.dialogue_size.unwrap_or(0)),
    ];
    for (rows, base, size) in sequences.into_iter().filter(|(rows, ..)| !rows.is_empty()) {
        program.begin_sequence(Some(Address::Constant(base)));
        program.row().file = first;
        for row in rows {
            program.row().address_offset = (row.address % DIALOGUE_BASE).into();
            if let Some(region) = row.region {
                program.row().file = files[region.file as usize];
                add_row(&mut program, region.end, false);
            }
            add_row(&mut program, row.region.map_or_else(Position::default, |region| region.start), row.statement);
        }
        program.end_sequence(size);
    }
    (program, first)
}

pub fn read_files(header: &gimli::LineProgramHeader<Slice>) -> Result<Vec<FileInfo>, Refusal> {
    let files = header.file_names().iter().map(|file| {
        let checksum = Some(*file.md5()).filter(|&checksum| checksum != NO_CHECKSUM);
        Ok(FileInfo::new(names::decode(Some(file.path_name()))?, checksum))
    });
    files.collect()
}

pub fn read_rows(program: gimli::IncompleteLineProgram<Slice>, placement: Placement) -> Result<Vec<Row>, Refusal> {
    let (mut table, mut rows, mut pending_end) = (program.rows(), Vec::new(), None);
    while let Some((_, row)) = table.next_row()? {
        if row.end_sequence() {
            continue;
        }
        let column = match row.column() {
            gimli::ColumnType::LeftEdge => 0,
            gimli::ColumnType::Column(column) => column.get(),
        };
        let line = row.line().map_or(0, u64::from);
        let position = Position { line: narrow(Some(line))?, column: narrow(Some(column))? };
        let region = match pending_end.take() {
            Some(end) => {
                Some(Region { file: narrow(Some(row.file_index()))?, start: position, end: position.max(end) })
            }
            None if line == 0 => None,
            None => {
                pending_end = Some(position);
                continue;
            }
        };
        rows.push(Row { address: placement.within_unit(row.address())?, region, statement: row.is_stmt() });
    }
    Ok(rows)
}

fn add_files(program: &mut LineProgram, files: &[FileInfo]) -> Vec<FileId> {
    program.file_has_md5 = files.iter().any(|file| file.checksum.is_some());
    let mut seen = FxHashSet::default();
    let ids = files.iter().enumerate().map(|(index, FileInfo { name, checksum, .. })| {
        // gimli would merge two files of one name.
        let name = if seen.insert(name) { names::encode(name) } else { names::encode_numbered(name, index) };
        let details = write::FileInfo { md5: checksum.unwrap_or(NO_CHECKSUM), ..Default::default() };
        program.add_file(LineString::String(name), program.default_directory(), Some(details))
    });
    ids.collect()
}

fn add_row(program: &mut LineProgram, position: Position, statement: bool) {
    let row = program.row();
    (row.line, row.column, row.is_statement) = (position.line.into(), position.column.into(), statement);
    program.generate_row();
}
