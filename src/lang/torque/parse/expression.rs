//! Parses expressions, and the declarations of objects.

use super::Parser;
use crate::lang::syntax::{Chain, Cursor, Operators, Parsed, TokenKind};
use crate::lang::torque::lexer::{self, LEXICON};
use crate::lang::torque::tree::{Assignment, Binary, Expression, Form, Indexed, Link, Name, Object, ObjectKind, Unary};
use crate::source::Span;

impl<'a> Operators<'a> for Parser<'a> {
    type Operator = (Binary, u8);
    type Expression = Expression;

    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }

    fn operator(&mut self) -> Option<(Self::Operator, u8)> {
        binary_operator(self.cursor.peek().text).map(|operator| (operator, operator.1))
    }

    fn operand(&mut self) -> Parsed<Expression> {
        let first = self.cursor.peek().span;
        let signs = [("!", Some(Unary::Not)), ("~", Some(Unary::Complement)), ("-", Some(Unary::Negate)), ("*", None)];
        let Some(sign) = self.cursor.eat_one_of(&signs) else { return self.postfix("an expression") };
        let operand = self.nested(Self::operand)?;
        let form = match sign {
            Some(sign) => Form::Unary(sign, Box::new(operand)),
            None => operand.form,
        };
        Ok(self.since(first, form))
    }

    /// Precedence only falls along a chain, so one node for each level keeps the nesting within the number of levels.
    fn join(&mut self, chain: Chain<Self::Operator, Expression>, _: Span) -> Expression {
        let (mut left, mut links) = (*chain.first, chain.rest.into_iter().peekable());
        while let Some(&((_, level), _)) = links.peek() {
            let same = std::iter::from_fn(|| links.next_if(|((_, next), _)| *next == level));
            let rest: Vec<_> = same.map(|((operator, _), operand)| (operator, operand)).collect();
            let span = rest.last().map_or(left.span, |(_, last)| left.span.to(last.span));
            left = Expression { span, form: Form::Binary(Box::new(left), rest) };
        }
        left
    }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expression> {
        let (first, mut pairs) = (self.binary(0)?, Vec::new());
        while self.cursor.eat("?") {
            let yes = self.nested(Self::expression)?;
            self.cursor.expect(":")?;
            pairs.push((yes, self.binary(0)?));
        }
        Ok(if pairs.is_empty() { first } else { self.since(first.span, Form::Conditional(Box::new(first), pairs)) })
    }

    /// A value with its fields and method calls, and the assignment that it may be the target of.
    pub(super) fn postfix(&mut self, wanted: &str) -> Parsed<Expression> {
        let is_variable = self.cursor.peek().kind == TokenKind::Variable;
        let first = self.primary(wanted)?;
        self.links(first, is_variable)
    }

    pub(super) fn object_expression(&mut self) -> Parsed<Expression> {
        let object = self.object()?;
        Ok(self.since(object.head, Form::Object(Box::new(object))))
    }

    fn since(&self, first: Span, form: Form) -> Expression {
        Expression { span: self.cursor.since(first), form }
    }

    fn links(&mut self, first: Expression, is_variable: bool) -> Parsed<Expression> {
        let (start, mut links) = (first.span, Vec::new());
        let mut before_last = start;
        loop {
            let so_far = self.cursor.since(start);
            let link = if self.cursor.eat(".") {
                let name = self.field_name()?;
                if self.cursor.eat("(") {
                    Link::Method(name, self.list(")", Self::expression)?)
                } else {
                    Link::Field(self.indexed(name)?)
                }
            } else if let Some(deep) = self.cursor.eat_one_of(&[("->", false), ("-->", true)]) {
                Link::Member { name: self.class("a member's internal name")?, deep }
            } else {
                break;
            };
            before_last = so_far;
            links.push(link);
        }
        let access = |first, links: Vec<_>, span| {
            if links.is_empty() { first } else { Expression { span, form: Form::Access(Box::new(first), links) } }
        };
        let operator = assignment_operator(self.cursor.peek().text);
        match (operator, links.pop(), first) {
            (Some(operator), Some(Link::Field(field)), first) => {
                self.assignment(start, Some(access(first, links, before_last)), field, operator)
            }
            (Some(operator), None, Expression { form: Form::Variable(variable), .. }) if is_variable => {
                self.assignment(start, None, variable, operator)
            }
            (_, last, first) => {
                links.extend(last);
                Ok(access(self.read(first), links, self.cursor.since(start)))
            }
        }
    }

    fn assignment(
        &mut self,
        start: Span,
        object: Option<Expression>,
        target: Indexed,
        operator: Option<Binary>,
    ) -> Parsed<Expression> {
        let sign = self.cursor.advance();
        self.nested(|parser| {
            let is_step = !sign.text.ends_with('=');
            let value = if is_step { parser.since(sign.span, Form::Number(1.0)) } else { parser.expression()? };
            let assignment = parser.written(Assignment { object, target, operator, value }, parser.cursor.since(start));
            if is_step { parser.links(assignment, false) } else { Ok(assignment) }
        })
    }

    fn primary(&mut self, wanted: &str) -> Parsed<Expression> {
        let token = self.cursor.peek();
        let form = match (token.kind, token.text) {
            (TokenKind::Number, digits) => self.number(digits),
            (TokenKind::Str, _) => Form::Text(lexer::unescape(token.unquoted())),
            (TokenKind::Variable, _) => {
                self.cursor.advance();
                let variable = self.indexed(token.into())?;
                return Ok(self.since(token.span, Form::Variable(variable)));
            }
            (_, "(") => return self.parenthesized(),
            (_, "true" | "false") => Form::Number(f64::from(token.text == "true")),
            (_, "break") => Form::Text(token.text.into()),
            _ if self.is_object() => return self.object_expression(),
            (TokenKind::Name, word) if !LEXICON.is_keyword(word) => {
                if self.cursor.is_ahead(1, "(") || self.cursor.is_ahead(1, "::") {
                    let name = self.function_name()?;
                    self.cursor.expect("(")?;
                    let arguments = self.list(")", Self::expression)?;
                    return Ok(self.since(token.span, Form::Call(name, arguments)));
                }
                Form::Text(word.into())
            }
            (_, "++" | "--") => {
                let help = format!("`{0}` goes after its variable, as in `%i{0}`", token.text);
                return Err(self.cursor.unexpected(wanted).help(help));
            }
            _ => return Err(self.cursor.unexpected(wanted)),
        };
        Ok(Expression { span: self.cursor.advance().span, form })
    }

    fn parenthesized(&mut self) -> Parsed<Expression> {
        let open = self.cursor.advance().span;
        let inner = self.nested(Self::expression)?;
        self.cursor.expect(")")?;
        Ok(self.since(open, inner.form))
    }

    fn field_name(&mut self) -> Parsed<Name> {
        self.cursor.expect_kind(TokenKind::Name, "a field's name").map(Name::from)
    }

    fn indexed(&mut self, name: Name) -> Parsed<Indexed> {
        let indices = if self.cursor.eat("[") { self.filled_list("]")? } else { Vec::new() };
        Ok(Indexed { name, indices })
    }

    fn filled_list(&mut self, close: &str) -> Parsed<Vec<Expression>> {
        if self.cursor.is(close) {
            return Err(self.cursor.unexpected("an expression"));
        }
        self.list(close, Self::expression)
    }

    /// A bare name, or an expression in parentheses.
    fn class(&mut self, wanted: &str) -> Parsed<Expression> {
        if self.cursor.is("(") {
            return self.parenthesized();
        }
        self.cursor.name(wanted).map(|name| Expression { span: name.span, form: Form::Text(name.text.into()) })
    }

    /// `singleton` is also a word, and `singleton(x)` a call unless another `(` follows it.
    fn is_object(&self) -> bool {
        if !self.cursor.is("singleton") {
            return self.cursor.is("new");
        }
        let next = self.cursor.ahead(1);
        if next.text != "(" {
            return next.kind == TokenKind::Name && !LEXICON.is_keyword(next.text);
        }
        let mut depth = 0;
        let close = (1..).find(|&distance| {
            let token = self.cursor.ahead(distance);
            depth += i64::from(token.text == "(") - i64::from(token.text == ")");
            depth == 0 || token.text == ";" || token.kind == TokenKind::End
        });
        close.is_some_and(|close| self.cursor.is_ahead(close + 1, "("))
    }

    fn object(&mut self) -> Parsed<Object> {
        let keyword = self.cursor.advance();
        let kind = match keyword.text {
            "new" => ObjectKind::New,
            "singleton" => ObjectKind::Singleton,
            _ => ObjectKind::Datablock,
        };
        let class = self.class("a class")?;
        self.cursor.expect("(")?;
        let slots = self.internal_name()?.into_iter().collect::<Vec<_>>();
        let is_named = slots.is_empty() && ![")", ":", ","].iter().any(|end| self.cursor.is(end));
        let name = is_named.then(|| self.nested(Self::expression)).transpose()?;
        let mut source = self.source()?;
        if self.cursor.eat(",") {
            self.filled_list(")")?;
        } else {
            self.cursor.expect(")")?;
        }
        let head = self.cursor.since(keyword.span);
        if kind == ObjectKind::Datablock {
            source = self.source()?.or(source);
        }
        let mut object = Object { kind, head, class, name, source, slots, children: Vec::new() };
        if self.cursor.eat("{") {
            self.nested(|parser| parser.body(&mut object))?;
        }
        Ok(object)
    }

    /// Torque 3D's `new GuiControl([Cursor])` is short for the slot `internalName = Cursor`.
    fn internal_name(&mut self) -> Parsed<Option<(Indexed, Expression)>> {
        let span = self.cursor.peek().span;
        if !self.cursor.eat("[") {
            return Ok(None);
        }
        let value = self.nested(Self::expression)?;
        self.cursor.expect("]")?;
        Ok(Some((Indexed { name: Name { text: "internalName".into(), span }, indices: Vec::new() }, value)))
    }

    fn source(&mut self) -> Parsed<Option<Name>> {
        self.cursor.eat(":").then(|| self.cursor.name("the name of an object to copy").map(Name::from)).transpose()
    }

    fn body(&mut self, object: &mut Object) -> Parsed<()> {
        let is_slot = |parser: &Self, distance| ["=", "["].iter().any(|sign| parser.cursor.is_ahead(distance, sign));
        while !self.cursor.eat("}") {
            if self.is_object() && !is_slot(self, 1) {
                object.children.push(self.object()?);
            } else if !object.children.is_empty() {
                return Err(self.cursor.unexpected("`new` or `}`").help("an object's fields come before its children"));
            } else {
                let mut name = self.cursor.expect_kind(TokenKind::Name, "a field, `new` or `}`")?;
                if is_slot(self, 1) && !LEXICON.is_keyword(name.text) {
                    name = self.cursor.eat_kind(TokenKind::Name).unwrap_or(name);
                }
                let field = self.indexed(name.into())?;
                self.cursor.expect("=")?;
                object.slots.push((field, self.expression()?));
            }
            self.cursor.expect(";")?;
        }
        Ok(())
    }
}

