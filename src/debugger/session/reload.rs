//! Compiling edited sources, and coming back to the same moment.

use rustc_hash::FxHashMap;
use similar::{DiffOp, TextDiff};

use super::Session;
use super::resume::Resumed;
use crate::debugger::{Debugger, Listener, Target};
use crate::project::Project;
use crate::source::{Result, SourceFile, read_source};

impl Debugger {
    /// Says whether it came back to this moment, and gives notes on whatever did not fit. On an error, the old program
    /// stays as it is.
    pub fn reload(&mut self, listener: &mut dyn Listener) -> Result<(bool, Vec<String>)> {
        let mut recipe = self.project.recipe.clone();
        recipe.engine = Some(self.game.language().engine().into());
        recipe.playing.iter_mut().for_each(|playing| playing.on_sources = true);
        let mut fresh = Debugger::new(Project::open(recipe)?)?;
        self.tracks_changes.then(|| fresh.track_changes());
        let mut session = self.session(listener)?;
        self.follow_edits(&mut session);
        let Resumed { stopped_early, mut notes, .. } = fresh.load_session(&session, listener)?;
        notes.extend(
            self.keeps_dropped_inputs()
                .then(|| "What was dropped before this reload can no longer be brought back.".into()),
        );
        fresh.points.last_id = self.points.last_id;
        fresh.moves += self.moves;
        *self = fresh;
        Ok((!stopped_early, notes))
    }

    /// Moves every line that a session names to where the edits on disk have put it.
    fn follow_edits(&self, session: &mut Session) {
        let mut edits = FxHashMap::default();
        for target in session.targets_mut() {
            let Target::Line { file, line, text } = target else { continue };
            let edit = edits.entry(file.clone()).or_insert_with(|| {
                let old = self.code.file(file).ok()?.source.as_ref()?;
                let new = read_source(old.path(), self.game.setup.request.encoding, &mut Vec::new()).ok()?;
                Some((line_edits(old, &new), new))
            });
            if let Some((edits, new)) = edit {
                *line = moved_line(edits, *line, |candidate| strsim::sorensen_dice(text, new.line(candidate)));
                *text = new.line(*line).trim().into();
            }
        }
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
