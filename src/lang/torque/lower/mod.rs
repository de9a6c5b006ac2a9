//! From the syntax tree to a unit of bytecode.
//!
//! A unit's routines are its top level and then its functions, in source order. The program's first
//! unit also has the routine that starts the run before those, and the one that deletes objects after.

mod expression;
mod object;
mod statement;
mod variable;

use std::rc::Rc;
use std::slice;

use rustc_hash::FxHashMap;

use super::engine::Engine;
use super::runtime::intrinsic::*;
use super::tree::{Expression, Form, Function, Item, Statement, StatementKind};
use super::walk;
use crate::bytecode::{Arg, Literal, Opcode, Routine, RoutineKind, Test, Type, Unit};
use crate::compile::{Builder, Context, Label, Problems};
use crate::debuginfo::DebugInfo;
use crate::source::{Diagnostic, SourceFile, Span};

/// What a top level is for.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    File,
    Eval,
    Prompt(&'a Context<'a>),
}

/// How a program begins.
pub struct Start {
    /// How many of its units run as files.
    pub files: usize,
    /// The game's command line.
    pub arguments: String,
    /// Whether the length of a text is that of its UTF-8.
    pub counts_bytes: bool,
}

pub struct Lowering<'a> {
    builder: Builder,
    file: Rc<SourceFile>,
    problems: Problems,
    engine: &'static Engine,
    follows_chain: bool,
    /// Whether the unit is the program's first.
    starts: bool,
    // The rest is about the routine being built. A function has no role.
    role: Option<Role<'a>>,
    /// In a top level that `exec(path, true)` may run without its calls: the slot that holds that flag.
    is_quiet: Option<Arg>,
    /// By their folded names.
    locals: FxHashMap<String, Arg>,
    /// Unnamed slots that are free again.
    spare: Vec<Arg>,
    loops: Vec<Loop>,
}

#[derive(Clone, Copy)]
struct Loop {
    next: Label,
    end: Label,
}

impl<'a> Lowering<'a> {
    /// `follows_chain` is the quirk `parent-chain`.
    pub fn new(file: &Rc<SourceFile>, engine: &'static Engine, follows_chain: bool) -> Self {
        Self {
            builder: Builder::new(slice::from_ref(file)),
            file: file.clone(),
            problems: Problems::default(),
            engine,
            follows_chain: follows_chain || engine.parent_chain,
            is_quiet: None,
            starts: false,
            role: None,
            locals: FxHashMap::default(),
            spare: Vec::new(),
            loops: Vec::new(),
        }
    }

    /// Makes this the program's first unit: it runs the first files, and then the events.
    pub fn start(&mut self, start: &Start) {
        self.starts = true;
        self.begin(Routine::new(START, RoutineKind::Function), None);
        // The prompt's locals live here once the files have run.
        self.reserve_locals(true);
        if self.engine.is_some() {
            let arguments = self.builder.text(&start.arguments);
            self.call_for_effect(BOOT, &[arguments, float(start.counts_bytes.into())]);
        }
        for unit in 0..start.files {
            self.call_for_effect(RUN, &[float(unit as f64)]);
        }
        // Between events, and once they have all run, the program stands at the end of its first file.
        self.at(self.end_of_file());
        let (next, end, call) = (self.builder.here(), self.builder.label(), self.temporary());
        let due = self.builder.builtin(NEXT_EVENT, &[], Type::VAR);
        self.builder.store(call, due);
        self.builder.jump_if(call, false, end);
        self.call_for_effect(FIRE, &[call]);
        self.builder.jump(next);
        self.builder.bind(end);
        self.end(Arg::NONE);
    }

    pub fn items(&mut self, items: &[Item], role: Role<'a>) {
        let first_function = self.builder.unit.routines.len() + 1;
        self.begin_top_level(role);
        let mut defined = first_function;
        let is_definition = |item: &Item| !matches!(item, Item::Statement(_));
        for run in items.chunk_by(|a, b| is_definition(a) && is_definition(b)) {
            if let [Item::Statement(statement)] = run {
                self.statement(statement);
                continue;
            }
            let count = walk::functions(run).count();
            self.builder.clear_span();
            [defined, count].into_iter().for_each(|number| _ = self.builder.push(float(number as f64)));
            let result = self.call_unless_quiet(Opcode::CallBuiltin, DEFINE, 2);
            self.builder.discard(result);
            defined += count;
        }
        // A run starts paused at a statement, so its first file needs one.
        if self.starts && items.iter().all(is_definition) {
            self.start_statement(self.end_of_file());
        }
        self.end(self.plain_result());
        walk::functions(items).for_each(|(package, function)| self.function(package, function));
    }

