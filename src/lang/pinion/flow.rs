//! Compiles statements one after another, and ties them together: blocks, loops and labels.

use indexmap::IndexMap;

use super::check::Checker;
use super::emit::Emitter;
use super::tree::{BlockKind, Expression, ForHeader, Simple, Statement};
use crate::bytecode::{Arg, Routine, Unit};
use crate::compile::{Label, Problems};
use crate::debuginfo::DebugInfo;
use crate::lang::syntax::{MAX_NESTING, Parsed, Token, too_deep};
use crate::source::{Problem, Severity, Span};

/// Builds a unit of one routine.
pub struct Compiler<'a> {
    pub checker: Checker<'a>,
    pub emitter: Emitter,
    pub problems: &'a mut Problems,
    /// The open blocks, outermost first.
    blocks: Vec<Block>,
    labels: IndexMap<String, NamedLabel>,
    /// Past the limit of nesting, the lines that follow are not looked at.
    gave_up: bool,
}

struct Block {
    kind: BlockKind,
    opening: Span,
    /// A loop's next pass, or the next branch of an `if` that has had no `else`.
    next: Option<Label>,
    end: Label,
}

struct NamedLabel {
    label: Label,
    is_placed: bool,
    jumps: Vec<Span>,
}

impl<'a> Compiler<'a> {
    pub fn new(routine: Routine, checker: Checker<'a>, mut emitter: Emitter, problems: &'a mut Problems) -> Self {
        let routine = emitter.builder.declare(routine);
        emitter.builder.begin(routine);
        Self { checker, emitter, problems, blocks: Vec::new(), labels: IndexMap::new(), gave_up: false }
    }

    /// `span` is the whole line.
    pub fn statement(&mut self, statement: &Statement, span: Span) {
        if !self.gave_up {
            self.checker.variables.suggests = !self.problems.is_full(Severity::Error);
            let compiled = self.try_statement(statement, span);
            self.problems.keep(compiled);
        }
    }

    /// No block may stay open past this point.
    pub fn end_section(&mut self) {
        self.abandon_blocks(0);
    }

    pub fn finish(mut self, result: Arg) -> (Unit, DebugInfo) {
        self.end_section();
        self.report_missing_labels();
        let mut builder = self.emitter.builder;
        builder.leave(result);
        builder.end();
        self.checker.variables.finish(&mut builder);
        builder.finish()
    }

    fn try_statement(&mut self, statement: &Statement, span: Span) -> Parsed<()> {
        match statement {
            Statement::Simple(simple) => drop(self.simple(Some(simple))),
            Statement::If(condition) => {
                let (next, _) = self.open(BlockKind::If, span)?;
                self.jump_unless(condition.as_ref(), next, span);
            }
            Statement::ElseIf(condition) => {
                let next = self.emitter.builder.label();
                self.branch("elseif", Some(next), span)?;
                self.jump_unless(condition.as_ref(), next, span);
            }
            Statement::Else => self.branch("else", None, span)?,
            Statement::While(condition) => {
                let (next, end) = self.open(BlockKind::While, span)?;
                self.emitter.builder.bind(next);
                self.jump_unless(condition.as_ref(), end, span);
            }
            Statement::For(header) => self.for_loop(header, span)?,
            Statement::End(kind) => self.close(*kind, span)?,
            Statement::Break => self.jump(self.innermost_loop("break", span)?.1, span),
            Statement::Continue => self.jump(self.innermost_loop("continue", span)?.0, span),
            Statement::Label(name) => {
                let named = self.label(*name);
                let label = named.label;
                if std::mem::replace(&mut named.is_placed, true) {
                    return Err(Problem::error(name.span, format!("there is already a label `{}`", name.text)));
                }
                self.emitter.builder.bind(label);
            }
            Statement::Jump { label: name, unless } => {
                let named = self.label(*name);
                named.jumps.push(name.span);
                let label = named.label;
                match unless {
                    Some(condition) => self.jump_unless(Some(condition), label, span),
                    None => self.jump(label, span),
                }
            }
        }
        Ok(())
    }

    /// Says whether it made any code.
    fn simple(&mut self, simple: Option<&Simple>) -> bool {
        let checked = simple.and_then(|simple| Some((self.problems.keep(self.checker.simple(simple))??, simple.span)));
        checked.map(|(action, span)| self.emitter.action(&action, span)).is_some()
    }

    fn jump(&mut self, target: Label, statement: Span) {
        self.emitter.builder.statement(statement);
        self.emitter.builder.jump(target);
    }

