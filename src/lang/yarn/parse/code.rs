//! Expressions, and the commands that are made of them.

use crate::bytecode::{Opcode, Test};
use crate::lang::syntax::{Chain, Cursor, Lexicon, Operators, Parsed, TokenKind, decimal, prefix_while};
use crate::lang::yarn::release::CLASSIC;
use crate::lang::yarn::runtime::VISITED_COUNT;
use crate::lang::yarn::tree::{Declaration, Expression, Form, Operator, Slice, StatementKind};
use crate::source::{Problem, Span};

pub static LEXICON: Lexicon = Lexicon {
    name: identifier,
    variable: |text| text.strip_prefix('$').map(identifier).filter(|&length| length > 0).map_or(0, |length| length + 1),
    number: decimal,
    symbols: &[
        "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "<", ">", "=", "!", "^", "+", "-", "*", "/",
        "%", "(", ")", ",", ".",
    ],
    keywords: &[
        "true", "false", "null", "to", "as", "is", "eq", "neq", "lt", "lte", "gt", "gte", "and", "or", "xor", "not",
    ],
    folds: false,
    quotes: &['"'],
    escapes: true,
    line_comments: false,
    block_comments: false,
    newlines: false,
};

/// Letters of any script, and emoji; not the spaces, dashes and curly quotes of word processors.
pub fn is_name_character(character: char) -> bool {
    match character {
        '\0'..='\u{ff}' => character.is_alphanumeric() || character == '_',
        '\u{200b}'..='\u{200d}' => true,
        '\u{2000}'..='\u{206f}' | '\u{2190}'..='\u{22ff}' | '\u{3000}'..='\u{3003}' => false,
        _ => !character.is_whitespace(),
    }
}

/// The length of the identifier that starts a text.
pub fn identifier(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) { 0 } else { prefix_while(text, is_name_character) }
}

const ASSIGNMENTS: [(&str, Option<Operator>); 7] = [
    ("=", None),
    ("to", None),
    ("+=", Some(Operator::Add)),
    ("-=", Some(Operator::Arithmetic(Opcode::Difference))),
    ("*=", Some(Operator::Arithmetic(Opcode::Product))),
    ("/=", Some(Operator::Arithmetic(Opcode::Quotient))),
    ("%=", Some(Operator::Remainder)),
];

/// A parser of one stretch of code. Each public method takes all of it.
pub struct Code<'a>(Cursor<'a>);

impl<'a> Code<'a> {
    pub fn new(source: Slice<'a>) -> Self {
        Self(Cursor::new(&LEXICON, source.text, source.span))
    }

    pub fn expression(mut self) -> Parsed<Expression<'a>> {
        let expression = self.binary(0)?;
        self.end()?;
        Ok(expression)
    }

    pub fn is_assignment(&self) -> bool {
        let target = if self.0.is(VISITED_COUNT) { 4 } else { usize::from(self.0.peek().kind == TokenKind::Variable) };
        target > 0 && ASSIGNMENTS.iter().any(|(symbol, _)| self.0.is_ahead(target, symbol))
    }

    /// The prompt may also set a visit count, whose global is named as the call that reads it.
    pub fn bare_assignment(mut self, source: Slice<'a>) -> Parsed<StatementKind<'a>> {
        if !self.0.is(VISITED_COUNT) {
            return self.assignment();
        }
        let target = source.part(self.operand()?.span.range());
        self.assignment_to(target)
    }

    pub fn assignment(mut self) -> Parsed<StatementKind<'a>> {
        let variable = self.variable()?;
        self.assignment_to(variable)
    }

    fn assignment_to(mut self, variable: Slice<'a>) -> Parsed<StatementKind<'a>> {
        let operator = self.0.eat_one_of(&ASSIGNMENTS).ok_or_else(|| self.0.unexpected("`=` or `to`"))?;
        Ok(StatementKind::Set { variable, operator, value: self.expression()? })
    }

    pub fn declaration(mut self) -> Parsed<Declaration<'a>> {
        let variable = self.variable()?;
        self.0.eat_one_of(&ASSIGNMENTS[..2]).ok_or_else(|| self.0.unexpected("`=` and a first value"))?;
        let value = self.binary(0)?;
        let type_name = if self.0.eat("as") { Some(self.0.name("a type")?.into()) } else { None };
        self.end()?;
        Ok(Declaration { variable, value, type_name })
    }

    /// A case of an enum, with its raw value.
    pub fn case(mut self) -> Parsed<(Slice<'a>, Option<Expression<'a>>)> {
        let name = self.0.name("the name of a case")?.into();
        match self.0.eat_one_of(&ASSIGNMENTS[..2]) {
            Some(_) => Ok((name, Some(self.expression()?))),
            None => self.end().map(|()| (name, None)),
        }
    }

    pub fn name(mut self, what: &str) -> Parsed<Slice<'a>> {
        let name = self.0.name(what)?;
        self.end().map(|()| name.into())
    }

    fn variable(&mut self) -> Parsed<Slice<'a>> {
        let next = self.0.peek();
        let help = (next.kind == TokenKind::Name).then(|| format!("a variable starts with `$`: `${}`", next.text));
        self.0.expect_kind(TokenKind::Variable, "a variable").map(Slice::from).map_err(|error| error.maybe_help(help))
    }

    fn end(&mut self) -> Parsed<()> {
        self.0.expect_end().map_err(|error| self.after_value(error))
    }

    fn after_value(&self, error: Problem) -> Problem {
        error.maybe_help(self.0.is("=").then(|| "to compare, write `==`".into()))
    }

    fn named(&mut self) -> Parsed<Form<'a>> {
        let name = self.0.name("a value")?;
        if self.0.eat("(") {
            Ok(Form::Call(name.text, self.list(")", |code| code.binary(0))?))
        } else if self.0.eat(".") {
            Ok(Form::Case(Some(name.text), self.0.name("the name of a case")?.text))
        } else {
            let help = match name.text.to_lowercase().as_str() {
                truth @ ("true" | "false") => format!("write `{truth}`"),
                _ => format!("write `${0}` for a variable, or `\"{0}\"` for a string", name.text),
            };
            Err(Problem::error(name.span, format!("`{}` is not a value", name.text)).help(help))
        }
    }
}

