//! The parts of the VM's interface that `Game` passes on, besides inputs. None of them changes how a run goes.

use super::Game;
use crate::vm::{
    Access, Awaited, Builtin, Checkpoint, Datum, Location, Outcome, State, Tally, ThreadId, Time, Trap, Vm, VmResult,
    Watch, Write,
};

impl Game {
    pub fn vm(&self) -> &Vm {
        &self.vm
    }

    pub fn checkpoint(&mut self) -> Checkpoint {
        self.vm.checkpoint()
    }

    /// Goes to another time.
    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        self.vm.restore(checkpoint);
    }

    /// See [`Vm::start_stamps`].
    pub fn start_stamps(&mut self) {
        self.vm.start_stamps();
    }

    /// See [`Vm::drop_stamps`].
    pub fn drop_stamps(&mut self) {
        self.vm.drop_stamps();
    }

    /// See [`Vm::unwritten_since`].
    pub fn unwritten_since(&mut self, watch: &Watch, is_exact: bool) -> Option<Time> {
        self.vm.unwritten_since(watch, is_exact)
    }

    pub fn swap_state(&mut self, other: &mut State) {
        self.vm.swap_state(other);
    }

    pub fn arm(&mut self, traps: Vec<Trap>, watches: Vec<Watch>) {
        self.vm.arm(traps, watches);
    }

    pub fn add_traps(&mut self, traps: Vec<Trap>) {
        self.vm.add_traps(traps);
    }

    pub fn pause_for(&mut self, awaited: Option<Awaited>) {
        self.vm.pause_for(awaited);
    }

    /// See [`Vm::show_thread`].
    pub fn show_thread(&mut self, thread: Option<ThreadId>) -> bool {
        self.vm.show_thread(thread)
    }

    /// Runs with nothing armed. Arming the same things again is then cheap.
    pub fn disarm(&mut self) {
        self.vm.arm(Vec::new(), Vec::new());
        self.vm.pause_for(None);
    }

    /// See [`Vm::watch`]. The first word of the expression may be the name of an object.
    pub fn watch(&mut self, location: Location, before: &[Access], expression: &str) -> Watch {
        let first_word = expression.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next();
        self.vm.watch(location, before, first_word.unwrap_or_default())
    }

    /// What the built-in that is about to be called would give by itself, if that is a plain value.
    pub fn own_result(&mut self) -> Option<Datum> {
        let (name, arguments) = self.vm.next_call()?;
        let (builtin, arguments) = (self.vm.image().builtin(self.vm.image().function(name)?)?, arguments.to_vec());
        self.vm.asks_chance = false;
        let transaction = self.vm.begin_transaction(0);
        let outcome = self.vm.call_builtin(builtin, &arguments);
        let result = if let Ok(Outcome::Value(value)) = outcome { Some(self.vm.export(value)) } else { None };
        self.vm.end_transaction(transaction, false);
        // Drop its warnings, since the real call repeats them.
        self.vm.take_outputs();
        result
    }

    /// The outcome of a built-in for one text, with its effects undone.
    pub fn outcome_for(&mut self, builtin: &Builtin, text: &str) -> VmResult<Outcome> {
        let transaction = self.vm.begin_transaction(0);
        let outcome = self.vm.new_str(text).and_then(|text| self.vm.call_builtin(builtin, &[text]));
        self.vm.end_transaction(transaction, false);
        outcome
    }

    pub fn swap_tally(&mut self, tally: Option<Tally>) -> Option<Tally> {
        self.vm.swap_tally(tally)
    }

    pub fn take_writes(&mut self) -> Vec<Write> {
        self.vm.take_writes()
    }

    pub fn trace_accesses(&mut self) {
        self.vm.trace_accesses();
    }

    pub fn take_accesses(&mut self) -> Vec<Access> {
        self.vm.take_accesses()
    }
}
