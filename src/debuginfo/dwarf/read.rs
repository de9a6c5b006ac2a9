//! From DWARF's tree of entries to `DebugInfo`.
//!
//! The file is not trusted. It is read in one pass without recursion, and no part of it is read
//! twice, so the cost is linear however its parts refer to each other.

use std::ops::Range;

use gimli::{AttributeValue as Value, DebugAbbrev, DebugLine, LittleEndian, Operation, UnitOffset, constants as dw};
use rustc_hash::FxHashMap;

use super::container::Contents;
use super::{ENCODING, Placement, Refusal, Slice, check, lines, names, narrow};
use crate::bytecode::{DIALOGUE_BASE, DialogueFit, Program};
use crate::debuginfo::{DebugInfo, Form, FunctionInfo, Local, Row, TypeInfo, Variable};

/// Files come back named as the debug file names them, with no source.
pub fn read(bytes: &[u8], program: &Program) -> Result<Vec<DebugInfo>, Refusal> {
    let contents = Contents::read(bytes)?;
    let fit = program.dialogue_fit(contents.dialogue_fingerprint);
    if contents.logic_fingerprint != program.fingerprint() || fit == DialogueFit::OtherBuild {
        return Err(Refusal::OtherBuild);
    }
    let headers = gimli::DebugInfo::new(contents.entries, LittleEndian).units();
    let headers = headers.take(program.units.len() + 1).collect::<Result<Vec<_>, _>>()?;
    if headers.len() != program.units.len() || headers.iter().any(|header| header.encoding() != ENCODING) {
        return Err("its units are not those of the program".into());
    }
    let (mut debug, mut line_tables) = (Vec::new(), contents.lines);
    for (index, (unit, placement)) in program.units.iter().zip(Placement::of_each(&program.units)).enumerate() {
        let start_of = |index| headers.get(index).map(|header: &Header| header.debug_abbrev_offset().0);
        let end = start_of(index + 1).unwrap_or(contents.abbreviations.len());
        let abbreviations = start_of(index).and_then(|start| contents.abbreviations.get(start..end));
        let mut tree = Tree::new(placement, &headers[index]);
        tree.read(&headers[index], abbreviations.ok_or("its abbreviations are out of place")?)?;

        let (mut info, table) = (tree.info, next_line_table(&mut line_tables)?);
        if tree.has_files {
            info.files = lines::read_files(table.header())?;
        }
        info.rows = lines::read_rows(table, placement)?;
        if fit == DialogueFit::Translated {
            info.rows.retain(|row| row.address < DIALOGUE_BASE);
            let unplaced = Row { address: DIALOGUE_BASE, region: None, statement: false };
            info.rows.extend(unit.dialogue.is_some().then_some(unplaced));
        }
        check(&info, unit, placement)?;
        debug.push(info);
    }
    Ok(debug)
}

type Header<'a> = gimli::UnitHeader<Slice<'a>>;
type Entry<'a> = gimli::DebuggingInformationEntry<Slice<'a>>;

/// An attribute may take no bytes in its entry, so the file's size does not bound the cost of an entry. This does.
const MAX_ATTRIBUTES: usize = 16;
/// Each variable gets a copy of its type's name. The copies may outweigh their unit this many times.
const MAX_GROWTH: usize = 256;

/// The tables lie in the order of their units.
fn next_line_table<'a>(rest: &mut &'a [u8]) -> Result<gimli::IncompleteLineProgram<Slice<'a>>, Refusal> {
    let start = gimli::DebugLineOffset(0);
    let table = DebugLine::new(rest, LittleEndian).program(start, ENCODING.address_size, None, None)?;
    let size = table.header().unit_length() + usize::from(table.header().format().initial_length_size());
    *rest = rest.get(size..).unwrap_or_default();
    Ok(table)
}

struct Tree {
    placement: Placement,
    info: DebugInfo,
    has_files: bool,
    types: FxHashMap<UnitOffset, TypeInfo>,
    /// How many more bytes of type names may be copied.
    allowance: usize,
}

/// What an entry is to its children.
#[derive(Clone)]
enum Parent {
    Unit,
    Scope(Range<u32>),
    Array(UnitOffset),
    Hash(UnitOffset),
    Leaf,
}

impl Tree {
    fn new(placement: Placement, header: &Header) -> Self {
        let allowance = header.unit_length().saturating_mul(MAX_GROWTH);
        Self { placement, info: DebugInfo::default(), has_files: false, types: FxHashMap::default(), allowance }
    }

    fn read(&mut self, header: &Header, abbreviations: &[u8]) -> Result<(), Refusal> {
        let abbreviations = DebugAbbrev::new(abbreviations, LittleEndian).abbreviations(gimli::DebugAbbrevOffset(0))?;
        let (mut entries, mut parents) = (header.entries(&abbreviations), Vec::new());
        while let Some(entry) = entries.next_dfs()? {
            if entry.attrs().len() > MAX_ATTRIBUTES {
                return Err("an entry has too many attributes".into());
            }
            parents.truncate(entry.depth().try_into().unwrap_or(0));
            let role = self.read_entry(entry, parents.last().cloned())?;
            parents.push(role);
        }
        Ok(())
    }

