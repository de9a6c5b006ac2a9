//! An instruction in words.

use super::{
    Arg, Conversion, DIALOGUE_BASE, Field, Instruction, Literal, Opcode, Operand, Place, Routine, RoutineKind, Scalar,
    Shape, Type, Unit,
};
use crate::source::shorten;

/// What the indexes in an instruction refer to.
pub struct Names<'a> {
    pub unit: &'a Unit,
    pub routine: Option<&'a Routine>,
    pub address: u32,
    /// The name of a slot at this address, where debug information has one.
    pub slot: &'a dyn Fn(u32) -> Option<&'a str>,
}

/// Decimal, as Jacquard's own tools count; `d` marks the dialogue file.
pub fn format_address(address: u32) -> String {
    match address.checked_sub(DIALOGUE_BASE) {
        Some(offset) => format!("d{offset:04}"),
        None => format!("{address:04}"),
    }
}

/// The opcode's name, with its test and the type that it works on: `branch.lt.int`.
pub fn mnemonic(instruction: &Instruction) -> String {
    let opcode = instruction.opcode;
    let mut name = opcode.name().to_string();
    let mut args = instruction.fields().filter_map(|(field, operand)| match operand {
        Operand::Arg(arg) => Some((field, *arg)),
        _ => None,
    });
    if let Some(Operand::Test(test)) = instruction.operands.first() {
        name = format!("{name}.{}", test.name());
    }
    let typed = (Opcode::Sum as u8..=Opcode::Negate as u8).contains(&(opcode as u8))
        || opcode.fields().first() == Some(&Field::Test);
    let by = match opcode {
        Opcode::Move => return if args.next().is_some_and(|(_, arg)| arg.on_stack()) { "push".into() } else { name },
        Opcode::Convert | Opcode::Collect => args.next(),
        _ if typed => args.find(|(field, _)| *field == Field::In),
        _ => None,
    };
    match by {
        Some((_, arg)) => format!("{name}.{}", type_word(arg.ty())),
        None => name,
    }
}

fn type_word(ty: Type) -> &'static str {
    match (ty.shape, ty.scalar) {
        (Shape::Array | Shape::Fixed, _) => "array",
        (Shape::Hash, _) => "hash",
        (_, Scalar::Var) => "var",
        (_, Scalar::Bool) => "bool",
        (_, Scalar::Int) => "int",
        (_, Scalar::Single) => "f32",
        (_, Scalar::Float) => "float",
        (_, Scalar::Str) => "str",
        (_, Scalar::Entity | Scalar::Script(_)) => "entity",
    }
}

/// The operands, by name: `$checkpoints[0], pop`.
pub fn describe(instruction: &Instruction, names: &Names) -> String {
    let mut parts = Vec::new();
    let mut fields = instruction.fields();
    while let Some((field, operand)) = fields.next() {
        let mut part = names.operand(instruction, field, operand);
        if let Some((field, index)) = (field == Field::Indexed).then(|| fields.next()).flatten() {
            part = format!("{part}[{}]", names.operand(instruction, field, index));
        }
        let said_by_mnemonic = field == Field::Test || (instruction.opcode == Opcode::Move && part == "push");
        let said_by_member = field == Field::Script && instruction.opcode.fields().len() > 3;
        if !said_by_mnemonic && !said_by_member {
            parts.push(part);
        }
    }
    parts.join(", ")
}

fn quoted(text: Option<&String>) -> String {
    text.map_or("?".into(), |text| format!("{:?}", shorten(text, 60)))
}

