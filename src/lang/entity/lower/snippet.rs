//! Input at the prompt, and conditions: lowered against a running program and one of its frames.

use std::rc::Rc;

use super::calls::ResultUse;
use super::names::Binding;
use super::{Body, Lowering, MemberKind, This, script_of};
use crate::bytecode::{Arg, Member, Role, Routine, RoutineKind, Script};
use crate::compile::{Builder, Context, Snippet, SnippetKind};
use crate::lang::entity::tree::{Declaration, Expression, Form, Function, MAIN, Program, Statement, StatementKind};
use crate::source::{Problem, Result, SourceFile};
use crate::vm::Image;

pub fn snippet<'a>(input: &'a Program<'a>, file: &Rc<SourceFile>, context: &'a Context<'a>) -> Result<Snippet> {
    let (files, image) = (std::slice::from_ref(file), context.image);
    let mut lowering = Lowering::new(files, context.game, Some(image));
    // Later input may call `idle`.
    lowering.idles = true;
    let routine = Routine { slots: context.frame_slots(), ..Routine::new("(prompt)", RoutineKind::Function) };
    let routine = lowering.builder.declare(routine);
    lowering.import_scripts(image);
    let functions: Vec<_> = input.functions.iter().filter(|function| lowering.may_define(function, image)).collect();
    let bodies = lowering.declare(&input.scripts, &functions);

    lowering.builder.begin(routine);
    lowering.enter_frame(context);
    let kind = lowering.input(&input.statements, image, context.wants_value);
    lowering.builder.end();
    bodies.iter().for_each(|body| lowering.define(body));

    lowering.problems.finish(files)?;
    let (unit, debug) = lowering.builder.finish();
    let defines = !input.functions.is_empty() || !input.scripts.is_empty();
    Ok(Snippet { unit, debug, kind: if defines { SnippetKind::Statement } else { kind } })
}

impl<'a> Lowering<'a> {
    /// Copies the running program's scripts in order, so that a script's index means the same type here.
    fn import_scripts(&mut self, image: &'a Image) {
        for (script, index) in image.scripts.iter().zip(0..=u16::MAX) {
            self.scripts.insert(&script.name, index);
            let properties =
                script.properties.iter().map(|member| (MemberKind::Property, member.name.as_str())).zip(0..);
            let methods = script.methods.iter().map(|member| (MemberKind::Method, member.name.as_str())).zip(0..);
            for (member, position) in properties.chain(methods) {
                self.members.entry(member).or_default().push((index, position));
            }
            let import =
                |own: &Member<u32>| Member { name: own.name.clone(), what: self.import(image.routine(own.what)) };
            let methods = script.methods.iter().map(import).collect();
            self.builder.unit.scripts.push(Script { methods, ..script.clone() });
        }
    }

    /// The program's calls are linked already, so a new meaning for one of its functions would mislead.
    fn may_define(&mut self, function: &Function, image: &Image) -> bool {
        let name = function.name;
        let taken = name.text == MAIN || image.routine_named(name.text).is_some_and(|old| image.routine(old).unit == 0);
        if taken {
            let problem = Problem::error(name.span, format!("`{}` is defined by the program", name.text));
            self.problems.add(problem.help("choose another name, or edit the file and `reload`"));
        }
        !taken
    }

    fn enter_frame(&mut self, context: &'a Context<'a>) {
        self.body = Body { is_input: true, ..Body::default() };
        let method = context.routine.map(|routine| context.image.routine(routine));
        let receiver = method.filter(|routine| matches!(routine.kind, RoutineKind::Method(_)));
        // With no debug information, a method's receiver is still in its first slot.
        let receiver = receiver.and_then(|routine| Some(Builder::slot(0, *routine.parameters.first()?)));
        self.body.this = receiver.map(|slot| This::new(slot, true));
        let mut sender = None;
        for local in &context.locals {
            let slot = Builder::slot(local.index, self.type_from_info(&local.ty));
            // Each `with` names a slot `other`, and then one `this`.
            match (local.name.as_str(), sender) {
                ("other", _) => sender = Some(slot),
                ("this", Some(other)) => self.body.this = Some(This { other, ..This::new(slot, false) }),
                (name, _) => _ = self.body.locals.add(name, Binding::Variable(slot)),
            }
        }
        for (name, global) in context.aliases {
            let place = self.builder.global(global, None);
            self.body.locals.add(name.trim_start_matches(['$', '%']), Binding::Variable(place));
        }
        // Only a method may have properties as operands.
        if let Some((slot, script)) = receiver.and_then(|slot| Some((slot, script_of(slot.ty())?))) {
            let routine = self.builder.routine();
            (routine.kind, routine.parameters) = (RoutineKind::Method(script), vec![slot.ty()]);
        }
    }

    /// An expression at the end gives the input's value.
    fn input(&mut self, statements: &[Statement<'a>], image: &Image, wants_value: bool) -> SnippetKind {
        let mut kind = SnippetKind::Statement;
        for (position, statement) in statements.iter().enumerate() {
            match &statement.kind {
                StatementKind::Declare(declarations) => {
                    declarations.iter().for_each(|each| self.declare_at_prompt(each, image))
                }
                StatementKind::Evaluate(expression) if position + 1 == statements.len() => {
                    kind = if position == 0 { self.kind_of(expression) } else { SnippetKind::Effect };
                    self.step(statement.span, |this| {
                        let value = if wants_value {
                            Some(this.value(expression)?)
                        } else {
                            this.outcome(expression, ResultUse::Shown)?
                        };
                        this.builder.leave(value.unwrap_or(Arg::NONE));
                        Ok(())
                    });
                    return kind;
                }
                other => {
                    if statements.len() == 1 && matches!(other, StatementKind::Assign { .. }) {
                        kind = SnippetKind::Assignment;
                    }
                    self.statement(statement);
                }
            }
        }
        self.builder.leave(Arg::NONE);
        kind
    }

    fn kind_of(&self, expression: &Expression) -> SnippetKind {
        match expression.form {
            _ if self.may_change(expression) => SnippetKind::Effect,
            Form::Name(_) | Form::Index(..) | Form::Property(..) => SnippetKind::Place,
            _ => SnippetKind::Value,
        }
    }

    /// A variable declared at the prompt becomes a global, so that it outlives the input. It may be declared again with
    /// the same type.
    fn declare_at_prompt(&mut self, declaration: &Declaration<'a>, image: &Image) {
        let (name, ty) = (declaration.name, self.resolve(declaration.ty));
        let running = image.global(name.text).and_then(|index| image.globals.get(index as usize));
        let old = running.or_else(|| self.builder.unit.globals.iter().find(|global| global.name == name.text));
        if let Some(old) = old.filter(|old| old.ty != ty || old.role == Role::Constant || declaration.constant) {
            let what = if old.role == Role::Constant { "constant" } else { "global" };
            let message = format!("`{}` is already a {what} of type `{}`", name.text, self.type_info(old.ty));
            return self.problems.add(Problem::error(name.span, message).help("choose another name"));
        }
        let place = self.declare_global(declaration, None);
        self.initialise(place, declaration);
    }
}
