//! Breakpoints, watchpoints and catches: what the user asked for, and where that lands in the code.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::hits::{Piece, split_template};
use super::pending::Pending;
use super::threads::Selection;
use super::{Debugger, Target};
use crate::host::{Compiled, Game};
use crate::source::{Error, Result};
use crate::vm::{Frame, Pc, Time, Trap, Watch};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    At(Target),
    Watch(String),
    Catch(Catch),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Catch {
    Options,
    Command,
    Call,
    Error,
    Warning,
}

impl Catch {
    pub const NAMES: [(&str, Catch); 5] = [
        ("options", Self::Options),
        ("command", Self::Command),
        ("call", Self::Call),
        ("error", Self::Error),
        ("warning", Self::Warning),
    ];

    pub fn named(event: &str) -> Result<Self> {
        let named = Self::NAMES.iter().find(|(name, _)| name.trim_end_matches('s') == event.trim_end_matches('s'));
        named.map(|(_, kind)| *kind).ok_or_else(|| {
            Error::script(format!("`{event}` cannot be caught"))
                .help(format!("catch takes {}", Self::NAMES.map(|(name, _)| name).join(", ")))
        })
    }
}

/// A breakpoint as the user put it, and as it is saved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spec {
    pub trigger: Trigger,
    /// Narrows a line to the statement at this column. Counted from 1, in characters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    pub condition: Option<String>,
    /// Text with `{expressions}` to print, in place of a stop.
    pub log: Option<String>,
    pub temporary: bool,
    pub enabled: bool,
    /// How many more hits pass without a stop.
    pub ignore: u64,
    #[serde(default)]
    pub again: Again,
}

/// When a breakpoint next acts, once it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Again {
    #[default]
    Always,
    /// After ignoring this many hits.
    After(u64),
    /// It switches itself off.
    Never,
}

impl Spec {
    pub fn new(trigger: Trigger) -> Self {
        Self {
            trigger,
            column: None,
            condition: None,
            log: None,
            temporary: false,
            enabled: true,
            ignore: 0,
            again: Again::Always,
        }
    }
}

#[derive(Clone)]
pub struct Breakpoint {
    pub id: usize,
    pub spec: Spec,
    pub hits: u64,
    pub(super) sites: Vec<Site>,
    pub(super) watched: Option<Watched>,
    /// What its condition or its text has warned of.
    pub(super) warned: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Site {
    pub pc: Pc,
    pub condition: Option<Compiled>,
}

#[derive(Clone)]
pub(super) struct Watched {
    pub watch: Watch,
    /// The time that it was set at, unless the past has changed since, and the frame.
    pub set_at: Option<(Time, Selection)>,
    /// The frame that it was set in, where its condition runs while that lasts.
    pub frame: Frame,
    pub condition: Option<Compiled>,
}

impl Breakpoint {
    /// Whether it waits for code that is not loaded yet.
    pub fn is_pending(&self) -> bool {
        matches!(self.spec.trigger, Trigger::At(_)) && self.sites.is_empty()
    }

    /// Whether it was set at a target, or stops at one of that target's instructions.
    pub fn is_at(&self, target: &Target, sites: &[Pc]) -> bool {
        matches!(&self.spec.trigger, Trigger::At(own) if own == target)
            || self.sites().any(|site| sites.contains(&site))
    }

    pub fn sites(&self) -> impl Iterator<Item = Pc> {
        self.sites.iter().map(|site| site.pc)
    }
}

#[derive(Default)]
pub(super) struct Breakpoints {
    /// Ascending by id.
    pub all: Vec<Breakpoint>,
    pub last_id: usize,
    /// How often a breakpoint has been put at each instruction, which spares most of them the search for a twin.
    uses: FxHashMap<Pc, usize>,
    pub pending: Pending,
    // The rest is about what is armed. Its numbers are indexes into `all`.
    pub at: FxHashMap<Pc, Vec<(usize, Option<Compiled>)>>,
    /// In the order of the VM's watches.
    pub watches: Vec<usize>,
    pub catches: Vec<(usize, Catch)>,
    /// The places that the move itself wants a pause at; None while no breakpoint is armed.
    extra: Option<Vec<Pc>>,
}

impl fmt::Display for Trigger {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::At(target) => target.fmt(formatter),
            Self::Watch(expression) => write!(formatter, "watch {expression}"),
            Self::Catch(kind) => write!(formatter, "catch {}", Catch::NAMES[*kind as usize].0),
        }
    }
}

