//! Evaluating many computed variables in one state. They may read one another, and each is worked out only once.

use rustc_hash::FxHashMap;

use super::{Compiled, Game, Input, Need, Source};
use crate::bytecode::{Opcode, RoutineKind};
use crate::source::{Error, Result};
use crate::vm::{RoutineId, Time, Value, Vm};

/// How much text a memo keeps.
const MOST_BYTES: usize = 64 << 20;

/// The values of computed variables. Good until the state changes.
#[derive(Default)]
pub struct Memo {
    known: FxHashMap<RoutineId, Known>,
    bytes: usize,
}

struct Known {
    outcome: Result<Kept>,
    /// How many calls it nested, with its own.
    depth: usize,
    /// The generator's state after it, if it drew a number. The value is then valid only if nothing has drawn before
    /// it.
    random: Option<u32>,
}

/// A string is copied out of the heap, since undoing the evaluation frees it.
enum Kept {
    Plain(Value),
    Text(String),
}

/// A computed variable that is being worked out.
struct Call {
    routine: RoutineId,
    /// The depth of its caller, and the greatest since.
    depth: usize,
    deepest: usize,
    /// The generator's state before it.
    random: u32,
}

/// Follows an evaluation one instruction at a time, to note what its calls give and to skip those that are known.
struct Memoiser<'a> {
    memo: &'a mut Memo,
    calls: Vec<Call>,
    /// The generator's state before the evaluation.
    random: u32,
    /// When to examine the run next; never, once a function of the game may have changed something.
    due: Time,
}

impl Game {
    /// As [`Game::evaluate`], for code that changes no variable itself.
    pub fn evaluate_with_memo<T>(
        &mut self,
        code: Compiled,
        frame: usize,
        memo: &mut Memo,
        read: impl FnOnce(&mut Self, Value) -> T,
    ) -> Result<T> {
        self.warnings.clear();
        let mut memoiser = Memoiser { memo, calls: Vec::new(), random: self.vm.random_state(), due: 0 };
        self.without_side_effects(frame, |game| {
            let result = game.run_in_transaction(code, frame, &mut memoiser, &mut || false);
            result.inspect_err(|error| memoiser.fail(&game.vm, error)).map(|value| read(game, value))
        })
    }
}

impl Source for Memoiser<'_> {
    fn next(&mut self, game: &mut Game, need: Option<&Need>) -> Result<Option<Input>> {
        if need.is_some() || self.due == Time::MAX {
            return Ok(None);
        }
        self.due = game.vm.time() + 1;
        if let Some(call) = self.calls.pop_if(|call| game.vm.depth() <= call.depth) {
            self.finish(call, &game.vm);
        }
        while self.skips_call(&mut game.vm)? {}
        if game.vm.next_call().and_then(|(name, _)| game.hosted(name)).is_some_and(|(_, function)| function.acts()) {
            (self.calls, self.due) = (Vec::new(), Time::MAX);
        }
        Ok(None)
    }

    fn due(&self) -> Time {
        self.due
    }
}

impl Memoiser<'_> {
    fn skips_call(&mut self, vm: &mut Vm) -> Result<bool> {
        let (step, depth, random) = (vm.image().decoded(vm.pc()), vm.depth(), vm.random_state());
        let routine = step.x;
        if step.opcode != Opcode::Call || step.count > 0 || vm.image().routine(routine).kind != RoutineKind::Computed {
            return Ok(false);
        }
        let known = self.memo.known.get(&routine).filter(|known| known.random.is_none() || random == self.random);
        let nested = known.map_or(1, |known| known.depth);
        self.calls.last_mut().into_iter().for_each(|caller| caller.deepest = caller.deepest.max(depth + nested));
        // Only the outermost call is noted as failed, since the inner ones might fit at a lesser depth.
        vm.room_for_calls(nested).inspect_err(|_| self.calls.truncate(1))?;
        let Some(known) = known else {
            self.calls.push(Call { routine, depth, deepest: depth + 1, random });
            return Ok(false);
        };
        vm.set_random_state(known.random.unwrap_or(random));
        let value = match known.outcome.as_ref().map_err(Error::clone)? {
            Kept::Plain(value) => *value,
            Kept::Text(text) => vm.new_str(text)?,
        };
        vm.skip_call(value);
        Ok(true)
    }

    fn finish(&mut self, call: Call, vm: &Vm) {
        let value = vm.returned();
        let kept = match value.handle() {
            None => Some(Kept::Plain(value)),
            Some(_) if value.is_str() && self.memo.bytes < MOST_BYTES => {
                self.memo.bytes += vm.str(value).len();
                Some(Kept::Text(vm.str(value).into()))
            }
            Some(_) => None,
        };
        self.note(call, kept.map(Ok), vm.random_state());
    }

    fn fail(&mut self, vm: &Vm, error: &Error) {
        // The last instruction succeeded, so the evaluation ran out of time. The inner calls might finish on their own.
        if vm.time() >= self.due {
            self.calls.truncate(1);
        }
        while let Some(call) = self.calls.pop() {
            self.note(call, Some(Err(error.clone())), vm.random_state());
        }
    }

    fn note(&mut self, call: Call, outcome: Option<Result<Kept>>, random: u32) {
        self.calls.last_mut().into_iter().for_each(|caller| caller.deepest = caller.deepest.max(call.deepest));
        let random = Some(random).filter(|&after| after != call.random);
        if let Some(outcome) = outcome.filter(|_| random.is_none() || call.random == self.random) {
            self.memo.known.insert(call.routine, Known { outcome, depth: call.deepest - call.depth, random });
        }
    }
}
