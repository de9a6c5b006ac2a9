//! From instructions to steps, by running them on phrases in place of values. Only jumps between statements are left.

use super::file::{Damage, Instruction, Operand};
use super::opcodes::{Action, Register};
use super::phrase::{self, Kind, Phrase};
use crate::lang::torque::lexer;

pub struct Step {
    /// The address of its first instruction.
    pub address: u32,
    pub kind: StepKind,
}

pub enum StepKind {
    Effect(String),
    Return(Option<String>),
    /// Jumps if the test's truth is `when`.
    Branch {
        test: Phrase,
        when: bool,
        target: u32,
    },
    Jump(u32),
    Function {
        header: String,
        package: Option<String>,
        end: u32,
    },
}

/// An `&&`, `||` or `?:` that waits for its last operand, which ends at `end`.
struct Pending {
    end: u32,
    register: Register,
    left: Left,
}

enum Left {
    Logic(Phrase, &'static str),
    Conditional(Phrase, Phrase),
}

struct Object {
    so_far: Phrase,
    has_body: bool,
    is_child: bool,
}

#[derive(Default)]
struct Machine {
    steps: Vec<Step>,
    /// Where the step now being read began.
    start: u32,
    integers: Vec<Phrase>,
    floats: Vec<Phrase>,
    text: Option<Phrase>,
    /// The saved texts, each with the operator that would join it to the next.
    saved: Vec<(Phrase, &'static str)>,
    frames: Vec<Vec<Phrase>>,
    /// The selected variable, object or field. Using it takes it, so no expression is written out twice.
    selected: Option<Phrase>,
    objects: Vec<Object>,
    pending: Vec<Pending>,
    /// How many integers and floats there were at each branch that may yet turn out to be a `?`.
    heights: Vec<[usize; 2]>,
}

const UNBALANCED: &str = "its stacks do not balance";

pub fn read(code: &[Instruction], end: u32) -> Result<Vec<Step>, Damage> {
    let (mut machine, mut rest) = (Machine::default(), code);
    while let Some(first) = rest.first() {
        let taken = machine.finish_pending(first.address).and_then(|()| machine.run(rest, end));
        rest = &rest[taken.map_err(|cause| format!("{cause}, at address {}", first.address))?..];
    }
    machine.is_idle().then_some(machine.steps).ok_or(UNBALANCED.into())
}

impl Machine {
    /// Gives how many instructions it has taken.
    fn run(&mut self, code: &[Instruction], end: u32) -> Result<usize, Damage> {
        let (instruction, next) = (&code[0], code.get(1).map_or(end, |next| next.address));
        let ahead = |distance: usize| code.get(distance).map(|later| later.opcode.action);
        match instruction.opcode.action {
            Action::Function => self.add_statement(function(instruction)?, next)?,
            Action::Return => {
                let value = self.text.take().map(|value| value.into_value().text);
                self.add_statement(StepKind::Return(value), next)?;
            }
            Action::Discard(from) => self.discard(from, next)?,
            Action::Branch(from, when) => {
                let test = self.pop(from)?.into_value();
                self.heights.push([self.integers.len(), self.floats.len()]);
                self.add(StepKind::Branch { test, when, target: instruction.number(0) }, next);
            }
            Action::Jump => self.jump(instruction.number(0), next)?,
            Action::ShortCircuit(symbol) => {
                let left = Left::Logic(self.pop(Register::Integer)?, symbol);
                self.pending.push(Pending { end: instruction.number(0), register: Register::Integer, left });
            }
            Action::Load(from)
                if let (Some(Action::Binary(_, to, symbol)), Some(Action::Save(_))) = (ahead(1), ahead(2)) =>
            {
                let assignment = Phrase::assignment(self.selection()?, symbol, self.pop(from)?)?;
                return self.push(to, assignment).map(|()| 3);
            }
            Action::CompareTexts => {
                let (right, (left, _)) = (self.pop(Register::Text)?, self.saved.pop().ok_or(UNBALANCED)?);
                let is_negated = matches!(ahead(1), Some(Action::Unary(Register::Integer, _, "!")))
                    && self.pending.last().is_none_or(|pending| pending.end != next);
                self.integers.push(Phrase::binary(left, if is_negated { "!$=" } else { "$=" }, right)?);
                return Ok(1 + usize::from(is_negated));
            }
            Action::CreateObject | Action::AddObject | Action::EndObject => self.object(instruction)?,
            _ => self.value(instruction)?,
        }
        Ok(1)
    }

