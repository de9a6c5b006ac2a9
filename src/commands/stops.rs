//! Saying where we stopped, and why.

use super::{Console, Line, LineKind, Reply, Role, conversations, traces};
use crate::bytecode::{Scalar, Shape};
use crate::debugger::{Change, Ending, Hit, HitKind, Listener, Reason, Returned, Stop};
use crate::host::transcript_text;
use crate::project::list_instruction;
use crate::source::{SourceFile, plural, shorten};
use crate::vm::Pc;

impl Console {
    /// A few words on why we stopped, for a status line.
    pub fn status(&self) -> String {
        let stop = self.debugger.stop();
        if let Some(status) = traces::status(self) {
            return status;
        }
        let waiting = match (&stop.reason, stop.hits.first()) {
            (Reason::Failed(fault), _) => format!("error: {}", fault.message()),
            _ if let Some(fault) = &stop.refused => format!("error: {}", fault.message()),
            (Reason::Menu, _) => "waiting for a choice".into(),
            (Reason::Question(question), _) => format!("waiting for an answer to {}", question.name),
            (Reason::FrameLimit(frames), _) => format!("frame limit, after {}", plural(*frames as usize, "frame")),
            (Reason::Ended, _) => "ended".into(),
            (_, Some(hit)) => hit_title(hit).to_lowercase(),
            (Reason::Start, _) => "at the start".into(),
            (Reason::Interrupted, _) => "interrupted".into(),
            _ if let Some(move_label) = self.move_label.filter(|_| !self.is_attached()) => return move_label.into(),
            _ if stop.returned.is_some() => "returned".into(),
            _ if let Some(ending) = &stop.ended => {
                if ending.is_death { "its entity died" } else { "its thread ended" }.into()
            }
            _ if stop.backward => "stepped back".into(),
            _ => "stepped".into(),
        };
        match self.move_label {
            _ if self.is_attached() && !self.is_following() => format!("{waiting}; `goto end` follows"),
            Some(move_label) => format!("{move_label}; {waiting}"),
            None => waiting,
        }
    }

    /// Reports a move that was no run and no step. `move_label` names it in the status.
    pub(super) fn report_move(&mut self, move_label: &'static str, listener: &mut dyn Listener) -> Reply {
        let reply = self.report_stop(false, listener);
        self.move_label = Some(move_label);
        reply
    }

    /// With `instruction`, it shows the next instruction as well as its source.
    pub fn report_stop(&mut self, instruction: bool, listener: &mut dyn Listener) -> Reply {
        let stop = self.debugger.stop().clone();
        let pc = self.debugger.game().vm().pc();
        (self.listed, self.move_label) = (None, None);
        let mut lines: Vec<_> = stop.hits.iter().flat_map(|hit| self.hit_lines(hit, stop.backward)).collect();
        lines.extend(stop.returned.iter().map(return_line));
        lines.extend(stop.ended.iter().map(ending_line));
        // While a game is followed the place keeps changing, and the screen shows it anyway.
        let headline =
            self.headline(&stop).of_kind(if self.awaits_game() { LineKind::Excerpt } else { LineKind::Text });
        lines.extend(if self.debugger.has_threads() { headline.wrapped() } else { vec![headline] });
        let excerpt = self.excerpt(self.debugger.frame_pc());
        if !matches!(stop.reason, Reason::Ended | Reason::FrameLimit(_) | Reason::Menu) {
            let listed = (instruction || excerpt.is_none())
                .then(|| Line::of(Role::Dim, list_instruction(self.debugger.game(), pc).text()));
            lines.extend(excerpt.into_iter().chain(listed).map(|line| line.of_kind(LineKind::Excerpt)));
        }
        if let Some(fault) = &stop.refused {
            let advice = fault.advice().into_iter().flat_map(str::lines).map(Line::hint);
            let way_out = (stop.reason != Reason::Menu).then(|| Line::hint("`forget` drops the rest of the route."));
            lines.extend([Line::of(Role::Error, fault.message())].into_iter().chain(advice).chain(way_out));
        }
        // While following, the game makes the next move, so the user needs no hint.
        if !self.is_following() || matches!(stop.reason, Reason::Failed(_)) {
            lines.extend(self.what_next(&stop));
            lines.extend((stop.reason == Reason::Ended).then(|| conversations::offer(self)).flatten());
        }
        if stop.reason == Reason::Ended
            && let count @ 1.. = self.debugger.game().missed().len()
        {
            lines.push(Line::hint(format!(
                "Calls of {} gave \"\". `info missed` ranks them.",
                plural(count, "unknown function")
            )));
        }
        lines.extend(traces::end_lines(self));
        lines.extend(self.display_lines(0, listener));
        let failed = matches!(stop.reason, Reason::Failed(_)) || stop.refused.is_some();
        Reply { lines, moved: true, by_instruction: instruction, failed, ..Reply::default() }
    }

