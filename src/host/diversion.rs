//! Diversions: trying other ways through a story, and leaving no trace of that.

use super::Game;
use super::file::Reply;
use crate::vm::{Checkpoint, Digester, Settings};

impl Game {
    /// Runs `attempt` from a checkpoint, or from here, and then restores the present.
    pub fn in_diversion<T>(&mut self, start: Option<&Checkpoint>, attempt: impl FnOnce(&mut Self) -> T) -> T {
        let present = self.vm.checkpoint();
        start.into_iter().for_each(|start| self.vm.restore(start));
        self.vm.show_thread(None);
        // Each fork would copy the tally and the stamps.
        self.swap_tally(None);
        self.drop_stamps();
        let kept = (std::mem::take(&mut self.outputs), std::mem::take(&mut self.folding), self.called.take());
        let result = attempt(self);
        self.vm.restore(&present);
        (self.outputs, self.folding, self.called) = kept;
        result
    }

    /// See [`crate::vm::Vm::fork`].
    pub fn fork(&mut self) -> Checkpoint {
        self.vm.fork()
    }

    /// Only for a run that is not recorded, since a replay would not see the change.
    pub fn change_settings<T>(&mut self, change: impl FnOnce(&mut Settings) -> T) -> T {
        change(&mut self.vm.settings)
    }

    pub fn reseed(&mut self, seed: u64) {
        self.vm.reseed(seed);
    }

    pub fn digester(&self) -> Digester {
        let evaluates = self.setup.host.has_code() || !self.setup.host.tables.is_empty();
        // Code that is compiled later may read any variable.
        if evaluates || self.language().loads_code() {
            Digester::default()
        } else {
            Digester::for_code(self.vm.image())
        }
    }

    /// States with the same digest have the same future.
    pub fn digest(&self, digester: &mut Digester, parent: Option<&Checkpoint>) -> u128 {
        let places =
            self.setup.host.functions.iter().enumerate().filter_map(|(index, function)| match &function.reply {
                Reply::Each(values) if values.len() > 1 => Some(self.vm.call_count(index).min(values.len() as u32 - 1)),
                _ => None,
            });
        digester.digest(&self.vm, parent, places)
    }
}
