//! The editor's breakpoints. They outlast a program, so each is kept as the editor asked for it, and placed in the
//! debugger of each program that comes.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::connection::explain;
use super::debuggee::Debuggee;
use super::handles::FrameRef;
use super::protocol::{Breakpoint, BreakpointChange, Client, Event, Source};
use crate::debugger::{self, Again, Catch, Debugger, Spec, Target, Trigger};
use crate::source::{Error, Position, Result, SourceFile, read_source, real_path};

/// Which request set a breakpoint. The next such request replaces it.
#[derive(Clone, PartialEq)]
pub enum Origin {
    File(EditorPath),
    Functions,
    Exceptions,
    Data,
}

/// A path as the editor spells it. On Windows, editors differ from us and from each other in letter case and slashes.
#[derive(Clone, Debug)]
pub struct EditorPath(pub String);

impl PartialEq for EditorPath {
    fn eq(&self, other: &Self) -> bool {
        let folded = |path: &str| {
            let is_of_windows = path.starts_with(r"\\") || path.get(1..2) == Some(":");
            is_of_windows.then(|| path.to_lowercase().replace('/', r"\"))
        };
        self.0 == other.0 || folded(&self.0).is_some_and(|own| Some(own) == folded(&other.0))
    }
}

/// What a breakpoint is on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    /// Both count from 1, and the column is in UTF-16 units.
    Line {
        line: u32,
        column: Option<u32>,
    },
    Function(String),
    Catch(String),
    Data {
        frame: FrameRef,
        expression: String,
    },
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Conditions {
    condition: Option<String>,
    hit_condition: Option<String>,
    log_message: Option<String>,
}

#[derive(Default)]
pub struct BreakpointList {
    all: Vec<Entry>,
    last_id: usize,
    /// The [generation](crate::commands::Console::generation) of the program that they were placed in.
    generation: u64,
}

struct Entry {
    origin: Origin,
    subject: Subject,
    conditions: Conditions,
    /// The debugger's number for it, or why it has none.
    debugger_id: Result<usize, String>,
    /// Its file had been edited since the program read it, so its line is already that of the next `reload`.
    is_in_edited_file: bool,
    /// As the editor last heard of it.
    reported: Breakpoint,
}

impl BreakpointList {
    /// Breakpoints that have not changed keep their counts of hits, and the frames that they watch in.
    pub fn replace(
        &mut self,
        origin: Origin,
        requested: Vec<(Subject, Conditions)>,
        mut debuggee: Option<&mut Debuggee>,
        client: &Client,
    ) -> Vec<Breakpoint> {
        let mut old: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for point in self.all.extract_if(.., |point| point.origin == origin).filter(|point| point.debugger_id.is_ok()) {
            old.entry((point.subject.clone(), point.conditions.clone())).or_default().push(point);
        }
        let first = self.all.len();
        let is_in_edited_file = match (&origin, &debuggee) {
            (Origin::File(path), Some(debuggee)) => is_edited(&debuggee.console.debugger, &path.0),
            _ => false,
        };
        for key in requested {
            let point = old.get_mut(&key).and_then(Vec::pop).unwrap_or_else(|| {
                let mut point = self.new_entry(origin.clone(), key.0, key.1);
                debuggee.iter_mut().for_each(|debuggee| point.place(debuggee));
                point
            });
            self.all.push(Entry { is_in_edited_file, ..point });
        }
        let (mut placed, mut debugger) = (FxHashMap::default(), None);
        if let Some(Debuggee { console, .. }) = debuggee {
            // One that is gone already needs no deleting.
            old.into_values()
                .flatten()
                .flat_map(|point| point.debugger_id)
                .for_each(|id| _ = console.debugger.delete_breakpoint(id));
            (placed, debugger) = (by_id(&console.debugger), Some(&console.debugger));
        }
        let report = |point: &mut Entry| {
            point.reported = point.describe(&placed, debugger, client);
            point.reported.clone()
        };
        self.all[first..].iter_mut().map(report).collect()
    }

    pub fn place_all(&mut self, debuggee: &mut Debuggee) {
        self.generation = debuggee.console.generation();
        self.all.iter_mut().for_each(|point| point.place(debuggee));
    }

    pub fn editor_id(&self, id: usize) -> Option<usize> {
        self.all.iter().find(|point| point.debugger_id == Ok(id)).map(|point| point.reported.id)
    }

    /// The events that bring the editor up to date.
    pub fn changes(&mut self, debuggee: &mut Debuggee, client: &Client) -> Vec<Event> {
        if std::mem::replace(&mut self.generation, debuggee.console.generation()) != self.generation {
            self.place_again(debuggee);
        }
        let debugger = &debuggee.console.debugger;
        let placed = by_id(debugger);
        let gone = self.all.extract_if(.., |point| point.debugger_id.as_ref().is_ok_and(|id| !placed.contains_key(id)));
        let mut changes: Vec<_> = gone.map(|point| (BreakpointChange::Removed, point.reported)).collect();
        let known = self.all.len();
        self.adopt(debugger);
        for (index, point) in self.all.iter_mut().enumerate() {
            let now = point.describe(&placed, Some(debugger), client);
            if std::mem::replace(&mut point.reported, now) != point.reported {
                changes.push((
                    if index < known { BreakpointChange::Changed } else { BreakpointChange::New },
                    point.reported.clone(),
                ));
            }
        }
        changes.into_iter().map(|(reason, breakpoint)| Event::Breakpoint { reason, breakpoint }).collect()
    }

    /// After `reload` or a change of part, which carry over the breakpoints that fit and drop the others. The editor
    /// keeps those others, since they may fit a later program.
    fn place_again(&mut self, debuggee: &mut Debuggee) {
        let carried: FxHashSet<_> = debuggee.console.debugger.breakpoints().iter().map(|point| point.id).collect();
        for point in &mut self.all {
            match point.debugger_id {
                Ok(id) if carried.contains(&id) && !point.is_in_edited_file => continue,
                // `reload` has moved it with the edits, as the editor had done already.
                Ok(id) => _ = debuggee.console.debugger.delete_breakpoint(id),
                Err(_) => {}
            }
            point.place(debuggee);
        }
    }

    /// Takes over the plain line breakpoints that commands have set. The protocol has no way to tell
    /// of a condition, so the editor would drop it.
    fn adopt(&mut self, debugger: &Debugger) {
        let known: FxHashSet<_> = self.all.iter().flat_map(|point| point.debugger_id.as_ref().copied()).collect();
        for placed in debugger.breakpoints().iter().filter(|placed| !known.contains(&placed.id)) {
            if let Trigger::At(Target::Line { file, line, .. }) = &placed.spec.trigger
                && placed.spec == Spec::new(placed.spec.trigger.clone())
                && let Some(path) = source_of(debugger, file).map(SourceFile::path).filter(|_| !placed.is_pending())
            {
                let origin = Origin::File(EditorPath(Source::of(path).path));
                let point = self.new_entry(origin, Subject::Line { line: *line, column: None }, Conditions::default());
                self.all.push(Entry { debugger_id: Ok(placed.id), ..point });
            }
        }
    }

    fn new_entry(&mut self, origin: Origin, subject: Subject, conditions: Conditions) -> Entry {
        self.last_id += 1;
        let reported = Breakpoint { id: self.last_id, ..Breakpoint::default() };
        Entry { origin, subject, conditions, debugger_id: Err(NO_PROGRAM.into()), is_in_edited_file: false, reported }
    }
}

const NO_PROGRAM: &str = "no program is being debugged";

impl Entry {
    fn place(&mut self, debuggee: &mut Debuggee) {
        self.is_in_edited_file = false;
        self.debugger_id = match debuggee.is_debugged {
            true => self.add_to(&mut debuggee.console.debugger).map_err(|error| explain(&error)),
            false => Err(NO_PROGRAM.into()),
        };
    }

    fn add_to(&self, debugger: &mut Debugger) -> Result<usize> {
        let trigger = match &self.subject {
            Subject::Line { line, .. } => Trigger::At(line_target(debugger, self.file().unwrap_or_default(), *line)?),
            Subject::Function(name) => Trigger::At(debugger.target_everywhere(name.trim())?),
            Subject::Catch(name) => Trigger::Catch(Catch::named(name)?),
            Subject::Data { frame, expression } => {
                debugger.select_thread(frame.thread)?;
                debugger.select_frame(frame.number)?;
                Trigger::Watch(expression.clone())
            }
        };
        let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let (ignore, again) =
            given(&self.conditions.hit_condition).map_or(Ok(Default::default()), |text| hits(&text))?;
        let (condition, log) = (given(&self.conditions.condition), given(&self.conditions.log_message));
        let column = self.column(debugger);
        Ok(debugger.add_breakpoint(Spec { column, condition, log, ignore, again, ..Spec::new(trigger) })?.id)
    }

    fn file(&self) -> Option<&str> {
        if let Origin::File(path) = &self.origin { Some(&path.0) } else { None }
    }

    /// In characters. In a file that is not loaded yet, each is taken to be one UTF-16 unit.
    fn column(&self, debugger: &Debugger) -> Option<u32> {
        let Subject::Line { line, column: Some(column) } = self.subject else { return None };
        let Some(source) = source_of(debugger, self.file()?) else { return Some(column) };
        let before = source.line(line).encode_utf16().take(column.saturating_sub(1) as usize);
        Some(char::decode_utf16(before).count() as u32 + 1)
    }

    fn describe(
        &self,
        placed: &FxHashMap<usize, &debugger::Breakpoint>,
        debugger: Option<&Debugger>,
        client: &Client,
    ) -> Breakpoint {
        let placed = self.debugger_id.as_ref().ok().and_then(|id| placed.get(id));
        let message = match placed {
            None => Some(self.debugger_id.clone().err().unwrap_or(NO_PROGRAM.into())),
            Some(placed) if placed.is_pending() => Some("waiting for its code to be loaded".into()),
            Some(placed) => (!placed.spec.enabled).then(|| "switched off".into()),
        };
        let line = match (placed.map(|placed| &placed.spec.trigger), &self.subject) {
            (Some(Trigger::At(Target::Line { line, .. })), Subject::Line { .. }) | (_, Subject::Line { line, .. }) => {
                Some(*line)
            }
            _ => None,
        };
        let column = placed.filter(|placed| !placed.is_pending()).and_then(|placed| {
            let at = Position { line: line?, column: placed.spec.column? };
            Some(client.column_out(at, source_of(debugger?, self.file()?)))
        });
        Breakpoint {
            id: self.reported.id,
            verified: message.is_none(),
            message,
            source: self.file().map(|path| Source::of(Path::new(path))),
            line: line.map(|line| client.line_out(line)),
            column,
        }
    }
}

fn by_id(debugger: &Debugger) -> FxHashMap<usize, &debugger::Breakpoint> {
    debugger.breakpoints().iter().map(|placed| (placed.id, placed)).collect()
}

fn source_of<'a>(debugger: &'a Debugger, file: &str) -> Option<&'a SourceFile> {
    debugger.code().file(file).ok()?.source.as_deref()
}