impl<'a> Operators<'a> for Code<'a> {
    type Operator = Operator;
    type Expression = Expression<'a>;

    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.0
    }

    fn operator(&mut self) -> Option<(Operator, u8)> {
        Some(match self.0.peek().text {
            "and" | "&&" => (Operator::Logic(Opcode::BitAnd), 1),
            "or" | "||" => (Operator::Logic(Opcode::BitOr), 1),
            "xor" | "^" => (Operator::Logic(Opcode::BitXor), 1),
            "==" | "is" | "eq" => (Operator::Equality(Test::EQ), 2),
            "!=" | "neq" => (Operator::Equality(Test::NE), 2),
            "<" | "lt" => (Operator::Order(Test::LT), 3),
            "<=" | "lte" => (Operator::Order(Test::LE), 3),
            ">" | "gt" => (Operator::Order(Test::GT), 3),
            ">=" | "gte" => (Operator::Order(Test::GE), 3),
            "+" => (Operator::Add, 4),
            "-" => (Operator::Arithmetic(Opcode::Difference), 4),
            "*" => (Operator::Arithmetic(Opcode::Product), 5),
            "/" => (Operator::Arithmetic(Opcode::Quotient), 5),
            "%" => (Operator::Remainder, 5),
            _ => return None,
        })
    }

    fn operand(&mut self) -> Parsed<Expression<'a>> {
        let first = self.0.peek();
        let form = if self.0.eat("-") {
            match self.0.eat_kind(TokenKind::Number) {
                Some(digits) => Form::Number(-number(digits.text)),
                None => Form::Negate(Box::new(self.nested(Self::operand)?)),
            }
        } else if self.0.eat("!") || self.0.eat("not") {
            Form::Not(Box::new(self.nested(Self::operand)?))
        } else if self.0.eat("(") {
            let inner = self.nested(|code| code.binary(0))?;
            self.0.expect(")").map_err(|error| self.after_value(error))?;
            Form::Parentheses(Box::new(inner))
        } else if self.0.eat(".") {
            let problem = |error: Problem| error.help("a number has digits on both sides of its point, as in `0.5`");
            Form::Case(None, self.0.name("the name of a case").map_err(problem)?.text)
        } else if let Some(truth) = self.0.eat_one_of(&[("true", true), ("false", false)]) {
            Form::Bool(truth)
        } else {
            match first.kind {
                TokenKind::Number => Form::Number(number(self.0.advance().text)),
                TokenKind::Str => Form::Text(self.0.advance().unquoted()),
                TokenKind::Variable => Form::Variable(self.0.advance().text),
                _ if first.text == "null" => {
                    return Err(Problem::error(first.span, "there is no `null` since Yarn Spinner 2").help(CLASSIC));
                }
                _ => self.named()?,
            }
        };
        Ok(Expression { form, span: self.0.since(first.span) })
    }

    fn join(&mut self, chain: Chain<Operator, Expression<'a>>, span: Span) -> Expression<'a> {
        Expression { form: Form::Chain(chain), span }
    }
}

/// The scanner gives only digits, and too many of those are infinity.
fn number(digits: &str) -> f32 {
    digits.parse().unwrap_or_default()
}
