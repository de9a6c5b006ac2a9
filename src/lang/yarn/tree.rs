//! A story as it was written.

use std::borrow::Cow;
use std::ops::Range;

use crate::bytecode::{Opcode, Test};
use crate::lang::syntax::{Chain, Token};
use crate::source::Span;

/// A stretch of source, with its place.
#[derive(Clone, Copy, Debug)]
pub struct Slice<'a> {
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Slice<'a> {
    pub fn whole(text: &'a str, file: u32) -> Self {
        Self { text, span: Span::new(file, 0, text.len()) }
    }

    pub fn part(self, range: Range<usize>) -> Self {
        let start = self.span.start as usize;
        Self { span: Span::new(self.span.file, start + range.start, start + range.end), text: &self.text[range] }
    }

    pub fn after(self, length: usize) -> Self {
        self.part(length..self.text.len())
    }

    pub fn trim_start(self) -> Self {
        self.after(self.text.len() - self.text.trim_start().len())
    }

    pub fn trim(self) -> Self {
        self.part(0..self.text.trim_end().len()).trim_start()
    }

    /// Takes off the first line, and gives it without its ending.
    pub fn take_line(&mut self) -> Option<Self> {
        let end = self.text.find('\n').or((!self.text.is_empty()).then_some(self.text.len()))?;
        let line = self.part(0..end);
        *self = self.after(self.text.len().min(end + 1));
        Some(line)
    }
}

impl<'a> From<Token<'a>> for Slice<'a> {
    fn from(token: Token<'a>) -> Self {
        Self { text: token.text, span: token.span }
    }
}

/// Declarations and enums hold for the whole program, wherever they stand, so they are kept apart.
#[derive(Default)]
pub struct Story<'a> {
    pub nodes: Vec<Node<'a>>,
    pub declarations: Vec<Declaration<'a>>,
    pub enums: Vec<EnumDefinition<'a>>,
    /// The titles of the empty nodes that were left out and were in no group.
    pub empty_nodes: Vec<Slice<'a>>,
}

pub struct Node<'a> {
    pub title: Slice<'a>,
    pub subtitle: Option<Slice<'a>>,
    /// Whether its visits are always counted, or never.
    pub tracking: Option<bool>,
    pub when: Vec<Condition<'a>>,
    pub body: Vec<Statement<'a>>,
    /// The `===`.
    pub end: Span,
}

pub struct Declaration<'a> {
    pub variable: Slice<'a>,
    pub value: Expression<'a>,
    pub type_name: Option<Slice<'a>>,
}

pub struct EnumDefinition<'a> {
    pub name: Slice<'a>,
    /// Each with its raw value.
    pub cases: Vec<(Slice<'a>, Option<Expression<'a>>)>,
}

pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub span: Span,
}