    /// Lowers only the functions, which the runtime then binds itself.
    pub fn stand_ins(&mut self, items: &[Item]) {
        walk::functions(items).for_each(|(_, function)| self.function(None, function));
    }

    /// Input at the prompt whose value is wanted.
    pub fn prompt_expression(&mut self, expression: &Expression, context: &'a Context<'a>) {
        self.begin_top_level(Role::Prompt(context));
        // As a breakpoint's condition, this runs as the same test in an `if` would.
        if expression::is_logic_of_tests(expression) {
            let holds = self.builder.label();
            self.condition(expression, true, holds);
            self.builder.leave(float(0.0));
            self.builder.bind(holds);
            return self.end(float(1.0));
        }
        let mut value = self.value(expression);
        if let Form::Variable(variable) = &expression.form
            && variable.indices.is_empty()
        {
            let name = self.builder.text(&variable.name.text);
            value = self.builder.builtin(OR_FAMILY, &[value, name], Type::VAR);
        }
        self.end(value);
    }

    /// A file that does not compile: each `exec` of it warns, and yields 0.
    pub fn failed_file(&mut self, warning: &str) {
        self.begin(Routine::new(TOP_LEVEL, RoutineKind::Function), None);
        let warning = self.builder.text(warning);
        self.call_for_effect(REFUSE, &[warning]);
        self.end(float(0.0));
    }

    /// Only a file's unit has a name.
    pub fn finish(mut self, name: &str, warnings: &mut Vec<Diagnostic>) -> (Unit, DebugInfo) {
        if self.starts {
            let parameters = vec![Type::VAR; 2];
            self.begin(Routine { parameters, slots: 2, ..Routine::new(DELETE, RoutineKind::Function) }, None);
            self.call_for_effect(DISMANTLE, &[]);
            self.end(Arg::NONE);
        }
        warnings.extend(self.problems.finish(slice::from_ref(&self.file)).unwrap_or_default());
        self.builder.unit.name = name.into();
        self.builder.finish()
    }

    fn begin_top_level(&mut self, role: Role<'a>) {
        let routine = match role {
            Role::File if self.engine.quiet_exec => {
                Routine { parameters: vec![Type::VAR], slots: 1, ..Routine::new(TOP_LEVEL, RoutineKind::Function) }
            }
            Role::File => Routine::new(TOP_LEVEL, RoutineKind::Function),
            Role::Eval => Routine::new(EVAL, RoutineKind::Inline),
            Role::Prompt(context) => {
                Routine { slots: context.frame_slots(), ..Routine::new(self.file.name(), RoutineKind::Function) }
            }
        };
        self.begin(routine, Some(role));
        match role {
            Role::File if self.engine.execs_again => {
                self.is_quiet = self.engine.quiet_exec.then(|| Builder::slot(0, Type::VAR));
                self.call_for_effect(FIRST_RUN, &[]);
                self.reserve_locals(true);
            }
            Role::File => {
                let (first_run, go_on) = (self.builder.builtin(FIRST_RUN, &[], Type::FLOAT), self.builder.label());
                self.jump_if_number(first_run, true, go_on);
                self.builder.leave(self.plain_result());
                self.builder.bind(go_on);
                self.reserve_locals(true);
            }
            Role::Eval => self.call_for_effect(FIRST_RUN, &[]),
            Role::Prompt(_) => {}
        }
    }

