//! Parses files, definitions and statements. After a mistake it goes on at the next item of the top level.

mod dialect;
mod expression;

use std::rc::Rc;
use std::slice;

use super::engine::{ENGINES, Engine};
use super::lexer::LEXICON;
use super::tree::{Expression, For, Foreach, Form, Function, Item, Link, Name, Statement, StatementKind, Switch};
use crate::compile::{Completeness, Problems};
use crate::lang::syntax::{Cursor, Operators, Parsed, Token, TokenKind};
use crate::source::{Problem, Result, SourceFile, Span};
use dialect::without_value;
pub use expression::binary_operator;

/// A file's items, whose spans carry `index` as their file.
pub fn file(source: &Rc<SourceFile>, index: u32, engine: &Engine) -> Result<Vec<Item>> {
    Parser::new(source, index, false, engine).items(source)
}

/// An engine's stand-ins, with their source. They are parsed with no engine's rules, so none gets an implied `return`.
pub fn stand_ins(engine: &Engine, index: u32) -> Result<(Rc<SourceFile>, Vec<Item>)> {
    let source = engine.stand_ins();
    file(&source, index, &ENGINES[0]).map(|items| (source, items))
}

/// Typed or computed input. The last `;` may be left out, and the last statement may be any expression.
pub fn input(source: &Rc<SourceFile>, engine: &Engine) -> Result<Vec<Item>> {
    Parser::new(source, 0, true, engine).items(source)
}

pub fn completeness(input: &str) -> Completeness {
    const LEADERS: [&str; 12] =
        ["if", "else", "while", "for", "foreach", "foreach$", "switch", "switch$", "do", "SPC", "TAB", "NL"];
    let mut may_have_fields = false;
    let found = LEXICON.completeness(input, &LEADERS, |last| {
        let words: Vec<_> = last.iter().map(|token| token.text).collect();
        may_have_fields = matches!(words[..], [.., "new" | "singleton", _, "(", ")"]);
        matches!(words[..], ["function" | "datablock", .., ")"] | ["package", _])
    });
    if may_have_fields { Completeness::MayGoOn } else { found }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    engine: &'a Engine,
    text: &'a str,
    at_prompt: bool,
}

impl From<Token<'_>> for Name {
    fn from(token: Token) -> Self {
        Self { text: token.text.into(), span: token.span }
    }
}

impl<'a> Parser<'a> {
    fn new(source: &'a SourceFile, index: u32, at_prompt: bool, engine: &'a Engine) -> Self {
        // Old editors and archivers left padding, or DOS's mark, at a file's end.
        let text = source.text().trim_end_matches(['\0', '\x1a']);
        Self { cursor: Cursor::new(&LEXICON, text, Span::new(index, 0, 0)), engine, text, at_prompt }
    }

    fn items(mut self, source: &Rc<SourceFile>) -> Result<Vec<Item>> {
        let (mut items, mut problems) = (Vec::new(), Problems::default());
        while !self.cursor.is_done() {
            let start = self.cursor.at;
            match self.item() {
                Ok(item) => items.push(item),
                Err(problem) => {
                    let foreign = if problems.has_errors() { None } else { self.as_c_sharp(source) };
                    let (is_last, problem) = (foreign.is_some(), foreign.unwrap_or(problem));
                    problems.add(Problem { span: Span { file: 0, ..problem.span }, ..problem });
                    if is_last {
                        break;
                    }
                    self.skip_item(start);
                }
            }
        }
        problems.finish(slice::from_ref(source)).map(|_| items)
    }

    /// C# has the same file ending, and lines that start as no TorqueScript can.
    fn as_c_sharp(&self, source: &SourceFile) -> Option<Problem> {
        const OPENERS: &str = "using global namespace public internal private static sealed partial abstract \
                               class struct interface enum record var";
        const MARKS: [&str; 5] = ["[assembly:", "#region", "#pragma", "#nullable", "#endif"];
        let is_word = |token: Token| token.kind == TokenKind::Name && !LEXICON.is_keyword(token.text);
        let opens = |line: &str| {
            let mut tokens = LEXICON.scan(line, Span::default());
            let is_opener = |first: Token| OPENERS.split(' ').any(|opener| opener == first.text);
            (tokens.next().is_some_and(is_opener) && tokens.next().is_some_and(is_word))
                || MARKS.iter().any(|mark| line.starts_with(mark))
        };
        // C# goes wrong within its first few tokens.
        let plain = self.cursor.at < 4 && source.lines().any(|(_, line)| opens(line));
        (plain && !self.at_prompt).then(|| {
            Problem::error(self.cursor.peek().span, "this file looks like C#, not TorqueScript")
                .help("both languages use the ending `.cs`, but scriptdbg reads only TorqueScript")
        })
    }

