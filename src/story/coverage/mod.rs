//! What a search or a test has passed, and what it never came to.

mod lcov;

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

pub use lcov::LCOV;

use super::model::{OptionId, offered_by};
use crate::bytecode::{Opcode, RoutineKind};
use crate::debugger::{CodeMap, FileCode};
use crate::host::{Game, Input, Need, Observer, Place};
use crate::trace::Playthrough;
use crate::vm::{Meaning, Pc, RoutineId, Time, Vm};

pub struct Coverage {
    /// One for each instruction that the program had at its start.
    marks: Vec<InstructionCoverage>,
    code: CodeMap,
    /// The instructions that show a line.
    spoken: Vec<Pc>,
    options: IndexMap<OptionId, Offered, FxBuildHasher>,
    /// The node that ran last.
    current: Option<RoutineId>,
    /// The pairs of nodes of which one has led to the other.
    pub(super) moves: FxHashSet<(RoutineId, RoutineId)>,
}

#[derive(Clone, Copy, Default)]
struct InstructionCoverage {
    hits: u64,
    node: Option<RoutineId>,
    starts_node: bool,
}

#[derive(Default)]
struct Offered {
    /// Set if the option has no line of source to itself.
    label: Option<String>,
    was_available: bool,
    was_chosen: bool,
}

/// Something that no path came to.
pub struct Gap {
    pub kind: GapKind,
    pub pc: Pc,
    pub option: Option<OptionId>,
    /// A node's name, or the source line.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum GapKind {
    /// Its lines and options are not listed again.
    Node,
    Line,
    Option,
    /// An option that menus show, but never let anyone choose.
    Unavailable,
}

impl Coverage {
    pub fn new(game: &Game) -> Self {
        let image = game.vm().image();
        let mut code = CodeMap::default();
        code.update(game);
        let mut marks = vec![InstructionCoverage::default(); image.len() as usize];
        for (id, node) in (0..).zip(&image.routines).filter(|(_, routine)| routine.kind == RoutineKind::Node) {
            for pc in node.code.clone() {
                marks[pc as usize] = InstructionCoverage {
                    node: Some(id),
                    starts_node: pc == node.code.start,
                    ..InstructionCoverage::default()
                };
            }
        }
        let (mut spoken, mut options) = (Vec::new(), IndexMap::default());
        for pc in game.program_code() {
            let shows = match image.opcode(pc) {
                Opcode::ShowDialogBlock => image.opcode(pc.saturating_sub(1)) != Opcode::PushOption,
                Opcode::ShowText => image.routine_at(pc).is_some(),
                _ => matches!(image.meaning(pc), Some(Meaning::Line | Meaning::Say(_))),
            };
            spoken.extend(shows.then_some(pc));
            let labels = offered_by(game.vm(), pc)
                .into_iter()
                .flatten()
                .map(Some)
                .chain(image.opcode(pc).offers().then_some(None));
            options
                .extend((0..).zip(labels).map(|(index, label)| ((pc, index), Offered { label, ..Offered::default() })));
        }
        Self { marks, code, spoken, options, current: None, moves: FxHashSet::default() }
    }

    /// How many lines with code were reached, and of how many.
    pub fn lines(&self) -> (usize, usize) {
        tally(self.code.files().iter().flat_map(|file| self.line_hits(file)).map(|(_, (hits, _))| hits > 0))
    }

    /// How many options could be chosen, and of how many.
    pub fn options(&self) -> (usize, usize) {
        tally(self.options.values().map(|option| option.was_available))
    }

    pub fn nodes(&self, game: &Game) -> (usize, usize) {
        tally(self.node_ids().map(|node| self.was_entered(game, node)))
    }

    /// Nodes first, and then the rest in the order of the source.
    pub fn gaps(&self, game: &Game) -> Vec<Gap> {
        let image = game.vm().image();
        let lost: FxHashSet<_> = self.node_ids().filter(|&node| !self.was_entered(game, node)).collect();
        let nodes = self.node_ids().filter(|node| lost.contains(node)).map(|node| image.routine(node));
        let nodes =
            nodes.map(|node| Gap { kind: GapKind::Node, pc: node.code.start, option: None, text: node.name.clone() });
        let lines = self.code.files().iter().flat_map(|file| self.line_hits(file)).filter(|(_, (hits, _))| *hits == 0);
        // A line with a condition of its own may never show, though its statement runs.
        let lines = lines.map(|(_, (_, pc))| pc).chain(self.spoken().filter(|&pc| self.mark(pc).hits == 0));
        let options = self.options.iter().filter(|(_, option)| !option.was_chosen).map(|(&id, option)| {
            let is_unavailable =
                self.mark(id.0).hits > 0 && !option.was_available && image.opcode(id.0) == Opcode::Offer;
            (
                id.0,
                if is_unavailable { GapKind::Unavailable } else { GapKind::Option },
                Some(id),
                option.label.as_deref(),
            )
        });
        let mut rest = BTreeMap::new();
        for (pc, kind, option, label) in lines.map(|pc| (pc, GapKind::Line, None, None)).chain(options) {
            if self.mark(pc).node.is_none_or(|node| !lost.contains(&node)) {
                let place = game.place_near(pc);
                let text = label.or(place.as_ref().and_then(Place::line_text)).unwrap_or_default().trim().into();
                let order = place.map_or((String::new(), pc), |place| (place.file, place.start.line));
                rest.insert((order, label.and(option)), Gap { kind, pc, option, text });
            }
        }
        nodes.chain(rest.into_values()).collect()
    }

