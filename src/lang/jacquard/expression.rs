//! Parses code: expressions, assignments and calls.

use super::pieces::{Piece, name};
use super::tree::{Assignment, Call, Expression, ExpressionKind, Name, Operator};
use crate::lang::syntax::{Chain, Cursor, Lexicon, Logic, Operators, Parsed, TokenKind, decimal};
use crate::source::{Problem, Span, shorten};

pub static LOGIC: Logic =
    Logic { lexicon: &LEXICON, ranks: &[&["^", "xor"], &["||", "or"], &["&&", "and"]], is_lazy: false };

pub static LEXICON: Lexicon = Lexicon {
    name,
    variable,
    number: decimal,
    symbols: &[
        "==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "(", ")", "{", "}", ",", "+", "-", "*", "/",
        "%", "<", ">", "!", "^", "=",
    ],
    keywords: &[
        "true", "false", "null", "nil", "not", "and", "or", "xor", "is", "eq", "neq", "lt", "gt", "lte", "gte", "to",
    ],
    folds: true,
    quotes: &['"'],
    escapes: false,
    line_comments: true,
    block_comments: true,
    newlines: false,
};

/// A call's count of arguments is one byte, and to ClearArguments 255 means all.
const MAX_ARGUMENTS: usize = 254;

/// Each with its spellings, and how tightly it binds.
const OPERATORS: [(Operator, &[&str], u8); 14] = [
    (Operator::Multiply, &["*"], 7),
    (Operator::Divide, &["/"], 7),
    (Operator::Modulus, &["%"], 7),
    (Operator::Add, &["+"], 6),
    (Operator::Subtract, &["-"], 6),
    (Operator::Less, &["<", "lt"], 5),
    (Operator::Greater, &[">", "gt"], 5),
    (Operator::AtMost, &["<=", "lte"], 5),
    (Operator::AtLeast, &[">=", "gte"], 5),
    (Operator::Equal, &["==", "is", "eq"], 4),
    (Operator::NotEqual, &["!=", "neq"], 4),
    (Operator::And, &["&&", "and"], 3),
    (Operator::Or, &["||", "or"], 2),
    (Operator::Xor, &["^", "xor"], 1),
];

const ASSIGNMENTS: [(&str, Option<Operator>); 7] = [
    ("to", None),
    ("=", None),
    ("+=", Some(Operator::Add)),
    ("-=", Some(Operator::Subtract)),
    ("*=", Some(Operator::Multiply)),
    ("/=", Some(Operator::Divide)),
    ("%=", Some(Operator::Modulus)),
];

pub fn variable(text: &str) -> usize {
    text.strip_prefix('$').map(name).filter(|&length| length > 0).map_or(0, |length| length + 1)
}

pub struct Code<'a> {
    pub cursor: Cursor<'a>,
    /// All binary operators rank alike.
    flat: bool,
}

impl<'a> Code<'a> {
    pub fn new(piece: Piece<'a>, flat: bool) -> Self {
        Self { cursor: Cursor::new(&LEXICON, piece.text, piece.span), flat }
    }

