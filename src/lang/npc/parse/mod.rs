//! Parses files and statements. After a mistake it goes on at the next statement.

mod expression;

use super::lexer::{self, LEXICON};
use super::tree::{Arm, Expression, Form, Head, MAIN, Script, Statement};
use crate::compile::Problems;
use crate::lang::syntax::{Cursor, Operators, Parsed, TokenKind};
use crate::source::{Problem, Span};

pub struct Parser<'a, 'p> {
    pub cursor: Cursor<'a>,
    pub problems: &'p mut Problems,
    /// Whether the last `;` may be left out.
    at_prompt: bool,
    /// Error recovery reached the end of the text, so braces that are still open are not reported.
    skipped_to_end: bool,
}

impl<'a, 'p> Parser<'a, 'p> {
    pub fn new(text: &'a str, file: u32, problems: &'p mut Problems) -> Self {
        Self {
            cursor: Cursor::new(&LEXICON, text, Span::new(file, 0, 0)),
            problems,
            at_prompt: false,
            skipped_to_end: false,
        }
    }

    pub fn file(mut self, script: &mut Script<'a>) {
        self.read_all(|parser| parser.definition(script));
    }

    pub fn snippet(mut self) -> Vec<Statement<'a>> {
        self.at_prompt = true;
        let mut statements = Vec::new();
        self.read_all(|parser| parser.statement().map(|statement| statements.push(statement)));
        statements
    }

    fn read_all(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) {
        while !self.cursor.is_done() {
            if self.cursor.is("}") {
                self.problems.error(self.cursor.advance().span, "this `}` closes nothing");
            } else {
                self.attempt(&mut item);
            }
        }
    }

    fn definition(&mut self, script: &mut Script<'a>) -> Parsed<()> {
        if self.cursor.eat(";") {
            return Ok(());
        }
        if self.cursor.is("int") && !self.cursor.is_ahead(2, "(") {
            return self.declaration().map(|declaration| script.declarations.push(declaration));
        }
        self.cursor.eat_one_of(&[("int", ()), ("void", ())]);
        let outside = |problem: Problem| problem.help("every statement stands inside `main() { ... }`");
        if !self.cursor.is_ahead(1, "(") {
            return Err(outside(self.cursor.unexpected("`main()`")));
        }
        let name = self.cursor.name("`main()`").map_err(outside)?;
        if !LEXICON.same_word(name.text, MAIN) {
            self.skip_parentheses();
            let stray = || outside(Problem::error(name.span, "this call is outside `main()`"));
            return Err(if self.cursor.is("{") { other_function(name.span) } else { stray() });
        }
        if script.end.is_some() {
            return Err(Problem::error(name.span, "`main()` is defined twice").help("a script has exactly one"));
        }
        self.cursor.expect("(")?;
        self.cursor.eat("void");
        self.cursor.expect(")").map_err(|problem| problem.help("`main()` takes no parameters"))?;
        script.body = self.block()?;
        script.end = Some(self.last_span());
        Ok(())
    }

    fn block(&mut self) -> Parsed<Vec<Statement<'a>>> {
        let (open, mut statements) = (self.cursor.expect("{")?.span, Vec::new());
        while !self.closes(open) {
            statements.extend(self.attempt(Self::statement));
        }
        Ok(statements)
    }

    /// Whether the braces opened at `open` end here.
    fn closes(&mut self, open: Span) -> bool {
        if self.cursor.is_done() && !std::mem::replace(&mut self.skipped_to_end, true) {
            self.problems.add(Problem::error(open, "this `{` is never closed").help("add its `}`"));
        }
        self.cursor.eat("}") || self.cursor.is_done()
    }

    /// One statement and the labels before it, a level deeper. Its braces make no second level.
    fn body(&mut self) -> Parsed<Vec<Statement<'a>>> {
        self.nested(|parser| {
            let mut statements = Vec::new();
            while parser.is_label() {
                statements.push(parser.statement()?);
            }
            if statements.is_empty() || !(parser.cursor.is("}") || parser.is_arm()) {
                let braced = parser.cursor.is("{");
                statements.push(if braced { Statement::Block(parser.block()?) } else { parser.statement()? });
            }
            Ok(statements)
        })
    }

    fn statement(&mut self) -> Parsed<Statement<'a>> {
        let first = self.cursor.peek();
        let statement = if self.cursor.is("{") {
            return self.nested(Self::block).map(Statement::Block);
        } else if self.cursor.is("if") {
            return self.conditional_statement();
        } else if self.cursor.is("switch") {
            return self.switch();
        } else if self.cursor.is("int") {
            return self.declaration();
        } else if self.is_label() {
            self.cursor.at += 2;
            return Ok(Statement::Label(first));
        } else if self.cursor.is(";") {
            Statement::Block(Vec::new())
        } else if self.cursor.eat("goto") {
            let label = self.cursor.name("a label")?;
            Statement::Goto(self.cursor.since(first.span), label)
        } else if self.cursor.eat("break") {
            Statement::Break(first.span)
        } else if self.cursor.eat("return") {
            if self.cursor.peek().kind == TokenKind::Number && !self.is_arm() {
                return Err(self.cursor.unexpected("`;`").help("`return` takes no value"));
            }
            Statement::Return(first.span)
        } else {
            self.refuse_misplaced()?;
            let expression = self.expression()?;
            if matches!(expression.form, Form::Call(..)) && self.cursor.is("{") {
                return Err(other_function(first.span));
            }
            Statement::Expression(expression)
        };
        self.semicolon().map(|()| statement)
    }

    /// Names the mistakes that would else be a bare "expected an expression".
    fn refuse_misplaced(&mut self) -> Parsed<()> {
        let first = self.cursor.peek();
        if self.cursor.is("while") || self.cursor.is("for") || (self.cursor.is("do") && self.cursor.is_ahead(1, "{")) {
            self.cursor.advance();
            self.skip_parentheses();
            Err(Problem::error(first.span, format!("there are no loops, so there is no `{}`", first.text))
                .help("`goto` makes one: `again: ... if (more) goto again;`"))
        } else if self.cursor.is("else") {
            Err(Problem::error(first.span, "this `else` follows no `if`")
                .help("put braces around an `if`'s statements when it has several"))
        } else if self.is_arm() {
            Err(Problem::error(first.span, "this arm does not stand directly in a `switch`")
                .help("is a `}` or a statement missing before it?"))
        } else {
            Ok(())
        }
    }

    /// A missing `;` is shown where it belongs, and what looks like the next statement is still read.
    fn semicolon(&mut self) -> Parsed<()> {
        if self.cursor.eat(";") || (self.at_prompt && self.cursor.is_done()) {
            return Ok(());
        }
        let problem = self.cursor.unexpected("`;`");
        if self.cursor.peek().kind != TokenKind::Name && !self.cursor.is("}") && !self.is_arm() {
            return Err(problem);
        }
        let last = self.last_span();
        self.problems.add(Problem { span: Span { start: last.end, ..last }, ..problem });
        Ok(())
    }

    fn declaration(&mut self) -> Parsed<Statement<'a>> {
        let mut statements = Vec::new();
        while self.cursor.eat(if statements.is_empty() { "int" } else { "," }) {
            let name = self.cursor.name("a variable's name")?;
            statements.push(if self.cursor.eat("=") {
                let form = Form::Assign { targets: vec![(name, None)], value: Box::new(self.expression()?) };
                Statement::Expression(Expression::new(form, self.cursor.since(name.span)))
            } else {
                Statement::Name(name)
            });
        }
        self.semicolon().map(|()| Statement::Block(statements))
    }

    fn head(&mut self) -> Parsed<Head<'a>> {
        let keyword = self.cursor.advance().span;
        self.cursor.expect("(")?;
        let test = self.expression()?;
        self.cursor.expect(")")?;
        Ok(Head { span: self.cursor.since(keyword), test })
    }

    fn conditional_statement(&mut self) -> Parsed<Statement<'a>> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.head()?, self.body()?));
            if !self.cursor.eat("else") {
                return Ok(Statement::If { branches, otherwise: Vec::new() });
            }
            if !self.cursor.is("if") {
                return Ok(Statement::If { branches, otherwise: self.body()? });
            }
        }
    }

    fn switch(&mut self) -> Parsed<Statement<'a>> {
        let (head, open, mut arms) = (self.head()?, self.cursor.expect("{")?.span, Vec::new());
        while !self.closes(open) {
            self.attempt(|parser| parser.arm_part(&mut arms));
        }
        Ok(Statement::Switch { head, arms })
    }

    /// The value of an arm, or one of its statements.
    fn arm_part(&mut self, arms: &mut Vec<Arm<'a>>) -> Parsed<()> {
        if let Some(arm) = arms.last_mut().filter(|_| !self.is_arm()) {
            return self.body().map(|statements| arm.body.extend(statements));
        }
        // The arm is added even if its value is wrong, so that its statements give no further errors.
        let mut arm = arms.pop_if(|arm| arm.body.is_empty()).unwrap_or_default();
        let parsed = self.arm_value().map(|value| arm.values.push(value));
        arms.push(arm);
        parsed
    }

    fn arm_value(&mut self) -> Parsed<(Option<i32>, Span)> {
        let start = self.cursor.peek().span;
        let value = if self.cursor.eat("default") {
            None
        } else {
            let wanted = if self.cursor.eat("case") { "a number" } else { "an arm, such as `1:` or `default:`" };
            let sign = if self.cursor.eat("-") { -1 } else { 1 };
            Some(lexer::number(self.cursor.expect_kind(TokenKind::Number, wanted)?)?.wrapping_mul(sign))
        };
        let span = self.cursor.since(start);
        self.cursor.expect(":").map(|_| (value, span))
    }

    fn is_arm(&self) -> bool {
        let digits = usize::from(self.cursor.is("-"));
        let is_bare = self.cursor.ahead(digits).kind == TokenKind::Number && self.cursor.is_ahead(digits + 1, ":");
        is_bare || self.cursor.is("case") || self.cursor.is("default")
    }

    fn is_label(&self) -> bool {
        let token = self.cursor.peek();
        token.kind == TokenKind::Name && self.cursor.is_ahead(1, ":") && !LEXICON.is_keyword(token.text)
    }

    fn last_span(&mut self) -> Span {
        self.cursor.at -= 1;
        self.cursor.advance().span
    }

    /// Notes the mistake of a parse that fails, and skips the rest of that statement.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let parsed = parse(self);
        self.problems.keep(parsed).or_else(|| {
            self.skip_statement();
            self.skipped_to_end |= self.cursor.is_done();
            None
        })
    }

    fn skip_statement(&mut self) {
        let mut depth = 0_usize;
        while !self.cursor.is_done() && (depth > 0 || !self.cursor.is("}")) {
            let text = self.cursor.advance().text;
            depth = depth + usize::from(text == "{") - usize::from(text == "}");
            if depth == 0 && matches!(text, ";" | "}") && !self.cursor.is("else") {
                return;
            }
        }
    }

    fn skip_parentheses(&mut self) {
        let mut depth = usize::from(self.cursor.eat("("));
        while depth > 0 && !(self.cursor.is_done() || self.cursor.is("{") || self.cursor.is("}")) {
            let text = self.cursor.advance().text;
            depth = depth + usize::from(text == "(") - usize::from(text == ")");
        }
    }
}

fn other_function(name: Span) -> Problem {
    Problem::error(name, "a script defines one function, `main()`, and no other")
        .help("put this code under a label in `main()` and `goto` it, or leave the function to the game")
}