    fn jump_unless(&mut self, condition: Option<&Expression>, target: Label, statement: Span) {
        if let Some(condition) = condition.and_then(|condition| self.problems.keep(self.checker.condition(condition))) {
            self.emitter.builder.statement(statement);
            let value = self.emitter.value(&condition);
            self.emitter.builder.at(statement);
            self.emitter.builder.jump_if(value, false, target);
        }
    }

    /// The step lies before the test, so that a pass enters the `for` line once, and stops once at a
    /// breakpoint there.
    fn for_loop(&mut self, header: &ForHeader, span: Span) -> Parsed<()> {
        let (next, end) = self.open(BlockKind::For, span)?;
        let (has_start, test) = (self.simple(header.start.as_ref()), self.emitter.builder.label());
        if header.step.is_some() {
            if !has_start {
                self.emitter.builder.statement(span);
            }
            self.emitter.builder.jump(test);
        }
        self.emitter.builder.bind(next);
        self.simple(header.step.as_ref());
        self.emitter.builder.bind(test);
        self.jump_unless(header.test.as_ref(), end, header.test.as_ref().map_or(span, |test| test.span));
        Ok(())
    }

    /// Gives the block's two labels, neither of them bound.
    fn open(&mut self, kind: BlockKind, opening: Span) -> Parsed<(Label, Label)> {
        if self.blocks.len() == MAX_NESTING {
            self.gave_up = true;
            self.blocks.clear();
            self.labels.clear();
            return Err(too_deep(opening));
        }
        let (next, end) = (self.emitter.builder.label(), self.emitter.builder.label());
        self.blocks.push(Block { kind, opening, next: Some(next), end });
        Ok((next, end))
    }

    /// Ends one branch of an `if` and starts another, which `next` skips.
    fn branch(&mut self, word: &str, next: Option<Label>, span: Span) -> Parsed<()> {
        let position = self.enclosing(BlockKind::If, word, span)?;
        let (block, builder) = (&mut self.blocks[position], &mut self.emitter.builder);
        let start = block.next.ok_or_else(|| Problem::error(span, format!("`{word}` cannot follow `else`")))?;
        block.next = next;
        builder.clear_span();
        builder.jump(block.end);
        builder.bind(start);
        Ok(())
    }

    fn close(&mut self, kind: BlockKind, span: Span) -> Parsed<()> {
        let position = self.enclosing(kind, &format!("end{}", kind.keyword()), span)?;
        let (block, builder) = (self.blocks.remove(position), &mut self.emitter.builder);
        builder.clear_span();
        match block.next {
            Some(next) if kind == BlockKind::If => builder.bind(next),
            Some(next) => builder.jump(next),
            None => {}
        }
        builder.bind(block.end);
        Ok(())
    }

    /// Finds the block that a word belongs to. Any still open inside that are errors, and are dropped.
    fn enclosing(&mut self, kind: BlockKind, word: &str, span: Span) -> Parsed<usize> {
        let position = self.blocks.iter().rposition(|block| block.kind == kind);
        let position = position.ok_or_else(|| Problem::error(span, format!("`{word}` has no `{}`", kind.keyword())))?;
        if let Some(inner) = self.blocks[position + 1..].last() {
            self.problems.error(span, format!("expected `end{}` before this `{word}`", inner.kind.keyword()));
        }
        self.abandon_blocks(position + 1);
        Ok(position)
    }

    fn abandon_blocks(&mut self, from: usize) {
        for Block { kind, opening, .. } in self.blocks.drain(from..) {
            let problem = Problem::error(opening, format!("this `{}` is never closed", kind.keyword()));
            self.problems.add(problem.help(format!("end it with `end{}`", kind.keyword())));
        }
    }

    /// Its next pass, and its end.
    fn innermost_loop(&self, word: &str, span: Span) -> Parsed<(Label, Label)> {
        let found = self.blocks.iter().rfind(|block| block.kind != BlockKind::If);
        found
            .and_then(|block| Some((block.next?, block.end)))
            .ok_or_else(|| Problem::error(span, format!("`{word}` is outside any loop")))
    }

    fn label(&mut self, name: Token) -> &mut NamedLabel {
        let new = || NamedLabel { label: self.emitter.builder.label(), is_placed: false, jumps: Vec::new() };
        self.labels.entry(name.text.into()).or_insert_with(new)
    }

    fn report_missing_labels(&mut self) {
        let placed = || self.labels.iter().filter(|(_, named)| named.is_placed).map(|(name, _)| name.as_str());
        for (name, named) in self.labels.iter().filter(|(_, named)| !named.is_placed) {
            let near = self.problems.suggest(Severity::Error, name, placed());
            let help = near.unwrap_or_else(|| format!("mark the place with `label:{name}`"));
            for &jump in &named.jumps {
                self.problems.add(Problem::error(jump, format!("there is no label `{name}`")).help(&help));
            }
        }
    }
}
