//! From a checked story to code.
//!
//! A node is a routine, and a detour a call. All that a story remembers is in globals, including visit counts, `once`
//! flags and pick counts. So rewinding and comparing states need nothing special.

mod expressions;
mod groups;
mod statements;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::check::{Origin, Symbols, Ty, Variable, smart_type_holder};
use super::outline::{Content, Outline};
use super::project::{Project, Translation};
use super::release::{RELEASE_2, Release};
use super::runtime::{LOCALE, UNWIND, hidden_name, visit_counter};
use super::tree::{Expression, Line, Statement, StatementKind, walk};
use crate::bytecode::{Arg, Constant, Global, Literal, Opcode, Role, Routine, RoutineKind, Type, Unit};
use crate::compile::{Builder, Context};
use crate::debuginfo::{DebugInfo, TypeInfo};
use crate::source::SourceFile;

const ONE: Arg = Arg::Literal(Literal::Single(1.0));

struct Lowering<'a> {
    builder: Builder,
    symbols: &'a Symbols<'a>,
    translation: Option<&'a Translation>,
    release: Release,
    variables: FxHashMap<&'a str, Access>,
    nodes: FxHashMap<&'a str, u32>,
    /// The visit counts, by node.
    counters: FxHashMap<&'a str, Arg>,
    /// Visit counts that the story reads but never increments. Only the game or a save can set them.
    uncounted: FxHashMap<&'a str, Arg>,
    /// Whether a node whose visits count can be waiting for a detour.
    unwinds: bool,
    /// Whether this was typed at the prompt.
    is_typed: bool,
    /// The routine being built.
    node: &'a str,
    /// How many hidden globals it has made.
    hidden: usize,
    files: &'a [Rc<SourceFile>],
    owners: Owners,
    /// The routine's only slot, which holds a value for a few instructions at a time.
    scratch: Option<Arg>,
}

/// Each hidden global by its name, with what it belongs to.
pub type Owners = Vec<(String, Owner)>;

/// A line, a block or a group's member, as a save knows it.
#[derive(Clone)]
pub enum Owner {
    /// Yarn Spinner's id for it.
    Id(String),
    /// A checksum of its first words.
    Words(u64),
}

#[derive(Clone, Copy)]
enum Access {
    Stored(Arg),
    Smart(u32, Type),
}

pub fn story(
    outline: &Outline,
    symbols: &Symbols,
    project: &Project,
    files: &[Rc<SourceFile>],
) -> (Owners, (Unit, DebugInfo)) {
    let mut lowering = Lowering {
        translation: project.translation.as_ref(),
        release: project.release,
        ..Lowering::new(files, symbols)
    };
    for name in outline.0.keys() {
        lowering.nodes.insert(name, lowering.builder.declare(Routine::new(name, RoutineKind::Node)));
    }
    // Every node may have been left out as empty, but a program has to start somewhere.
    if outline.0.is_empty() {
        let routine = lowering.builder.declare(Routine::new("(nothing)", RoutineKind::Function));
        lowering.routine(routine, "", |_| Arg::NONE);
    }
    lowering.list_variables();
    if let Some(locale) = &project.locale {
        let global =
            Global { role: Role::Hidden, initial: Constant::Str(locale.clone()), ..Global::new(LOCALE, Type::STR) };
        lowering.builder.global(&global, None);
    }
    if project.release == Release::Two {
        lowering.builder.global(&Global { role: Role::Hidden, ..Global::new(RELEASE_2, Type::BOOL) }, None);
    }
    for (name, entry) in outline.0.iter().filter(|(_, entry)| entry.is_counted) {
        let counter = Global { role: Role::Counter, ..Global::new(visit_counter(name), Type::SINGLE) };
        lowering.counters.insert(name, lowering.builder.global(&counter, None));
        match entry.content {
            Content::Group(_) => lowering.unwinds = true,
            Content::Node(node) => {
                walk(&node.body, &mut |each| lowering.unwinds |= matches!(each.kind, StatementKind::Detour(_)));
            }
        }
    }
    for name in symbols.all_visited().map(|name| name.text).filter(|_| project.keeps_all_visits) {
        let counter = Global { role: Role::Hidden, ..Global::new(visit_counter(name), Type::SINGLE) };
        if !lowering.counters.contains_key(name) && !lowering.uncounted.contains_key(name) {
            lowering.uncounted.insert(name, lowering.builder.global(&counter, None));
        }
    }
    for (name, entry) in &outline.0 {
        match &entry.content {
            Content::Group(members) => lowering.node_group(name, members),
            Content::Node(node) => lowering.routine(lowering.nodes[&**name], name, |lowering| {
                lowering.statements(&node.body);
                lowering.builder.at(node.end);
                lowering.count_visit();
                Arg::NONE
            }),
        }
    }
    (std::mem::take(&mut lowering.owners), lowering.finish())
}

/// Input at the prompt: statements, and then perhaps a value.
pub fn snippet(
    statements: &[Statement],
    value: Option<&Expression>,
    symbols: &Symbols,
    context: &Context,
    input: &Rc<SourceFile>,
) -> (Unit, DebugInfo) {
    // Each input has `once` flags of its own.
    let name = format!("input {}", context.image.units.len());
    let mut lowering =
        Lowering { is_typed: context.routine.is_some(), ..Lowering::new(std::slice::from_ref(input), symbols) };
    let routine = Routine { slots: context.frame_slots(), ..Routine::new(input.name(), RoutineKind::Function) };
    let routine = lowering.builder.declare(routine);
    lowering.list_variables();
    for node in symbols.all_visited() {
        if let Some(counter) = context.global(&visit_counter(node.text)) {
            lowering.counters.insert(node.text, lowering.builder.global(counter, None));
        }
    }
    lowering.routine(routine, &name, |lowering| {
        // A variable that is declared again is reset to its first value.
        for (name, variable) in &symbols.variables {
            if let Origin::Declared(first) = variable.origin {
                lowering.assignment(name, None, first);
            }
        }
        lowering.statements(statements);
        value.map_or(Arg::NONE, |value| lowering.value(value))
    });
    lowering.finish()
}