    /// Adds what the tester of a trace has seen. The game must be at its start.
    pub fn add(&mut self, game: &mut Game, playthrough: &Playthrough) {
        playthrough.play(
            game,
            playthrough.end,
            &mut HitCounter { unseen: &playthrough.unseen, ..HitCounter::new(self) },
        );
    }

    /// Sets the current node from the instruction that ran last, or clears it at the start of a conversation.
    pub(super) fn resume_after(&mut self, pc: Option<Pc>) {
        self.current = pc.map(|pc| self.mark(pc)).filter(|mark| mark.hits > 0).and_then(|mark| mark.node);
    }

    /// Counts a hit on an instruction. Returns whether it is the first.
    #[inline]
    pub(super) fn visit(&mut self, pc: Pc) -> bool {
        let Some(mark) = self.marks.get_mut(pc as usize) else { return false };
        mark.hits += 1;
        if let (true, Some(from), Some(to)) = (mark.starts_node, self.current, mark.node) {
            self.moves.insert((from, to));
        }
        self.current = mark.node.or(self.current);
        mark.hits == 1
    }

    /// Notes which options are available. The VM must be waiting at a menu.
    pub(super) fn offer(&mut self, vm: &Vm) {
        for at in (0..vm.options().len()).filter(|&at| vm.options()[at].available) {
            self.options.get_mut(&option_id(vm, at)).into_iter().for_each(|option| option.was_available = true);
        }
    }

    pub(super) fn choose(&mut self, option: OptionId) {
        self.options.get_mut(&option).into_iter().for_each(|option| option.was_chosen = true);
    }

    pub(super) fn starts_node(&self, pc: Pc) -> bool {
        self.mark(pc).starts_node
    }

    pub(super) fn spoken(&self) -> impl Iterator<Item = Pc> {
        self.spoken.iter().copied()
    }

    /// Each option, with its label if its line of source does not give that.
    pub(super) fn option_labels(&self) -> impl Iterator<Item = (OptionId, Option<&str>)> {
        self.options.iter().map(|(&id, option)| (id, option.label.as_deref()))
    }

    /// The instructions that a report may speak of. Some come twice.
    pub(super) fn reported_instructions(&self, game: &Game) -> impl Iterator<Item = Pc> {
        let statements = self.code.files().iter().flat_map(|file| file.lines().map(|(_, pc)| pc));
        let nodes = self.node_ids().map(|node| game.vm().image().routine(node).code.start);
        statements.chain(nodes).chain(self.spoken()).chain(self.options.keys().map(|option| option.0))
    }

    pub(super) fn node_ids(&self) -> impl Iterator<Item = RoutineId> {
        self.marks.iter().filter(|mark| mark.starts_node).filter_map(|mark| mark.node)
    }

    pub(super) fn was_entered(&self, game: &Game, node: RoutineId) -> bool {
        game.vm().image().routine(node).code.clone().any(|pc| self.mark(pc).hits > 0)
    }

    fn mark(&self, pc: Pc) -> InstructionCoverage {
        self.marks.get(pc as usize).copied().unwrap_or_default()
    }

    /// For each line with code: how often its busiest statement ran, and that statement.
    fn line_hits(&self, file: &FileCode) -> BTreeMap<u32, (u64, Pc)> {
        let mut lines = BTreeMap::new();
        for (line, pc) in file.lines() {
            let known = lines.entry(line).or_insert((0, pc));
            *known = (self.mark(pc).hits, pc).max(*known);
        }
        lines
    }
}

/// Identifies the option at an index of the current menu.
pub(super) fn option_id(vm: &Vm, at: usize) -> OptionId {
    let (options, origin) = (vm.options(), vm.options()[at].origin);
    // Only a built-in offers several at once, and it may have done so several times.
    let count = offered_by(vm, origin).map_or(0, |labels| labels.len());
    let before = options[..at].iter().rev().take_while(|other| count > 1 && other.origin == origin).count();
    (origin, (before % count.max(1)) as u32)
}

/// Counts each instruction of a run once it has run.
pub(super) struct HitCounter<'a> {
    coverage: &'a mut Coverage,
    /// The ranges of time that do not count, in ascending order.
    unseen: &'a [Range<Time>],
    last: Option<(Time, Pc)>,
}

impl Observer for HitCounter<'_> {
    fn observe(&mut self, game: &mut Game, _: Option<&Need>) -> Option<Time> {
        game.outputs.clear();
        self.count(game);
        Some(0)
    }

    fn input(&mut self, game: &mut Game, input: &Input) {
        if let Input::Choose { number, .. } = input
            && (1..=game.vm().options().len()).contains(number)
        {
            self.coverage.choose(option_id(game.vm(), number - 1));
        }
    }
}

impl<'a> HitCounter<'a> {
    pub fn new(coverage: &'a mut Coverage) -> Self {
        Self { coverage, unseen: &[], last: None }
    }

    /// To be called after each instruction and each input.
    pub fn count(&mut self, game: &Game) {
        let vm = game.vm();
        if let Some((time, pc)) = self.last.replace((vm.time(), vm.pc())).filter(|(time, _)| *time < vm.time()) {
            self.unseen = &self.unseen[self.unseen.iter().take_while(|stretch| stretch.end <= time).count()..];
            if !self.unseen.first().is_some_and(|stretch| stretch.contains(&time)) {
                self.coverage.visit(pc);
                if vm.at_menu() {
                    self.coverage.offer(vm);
                }
            }
        }
    }
}

/// How many are true, and of how many.
fn tally(each: impl Iterator<Item = bool>) -> (usize, usize) {
    each.fold((0, 0), |(some, all), holds| (some + usize::from(holds), all + 1))
}
