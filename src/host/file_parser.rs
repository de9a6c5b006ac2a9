//! Reading a host file.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use globset::Glob;
use indexmap::IndexMap;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::{Spanned, Value};

use super::file::{
    Handler, HostFile, HostFunction, HostGame, HostTable, HostVariable, Nodes, Quoted, Reply, scalar_of,
};
use super::tables::setter_name;
use crate::bytecode::Scalar;
use crate::source::{Diagnostic, Error, ErrorKind, Result, SourceFile, did_you_mean};
use crate::vm::Datum;

/// The latest version, which is assumed where a file names none. It only adds keys to the first.
pub const VERSION: u32 = 2;

type Name = Spanned<String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    version: Option<Spanned<u32>>,
    variables: IndexMap<Name, Spanned<Value>>,
    functions: IndexMap<Name, WrittenFunction>,
    commands: IndexMap<Name, WrittenCommand>,
    tables: IndexMap<Name, WrittenTable>,
    game: Option<WrittenGame>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table with `returns`, `each`, `any`, `eval`, `ask` or `do`")]
struct WrittenFunction {
    returns: Option<Value>,
    each: Option<Vec<Value>>,
    any: Option<Vec<Value>>,
    params: Vec<String>,
    defaults: IndexMap<Name, Value>,
    eval: Option<Name>,
    r#do: Option<Spanned<Statements>>,
    ask: bool,
    r#type: Option<Declared>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table with `params` and `do`")]
struct WrittenCommand {
    params: Vec<String>,
    defaults: IndexMap<Name, Value>,
    r#do: Option<Spanned<Statements>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `default` and `entries`")]
struct WrittenTable {
    default: Spanned<Value>,
    #[serde(default)]
    entries: IndexMap<Name, Spanned<Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table with `starts`, `goals`, `when` or `sets`")]
struct WrittenGame {
    starts: Option<Vec<Name>>,
    goals: Vec<Name>,
    when: IndexMap<Name, Name>,
    sets: IndexMap<Name, Vec<Value>>,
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

enum Statements {
    One(String),
    Many(Vec<Name>),
}

/// Serde's untagged enums lose the places of what they hold.
impl<'de> Deserialize<'de> for Statements {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Statements;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a statement in quotes, or a list of them")
            }

            fn visit_str<E>(self, text: &str) -> Result<Statements, E> {
                Ok(Statements::One(text.into()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Statements, A::Error> {
                Vec::deserialize(serde::de::value::SeqAccessDeserializer::new(list)).map(Statements::Many)
            }
        }
        deserializer.deserialize_any(Either)
    }
}

impl HostFile {
    pub fn parse(source: Rc<SourceFile>) -> Result<Self> {
        let written: Written = toml::from_str(source.text()).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let at_sigil = source.text().get(span.start..).is_some_and(|rest| rest.starts_with('$'));
            let help = at_sigil.then(|| "a `$` needs quotes around its name, as in `\"$gold\" = 10`".into());
            let refusal = Diagnostic::error(format!("bad host file: {}", error.message()));
            Error::from(refusal.at(&source, span)).maybe_help(help)
        })?;
        let mut reader = Reader { source: &source, faults: Vec::new() };
        reader.check_version(&written);
        let mut file = Self { variables: variables(written.variables), ..Self::default() };
        for (name, table) in written.tables {
            if written.functions.contains_key(name.get_ref().as_str()) {
                reader.refuse(name.span(), format!("`{name}` is a function too"), "rename one of them");
            }
            reader.table(name, table, &mut file);
        }
        file.functions.extend(written.functions.into_iter().map(|(name, entry)| reader.function(name, entry).into()));
        file.commands.extend(written.commands.into_iter().map(|(name, entry)| reader.handler(name, entry).into()));
        file.game = written.game.map(|game| reader.game(game));
        if !reader.faults.is_empty() {
            return Err(Error::new(ErrorKind::Script, reader.faults));
        }
        Ok(Self { source: Some(source), ..file })
    }
}

struct Reader<'a> {
    source: &'a Rc<SourceFile>,
    faults: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn refuse(&mut self, span: Range<usize>, message: String, help: &str) {
        /// More errors than this would bury the first.
        const MOST: usize = 50;
        if self.faults.len() < MOST {
            self.faults.push(Diagnostic::error(message).at(self.source, span).help(help));
        }
    }

