//! Where a value came from, as a tree: a backward slice of the run's data flow.
//!
//! Only values are followed: not the index that picked an element, nor the test that let a statement run.

use rustc_hash::{FxHashMap, FxHashSet};

use super::instruction_log::{Dependency, InstructionLog, LoggedStep, Read};
use super::readings::{Reading, spelled};
use super::writes::{Edit, Search, Source};
use crate::bytecode::Opcode;
use crate::debugger::cursor::{Interruptible, ReplayCursor};
use crate::host::Giver;
use crate::vm::{Cell, Location, Pc, Time, Watch};

/// More than anyone reads.
const MOST_NODES: usize = 200;
/// How many runs of one instruction are followed. The search then skips the others, at full speed.
const MOST_ROUNDS: usize = 16;

pub struct Origin {
    /// Each node comes after its parent, which is the value that it went into.
    pub nodes: Vec<Node>,
    pub is_whole: bool,
}

/// One value. Where it stands for several rounds of a loop, the latest.
pub struct Node {
    pub parent: Option<usize>,
    /// The name of a variable or a function, or a description of what came from outside.
    pub name: String,
    pub value: String,
    pub step: Hop,
    pub rounds: usize,
    /// There were earlier rounds, which were not followed.
    pub has_more_rounds: bool,
    /// The same value is explained elsewhere in the tree.
    pub is_repeat: bool,
}

#[derive(Clone, PartialEq)]
pub enum Hop {
    Written(Time, Pc),
    Returned(Time, Pc),
    /// The place began with this value: as an argument, or within a new object.
    Made(Time, Pc),
    Outside(Time, Pc),
    Edited(Time, Edit),
    Given(Giver),
    /// It still has its first value.
    Never,
}

impl Hop {
    pub fn moment(&self) -> Option<(Time, Pc)> {
        match *self {
            Self::Written(time, pc) | Self::Returned(time, pc) | Self::Made(time, pc) | Self::Outside(time, pc) => {
                Some((time, pc))
            }
            Self::Edited(..) | Self::Given(_) | Self::Never => None,
        }
    }
}

struct Lookup {
    search: Search,
    read: Read,
    parent: Option<usize>,
}

#[derive(Default)]
struct Tracer {
    log: InstructionLog,
    nodes: Vec<Node>,
    is_cut: bool,
    due: Vec<(Dependency, Option<usize>)>,
    lookups: Vec<Lookup>,
    /// What has been followed: each a time, and the place that was filled then.
    followed: FxHashSet<(Time, Option<Location>)>,
    /// For each instruction, how many of its runs have been followed.
    rounds: FxHashMap<Pc, usize>,
}

pub fn origin(cursor: &mut ReplayCursor, readings: Vec<Reading>) -> Interruptible<Origin> {
    let read = |Reading { name, value, location }| Read { location, name: Some(name), value, time: cursor.now };
    let due = readings.into_iter().map(read).map(|read| (Dependency::Read(read), None)).collect();
    let mut tracer = Tracer { due, ..Tracer::default() };
    while tracer.go_on(cursor)? {}
    Ok(Origin { nodes: tracer.nodes, is_whole: !tracer.is_cut })
}

/// For a write to a place at a time: the latest read of that same place that went into the written value, if any.
pub fn last_read_behind(cursor: &mut ReplayCursor, place: &Location, written: Time) -> Interruptible<Option<Read>> {
    /// A value is seldom passed on more often between being read and being put back.
    const FARTHEST: usize = 16;
    let read = Read { location: place.clone(), name: Some(String::new()), value: String::new(), time: written + 1 };
    let mut tracer = Tracer { due: vec![(Dependency::Read(read), None)], ..Tracer::default() };
    while tracer.nodes.len() < FARTHEST && tracer.go_on(cursor)? {
        let own = tracer.due.iter().filter_map(|(dependency, _)| match dependency {
            Dependency::Read(read) if read.location == *place => Some(read),
            _ => None,
        });
        if let Some(read) = own.max_by_key(|read| read.time) {
            return Ok(Some(read.clone()));
        }
    }
    Ok(None)
}

