//! Declarations. There are no scopes: every variable is a global, with its first value in the unit.

use indexmap::IndexMap;

use super::tree::{Contents, Declaration, Expression, ExpressionKind, Literal, type_name};
use crate::bytecode::{Arg, Constant, Global, Place, Role, Scalar, Shape, Type};
use crate::compile::{Builder, Context};
use crate::debuginfo::{Form, TypeInfo};
use crate::lang::syntax::{Parsed, Token};
use crate::source::{Problem, did_you_mean};

pub struct Variables<'a> {
    /// In the order of the unit's table, each under the name that the source uses.
    listed: IndexMap<String, Global>,
    /// The running program, at the prompt.
    context: Option<&'a Context<'a>>,
    pub allows_externals: bool,
    /// Whether a near name is worth looking for.
    pub suggests: bool,
}

impl<'a> Variables<'a> {
    pub fn new(context: Option<&'a Context<'a>>) -> Self {
        Self { listed: IndexMap::new(), context, allows_externals: context.is_some(), suggests: true }
    }

    pub fn find(&mut self, name: Token) -> Parsed<Arg> {
        if let Some((index, _, global)) = self.listed.get_full(name.text) {
            return Ok(Arg::at(Place::Global(index as u32), global.ty));
        }
        let global = self.running(name.text).ok_or_else(|| self.undeclared(name))?;
        Ok(self.list(name.text, global))
    }

    /// Even a faulty declaration makes its name known, so that its uses raise no more errors.
    pub fn declare(&mut self, declaration: &Declaration) -> Parsed<Arg> {
        let Declaration { scalar, name, ref contents } = *declaration;
        let (shape, initial) = match contents {
            Contents::Default | Contents::Value(_) => (Shape::One, Ok(Constant::Default)),
            Contents::Length(length) => (Shape::Fixed, Ok(Constant::Filled(*length))),
            Contents::Items(items) => {
                let items = items.iter().map(|item| constant(item, scalar));
                (Shape::Fixed, items.collect::<Parsed<_>>().map(Constant::List))
            }
        };
        let global = Global::new(name.text, Type { shape, scalar });
        let global = Global { initial: initial.clone().unwrap_or(Constant::Default), ..global };
        // At the prompt, a declaration may be typed again: the head of a loop, say.
        let same = |known: Global| known.ty == global.ty && (shape == Shape::One || known.initial == global.initial);
        let known = self.listed.get(name.text).cloned().or_else(|| self.running(name.text));
        if known.is_some_and(|known| self.context.is_none() || !same(known)) {
            return Err(Problem::error(name.span, format!("`{}` is already declared", name.text))
                .help("there are no scopes, even in a `for`: assign to it, or pick another name"));
        }
        let variable = self.list(name.text, global);
        let external = |rule: &str| Problem::error(name.span, format!("`{}` is external, so {rule}", name.text));
        match contents {
            _ if !name.text.starts_with("$$") => initial.map(|_| variable),
            _ if !self.allows_externals => Err(external("it is declared only in `#INIT`")),
            Contents::Value(_) | Contents::Items(_) => {
                Err(external("it is declared with no value").help("the game supplies it, or a host file"))
            }
            _ => Ok(variable),
        }
    }

    /// An int that the compiler keeps for itself.
    pub fn hidden(&mut self, name: &str) -> Arg {
        self.list(name, Global { role: Role::Hidden, ..Global::new(name, Type::INT) })
    }

    pub fn finish(self, builder: &mut Builder) {
        for global in self.listed.values() {
            let form = match &global.initial {
                Constant::Filled(length) => Form::Array(Some(*length)),
                Constant::List(items) => Form::Array(Some(items.len() as u32)),
                _ => Form::One,
            };
            let is_shown = global.role != Role::Hidden && global.initial != Constant::Unset;
            builder.global(global, is_shown.then(|| TypeInfo { name: type_name(global.ty.scalar).into(), form }));
        }
    }

    fn list(&mut self, name: &str, global: Global) -> Arg {
        let ty = global.ty;
        Arg::at(Place::Global(self.listed.insert_full(name.into(), global).0 as u32), ty)
    }

    /// A variable of the running program. One that an earlier prompt declared comes with its first
    /// value, since the user may have gone back to before that.
    fn running(&self, name: &str) -> Option<Global> {
        let context = self.context?;
        if let Some(alias) = context.alias(name).filter(|_| !name.starts_with("$$")) {
            return Some(Global { initial: Constant::Unset, ..alias.clone() });
        }
        let linked = &context.image.globals[context.image.global(name)? as usize];
        let mut declared = context.image.units.iter().flat_map(|linked| &linked.unit.globals);
        Some(declared.find(|global| global.name == name).unwrap_or(linked).clone())
    }

    fn undeclared(&self, name: Token) -> Problem {
        let running = self.context.into_iter().flat_map(Context::global_names);
        let known = self.listed.keys().map(String::as_str).chain(running);
        let near = self.suggests.then(|| did_you_mean(name.text, known)).flatten();
        Problem::error(name.span, format!("`{}` is not declared", name.text))
            .help(near.unwrap_or_else(|| format!("declare it above its first use: `declare(int, {})`", name.text)))
    }
}

fn constant(item: &Expression, scalar: Scalar) -> Parsed<Constant> {
    let ExpressionKind::Literal(literal) = item.kind else {
        return Err(Problem::error(item.span, "an array is declared with literals only")
            .help("write the element afterwards, with `set`"));
    };
    match literal {
        Literal::Int(number) if scalar == Scalar::Single => Ok(Constant::Single(number as f32)),
        _ if literal.scalar() != scalar => {
            let (found, wanted) = (type_name(literal.scalar()), type_name(scalar));
            Err(Problem::error(item.span, format!("an array of {wanted} cannot hold this {found}")))
        }
        Literal::Int(number) => Ok(Constant::Int(number)),
        Literal::Float(number) => Ok(Constant::Single(number)),
        Literal::Bool(truth) => Ok(Constant::Bool(truth)),
        Literal::Str(text) => Ok(Constant::Str(text.into())),
    }
}
