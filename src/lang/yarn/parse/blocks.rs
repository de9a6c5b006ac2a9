//! Nests the items of a body. Indentation counts only after an arrow.

use std::iter::Peekable;
use std::vec;

use super::items::{Item, ItemKind};
use crate::compile::Problems;
use crate::lang::syntax::{MAX_NESTING, too_deep};
use crate::lang::yarn::release::refusal;
use crate::lang::yarn::tree::{Alternative, Condition, EnumDefinition, Line, Slice, Statement, StatementKind};
use crate::source::{Problem, Span};

pub fn nest<'a>(
    items: Vec<Item<'a>>,
    enums: &mut Vec<EnumDefinition<'a>>,
    is_early: bool,
    problems: &mut Problems,
) -> Vec<Statement<'a>> {
    let items = items.into_iter().peekable();
    Blocks { items, enums, is_early, problems, level: 0, cut_short: 0, gave_up: false }.block(0, false)
}

struct Blocks<'a, 'p> {
    items: Peekable<vec::IntoIter<Item<'a>>>,
    enums: &'p mut Vec<EnumDefinition<'a>>,
    problems: &'p mut Problems,
    /// See [`super::Parser::is_early`].
    is_early: bool,
    level: usize,
    /// How many blocks were reported as left open. Their ends may still come, and are then no error.
    cut_short: usize,
    /// The nesting limit was passed, and the rest of the body skipped.
    gave_up: bool,
}