/// Whether a file on disk is no longer as the program read it.
fn is_edited(debugger: &Debugger, file: &str) -> bool {
    source_of(debugger, file).is_some_and(|old| {
        let new = read_source(old.path(), debugger.game().setup.request.encoding, &mut Vec::new());
        new.is_ok_and(|new| new.text() != old.text())
    })
}

/// Refuses a file that only has the same name as one of the program. The prompt would take that for a match, but an
/// editor sends the breakpoints of all its files.
fn line_target(debugger: &Debugger, path: &str, line: u32) -> Result<Target> {
    let target = Target::Line { file: path.into(), line, text: String::new() };
    let mut resolved = target.clone();
    if !debugger.resolve(&mut resolved)?.is_empty()
        && let Target::Line { file, .. } = &resolved
        && source_of(debugger, file).is_some_and(|found| real_path(found.path()) != real_path(Path::new(path)))
    {
        return Err(Error::script(format!("the program has no file `{path}`")));
    }
    Ok(target)
}

/// Reads a hit condition: how many hits pass at first, and what follows a stop.
fn hits(text: &str) -> Result<(u64, Again)> {
    let (sign, digits) = text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
    match (sign.trim(), digits.trim().parse::<u64>()) {
        (">", Ok(count)) => Ok((count, Again::Always)),
        (">=", Ok(count)) => Ok((count.saturating_sub(1), Again::Always)),
        ("" | "=" | "==", Ok(count @ 1..)) => Ok((count - 1, Again::Never)),
        ("%", Ok(count @ 1..)) => Ok((count - 1, Again::After(count - 1))),
        _ => Err(Error::script(format!("`{text}` is not a hit count")).help("write `5`, `>= 5`, `> 5` or `% 5`")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_of_windows_match_in_any_case_and_with_either_slash() {
        let same = |a: &str, b: &str| EditorPath(a.into()) == EditorPath(b.into());
        assert!(same(r"c:\Game\a.yarn", "C:/game/A.yarn") && same(r"\\Box\game\a.yarn", r"\\box\game/a.yarn"));
        assert!(!same(r"c:\game\a.yarn", r"d:\game\a.yarn") && !same("/game/a.yarn", "/Game/a.yarn"));
    }
}
