//! The slow path for base code, whose values follow JavaScript's rules.

use std::cmp::Ordering;
use std::rc::Rc;

use super::image::Area;
use super::state::BaseMenu;
use super::{Choice, Event, Fault, GameCall, Kind, Outcome, Output, Pc, Value, Vm, VmResult};
use crate::bytecode::{Field, Opcode, Type};

/// Depths are one byte, so nothing deeper is ever read: only code that leaks values gets here.
const MAX_ARGUMENTS: usize = 1 << 24;

impl Vm {
    /// Runs one instruction, and gives the pc of the next.
    #[inline]
    pub(super) fn step_base(&mut self, opcode: Opcode, x: u32, y: u32) -> Result<Pc, Event> {
        let next = self.state.pc + 1;
        let pushed = match opcode {
            Opcode::VariableLoad => self.global(x),
            Opcode::StaticNull => Value::NULL,
            Opcode::StaticTrue => Value::bool(true),
            Opcode::StaticFalse => Value::bool(false),
            Opcode::StaticString => Value::text(x),
            Opcode::StaticFloat | Opcode::StaticInteger => self.image.constants[x as usize],
            Opcode::Not => Value::bool(!self.truth(self.argument(x))),
            Opcode::Add
            | Opcode::Subtract
            | Opcode::Multiply
            | Opcode::Divide
            | Opcode::Modulus
            | Opcode::Equal
            | Opcode::GreaterThan
            | Opcode::LessThan
            | Opcode::And
            | Opcode::Or
            | Opcode::Xor => self.base_binary(opcode, self.argument(x), self.argument(y))?,
            Opcode::VariableSet => {
                self.set_global(x, self.argument(0));
                return Ok(next);
            }
            Opcode::NodeEntry => {
                self.set_global(x, Value::bool(true));
                return Ok(next);
            }
            Opcode::Jump => return Ok(x),
            Opcode::JumpIfTrue | Opcode::JumpIfFalse => {
                let top = self.state.rest.arguments.pop().unwrap_or(Value::NULL);
                return Ok(if self.truth(top) == (opcode == Opcode::JumpIfTrue) { x } else { next });
            }
            Opcode::ClearArguments => {
                clear(&mut self.state.rest.arguments, x, y);
                return Ok(next);
            }
            _ => return self.step_base_event(opcode, x, y),
        };
        self.push_argument(pushed)?;
        Ok(next)
    }

