//! Parsing expressions.

use super::Parser;
use crate::bytecode::{Literal, Opcode, Test};
use crate::lang::entity::lexer::{number_value, string_value};
use crate::lang::entity::tree::{Expression, Form, Known, Operator, Unary};
use crate::lang::syntax::{Chain, Cursor, Operators, Parsed, TokenKind};
use crate::source::{Problem, Span};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Infix {
    Eager(Operator),
    /// `or` if `any` is set, else `and`.
    Lazy {
        any: bool,
    },
}

/// How an operator is written, for messages.
pub fn spelling(operator: Operator) -> &'static str {
    INFIXES.iter().find(|(_, infix, _)| *infix == Infix::Eager(operator)).map_or("", |(text, ..)| text)
}

const fn arithmetic(opcode: Opcode) -> Infix {
    Infix::Eager(Operator::Arithmetic(opcode))
}

const fn compare(test: Test) -> Infix {
    Infix::Eager(Operator::Compare(test))
}

const INFIXES: &[(&str, Infix, u8)] = &[
    ("or", Infix::Lazy { any: true }, 1),
    ("||", Infix::Lazy { any: true }, 1),
    ("xor", Infix::Eager(Operator::Xor), 2),
    ("^^", Infix::Eager(Operator::Xor), 2),
    ("and", Infix::Lazy { any: false }, 3),
    ("&&", Infix::Lazy { any: false }, 3),
    ("==", compare(Test::EQ), 4),
    ("!=", compare(Test::NE), 4),
    ("<>", compare(Test::NE), 4),
    ("<", compare(Test::LT), 5),
    ("<=", compare(Test::LE), 5),
    (">", compare(Test::GT), 5),
    (">=", compare(Test::GE), 5),
    ("|", arithmetic(Opcode::BitOr), 6),
    ("^", arithmetic(Opcode::BitXor), 7),
    ("&", arithmetic(Opcode::BitAnd), 8),
    ("<<", arithmetic(Opcode::ShiftLeft), 9),
    (">>", arithmetic(Opcode::ShiftRight), 9),
    ("+", arithmetic(Opcode::Sum), 10),
    ("-", arithmetic(Opcode::Difference), 10),
    ("*", arithmetic(Opcode::Product), 11),
    ("/", arithmetic(Opcode::Quotient), 11),
    ("%", arithmetic(Opcode::Remainder), 11),
];

const PREFIXES: [(&str, Unary); 4] =
    [("not", Unary::Not), ("!", Unary::Not), ("-", Unary::Negate), ("~", Unary::Complement)];

const TARGETS: [(&str, Literal); 5] = [
    ("this", Literal::This),
    ("other", Literal::Other),
    ("nothing", Literal::Nothing),
    ("all", Literal::All),
    ("all_other", Literal::AllOther),
];

impl<'a> Operators<'a> for Parser<'a, '_> {
    type Operator = Infix;
    type Expression = Expression<'a>;

    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }

    fn operator(&mut self) -> Option<(Infix, u8)> {
        let text = self.cursor.peek().text;
        INFIXES.iter().find(|(known, ..)| *known == text).map(|&(_, infix, binds)| (infix, binds))
    }

    fn operand(&mut self) -> Parsed<Expression<'a>> {
        let operand = self.unary()?;
        self.casts(operand)
    }

    /// Each run of `and` or of `or` becomes a node of its own, since it turns into jumps.
    fn join(&mut self, chain: Chain<Infix, Expression<'a>>, _: Span) -> Expression<'a> {
        chain.rest.into_iter().fold(*chain.first, |left, (infix, right)| {
            let span = left.span.to(right.span);
            let form = match (left.form, infix) {
                (Form::Binary(mut chain), Infix::Eager(operator)) => {
                    chain.rest.push((operator, right));
                    Form::Binary(chain)
                }
                (Form::Logic { any, mut operands }, Infix::Lazy { any: same }) if any == same => {
                    operands.push(right);
                    Form::Logic { any, operands }
                }
                (form, Infix::Eager(operator)) => {
                    Form::Binary(Chain { first: Box::new(Expression { form, ..left }), rest: vec![(operator, right)] })
                }
                (form, Infix::Lazy { any }) => Form::Logic { any, operands: vec![Expression { form, ..left }, right] },
            };
            Expression { form, span }
        })
    }
}