impl Debugger {
    pub fn breakpoints(&self) -> &[Breakpoint] {
        &self.points.all
    }

    /// Another that is at the same place, or watches or catches the same.
    pub fn twin_of(&self, point: &Breakpoint) -> Option<&Breakpoint> {
        let sites: Vec<_> = point.sites().collect();
        let is_alone = !sites.is_empty() && sites.iter().all(|site| self.points.uses.get(site) == Some(&1));
        let others = if is_alone { &[] } else { self.breakpoints() };
        others.iter().filter(|other| other.id != point.id).find(|other| match &point.spec.trigger {
            Trigger::At(target) => other.is_at(target, &sites),
            trigger => other.spec.trigger == *trigger,
        })
    }

    /// The lines of a file that a breakpoint is on.
    pub fn lines_of(&self, point: &Breakpoint, file: &str) -> Vec<u32> {
        match &point.spec.trigger {
            Trigger::At(target @ Target::Line { file: own, line, .. }) if target.ending().is_none() => {
                (own == file).then_some(*line).into_iter().collect()
            }
            _ => {
                let places = point.sites().filter_map(|pc| self.game.place(pc));
                places.filter(|place| place.file == file).map(|place| place.start.line).collect()
            }
        }
    }

    /// Adds a breakpoint, watchpoint or catch. Nothing is added if any part of it is wrong.
    pub fn add_breakpoint(&mut self, spec: Spec) -> Result<&Breakpoint> {
        let point = self.prepare(self.points.last_id + 1, spec)?;
        self.points.last_id += 1;
        self.points.all.push(point);
        Ok(&self.points.all[self.points.all.len() - 1])
    }

    /// Changes one, or leaves it as it was if the change is wrong.
    pub fn change_breakpoint(&mut self, id: usize, change: impl FnOnce(&mut Spec)) -> Result<&Breakpoint> {
        let index = self.breakpoint_index(id)?;
        let mut point = self.points.all[index].clone();
        change(&mut point.spec);
        if point.spec.condition != self.points.all[index].spec.condition {
            point = Breakpoint { hits: point.hits, ..self.prepare(id, point.spec)? };
        }
        self.points.all[index] = point;
        Ok(&self.points.all[index])
    }

    pub fn delete_breakpoint(&mut self, id: usize) -> Result<()> {
        self.points.all.remove(self.breakpoint_index(id)?);
        Ok(())
    }

    /// Replaces all breakpoints with those of another debugger that fit this program, under the same numbers.
    pub(super) fn copy_breakpoints(&mut self, other: &Debugger) {
        let copies = other.breakpoints().iter().filter_map(|point| self.prepare(point.id, point.spec.clone()).ok());
        (self.points.all, self.points.last_id) = (copies.collect(), other.points.last_id);
    }

    /// For moves that only look around: no breakpoint stops them, counts a hit or logs.
    pub fn without_breakpoints<T>(&mut self, act: impl FnOnce(&mut Self) -> T) -> T {
        let points = std::mem::take(&mut self.points);
        let result = act(self);
        self.points = points;
        result
    }

    fn breakpoint_index(&self, id: usize) -> Result<usize> {
        let found = self.points.index_of(id);
        found.ok_or_else(|| Error::script(format!("there is no breakpoint {id}")).help("see `info breakpoints`"))
    }

    pub(super) fn prepare(&mut self, id: usize, spec: Spec) -> Result<Breakpoint> {
        // So that no code is new both to it and to those that wait.
        self.take_in_code();
        self.place_breakpoint(id, spec).inspect(|point| self.await_code(point))
    }

    pub(super) fn place_breakpoint(&mut self, id: usize, mut spec: Spec) -> Result<Breakpoint> {
        let (mut sites, mut watched) = (Vec::new(), None);
        spec.log.as_deref().map(split_template).transpose()?;
        match &mut spec.trigger {
            Trigger::At(target) => sites = self.sites_among(self.resolve_column(target, &mut spec.column)?, &spec)?,
            Trigger::Watch(expression) => {
                let (watch, pc) = (self.locate(expression)?.0, self.frame_pc());
                let condition = spec.condition.as_ref().map(|text| self.game.compile_at(text, pc, true)).transpose()?;
                let set_at = Some((self.time(), self.selection()));
                watched = Some(Watched { watch, set_at, frame: self.game.vm().frames()[self.frame], condition });
            }
            Trigger::Catch(_) => {}
        }
        Ok(Breakpoint { id, spec, hits: 0, sites, watched, warned: Vec::new() })
    }