    /// An expression that takes all that is left.
    pub fn whole_expression(&mut self) -> Parsed<Expression<'a>> {
        let expression = self.binary(0)?;
        self.cursor.expect_kind(TokenKind::End, "an operator").map_err(|problem| self.after_value(problem))?;
        Ok(expression)
    }

    /// Whether the token at that distance is `to`, `=`, `+=` or the like.
    pub fn assigns_at(&self, distance: usize) -> bool {
        ASSIGNMENTS.iter().any(|(text, _)| self.cursor.is_ahead(distance, text))
    }

    /// Whether what follows is, or is meant to be, an assignment. `set sail` is not.
    pub fn is_assignment(&self) -> bool {
        let is = |distance, kind| self.cursor.ahead(distance).kind == kind;
        if self.cursor.is("set") {
            return is(1, TokenKind::Variable) || is(1, TokenKind::End) || self.assigns_at(2);
        }
        is(0, TokenKind::Variable) && self.assigns_at(1)
    }

    /// An assignment that takes all that is left.
    pub fn assignment(&mut self) -> Parsed<Assignment<'a>> {
        self.cursor.eat("set");
        let variable = self.cursor.expect_kind(TokenKind::Variable, "a variable");
        let variable = variable.map_err(|problem| problem.help("a variable starts with `$`, as in `$gold`"))?;
        let operator = self.cursor.eat_one_of(&ASSIGNMENTS).ok_or_else(|| self.cursor.unexpected("`to` or `=`"))?;
        let variable = Name { text: &variable.text[1..], span: variable.span };
        Ok(Assignment { variable, operator, value: self.whole_expression()? })
    }

    pub fn call(&mut self) -> Parsed<Call<'a>> {
        let function = self.cursor.expect_kind(TokenKind::Name, "a function's name")?;
        self.cursor.expect("(")?;
        let arguments = self.list(")", |code| code.binary(0))?;
        if let Some(extra) = arguments.get(MAX_ARGUMENTS) {
            return Err(Problem::error(extra.span, format!("a call has a limit of {MAX_ARGUMENTS} arguments")));
        }
        Ok(Call { function: Name { text: function.text, span: function.span }, arguments })
    }

    fn after_value(&self, problem: Problem) -> Problem {
        problem.maybe_help(self.cursor.is("=").then(|| "to compare, write `==`".into()))
    }

    fn group(&mut self, close: &str) -> Parsed<ExpressionKind<'a>> {
        let inner = self.nested(|code| code.binary(0))?;
        self.cursor.expect(close).map_err(|problem| self.after_value(problem))?;
        Ok(inner.kind)
    }

    fn primary(&mut self) -> Parsed<ExpressionKind<'a>> {
        let token = self.cursor.peek();
        let kind = match token.kind {
            TokenKind::Number => ExpressionKind::Number(token.text.parse().unwrap_or(f64::NAN)),
            TokenKind::Str => ExpressionKind::Str(token.unquoted()),
            TokenKind::Variable => ExpressionKind::Variable(&token.text[1..]),
            _ if self.cursor.is("true") || self.cursor.is("false") => ExpressionKind::Bool(self.cursor.is("true")),
            _ if self.cursor.is("null") || self.cursor.is("nil") => ExpressionKind::Null,
            TokenKind::Name if !LEXICON.is_keyword(token.text) => {
                if self.cursor.is_ahead(1, "(") {
                    return self.call().map(ExpressionKind::Call);
                }
                let word = shorten(token.text, 40);
                let help = format!("a variable is written `${word}`, a string `\"{word}\"` and a call `{word}()`");
                return Err(self.cursor.unexpected("a value").help(help));
            }
            _ => return Err(self.cursor.unexpected("a value")),
        };
        self.cursor.advance();
        Ok(kind)
    }
}

impl<'a> Operators<'a> for Code<'a> {
    type Operator = Operator;
    type Expression = Expression<'a>;

    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }

    fn operator(&mut self) -> Option<(Operator, u8)> {
        let spelled = |spellings: &[&str]| spellings.iter().any(|text| self.cursor.is(text));
        let &(operator, _, binds) = OPERATORS.iter().find(|(_, spellings, _)| spelled(spellings))?;
        Some((operator, if self.flat { 1 } else { binds }))
    }

    fn operand(&mut self) -> Parsed<Expression<'a>> {
        let start = self.cursor.peek().span;
        let kind = if self.cursor.eat("-") {
            match self.nested(Self::operand)? {
                Expression { kind: ExpressionKind::Number(number), .. } => ExpressionKind::Number(-number),
                operand => ExpressionKind::Negate(Box::new(operand)),
            }
        } else if self.cursor.eat("!") || self.cursor.eat("not") {
            ExpressionKind::Not(Box::new(self.nested(Self::operand)?))
        } else if let Some(close) = self.cursor.eat_one_of(&[("(", ")"), ("{", "}")]) {
            self.group(close)?
        } else {
            self.primary()?
        };
        Ok(Expression { span: self.cursor.since(start), kind })
    }

    fn join(&mut self, chain: Chain<Operator, Expression<'a>>, span: Span) -> Expression<'a> {
        Expression { span, kind: ExpressionKind::Chain(chain) }
    }
}
