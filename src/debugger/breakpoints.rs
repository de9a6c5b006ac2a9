//! Breakpoints, watchpoints and catches: what the user asked for, and where that lands in the code.

use std::fmt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Debugger;
use super::code::shared_ending;
use super::hits::{Piece, split_template};
use crate::bytecode::{RoutineKind, format_address};
use crate::host::{Compiled, split_line};
use crate::source::{Error, Result, did_you_mean, files_under, real_path};
use crate::vm::{Location, Pc, RoutineId, Time, Trap, Watch};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// `text` is what the line read, by which it is found again after an edit.
    Line { file: String, line: u32, text: String },
    /// A function or a node.
    Function(String),
    /// Into the code of the program's first unit.
    Offset(u32),
}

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
        Self { trigger, condition: None, log: None, temporary: false, enabled: true, ignore: 0, again: Again::Always }
    }
}

#[derive(Clone)]
pub struct Breakpoint {
    pub id: usize,
    pub spec: Spec,
    pub hits: u64,
    pub(super) sites: Vec<Site>,
    pub(super) watched: Option<Watched>,
}

#[derive(Clone)]
pub(super) struct Site {
    pub pc: Pc,
    pub condition: Option<Compiled>,
}

#[derive(Clone)]
pub(super) struct Watched {
    pub watch: Watch,
    /// The time that it was set at, unless the past has changed since, and the frame, counted from the innermost.
    pub set_at: Option<(Time, usize)>,
    /// Slot 0 of the frame that it was set in, where its condition runs while that lasts.
    pub frame: Location,
    pub condition: Option<Compiled>,
}

impl Breakpoint {
    /// Whether it waits for code that is not loaded yet.
    pub fn is_pending(&self) -> bool {
        matches!(self.spec.trigger, Trigger::At(_)) && self.sites.is_empty()
    }

    pub fn sites(&self) -> impl Iterator<Item = Pc> {
        self.sites.iter().map(|site| site.pc)
    }
}

#[derive(Default)]
pub(super) struct Breakpoints {
    pub all: Vec<Breakpoint>,
    pub last_id: usize,
    // The rest is about what is armed. Its numbers are indexes into `all`.
    pub at: FxHashMap<Pc, Vec<(usize, Option<Compiled>)>>,
    /// In the order of the VM's watches.
    pub watches: Vec<usize>,
    pub catches: Vec<(usize, Catch)>,
    /// The places that the move itself wants a pause at; None while a search has the VM to itself.
    extra: Option<Vec<Pc>>,
}

impl Target {
    /// Leaves a name that is no path: that of a file still to be loaded, or of code that was typed.
    pub fn rename_file(&mut self, rename: impl Fn(&Path) -> PathBuf) {
        if let Self::Line { file, text, .. } = self
            && (Path::new(file).is_absolute() || !(text.is_empty() || file.starts_with('(')))
        {
            *file = rename(Path::new(file)).to_string_lossy().into();
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line { file, line, .. } => write!(formatter, "{file}:{line}"),
            Self::Function(name) => formatter.write_str(name),
            Self::Offset(address) => write!(formatter, "*{}", format_address(*address)),
        }
    }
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

