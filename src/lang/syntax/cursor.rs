//! A parser's place in its tokens, and expressions of binary operators.

use super::{Lexicon, Token, TokenKind};
use crate::source::{Problem, Span, shorten};

pub type Parsed<T> = Result<T, Problem>;

/// Parsers, and the passes after them, recurse once for each level.
pub const MAX_NESTING: usize = 200;

pub fn too_deep(span: Span) -> Problem {
    Problem::error(span, format!("this is nested deeper than the limit of {MAX_NESTING} levels"))
        .help("split it into smaller parts")
}

pub struct Cursor<'a> {
    lexicon: &'a Lexicon,
    /// Without comments, and ending in `End`.
    tokens: Vec<Token<'a>>,
    pub at: usize,
    depth: usize,
}

impl<'a> Cursor<'a> {
    /// `start` is the place of the text's first byte.
    pub fn new(lexicon: &'a Lexicon, text: &'a str, start: Span) -> Self {
        Self::over(lexicon, lexicon.scan(text, start))
    }

    /// The last token must be `End`.
    pub fn over(lexicon: &'a Lexicon, tokens: impl Iterator<Item = Token<'a>>) -> Self {
        Self { lexicon, tokens: tokens.filter(|token| token.kind != TokenKind::Comment).collect(), at: 0, depth: 0 }
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }

    pub fn is_done(&self) -> bool {
        self.peek().kind == TokenKind::End
    }

    /// From the start of `first` to the end of the token just taken.
    pub fn since(&self, first: Span) -> Span {
        first.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    /// Whether the next token is this symbol or word.
    pub fn is(&self, text: &str) -> bool {
        self.is_ahead(0, text)
    }

    pub fn is_ahead(&self, distance: usize, text: &str) -> bool {
        let token = self.ahead(distance);
        matches!(token.kind, TokenKind::Symbol | TokenKind::Name) && self.lexicon.same_word(token.text, text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        self.at += usize::from(found);
        found
    }

    pub fn eat_kind(&mut self, kind: TokenKind) -> Option<Token<'a>> {
        (self.peek().kind == kind).then(|| self.advance())
    }

    /// Takes the next token if it is listed, and gives what it stands for.
    pub fn eat_one_of<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        let &(_, meaning) = choices.iter().find(|(text, _)| self.is(text))?;
        self.advance();
        Some(meaning)
    }

    pub fn expect(&mut self, text: &str) -> Parsed<Token<'a>> {
        if self.is(text) { Ok(self.advance()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    pub fn expect_kind(&mut self, kind: TokenKind, what: &str) -> Parsed<Token<'a>> {
        self.eat_kind(kind).ok_or_else(|| self.unexpected(what))
    }

    /// A name that is no keyword.
    pub fn name(&mut self, what: &str) -> Parsed<Token<'a>> {
        if self.lexicon.is_keyword(self.peek().text) {
            Err(self.unexpected(what))
        } else {
            self.expect_kind(TokenKind::Name, what)
        }
    }

    pub fn expect_end(&mut self) -> Parsed<()> {
        self.expect_kind(TokenKind::End, "nothing more").map(drop)
    }

    /// An error at the next token.
    pub fn unexpected(&self, wanted: &str) -> Problem {
        let token = self.peek();
        let found = match token.kind {
            TokenKind::Unclosed if token.text.starts_with('/') => {
                return Problem::error(token.span, "this comment is never closed").help("end it with `*/`");
            }
            TokenKind::Unclosed => {
                return Problem::error(token.span, "this string is never closed")
                    .help("add the closing quote on the same line");
            }
            TokenKind::End => "nothing".into(),
            TokenKind::Newline => "the end of the line".into(),
            _ => format!("`{}`", shorten(token.text, 40)),
        };
        // An error at the end of the text is shown just after the last token.
        let last =
            self.tokens[..self.at].iter().rfind(|before| before.kind != TokenKind::Newline).filter(|_| self.is_done());
        let span = last.map_or(token.span, |last| Span { start: last.span.end, ..last.span });
        Problem::error(span, format!("expected {wanted}, found {found}"))
    }

    /// Counts a level of nesting until [`Cursor::ascend`].
    pub fn descend(&mut self) -> Parsed<()> {
        if self.depth >= MAX_NESTING {
            return Err(too_deep(self.peek().span));
        }
        self.depth += 1;
        Ok(())
    }

    pub fn ascend(&mut self, levels: usize) {
        self.depth -= levels;
    }
}

/// Operands joined by operators that apply from left to right. It is a list and not a tree, so a
/// chain of any length is walked, and dropped, without recursion.
#[derive(Debug)]
pub struct Chain<Operator, Expression> {
    pub first: Box<Expression>,
    pub rest: Vec<(Operator, Expression)>,
}

/// A parser of expressions with binary operators, all of which group to the left.
pub trait Operators<'a>: Sized {
    type Operator: Copy;
    type Expression;

    fn cursor(&mut self) -> &mut Cursor<'a>;

    /// The operator that the next token is, and how tightly it binds: 1 is loosest.
    fn operator(&mut self) -> Option<(Self::Operator, u8)>;

    /// Anything tighter than a binary operator.
    fn operand(&mut self) -> Parsed<Self::Expression>;

    fn join(&mut self, chain: Chain<Self::Operator, Self::Expression>, span: Span) -> Self::Expression;

    /// An expression of the operators that bind more tightly than `level`.
    fn binary(&mut self, level: u8) -> Parsed<Self::Expression> {
        let start = self.cursor().peek().span;
        let first = self.operand()?;
        let mut rest = Vec::new();
        while let Some((operator, binds)) = self.operator().filter(|&(_, binds)| binds > level) {
            self.cursor().advance();
            rest.push((operator, self.binary(binds)?));
        }
        let span = self.cursor().since(start);
        Ok(if rest.is_empty() { first } else { self.join(Chain { first: Box::new(first), rest }, span) })
    }

    /// Parses something one level deeper.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.cursor().descend()?;
        let parsed = parse(self);
        self.cursor().ascend(1);
        parsed
    }

    /// Items between commas, one level deeper, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.nested(|parser| {
            let mut items = Vec::new();
            while !parser.cursor().eat(close) {
                if !items.is_empty() && !parser.cursor().eat(",") {
                    return Err(parser.cursor().unexpected(&format!("`,` or `{close}`")));
                }
                items.push(item(parser)?);
            }
            Ok(items)
        })
    }
}
