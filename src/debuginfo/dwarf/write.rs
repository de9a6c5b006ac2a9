//! From `DebugInfo` to DWARF's tree of entries.

use std::ops::Range;

use gimli::constants as dw;
use gimli::write::{self, Address, AttributeValue as Value, EndianVec, Expression, RangeList, Sections, UnitEntryId};
use rustc_hash::FxHashMap;

use super::container::Contents;
use super::{ENCODING, Placement, check, lines, names};
use crate::bytecode::{DIALOGUE_BASE, Program};
use crate::debuginfo::{DebugInfo, Form, FunctionInfo, TypeInfo, Variable};

/// The same program and information always give the same bytes.
pub fn write(program: &Program, debug: &[DebugInfo]) -> Result<Vec<u8>, String> {
    let (mut dwarf, nothing) = (write::Dwarf::new(), DebugInfo::default());
    let debug = debug.iter().chain(std::iter::repeat(&nothing));
    for ((unit, placement), info) in program.units.iter().zip(Placement::of_each(&program.units)).zip(debug) {
        check(info, unit, placement)?;
        dwarf.units.add(compile_unit(info, placement, &program.language));
    }
    let mut sections = Sections::new(EndianVec::new(gimli::LittleEndian));
    dwarf.write(&mut sections).map_err(|error| error.to_string())?;
    let contents = Contents {
        logic_fingerprint: &program.fingerprint(),
        dialogue_fingerprint: &program.dialogue_fingerprint(),
        abbreviations: sections.debug_abbrev.slice(),
        entries: sections.debug_info.slice(),
        lines: sections.debug_line.slice(),
        ranges: sections.debug_rnglists.slice(),
        code_sizes: [
            program.units.iter().map(|unit| unit.code.len() as u64).sum(),
            program.dialogue().map_or(0, |dialogue| dialogue.code.len() as u64),
        ],
    };
    contents.write().map_err(|error| error.to_string())
}

/// From the range that DWARF leaves to vendors. The producer names the script's own language.
const LANGUAGE: dw::DwLang = dw::DwLang(0x8db9);
/// gimli writes the tree by recursion. Scopes that nest deeper than this are written side by side.
const MAX_DEPTH: usize = 500;

fn compile_unit(info: &DebugInfo, placement: Placement, language: &str) -> write::Unit {
    let (program, first_file) = lines::write(info, placement);
    let mut tree =
        Tree { unit: write::Unit::new(ENCODING, program), base: placement.base, types: FxHashMap::default() };
    let root = tree.unit.root();
    tree.set(root, [(dw::DW_AT_producer, text(&format!("scriptdbg for {language}")))]);
    tree.set(root, [(dw::DW_AT_language, Value::Language(LANGUAGE)), (dw::DW_AT_comp_dir, text(lines::FOLDER))]);
    tree.set(root, info.files.first().map(|file| (dw::DW_AT_name, text(&file.name))));
    // gimli leaves out a line table that has no rows, files and all, unless an entry refers to it.
    tree.set(root, info.rows.is_empty().then_some((dw::DW_AT_decl_file, Value::FileIndex(Some(first_file)))));
    tree.set_extent(placement);

    // Every type comes before its first use, so one pass can read the tree.
    let locals = info.functions.iter().flat_map(|function| function.locals.iter()).map(|local| &local.variable);
    for Variable { ty, .. } in info.globals.iter().chain(locals) {
        tree.type_entry(&ty.name, ty.form);
    }
    for global in &info.globals {
        let location = expression(|location| location.op_addr(Address::Constant(global.index.into())));
        tree.add_variable(root, dw::DW_TAG_variable, global, location);
    }
    info.functions.iter().for_each(|function| tree.add_function(function));
    tree.unit
}

type Attribute = (dw::DwAt, Value);

struct Tree<'a> {
    unit: write::Unit,
    base: u64,
    types: FxHashMap<(&'a str, Form), UnitEntryId>,
}

impl<'a> Tree<'a> {
    fn set_extent(&mut self, placement: Placement) {
        let root = self.unit.root();
        let Some(dialogue_size) = placement.dialogue_size.filter(|&size| size > 0) else {
            return self.set(root, self.bounds(&(0..placement.code_size as u32)));
        };
        let parts = [(placement.base, placement.code_size), (DIALOGUE_BASE.into(), dialogue_size)];
        let parts = parts.map(|(start, length)| write::Range::StartLength { begin: Address::Constant(start), length });
        let ranges = self.unit.ranges.add(RangeList(parts.into()));
        self.set(root, [(dw::DW_AT_low_pc, Value::Address(Address::Constant(0)))]);
        self.set(root, [(dw::DW_AT_ranges, Value::RangeListRef(ranges))]);
    }

