//! Turns checked statements and expressions into instructions, with the original's faults on request.

use super::functions::{Body, Function};
use super::overloads::{DISPATCH, EXPECT, common_type};
use super::tree::{Assigner, Literal, type_name};
use super::typed::{Action, Assignment, Node, Target, Typed};
use crate::bytecode::{self, Arg, Opcode, Type};
use crate::compile::Builder;
use crate::source::Span;

/// Where an operator whose target is an element stores.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ElementWrites {
    Indexed,
    /// In element 0, as the original's do.
    First,
    /// The same, but `=` goes by the last int of its statement, as in the published repair.
    LastInt,
}

pub struct Emitter {
    pub builder: Builder,
    element_writes: ElementWrites,
    /// What [`Node::Previous`] stands for. That is always the next thing to be evaluated.
    previous: Arg,
}

impl Emitter {
    pub fn new(builder: Builder, element_writes: ElementWrites) -> Self {
        Self { builder, element_writes, previous: Arg::NONE }
    }

    pub fn action(&mut self, action: &Action, span: Span) {
        self.builder.statement(span);
        match action {
            Action::Assign(assignment) => self.assign(assignment, span),
            &Action::Evaluate(Typed { node: Node::Step { ref target, opcode, .. }, .. }) => {
                self.step(target, opcode, Yields::Nothing, span);
            }
            Action::Evaluate(expression) => {
                let value = self.value(expression);
                self.builder.discard(value);
            }
        }
    }

    pub fn value(&mut self, typed: &Typed) -> Arg {
        let (ty, span) = (typed.scalar.one(), typed.span);
        match &typed.node {
            Node::Literal(Literal::Int(number)) => Arg::int(*number),
            Node::Literal(Literal::Float(number)) => Arg::Literal(bytecode::Literal::Single(*number)),
            Node::Literal(Literal::Bool(truth)) => Arg::bool(*truth),
            Node::Literal(Literal::Str(text)) => self.builder.text(text),
            Node::Read(target) => {
                let index = self.index(target);
                self.read(target, index)
            }
            Node::Length(array) => self.at(span).compute(Opcode::Size, Type::INT, [(*array).into()]),
            Node::Step { target, opcode, prefix } => {
                self.step(target, *opcode, if *prefix { Yields::New } else { Yields::Old }, span)
            }
            Node::Call(function, arguments) => self.call(function, arguments, ty, span),
            Node::Dispatch(function, arguments) => self.call_with_name(DISPATCH.name, arguments, function.name, typed),
            Node::Expect(value) => {
                self.call_with_name(EXPECT.name, std::slice::from_ref(value), type_name(typed.scalar), typed)
            }
            Node::Game(name, arguments) => {
                self.push_all(arguments);
                self.at(span).call(Opcode::CallGame, name, arguments.len(), ty)
            }
            Node::Chain(links) => {
                for link in links {
                    self.previous = self.value(link);
                }
                self.previous
            }
            Node::Previous => self.previous,
        }
    }

    fn at(&mut self, span: Span) -> &mut Builder {
        self.builder.at(span);
        &mut self.builder
    }

    fn assign(&mut self, assignment: &Assignment, span: Span) {
        let Assignment { target, how, value, .. } = assignment;
        let mut index = self.index(target);
        let is_faulty = *how != Assigner::Set && self.element_writes != ElementWrites::Indexed;
        // The original compiles the left side as a read, which takes the index off the stack.
        let stray_read = index.filter(|_| is_faulty).map(|written| {
            let by_last_int = *how == Assigner::Equals && self.element_writes == ElementWrites::LastInt;
            index = Some(if by_last_int { assignment.last_int } else { Arg::int(0) });
            let written = self.builder.push(written);
            self.read(target, Some(written))
        });
        if value.writes && !is_faulty {
            index = index.map(|index| self.builder.pin(index));
        }
        if let Assigner::Compound(_) = how {
            index = index.map(|index| self.builder.unstack(index));
            self.previous = self.read(target, index);
        }
        let value = self.value(value);
        self.write(target, index, value, span);
        stray_read.into_iter().for_each(|unused| self.builder.discard(unused));
    }

    fn step(&mut self, target: &Target, opcode: Opcode, yields: Yields, span: Span) -> Arg {
        let index = self.index(target).map(|index| self.builder.unstack(index));
        let mut old = self.read(target, index);
        if yields == Yields::Old {
            old = self.builder.stash(old);
        }
        let one = self.builder.convert(Arg::int(1), old.ty());
        let mut new = self.at(span).binary(opcode, old, one);
        if yields == Yields::New {
            new = self.builder.stash(new);
        }
        let written =
            index.map(|index| if self.element_writes == ElementWrites::Indexed { index } else { Arg::int(0) });
        self.write(target, written, new, span);
        if yields == Yields::Old { old } else { new }
    }

    fn index(&mut self, target: &Target) -> Option<Arg> {
        target.index.as_ref().map(|index| self.value(index))
    }

    fn read(&mut self, target: &Target, index: Option<Arg>) -> Arg {
        index.map_or(target.variable, |index| self.at(target.span).load_element(target.variable, index))
    }

    fn write(&mut self, target: &Target, index: Option<Arg>, value: Arg, span: Span) {
        match index {
            Some(index) => self.at(span).store_element(target.variable, index, value),
            None => self.at(span).store(target.variable, value),
        }
    }

    fn call(&mut self, function: &Function, arguments: &[Typed], result: Type, span: Span) -> Arg {
        match (function.body, arguments) {
            (Body::Unary(opcode), [operand]) => {
                let operand = self.value(operand);
                self.at(span).compute(opcode, result, [operand.into()])
            }
            (Body::Binary(opcode), [a, b]) => {
                let (a, b) = self.operands(a, b);
                self.at(span).binary(opcode, a, b)
            }
            (Body::Compare(test), [a, b]) => {
                let (a, b) = self.operands(a, b);
                self.at(span).compare(test, result, a, b)
            }
            _ => {
                self.push_all(arguments);
                self.at(span).call(Opcode::CallBuiltin, function.name, arguments.len(), result)
            }
        }
    }

    fn operands(&mut self, left: &Typed, right: &Typed) -> (Arg, Arg) {
        let ty = common_type([left.scalar, right.scalar]).one();
        let a = self.value(left);
        let a = self.at(left.span).convert(a, ty);
        let a = if right.writes { self.builder.pin(a) } else { a };
        let b = self.value(right);
        (a, self.at(right.span).convert(b, ty))
    }

    /// Calls a built-in of the compiler's own, which takes a name after its other arguments.
    fn call_with_name(&mut self, builtin: &str, arguments: &[Typed], name: &str, call: &Typed) -> Arg {
        self.push_all(arguments);
        let name = self.builder.text(name);
        self.at(call.span).push(name);
        self.builder.call(Opcode::CallBuiltin, builtin, arguments.len() + 1, call.scalar.one())
    }

    fn push_all(&mut self, arguments: &[Typed]) {
        for argument in arguments {
            let value = self.value(argument);
            self.at(argument.span).push(value);
        }
    }
}

/// Which value a `++` or a `--` gives.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Yields {
    Old,
    New,
    Nothing,
}
