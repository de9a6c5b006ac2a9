//! Calls of functions and of the game, and messages.

use super::members::{Link, Target};
use super::{Lowered, Lowering, MemberKind, This};
use crate::bytecode::{Arg, Opcode, Routine, RoutineKind, Test, Type};
use crate::lang::entity::library::{self, Rules};
use crate::lang::entity::tree::{Expression, Form, MAIN};
use crate::lang::syntax::Token;
use crate::source::{Problem, plural};
use crate::vm::{LinkedRoutine, Semantics};

/// What becomes of a call's result.
#[derive(Clone, Copy, PartialEq)]
pub enum ResultUse {
    Dropped,
    Needed,
    /// The call is a statement at the prompt, which shows its result if it has one.
    Shown,
}

impl<'a> Lowering<'a> {
    /// The value of an expression, unless that is dropped or it has none.
    pub(super) fn outcome(&mut self, expression: &Expression<'a>, usage: ResultUse) -> Lowered<Option<Arg>> {
        let result = match &expression.form {
            Form::Call(name, arguments) => self.call(*name, arguments, usage)?,
            Form::Send(target, name, arguments) => {
                let target = self.target(target)?;
                self.send(target, *name, arguments, usage)?
            }
            _ => Some(self.value(expression)?),
        };
        Ok(self.used(result, usage))
    }

    pub(super) fn has_function(&self, name: &str) -> bool {
        self.functions.contains_key(name) || self.image.is_some_and(|image| image.routine_named(name).is_some())
    }

    /// Whether a name that is not a method means a built-in function.
    pub(super) fn is_builtin(&self, name: &str) -> bool {
        let is_of_game = library::OF_THREADS.contains(&name) && self.game.function(name).is_some();
        library::names().any(|known| known == name) && !self.has_function(name) && !is_of_game
    }

    /// Lists a routine of the running program, so that the prompt's input can call it.
    pub(super) fn import(&mut self, routine: &LinkedRoutine) -> u32 {
        let signature = Routine::new(&routine.name, routine.kind);
        self.builder.declare(Routine { parameters: routine.parameters.clone(), result: routine.result, ..signature })
    }

