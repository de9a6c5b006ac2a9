//! From text to a [`Story`]: files and their nodes.
//!
//! Each line of a body is cut into [`pieces`], which make [`items`], which [`blocks`] nests.

mod blocks;
mod code;
mod dialogue;
mod headers;
mod items;
mod pieces;
mod strict;

pub use code::{Code, LEXICON};
pub use dialogue::classic_link;
pub use pieces::{Keyword, Piece, PieceKind, Pieces, keyword};

use super::release::Release;
use super::tree::{Slice, Statement, Story};
use crate::compile::Problems;
use crate::lang::syntax::{Head, editor_json};
use crate::source::{Problem, Span};
use items::ItemKind;

pub struct Parser<'a, 'p> {
    pub story: &'p mut Story<'a>,
    pub problems: &'p mut Problems,
    pub release: Release,
    /// Before release 2.3, a menu goes on after an empty line.
    pub is_early: bool,
}

pub struct Body<'a> {
    pub statements: Vec<Statement<'a>>,
    /// The `===`.
    pub end: Option<Span>,
    /// It has nothing but comments.
    is_empty: bool,
}

impl<'a, 'p> Parser<'a, 'p> {
    pub fn new(story: &'p mut Story<'a>, problems: &'p mut Problems, release: Release) -> Self {
        Self { story, problems, release, is_early: false }
    }

    /// Says whether the file has any node.
    pub fn file(&mut self, file: Slice<'a>) -> bool {
        if let Some(problem) = editor_json(file.text, file.span.file) {
            self.problems.add(problem);
            return false;
        }
        let (mut rest, mut any) = (file, false);
        while rest.text.trim_start().starts_with('#') || rest.text.trim_start().starts_with("//") {
            rest = rest.trim_start();
            self.problems.extend(rest.take_line().and_then(strict::file_tags));
        }
        while !rest.text.is_empty() {
            let head = Head::read(file.text, rest.span, false, self.problems);
            self.problems.extend(strict::head(file.part(rest.span.start as usize..head.end)));
            rest = file.after(head.end).trim_start();
            let Some(dashes) = head.dashes else { continue };
            rest = file.after(head.end);
            let body = self.body(&mut rest);
            if body.end.is_none() {
                self.problems.add(Problem::error(dashes, "this node never ends").help("end it with a `===` line"));
            }
            self.node(file, &head.headers, dashes, body);
            any = true;
        }
        any
    }

    /// Reads up to and including a `===`, or else all that is left.
    pub fn body(&mut self, rest: &mut Slice<'a>) -> Body<'a> {
        let (source, mut items, mut end) = (*rest, Vec::new(), None);
        while let Some(line) = rest.take_line() {
            end = self.items(line, &mut items);
            if let Some(end) = end {
                *rest = source.after((end.end - source.span.start) as usize);
                break;
            }
            strict::line(line, self.release, self.problems);
        }
        let is_empty =
            items.iter().all(|item| matches!(item.kind, ItemKind::Blank | ItemKind::Comment | ItemKind::End));
        Body { statements: blocks::nest(items, &mut self.story.enums, self.is_early, self.problems), end, is_empty }
    }
}
