//! From a trace's lines to its parts. It can be read as it grows.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::error::Category;
use xxhash_rust::xxh3::xxh3_128;

use super::event::{Event, FORMAT, Header, LONGEST_LINE, VERSION};
use super::values::spelled;
use crate::compile::{ForeignFile, Lines};
use crate::lang::traced::picked_id;
use crate::source::{Diagnostic, Error, Result, shorten};
use crate::vm::Datum;

/// Opening a part costs as much as loading its program, so their number is bounded.
const MOST_PARTS: usize = 10_000;

/// The help for any message about a damaged trace.
pub const DAMAGE_HELP: &str = "ask for the file again, as the recorder wrote it";

#[derive(Default)]
pub struct Trace {
    pub name: PathBuf,
    pub parts: Vec<Part>,
    /// The latest line that could not be read. What follows it is left out, up to the next header.
    pub damage: Option<Error>,
    is_skipping: bool,
    pub warnings: Vec<Diagnostic>,
    /// It comes from a [`super::Feed`].
    pub is_growing: bool,
    lines: u32,
    /// The line of the latest header, and its locale.
    header: Option<(u32, Option<String>)>,
    /// The programs so far, by a hash of their line and locale.
    programs: FxHashMap<u128, Rc<ForeignFile>>,
    /// For each variable, its value at the end of each part, with the line that gave it, in ascending order.
    values: FxHashMap<String, Vec<(u32, Datum)>>,
}

/// What happened under one program.
#[derive(Clone)]
pub struct Part {
    pub program: Rc<ForeignFile>,
    /// The line of its `program` event.
    pub line: u32,
    /// The line of the header that began this run of the game.
    header: u32,
    pub events: Vec<(u32, Event)>,
    pub conversations: usize,
}

impl Trace {
    pub fn growing(name: &Path) -> Self {
        Self { name: name.into(), is_growing: true, ..Self::default() }
    }