    fn headline(&self, stop: &Stop) -> Line {
        let breakpoints: Vec<_> =
            stop.hits.iter().filter(|hit| hit.kind == HitKind::Breakpoint).map(|hit| hit.id.to_string()).collect();
        let prefix =
            if breakpoints.is_empty() { String::new() } else { format!("Breakpoint {}, ", breakpoints.join(", ")) };
        let (role, words) = match &stop.reason {
            Reason::Failed(_) => (Role::Error, "Error at"),
            Reason::Menu => (Role::Heading, "Menu at"),
            Reason::Question(_) => (Role::Heading, "Waiting for the game at"),
            Reason::FrameLimit(_) => (Role::Heading, "Stopped at the frame limit,"),
            Reason::Ended if self.debugger.plays_conversations() => (Role::Heading, "The conversation ended at"),
            Reason::Ended => (Role::Heading, "The program ended at"),
            _ if stop.ends_trace => (Role::Heading, "Now at"),
            Reason::Interrupted => (Role::Warning, "Interrupted at"),
            Reason::Start if stop.backward => (Role::Heading, "Back at the start,"),
            Reason::Start => (Role::Heading, "Paused at the start,"),
            _ if !breakpoints.is_empty() => (Role::Heading, "at"),
            _ if stop.backward => (Role::Heading, "Back at"),
            Reason::Hit => (Role::Heading, "Stopped at"),
            Reason::Step => (Role::Heading, "Now at"),
        };
        let function = self.debugger.calls(0..1).pop().map(|call| call.function).filter(|name| !name.starts_with('('));
        let line =
            Line::of(role, format!("{prefix}{words} ")).and_place(self.debugger.game(), self.debugger.frame_pc());
        let line = function.iter().fold(line, |line, function| line.then(" in ").and(Role::Name, function));
        line.and_time(self.debugger.time(), self.debugger.turn().as_ref())
    }

    fn hit_lines(&self, hit: &Hit, backward: bool) -> Vec<Line> {
        let title = Line::of(Role::Heading, format!("{}: ", hit_title(hit)));
        match &hit.kind {
            HitKind::Breakpoint | HitKind::Log(_) => Vec::new(),
            HitKind::Caught(text) => vec![title.then(text)],
            HitKind::BadCondition(error) => vec![title.and(Role::Error, format!("its condition failed: {error}"))],
            HitKind::Write(Change { name, old, new, pc, is_by_game }) => {
                let verb = match (backward, old == new) {
                    (true, _) if *is_by_game => " is about to be set by the game, after ",
                    _ if *is_by_game => " was set by the game, after ",
                    (true, _) => " is about to be written at ",
                    (false, true) => " was written, unchanged, at ",
                    (false, false) => " changed at ",
                };
                vec![
                    title.and(Role::Name, name).then(verb).and_place(self.debugger.game(), *pc),
                    Line::plain("  old: ").and(Role::Old, old),
                    Line::plain("  new: ").and(Role::Value, new),
                ]
            }
        }
    }

