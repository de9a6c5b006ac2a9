//! The host file, which says what the absent game would do. [`super::file_parser`] reads it.

use std::ops::Range;
use std::rc::Rc;

use globset::GlobMatcher;

use crate::bytecode::Scalar;
use crate::compile::{GameFunction, GameInfo};
use crate::source::{Diagnostic, SourceFile};
use crate::vm::Datum;

#[derive(Clone, Default)]
pub struct HostFile {
    pub source: Option<Rc<SourceFile>>,
    pub(super) variables: Vec<HostVariable>,
    /// Each table adds two functions here: its getter and its setter.
    pub(super) functions: Vec<Rc<HostFunction>>,
    pub(super) commands: Vec<Rc<Handler>>,
    pub(super) tables: Vec<HostTable>,
    pub(super) game: Option<HostGame>,
}

/// A name or a piece of code, with its place in the file.
#[derive(Clone)]
pub struct Quoted {
    pub text: String,
    pub span: Range<usize>,
}

#[derive(Clone)]
pub(super) struct HostVariable {
    pub name: Quoted,
    pub value: Datum,
    pub span: Range<usize>,
}

#[derive(Clone)]
pub(super) struct HostTable {
    pub name: String,
    pub default: Datum,
    pub entries: Vec<HostVariable>,
}

/// What functions and commands have in common.
#[derive(Default)]
pub struct Handler {
    pub name: String,
    pub span: Range<usize>,
    /// Each with its default, if it has one.
    pub params: Vec<(String, Option<Datum>)>,
    /// The statements of its `do`.
    pub effects: Vec<Quoted>,
}

pub struct HostFunction {
    pub handler: Handler,
    pub reply: Reply,
    pub result: Option<Scalar>,
    pub is_void: bool,
}

impl HostFunction {
    /// Whether a call of it can change what a later call gives.
    pub fn acts(&self) -> bool {
        !self.handler.effects.is_empty() || matches!(&self.reply, Reply::Each(values) if values.len() > 1)
    }
}

pub enum Reply {
    /// One for each call; the last repeats.
    Each(Vec<Datum>),
    /// The first, unless a route or a search says otherwise.
    Any(Vec<Datum>),
    Eval(Quoted),
    Ask,
    /// Reads the table with this index.
    Entry(usize),
    /// Writes it. Assignments to an entry are compiled as calls of this.
    Store(usize),
}

/// What the player can do between conversations.
#[derive(Clone)]
pub(super) struct HostGame {
    pub starts: Option<Vec<Nodes>>,
    pub goals: Vec<Nodes>,
    pub when: Vec<(Nodes, Quoted)>,
    pub sets: Vec<(Quoted, Vec<Datum>)>,
}

/// The name of a node, or a pattern for several.
#[derive(Clone)]
pub(super) struct Nodes {
    pub name: Quoted,
    pub pattern: Option<GlobMatcher>,
}

impl HostFile {
    /// With no first values for the script's variables.
    pub fn without_values(self) -> Self {
        Self { variables: Vec::new(), ..self }
    }

    /// What a compiler may count on.
    pub fn game_info(&self) -> GameInfo {
        let function = |function: &Rc<HostFunction>| GameFunction {
            name: function.handler.name.clone(),
            result: function.result,
            void: function.is_void,
            answers: match &function.reply {
                _ if !function.handler.effects.is_empty() => Vec::new(),
                Reply::Each(values) => values.clone(),
                Reply::Any(values) => values[..1].into(),
                _ => Vec::new(),
            },
        };
        let variable = |variable: &HostVariable| (variable.name.text.clone(), variable.value.clone());
        GameInfo {
            functions: self.functions.iter().map(function).collect(),
            variables: self.variables.iter().map(variable).collect(),
        }
    }

    /// Whether it says what the player can start.
    pub fn describes_game(&self) -> bool {
        self.game.is_some()
    }

    pub fn lists_starts(&self) -> bool {
        self.game.as_ref().is_some_and(|game| game.starts.is_some())
    }

    pub fn has_effects(&self) -> bool {
        self.handlers().any(|handler| !handler.effects.is_empty())
    }

    /// Whether a call of one of its functions can change what a later one gives.
    pub fn functions_act(&self) -> bool {
        self.functions.iter().any(|function| function.acts())
    }

    pub fn has_code(&self) -> bool {
        self.code().next().is_some()
    }

    pub(super) fn handlers(&self) -> impl Iterator<Item = &Handler> {
        self.functions.iter().map(|function| &function.handler).chain(self.commands.iter().map(|command| &**command))
    }

    /// All its code in the script's language.
    pub(super) fn code(&self) -> impl Iterator<Item = &Quoted> {
        let evals = self.functions.iter().filter_map(|function| match &function.reply {
            Reply::Eval(expression) => Some(expression),
            _ => None,
        });
        let conditions = self.game.iter().flat_map(|game| &game.when).map(|(_, condition)| condition);
        evals.chain(conditions).chain(self.handlers().flat_map(|handler| &handler.effects))
    }

    pub(super) fn locate(&self, diagnostic: Diagnostic, span: &Range<usize>) -> Diagnostic {
        match &self.source {
            Some(source) => diagnostic.at(source, span.clone()),
            None => diagnostic,
        }
    }
}

impl Nodes {
    pub fn matches(&self, node: &str) -> bool {
        self.name.text == node || self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(node))
    }
}

/// None for null and for collections.
pub(super) fn scalar_of(datum: &Datum) -> Option<Scalar> {
    match datum {
        Datum::Bool(_) => Some(Scalar::Bool),
        Datum::Int(_) => Some(Scalar::Int),
        Datum::Float(_) => Some(Scalar::Float),
        Datum::Text(_) => Some(Scalar::Str),
        _ => None,
    }
}
