//! From text to a [`Story`]: files, nodes and their headers.
//!
//! Each line of a body is cut into [`pieces`], which make [`items`], which [`blocks`] nests.

mod blocks;
mod code;
mod dialogue;
mod items;
mod pieces;
mod strict;

pub use code::{Code, LEXICON};
pub use pieces::{Keyword, Piece, PieceKind, Pieces, keyword};

use super::refusal;
use super::release::Release;
use super::tree::{Node, Slice, Statement, Story};
use crate::compile::Problems;
use crate::lang::syntax::{Head, Header, Parsed, editor_json};
use crate::source::{Problem, Span};
use items::ItemKind;

/// The help for what only the older language allows.
const CLASSIC: &str = "for a story in classic Yarn, pass `--lang jacquard`";

pub struct Parser<'a, 'p> {
    pub story: &'p mut Story<'a>,
    pub problems: &'p mut Problems,
    pub release: Release,
}

pub struct Body<'a> {
    pub statements: Vec<Statement<'a>>,
    /// The `===`.
    pub end: Option<Span>,
    /// It has nothing but comments.
    is_empty: bool,
}

impl<'a> Parser<'a, '_> {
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
            if end.is_none() {
                strict::line(line, self.problems);
            }
            if let Some(end) = end {
                *rest = source.after((end.end - source.span.start) as usize);
                break;
            }
        }
        let is_empty = items.iter().all(|item| matches!(item.kind, ItemKind::Blank | ItemKind::Comment));
        Body { statements: blocks::nest(items, &mut self.story.enums, self.problems), end, is_empty }
    }

    fn node(&mut self, file: Slice<'a>, headers: &[Header<'a>], dashes: Span, body: Body<'a>) {
        let (mut title, mut subtitle, mut tracking, mut when) = (None, None, None, Vec::new());
        for header in headers {
            let end = header.span.end as usize;
            let value = file.part(end - header.value.len()..end);
            self.problems.extend(strict::header(header, value));
            let known = match header.name {
                "title" => &mut title,
                "subtitle" if !value.text.is_empty() => &mut subtitle,
                "tracking" => {
                    tracking = self.problems.keep(tracking_of(value));
                    continue;
                }
                "when" => {
                    let always = || items::when(Slice { text: "always", ..value }, header.span).ok();
                    when.extend(self.problems.keep(items::when(value, header.span)).or_else(always));
                    continue;
                }
                _ => continue,
            };
            if known.replace(value).is_some() {
                self.problems.error(header.span, format!("this node has a `{}:` already", header.name));
            }
        }
        if let Some(second) = when.iter().filter(|condition| condition.once).nth(1) {
            self.problems.add(refusal(second.span, "a second `once` in a node's headers", "keep only the first"));
        }
        let Some(title) = title else {
            let problem = Problem::error(headers.first().map_or(dashes, |first| first.span), "this node has no title");
            return self.problems.add(problem.help("put a line such as `title: Start` before its `---`"));
        };
        self.problems.keep(check_title(title));
        if body.is_empty {
            let problem = Problem::warning(title.span, format!("`{}` is empty, so it is left out", title.text));
            return self.problems.add(problem);
        }
        let (end, body) = (body.end.unwrap_or(dashes), body.statements);
        self.story.nodes.push(Node { title, subtitle, tracking, when, body, end });
    }
}

fn tracking_of(value: Slice) -> Parsed<bool> {
    match value.text {
        "always" | "never" => Ok(value.text == "always"),
        _ => Err(Problem::warning(value.span, "this header does nothing").help("`tracking:` is `always` or `never`")),
    }
}

fn check_title(title: Slice) -> Parsed<()> {
    if !title.text.is_empty() && code::identifier(title.text) == title.text.len() {
        Ok(())
    } else if items::is_title(title.text) && code::identifier(title.text) > 0 {
        Err(refusal(title.span, "`.` and `-` in a title, since version 3", "write `_` instead"))
    } else {
        Err(Problem::error(title.span, "a title is one word of letters, digits and `_`, and starts with no digit")
            .help(format!("rename the node; {CLASSIC}")))
    }
}