    fn value(&mut self, instruction: &Instruction) -> Result<(), Damage> {
        let (to, value) = match instruction.opcode.action {
            Action::Binary(from, to, symbol) => (to, Phrase::binary(self.pop(from)?, symbol, self.pop(from)?)?),
            Action::Unary(from, to, symbol) => (to, Phrase::unary(symbol, self.pop(from)?)?),
            Action::Convert(from, to) => (to, self.pop(from)?),
            Action::Load(to) => (to, self.selection()?.of_kind(Kind::Plain)),
            Action::Save(from) => {
                let (target, value) = (self.selection()?, self.pop(from)?);
                let is_text = from == Register::Text && instruction.opcode.name.starts_with("SAVEVAR");
                (from, Phrase::assignment(target, "", if is_text { value.into_text() } else { value })?)
            }
            Action::Literal(to) => match instruction.operands[0] {
                Operand::Float(number) => (to, Phrase::number(number)),
                Operand::Number(large) if large > i32::MAX as u32 => {
                    (to, Phrase::atom(format!("{large:#x}"), Kind::Plain))
                }
                Operand::Number(number) => (to, Phrase::number(number.into())),
                _ => (to, Phrase::string(instruction.text(0))),
            },
            Action::Tagged => (
                Register::Text,
                Phrase::atom(format!("'{}'", lexer::escape_all(instruction.text(0), &['\''])), Kind::Plain),
            ),
            Action::Word => (Register::Text, Phrase::word(instruction.text(0))),
            Action::Call => (Register::Text, call(instruction, self.frames.pop().ok_or(UNBALANCED)?)?),
            Action::Join => {
                let (right, (left, symbol)) = (self.pop(Register::Text)?, self.saved.pop().ok_or(UNBALANCED)?);
                let joined = match (left.kind, symbol) {
                    (_, ",") => left.into_value().then(", ").and(right, "")?.of_kind(Kind::Plain),
                    (Kind::Array, "@") => left.then("[").of_kind(Kind::Element).and(right, "]")?,
                    _ => Phrase::binary(left, symbol, right)?,
                };
                (Register::Text, joined)
            }
            Action::Restore => (Register::Text, self.saved.pop().ok_or(UNBALANCED)?.0),
            _ => return self.prepare(instruction),
        };
        self.push(to, value)
    }

    /// The instructions that leave no value.
    fn prepare(&mut self, instruction: &Instruction) -> Result<(), Damage> {
        let action = instruction.opcode.action;
        self.selected = Some(match action {
            Action::SelectVariable => Phrase::atom(phrase::variable(instruction.text(0))?, Kind::Plain),
            Action::SelectElement => Some(self.pop(Register::Text)?)
                .filter(|name| name.kind == Kind::Element)
                .ok_or("it has an array with no name")?,
            Action::SelectObject => self.pop(Register::Text)?.into_head().then(".").of_kind(Kind::Plain),
            Action::SelectNewObject => Phrase::atom(String::new(), Kind::Slot),
            Action::SelectField => self.selection()?.then(&phrase::name(instruction.text(0))?),
            Action::IndexField => self.selection()?.then("[").and(self.pop(Register::Text)?, "]")?,
            Action::Frame => {
                self.frames.push(Vec::new());
                return Ok(());
            }
            Action::Argument => {
                let value = self.pop(Register::Text)?;
                return self.frames.last_mut().map(|frame| frame.push(value)).ok_or(UNBALANCED.into());
            }
            _ => {
                let symbol = match char::from_u32(instruction.number(0)) {
                    _ if action == Action::NextIndex => ",",
                    Some('\0') => "@",
                    Some(' ') => "SPC",
                    Some('\t') => "TAB",
                    Some('\n') => "NL",
                    _ => return Err("it joins texts as no operator does".into()),
                };
                return self.pop(Register::Text).map(|text| self.saved.push((text, symbol)));
            }
        });
        Ok(())
    }

