//! Where an instruction came from.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use super::Game;
use crate::bytecode::format_address;
use crate::debuginfo::DebugInfo;
use crate::source::{Diagnostic, Position, SourceFile, ends_with_name};
use crate::vm::{Fault, Pc};

/// A stretch of source. Displays as `file:line`.
#[derive(Clone, Debug)]
pub struct Place {
    pub file: String,
    /// None where the file was not found.
    pub source: Option<Rc<SourceFile>>,
    pub start: Position,
    pub end: Position,
}

impl Place {
    /// The start of a line.
    pub fn line(file: &str, source: &Rc<SourceFile>, line: u32) -> Self {
        let start = Position { line, column: 1 };
        Self { file: file.into(), source: Some(source.clone()), start, end: start }
    }

    /// The whole of its first line.
    pub fn line_text(&self) -> Option<&str> {
        Some(self.source.as_ref()?.line(self.start.line))
    }

    /// The stretch itself.
    pub fn text(&self) -> Option<&str> {
        self.source.as_ref()?.text().get(self.range()?)
    }

    /// In bytes of the source.
    pub fn range(&self) -> Option<Range<usize>> {
        self.source.as_ref().map(|source| source.offset(self.start)..source.offset(self.end.max(self.start)))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.start.line)
    }
}

/// Reads `LINE` or `FILE:LINE`.
pub fn split_line(text: &str) -> Option<(Option<&str>, u32)> {
    let (file, line) = text.rsplit_once(':').map_or((None, text), |(file, line)| (Some(file), line));
    Some((file, line.parse().ok()?))
}

impl Game {
    /// The debug information that covers an instruction, and its address there.
    pub fn debug_at(&self, pc: Pc) -> (&DebugInfo, u32) {
        let image = self.vm.image();
        (&self.debug[image.unit_at(pc) as usize], image.address(pc))
    }

    pub fn place(&self, pc: Pc) -> Option<Place> {
        let (info, address) = self.debug_at(pc);
        let region = info.region_at(address)?;
        let file = info.files.get(region.file as usize)?;
        Some(Place { file: file.name.clone(), source: file.source.clone(), start: region.start, end: region.end })
    }

    /// As [`Game::place`], but code that the compiler made up borrows the place of its neighbours.
    pub fn place_near(&self, pc: Pc) -> Option<Place> {
        /// No compiler makes up longer stretches than this between two statements.
        const REACH: usize = 64;
        let image = self.vm.image();
        let code = image.routine_at(pc).map_or(pc..pc + 1, |routine| image.routine(routine).code.clone());
        // A menu stands on its first option that can be picked, unless it has a statement of its own.
        let is_option = |&origin: &Pc| image.opcode(origin).offers();
        let options = if pc == self.vm.pc() && self.vm.at_menu() { self.vm.options() } else { &[] };
        let offered = options.iter().find(|option| option.available).map(|option| option.origin).filter(is_option);
        let near = (code.start..pc).rev().take(REACH).chain((pc..code.end).take(REACH));
        offered.into_iter().chain([pc]).chain(near).find_map(|pc| self.place(pc))
    }

    /// `file:line`, or failing that the instruction's offset.
    pub fn place_text(&self, pc: Pc) -> String {
        let offset = || format!("offset {}", format_address(self.vm.image().address(pc)));
        self.place_near(pc).map_or_else(offset, |place| place.to_string())
    }

    /// A runtime error, over the source that is about to run.
    pub fn diagnostic(&self, fault: &Fault) -> Diagnostic {
        let (origin, mut message) = (self.written_origin(self.vm.pc()), fault.message().to_string());
        // A stand-in has no source, so its caller is at fault.
        let pc = Some(self.vm.pc()).filter(|&pc| self.place_near(pc).is_some()).unwrap_or(origin);
        if origin != pc {
            message += &format!(", in code reached from {}", self.place_text(origin));
        }
        Diagnostic { help: fault.advice().map(String::from), ..self.diagnostic_at(pc, &message) }
    }

    /// An error over the source of an instruction.
    pub fn diagnostic_at(&self, pc: Pc, message: &str) -> Diagnostic {
        match self.place_near(pc).and_then(|place| Some((place.range()?, place.source?))) {
            Some((range, source)) => Diagnostic::error(message).at(&source, range),
            None => Diagnostic::error(format!("{}: {message}", self.place_text(pc))),
        }
    }

    /// The ids of the program's lines of dialogue, each with the offset of the instruction that shows it.
    pub fn line_ids(&self) -> impl Iterator<Item = (&str, u32)> {
        let tagged = self.setup.program.units.iter().take(1).flat_map(|unit| &unit.line_tags);
        tagged.map(|(offset, line)| (line.id.as_str(), *offset)).filter(|(id, _)| !id.is_empty())
    }

    /// The statement that shows the line with an id.
    pub fn statement_with_id(&self, id: &str) -> Option<Pc> {
        let (_, shown) = self.line_ids().find(|(known, _)| *known == id)?;
        let start = self.debug.first()?.rows.iter().rfind(|row| row.statement && row.address <= shown);
        self.vm.image().pc_at(0, start.map_or(shown, |row| row.address))
    }

    /// The first statement on or after a line of the program's first unit.
    pub(super) fn statement_from(&self, file: Option<&str>, line: u32) -> Option<Pc> {
        let info = self.debug.first()?;
        let index = info.files.iter().position(|known| file.is_none_or(|file| ends_with_name(&known.name, file)))?;
        let statements =
            info.rows.iter().filter(|row| row.statement).filter_map(|row| Some((row.region?, row.address)));
        let (_, address) = statements
            .filter(|(region, _)| region.file as usize == index && region.start.line >= line)
            .min_by_key(|(region, address)| (region.start.line, *address))?;
        self.vm.image().pc_at(0, address)
    }
}