impl Tracer {
    /// Follows all dependencies that are due, or else searches one window for writes. False once nothing is left.
    fn go_on(&mut self, cursor: &mut ReplayCursor) -> Interruptible<bool> {
        for (dependency, parent) in std::mem::take(&mut self.due) {
            self.follow_dependency(cursor, dependency, parent)?;
        }
        if self.due.is_empty() {
            Search::narrow(cursor, &mut self.lookups.iter_mut().map(|it| &mut it.search).collect::<Vec<_>>())?;
            for lookup in self.lookups.extract_if(.., |it| it.search.is_over()).collect::<Vec<_>>() {
                self.conclude(cursor, lookup)?;
            }
        }
        Ok(!(self.due.is_empty() && self.lookups.is_empty()))
    }

    fn follow_dependency(
        &mut self,
        cursor: &mut ReplayCursor,
        dependency: Dependency,
        parent: Option<usize>,
    ) -> Interruptible<()> {
        let time = match dependency {
            Dependency::Read(read) => {
                let search = Search::exact(cursor, read.location.clone().into(), read.time);
                self.lookups.push(Lookup { search, read, parent });
                return Ok(());
            }
            Dependency::Result(time) | Dependency::Outside(time) => time,
        };
        let Some(step) = self.log.at(cursor, time)? else { return Ok(()) };
        if let Some((name, value)) = step.outside.clone() {
            self.add(parent, Some(name), value, Hop::Outside(time, step.pc), None);
            return Ok(());
        }
        // A routine that the compiler made up is passed through.
        let name = cursor.game.place_near(step.pc).is_some() || cursor.code().is_visible(step.routine);
        let name = name.then(|| cursor.vm().image().routine(step.routine).name.clone());
        let value = step.returned.clone().unwrap_or_default();
        match self.add(parent, name, value, Hop::Returned(time, step.pc), None) {
            Some(node) => self.follow(cursor, time, step.inputs(), node),
            None => Ok(()),
        }
    }

    fn follow(
        &mut self,
        cursor: &mut ReplayCursor,
        time: Time,
        cells: Vec<Cell>,
        node: Option<usize>,
    ) -> Interruptible<()> {
        let dependencies = self.log.dependencies(cursor, time, cells)?;
        self.due.extend(dependencies.into_iter().map(|dependency| (dependency, node)));
        Ok(())
    }

    fn conclude(&mut self, cursor: &mut ReplayCursor, Lookup { search, read, parent }: Lookup) -> Interruptible<()> {
        let hop = match search.source(cursor, "")? {
            Source::Never => Hop::Never,
            Source::Given(giver) => Hop::Given(giver),
            Source::Born(time, pc) => Hop::Made(time, pc),
            Source::Written(written) => match written.edit {
                Some(edit) => Hop::Edited(written.time, edit),
                None => Hop::Written(written.time, written.change.pc),
            },
        };
        let step = hop.moment().map(|(time, _)| self.log.at(cursor, time)).transpose()?.flatten();
        let is_spent = |pc: &Pc| self.rounds.get(pc).is_some_and(|&rounds| rounds >= MOST_ROUNDS);
        if let (Hop::Written(time, pc), Some(step)) = (&hop, &step)
            && is_spent(pc)
            && !search.watch.ignored.contains(&step.pc)
        {
            // What the place held before the loop is still worth knowing.
            let ignored =
                self.rounds.keys().copied().filter(is_spent).chain(search.watch.ignored).chain([step.pc]).collect();
            let search = Search::exact(cursor, Watch::from(read.location.clone()).ignoring(ignored), *time);
            self.note_more_rounds(*pc);
            self.lookups.push(Lookup { search, read: Read { value: String::new(), ..read }, parent });
            return Ok(());
        }
        let value = if read.value.is_empty() { value_after(cursor, &hop, &read.location)? } else { read.value };
        let added = self.add(parent, read.name, value, hop.clone(), Some(read.location.clone()));
        let (Some(node), Some(step)) = (added, step) else { return Ok(()) };
        match hop {
            Hop::Written(time, _) => {
                let (own, cells) = step.sources(time, Some(&read.location));
                self.due.extend(own.into_iter().map(|dependency| (dependency, node)));
                self.follow(cursor, time, cells, node)
            }
            Hop::Made(time, _) => {
                let cell = maker(cursor, &step, time, &read.location)?.and_then(|at| step.inputs().get(at).cloned());
                self.follow(cursor, time, cell.into_iter().collect(), node)
            }
            _ => Ok(()),
        }
    }

