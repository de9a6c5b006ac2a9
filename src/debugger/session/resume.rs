//! Playing a session into a fresh run: by its times on the same build, else by its anchors.

use md5::{Digest, Md5};
use rustc_hash::FxHashSet;

use super::anchor::{Anchor, Moment};
use super::save::build_digest;
use super::{Loaded, Mark, SavedInput, Session};
use crate::debugger::cursor::{Interrupted, Interruptible};
use crate::debugger::threads::Selection;
use crate::debugger::{Breakpoint, Debugger, Listener};
use crate::host::{Asks, Halt, Input, Need};
use crate::source::{Error, Result, SourceFile, hex, is_readable};
use crate::vm::{LoadRequest, Time, Wanted};

/// How far to run in search of something that lay ahead of the position, beyond twice what it took before.
/// An edit may have made an endless loop there, which the user has not come to.
const PATIENCE: Time = 50_000_000;

/// How well a session fitted the run that it was played into.
#[derive(Default)]
pub(super) struct Resumed {
    /// The session's own times held, so no anchor was needed.
    is_exact: bool,
    /// The replay did not come to the session's position.
    pub stopped_early: bool,
    pub notes: Vec<String>,
}

impl Resumed {
    fn stop_early(&mut self, why: &str) {
        self.stopped_early = true;
        self.notes.push(format!("Stopped early: {why}."));
    }
}

/// How the times of a session fall in this run.
enum Fit {
    Exact,
    /// For the origin and each input that could be replayed: the time just after it, and the inputs made by then.
    Anchored(Vec<(Time, usize)>),
}

impl Debugger {
    /// Goes to where a session stood. Gives notes on whatever did not fit.
    pub fn replay(&mut self, session: &Session, listener: &mut dyn Listener) -> Result<Vec<String>> {
        let (ours, theirs) = (self.game.language().name(), session.recipe.language.as_deref().unwrap_or_default());
        if theirs != ours {
            return Err(Error::script(format!("the session is of a {theirs} program, and this one is {ours}")));
        }
        let Resumed { is_exact, mut notes, .. } = self.load_session(session, listener)?;
        if !is_exact {
            notes.insert(
                0,
                "The session was made for another build, so it was replayed by its choices and lines.".into(),
            );
        }
        Ok(notes)
    }

    pub(super) fn load_session(&mut self, session: &Session, listener: &mut dyn Listener) -> Result<Resumed> {
        let exact =
            self.has_same_code(session) && self.adopt_traced(session) && self.play_by_times(session, listener)?;
        let mut resumed = Resumed { is_exact: exact, ..Resumed::default() };
        let (fit, time) = if exact {
            (Fit::Exact, session.position.time)
        } else {
            self.rewind();
            self.forget_future();
            let mut starts = vec![(self.time(), 0)];
            let stop =
                self.play_by_anchors(session, &mut starts, &mut resumed, listener).unwrap_or_else(|Interrupted| {
                    resumed.stop_early("the replay was interrupted");
                    starts.clear();
                    self.time()
                });
            (Fit::Anchored(starts), stop)
        };
        let made = self.timeline.inputs.len();
        self.timeline.dropped =
            session.dropped.iter().map(|(before, text)| (made.min(*before), text.clone())).collect();
        self.place_marks(session, &fit, time, &mut resumed.notes, listener)?;
        let watches = self.place_watches(session, &fit, listener)?;
        self.show_from_origin(time, listener);
        self.scripted = session.scripted.clone();
        self.displays.clone_from(&session.preferences.displays);
        self.place_breakpoints(session, watches, exact, &mut resumed.notes);
        Ok(resumed)
    }

    /// Whether the session was made with this code, as far as can be told before anything runs.
    pub fn has_same_code(&self, session: &Session) -> bool {
        let setup = &self.game.setup;
        let is_unchanged = |(name, checksum): (&String, &String)| {
            let path = setup.root.join(name);
            let bytes = is_readable(&path).then(|| self.game.files("").read(&path).ok()).flatten();
            let source = bytes.map(|bytes| SourceFile::decode(&path, &bytes, setup.request.encoding, &mut Vec::new()));
            source.is_some_and(|source| hex(&source.checksum()) == *checksum)
        };
        session.build == build_digest(setup)
            && (session.stand_ins.is_none() || session.stand_ins == self.game.stand_ins_digest())
            && session.asked.iter().all(|(request, digest)| self.game.answers_alike(request, digest))
            && match &session.loaded {
                Loaded::Files(files) => files.iter().all(is_unchanged),
                Loaded::Digest(_) => true,
            }
    }

