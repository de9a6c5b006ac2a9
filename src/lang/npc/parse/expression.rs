//! Parses expressions, with C's precedence.

use super::Parser;
use crate::bytecode::{Opcode, Test};
use crate::lang::npc::lexer;
use crate::lang::npc::tree::{Binary, Expression, Form, Unary};
use crate::lang::syntax::{ASSIGNMENTS, Chain, Cursor, INCREMENTS, Operators, Parsed, Token, TokenKind};
use crate::source::{Problem, Span};

const UNARY: [(&str, Unary); 3] = [("!", Unary::Not), ("~", Unary::Complement), ("-", Unary::Negate)];

impl<'a> Parser<'a, '_> {
    pub fn expression(&mut self) -> Parsed<Expression<'a>> {
        let (start, mut targets) = (self.cursor.peek().span, Vec::new());
        let mut value = self.conditional()?;
        while let Some(arithmetic) = self.cursor.eat_one_of(&ASSIGNMENTS) {
            targets.push((variable(&value, arithmetic.is_none())?, arithmetic));
            value = self.conditional()?;
        }
        let next = self.cursor.peek();
        if let Some(operator @ ("&" | "|" | "^" | "<<" | ">>")) = next.text.strip_suffix('=') {
            return Err(Problem::error(next.span, format!("there is no `{operator}=`"))
                .help(format!("write `x = x {operator} y`")));
        }
        Ok(if targets.is_empty() { value } else { self.node(Form::Assign { targets, value: Box::new(value) }, start) })
    }

    fn conditional(&mut self) -> Parsed<Expression<'a>> {
        let (start, mut cases) = (self.cursor.peek().span, Vec::new());
        let mut last = self.logical(true)?;
        while self.cursor.eat("?") {
            cases.push((last, self.nested(Self::expression)?));
            self.cursor.expect(":")?;
            last = self.logical(true)?;
        }
        Ok(if cases.is_empty() {
            last
        } else {
            self.node(Form::Conditional { cases, otherwise: Box::new(last) }, start)
        })
    }

    /// Operands joined by `||` if `decisive`, and else by `&&`.
    fn logical(&mut self, decisive: bool) -> Parsed<Expression<'a>> {
        let (start, mut operands) = (self.cursor.peek().span, Vec::new());
        loop {
            let operand = if decisive { self.logical(false)? } else { self.binary(0)? };
            let more = self.cursor.eat(if decisive { "||" } else { "&&" });
            if !more && operands.is_empty() {
                return Ok(operand);
            }
            operands.push(operand);
            if !more {
                return Ok(self.node(Form::Logical { decisive, operands }, start));
            }
        }
    }

    fn primary(&mut self) -> Parsed<Expression<'a>> {
        let start = self.cursor.peek().span;
        let form = if self.cursor.eat("(") {
            let inner = self.nested(Self::expression)?;
            return self.cursor.expect(")").map(|_| inner);
        } else if let Some(token) = self.cursor.eat_kind(TokenKind::Number) {
            Form::Number(lexer::number(token)?)
        } else if self.cursor.peek().kind == TokenKind::Str {
            let mut text = String::new();
            while let Some(token) = self.cursor.eat_kind(TokenKind::Str) {
                lexer::unescape(token, &mut text)?;
            }
            Form::Text(text)
        } else {
            let name = self.cursor.name("an expression")?;
            if self.cursor.eat("(") {
                Form::Call(name, self.list(")", Self::expression)?)
            } else {
                Form::Variable(name)
            }
        };
        Ok(self.node(form, start))
    }

    fn node(&self, form: Form<'a>, start: Span) -> Expression<'a> {
        Expression::new(form, self.cursor.since(start))
    }
}

impl<'a> Operators<'a> for Parser<'a, '_> {
    type Operator = Binary;
    type Expression = Expression<'a>;

    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }

    fn operator(&mut self) -> Option<(Binary, u8)> {
        use Binary::{Arithmetic, Compare};
        Some(match self.cursor.peek().text {
            "|" => (Arithmetic(Opcode::BitOr), 1),
            "^" => (Arithmetic(Opcode::BitXor), 2),
            "&" => (Arithmetic(Opcode::BitAnd), 3),
            "==" => (Compare(Test::EQ), 4),
            "!=" => (Compare(Test::NE), 4),
            "<" => (Compare(Test::LT), 5),
            "<=" => (Compare(Test::LE), 5),
            ">" => (Compare(Test::GT), 5),
            ">=" => (Compare(Test::GE), 5),
            "<<" => (Arithmetic(Opcode::ShiftLeft), 6),
            ">>" => (Arithmetic(Opcode::ShiftRight), 6),
            "+" => (Arithmetic(Opcode::Sum), 7),
            "-" => (Arithmetic(Opcode::Difference), 7),
            "*" => (Arithmetic(Opcode::Product), 8),
            "/" => (Arithmetic(Opcode::Quotient), 8),
            "%" => (Arithmetic(Opcode::Remainder), 8),
            _ => return None,
        })
    }

    fn operand(&mut self) -> Parsed<Expression<'a>> {
        let start = self.cursor.peek().span;
        if let Some(operator) = self.cursor.eat_one_of(&UNARY) {
            let operand = self.nested(Self::operand)?;
            let form = match (operator, &operand.form) {
                (Unary::Negate, Form::Number(number)) => Form::Number(number.wrapping_neg()),
                _ => Form::Unary(operator, Box::new(operand)),
            };
            return Ok(self.node(form, start));
        }
        let prefix = self.cursor.eat_one_of(&INCREMENTS);
        let operand = self.primary()?;
        let Some(opcode) = prefix.or_else(|| self.cursor.eat_one_of(&INCREMENTS)) else { return Ok(operand) };
        Ok(self.node(Form::Step { variable: variable(&operand, false)?, opcode, postfix: prefix.is_none() }, start))
    }

    fn join(&mut self, chain: Chain<Binary, Expression<'a>>, span: Span) -> Expression<'a> {
        Expression::new(Form::Binary(chain), span)
    }
}

/// The variable that is assigned to. A plain `=` on anything else was most likely meant to compare.
fn variable<'a>(target: &Expression<'a>, plain: bool) -> Parsed<Token<'a>> {
    let message = match target.form {
        Form::Variable(name) => return Ok(name),
        Form::Call(..) => "cannot assign to a call",
        _ => "only a variable can be assigned to",
    };
    Err(Problem::error(target.span, message).maybe_help(plain.then(|| "to compare, write `==`".into())))
}