    fn object(&mut self, instruction: &Instruction) -> Result<(), Damage> {
        match instruction.opcode.action {
            Action::CreateObject => {
                let so_far = object_head(instruction, self.frames.pop().ok_or(UNBALANCED)?)?;
                self.objects.push(Object { so_far, has_body: false, is_child: false });
            }
            Action::AddObject if instruction.number(0) == 0 => {
                self.objects.last_mut().ok_or(UNBALANCED)?.is_child = true
            }
            // Pops the placeholder that was pushed for the object's id.
            Action::AddObject => drop(self.pop(Register::Integer)?),
            _ => {
                let Object { so_far, has_body, is_child } = self.objects.pop().ok_or(UNBALANCED)?;
                let whole = so_far.then(if has_body { "\n}" } else { "" });
                return if is_child { self.add_to_object(whole) } else { self.push(Register::Integer, whole) };
            }
        }
        Ok(())
    }

    fn add_to_object(&mut self, line: Phrase) -> Result<(), Damage> {
        let outer = self.objects.pop().ok_or(UNBALANCED)?;
        let so_far = outer.so_far.then(if outer.has_body { "" } else { " {" }).and_line(line)?;
        self.objects.push(Object { so_far, has_body: true, ..outer });
        Ok(())
    }

    fn discard(&mut self, from: Register, next: u32) -> Result<(), Damage> {
        let value = self.pop(from)?.into_value();
        match value.kind {
            Kind::Slot => self.add_to_object(value),
            Kind::Effect => self.add_statement(StepKind::Effect(value.text), next),
            // Only the head of a `for` can hold such an expression.
            _ => self.add_statement(StepKind::Effect(format!("%unused = {}", value.text)), next),
        }
    }

    /// A jump that leaves a value on a stack is the `:` of a `?:`. Any other is a step.
    fn jump(&mut self, target: u32, next: u32) -> Result<(), Damage> {
        let [integers, floats] = self.heights.last().copied().unwrap_or_default();
        let grown = [
            (Register::Text, self.text.is_some()),
            (Register::Integer, self.integers.len() > integers),
            (Register::Float, self.floats.len() > floats),
        ];
        let Some((register, _)) = grown.into_iter().find(|(_, has_grown)| *has_grown) else {
            return self.add_statement(StepKind::Jump(target), next);
        };
        match self.steps.pop() {
            Some(Step { address, kind: StepKind::Branch { test, when: false, target: other } }) if other == next => {
                let left = Left::Conditional(test, self.pop(register)?);
                self.pending.push(Pending { end: target, register, left });
                self.heights.pop();
                self.start = address;
                Ok(())
            }
            _ => Err(UNBALANCED.into()),
        }
    }

    fn finish_pending(&mut self, address: u32) -> Result<(), Damage> {
        while let Some(Pending { register, left, .. }) = self.pending.pop_if(|pending| pending.end == address) {
            let whole = match (left, self.pop(register)?) {
                (Left::Logic(left, symbol), right) => Phrase::binary(left, symbol, right)?,
                (Left::Conditional(test, yes), no) => Phrase::conditional(test, yes, no)?,
            };
            self.push(register, whole)?;
        }
        Ok(())
    }

    fn add(&mut self, kind: StepKind, next: u32) {
        self.steps.push(Step { address: std::mem::replace(&mut self.start, next), kind });
    }

