//! The logic file of the extension: a language, then units, each with its tables and its code.

use std::rc::Rc;

use super::wire::{Damage, Read, Reader, Writer};
use super::{
    Constant, Global, Initialiser, Instruction, LineTags, Member, Opcode, Program, Role, Routine, RoutineKind, Script,
    Type, Unit,
};

/// Each version adds a table to every unit, or some instructions.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Version {
    First,
    Initialisers,
    LineTags,
    Threads,
}

impl Version {
    pub const ALL: [Self; 4] = [Self::First, Self::Initialisers, Self::LineTags, Self::Threads];

    pub fn name(self) -> &'static str {
        ["scriptdbg-1", "scriptdbg-2", "scriptdbg-3", "scriptdbg-4"][self as usize]
    }

    /// The oldest version that can hold all of a program.
    pub fn needed_by(program: &Program) -> Self {
        let is_of_threads = |opcode| matches!(opcode, Opcode::Idle | Opcode::Reply | Opcode::Ticks);
        let has_threads = |unit: &Unit| Instruction::all(&unit.code).any(|(_, each)| is_of_threads(each.opcode));
        match &program.units {
            units if units.iter().any(has_threads) => Self::Threads,
            units if units.iter().any(|unit| !unit.line_tags.is_empty()) => Self::LineTags,
            units if units.iter().any(|unit| !unit.initialisers.is_empty()) => Self::Initialisers,
            _ => Self::First,
        }
    }
}

pub fn write(program: &Program, version: Version) -> Vec<u8> {
    let mut out = Program::MAGIC.to_vec();
    out.string(version.name());
    out.string(&program.language);
    out.table(&program.units, |out, unit| {
        out.string(&unit.name);
        out.table(&unit.functions, |out, name| out.string(name));
        out.table(&unit.strings, |out, text| out.string(text));
        out.table(&unit.globals, write_global);
        out.table(&unit.routines, write_routine);
        out.table(&unit.scripts, write_script);
        out.bytes(&unit.code);
        if version >= Version::Initialisers {
            out.table(&unit.initialisers, |out, Initialiser { global, code }| {
                [*global, code.start, code.end].into_iter().for_each(|number| out.varint(number))
            });
        }
        if version >= Version::LineTags {
            out.table(&unit.line_tags, |out, (offset, line)| {
                out.varint(*offset);
                out.string(&line.id);
                out.table(&line.tags, |out, tag| out.string(tag));
            });
        }
    });
    out
}

pub fn read(mut reader: Reader, version: Version) -> Read<Program> {
    let language = reader.string()?;
    let units = reader.table(|reader| {
        Ok(Unit {
            name: reader.string()?,
            functions: reader.table(Reader::string)?,
            strings: reader.table(Reader::string)?,
            globals: reader.table(read_global)?,
            routines: reader.table(read_routine)?,
            scripts: reader.table(read_script)?,
            code: reader.bytes()?.to_vec(),
            initialisers: if version >= Version::Initialisers { reader.table(read_initialiser)? } else { Vec::new() },
            line_tags: if version >= Version::LineTags { reader.table(read_line_tags)? } else { Vec::new() },
            ..Unit::default()
        })
    })?;
    if units.is_empty() || !reader.rest().is_empty() {
        return Err(Damage::new("its units do not fill the file"));
    }
    Ok(Program { language, units })
}

fn read_initialiser(reader: &mut Reader) -> Read<Initialiser> {
    Ok(Initialiser { global: reader.number()?, code: reader.number()?..reader.number()? })
}

fn read_line_tags(reader: &mut Reader) -> Read<(u32, Rc<LineTags>)> {
    Ok((reader.number()?, Rc::new(LineTags { id: reader.string()?, tags: reader.table(Reader::string)? })))
}

fn write_global(out: &mut Vec<u8>, global: &Global) {
    out.string(&global.name);
    global.ty.write(0, out);
    out.string(&global.type_name);
    out.push(global.role as u8);
    write_constant(out, &global.initial);
    out.varint(global.family);
}

