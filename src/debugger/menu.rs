//! An edit at a menu. Where the options are offered in one go, the edit is made just before that, and they are offered
//! again.

use super::cursor::Interruptible;
use super::{Debugger, Listener, Reason, Silence, Stop};
use crate::bytecode::Opcode;
use crate::host::{Asks, Compiled, Halt, Input, Need, Recorded};
use crate::source::Result;
use crate::vm::Time;

/// What an edit has done to the options that are waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MenuEffect {
    /// There are none, or they came out the same.
    None,
    /// They came out differently, or the game must be asked again first.
    Rebuilt,
    /// They were offered before the edit, and take no account of it.
    Stale,
}

impl Debugger {
    /// When the code for the waiting menu's first option began, if everything since can be run again.
    pub(super) fn menu_start(&mut self, listener: &mut dyn Listener) -> Interruptible<Option<Time>> {
        let vm = self.game.vm();
        // Other kinds of option are gathered among the lines and statements of a node.
        let offered =
            vm.options().first().filter(|first| vm.at_menu() && vm.image().opcode(first.origin) == Opcode::Offer);
        let Some(first) = offered.map(|first| self.code.statement_at_or_before(first.origin)) else { return Ok(None) };
        let (call, within) = (vm.call(), self.timeline.origin()..self.time());
        let found =
            self.replay_cursor(listener).last_visit(&[first], within, |vm| vm.call() == call)?.map(|(time, _)| time);
        let latest_edit = self.timeline.inputs[..self.head.applied].iter().rfind(|input| input.input.is_instant());
        Ok(found.filter(|&start| latest_edit.is_none_or(|edit| edit.time <= start)))
    }

    /// Makes an edit at `start`, and comes back to the menu. Gives the edit's value.
    pub(super) fn edit_before_menu(
        &mut self,
        start: Time,
        text: &str,
        code: Compiled,
        listener: &mut dyn Listener,
    ) -> Result<(Option<String>, MenuEffect)> {
        let (now, applied, pc, old) = (self.time(), self.head.applied, self.game.vm().pc(), self.game.vm().menu());
        let shared = self.timeline.inputs.partition_point(|input| input.done() <= start);
        let (branch, marks) = (self.branch(format!("`{text}`"), start, shared), self.marks.clone());
        let mut answers = self.timeline.inputs[shared..applied].to_vec();
        self.seek(start, listener)?;
        let edited = self.record_edit(text, code, self.frame, listener);
        let value = edited.inspect_err(|_| drop(self.seek(now, &mut Silence)))?;
        let value = self.shown_result(code, value);
        self.keep_for_undo_from(branch, now, applied);
        let has_spoken = !self.game.outputs.is_empty();
        self.points.arm_only(&mut self.game, &[pc]);
        while self.game.vm().pc() != pc {
            self.asks = answers.first().map_or(Asks::Nothing, |old| old.input.asks());
            let need = match self.run_to_pause(Time::MAX) {
                Halt::Paused => continue,
                Halt::Needs(need @ (Need::Call(_) | Need::Draw { .. })) => need,
                _ => break,
            };
            // The game is not asked again what it has just answered.
            let is_same = |old: &mut Recorded| match (&need, &old.input) {
                (Need::Call(asked), _) if old.question.is_some() => old.question.as_ref() == Some(asked),
                (_, Input::Answer { function, .. }) => need.name() == Some(function),
                _ => false,
            };
            let same = answers.extract_if(.., is_same).next().and_then(|old| match old.input {
                Input::Answer { value, .. } => need.input(&mut self.game, value).ok(),
                _ => None,
            });
            let is_answered = match same {
                Some(input) => self.give(input, listener).is_ok(),
                // It became a need only because we asked, so let the seed or the host file decide it after all.
                None if std::mem::take(&mut self.asks) != Asks::Nothing && self.run_to_pause(0) == Halt::Paused => true,
                None => self.take_scripted(&need).unwrap_or(false),
            };
            if !is_answered {
                break;
            }
        }
        let is_same = self.game.vm().at_menu() && self.game.vm().menu() == old;
        if has_spoken || !is_same || self.time() != now {
            listener.rewind(start + 1);
            self.menu_shown = None;
        }
        let end = self.time();
        self.marks =
            marks.into_iter().filter(|(_, time)| *time <= now).map(|(name, time)| (name, time.min(end))).collect();
        self.deliver(listener);
        self.finish_move(Stop::new(Reason::Step));
        Ok((value, if is_same { MenuEffect::None } else { MenuEffect::Rebuilt }))
    }
}
