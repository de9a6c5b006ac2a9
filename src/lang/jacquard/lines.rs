//! Turns the pieces of a body into a flat list of items. Clauses and links split a line; other
//! commands are cut from it and go first.

use std::borrow::Cow;

use super::commands::action;
use super::expression::Code;
use super::pieces::{ClauseKeyword, Piece, PieceKind, clause_keyword};
use super::tree::{BlockId, Expression, ExpressionKind, Line, Name, StatementKind};
use crate::compile::Problems;
use crate::lang::syntax::unclosed_comment;
use crate::source::{Problem, Span};

pub struct Item<'a> {
    pub kind: ItemKind<'a>,
    pub span: Span,
    /// The place of its line in the file, and how far that is indented.
    pub line: u32,
    pub indent: u32,
}

pub enum ItemKind<'a> {
    Simple(StatementKind<'a>),
    Arrow,
    /// An arrow, with the `<<if>>` that ends its line.
    GuardedArrow(Span, Option<Expression<'a>>),
    Clause(ClauseKeyword, Option<Expression<'a>>),
}

pub fn items<'a>(pieces: &[Piece<'a>], flat: bool, problems: &mut Problems) -> Vec<Item<'a>> {
    let mut reader = Reader {
        flat,
        problems,
        // Most lines are two pieces, an indent and an item.
        items: Vec::with_capacity(pieces.len() / 2 + 4),
        line: 0,
        indent: 0,
        parts: Vec::new(),
        cut: false,
        block: None,
        next_id: None,
    };
    pieces.iter().for_each(|&piece| reader.piece(piece));
    reader.end_text();
    if let Some(id) = reader.next_id {
        reader.problems.add(Problem::warning(id.span, "no line follows this `#dialogRef` in its node"));
    }
    reader.items
}

struct Reader<'a, 'p> {
    flat: bool,
    problems: &'p mut Problems,
    items: Vec<Item<'a>>,
    line: u32,
    indent: u32,
    /// The text being gathered.
    parts: Vec<Expression<'a>>,
    /// A command or a comment was just cut from the text, so the spaces after it are dropped too.
    cut: bool,
    /// The latest item of this line that shows text.
    block: Option<usize>,
    /// An id that waits for its block.
    next_id: Option<BlockId>,
}

