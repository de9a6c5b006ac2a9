//! A story as a graph of guarded statements, with its game and its player built in. It is what proofs are about.
//!
//! Every run of the VM is a path through the model. The model may have more paths than that, where it does not know
//! a value, so what it cannot reach no player can, and what it can reach must still be tried on the VM.

mod analysis;
mod cuts;
mod expr;
mod lift;

pub use analysis::{Analysis, WriteKind};
pub use cuts::{Cuts, number};
pub use expr::{Expr, Exprs, Form, Group, Member, bit_of};
pub use lift::{Scope, offered_by};

use smallvec::SmallVec;

use crate::bytecode::{Opcode, Type};
use crate::vm::{Blueprint, Pc, RoutineId, Value};

/// The index of a statement.
pub type Loc = u32;
pub type Var = u32;

pub struct Model {
    pub statements: Vec<Statement>,
    pub exprs: Exprs,
    pub variables: Vec<Variable>,
    pub entry: Loc,
    /// Where each conversation ends.
    pub end: Loc,
    /// The branch at which the game starts the next conversation, if it starts any.
    pub between: Option<Loc>,
    /// Reaching the location means reaching the instruction. A detour is copied for each caller, so an instruction may
    /// have many.
    pub instructions: Vec<(Pc, Loc)>,
    /// Reaching the location means that the instruction fails.
    pub failures: Vec<(Pc, Loc)>,
    /// The values that each instruction puts into a line or a label.
    pub shown: Vec<(Pc, Expr)>,
    /// Whether the host file's own code draws, or makes a call that is open. No route can decide those.
    pub has_hidden_choices: bool,
    pub blueprint: Blueprint,
}

pub enum Statement {
    Stop,
    Goto(Loc),
    Assign {
        var: Var,
        value: Expr,
        next: Loc,
    },
    /// Takes a value from outside: the result of the call at `pc`, or else a write by the game.
    Ask {
        var: Var,
        domain: Domain,
        pc: Option<Pc>,
        next: Loc,
    },
    /// Takes any arm whose guard holds, and sets the variables of `clears` to 0.
    Branch {
        arms: Vec<Arm>,
        clears: Vec<Var>,
    },
}

pub struct Arm {
    pub guard: Expr,
    pub intent: Intent,
    /// No other statement leads to this location.
    pub next: Loc,
}

/// The input that takes an arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intent {
    /// No input: the guards decide.
    None,
    /// The game is free to take the arm, and a route has no step for that.
    Free,
    Start(RoutineId),
    Choose(OptionId),
    Pick(Pc),
}

/// The instruction that offers an option, and which of its options it is.
pub type OptionId = (Pc, u32);

pub enum Domain {
    Listed(Vec<Value>),
    /// Any value of the variable's type.
    Any,
    /// The call of a built-in.
    Draw(Expr),
}

pub struct Variable {
    /// The name that the story's writer knows. Empty for a temporary.
    pub name: String,
    pub kind: Kind,
    pub ty: Type,
    /// None if it is not known.
    pub initial: Option<Value>,
    /// The game may give it any value, since neither a script nor the host file says which.
    pub is_open: bool,
    /// The cases of its enum, with their names.
    pub cases: Vec<(Value, String)>,
    pub cuts: Cuts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It lasts from one conversation to the next.
    Lasting,
    /// The flag of a `once`.
    Once,
    /// How often a candidate has been picked.
    Picks,
    /// How many options the instruction has waiting for a menu.
    Offered(Pc),
    /// The answer to a call. It is not read after the next join.
    Answer,
    Temporary,
}

impl Kind {
    pub fn lasts(self) -> bool {
        matches!(self, Self::Lasting | Self::Once | Self::Picks)
    }
}

impl Statement {
    pub fn successors(&self) -> SmallVec<[Loc; 2]> {
        match self {
            Self::Branch { arms, .. } => arms.iter().map(|arm| arm.next).collect(),
            _ => self.next().into_iter().collect(),
        }
    }

    /// The successor of a statement that has exactly one and is not a branch.
    pub fn next(&self) -> Option<Loc> {
        match *self {
            Self::Goto(next) | Self::Assign { next, .. } | Self::Ask { next, .. } => Some(next),
            Self::Stop | Self::Branch { .. } => None,
        }
    }

    pub fn writes(&self) -> &[Var] {
        match self {
            Self::Assign { var, .. } | Self::Ask { var, .. } => std::slice::from_ref(var),
            Self::Branch { clears, .. } => clears,
            Self::Stop | Self::Goto(_) => &[],
        }
    }

    /// The expressions that it works out.
    pub fn reads(&self) -> SmallVec<[Expr; 2]> {
        match self {
            Self::Assign { value, .. } | Self::Ask { domain: Domain::Draw(value), .. } => {
                [*value].into_iter().collect()
            }
            _ => self.arms().iter().map(|arm| arm.guard).collect(),
        }
    }

    /// Whether it goes one way if a condition holds, and else the other, and does nothing more.
    pub fn is_test(&self, exprs: &Exprs) -> bool {
        let Self::Branch { arms, clears } = self else { return false };
        let ([one, other], []) = (&arms[..], &clears[..]) else { return false };
        let negates =
            |one: &Arm, other: &Arm| matches!(*exprs.form(one.guard), Form::Not(inner) if inner == other.guard);
        one.intent == Intent::None && other.intent == Intent::None && (negates(one, other) || negates(other, one))
    }

    pub fn arms(&self) -> &[Arm] {
        if let Self::Branch { arms, .. } = self { arms } else { &[] }
    }
}

impl Model {
    pub fn at(&self, loc: Loc) -> &Statement {
        &self.statements[loc as usize]
    }

    /// The constant that an assignment adds to its variable, if that is all that it does.
    pub fn added(&self, loc: Loc) -> Option<f64> {
        let (&Statement::Assign { var, value, .. }, exprs) = (self.at(loc), &self.exprs) else { return None };
        let (opcode, a, b) = exprs.form(value).arithmetic()?;
        match (opcode, *exprs.form(a) == Form::Variable(var), *exprs.form(b) == Form::Variable(var)) {
            (Opcode::Sum, true, _) => number(exprs.constant(b)?),
            (Opcode::Sum, _, true) => number(exprs.constant(a)?),
            (Opcode::Difference, true, _) => Some(-number(exprs.constant(b)?)?),
            _ => None,
        }
    }

    pub fn variable(&self, var: Var) -> &Variable {
        &self.variables[var as usize]
    }
}
