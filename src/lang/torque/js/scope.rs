//! Where a function keeps its locals, and the other names that its JavaScript needs.

use indexmap::IndexMap;

use super::literal::identifier;
use crate::lang::torque::tree::{Expression, Form, Function, Indexed, Item, Name, Statement};
use crate::lang::torque::walk;

pub struct Scope {
    /// The `Ns` of `Ns::f`, for `Parent::`.
    pub namespace: String,
    /// How many loops are open.
    pub loops: usize,
    /// Whether a local's name may be computed, so that they all live in the store `$l`.
    uses_store: bool,
    /// JavaScript's names for the locals, by their own in lower case.
    locals: IndexMap<String, String>,
    parameters: usize,
    temporaries: usize,
    most_temporaries: usize,
    labels: usize,
}

impl Scope {
    /// Each variable takes room on JavaScript's stack, which must hold the deepest recursion.
    const MOST_VARIABLES: usize = 64;

    pub fn of_file(items: &[Item]) -> Self {
        Self::new("", walk::top_level(items))
    }

    pub fn of_function(function: &Function) -> Self {
        Self::new(function.name.text.split_once("::").map_or("", |(namespace, _)| namespace), &function.body)
    }

    /// JavaScript's name for the next parameter, and whether that is the variable itself. If not, it must be stored.
    pub fn parameter(&mut self, name: &Name, position: usize) -> (String, bool) {
        if name.is_global() || self.locals.contains_key(&name.text.to_ascii_lowercase()) {
            return (format!("$argument{position}"), false);
        }
        self.parameters += 1;
        (self.local(name), !self.uses_store)
    }

    /// The JavaScript variable that a name stands for, unless it lives in a store.
    pub fn variable(&mut self, name: &Name) -> Option<String> {
        self.is_variable(name).then(|| self.local(name))
    }

    pub fn is_variable(&self, name: &Name) -> bool {
        !name.is_global() && !self.uses_store
    }

    /// A temporary variable, which is free again when the next statement starts.
    pub fn temporary(&mut self) -> String {
        self.temporaries += 1;
        self.most_temporaries = self.most_temporaries.max(self.temporaries);
        format!("${}", self.temporaries)
    }

    pub fn start_statement(&mut self) {
        self.temporaries = 0;
    }

    pub fn unique(&mut self, stem: &str) -> String {
        self.labels += 1;
        format!("${stem}{}", self.labels)
    }

    /// The line that declares all that was used.
    pub fn declaration(&self) -> Option<String> {
        let mut declared: Vec<_> = match self.uses_store {
            true => vec!["$l = $.locals()".into()],
            false => self.locals.values().skip(self.parameters).map(|name| format!("{name} = \"\"")).collect(),
        };
        declared.extend((1..=self.most_temporaries).map(|number| format!("${number}")));
        (!declared.is_empty()).then(|| format!("let {};", declared.join(", ")))
    }

    fn new<'a>(namespace: &str, body: impl IntoIterator<Item = &'a Statement>) -> Self {
        let (mut computed, mut names) = (false, rustc_hash::FxHashSet::default());
        for statement in body {
            walk::statements(std::slice::from_ref(statement), &mut |expression| {
                if let Some(local) = named_local(expression) {
                    computed |= !local.indices.is_empty();
                    names.insert(local.name.text.as_str());
                }
                computed |= may_take_token(expression);
            });
        }
        Self {
            namespace: namespace.into(),
            loops: 0,
            uses_store: computed || names.len() > Self::MOST_VARIABLES,
            locals: IndexMap::new(),
            parameters: 0,
            temporaries: 0,
            most_temporaries: 0,
            labels: 0,
        }
    }

    fn local(&mut self, name: &Name) -> String {
        self.locals.entry(name.text.to_ascii_lowercase()).or_insert_with(|| identifier(&name.text[1..])).clone()
    }
}

fn named_local(expression: &Expression) -> Option<&Indexed> {
    let variable = match &expression.form {
        Form::Variable(variable) => variable,
        Form::Assign(assignment) if assignment.object.is_none() => &assignment.target,
        _ => return None,
    };
    Some(variable).filter(|variable| !variable.name.is_global())
}

/// `nextToken` writes to a local that it is given the name of.
fn may_take_token(expression: &Expression) -> bool {
    let Form::Call(name, _) = &expression.form else { return false };
    let name = name.of_parent().unwrap_or(&name.text);
    name.eq_ignore_ascii_case("nextToken") || name.eq_ignore_ascii_case("call")
}
