//! Deciding, at each pause, which breakpoints were hit. Moves in both directions share this.

use super::breakpoints::Breakpoints;
use super::replay::LastPause;
use super::{Again, Catch, Change, Hit, HitKind, Listener, Progress, Trigger};
use crate::host::{Compiled, Game, Input, Recorded, transcript_text};
use crate::source::{Error, Result};
use crate::vm::{CallId, Frame, Level, Output, Value};

/// A part of a logpoint's text.
pub(super) enum Piece {
    Text(String),
    Expression(String),
}

/// `{{` and `}}` stand for the brackets themselves.
pub(super) fn split_template(template: &str) -> Result<Vec<Piece>> {
    let (mut pieces, mut rest) = (Vec::new(), template);
    while let Some((text, after)) = rest.split_once('{') {
        pieces.push(Piece::Text(text.replace("}}", "}")));
        if let Some(after) = after.strip_prefix('{') {
            pieces.push(Piece::Text("{".into()));
            rest = after;
            continue;
        }
        let unclosed = || Error::script("a `{` in the text is never closed").help("write `{{` for the bracket itself");
        let (expression, after) = after.split_once('}').ok_or_else(unclosed)?;
        pieces.push(Piece::Expression(expression.into()));
        rest = after;
    }
    pieces.push(Piece::Text(rest.replace("}}", "}")));
    Ok(pieces)
}

/// An expression that fails shows its error in its place.
pub(super) fn fill_template(template: &str, mut value: impl FnMut(&str) -> Result<String>) -> String {
    let filled = split_template(template).unwrap_or_default().into_iter().map(|piece| match piece {
        Piece::Text(text) => text,
        Piece::Expression(text) => value(&text).unwrap_or_else(|error| format!("<{}>", error.message())),
    });
    filled.collect()
}

impl Breakpoints {
    /// The hits at this position: breakpoints on the next instruction, and a catch of the menu.
    pub(super) fn hits_here(&mut self, game: &mut Game, listener: &mut dyn Listener) -> Vec<Hit> {
        let (mut hits, vm) = (Vec::new(), game.vm());
        let top = vm.call();
        let here = self.at.get(&vm.pc()).filter(|_| !vm.has_ended()).cloned();
        for (index, condition) in here.unwrap_or_default() {
            hits.extend(
                self.hit(game, index, condition.map(|code| Ok((code, top))), listener, |_| HitKind::Breakpoint),
            );
        }
        if !self.catches.is_empty() && game.vm().at_menu() {
            hits.extend(self.caught(game, Catch::Options, "a menu", listener));
        }
        hits
    }

    /// The hits for the writes of the last instruction before this pause, and for the game's writes after it.
    pub(super) fn hits_of_writes(
        &mut self,
        game: &mut Game,
        last_pause: &mut LastPause,
        inputs: &[Recorded],
        listener: &mut dyn Listener,
    ) -> Vec<Hit> {
        let mut hits = Vec::new();
        if self.watches.is_empty() {
            return hits;
        }
        let is_set = |(input, _): &(usize, _)| matches!(inputs[*input].input, Input::Set { .. });
        let sets: Vec<_> = last_pause.edits.drain(..).filter(is_set).map(|(_, write)| (write, true)).collect();
        for (write, is_by_game) in
            std::mem::take(&mut last_pause.writes).into_iter().map(|write| (write, false)).chain(sets)
        {
            let Some(&index) = self.watches.get(write.watch) else { continue };
            let point = &self.all[index];
            let (Trigger::Watch(expression), Some(watched)) = (point.spec.trigger.clone(), point.watched.clone())
            else {
                continue;
            };
            // A write by another thread tests the condition on that thread's own variables, if it has those that are
            // named.
            let as_set =
                watched.condition.filter(|_| is_under_way(game, &watched.frame)).map(|code| (code, watched.frame.id()));
            let condition = match as_set {
                Some(as_set) if is_writing(game, as_set.1) => Some(Ok(as_set)),
                _ => self.condition_here(game, index).map(|here| here.or_else(|error| as_set.ok_or(error))),
            };
            let change = |game: &Game| {
                HitKind::Write(Change {
                    is_by_game,
                    ..Change::new(game, &expression, &watched.watch.location, &write, last_pause.pc)
                })
            };
            hits.extend(self.hit(game, index, condition, listener, change));
        }
        hits
    }

    /// The hits for what the last instruction before this pause showed or called.
    pub(super) fn hits_of_events(&mut self, game: &mut Game, listener: &mut dyn Listener) -> Vec<Hit> {
        if self.catches.is_empty() {
            return Vec::new();
        }
        let kind = |output: &Output| match output {
            Output::Command { .. } => Some(Catch::Command),
            Output::Call { .. } if game.called.is_none() => Some(Catch::Call),
            Output::Log { level: Level::Error, .. } => Some(Catch::Error),
            Output::Log { .. } => Some(Catch::Warning),
            _ => None,
        };
        let shown =
            game.outputs.iter().filter_map(|entry| Some((kind(&entry.output)?, transcript_text(&entry.output))));
        let events: Vec<_> = shown.chain(game.called.clone().map(|call| (Catch::Call, call))).collect();
        events.into_iter().flat_map(|(kind, text)| self.caught(game, kind, &text, listener)).collect()
    }

