//! Questions about the run. Each is answered on a [`ReplayCursor`](super::cursor::ReplayCursor), and so cannot move the
//! present.
//!
//! What a question names is looked up here, in the present and in the selected frame. An answer is data.

mod calls;
mod causes;
mod control;
mod decisions;
mod diff;
mod find;
mod instruction_log;
mod origin;
mod parts;
mod phrase;
mod races;
mod readings;
mod statement;
mod visits;
mod when;
mod whynot;
mod writes;

pub use calls::Called;
pub use causes::{Chain, Link};
pub use decisions::{Decision, Outcome};
pub use diff::Difference;
pub use find::Found;
pub use origin::{Hop, Node, Origin};
pub use parts::Part;
pub use races::LostUpdate;
pub use readings::Reading;
pub use statement::Statement;
pub use visits::Visits;
pub use when::{Agent, Onset};
pub use whynot::{Fate, Ground, WhyNot};
pub use writes::{Cause, Edit, Source, Why, Written};

use super::hits::{Piece, split_template};
use super::{Debugger, Listener, PREVIEW, Reason, Target};
use crate::compile::SnippetKind;
use crate::source::{Error, Result, plural};
use crate::vm::{Pc, Time};
use parts::{Answers, PartEvaluator};
use phrase::Phrase;
use readings::Readings;

/// How many rows `when`, `hits` and `calls` give at most. They are the latest, so going back gives the others.
const MOST_ROWS: usize = if cfg!(test) { 40 } else { 1000 };

/// The answer to `why` for an expression that is computed, and so is never written itself.
pub struct Compound {
    pub value: String,
    /// Empty unless it joins or compares, or is a smart variable.
    pub parts: Vec<Part>,
    pub sources: Vec<(Reading, Source)>,
}

impl Debugger {
    /// The write that gave a variable, an element or a field its value.
    pub fn why(&mut self, expression: &str, listener: &mut dyn Listener) -> Result<Why> {
        let (watch, value) = self.locate(expression)?;
        let (has_threads, mut cursor) = (self.has_threads(), self.replay_cursor(listener));
        let (cause, rebinding) = writes::cause(&mut cursor, expression, &watch)?;
        let lost_update = match &cause {
            Cause::Written(written, Some(_)) if has_threads && written.change.name == expression => {
                races::lost_update(&mut cursor, expression, &watch.location, written.time)?
            }
            _ => None,
        };
        Ok(Why { value, cause, rebinding, lost_update })
    }

    /// Whether an expression names a variable, an element or a field. Fails if it does not compile.
    pub fn is_place(&mut self, expression: &str) -> Result<bool> {
        let is_table = self.game.table_named(expression).is_some();
        Ok(is_table || self.game.compile_at(expression, self.frame_pc(), true)?.kind == SnippetKind::Place)
    }

    /// The parts of any other expression, and where each variable in it came from.
    pub fn why_compound(&mut self, expression: &str, listener: &mut dyn Listener) -> Result<Compound> {
        let (holds, value, readings) = self.readings(expression, listener)?;
        let (frame, pc, mut cursor) = (self.frame, self.frame_pc(), self.replay_cursor(listener));
        let mut evaluator = PartEvaluator {
            game: cursor.game,
            listener: cursor.listener,
            frame,
            code: pc..pc,
            answers: Answers::default(),
        };
        let parts = match evaluator.parts(expression, holds) {
            Some(mut only) if only.len() == 1 && only[0].operands.is_empty() => only.remove(0).parts,
            parts => parts.unwrap_or_default(),
        };
        let now = cursor.now;
        let sources = writes::sources(&mut cursor, &readings, now)?;
        Ok(Compound { value, parts, sources: readings.into_iter().zip(sources).collect() })
    }

