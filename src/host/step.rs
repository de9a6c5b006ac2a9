//! One step of a route: how it is spelled, and the input that it stands for.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::assignments::outside_quotes;
use super::need::PICK;
use super::{Game, Input, Need};
use crate::source::{Error, Result, did_you_mean, shorten};
use crate::vm::{Datum, json_quote};

/// The help for an assignment that starts with `=`, whose name the shell has probably expanded.
pub(super) const EATEN: &str = "use single quotes, or the shell takes `$name` for its own";

/// Values are kept as they were spelled, since what a name means depends on the program.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Step {
    Start(String),
    Choose(usize),
    /// For the next call of a function, or the next pick.
    Answer {
        name: String,
        value: String,
    },
    Set {
        target: String,
        value: String,
    },
}

impl Step {
    /// None for what only a debugger does.
    pub fn of(input: &Input) -> Option<Self> {
        let spelled = |value: &Datum| serde_json::json!(value).to_string();
        Some(match input {
            Input::Choose { number, .. } => Self::Choose(*number),
            Input::Pick { number, .. } => Self::Answer { name: PICK.into(), value: number.to_string() },
            Input::Answer { function, value } => Self::Answer { name: function.clone(), value: spelled(value) },
            Input::Start { node } => Self::Start(node.clone()),
            Input::Set { name, value } => {
                let sigil = if is_function(name) { "$" } else { "" };
                Self::Set { target: format!("{sigil}{name}"), value: spelled(value) }
            }
            Input::Overrule { .. } | Input::Edit { .. } | Input::Jump { .. } | Input::RunOn {} => return None,
        })
    }

    /// Whether an input is this step's, or one that someone gave in its place.
    pub fn is_taken_by(&self, input: &Input, game: &Game) -> bool {
        match (self, Self::of(input)) {
            (Self::Answer { name, .. }, Some(Self::Answer { name: given, .. })) => {
                game.function_key(name) == game.function_key(&given)
            }
            (Self::Set { .. }, Some(Self::Set { .. })) => true,
            (_, given) => given.as_ref() == Some(self),
        }
    }

    pub fn input(&self, game: &mut Game, need: &Need) -> Result<Input> {
        let is_for = |name: &str| need.name().is_some_and(|own| game.function_key(own) == game.function_key(name));
        match (self, need) {
            (Self::Set { target, value }, _) => game.read_value(value).and_then(|value| game.set_input(target, value)),
            (Self::Start(node), Need::Start) => need.input(game, node.as_str().into()),
            (&Self::Choose(number), Need::Menu) => need.input(game, (number as i64).into()),
            (Self::Answer { name, value }, _) if is_for(name) => {
                game.read_value(value).and_then(|value| need.input(game, value))
            }
            _ => Err(self.out_of_turn(game, need)),
        }
    }

    /// Adds to an error that this step, the one after those that are `used`, does not fit.
    pub(super) fn misfit(&self, used: usize, mut error: Error) -> Error {
        let step = shorten(&self.to_string(), 60).to_string();
        for fault in error.diagnostics.iter_mut().take(1) {
            fault.message = format!("step {} of the route, `{step}`, does not fit: {}", used + 1, fault.message);
            fault.place = None;
        }
        error
    }

    fn out_of_turn(&self, game: &Game, need: &Need) -> Error {
        let (wanted, help) = match need {
            Need::Call(question) => (
                format!("the script wants the game's answer to `{}`", question.text),
                format!("put `{}={}` before this step, or answer it in a host file", question.name, question.example()),
            ),
            Need::Start if game.starts().is_empty() => ("the program has ended".into(), "remove the step".into()),
            Need::Start => {
                let example = &game.starts()[0];
                (
                    "the conversation has ended".into(),
                    format!("remove the step, or start another first, as in `@{example}`"),
                )
            }
            _ => {
                let options = game.vm.options().iter().zip(1..).filter(|(option, _)| option.available).take(9);
                let options =
                    options.map(|(option, number)| format!("{number} for \"{}\"", shorten(&option.label, 40)));
                let options = options.collect::<Vec<_>>().join(", ");
                ("a menu wants a choice".into(), format!("put one before this step: {options}"))
            }
        };
        let slip = match self {
            Self::Answer { name, .. } if name == PICK => Some("`pick` is for candidates that tie, and none did".into()),
            Self::Answer { name, .. } if game.variable(name).is_some() => Some(format!("to set it, write `${name}=`")),
            Self::Answer { name, .. } => did_you_mean(name, game.vm.image().function_names())
                .filter(|_| game.vm.image().function(name).is_none())
                .or(Some(format!("`{name}` was not called since the step before"))),
            _ => None,
        };
        Error::script(wanted).help(slip.unwrap_or(help))
    }
}

/// Whether a route takes a name for a function's. Any other is a variable's.
fn is_function(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_') && !name.contains(['(', '['])
}

/// Splits at the first `=` outside quotes.
pub fn split_assignment(text: &str) -> Option<(&str, &str)> {
    let (at, _) = outside_quotes(text).find(|&(_, character)| character == '=')?;
    Some((text[..at].trim(), text[at + 1..].trim())).filter(|(target, _)| !target.is_empty())
}

impl FromStr for Step {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shown = shorten(text, 40);
        // A space after the text is inside a string exactly if that string is open.
        if outside_quotes(&format!("{text}  ")).last().is_none_or(|(at, _)| at <= text.len()) {
            return Err(format!("a quote in `{shown}` is never closed"));
        }
        match (text.strip_prefix('@').map(str::trim), split_assignment(text)) {
            (Some(node), None) if !node.is_empty() => {
                Ok(Self::Start(serde_json::from_str(node).unwrap_or(node.into())))
            }
            (_, Some((name, ""))) => {
                Err(format!("`{}` has no value; for an empty text, write `\"\"`", shorten(name, 40)))
            }
            (_, Some((name, value))) if is_function(name) => {
                Ok(Self::Answer { name: name.into(), value: value.into() })
            }
            (_, Some((target, value))) => Ok(Self::Set { target: target.into(), value: value.into() }),
            _ if text.starts_with('=') => Err(format!("`{shown}` has no name; {EATEN}")),
            _ => text.parse().map(Self::Choose).map_err(|_| {
                format!("`{shown}` is none of @Node, an option's number, function=VALUE, pick=N and $variable=VALUE")
            }),
        }
    }
}

impl TryFrom<String> for Step {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Step> for String {
    fn from(step: Step) -> Self {
        step.to_string()
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start(node)
                if node.chars().all(|c| c.is_alphanumeric() || "_.#-".contains(c)) && !node.is_empty() =>
            {
                write!(formatter, "@{node}")
            }
            Self::Start(node) => write!(formatter, "@{}", json_quote(node)),
            Self::Choose(number) => write!(formatter, "{number}"),
            Self::Answer { name, value } | Self::Set { target: name, value } => write!(formatter, "{name}={value}"),
        }
    }
}
