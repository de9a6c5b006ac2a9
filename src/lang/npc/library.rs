//! The language's rules for values, and `say`, its one built-in function.

use super::format::{Field, Format, Piece, Style};
use super::lexer::ESCAPES;
use crate::bytecode::Scalar;
use crate::vm::{Builtin, Fault, Kind, Meaning, Outcome, Output, Semantics, Value, Vm, VmResult};

pub const SAY: &str = "say";
pub const WAIT: &str = "wait";
/// The type of every variable.
pub const INT_TYPE: &str = "int";

static BUILTINS: [Builtin; 1] = [Builtin::new(SAY, 1, say).meaning(Meaning::Say(options_in))];

pub struct Rules;

impl Semantics for Rules {
    fn builtins(&self) -> &'static [Builtin] {
        &BUILTINS
    }

    fn write_scalar(&self, scalar: Kind, out: &mut String) {
        match scalar {
            Kind::Int(number) => *out += &number.to_string(),
            // Only the game can make a fraction.
            Kind::Float(number) => *out += &format!("{number:?}"),
            // A variable that the prompt names later has not started at 0 yet.
            _ => out.push('0'),
        }
    }

    fn quote(&self, text: &str) -> String {
        let mut quoted = String::from('"');
        for character in text.chars() {
            match ESCAPES.iter().find(|(_, meant)| *meant == character) {
                Some(&(letter, _)) => quoted.extend(['\\', letter]),
                None => quoted.push(character),
            }
        }
        quoted + "\""
    }

    fn scalar_name(&self, scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::Str => "string",
            Scalar::Single | Scalar::Float => "fraction",
            Scalar::Var => "int or string",
            _ => INT_TYPE,
        }
    }

    fn native(&self, scalar: Scalar) -> Scalar {
        if scalar == Scalar::Bool { Scalar::Int } else { scalar }
    }

    fn is_strict(&self) -> bool {
        true
    }

    fn folds_functions(&self) -> bool {
        true
    }
}

/// What one `say` shows.
#[derive(Default)]
struct Speech {
    lines: Vec<Output>,
    options: Vec<String>,
    /// The line being written, and where its colour changes.
    text: String,
    colours: Vec<(usize, u8)>,
    /// The option being written, which takes the text in place of the line.
    option: Option<String>,
}

impl Speech {
    fn write(&mut self, text: &str) {
        if let Some(option) = &mut self.option {
            // An option is one row of the menu, whatever an argument holds.
            option.push_str(&text.replace('\n', " "));
            return;
        }
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.end_line();
            }
            self.text.push_str(line);
        }
    }

    fn end_line(&mut self) {
        let (mut text, mut colours) = (std::mem::take(&mut self.text), std::mem::take(&mut self.colours));
        self.colours.extend(colours.last().map(|&(_, colour)| (0, colour)));
        text.truncate(text.trim_end().len());
        colours.retain(|&(offset, _)| offset < text.len());
        if !text.is_empty() {
            self.lines.push(Output::Line { speaker: None, text, colours, tags: None });
        }
    }
}

fn say(vm: &mut Vm, arguments: &[Value]) -> VmResult<Outcome> {
    let (format, mut values) = (arguments[0], arguments[1..].iter().copied());
    let mut speech = Speech::default();
    for piece in Format::parse(vm.str(format), values.len())?.pieces() {
        match *piece {
            Piece::Text(text) => speech.write(text),
            Piece::Field(field) => speech.write(&convert(vm, field, values.next().unwrap_or(Value::NULL))?),
            Piece::Colour(colour) => speech.colours.push((speech.text.len(), colour)),
            Piece::OpenOption => speech.option = Some(String::new()),
            Piece::CloseOption => speech.options.extend(speech.option.take()),
        }
    }
    speech.end_line();
    speech.options.into_iter().try_for_each(|option| vm.offer(option))?;
    speech.lines.into_iter().for_each(|line| vm.emit(line));
    Ok(Value::int(0).into())
}

/// The options that a format adds, with `…` for each value.
fn options_in(format: &str) -> Vec<String> {
    let mut speech = Speech::default();
    for piece in Format::read(format).iter().flat_map(Format::pieces) {
        match *piece {
            Piece::Text(text) => speech.write(text),
            Piece::Field(_) => speech.write("…"),
            Piece::Colour(_) => {}
            Piece::OpenOption => speech.option = Some(String::new()),
            Piece::CloseOption => speech.options.extend(speech.option.take()),
        }
    }
    speech.options
}

fn convert(vm: &Vm, field: Field, value: Value) -> VmResult<String> {
    match field.style {
        Style::Text => Ok(field.text(&vm.text(value))),
        _ if value.is_int() => Ok(field.number(value.as_int())),
        _ => Err(Fault::new(format!("the format wants a whole number, but is given {}", vm.preview(value, 40)))
            .help("`%s` shows a string")),
    }
}
