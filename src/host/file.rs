//! The host file, which says what the absent game would answer.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Spanned, Value};

use crate::bytecode::Scalar;
use crate::compile::{GameFunction, GameInfo};
use crate::source::{Diagnostic, Error, ErrorKind, Result, SourceFile};
use crate::vm::Datum;

#[derive(Clone, Default)]
pub struct HostFile {
    pub source: Option<Rc<SourceFile>>,
    pub(super) variables: Vec<HostVariable>,
    pub(super) functions: Vec<HostFunction>,
}

#[derive(Clone)]
pub(super) struct HostVariable {
    pub name: String,
    pub name_span: Range<usize>,
    pub value: Datum,
    pub span: Range<usize>,
}

#[derive(Clone)]
pub(super) struct HostFunction {
    pub name: String,
    pub reply: Reply,
    declared: Option<Declared>,
}

#[derive(Clone)]
pub(super) enum Reply {
    /// One for each call; the last repeats.
    Each(Vec<Datum>),
    Eval {
        params: Vec<String>,
        expression: String,
        span: Range<usize>,
    },
    Ask,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    version: Option<Spanned<u32>>,
    #[serde(default)]
    variables: IndexMap<Spanned<String>, Spanned<Value>>,
    #[serde(default)]
    functions: IndexMap<Spanned<String>, WrittenFunction>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `returns`, `each`, `eval` or `ask`")]
struct WrittenFunction {
    returns: Option<Value>,
    each: Option<Vec<Value>>,
    #[serde(default)]
    params: Vec<String>,
    eval: Option<Spanned<String>>,
    #[serde(default)]
    ask: bool,
    #[serde(rename = "type")]
    declared: Option<Declared>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Declared {
    Int,
    #[serde(alias = "number")]
    Float,
    Bool,
    #[serde(alias = "str")]
    String,
    Void,
}

impl HostFile {
    /// A file that names no version is of this one.
    const VERSION: u32 = 1;

    pub fn parse(source: Rc<SourceFile>) -> Result<Self> {
        let refuse = |span: Range<usize>, message: &str| Diagnostic::error(message).at(&source, span);
        let written: Written = toml::from_str(source.text()).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let at_sigil = source.text().get(span.start..).is_some_and(|rest| rest.starts_with('$'));
            let help = at_sigil.then(|| "a `$` needs quotes around its name, as in `\"$gold\" = 10`".into());
            Error::from(refuse(span, &format!("bad host file: {}", error.message()))).maybe_help(help)
        })?;
        if let Some(version) = written.version.filter(|version| *version.get_ref() != Self::VERSION) {
            let message = format!("this scriptdbg reads host files of version {}", Self::VERSION);
            return Err(refuse(version.span(), &message).into());
        }
        let (mut functions, mut faults) = (Vec::new(), Vec::new());
        for (name, entry) in written.functions {
            let declared = entry.declared;
            match entry.reply() {
                Ok(reply) => functions.push(HostFunction { name: name.into_inner(), reply, declared }),
                Err((fault, help)) => faults.push(refuse(name.span(), &format!("`{name}` {fault}")).help(help)),
            }
        }
        if !faults.is_empty() {
            return Err(Error::new(ErrorKind::Script, faults));
        }
        let variable = |(name, value): (Spanned<String>, Spanned<Value>)| HostVariable {
            name_span: name.span(),
            name: name.into_inner(),
            span: value.span(),
            value: datum(value.into_inner()),
        };
        Ok(Self { variables: written.variables.into_iter().map(variable).collect(), functions, source: Some(source) })
    }

    /// What a compiler may count on.
    pub fn game_info(&self) -> GameInfo {
        let function = |function: &HostFunction| GameFunction {
            name: function.name.clone(),
            result: function.result(),
            void: function.declared == Some(Declared::Void),
            answers: if let Reply::Each(values) = &function.reply { values.clone() } else { Vec::new() },
        };
        GameInfo {
            functions: self.functions.iter().map(function).collect(),
            variables: self.variables.iter().map(|variable| (variable.name.clone(), variable.value.clone())).collect(),
        }
    }

    pub(super) fn locate(&self, diagnostic: Diagnostic, span: Range<usize>) -> Diagnostic {
        match &self.source {
            Some(source) => diagnostic.at(source, span),
            None => diagnostic,
        }
    }
}

impl WrittenFunction {
    /// An `Err` is the fault, and what to do about it.
    fn reply(self) -> Result<Reply, (&'static str, &'static str)> {
        match (self.returns, self.each, self.eval, self.ask) {
            (Some(value), None, None, false) => Ok(Reply::Each(vec![datum(value)])),
            (None, Some(values), None, false) if values.is_empty() => {
                Err(("has an empty `each`", "list one answer for each call, as in `each = [3, 6, 1]`"))
            }
            (None, Some(values), None, false) => Ok(Reply::Each(values.into_iter().map(datum).collect())),
            (None, None, Some(eval), false) => {
                Ok(Reply::Eval { params: self.params, span: eval.span(), expression: eval.into_inner() })
            }
            (None, None, None, false) if self.declared == Some(Declared::Void) => Ok(Reply::Each(vec![Datum::Null])),
            (None, None, None, _) => Ok(Reply::Ask),
            _ => Err(("has more than one way to answer", "keep one of `returns`, `each`, `eval` and `ask`")),
        }
    }
}

impl HostFunction {
    fn result(&self) -> Option<Scalar> {
        let of = |datum: &Datum| match datum {
            Datum::Bool(_) => Some(Scalar::Bool),
            Datum::Int(_) => Some(Scalar::Int),
            Datum::Float(_) => Some(Scalar::Float),
            Datum::Text(_) => Some(Scalar::Str),
            _ => None,
        };
        let common = |a, b| match (a?, b?) {
            (Scalar::Int, Scalar::Float) | (Scalar::Float, Scalar::Int) => Some(Scalar::Float),
            (a, b) => (a == b).then_some(a),
        };
        match (self.declared, &self.reply) {
            (Some(Declared::Int), _) => Some(Scalar::Int),
            (Some(Declared::Float), _) => Some(Scalar::Float),
            (Some(Declared::Bool), _) => Some(Scalar::Bool),
            (Some(Declared::String), _) => Some(Scalar::Str),
            (None, Reply::Each(values)) => values.iter().map(of).reduce(common)?,
            _ => None,
        }
    }
}

/// No language has dates, so one is its text. The TOML parser has bounded the nesting.
fn datum(value: Value) -> Datum {
    match value {
        Value::Boolean(truth) => Datum::Bool(truth),
        Value::Integer(number) => Datum::Int(number),
        Value::Float(number) => Datum::Float(number),
        Value::String(text) => Datum::Text(text),
        Value::Datetime(moment) => Datum::Text(moment.to_string()),
        Value::Array(items) => Datum::List(items.into_iter().map(datum).collect()),
        Value::Table(table) => Datum::Map(table.into_iter().map(|(key, item)| (key, datum(item))).collect()),
    }
}
