//! Parsing definitions and statements.

mod expression;

pub use expression::spelling;

use super::lexer::{self, LEXICON, scalar_named};
use super::tree::{
    Condition, Declaration, Expression, Form, Function, Known, Loop, MAIN, Program, Script, Statement, StatementKind,
    TypeName,
};
use crate::bytecode::Shape;
use crate::compile::Problems;
use crate::lang::syntax::{ASSIGNMENTS, Cursor, INCREMENTS, Operators, Parsed, Token, TokenKind};
use crate::source::{Problem, Span};

/// Adds a file's definitions to a program.
pub fn file<'a>(text: &'a str, index: u32, program: &mut Program<'a>, problems: &mut Problems) {
    Parser { cursor: lexer::cursor(text, index), problems }.top_level(|parser| parser.definition(program));
}

/// What was typed at the prompt.
pub fn input<'a>(text: &'a str, wants_value: bool, problems: &mut Problems) -> Program<'a> {
    let (mut parser, mut program) = (Parser { cursor: lexer::cursor(text, 0), problems }, Program::default());
    if wants_value {
        let parsed = parser.lone_expression();
        program.statements.extend(parser.problems.keep(parsed));
        return program;
    }
    parser.top_level(|parser| {
        if parser.cursor.is("script") || parser.at_function() {
            return parser.definition(&mut program);
        }
        if parser.cursor.eat("global") && !parser.at_declaration() {
            return Err(parser.cursor.unexpected("a type and a name"));
        }
        program.statements.push(parser.statement()?);
        Ok(())
    });
    program
}

struct Parser<'a, 'p> {
    cursor: Cursor<'a>,
    problems: &'p mut Problems,
}

const SHAPES: [(&str, Shape); 2] = [("array", Shape::Array), ("hash", Shape::Hash)];

