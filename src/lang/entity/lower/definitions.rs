//! Scripts, functions, constants and globals. All are declared before any code is lowered, so they
//! may stand in any order.

use rustc_hash::FxHashMap;

use super::names::{Binding, define, defined_twice};
use super::{Body, Lowering, MemberKind, This};
use crate::bytecode::{
    self, Arg, Constant, Global, Initialiser, Member, Place, Role, Routine, RoutineKind, Scalar, Unit,
};
use crate::compile::{Builder, Purpose, Request};
use crate::debuginfo::DebugInfo;
use crate::lang::entity::tree::{Declaration, Form, Function, Known, MAIN, Program, Script};
use crate::lang::entity::{advice, flow};
use crate::lang::syntax::Token;
use crate::source::{Diagnostic, Problem, Result, Span};

/// Gives the warnings too.
pub fn program<'a>(program: &'a Program<'a>, request: &'a Request) -> Result<((Unit, DebugInfo), Vec<Diagnostic>)> {
    // Whether a program calls `idle` is only known once names are resolved. One that does is lowered again with `reply`
    // instructions, so that others do not pay for them.
    let mut lowering = lower(program, request, false);
    if lowering.idles {
        lowering = lower(program, request, true);
    }
    if request.purpose == Purpose::Check && !lowering.problems.has_errors() {
        advice::warn(program, &request.game, &mut lowering.problems);
    }
    let warnings = lowering.problems.finish(&request.files)?;
    Ok((lowering.builder.finish(), warnings))
}

fn lower<'a>(program: &'a Program<'a>, request: &'a Request, idles: bool) -> Lowering<'a> {
    let mut lowering = Lowering::new(&request.files, &request.game, None);
    (lowering.is_survey, lowering.idles) = (request.purpose == Purpose::Survey, idles);
    let (mains, functions): (Vec<_>, Vec<_>) = program.functions.iter().partition(|each| each.name.text == MAIN);
    if mains.is_empty() {
        let problem = Problem::error(Span::default(), "this program has no `main` block");
        lowering.problems.add(problem.help("add `main { … }`, where it starts"));
    }
    for extra in mains.iter().skip(1) {
        lowering.problems.error(extra.name.span, "a program has only one `main` block");
    }
    let main = lowering.builder.declare(Routine::new(MAIN, RoutineKind::Function));
    let bodies = lowering.declare(&program.scripts, &functions);
    let first_values = lowering.declare_globals(&program.globals);
    if let Some(function) = mains.first() {
        lowering.define(&Pending { routine: main, function, first_values });
    }
    bodies.iter().for_each(|body| lowering.define(body));
    lowering
}

/// A routine that is declared, and has no code yet.
pub struct Pending<'a> {
    routine: u32,
    function: &'a Function<'a>,
    /// The globals or properties that a `main` sets before its own statements.
    first_values: Vec<(Arg, &'a Declaration<'a>)>,
}