fn read_global(reader: &mut Reader) -> Read<Global> {
    Ok(Global {
        name: reader.string()?,
        ty: Type::read(reader)?,
        type_name: reader.string()?,
        role: reader.choice(&[Role::Variable, Role::Constant, Role::Counter, Role::Hidden])?,
        initial: read_constant(reader, true)?,
        family: reader.number()?,
    })
}

fn write_constant(out: &mut Vec<u8>, constant: &Constant) {
    match constant {
        Constant::Unset => out.push(0),
        Constant::Default => out.push(1),
        Constant::Bool(value) => out.extend([2, u8::from(*value)]),
        Constant::Int(value) => {
            out.push(3);
            out.varint(*value);
        }
        Constant::Single(value) => {
            out.push(4);
            out.extend(value.to_le_bytes());
        }
        Constant::Float(value) => {
            out.push(5);
            out.extend(value.to_le_bytes());
        }
        Constant::Str(text) => {
            out.push(6);
            out.string(text);
        }
        Constant::Filled(length) => {
            out.push(7);
            out.varint(*length);
        }
        Constant::List(items) => {
            out.push(8);
            out.table(items, write_constant);
        }
    }
}

fn read_constant(reader: &mut Reader, may_be_array: bool) -> Read<Constant> {
    Ok(match reader.byte()? {
        0 => Constant::Unset,
        1 => Constant::Default,
        2 => Constant::Bool(reader.choice(&[false, true])?),
        3 => Constant::Int(reader.number()?),
        4 => Constant::Single(f32::from_le_bytes(reader.array()?)),
        5 => Constant::Float(f64::from_le_bytes(reader.array()?)),
        6 => Constant::Str(reader.string()?),
        7 if may_be_array => Constant::Filled(reader.number()?),
        8 if may_be_array => Constant::List(reader.table(|reader| read_constant(reader, false))?),
        tag => return Err(Damage::new(format!("there is no constant of kind {tag}"))),
    })
}

fn write_routine(out: &mut Vec<u8>, routine: &Routine) {
    out.string(&routine.name);
    match routine.kind {
        RoutineKind::Function => out.push(0),
        RoutineKind::Node => out.push(1),
        RoutineKind::Computed => out.push(2),
        RoutineKind::Inline => out.push(3),
        RoutineKind::Method(script) => {
            out.push(4);
            out.varint(script);
        }
    }
    out.table(routine.offset.as_slice(), |out, &offset| out.varint(offset));
    out.table(&routine.parameters, |out, ty| ty.write(0, out));
    out.table(routine.result.as_slice(), |out, ty| ty.write(0, out));
    out.varint(routine.slots);
    out.table(&routine.slot_names, |out, name| out.string(name));
}

fn read_routine(reader: &mut Reader) -> Read<Routine> {
    let kinds =
        [RoutineKind::Function, RoutineKind::Node, RoutineKind::Computed, RoutineKind::Inline, RoutineKind::Method(0)];
    Ok(Routine {
        name: reader.string()?,
        kind: match reader.choice(&kinds)? {
            RoutineKind::Method(_) => RoutineKind::Method(reader.number()?),
            kind => kind,
        },
        offset: reader.table(Reader::number)?.pop(),
        parameters: reader.table(Type::read)?,
        result: reader.table(Type::read)?.pop(),
        slots: reader.number()?,
        slot_names: reader.table(Reader::string)?,
    })
}

fn write_script(out: &mut Vec<u8>, script: &Script) {
    out.string(&script.name);
    out.table(&script.properties, |out, property| {
        out.string(&property.name);
        property.what.write(0, out);
    });
    out.table(&script.methods, |out, method| {
        out.string(&method.name);
        out.varint(method.what);
    });
}

fn read_script(reader: &mut Reader) -> Read<Script> {
    Ok(Script {
        name: reader.string()?,
        properties: reader.table(|reader| Ok(Member { name: reader.string()?, what: Type::read(reader)? }))?,
        methods: reader.table(|reader| Ok(Member { name: reader.string()?, what: reader.number()? }))?,
    })
}
