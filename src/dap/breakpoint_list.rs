//! The editor's breakpoints. They outlast a program, so each is a wish, which the debugger may grant.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::launch::Program;
use super::link::explain;
use super::protocol::{Breakpoint, Client, Event, News, Source};
use super::threads::FrameRef;
use crate::debugger::{self, Again, Catch, Debugger, Spec, Target, Trigger};
use crate::source::{Error, Result};

/// The list of the editor's that a breakpoint is on.
#[derive(Clone, PartialEq)]
pub enum Owner {
    File(String),
    Functions,
    Exceptions,
    Data,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Wish {
    Line(u32),
    Function(String),
    Catch(String),
    Data { frame: FrameRef, expression: String },
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Terms {
    condition: Option<String>,
    hit_condition: Option<String>,
    log_message: Option<String>,
}

#[derive(Default)]
pub struct Points {
    all: Vec<Point>,
    last_id: usize,
}

struct Point {
    owner: Owner,
    wish: Wish,
    terms: Terms,
    /// The debugger's number for it, or why it has none.
    placed: Result<usize, String>,
    /// As the editor last heard of it.
    told: Breakpoint,
}

impl Points {
    /// Those that have not changed keep their counts of hits, and the frames that they watch in.
    pub fn replace(
        &mut self,
        owner: Owner,
        wishes: Vec<(Wish, Terms)>,
        mut program: Option<&mut Program>,
        client: &Client,
    ) -> Vec<Breakpoint> {
        let mut old: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for point in self.all.extract_if(.., |point| point.owner == owner).filter(|point| point.placed.is_ok()) {
            old.entry((point.wish.clone(), point.terms.clone())).or_default().push(point);
        }
        let first = self.all.len();
        for key in wishes {
            let point = old.get_mut(&key).and_then(Vec::pop).unwrap_or_else(|| {
                let mut point = self.new_point(owner.clone(), key.0, key.1);
                program.iter_mut().for_each(|program| point.place(program));
                point
            });
            self.all.push(point);
        }
        let mut granted = FxHashMap::default();
        if let Some(Program { console, .. }) = program {
            // One that is gone already needs no deleting.
            old.into_values()
                .flatten()
                .flat_map(|point| point.placed)
                .for_each(|id| _ = console.debugger.delete_breakpoint(id));
            granted = by_id(&console.debugger);
        }
        let tell = |point: &mut Point| {
            point.told = point.describe(&granted, client);
            point.told.clone()
        };
        self.all[first..].iter_mut().map(tell).collect()
    }

    pub fn place_all(&mut self, program: &mut Program) {
        self.all.iter_mut().for_each(|point| point.place(program));
    }

    pub fn editors_id(&self, id: usize) -> Option<usize> {
        self.all.iter().find(|point| point.placed == Ok(id)).map(|point| point.told.id)
    }

    pub fn news(&mut self, debugger: &Debugger, client: &Client) -> Vec<Event> {
        let granted = by_id(debugger);
        let gone = self.all.extract_if(.., |point| point.placed.as_ref().is_ok_and(|id| !granted.contains_key(id)));
        let mut news: Vec<_> = gone.map(|point| (News::Removed, point.told)).collect();
        let known = self.all.len();
        self.adopt(debugger);
        for (index, point) in self.all.iter_mut().enumerate() {
            let now = point.describe(&granted, client);
            if std::mem::replace(&mut point.told, now) != point.told {
                news.push((if index < known { News::Changed } else { News::New }, point.told.clone()));
            }
        }
        news.into_iter().map(|(reason, breakpoint)| Event::Breakpoint { reason, breakpoint }).collect()
    }

    /// Takes over the plain line breakpoints that commands have set. The protocol has no way to tell
    /// of a condition, so the editor would drop it.
    fn adopt(&mut self, debugger: &Debugger) {
        let known: FxHashSet<_> = self.all.iter().flat_map(|point| point.placed.as_ref().copied()).collect();
        for granted in debugger.breakpoints().iter().filter(|granted| !known.contains(&granted.id)) {
            if let Trigger::At(Target::Line { file, line, .. }) = &granted.spec.trigger
                && granted.spec == Spec::new(granted.spec.trigger.clone())
                && let Some(path) = path_of(debugger, file).filter(|_| !granted.is_pending())
            {
                let point = self.new_point(Owner::File(Source::of(path).path), Wish::Line(*line), Terms::default());
                self.all.push(Point { placed: Ok(granted.id), ..point });
            }
        }
    }

    fn new_point(&mut self, owner: Owner, wish: Wish, terms: Terms) -> Point {
        self.last_id += 1;
        let told = Breakpoint { id: self.last_id, ..Breakpoint::default() };
        Point { owner, wish, terms, placed: Err(NO_PROGRAM.into()), told }
    }
}

const NO_PROGRAM: &str = "no program is being debugged";

impl Point {
    fn place(&mut self, program: &mut Program) {
        self.placed = match program.is_debugged {
            true => self.add_to(&mut program.console.debugger).map_err(|error| explain(&error)),
            false => Err(NO_PROGRAM.into()),
        };
    }

    fn add_to(&self, debugger: &mut Debugger) -> Result<usize> {
        let trigger = match &self.wish {
            Wish::Line(line) => Trigger::At(line_target(debugger, self.file().unwrap_or_default(), *line)?),
            Wish::Function(name) => Trigger::At(debugger.target_everywhere(name.trim())?),
            Wish::Catch(name) => Trigger::Catch(Catch::named(name)?),
            Wish::Data { frame, expression } => {
                debugger.select_thread(frame.thread)?;
                debugger.select_frame(frame.number)?;
                Trigger::Watch(expression.clone())
            }
        };
        let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let (ignore, again) = given(&self.terms.hit_condition).map_or(Ok(Default::default()), |text| hits(&text))?;
        let (condition, log) = (given(&self.terms.condition), given(&self.terms.log_message));
        Ok(debugger.add_breakpoint(Spec { condition, log, ignore, again, ..Spec::new(trigger) })?.id)
    }

    fn file(&self) -> Option<&str> {
        if let Owner::File(path) = &self.owner { Some(path) } else { None }
    }

    fn describe(&self, granted: &FxHashMap<usize, &debugger::Breakpoint>, client: &Client) -> Breakpoint {
        let granted = self.placed.as_ref().ok().and_then(|id| granted.get(id));
        let message = match granted {
            None => Some(self.placed.clone().err().unwrap_or(NO_PROGRAM.into())),
            Some(granted) if granted.is_pending() => Some("waiting for its code to be loaded".into()),
            Some(granted) => (!granted.spec.enabled).then(|| "switched off".into()),
        };
        let line = match (granted.map(|granted| &granted.spec.trigger), &self.wish) {
            (Some(Trigger::At(Target::Line { line, .. })), Wish::Line(_)) | (_, Wish::Line(line)) => Some(*line),
            _ => None,
        };
        Breakpoint {
            id: self.told.id,
            verified: message.is_none(),
            message,
            source: self.file().map(|path| Source::of(Path::new(path))),
            line: line.map(|line| client.line_out(line)),
        }
    }
}

fn by_id(debugger: &Debugger) -> FxHashMap<usize, &debugger::Breakpoint> {
    debugger.breakpoints().iter().map(|granted| (granted.id, granted)).collect()
}

fn path_of<'a>(debugger: &'a Debugger, file: &str) -> Option<&'a Path> {
    Some(debugger.code().file(file).ok()?.source.as_ref()?.path())
}

/// The prompt knows a file by the end of its path, but an editor sends the breakpoints of every namesake.
fn line_target(debugger: &Debugger, path: &str, line: u32) -> Result<Target> {
    let mut target = Target::Line { file: path.into(), line, text: String::new() };
    if !debugger.resolve(&mut target)?.is_empty()
        && let Target::Line { file, .. } = &target
        && path_of(debugger, file).is_some_and(|found| found.canonicalize().ok() != Path::new(path).canonicalize().ok())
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
