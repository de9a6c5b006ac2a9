//! Reads the lines of a body as a flat list. [`super::blocks`] then nests it.

use std::iter::Peekable;

use super::Parser;
use super::code::{Code, is_name_character};
use super::pieces::{Keyword, Piece, PieceKind, Pieces, keyword, keyword_in};
use crate::lang::syntax::Parsed;
use crate::lang::yarn::release::{CLASSIC, IF_NEWER, Release, old_refusal};
use crate::lang::yarn::tree::{Condition, Destination, Expression, Form, Line, Part, Slice, StatementKind};
use crate::source::{Problem, Span};

pub struct Item<'a> {
    pub kind: ItemKind<'a>,
    /// The indentation of its line.
    pub depth: usize,
    pub span: Span,
}

pub enum ItemKind<'a> {
    Blank,
    Comment,
    /// A declaration, or something that did not parse.
    Inert,
    Statement(StatementKind<'a>),
    Option(Line<'a>),
    GroupItem(Line<'a>),
    /// `<<if>>` or `<<once>>`.
    Open(Condition<'a>),
    ElseIf(Condition<'a>),
    Else,
    Close {
        once: bool,
    },
    Enum(Option<Slice<'a>>),
    Case(Slice<'a>, Option<Expression<'a>>),
    EndEnum,
    /// The `===`.
    End,
}

impl<'a> Parser<'a, '_> {
    /// Adds the items of one line, and gives the `===` if the node ends there.
    pub(super) fn items(&mut self, line: Slice<'a>, items: &mut Vec<Item<'a>>) -> Option<Span> {
        let indentation = line.text.bytes().take_while(|byte| b" \t".contains(byte));
        let depth = indentation.map(|byte| if byte == b'\t' { 8 } else { 1 }).sum();
        let mut pieces = Pieces::in_release(line, self.release).peekable();
        if pieces.peek().is_none() {
            items.push(Item { kind: ItemKind::Blank, depth, span: line.span });
        }
        while let Some(&piece) = pieces.peek() {
            let mut span = piece.whole.span;
            pieces.next_if(|piece| !matches!(piece.kind, PieceKind::Text | PieceKind::Expression));
            let kind = match piece.kind {
                PieceKind::End => {
                    items.push(Item { kind: ItemKind::End, depth, span });
                    return Some(span);
                }
                PieceKind::Comment => ItemKind::Comment,
                PieceKind::Command => self.command(piece, &mut pieces),
                PieceKind::Tag => {
                    let help = "a tag follows a line; to start one with `#`, write `\\#`";
                    self.problems.add(Problem::error(span, "this tag belongs to nothing").help(help));
                    return None;
                }
                PieceKind::Arrow | PieceKind::Text | PieceKind::Expression => {
                    let dialogue = self.dialogue(line, span, &mut pieces);
                    span = Span { end: dialogue.source.span.end.max(span.start), ..span };
                    match (piece.kind, piece.whole.text) {
                        (PieceKind::Arrow, "->") => ItemKind::Option(dialogue),
                        (PieceKind::Arrow, _) => ItemKind::GroupItem(dialogue),
                        _ => ItemKind::Statement(StatementKind::Line(self.plain_line(dialogue))),
                    }
                }
            };
            items.push(Item { kind, depth, span });
        }
        None
    }

    fn plain_line(&mut self, mut line: Line<'a>) -> Line<'a> {
        if self.release == Release::Three {
            return line;
        }
        if let Some(condition) = line.condition.take() {
            let problem = Problem::warning(condition.span, "release 2 ignores this condition, and shows the line");
            self.problems.add(problem.help(format!("put the line between `<<if>>` and `<<endif>>`; {IF_NEWER}")));
        }
        if line.source.text.starts_with("=>") {
            let problem = Problem::warning(line.source.span, "release 2 has no line groups, so this `=>` is text");
            self.problems.add(problem.help(format!("choose a line with `<<if>>`; {IF_NEWER}")));
        }
        line
    }

    fn command(&mut self, piece: Piece<'a>, rest: &mut Peekable<Pieces<'a>>) -> ItemKind<'a> {
        let found = keyword_in(self.release, piece.inside);
        if !piece.closed {
            self.problems.add(unclosed(piece));
            // It still opens or closes its block, so that one mistake gives one error.
            return match found {
                Some((keyword, _)) => clause(keyword, broken_condition(keyword, piece)),
                None => ItemKind::Inert,
            };
        }
        let Some((keyword, code)) = found else {
            while rest.next_if(|piece| piece.kind == PieceKind::Tag).is_some() {}
            let command = self.game_command(piece);
            return self.problems.keep(command).map_or(ItemKind::Inert, ItemKind::Statement);
        };
        let parsed = self.keyword_command(keyword, code, piece);
        self.problems.keep(parsed).unwrap_or_else(|| clause(keyword, broken_condition(keyword, piece)))
    }

    fn keyword_command(&mut self, keyword: Keyword, code: Slice<'a>, piece: Piece<'a>) -> Parsed<ItemKind<'a>> {
        let statement = match keyword {
            Keyword::If | Keyword::Once => return condition(piece).map(ItemKind::Open),
            Keyword::ElseIf => return Ok(ItemKind::ElseIf(test(code, piece.whole.span)?)),
            Keyword::Declare => {
                let declaration = Code::new(code).declaration()?;
                let Expression { form, span } = &declaration.value;
                if self.release == Release::Two && matches!(form, Form::Number(number) if number.is_sign_negative()) {
                    self.problems.add(old_refusal(
                        *span,
                        "a negative number in a `declare`",
                        "declare it as 0, then set it",
                    ));
                }
                self.story.declarations.push(declaration);
                return Ok(ItemKind::Inert);
            }
            Keyword::Enum => return Ok(ItemKind::Enum(Some(Code::new(code).name("the name of the enum")?))),
            Keyword::Case => return Code::new(code).case().map(|(name, raw)| ItemKind::Case(name, raw)),
            Keyword::Set => Code::new(code).assignment()?,
            Keyword::Call => match Code::new(code).expression()? {
                call @ Expression { form: Form::Call(..), .. } => StatementKind::Call(call),
                other => return Err(Problem::error(other.span, "expected a call, such as `unlock(\"gate\")`")),
            },
            Keyword::Jump => StatementKind::Jump(destination(code)?),
            Keyword::Detour => StatementKind::Detour(destination(code)?),
            _ if !code.text.is_empty() => {
                let help = (keyword == Keyword::Else && code.text.starts_with("if")).then(|| "write `elseif`".into());
                return Err(Problem::error(code.span, "expected `>>`").maybe_help(help));
            }
            Keyword::Return => StatementKind::Return,
            _ => return Ok(clause(keyword, broken_condition(keyword, piece))),
        };
        Ok(ItemKind::Statement(statement))
    }

    fn game_command(&mut self, piece: Piece<'a>) -> Parsed<StatementKind<'a>> {
        let (mut parts, mut rest) = (Vec::new(), piece.inside.trim_start());
        match rest.text.trim_end() {
            "" => return Err(Problem::error(piece.whole.span, "this command is empty")),
            "stop" if rest.text == "stop" => return Ok(StatementKind::Stop),
            "stop" => {
                let problem =
                    Problem::warning(piece.whole.span, "with its space, this is a game command, and the story goes on");
                self.problems.add(problem.help("write `<<stop>>`"));
            }
            text if text.starts_with('$') && Code::new(rest).is_assignment() => {
                let problem = Problem::warning(rest.span, "without `set`, this is a game command, and sets nothing");
                self.problems.add(problem.help(CLASSIC));
            }
            _ => {}
        }
        while !rest.text.is_empty() {
            let length = match rest.text.find(['{', '>']).unwrap_or(rest.text.len()) {
                0 if rest.text.starts_with('>') => {
                    let problem = Problem::error(rest.part(0..1).span, "a command cannot hold `>`");
                    return Err(problem.help("a command ends with `>>`; for the character, write `{\">\"}`"));
                }
                0 => {
                    let expression = Piece::expression(rest);
                    parts.push(Part::Value(value(expression)?));
                    expression.whole.text.len()
                }
                length => {
                    parts.push(Part::Text(rest.text[..length].into()));
                    length
                }
            };
            rest = rest.after(length);
        }
        Ok(StatementKind::Command(parts))
    }
}

/// The item for a keyword whose code is missing or did not parse.
fn clause(keyword: Keyword, condition: Condition) -> ItemKind {
    match keyword {
        Keyword::If | Keyword::Once => ItemKind::Open(condition),
        Keyword::ElseIf => ItemKind::ElseIf(condition),
        Keyword::Else => ItemKind::Else,
        Keyword::EndIf | Keyword::EndOnce => ItemKind::Close { once: keyword == Keyword::EndOnce },
        Keyword::Enum => ItemKind::Enum(None),
        Keyword::EndEnum => ItemKind::EndEnum,
        _ => ItemKind::Inert,
    }
}

fn broken_condition(keyword: Keyword, piece: Piece) -> Condition {
    Condition { once: keyword == Keyword::Once, span: piece.whole.span, ..Condition::default() }
}

fn unclosed(piece: Piece) -> Problem {
    let (what, close) = if piece.kind == PieceKind::Command { ("command", ">>") } else { ("expression", "}") };
    let open = &piece.whole.text[..close.len()];
    let escaped: String = open.chars().flat_map(|character| ['\\', character]).collect();
    Problem::error(piece.whole.span, format!("this {what} is never closed"))
        .help(format!("end it with `{close}` on the same line; as text, `{open}` is written `{escaped}`"))
}

/// What stands between `{` and `}`.
pub fn value(piece: Piece) -> Parsed<Expression> {
    if piece.closed { Code::new(piece.inside).expression() } else { Err(unclosed(piece)) }
}

/// `<<if e>>`, `<<once>>` or `<<once if e>>`.
pub fn condition(piece: Piece) -> Parsed<Condition> {
    let span = piece.whole.span;
    match keyword(piece.inside) {
        _ if !piece.closed => Err(unclosed(piece)),
        Some((Keyword::If, code)) => test(code, span),
        Some((Keyword::Once, code)) => once(piece.inside.trim(), code, span),
        _ => Err(Problem::error(span, "only `<<if>>` or `<<once>>` may follow the text of a line")
            .help("put this command on a line of its own")),
    }
}

/// The value of a `when:` header.
pub fn when(value: Slice, span: Span) -> Parsed<Condition> {
    match keyword(value) {
        Some((Keyword::Once, code)) => once(value, code, span),
        _ if value.text == "always" => Ok(Condition { text: value.text, span, ..Condition::default() }),
        _ if value.text.is_empty() => Err(Problem::error(span, "this `when:` has no condition")
            .help("write `always`, `once`, or a test such as `$gold > 5`")),
        _ => test(value, span),
    }
}

fn test(code: Slice, span: Span) -> Parsed<Condition> {
    Ok(Condition { test: Some(Code::new(code).expression()?), text: code.text, span, ..Condition::default() })
}

/// `code` is what follows the word `once` in `whole`.
fn once<'a>(whole: Slice<'a>, code: Slice<'a>, span: Span) -> Parsed<Condition<'a>> {
    let test = match keyword(code) {
        Some((Keyword::If, code)) => Some(Code::new(code).expression()?),
        _ if code.text.is_empty() => None,
        _ => return Err(Problem::error(code.span, "expected `if`, or nothing more, after `once`")),
    };
    Ok(Condition { once: true, test, text: whole.text, span, ..Condition::default() })
}

/// Whether a text is a title. This allows `.` and `-`, as release 2 does.
pub fn is_title(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| is_name_character(c) || c == '.' || c == '-')
}

fn destination(code: Slice) -> Parsed<Destination> {
    match code.text.starts_with('{').then(|| Piece::expression(code)) {
        Some(piece) if piece.whole.text.len() == code.text.len() => value(piece).map(Destination::Computed),
        None if is_title(code.text) => Ok(Destination::Named(code)),
        _ => Err(Problem::error(code.span, "expected the title of a node")
            .help("write it bare, as in `Harbour`, or work it out, as in `{$next}`")),
    }
}