pub enum StatementKind<'a> {
    Line(Line<'a>),
    Command(Vec<Part<'a>>),
    Set {
        variable: Slice<'a>,
        operator: Option<Operator>,
        value: Expression<'a>,
    },
    Call(Expression<'a>),
    Jump(Destination<'a>),
    Detour(Destination<'a>),
    Return,
    Stop,
    /// An `<<if>>` or a `<<once>>`.
    If {
        branches: Vec<(Condition<'a>, Vec<Statement<'a>>)>,
        otherwise: Vec<Statement<'a>>,
    },
    Menu(Vec<Alternative<'a>>),
    LineGroup(Vec<Alternative<'a>>),
}

pub enum Destination<'a> {
    Named(Slice<'a>),
    Computed(Expression<'a>),
}

pub struct Line<'a> {
    pub parts: Vec<Part<'a>>,
    /// Its text, trimmed, as it was written.
    pub source: Slice<'a>,
    pub condition: Option<Box<Condition<'a>>>,
    /// What follows `#line:` or `#shadow:`.
    pub id: Option<Slice<'a>>,
    pub is_shadow: bool,
    /// All but its `#line:`, without their `#`.
    pub tags: Vec<&'a str>,
    /// In a compiled program, where every line has an id of its own.
    pub compiled_id: Option<&'a str>,
}

impl Line<'_> {
    /// The line's id as the game spells it. None if the writer gave none, since the game's then depends on the path
    /// that it compiled.
    pub fn own_id(&self) -> Option<String> {
        let written = || self.id.filter(|_| !self.is_shadow).map(|id| format!("line:{}", id.text));
        self.compiled_id.map(String::from).or_else(written)
    }
}

pub enum Part<'a> {
    Text(Cow<'a, str>),
    Value(Expression<'a>),
}

impl<'a> Part<'a> {
    /// Puts values in the places of `{0}`, `{1}` and so on. Once a placeholder is missing, the remaining values go at
    /// the end.
    pub fn interleave(mut text: &'a str, values: Vec<Expression<'a>>) -> Vec<Self> {
        let mut parts = Vec::new();
        for (index, value) in values.into_iter().enumerate() {
            let (before, after) = text.split_once(&format!("{{{index}}}")).unzip();
            parts.extend([Self::Text(before.map_or_else(|| format!("{text} ").into(), Cow::from)), Self::Value(value)]);
            text = after.unwrap_or_default();
        }
        parts.push(Self::Text(text.into()));
        parts
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn value(&self) -> Option<&Expression<'a>> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

/// An option, or an item of a line group.
pub struct Alternative<'a> {
    pub line: Line<'a>,
    pub body: Vec<Statement<'a>>,
    pub span: Span,
}

/// `if e`, `once`, `once if e`, or with neither part, `always`.
#[derive(Default)]
pub struct Condition<'a> {
    pub once: bool,
    pub test: Option<Expression<'a>>,
    /// As the debugger quotes it.
    pub text: &'a str,
    pub span: Span,
    /// In a compiled program: the id that its `once` is saved under.
    pub once_id: Option<&'a str>,
    /// In a compiled program: its complexity, which the test no longer tells once smart variables are written out.
    pub score: Option<i32>,
}

impl Condition<'_> {
    /// How specific the condition is, which saliency ranks by.
    pub fn complexity(&self) -> i32 {
        let mut score = usize::from(self.once) + usize::from(self.test.is_some());
        self.test.iter().for_each(|test| {
            test.walk(&mut |part| {
                if let Form::Chain(chain) = &part.form {
                    score += chain.rest.iter().filter(|(operator, _)| matches!(operator, Operator::Logic(_))).count();
                }
            })
        });
        self.score.unwrap_or(score as i32)
    }
}

pub struct Expression<'a> {
    pub form: Form<'a>,
    pub span: Span,
}

pub enum Form<'a> {
    Number(f32),
    Bool(bool),
    Text(&'a str),
    Variable(&'a str),
    /// `Enum.Case`, or `.Case`.
    Case(Option<&'a str>, &'a str),
    Call(&'a str, Vec<Expression<'a>>),
    Not(Box<Expression<'a>>),
    Negate(Box<Expression<'a>>),
    Parentheses(Box<Expression<'a>>),
    Chain(Chain<Operator, Expression<'a>>),
    /// It did not parse, which has been reported.
    Broken,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    /// `-`, `*` or `/`.
    Arithmetic(Opcode),
    Remainder,
    Order(Test),
    Equality(Test),
    Logic(Opcode),
}

impl<'a> Expression<'a> {
    /// Shows `visit` this expression and all those within it.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        match &self.form {
            Form::Call(_, arguments) => arguments.iter().for_each(|argument| argument.walk(visit)),
            Form::Not(inner) | Form::Negate(inner) | Form::Parentheses(inner) => inner.walk(visit),
            Form::Chain(chain) => {
                chain.first.walk(visit);
                chain.rest.iter().for_each(|(_, operand)| operand.walk(visit));
            }
            _ => {}
        }
    }

    /// A variable that is declared as anything else is a smart one.
    pub fn is_constant(&self) -> bool {
        matches!(self.form, Form::Number(_) | Form::Bool(_) | Form::Text(_) | Form::Case(..) | Form::Broken)
    }
}

impl<'a> Story<'a> {
    /// Every line, option and item of a line group.
    pub fn lines(&self) -> Vec<&Line<'a>> {
        let mut lines = Vec::new();
        for node in &self.nodes {
            walk(&node.body, &mut |statement| match &statement.kind {
                StatementKind::Line(line) => lines.push(line),
                StatementKind::Menu(items) | StatementKind::LineGroup(items) => {
                    lines.extend(items.iter().map(|item| &item.line));
                }
                _ => {}
            });
        }
        lines.sort_by_key(|line| (line.source.span.file, line.source.span.start));
        lines
    }

    /// Visits the conditions of headers, lines, options and items, which the debugger quotes.
    pub fn each_condition(&mut self, visit: &mut impl FnMut(&mut Condition<'a>)) {
        fn within<'a>(statements: &mut [Statement<'a>], visit: &mut impl FnMut(&mut Condition<'a>)) {
            for statement in statements {
                match &mut statement.kind {
                    StatementKind::Line(line) => line.condition.as_deref_mut().into_iter().for_each(&mut *visit),
                    StatementKind::If { branches, otherwise } => {
                        branches.iter_mut().for_each(|(_, body)| within(body, visit));
                        within(otherwise, visit);
                    }
                    StatementKind::Menu(items) | StatementKind::LineGroup(items) => {
                        for item in items {
                            item.line.condition.as_deref_mut().into_iter().for_each(&mut *visit);
                            within(&mut item.body, visit);
                        }
                    }
                    _ => {}
                }
            }
        }
        for node in &mut self.nodes {
            node.when.iter_mut().for_each(&mut *visit);
            within(&mut node.body, visit);
        }
    }
}

/// Shows `visit` each statement, and then those within it.
pub fn walk<'t, 'a>(statements: &'t [Statement<'a>], visit: &mut impl FnMut(&'t Statement<'a>)) {
    for statement in statements {
        visit(statement);
        match &statement.kind {
            StatementKind::If { branches, otherwise } => {
                branches.iter().for_each(|(_, body)| walk(body, visit));
                walk(otherwise, visit);
            }
            StatementKind::Menu(items) | StatementKind::LineGroup(items) => {
                items.iter().for_each(|item| walk(&item.body, visit));
            }
            _ => {}
        }
    }
}
