//! Coverage as an LCOV tracefile.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Coverage, tally};
use crate::host::Game;
use crate::source::{OutputKind, Sign};

pub const LCOV: OutputKind = OutputKind {
    name: "a coverage file",
    sign: Sign::Contents(|bytes| bytes.starts_with(b"SF:") && bytes.trim_ascii_end().ends_with(b"end_of_record")),
};

impl Coverage {
    /// Nodes stand as functions, and options as branches.
    pub fn lcov(&self, game: &Game) -> String {
        let mut records: BTreeMap<String, Record> = BTreeMap::new();
        for node in self.node_ids().map(|node| game.vm().image().routine(node)) {
            if let Some(place) = game.place_near(node.code.start) {
                let hits = node.code.clone().map(|pc| self.mark(pc).hits).find(|&hits| hits > 0).unwrap_or(0);
                records.entry(place.file).or_default().nodes.push((place.start.line, &node.name, hits));
            }
        }
        for (place, pc, option) in self.options.iter().filter_map(|(&(pc, _), it)| Some((game.place_near(pc)?, pc, it)))
        {
            records.entry(place.file).or_default().options.push((
                place.start.line,
                self.mark(pc).hits,
                option.was_chosen,
            ));
        }
        let mut text = String::new();
        for file in self.code.files() {
            let record = records.remove(&file.name).unwrap_or_default();
            // Writing to a string cannot fail.
            let _ = record.write(
                &file.name,
                self.line_hits(file).into_iter().map(|(line, (hits, _))| (line, hits)).collect(),
                &mut text,
            );
        }
        text
    }
}

/// One file's part of a tracefile.
#[derive(Default)]
struct Record<'a> {
    nodes: Vec<(u32, &'a str, u64)>,
    /// Each with how often it was offered, and whether it was chosen.
    options: Vec<(u32, u64, bool)>,
}

impl Record<'_> {
    fn write(&self, file: &str, mut lines: BTreeMap<u32, u64>, out: &mut String) -> std::fmt::Result {
        // genhtml wants a count for each line that has a function or a branch, such as a group's `when:`.
        let counted = self.nodes.iter().map(|&(line, _, hits)| (line, hits));
        for (line, hits) in counted.chain(self.options.iter().map(|&(line, hits, _)| (line, hits))) {
            let known = lines.entry(line).or_default();
            *known = hits.max(*known);
        }
        writeln!(out, "SF:{}", file.replace(char::is_control, "?"))?;
        let plain = |name: &str| name.replace(|c: char| c == ',' || c.is_control(), "_");
        self.nodes.iter().try_for_each(|(line, name, _)| writeln!(out, "FN:{line},{}", plain(name)))?;
        self.nodes.iter().try_for_each(|(_, name, hits)| writeln!(out, "FNDA:{hits},{}", plain(name)))?;
        let (hit, found) = tally(self.nodes.iter().map(|&(.., hits)| hits > 0));
        writeln!(out, "FNF:{found}\nFNH:{hit}")?;
        // It also wants a branch taken on each line that ran, so where no option was chosen, going past is one.
        let mut branches: BTreeMap<u32, Vec<bool>> = BTreeMap::new();
        self.options.iter().for_each(|&(line, _, was_chosen)| branches.entry(line).or_default().push(was_chosen));
        for (line, taken) in &mut branches {
            let has_run = lines.get(line).is_some_and(|&hits| hits > 0);
            taken.extend((has_run && !taken.contains(&true)).then_some(true));
            for (number, &taken) in taken.iter().enumerate() {
                writeln!(out, "BRDA:{line},0,{number},{}", if has_run { ["0", "1"][usize::from(taken)] } else { "-" })?;
            }
        }
        let (hit, found) = tally(branches.into_values().flatten());
        writeln!(out, "BRF:{found}\nBRH:{hit}")?;
        lines.iter().try_for_each(|(line, hits)| writeln!(out, "DA:{line},{hits}"))?;
        let (hit, found) = tally(lines.values().map(|&hits| hits > 0));
        writeln!(out, "LF:{found}\nLH:{hit}\nend_of_record")
    }
}
