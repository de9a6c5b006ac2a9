//! What a bare name means: a local, else a member of `this`, else a global.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::{Lowered, Lowering, MemberKind, This};
use crate::bytecode::{Arg, Constant, Global, Place, Role, Type};
use crate::lang::entity::constant::evaluate;
use crate::lang::entity::tree::{Expression, Known};
use crate::lang::syntax::Token;
use crate::source::Problem;

#[derive(Clone)]
pub enum Binding {
    Variable(Arg),
    /// A constant whose value is worked out as the program runs.
    Fixed(Arg),
    Known(Known),
}

pub enum Resolved {
    Bound(Binding),
    /// A property of this entity, which is not the running method's receiver.
    Member(This),
    /// The same if the entity turns out to have it, and else the global.
    Either(This, Binding),
    Script(u16),
}

/// The locals in view. Finding one costs the same however many there are.
#[derive(Default)]
pub struct Scopes<'a> {
    /// Outermost first, each with the depth of its scope.
    by_name: FxHashMap<&'a str, Vec<(usize, Binding)>>,
    /// The names of each scope within the routine's own.
    open: Vec<Vec<&'a str>>,
}

impl<'a> Scopes<'a> {
    /// Gives whether the name is new to the innermost scope.
    pub fn add(&mut self, name: &'a str, binding: Binding) -> bool {
        let (depth, shadowed) = (self.open.len(), self.by_name.entry(name).or_default());
        let new = shadowed.last().is_none_or(|(other, _)| *other < depth);
        shadowed.push((depth, binding));
        self.open.last_mut().into_iter().for_each(|names| names.push(name));
        new
    }

    fn get(&self, name: &str) -> Option<&Binding> {
        self.by_name.get(name)?.last().map(|(_, binding)| binding)
    }

    fn close(&mut self) {
        for name in self.open.pop().unwrap_or_default() {
            self.by_name.get_mut(name).and_then(Vec::pop);
        }
    }
}

impl Binding {
    pub fn new(place: Arg, constant: bool) -> Self {
        if constant { Self::Fixed(place) } else { Self::Variable(place) }
    }
}

pub fn defined_twice(name: Token) -> Problem {
    Problem::error(name.span, format!("`{}` is already defined", name.text)).help("give one of the two another name")
}

/// Adds a name to a table, unless it is there.
pub fn define<'a, T>(table: &mut FxHashMap<&'a str, T>, name: Token<'a>, meaning: T) -> Lowered<()> {
    let Entry::Vacant(entry) = table.entry(name.text) else { return Err(defined_twice(name)) };
    entry.insert(meaning);
    Ok(())
}

impl<'a> Lowering<'a> {
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.builder.open_scope();
        self.body.locals.open.push(Vec::new());
        let lowered = lower(self);
        self.body.locals.close();
        self.builder.close_scope();
        lowered
    }

    /// Brings a slot into view, for the code that follows and for the debugger.
    pub(super) fn name_local(&mut self, name: Token<'a>, slot: Arg, constant: bool) {
        self.builder.name_slot(slot, name.text, self.type_info(slot.ty()));
        if !self.body.locals.add(name.text, Binding::new(slot, constant)) {
            self.problems.add(defined_twice(name));
        }
    }

    pub(super) fn resolve_name(&mut self, name: Token<'a>) -> Lowered<Resolved> {
        if let Some(local) = self.body.locals.get(name.text) {
            return Ok(Resolved::Bound(local.clone()));
        }
        let this = self.body.this.filter(|this| self.may_have(this.script(), MemberKind::Property, name.text));
        Ok(match (this, self.global(name.text)) {
            (Some(this), _) if this.receives => {
                let link = self.link(this.script(), MemberKind::Property, name)?;
                let (_, index) = link.member().unwrap_or_default();
                Resolved::Bound(Binding::Variable(Arg::at(Place::Property(index), self.property_type(link))))
            }
            (Some(this), Some(global)) if this.script().is_none() => Resolved::Either(this, global),
            (Some(this), _) => Resolved::Member(this),
            (None, Some(global)) => Resolved::Bound(global),
            (None, None) => Resolved::Script(*self.scripts.get(name.text).ok_or_else(|| self.unknown(name))?),
        })
    }

    /// The value of an expression, if the compiler can work it out.
    pub(super) fn known(&self, expression: &Expression) -> Option<Known> {
        evaluate(expression, &|name| self.constant(name))
    }

    pub(super) fn constant(&self, name: &str) -> Option<Known> {
        let Binding::Known(known) = self.globals.get(name)? else { return None };
        let is_member = self.body.this.is_some_and(|this| self.may_have(this.script(), MemberKind::Property, name));
        (!is_member && self.body.locals.get(name).is_none()).then(|| known.clone())
    }

    /// A global that the code defines, or the running program has, or the host file sets.
    fn global(&mut self, name: &'a str) -> Option<Binding> {
        if let Some(binding) = self.globals.get(name) {
            return Some(binding.clone());
        }
        let global = match self.image {
            Some(image) => image.globals.get(image.global(name)? as usize)?.clone(),
            None => self.game.variables.iter().any(|(set, _)| set == name).then(|| Global::new(name, Type::VAR))?,
        };
        // A global is unset at times before the prompt declared it. A `var` must stay so, since it may really hold
        // `nothing`.
        let initial = if global.ty == Type::VAR { Constant::Unset } else { Constant::Default };
        let constant = global.role == Role::Constant;
        Some(Binding::new(self.builder.global(&Global { initial, ..global }, None), constant))
    }

    fn unknown(&self, name: Token) -> Problem {
        let text = name.text;
        let help = if self.functions.contains_key(text) {
            Some(format!("to call the function, write `{text}()`"))
        } else if let Some(&(script, _)) = self.owners(MemberKind::Property, text).first() {
            let script = &self.builder.unit.scripts[usize::from(script)].name;
            Some(format!("it is a property of `{script}`: say whose, as in `{script}.{text}`"))
        } else {
            let locals = self.body.locals.by_name.iter().filter(|(_, found)| !found.is_empty()).map(|(name, _)| name);
            let running = self.image.iter().flat_map(|image| &image.globals).map(|global| global.name.as_str());
            let own = self.body.this.iter().flat_map(|this| self.member_names(this.script(), MemberKind::Property));
            let named = locals.chain(self.globals.keys()).chain(self.scripts.keys()).copied();
            self.near(text, named.chain(running).chain(own))
        };
        Problem::error(name.span, format!("there is no variable `{text}` here")).maybe_help(help)
    }
}
