//! A language's own topics of `info`, some of which are about a moment of the past.

use super::{Debugger, Listener};
use crate::compile::Picked;
use crate::host::Input;
use crate::source::Result;
use crate::vm::Datum;

impl Debugger {
    /// Empty if there is nothing to tell. It does not move.
    pub fn report(&mut self, topic: &str, listener: &mut dyn Listener) -> Result<Vec<String>> {
        let describe = |this: &Self| {
            let picked = match this.recorded_here().map(|here| &here.input) {
                Some(&Input::Pick { number, .. }) => Some(Picked::Tied(number)),
                Some(&Input::Overrule { value: Datum::Int(at), .. }) => Some(Picked::Overruled(at.try_into().ok())),
                _ => None,
            };
            this.game.language().report(topic, this.game.vm(), picked, &|pc| this.game.place_text(pc))
        };
        let Some(builtin) = self.game.language().explained_call(topic) else { return Ok(describe(self)) };
        let calls = self.game.vm().image().calls_of(builtin);
        let found = self.search_past(self.timeline.origin()..self.time(), false, |this, window| {
            let mut last = None;
            this.visits(&calls, window, listener, |this| last = Some(this.time()))?;
            last.map(|time| this.seek(time, listener).map(|()| describe(this))).transpose()
        });
        self.go_home();
        Ok(found?.unwrap_or_default())
    }
}
