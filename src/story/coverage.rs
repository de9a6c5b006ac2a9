//! What a search or a test has passed, and what it never came to.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::bytecode::{Opcode, RoutineKind};
use crate::debugger::{CodeMap, FileCode};
use crate::host::{Game, Input, Need, Observer, Place};
use crate::source::{OutputKind, Sign};
use crate::trace::Playthrough;
use crate::vm::{Choice, Pc, RoutineId, Time};

pub const LCOV: OutputKind = OutputKind {
    name: "a coverage file",
    sign: Sign::Contents(|bytes| bytes.starts_with(b"SF:") && bytes.trim_ascii_end().ends_with(b"end_of_record")),
};

pub struct Coverage {
    /// For each instruction that the program began with.
    marks: Vec<Mark>,
    code: CodeMap,
    options: Vec<Pc>,
    /// The node that ran last.
    current: Option<RoutineId>,
    /// From one node to the next.
    pub(super) moves: FxHashSet<(RoutineId, RoutineId)>,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    hits: u64,
    node: Option<RoutineId>,
    starts_node: bool,
    /// Of the option that it offers.
    was_available: bool,
    was_chosen: bool,
}

/// Something that no path came to.
pub struct Gap {
    pub kind: GapKind,
    pub place: String,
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
        let mut marks = vec![Mark::default(); image.len() as usize];
        for (id, node) in (0..).zip(&image.routines).filter(|(_, routine)| routine.kind == RoutineKind::Node) {
            for pc in node.code.clone() {
                marks[pc as usize] = Mark { node: Some(id), starts_node: pc == node.code.start, ..Mark::default() };
            }
        }
        let options = (0..image.len()).filter(|&pc| matches!(image.opcode(pc), Opcode::Offer | Opcode::PushOption));
        Self { marks, code, options: options.collect(), current: None, moves: FxHashSet::default() }
    }

    /// How many lines with code were reached, and of how many.
    pub fn lines(&self) -> (usize, usize) {
        tally(self.code.files().iter().flat_map(|file| self.line_hits(file)).map(|(_, (hits, _))| hits > 0))
    }

    /// Of the options, those that could be chosen.
    pub fn options(&self) -> (usize, usize) {
        tally(self.options.iter().map(|&pc| self.mark(pc).was_available))
    }

    pub fn nodes(&self, game: &Game) -> (usize, usize) {
        tally(self.node_ids().map(|node| self.was_entered(game, node)))
    }

    /// Nodes first, and then the rest in the order of the source.
    pub fn gaps(&self, game: &Game) -> Vec<Gap> {
        let image = game.vm().image();
        let lost: FxHashSet<_> = self.node_ids().filter(|&node| !self.was_entered(game, node)).collect();
        let nodes = self.node_ids().filter(|node| lost.contains(node)).map(|node| image.routine(node));
        let nodes = nodes.map(|node| Gap {
            kind: GapKind::Node,
            place: game.place_text(node.code.start),
            text: node.name.clone(),
        });
        let lines = self.code.files().iter().flat_map(|file| self.line_hits(file)).filter(|(_, (hits, _))| *hits == 0);
        let options = self.options.iter().map(|&pc| (pc, self.mark(pc))).filter(|(_, mark)| !mark.was_available);
        let options =
            options.map(|(pc, mark)| (pc, if mark.hits == 0 { GapKind::Option } else { GapKind::Unavailable }));
        let mut rest = BTreeMap::new();
        for (pc, kind) in lines.map(|(_, (_, pc))| (pc, GapKind::Line)).chain(options) {
            if self.mark(pc).node.is_none_or(|node| !lost.contains(&node)) {
                let place = game.place_near(pc);
                let text = place.as_ref().and_then(Place::line_text).unwrap_or_default().trim().into();
                let order = place.map_or((String::new(), pc), |place| (place.file, place.start.line));
                rest.insert(order, Gap { kind, place: game.place_text(pc), text });
            }
        }
        nodes.chain(rest.into_values()).collect()
    }

    /// As an LCOV tracefile. Nodes stand as functions, and options as branches.
    pub fn lcov(&self, game: &Game) -> String {
        let mut records: BTreeMap<String, Record> = BTreeMap::new();
        for node in self.node_ids().map(|node| game.vm().image().routine(node)) {
            if let Some(place) = game.place_near(node.code.start) {
                let hits = node.code.clone().map(|pc| self.mark(pc).hits).find(|&hits| hits > 0).unwrap_or(0);
                records.entry(place.file).or_default().nodes.push((place.start.line, &node.name, hits));
            }
        }
        for (place, mark) in self.options.iter().filter_map(|&pc| Some((game.place_near(pc)?, self.mark(pc)))) {
            records.entry(place.file).or_default().options.push((place.start.line, mark));
        }
        let mut text = String::new();
        for file in self.code.files() {
            let record = records.remove(&file.name).unwrap_or_default();
            // Writing to a string cannot fail.
            let _ = record.write(&file.name, &self.line_hits(file), &mut text);
        }
        text
    }

    /// Adds what the tester of a trace has seen, for a game that stands at its start.
    pub fn add(&mut self, game: &mut Game, playthrough: &Playthrough) {
        playthrough.play(game, playthrough.end, &mut Tally { unseen: &playthrough.unseen, ..Tally::new(self) });
    }

    pub(super) fn set_out(&mut self, pc: Pc) {
        self.current = self.mark(pc).node.filter(|_| self.mark(pc).hits > 0);
    }

    #[inline]
    pub(super) fn visit(&mut self, pc: Pc) {
        let Some(mark) = self.marks.get_mut(pc as usize) else { return };
        mark.hits += 1;
        if let (true, Some(from), Some(to)) = (mark.starts_node, self.current, mark.node) {
            self.moves.insert((from, to));
        }
        self.current = mark.node.or(self.current);
    }

    pub(super) fn offer(&mut self, options: &[Choice]) {
        for option in options.iter().filter(|option| option.available) {
            self.marks.get_mut(option.origin as usize).into_iter().for_each(|mark| mark.was_available = true);
        }
    }

    pub(super) fn choose(&mut self, origin: Pc) {
        self.marks.get_mut(origin as usize).into_iter().for_each(|mark| mark.was_chosen = true);
    }

    pub(super) fn was_chosen(&self, origin: Pc) -> bool {
        self.mark(origin).was_chosen
    }

    pub(super) fn option_count(&self) -> usize {
        self.options.len()
    }

    pub(super) fn node_ids(&self) -> impl Iterator<Item = RoutineId> {
        self.marks.iter().filter(|mark| mark.starts_node).filter_map(|mark| mark.node)
    }

    pub(super) fn was_entered(&self, game: &Game, node: RoutineId) -> bool {
        game.vm().image().routine(node).code.clone().any(|pc| self.mark(pc).hits > 0)
    }

    fn mark(&self, pc: Pc) -> Mark {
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

/// Counts each instruction of a run once it has run.
pub(super) struct Tally<'a> {
    coverage: &'a mut Coverage,
    /// Stretches that do not count. Ascending.
    unseen: &'a [Range<Time>],
    last: Option<(Time, Pc)>,
}