impl Names<'_> {
    fn operand(&self, instruction: &Instruction, field: Field, operand: &Operand) -> String {
        match operand {
            Operand::Arg(arg) => self.arg(*arg, matches!(field, Field::Out | Field::Reply)),
            Operand::Type(ty) => self.type_name(*ty),
            Operand::Test(test) => test.name().into(),
            Operand::Bytes(id) if field == Field::BlockId => {
                id.iter().rev().fold("#".into(), |id, byte| format!("{id}{byte:02x}"))
            }
            Operand::Bytes(depths) => format!("{depths:?}"),
            Operand::Number(character) if field == Field::Character => {
                let known = self.unit.characters.get(*character as usize).filter(|_| *character >= 0.0);
                known.map_or("no speaker".into(), String::clone)
            }
            Operand::Number(number) => number.to_string(),
            Operand::Index(index) => {
                self.index(instruction, field, *index as usize).unwrap_or_else(|| index.to_string())
            }
        }
    }

    fn index(&self, instruction: &Instruction, field: Field, index: usize) -> Option<String> {
        let unit = self.unit;
        let script = || unit.scripts.get(instruction.index(Field::Script)? as usize);
        Some(match field {
            Field::Offset | Field::Target => format!("→ {}", format_address(index as u32)),
            Field::Count if index == 255 => "all".into(),
            Field::Arguments => format!("pop {index}"),
            Field::Variable => unit.globals.get(index).map_or("null (no variable)", |global| &global.name).into(),
            Field::Text => match &unit.dialogue {
                Some(dialogue) if self.address >= DIALOGUE_BASE => quoted(dialogue.strings.get(index)),
                _ => quoted(unit.strings.get(index)),
            },
            Field::Function => unit.functions.get(index)?.clone(),
            Field::Routine => unit.routines.get(index)?.name.clone(),
            Field::Script => unit.scripts.get(index)?.name.clone(),
            Field::Property => format!("{}.{}", script()?.name, script()?.properties.get(index)?.name),
            Field::Method => format!("{}.{}", script()?.name, script()?.methods.get(index)?.name),
            _ => return None,
        })
    }

    fn arg(&self, arg: Arg, written: bool) -> String {
        let (place, ty, conversion) = match arg {
            Arg::Literal(literal) => return self.literal(literal),
            Arg::Place { place, ty, conversion } => (place, ty, conversion),
        };
        let name = self.place(place, written).unwrap_or_else(|| "?".into());
        match conversion {
            Conversion::Checked | Conversion::Reference => name,
            Conversion::Copy => format!("{}({name})", self.type_name(ty)),
            Conversion::InPlace => format!("{name} as {}", self.type_name(ty)),
        }
    }

    fn place(&self, place: Place, written: bool) -> Option<String> {
        Some(match place {
            Place::Stack => if written { "push" } else { "pop" }.into(),
            Place::Slot(slot) => (self.slot)(slot).map_or_else(|| format!("slot{slot}"), String::from),
            Place::Global(index) => self.unit.globals.get(index as usize)?.name.clone(),
            Place::Property(index) => {
                let RoutineKind::Method(script) = self.routine?.kind else { return None };
                format!("this.{}", self.unit.scripts.get(usize::from(script))?.properties.get(index as usize)?.name)
            }
        })
    }

    fn literal(&self, literal: Literal) -> String {
        match literal {
            Literal::None => "none".into(),
            Literal::Int(value) => value.to_string(),
            Literal::Float(value) => format!("{value:?}"),
            Literal::Single(value) => format!("{value:?}f"),
            Literal::Str(index) => quoted(self.unit.strings.get(index as usize)),
            Literal::Bool(value) => value.to_string(),
            Literal::All => "all".into(),
            Literal::AllOther => "all_other".into(),
            Literal::This => "this".into(),
            Literal::Other => "other".into(),
            Literal::Nothing => "nothing".into(),
        }
    }

    fn type_name(&self, ty: Type) -> String {
        let element = match ty.scalar {
            Scalar::Script(script) => self.unit.scripts.get(usize::from(script)).map_or("?", |script| &script.name),
            _ => type_word(ty.element()),
        };
        if ty.is_collection() { format!("{} {element}", type_word(ty)) } else { element.into() }
    }
}