    fn function(&mut self, package: Option<&str>, function: &Function) {
        let routine = Routine::new(routine_name(package, &function.name.text), RoutineKind::Function);
        let count = function.parameters.len();
        self.begin(Routine { parameters: vec![Type::VAR; count], slots: count as u32, ..routine }, None);
        for (parameter, slot) in function.parameters.iter().zip(0..) {
            let slot = Builder::slot(slot, Type::VAR);
            if parameter.is_global() {
                let global = self.global(&parameter.text, 0);
                self.builder.store(global, slot);
            } else {
                self.name_local(&parameter.text, slot);
            }
        }
        self.reserve_locals(names_locals_late(&function.body));
        self.statements(&function.body);
        if matches!(function.body.last(), Some(Statement { kind: StatementKind::Return(_), .. })) {
            return self.builder.end();
        }
        // An empty function still has a place to stop at.
        if function.body.is_empty() {
            self.start_statement(function.end)
        } else {
            self.at(function.end)
        }
        self.end(Arg::NONE);
    }

    fn begin(&mut self, routine: Routine, role: Option<Role<'a>>) {
        let routine = self.builder.declare(routine);
        self.builder.begin(routine);
        (self.role, self.is_quiet, self.locals, self.spare) = (role, None, FxHashMap::default(), Vec::new());
    }

    fn end(&mut self, result: Arg) {
        self.builder.leave(result);
        self.builder.end();
    }

    /// What the routine gives when it has no `return` with a value: for a file, that `exec` went well.
    fn plain_result(&self) -> Arg {
        if matches!(self.role, Some(Role::File)) { float(1.0) } else { Arg::NONE }
    }

    /// Calls an intrinsic for its effect.
    fn call_for_effect(&mut self, name: &str, arguments: &[Arg]) {
        let result = self.builder.builtin(name, arguments, Type::VAR);
        self.builder.discard(result);
    }

    /// Calls a function whose arguments are on the stack, or only drops them if the file runs without its calls.
    fn call_unless_quiet(&mut self, opcode: Opcode, name: &str, count: usize) -> Arg {
        let Some(is_quiet) = self.is_quiet else { return self.builder.call(opcode, name, count, Type::VAR) };
        let (skipped, end) = (self.builder.label(), self.builder.label());
        self.hidden_jump_if(is_quiet, true, skipped);
        self.builder.call(opcode, name, count, Type::VAR);
        self.builder.jump(end);
        self.builder.bind(skipped);
        self.builder.call(Opcode::CallBuiltin, SKIP, count, Type::VAR);
        self.builder.bind(end);
        Arg::stack(Type::VAR)
    }

    /// A test that the compiler adds. It has no span, so that `why` never names it as a cause.
    fn hidden_jump_if(&mut self, value: Arg, when: bool, target: Label) {
        if self.builder.is_starting() {
            self.builder.discard(Arg::NONE);
        }
        self.builder.without_span(|builder| builder.jump_if(value, when, target));
    }

    fn jump_if_number(&mut self, number: Arg, when: bool, target: Label) {
        let truth = self.builder.compare(Test::NE, Type::FLOAT, number, float(0.0));
        self.builder.jump_if(truth, when, target);
    }

    fn temporary(&mut self) -> Arg {
        self.spare.pop().unwrap_or_else(|| self.builder.temporary(Type::VAR))
    }

    /// Moves a value into a temporary, which is to be given back to `spare`.
    fn keep(&mut self, value: Arg) -> Arg {
        let slot = self.temporary();
        self.builder.store(slot, value);
        slot
    }

    fn end_of_file(&self) -> Span {
        let end = self.file.text().trim_end().len();
        Span::new(0, end, end)
    }

    /// Starts a statement. Within its unit a file has index 0, whatever its index in the program.
    fn start_statement(&mut self, span: Span) {
        self.builder.statement(Span { file: 0, ..span });
    }

    fn at(&mut self, span: Span) {
        self.builder.at(Span { file: 0, ..span });
    }
}

fn float(number: f64) -> Arg {
    Arg::Literal(Literal::Float(number))
}

/// Whether a body is likely to use locals that have no slot.
fn names_locals_late(body: &[Statement]) -> bool {
    let mut found = false;
    walk::statements(body, &mut |expression| {
        found |= match &expression.form {
            Form::Variable(variable) => variable::is_late_local(variable),
            Form::Assign(assign) => assign.object.is_none() && variable::is_late_local(&assign.target),
            Form::Call(name, _) => ["eval", "nextToken"].iter().any(|late| late.eq_ignore_ascii_case(&name.text)),
            _ => false,
        }
    });
    found
}