impl<'a> Lowering<'a> {
    fn new(files: &'a [Rc<SourceFile>], symbols: &'a Symbols<'a>) -> Self {
        Self {
            builder: Builder::new(files),
            symbols,
            translation: None,
            release: Release::Three,
            variables: FxHashMap::default(),
            nodes: FxHashMap::default(),
            counters: FxHashMap::default(),
            uncounted: FxHashMap::default(),
            unwinds: false,
            is_typed: false,
            node: "",
            hidden: 0,
            files,
            owners: Vec::new(),
            scratch: None,
        }
    }

    fn list_variables(&mut self) {
        let symbols = self.symbols;
        for (&name, variable) in &symbols.variables {
            self.variables.insert(name, Self::access(&mut self.builder, symbols, name, variable));
        }
        for (name, each) in symbols.enums.iter().filter(|(_, each)| each.is_new) {
            for case in each.globals(name) {
                self.builder.global(&case, None);
            }
        }
    }

    fn access(builder: &mut Builder, symbols: &Symbols, name: &str, variable: &Variable) -> Access {
        let held = symbols.vm_type(variable.ty);
        let enumeration = variable.ty.filter(|ty| matches!(ty, Ty::Enum(_))).map(|ty| symbols.type_name(ty));
        let global =
            |name: &str| Global { type_name: enumeration.unwrap_or_default().into(), ..Global::new(name, held) };
        let initial = symbols.first_value(variable);
        match variable.origin {
            Origin::Running(known) => Access::Stored(builder.global(&Global { initial, ..known.clone() }, None)),
            Origin::Implied | Origin::Declared(_) => {
                let info = variable.ty.map(|ty| TypeInfo::one(symbols.type_name(ty)));
                Access::Stored(builder.global(&Global { initial, ..global(name) }, info))
            }
            Origin::Smart(_) | Origin::RunningSmart(_) => {
                if enumeration.is_some() {
                    builder.global(&Global { role: Role::Hidden, ..global(&smart_type_holder(name)) }, None);
                }
                let routine = Routine { result: Some(held), ..Routine::new(name, RoutineKind::Computed) };
                Access::Smart(builder.declare(routine), held)
            }
        }
    }

    fn finish(mut self) -> (Unit, DebugInfo) {
        for (name, variable) in &self.symbols.variables {
            if let (Origin::Smart(value), Access::Smart(routine, _)) = (variable.origin, self.variables[name]) {
                self.routine(routine, name, |lowering| {
                    lowering.builder.at(value.span);
                    lowering.value(value)
                });
            }
        }
        self.builder.finish()
    }

    /// `body` gives the result.
    fn routine(&mut self, routine: u32, name: &'a str, body: impl FnOnce(&mut Self) -> Arg) {
        (self.node, self.hidden, self.scratch) = (name, 0, None);
        self.builder.begin(routine);
        let result = body(self);
        self.builder.leave(result);
        self.builder.end();
    }

    /// Counts a visit to the current node, which is being left.
    fn count_visit(&mut self) {
        if let Some(&counter) = self.counters.get(self.node) {
            self.builder.emit(Opcode::Sum, [counter.into(), counter.into(), ONE.into()]);
        }
    }

    /// Also counts a visit to each node that waits for a detour, since those are left too.
    fn count_all_visits(&mut self) {
        self.count_visit();
        if self.unwinds {
            self.call_for_effect(UNWIND, 0);
        }
    }

    /// A new global of the compiler's own, with its name.
    fn hidden(&mut self, purpose: &str, ty: Type, owner: Owner) -> (Arg, String) {
        self.hidden += 1;
        let name = hidden_name(purpose, self.hidden, self.node);
        self.owners.push((name.clone(), owner));
        let global = Global { role: Role::Hidden, ..Global::new(name, ty) };
        (self.builder.global(&global, None), global.name)
    }

    fn owner_of_block(&self, body: &[Statement]) -> Owner {
        let words = body.first().map(|first| {
            let file = &self.files[first.span.file as usize];
            file.line(file.position(first.span.start).line).trim()
        });
        Owner::Words(xxh3_64(words.unwrap_or_default().as_bytes()))
    }

    fn set_aside(&mut self, value: Arg) -> Arg {
        let slot = *self.scratch.get_or_insert_with(|| self.builder.temporary(Type::VAR));
        let slot = slot.with(value.ty(), slot.conversion());
        self.builder.store(slot, value);
        slot
    }

    /// Calls a built-in that gives nothing, with arguments that were pushed.
    fn call_for_effect(&mut self, name: &str, count: usize) {
        let result = self.builder.call(Opcode::CallBuiltin, name, count, Type::VAR);
        self.builder.discard(result);
    }
}

impl Owner {
    fn of_line(line: &Line) -> Self {
        line.own_id().map_or_else(|| Self::Words(xxh3_64(line.source.text.as_bytes())), Self::Id)
    }
}