    /// As [`Debugger::resolve`]. A column moves to the start of its statement, or is dropped if it names none.
    fn resolve_column(&self, target: &mut Target, column: &mut Option<u32>) -> Result<Vec<Pc>> {
        // A target that has its line's text was resolved before, and moves only because that line has.
        let first_asked = match target {
            Target::Line { line, text, .. } if text.is_empty() => Some(*line),
            _ => None,
        };
        let sites = self.resolve(target)?;
        let (Target::Line { file, line, .. }, Some(asked), false) = (&*target, *column, sites.is_empty()) else {
            return Ok(sites);
        };
        let code = self.code.file(file).ok().filter(|_| first_asked.is_none_or(|asked| asked == *line));
        let (start, narrowed) = code.and_then(|code| code.sites_at_column(*line, asked)).unzip();
        *column = start;
        Ok(narrowed.unwrap_or(sites))
    }

    /// One line may hold several scopes: a breakpoint goes where its expressions make sense, and fails if that is
    /// nowhere.
    pub(super) fn sites_among(&mut self, pcs: Vec<Pc>, spec: &Spec) -> Result<Vec<Site>> {
        let pieces = spec.log.as_deref().map(split_template).transpose()?.unwrap_or_default();
        let (mut sites, mut first_error) = (Vec::new(), None);
        for pc in pcs {
            let printed = pieces.iter().try_for_each(|piece| match piece {
                Piece::Expression(text) => self.game.compile_at(text, pc, true).map(drop),
                Piece::Text(_) => Ok(()),
            });
            let condition = spec.condition.as_ref().map(|text| self.game.compile_at(text, pc, true)).transpose();
            match printed.and(condition) {
                Ok(condition) => sites.push(Site { pc, condition }),
                Err(error) => drop(first_error.get_or_insert(error)),
            }
        }
        sites.iter().for_each(|site| *self.points.uses.entry(site.pc).or_default() += 1);
        first_error.filter(|_| sites.is_empty()).map_or(Ok(sites), Err)
    }
}

impl Site {
    fn trap(&self) -> Trap {
        Trap { condition: self.condition.map(|condition| (condition.unit, true)), ..Trap::at(self.pc) }
    }
}

impl Breakpoints {
    pub(super) fn index_of(&self, id: usize) -> Option<usize> {
        self.all.binary_search_by_key(&id, |point| point.id).ok()
    }

    /// Arms every enabled breakpoint, and a plain pause at each of `extra`.
    pub(super) fn arm(&mut self, game: &mut Game, extra: Vec<Pc>) {
        (self.at, self.watches, self.catches) = Default::default();
        let mut traps: Vec<_> = extra.iter().map(|&pc| Trap::at(pc)).collect();
        let mut watched = Vec::new();
        for (index, point) in self.all.iter().enumerate().filter(|(_, point)| point.spec.enabled) {
            for site in &point.sites {
                self.at.entry(site.pc).or_default().push((index, site.condition));
                traps.push(site.trap());
            }
            if let Some(Watched { watch, .. }) = &point.watched {
                self.watches.push(index);
                watched.push(watch.clone());
            }
            if let Trigger::Catch(kind) = point.spec.trigger {
                self.catches.push((index, kind));
            }
        }
        self.extra = Some(extra);
        game.arm(traps, watched);
    }

    /// If breakpoints are armed, arms them afresh.
    pub(super) fn rearm(&mut self, game: &mut Game) {
        self.extra.take().into_iter().for_each(|extra| self.arm(game, extra));
    }

    /// If breakpoints are armed, adds the sites of one from the `first` on.
    pub(super) fn arm_more(&mut self, game: &mut Game, index: usize, first: usize) {
        if self.extra.is_some() && self.all[index].spec.enabled {
            let sites = &self.all[index].sites[first..];
            sites.iter().for_each(|site| self.at.entry(site.pc).or_default().push((index, site.condition)));
            game.add_traps(sites.iter().map(Site::trap).collect());
        }
    }

    /// Runs past every breakpoint, and pauses only at `traps`.
    pub(super) fn arm_only(&mut self, game: &mut Game, traps: &[Pc]) {
        (self.at, self.watches, self.catches, self.extra) = Default::default();
        game.arm(traps.iter().map(|&pc| Trap::at(pc)).collect(), Vec::new());
    }
}
