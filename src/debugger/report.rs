//! A language's own topics of `info`, some of which are about a moment of the past.

use super::{Debugger, Listener};
use crate::compile::Picked;
use crate::host::{Game, Input, Recorded};
use crate::source::Result;
use crate::vm::Datum;

impl Debugger {
    /// Empty if there is nothing to tell. It does not move.
    pub fn report(&mut self, topic: &str, listener: &mut dyn Listener) -> Result<Vec<String>> {
        let describe = |game: &Game, next: &[Recorded]| {
            let picked = picked_here(game, next);
            game.language().report(topic, game.vm(), picked, &|pc| game.place_text(pc))
        };
        let Some(builtin) = self.game.language().explained_call(topic) else {
            return Ok(describe(&self.game, &self.timeline.inputs[self.head.applied..]));
        };
        let (calls, mut cursor) = (self.game.vm().image().calls_of(builtin), self.replay_cursor(listener));
        let Some((time, _)) = cursor.last_visit(&calls, cursor.origin()..cursor.now, |_| true)? else {
            return Ok(Vec::new());
        };
        cursor.seek(time)?;
        Ok(describe(cursor.game, cursor.inputs().1))
    }
}

/// What the outside gave the pick that is about to be made.
pub(super) fn picked_here(game: &Game, next: &[Recorded]) -> Option<Picked> {
    match next.first().filter(|next| next.time == game.vm().time())?.input {
        Input::Pick { number, .. } => Some(Picked::Tied(number)),
        Input::Overrule { value: Datum::Int(at), .. } => Some(Picked::Overruled(at.try_into().ok())),
        _ => None,
    }
}