    /// Moves past the mistake, to where an item seems to start a line.
    fn skip_item(&mut self, start: usize) {
        let mistake = std::mem::replace(&mut self.cursor.at, start);
        let mut depth = 0_usize;
        while !self.cursor.is_done() {
            let ends = self.cursor.is(";") || self.cursor.is("}");
            depth = (depth + usize::from(self.cursor.is("{"))).saturating_sub(usize::from(self.cursor.is("}")));
            let between = self.cursor.advance().span.end as usize..self.cursor.peek().span.start as usize;
            let goes_on = [";", "}", "else", "while"].iter().any(|word| self.cursor.is(word));
            if ends && depth == 0 && self.cursor.at > mistake && !goes_on && self.text[between].contains('\n') {
                return;
            }
        }
    }

    fn item(&mut self) -> Parsed<Item> {
        if self.cursor.is("function") {
            let function = self.function()?;
            // At the prompt, users often type a `;` after a function.
            let _ = self.at_prompt && self.cursor.eat(";");
            return Ok(Item::Function(function));
        }
        if !self.cursor.eat("package") {
            return self.last_expression().map_or_else(|| self.statement(), Ok).map(Item::Statement);
        }
        let name = self.cursor.name("the package's name")?.into();
        self.cursor.expect("{")?;
        let mut functions = vec![self.function()?];
        while !self.cursor.eat("}") {
            functions.push(self.function().map_err(|problem| problem.maybe_help(self.package_advice()))?);
        }
        self.semicolon().map_err(|problem| problem.help("a package ends in `};`"))?;
        Ok(Item::Package { name, functions })
    }

    fn package_advice(&self) -> Option<String> {
        self.cursor.is_done().then(|| "a package ends in `};`".into())
    }

    /// At the prompt, an expression that ends the input.
    fn last_expression(&mut self) -> Option<Statement> {
        let start = self.cursor.at;
        let tried = (self.at_prompt && !self.cursor.is("break")).then(|| self.expression().ok()).flatten();
        self.cursor.eat(";");
        let Some(expression) = tried.filter(|_| self.cursor.is_done()) else {
            self.cursor.at = start;
            return None;
        };
        Some(Statement { span: expression.span, kind: StatementKind::Expression(expression) })
    }

    fn function(&mut self) -> Parsed<Function> {
        self.cursor.expect("function")?;
        let name = self.function_name()?;
        self.cursor.expect("(")?;
        let mut body = Vec::new();
        let parameters = self.list(")", |parser| {
            let parameter = parser.variable("a parameter such as `%name`")?;
            if parser.cursor.eat("=") {
                body.push(Statement::default_for(&parameter, parser.expression()?));
            }
            Ok(parameter)
        })?;
        body.extend(self.braces()?);
        self.leave_result(&mut body);
        let whole = self.cursor.since(name.span);
        Ok(Function { name, parameters, body, end: Span { start: whole.end - 1, ..whole } })
    }

    fn function_name(&mut self) -> Parsed<Name> {
        let mut name = Name::from(self.cursor.name("a function's name")?);
        if self.cursor.eat("::") {
            name.text = format!("{}::{}", name.text, self.cursor.name("a function's name")?.text);
            name.span = self.cursor.since(name.span);
        }
        Ok(name)
    }

    fn variable(&mut self, what: &str) -> Parsed<Name> {
        self.cursor.expect_kind(TokenKind::Variable, what).map(Name::from)
    }

    fn braces(&mut self) -> Parsed<Vec<Statement>> {
        self.cursor.expect("{")?;
        let statements = self.statements_until(&["}"])?;
        self.cursor.advance();
        Ok(statements)
    }

