//! Finds the variables that are read and never set.
//!
//! An index is joined to its name, so `%a[%i]` stands for every name that starts with `%a`.

use std::collections::BTreeSet;

use super::tree::{Expression, Form, Indexed, Item, Name, Statement, StatementKind};
use super::walk;
use crate::compile::{GameInfo, Problems, SET_OR_LIST, Suspects, Uses};

pub fn warn<'a>(files: impl Iterator<Item = &'a [Item]>, game: &GameInfo, problems: &mut Problems) {
    let mut globals = Scope::default();
    for items in files {
        let remedy = "set it first: the locals of functions and of other files are out of reach";
        locals(&[], walk::top_level(items), &mut globals).warn(Suspects::All, remedy, problems);
        for (_, function) in walk::functions(items) {
            let remedy = "set it in this function, or make it a parameter";
            locals(&function.parameters, &function.body, &mut globals).warn(Suspects::All, remedy, problems);
        }
    }
    let hosted: Vec<_> = game.variables.iter().map(|(name, _)| format!("${}", name.trim_start_matches('$'))).collect();
    globals.written.extend(hosted.iter().map(String::as_str));
    // The engine sets many globals, and so do files that were not given.
    globals.uses().warn(Suspects::Typos, SET_OR_LIST, problems);
}

/// The uses of the locals of a function, or of a file's top level. Those of globals are added to `globals`.
fn locals<'a>(parameters: &'a [Name], body: impl IntoIterator<Item = &'a Statement>, globals: &mut Scope<'a>) -> Uses {
    let mut finder = Finder { locals: Scope::default(), globals, evaluates_anything: false };
    parameters.iter().for_each(|name| finder.scope(name).written.push(&name.text));
    for statement in body {
        walk::each_statement(std::slice::from_ref(statement), &mut |statement| {
            if let StatementKind::Foreach(each) = &statement.kind {
                finder.scope(&each.variable).written.push(&each.variable.text);
            }
        });
        walk::statements(std::slice::from_ref(statement), &mut |expression| finder.expression(expression));
    }
    if finder.evaluates_anything { Uses::default() } else { finder.locals.uses() }
}

struct Finder<'a, 'g> {
    locals: Scope<'a>,
    globals: &'g mut Scope<'a>,
    /// It calls `eval` with code that is not written there.
    evaluates_anything: bool,
}

impl<'a> Finder<'a, '_> {
    fn scope(&mut self, name: &Name) -> &mut Scope<'a> {
        if name.is_global() { self.globals } else { &mut self.locals }
    }

    fn expression(&mut self, expression: &'a Expression) {
        match &expression.form {
            Form::Variable(variable) => self.scope(&variable.name).reads.push(variable),
            Form::Assign(assignment) if assignment.object.is_none() => {
                let Indexed { name, indices } = &assignment.target;
                self.scope(name).written.push(&name.text);
                self.scope(name).starts.extend((!indices.is_empty()).then(|| name.text.to_ascii_lowercase()));
            }
            Form::Call(name, arguments) => self.call(&name.text, arguments),
            // A control's `variable`, a `command` or a script that is written out may set it.
            Form::Text(text) => self.globals.starts.extend(names_in(text, '$')),
            _ => {}
        }
    }

    fn call(&mut self, function: &str, arguments: &'a [Expression]) {
        match (function.to_ascii_lowercase().as_str(), arguments) {
            ("eval", [code, ..]) => {
                let start = if let Form::Binary(first, _) = &code.form { first } else { code };
                self.evaluates_anything |= !matches!(start.form, Form::Text(_));
                walk::expression(code, &mut |part| {
                    if let Form::Text(text) = &part.form {
                        self.evaluates_anything |= text.ends_with('%');
                        self.locals.starts.extend(names_in(text, '%'));
                    }
                });
            }
            // The engine runs a saved GUI in its loader's locals, and the file puts its control in this one.
            ("exec", _) => drop(self.locals.starts.insert("%guicontent".into())),
            ("nexttoken", [_, name, ..]) => match name.literal_text() {
                Some(name) => {
                    let name = name.trim_start_matches(['$', '%']).to_ascii_lowercase();
                    self.locals.starts.insert(format!("%{name}"));
                    self.globals.starts.insert(format!("${name}"));
                }
                None => self.evaluates_anything = true,
            },
            _ => {}
        }
    }
}

#[derive(Default)]
struct Scope<'a> {
    reads: Vec<&'a Indexed>,
    written: Vec<&'a str>,
    /// Prefixes, in lower case. Any name that starts with one may be set.
    starts: BTreeSet<String>,
}

impl Scope<'_> {
    fn uses(&self) -> Uses {
        /// Each prefix of a name is looked up, which would be quadratic for a huge name.
        const LONGEST_START: usize = 200;
        let mut uses = Uses::ignoring_case();
        self.written.iter().for_each(|name| uses.write(name));
        let set: BTreeSet<_> =
            self.written.iter().map(|name| name.to_ascii_lowercase()).chain(self.starts.iter().cloned()).collect();
        for Indexed { name, indices } in &self.reads {
            let key = name.text.to_ascii_lowercase();
            let mut starts = (2..=key.len().min(LONGEST_START)).filter_map(|end| key.get(..end));
            let is_joined = starts.any(|start| self.starts.contains(start));
            let joins = !indices.is_empty() && set.range(key.clone()..).next().is_some_and(|set| set.starts_with(&key));
            if !is_joined && !joins {
                uses.read(&name.text, name.span);
            }
        }
        uses
    }
}

/// The variables that a text names, in lower case.
fn names_in(text: &str, sigil: char) -> impl Iterator<Item = String> {
    let names = text.split(sigil).skip(1);
    let names = names.filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric() && !"_:".contains(c)).next());
    names.filter(|name| !name.is_empty()).map(move |name| format!("{sigil}{}", name.to_ascii_lowercase()))
}
