//! Checks a tree's names and types, and emits its code, in one walk.

mod assignment;
mod builtins;
mod calls;
mod definitions;
mod members;
mod names;
mod operators;
mod snippet;
mod statements;
mod types;
mod values;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use definitions::program;
use members::MemberKind;
use names::{Binding, Scopes};
pub use snippet::snippet;

use crate::bytecode::{Arg, Literal, Place, Scalar, Type};
use crate::compile::{Builder, GameInfo, Label, Problems};
use crate::source::{Problem, Severity, SourceFile, Span};
use crate::vm::Image;

/// An error ends its statement, and leaves code that is never used.
type Lowered<T> = Result<T, Problem>;

struct Lowering<'a> {
    builder: Builder,
    problems: Problems,
    game: &'a GameInfo,
    /// See [`crate::compile::Purpose::Survey`].
    is_survey: bool,
    /// Whether the program calls `idle`. Only then are `reply` instructions needed.
    idles: bool,
    /// The running program that the prompt's input adds to.
    image: Option<&'a Image>,
    globals: FxHashMap<&'a str, Binding>,
    /// Indexes into the unit's routines.
    functions: FxHashMap<&'a str, u32>,
    scripts: FxHashMap<&'a str, u16>,
    /// The scripts that have each member, ascending, with its index in them.
    members: FxHashMap<(MemberKind, &'a str), Vec<(u16, u32)>>,
    /// The span being lowered, where errors are reported.
    span: Span,
    body: Body<'a>,
}

/// What is known within one routine.
#[derive(Default)]
struct Body<'a> {
    locals: Scopes<'a>,
    /// None outside methods and `with`, where a bare name is never a member.
    this: Option<This>,
    /// Whether this is the prompt's input, which has no caller.
    is_input: bool,
    /// The slot that `reply` sets.
    answer: Option<Arg>,
    loops: Vec<Exits>,
    /// Unnamed slots, which statements share so that frames stay small. The first `busy` are in use.
    scratch: Vec<u32>,
    busy: usize,
}

#[derive(Clone, Copy)]
struct This {
    /// The slot that holds it, typed by its script if that is known.
    entity: Arg,
    other: Arg,
    /// Whether it is the receiver of the running method, whose properties are operands.
    receives: bool,
    /// Whether it may have called `die`. Only the literal `this` then reaches its properties.
    dying: bool,
}

#[derive(Clone, Copy)]
struct Exits {
    next: Label,
    end: Label,
}

impl This {
    fn new(entity: Arg, receives: bool) -> Self {
        Self { entity, other: Arg::Literal(Literal::Other), receives, dying: false }
    }

    fn script(self) -> Option<u16> {
        script_of(self.entity.ty())
    }
}

fn script_of(ty: Type) -> Option<u16> {
    match ty.scalar {
        Scalar::Script(script) => Some(script),
        _ => None,
    }
}

impl<'a> Lowering<'a> {
    fn new(files: &[Rc<SourceFile>], game: &'a GameInfo, image: Option<&'a Image>) -> Self {
        Self {
            builder: Builder::new(files),
            problems: Problems::default(),
            game,
            is_survey: false,
            idles: false,
            image,
            globals: FxHashMap::default(),
            functions: FxHashMap::default(),
            scripts: FxHashMap::default(),
            members: FxHashMap::default(),
            span: Span::default(),
            body: Body::default(),
        }
    }

    fn error(&self, message: impl Into<String>) -> Problem {
        Problem::error(self.span, message)
    }

    /// "did you mean…?", while errors are still being shown.
    fn near<'n>(&self, name: &str, known: impl IntoIterator<Item = &'n str>) -> Option<String> {
        self.problems.suggest(Severity::Error, name, known)
    }

    /// Lowers something whose code and errors belong to a stretch of source.
    fn at<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        self.builder.at(span);
        let lowered = lower(self);
        self.span = outer;
        self.builder.at(outer);
        lowered
    }

    /// Lowers something that the debugger stops at, and notes its error.
    fn step(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Lowered<()>) {
        let busy = self.body.busy;
        self.span = span;
        self.builder.statement(span);
        let lowered = lower(self);
        self.problems.keep(lowered);
        self.body.busy = busy;
    }

    /// A slot that is free again after the present step.
    fn scratch(&mut self, ty: Type) -> Arg {
        if self.body.busy == self.body.scratch.len() {
            self.body.scratch.push(self.builder.routine().slots);
            self.builder.temporary(ty);
        }
        self.body.busy += 1;
        Builder::slot(self.body.scratch[self.body.busy - 1], ty)
    }

    /// A value in a slot of its own.
    fn stash(&mut self, value: Arg) -> Arg {
        let slot = self.scratch(value.ty());
        self.builder.store(slot, value);
        slot
    }

    /// A value that can be read more than once, even across calls if `calls` is set.
    fn hold(&mut self, value: Arg, calls: bool) -> Arg {
        if value.on_stack() || (calls && is_shared(value)) { self.stash(value) } else { value }
    }
}

/// Whether a call could change a value. No call can reach its caller's slots.
fn is_shared(value: Arg) -> bool {
    matches!(value.place(), Some(Place::Global(_) | Place::Property(_)))
}
