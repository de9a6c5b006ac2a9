//! How a program is compiled and started.

use std::rc::Rc;

use crate::lang::Saliency;
use crate::project::{Attachment, Recipe};
use crate::source::{Error, Result, SourceFile};
use crate::vm::{Datum, Settings};

/// How to compile a [`Program`](super::Program), and what its game provides. The defaults are those
/// of the command line.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    language: Option<String>,
    quirks: Vec<String>,
    locale: Option<String>,
    settings: Settings,
    functions: Vec<(String, Returns)>,
    variables: Vec<(String, Datum)>,
}

/// What a function of the game gives back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Returns {
    /// No value.
    Nothing,
    /// True or false.
    Bool,
    /// A whole number.
    Int,
    /// Any number.
    Float,
    /// A string.
    Text,
    /// Whatever the script needs, which is checked when it arrives.
    Any,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The language, as `--lang` names it. By default, the first file's ending tells.
    pub fn language(self, name: &str) -> Self {
        Self { language: Some(name.into()), ..self }
    }

    /// Compiles as an original toolchain does, as `--quirk` would.
    pub fn quirk(mut self, name: &str) -> Self {
        self.quirks.push(name.into());
        self
    }

    /// The translation of a Yarn project to show.
    pub fn locale(self, code: &str) -> Self {
        Self { locale: Some(code.into()), ..self }
    }

    /// The first node.
    pub fn start(mut self, node: &str) -> Self {
        self.settings.start = Some(node.into());
        self
    }

    /// Makes a run fail after this many instructions, so that an endless loop cannot hang the game.
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.settings.max_steps = Some(steps);
        self
    }

    /// Declares a function of the game. Typed languages check calls against it, and entity scripts
    /// and TorqueScript call no other.
    pub fn function(mut self, name: &str, returns: Returns) -> Self {
        self.functions.push((name.into(), returns));
        self
    }

    /// Gives a variable a value before anything runs.
    pub fn variable(mut self, name: &str, value: impl Into<Datum>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// What the game provides becomes a host file, so that a recording carries it to the debugger.
    pub(super) fn recipe(&self) -> Result<Recipe> {
        let refuse =
            |error: toml::ser::Error| Error::usage(format!("a variable cannot start with that value: {error}"));
        let variable =
            |(name, value): &(String, Datum)| Ok((name.clone(), toml::Value::try_from(value).map_err(refuse)?));
        let variables = self.variables.iter().map(variable).collect::<Result<toml::Table>>()?;
        let functions = self.functions.iter().map(|(name, returns)| (name.clone(), returns.entry().into()));
        let sections = [("variables".to_string(), variables), ("functions".to_string(), functions.collect())];
        let text = toml::Table::from_iter(sections.map(|(name, section)| (name, section.into()))).to_string();
        let mut settings = self.settings.clone();
        Saliency::default().put_in(&mut settings);
        Ok(Recipe {
            language: self.language.clone(),
            quirks: self.quirks.clone(),
            locale: self.locale.clone(),
            settings,
            host: Attachment::Given(Rc::new(SourceFile::new("(the game's options)", &text))),
            ..Recipe::default()
        })
    }
}

impl Returns {
    fn entry(self) -> toml::Table {
        let (key, value): (&str, toml::Value) = match self {
            Self::Nothing => ("type", "void".into()),
            Self::Bool => ("type", "bool".into()),
            Self::Int => ("type", "int".into()),
            Self::Float => ("type", "float".into()),
            Self::Text => ("type", "string".into()),
            Self::Any => ("ask", true.into()),
        };
        toml::Table::from_iter([(key.to_string(), value)])
    }
}
