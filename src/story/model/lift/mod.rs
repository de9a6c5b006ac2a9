//! From bytecode to a model, by symbolic execution.
//!
//! What is on the stack stays an expression until control flows together, so a guard reads as its condition did. Calls
//! are copied in, but for those that recurse or that would grow the model too much.

mod builtins;
mod commands;
mod game;
mod host;
mod instructions;
mod menus;
mod routines;

use rustc_hash::{FxHashMap, FxHashSet};

pub use menus::offered_by;

use super::{Arm, Cuts, Domain, Expr, Exprs, Form, Intent, Kind, Loc, Model, Statement, Var, Variable, cuts};
use crate::bytecode::{Constant, Role, Type};
use crate::host::Game;
use crate::vm::{Blueprint, Calculator, Operation, Pc, RoutineId, Value};
use menus::Offer;

/// Instructions followed, copies included. About a second's work.
const MOST_WORK: usize = 20_000_000;
const MOST_STATEMENTS: usize = 2_000_000;

/// Which part of a game a model covers.
#[derive(Clone, Copy, PartialEq)]
pub struct Scope {
    /// Conversations follow one another, and the game may write the variables that no script writes.
    pub is_game: bool,
    /// No conversation has begun, so the first may be any.
    pub is_unstarted: bool,
    /// Nothing has run, so the game may write its variables first.
    pub is_fresh: bool,
}

impl Scope {
    /// Whether the game may write its variables before a conversation that has been named.
    pub fn writes_first(self) -> bool {
        self.is_game && self.is_fresh && !self.is_unstarted
    }
}

/// An `Err` says what the model has no way to express.
type Lifted<T> = Result<T, String>;

/// The locations at which a piece of code ends, each with its result.
type Ends = Vec<(Loc, Expr)>;

struct Lifter<'a> {
    game: &'a mut Game,
    calculator: Calculator,
    model: Model,
    globals: FxHashMap<u32, Var>,
    /// For each instruction, those that can run just before it.
    predecessors: Vec<Vec<Pc>>,
    /// The routines being copied in, outermost first.
    calls: Vec<RoutineId>,
    routines: routines::Routines,
    /// For each instruction that adds options to a later menu, the variable that says whether it has.
    offered: FxHashMap<Pc, Var>,
    /// Those variables of `offered` that some menu has to test.
    tested_offers: FxHashSet<Var>,
    host: game::Host,
    work: usize,
}

/// One way through the code, as far as it has been followed.
#[derive(Clone, Default)]
struct Path {
    /// The location that its next statement goes in.
    at: Loc,
    pc: Pc,
    /// The frame's slots and stack, or base code's one stack.
    cells: Vec<Expr>,
    /// Base code has left unknown values below `cells`.
    has_more: bool,
    /// Where a block of dialogue goes back to.
    block: Option<Pc>,
    offers: Vec<Offer>,
}

impl Model {
    /// The model starts from the game's current state. This may add code to the game's image, and changes nothing else.
    pub fn of(game: &mut Game, scope: Scope) -> Result<Self, String> {
        if !game.language().tells_stories() {
            return Err(format!("nothing is proved of {} scripts", game.language().name()));
        }
        let blueprint = Blueprint::of(game.vm());
        let mut lifter = Lifter {
            calculator: blueprint.build(),
            game,
            model: Self {
                statements: vec![Statement::Stop, Statement::Stop],
                exprs: Exprs::new(),
                variables: Vec::new(),
                entry: 0,
                end: 1,
                between: None,
                instructions: Vec::new(),
                failures: Vec::new(),
                shown: Vec::new(),
                has_hidden_choices: false,
                blueprint,
            },
            globals: FxHashMap::default(),
            predecessors: Vec::new(),
            calls: Vec::new(),
            routines: routines::Routines::default(),
            offered: FxHashMap::default(),
            tested_offers: FxHashSet::default(),
            host: game::Host::default(),
            work: 0,
        };
        lifter.lift_game(scope)?;
        let Lifter { mut model, calculator, .. } = lifter;
        model.blueprint.learn(&calculator);
        cuts::find(&model.statements, &model.exprs, &mut model.variables);
        Ok(model)
    }
}

