//! Lifting the calls that the host file answers.

use rustc_hash::FxHashMap;

use super::{Ends, Lifted, Lifter, Path};
use crate::bytecode::{Opcode, Type};
use crate::host::{Compiled, Handler, Quoted, Reply};
use crate::story::model::{Domain, Expr, Exprs, Kind, Loc, Statement};
use crate::vm::{Datum, Operation, Pc, Value};

/// An expression with its type, for which the host file's code is compiled.
type Argument = (Expr, Type);

impl Lifter<'_> {
    pub(super) fn game_call(
        &mut self,
        path: &mut Path,
        name: &str,
        given: &[Expr],
        wanted: Option<Type>,
    ) -> Lifted<Ends> {
        let (pc, ty) = (path.pc, wanted.unwrap_or(Type::VAR));
        let open = |lifter: &mut Self, at| match wanted {
            Some(ty) => lifter.answer(at, pc, (name, given), ty, Domain::Any, true),
            None => (at, Exprs::NULL),
        };
        let Some((index, function)) = self.game.hosted(name).map(|(index, function)| (index, function.clone())) else {
            return Ok(vec![open(self, path.at)]);
        };
        let arguments: Vec<_> = given.iter().map(|&expr| (expr, self.model.exprs.facts(expr).ty)).collect();
        if matches!(function.reply, Reply::Store(_)) {
            self.spill_readers(path, |_, variable| variable.kind.lasts());
        }
        let Some((at, arguments)) = self.effects(path, path.at, &function.handler, arguments)? else {
            return Ok(Vec::new());
        };
        let ends = match &function.reply {
            Reply::Each(values) if values.len() > 1 => self.each(at, index, name, values)?,
            &Reply::Store(table) => self.store_entry(at, table, given)?,
            _ if wanted.is_none() => vec![(at, Exprs::NULL)],
            Reply::Any(values) if values.len() > 1 => {
                let values = values.iter().filter_map(|value| self.calculator.adopt(value, ty).ok()?).collect();
                vec![self.answer(at, pc, (name, given), ty, Domain::Listed(values), false)]
            }
            Reply::Each(values) | Reply::Any(values) => vec![(at, self.datum(&values[0]))],
            Reply::Ask => vec![open(self, at)],
            Reply::Eval(code) => {
                self.look(at, |lifter| lifter.host_code(at, pc, &function.handler, code, true, &arguments))?
            }
            &Reply::Entry(table) => {
                let entries = self.entries(at, table, given.first().copied().unwrap_or(Exprs::NULL))?;
                entries.into_iter().map(|(at, var)| (at, var.map_or(Exprs::UNKNOWN, |var| self.load(var)))).collect()
            }
        };
        Ok(ends.into_iter().map(|(at, result)| (at, self.apply(Operation::Adopt(ty), &[result]))).collect())
    }

    /// A call whose result the route gives. Within the host file's own code no route can, so the result is unknown.
    pub(super) fn answer(
        &mut self,
        at: Loc,
        pc: Pc,
        call: (&str, &[Expr]),
        ty: Type,
        domain: Domain,
        is_open: bool,
    ) -> (Loc, Expr) {
        if self.host.depth > 0 {
            self.model.has_hidden_choices = true;
            return (at, Exprs::UNKNOWN);
        }
        let spell =
            |&expr: &Expr| self.model.exprs.constant(expr).map_or("…".into(), |it| self.calculator.vm().literal(it));
        let name = format!("{}({})", call.0, call.1.iter().map(spell).collect::<Vec<_>>().join(", "));
        let var = self.add_variable(name, Kind::Answer, ty, None);
        self.model.variables[var as usize].is_open = is_open;
        (self.ask(at, var, domain, Some(pc)), self.load(var))
    }

    pub(super) fn datum(&mut self, datum: &Datum) -> Expr {
        self.calculator.adopt(datum, Type::VAR).ok().flatten().map_or(Exprs::UNKNOWN, |value| self.constant(value))
    }

    /// A function with a list of answers: each call takes the next, and the last one repeats.
    fn each(&mut self, at: Loc, function: usize, name: &str, values: &[Datum]) -> Lifted<Ends> {
        let position = |calls: usize| Value::int(calls.min(values.len() - 1) as i32);
        if !self.host.counts.contains_key(&function) {
            let first = position(self.game.vm().call_count(function) as usize);
            let var = self.add_variable(format!("calls of {name}"), Kind::Lasting, Type::INT, Some(first));
            self.host.counts.insert(function, var);
        }
        let (var, positions) = (self.host.counts[&function], (0..values.len()).map(position).collect::<Vec<_>>());
        let held = self.load(var);
        let cases = self.cases(at, held, &positions)?.into_iter().zip(values).enumerate();
        let answer = |(calls, ((at, _), value))| {
            let next = self.constant(position(calls + 1));
            (self.assign(at, var, next), self.datum(value))
        };
        Ok(cases.map(answer).collect())
    }

    /// Branches on a table's key. The case with no variable is for any key that the program does not spell out.
    fn entries(&mut self, at: Loc, table: usize, key: Expr) -> Lifted<Vec<(Loc, Option<u32>)>> {
        let keys = self.texts_of(key);
        let cases = self.cases(at, key, &keys)?;
        let entry = |(at, key): (Loc, Option<Value>)| {
            let global = key.and_then(|key| self.game.entry(table, &self.calculator.vm().text(key)).ok());
            let var = global.map(|global| self.global(global));
            self.host.entries.extend(var.map(|var| (table, var)));
            (at, var)
        };
        Ok(cases.into_iter().map(entry).collect())
    }

    fn store_entry(&mut self, at: Loc, table: usize, given: &[Expr]) -> Lifted<Ends> {
        let (&[key, operator, value], mut ends) = (given, Vec::new()) else { return Ok(Vec::new()) };
        for (at, var) in self.entries(at, table, key)? {
            let Some(var) = var else {
                let next = self.location();
                self.host.unknown_key_writes.push((table, at, next));
                ends.push((next, Exprs::NULL));
                continue;
            };
            let (ty, old) = (self.model.variable(var).ty, self.load(var));
            let given = self.apply(Operation::Adopt(ty), &[value]);
            let new = match self.text(operator).as_deref() {
                Some("=") => given,
                Some("+") => self.apply(Operation::Arithmetic(Opcode::Sum, ty), &[old, given]),
                Some("-") => self.apply(Operation::Arithmetic(Opcode::Difference, ty), &[old, given]),
                _ => Exprs::UNKNOWN,
            };
            ends.push((self.assign(at, var, new), Exprs::NULL));
        }
        Ok(ends)
    }

    /// Lifts a `do`. Returns the location after it and one argument for each parameter, or None if it always fails.
    pub(super) fn effects(
        &mut self,
        path: &mut Path,
        mut at: Loc,
        handler: &Handler,
        given: Vec<Argument>,
    ) -> Lifted<Option<(Loc, Vec<Argument>)>> {
        if !handler.effects.is_empty() && at == path.at {
            self.spill_readers(path, |_, variable| variable.kind.lasts());
            at = path.at;
        }
        let mut arguments = Vec::new();
        for (index, (_, default)) in handler.params.iter().enumerate() {
            let missing = default.as_ref().map_or(Exprs::NULL, |default| self.datum(default));
            let (expr, ty) = given.get(index).copied().unwrap_or((missing, self.model.exprs.facts(missing).ty));
            // The arguments are evaluated first, so that the statements cannot change them.
            arguments.push((if handler.effects.is_empty() { expr } else { self.spill(&mut at, expr) }, ty));
        }
        for code in &handler.effects {
            let ends = self.host_code(at, path.pc, handler, code, false, &arguments)?;
            let Some((next, _)) = self.merge(ends) else { return Ok(None) };
            at = next;
        }
        Ok(Some((at, arguments)))
    }

    fn host_code(
        &mut self,
        at: Loc,
        pc: Pc,
        handler: &Handler,
        code: &Quoted,
        wants_value: bool,
        given: &[Argument],
    ) -> Lifted<Ends> {
        match self.game.compile_for(handler, code, wants_value, given.iter().map(|&(_, ty)| ty).collect()) {
            Ok((compiled, globals)) => {
                self.snippet(at, compiled, globals.iter().copied().zip(given.iter().map(|it| it.0)).collect())
            }
            Err(_) if given.iter().all(|&(expr, _)| self.model.exprs.constant(expr).is_some()) => {
                self.model.failures.push((pc, at));
                Ok(Vec::new())
            }
            Err(_) => {
                self.refuse(pc, &format!("the host file's `{}`, which does not compile for these values", handler.name))
            }
        }
    }

    /// Lifts code whose effects the game undoes. The model cannot undo, so the code must have none.
    pub(super) fn look(&mut self, at: Loc, code: impl FnOnce(&mut Self) -> Lifted<Ends>) -> Lifted<Ends> {
        let (first, ends) = (self.model.statements.len(), code(self)?);
        let mut written = self.model.statements[first..].iter().chain([self.model.at(at)]).flat_map(Statement::writes);
        match written.any(|&var| self.model.variable(var).kind.lasts()) {
            true => Err("nothing can be proved of an `eval` or a `when` that calls a function with effects".into()),
            false => Ok(ends),
        }
    }

    pub(super) fn snippet(&mut self, at: Loc, code: Compiled, aliases: FxHashMap<u32, Expr>) -> Lifted<Ends> {
        let Some(&routine) = self.game.vm().image().units[code.unit as usize].routines.first() else {
            return Ok(Vec::new());
        };
        self.host.depth += 1;
        let ends = self.inline(at, routine, &[], Some(aliases));
        self.host.depth -= 1;
        ends
    }
}
