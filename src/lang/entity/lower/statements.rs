//! Statements: declarations, branches, loops, and leaving a routine.

use super::calls::ResultUse;
use super::members::Target;
use super::{Exits, Lowered, Lowering, This};
use crate::bytecode::{Arg, Conversion, Literal, Opcode, RoutineKind, Shape, Test, Type};
use crate::compile::Label;
use crate::lang::entity::tree::{Condition, Declaration, Expression, Form, Loop, Statement, StatementKind, TypeName};
use crate::lang::syntax::Token;

impl<'a> Lowering<'a> {
    pub(super) fn statements(&mut self, statements: &[Statement<'a>]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: &Statement<'a>) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Declare(declarations) => declarations.iter().for_each(|each| self.declare_local(each)),
            StatementKind::Block(statements) => self.scoped(|this| this.statements(statements)),
            StatementKind::If { arms, otherwise } => self.branches(arms, otherwise.as_deref()),
            StatementKind::Loop(repeated) => self.scoped(|this| this.repetition(repeated)),
            StatementKind::Foreach { ty, name, collection, body } => {
                self.step(span, |this| this.foreach(*ty, *name, collection, body));
            }
            StatementKind::With { target, body } => self.step(span, |this| this.with(target, body)),
            StatementKind::Assign { target, operator, value } => {
                self.step(span, |this| this.assign(target, *operator, value))
            }
            StatementKind::Evaluate(expression) => self.step(span, |this| this.call_statement(expression)),
            StatementKind::Break => self.step(span, |this| this.exit("break", |exits| exits.end)),
            StatementKind::Continue => self.step(span, |this| this.exit("continue", |exits| exits.next)),
            StatementKind::Return(value) => self.step(span, |this| this.leave(value.as_ref())),
            StatementKind::Reply(value) => self.step(span, |this| this.reply(value.as_ref())),
        }
    }

    /// Gives a variable its first value, as a step of its own.
    pub(super) fn initialise(&mut self, place: Arg, declaration: &Declaration<'a>) {
        self.step(declaration.span, |this| match &declaration.value {
            Some(value) => this.assign_variable(place, None, value),
            None => {
                let default = this.default_of(place.ty());
                this.store(place, default)
            }
        });
    }

    /// Tells the code that follows, and the debugger, which slot holds `this`.
    pub(super) fn name_this(&mut self, this: This) {
        self.builder.name_slot(this.entity, "this", self.type_info(this.entity.ty()));
        self.body.this = Some(this);
    }

    /// Loops over an array that nothing else can reach. `each` is given the element, on the stack.
    pub(super) fn walk(&mut self, array: Arg, each: impl FnOnce(&mut Self, Arg, Exits) -> Lowered<()>) -> Lowered<()> {
        let (array, index) = (self.hold(array, true), self.stash(Arg::int(-1)));
        let size = self.builder.compute(Opcode::Size, Type::INT, [array.into()]);
        let (size, exits) = (self.stash(size), self.exits());
        self.builder.jump(exits.next);
        let top = self.builder.here();
        let element = self.builder.load_element(array, index);
        each(self, element, exits)?;
        self.builder.bind(exits.next);
        self.builder.emit(Opcode::Sum, [index.into(), index.into(), Arg::int(1).into()]);
        let more = self.builder.compare(Test::LT, Type::INT, index, size);
        self.builder.jump_if(more, true, top);
        self.builder.bind(exits.end);
        Ok(())
    }

    fn declare_local(&mut self, declaration: &Declaration<'a>) {
        let ty = self.resolve(declaration.ty);
        let slot = self.builder.temporary(ty);
        self.initialise(slot, declaration);
        self.name_local(declaration.name, slot, declaration.constant);
    }

    fn call_statement(&mut self, expression: &Expression<'a>) -> Lowered<()> {
        if !matches!(expression.form, Form::Call(..) | Form::Send(..)) {
            self.value(expression)?;
            return Err(self.error("this value is not used").help("assign it, or `print` it"));
        }
        self.outcome(expression, ResultUse::Dropped).map(drop)
    }

    fn test(&mut self, condition: &Condition<'a>, when: bool, target: Label) {
        self.step(condition.span, |this| {
            match this.known(&condition.test) {
                Some(known) if known.truth() == when => this.builder.jump(target),
                Some(_) => this.builder.emit(Opcode::Noop, []),
                None => this.jump_if(&condition.test, when, target)?,
            }
            Ok(())
        });
    }

    fn branches(&mut self, arms: &[(Condition<'a>, Statement<'a>)], otherwise: Option<&Statement<'a>>) {
        let end = self.builder.label();
        for (position, (condition, body)) in arms.iter().enumerate() {
            let next = self.builder.label();
            self.test(condition, false, next);
            self.scoped(|this| this.statement(body));
            if (position + 1 < arms.len() || otherwise.is_some()) && !leaves(body) {
                self.builder.jump(end);
            }
            self.builder.bind(next);
        }
        otherwise.into_iter().for_each(|body| self.scoped(|this| this.statement(body)));
        self.builder.bind(end);
    }

    fn exits(&mut self) -> Exits {
        Exits { next: self.builder.label(), end: self.builder.label() }
    }

    /// Lowers a loop's body. The code after it has the span of the loop again.
    fn repeated(&mut self, body: &Statement<'a>, exits: Exits) {
        self.body.loops.push(exits);
        self.at(body.span, |this| this.scoped(|this| this.statement(body)));
        self.body.loops.pop();
    }

    /// The test is emitted before the body and after it, so that each pass ends in one branch.
    fn repetition(&mut self, repeated: &Loop<'a>) {
        let exits = self.exits();
        self.statements(repeated.start.as_slice());
        if repeated.tests_first {
            self.test(&repeated.condition, false, exits.end);
        }
        let top = self.builder.here();
        self.repeated(&repeated.body, exits);
        self.builder.bind(exits.next);
        self.statements(repeated.step.as_slice());
        self.test(&repeated.condition, true, top);
        self.builder.bind(exits.end);
    }

    fn foreach(&mut self, ty: TypeName, name: Token<'a>, source: &Expression<'a>, body: &Statement<'a>) -> Lowered<()> {
        let (ty, collection) = (self.resolve(ty), self.collection(source)?);
        let values = self.builder.builtin("values", &[collection], Type { shape: Shape::Array, ..collection.ty() });
        let variable = self.builder.temporary(ty);
        self.walk(values, |this, element, exits| {
            this.store(variable, element)?;
            this.scoped(|this| {
                this.name_local(name, variable, false);
                this.repeated(body, exits);
            });
            // Each pass ends at the head, as those of other loops do.
            this.builder.statement(this.span);
            Ok(())
        })
    }

    fn with(&mut self, target: &Expression<'a>, body: &Statement<'a>) -> Lowered<()> {
        let (target, outer) = (self.target(target)?, self.body.this);
        let caller = outer.map_or(Arg::Literal(Literal::This), |outer| outer.entity);
        let sender = self.builder.temporary(caller.ty());
        self.builder.store(sender, caller);
        let other = self.stash(Arg::Literal(Literal::Other));
        let slot = self.builder.temporary(target.ty());
        let visit = |this: &mut Self, entity: Arg, exits: Exits| {
            this.builder.store(slot.with(entity.ty(), Conversion::Checked), entity);
            this.builder.jump_if(slot, false, exits.next);
            this.builder.emit(Opcode::Enter, [slot.into(), sender.into()]);
            this.scoped(|this| {
                this.builder.name_slot(sender, "other", this.type_info(sender.ty()));
                this.name_this(This { other: sender, ..This::new(slot, false) });
                this.repeated(body, exits);
            });
            Ok(())
        };
        match target {
            Target::One(entity, _) => {
                let end = self.builder.label();
                visit(self, entity, Exits { next: end, end })?;
                self.builder.bind(end);
            }
            Target::Group(group, _) => self.walk(group, visit)?,
        }
        self.builder.emit(Opcode::Enter, [sender.into(), other.into()]);
        self.body.this = outer;
        Ok(())
    }

    fn exit(&mut self, word: &str, way: fn(Exits) -> Label) -> Lowered<()> {
        let exits = *self.body.loops.last().ok_or_else(|| self.error(format!("this `{word}` is in no loop")))?;
        self.builder.jump(way(exits));
        Ok(())
    }

    fn result_type(&mut self) -> Lowered<Type> {
        let routine = self.builder.routine();
        let (result, name) = (routine.result, routine.name.clone());
        result.ok_or_else(|| self.error(format!("`{name}` has no result, so it cannot give a value")))
    }

    fn leave(&mut self, value: Option<&Expression<'a>>) -> Lowered<()> {
        if self.body.is_input {
            return Err(self
                .error("there is nothing to return from at the prompt")
                .help("`finish` runs to the return"));
        }
        let result = match value {
            Some(value) => self.result_type().and_then(|ty| self.value_as(value, ty))?,
            None => self.body.answer.unwrap_or(Arg::NONE),
        };
        self.builder.leave(result);
        Ok(())
    }

    fn reply(&mut self, value: Option<&Expression<'a>>) -> Lowered<()> {
        let routine = self.builder.routine();
        let is_handler = routine.kind != RoutineKind::Function && !self.body.is_input;
        match value {
            Some(value) => {
                let ty = self.result_type()?;
                let answer = *self.body.answer.get_or_insert_with(|| self.builder.temporary(ty));
                self.assign_variable(answer, None, value)?;
            }
            None if routine.result.is_some() => {
                let name = routine.name.clone();
                return Err(self
                    .error(format!("`{name}` has a result, so `reply` needs a value"))
                    .help("as in `reply 1`"));
            }
            None if !is_handler => {
                return Err(self.error("only a method has a sender to reply to").help("to leave a function, `return`"));
            }
            None if !self.idles => self.builder.emit(Opcode::Noop, []),
            None => {}
        }
        if is_handler {
            self.release_sender();
        }
        Ok(())
    }

    /// From here on, an `idle` does not hold up the caller.
    pub(super) fn release_sender(&mut self) {
        if self.idles {
            self.builder.emit(Opcode::Reply, [self.body.answer.unwrap_or(Arg::NONE).into()]);
        }
    }
}

/// Whether its last instruction is a jump or a return.
fn leaves(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Block(statements) => statements.last().is_some_and(leaves),
        kind => matches!(kind, StatementKind::Break | StatementKind::Continue | StatementKind::Return(_)),
    }
}
