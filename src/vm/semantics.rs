//! What a language gives the VM: its library, and its rules for text and numbers.

use std::any::Any;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Chance, Fault, FunctionId, GameCall, Kind, LoadRequest, Query, RoutineId, Shortcut, Value, Vm, VmResult};
use crate::bytecode::{Scalar, Shape, Type};

pub trait Semantics: Any + Sync {
    fn builtins(&'static self) -> &'static [Builtin];

    /// Prints null, a bool or a number as the script's own output would.
    fn write_scalar(&self, scalar: Kind, out: &mut String);

    /// Spells null, a bool or a number as a literal.
    fn write_literal(&self, scalar: Kind, out: &mut String) {
        match scalar {
            Kind::Bool(value) => out.push_str(if value { "true" } else { "false" }),
            _ => self.write_scalar(scalar, out),
        }
    }

    /// Spells a string as a literal.
    fn quote(&self, text: &str) -> String {
        super::json_quote(text)
    }

    /// The number that a text converts to.
    fn number(&self, text: &str) -> f64 {
        text.trim().parse().ok().filter(|number: &f64| number.is_finite()).unwrap_or(0.0)
    }

    /// The truth of a text.
    fn is_true(&self, text: &str) -> bool {
        !text.is_empty()
    }

    fn scalar_name(&self, scalar: Scalar) -> &'static str;

    /// The type that the language has for a bool, a whole number or a fraction from the game.
    fn native(&self, scalar: Scalar) -> Scalar;

    /// Whether a value from the game must have the type wanted, where others would convert it.
    fn is_strict(&self) -> bool {
        false
    }

    /// Whether the names of globals and locals ignore ASCII case.
    fn folds_variables(&self) -> bool {
        false
    }

    /// Whether the names of functions ignore ASCII case.
    fn folds_functions(&self) -> bool {
        false
    }

    /// How deep calls may nest, unless the user says.
    fn max_depth(&self) -> usize {
        10_000
    }

    /// How many frames of the game are run, unless the user says.
    fn frames(&self) -> u32 {
        1
    }

    /// How many frames lie beneath a script's first call.
    fn outer_frames(&self) -> usize {
        1
    }

    /// The hash of fields that a value leads to, if it is the id or the name of an object.
    fn fields(&self, _vm: &Vm, _reference: Value) -> Option<Value> {
        None
    }

    /// Whether a text leads to the same object for as long as that lasts, or until [`Vm::forget_lookups`].
    fn is_name(&self, _text: &str) -> bool {
        false
    }

    /// Whether a field has a say in which methods its object has.
    fn picks_class(&self, _field: &str) -> bool {
        false
    }

    /// The value that a field stores when it is given a float. The fast path does not call this for a small whole
    /// number.
    fn field_value(&self, float: Value) -> Value {
        float
    }

    /// Whether a result that is only passed to this function counts as unused, so that no game is asked for it.
    fn ignores_argument(&self, _function: &str) -> bool {
        false
    }

    /// Serves a `call.named` whose name is that of no routine and no built-in.
    fn call_unbound(&self, vm: &mut Vm, function: FunctionId, _arguments: &[Value]) -> VmResult<Outcome> {
        Err(Fault::new(format!("there is no function `{}`", vm.image().function_name(function))))
    }
}

/// A function of a language's library, bound by name when a unit is linked.
#[derive(Clone, Copy)]
pub struct Builtin {
    pub name: &'static str,
    /// It is given at least this many arguments.
    pub least: usize,
    /// Tried first, and without leaving the fast loop.
    pub shortcut: Option<Shortcut>,
    /// Handles the cases that the shortcut declines. If it fails or waits for an input, it must not have changed
    /// anything, since it will run again.
    pub run: fn(&mut Vm, &[Value]) -> VmResult<Outcome>,
    pub meaning: Meaning,
}

impl Builtin {
    pub const fn new(name: &'static str, least: usize, run: fn(&mut Vm, &[Value]) -> VmResult<Outcome>) -> Self {
        Self { name, least, run, shortcut: None, meaning: Meaning::Unknown }
    }

    /// A built-in that is wholly a [`Shortcut::Pure`].
    pub const fn pure(name: &'static str, least: usize, query: Query) -> Self {
        Self::new(name, least, |_, _| Ok(Value::NULL.into())).with_shortcut(Shortcut::Pure(query))
    }

    /// A built-in that is wholly a [`Shortcut::Read`].
    pub const fn reading(name: &'static str, least: usize, query: Query) -> Self {
        Self::pure(name, least, query).with_shortcut(Shortcut::Read(query))
    }

