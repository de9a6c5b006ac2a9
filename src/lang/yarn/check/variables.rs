//! Variables: declared, implied by their uses, smart, or known to the running program.

use super::{Checker, Symbols, Term, Ty};
use crate::bytecode::{Constant, Global, RoutineKind, Type};
use crate::compile::{Context, place};
use crate::lang::yarn::release::{Release, old_refusal, refusal};
use crate::lang::yarn::runtime::once_name;
use crate::lang::yarn::tree::{Declaration, Expression, Form, Operator, Slice};
use crate::source::{Problem, Span};
use crate::vm::LinkedRoutine;

#[derive(Clone, Copy)]
pub struct Variable<'a> {
    pub origin: Origin<'a>,
    /// After checking, it is None only for a variable that the game added at run time.
    pub ty: Option<Ty>,
    pub(super) term: Term,
    /// Its declaration, or else its first use.
    span: Span,
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Implied,
    /// With its first value.
    Declared(&'a Expression<'a>),
    Smart(&'a Expression<'a>),
    Running(&'a Global),
    RunningSmart(&'a LinkedRoutine),
}

/// The name of the hidden global that tells the prompt which enum a smart variable has.
pub fn smart_type_holder(variable: &str) -> String {
    format!("(type of {variable})")
}

impl Symbols<'_> {
    /// What a variable that is not smart holds at first.
    pub fn first_value(&self, variable: &Variable) -> Constant {
        let first = match (variable.origin, variable.ty) {
            (Origin::Declared(value), _) => self.constant(value),
            (_, Some(Ty::Enum(index))) => self.enums[index].cases.values().next().cloned(),
            _ => None,
        };
        first.unwrap_or(Constant::Default)
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn declare(&mut self, declarations: &'a [Declaration<'a>]) {
        let mut values = Vec::new();
        for Declaration { variable: name, value, type_name } in declarations {
            let origin = if value.is_constant() { Origin::Declared(value) } else { Origin::Smart(value) };
            let term = match (self.symbols.variables.get(name.text).copied().or_else(|| self.running(*name)), origin) {
                (None, _) => self.solver.fresh(),
                // The prompt may declare a stored variable again, or a smart one that it declared itself.
                (Some(Variable { origin: Origin::Running(_), term, .. }), Origin::Declared(_)) => term,
                (Some(Variable { origin: Origin::RunningSmart(old), term, .. }), Origin::Smart(_)) if old.unit > 0 => {
                    term
                }
                (Some(old), _) => {
                    let at = if self.context.is_some() {
                        String::new()
                    } else {
                        format!(", at {}", place(self.files, old.span))
                    };
                    self.problems.error(name.span, format!("`{}` is declared already{at}", name.text));
                    continue;
                }
            };
            self.symbols.variables.insert(name.text, Variable { origin, ty: None, term, span: name.span });
            if let Some(ty) = type_name.and_then(|name| self.written_type(name)) {
                self.agree(term, name.span, Term::Known(ty));
            }
            values.push((value, term));
        }
        // Constants first, so that a clash is blamed on the use and not on the declaration.
        values.sort_by_key(|(value, _)| !value.is_constant());
        for (value, term) in values {
            let found = self.expression(value);
            self.agree(found, value.span, term);
        }
        self.check_smart_variables();
    }

    fn written_type(&mut self, name: Slice) -> Option<Ty> {
        let ty = Ty::named(name.text).or(self.symbols.enums.get_index_of(name.text).map(Ty::Enum));
        if ty.is_none() {
            let problem = Problem::error(name.span, format!("there is no type `{}`", name.text));
            self.problems.add(problem.help("write `number`, `string`, `bool` or the name of an enum"));
        }
        ty
    }

    pub(super) fn variable(&mut self, name: Slice<'a>, is_written: bool) -> Variable<'a> {
        if let Some(&known) = self.symbols.variables.get(name.text) {
            return known;
        }
        let variable = self.running(name).unwrap_or_else(|| {
            if let Some(context) = self.context.filter(|_| !is_written || !name.text.starts_with('$')) {
                self.problems.add(self.unknown(name, context));
            }
            Variable { origin: Origin::Implied, ty: None, term: self.solver.fresh(), span: name.span }
        });
        self.symbols.variables.insert(name.text, variable);
        variable
    }

    fn unknown(&self, name: Slice, context: &Context) -> Problem {
        if !name.text.starts_with('$') {
            return Problem::error(name.span, "the story does not count these visits")
                .help("it counts a node that it names in `visited`, or that has the header `tracking: always`");
        }
        let smart = context.image.routines.iter().map(|routine| routine.name.as_str());
        let help = self.near(name.text, context.global_names().chain(smart).filter(|name| name.starts_with('$')));
        Problem::error(name.span, format!("there is no variable `{}`", name.text)).maybe_help(help)
    }

    fn running(&mut self, name: Slice) -> Option<Variable<'a>> {
        let context = self.context?;
        let routine = context.image.routine_named(name.text).map(|routine| context.image.routine(routine));
        let (origin, held, holder) = match routine.filter(|_| context.alias(name.text).is_none()) {
            Some(smart @ LinkedRoutine { kind: RoutineKind::Computed, result, .. }) => (
                Origin::RunningSmart(smart),
                result.unwrap_or(Type::VAR),
                context.global(&smart_type_holder(name.text)),
            ),
            _ => {
                let flag = || context.image.globals.iter().find(|each| once_name(each).as_deref() == Some(name.text));
                context
                    .global(name.text)
                    .or_else(flag)
                    .map(|global| (Origin::Running(global), global.ty, Some(global)))?
            }
        };
        let named = holder.and_then(|holder| self.symbols.enums.get_index_of(&*holder.type_name)).map(Ty::Enum);
        let term = named.or(Ty::of_scalar(held.scalar)).map_or_else(|| self.solver.fresh(), Term::Known);
        Some(Variable { origin, ty: None, term, span: name.span })
    }

    pub(super) fn assignment(&mut self, name: Slice<'a>, operator: Option<Operator>, value: &'a Expression<'a>) {
        if matches!(operator, None | Some(Operator::Add)) {
            self.warn_of_two_untyped(name.text, value);
        }
        let found = operator.is_none().then(|| self.expression(value));
        let Variable { origin, term, .. } = self.variable(name, operator.is_none());
        if let Origin::Smart(_) | Origin::RunningSmart(_) = origin {
            let problem =
                Problem::error(name.span, format!("`{}` is a smart variable, so it cannot be set", name.text));
            return self.problems.add(problem.help("set what it is worked out from, or declare it with a plain value"));
        }
        if let Some(operator) = operator {
            self.operation(operator, term, name.span, value);
        } else if let Some(Err((found, wanted))) = found.map(|found| self.solver.unify(found, term)) {
            let message = format!(
                "`{}` is {}, so it cannot be set to {}",
                name.text,
                self.describe(wanted),
                self.describe(found)
            );
            self.problems.add(Problem::error(value.span, message).maybe_help(self.type_origin(name.text)));
        }
    }

    /// Release 2 infers types in one pass from the top, so of two variables that are combined, one must have a type
    /// already.
    pub(super) fn warn_of_two_untyped(&mut self, left: &str, right: &Expression) {
        let is_new = |name| !self.symbols.variables.contains_key(name);
        if self.release == Release::Two && matches!(right.form, Form::Variable(name) if is_new(name) && is_new(left)) {
            let what = format!("this first use of both `{left}` and `{}`", self.source(right.span));
            self.problems.add(old_refusal(right.span, what, "give one of them a `<<declare>>`"));
        }
    }

    /// Where to look for the reason that a variable has its type.
    pub(super) fn type_origin(&self, name: &str) -> Option<String> {
        let variable = self.symbols.variables.get(name).filter(|_| self.context.is_none())?;
        let how = if let Origin::Implied = variable.origin {
            "has one type throughout, and is first used"
        } else {
            "is declared"
        };
        Some(format!("`{name}` {how} at {}", place(self.files, variable.span)))
    }

    /// A value in the host file gives its type to a variable whose uses do not.
    pub(super) fn take_types_from_host(&mut self) {
        for (name, datum) in &self.game.variables {
            let name = format!("${}", name.trim_start_matches('$'));
            match (self.symbols.variables.get(&*name), Ty::of_datum(datum)) {
                (Some(Variable { origin: Origin::Smart(_), span, .. }), _) => {
                    self.problems.error(*span, format!("the host file sets `{name}`, which is a smart variable"));
                }
                // The host file's reader reports a clash, with its own line.
                (Some(&Variable { term, span, .. }), Some(ty)) if self.solver.known(term).is_none() => {
                    self.agree(term, span, Term::Known(ty));
                    let what = format!("`{name}`: only the host file tells its type");
                    self.problems.add(refusal(span, what, "give it a `<<declare>>`"));
                }
                _ => {}
            }
        }
    }

    pub(super) fn resolve_variables(&mut self) {
        // Any other error may be what hides a type.
        let is_sound = !self.problems.has_errors();
        for (name, variable) in &mut self.symbols.variables {
            variable.ty = self.solver.known(variable.term);
            if variable.ty.is_none() && is_sound && !matches!(variable.origin, Origin::Running(_)) {
                let help = match variable.origin {
                    Origin::Smart(_) => "end its declaration with `as number`, `as string` or `as bool`".into(),
                    _ => format!("declare it, as in `<<declare {name} = 0>>`"),
                };
                self.problems
                    .add(Problem::error(variable.span, format!("nothing tells the type of `{name}`")).help(help));
            }
        }
    }
}
