//! Visiting every expression or statement of a tree, each before its parts.

use super::tree::{Expression, Form, Function, Item, Link, Object, Statement, StatementKind};

pub type Visitor<'v, 'a> = &'v mut dyn FnMut(&'a Expression);

pub fn items<'a>(items: &'a [Item], visit: Visitor<'_, 'a>) {
    for item in items {
        match item {
            Item::Statement(statement) => statements(std::slice::from_ref(statement), visit),
            Item::Function(function) => statements(&function.body, visit),
            Item::Package { functions, .. } => functions.iter().for_each(|each| statements(&each.body, visit)),
        }
    }
}

/// The statements of a file that are in no function.
pub fn top_level(items: &[Item]) -> impl Iterator<Item = &Statement> {
    items.iter().filter_map(|item| if let Item::Statement(each) = item { Some(each) } else { None })
}

/// Each function, with the name of its package.
pub fn functions(items: &[Item]) -> impl Iterator<Item = (Option<&str>, &Function)> {
    items.iter().flat_map(|item| {
        let (package, functions) = match item {
            Item::Statement(_) => (None, &[][..]),
            Item::Function(function) => (None, std::slice::from_ref(function)),
            Item::Package { name, functions } => (Some(name.text.as_str()), &functions[..]),
        };
        functions.iter().map(move |function| (package, function))
    })
}

pub fn statements<'a>(list: &'a [Statement], visit: Visitor<'_, 'a>) {
    for statement in list {
        match &statement.kind {
            StatementKind::Expression(value) | StatementKind::Return(Some(value)) => expression(value, visit),
            StatementKind::If(branches, otherwise) => {
                branches.iter().for_each(|(condition, body)| branch([condition], body, visit));
                statements(otherwise, visit);
            }
            StatementKind::While(condition, body) | StatementKind::DoWhile(body, condition) => {
                branch([condition], body, visit);
            }
            StatementKind::For(each) => {
                branch([&each.start, &each.condition, &each.step].into_iter().flatten(), &each.body, visit);
            }
            StatementKind::Foreach(each) => branch([&each.source], &each.body, visit),
            StatementKind::Switch(switch) => {
                expression(&switch.subject, visit);
                switch.cases.iter().for_each(|(labels, body)| branch(labels, body, visit));
                statements(&switch.default, visit);
            }
            StatementKind::Break | StatementKind::Continue | StatementKind::Return(None) => {}
        }
    }
}

/// Shows `visit` each statement, and then those within it.
pub fn each_statement<'a>(list: &'a [Statement], visit: &mut dyn FnMut(&'a Statement)) {
    for statement in list {
        visit(statement);
        match &statement.kind {
            StatementKind::If(branches, otherwise) => {
                branches.iter().for_each(|(_, body)| each_statement(body, visit));
                each_statement(otherwise, visit);
            }
            StatementKind::While(_, body) | StatementKind::DoWhile(body, _) => each_statement(body, visit),
            StatementKind::For(each) => each_statement(&each.body, visit),
            StatementKind::Foreach(each) => each_statement(&each.body, visit),
            StatementKind::Switch(switch) => {
                switch.cases.iter().for_each(|(_, body)| each_statement(body, visit));
                each_statement(&switch.default, visit);
            }
            _ => {}
        }
    }
}

pub fn expression<'a>(whole: &'a Expression, visit: Visitor<'_, 'a>) {
    visit(whole);
    match &whole.form {
        Form::Number(_) | Form::Text(_) => {}
        Form::Variable(variable) => all(&variable.indices, visit),
        Form::Unary(_, operand) => expression(operand, visit),
        Form::Binary(first, rest) => all([&**first].into_iter().chain(rest.iter().map(|(_, each)| each)), visit),
        Form::Conditional(first, rest) => {
            all([&**first].into_iter().chain(rest.iter().flat_map(|(yes, no)| [yes, no])), visit);
        }
        Form::Assign(assign) => {
            all(assign.object.iter().chain(&assign.target.indices).chain([&assign.value]), visit);
        }
        Form::Call(_, arguments) => all(arguments, visit),
        Form::Access(first, links) => {
            expression(first, visit);
            for link in links {
                match link {
                    Link::Field(field) => all(&field.indices, visit),
                    Link::Method(_, arguments) => all(arguments, visit),
                    Link::Member { name, .. } => expression(name, visit),
                }
            }
        }
        Form::Object(declared) => object(declared, visit),
    }
}

fn object<'a>(declared: &'a Object, visit: Visitor<'_, 'a>) {
    all([&declared.class].into_iter().chain(&declared.name), visit);
    declared.slots.iter().for_each(|(field, value)| all(field.indices.iter().chain([value]), visit));
    declared.children.iter().for_each(|child| object(child, visit));
}

fn branch<'a>(heads: impl IntoIterator<Item = &'a Expression>, body: &'a [Statement], visit: Visitor<'_, 'a>) {
    all(heads, visit);
    statements(body, visit);
}

fn all<'a>(expressions: impl IntoIterator<Item = &'a Expression>, visit: Visitor<'_, 'a>) {
    expressions.into_iter().for_each(|each| expression(each, visit));
}

impl Expression {
    /// Whether the expression, or any within it, passes a test.
    pub fn contains(&self, is_kind: fn(&Form) -> bool) -> bool {
        let mut found = false;
        expression(self, &mut |part| found |= is_kind(&part.form));
        found
    }

    pub fn has_effect(&self) -> bool {
        self.contains(Form::has_effect)
    }
}
