//! Following the solver's routes on the VM.

use super::Target;
use super::search::{Search, SearchState, StageResult};
use crate::host::{Game, Input, Need};
use crate::story::coverage::option_id;
use crate::story::model::{Analysis, Intent, Model, OptionId, Statement};
use crate::story::solver::Move;
use crate::vm::{Calculator, Datum, Pc};

/// A [`Move`] of the model, in terms of the VM's nodes and instructions.
pub enum VmMove {
    Start(String),
    Write(Input),
    Choose(OptionId),
    Pick(Pc, u32),
    Answer(Pc, Datum),
}

/// Translates the solver's moves, and leaves out those for which the VM needs no input.
pub fn vm_moves(
    game: &Game,
    model: &Model,
    analysis: &Analysis,
    calculator: &Calculator,
    moves: &[Move],
) -> Vec<VmMove> {
    let vm_move = |given: &Move| match *given {
        Move::Arm { next, tie } => match analysis.arm(model, next)?.intent {
            Intent::Start(node) => Some(VmMove::Start(game.vm().image().routine(node).name.clone())),
            Intent::Choose(option) => Some(VmMove::Choose(option)),
            Intent::Pick(pc) if tie > 0 => Some(VmMove::Pick(pc, tie)),
            _ => None,
        },
        Move::Answer { ask, value } => {
            let (&Statement::Ask { var, pc, .. }, value) = (model.at(ask), calculator.vm().export(value)) else {
                return None;
            };
            Some(match pc {
                Some(pc) => VmMove::Answer(pc, value),
                None => VmMove::Write(Input::Set { name: model.variable(var).name.clone(), value }),
            })
        }
    };
    moves.iter().filter_map(vm_move).collect()
}

impl VmMove {
    /// The instruction that takes this move's input, or the first one of the node that it starts.
    pub fn pc(&self, game: &Game) -> Option<Pc> {
        match self {
            Self::Start(node) => game.node(node).map(|node| game.vm().image().routine(node).code.start),
            Self::Write(_) => None,
            Self::Choose((pc, _)) | Self::Pick(pc, _) | Self::Answer(pc, _) => Some(*pc),
        }
    }

    fn input(&self, game: &mut Game, need: &Need) -> Option<Input> {
        let value = match (self, need) {
            (Self::Write(write), Need::Start) => return Some(write.clone()),
            (Self::Start(node), Need::Start) => node.as_str().into(),
            (&Self::Choose(option), Need::Menu) => {
                let mut offered =
                    game.vm().options().iter().enumerate().filter(|(_, it)| it.origin == option.0 && it.available);
                Datum::Int(offered.find(|&(at, _)| option_id(game.vm(), at) == option)?.0 as i64 + 1)
            }
            (&Self::Pick(pc, number), Need::Pick { .. }) if pc == game.vm().pc() => Datum::Int(number.into()),
            (Self::Answer(pc, value), Need::Call(_) | Need::Draw { .. }) if *pc == game.vm().pc() => value.clone(),
            _ => return None,
        };
        need.input(game, value).ok()
    }
}

impl Search<'_> {
    /// Plays the moves from the initial state. Returns what the VM then needs, and whether every move was taken.
    pub(super) fn confirm(
        &mut self,
        game: &mut Game,
        initial: &SearchState,
        mut vm_moves: &[VmMove],
    ) -> StageResult<(Option<Need>, bool)> {
        self.resume(game, initial);
        let mut need = initial.need.clone();
        if need.is_none() {
            while let [VmMove::Write(write), rest @ ..] = vm_moves
                && self.writes_first
            {
                self.successor(game, Some(write))?;
                vm_moves = rest;
            }
            need = self.successor(game, None)?;
        }
        while let (Some(needed), [vm_move, rest @ ..]) = (&need, vm_moves) {
            let input = match vm_move.input(game, needed) {
                Some(input) => {
                    vm_moves = rest;
                    Some(input)
                }
                // The model leaves out the calls in the labels of base options.
                None if game.vm().open_menu().is_some() && *needed != Need::Menu => {
                    self.alternatives(game, needed).into_iter().next()
                }
                None => None,
            };
            let Some(input) = input else { break };
            need = self.successor(game, Some(&input))?;
        }
        Ok((need, vm_moves.is_empty()))
    }

    /// Plays on in the current conversation for as long as that keeps reaching new targets.
    pub(super) fn play_on(&mut self, game: &mut Game, mut need: Option<Need>) -> StageResult<()> {
        const PATIENCE: usize = 48;
        /// A menu wider than this is a hub, from which the solver finds shorter routes.
        const WIDEST: usize = 16;
        let mut idle = 0;
        while let Some(needed) =
            need.filter(|need| *need != Need::Start && idle < PATIENCE && game.vm().options().len() <= WIDEST)
        {
            let (inputs, known) = (self.alternatives(game, &needed), self.found.routes.newly_reached.len());
            let is_new = |input: &&Input| match input {
                Input::Choose { number, .. } => {
                    !self.found.routes.has(Target::Choice(option_id(game.vm(), number - 1)))
                }
                _ => false,
            };
            let Some(input) = inputs.iter().find(is_new).or(inputs.iter().cycle().nth(idle)) else { break };
            need = self.successor(game, Some(input))?;
            idle = if self.found.routes.newly_reached.len() > known { 0 } else { idle + 1 };
        }
        Ok(())
    }
}
