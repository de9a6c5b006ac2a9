//! Parses one line.

use super::lexer::{LEXICON, Line};
use super::tree::{
    Assigner, BlockKind, Contents, Declaration, Expression, ExpressionKind, ForHeader, Literal, Operator, Place,
    Simple, SimpleKind, Statement,
};
use crate::bytecode::Scalar;
use crate::compile::Problems;
use crate::lang::syntax::{Chain, Cursor, INCREMENTS, Operators, Parsed, Token, TokenKind};
use crate::source::{Problem, Span, did_you_mean, shorten};

/// Each with its function, and how tightly it binds.
const BINARY: [(&str, &str, u8); 13] = [
    ("*", "Multiply", 5),
    ("/", "Divide", 5),
    ("%", "Remainder", 5),
    ("+", "Add", 4),
    ("-", "Subtract", 4),
    ("<", "LessThan", 3),
    ("<=", "LessThanOrEqual", 3),
    (">", "GreaterThan", 3),
    (">=", "GreaterThanOrEqual", 3),
    ("==", "Equals", 2),
    ("!=", "NotEquals", 2),
    ("&&", "And", 1),
    ("||", "Or", 1),
];
const COMPOUND: [(&str, &str); 4] = [("+=", "Add"), ("-=", "Subtract"), ("*=", "Multiply"), ("/=", "Divide")];
const UNARY: [(&str, &str); 2] = [("-", "Negate"), ("!", "Not")];
const TYPES: [(&str, Scalar); 4] =
    [("int", Scalar::Int), ("float", Scalar::Single), ("bool", Scalar::Bool), ("string", Scalar::Str)];

/// After an error, gives as much of the statement as later lines depend on.
pub fn statement<'a>(line: &'a Line, problems: &mut Problems) -> Option<Statement<'a>> {
    let mut parser = Parser { cursor: line.cursor(), error: None };
    let parsed = parser.statement();
    let statement = parser.salvage(parsed);
    let ended = parser.cursor.expect_kind(TokenKind::End, "the end of the line");
    parser.salvage(ended);
    if let Some(problem) = parser.error {
        let help = problem.help.clone().or_else(|| likely_mistake(line, problem.span));
        problems.add(problem.maybe_help(help));
    }
    statement
}

/// What a writer used to other languages probably meant.
fn likely_mistake(line: &Line, error: Span) -> Option<String> {
    let is_joined = |token: Token| matches!(token.text, "++" | "--") && token.span.range().len() > 2;
    let help = match line.tokens().find(|token| token.span == error).map(|token| token.text) {
        _ if line.tokens().any(is_joined) => "spaces do not part operators, but brackets do: `2 - (-1)`",
        Some("=") => "an assignment has no result; to compare, write `==`",
        Some(";") => "one statement goes on a line, with no semicolon",
        Some("{" | "}") => "a block has no braces: it ends at `endif`, `endwhile` or `endfor`",
        Some("'") => "a string goes in double quotes",
        _ => return None,
    };
    Some(help.into())
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    /// The line's first error. Any others follow from it.
    error: Option<Problem>,
}

impl<'a> Parser<'a> {
    fn salvage<T>(&mut self, parsed: Parsed<T>) -> Option<T> {
        parsed.map_err(|problem| self.error.get_or_insert(problem)).ok()
    }

