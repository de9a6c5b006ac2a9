//! The first pass: from text to nodes, with their clauses, shortcuts and menus nested.

use std::iter::Peekable;

use super::guards::find_guards;
use super::lines::{Item, ItemKind, items, no_label};
use super::pieces::{ClauseKeyword, Outline, Piece, PieceKind, outlines};
use super::tree::{Clause, Expression, Name, Node, Statement, StatementKind};
use crate::compile::Problems;
use crate::lang::syntax::{MAX_NESTING, Parsed, editor_json, too_deep};
use crate::source::{Problem, Span};

/// With `flat`, all binary operators rank alike.
pub fn nodes<'a>(text: &'a str, file: u32, flat: bool, problems: &mut Problems) -> Vec<Node<'a>> {
    if let Some(problem) = editor_json(text, file) {
        problems.add(problem);
        return Vec::new();
    }
    let outlines = outlines(text, file, problems);
    outlines.into_iter().filter_map(|outline| node(&outline, flat, problems)).collect()
}

pub fn body<'a>(pieces: &[Piece<'a>], flat: bool, problems: &mut Problems) -> Vec<Statement<'a>> {
    let items = find_guards(items(pieces, flat, problems), problems).into_iter().peekable();
    let parsed = Parser { items, problems, depth: 0, open_ifs: 0 }.block(None);
    problems.keep(parsed).unwrap_or_default()
}

fn node<'a>(outline: &Outline<'a>, flat: bool, problems: &mut Problems) -> Option<Node<'a>> {
    let title = outline.titles().next().filter(|title| !title.value.is_empty());
    for second in outline.titles().skip(1) {
        problems.add(Problem::error(second.span, "this node has a title already").help("remove one of them"));
    }
    if let (Some(dashes), None) = (outline.head.dashes, title) {
        problems.add(Problem::error(dashes, "this node has no title").help("add a header such as `title: Start`"));
    }
    if let (Some(dashes), None) = (outline.head.dashes, outline.end) {
        problems.add(Problem::error(dashes, "this node never ends").help("add a `===` line after its last line"));
    }
    for dashes in outline.pieces.iter().filter(|piece| piece.kind == PieceKind::Text && piece.text == "---") {
        let help = "if a new node starts here, end the one before it with `===`";
        problems.add(Problem::warning(dashes.span, "this `---` is inside a node, so it is shown as text").help(help));
    }
    let body = body(&outline.pieces, flat, problems);
    let title = title.map(|header| Name { text: header.value, span: header.span })?;
    Some(Node { title, body, end: outline.end.unwrap_or(title.span) })
}

/// Only nesting past the limit is an `Err`: every other fault is noted, and parsing goes on.
struct Parser<'a, 'p> {
    items: Peekable<std::vec::IntoIter<Item<'a>>>,
    problems: &'p mut Problems,
    depth: usize,
    open_ifs: usize,
}

/// The line of a shortcut's arrow.
#[derive(Clone, Copy)]
struct ArrowLine {
    line: u32,
    indent: u32,
}