    #[inline(never)]
    fn step_base_event(&mut self, opcode: Opcode, x: u32, y: u32) -> Result<Pc, Event> {
        let pc = self.state.pc;
        match opcode {
            Opcode::ShowText => self.show_text()?,
            Opcode::RunCommand => {
                let words: Vec<_> = self.state.rest.arguments.iter().map(|&word| self.text(word)).collect();
                let text = words.join(" ");
                if words.first().is_some_and(|name| self.awaits_game(name)) {
                    let quoted = |word: &String| format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""));
                    // The compiler has told texts from numbers already, but it takes a bare `true` for a text.
                    let is_text = |word: &String, value: &Value| {
                        value.is_str() && word.to_ascii_lowercase().parse::<bool>().is_err()
                    };
                    let arguments = words.iter().zip(&self.state.rest.arguments).skip(1);
                    let arguments =
                        arguments.map(|(word, value)| if is_text(word, value) { quoted(word) } else { word.clone() });
                    let words: Vec<_> = words.iter().take(1).cloned().chain(arguments).collect();
                    return Err(Event::Command(words.join(" ").into()));
                }
                self.emit(Output::Command { written: text.clone(), text });
            }
            Opcode::ShowDialogBlock => {
                self.state.rest.block = Some((pc + 1, Some(y).filter(|&speaker| speaker != u32::MAX)));
                return Ok(x);
            }
            Opcode::DialogBlockEnd => return Ok(self.end_block()?),
            Opcode::FunctionReturn | Opcode::FunctionNoReturn => {
                self.call_base(x, y, opcode == Opcode::FunctionReturn)?
            }
            Opcode::PushOption => {
                self.push_option(Choice::new(String::new(), pc, Some(pc + 1)))?;
                return Ok(x);
            }
            Opcode::RunOptions => return self.run_options(),
            Opcode::ClearOptionStack => clear(Rc::make_mut(&mut self.state.rest.options), x, y),
            Opcode::StopExecution if self.state.rest.menu.is_some() => return Err(unlabelled().into()),
            Opcode::StopExecution => return Ok(self.end()),
            _ => {}
        }
        Ok(pc + 1)
    }

    /// Reading below the bottom gives null: the original compiler's output relies on it.
    #[inline]
    fn argument(&self, depth: u32) -> Value {
        let arguments = &self.state.rest.arguments;
        arguments.get(arguments.len().wrapping_sub(depth as usize + 1)).copied().unwrap_or(Value::NULL)
    }

    #[inline]
    fn push_argument(&mut self, value: Value) -> VmResult<()> {
        if self.state.rest.arguments.len() >= MAX_ARGUMENTS {
            return Err(Fault::new(format!("the argument stack holds more than {MAX_ARGUMENTS} values")));
        }
        self.state.rest.arguments.push(value);
        Ok(())
    }

    #[inline]
    pub(super) fn base_binary(&mut self, opcode: Opcode, a: Value, b: Value) -> VmResult<Value> {
        let zero_for_null = |value| if value == Value::NULL { Value::float(0.0) } else { value };
        let (a, b) = (zero_for_null(a), zero_for_null(b));
        Ok(match opcode {
            Opcode::Add if a.is_str() || b.is_str() => self.join(a, b)?,
            Opcode::Add => Value::float(self.number(a) + self.number(b)),
            Opcode::Subtract => Value::float(self.number(a) - self.number(b)),
            Opcode::Multiply => Value::float(self.number(a) * self.number(b)),
            Opcode::Divide => Value::float(self.number(a) / self.number(b)),
            Opcode::Modulus => Value::float(self.number(a) % self.number(b)),
            Opcode::Equal => Value::bool(self.base_order(a, b) == Some(Ordering::Equal)),
            Opcode::GreaterThan => Value::bool(self.base_order(a, b) == Some(Ordering::Greater)),
            Opcode::LessThan => Value::bool(self.base_order(a, b) == Some(Ordering::Less)),
            _ => match (opcode, self.truth(a), self.truth(b)) {
                (Opcode::And, false, _) | (Opcode::Or, true, _) => a,
                (Opcode::Xor, first, second) if first || second => Value::bool(first != second),
                _ => b,
            },
        })
    }

    #[inline]
    fn base_order(&self, a: Value, b: Value) -> Option<Ordering> {
        if a.is_str() && b.is_str() {
            return Some(self.str(a).encode_utf16().cmp(self.str(b).encode_utf16()));
        }
        self.number(a).partial_cmp(&self.number(b))
    }

    fn show_text(&mut self) -> VmResult<()> {
        let mut text = String::new();
        for &part in self.state.rest.arguments.iter().filter(|part| part.kind() != Kind::Null) {
            self.write_text(part, &mut text);
            self.reserve_text(text.len())?;
        }
        let unit = &self.image.units[self.image.unit_at(self.state.pc) as usize].unit;
        let speaker = self
            .state
            .rest
            .block
            .and_then(|(_, speaker)| unit.dialogue.as_ref()?.characters.get(speaker? as usize).cloned());
        match self.state.rest.menu.as_mut().and_then(|menu| Rc::make_mut(&mut menu.choices).get_mut(menu.labelled)) {
            Some(choice) => {
                let gap = if choice.label.is_empty() { "" } else { " " };
                let speaker = speaker.map_or(String::new(), |speaker| format!("{speaker}: "));
                choice.label += &format!("{gap}{speaker}{text}");
            }
            None => self.emit(Output::Line { speaker, text, colours: Vec::new(), tags: None }),
        }
        Ok(())
    }

    fn end_block(&mut self) -> VmResult<Pc> {
        let rest = &mut self.state.rest;
        let (resume, _) = rest.block.take().ok_or_else(|| Fault::new("a dialogue block ends that was never shown"))?;
        let Some(menu) = &mut rest.menu else { return Ok(resume) };
        if let Some(choice) = Rc::make_mut(&mut menu.choices).get_mut(menu.labelled) {
            choice.target = Some(resume);
            choice.arguments = std::mem::take(&mut rest.arguments);
            menu.labelled += 1;
        }
        Ok(menu.choices.get(menu.labelled).and_then(|next| next.target).unwrap_or(menu.pc))
    }

    /// Runs twice for each menu: first to start the code that shows its labels, and then to take the player's choice.
    fn run_options(&mut self) -> Result<Pc, Event> {
        let (pc, rest) = (self.state.pc, &mut self.state.rest);
        let Some(menu) = &mut rest.menu else {
            let Some(first) = rest.options.first().and_then(|choice| choice.target) else { return Ok(pc + 1) };
            rest.menu = Some(BaseMenu { pc, choices: std::mem::take(&mut rest.options), labelled: 0 });
            rest.arguments.clear();
            return Ok(first);
        };
        if menu.labelled < menu.choices.len() {
            return Err(unlabelled().into());
        }
        let pick = self.take_pick()?;
        let choice = self.options()[pick].clone();
        self.state.rest.menu = None;
        self.state.rest.arguments = choice.arguments;
        Ok(choice.target.unwrap_or(pc + 1))
    }

    /// Takes the supplied choice and puts it on the transcript. If none fits, gives the event that asks for one.
    pub(super) fn take_pick(&mut self) -> Result<usize, Event> {
        let number = self.supplied.take().and_then(|given| given.number()).unwrap_or(0.0) as usize;
        self.options().get(number.wrapping_sub(1)).filter(|choice| choice.available).ok_or(Event::Menu)?;
        self.emit(Output::Choice { number });
        Ok(number - 1)
    }

    fn call_base(&mut self, function: u32, depths: u32, used: bool) -> Result<(), Event> {
        let arguments: Vec<_> =
            self.image.depth_lists[depths as usize].iter().map(|&depth| self.argument(depth.into())).collect();
        let result = match self.image.builtin(function) {
            Some(builtin) => match self.call_builtin(builtin, &arguments)? {
                Outcome::Value(result) => result,
                _ => Value::NULL,
            },
            None => {
                let name = self.image.function_name(function).into();
                self.call_game(GameCall { name, arguments, wanted: used.then_some(Type::VAR), if_missing: None })?
            }
        };
        if used {
            self.push_argument(result)?;
        }
        Ok(())
    }

    /// How far below the top each value is that the next instruction reads.
    pub fn operands_read(&self) -> Vec<usize> {
        let step = &self.image.steps[self.state.pc as usize];
        let (x, y) = (step.x as usize, step.y as usize);
        match step.opcode {
            _ if !step.base => {
                let popped = step.refs.iter().filter(|operand| operand.area == Area::Temporary).count();
                let pushes = step.opcode.has_result() && step.refs[0].area == Area::Temporary;
                (0..popped - usize::from(pushes) + step.count as usize).collect()
            }
            Opcode::ShowText | Opcode::RunCommand => (0..self.state.rest.arguments.len()).collect(),
            Opcode::JumpIfTrue | Opcode::JumpIfFalse | Opcode::VariableSet => vec![0],
            Opcode::FunctionReturn | Opcode::FunctionNoReturn => {
                self.image.depth_lists[y].iter().map(|&depth| depth.into()).collect()
            }
            Opcode::Not => vec![x],
            opcode if opcode.fields() == [Field::Depth; 2] => vec![x, y],
            _ => Vec::new(),
        }
    }
}

fn unlabelled() -> Fault {
    Fault::new("an option ends before it shows a label")
}

/// Removes up to `count` items from `depth` down; 255 means to the bottom.
#[inline]
pub fn clear<T>(stack: &mut Vec<T>, depth: u32, count: u32) {
    let end = stack.len().saturating_sub(depth as usize);
    let start = if count == 255 { 0 } else { end.saturating_sub(count as usize) };
    if depth == 0 {
        stack.truncate(start);
    } else {
        stack.drain(start..end);
    }
}