    fn note_more_rounds(&mut self, pc: Pc) {
        let is_its = |node: &&mut Node| node.step.moment().is_some_and(|(_, own)| own == pc) && !node.is_repeat;
        self.nodes.iter_mut().filter(is_its).for_each(|node| node.has_more_rounds = true);
    }

    /// Adds a node. Gives the node that its dependencies go under, or None if they are not to be followed. A value with
    /// no name gets no node, so that is its parent.
    fn add(
        &mut self,
        parent: Option<usize>,
        name: Option<String>,
        value: String,
        step: Hop,
        place: Option<Location>,
    ) -> Option<Option<usize>> {
        let moment = step.moment();
        let is_repeat = moment.is_some_and(|(time, _)| !self.followed.insert((time, place)));
        let rounds = moment
            .filter(|_| !is_repeat)
            .map_or(0, |(_, pc)| *self.rounds.entry(pc).and_modify(|rounds| *rounds += 1).or_insert(1));
        // A call has several arguments, so the limit is higher here. A recursion has no earlier value to skip to.
        if let Some((_, pc)) = moment.filter(|_| rounds > MOST_NODES) {
            self.note_more_rounds(pc);
            return None;
        }
        let Some(name) = name else { return (!is_repeat).then_some(parent) };
        let is_alike = |node: &Node| match (node.step.moment(), moment) {
            (Some((_, own)), Some((_, pc))) => {
                let is_same_kind = std::mem::discriminant(&node.step) == std::mem::discriminant(&step);
                own == pc && is_same_kind && (node.name == name || !matches!(step, Hop::Made(..)))
            }
            _ => node.step == step && node.name == name,
        };
        let above = std::iter::successors(parent, |&node| self.nodes[node].parent);
        let beside = (0..self.nodes.len()).filter(|&node| self.nodes[node].parent == parent);
        if let Some(twin) = above.chain(beside).find(|&node| is_alike(&self.nodes[node])) {
            let node = &mut self.nodes[twin];
            let is_new = moment.is_some() && !is_repeat;
            (node.rounds, node.is_repeat) = (node.rounds + usize::from(is_new), node.is_repeat && is_repeat);
            if moment > node.step.moment() {
                (node.name, node.value, node.step) = (name, value, step);
            }
            return is_new.then_some(Some(twin));
        } else if self.nodes.len() == MOST_NODES {
            self.is_cut = true;
            return None;
        }
        self.nodes.push(Node { parent, name, value, step, rounds: 1, has_more_rounds: false, is_repeat });
        (!is_repeat).then_some(Some(self.nodes.len() - 1))
    }
}

/// What a place held just after the hop that filled it.
fn value_after(cursor: &mut ReplayCursor, hop: &Hop, place: &Location) -> Interruptible<String> {
    match hop {
        Hop::Edited(time, _) => cursor.seek(*time)?,
        _ => cursor.seek_before_edits(hop.moment().map_or(place.born(), |(time, _)| time + 1).max(cursor.origin()))?,
    }
    Ok(cursor.vm().peek(place).map(|value| spelled(cursor.game, place, value)).unwrap_or_default())
}

/// Which input of the instruction that made a place went into it.
fn maker(cursor: &mut ReplayCursor, step: &LoggedStep, time: Time, place: &Location) -> Interruptible<Option<usize>> {
    let (opcode, inputs) = (cursor.vm().image().opcode(step.pc), &step.flow.inputs);
    Ok(match place {
        // A built-in passes on some of its own arguments, in their order.
        Location::Slot { slot, .. } if opcode == Opcode::CallBuiltin => {
            let mut from = 0;
            let matched = step.passed.iter().flatten().map(|passed| {
                let at = (from..inputs.len()).find(|&at| inputs[at].1 == *passed)?;
                from = at + 1;
                Some(at)
            });
            matched.take(*slot as usize + 1).collect::<Vec<_>>().get(*slot as usize).copied().flatten()
        }
        Location::Slot { slot, .. } => Some(*slot as usize),
        Location::Element(_, index) if opcode == Opcode::Collect => Some(*index as usize),
        Location::Entry(_, key) if opcode == Opcode::Collect => {
            cursor.seek(time)?;
            let keys = cursor.vm().flow().inputs.into_iter().step_by(2);
            keys.map(|(_, own)| cursor.vm().text(own)).rposition(|own| own == **key).map(|pair| 2 * pair + 1)
        }
        _ => None,
    })
}