impl Lifter<'_> {
    fn spend(&mut self, work: usize) -> Lifted<()> {
        self.work += work;
        let fits = self.work <= MOST_WORK && self.model.statements.len() <= MOST_STATEMENTS;
        if fits { Ok(()) } else { Err("the story is too large to reason about".into()) }
    }

    fn refuse<T>(&self, pc: Pc, what: &str) -> Lifted<T> {
        Err(format!("nothing can be proved past {what}, at {}", self.game.place_text(pc)))
    }

    fn location(&mut self) -> Loc {
        self.model.statements.push(Statement::Stop);
        self.model.statements.len() as Loc - 1
    }

    fn put(&mut self, at: Loc, statement: Statement) {
        self.model.statements[at as usize] = statement;
    }

    /// Returns the location after the assignment.
    fn assign(&mut self, at: Loc, var: Var, value: Expr) -> Loc {
        let next = self.location();
        self.put(at, Statement::Assign { var, value, next });
        next
    }

    fn ask(&mut self, at: Loc, var: Var, domain: Domain, pc: Option<Pc>) -> Loc {
        let next = self.location();
        self.put(at, Statement::Ask { var, domain, pc, next });
        next
    }

    /// Returns the location behind each arm.
    fn branch(&mut self, at: Loc, arms: impl IntoIterator<Item = (Expr, Intent)>, clears: Vec<Var>) -> Vec<Loc> {
        let arms: Vec<_> =
            arms.into_iter().map(|(guard, intent)| Arm { guard, intent, next: self.location() }).collect();
        let next = arms.iter().map(|arm| arm.next).collect();
        self.put(at, Statement::Branch { arms, clears });
        next
    }

    /// Returns the locations for when the condition holds, and for when it does not.
    fn test(&mut self, at: Loc, condition: Expr) -> [Loc; 2] {
        let arms = [condition, self.model.exprs.not(condition)].map(|guard| (guard, Intent::None));
        let next = self.branch(at, arms, Vec::new());
        [next[0], next[1]]
    }

    /// Branches on which of some values an expression has. The last case is that it has none of them.
    fn cases(&mut self, at: Loc, expr: Expr, values: &[Value]) -> Lifted<Vec<(Loc, Option<Value>)>> {
        if let Some(value) = self.model.exprs.constant(expr) {
            return Ok(vec![(at, Some(value))]);
        }
        self.spend(values.len())?;
        let same = |&value: &Value| {
            let value = self.constant(value);
            self.apply(Operation::Same, &[expr, value])
        };
        let mut guards: Vec<_> = values.iter().map(same).collect();
        let any = self.model.exprs.join(true, guards.iter().copied());
        guards.push(self.model.exprs.not(any));
        let next = self.branch(at, guards.into_iter().map(|guard| (guard, Intent::None)), Vec::new());
        Ok(next.into_iter().zip(values.iter().copied().map(Some).chain([None])).collect())
    }

    /// Joins several ends into one location with one result. None if there are no ends.
    fn merge(&mut self, ends: Ends) -> Option<(Loc, Expr)> {
        let &(_, first) = ends.first()?;
        if ends.len() == 1 {
            return Some(ends[0]);
        }
        let is_same = self.model.exprs.constant(first).is_some() && ends.iter().all(|&(_, result)| result == first);
        let is_alike =
            ends.iter().all(|&(_, result)| self.model.exprs.facts(result).ty == self.model.exprs.facts(first).ty);
        let (held, join) =
            ((!is_same).then(|| self.temporary(if is_alike { first } else { Exprs::UNKNOWN })), self.location());
        for (at, result) in ends {
            let at = held.map_or(at, |var| self.assign(at, var, result));
            self.put(at, Statement::Goto(join));
        }
        Some((join, held.map_or(first, |var| self.load(var))))
    }

    fn add_variable(&mut self, name: String, kind: Kind, ty: Type, initial: Option<Value>) -> Var {
        let variable = Variable { name, kind, ty, initial, is_open: false, cases: Vec::new(), cuts: Cuts::default() };
        self.model.variables.push(variable);
        self.model.variables.len() as Var - 1
    }

    /// A new variable with the type of an expression.
    fn temporary(&mut self, like: Expr) -> Var {
        self.add_variable(String::new(), Kind::Temporary, self.model.exprs.facts(like).ty, None)
    }

    /// Evaluates an expression into a temporary, so that later writes cannot change it.
    fn spill(&mut self, at: &mut Loc, expr: Expr) -> Expr {
        if expr == Exprs::UNKNOWN || self.model.exprs.constant(expr).is_some() {
            return expr;
        }
        let var = self.temporary(expr);
        *at = self.assign(*at, var, expr);
        self.load(var)
    }

    /// Spills each expression that the path holds, if it reads a variable that `changes`.
    fn spill_readers(&mut self, path: &mut Path, changes: impl Fn(Var, &Variable) -> bool) {
        for held in path.cells.iter_mut().chain(path.offers.iter_mut().map(|offer| &mut offer.available)) {
            if self.model.exprs.variables(*held).into_iter().any(|var| changes(var, self.model.variable(var))) {
                *held = self.spill(&mut path.at, *held);
            }
        }
    }

    fn global(&mut self, global: u32) -> Var {
        if let Some(&known) = self.globals.get(&global) {
            return known;
        }
        let (own, held) =
            (self.game.vm().image().globals[global as usize].clone(), self.game.vm().globals()[global as usize]);
        // A global that only the host file's code uses gets its first value when that code first runs.
        let initial = self
            .import(held)
            .filter(|&value| value != Value::NULL || own.initial == Constant::Unset || own.role == Role::Counter);
        let is_once = own.role == Role::Hidden && self.game.prompt_name(global).is_some();
        let var = self.add_variable(own.name, if is_once { Kind::Once } else { Kind::Lasting }, own.ty, initial);
        for (case, held) in self.game.cases_of(global) {
            let value = self.calculator.adopt(&held, own.ty).ok().flatten();
            self.model.variables[var as usize]
                .cases
                .extend(value.map(|value| (value, format!("{}.{case}", own.type_name))));
        }
        self.globals.insert(global, var);
        var
    }

    /// A value of the game's VM as one of the model.
    fn import(&mut self, value: Value) -> Option<Value> {
        match value.is_str() {
            true => Some(self.calculator.text(self.game.vm().str(value))),
            false => value.handle().is_none().then_some(value),
        }
    }

    fn imported(&mut self, value: Value) -> Expr {
        self.import(value).map_or(Exprs::UNKNOWN, |value| self.constant(value))
    }

    fn constant(&mut self, value: Value) -> Expr {
        self.model.exprs.add(Form::Constant(value), self.calculator.vm().type_of(value))
    }

    fn text(&self, expr: Expr) -> Option<String> {
        self.model.exprs.constant(expr).filter(|value| value.is_str()).map(|text| self.calculator.vm().text(text))
    }

    fn load(&mut self, var: Var) -> Expr {
        let Variable { ty, kind, .. } = *self.model.variable(var);
        self.model.exprs.variable(var, ty, kind == Kind::Answer)
    }

    fn apply(&mut self, operation: Operation, parts: &[Expr]) -> Expr {
        let constants: Option<Vec<_>> = parts.iter().map(|&part| self.model.exprs.constant(part)).collect();
        if let Some(Ok(Some(value))) = constants.map(|given| self.calculator.apply(operation, &given)) {
            return self.constant(value);
        }
        let ty = match operation {
            Operation::Convert(ty) | Operation::Adopt(ty)
                if ty == Type::VAR || ty == self.model.exprs.facts(parts[0]).ty =>
            {
                return parts[0];
            }
            Operation::Compare(..) | Operation::Truth(_) | Operation::Same => Type::BOOL,
            Operation::Base(_) => Type::VAR,
            Operation::Arithmetic(_, ty) | Operation::Negate(ty) | Operation::Builtin(_, ty) => ty,
            Operation::Convert(ty) | Operation::Adopt(ty) => ty,
        };
        self.model.exprs.add(Form::Apply(operation, parts.into()), ty)
    }

    /// Goes on where an operation does not fail. None if it always does.
    fn unless_it_fails(&mut self, at: Loc, pc: Pc, expr: Expr) -> Option<Loc> {
        // A `when` of the host file that fails does not end the run, so the host file's code is taken never to fail.
        let (Form::Apply(operation, parts), 0) = (self.model.exprs.form(expr), self.host.depth) else {
            return Some(at);
        };
        let constants: Option<Vec<_>> = parts.iter().map(|&part| self.model.exprs.constant(part)).collect();
        let [fails, goes_on] = match constants.map(|given| self.calculator.apply(*operation, &given)) {
            Some(Ok(_)) => [None, Some(at)],
            Some(Err(_)) => [Some(at), None],
            None => {
                let fails = self.model.exprs.add(Form::Fails(expr), Type::BOOL);
                self.test(at, fails).map(Some)
            }
        };
        self.model.failures.extend(fails.map(|at| (pc, at)));
        goes_on
    }
}