    fn read_entry(&mut self, entry: &Entry, parent: Option<Parent>) -> Result<Parent, Refusal> {
        match (parent, entry.tag()) {
            (None, dw::DW_TAG_compile_unit) => {
                self.has_files = entry.has_attr(dw::DW_AT_name);
                return Ok(Parent::Unit);
            }
            (Some(Parent::Unit), dw::DW_TAG_base_type) => {
                self.types.insert(entry.offset(), TypeInfo::one(name_of(entry)?));
            }
            (Some(Parent::Unit), dw::DW_TAG_array_type) => {
                let array = TypeInfo { form: Form::Array(None), ..self.type_of(entry)? };
                self.types.insert(entry.offset(), array);
                return Ok(Parent::Array(entry.offset()));
            }
            (Some(Parent::Array(array)), dw::DW_TAG_subrange_type) => {
                let length = number(entry, dw::DW_AT_count)?;
                self.types.entry(array).and_modify(|array| array.form = Form::Array(length));
            }
            (Some(Parent::Unit), dw::DW_TAG_structure_type) => return Ok(Parent::Hash(entry.offset())),
            (Some(Parent::Hash(hash)), dw::DW_TAG_template_type_parameter) => {
                let element = self.type_of(entry)?;
                self.types.insert(hash, TypeInfo { form: Form::Hash, ..element });
            }
            (Some(Parent::Unit), dw::DW_TAG_variable) => {
                let Operation::Address { address } = location_of(entry)? else { return Err(NO_LOCATION.into()) };
                let global = self.variable(entry, Some(address))?;
                self.info.globals.push(global);
            }
            (Some(Parent::Unit), dw::DW_TAG_subprogram) => {
                let code = self.code_of(entry)?;
                self.info.functions.push(FunctionInfo {
                    name: name_of(entry)?,
                    code: code.clone(),
                    locals: Default::default(),
                });
                return Ok(Parent::Scope(code));
            }
            (Some(Parent::Scope(_)), dw::DW_TAG_lexical_block) => return Ok(Parent::Scope(self.code_of(entry)?)),
            (Some(Parent::Scope(code)), dw::DW_TAG_variable | dw::DW_TAG_formal_parameter) => {
                self.read_local(entry, code)?;
            }
            (_, tag) => return Err(Refusal::Damaged(format!("an entry is out of place: {tag}"))),
        }
        Ok(Parent::Leaf)
    }

    fn read_local(&mut self, entry: &Entry, block: Range<u32>) -> Result<(), Refusal> {
        let Operation::FrameOffset { offset } = location_of(entry)? else { return Err(NO_LOCATION.into()) };
        let local = Local {
            variable: self.variable(entry, offset.try_into().ok())?,
            scope: block.start.saturating_add(number(entry, dw::DW_AT_start_scope)?.unwrap_or(0))..block.end,
            parameter: entry.tag() == dw::DW_TAG_formal_parameter,
        };
        if let Some(function) = self.info.functions.last_mut() {
            function.locals.push(local);
        }
        Ok(())
    }

    fn variable(&mut self, entry: &Entry, index: Option<u64>) -> Result<Variable, Refusal> {
        Ok(Variable { name: name_of(entry)?, ty: self.type_of(entry)?, index: narrow(index)? })
    }

    fn type_of(&mut self, entry: &Entry) -> Result<TypeInfo, Refusal> {
        let Some(Value::UnitRef(offset)) = entry.attr_value(dw::DW_AT_type) else { return Err(NO_TYPE.into()) };
        let ty = self.types.get(&offset).ok_or(NO_TYPE)?;
        self.allowance = self.allowance.checked_sub(ty.name.len()).ok_or("the names of its types are too long")?;
        Ok(ty.clone())
    }

    fn code_of(&self, entry: &Entry) -> Result<Range<u32>, Refusal> {
        match (entry.attr_value(dw::DW_AT_low_pc), number(entry, dw::DW_AT_high_pc)?) {
            (Some(Value::Addr(start)), Some(size)) => {
                let start = self.placement.within_unit(start)?;
                Ok(start..start.saturating_add(size))
            }
            _ => Err("a scope has no addresses".into()),
        }
    }
}

const NO_LOCATION: &str = "a variable has no location";
const NO_TYPE: &str = "a type is missing";

fn name_of(entry: &Entry) -> Result<String, Refusal> {
    names::decode(entry.attr_value(dw::DW_AT_name))
}

fn number(entry: &Entry, name: dw::DwAt) -> Result<Option<u32>, Refusal> {
    entry.attr(name).map(|attribute| narrow(attribute.udata_value())).transpose()
}

fn location_of<'a>(entry: &Entry<'a>) -> Result<Operation<Slice<'a>>, Refusal> {
    let expression = entry.attr(dw::DW_AT_location).and_then(gimli::Attribute::exprloc_value).ok_or(NO_LOCATION)?;
    Ok(expression.operations(ENCODING).next()?.ok_or(NO_LOCATION)?)
}