    fn play_by_times(&mut self, session: &Session, listener: &mut dyn Listener) -> Interruptible<bool> {
        for (index, input) in session.inputs.iter().enumerate() {
            self.run_up_to(input.time, listener)?;
            self.define_dropped(session, index);
            // Options may have changed places in the dialogue, and left the code as it was.
            let reworded = matches!(&input.input, Input::Choose { number, text }
                if self.game.vm().options().get(number.wrapping_sub(1)).is_none_or(|option| option.label != *text));
            if self.time() != input.time || reworded || self.perform(&input.input, listener)?.is_err() {
                return Ok(false);
            }
        }
        let Session { position, end, .. } = session;
        let furthest = end.time.max(position.time);
        self.run_up_to(furthest, listener)?;
        self.define_dropped(session, session.inputs.len());
        let reached = self.time() >= furthest;
        if self.time() == furthest && (end.blocked || (furthest == position.time && position.anchor == Anchor::Halt)) {
            self.run_quietly(0, listener)?;
        }
        // Version 1 has no record of `isFile`.
        let known: FxHashSet<_> = session.asked.iter().map(|(request, _)| request).collect();
        let is_new = |request: &LoadRequest| {
            !matches!(request, LoadRequest::File { wanted: Wanted::Presence, .. }) && !known.contains(request)
        };
        let has_read_more = self.game.file_answers().any(|(request, _)| is_new(request));
        Ok(reached && !has_read_more && self.has_loaded_the_same(&session.loaded, listener)?)
    }

    fn has_loaded_the_same(&mut self, loaded: &Loaded, listener: &mut dyn Listener) -> Interruptible<bool> {
        let digest = match loaded {
            Loaded::Files(files) => return Ok(self.loaded_files().all(|(name, _)| files.contains_key(&name))),
            Loaded::Digest(digest) => digest,
        };
        // The digest covers files that were loaded after the position, and does not say how long after.
        let (limit, mut count) = (self.time() + PATIENCE, None);
        loop {
            let units = Some(self.game.vm().image().units.len());
            if std::mem::replace(&mut count, units) != units {
                let mut checksums: Vec<_> = self.loaded_files().map(|(_, checksum)| checksum).collect();
                checksums.sort_unstable();
                if hex(&Md5::digest(checksums.as_flattened())) == *digest {
                    return Ok(true);
                }
            }
            if self.time() >= limit || !self.run_quietly(limit, listener)? {
                return Ok(false);
            }
        }
    }

    pub(super) fn run_up_to(&mut self, time: Time, listener: &mut dyn Listener) -> Interruptible<()> {
        while self.time() < time && self.run_quietly(time, listener)? {}
        Ok(())
    }

    /// Compiles, and does not run, the edits that were dropped before one of the session's own inputs was made.
    fn define_dropped(&mut self, session: &Session, input: usize) {
        let input = session.traced_inputs() + input;
        let first = session.dropped.partition_point(|(before, _)| *before < input);
        for (_, text) in session.dropped[first..].iter().take_while(|(before, _)| *before == input) {
            // An edit that fails to compile needed the locals of its own time, and so defines nothing that lasts.
            drop(self.game.compile_at(text, self.game.vm().pc(), false));
            self.game.forget_snippets();
        }
        self.code.update(&self.game);
    }

