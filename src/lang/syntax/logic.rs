//! Cutting a condition into its parts, by its tokens alone.

use super::{Lexicon, Token, TokenKind};
use crate::compile::Term;
use crate::source::Span;

/// How one language joins tests.
pub struct Logic {
    pub lexicon: &'static Lexicon,
    /// The operators that bind more loosely than a comparison, loosest first. Those of one rank group to the left.
    pub ranks: &'static [&'static [&'static str]],
    pub is_lazy: bool,
}

const ALL: &[&str] = &["&&", "and"];
const ANY: &[&str] = &["||", "or"];
const NOT: &[&str] = &["!", "not"];
const COMPARISONS: &[&str] =
    &["==", "!=", "<>", "<", "<=", ">", ">=", "$=", "!$=", "is", "eq", "neq", "lt", "lte", "gt", "gte"];
/// These bind more loosely than `or`, so an expression that holds one is a single test.
const LOOSEST: &[&str] = &["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "?", ","];

/// Terms that are nested deeper are left whole, since so many levels would be unreadable.
const DEEPEST: usize = 16;

impl Logic {
    pub fn terms(&self, condition: &str) -> Term {
        self.term(condition, &self.tokens(condition), 0)
    }

    /// The condition of `if (…)` or `while (…)`. Any other statement that tests is taken for a bare condition.
    pub fn tested_in<'a>(&self, statement: &'a str) -> Option<&'a str> {
        let tokens = self.tokens(statement);
        let words = tokens.iter().take_while(|token| self.is(token, &["else", "if", "elseif", "while"])).count();
        let rest = &tokens[words..];
        let end = if words == 0 { rest.len() } else { outside_brackets(rest).nth(1).unwrap_or(rest.len()) };
        Some(source(statement, &rest[..end])).filter(|condition| !condition.is_empty())
    }

    /// What stands between the commas of a list.
    pub fn listed<'a>(&self, list: &'a str) -> Vec<&'a str> {
        let tokens = self.tokens(list);
        pieces(&tokens, &self.find(&tokens, &[","])).map(|piece| source(list, piece)).collect()
    }

    fn tokens<'a>(&self, text: &'a str) -> Vec<Token<'a>> {
        let is_code = |token: &Token| !matches!(token.kind, TokenKind::Comment | TokenKind::Newline | TokenKind::End);
        self.lexicon.scan(text, Span::default()).filter(is_code).collect()
    }

    fn is(&self, token: &Token, words: &[&str]) -> bool {
        words.iter().any(|word| self.lexicon.same_word(word, token.text))
            && (token.kind == TokenKind::Symbol || self.lexicon.is_keyword(token.text))
    }

    fn find(&self, tokens: &[Token], words: &[&str]) -> Vec<usize> {
        outside_brackets(tokens).filter(|&at| self.is(&tokens[at], words)).collect()
    }

    fn term(&self, text: &str, tokens: &[Token], depth: usize) -> Term {
        let whole = |operands| Term::Test { text: source(text, tokens).into(), operands };
        if depth > DEEPEST || !self.find(tokens, LOOSEST).is_empty() {
            return whole(Vec::new());
        } else if let Some(operators) = self.ranks.iter().map(|rank| self.find(tokens, rank)).find(|at| !at.is_empty())
        {
            return self.joined(text, tokens, &operators, depth).unwrap_or_else(|| whole(Vec::new()));
        }
        match tokens {
            _ if let Some(inside) = in_parentheses(tokens) => self.term(text, inside, depth + 1),
            [not, rest @ ..] if self.is(not, NOT) && in_parentheses(rest).is_some() => {
                match self.term(text, rest, depth + 1) {
                    Term::Test { operands, .. } => whole(operands),
                    inner => Term::Not(inner.into()),
                }
            }
            _ => whole(self.operands(text, tokens)),
        }
    }

    /// None if one of the `operators` is neither `and` nor `or`.
    fn joined(&self, text: &str, tokens: &[Token], operators: &[usize], depth: usize) -> Option<Term> {
        let turns =
            operators.windows(2).filter(|pair| self.is(&tokens[pair[0]], ANY) != self.is(&tokens[pair[1]], ANY));
        let depth = Some(depth + turns.count()).filter(|&depth| depth <= DEEPEST)?;
        let mut terms = pieces(tokens, operators).map(|piece| self.term(text, piece, depth + 1));
        let first = terms.next()?;
        operators.iter().map(|&at| &tokens[at]).zip(terms).try_fold(first, |left, (operator, right)| {
            let any = Some(self.is(operator, ANY)).filter(|&any| any || self.is(operator, ALL))?;
            let mut terms = match left {
                Term::Joined { any: same, terms, .. } if same == any => terms,
                left => vec![left],
            };
            terms.push(right);
            Some(Term::Joined { any, is_lazy: self.is_lazy, terms })
        })
    }

    fn operands(&self, text: &str, tokens: &[Token]) -> Vec<String> {
        let comparisons = self.find(tokens, COMPARISONS);
        let varies = |side: &&[Token]| match side {
            [.., last] if side.len() <= 2 && matches!(last.kind, TokenKind::Number | TokenKind::Str) => false,
            [word] => !self.is(word, &["true", "false", "null", "nil", "nothing"]),
            _ => true,
        };
        let sides = pieces(tokens, &comparisons).filter(|_| comparisons.len() == 1).filter(varies);
        sides.map(|side| source(text, side).into()).collect()
    }
}

/// The positions of the tokens outside all brackets. An outermost opening bracket counts as outside.
fn outside_brackets<'a>(tokens: &'a [Token]) -> impl Iterator<Item = usize> + 'a {
    let mut depth = 0_usize;
    (0..tokens.len()).filter(move |&at| {
        let is_outside = depth == 0;
        match tokens[at].text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_outside
    })
}

fn in_parentheses<'a, 'b>(tokens: &'a [Token<'b>]) -> Option<&'a [Token<'b>]> {
    let [open, inside @ .., close] = tokens else { return None };
    (open.text == "(" && close.text == ")" && outside_brackets(tokens).count() == 1).then_some(inside)
}

/// The runs of tokens between the positions in `cuts`.
fn pieces<'a, 'b>(tokens: &'a [Token<'b>], cuts: &'a [usize]) -> impl Iterator<Item = &'a [Token<'b>]> {
    let starts = [0].into_iter().chain(cuts.iter().map(|cut| cut + 1));
    starts.zip(cuts.iter().copied().chain([tokens.len()])).map(|(start, end)| &tokens[start..end])
}

fn source<'a>(text: &'a str, tokens: &[Token]) -> &'a str {
    tokens.first().zip(tokens.last()).map_or("", |(first, last)| &text[first.span.to(last.span).range()])
}
