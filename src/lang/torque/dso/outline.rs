//! A script reduced to what survives compiling, so that a source can be compared with a rebuilt listing.

use crate::lang::torque::tree::{
    Binary, Expression, Form, Indexed, Item, Link, Object, ObjectKind, Statement, StatementKind,
};
use crate::lang::torque::{numbers, walk};
use crate::source::Span;

#[derive(Default)]
pub struct Outline<'a> {
    source: &'a str,
    tokens: Vec<Token>,
    /// How many loops are open.
    loops: usize,
    /// Where each statement starts in the source.
    pub statements: Vec<u32>,
}

enum Token {
    /// Its case does not count.
    Word(String),
    Text(String),
    /// A parameter that is never used has no name.
    Any,
}

impl<'a> Outline<'a> {
    pub fn of(items: &[Item], source: &'a str) -> Self {
        let mut outline = Self { source, ..Self::default() };
        for item in items {
            if let Item::Statement(statement) = item {
                outline.statement(statement);
            }
            for (package, function) in walk::functions(std::slice::from_ref(item)) {
                outline.word(format!("function {package:?} {}", function.name.text));
                for name in function.parameters.iter().map(|parameter| &parameter.text) {
                    outline.tokens.push(if name.starts_with("%unused") {
                        Token::Any
                    } else {
                        Token::Word(name.clone())
                    });
                }
                outline.block(&function.body);
            }
        }
        outline
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let is_same = |pair| match pair {
            (&Token::Any, _) | (_, &Token::Any) => true,
            (Token::Text(a), Token::Text(b)) => a == b,
            (Token::Word(a) | Token::Text(a), Token::Word(b) | Token::Text(b)) => a.eq_ignore_ascii_case(b),
        };
        self.tokens.len() == other.tokens.len() && self.tokens.iter().zip(&other.tokens).all(is_same)
    }

    fn word(&mut self, text: impl Into<String>) {
        self.tokens.push(Token::Word(text.into()));
    }

    fn start(&mut self, span: Span, keyword: &str) {
        self.statements.push(span.start);
        self.word(keyword);
    }

    fn block(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
        self.word("}");
    }

    /// An `else if` is an `if` within an `else`, and a `switch` is those.
    fn branches<T>(
        &mut self,
        all: &[(T, Vec<Statement>)],
        otherwise: &[Statement],
        mut test: impl FnMut(&mut Self, &T),
    ) {
        for (condition, body) in all {
            test(self, condition);
            self.block(body);
        }
        self.block(otherwise);
        all.iter().skip(1).for_each(|_| self.word("}"));
    }

    fn statement(&mut self, Statement { span, kind }: &Statement) {
        match kind {
            StatementKind::Expression(expression) => self.effect(expression),
            StatementKind::If(all, otherwise) => {
                let mut first = Some(*span);
                self.branches(all, otherwise, |this, test| {
                    this.start(first.take().unwrap_or(test.span), "if");
                    this.number(test);
                });
            }
            StatementKind::Switch(switch) => self.branches(&switch.cases, &switch.default, |this, labels| {
                this.start(*span, "if");
                for label in labels {
                    let operator = if switch.textual { Binary::SameText } else { Binary::Equal };
                    this.binary(&switch.subject, [(operator, label)]);
                }
                labels.iter().skip(1).for_each(|_| this.word("Or"));
            }),
            StatementKind::While(test, body) => self.repeat(*span, Some(test), body, None),
            StatementKind::For(each) => {
                each.start.iter().for_each(|start| self.effect(start));
                self.repeat(*span, each.condition.as_ref(), &each.body, each.step.as_ref());
            }
            StatementKind::DoWhile(body, test) => {
                self.start(*span, "do");
                self.loop_body(body);
                self.word("}");
                self.number(test);
            }
            StatementKind::Foreach(_) => self.start(*span, "foreach"),
            // Outside a loop they compile to nothing.
            StatementKind::Break | StatementKind::Continue if self.loops == 0 => {}
            StatementKind::Break => self.start(*span, "break"),
            StatementKind::Continue => self.start(*span, "continue"),
            StatementKind::Return(value) => {
                self.start(*span, "return");
                value.iter().for_each(|value| self.expression(value));
            }
        }
    }

    fn effect(&mut self, expression: &Expression) {
        if expression.has_effect() {
            self.start(expression.span, ";");
            self.expression(expression);
        }
    }

