//! What a script shows, as entries and as text.

use rustc_hash::FxHashMap;

use super::Game;
use crate::vm::{Level, MenuItem, Output, Pc, Time};

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// It has been shown from this time on.
    pub time: Time,
    /// `file:line:column`, for a warning or an error.
    pub place: Option<String>,
    pub output: Output,
}

/// Keeps a warning in a loop from burying everything else.
#[derive(Default)]
pub(super) struct Folding {
    /// The warnings shown for each instruction, each with the time that it first came.
    shown: FxHashMap<Pc, Vec<(String, Time)>>,
    folded: usize,
}

impl Folding {
    /// One place may well warn about a few different things.
    const PER_PLACE: usize = 5;

    /// A replay shows the same warnings as the first run did.
    fn shows(&mut self, pc: Pc, text: &str, time: Time) -> bool {
        let shown = self.shown.entry(pc).or_default();
        let shows = match shown.iter().find(|(known, _)| known == text) {
            Some((_, first)) => *first == time,
            None if shown.len() < Self::PER_PLACE => {
                shown.push((text.into(), time));
                true
            }
            None => false,
        };
        self.folded += usize::from(!shows);
        shows
    }
}

impl Entry {
    /// Whether it is a warning or an error, which go to stderr.
    pub fn is_log(&self) -> bool {
        matches!(self.output, Output::Log { .. })
    }

    /// As `play` prints it, without the last line's ending.
    pub fn text(&self) -> String {
        match &self.place {
            Some(place) => format!("{place}: {}", transcript_text(&self.output)),
            None => transcript_text(&self.output),
        }
    }
}

pub fn transcript_text(output: &Output) -> String {
    match output {
        Output::Line { speaker: Some(speaker), text, .. } => format!("{speaker}: {text}"),
        Output::Line { text, .. } => text.clone(),
        Output::Command { text, .. } | Output::Call { text, .. } => format!("<<{text}>>"),
        Output::Options { options } => {
            let rows = options.iter().zip(1..).map(|(option, number)| option_text(number, option));
            rows.collect::<Vec<_>>().join("\n")
        }
        Output::Choice { number } => format!("> {number}"),
        Output::Log { level: Level::Error, text } => format!("error: {text}"),
        Output::Log { text, .. } => format!("warning: {text}"),
    }
}

pub fn option_text(number: usize, option: &MenuItem) -> String {
    format!("[{number}] {}{}", option.text, if option.available { "" } else { " (unavailable)" })
}

impl Game {
    /// How many repeated warnings were left out.
    pub fn folded_warnings(&self) -> usize {
        self.folding.folded
    }

    /// The future has changed: warnings first seen in it count as new again.
    pub fn forget_warnings_after(&mut self, time: Time) {
        self.folding.shown.values_mut().for_each(|shown| shown.retain(|(_, first)| *first <= time));
    }

    pub(super) fn gather_outputs(&mut self) {
        for output in self.vm.take_outputs() {
            let (pc, time) = (self.written_origin(self.vm.stepped()), self.vm.time());
            let place = match &output {
                Output::Log { level: Level::Notice, text }
                    if !self.vm.in_transaction() && !self.folding.shows(pc, text, time) =>
                {
                    continue;
                }
                Output::Log { .. } => self.place_near(pc).map(|place| format!("{place}:{}", place.start.column)),
                _ => None,
            };
            self.outputs.push(Entry { time, place, output });
        }
    }
}