    /// The truth and the value of an expression, and what it reads.
    fn readings(&mut self, expression: &str, listener: &mut dyn Listener) -> Result<(bool, String, Vec<Reading>)> {
        let pc = self.frame_pc();
        let code = self.game.compile_at(expression, pc, true)?;
        self.game.trace_accesses();
        let found = self.evaluate_compiled(code, listener, |game, value| {
            (game.vm().truth(value), game.vm().preview(value, PREVIEW))
        });
        let accesses = self.game.take_accesses();
        found.map(|(holds, value)| (holds, value, Readings::of_evaluation(&self.game, &accesses, pc)))
    }

    /// Every write so far, oldest first, after the number of older ones that are left out.
    pub fn history(&mut self, expression: &str, listener: &mut dyn Listener) -> Result<(usize, Vec<Written>)> {
        let (watch, _) = self.locate(expression)?;
        Ok(writes::history(&mut self.replay_cursor(listener), expression, &watch)?)
    }

    /// The tree of values that went into an expression. Also gives its value, unless it is a place, which is then the
    /// tree's root.
    pub fn origin(&mut self, expression: &str, listener: &mut dyn Listener) -> Result<(Option<String>, Origin)> {
        let (value, readings) = if self.is_place(expression)? {
            let (watch, value) = self.locate(expression)?;
            let vm = self.game.vm();
            if matches!(watch.location, crate::vm::Location::Global(whole) if vm.image().names_family(whole)) {
                return Err(
                    Error::script(format!("`{expression}` is a whole table")).help("ask about one of its entries")
                );
            }
            (None, vec![Reading { name: expression.into(), value, location: watch.location }])
        } else {
            self.readings(expression, listener).map(|(_, value, readings)| (Some(value), readings))?
        };
        Ok((value, origin::origin(&mut self.replay_cursor(listener), readings)?))
    }

    /// The latest times at which an expression became true, and whether there are earlier ones. If it names locals,
    /// only their call is searched, and the third result is when that call began.
    pub fn when(&mut self, expression: &str, listener: &mut dyn Listener) -> Result<(Vec<Onset>, bool, Option<Time>)> {
        let (frame, mut cursor) = (self.frame, self.replay_cursor(listener));
        Ok(when::Condition::new(&mut cursor, expression, frame)?.onsets(&mut cursor, MOST_ROWS)?)
    }

    /// The instructions of a target: sorted, and never empty.
    fn sites(&self, target: &Target) -> Result<Vec<Pc>> {
        let mut sites = self.resolve(&mut target.clone())?;
        sites.sort_unstable();
        let unloaded = || Error::script(format!("{target} has not been loaded, so none of it has run"));
        let help = || if let Target::Function(name) = target { self.near_function(name) } else { None };
        Some(sites).filter(|sites| !sites.is_empty()).ok_or_else(|| unloaded().maybe_help(help()))
    }

    /// The instructions that are meant by asking why a place ran, or why it did not.
    fn points_of(&self, target: &Target) -> Result<Vec<Pc>> {
        let (sites, image) = (self.sites(target)?, self.game.vm().image());
        Ok(match (target, &sites[..]) {
            (Target::Function(name), _) if !self.is_line_id(name) => sites,
            (Target::Offset(_), &[site]) if image.routine_at(site).is_none() => {
                let shows =
                    |&pc: &Pc| image.target(pc).is_some_and(|block| block <= site && image.routine_at(block).is_none());
                (0..site).filter(shows).max_by_key(|&pc| image.target(pc)).map_or(sites, |show| vec![show])
            }
            (Target::Line { .. } | Target::Function(_), &[site]) => vec![self.code.point_of(&self.game, site)],
            _ => sites,
        })
    }

    /// Why a place last ran. None if it has not run.
    pub fn why_ran(&mut self, target: &Target, listener: &mut dyn Listener) -> Result<Option<Chain>> {
        let sites = self.points_of(target)?;
        let next = matches!(self.stop.reason, Reason::Hit | Reason::Step).then(|| self.game.vm().pc());
        Ok(causes::chain(&mut self.replay_cursor(listener), &sites, next)?)
    }

