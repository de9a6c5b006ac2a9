//! What a run waits for, and the inputs that meet it.

use super::{Game, Input};
use crate::bytecode::Type;
use crate::source::{Error, Result, plural};
use crate::vm::{Datum, Spread};

/// What a pick is called, where a call goes by the name of its function.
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
}

impl Need {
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
                None => refuse(format!("{} tie here", plural(labels.len(), "candidate"))),
            },
            Self::Call(question) | Self::Draw { question, .. } => {
                let aside = game.vm.begin_aside(0);
                let fits = game.vm.adopt(&value, question.wanted);
                game.vm.end_aside(aside, false);
                match fits {
                    Ok(_) => Ok(Input::Answer { function: question.name.clone(), value }),
                    Err(fault) => refuse(format!("that cannot answer `{}`: {}", question.name, fault.message())),
                }
            }
            Self::Start => refuse("the program has ended".into()),
        }
    }

    /// The inputs that a search tries here.
    pub fn alternatives(&self, game: &mut Game) -> Vec<Input> {
        let count = match self {
            Self::Menu => game.vm.options().len(),
            Self::Pick { labels, .. } => labels.len(),
            _ => 0,
        };
        (1..=count as i64).filter_map(|number| self.input(game, number.into()).ok()).collect()
    }
}
