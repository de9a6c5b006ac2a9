//! The game around the story: what it starts, and what it writes in between.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lifted, Lifter, Scope};
use crate::bytecode::{Opcode, Role, Type};
use crate::host::Input;
use crate::story::model::{Domain, Expr, Exprs, Intent, Loc, Statement, Var};
use crate::vm::{Meaning, Pc, Value};

#[derive(Default)]
pub(super) struct Host {
    /// Whether calling a function of the game can change anything.
    pub functions_act: bool,
    /// Names the visit counter of a node. Set if a jump can count visits to the nodes that wait for a detour.
    pub unwinds: Option<fn(&str) -> String>,
    /// Whether options are added one by one as the code runs, for a later menu.
    pub gathers: bool,
    /// How many options each instruction has already offered in the VM.
    pub waiting: FxHashMap<Pc, i32>,
    /// For each conditional jump of base code, the condition under which it falls through. None if copies differ.
    pub tests: FxHashMap<Pc, Option<Expr>>,
    /// How many pieces of the host file's code are being followed.
    pub depth: usize,
    /// For each function with a list of answers, how often it has been called.
    pub counts: FxHashMap<usize, Var>,
    /// The variables that stand for entries of tables, each with its table.
    pub entries: IndexSet<(usize, Var)>,
    /// Writes to a table under an unknown key, each with the locations before and after it.
    pub unknown_key_writes: Vec<(usize, Loc, Loc)>,
    /// For each global that the program stores to, the constant texts that it is given.
    stored: FxHashMap<u32, Vec<String>>,
}

