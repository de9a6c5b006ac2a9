//! The verifier. What it passes can be run, stepped and listed without another check:
//!
//! - every instruction is whole, and allowed where it stands;
//! - every jump and entry lands on an instruction, and in the extension within its own routine;
//! - every table index is in range (but a base variable may be any number);
//! - no code runs off its end;
//! - in the extension, the stack has one depth at each instruction, never below zero, and no slot is
//!   beyond the routine's count;
//! - all this still holds with any of the initialisers left out.

use rustc_hash::FxHashMap;

use super::wire::{Damage, Read};
use super::{
    Arg, Conversion, DIALOGUE_BASE, Dialogue, Field, Format, Initialiser, Instruction, Literal, Opcode, Operand, Place,
    Routine, RoutineKind, Scalar, Scope, Type, Unit, format_address,
};
use crate::source::hex;

/// Keeps a frame small enough to allocate, and a slot's number within 24 bits.
const MAX_FRAME: u32 = 1 << 22;

/// What verifying a unit found out about its code.
#[derive(Debug, Default)]
pub struct Verified {
    /// The address of each instruction, ascending: the logic, then the dialogue.
    pub addresses: Vec<u32>,
    /// Extension only: values on the stack before each instruction.
    pub depths: Vec<u32>,
    /// Extension only: each routine's slots plus its deepest stack.
    pub frame_sizes: Vec<u32>,
    /// The address of each dialogue block, by its id.
    pub blocks: FxHashMap<Box<[u8]>, u32>,
}

impl Verified {
    /// Which instruction starts at an address.
    pub fn index_of(&self, address: u32) -> Option<usize> {
        self.addresses.binary_search(&address).ok()
    }

    /// Forgets the instructions of some initialisers, which are in order.
    pub fn leave_out<'a>(&mut self, stretches: impl Iterator<Item = &'a std::ops::Range<u32>>) {
        let mut stretches = stretches.peekable();
        if stretches.peek().is_some() {
            let kept = self.addresses.iter().zip(&self.depths).filter(|(address, _)| {
                stretches.next_if(|code| code.end <= **address);
                stretches.peek().is_none_or(|code| !code.contains(address))
            });
            (self.addresses, self.depths) = kept.map(|(address, depth)| (*address, *depth)).unzip();
        }
    }
}

pub fn verify(unit: &Unit) -> Read<Verified> {
    let mut verified = Verified::default();
    find_instructions(&unit.code, 0, &mut verified.addresses)?;
    if let Some(dialogue) = &unit.dialogue {
        verify_dialogue(unit, dialogue, &mut verified).map_err(Damage::in_dialogue)?;
    }
    for routine in &unit.routines {
        if routine.offset.is_some_and(|offset| offset >= DIALOGUE_BASE || verified.index_of(offset).is_none()) {
            return Err(Damage::new(format!("`{}` does not start at an instruction", routine.name)));
        }
    }
    match unit.format {
        Format::Base => verify_base(unit, &unit.code, Scope::Logic, &verified)?,
        Format::Extended => verify_extended(unit, &mut verified)?,
    }
    Ok(verified)
}

fn at(address: u32, damage: Damage) -> Damage {
    Damage { cause: format!("at code offset {}, {}", format_address(address), damage.cause), ..damage }
}

fn require(holds: bool, cause: impl FnOnce() -> String) -> Read<()> {
    if holds { Ok(()) } else { Err(Damage::new(cause())) }
}

fn in_table(index: u32, length: usize, what: &str) -> Read<()> {
    require((index as usize) < length, || format!("there is no {what} {index}"))
}

fn find_instructions(code: &[u8], base: u32, addresses: &mut Vec<u32>) -> Read<()> {
    let mut offset = 0;
    while (offset as usize) < code.len() {
        addresses.push(base + offset);
        offset = Instruction::read(code, offset).map_err(|damage| at(base + offset, damage))?.1;
    }
    Ok(())
}