    fn statement(&mut self) -> Parsed<Statement<'a>> {
        Ok(match self.cursor.advance().text {
            "if" => Statement::If(self.condition()),
            "elseif" => Statement::ElseIf(self.condition()),
            "else" => Statement::Else,
            "while" => Statement::While(self.condition()),
            "for" => {
                let mut header = Box::default();
                let parsed = self.for_header(&mut header);
                self.salvage(parsed);
                Statement::For(header)
            }
            "endif" => Statement::End(BlockKind::If),
            "endwhile" => Statement::End(BlockKind::While),
            "endfor" => Statement::End(BlockKind::For),
            "break" => Statement::Break,
            "continue" => Statement::Continue,
            "label" => Statement::Label(self.cursor.expect(":").and_then(|_| self.label())?),
            "=>" => Statement::Jump { label: self.label()?, unless: None },
            "?=>" => {
                let label = self.label()?;
                self.cursor.expect(",")?;
                Statement::Jump { label, unless: Some(self.binary(0)?) }
            }
            _ => {
                self.cursor.at = 0;
                Statement::Simple(self.simple()?)
            }
        })
    }

    fn condition(&mut self) -> Option<Expression<'a>> {
        let parsed = self.cursor.expect("(").and_then(|_| self.closed_by(")"));
        self.salvage(parsed)
    }

    fn closed_by(&mut self, symbol: &str) -> Parsed<Expression<'a>> {
        let expression = self.binary(0)?;
        self.cursor.expect(symbol).map(|_| expression)
    }

    fn for_header(&mut self, header: &mut ForHeader<'a>) -> Parsed<()> {
        self.cursor.expect("(")?;
        header.start = (!self.cursor.is(";")).then(|| self.simple()).transpose()?;
        self.cursor.expect(";")?;
        if self.cursor.is(";") {
            return Err(self.cursor.unexpected("a condition").help("to loop until a `break`, write `true`"));
        }
        header.test = Some(self.closed_by(";")?);
        header.step = (!self.cursor.is(")")).then(|| self.simple()).transpose()?;
        self.cursor.expect(")").map(drop)
    }

    fn label(&mut self) -> Parsed<Token<'a>> {
        match self.cursor.peek().text.strip_prefix('@') {
            Some(name) if !name.is_empty() && !name.contains('_') => Ok(self.cursor.advance()),
            _ => Err(self.cursor.unexpected("a label").help("a label is `@`, then letters and digits")),
        }
    }

    fn simple(&mut self) -> Parsed<Simple<'a>> {
        let start = self.cursor.peek().span;
        let kind = if self.cursor.eat("declare") {
            SimpleKind::Declare(self.declaration()?)
        } else if self.cursor.eat("set") {
            self.cursor.expect("(")?;
            let target = self.place()?;
            self.cursor.expect(",")?;
            SimpleKind::Assign { target, how: Assigner::Set, value: self.closed_by(")")? }
        } else {
            let left = self.binary(0)?;
            let compound = self.eat_operator(&COMPOUND).map(Assigner::Compound);
            match compound.or_else(|| self.cursor.eat("=").then_some(Assigner::Equals)) {
                Some(how) => SimpleKind::Assign { target: target(left)?, how, value: self.binary(0)? },
                None => SimpleKind::Evaluate(left),
            }
        };
        Ok(Simple { kind, span: self.cursor.since(start) })
    }

    fn declaration(&mut self) -> Parsed<Declaration<'a>> {
        self.cursor.expect("(")?;
        let scalar = self.cursor.eat_one_of(&TYPES);
        let scalar = scalar.ok_or_else(|| self.cursor.unexpected("`int`, `float`, `bool` or `string`"))?;
        let is_array = self.cursor.eat("[") && self.cursor.expect("]").map(|_| true)?;
        self.cursor.expect(",")?;
        let name = self.variable()?;
        let contents = if is_array {
            self.array_contents()
        } else if self.cursor.eat(",") {
            self.binary(0).map(Contents::Value)
        } else {
            Ok(Contents::Default)
        };
        let contents = contents.and_then(|contents| self.cursor.expect(")").map(|_| contents));
        let stand_in = if is_array { Contents::Length(1) } else { Contents::Default };
        Ok(Declaration { scalar, name, contents: self.salvage(contents).unwrap_or(stand_in) })
    }

    fn array_contents(&mut self) -> Parsed<Contents<'a>> {
        const HELP: &str = "write `declare(int[], $a, 14)` or `declare(int[], $a, {1, 2})`";
        self.cursor.expect(",").map_err(|problem| problem.help(HELP))?;
        let start = self.cursor.peek().span;
        let message = if self.cursor.eat("{") {
            match self.list("}", |parser| parser.binary(0))? {
                items if items.is_empty() => "an array has at least one element",
                items => return Ok(Contents::Items(items)),
            }
        } else {
            match self.binary(0)?.kind {
                ExpressionKind::Literal(Literal::Int(length @ 1..)) => return Ok(Contents::Length(length as u32)),
                _ => "an array's size is an int literal, at least 1",
            }
        };
        Err(Problem::error(self.cursor.since(start), message).help(HELP))
    }

    fn variable(&mut self) -> Parsed<Token<'a>> {
        let token = self.cursor.expect_kind(TokenKind::Variable, "a variable")?;
        let name = token.text.strip_prefix("$$").unwrap_or(&token.text[1..]);
        if name.starts_with(char::is_alphabetic) && !name.contains('_') {
            return Ok(token);
        }
        Err(Problem::error(token.span, format!("`{}` is not a variable's name", shorten(token.text, 40)))
            .help("after `$` or `$$` comes a letter, then letters and digits"))
    }

    fn place(&mut self) -> Parsed<Place<'a>> {
        let name = self.variable()?;
        let index = self.cursor.eat("[").then(|| self.nested(|parser| parser.closed_by("]"))).transpose()?;
        Ok(Place { name, index: index.map(Box::new), span: self.cursor.since(name.span) })
    }

    fn eat_operator(&mut self, choices: &[(&'static str, &'static str)]) -> Option<Operator> {
        let &(symbol, function) = choices.iter().find(|(symbol, _)| self.cursor.eat(symbol))?;
        Some(Operator { symbol, function })
    }

    fn primary(&mut self) -> Parsed<ExpressionKind<'a>> {
        let token = self.cursor.peek();
        let literal = match (token.kind, token.text) {
            (TokenKind::Variable, _) => return self.place().map(ExpressionKind::Place),
            (TokenKind::Symbol, "(") => {
                self.cursor.advance();
                return Ok(self.nested(|parser| parser.closed_by(")"))?.kind);
            }
            (TokenKind::Number, _) => number(token, "")?,
            (TokenKind::Symbol, "-") if self.cursor.ahead(1).kind == TokenKind::Number => {
                self.cursor.advance();
                number(self.cursor.peek(), "-")?
            }
            (TokenKind::Str, _) => Literal::Str(token.unquoted()),
            (TokenKind::Name, "true" | "false") => Literal::Bool(token.text == "true"),
            (TokenKind::Name, name) if !name.starts_with('@') && !LEXICON.is_keyword(name) => return self.call(),
            _ => return Err(self.cursor.unexpected("a value")),
        };
        self.cursor.advance();
        Ok(ExpressionKind::Literal(literal))
    }

    fn call(&mut self) -> Parsed<ExpressionKind<'a>> {
        let name = self.cursor.advance();
        if self.cursor.eat("(") {
            return Ok(ExpressionKind::Call(name, self.list(")", |parser| parser.binary(0))?));
        }
        let shown = shorten(name.text, 40);
        let help = did_you_mean(name.text, LEXICON.keywords.iter().copied());
        Err(Problem::error(name.span, format!("`{shown}` means nothing by itself"))
            .help(help.unwrap_or_else(|| format!("a variable is `${shown}`, and a call is `{shown}()`"))))
    }
}