impl<'a> Reader<'a, '_> {
    fn piece(&mut self, piece: Piece<'a>) {
        match piece.kind {
            PieceKind::Indent(indent) => {
                self.end_text();
                (self.line, self.indent, self.block) = (piece.span.start, indent, None);
            }
            PieceKind::Arrow => self.add(ItemKind::Arrow, piece.span),
            PieceKind::Text => self.text(if self.cut || self.parts.is_empty() { piece.trim_start() } else { piece }),
            PieceKind::Value => {
                let value = self.expression(piece);
                self.parts.push(value);
            }
            PieceKind::Command => self.command(piece),
            PieceKind::Link => self.link(piece),
            PieceKind::Tag => {
                self.end_text();
                self.tag(piece);
            }
            PieceKind::Comment => {
                unclosed_comment(piece.text, piece.span).into_iter().for_each(|problem| self.problems.add(problem))
            }
            PieceKind::Unclosed => self.unclosed(piece),
        }
        self.cut = matches!(piece.kind, PieceKind::Command | PieceKind::Comment);
    }

    fn add(&mut self, kind: ItemKind<'a>, span: Span) {
        if matches!(kind, ItemKind::Simple(StatementKind::Line(_) | StatementKind::Link(..))) {
            self.block = Some(self.items.len());
        }
        self.items.push(Item { kind, span, line: self.line, indent: self.indent });
    }

    /// A faulty expression stands as null, so that what is around it is still checked.
    fn expression(&mut self, piece: Piece<'a>) -> Expression<'a> {
        let parsed = self.problems.keep(Code::new(piece, self.flat).whole_expression());
        parsed.unwrap_or(Expression { span: piece.span, kind: ExpressionKind::Null })
    }

    fn unclosed(&mut self, piece: Piece<'a>) {
        let (open, close) = match piece.text.as_bytes()[0] {
            b'<' => ("<<", ">>"),
            b'[' => ("[[", "]]"),
            _ => ("{", "}"),
        };
        let problem = Problem::error(piece.part(0, open.len()).span, format!("this `{open}` is never closed"));
        self.problems.add(problem.help(format!("end it with `{close}` on the same line")));
    }

    fn text(&mut self, piece: Piece<'a>) {
        match self.parts.last_mut() {
            _ if piece.text.is_empty() => {}
            Some(Expression { kind: ExpressionKind::Prose(prose), span }) => {
                prose.to_mut().push_str(piece.text);
                *span = span.to(piece.trim().span);
            }
            _ => {
                let span = piece.span.to(piece.trim().span);
                self.parts.push(Expression { span, kind: ExpressionKind::Prose(piece.text.into()) });
            }
        }
    }

    fn end_text(&mut self) {
        let mut parts = self.parts.split_off(0);
        if let Some(Expression { kind: ExpressionKind::Prose(prose), .. }) = parts.last_mut() {
            *prose = narrowed(prose, str::trim_end);
        }
        parts.pop_if(|last| is_blank(last));
        let (Some(first), Some(last)) = (parts.first(), parts.last()) else { return };
        let span = first.span.to(last.span);
        let line = Line { speaker: take_speaker(&mut parts), parts, id: self.next_id.take() };
        self.add(ItemKind::Simple(StatementKind::Line(line)), span);
    }

    fn command(&mut self, piece: Piece<'a>) {
        let Some((keyword, rest)) = clause_keyword(piece) else {
            if let Some(action) = self.problems.keep(action(piece, self.flat)) {
                self.add(ItemKind::Simple(action), piece.span);
            }
            return;
        };
        self.end_text();
        let condition = matches!(keyword, ClauseKeyword::If | ClauseKeyword::ElseIf).then(|| self.expression(rest));
        if condition.is_none() {
            let mut cursor = Code::new(rest, self.flat).cursor;
            let help = cursor.is("if").then(|| "write `elseif` as one word".to_string());
            self.problems.keep(cursor.expect_end().map_err(|problem| problem.maybe_help(help)));
        }
        self.add(ItemKind::Clause(keyword, condition), piece.span);
    }

    fn link(&mut self, piece: Piece<'a>) {
        self.end_text();
        let (label, target) = piece.link();
        if target.text.is_empty() {
            let help = "write `[[Node]]` to jump, or `[[label|Node]]` for an option";
            return self.problems.add(Problem::error(piece.span, "this link names no node").help(help));
        }
        let target = Name { text: target.text, span: target.span };
        let Some(label) = label else { return self.add(ItemKind::Simple(StatementKind::Jump(target)), piece.span) };
        let words = label.part(0, label.text.find('#').unwrap_or(label.text.len())).trim();
        if words.text.is_empty() {
            self.problems.add(no_label(piece.span).help("write it before the `|`, or leave the `|` out to jump"));
        }
        let parts = vec![Expression { span: words.span, kind: ExpressionKind::Str(words.text) }];
        let line = Line { speaker: None, parts, id: self.next_id.take() };
        self.add(ItemKind::Simple(StatementKind::Link(line, target)), piece.span);
        for (at, _) in label.text.match_indices('#') {
            let length = label.text[at + 1..].find('#').map_or(label.text.len() - at, |length| length + 1);
            self.tag(label.part(at, at + length));
        }
    }

    fn tag(&mut self, piece: Piece<'a>) {
        let Some((key, value)) = piece.text.strip_prefix('#').and_then(|tag| tag.split_once(':')) else { return };
        if !key.trim().eq_ignore_ascii_case("dialogRef") {
            return;
        }
        let (span, digits) = (piece.trim().span, value.trim());
        let Some(number) = u128::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+')) else {
            let problem = Problem::error(span, "a `#dialogRef` must be a hexadecimal number of at most 32 digits");
            return self.problems.add(problem.help("as in `#dialogRef:1f`"));
        };
        let own = match self.block.map(|index| &mut self.items[index].kind) {
            Some(ItemKind::Simple(StatementKind::Line(line) | StatementKind::Link(line, _))) => Some(&mut line.id),
            _ => None,
        };
        if own.unwrap_or(&mut self.next_id).replace(BlockId { number, span }).is_some() {
            self.problems.add(Problem::error(span, "this is a second `#dialogRef` for one line").help("remove one"));
        }
    }
}

pub fn no_label(span: Span) -> Problem {
    Problem::error(span, "this option has no label")
}

/// Takes what precedes the first colon, if that comes before any `{` and something follows it.
fn take_speaker<'a>(parts: &mut Vec<Expression<'a>>) -> Option<Cow<'a, str>> {
    let alone = parts.len() == 1;
    let ExpressionKind::Prose(prose) = &mut parts.first_mut()?.kind else { return None };
    let colon = prose.find(':').filter(|&colon| colon > 0 && !(alone && colon + 1 == prose.len()))?;
    let speaker = narrowed(prose, |text| text[..colon].trim_end());
    *prose = narrowed(prose, |text| text[colon + 1..].trim_start());
    if is_blank(&parts[0]) {
        parts.remove(0);
    }
    Some(speaker)
}

fn is_blank(part: &Expression) -> bool {
    matches!(&part.kind, ExpressionKind::Prose(prose) if prose.is_empty())
}

fn narrowed<'a>(text: &Cow<'a, str>, narrow: impl Fn(&str) -> &str) -> Cow<'a, str> {
    match text {
        Cow::Borrowed(text) => narrow(text).into(),
        Cow::Owned(text) => narrow(text).to_string().into(),
    }
}
