//! Running over the timeline, from one pause of the VM to the next.

use super::timeline::Snapshot;
use super::{Debugger, Listener};
use crate::host::{Asks, Game, Halt, Recorded, Replay};
use crate::vm::{Pc, Time, Value, Write};

/// The most instructions between two pauses: well under a frame of the screen, even on the slow path.
pub const STRIDE: Time = 1 << 18;

/// Where a game stands on the timeline. The session has one, and each [`ReplayCursor`](super::cursor::ReplayCursor) its
/// own.
#[derive(Default)]
pub struct Playhead {
    /// How many of the timeline's inputs lie behind it.
    pub applied: usize,
    /// How many entries of the transcript lie behind it.
    pub shown: u64,
    pub last_pause: LastPause,
}

/// What had happened when the VM last paused. Its values are good until the VM next runs.
#[derive(Default)]
pub struct LastPause {
    /// The last instruction that the slow path ran, which is the one that caused any write or output.
    pub pc: Pc,
    pub writes: Vec<Write>,
    /// Watched writes by edits, each with the index of its input.
    pub edits: Vec<(usize, Write)>,
    pub returned: Option<Value>,
}

impl Playhead {
    /// Runs to the next pause, without applying the edits there. It gives [`Halt::Paused`] exactly if an instruction
    /// ran.
    pub fn advance(&mut self, game: &mut Game, inputs: &[Recorded], asks: Asks, until: Time) -> Halt {
        let (now, inputs) = (game.vm().time(), &inputs[self.applied..]);
        let (mut replay, mut once) = (Replay { inputs, asks }, Some(until.min(now + STRIDE)));
        let halt = game.play(&mut replay, &mut |_: &mut Game| once.take());
        let moved = game.vm().time() > now;
        self.applied += usize::from(moved && replay.inputs.len() < inputs.len());
        let (pc, returned) = (game.vm().stepped(), Some(game.vm().returned()));
        self.last_pause = LastPause { pc, writes: game.take_writes(), edits: Vec::new(), returned };
        if moved { Halt::Paused } else { halt }
    }

    /// Applies the edits that were made at this time.
    pub fn apply_edits(&mut self, game: &mut Game, inputs: &[Recorded]) {
        let now = game.vm().time();
        while let Some(recorded) = inputs.get(self.applied).filter(|recorded| recorded.done() <= now) {
            // Each succeeded on this very state when it was made.
            drop(game.apply(&recorded.input, &mut || false));
            self.last_pause.edits.extend(game.take_writes().into_iter().map(|write| (self.applied, write)));
            self.applied += 1;
        }
    }

    pub fn discard_outputs(&mut self, game: &mut Game) {
        self.shown += game.outputs.len() as u64;
        game.outputs.clear();
    }

    pub fn restore(&mut self, game: &mut Game, &Snapshot { ref state, applied, shown, .. }: &Snapshot) {
        game.outputs.clear();
        (*self, game.called) = (Self { applied, shown, last_pause: LastPause::default() }, None);
        game.restore(state);
    }
}

impl Debugger {
    /// Runs to the next pause, and applies the edits there. It gives [`Halt::Paused`] exactly if an instruction ran.
    pub(super) fn run_to_pause(&mut self, until: Time) -> Halt {
        // Where the run has been before, the seed and the host file decided, and so they must again.
        let (now, furthest) = (self.time(), self.timeline.furthest);
        let is_new = now >= furthest;
        let asks =
            if self.head.applied == self.timeline.inputs.len() && is_new { self.asks.clone() } else { Asks::Nothing };
        let until = if is_new || self.asks == Asks::Nothing { until } else { until.min(furthest) };
        let halt = self.head.advance(&mut self.game, &self.timeline.inputs, asks, until);
        self.take_in_code();
        if self.time() == now {
            self.timeline.blocked = (now == furthest).then(|| halt.clone());
        } else if self.time() > furthest {
            (self.timeline.furthest, self.timeline.blocked) = (self.time(), None);
        }
        if self.time() > now && self.timeline.is_due(self.game.vm().state()) {
            let here = self.time();
            self.timeline.keep(&mut self.game, &self.head, here);
        }
        self.apply_edits();
        halt
    }

    pub(super) fn apply_edits(&mut self) {
        self.head.apply_edits(&mut self.game, &self.timeline.inputs);
    }

    /// Hands over what the script has shown, and the menu that it waits at.
    pub(super) fn deliver(&mut self, listener: &mut dyn Listener) {
        self.game.outputs.iter().for_each(|entry| listener.output(entry));
        self.head.discard_outputs(&mut self.game);
        if self.game.vm().at_menu() && self.menu_shown.replace(self.time()) != Some(self.time()) {
            listener.output(&self.game.menu_entry());
        }
    }

    /// Stands at the origin, before the edits that were made there.
    pub(super) fn rewind(&mut self) {
        self.head.restore(&mut self.game, self.timeline.before(0));
    }
}