    fn statements_until(&mut self, ends: &[&str]) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        while !ends.iter().any(|end| self.cursor.is(end)) {
            if self.cursor.is_done() {
                return Err(self.cursor.unexpected("`}`"));
            }
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    fn block(&mut self) -> Parsed<Vec<Statement>> {
        self.nested(|parser| if parser.cursor.is("{") { parser.braces() } else { Ok(vec![parser.statement()?]) })
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let first = self.cursor.peek();
        match first.text {
            "if" => self.if_statement(),
            "while" => {
                let (span, condition) = self.head()?;
                Ok(Statement { span, kind: StatementKind::While(condition, self.block()?) })
            }
            "do" => self.do_statement(),
            "for" => self.for_statement(),
            "foreach$" => self.foreach(),
            "foreach" if self.cursor.is_ahead(3, "in") => self.foreach(),
            "switch" | "switch$" => self.switch(),
            "function" | "package" => Err(self
                .cursor
                .unexpected("a statement")
                .help(format!("a {} is defined only at the top level: is a `}}` missing above?", first.text))),
            _ => {
                let kind = self.simple_statement()?;
                let span = self.cursor.since(first.span);
                self.semicolon().map(|()| Statement { span, kind })
            }
        }
    }

    fn simple_statement(&mut self) -> Parsed<StatementKind> {
        let is_text = [".", "->", "-->"].iter().any(|link| self.cursor.is_ahead(1, link));
        if !is_text && self.cursor.eat("break") {
            return Ok(StatementKind::Break);
        } else if self.cursor.eat("continue") {
            return Ok(StatementKind::Continue);
        } else if self.cursor.eat("return") {
            return self.optional_expression(";").map(StatementKind::Return);
        } else if self.cursor.is("datablock") {
            return self.object_expression().map(StatementKind::Expression);
        }
        let expression = without_value(self.postfix("a statement")?);
        match &expression.form {
            Form::Call(..) | Form::Assign(_) | Form::Object(_) => {}
            Form::Access(_, links) if matches!(links.last(), Some(Link::Method(..))) => {}
            _ => {
                let help = "only a call, an assignment or a new object can stand as a statement";
                return Err(self.cursor.unexpected("a call or an assignment").help(help));
            }
        }
        Ok(StatementKind::Expression(expression))
    }

    fn semicolon(&mut self) -> Parsed<()> {
        if self.at_prompt && self.cursor.is_done() { Ok(()) } else { self.cursor.expect(";").map(drop) }
    }

    fn optional_expression(&mut self, end: &str) -> Parsed<Option<Expression>> {
        (!self.cursor.is(end) && !self.cursor.is_done()).then(|| self.expression()).transpose()
    }

    /// A keyword and an expression in parentheses.
    fn head(&mut self) -> Parsed<(Span, Expression)> {
        let keyword = self.cursor.advance().span;
        self.cursor.expect("(")?;
        let expression = self.expression()?;
        Ok((keyword.to(self.cursor.expect(")")?.span), expression))
    }

    fn if_statement(&mut self) -> Parsed<Statement> {
        let (span, condition) = self.head()?;
        let (mut branches, mut otherwise) = (vec![(condition, self.block()?)], Vec::new());
        while self.cursor.eat("else") {
            if !self.cursor.is("if") {
                otherwise = self.block()?;
                break;
            }
            branches.push((self.head()?.1, self.block()?));
        }
        Ok(Statement { span, kind: StatementKind::If(branches, otherwise) })
    }

    fn do_statement(&mut self) -> Parsed<Statement> {
        let (span, body) = (self.cursor.advance().span, self.block()?);
        if !self.cursor.is("while") {
            return Err(self.cursor.unexpected("`while`"));
        }
        let (_, condition) = self.head()?;
        self.cursor.eat(";");
        Ok(Statement { span, kind: StatementKind::DoWhile(body, condition) })
    }

    fn for_statement(&mut self) -> Parsed<Statement> {
        let keyword = self.cursor.advance().span;
        self.cursor.expect("(")?;
        let mut part = |end| {
            let part = self.optional_expression(end)?;
            self.cursor.expect(end).map(|_| part)
        };
        let (start, condition, step) = (part(";")?, part(";")?, part(")")?);
        let span = self.cursor.since(keyword);
        Ok(Statement { span, kind: StatementKind::For(Box::new(For { start, condition, step, body: self.block()? })) })
    }

    fn foreach(&mut self) -> Parsed<Statement> {
        let keyword = self.cursor.advance();
        self.cursor.expect("(")?;
        let variable = self.variable("a variable")?;
        self.cursor.expect("in")?;
        let source = self.expression()?;
        let span = keyword.span.to(self.cursor.expect(")")?.span);
        let each = Foreach { words: keyword.text.ends_with('$'), variable, source, body: self.block()? };
        Ok(Statement { span, kind: StatementKind::Foreach(Box::new(each)) })
    }

    fn switch(&mut self) -> Parsed<Statement> {
        let textual = self.cursor.is("switch$");
        let (span, subject) = self.head()?;
        self.cursor.expect("{")?;
        let mut switch = Switch { textual, subject, cases: Vec::new(), default: Vec::new() };
        let body = |parser: &mut Self| {
            parser.cursor.expect(":")?;
            parser.nested(|parser| parser.statements_until(&["case", "default", "}"]))
        };
        while switch.cases.is_empty() || self.cursor.is("case") {
            self.cursor.expect("case")?;
            let mut labels = vec![self.expression()?];
            while self.cursor.eat("or") {
                labels.push(self.expression()?);
            }
            switch.cases.push((labels, body(self)?));
        }
        if self.cursor.eat("default") {
            switch.default = body(self)?;
        }
        self.cursor.expect("}").map_err(|problem| problem.help("`default` comes last, and once"))?;
        Ok(Statement { span, kind: StatementKind::Switch(Box::new(switch)) })
    }
}