    fn repeat(&mut self, span: Span, test: Option<&Expression>, body: &[Statement], step: Option<&Expression>) {
        self.start(span, "while");
        match test {
            Some(test) => self.number(test),
            None => self.word("1"),
        }
        self.loop_body(body);
        let step = step.filter(|step| step.has_effect());
        (step.is_some() && continues(body)).then(|| self.word("continued"));
        step.iter().for_each(|step| self.effect(step));
        self.word("}");
    }

    fn loop_body(&mut self, body: &[Statement]) {
        self.loops += 1;
        body.iter().for_each(|statement| self.statement(statement));
        self.loops -= 1;
    }

    /// The compiler has made a number of a literal that is read as one.
    fn number(&mut self, expression: &Expression) {
        match expression.literal_number() {
            Some(number) if number < 0.0 => {
                [spelled(-number), "Negate".into()].into_iter().for_each(|word| self.word(word))
            }
            Some(number) => self.word(spelled(number)),
            None => self.expression(expression),
        }
    }

    fn binary<'e>(&mut self, first: &Expression, rest: impl IntoIterator<Item = (Binary, &'e Expression)>) {
        for (index, (operator, right)) in rest.into_iter().enumerate() {
            let is_textual = matches!(operator, Binary::Join(_) | Binary::SameText | Binary::OtherText);
            for operand in (index == 0).then_some(first).into_iter().chain([right]) {
                if is_textual { self.expression(operand) } else { self.number(operand) }
            }
            match operator {
                Binary::OtherText => ["SameText", "Not"].into_iter().for_each(|word| self.word(word)),
                _ => self.word(format!("{operator:?}")),
            }
        }
    }

    fn expression(&mut self, expression: &Expression) {
        match &expression.form {
            Form::Number(number) => self.word(spelled(*number)),
            Form::Text(text) if self.source[expression.span.range()].contains(['"', '\'']) => {
                self.tokens.push(Token::Text(text.clone()))
            }
            Form::Text(word) => self.word(word),
            Form::Variable(variable) => self.indexed(variable),
            Form::Unary(operator, operand) => {
                self.number(operand);
                self.word(format!("{operator:?}"));
            }
            Form::Binary(first, rest) => {
                self.binary(first, rest.iter().map(|(operator, operand)| (*operator, operand)))
            }
            Form::Conditional(first, pairs) => {
                self.number(first);
                pairs.iter().for_each(|(yes, no)| self.list("?", [yes, no]));
            }
            Form::Assign(assignment) => {
                assignment.object.iter().for_each(|object| self.expression(object));
                self.indexed(&assignment.target);
                if assignment.operator.is_some() {
                    self.number(&assignment.value)
                } else {
                    self.expression(&assignment.value)
                }
                self.word(format!("= {:?}", assignment.operator));
            }
            Form::Call(name, arguments) => self.list(&name.text, arguments),
            Form::Access(first, links) => {
                self.expression(first);
                for link in links {
                    self.word(".");
                    match link {
                        Link::Field(field) => self.indexed(field),
                        Link::Method(name, arguments) => self.list(&format!("{}(", name.text), arguments),
                        Link::Member { name, .. } => self.list("->", [name]),
                    }
                }
            }
            Form::Object(object) => self.object(object),
        }
    }

    fn object(&mut self, object: &Object) {
        let name = object.name.iter().filter(|name| name.literal_text().as_deref() != Some(""));
        self.list(
            if object.kind == ObjectKind::New { "new" } else { "datablock" },
            [&object.class].into_iter().chain(name),
        );
        self.word(object.source.as_ref().map_or("", |source| &source.text));
        for (field, value) in &object.slots {
            self.indexed(field);
            self.expression(value);
        }
        object.children.iter().for_each(|child| self.object(child));
        self.word("}");
    }

    fn indexed(&mut self, Indexed { name, indices }: &Indexed) {
        self.list(&name.text, indices);
    }

    fn list<'e>(&mut self, head: &str, parts: impl IntoIterator<Item = &'e Expression>) {
        self.word(format!("({head}"));
        parts.into_iter().for_each(|part| self.expression(part));
        self.word(")");
    }
}

/// A number with only the digits that the compiler keeps when it turns one into text.
fn spelled(number: f64) -> String {
    numbers::text(number, None)
}

/// Whether a body has a `continue`. Counting those of inner loops does no harm, since both sides count them.
fn continues(body: &[Statement]) -> bool {
    let mut found = false;
    walk::each_statement(body, &mut |statement| found |= matches!(statement.kind, StatementKind::Continue));
    found
}