fn verify_dialogue(unit: &Unit, dialogue: &Dialogue, verified: &mut Verified) -> Read<()> {
    find_instructions(&dialogue.code, DIALOGUE_BASE, &mut verified.addresses)?;
    for block in &dialogue.blocks {
        let address = DIALOGUE_BASE.saturating_add(block.offset);
        require(verified.index_of(address).is_some(), || "a block does not start at an instruction".into())?;
        verified.blocks.insert(block.id.clone(), address);
    }
    verify_base(unit, &dialogue.code, Scope::Dialogue, verified)
}

fn verify_base(unit: &Unit, code: &[u8], file: Scope, verified: &Verified) -> Read<()> {
    let base = if file == Scope::Dialogue { DIALOGUE_BASE } else { 0 };
    let mut ended = true;
    for (offset, instruction) in Instruction::all(code) {
        check_base(unit, &instruction, file, verified).map_err(|damage| at(base + offset, damage))?;
        ended = instruction.opcode.diverts();
    }
    require(ended, || "it is cut short: its code runs off the end".into())
}

fn check_base(unit: &Unit, instruction: &Instruction, file: Scope, verified: &Verified) -> Read<()> {
    let opcode = instruction.opcode;
    require([Scope::Anywhere, Scope::Base, file].contains(&opcode.scope()), || {
        format!("opcode 0x{:02x} does not belong in this file", opcode as u8)
    })?;
    let dialogue = unit.dialogue.as_ref();
    let strings = dialogue.filter(|_| file == Scope::Dialogue).map_or(&unit.strings, |dialogue| &dialogue.strings);
    let other_story =
        |cause: String| Damage::new(format!("{cause}; is it the dialogue of another story?")).in_dialogue();
    for (field, operand) in instruction.fields() {
        match (field, operand) {
            (Field::Offset, &Operand::Index(target)) => {
                let lands = target < DIALOGUE_BASE && verified.index_of(target).is_some();
                require(lands, || format!("a jump goes to {target}, where no instruction starts"))?;
            }
            (Field::Text, &Operand::Index(index)) => in_table(index, strings.len(), "string")?,
            (Field::Function, &Operand::Index(index)) => in_table(index, unit.functions.len(), "function")?,
            (Field::Routine, &Operand::Index(index)) => in_table(index, unit.routines.len(), "node")?,
            (Field::Variable, &Operand::Index(index)) if opcode == Opcode::VariableSet => {
                in_table(index, unit.globals.len(), "variable")?;
            }
            (Field::BlockId, Operand::Bytes(id)) if !verified.blocks.contains_key(id) => {
                let id = hex(&Vec::from_iter(id.iter().rev().copied()));
                return Err(other_story(format!("the logic shows block {id}, which the dialogue lacks")));
            }
            (Field::Character, &Operand::Number(character)) if character != -1.0 => {
                let known = dialogue.map_or(0, |dialogue| dialogue.characters.len());
                if !(0.0..known as f64).contains(&character) {
                    return Err(other_story(format!("the logic names character {character}, whom the dialogue lacks")));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn verify_extended(unit: &Unit, verified: &mut Verified) -> Read<()> {
    verify_tables(unit)?;
    let defined = unit.routines.iter().enumerate().filter_map(|(index, routine)| Some((routine.offset?, index)));
    let mut starts: Vec<_> = defined.collect();
    starts.sort_unstable();
    require(starts.first().is_some_and(|&(offset, _)| offset == 0), || {
        "its code does not start with a routine".into()
    })?;
    verified.frame_sizes = vec![0; unit.routines.len()];
    for (position, &(start, index)) in starts.iter().enumerate() {
        let end = starts.get(position + 1).map_or(unit.code.len() as u32, |next| next.0);
        verified.frame_sizes[index] = verify_routine(unit, &unit.routines[index], start..end, verified)?;
    }
    let tagged = || unit.line_tags.iter().map(|&(offset, _)| offset);
    require(tagged().is_sorted_by(|a, b| a < b) && tagged().all(|at| verified.index_of(at).is_some()), || {
        "the tags of a line are out of place".into()
    })?;
    verify_initialisers(unit, starts.get(1).map_or(u32::MAX, |second| second.0), verified)
}

/// Each initialiser must be a stretch of the routine at offset 0, which ends at `limit`. It must begin and end with an
/// empty stack, and be entered only at its start.
fn verify_initialisers(unit: &Unit, limit: u32, verified: &Verified) -> Read<()> {
    let wrong = || "an initialiser is out of place".to_string();
    let is_edge = |address| address < limit && verified.index_of(address).is_some_and(|at| verified.depths[at] == 0);
    let mut from = 0;
    for Initialiser { global, code } in &unit.initialisers {
        in_table(*global, unit.globals.len(), "global")?;
        require(from <= code.start && code.start < code.end && is_edge(code.start) && is_edge(code.end), wrong)?;
        from = code.end;
    }
    let last_before =
        |target| unit.initialisers[..unit.initialisers.partition_point(|each| each.code.start < target)].last();
    for (offset, instruction) in Instruction::all(&unit.code).take_while(|(offset, _)| from > 0 && *offset < limit) {
        let entered = instruction.target().and_then(|target| last_before(target).filter(|each| target < each.code.end));
        require(entered.is_none_or(|each| each.code.contains(&offset)), wrong)?;
    }
    Ok(())
}

fn verify_tables(unit: &Unit) -> Read<()> {
    for global in &unit.globals {
        check_type(unit, global.ty)?;
    }
    for routine in &unit.routines {
        routine.parameters.iter().chain(&routine.result).try_for_each(|&ty| check_type(unit, ty))?;
        let named = routine.parameters.len().max(routine.slot_names.len());
        let fits = routine.offset.is_none() || (named <= routine.slots as usize && routine.slots <= MAX_FRAME);
        require(fits, || format!("`{}` has a wrong number of slots", routine.name))?;
        if let RoutineKind::Method(script) = routine.kind {
            in_table(script.into(), unit.scripts.len(), "script")?;
            require(!routine.parameters.is_empty(), || format!("`{}` takes no entity", routine.name))?;
        }
    }
    for (index, script) in unit.scripts.iter().enumerate() {
        script.properties.iter().try_for_each(|property| check_type(unit, property.what))?;
        for method in &script.methods {
            let kind = unit.routines.get(method.what as usize).map(|routine| routine.kind);
            require(kind == Some(RoutineKind::Method(index as u16)), || format!("`{}` is not a method", method.name))?;
        }
    }
    Ok(())
}

fn check_type(unit: &Unit, ty: Type) -> Read<()> {
    match ty.scalar {
        Scalar::Script(script) => in_table(script.into(), unit.scripts.len(), "script"),
        _ => Ok(()),
    }
}

/// One pass in code order. Code that nothing falls into or has jumped to starts at depth 0, so that
/// unreachable code is checked too: the debugger can jump there.
fn verify_routine(unit: &Unit, routine: &Routine, code: std::ops::Range<u32>, verified: &mut Verified) -> Read<u32> {
    let mut promised = FxHashMap::default();
    let (mut offset, mut depth, mut deepest) = (code.start, Some(0), 0);
    while offset < code.end {
        let (instruction, next) = Instruction::read(&unit.code, offset)?;
        let mut check = || {
            let uneven = || "the stack has two depths here".to_string();
            let jumped = promised.remove(&offset);
            let before = depth.or(jumped).unwrap_or(0);
            require(jumped.is_none_or(|jumped| jumped == before), uneven)?;
            verified.depths.push(before);
            let (pops, pushes) = check_extended(unit, routine, &instruction)?;
            let after = before.checked_sub(pops).ok_or_else(|| Damage::new("it pops an empty stack"))? + pushes;
            deepest = deepest.max(after);
            if let Some(target) = instruction.target() {
                let index = verified.index_of(target).filter(|_| code.contains(&target));
                let index =
                    index.ok_or_else(|| Damage::new(format!("a jump goes to {target}, outside its routine")))?;
                let there =
                    verified.depths.get(index).copied().unwrap_or_else(|| *promised.entry(target).or_insert(after));
                require(there == after, uneven)?;
            }
            depth = (!instruction.opcode.diverts()).then_some(after);
            Ok(())
        };
        check().map_err(|damage| at(offset, damage))?;
        offset = next;
    }
    require(depth.is_none(), || format!("`{}` runs off its end", routine.name))?;
    require(routine.slots + deepest <= MAX_FRAME, || format!("`{}` needs too large a frame", routine.name))?;
    Ok(routine.slots + deepest)
}

/// Checks the operands, and counts what the instruction pops and pushes.
fn check_extended(unit: &Unit, routine: &Routine, instruction: &Instruction) -> Read<(u32, u32)> {
    let opcode = instruction.opcode;
    require([Scope::Anywhere, Scope::Extended].contains(&opcode.scope()), || {
        format!("opcode 0x{:02x} does not belong in this file", opcode as u8)
    })?;
    let script = instruction.index(Field::Script).and_then(|script| unit.scripts.get(script as usize));
    let (mut pops, mut pushes, mut callee) = (0, 0, None);
    for (field, operand) in instruction.fields() {
        match (field, operand) {
            (_, &Operand::Arg(arg)) => {
                check_arg(unit, routine, field, arg)?;
                let is_answer = arg == Arg::NONE || matches!(arg.place(), Some(Place::Slot(_)));
                require(opcode != Opcode::Reply || is_answer, || "a reply is in no slot".into())?;
                let count = if field.is_result() { &mut pushes } else { &mut pops };
                *count += u32::from(arg.on_stack());
            }
            (_, &Operand::Type(ty)) => check_type(unit, ty)?,
            (Field::Text, &Operand::Index(index)) => in_table(index, unit.strings.len(), "string")?,
            (Field::Function, &Operand::Index(index)) => in_table(index, unit.functions.len(), "function")?,
            (Field::Script, &Operand::Index(index)) => in_table(index, unit.scripts.len(), "script")?,
            (Field::Property, &Operand::Index(index)) => {
                in_table(index, script.map_or(0, |s| s.properties.len()), "property")?
            }
            (Field::Routine, &Operand::Index(index)) => {
                in_table(index, unit.routines.len(), "routine")?;
                callee = unit.routines.get(index as usize);
            }
            (Field::Method, &Operand::Index(index)) => {
                in_table(index, script.map_or(0, |script| script.methods.len()), "method")?;
                callee = script.map(|script| &unit.routines[script.methods[index as usize].what as usize]);
            }
            (Field::Arguments, &Operand::Index(count)) => {
                let fits = callee.is_none_or(|callee| callee.parameters.len() == count as usize);
                let addressed = opcode != Opcode::SendNamed || count > 0;
                require(fits && addressed && count <= MAX_FRAME, || "a call has a wrong number of arguments".into())?;
                pops += count;
            }
            _ => {}
        }
    }
    Ok((pops, pushes))
}

fn check_arg(unit: &Unit, routine: &Routine, field: Field, arg: Arg) -> Read<()> {
    let conversion = arg.conversion();
    let fits = match field {
        Field::Reply => arg == Arg::NONE || (arg.on_stack() && conversion == Conversion::Checked),
        Field::Out => {
            arg == Arg::NONE
                || (arg.place().is_some() && matches!(conversion, Conversion::Checked | Conversion::InPlace))
        }
        Field::Indexed => conversion == Conversion::Reference,
        _ => matches!(conversion, Conversion::Checked | Conversion::Copy),
    };
    require(fits, || "an operand has a mode that it cannot take".into())?;
    check_type(unit, arg.ty())?;
    match arg {
        Arg::Literal(Literal::Str(index)) => in_table(index, unit.strings.len(), "string"),
        Arg::Place { place: Place::Slot(index), .. } => in_table(index, routine.slots as usize, "slot"),
        Arg::Place { place: Place::Global(index), .. } => in_table(index, unit.globals.len(), "global"),
        Arg::Place { place: Place::Property(index), .. } => match routine.kind {
            RoutineKind::Method(script) => {
                in_table(index, unit.scripts[usize::from(script)].properties.len(), "property")
            }
            _ => Err(Damage::new("a property is used outside a method")),
        },
        _ => Ok(()),
    }
}
