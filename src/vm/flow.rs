//! Where instructions take their values from, and where they put them.

use std::ops::Range;

use super::image::{Area, Ref, Step};
use super::{Image, Location, Pc, RoutineId, Shortcut, Value, Vm};
use crate::bytecode::Opcode;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// By its height within the frame.
    Stack(usize),
    Place(Location),
    /// A constant within the instruction.
    Literal,
}

/// The data flow of one instruction. It leaves out which element or property is accessed, since only running it tells.
#[derive(Default)]
pub struct Flow {
    /// What its result is made of, or else what it stores, tests or passes on. Arguments are in order.
    pub inputs: Vec<(Cell, Value)>,
    /// Every variable among its operands, those that only say which element is meant included.
    pub variables: Vec<Location>,
    pub result: Option<Cell>,
    /// The heights of the stack that it removes from under the rest.
    pub removed: Range<usize>,
}

impl Vm {
    /// The data flow of the next instruction.
    pub fn flow(&self) -> Flow {
        let step = &self.image.steps[self.state.pc as usize];
        if step.base { self.base_flow(step) } else { self.extended_flow(step) }
    }

    fn base_flow(&self, step: &Step) -> Flow {
        let stack = &self.state.rest.arguments;
        let heights = self.operands_read().into_iter().filter_map(|depth| stack.len().checked_sub(depth + 1));
        let mut flow = Flow { inputs: heights.map(|at| (Cell::Stack(at), stack[at])).collect(), ..Flow::default() };
        flow.result = (step.opcode.effect() == "push").then_some(Cell::Stack(stack.len()));
        match step.opcode {
            Opcode::VariableLoad => {
                flow.variables.push(Location::Global(step.x));
                flow.inputs.push((Cell::Place(Location::Global(step.x)), self.state.globals[step.x as usize]));
            }
            Opcode::VariableSet | Opcode::NodeEntry => flow.result = Some(Cell::Place(Location::Global(step.x))),
            Opcode::ClearArguments => {
                let end = stack.len().saturating_sub(step.x as usize);
                flow.removed = if step.y == 255 { 0..end } else { end.saturating_sub(step.y as usize)..end };
            }
            _ if flow.inputs.is_empty() => flow.inputs.push((Cell::Literal, Value::NULL)),
            _ => {}
        }
        flow
    }

    fn extended_flow(&self, step: &Step) -> Flow {
        let has_result = step.opcode.has_result();
        let operands: Vec<_> = match step.opcode {
            Opcode::Idle => self.answer_cell().into_iter().collect(),
            _ => step.refs[usize::from(has_result)..].iter().filter_map(|it| self.cell_of(it)).collect(),
        };
        let place = |(cell, _): &(Cell, Value)| if let Cell::Place(place) = cell { Some(place.clone()) } else { None };
        let variables = operands.iter().filter_map(place).collect();
        let addresses = match step.opcode {
            Opcode::LoadElement | Opcode::StoreElement => 2,
            Opcode::LoadMember | Opcode::LoadMemberChecked | Opcode::LoadMemberNamed => 1,
            Opcode::StoreMember | Opcode::StoreMemberChecked | Opcode::StoreMemberNamed => 1,
            _ => 0,
        };
        let arguments = ((step.top - step.count) as usize..).map(Cell::Stack).zip(self.arguments(step).iter().copied());
        let result = self.cell_of(&step.refs[0]).filter(|_| has_result).map(|(cell, _)| cell);
        Flow {
            inputs: operands.into_iter().skip(addresses).chain(arguments).collect(),
            variables,
            result,
            removed: 0..0,
        }
    }

    /// The reply that an `idle` hands to the caller that it lets go on.
    fn answer_cell(&self) -> Option<(Cell, Value)> {
        let frame = self.replied_frame()?;
        let place = self.slot_location(frame, self.image.routine(self.state.frames[frame].routine).answer?);
        Some((Cell::Place(place.clone()), self.peek(&place)?))
    }

    fn cell_of(&self, operand: &Ref) -> Option<(Cell, Value)> {
        let place = match operand.area {
            Area::Temporary => {
                let held = self.state.stack.get((self.frame().base + operand.index) as usize)?;
                return Some((Cell::Stack(operand.index as usize), *held));
            }
            Area::Slot => self.slot_location(self.depth().checked_sub(1)?, operand.index),
            Area::Global => Location::Global(operand.index),
            Area::Property => Location::Property(self.identity(self.this()), operand.index),
            Area::Constant => return Some((Cell::Literal, self.image.constants[operand.index as usize])),
            Area::This => return Some((Cell::Literal, self.this())),
            Area::Other => return Some((Cell::Literal, self.frame().other)),
            Area::None | Area::Borrowed | Area::All | Area::AllOther => return None,
        };
        Some((Cell::Place(place.clone()), self.peek(&place).unwrap_or(Value::NULL)))
    }