    pub fn why_not(&mut self, target: &Target, listener: &mut dyn Listener) -> Result<WhyNot> {
        let sites = self.points_of(target)?;
        Ok(whynot::WhyNotSearch::new(&mut self.replay_cursor(listener)).why_not(sites)?)
    }

    /// Why an option of the waiting menu, counted from 1, is unavailable. None if it is available.
    pub fn why_unavailable(&mut self, number: usize, listener: &mut dyn Listener) -> Result<Option<WhyNot>> {
        let options = self.game.vm().options();
        let option = options.get(number.wrapping_sub(1)).ok_or_else(|| match options.len() {
            0 => Error::script("there is no menu here").help("name the option's line, as in `whynot 12`"),
            count => Error::script(format!("the menu has {}", plural(count, "option"))),
        })?;
        let sites = Some(vec![option.origin]).filter(|_| !option.available);
        Ok(sites
            .map(|sites| whynot::WhyNotSearch::new(&mut self.replay_cursor(listener)).why_not(sites))
            .transpose()?)
    }

    /// The latest times at which a place ran. The template is that of a logpoint.
    pub fn visits(
        &mut self,
        target: &Target,
        template: &str,
        condition: Option<&str>,
        listener: &mut dyn Listener,
    ) -> Result<Visits> {
        let is_line = |target: &Target| !matches!(target, Target::Offset(_));
        let cores = self
            .sites(target)?
            .into_iter()
            .map(|site| if is_line(target) { self.code.core_of(&self.game, site) } else { site });
        let (mut sites, pieces) = (Vec::new(), split_template(template)?);
        for pc in cores.collect::<Vec<_>>() {
            for piece in &pieces {
                if let Piece::Expression(text) = piece {
                    self.game.compile_at(text, pc, true)?;
                }
            }
            sites.push((pc, condition.map(|text| self.game.compile_at(text, pc, true)).transpose()?));
        }
        Ok(visits::visits(&mut self.replay_cursor(listener), &sites, template, MOST_ROWS)?)
    }

    /// The latest calls, and whether there are earlier ones. With a name, those of that function and all within them.
    pub fn call_tree(&mut self, name: Option<&str>, listener: &mut dyn Listener) -> Result<(Vec<Called>, bool)> {
        let (image, language) = (self.game.vm().image(), self.game.language());
        let is_named = |own: &str| name.is_some_and(|name| language.function_matches(own, name));
        let roots: Vec<_> = self.functions().filter(|(own, _)| is_named(own)).map(|(_, routine)| routine).collect();
        let of_game = name.filter(|_| roots.is_empty());
        if let Some(name) = of_game.filter(|name| image.function(name).is_none_or(|it| image.builtin(it).is_some())) {
            let kind = if self.has_nodes() { "node" } else { "function" };
            return Err(
                Error::script(format!("the scripts have no {kind} `{name}`")).maybe_help(self.near_function(name))
            );
        }
        Ok(calls::calls(&mut self.replay_cursor(listener), &roots, of_game, MOST_ROWS)?)
    }

    /// The lines that have a phrase or an id. Also says whether they have all of it, and not only with values filled
    /// in.
    pub fn find(&mut self, text: &str, listener: &mut dyn Listener) -> Result<(Vec<Found>, bool)> {
        /// Matching a line that has a blank costs its length times the phrase's.
        const LONGEST: usize = 500;
        let phrase = Phrase::new(text)
            .ok_or_else(|| Error::script("there is no word in that").help("`search` finds signs too"))?;
        if phrase.weight() > LONGEST {
            return Err(
                Error::script(format!("that is over the limit of {LONGEST} letters")).help("a few words are enough")
            );
        }
        Ok(find::find(&mut self.replay_cursor(listener), text, &phrase)?)
    }

    /// When the statement began that showed an entry of the transcript, or when its menu waited.
    pub fn time_of_showing(&mut self, shown: Time, listener: &mut dyn Listener) -> Result<Time> {
        Ok(statement::time_of_showing(&mut self.replay_cursor(listener), shown)?)
    }
}
