//! Prints a story in a canonical form. That serves as its listing, and to tell whether a source is the same story.

use std::cell::Cell;

use super::stack::OPERATORS;
use crate::bytecode::Constant;
use crate::lang::syntax::MAX_NESTING;
use crate::lang::yarn::check::{Origin, Symbols};
use crate::lang::yarn::tree::{
    Condition, Declaration, Destination, Expression, Form, Line, Node, Operator, Part, Statement, StatementKind, Story,
};
use crate::source::Span;

/// How tightly all but a binary operator binds.
const TIGHTEST: u8 = 6;

/// One line of a listing.
pub struct Row<'t> {
    pub indent: usize,
    pub text: String,
    /// The spans in the story of the code that this row stands for.
    pub spans: Vec<Span>,
    /// The node, if this row is its `title:`.
    pub node: Option<&'t Node<'t>>,
    pub line: Option<&'t Line<'t>>,
    /// The row's condition, with its text.
    pub condition: Option<(&'t Condition<'t>, String)>,
}

/// The rows of a node, or of a smart variable.
pub type Block<'t> = Vec<Row<'t>>;

pub struct Printer<'t> {
    /// For a source: its smart variables and cases are written out, as the compiler does.
    symbols: Option<&'t Symbols<'t>>,
    /// How many more parts of smart variables may be written. They may loop, or double at each step.
    fuel: Cell<usize>,
    /// If false, a line is printed as only its values.
    has_words: bool,
    rows: Vec<Row<'t>>,
    indent: usize,
}

impl<'t> Printer<'t> {
    pub fn new(symbols: Option<&'t Symbols<'t>>, fuel: usize, has_words: bool) -> Self {
        Self { symbols, fuel: Cell::new(fuel), has_words, rows: Vec::new(), indent: 0 }
    }