impl<'a> Lowering<'a> {
    pub(super) fn declare(&mut self, scripts: &'a [Script<'a>], functions: &[&'a Function<'a>]) -> Vec<Pending<'a>> {
        let indexed: Vec<_> =
            scripts.iter().filter_map(|script| Some((self.name_script(script.name)?, script))).collect();
        let mut bodies = Vec::new();
        for (index, script) in indexed {
            self.declare_members(index, script, &mut bodies);
        }
        for &function in functions {
            let routine = self.declare_routine(function, None);
            self.problems.keep(define(&mut self.functions, function.name, routine));
            bodies.push(Pending { routine, function, first_values: Vec::new() });
        }
        bodies
    }

    fn name_script(&mut self, name: Token<'a>) -> Option<u16> {
        let index = u16::try_from(self.builder.unit.scripts.len()).ok().filter(|&index| index < u16::MAX);
        let index = index.ok_or_else(|| Problem::error(name.span, "there are more scripts than the limit of 65,535"));
        let index = self.problems.keep(index)?;
        self.problems.keep(define(&mut self.scripts, name, index))?;
        self.builder.unit.scripts.push(bytecode::Script { name: name.text.into(), ..Default::default() });
        Some(index)
    }

    fn declare_members(&mut self, index: u16, script: &'a Script<'a>, bodies: &mut Vec<Pending<'a>>) {
        let (mut properties, mut methods, mut first_values) = (Vec::new(), Vec::new(), Vec::new());
        for (position, property) in (0..).zip(&script.properties) {
            let ty = self.resolve(property.ty);
            self.declare_member(index, MemberKind::Property, property.name, position);
            properties.push(Member { name: property.name.text.into(), what: ty });
            first_values.extend(property.value.is_some().then_some((Arg::at(Place::Property(position), ty), property)));
        }
        for (position, function) in (0..).zip(&script.methods) {
            let routine = self.declare_routine(function, Some(index));
            self.declare_member(index, MemberKind::Method, function.name, position);
            methods.push(Member { name: function.name.text.into(), what: routine });
            let first_values = if function.name.text == MAIN { std::mem::take(&mut first_values) } else { Vec::new() };
            bodies.push(Pending { routine, function, first_values });
        }
        let declared = &mut self.builder.unit.scripts[usize::from(index)];
        (declared.properties, declared.methods) = (properties, methods);
    }

    fn declare_member(&mut self, script: u16, member_kind: MemberKind, name: Token<'a>, position: u32) {
        if [MemberKind::Property, MemberKind::Method]
            .into_iter()
            .any(|member_kind| self.may_have(Some(script), member_kind, name.text))
        {
            return self.problems.add(defined_twice(name));
        }
        self.members.entry((member_kind, name.text)).or_default().push((script, position));
    }

    fn declare_routine(&mut self, function: &Function, script: Option<u16>) -> u32 {
        let mut routine = Routine::new(function.name.text, script.map_or(RoutineKind::Function, RoutineKind::Method));
        if let Some(script) = script {
            routine.name = format!("{}.{}", self.builder.unit.scripts[usize::from(script)].name, routine.name);
            routine.parameters.push(Scalar::Script(script).one());
        }
        routine.parameters.extend(function.parameters.iter().map(|&(ty, _)| self.resolve(ty)));
        routine.result = function.result.map(|ty| self.resolve(ty));
        routine.slots = routine.parameters.len() as u32;
        self.builder.declare(routine)
    }

    /// Gives the globals that `main` must set, in order. Constants come first, since they use no variable.
    fn declare_globals(&mut self, declarations: &'a [Declaration<'a>]) -> Vec<(Arg, &'a Declaration<'a>)> {
        let mut by_name = FxHashMap::default();
        for declaration in declarations {
            self.problems.keep(define(&mut by_name, declaration.name, declaration));
        }
        let mut first_values = Vec::new();
        for constant in self.constants_in_order(declarations, &by_name) {
            let ty = self.resolve(constant.ty);
            let value = constant.value.as_ref().filter(|_| !ty.is_collection());
            let known = value.and_then(|value| self.known(value)?.convert(ty.scalar));
            let place = self.declare_global(constant, known.as_ref());
            first_values.extend(known.is_none().then_some((place, constant)));
        }
        for variable in declarations.iter().filter(|declaration| !declaration.constant) {
            let place = self.declare_global(variable, None);
            first_values.extend(variable.value.is_some().then_some((place, variable)));
        }
        first_values
    }

    /// A known constant is listed too, though no code reads it: the prompt does.
    pub(super) fn declare_global(&mut self, declaration: &Declaration<'a>, known: Option<&Known>) -> Arg {
        let (name, ty) = (declaration.name.text, self.resolve(declaration.ty));
        if self.scripts.contains_key(name) {
            self.problems.add(defined_twice(declaration.name));
        }
        let role = if declaration.constant { Role::Constant } else { Role::Variable };
        let global = Global { role, initial: known.map_or(Constant::Default, Known::initial), ..Global::new(name, ty) };
        let place = self.builder.global(&global, Some(self.type_info(ty)));
        self.globals.insert(name, known.cloned().map_or(Binding::new(place, declaration.constant), Binding::Known));
        place
    }

    /// The constants, each after those that it uses. The walk keeps its own stack, as such a chain may be long.
    fn constants_in_order(
        &mut self,
        declarations: &'a [Declaration<'a>],
        by_name: &FxHashMap<&str, &'a Declaration<'a>>,
    ) -> Vec<&'a Declaration<'a>> {
        let (mut ordered, mut is_done) = (Vec::new(), FxHashMap::default());
        let mut pending: Vec<_> =
            declarations.iter().rev().filter(|each| each.constant).map(|each| (each, false)).collect();
        while let Some((constant, is_ready)) = pending.pop() {
            if is_ready {
                is_done.insert(constant.name.text, true);
                ordered.push(constant);
            } else if !is_done.contains_key(constant.name.text) {
                is_done.insert(constant.name.text, false);
                pending.push((constant, true));
                for name in names_in(constant) {
                    let cannot =
                        |why| format!("the constant `{}` cannot use `{}`, {why}", constant.name.text, name.text);
                    match (by_name.get(name.text), is_done.get(name.text)) {
                        (Some(used), _) if !used.constant => {
                            self.problems.error(name.span, cannot("which is a variable"))
                        }
                        (_, Some(false)) => self.problems.error(name.span, cannot("which needs its value")),
                        (used, _) => pending.extend(used.map(|&used| (used, false))),
                    }
                }
            }
        }
        ordered
    }

    pub(super) fn define(&mut self, &Pending { routine, function, ref first_values }: &Pending<'a>) {
        self.builder.begin(routine);
        self.body = Body::default();
        let types = self.builder.routine().parameters.clone();
        let mut slots = (0..).zip(types).map(|(index, ty)| Builder::slot(index, ty));
        let is_method = self.builder.routine().kind != RoutineKind::Function;
        if let Some(receiver) = is_method.then(|| slots.next()).flatten() {
            self.name_this(This::new(receiver, true));
        }
        for (slot, &(_, name)) in slots.zip(&function.parameters) {
            self.name_local(name, slot, false);
        }
        if let Some(problem) = flow::check(function, &|name| self.constant(name)) {
            self.problems.add(problem);
        }
        if is_method && function.name.text == MAIN {
            self.builder.at(function.name.span);
            self.release_sender();
        }
        for &(place, declaration) in first_values {
            let start = self.builder.offset();
            self.initialise(place, declaration);
            let code = start..self.builder.offset();
            if let Some(Place::Global(global)) = place.place().filter(|_| !declaration.constant && !code.is_empty()) {
                self.builder.unit.initialisers.push(Initialiser { global, code });
            }
        }
        self.statements(&function.body);
        // Even an empty routine has a place to stop at.
        if function.body.is_empty() && first_values.is_empty() {
            self.builder.statement(function.end);
        }
        self.builder.at(function.end);
        self.builder.leave(self.body.answer.unwrap_or(Arg::NONE));
        self.builder.end();
    }
}

fn names_in<'a>(constant: &Declaration<'a>) -> Vec<Token<'a>> {
    let mut names = Vec::new();
    let mut note = |form: &Form<'a>| {
        if let Form::Name(name) = form {
            names.push(*name);
        }
        false
    };
    constant.value.iter().for_each(|value| _ = value.any(&mut note));
    names
}