    fn add_statement(&mut self, kind: StepKind, next: u32) -> Result<(), Damage> {
        self.heights.clear();
        self.is_idle().then(|| self.add(kind, next)).ok_or(UNBALANCED.into())
    }

    fn is_idle(&self) -> bool {
        let held = self.integers.len() + self.floats.len() + self.saved.len() + self.frames.len();
        held + self.objects.len() + self.pending.len() == 0 && self.text.is_none()
    }

    fn selection(&mut self) -> Result<Phrase, Damage> {
        self.selected.take().ok_or("it uses a variable or a field that it has not named".into())
    }

    fn push(&mut self, to: Register, value: Phrase) -> Result<(), Damage> {
        match to {
            Register::Integer => self.integers.push(value),
            Register::Float => self.floats.push(value),
            Register::Text if self.text.is_some() => return Err(UNBALANCED.into()),
            Register::Text => self.text = Some(value),
        }
        Ok(())
    }

    fn pop(&mut self, from: Register) -> Result<Phrase, Damage> {
        let value = match from {
            Register::Integer => self.integers.pop(),
            Register::Float => self.floats.pop(),
            Register::Text => self.text.take(),
        };
        value.ok_or(UNBALANCED.into())
    }
}

/// `name` or `Namespace::name`, from an instruction's first two operands.
pub fn function_name(instruction: &Instruction) -> Result<String, Damage> {
    match instruction.text(1) {
        "" => phrase::name(instruction.text(0)),
        namespace => Ok(format!("{}::{}", phrase::name(namespace)?, phrase::name(instruction.text(0))?)),
    }
}

fn function(instruction: &Instruction) -> Result<StepKind, Damage> {
    const FIRST_PARAMETER: usize = 6;
    let parameter = |index| match instruction.text(index) {
        "" => Ok(format!("%unused{}", index - FIRST_PARAMETER + 1)),
        name => phrase::variable(name),
    };
    let parameters: Vec<_> = (FIRST_PARAMETER..instruction.operands.len()).map(parameter).collect::<Result<_, _>>()?;
    let package = Some(instruction.text(2)).filter(|name| !name.is_empty()).map(phrase::name).transpose()?;
    let header = format!("function {}({})", function_name(instruction)?, parameters.join(", "));
    Ok(StepKind::Function { header, package, end: instruction.number(4) })
}

fn call(instruction: &Instruction, arguments: Vec<Phrase>) -> Result<Phrase, Damage> {
    let (mut arguments, name) = (arguments.into_iter(), phrase::name(instruction.text(0))?);
    let callee = match instruction.number(2) {
        0 => Phrase::atom(function_name(instruction)?, Kind::Effect),
        1 => arguments.next().ok_or(UNBALANCED)?.into_head().then(".").then(&name).of_kind(Kind::Effect),
        _ => Phrase::atom(format!("Parent::{name}"), Kind::Effect),
    };
    callee.then("(").and_list(arguments, ")")
}

/// The frame has the class, the name, and any arguments.
fn object_head(instruction: &Instruction, frame: Vec<Phrase>) -> Result<Phrase, Damage> {
    let mut frame = frame.into_iter();
    let (class, name) = frame.next().zip(frame.next()).ok_or(UNBALANCED)?;
    let keyword = Phrase::atom(if instruction.number(1) == 0 { "new " } else { "datablock " }.into(), Kind::Effect);
    let mut head = match phrase::name(&class.text) {
        Ok(word) => keyword.then(&word).then("("),
        Err(_) => keyword.then("(").and(class, ")(")?,
    };
    if name.text != "\"\"" {
        head = head.and(name, "")?;
    }
    if !instruction.text(0).is_empty() {
        head = head.then(" : ").then(&phrase::name(instruction.text(0))?);
    }
    head.then(if frame.len() > 0 { ", " } else { "" }).and_list(frame, ")")
}