impl<'a> Parser<'a, '_> {
    fn type_name(&mut self) -> Parsed<TypeName<'a>> {
        let shape = self.cursor.eat_one_of(&SHAPES).unwrap_or(Shape::One);
        if self.at_shape() {
            let problem = Problem::error(self.cursor.peek().span, "the type of an element cannot be a collection");
            return Err(problem.help("use `var`, which can hold one"));
        }
        let keyword = scalar_named(self.cursor.peek().text).is_some();
        Ok(TypeName { shape, element: if keyword { self.cursor.advance() } else { self.cursor.name("a type")? } })
    }

    fn lone_expression(&mut self) -> Parsed<Statement<'a>> {
        self.skip_separators();
        let value = self.expression()?;
        self.skip_separators();
        self.cursor.expect_end()?;
        Ok(Statement { span: value.span, kind: StatementKind::Evaluate(value) })
    }

    fn top_level(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) {
        self.items(&mut item);
        while self.cursor.is("}") {
            self.problems.error(self.cursor.advance().span, "this `}` closes nothing");
            self.items(&mut item);
        }
    }

    /// Parses up to a `}` or the end, going on after each error.
    fn items(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) {
        self.skip_separators();
        while !self.cursor.is("}") && !self.cursor.is_done() {
            if let Err(problem) = item(self) {
                self.problems.add(problem);
                self.skip_line();
            }
            self.skip_separators();
        }
    }

    /// Gives the place of the closing brace.
    fn braces(&mut self, item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<Span> {
        self.skip_line_ends();
        let open = self.cursor.expect("{")?;
        self.items(item);
        let close = self.cursor.expect("}");
        Ok(close.map_err(|_| Problem::error(open.span, "this `{` is never closed").help("end it with `}`"))?.span)
    }

    /// Skips what is left of a faulty line, with any block that it opens.
    fn skip_line(&mut self) {
        let mut depth = 0;
        while !self.cursor.is_done() {
            let token = self.cursor.peek();
            match (token.kind, token.text) {
                (TokenKind::Newline, _) | (_, "}") if depth == 0 => return,
                (_, "{") => depth += 1,
                (_, "}") => depth -= 1,
                _ => {}
            }
            self.cursor.advance();
        }
    }

    fn skip_line_ends(&mut self) {
        while self.cursor.eat_kind(TokenKind::Newline).is_some() {}
    }

    fn skip_separators(&mut self) {
        while self.cursor.eat_kind(TokenKind::Newline).is_some() || self.cursor.eat(";") {}
    }

    fn at_shape(&self) -> bool {
        SHAPES.iter().any(|(word, _)| self.cursor.is(word))
    }

    fn at_declaration(&self) -> bool {
        let is_name = |token: Token| token.kind == TokenKind::Name && !LEXICON.is_keyword(token.text);
        let first = self.cursor.peek();
        let of_script = is_name(first) && is_name(self.cursor.ahead(1));
        of_script || first.text == "const" || self.at_shape() || scalar_named(first.text).is_some()
    }

    fn at_function(&self) -> bool {
        let has_parameters = self.cursor.is_ahead(2 + usize::from(self.at_shape()), "(");
        self.cursor.is(MAIN) || self.cursor.is("void") || (self.at_declaration() && has_parameters)
    }

    fn at_end_of_statement(&self) -> bool {
        let token = self.cursor.peek();
        matches!(token.kind, TokenKind::Newline | TokenKind::End) || matches!(token.text, ";" | "}" | "else")
    }

    fn end_statement(&mut self) -> Parsed<()> {
        if !self.at_end_of_statement() {
            return Err(self.cursor.unexpected("the end of the statement"));
        }
        self.cursor.eat(";");
        Ok(())
    }

    fn definition(&mut self, program: &mut Program<'a>) -> Parsed<()> {
        if self.cursor.eat("script") {
            program.scripts.push(self.script()?);
        } else if self.at_function() {
            program.functions.push(self.function()?);
        } else if self.cursor.eat("global") || self.cursor.is("const") {
            program.globals.extend(self.declarations()?);
            self.end_statement()?;
        } else {
            let help = self.at_declaration().then(|| "a variable out here starts with `global`".into());
            return Err(self.cursor.unexpected("`const`, `global`, `script`, `main` or a function").maybe_help(help));
        }
        Ok(())
    }

    fn script(&mut self) -> Parsed<Script<'a>> {
        let name = self.cursor.name("the script's name")?;
        let (mut properties, mut methods) = (Vec::new(), Vec::new());
        let end = self.braces(|parser| {
            if parser.at_function() {
                methods.push(parser.function()?);
                Ok(())
            } else if parser.at_declaration() && !parser.cursor.is("const") {
                properties.extend(parser.declarations()?);
                parser.end_statement()
            } else {
                Err(parser.cursor.unexpected("a property, a method or `main`"))
            }
        })?;
        let has_values = properties.iter().any(|property| property.value.is_some());
        if has_values && methods.iter().all(|method| method.name.text != MAIN) {
            let name = Token { text: MAIN, ..name };
            methods.push(Function { name, result: None, parameters: Vec::new(), body: Vec::new(), end });
        }
        Ok(Script { name, properties, methods })
    }

    fn function(&mut self) -> Parsed<Function<'a>> {
        let (name, result, parameters) = if self.cursor.is(MAIN) {
            (self.cursor.advance(), None, Vec::new())
        } else {
            let result = if self.cursor.eat("void") { None } else { Some(self.type_name()?) };
            if self.cursor.is(MAIN) {
                let problem = Problem::error(self.cursor.peek().span, "`main` has no type and no parameters");
                return Err(problem.help("write `main { … }`"));
            }
            let name = self.cursor.name("the function's name")?;
            self.cursor.expect("(")?;
            (name, result, self.list(")", |parser| Ok((parser.type_name()?, parser.cursor.name("a name")?)))?)
        };
        let (body, end) = self.block()?;
        Ok(Function { name, result, parameters, body, end })
    }

    /// `int a, b = 2`.
    fn declarations(&mut self) -> Parsed<Vec<Declaration<'a>>> {
        let (start, constant) = (self.cursor.peek().span, self.cursor.eat("const"));
        let (ty, mut declared) = (self.type_name()?, Vec::new());
        while declared.is_empty() || self.cursor.eat(",") {
            let name = self.cursor.name("a name")?;
            let value = if self.cursor.eat("=") { Some(self.expression()?) } else { None };
            if constant && value.is_none() {
                return Err(self.cursor.unexpected("`=` and the constant's value"));
            }
            let span = self.cursor.since(if declared.is_empty() { start } else { name.span });
            declared.push(Declaration { constant, ty, name, value, span });
        }
        Ok(declared)
    }

    fn block(&mut self) -> Parsed<(Vec<Statement<'a>>, Span)> {
        let mut statements = Vec::new();
        let end = self.braces(|parser| parser.statement().map(|statement| statements.push(statement)))?;
        Ok((statements, end))
    }

    /// What a condition governs. It is one level deeper, with braces or without.
    fn body(&mut self) -> Parsed<Statement<'a>> {
        self.skip_line_ends();
        let span = self.cursor.peek().span;
        if self.cursor.eat(";") {
            return Ok(Statement { kind: StatementKind::Block(Vec::new()), span });
        }
        if self.cursor.is("{") { self.statement() } else { self.nested(Self::statement) }
    }

    fn statement(&mut self) -> Parsed<Statement<'a>> {
        let Token { text, span, .. } = self.cursor.peek();
        match text {
            "{" => Ok(Statement { kind: StatementKind::Block(self.nested(Self::block)?.0), span }),
            "if" => Ok(Statement { kind: self.branches()?, span }),
            "while" | "do" | "for" => Ok(Statement { kind: StatementKind::Loop(Box::new(self.repetition()?)), span }),
            "foreach" => self.foreach(),
            "with" => {
                let Condition { test: target, span } = self.condition("with")?;
                Ok(Statement { kind: StatementKind::With { target, body: Box::new(self.body()?) }, span })
            }
            _ if matches!(text, "global" | "script") || self.at_function() => {
                Err(Problem::error(span, "this cannot be defined inside a function")
                    .help("move it to the top level, or look for a missing `}` above"))
            }
            _ => {
                let statement = self.simple_statement()?;
                self.end_statement()?;
                Ok(statement)
            }
        }
    }

    fn simple_statement(&mut self) -> Parsed<Statement<'a>> {
        let start = self.cursor.peek().span;
        let kind = if self.cursor.eat("break") {
            StatementKind::Break
        } else if self.cursor.eat("continue") {
            StatementKind::Continue
        } else if self.cursor.eat("return") {
            StatementKind::Return(if self.at_end_of_statement() { None } else { Some(self.expression()?) })
        } else if self.cursor.eat("reply") {
            StatementKind::Reply(if self.at_end_of_statement() { None } else { Some(self.expression()?) })
        } else if self.at_declaration() {
            StatementKind::Declare(self.declarations()?)
        } else {
            self.assignment_or_call()?
        };
        Ok(Statement { kind, span: self.cursor.since(start) })
    }

    fn assignment_or_call(&mut self) -> Parsed<StatementKind<'a>> {
        let count = self.cursor.eat_one_of(&INCREMENTS);
        let target = self.expression()?;
        if let Some(operator) = count.or_else(|| self.cursor.eat_one_of(&INCREMENTS)) {
            let value = Expression { form: Form::Known(Known::Int(1)), span: target.span };
            return Ok(StatementKind::Assign { target, operator: Some(operator), value });
        }
        Ok(match self.cursor.eat_one_of(&ASSIGNMENTS) {
            Some(operator) => StatementKind::Assign { target, operator, value: self.expression()? },
            None => StatementKind::Evaluate(target),
        })
    }

    /// `keyword (expression)`.
    fn condition(&mut self, keyword: &str) -> Parsed<Condition<'a>> {
        let start = self.cursor.expect(keyword)?.span;
        self.cursor.expect("(")?;
        let test = self.expression()?;
        self.close_value(")")?;
        Ok(Condition { test, span: self.cursor.since(start) })
    }

    fn branches(&mut self) -> Parsed<StatementKind<'a>> {
        let mut arms = Vec::new();
        loop {
            arms.push((self.condition("if")?, self.body()?));
            self.skip_line_ends();
            if !self.cursor.eat("else") {
                return Ok(StatementKind::If { arms, otherwise: None });
            }
            self.skip_line_ends();
            if !self.cursor.is("if") {
                return Ok(StatementKind::If { arms, otherwise: Some(Box::new(self.body()?)) });
            }
        }
    }

    fn repetition(&mut self) -> Parsed<Loop<'a>> {
        if self.cursor.eat("do") {
            let body = self.body()?;
            self.skip_line_ends();
            let condition = self.condition("while")?;
            self.end_statement()?;
            return Ok(Loop { start: None, condition, tests_first: false, step: None, body });
        }
        if self.cursor.is("while") {
            let condition = self.condition("while")?;
            return Ok(Loop { start: None, condition, tests_first: true, step: None, body: self.body()? });
        }
        let keyword = self.cursor.advance().span;
        self.cursor.expect("(")?;
        let start = self.clause(";")?;
        let always = Expression { form: Form::Known(Known::Int(1)), span: keyword };
        let test = if self.cursor.is(";") { always } else { self.expression()? };
        self.close_value(";")?;
        let (condition, step) = (Condition { span: test.span, test }, self.clause(")")?);
        Ok(Loop { start, condition, tests_first: true, step, body: self.body()? })
    }

    /// The first or the last part of a `for`. Only the first may declare.
    fn clause(&mut self, end: &str) -> Parsed<Option<Statement<'a>>> {
        if self.cursor.eat(end) {
            return Ok(None);
        }
        let (start, declares) = (self.cursor.peek().span, end == ";" && self.at_declaration());
        let kind = if declares { StatementKind::Declare(self.declarations()?) } else { self.assignment_or_call()? };
        let span = self.cursor.since(start);
        self.cursor.expect(end)?;
        Ok(Some(Statement { kind, span }))
    }

    fn foreach(&mut self) -> Parsed<Statement<'a>> {
        let start = self.cursor.advance().span;
        self.cursor.expect("(")?;
        let (ty, name) = (self.type_name()?, self.cursor.name("a name after the type")?);
        self.cursor.expect("in")?;
        let collection = self.expression()?;
        self.cursor.expect(")")?;
        let span = self.cursor.since(start);
        Ok(Statement { kind: StatementKind::Foreach { ty, name, collection, body: Box::new(self.body()?) }, span })
    }
}
