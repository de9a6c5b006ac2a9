//! Assembles a unit of the extension, and its debug information with it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::bytecode::{Arg, Global, Instruction, LineTags, Literal, Opcode, Operand, Place, Routine, Type, Unit};
use crate::debuginfo::{DebugInfo, FileInfo, FunctionInfo, Local, Region, Row, TypeInfo, Variable};
use crate::source::{SourceFile, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

/// The newest instruction. It is not encoded until another follows or a label is bound, so it can still be merged.
pub(super) struct Last {
    pub instruction: Instruction,
    pub target: Option<Label>,
    pub span: Option<Span>,
    pub statement: bool,
}

pub struct Builder {
    /// Front ends add their scripts here themselves.
    pub unit: Unit,
    info: DebugInfo,
    files: Vec<Rc<SourceFile>>,
    strings: FxHashMap<String, u32>,
    functions: FxHashMap<String, u32>,
    globals: FxHashMap<String, u32>,
    pub(super) last: Option<Last>,
    span: Option<Span>,
    /// The statement that the next instruction starts.
    starting: Option<Span>,
    // The rest is about the routine being built.
    routine: usize,
    labels: Vec<u32>,
    /// The offset just past each jump, and its target.
    jumps: Vec<(u32, Label)>,
    locals: Vec<Local>,
    /// For each open scope, its locals, as indexes into `locals`.
    scopes: Vec<Vec<usize>>,
}

fn intern(known: &mut FxHashMap<String, u32>, table: &mut Vec<String>, text: &str) -> u32 {
    known.get(text).copied().unwrap_or_else(|| {
        table.push(text.into());
        known.insert(text.into(), table.len() as u32 - 1);
        table.len() as u32 - 1
    })
}

impl Builder {
    /// Spans index into `files`.
    pub fn new(files: &[Rc<SourceFile>]) -> Self {
        Self {
            unit: Unit::default(),
            info: DebugInfo { files: files.iter().map(FileInfo::of).collect(), ..DebugInfo::default() },
            files: files.to_vec(),
            strings: FxHashMap::default(),
            functions: FxHashMap::default(),
            globals: FxHashMap::default(),
            last: None,
            span: None,
            starting: None,
            routine: 0,
            labels: Vec::new(),
            jumps: Vec::new(),
            locals: Vec::new(),
            scopes: Vec::new(),
        }
    }

    pub fn finish(self) -> (Unit, DebugInfo) {
        (self.unit, self.info)
    }

    pub fn string(&mut self, text: &str) -> u32 {
        intern(&mut self.strings, &mut self.unit.strings, text)
    }

    pub fn text(&mut self, text: &str) -> Arg {
        Arg::Literal(Literal::Str(self.string(text)))
    }

    pub fn function(&mut self, name: &str) -> u32 {
        intern(&mut self.functions, &mut self.unit.functions, name)
    }

    /// Adds a global to the unit, unless one has its name. Only with `info` does a debugger show it, and as that type.
    pub fn global(&mut self, global: &Global, info: Option<TypeInfo>) -> Arg {
        let index = self.globals.get(&global.name).copied().unwrap_or_else(|| {
            let index = self.unit.globals.len() as u32;
            self.info.globals.extend(info.map(|ty| Variable { name: global.name.clone(), ty, index }));
            self.globals.insert(global.name.clone(), index);
            self.unit.globals.push(global.clone());
            index
        });
        Arg::at(Place::Global(index), global.ty)
    }

    /// Adds a routine to the unit, so that it can be called before it is built. The unit starts at its first routine.
    pub fn declare(&mut self, routine: Routine) -> u32 {
        self.unit.routines.push(routine);
        self.unit.routines.len() as u32 - 1
    }

    /// Starts the code of a routine. New slots follow those that it was declared with.
    pub fn begin(&mut self, routine: u32) {
        self.routine = routine as usize;
        self.unit.routines[self.routine].offset = Some(self.offset());
        (self.span, self.starting) = (None, None);
        self.open_scope();
    }

    /// Ends the routine, whose code must not run off its end.
    pub fn end(&mut self) {
        while !self.scopes.is_empty() {
            self.close_scope();
        }
        for (end, label) in self.jumps.drain(..) {
            let distance = self.labels[label.0 as usize].wrapping_sub(end);
            self.unit.code[end as usize - 4..end as usize].copy_from_slice(&distance.to_le_bytes());
        }
        self.labels.clear();
        let code = self.unit.routines[self.routine].offset.unwrap_or(0)..self.offset();
        let mut locals = std::mem::take(&mut self.locals);
        locals.retain(|local| !local.scope.is_empty());
        let name = self.unit.routines[self.routine].name.clone();
        self.info.functions.push(FunctionInfo { name, code, locals: locals.into() });
    }

    /// The routine being built.
    pub fn routine(&mut self) -> &mut Routine {
        &mut self.unit.routines[self.routine]
    }

    /// A slot with no name.
    pub fn temporary(&mut self, ty: Type) -> Arg {
        self.routine().slots += 1;
        Arg::at(Place::Slot(self.routine().slots - 1), ty)
    }

    /// Names a slot from the next instruction to the end of the innermost scope.
    pub fn name_slot(&mut self, slot: Arg, name: &str, ty: TypeInfo) {
        let start = self.offset();
        self.add_local(slot, name, ty, start, self.scopes.len().saturating_sub(1));
    }

    /// Names a slot throughout the routine. Not to be mixed with [`Builder::name_slot`].
    pub fn name_slot_throughout(&mut self, slot: Arg, name: &str, ty: TypeInfo) {
        let start = self.routine().offset.unwrap_or(0);
        self.add_local(slot, name, ty, start, 0);
    }

    /// The local lasts from the offset `start` until the open scope at `depth` closes.
    fn add_local(&mut self, slot: Arg, name: &str, ty: TypeInfo, start: u32, depth: usize) {
        let Some(Place::Slot(index)) = slot.place() else { return };
        let parameter = (index as usize) < self.routine().parameters.len();
        self.scopes.get_mut(depth).into_iter().for_each(|scope| scope.push(self.locals.len()));
        self.locals.push(Local { variable: Variable { name: name.into(), ty, index }, scope: start..start, parameter });
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(Vec::new());
    }

    pub fn close_scope(&mut self) {
        let end = self.offset();
        for local in self.scopes.pop().unwrap_or_default() {
            self.locals[local].scope.end = end;
        }
    }

    /// The next instruction starts a statement.
    pub fn statement(&mut self, span: Span) {
        (self.span, self.starting) = (Some(span), Some(span));
    }

    /// The instructions that follow come from this span.
    pub fn at(&mut self, span: Span) {
        self.span = Some(span);
    }

    /// The instructions that follow have no place in the source.
    pub fn clear_span(&mut self) {
        (self.span, self.starting) = (None, None);
    }

    /// As [`Builder::clear_span`], for a few instructions within a statement.
    pub fn without_span(&mut self, emit: impl FnOnce(&mut Self)) {
        let span = self.span.take();
        emit(self);
        self.span = span;
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.offset();
    }

    /// A new label, bound here.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    pub fn emit(&mut self, opcode: Opcode, operands: impl IntoIterator<Item = Operand>) {
        self.offset();
        let (span, statement) = (self.starting.or(self.span), self.starting.take().is_some());
        self.last = Some(Last { instruction: Instruction::new(opcode, operands), target: None, span, statement });
    }

    /// Emits an instruction whose last operand is a jump's target.
    pub fn emit_to(&mut self, opcode: Opcode, operands: impl IntoIterator<Item = Operand>, target: Label) {
        self.emit(opcode, operands.into_iter().chain([Operand::Index(0)]));
        self.last.iter_mut().for_each(|last| last.target = Some(target));
    }

    /// Tags the newest instruction, which shows a line or offers it as an option.
    pub fn tag_line(&mut self, tags: LineTags) {
        self.unit.line_tags.push((self.unit.code.len() as u32, Rc::new(tags)));
    }

    /// Whether a statement has begun and has no instruction yet.
    pub fn is_starting(&self) -> bool {
        self.starting.is_some()
    }

    /// The offset of the next instruction. This encodes the newest one, so nothing more can be merged into it.
    pub fn offset(&mut self) -> u32 {
        if let Some(Last { instruction, target, span, statement }) = self.last.take() {
            let address = self.unit.code.len() as u32;
            instruction.write(&mut self.unit.code);
            self.jumps.extend(target.map(|label| (self.unit.code.len() as u32, label)));
            let region = span.and_then(|span| Some(region(self.files.get(span.file as usize)?, span)));
            if statement || self.info.rows.last().is_none_or(|row| row.region != region) {
                self.info.rows.push(Row { address, region, statement });
            }
        }
        self.unit.code.len() as u32
    }
}

/// A span as lines and columns. `file` is the one that it lies in.
pub fn region(file: &SourceFile, span: Span) -> Region {
    Region { file: span.file, start: file.position(span.start), end: file.position(span.end) }
}
