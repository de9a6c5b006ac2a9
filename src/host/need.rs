//! What a run waits for, and the inputs that meet it.

use super::{Game, Input};
use crate::bytecode::Type;
use crate::source::{Error, Result, plural, shorten};
use crate::vm::{Datum, Spread};

/// The name of a pick in routes and in [`Asks::Named`], where a call has the name of its function.
pub const PICK: &str = "pick";

#[derive(Clone, Debug, PartialEq)]
pub enum Need {
    Menu,
    Call(Box<Question>),
    Draw {
        question: Box<Question>,
        spread: Spread,
        own: f64,
    },
    /// Among the candidates of a group that tie, counted from 1.
    Pick {
        labels: Vec<String>,
        is_random: bool,
        own: usize,
    },
    /// The conversation, or the program, has ended.
    Start,
}

/// A call whose result is needed.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub name: String,
    pub arguments: Vec<Datum>,
    /// The call as the language would write it.
    pub text: String,
    pub wanted: Type,
}

/// Which of the things that the seed or the host file would decide become a [`Need`].
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Asks {
    #[default]
    Nothing,
    /// The calls of one function, or the picks.
    Named(String),
    /// All that is left to the seed.
    Chance,
    /// All that is left to the seed, and the calls whose answers the host file leaves open.
    Open,
}

impl Need {
    /// What a route calls it, if its step has a name.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Call(question) | Self::Draw { question, .. } => Some(&question.name),
            Self::Pick { .. } => Some(PICK),
            Self::Menu | Self::Start => None,
        }
    }

    /// What the program would take by itself.
    pub fn own(&self) -> Option<Input> {
        match self {
            Self::Draw { question, own, .. } => {
                Some(Input::Answer { function: question.name.clone(), value: Datum::plain_number(*own) })
            }
            Self::Pick { labels, own, .. } => Some(Input::Pick { number: *own, text: labels[own - 1].clone() }),
            _ => None,
        }
    }

    /// The input that a value stands for here, if it fits.
    pub fn input(&self, game: &mut Game, value: Datum) -> Result<Input> {
        let number = if let Datum::Int(number @ 0..) = value { number as usize } else { 0 };
        let refuse = |message: String| Err(Error::script(message));
        match self {
            Self::Menu => match game.vm.options().get(number.wrapping_sub(1)) {
                _ if !game.vm.at_menu() => refuse("there is no menu to choose from here".into()),
                Some(option) if option.available => Ok(Input::Choose { number, text: option.label.clone() }),
                Some(option) => refuse(format!("cannot choose {number}: \"{}\" is unavailable", option.label)),
                None => refuse(format!(
                    "cannot choose {number}: the menu has {}",
                    plural(game.vm.options().len(), "option")
                )),
            },
            Self::Pick { labels, .. } => match labels.get(number.wrapping_sub(1)) {
                Some(label) => Ok(Input::Pick { number, text: label.clone() }),
                None => {
                    let listed = labels
                        .iter()
                        .zip(1..)
                        .take(9)
                        .map(|(label, at)| format!("{at} for \"{}\"", shorten(label, 40)));
                    let help = format!("pick {}", listed.collect::<Vec<_>>().join(", "));
                    Err(Error::script(format!("{} tie here", plural(labels.len(), "candidate"))).help(help))
                }
            },
            Self::Draw { question, spread, .. } if !value.number().is_some_and(|number| spread.holds(number)) => {
                let (first, last) = (spread.first, spread.last());
                refuse(match spread.step.abs() == 1.0 {
                    true => format!("`{}` gives {first} to {last}, in steps of 1", question.text),
                    false => format!("`{}` gives from {first} to under {}", question.text, spread.nth(spread.count)),
                })
            }
            Self::Draw { question, .. } => Ok(Input::Answer { function: question.name.clone(), value }),
            Self::Call(question) => {
                game.check_answer(&question.name, &value, question.wanted)?;
                Ok(Input::Answer { function: question.name.clone(), value })
            }
            Self::Start if let Datum::Text(node) = &value => game.start_input(node),
            Self::Start => refuse("the program has ended".into()),
        }
    }
}

impl Game {
    pub(super) fn check_answer(&mut self, function: &str, value: &Datum, wanted: Type) -> Result<()> {
        let transaction = self.vm.begin_transaction(0);
        let fits = self.vm.adopt(value, wanted);
        self.vm.end_transaction(transaction, false);
        fits.map(drop).map_err(|fault| Error::script(format!("that cannot answer `{function}`: {}", fault.message())))
    }
}
