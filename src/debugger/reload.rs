//! Playing a saved session into a fresh run: by its times on the same build, else by its anchors.

use rustc_hash::FxHashMap;
use similar::{DiffOp, TextDiff};

use super::anchor::Anchor;
use super::forward::Goal;
use super::replay::{Interrupted, Travel};
use super::session::SavedAction;
use super::{Debugger, Listener, Session, Target, Trigger};
use crate::project::Project;
use crate::source::{Error, Result, SourceFile, read_source};
use crate::vm::Time;

impl Debugger {
    /// Goes to where a session stood. Gives notes on whatever did not fit.
    pub fn replay(&mut self, session: &Session, listener: &mut dyn Listener) -> Result<Vec<String>> {
        let language = self.game.language().name();
        if session.language != language {
            return Err(Error::script(format!(
                "the session is of a {} program, and this one is {language}",
                session.language
            )));
        }
        let (exact, mut notes) = self.take_up(session, listener)?;
        if !exact {
            notes.insert(
                0,
                "The session was made for another build, so it was replayed by its choices and lines.".into(),
            );
        }
        notes.extend(self.adopt_preferences(session.preferences.clone()));
        Ok(notes)
    }

    /// Compiles the sources again, and goes to the same moment of the new program. On an error, the
    /// old program stays as it is.
    pub fn reload(&mut self, listener: &mut dyn Listener) -> Result<Vec<String>> {
        let mut fresh = Debugger::new(Project::open(self.project.recipe.clone())?)?;
        let mut session = self.session(listener)?;
        self.follow_edits(&mut session);
        let (_, mut notes) = fresh.take_up(&session, listener)?;
        for (old, spec) in self.points.all.iter().zip(session.preferences.breakpoints) {
            match fresh.prepare(old.id, spec) {
                Ok(point) => fresh.points.all.push(point),
                Err(error) => notes.push(format!("Dropped breakpoint {}: {}.", old.id, error.message())),
            }
        }
        fresh.points.last_id = self.points.last_id;
        (fresh.displays, fresh.tracks_changes) = (session.preferences.displays, self.tracks_changes);
        fresh.scripted = self.scripted.clone();
        *self = fresh;
        Ok(notes)
    }

    /// Also says whether the session's times held.
    fn take_up(&mut self, session: &Session, listener: &mut dyn Listener) -> Result<(bool, Vec<String>)> {
        let mut notes = Vec::new();
        let same_build = session.build == self.build_digest();
        let exact = same_build && self.play_by_times(session, listener)? && session.loaded == self.loaded_digest();
        let time = if exact {
            self.marks.clone_from(&session.marks);
            session.time
        } else {
            self.restore(self.timeline.before(0).clone());
            self.forget_future();
            let misfit = match self.play_by_anchors(session, &mut notes, listener) {
                Ok(misfit) => misfit,
                Err(Interrupted) => Some("the replay was interrupted".into()),
            };
            notes.extend(misfit.map(|cause| format!("Stopped early: {cause}.")));
            self.time()
        };
        // Once more from the origin, aloud, so that the transcript is this program's.
        self.restore(self.timeline.before(0).clone());
        listener.rewind(0);
        self.menu_shown = None;
        self.settle();
        self.deliver(listener);
        self.pursue(Goal::Time(time), listener);
        Ok((exact, notes))
    }

    fn play_by_times(&mut self, session: &Session, listener: &mut dyn Listener) -> Travel<bool> {
        for input in &session.inputs {
            self.run_up_to(input.time, listener)?;
            // Options may have changed places in the dialogue, and left the code as it was.
            let reworded = matches!(&input.action, SavedAction::Choose { number, text }
                if self.game.vm.options().get(number.wrapping_sub(1)).is_none_or(|option| option.label != *text));
            if self.time() != input.time || reworded || self.perform(&input.action, listener)?.is_err() {
                return Ok(false);
            }
        }
        self.run_up_to(session.time, listener)?;
        let reached = self.time() >= session.time;
        if self.time() == session.time && session.anchor == Anchor::Halt && !self.game.vm.at_menu() {
            self.run_quietly(0, listener)?;
        }
        Ok(reached)
    }

    fn run_up_to(&mut self, time: Time, listener: &mut dyn Listener) -> Travel<()> {
        while self.time() < time && self.run_quietly(time, listener)? {}
        Ok(())
    }

    /// Gives the reason if the story no longer fits.
    fn play_by_anchors(
        &mut self,
        session: &Session,
        notes: &mut Vec<String>,
        listener: &mut dyn Listener,
    ) -> Travel<Option<String>> {
        for input in session.inputs.iter().take(session.applied) {
            let mut action = input.action.clone();
            let anchor = match &action {
                SavedAction::Edit { anchor, .. }
                | SavedAction::Set { anchor, .. }
                | SavedAction::Jump { anchor, .. } => anchor,
                _ => &Anchor::Halt,
            };
            if !self.reach(anchor, listener)? {
                return Ok(Some(missed(anchor)));
            }
            match &mut action {
                SavedAction::Choose { text, .. } if !self.game.vm.at_menu() => {
                    return Ok(Some(format!("the story no longer comes to the menu where \"{text}\" was chosen")));
                }
                SavedAction::Choose { number, text } => *number = self.same_option(*number, text, notes),
                // An answer that is no longer asked for does no harm.
                SavedAction::Answer { function, .. } if self.question().is_none_or(|asked| asked.name != *function) => {
                    continue;
                }
                _ => {}
            }
            if let Err(error) = self.perform(&action, listener)? {
                return Ok(Some(error.message().into()));
            }
        }
        Ok((!self.reach(&session.anchor, listener)?).then(|| missed(&session.anchor)))
    }