impl<'a> Blocks<'a, '_> {
    /// Up to a line shallower than `floor`, or if `in_clause`, up to the next `<<else>>` or the like.
    fn block(&mut self, floor: usize, in_clause: bool) -> Vec<Statement<'a>> {
        let mut statements = Vec::new();
        let belongs = |item: &Item| item.depth >= floor && !(in_clause && ends_clause(item));
        while let Some(Item { kind, depth, span }) = self.items.next_if(belongs) {
            let kind = match kind {
                ItemKind::Blank | ItemKind::Comment | ItemKind::Inert => continue,
                ItemKind::End => {
                    let indented = || refusal(span, "a `===` in an arrow's body", "remove the spaces before it");
                    self.problems.extend((floor > 0).then(indented));
                    continue;
                }
                ItemKind::Statement(kind) => kind,
                ItemKind::Option(line) => StatementKind::Menu(self.alternatives(line, span, depth, floor, true)),
                ItemKind::GroupItem(line) => {
                    StatementKind::LineGroup(self.alternatives(line, span, depth, floor, false))
                }
                ItemKind::Open(condition) => self.branches(condition, floor),
                ItemKind::Enum(name) => {
                    self.enumeration(name, span, floor);
                    continue;
                }
                stray => {
                    self.stray(&stray, span);
                    continue;
                }
            };
            statements.push(Statement { kind, span });
        }
        statements
    }

    fn inner_block(&mut self, opener: Span, floor: usize, in_clause: bool) -> Vec<Statement<'a>> {
        if self.level == MAX_NESTING {
            self.problems.add(too_deep(opener));
            self.gave_up = true;
            self.items.by_ref().for_each(drop);
        }
        self.level += 1;
        let block = self.block(floor, in_clause);
        self.level -= 1;
        block
    }

    /// A run of options, or of a line group's items, from the first one's line on.
    fn alternatives(
        &mut self,
        line: Line<'a>,
        span: Span,
        depth: usize,
        floor: usize,
        is_menu: bool,
    ) -> Vec<Alternative<'a>> {
        let mut alternatives = vec![Alternative { line, span, body: self.body(span, depth) }];
        let is_early = self.is_early;
        let goes_on = |item: &Item| match item.kind {
            _ if item.depth < floor => false,
            ItemKind::Comment => true,
            ItemKind::Blank => is_early,
            ItemKind::Option(_) => is_menu,
            ItemKind::GroupItem(_) => !is_menu,
            _ => false,
        };
        while let Some(Item { kind, depth, span }) = self.items.next_if(goes_on) {
            if let ItemKind::Option(line) | ItemKind::GroupItem(line) = kind {
                alternatives.push(Alternative { line, span, body: self.body(span, depth) });
            }
        }
        alternatives
    }

    /// The very next line decides whether an arrow has a body, and how deep that is.
    fn body(&mut self, arrow: Span, depth: usize) -> Vec<Statement<'a>> {
        let Some(next) = self.items.peek().filter(|next| next.depth > depth) else { return Vec::new() };
        if matches!(next.kind, ItemKind::Blank) {
            let problem = Problem::error(next.span, "an indented line after an arrow must not be blank");
            self.problems.add(problem.help("remove its spaces, or write the body there"));
        }
        let floor = next.depth;
        self.inner_block(arrow, floor, false)
    }

    fn branches(&mut self, first: Condition<'a>, floor: usize) -> StatementKind<'a> {
        let (opener, is_once) = (first.span, first.once);
        let word = if is_once { "once" } else { "if" };
        let mut branches = vec![(first, self.inner_block(opener, floor, true))];
        let mut otherwise = None;
        loop {
            let Some(Item { kind, span, .. }) = self.items.next_if(|item| item.depth >= floor) else {
                self.left_open(word, opener);
                break;
            };
            match kind {
                ItemKind::Close { once } => {
                    if once != is_once {
                        self.problems.error(span, format!("expected `<<end{word}>>`, to close the `<<{word}>>`"));
                    }
                    break;
                }
                _ if otherwise.is_some() => self.problems.error(span, "the `<<else>>` must be the last clause"),
                ItemKind::ElseIf(_) if is_once => self.problems.error(span, "a `<<once>>` takes only an `<<else>>`"),
                _ => {}
            }
            let body = self.inner_block(span, floor, true);
            match kind {
                ItemKind::ElseIf(condition) => branches.push((condition, body)),
                _ => otherwise = Some(body),
            }
        }
        StatementKind::If { branches, otherwise: otherwise.unwrap_or_default() }
    }

    fn left_open(&mut self, word: &str, opener: Span) {
        let problem =
            match self.items.peek().filter(|next| !matches!(next.kind, ItemKind::End)) {
                _ if self.gave_up => return,
                Some(next) => Problem::error(opener, format!("the arrow's body ends before this `<<{word}>>` does"))
                    .help(match next.kind {
                        ItemKind::Blank => "an empty line ends a body: remove it, or indent it".into(),
                        _ => format!("indent everything up to its `<<end{word}>>`, comments too"),
                    }),
                None => Problem::error(opener, format!("this `<<{word}>>` is never closed"))
                    .help(format!("end it with `<<end{word}>>`")),
            };
        self.cut_short += 1;
        self.problems.add(problem);
    }

    fn stray(&mut self, kind: &ItemKind, span: Span) {
        let opener = match kind {
            ItemKind::Case(..) | ItemKind::EndEnum => "enum",
            _ if self.cut_short > 0 => {
                self.cut_short -= usize::from(matches!(kind, ItemKind::Close { .. }));
                return;
            }
            ItemKind::Close { once: true } => "once",
            _ => "if",
        };
        let help =
            (opener == "if").then(|| "`if` needs a space after it, and a body's `<<if>>` ends in that body".into());
        self.problems.add(Problem::error(span, format!("no `<<{opener}>>` is open here")).maybe_help(help));
    }

    fn enumeration(&mut self, name: Option<Slice<'a>>, opener: Span, floor: usize) {
        use ItemKind::{Blank, Case, Comment, EndEnum, Inert};
        let mut cases = Vec::new();
        while let Some(item) = self.items.next_if(|item| matches!(item.kind, Case(..) | Blank | Comment | Inert)) {
            match item.kind {
                Case(name, raw) => cases.push((name, raw)),
                Inert if !self.problems.has_errors() => {
                    self.problems.add(refusal(item.span, "a declaration inside an enum", "move it below `<<endenum>>`"))
                }
                _ => {}
            }
        }
        match self.items.next_if(|item| matches!(item.kind, EndEnum)) {
            Some(end) if end.depth >= floor => {}
            Some(_) => self.problems.add(refusal(opener, "an enum that outlasts an arrow's body", "indent it less")),
            None => {
                let problem = Problem::error(opener, "this `<<enum>>` is never closed");
                self.problems.add(problem.help("list each `<<case Name>>`, then `<<endenum>>`"));
            }
        }
        self.enums.extend(name.map(|name| EnumDefinition { name, cases }));
    }
}

fn ends_clause(item: &Item) -> bool {
    matches!(item.kind, ItemKind::ElseIf(_) | ItemKind::Else | ItemKind::Close { .. })
}