    fn what_next(&self, stop: &Stop) -> Vec<Line> {
        match &stop.reason {
            Reason::Failed(fault) => {
                let advice = fault.advice().into_iter().flat_map(str::lines).map(Line::hint);
                [Line::of(Role::Error, fault.message())].into_iter().chain(advice).collect()
            }
            Reason::Menu => {
                // Going forward, the menu is on the transcript already.
                let menu = if stop.backward {
                    transcript_text(&self.debugger.game().menu_entry().output)
                } else {
                    String::new()
                };
                let menu = menu.lines().map(|line| Line::plain(line).of_kind(LineKind::Excerpt));
                let hint = match self.debugger.recorded_choice() {
                    Some(number) => format!("Going on takes {number} again; `choose N` changes the past."),
                    None => "Pick one with `choose N`, or just the number.".into(),
                };
                menu.chain([Line::hint(hint)]).collect()
            }
            Reason::Question(question) => {
                let value = match question.wanted.scalar {
                    _ if question.wanted.shape != Shape::One => "a value",
                    Scalar::Bool => "true or false",
                    Scalar::Int | Scalar::Single | Scalar::Float => "a number",
                    Scalar::Str => "a text in quotes",
                    _ => "a value",
                };
                vec![
                    Line::plain("What does ").and(Role::Name, &question.text).then(" return?"),
                    Line::hint(format!(
                        "Type {value}, or `answer --always VALUE`. `scriptdbg host` drafts a file of answers for --host."
                    )),
                ]
            }
            Reason::Start if stop.backward && self.is_attended && self.debugger.has_own_choices() => {
                vec![Line::note("Going on repeats your choices. After `forget`, each menu asks again.")]
            }
            Reason::Ended => {
                let game = self.debugger.game();
                game.language().left_undone(game.vm()).map(Line::hint).into_iter().collect()
            }
            Reason::FrameLimit(frames) => {
                let more = self.debugger.game().vm().frames_at_a_time().max(1);
                let frames = plural(*frames as usize, "frame");
                vec![Line::hint(format!(
                    "It loops, and has run {frames}. `continue` runs {more} more; --frames sets how many."
                ))]
            }
            _ => Vec::new(),
        }
    }

    /// The source line that an instruction comes from.
    pub(super) fn excerpt(&self, pc: Pc) -> Option<Line> {
        let place = self.debugger.game().place_near(pc)?;
        let line = self.source_line(Line::default(), place.source.as_ref()?, place.start.line);
        Some(Line { place: Some(place), ..line })
    }

    /// Adds a numbered, highlighted line of source to `gutter`.
    pub(super) fn source_line(&self, gutter: Line, source: &SourceFile, number: u32) -> Line {
        self.and_code(gutter.and(Role::Dim, format!("{number:>5}  ")), source.line(number))
    }

    /// Adds one line of a script, highlighted.
    pub(super) fn and_code(&self, mut line: Line, code: &str) -> Line {
        /// A generated file may be one line of megabytes.
        const WIDEST: usize = 240;
        let (text, mut at) = (shorten(code, WIDEST).replace('\t', "    "), 0);
        for token in self.debugger.game().language().highlight_line(&text) {
            let (Some(before), Some(inside)) = (text.get(at..token.range.start), text.get(token.range.clone())) else {
                break;
            };
            line = line.then(before).and(Role::Token(token.class), inside);
            at = token.range.end;
        }
        line.then(&text[at..])
    }

    /// The pinned expressions from the `first` on.
    pub(super) fn display_lines(&mut self, first: usize, listener: &mut dyn Listener) -> Vec<Line> {
        /// They come again at every stop, so each keeps to a line or two.
        const WIDEST: usize = 160;
        let displays = self.debugger.displays.clone();
        let line = |(index, expression): (usize, String)| {
            let line = Line::of(Role::Dim, format!("{}: ", index + 1)).and(Role::Name, &expression).then(" = ");
            match self.debugger.evaluate(&expression, WIDEST, listener) {
                Ok(value) => line.and(Role::Value, value.text),
                Err(error) => line.and(Role::Dim, format!("<{}>", error.message())),
            }
            .of_kind(LineKind::Display)
        };
        displays.into_iter().enumerate().skip(first).map(line).collect()
    }
}

fn ending_line(Ending { thread, is_death }: &Ending) -> Line {
    Line::plain(match thread.guest.as_ref().or(thread.entity.as_ref()).filter(|_| *is_death) {
        Some(entity) => format!("{entity} has died, so its thread never goes on."),
        None => format!("That was the end of {thread}."),
    })
}

fn return_line(Returned { function, value, goes_on }: &Returned) -> Line {
    let line = Line::of(Role::Name, function).then(match (goes_on, value) {
        (None, _) => " returned",
        (Some(_), Some(_)) => " replied",
        (Some(_), None) => " has idled",
    });
    let line = value.iter().fold(line, |line, value| line.then(" ").and(Role::Value, value));
    goes_on.iter().fold(line, |line, thread| line.then(format!(", and goes on as thread {thread}")))
}

fn hit_title(hit: &Hit) -> String {
    let kind = match hit.kind {
        HitKind::Write(_) => "Watchpoint",
        HitKind::Caught(_) => "Catch",
        _ => "Breakpoint",
    };
    format!("{kind} {}", hit.id)
}