    /// The option with that text, else the one in that position.
    fn same_option(&self, number: usize, text: &str, notes: &mut Vec<String>) -> usize {
        let options = self.game.vm.options();
        let same = (1..).zip(options).filter(|(_, option)| option.label == text);
        same.map(|(found, _): (usize, _)| found).min_by_key(|found| found.abs_diff(number)).unwrap_or_else(|| {
            let stand_in = options.get(number.wrapping_sub(1)).filter(|option| option.available);
            notes.extend(
                stand_in.map(|option| format!("\"{text}\" is gone; took option {number}, \"{}\".", option.label)),
            );
            number
        })
    }

    /// Records an action here, and runs the instruction that waited for it.
    fn perform(&mut self, action: &SavedAction, listener: &mut dyn Listener) -> Travel<Result<()>> {
        let done = match action {
            SavedAction::Choose { number, .. } => self.record_choice(*number),
            SavedAction::Answer { value, .. } => {
                self.run_quietly(0, listener)?;
                self.record_answer(value.clone())
            }
            SavedAction::Jump { to, .. } => return Ok(self.record_jump(to.clone())),
            SavedAction::Set { name, value, .. } => return Ok(self.record_set(name, value.clone())),
            SavedAction::Edit { text, frame, .. } => {
                let frame = self.game.vm.depth().saturating_sub(frame.saturating_add(1));
                let code = self.compile_at(text, self.game.vm.frame_pc(frame), false);
                let done = code.and_then(|code| self.record_edit(text, code, frame, listener));
                return Ok(done
                    .map(drop)
                    .map_err(|error| Error::script(format!("`{text}` fails now: {}", error.message()))));
            }
        };
        if done.is_ok() {
            self.run_quietly(0, listener)?;
        }
        Ok(done)
    }

    /// Moves every line that a session names to where the edits on disk have put it.
    fn follow_edits(&self, session: &mut Session) {
        let mut targets: Vec<&mut Target> = Vec::new();
        let mut anchors = vec![&mut session.anchor];
        for input in &mut session.inputs {
            match &mut input.action {
                SavedAction::Edit { anchor, .. } | SavedAction::Set { anchor, .. } => anchors.push(anchor),
                SavedAction::Jump { to, anchor } => {
                    anchors.push(anchor);
                    targets.push(to);
                }
                _ => {}
            }
        }
        targets.extend(
            anchors
                .into_iter()
                .filter_map(|anchor| if let Anchor::Statement { at, .. } = anchor { Some(at) } else { None }),
        );
        let triggers = session.preferences.breakpoints.iter_mut().map(|spec| &mut spec.trigger);
        targets
            .extend(triggers.filter_map(|trigger| if let Trigger::At(target) = trigger { Some(target) } else { None }));
        let mut edits = FxHashMap::default();
        for target in targets {
            let Target::Line { file, line, text } = target else { continue };
            let edit = edits.entry(file.clone()).or_insert_with(|| {
                let old = self.code.file(file).ok()?.source.as_ref()?;
                let new = read_source(old.path(), self.project.recipe.encoding, &mut Vec::new()).ok()?;
                Some((line_edits(old, &new), new))
            });
            if let Some((edits, new)) = edit {
                *line = moved_line(edits, *line, |candidate| strsim::sorensen_dice(text, new.line(candidate)));
                *text = new.line(*line).trim().into();
            }
        }
    }
}

fn missed(anchor: &Anchor) -> String {
    match anchor {
        Anchor::Statement { at, .. } => format!("the program no longer comes to {at} as it did"),
        _ => "the program no longer runs as it did".into(),
    }
}

fn line_edits(old: &SourceFile, new: &SourceFile) -> Vec<DiffOp> {
    // A rewrite of a huge file must not hang a reload; the rougher answer still places most lines.
    TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(old.text(), new.text()).ops().to_vec()
}

/// A line that was itself edited goes to the new line that is most like it.
fn moved_line(edits: &[DiffOp], line: u32, likeness: impl Fn(u32) -> f64) -> u32 {
    let index = (line as usize).saturating_sub(1);
    let Some(edit) = edits.iter().find(|edit| edit.old_range().contains(&index)) else { return line };
    let new = edit.new_range().start as u32 + 1..edit.new_range().end as u32 + 1;
    match edit {
        DiffOp::Equal { old_index, .. } => new.start + (index - old_index) as u32,
        _ => new.clone().rev().max_by(|&a, &b| likeness(a).total_cmp(&likeness(b))).unwrap_or(new.start),
    }
}