    /// Reads `LINE`, `FILE:LINE`, `NODE`, `FUNCTION` or `*OFFSET`.
    pub fn target(&self, text: &str) -> Result<Target> {
        if let Some(offset) = text.strip_prefix('*') {
            let (digits, base) =
                offset.strip_prefix('d').map_or((offset, 0), |rest| (rest, crate::bytecode::DIALOGUE_BASE));
            let number = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u32::from_str_radix(hex, 16));
            let address = number.ok().and_then(|number: u32| number.checked_add(base));
            return address.map(Target::Offset).ok_or_else(|| Error::script(format!("`{offset}` is not an offset")));
        }
        let is_function = || self.game.vm.image().routine_named(text).is_some();
        let Some((file, line)) = split_line(text).filter(|(file, _)| file.is_none() || !is_function()) else {
            return Ok(Target::Function(text.into()));
        };
        let current = || self.place().map(|place| place.file).filter(|name| self.code.file(name).is_ok());
        let file = file.map(String::from).or_else(current).or_else(|| Some(self.code.files().first()?.name.clone()));
        let file = file.ok_or_else(|| {
            Error::script("no source lines are known").help("name a node, a function or an offset such as `*12`")
        })?;
        Ok(Target::Line { file, line, text: String::new() })
    }

    /// The instructions that a target stands for; none if its code is still to be loaded. A line
    /// moves to the next that has code.
    pub fn resolve(&self, target: &mut Target) -> Result<Vec<Pc>> {
        let (image, language) = (self.game.vm.image(), self.game.language());
        match target {
            Target::Offset(address) => image.pc_at(0, *address).map(|pc| vec![pc]).ok_or_else(|| {
                Error::script(format!("no instruction starts at offset {}", format_address(*address)))
                    .help("see `disasm`")
            }),
            Target::Function(name) => {
                let named =
                    (0..).zip(&image.routines).filter(|(_, routine)| language.function_matches(&routine.name, name));
                let found: Vec<RoutineId> = named.map(|(id, _)| id).collect();
                let any_visible = found.iter().any(|&routine| self.code.is_visible(routine));
                if found.is_empty() && !language.loads_code() {
                    let kind = if image.node_names().next().is_some() { "node" } else { "function" };
                    return Err(
                        Error::script(format!("there is no {kind} `{name}`")).maybe_help(self.near_function(name))
                    );
                }
                let shown = found.into_iter().filter(|&routine| !any_visible || self.code.is_visible(routine));
                Ok(shown.map(|routine| self.first_statement(routine)).collect())
            }
            Target::Line { file, line, text } => {
                let code = match self.code.file(file) {
                    Ok(code) if !self.is_another_file(file, &code.name) => code,
                    Err(error) if !self.is_another_file(file, "") => return Err(error),
                    _ => return Ok(Vec::new()),
                };
                let (moved, sites) = code
                    .sites(code.follow(*line, text))
                    .ok_or_else(|| Error::script(format!("{} has no code on or after line {line}", code.name)))?;
                (*file, *line, *text) = (code.name.clone(), moved, code.line_text(moved).into());
                Ok(sites)
            }
        }
    }

    /// Whether a script that may yet be loaded fits a name better than the one found.
    pub(super) fn is_another_file(&self, name: &str, found: &str) -> bool {
        let (root, path) = (&self.game.setup.root, Path::new(name));
        if !self.game.language().loads_code() || name == found {
            return false;
        } else if path.is_file() && real_path(path).starts_with(real_path(root)) {
            return real_path(path) != real_path(Path::new(found));
        }
        let better = |path: &PathBuf| shared_ending(&path.to_string_lossy(), name) > shared_ending(found, name);
        let whole = name.split(['/', '\\']).count() == shared_ending(found, name);
        !whole && files_under(&Path::new(".").join(root)).iter().any(better)
    }

    pub fn near_function(&self, name: &str) -> Option<String> {
        did_you_mean(name, self.function_names())
    }

    /// Every function and node that a breakpoint can name.
    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        let routines = (0..).zip(&self.game.vm.image().routines);
        let shown = routines.filter(|(id, routine)| routine.kind == RoutineKind::Node || self.code.is_visible(*id));
        shown.map(|(_, routine)| routine.name.as_str()).filter(|name| !name.starts_with('('))
    }

    fn first_statement(&self, routine: RoutineId) -> Pc {
        let code = &self.game.vm.image().routine(routine).code;
        code.clone().find(|&pc| self.code.is_statement(pc)).unwrap_or(code.start)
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

    fn breakpoint_index(&self, id: usize) -> Result<usize> {
        let found = self.points.all.iter().position(|point| point.id == id);
        found.ok_or_else(|| Error::script(format!("there is no breakpoint {id}")).help("see `info breakpoints`"))
    }

    pub(super) fn prepare(&mut self, id: usize, mut spec: Spec) -> Result<Breakpoint> {
        let (mut sites, mut watched) = (Vec::new(), None);
        let pieces = spec.log.as_deref().map(split_template).transpose()?.unwrap_or_default();
        match &mut spec.trigger {
            Trigger::At(target) => {
                // One line may hold several scopes: the breakpoint goes where its expressions make sense.
                let mut first_error = None;
                for pc in self.resolve(target)? {
                    let printed = pieces.iter().try_for_each(|piece| match piece {
                        Piece::Expression(text) => self.compile_at(text, pc, true).map(drop),
                        Piece::Text(_) => Ok(()),
                    });
                    let condition = spec.condition.as_ref().map(|text| self.compile_at(text, pc, true)).transpose();
                    match printed.and(condition) {
                        Ok(condition) => sites.push(Site { pc, condition }),
                        Err(error) => drop(first_error.get_or_insert(error)),
                    }
                }
                first_error.filter(|_| sites.is_empty()).map_or(Ok(()), Err)?;
            }
            Trigger::Watch(expression) => {
                let (watch, pc) = (self.locate(expression)?.0, self.frame_pc());
                let condition = spec.condition.as_ref().map(|text| self.compile_at(text, pc, true)).transpose()?;
                let set_at = Some((self.time(), self.game.vm.frame_from_top(self.frame)));
                watched = Some(Watched { watch, set_at, frame: self.game.vm.slot_location(self.frame, 0), condition });
            }
            Trigger::Catch(_) => {}
        }
        Ok(Breakpoint { id, spec, hits: 0, sites, watched })
    }

    /// New code has come in: breakpoints that name it take hold.
    pub(super) fn resolve_pending(&mut self) {
        let mut changed = false;
        for index in 0..self.points.all.len() {
            let old = &self.points.all[index];
            if old.is_pending() || matches!(old.spec.trigger, Trigger::At(Target::Function(_))) {
                let (hits, sites) = (old.hits, old.sites.len());
                if let Some(new) = self.prepare(old.id, old.spec.clone()).ok().filter(|new| new.sites.len() != sites) {
                    self.points.all[index] = Breakpoint { hits, ..new };
                    changed = true;
                }
            }
        }
        if let Some(extra) = self.points.extra.take_if(|_| changed && self.home.is_none()) {
            self.arm(extra);
        }
    }

    /// Arms every enabled breakpoint, and a plain pause at each of `extra`.
    pub(super) fn arm(&mut self, extra: Vec<Pc>) {
        let points = &mut self.points;
        (points.at, points.watches, points.catches) = Default::default();
        let mut traps: Vec<_> = extra.iter().map(|&pc| Trap { pc, condition: None }).collect();
        let mut watched = Vec::new();
        for (index, point) in points.all.iter().enumerate().filter(|(_, point)| point.spec.enabled) {
            for site in &point.sites {
                points.at.entry(site.pc).or_default().push((index, site.condition));
                traps.push(Trap { pc: site.pc, condition: site.condition.map(|condition| condition.unit) });
            }
            if let Some(Watched { watch, .. }) = &point.watched {
                points.watches.push(index);
                watched.push(watch.clone());
            }
            if let Trigger::Catch(kind) = point.spec.trigger {
                points.catches.push((index, kind));
            }
        }
        points.extra = Some(extra);
        self.game.vm.arm(traps, watched);
    }

    /// Runs past every breakpoint, and pauses only at `traps` and after writes to `watched`.
    pub(super) fn arm_only(&mut self, traps: &[Pc], watched: Option<Watch>) {
        let points = &mut self.points;
        (points.at, points.watches, points.catches, points.extra) = Default::default();
        self.game.vm.arm(traps.iter().map(|&pc| Trap { pc, condition: None }).collect(), watched.into_iter().collect());
    }
}