impl<'a> Parser<'a, '_> {
    fn block(&mut self, under: Option<ArrowLine>) -> Parsed<Vec<Statement<'a>>> {
        let statements = self.statements(under)?;
        Ok(self.gather_menus(statements))
    }

    /// Up to the end of the clause, or of the body of the shortcut that they are `under`.
    fn statements(&mut self, under: Option<ArrowLine>) -> Parsed<Vec<Statement<'a>>> {
        let in_clause = self.open_ifs > 0;
        let belongs = |item: &Item| match item.kind {
            ItemKind::Clause(keyword, _) if keyword != ClauseKeyword::If && in_clause => false,
            _ => under.is_none_or(|arrow| item.line == arrow.line || item.indent > arrow.indent),
        };
        let mut statements = Vec::new();
        while let Some(Item { kind, span, line, indent }) = self.items.next_if(belongs) {
            match kind {
                ItemKind::Simple(kind) => statements.push(Statement { span, kind }),
                ItemKind::Arrow => {
                    statements.push(self.nested(span, |parser| parser.shortcut(span, ArrowLine { line, indent }))?)
                }
                ItemKind::GuardedArrow(guard, condition) => {
                    let body = vec![self.nested(span, |parser| parser.shortcut(span, ArrowLine { line, indent }))?];
                    let clause = Clause { span: guard, condition, body, is_guard: true };
                    statements.push(Statement { span: guard, kind: StatementKind::If(vec![clause]) });
                }
                ItemKind::Clause(ClauseKeyword::If, condition) => {
                    statements.push(self.nested(span, |parser| parser.conditional(span, condition))?);
                }
                ItemKind::Clause(keyword, _) => {
                    self.problems.error(span, format!("this `<<{}>>` has no `<<if>>`", keyword.spelling()))
                }
            }
        }
        // Most bodies are a line or two, so spare capacity would be most of the tree's memory.
        statements.shrink_to_fit();
        Ok(statements)
    }

    fn nested<T>(&mut self, span: Span, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return Err(too_deep(span));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn shortcut(&mut self, arrow: Span, line: ArrowLine) -> Parsed<Statement<'a>> {
        let label_follows = self.items.peek().is_some_and(|item| item.line == line.line);
        let body = self.block(Some(line))?;
        if !shows_label(&body) {
            self.problems.add(no_label(arrow).help("write it after the arrow, or first in the lines indented below"));
        }
        let label = body.iter().find(|statement| matches!(statement.kind, StatementKind::Line(_)));
        let span = label.filter(|_| label_follows).map_or(arrow, |label| arrow.to(label.span));
        Ok(Statement { span, kind: StatementKind::Shortcut(body) })
    }

    /// Indentation means nothing to an `<<if>>`, so it ends only at its `<<endif>>`.
    fn conditional(&mut self, span: Span, condition: Option<Expression<'a>>) -> Parsed<Statement<'a>> {
        self.open_ifs += 1;
        let mut clauses = vec![Clause { span, condition, body: self.statements(None)?, is_guard: false }];
        loop {
            match self.items.next() {
                Some(Item { kind: ItemKind::Clause(ClauseKeyword::EndIf, _), .. }) => break,
                Some(Item { kind: ItemKind::Clause(keyword, condition), span, .. }) => {
                    if clauses.last().is_some_and(|clause| clause.condition.is_none()) {
                        let problem =
                            Problem::error(span, format!("this `<<{}>>` follows an `<<else>>`", keyword.spelling()));
                        self.problems.add(problem.help("`<<else>>` must be the last clause"));
                    }
                    clauses.push(Clause { span, condition, body: self.statements(None)?, is_guard: false });
                }
                _ => {
                    let problem = Problem::error(span, "this `<<if>>` is never closed");
                    self.problems.add(problem.help("end it with `<<endif>>`"));
                    break;
                }
            }
        }
        self.open_ifs -= 1;
        if !clauses.iter().flat_map(|clause| &clause.body).all(joins_menu) {
            for clause in &mut clauses {
                clause.body = self.gather_menus(std::mem::take(&mut clause.body));
            }
        }
        Ok(Statement { span, kind: StatementKind::If(clauses) })
    }

    fn gather_menus(&mut self, statements: Vec<Statement<'a>>) -> Vec<Statement<'a>> {
        if !statements.iter().any(joins_menu) {
            return statements;
        }
        let mut gathered = Vec::with_capacity(statements.len());
        let mut rest = statements.into_iter().peekable();
        while rest.peek().is_some() {
            let run: Vec<_> = std::iter::from_fn(|| rest.next_if(joins_menu)).collect();
            match self.check_menu(&run) {
                Some(span) => gathered.push(Statement { span, kind: StatementKind::Menu(run) }),
                None => gathered.extend(run),
            }
            gathered.extend(rest.next());
        }
        gathered
    }

    /// Gives the span from the first option to the last, if there is any.
    fn check_menu(&mut self, run: &[Statement]) -> Option<Span> {
        let mut options = Vec::new();
        list_options(run, &mut options);
        let (&(first, is_link), &(last, _)) = (options.first()?, options.last()?);
        if let Some(&(other, _)) = options.iter().find(|option| option.1 != is_link) {
            let help = "write `[[label|Node]]` as `-> label`, with `[[Node]]` indented below it";
            self.problems.add(Problem::error(other, "a menu cannot mix `[[ | ]]` and `->` options").help(help));
        }
        Some(first.to(last))
    }
}

fn joins_menu(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Link(..) | StatementKind::Shortcut(_) => true,
        StatementKind::If(clauses) => clauses.iter().flat_map(|clause| &clause.body).all(joins_menu),
        _ => false,
    }
}

/// Each option's span, and whether it is a link.
pub fn list_options(statements: &[Statement], options: &mut Vec<(Span, bool)>) {
    for statement in statements {
        match &statement.kind {
            StatementKind::If(clauses) => clauses.iter().for_each(|clause| list_options(&clause.body, options)),
            kind => options.push((statement.span, matches!(kind, StatementKind::Link(..)))),
        }
    }
}

/// Whether every way through a body shows a line before it jumps, asks or ends.
fn shows_label(body: &[Statement]) -> bool {
    let is_action = |kind: &&StatementKind| {
        matches!(kind, StatementKind::Set(_) | StatementKind::Call(_) | StatementKind::Command(_))
    };
    match body.iter().map(|statement| &statement.kind).find(|kind| !is_action(kind)) {
        Some(StatementKind::Line(_)) => true,
        Some(StatementKind::If(clauses)) => {
            clauses.iter().any(|clause| clause.condition.is_none())
                && clauses.iter().all(|clause| shows_label(&clause.body))
        }
        _ => false,
    }
}