    /// For the cases that its shortcut declines.
    pub const fn or_else(self, run: fn(&mut Vm, &[Value]) -> VmResult<Outcome>) -> Self {
        Self { run, ..self }
    }

    pub const fn meaning(self, meaning: Meaning) -> Self {
        Self { meaning, ..self }
    }

    pub const fn with_shortcut(self, shortcut: Shortcut) -> Self {
        Self { shortcut: Some(shortcut), ..self }
    }
}

/// What a built-in does, for static analysis.
#[derive(Clone, Copy)]
pub enum Meaning {
    /// Nothing can be proved of a program that calls it.
    Unknown,
    /// Its arguments decide its result, or that it fails.
    Pure,
    /// Pure, never fails, and never gives a smaller result for larger arguments.
    Monotone {
        is_whole: bool,
    },
    /// The remainder of whole numbers, with the sign of the first.
    Remainder,
    Draw,
    Line,
    /// Shows a line, and adds the options that this finds in its first argument.
    Say(fn(&str) -> Vec<String>),
    /// Gives a text that is only shown.
    Label,
    /// Sends the game a command, whose text is its first argument with `{0}` for the next, and so on.
    Command,
    /// Gives the index of a candidate, or -1. Each is `width` arguments, which begin with whether it passes, its
    /// complexity, and the name of the global that counts its picks.
    Pick {
        width: usize,
        ranking: fn(&Settings) -> Ranking,
    },
    /// The name of a node decides its [`Outcome`].
    Node,
    /// Reads the global that `counter` names for a node. No other built-in reads those.
    Visits {
        counter: fn(&str) -> String,
        is_test: bool,
    },
    /// Adds one to the counter of each node that waits for a call.
    Unwind {
        counter: fn(&str) -> String,
    },
}

/// Which of the candidates that pass is picked.
#[derive(Clone, Copy)]
pub struct Ranking {
    /// Prefer, above all, the candidate that was picked least often.
    pub by_picks: bool,
    pub by_complexity: bool,
    /// If not, the first wins a tie.
    pub is_random: bool,
}

/// What a built-in function asks the VM to do. Script code never runs on Rust's stack.
pub enum Outcome {
    Value(Value),
    /// Call a routine, whose result stands for ours.
    Call(RoutineId, Vec<Value>),
    /// Call a routine, drop its result, and run the same instruction again.
    CallThenRepeat(RoutineId, Vec<Value>),
    /// Leave every frame and start a routine.
    Transfer(RoutineId),
    Game(GameCall),
    /// See [`super::Output::Command`].
    Command {
        text: String,
        written: String,
    },
    Chance(Chance),
    Load(LoadRequest),
    End,
}

impl From<Value> for Outcome {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Value> for VmResult<Outcome> {
    fn from(value: Value) -> Self {
        Ok(value.into())
    }
}

/// State that a language keeps beside the heap. It is part of every snapshot, and copied on write.
pub trait World: Any {
    fn duplicate(&self) -> Rc<dyn World>;

    /// About how many items it has had to copy, or has gained, since an earlier one was duplicated.
    fn copied_since(&self, earlier: Option<&dyn World>) -> usize;

    /// Shows the collector every value that it holds.
    fn each_value(&self, _visit: &mut dyn FnMut(Value)) {}
}

/// What a run depends on, besides its program and its inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The first node, if not the usual one.
    pub start: Option<String>,
    pub seed: u64,
    pub max_steps: Option<u64>,
    pub max_depth: Option<usize>,
    pub max_memory: usize,
    /// Frames of a game that does not end. See [`Semantics::frames`].
    pub frames: Option<u32>,
    /// How far scheduled events are run on the virtual clock.
    pub until_ms: u64,
    /// What only one language reads, by the names of the options.
    #[serde(flatten)]
    pub language: BTreeMap<String, String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            start: None,
            seed: 0,
            max_steps: None,
            max_depth: None,
            max_memory: 1 << 30,
            frames: None,
            until_ms: 60_000,
            language: BTreeMap::new(),
        }
    }
}

impl Vm {
    pub fn type_name(&self, ty: Type) -> String {
        let element = match ty.scalar {
            Scalar::Script(script) => self.image.scripts.get(usize::from(script)).map_or("", |script| &script.name),
            scalar => self.semantics.scalar_name(scalar),
        };
        match ty.shape {
            Shape::One => element.into(),
            Shape::Array => format!("array {element}"),
            Shape::Fixed => format!("{element}[]"),
            Shape::Hash => format!("hash {element}"),
        }
    }
}