    fn check_version(&mut self, written: &Written) {
        let Some(version) = &written.version else { return };
        let is_new =
            |entry: &WrittenFunction| entry.any.is_some() || entry.r#do.is_some() || !entry.defaults.is_empty();
        let has_new_keys = written.functions.values().any(is_new)
            || !(written.commands.is_empty() && written.tables.is_empty() && written.game.is_none());
        match *version.get_ref() {
            1 if has_new_keys => {
                self.refuse(version.span(), "this file uses keys of version 2".into(), "write `version = 2`")
            }
            1..=VERSION => {}
            _ => {
                let message = format!("this scriptdbg reads host files of versions 1 to {VERSION}");
                self.refuse(version.span(), message, "use a newer scriptdbg");
            }
        }
    }

    fn table(&mut self, name: Name, WrittenTable { default, entries }: WrittenTable, file: &mut HostFile) {
        let (span, default, index) = (default.span(), datum(default.into_inner()), file.tables.len());
        let result = scalar_of(&default);
        if result.is_none() {
            self.refuse(span, format!("the table `{name}` cannot hold that"), "give a number, a text, true or false");
        }
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        if !name.get_ref().starts_with(char::is_alphabetic) || !name.get_ref().chars().all(is_word) {
            self.refuse(name.span(), format!("`{name}` cannot be called"), "name a table with letters, digits and `_`");
        }
        let name = name.into_inner();
        let function = |name, reply, result: Option<_>| {
            let handler = Handler { name, ..Handler::default() };
            Rc::new(HostFunction { handler, reply, result, is_void: result.is_none() })
        };
        file.functions.push(function(name.clone(), Reply::Entry(index), result));
        file.functions.push(function(setter_name(&name), Reply::Store(index), None));
        file.tables.push(HostTable { name, default, entries: variables(entries) });
    }

