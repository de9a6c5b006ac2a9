//! A whole file: its sections, and the loop around the main one.

use super::advice::Adviser;
use super::check::Checker;
use super::emit::{ElementWrites, Emitter};
use super::flow::Compiler;
use super::lexer::{Line, code_lines};
use super::library::NEXT_PASS;
use super::meta::Meta;
use super::parse;
use super::variables::Variables;
use crate::bytecode::{Arg, Literal, Opcode, Routine, RoutineKind, Type, Unit};
use crate::compile::{Builder, Label, Problems, Purpose, Quirk, Request};
use crate::debuginfo::DebugInfo;
use crate::lang::syntax::Parsed;
use crate::source::{Problem, Span, shorten};

pub const ARRAY_ASSIGN: Quirk = Quirk { name: "array-assign", effect: "`$a[$i] = v` and its kin write `$a[0]`" };

pub const LAST_INT: Quirk =
    Quirk { name: "array-assign-last-int", effect: "`$a[$i] = v` takes the statement's last int for its index" };

const LAYOUT: &str = "a file is an optional `#META`, then either bare statements or an optional `#INIT` and a `#MAIN`";

pub fn compile(request: &Request, file: u32, problems: &mut Problems) -> (Unit, DebugInfo) {
    let element_writes = match (request.has(LAST_INT), request.has(ARRAY_ASSIGN)) {
        (true, _) => ElementWrites::LastInt,
        (_, true) => ElementWrites::First,
        _ => ElementWrites::Indexed,
    };
    let text = request.files[file as usize].text();
    let checker = Checker::new(Variables::new(None), &request.game);
    let emitter = Emitter::new(Builder::new(&request.files), element_writes);
    let mut script = Script {
        compiler: Compiler::new(Routine::new("main", RoutineKind::Function), checker, emitter, problems),
        adviser: (request.purpose == Purpose::Check).then(|| Adviser::new(text, &request.game)),
        meta: Meta::default(),
        latest: None,
        is_open: false,
        reported_stray: false,
        passes: None,
    };
    let mut last_line = Span::new(file, 0, 0);
    for line in code_lines(text, file) {
        last_line = line.span();
        let read = script.line(&line);
        script.compiler.problems.keep(read);
    }
    script.finish(last_line)
}

/// In the order in which they may come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Meta,
    Init,
    Main,
    /// Statements with no marker around them, which are then the main block.
    Bare,
}

const MARKED: [(&str, Section); 3] = [("META", Section::Meta), ("INIT", Section::Init), ("MAIN", Section::Main)];

struct Script<'a> {
    compiler: Compiler<'a>,
    adviser: Option<Adviser<'a>>,
    meta: Meta,
    /// The section begun last, and its first line.
    latest: Option<(Section, Span)>,
    is_open: bool,
    /// Whether a statement between sections was just reported. One error serves for a run of them.
    reported_stray: bool,
    /// The start and the end of the loop around the main block.
    passes: Option<(Label, Label)>,
}

impl Script<'_> {
    fn line(&mut self, line: &Line) -> Parsed<()> {
        let span = line.span();
        if let Some(marker) = line.text.strip_prefix('#') {
            self.reported_stray = false;
            return self.marker(marker, span);
        }
        match (self.latest.map(|(section, _)| section), self.is_open) {
            (Some(Section::Meta), true) => {
                self.adviser.iter().for_each(|adviser| adviser.meta_line(line, self.compiler.problems));
                return self.meta.read(line);
            }
            (None | Some(Section::Meta), false) => self.begin(Section::Bare, span),
            (_, false) if !std::mem::replace(&mut self.reported_stray, true) => {
                let problem = Problem::error(span, "this is outside `#INIT` and `#MAIN`");
                self.compiler.problems.add(problem.help(LAYOUT));
            }
            _ => {}
        }
        if let Some(statement) = parse::statement(line, self.compiler.problems) {
            self.compiler.statement(&statement, span);
            if let Some(adviser) = &mut self.adviser {
                adviser.statement(&statement, &self.meta, self.compiler.problems);
            }
        }
        Ok(())
    }

    fn marker(&mut self, marker: &str, span: Span) -> Parsed<()> {
        let name = marker.strip_prefix("END_").unwrap_or(marker);
        let error = |fault: &str| Problem::error(span, format!("`#{}` {fault}", shorten(marker, 40))).help(LAYOUT);
        let known = MARKED.iter().find(|(known, _)| *known == name);
        let &(_, section) = known.ok_or_else(|| error("is no section's marker"))?;
        let latest = self.latest.map(|(latest, _)| latest);
        if name == marker {
            self.end_unmarked();
            self.begin(section, span);
            return if latest < Some(section) { Ok(()) } else { Err(error("cannot come here")) };
        }
        if !self.is_open || latest != Some(section) {
            return Err(error(&format!("has no `#{name}`")));
        }
        self.end();
        Ok(())
    }

    fn begin(&mut self, section: Section, span: Span) {
        (self.latest, self.is_open) = (Some((section, span)), true);
        self.compiler.checker.variables.allows_externals = section == Section::Init;
        let Some(period) = self.meta.period().filter(|_| section >= Section::Main) else { return };
        let made = self.compiler.checker.variables.hidden("(passes)");
        let builder = &mut self.compiler.emitter.builder;
        let (start, end) = (builder.here(), builder.label());
        builder.clear_span();
        let is_due = builder.builtin(NEXT_PASS.name, &[made, Arg::Literal(Literal::Float(period))], Type::BOOL);
        builder.jump_if(is_due, false, end);
        let count = builder.binary(Opcode::Sum, made, Arg::int(1));
        builder.store(made, count);
        self.passes = Some((start, end));
    }

    fn end(&mut self) {
        self.is_open = false;
        self.compiler.end_section();
        if let Some((start, end)) = self.passes.take() {
            let builder = &mut self.compiler.emitter.builder;
            builder.clear_span();
            builder.jump(start);
            builder.bind(end);
        }
    }

    /// Ends a section that is still open, which only bare statements may be.
    fn end_unmarked(&mut self) {
        let Some((section, span)) = self.latest.filter(|_| self.is_open) else { return };
        if let Some((name, _)) = MARKED.iter().find(|(_, marked)| *marked == section) {
            let problem = Problem::error(span, format!("this `#{name}` is never closed"));
            self.compiler.problems.add(problem.help(format!("end it with `#END_{name}`")));
        }
        self.end();
    }

    fn finish(mut self, last_line: Span) -> (Unit, DebugInfo) {
        self.end_unmarked();
        if let Some((Section::Init, span)) = self.latest {
            self.compiler.problems.add(Problem::error(span, "no `#MAIN` follows this `#INIT`").help(LAYOUT));
        }
        self.adviser.iter().for_each(|adviser| adviser.finish(&self.meta, self.compiler.problems));
        self.compiler.emitter.builder.at(last_line);
        self.compiler.finish(Arg::NONE)
    }
}