impl Observer for Tally<'_> {
    fn look(&mut self, game: &mut Game, _: Option<&Need>) -> Option<Time> {
        game.outputs.clear();
        self.count(game);
        Some(0)
    }

    fn input(&mut self, game: &mut Game, input: &Input) {
        if let Input::Choose { number, .. } = input {
            game.vm().options().get(number.wrapping_sub(1)).into_iter().for_each(|it| self.coverage.choose(it.origin));
        }
    }
}

impl<'a> Tally<'a> {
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
                self.coverage.offer(if vm.at_menu() { vm.options() } else { &[] });
            }
        }
    }
}

/// One file's part of a tracefile.
#[derive(Default)]
struct Record<'a> {
    nodes: Vec<(u32, &'a str, u64)>,
    options: Vec<(u32, Mark)>,
}

impl Record<'_> {
    fn write(&self, file: &str, lines: &BTreeMap<u32, (u64, Pc)>, out: &mut String) -> std::fmt::Result {
        writeln!(out, "SF:{}", file.replace(char::is_control, "?"))?;
        let plain = |name: &str| name.replace(|c: char| c == ',' || c.is_control(), "_");
        self.nodes.iter().try_for_each(|(line, name, _)| writeln!(out, "FN:{line},{}", plain(name)))?;
        self.nodes.iter().try_for_each(|(_, name, hits)| writeln!(out, "FNDA:{hits},{}", plain(name)))?;
        let (hit, found) = tally(self.nodes.iter().map(|&(.., hits)| hits > 0));
        writeln!(out, "FNF:{found}\nFNH:{hit}")?;
        for (number, (line, mark)) in self.options.iter().enumerate() {
            let taken = if mark.hits == 0 { "-".into() } else { u8::from(mark.was_chosen).to_string() };
            writeln!(out, "BRDA:{line},0,{number},{taken}")?;
        }
        let (hit, found) = tally(self.options.iter().map(|(_, mark)| mark.was_chosen));
        writeln!(out, "BRF:{found}\nBRH:{hit}")?;
        lines.iter().try_for_each(|(line, (hits, _))| writeln!(out, "DA:{line},{hits}"))?;
        let (hit, found) = tally(lines.values().map(|&(hits, _)| hits > 0));
        writeln!(out, "LF:{found}\nLH:{hit}\nend_of_record")
    }
}

/// How many are true, and of how many.
fn tally(each: impl Iterator<Item = bool>) -> (usize, usize) {
    each.fold((0, 0), |(some, all), holds| (some + usize::from(holds), all + 1))
}