    /// Fills `starts` for [`Fit::Anchored`], and gives the time of the position.
    fn play_by_anchors(
        &mut self,
        session: &Session,
        starts: &mut Vec<(Time, usize)>,
        resumed: &mut Resumed,
        listener: &mut dyn Listener,
    ) -> Interruptible<Time> {
        let fits = self.play_traced(session, starts, listener)?;
        if !fits && starts.get(session.position.applied).is_none() {
            resumed.stop_early("the rest of the trace no longer fits");
            self.reach_end_of_trace(Time::MAX, listener)?;
            return Ok(self.time());
        }
        for (index, input) in session.inputs.iter().enumerate().filter(|_| fits) {
            let is_ahead = session.traced_inputs() + index >= session.position.applied;
            let limit = if is_ahead { self.limit_for(input.time) } else { Time::MAX };
            self.define_dropped(session, index);
            // A draw or a pick halts the run only if it is asked for.
            let mut here = session.inputs[index..].iter().take_while(|later| later.time == input.time);
            self.asks = here.find(|later| !later.input.is_instant()).map_or(Asks::Nothing, |later| later.input.asks());
            let replayed = self.replay_input(input, limit, &mut resumed.notes, listener);
            self.asks = Asks::Nothing;
            match replayed? {
                Ok(()) => starts.push((self.time(), self.head.applied)),
                Err(misfit) if is_ahead => {
                    resumed.notes.push(format!("Dropped the end of the recorded future: {}.", misfit.message()));
                    break;
                }
                Err(misfit) => {
                    resumed.stop_early(misfit.message());
                    return Ok(self.time());
                }
            }
        }
        self.define_dropped(session, session.inputs.len());
        if !self.go_to_moment(&session.position, starts, Time::MAX, listener)? {
            resumed.stop_early(missed(&session.position.anchor).message());
            // The search has run on to the trace's next input, which may well begin another conversation.
            if let Some(&(since, _)) = starts.get(session.position.applied).filter(|_| session.traced.is_some()) {
                self.seek(since, listener)?;
            }
        }
        let time = self.time();
        // An input may have led straight to a question or an error, which only trying finds.
        if session.end.blocked && session.end.time == session.position.time {
            self.run_quietly(0, listener)?;
        }
        Ok(time)
    }

    fn limit_for(&self, time_before: Time) -> Time {
        self.time().saturating_add(time_before.saturating_mul(2)).saturating_add(PATIENCE)
    }

    /// The inner `Err` says why the story no longer fits.
    fn replay_input(
        &mut self,
        saved: &SavedInput,
        limit: Time,
        notes: &mut Vec<String>,
        listener: &mut dyn Listener,
    ) -> Interruptible<Result<()>> {
        let (anchor, mut input) = (saved.anchor.as_ref().unwrap_or(&Anchor::Halt), saved.input.clone());
        if !self.reach(anchor, limit, listener)? {
            return Ok(Err(missed(anchor)));
        }
        let waiting = self.timeline.blocked.as_ref().and_then(Halt::need).cloned();
        match &mut input {
            Input::Choose { text, .. } if !self.game.vm().at_menu() => {
                return Ok(Err(Error::script(format!(
                    "the story no longer comes to the menu where \"{text}\" was chosen"
                ))));
            }
            Input::Choose { number, text } => *number = self.same_option(*number, text, notes),
            Input::Pick { number, text } if let Some(Need::Pick { labels, .. }) = &waiting => {
                let same = (1..).zip(labels).filter(|(_, label)| *label == text).map(|(found, _): (usize, _)| found);
                *number = same.min_by_key(|found| found.abs_diff(*number)).unwrap_or(*number);
            }
            // An answer or a pick that is no longer asked for does no harm.
            Input::Pick { .. } => return Ok(Ok(())),
            Input::Answer { function, .. } if waiting.as_ref().and_then(Need::name) != Some(function) => {
                return Ok(Ok(()));
            }
            _ => {}
        }
        self.perform(&input, listener)
    }

    /// Runs from the input before a moment to its anchor, and no further than the next input or `limit`.
    fn go_to_moment(
        &mut self,
        moment: &Moment,
        starts: &[(Time, usize)],
        limit: Time,
        listener: &mut dyn Listener,
    ) -> Interruptible<bool> {
        let Some(&(since, made)) = starts.get(moment.applied) else { return Ok(false) };
        if (since, made) != (self.time(), self.head.applied) {
            self.seek(since, listener)?;
        }
        let next = self.timeline.inputs.get(made).map_or(limit, |input| input.time);
        self.reach(&moment.anchor, next, listener)
    }

    fn time_of(&mut self, moment: &Moment, fit: &Fit, listener: &mut dyn Listener) -> Interruptible<Option<Time>> {
        let Fit::Anchored(starts) = fit else { return Ok(Some(moment.time)) };
        Ok(self.go_to_moment(moment, starts, self.limit_for(moment.time), listener)?.then(|| self.time()))
    }

    fn place_marks(
        &mut self,
        session: &Session,
        fit: &Fit,
        position: Time,
        notes: &mut Vec<String>,
        listener: &mut dyn Listener,
    ) -> Interruptible<()> {
        let times = self.timeline.inputs.iter().map(|input| input.time);
        let times_hold = position == session.position.time && times.eq(session.inputs.iter().map(|input| input.time));
        for (name, mark) in &session.marks {
            let time = match mark {
                Mark::At(moment) => self.time_of(moment, fit, listener)?,
                Mark::Time(time) => times_hold.then_some(*time),
            };
            match time {
                Some(time) => drop(self.marks.insert(name.clone(), time)),
                None => notes.push(format!("Dropped the mark `{name}`: the program no longer comes there.")),
            }
        }
        Ok(())
    }