impl<'a> Operators<'a> for Parser<'a> {
    type Operator = Operator;
    type Expression = Expression<'a>;

    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }

    fn operator(&mut self) -> Option<(Operator, u8)> {
        let &(symbol, function, binds) = BINARY.iter().find(|(symbol, ..)| self.cursor.is(symbol))?;
        Some((Operator { symbol, function }, binds))
    }

    fn operand(&mut self) -> Parsed<Expression<'a>> {
        let start = self.cursor.peek().span;
        let is_signed_number = self.cursor.is("-") && self.cursor.ahead(1).kind == TokenKind::Number;
        let kind = if let Some(opcode) = self.cursor.eat_one_of(&INCREMENTS) {
            ExpressionKind::Step { target: target(self.nested(Self::operand)?)?, opcode, prefix: true }
        } else if !is_signed_number && let Some(operator) = self.eat_operator(&UNARY) {
            ExpressionKind::Unary(operator, Box::new(self.nested(Self::operand)?))
        } else {
            let primary = Expression { kind: self.primary()?, span: self.cursor.since(start) };
            let Some(opcode) = self.cursor.eat_one_of(&INCREMENTS) else { return Ok(primary) };
            ExpressionKind::Step { target: target(primary)?, opcode, prefix: false }
        };
        Ok(Expression { kind, span: self.cursor.since(start) })
    }

    fn join(&mut self, chain: Chain<Operator, Expression<'a>>, span: Span) -> Expression<'a> {
        Expression { kind: ExpressionKind::Chain(chain), span }
    }
}

fn target(expression: Expression) -> Parsed<Place> {
    match expression.kind {
        ExpressionKind::Place(place) => Ok(place),
        _ => Err(Problem::error(expression.span, "only a variable or an element can be written to")),
    }
}

fn number<'a>(token: Token, sign: &str) -> Parsed<Literal<'a>> {
    let error = |fault: &str| Problem::error(token.span, format!("`{sign}{}` {fault}", shorten(token.text, 40)));
    let digits = token.text.strip_suffix('f').unwrap_or(token.text);
    let signed = format!("{sign}{digits}");
    if token.text.bytes().all(|byte| byte.is_ascii_digit()) {
        let help = "ints have 32 bits; for a float, add `f`";
        return signed.parse().map(Literal::Int).map_err(|_| error("does not fit an int").help(help));
    }
    match signed.parse::<f32>().ok().filter(|_| !digits.contains(char::is_alphabetic)) {
        Some(number) if number.is_finite() => Ok(Literal::Float(number)),
        Some(_) => Err(error("does not fit a float")),
        None => Err(error("is not a number").help("write `12`, `1.5`, `.5` or `3f`; there are no exponents")),
    }
}