    /// Locals whose scopes end together share a block, and each says how far into it its own starts.
    fn add_function(&mut self, function: &'a FunctionInfo) {
        let subprogram = self.add(self.unit.root(), dw::DW_TAG_subprogram, [(dw::DW_AT_name, text(&function.name))]);
        self.set(subprogram, self.bounds(&function.code));
        if !function.locals.is_empty() {
            self.set(subprogram, [(dw::DW_AT_frame_base, expression(|base| base.op(dw::DW_OP_call_frame_cfa)))]);
        }
        let mut blocks: Vec<(UnitEntryId, &Range<u32>)> = Vec::new();
        for local in function.locals.iter() {
            let scope = &local.scope;
            let encloses = |code: &Range<u32>| code.start <= scope.start && scope.end <= code.end;
            while blocks.len() > MAX_DEPTH || blocks.last().is_some_and(|(_, code)| !encloses(code)) {
                blocks.pop();
            }
            let (mut parent, mut code) = blocks.last().copied().unwrap_or((subprogram, &function.code));
            if code.end != scope.end || !encloses(code) {
                (parent, code) = (self.add(parent, dw::DW_TAG_lexical_block, self.bounds(scope)), scope);
                blocks.push((parent, code));
            }
            let tag = if local.parameter { dw::DW_TAG_formal_parameter } else { dw::DW_TAG_variable };
            let location = expression(|location| location.op_fbreg(local.variable.index.into()));
            let entry = self.add_variable(parent, tag, &local.variable, location);
            let delay = scope.start - code.start;
            self.set(entry, (delay > 0).then_some((dw::DW_AT_start_scope, Value::Udata(delay.into()))));
        }
    }

    fn add_variable(&mut self, parent: UnitEntryId, tag: dw::DwTag, variable: &'a Variable, at: Value) -> UnitEntryId {
        let ty = Value::UnitRef(self.type_entry(&variable.ty.name, variable.ty.form));
        self.add(parent, tag, [(dw::DW_AT_name, text(&variable.name)), (dw::DW_AT_type, ty), (dw::DW_AT_location, at)])
    }

    fn type_entry(&mut self, name: &'a str, form: Form) -> UnitEntryId {
        if let Some(&known) = self.types.get(&(name, form)) {
            return known;
        }
        let root = self.unit.root();
        let entry = match form {
            Form::One => {
                let entry = self.add(root, dw::DW_TAG_base_type, [(dw::DW_AT_name, text(name))]);
                // Storage is counted in slots, and any value fills one.
                self.set(entry, [(dw::DW_AT_encoding, encoding(name)), (dw::DW_AT_byte_size, Value::Data1(1))]);
                entry
            }
            Form::Array(length) => {
                let element = (dw::DW_AT_type, Value::UnitRef(self.type_entry(name, Form::One)));
                let array = self.add(root, dw::DW_TAG_array_type, [element]);
                let count = length.map(|length| (dw::DW_AT_count, Value::Udata(length.into())));
                // An unknown language has no default for the first index.
                let first = (dw::DW_AT_lower_bound, Value::Data1(0));
                self.add(array, dw::DW_TAG_subrange_type, [first].into_iter().chain(count));
                array
            }
            Form::Hash => {
                let element = (dw::DW_AT_type, Value::UnitRef(self.type_entry(name, Form::One)));
                let title = text(&TypeInfo { name: name.into(), form }.to_string());
                let hash = self.add(root, dw::DW_TAG_structure_type, [(dw::DW_AT_name, title)]);
                self.add(hash, dw::DW_TAG_template_type_parameter, [element]);
                hash
            }
        };
        self.types.insert((name, form), entry);
        entry
    }

    fn bounds(&self, code: &Range<u32>) -> [Attribute; 2] {
        let start = Value::Address(Address::Constant(self.base + u64::from(code.start)));
        [(dw::DW_AT_low_pc, start), (dw::DW_AT_high_pc, Value::Udata(code.len() as u64))]
    }

    fn add(&mut self, parent: UnitEntryId, tag: dw::DwTag, with: impl IntoIterator<Item = Attribute>) -> UnitEntryId {
        let entry = self.unit.add(parent, tag);
        self.set(entry, with);
        entry
    }

    fn set(&mut self, entry: UnitEntryId, attributes: impl IntoIterator<Item = Attribute>) {
        attributes.into_iter().for_each(|(name, value)| self.unit.get_mut(entry).set(name, value));
    }
}

fn text(name: &str) -> Value {
    Value::String(names::encode(name))
}

fn expression(build: impl FnOnce(&mut Expression)) -> Value {
    let mut expression = Expression::new();
    build(&mut expression);
    Value::Exprloc(expression)
}

/// A hint for other tools. Our reader goes by the name.
fn encoding(type_name: &str) -> Value {
    Value::Encoding(match type_name.to_ascii_lowercase().as_str() {
        "bool" => dw::DW_ATE_boolean,
        "int" => dw::DW_ATE_signed,
        "float" | "number" => dw::DW_ATE_float,
        "str" | "string" => dw::DW_ATE_UTF,
        _ => dw::DW_ATE_hi_user,
    })
}
