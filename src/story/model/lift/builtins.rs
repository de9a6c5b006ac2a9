//! Calls of a language's library, by what each is declared to mean.

use super::menus::offered_by;
use super::routines::Instance;
use super::{Ends, Lifted, Lifter, Path};
use crate::bytecode::{Opcode, Role, RoutineKind, Test, Type};
use crate::story::model::{Domain, Expr, Exprs, Form, Group, Intent, Kind, Loc, Member, Var};
use crate::vm::{Builtin, Decoded, Meaning, Operation, Outcome, Ranking, Value};

impl Lifter<'_> {
    /// `wanted` is None if the result is not used.
    pub(super) fn function(
        &mut self,
        instance: &mut Instance,
        path: &mut Path,
        step: &Decoded,
        given: &[Expr],
        wanted: Option<Type>,
    ) -> Lifted<Ends> {
        let (vm, pc) = (self.game.vm(), path.pc);
        let name = vm.image().function_name(step.x).to_string();
        let Some(builtin) = vm.image().builtin(step.x).filter(|_| step.opcode != Opcode::CallGame) else {
            return self.game_call(path, &name, given, wanted);
        };
        let index = vm.semantics().builtins().iter().position(|each| each.name == builtin.name).unwrap_or(0);
        let ty = if step.base { Type::VAR } else { step.refs[0].ty };
        let (operation, first) = (Operation::Builtin(index as u32, ty), given.first().copied().unwrap_or(Exprs::NULL));
        let result = match builtin.meaning {
            Meaning::Unknown => return self.refuse(pc, &format!("a call of `{name}`")),
            Meaning::Line | Meaning::Label => {
                self.model.shown.extend(given.iter().skip(1).map(|&value| (pc, value)));
                Exprs::UNKNOWN
            }
            Meaning::Say(options_in) => {
                let (count, listed) = (self.text(first).map(|format| options_in(&format).len()), offered_by(vm, pc));
                match listed.map(|labels| labels.len()) {
                    Some(listed) if count != Some(listed) => {
                        return self.refuse(pc, "options that depend on a condition");
                    }
                    Some(0) => {}
                    listed => self.offer(path, listed.unwrap_or(1)),
                }
                self.constant(Value::int(0))
            }
            Meaning::Monotone { .. } => self.apply(operation, given),
            Meaning::Remainder if given.get(1).is_some_and(|&divisor| self.is_safe_divisor(divisor)) => {
                self.apply(operation, given)
            }
            Meaning::Pure | Meaning::Remainder | Meaning::Draw => {
                let call = self.apply(operation, given);
                let Some(at) = self.unless_it_fails(path.at, pc, call) else { return Ok(Vec::new()) };
                return Ok(vec![match builtin.meaning {
                    Meaning::Draw => self.answer(at, pc, (&name, given), ty, Domain::Draw(call), false),
                    _ => (at, call),
                }]);
            }
            Meaning::Command => return self.command(path, operation, given),
            Meaning::Pick { width, ranking } => return self.pick(instance, path, given, width, ranking(&vm.settings)),
            Meaning::Node => return self.named_node(instance, path, builtin, first),
            Meaning::Visits { counter, is_test } => return self.visits(path.at, first, counter, is_test),
            Meaning::Unwind { .. } => {
                for counter in self.waiting_counters(self.calls.len().saturating_sub(1)) {
                    self.spill_readers(path, |var, _| var == counter);
                    path.at = self.count_one(path.at, counter, Value::single(1.0));
                }
                Exprs::NULL
            }
        };
        Ok(vec![(path.at, result)])
    }

    /// The visit counters of the outermost `calls` nodes, which wait for a detour to return.
    pub(super) fn waiting_counters(&mut self, calls: usize) -> Vec<Var> {
        let (Some(counter), image) = (self.host.unwinds, self.game.vm().image()) else { return Vec::new() };
        let globals = self.calls[..calls].iter().filter_map(|&node| image.global(&counter(&image.routine(node).name)));
        let globals: Vec<_> = globals.filter(|&global| image.globals[global as usize].role == Role::Counter).collect();
        globals.into_iter().map(|global| self.global(global)).collect()
    }

    fn count_one(&mut self, at: Loc, counter: Var, one: Value) -> Loc {
        let (held, step) = (self.load(counter), self.constant(one));
        let more = self.apply(Operation::Arithmetic(Opcode::Sum, self.calculator.vm().type_of(one)), &[held, step]);
        self.assign(at, counter, more)
    }

    /// The names of the nodes that an expression may give. Empty for a constant, which needs no cases.
    fn node_names(&mut self, name: Expr, keep: impl Fn(&Self, &str) -> bool) -> Vec<Value> {
        let all = self.game.vm().image().node_names().take(if self.model.exprs.constant(name).is_some() {
            0
        } else {
            usize::MAX
        });
        let names: Vec<_> = all.filter(|node| keep(self, node)).map(String::from).collect();
        names.iter().map(|node| self.calculator.text(node)).collect()
    }

    fn visits(&mut self, at: Loc, node: Expr, counter: fn(&str) -> String, is_test: bool) -> Lifted<Ends> {
        let global = |lifter: &Self, node: &str| lifter.game.vm().image().global(&counter(node));
        let (names, zero) =
            (self.node_names(node, |lifter, node| global(lifter, node).is_some()), self.constant(Value::single(0.0)));
        let cases = self.cases(at, node, &names)?;
        let read = |(at, name): (Loc, Option<Value>)| {
            let found = name.filter(|name| name.is_str()).and_then(|name| global(self, self.calculator.vm().str(name)));
            let Some(var) = found.map(|global| self.global(global)) else {
                return (at, if is_test { Exprs::FALSE } else { zero });
            };
            let held = self.load(var);
            match self.model.variable(var).ty {
                _ if !is_test => (at, held),
                Type::SINGLE => (at, self.apply(Operation::Compare(Test::GT, Type::SINGLE), &[held, zero])),
                _ => (at, self.truth(held, Type::VAR)),
            }
        };
        Ok(cases.into_iter().map(read).collect())
    }

    fn named_node(&mut self, instance: &Instance, path: &mut Path, builtin: &Builtin, node: Expr) -> Lifted<Ends> {
        let (names, mut ends) = (self.node_names(node, |_, _| true), Vec::new());
        if self.host.functions_act {
            self.spill_readers(path, |_, variable| variable.kind.lasts());
        }
        for (at, name) in self.cases(path.at, node, &names)? {
            // A space stands for any name that no node has.
            let name = name.map_or(" ".into(), |name| self.calculator.vm().text(name));
            match self.game.outcome_for(builtin, &name) {
                Ok(Outcome::Transfer(node)) => _ = self.transfer(instance, at, path.pc, node)?,
                Ok(Outcome::Call(routine, _)) => {
                    if self.game.vm().image().routine(routine).kind == RoutineKind::Node {
                        self.before_detour(instance, path)?;
                    }
                    ends.extend(self.call(at, routine, &[], !names.is_empty())?)
                }
                Ok(Outcome::Value(value)) => ends.push((at, self.imported(value))),
                Ok(_) => return self.refuse(path.pc, &format!("a call of `{}`", builtin.name)),
                Err(_) => self.model.failures.push((path.pc, at)),
            }
        }
        Ok(ends)
    }

    /// Each candidate goes on by a path of its own.
    fn pick(
        &mut self,
        instance: &mut Instance,
        path: &mut Path,
        given: &[Expr],
        width: usize,
        ranking: Ranking,
    ) -> Lifted<Ends> {
        let mut members = Vec::new();
        for candidate in given.chunks_exact(width) {
            let counter = self.text(candidate[2]).and_then(|name| self.game.vm().image().global(&name));
            let (Some(complexity), Some(counter), None) =
                (self.model.exprs.constant(candidate[1]), counter, &instance.aliases)
            else {
                return self.refuse(path.pc, "this pick from a group");
            };
            let picks = ranking.by_picks.then(|| self.picks(counter));
            members.push(Member {
                passes: self.truth(candidate[0], Type::VAR),
                complexity: complexity.as_int(),
                picks,
            });
        }
        let (group, exprs) = (self.model.exprs.groups.len() as u32, &mut self.model.exprs);
        let arm = |(member, own): (u32, &Member)| {
            let ranks_first = exprs.add(Form::RanksFirst { group, member }, Type::BOOL);
            (exprs.join(false, [own.passes, ranks_first]), Intent::Pick(path.pc))
        };
        let mut arms: Vec<_> = (0..).zip(&members).map(arm).collect();
        let any = exprs.join(true, members.iter().map(|member| member.passes));
        arms.push((exprs.not(any), Intent::None));
        let reply = self.game.vm().image().decoded(path.pc).refs[0];
        for (index, at) in self.branch(path.at, arms, Vec::new()).into_iter().enumerate().rev() {
            let at = members
                .get(index)
                .and_then(|member| member.picks)
                .map_or(at, |picks| self.count_one(at, picks, Value::float(1.0)));
            let (mut way, picked) =
                (Path { at, ..path.clone() }, if index < members.len() { index as i32 } else { -1 });
            let picked = self.constant(Value::int(picked));
            self.write(instance, &mut way, &reply, picked)?;
            instance.paths.push(Path { pc: path.pc + 1, ..way });
        }
        self.model.exprs.groups.push(Group { members, ranking });
        Ok(Vec::new())
    }

    /// The count is kept as a float, since it must not wrap.
    fn picks(&mut self, counter: u32) -> Var {
        let var = self.global(counter);
        let variable = &mut self.model.variables[var as usize];
        if std::mem::replace(&mut variable.kind, Kind::Picks) != Kind::Picks {
            variable.initial = variable.initial.map(|count| Value::float(count.as_int().into()));
            variable.ty = Type::FLOAT;
        }
        var
    }
}