    /// Pushes arguments, each converted to its parameter's type.
    pub(super) fn pass(&mut self, name: Token, arguments: &[Expression<'a>], parameters: &[Type]) -> Lowered<()> {
        if arguments.len() != parameters.len() {
            return Err(self.wrong_count(name, &plural(parameters.len(), "argument"), arguments.len()));
        }
        for (argument, &ty) in arguments.iter().zip(parameters) {
            let value = self.value_as(argument, ty)?;
            self.builder.push(value);
        }
        Ok(())
    }

    pub(super) fn wrong_count(&self, name: Token, takes: &str, given: usize) -> Problem {
        self.error(format!("`{}` takes {takes}, not {given}", name.text))
    }

    /// Gives the result of the call just emitted, or has it dropped if it is `void`.
    pub(super) fn unless_void(&mut self, result: Arg, has_result: bool) -> Option<Arg> {
        self.used(Some(result), if has_result { ResultUse::Needed } else { ResultUse::Dropped })
    }

    /// Sends a method's message to one entity, which has been pushed.
    pub(super) fn message(&mut self, link: Link, name: Token, arguments: &[Expression<'a>]) -> Lowered<Option<Arg>> {
        let (parameters, result) = self.signature(link, arguments.len());
        self.pass(name, arguments, &parameters)?;
        let (opcode, mut operands) = link.form([Opcode::Send, Opcode::SendChecked, Opcode::SendNamed]);
        operands.push((arguments.len() as u32 + 1).into());
        let reply = self.builder.compute(opcode, result.unwrap_or(Type::VAR), operands);
        Ok(self.unless_void(reply, result.is_some()))
    }

    fn used(&mut self, result: Option<Arg>, usage: ResultUse) -> Option<Arg> {
        if usage != ResultUse::Dropped {
            return result;
        }
        self.builder.discard(result?);
        None
    }

    fn routine_of(&self, (script, index): (u16, u32)) -> u32 {
        self.builder.unit.scripts[usize::from(script)].methods[index as usize].what
    }

    /// The parameters after the receiver, and the result. For a method that is found by name at run time, all are
    /// `var`.
    fn signature(&self, link: Link, count: usize) -> (Vec<Type>, Option<Type>) {
        let Some(member) = link.member() else { return (vec![Type::VAR; count], Some(Type::VAR)) };
        let routine = &self.builder.unit.routines[self.routine_of(member) as usize];
        (routine.parameters[1..].to_vec(), routine.result)
    }

    fn hold_all(&mut self, arguments: &[Expression<'a>], types: &[Type]) -> Lowered<Vec<Expression<'a>>> {
        let types = types.iter().copied().chain(std::iter::repeat(Type::VAR));
        arguments.iter().zip(types).map(|(argument, ty)| self.held(argument, ty)).collect()
    }

    fn send(
        &mut self,
        target: Target,
        name: Token,
        arguments: &[Expression<'a>],
        usage: ResultUse,
    ) -> Lowered<Option<Arg>> {
        let link = self.link(target.script(), MemberKind::Method, name)?;
        let is_void = |&member| self.builder.unit.routines[self.routine_of(member) as usize].result.is_none();
        let is_silent = usage == ResultUse::Shown && self.owners(MemberKind::Method, name.text).iter().all(is_void);
        let usage = if is_silent { ResultUse::Dropped } else { usage };
        let (Target::Group(group, _), ResultUse::Dropped | ResultUse::Shown) = (target, usage) else {
            let receiver = self.first(target, name.text);
            self.builder.push(receiver);
            let reply = self.message(link, name, arguments)?;
            return Ok(self.used(reply, usage));
        };
        let (parameters, result) = self.signature(link, arguments.len());
        let arguments = self.hold_all(arguments, &parameters)?;
        // The prompt sends to the whole group, and shows the answer of the entity that an expression would have asked.
        let shown = result.filter(|_| usage == ResultUse::Shown).map(|_| {
            let first = self.first(target, name.text);
            (self.stash(first), self.stash(Arg::NONE))
        });
        self.walk(group, |this, entity, exits| {
            let Some((first, answer)) = shown else {
                let reply = this.message(link, name, &arguments)?;
                this.used(reply, ResultUse::Dropped);
                return Ok(());
            };
            let entity = this.stash(entity);
            let is_first = this.builder.compare(Test::EQ, Type::INT, entity, first);
            let is_first = this.stash(is_first);
            this.builder.push(entity);
            let reply = this.message(link, name, &arguments)?.unwrap_or(Arg::NONE);
            let reply = this.stash(reply);
            this.builder.jump_if(is_first, false, exits.next);
            this.store(answer, reply)
        })?;
        Ok(shown.map(|(_, answer)| answer))
    }

    fn call(&mut self, name: Token<'a>, arguments: &[Expression<'a>], usage: ResultUse) -> Lowered<Option<Arg>> {
        let Some(this) = self.body.this.filter(|this| self.may_have(this.script(), MemberKind::Method, name.text))
        else {
            return self.call_function(name, arguments, usage);
        };
        match this.script().and_then(|script| Some((script, self.index_in(script, MemberKind::Method, name.text)?))) {
            // A call of the script's own method is part of the same message, so `other` stays, and `die` does not stop
            // it.
            Some(member) if this.receives => self.call_routine(self.routine_of(member), Some(this), name, arguments),
            None if self.is_callable(name.text) => self.call_either(this, name, arguments, usage),
            _ => self.send(Target::of(this), name, arguments, usage),
        }
    }

    /// The method if `this` turns out to have it, and else the function.
    fn call_either(
        &mut self,
        this: This,
        name: Token<'a>,
        arguments: &[Expression<'a>],
        usage: ResultUse,
    ) -> Lowered<Option<Arg>> {
        let arguments = self.hold_all(arguments, &[])?;
        let result = self.scratch(Type::VAR);
        let keep = |lowering: &mut Self, reply: Option<Arg>| {
            let reply = lowering.used(reply, usage);
            lowering.store(result, reply.unwrap_or(Arg::int(0)))
        };
        self.if_member(
            name.text,
            |lowering| lowering.send(Target::of(this), name, &arguments, usage).and_then(|reply| keep(lowering, reply)),
            |lowering| lowering.call_function(name, &arguments, usage).and_then(|reply| keep(lowering, reply)),
        )?;
        Ok(Some(result))
    }

    fn is_callable(&self, name: &str) -> bool {
        // An entity that lacks a method `idle` is skipped, and does not hold its caller up.
        let is_builtin = self.is_builtin(name) && !library::OF_THREADS.contains(&name);
        self.has_function(name) || is_builtin || self.game.function(name).is_some()
    }

    fn call_function(
        &mut self,
        name: Token<'a>,
        arguments: &[Expression<'a>],
        usage: ResultUse,
    ) -> Lowered<Option<Arg>> {
        let running = self.image.and_then(|image| Some(image.routine(image.routine_named(name.text)?)));
        if let Some(running) = running.filter(|_| !self.functions.contains_key(name.text)) {
            let routine = self.import(running);
            self.functions.insert(name.text, routine);
        }
        if let Some(&routine) = self.functions.get(name.text) {
            return self.call_routine(routine, None, name, arguments);
        }
        if self.is_builtin(name.text) {
            return self.call_builtin(name, arguments);
        }
        let function = self.game.function(name.text);
        if function.is_none() && !self.is_survey {
            return Err(self.no_function(name));
        }
        self.pass(name, arguments, &vec![Type::VAR; arguments.len()])?;
        let ty = function.and_then(|function| function.result).map_or(Type::VAR, |scalar| Rules.native(scalar).one());
        let answer = self.builder.call(Opcode::CallGame, name.text, arguments.len(), ty);
        Ok(self.unless_void(answer, function.is_none_or(|function| !function.void) && usage != ResultUse::Dropped))
    }

    fn call_routine(
        &mut self,
        routine: u32,
        receiver: Option<This>,
        name: Token,
        arguments: &[Expression<'a>],
    ) -> Lowered<Option<Arg>> {
        let Routine { parameters, result, .. } = self.builder.unit.routines[routine as usize].clone();
        let pushed = receiver.map(|this| self.builder.push(this.entity));
        self.pass(name, arguments, &parameters[usize::from(pushed.is_some())..])?;
        let operands = [routine.into(), (parameters.len() as u32).into()];
        let reply = self.builder.compute(Opcode::Call, result.unwrap_or(Type::VAR), operands);
        Ok(self.unless_void(reply, result.is_some()))
    }

    fn no_function(&self, name: Token) -> Problem {
        let text = name.text;
        let running = self.image.iter().flat_map(|image| &image.routines);
        let running = running.filter(|each| each.kind == RoutineKind::Function).map(|each| each.name.as_str());
        let listed = self.game.functions.iter().map(|function| function.name.as_str());
        let own = self.body.this.iter().flat_map(|this| self.member_names(this.script(), MemberKind::Method));
        let known = self.functions.keys().copied().chain(running).chain(listed).chain(own);
        let known = known.chain(library::names().map(|name| -> &str { name })).filter(|&name| name != MAIN);
        let help = match self.owners(MemberKind::Method, text).first() {
            Some(&(script, _)) => {
                let script = &self.builder.unit.scripts[usize::from(script)].name;
                format!("it is a method of `{script}`: say whose, as in `{script}.{text}()`")
            }
            None => self.near(text, known).unwrap_or_else(|| {
                format!(
                    "if the game has it, put this in a file, and pass it with --host:\n[functions.{text}]\nreturns = 1"
                )
            }),
        };
        Problem::error(name.span, format!("there is no function `{text}`")).help(help)
    }
}