    /// Sets each watchpoint where it was first set, since its expression may mean another place elsewhere.
    fn place_watches(
        &mut self,
        session: &Session,
        fit: &Fit,
        listener: &mut dyn Listener,
    ) -> Interruptible<Vec<Option<Breakpoint>>> {
        let mut placed = Vec::new();
        for (spec, point) in session.preferences.breakpoints.iter().zip(&session.points) {
            let mut watch = None;
            if let Some((moment, outward)) = &point.set_at
                && let Some(time) = self.time_of(moment, fit, listener)?
            {
                self.seek(time, listener)?;
                let selected = self.select(Selection { thread: point.thread.clone(), outward: *outward });
                watch = selected.and_then(|()| self.prepare(point.id, spec.clone())).ok();
            }
            placed.push(watch);
        }
        Ok(placed)
    }

    fn place_breakpoints(
        &mut self,
        session: &Session,
        mut placed: Vec<Option<Breakpoint>>,
        exact: bool,
        notes: &mut Vec<String>,
    ) {
        for (index, spec) in session.preferences.breakpoints.iter().enumerate() {
            let stored = session.points.get(index);
            // Numbers stay apart, and leave room for more, whatever a file says.
            let id = stored.map_or(0, |point| point.id.min(u32::MAX as usize)).max(self.points.last_id + 1);
            let hits = stored.filter(|_| exact).map_or(0, |point| point.hits.min(u64::MAX / 2));
            self.points.last_id = id;
            match placed.get_mut(index).and_then(Option::take).map_or_else(|| self.prepare(id, spec.clone()), Ok) {
                Ok(point) => self.points.all.push(Breakpoint { id, hits, ..point }),
                Err(error) => notes.push(format!("Dropped breakpoint {id}, `{}`: {}.", spec.trigger, error.message())),
            }
        }
    }

    /// The option with that text, else the one in that position.
    fn same_option(&self, number: usize, text: &str, notes: &mut Vec<String>) -> usize {
        let options = self.game.vm().options();
        let same = (1..).zip(options).filter(|(_, option)| option.label == text);
        same.map(|(found, _): (usize, _)| found).min_by_key(|found| found.abs_diff(number)).unwrap_or_else(|| {
            let stand_in = options.get(number.wrapping_sub(1)).filter(|option| option.available);
            notes.extend(
                stand_in.map(|option| format!("\"{text}\" is gone; took option {number}, \"{}\".", option.label)),
            );
            number
        })
    }

    /// Records an input here, and runs the instruction that waited for it.
    fn perform(&mut self, input: &Input, listener: &mut dyn Listener) -> Interruptible<Result<()>> {
        let value = match input {
            Input::Choose { number, .. } | Input::Pick { number, .. } => (*number as i64).into(),
            Input::Answer { value, .. } => value.clone(),
            Input::Jump { to, .. } => return Ok(self.record_jump(to.clone())),
            Input::Edit { text, thread, frame, .. } => {
                let selected = self.select(Selection { thread: thread.clone(), outward: *frame });
                let code = selected.and_then(|()| self.game.compile_at(text, self.frame_pc(), false));
                let done = code.and_then(|code| self.record_edit(text, code, self.frame, listener));
                self.game.show_thread(None);
                return Ok(done
                    .map(drop)
                    .map_err(|error| Error::script(format!("`{text}` fails now: {}", error.message()))));
            }
            _ => return Ok(self.give(input.clone(), listener)),
        };
        self.asks = input.asks();
        let halt = self.run_to_pause(0);
        self.asks = Asks::Nothing;
        let Halt::Needs(need) = halt else { return Ok(Err(missed(&Anchor::Halt))) };
        let done = need.input(&mut self.game, value).and_then(|input| self.give(input, listener));
        self.run_quietly(0, listener)?;
        Ok(done)
    }
}

fn missed(anchor: &Anchor) -> Error {
    Error::script(match anchor {
        Anchor::Statement { at, .. } => format!("the program no longer comes to {at} as it did"),
        Anchor::End => "the conversation no longer ends where it did".into(),
        _ => "the program no longer runs as it did".into(),
    })
}