impl Lifter<'_> {
    pub(super) fn lift_game(&mut self, scope: Scope) -> Lifted<()> {
        self.scan_program();
        let starts = if scope.is_game { self.game.starts().to_vec() } else { Vec::new() };
        let (between, mut first) = ((!starts.is_empty()).then(|| self.location()), self.model.entry);
        let mut arms = Vec::new();
        // The conditions of the starts are lifted first, in case one needs statements of its own.
        let mut choice = between.unwrap_or_default();
        for name in &starts {
            let Some(node) = self.game.node(name) else { continue };
            arms.push((self.may_start(&mut choice, name)?, Intent::Start(node)));
            self.node_entry(node);
        }
        let writes_first = scope.writes_first();
        if let (Some(between), true) = (between, scope.is_unstarted) {
            self.put(first, Statement::Goto(between));
        } else {
            first = if writes_first { self.location() } else { first };
            self.resume(first)?;
        }
        self.drain()?;
        let writes = if scope.is_game { self.game_writes() } else { Vec::new() };
        if writes_first {
            let again = self.location();
            self.put(self.model.entry, Statement::Goto(again));
            let next = self.offer_writes(again, again, vec![(Exprs::TRUE, Intent::Free)], &writes, Vec::new());
            self.put(next[0], Statement::Goto(first));
        }
        if let Some(between) = between {
            self.put(self.model.end, Statement::Goto(between));
            let mut clears: Vec<_> = self.tested_offers.iter().copied().collect();
            clears.sort_unstable();
            for (at, (_, intent)) in
                self.offer_writes(choice, between, arms.clone(), &writes, clears).into_iter().zip(arms)
            {
                let entry = if let Intent::Start(node) = intent { self.node_entry(node) } else { continue };
                self.put(at, Statement::Goto(entry));
            }
            self.model.between = Some(choice);
        }
        for (table, at, next) in std::mem::take(&mut self.host.unknown_key_writes) {
            let entries: Vec<_> =
                self.host.entries.iter().filter(|entry| entry.0 == table).map(|entry| entry.1).collect();
            self.spend(entries.len())?;
            let last = entries.into_iter().fold(at, |at, var| self.assign(at, var, Exprs::UNKNOWN));
            self.put(last, Statement::Goto(next));
        }
        self.spend(0)
    }

    fn scan_program(&mut self) {
        let vm = self.game.vm();
        self.host.functions_act = self.game.setup.host.functions_act();
        vm.options().iter().for_each(|option| *self.host.waiting.entry(option.origin).or_default() += 1);
        for pc in self.game.program_code() {
            let meaning = vm.image().meaning(pc);
            if let Some(Meaning::Unwind { counter }) = meaning {
                self.host.unwinds = Some(counter);
            }
            self.host.gathers |=
                matches!(meaning, Some(Meaning::Say(_))) || vm.image().opcode(pc) == Opcode::PushOption;
            if let Some(global) = vm.image().stored_global(pc) {
                let source = if vm.image().decoded(pc).base { pc.saturating_sub(1) } else { pc };
                self.host.stored.entry(global).or_default().extend(vm.texts_in(source).map(String::from));
            }
        }
    }

    /// Some of the texts that an expression is likely to give.
    pub(super) fn texts_of(&mut self, expr: Expr) -> Vec<Value> {
        let mut texts = IndexSet::new();
        for var in self.model.exprs.variables(expr) {
            texts.extend(self.model.variable(var).initial.filter(|value| value.is_str()));
            texts.extend(self.model.variable(var).cases.iter().map(|case| case.0).filter(|value| value.is_str()));
            let stored = self
                .game
                .vm()
                .image()
                .global(&self.model.variable(var).name)
                .and_then(|global| self.host.stored.get(&global));
            texts.extend(stored.into_iter().flatten().map(|text| self.calculator.text(text)));
        }
        texts.into_iter().collect()
    }

    fn may_start(&mut self, at: &mut Loc, node: &str) -> Lifted<Expr> {
        let mut conditions = Vec::new();
        for code in self.game.start_conditions(node) {
            let ends = self.look(*at, |lifter| lifter.snippet(*at, code, FxHashMap::default()))?;
            let (next, value) = self.merge(ends).ok_or_else(|| format!("the `when` of `{node}` always fails"))?;
            *at = next;
            conditions.push(self.truth(value, Type::VAR));
        }
        Ok(self.model.exprs.join(false, conditions))
    }

    /// The variables that the game may write, each with its values if the host file lists them.
    fn game_writes(&mut self) -> Vec<(Var, Option<Vec<Value>>)> {
        let mut writes = indexmap::IndexMap::<Var, Option<Vec<Value>>>::new();
        for write in self.game.game_writes().collect::<Vec<_>>() {
            let Input::Set { name, value } = write else { continue };
            let (Ok(Input::Set { value, .. }), Ok(Some(global))) =
                (self.game.set_input(&name, value), self.game.target(&name))
            else {
                continue;
            };
            let var = self.global(global);
            let value = self.calculator.adopt(&value, self.model.variable(var).ty).ok().flatten();
            writes.entry(var).or_default().get_or_insert_default().extend(value);
        }
        let written: FxHashSet<_> = self.model.statements.iter().flat_map(Statement::writes).copied().collect();
        let mut globals: Vec<_> = self.globals.iter().map(|(&global, &var)| (global, var)).collect();
        globals.sort_unstable();
        for (global, var) in globals {
            let is_own = self.game.vm().image().globals[global as usize].role != Role::Variable
                || self.host.stored.contains_key(&global)
                || written.contains(&var);
            if !is_own && self.game.giver_of(global).is_none() && !writes.contains_key(&var) {
                let variable = &mut self.model.variables[var as usize];
                variable.is_open = true;
                writes.insert(
                    var,
                    (!variable.cases.is_empty()).then(|| variable.cases.iter().map(|case| case.0).collect()),
                );
            }
        }
        writes.into_iter().collect()
    }

    /// Puts at `at` a branch with `arms`, and with an arm for each write that leads to `back`. Returns the locations
    /// behind `arms`.
    fn offer_writes(
        &mut self,
        at: Loc,
        back: Loc,
        arms: Vec<(Expr, Intent)>,
        writes: &[(Var, Option<Vec<Value>>)],
        clears: Vec<Var>,
    ) -> Vec<Loc> {
        let count = arms.len();
        let mut next =
            self.branch(at, arms.into_iter().chain(writes.iter().map(|_| (Exprs::TRUE, Intent::Free))), clears);
        for (at, (var, values)) in next.split_off(count).into_iter().zip(writes) {
            let domain = values.clone().map_or(Domain::Any, Domain::Listed);
            self.put(at, Statement::Ask { var: *var, domain, pc: None, next: back });
        }
        next
    }
}
