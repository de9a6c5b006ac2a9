//! An instruction in words.

use std::borrow::Cow;
use std::fmt::Write;

use super::{
    Arg, Conversion, DIALOGUE_BASE, Field, Instruction, Literal, Opcode, Operand, Place, Routine, RoutineKind, Scalar,
    Shape, Type, Unit,
};
use crate::source::{push_hex, shorten};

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
pub fn mnemonic(instruction: &Instruction) -> Cow<'static, str> {
    let opcode = instruction.opcode;
    let mut name = Cow::Borrowed(opcode.name());
    let mut args = instruction.fields().filter_map(|(field, operand)| match operand {
        Operand::Arg(arg) => Some((field, *arg)),
        _ => None,
    });
    if let Some(Operand::Test(test)) = instruction.operands.first() {
        name = format!("{name}.{}", test.name()).into();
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
        Some((_, arg)) => format!("{name}.{}", type_word(arg.ty())).into(),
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

/// Appends the operands, by name: `$checkpoints[0], pop`.
pub fn describe(instruction: &Instruction, names: &Names, out: &mut String) {
    let (mut fields, mut separator) = (instruction.fields(), "");
    while let Some((field, operand)) = fields.next() {
        let start = out.len();
        out.push_str(separator);
        names.operand(instruction, field, operand, out);
        if let Some((field, index)) = (field == Field::Indexed).then(|| fields.next()).flatten() {
            out.push('[');
            names.operand(instruction, field, index, out);
            out.push(']');
        }
        let said_by_mnemonic =
            field == Field::Test || (instruction.opcode == Opcode::Move && &out[start + separator.len()..] == "push");
        let said_by_member = field == Field::Script && instruction.opcode.fields().len() > 3;
        if said_by_mnemonic || said_by_member {
            out.truncate(start);
        } else {
            separator = ", ";
        }
    }
}

/// Quotes as `{:?}` does, but faster: that is slow to tell that a character is printable.
fn quote(text: Option<&String>, out: &mut String) {
    let Some(text) = text.map(|text| shorten(text, 60)) else { return out.push('?') };
    let mut rest = &*text;
    out.push('"');
    while let Some(at) = rest.bytes().position(|byte| !matches!(byte, b' '..=b'~') | (byte == b'"') | (byte == b'\\')) {
        let mut characters = rest[at..].chars();
        out.push_str(&rest[..at]);
        match characters.next().unwrap_or_default() {
            plain @ ('À'..='ɏ' | 'Ѐ'..='ҁ' | '‐'..='…' | 'ぁ'..='ゖ' | 'ァ'..='ー' | '一'..='龥') => {
                out.push(plain)
            }
            other => out.extend(other.escape_debug()),
        }
        rest = characters.as_str();
    }
    out.push_str(rest);
    out.push('"');
}

impl Names<'_> {
    fn operand(&self, instruction: &Instruction, field: Field, operand: &Operand, out: &mut String) {
        match operand {
            Operand::Arg(arg) => self.arg(*arg, field.is_result(), out),
            Operand::Type(ty) => out.push_str(&self.type_name(*ty)),
            Operand::Test(test) => out.push_str(test.name()),
            Operand::Bytes(id) if field == Field::BlockId => {
                out.push('#');
                push_hex(id.iter().rev(), out);
            }
            Operand::Bytes(depths) => _ = write!(out, "{depths:?}"),
            Operand::Number(character) if field == Field::Character => {
                let known = self.unit.characters.get(*character as usize).filter(|_| *character >= 0.0);
                out.push_str(known.map_or("no speaker", String::as_str));
            }
            Operand::Number(number) => _ = write!(out, "{number}"),
            Operand::Index(index) => {
                if self.index(instruction, field, *index as usize, out).is_none() {
                    out.push_str(itoa::Buffer::new().format(*index));
                }
            }
        }
    }

    /// Writes the name that an index stands for. None, with nothing written, if it is only a number.
    fn index(&self, instruction: &Instruction, field: Field, index: usize, out: &mut String) -> Option<()> {
        let unit = self.unit;
        let script = || unit.scripts.get(instruction.index(Field::Script)? as usize);
        match field {
            Field::Offset | Field::Target => out.extend(["→ ", &format_address(index as u32)]),
            Field::Count if index == 255 => out.push_str("all"),
            Field::Arguments => out.extend(["pop ", itoa::Buffer::new().format(index)]),
            Field::Variable => {
                out.push_str(unit.globals.get(index).map_or("null (no variable)", |global| &global.name))
            }
            Field::Text => match &unit.dialogue {
                Some(dialogue) if self.address >= DIALOGUE_BASE => quote(dialogue.strings.get(index), out),
                _ => quote(unit.strings.get(index), out),
            },
            Field::Function => out.push_str(unit.functions.get(index)?),
            Field::Routine => out.push_str(&unit.routines.get(index)?.name),
            Field::Script => out.push_str(&unit.scripts.get(index)?.name),
            Field::Property => out.extend([&script()?.name, ".", &script()?.properties.get(index)?.name]),
            Field::Method => out.extend([&script()?.name, ".", &script()?.methods.get(index)?.name]),
            _ => return None,
        }
        Some(())
    }

    fn arg(&self, arg: Arg, written: bool, out: &mut String) {
        let (place, ty, conversion) = match arg {
            Arg::Literal(literal) => return self.literal(literal, out),
            Arg::Place { place, ty, conversion } => (place, ty, conversion),
        };
        let name = self.place(place, written).unwrap_or("?".into());
        match conversion {
            Conversion::Checked | Conversion::Reference => out.push_str(&name),
            Conversion::Copy => out.extend([&self.type_name(ty), "(", &name, ")"]),
            Conversion::InPlace => out.extend([&name, " as ", &self.type_name(ty)]),
        }
    }

    fn place(&self, place: Place, written: bool) -> Option<Cow<'_, str>> {
        Some(match place {
            Place::Stack => if written { "push" } else { "pop" }.into(),
            Place::Slot(slot) => (self.slot)(slot).map_or_else(|| format!("slot{slot}").into(), Cow::from),
            Place::Global(index) => self.unit.globals.get(index as usize)?.name.as_str().into(),
            Place::Property(index) => {
                let RoutineKind::Method(script) = self.routine?.kind else { return None };
                let property = self.unit.scripts.get(usize::from(script))?.properties.get(index as usize)?;
                format!("this.{}", property.name).into()
            }
        })
    }

    fn literal(&self, literal: Literal, out: &mut String) {
        match literal {
            Literal::None => out.push_str("none"),
            Literal::Int(value) => out.push_str(itoa::Buffer::new().format(value)),
            Literal::Float(value) => _ = write!(out, "{value:?}"),
            Literal::Single(value) => _ = write!(out, "{value:?}f"),
            Literal::Str(index) => quote(self.unit.strings.get(index as usize), out),
            Literal::Bool(value) => _ = write!(out, "{value}"),
            Literal::All => out.push_str("all"),
            Literal::AllOther => out.push_str("all_other"),
            Literal::This => out.push_str("this"),
            Literal::Other => out.push_str("other"),
            Literal::Nothing => out.push_str("nothing"),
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

#[cfg(test)]
mod tests {
    #[test]
    fn every_character_is_quoted_as_rust_does() {
        for text in ('\0'..='\u{ffff}').map(|character| format!("{character}a{character}")) {
            let mut quoted = String::new();
            super::quote(Some(&text), &mut quoted);
            assert_eq!(quoted, format!("{text:?}"));
        }
    }
}