    /// The strings among an instruction's operands.
    pub fn texts_in(&self, pc: Pc) -> impl Iterator<Item = &str> {
        let step = &self.image.steps[pc as usize];
        let constants = step.refs.iter().filter(|operand| operand.area == Area::Constant);
        let values = constants.map(|operand| self.image.constants[operand.index as usize]);
        let pushed = (step.opcode == Opcode::StaticString).then(|| Value::text(step.x));
        values.chain(pushed).filter(|value| value.is_str()).map(|text| self.str(text))
    }

    /// The variables that a routine compiled from the prompt would name, if it ran in `frame`.
    pub fn variables_in(&self, routine: RoutineId, frame: usize) -> Vec<Location> {
        let (code, this) = (self.image.routine(routine).code.clone(), self.state.frames[frame].this);
        let operands = code.clone().flat_map(|pc| &self.image.steps[pc as usize].refs);
        let own = operands.filter_map(|operand| match operand.area {
            Area::Borrowed => Some(self.slot_location(frame, operand.index)),
            Area::Property => Some(Location::Property(self.identity(this), operand.index)),
            _ => None,
        });
        own.chain(code.flat_map(|pc| self.image.globals_read(pc)).map(Location::Global)).collect()
    }
}

impl Image {
    pub fn globals_read(&self, pc: Pc) -> impl Iterator<Item = u32> {
        let step = &self.steps[pc as usize];
        let operands = step.refs.iter().skip(step.destination().is_some().into());
        let loaded = (step.opcode == Opcode::VariableLoad).then_some(step.x);
        operands.filter(|operand| operand.area == Area::Global).map(|operand| operand.index).chain(loaded)
    }

    /// The global that an instruction puts its result in.
    pub fn stored_global(&self, pc: Pc) -> Option<u32> {
        let step = &self.steps[pc as usize];
        let result = step.destination().filter(|result| result.area == Area::Global).map(|result| result.index);
        result.or(matches!(step.opcode, Opcode::VariableSet | Opcode::NodeEntry).then_some(step.x))
    }

    /// Whether an instruction may touch more than its operands say: an element, a property, or what a call does.
    pub fn is_indirect(&self, pc: Pc) -> bool {
        use Opcode::*;
        let step = &self.steps[pc as usize];
        match step.opcode {
            CallBuiltin => {
                !matches!(self.builtin(step.x).and_then(|it| it.shortcut), Some(Shortcut::Pure(_) | Shortcut::Join(_)))
            }
            FunctionReturn | FunctionNoReturn | Call | CallNamed | CallGame | Size | LoadElement | StoreElement => true,
            opcode => opcode as u8 >= Spawn as u8 && !step.base,
        }
    }

    /// Whether an instruction writes an element or a property.
    pub fn stores_part(&self, pc: Pc) -> bool {
        use Opcode::{StoreElement, StoreMember, StoreMemberChecked, StoreMemberNamed};
        let step = &self.steps[pc as usize];
        matches!(step.opcode, StoreElement | StoreMember | StoreMemberChecked | StoreMemberNamed)
            || step.destination().is_some_and(|result| result.area == Area::Property)
    }

    /// Whether an instruction may change what no watch sees, such as a clock, or which objects there are.
    pub fn has_unwatchable_effects(&self, pc: Pc) -> bool {
        use Opcode::{CallBuiltin, CallGame, FunctionNoReturn, FunctionReturn, Spawn};
        matches!(self.opcode(pc), CallBuiltin | CallGame | FunctionReturn | FunctionNoReturn | Spawn)
            && self.is_indirect(pc)
    }

    /// Whether an instruction depends on one particular call: it uses borrowed locals, `this` or `other`.
    pub fn uses_frame(&self, pc: Pc) -> bool {
        let is_own =
            |it: &Ref| matches!(it.area, Area::Borrowed | Area::Property | Area::This | Area::Other | Area::AllOther);
        self.steps[pc as usize].refs.iter().any(is_own)
    }

    /// Where the code of each argument of a call begins, if none of it jumps.
    pub fn argument_starts(&self, call: Pc) -> Vec<Pc> {
        let (step, mut pc) = (&self.steps[call as usize], call);
        let start = |height| {
            pc = (0..pc).rfind(|&pc| self.steps[pc as usize].top <= height).unwrap_or(0);
            pc
        };
        let mut starts: Vec<_> = (step.top - step.count..step.top).rev().map(start).collect();
        starts.reverse();
        starts
    }

    /// Whether an instruction calls a routine, or goes to it. A name that is bound as the script runs counts.
    pub fn leads_to(&self, pc: Pc, routine: RoutineId, is_its_name: impl Fn(&str) -> bool) -> bool {
        let step = &self.steps[pc as usize];
        match step.opcode {
            Opcode::Call => step.x == routine,
            Opcode::Send | Opcode::SendChecked => step.y == routine,
            Opcode::SendNamed => matches!(self.routine(routine).kind, crate::bytecode::RoutineKind::Method(script)
                if self.methods_by_name.get(&(script, step.x)) == Some(&routine)),
            Opcode::CallNamed => is_its_name(self.function_name(step.x)),
            _ => self.node_led_to(pc) == Some(routine),
        }
    }
}
