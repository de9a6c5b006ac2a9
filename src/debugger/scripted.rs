//! Inputs that are given in advance: a route, and the answers of `answer --always`.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Debugger;
use crate::host::{Asks, Input, Need, Route, SavedValue, Step};
use crate::source::Result;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Scripted {
    #[serde(flatten)]
    pub route: Route,
    /// How many inputs were recorded before the route was given.
    pub after: usize,
    /// The answer for every call of a function, by its key.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub answers: IndexMap<String, SavedValue>,
    /// Caches [`Debugger::steps_used`]: how many inputs it has compared with the route, and its result.
    #[serde(skip)]
    pub counted: Option<(usize, Option<usize>)>,
}

impl Debugger {
    /// Meets the needs that have no recorded input yet.
    pub fn script(&mut self, route: Route) {
        (self.scripted.route, self.scripted.after, self.scripted.counted) = (route, self.timeline.inputs.len(), None);
    }

    /// How far the recorded inputs have followed the route. None if the user has gone another way.
    ///
    /// It is worked out from the inputs, so going back and `undo` need not know of routes.
    pub(super) fn steps_used(&mut self) -> Option<usize> {
        let Scripted { route, after, counted, .. } = &self.scripted;
        let (seen, used) = counted.unwrap_or((*after, Some(route.opened)));
        let used = self.timeline.inputs.iter().skip(seen).fold(used, |used, recorded| {
            let (used, input) = (used?, &recorded.input);
            match route.steps.get(used) {
                None => Some(used.saturating_add(matches!(input, Input::Choose { .. }).into())),
                Some(step) if step.is_taken_by(input, &self.game) => Some(used + 1),
                Some(_) => (!matches!(input, Input::Choose { .. } | Input::Start { .. })).then_some(used),
            }
        });
        self.scripted.counted = Some((self.timeline.inputs.len(), used));
        used
    }

    pub(super) fn scripted_asks(&mut self) -> Asks {
        // This is asked at every pause, and most runs have no route.
        if self.scripted.route.steps.is_empty() {
            return Asks::Nothing;
        }
        self.steps_used().map_or(Asks::Nothing, |used| self.scripted.route.asks(used))
    }

    /// Records what was given in advance for a need. False if there is nothing.
    pub(super) fn take_scripted(&mut self, need: &Need) -> Result<bool> {
        if self.head.applied < self.timeline.inputs.len() {
            return Ok(false);
        }
        let used = self.steps_used();
        let routed = used.map(|used| self.scripted.route.input(used, &mut self.game, need)).transpose();
        let input = match (routed.map(Option::flatten), need) {
            (Ok(None) | Err(_), Need::Call(asked))
                if let Some(answer) = self.scripted.answers.get(&self.game.function_key(&asked.name)) =>
            {
                need.input(&mut self.game, answer.datum()).ok()
            }
            (routed, _) => routed?,
        };
        let Some(input) = input else { return Ok(false) };
        self.record(input);
        self.apply_edits();
        Ok(true)
    }

    /// Whether this is a run of several conversations, so that the end of one is no reason to leave.
    pub fn plays_conversations(&self) -> bool {
        self.game.setup.host.describes_game()
            || self.playthrough().is_some()
            || self.scripted.route.steps.iter().any(|step| matches!(step, Step::Start(_)))
            || self.timeline.inputs.iter().any(|recorded| matches!(recorded.input, Input::Start { .. }))
    }
}