impl<'a> Parser<'a, '_> {
    pub fn expression(&mut self) -> Parsed<Expression<'a>> {
        self.binary(0)
    }

    /// Takes the token that ends an expression. An assignment is a statement, so a `=` there was meant to compare.
    pub fn close_value(&mut self, close: &str) -> Parsed<()> {
        let help = self.cursor.is("=").then(|| "compare with `==`".into());
        self.cursor.expect(close).map(drop).map_err(|problem| problem.maybe_help(help))
    }

    fn spanning(&self, start: Span, form: Form<'a>) -> Expression<'a> {
        Expression { form, span: self.cursor.since(start) }
    }

    fn casts(&mut self, operand: Expression<'a>) -> Parsed<Expression<'a>> {
        let Some(converts) = self.cursor.eat_one_of(&[("as", true), ("is", false)]) else { return Ok(operand) };
        let (start, operand, ty) = (operand.span, Box::new(operand), self.type_name()?);
        let cast = self.spanning(start, if converts { Form::As(operand, ty) } else { Form::Is(operand, ty) });
        self.nested(|parser| parser.casts(cast))
    }

    fn unary(&mut self) -> Parsed<Expression<'a>> {
        let start = self.cursor.peek().span;
        let Some(operator) = self.cursor.eat_one_of(&PREFIXES) else {
            let primary = self.primary()?;
            return self.suffixes(self.spanning(start, primary));
        };
        let form = match (operator, self.cursor.peek().kind) {
            (Unary::Negate, TokenKind::Number) => Form::Known(number_value(self.cursor.advance(), true)?),
            _ => Form::Unary(operator, Box::new(self.nested(Self::unary)?)),
        };
        Ok(self.spanning(start, form))
    }

    /// Indexes, properties and sends. Each is one level deeper than the last.
    fn suffixes(&mut self, operand: Expression<'a>) -> Parsed<Expression<'a>> {
        let start = operand.span;
        let form = if self.cursor.eat("[") {
            Form::Index(Box::new(operand), Box::new(self.enclosed("]")?))
        } else if self.cursor.eat(".") {
            let (target, name) = (Box::new(operand), self.cursor.name("a property or a method")?);
            match self.arguments()? {
                Some(arguments) => Form::Send(target, name, arguments),
                None => Form::Property(target, name),
            }
        } else {
            return Ok(operand);
        };
        let longer = self.spanning(start, form);
        self.nested(|parser| parser.suffixes(longer))
    }

    fn enclosed(&mut self, close: &str) -> Parsed<Expression<'a>> {
        let inner = self.nested(Self::expression)?;
        self.close_value(close)?;
        Ok(inner)
    }

    fn arguments(&mut self) -> Parsed<Option<Vec<Expression<'a>>>> {
        self.cursor.eat("(").then(|| self.list(")", Self::expression)).transpose()
    }

    fn primary(&mut self) -> Parsed<Form<'a>> {
        if let Some(number) = self.cursor.eat_kind(TokenKind::Number) {
            number_value(number, false).map(Form::Known)
        } else if let Some(string) = self.cursor.eat_kind(TokenKind::Str) {
            string_value(string).map(Form::Known)
        } else if let Some(truth) = self.cursor.eat_one_of(&[("true", 1), ("false", 0)]) {
            Ok(Form::Known(Known::Int(truth)))
        } else if let Some(target) = self.cursor.eat_one_of(&TARGETS) {
            Ok(Form::Target(target))
        } else if self.cursor.eat("(") {
            Ok(self.enclosed(")")?.form)
        } else if self.cursor.eat("[") {
            self.nested(Self::collection)
        } else {
            self.named()
        }
    }

    fn named(&mut self) -> Parsed<Form<'a>> {
        let name = self.cursor.name("a value")?;
        if self.cursor.eat("#") {
            let number = self.cursor.expect_kind(TokenKind::Number, "the entity's number")?;
            let parsed = number.text.parse().map_err(|_| Problem::error(number.span, "no entity has this number"))?;
            // Its name is shown after it, and may be typed back with it.
            self.cursor.eat_kind(TokenKind::Str);
            return Ok(Form::Numbered(name, parsed));
        }
        Ok(self.arguments()?.map_or(Form::Name(name), |arguments| Form::Call(name, arguments)))
    }

    /// What follows a `[`. The first item decides between an array and a hash.
    fn collection(&mut self) -> Parsed<Form<'a>> {
        let (mut items, mut keyed) = (Vec::new(), false);
        while !self.cursor.eat("]") {
            items.push(self.expression()?);
            keyed |= items.len() == 1 && self.cursor.is(":");
            if keyed {
                self.cursor.expect(":")?;
                items.push(self.expression()?);
            }
            if !self.cursor.is("]") && !self.cursor.eat(",") {
                return Err(self.cursor.unexpected("`,` or `]`"));
            }
        }
        Ok(if keyed { Form::Hash(items) } else { Form::Array(items) })
    }
}
