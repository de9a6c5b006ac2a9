//! Breakpoints that wait for code, or that more code may add to. New code looks them up, so its cost does not grow with
//! their number, nor with the code that was there before.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::code::FileCode;
use super::{Breakpoint, Debugger, Target, Trigger};
use crate::source::{ends_with_name, path_parts, real_path};
use crate::vm::{Pc, RoutineId};

/// What new code must have for a breakpoint to be worth a closer look. Names are in lower case.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// The last words of a routine's name.
    Function(String),
    /// The last parts of a file's name, last first.
    Ending(Vec<String>),
    RealPath(PathBuf),
}

#[derive(Default)]
pub(super) struct Pending {
    /// Those that are deleted stay, and an id may be given again, so each is checked when it is found.
    ids: FxHashMap<Key, BTreeSet<usize>>,
    /// How many routines and files every breakpoint has been held against.
    seen: (usize, usize),
}

impl Key {
    fn ending(name: &str, count: usize) -> Self {
        Self::Ending(path_parts(name).take(count).map(str::to_ascii_lowercase).collect())
    }

    fn all_of_routine(name: &str) -> impl Iterator<Item = Self> {
        let gaps = name.match_indices(|c: char| !c.is_alphanumeric() && c != '_');
        let starts = [0].into_iter().chain(gaps.map(|(at, gap)| at + gap.len()));
        starts.map(|start| Self::Function(name[start..].to_ascii_lowercase()))
    }

    fn all_of_file(file: &FileCode) -> impl Iterator<Item = Self> {
        let endings = (1..=path_parts(&file.name).count()).map(|count| Self::ending(&file.name, count));
        endings.chain([Self::RealPath(file.real_path().into())])
    }
}

impl Debugger {
    /// Has [`Debugger::take_in_code`] find a breakpoint, if later code may concern it.
    pub(super) fn await_code(&mut self, point: &Breakpoint) {
        let Trigger::At(target) = &point.spec.trigger else { return };
        let keys = match target {
            Target::Function(name) => vec![Key::Function(name.to_ascii_lowercase())],
            _ if let Some(ending) = target.ending() => vec![Key::ending(ending, usize::MAX)],
            Target::Line { file, .. } if point.is_pending() => {
                vec![Key::ending(file, self.best_fit(file).max(1)), Key::RealPath(real_path(Path::new(file)))]
            }
            _ => Vec::new(),
        };
        keys.into_iter().for_each(|key| _ = self.points.pending.ids.entry(key).or_default().insert(point.id));
    }

    /// If new code has come in, breakpoints that name it take hold.
    pub(super) fn take_in_code(&mut self) {
        self.code.update(&self.game);
        let now = (self.game.vm().image().routines.len(), self.code.files().len());
        let seen = std::mem::replace(&mut self.points.pending.seen, now);
        if seen == now || self.points.pending.ids.is_empty() {
            return;
        }
        for (index, pcs) in self.newly_named(seen) {
            let old = &self.points.all[index];
            if matches!(&old.spec.trigger, Trigger::At(target) if target.may_grow()) {
                self.grow(index, pcs);
            } else if let (hits, true) = (old.hits, old.is_pending())
                && let Ok(new) = self.place_breakpoint(old.id, old.spec.clone())
                && !new.is_pending()
            {
                self.points.all[index] = Breakpoint { hits, ..new };
                self.points.arm_more(&mut self.game, index, 0);
            }
        }
    }

    /// The index of each breakpoint that may name the routines and the files from these on. One that may grow comes
    /// with its instructions there.
    fn newly_named(&self, (routines, files): (usize, usize)) -> BTreeMap<usize, Vec<Pc>> {
        let (points, mut found) = (&self.points, BTreeMap::<_, Vec<_>>::new());
        let waiting = |key: Key| {
            let ids = points.pending.ids.get(&key).into_iter().flatten();
            ids.filter_map(|&id| points.index_of(id)).filter_map(|index| match &points.all[index].spec.trigger {
                Trigger::At(target) => Some((index, target)),
                _ => None,
            })
        };
        for (routine, id) in self.game.vm().image().routines.iter().skip(routines).zip(routines as RoutineId..) {
            for (index, target) in Key::all_of_routine(&routine.name).flat_map(waiting) {
                if let Target::Function(name) = target
                    && self.game.language().function_matches(&routine.name, name)
                {
                    found.entry(index).or_default().push(self.first_statement(id));
                }
            }
        }
        for file in &self.code.files()[files..] {
            for (index, target) in Key::all_of_file(file).flat_map(waiting) {
                if let Target::Line { line, .. } = target
                    && target.ending().is_none_or(|ending| ends_with_name(&file.name, ending))
                {
                    found.entry(index).or_default().extend(file.sites(*line).into_iter().flat_map(|(_, pcs)| pcs));
                }
            }
        }
        found
    }

    /// As in [`Debugger::resolve`], a routine with no source counts only while there is no other.
    fn grow(&mut self, index: usize, mut pcs: Vec<Pc>) {
        let (point, image) = (&self.points.all[index], self.game.vm().image());
        let is_visible = |pc: Pc| image.routine_at(pc).is_some_and(|routine| self.code.is_visible(routine));
        let (was_visible, any_visible) =
            (point.sites().next().is_some_and(is_visible), pcs.iter().copied().any(is_visible));
        pcs.sort_unstable();
        pcs.dedup();
        pcs.retain(|&pc| !(was_visible || any_visible) || is_visible(pc));
        let Ok(sites) = self.sites_among(pcs, &point.spec.clone()) else { return };
        let own = &mut self.points.all[index].sites;
        let known = own.len();
        if known > 0 && any_visible && !was_visible {
            *own = sites;
            self.points.rearm(&mut self.game);
        } else {
            own.extend(sites);
            self.points.arm_more(&mut self.game, index, known);
        }
    }
}