/// An operator, and how tightly it binds: 1 is loosest.
pub fn binary_operator(symbol: &str) -> Option<(Binary, u8)> {
    Some(match symbol {
        "||" => (Binary::Or, 1),
        "&&" => (Binary::And, 2),
        "|" => (Binary::BitOr, 3),
        "^" => (Binary::BitXor, 4),
        "&" => (Binary::BitAnd, 5),
        "==" => (Binary::Equal, 6),
        "!=" => (Binary::Unequal, 6),
        "<" => (Binary::Less, 7),
        "<=" => (Binary::LessOrEqual, 7),
        ">" => (Binary::Greater, 7),
        ">=" => (Binary::GreaterOrEqual, 7),
        "@" => (Binary::Join(""), 8),
        "SPC" => (Binary::Join(" "), 8),
        "TAB" => (Binary::Join("\t"), 8),
        "NL" => (Binary::Join("\n"), 8),
        "$=" => (Binary::SameText, 8),
        "!$=" => (Binary::OtherText, 8),
        "<<" => (Binary::ShiftLeft, 9),
        ">>" => (Binary::ShiftRight, 9),
        "+" => (Binary::Add, 10),
        "-" => (Binary::Subtract, 10),
        "*" => (Binary::Multiply, 11),
        "/" => (Binary::Divide, 11),
        "%" => (Binary::Remainder, 11),
        _ => return None,
    })
}

/// The operator that an assignment applies, if the symbol is one of assignment.
fn assignment_operator(symbol: &str) -> Option<Option<Binary>> {
    match symbol {
        "=" => Some(None),
        "++" | "--" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => {
            Some(binary_operator(&symbol[..symbol.len() - 1]).map(|(operator, _)| operator))
        }
        _ => None,
    }
}