    /// Reads a complete trace. The result has at least one part.
    pub fn parse(name: &Path, bytes: &[u8]) -> Result<Self> {
        let mut trace = Self { name: name.into(), ..Self::default() };
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        // A disk that lost power may leave zeros where the last lines were to be.
        let text = text.trim_end_matches(|c: char| c == '\0' || c.is_whitespace());
        let (whole, last) = text.split_at(text.rfind(['\r', '\n']).map_or(0, |end| end + 1));
        trace.push(whole);
        let was_sound = trace.damage.is_none();
        if trace.push_line(last) == Some(Category::Eof) && was_sound && !trace.parts.is_empty() {
            let message = trace.at(trace.lines, "the last line is cut short, as by a crash, and is left out");
            (trace.damage, trace.warnings) = (None, vec![Diagnostic::warning(message)]);
        }
        // The last line is not searched, since a crash may have cut it within a character.
        if is_malformed && let Some(index) = whole.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)) {
            let message = trace.at(index as u32 + 1, &format!("some bytes are not valid {}", encoding.name()));
            trace.warnings.push(Diagnostic::warning(message).help(DAMAGE_HELP));
        }
        if trace.parts.is_empty() {
            let empty =
                || Error::script(trace.at(trace.lines.max(1), "the trace ends before its program")).help(DAMAGE_HELP);
            return Err(trace.damage.clone().unwrap_or_else(empty));
        }
        let has_others = trace.parts.len() > 1;
        trace.parts.pop_if(|last| last.conversations == 0 && has_others);
        if let [Part { conversations: 0, line, .. }] = trace.parts[..] {
            trace.warnings.push(Diagnostic::warning(trace.at(line, "the game started no conversation")));
        }
        Ok(trace)
    }

    /// Takes whole lines.
    pub fn push(&mut self, text: &str) {
        for line in text.lines().flat_map(|line| line.split('\r')) {
            self.push_line(line);
        }
    }

    /// Puts `file:line` before a message.
    pub fn at(&self, line: u32, message: &str) -> String {
        format!("{}:{line}: {message}", self.name.display())
    }

    /// What a variable held as a part began, if an earlier one of the same run has said.
    pub fn carried(&self, part: &Part, name: &str) -> Option<&Datum> {
        let values = self.values.get(name)?;
        let (line, value) = values[..values.partition_point(|(line, _)| *line < part.line)].last()?;
        (*line > part.header).then_some(value)
    }

    /// Returns the category of the JSON error, if the line is not an event.
    fn push_line(&mut self, line: &str) -> Option<Category> {
        self.lines = self.lines.saturating_add(1);
        let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if line.len() > LONGEST_LINE {
            self.refuse(&format!("this line is over the limit of {} MiB", LONGEST_LINE >> 20), DAMAGE_HELP);
        } else if !line.is_empty() {
            let event = serde_json::from_str(line);
            match event {
                Err(_) if let Some(header) = Header::parse(line) => self.begin(header),
                _ if self.is_skipping => {}
                _ if self.header.is_none() => self.refuse(
                    &format!("this is no trace, whose first line has the format \"{FORMAT}\""),
                    "a game writes one through `scriptdbg recorder`",
                ),
                Ok(event) => self.add(event, line),
                Err(error) => {
                    self.refuse(
                        &format!("this line is no event of a trace: {}", why_no_event(line, &error)),
                        DAMAGE_HELP,
                    );
                    return Some(error.classify());
                }
            }
        }
        None
    }

    fn refuse(&mut self, message: &str, help: &str) {
        if !std::mem::replace(&mut self.is_skipping, true) {
            self.damage = Some(Error::script(self.at(self.lines, message)).help(help));
        }
    }

    /// Several runs of a game may follow one another.
    fn begin(&mut self, Header { version, locale, .. }: Header) {
        (self.header, self.is_skipping) = (Some((self.lines, locale)), false);
        if version.number() != Some(VERSION) {
            let message = format!("this trace has version {}, which this scriptdbg does not read", spelled(&version));
            self.refuse(&message, "use a newer scriptdbg");
        }
    }

    fn add(&mut self, event: Event, text: &str) {
        let (line, header) = (self.lines, self.header.as_ref().map_or(0, |(line, _)| *line));
        match (event, self.parts.last_mut().filter(|part| part.header == header)) {
            (Event::Unknown | Event::Pick { query: true, .. }, _) => {}
            // Such a variable is the saliency strategy's count of picks, which no script writes.
            (Event::Write { name, .. }, _) if picked_id(&name).is_some() => {}
            (Event::Program { yarnc, lines }, _) => self.change_program(&yarnc, lines.unwrap_or_default(), text),
            (_, None) => self.refuse("this event comes before any program", DAMAGE_HELP),
            (event, Some(part)) => {
                part.conversations += usize::from(matches!(event, Event::Start { .. }));
                part.events.push((line, event));
            }
        }
    }

    #[expect(clippy::boxed_local, reason = "it is boxed to keep events small")]
    fn change_program(&mut self, yarnc: &str, texts: Box<FxHashMap<String, Option<String>>>, text: &str) {
        let (header, locale) = self.header.clone().unwrap_or_default();
        let key = xxh3_128(text.as_bytes()) ^ xxh3_128(locale.as_deref().unwrap_or_default().as_bytes());
        if !self.programs.contains_key(&key) {
            let Ok(bytes) = BASE64_STANDARD.decode(yarnc) else {
                return self.refuse("this program is not in base64", DAMAGE_HELP);
            };
            let texts =
                texts.into_iter().filter_map(|(id, text)| Some((id, text.filter(|text| !text.is_empty())?))).collect();
            let lines = Some(Lines { locale: locale.filter(|locale| !locale.is_empty()), texts });
            self.programs.insert(key, Rc::new(ForeignFile { path: self.name.clone(), bytes, dialogue: None, lines }));
        }
        let program = self.programs[&key].clone();
        if self.parts.last().is_some_and(|last| last.header == header && Rc::ptr_eq(&last.program, &program)) {
            return;
        } else if self.parts.len() == MOST_PARTS {
            let message = format!("the program changes more often than the limit of {MOST_PARTS} times");
            return self.refuse(&message, "record a shorter run");
        }
        self.close_part();
        self.parts.push(Part { program, line: self.lines, header, events: Vec::new(), conversations: 0 });
    }

    /// Records the last values of the current part, and drops the part if it has no conversation.
    fn close_part(&mut self) {
        let Some(part) = self.parts.last() else { return };
        for (line, event) in &part.events {
            if let Event::Set { name, value } | Event::Write { name, value } = event {
                let values = self.values.entry(name.clone()).or_default();
                values.pop_if(|(earlier, _)| *earlier > part.line);
                values.push((*line, value.clone()));
            }
        }
        self.parts.pop_if(|part| part.conversations == 0);
    }
}

/// The text of `error` has a line number, which would always be 1. An error from a parsed value has none.
fn why_no_event(line: &str, error: &serde_json::Error) -> String {
    match serde_json::from_str::<serde_json::Value>(line) {
        Ok(value) => shorten(&Event::deserialize(value).err().as_ref().unwrap_or(error).to_string(), 100).into(),
        Err(error) if error.is_eof() => "its JSON is cut short".into(),
        Err(error) => format!("its JSON is broken at column {}", error.column()),
    }
}