    fn function(&mut self, name: Name, written: WrittenFunction) -> HostFunction {
        let WrittenFunction { returns, each, any, params, defaults, eval, r#do, ask, r#type } = written;
        let list = |values: Vec<Value>| values.into_iter().map(datum).collect();
        let ways = [
            returns.map(|value| Reply::Each(vec![datum(value)])),
            each.map(|values| Reply::Each(list(values))),
            any.map(|values| Reply::Any(list(values))),
            eval.map(|expression| Reply::Eval(quoted(expression))),
            ask.then_some(Reply::Ask),
        ];
        let mut ways = ways.into_iter().flatten();
        let (way, another) = (ways.next(), ways.next());
        let fault = match &way {
            _ if another.is_some() => {
                Some(("has more than one way to answer", "keep one of `returns`, `each`, `any`, `eval` and `ask`"))
            }
            Some(Reply::Each(values)) if values.is_empty() => {
                Some(("has an empty `each`", "list one answer for each call, as in `each = [3, 6, 1]`"))
            }
            Some(Reply::Any(values)) if values.is_empty() => {
                Some(("has an empty `any`", "list what it may return, as in `any = [false, true]`"))
            }
            _ => None,
        };
        fault.into_iter().for_each(|(fault, help)| self.refuse(name.span(), format!("`{name}` {fault}"), help));
        let is_void = r#type.map_or(way.is_none() && r#do.is_some(), |declared| declared == Declared::Void);
        let reply = way.unwrap_or(if is_void { Reply::Each(vec![Datum::Null]) } else { Reply::Ask });
        let result = result_of(r#type, &reply);
        HostFunction { handler: self.handler(name, WrittenCommand { params, defaults, r#do }), reply, result, is_void }
    }

    fn handler(&mut self, name: Name, WrittenCommand { params, defaults, r#do }: WrittenCommand) -> Handler {
        let bare = |name: &str| name.trim_start_matches(['$', '%']).to_string();
        let mut params: Vec<_> = params.into_iter().map(|param| (param, None)).collect();
        let positions: IndexMap<_, _> = params.iter().enumerate().map(|(at, (param, _))| (bare(param), at)).collect();
        for (key, value) in defaults {
            match positions.get(&bare(key.get_ref())) {
                Some(&at) => params[at].1 = Some(datum(value)),
                None => {
                    let near = did_you_mean(key.get_ref(), positions.keys().map(String::as_str).take(100));
                    let help = near.unwrap_or("list it in `params`".into());
                    self.refuse(key.span(), format!("`{name}` has no parameter `{key}`"), &help);
                }
            }
        }
        let effects = r#do.map_or(Vec::new(), |written| match (written.span(), written.into_inner()) {
            (span, Statements::One(text)) => vec![Quoted { text, span }],
            (_, Statements::Many(each)) => each.into_iter().map(quoted).collect(),
        });
        let effects = effects.into_iter().filter(|effect| !effect.text.trim().is_empty()).collect();
        Handler { span: name.span(), name: name.into_inner(), params, effects }
    }

    fn game(&mut self, WrittenGame { starts, goals, when, sets }: WrittenGame) -> HostGame {
        let set = |(name, values): (Name, Vec<Value>)| (quoted(name), values.into_iter().map(datum).collect());
        HostGame {
            starts: starts.map(|starts| starts.into_iter().map(|name| self.nodes(name)).collect()),
            goals: goals.into_iter().map(|name| self.nodes(name)).collect(),
            when: when.into_iter().map(|(name, condition)| (self.nodes(name), quoted(condition))).collect(),
            sets: sets.into_iter().map(set).collect(),
        }
    }

    fn nodes(&mut self, name: Name) -> Nodes {
        /// A matcher takes memory that grows faster than its pattern.
        const LONGEST: usize = 200;
        let name = quoted(name);
        let mut pattern = None;
        if name.text.contains(['*', '?', '[', '{']) {
            match Glob::new(&name.text) {
                Ok(glob) if name.text.len() <= LONGEST => pattern = Some(glob.compile_matcher()),
                Ok(_) => self.refuse(name.span.clone(), format!("a pattern may have {LONGEST} bytes"), "list several"),
                Err(error) => self.refuse(name.span.clone(), error.to_string(), "write it as in `Street_*`"),
            }
        }
        Nodes { name, pattern }
    }
}

fn result_of(declared: Option<Declared>, reply: &Reply) -> Option<Scalar> {
    let common = |a, b| match (a?, b?) {
        (Scalar::Int, Scalar::Float) | (Scalar::Float, Scalar::Int) => Some(Scalar::Float),
        (a, b) => (a == b).then_some(a),
    };
    match (declared, reply) {
        (Some(Declared::Int), _) => Some(Scalar::Int),
        (Some(Declared::Float), _) => Some(Scalar::Float),
        (Some(Declared::Bool), _) => Some(Scalar::Bool),
        (Some(Declared::String), _) => Some(Scalar::Str),
        (None, Reply::Each(values) | Reply::Any(values)) => values.iter().map(scalar_of).reduce(common)?,
        _ => None,
    }
}

fn quoted(name: Name) -> Quoted {
    Quoted { span: name.span(), text: name.into_inner() }
}

fn variables(written: IndexMap<Name, Spanned<Value>>) -> Vec<HostVariable> {
    let variable = |(name, value): (Name, Spanned<Value>)| HostVariable {
        name: quoted(name),
        span: value.span(),
        value: datum(value.into_inner()),
    };
    written.into_iter().map(variable).collect()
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
