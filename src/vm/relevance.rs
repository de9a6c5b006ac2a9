//! Which values of each global the code can tell apart.
//!
//! A story that loops through a hub and counts the rounds has endless states. But if it only asks
//! whether the count is over 2, then all counts over 2 are one.

use super::image::{Area, Ref, Step};
use super::{Image, Kind, Meaning, Pc, Value, visited_flag};
use crate::bytecode::{Opcode, Role};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Relevance {
    Unread,
    /// It is read only to be raised, or to be compared with constants up to this.
    UpTo(f64),
    Whole,
}

impl Relevance {
    /// One value for all those that the code cannot tell apart.
    #[inline]
    pub fn reduce(self, value: Value) -> Value {
        match self {
            Self::Unread => Value::NULL,
            Self::UpTo(most) if number(value).is_some_and(|number| number > most) => Value::float(f64::INFINITY),
            _ => value,
        }
    }
}

/// The relevance of each global.
pub(super) fn relevance(image: &Image) -> Vec<Relevance> {
    let is_base = image.steps.iter().all(|step| step.base);
    // A language's built-in functions may read what it keeps for itself.
    let least = |role| if role == Role::Hidden && !is_base { Relevance::Whole } else { Relevance::Unread };
    let mut found: Vec<_> = image.globals.iter().map(|global| least(global.role)).collect();
    let mut note = |global: u32, relevance: Relevance| {
        if let Some(known) = found.get_mut(global as usize).filter(|known| **known < relevance) {
            *known = relevance;
        }
    };
    let mut asks_for_any_node = false;
    for (pc, step) in image.steps.iter().enumerate() {
        match step.opcode {
            Opcode::VariableLoad => note(step.x, Relevance::Whole),
            Opcode::FunctionReturn if image.builtin(step.x).is_some() => match text_argument(image, pc) {
                Some(node) => {
                    image.global(&visited_flag(node)).into_iter().for_each(|flag| note(flag, Relevance::Whole))
                }
                None => asks_for_any_node = true,
            },
            _ => {
                asks_for_any_node |= matches!(image.meaning(pc as Pc), Some(Meaning::Visits { .. }));
                let read = step.refs.iter().skip(step.destination().is_some().into());
                read.filter(|operand| operand.area == Area::Global)
                    .for_each(|operand| note(operand.index, use_of(image, step, operand)));
            }
        }
    }
    let flags = (0..).zip(&image.globals).filter(|(_, global)| asks_for_any_node && global.role == Role::Counter);
    flags.for_each(|(flag, _)| note(flag, Relevance::Whole));
    found
}

/// The one argument of a base call, if the instruction before it gives that as a literal.
fn text_argument(image: &Image, call: usize) -> Option<&str> {
    let pushed = &image.steps[call.checked_sub(1)?];
    let is_it = pushed.opcode == Opcode::StaticString && *image.depth_lists[image.steps[call].y as usize] == [0];
    is_it.then(|| &*image.texts[pushed.x as usize])
}

fn use_of(image: &Image, step: &Step, global: &Ref) -> Relevance {
    let literal = step.refs.iter().find(|operand| operand.area == Area::Constant);
    let constant = literal.and_then(|operand| number(image.constants[operand.index as usize]));
    let writes_it = step.destination().is_some_and(|result| result.is_same_place(global));
    match (step.opcode, constant.filter(|_| step.refs.iter().all(|operand| !operand.converts))) {
        (Opcode::Sum, Some(0.0..)) if writes_it => Relevance::Unread,
        (Opcode::Compare | Opcode::Branch, Some(constant)) => Relevance::UpTo(constant),
        _ => Relevance::Whole,
    }
}

fn number(value: Value) -> Option<f64> {
    match value.kind() {
        Kind::Single(number) => Some(number.into()),
        _ => value.as_number(),
    }
}