    fn caught(&mut self, game: &mut Game, kind: Catch, text: &str, listener: &mut dyn Listener) -> Vec<Hit> {
        let catches = self.catches.clone().into_iter().filter(|(_, catch)| *catch == kind);
        let hit = |(index, _)| {
            let condition = self.condition_here(game, index);
            self.hit(game, index, condition, listener, |_| HitKind::Caught(text.into()))
        };
        catches.filter_map(hit).collect()
    }

    /// A breakpoint's condition, compiled for the innermost frame.
    fn condition_here(&mut self, game: &mut Game, index: usize) -> Option<Result<(Compiled, CallId)>> {
        let (text, vm) = (self.all[index].spec.condition.clone()?, game.vm());
        let top = vm.call();
        Some(game.compile_at(&text, vm.pc(), true).map(|code| (code, top)))
    }

    fn hit(
        &mut self,
        game: &mut Game,
        index: usize,
        condition: Option<Result<(Compiled, CallId)>>,
        listener: &mut dyn Listener,
        kind: impl FnOnce(&Game) -> HitKind,
    ) -> Option<Hit> {
        let holds = condition.map_or(Ok(true), |condition| {
            let (code, call) = condition?;
            self.evaluate_for(game, index, code, call, listener, |game, value| game.vm().truth(value))
        });
        let kind = match (holds, self.all[index].spec.log.clone()) {
            (Ok(false), _) => return None,
            (Ok(true), None) => kind(game),
            (Ok(true), Some(template)) => HitKind::Log(self.fill(game, index, &template, listener)),
            (Err(error), _) => HitKind::BadCondition(error.message().into()),
        };
        Some(Hit { id: self.all[index].id, kind })
    }

    /// Evaluates code for a breakpoint, and passes on each of its warnings only once.
    fn evaluate_for<T>(
        &mut self,
        game: &mut Game,
        index: usize,
        code: Compiled,
        call: CallId,
        listener: &mut dyn Listener,
        read: impl FnOnce(&mut Game, Value) -> T,
    ) -> Result<T> {
        /// A warning may quote a value, so one breakpoint can raise endlessly many different ones.
        const MOST_WARNINGS: usize = 5;
        let found = game.evaluate_in(code, call, &mut || listener.poll(Progress::Evaluating), read);
        let point = &mut self.all[index];
        for warning in game.warnings.drain(..) {
            if point.warned.len() < MOST_WARNINGS && !point.warned.contains(&warning) {
                listener.warn(&format!("{warning}, in breakpoint {}", point.id));
                point.warned.push(warning);
            }
        }
        found
    }

    fn fill(&mut self, game: &mut Game, index: usize, template: &str, listener: &mut dyn Listener) -> String {
        let (pc, top) = (game.vm().pc(), game.vm().call());
        fill_template(template, |text| {
            let code = game.compile_at(text, pc, true)?;
            self.evaluate_for(game, index, code, top, listener, |game, value| game.vm().text(value))
        })
    }

    /// Whether a hit would stop a move, were it the next to be counted.
    pub(super) fn would_stop(&self, hit: &Hit) -> bool {
        let ignored = self.all.iter().any(|point| point.id == hit.id && point.spec.ignore > 0);
        !ignored && !matches!(hit.kind, HitKind::Log(_))
    }

    /// Counts hits as they are passed, in either direction, and keeps those that stop the move.
    pub(super) fn count_hits(&mut self, mut hits: Vec<Hit>, listener: &mut dyn Listener) -> Vec<Hit> {
        hits.retain(|hit| {
            let Some(point) = self.all.iter_mut().find(|point| point.id == hit.id && point.spec.enabled) else {
                return false;
            };
            point.hits += 1;
            if point.spec.ignore > 0 {
                point.spec.ignore -= 1;
                return false;
            }
            match point.spec.again {
                Again::Always => {}
                Again::After(count) => point.spec.ignore = count,
                Again::Never => point.spec.enabled = false,
            }
            let HitKind::Log(text) = &hit.kind else { return true };
            listener.log(text);
            false
        });
        if !hits.is_empty() {
            self.all.retain(|point| !point.spec.temporary || hits.iter().all(|hit| hit.id != point.id));
        }
        hits
    }
}

/// Whether a call still runs the same routine. A story's outermost frame lasts, but goes from node to node.
fn is_under_way(game: &Game, frame: &Frame) -> bool {
    game.vm().find_call(frame.id()).is_some_and(|(thread, at)| thread.frames[at].routine == frame.routine)
}

/// Whether the running code is that call, or something that it is waiting for.
fn is_writing(game: &Game, call: CallId) -> bool {
    let vm = game.vm();
    vm.frame_of(call)
        .is_some_and(|at| !vm.image().idles || !vm.frames()[at + 1..].iter().any(|frame| frame.has_replied))
}