    pub fn blocks(mut self, story: &'t Story<'t>) -> Vec<Block<'t>> {
        let mut blocks: Vec<_> = story.nodes.iter().map(|node| self.node(node)).collect();
        blocks.extend(
            story.declarations.iter().filter(|each| !each.value.is_constant()).map(|each| self.declaration(each)),
        );
        blocks
    }

    fn node(&mut self, node: &'t Node<'t>) -> Block<'t> {
        self.row(format!("title: {}", node.title.text.trim()), []).node = Some(node);
        for when in &node.when {
            let text = Some(self.condition(when)).filter(|text| text != "true").unwrap_or("always".into());
            self.row(format!("when: {text}"), [when.span]).condition = Some((when, text.clone()));
        }
        self.row("---".into(), []);
        self.statements(&node.body);
        self.row("===".into(), [node.end]);
        std::mem::take(&mut self.rows)
    }

    fn declaration(&mut self, Declaration { variable, value, .. }: &Declaration) -> Block<'t> {
        self.row(format!("<<declare {} = {}>>", variable.text, self.code(value)), [value.span]);
        std::mem::take(&mut self.rows)
    }

    fn row<const N: usize>(&mut self, text: String, spans: [Span; N]) -> &mut Row<'t> {
        self.rows.push_mut(Row {
            indent: self.indent,
            text,
            spans: spans.into(),
            node: None,
            line: None,
            condition: None,
        })
    }

    fn inner(&mut self, statements: &'t [Statement<'t>]) {
        self.indent += 1;
        self.statements(statements);
        self.indent -= 1;
    }

    fn statements(&mut self, statements: &'t [Statement<'t>]) {
        for &Statement { ref kind, span } in statements {
            let command = match kind {
                StatementKind::Line(line) => {
                    self.line("", line, span);
                    continue;
                }
                StatementKind::Menu(items) | StatementKind::LineGroup(items) => {
                    let first = self.rows.len();
                    for item in items {
                        self.line(if let StatementKind::Menu(_) = kind { "-> " } else { "=> " }, &item.line, item.span);
                        self.inner(&item.body);
                    }
                    self.rows[first].spans.push(span);
                    continue;
                }
                StatementKind::If { branches, otherwise } => {
                    self.branches(branches, otherwise);
                    continue;
                }
                StatementKind::Command(parts) => self.parts(parts, |text| text.into()),
                StatementKind::Set { variable, operator: None, value } => {
                    format!("set {} = {}", variable.text, self.code(value))
                }
                StatementKind::Set { variable, operator: Some(operator), value } => {
                    let (symbol, binds) = spelling(*operator);
                    format!("set {0} = {0} {symbol} {1}", variable.text, self.operand(value, binds + 1, 0))
                }
                StatementKind::Call(call) => format!("call {}", self.code(call)),
                StatementKind::Jump(node) => format!("jump {}", self.destination(node)),
                StatementKind::Detour(node) => format!("detour {}", self.destination(node)),
                StatementKind::Return => "return".into(),
                StatementKind::Stop => "stop".into(),
            };
            self.row(format!("<<{command}>>"), [span]);
        }
    }

    fn branches(&mut self, branches: &'t [(Condition<'t>, Vec<Statement<'t>>)], otherwise: &'t [Statement<'t>]) {
        for (position, (condition, body)) in branches.iter().enumerate() {
            let word = if condition.once { "" } else { ["if ", "elseif "][position.min(1)] };
            self.row(format!("<<{word}{}>>", self.condition(condition)), [condition.span]);
            self.inner(body);
        }
        if !otherwise.is_empty() {
            self.row("<<else>>".into(), []);
            self.inner(otherwise);
        }
        self.row(if branches[0].0.once { "<<endonce>>" } else { "<<endif>>" }.into(), []);
    }

    fn line(&mut self, arrow: &str, line: &'t Line<'t>, span: Span) {
        let words = |text: &str| if self.has_words { escape(text) } else { String::new() };
        let mut text = format!("{arrow}{}", self.parts(&line.parts, words));
        let condition = line.condition.as_deref().map(|condition| (condition, self.condition(condition)));
        if let Some((condition, test)) = &condition {
            text += &format!(" <<{}{test}>>", if condition.once { "" } else { "if " });
        }
        let row = self.row(text, [span]);
        (row.line, row.condition) = (Some(line), condition);
    }

    fn parts(&self, parts: &[Part], words: impl Fn(&str) -> String) -> String {
        let each = parts.iter().map(|part| match part {
            Part::Text(text) => words(text),
            Part::Value(value) => format!("{{{}}}", self.code(value)),
        });
        each.collect::<String>().trim().into()
    }

    fn destination(&self, node: &Destination) -> String {
        match node {
            Destination::Named(name) => name.text.into(),
            // Release 2 compiles a name as a string.
            Destination::Computed(name) => match self.code(name) {
                text if text.matches('"').count() == 2 && text.starts_with('"') && text.ends_with('"') => {
                    text.trim_matches('"').into()
                }
                code => format!("{{{code}}}"),
            },
        }
    }

    fn condition(&self, condition: &Condition) -> String {
        match (condition.once, condition.test.as_ref().map(|test| self.code(test))) {
            (true, Some(test)) => format!("once if {test}"),
            (true, None) => "once".into(),
            (false, test) => test.unwrap_or("true".into()),
        }
    }

    fn code(&self, expression: &Expression) -> String {
        self.operand(expression, 0, 0)
    }

    /// In parentheses, unless it binds at least so tightly. `inlined` is how deep it lies within a smart variable.
    fn operand(&self, expression: &Expression, least: u8, inlined: usize) -> String {
        if inlined > 0 && (inlined > MAX_NESTING || self.fuel.replace(self.fuel.get().saturating_sub(1)) == 0) {
            return "…".into();
        }
        let deeper = inlined + usize::from(inlined > 0);
        match &expression.form {
            Form::Variable(name) => {
                match self.symbols.and_then(|symbols| symbols.variables.get(name)).map(|known| known.origin) {
                    Some(Origin::Smart(value)) => self.operand(value, least, inlined + 1),
                    _ => name.to_string(),
                }
            }
            Form::Call(name, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(|argument| self.operand(argument, 0, deeper)).collect();
                format!("{name}({})", arguments.join(", "))
            }
            Form::Not(inner) => format!("not {}", self.operand(inner, TIGHTEST, deeper)),
            Form::Negate(inner) => format!("-{}", self.operand(inner, TIGHTEST, deeper)),
            Form::Parentheses(inner) => self.operand(inner, least, deeper),
            Form::Chain(chain) => {
                let mut so_far = spelling(chain.rest[0].0).1;
                let (mut text, mut opened) = (self.operand(&chain.first, so_far, deeper), 0);
                for (operator, right) in &chain.rest {
                    let (symbol, binds) = spelling(*operator);
                    let close = usize::from(std::mem::replace(&mut so_far, binds) < binds);
                    opened += close;
                    text += &format!("{} {symbol} {}", ")".repeat(close), self.operand(right, binds + 1, deeper));
                }
                let close = usize::from(so_far < least);
                ["(".repeat(opened + close), text, ")".repeat(close)].concat()
            }
            Form::Number(number) => number.to_string(),
            Form::Bool(truth) => truth.to_string(),
            // The compiler takes every quote off the end, even one that is escaped.
            Form::Text(text) => format!("\"{}\"", text.trim_end_matches('"')),
            Form::Case(..) | Form::Broken => match self.symbols.and_then(|symbols| symbols.constant(expression)) {
                Some(Constant::Single(number)) => number.to_string(),
                Some(Constant::Str(text)) => format!("\"{text}\""),
                _ => "…".into(),
            },
        }
    }
}

fn spelling(operator: Operator) -> (&'static str, u8) {
    OPERATORS.iter().find(|(_, known, ..)| *known == operator).map_or(("?", 1), |&(.., symbol, binds)| (symbol, binds))
}

fn escape(text: &str) -> String {
    text.replace('#', "\\#").replace('{', "\\{").replace("<<", "\\<\\<").replace("//", "\\/\\/")
}
