//! Which instructions start statements, and which lines they stand on.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::bytecode::RoutineKind;
use crate::debuginfo::{FileInfo, Region};
use crate::host::Game;
use crate::source::{Error, Position, Result, SourceFile, did_you_mean, last_part, real_path, shared_ending};
use crate::vm::{Image, Pc, RoutineId, UnitId, Vm};

#[derive(Default)]
pub struct CodeMap {
    /// For each instruction of the image.
    statements: Vec<bool>,
    /// The first instruction of each later line of a statement.
    continuations: FxHashSet<Pc>,
    /// For each global that the program's own code stores to, the first instruction that does.
    stores: OnceCell<FxHashMap<u32, Pc>>,
    /// For each routine: whether it has a statement, and so is shown among the calls.
    visible: Vec<bool>,
    files: Vec<FileCode>,
    by_name: FxHashMap<String, usize>,
    /// By the last part of their names, in lower case.
    by_last_part: FxHashMap<String, Vec<usize>>,
    units: usize,
    /// With no line known, every instruction counts as a statement.
    has_lines: bool,
}

pub struct FileCode {
    pub name: String,
    /// None where the file was not found.
    pub source: Option<Rc<SourceFile>>,
    edited: Vec<Range<u32>>,
    /// Ascending by line.
    statements: Vec<LineStatement>,
    /// The later lines of statements, where they have code of their own, with the first of that.
    continuations: FxHashMap<u32, Pc>,
    real_path: OnceCell<PathBuf>,
}

#[derive(Clone, Copy)]
pub(super) struct LineStatement {
    pub line: u32,
    column: u32,
    end: Position,
    pub pc: Pc,
    /// Control comes to its line here, from another line or by looping.
    enters_line: bool,
}

impl FileCode {
    /// The statements of the first line from this one on that has any.
    pub(super) fn statements_from(&self, line: u32) -> &[LineStatement] {
        let rest = &self.statements[self.statements.partition_point(|statement| statement.line < line)..];
        &rest[..rest.partition_point(|statement| statement.line == rest[0].line)]
    }

    /// Where a breakpoint on this line goes: the line that it moves to, and its instructions.
    pub fn sites(&self, line: u32) -> Option<(u32, Vec<Pc>)> {
        let statements = self.statements_from(line);
        if statements.first().is_none_or(|first| first.line != line) {
            if let Some(&pc) = self.continuations.get(&line) {
                return Some((line, vec![pc]));
            }
            let before = &self.statements[..self.statements.partition_point(|statement| statement.line < line)];
            let mut nearest =
                before.iter().rev().take_while(|each| Some(each.line) == before.last().map(|last| last.line));
            if let Some(holder) = nearest.find(|statement| statement.end.line >= line) {
                return self.sites(holder.line);
            }
        }
        let entries = statements.iter().filter(|statement| statement.enters_line);
        Some((statements.first()?.line, entries.map(|statement| statement.pc).collect()))
    }

    /// The column at which a statement starts, and its instructions: of the innermost statement that holds `column`, or
    /// else of the next on the line, or else of the last. None in the line's indent, which stands for the whole line.
    pub(super) fn sites_at_column(&self, line: u32, column: u32) -> Option<(u32, Vec<Pc>)> {
        let statements = || self.statements_from(line).iter().filter(|statement| statement.line == line);
        let begun = || statements().filter(|statement| statement.column <= column);
        let last_begun = begun().map(|statement| statement.column).max().filter(|_| column > 1)?;
        let holder = begun().filter(|statement| statement.end > Position { line, column }).map(|holder| holder.column);
        let later = statements().map(|statement| statement.column).filter(|&start| start > column);
        let start = holder.max().or(later.min()).unwrap_or(last_begun);
        Some((start, statements().filter(|statement| statement.column == start).map(|found| found.pc).collect()))
    }

    /// Whether a line is of a node that the program has in an earlier form.
    pub fn is_edited(&self, line: u32) -> bool {
        self.edited.iter().any(|lines| lines.contains(&line))
    }

    pub fn has_edits(&self) -> bool {
        !self.edited.is_empty()
    }

    /// Each line that has a statement, once for each.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = (u32, Pc)> {
        self.statements.iter().map(|statement| (statement.line, statement.pc))
    }

    /// Each line that has a statement, once for each at which control comes to it.
    pub fn entries(&self) -> impl Iterator<Item = (u32, Pc)> {
        self.statements.iter().filter(|statement| statement.enters_line).map(|statement| (statement.line, statement.pc))
    }

    pub(super) fn real_path(&self) -> &Path {
        self.real_path.get_or_init(|| real_path(Path::new(&self.name)))
    }

    pub(super) fn line_text(&self, line: u32) -> &str {
        self.source.as_ref().map_or("", |source| source.line(line).trim())
    }

    /// Where a line has gone, going by its text: the nearest line that reads the same.
    pub(super) fn follow(&self, line: u32, text: &str) -> u32 {
        if text.is_empty() || self.line_text(line) == text {
            return line;
        }
        let lines = self.lines().map(|(line, _)| line).chain(self.continuations.keys().copied());
        let same = lines.filter(|&other| self.line_text(other) == text);
        same.min_by_key(|&other| (other.abs_diff(line), other)).unwrap_or(line)
    }
}

impl CodeMap {
    /// Takes in the units that are new since the last call.
    pub fn update(&mut self, game: &Game) {
        let image = game.vm().image();
        let new = std::mem::replace(&mut self.units, image.units.len())..image.units.len();
        if new.is_empty() {
            return;
        }
        self.statements.resize(image.len() as usize, false);
        self.visible.resize(image.routines.len(), false);
        for unit in new {
            self.add_unit(game, unit as UnitId);
        }
    }

    /// Whether the VM stands in code that the compiler made up ahead of the first statement.
    /// A node with no statement at all only picks another, and that is for the user to see.
    pub fn is_prelude(&self, vm: &Vm) -> bool {
        let routine = vm.image().routine_at(vm.pc());
        let only_picks = |node| vm.image().routine(node).kind == RoutineKind::Node && !self.is_visible(node);
        !self.is_statement(vm.pc()) && !routine.is_some_and(only_picks)
    }

    fn add_unit(&mut self, game: &Game, unit: UnitId) {
        let (image, info) = (game.vm().image(), &game.debug[unit as usize]);
        let code = image.units[unit as usize].code.clone();
        let statements = || info.rows.iter().filter(|row| row.statement);
        let starts: Vec<_> = statements().filter_map(|row| image.pc_at(unit, row.address)).collect();
        // The first statement of each loop, which may come after code that fetches the next element.
        let head = |pc| {
            let target = image.target(pc)?;
            starts.get(starts.partition_point(|&start| start < target)).copied().filter(|&first| first <= pc)
        };
        let mut loops: Vec<_> = code.filter_map(head).collect();
        loops.sort_unstable();
        // Text that was typed or computed has a name in brackets, and is no file to break in.
        let files: Vec<_> =
            info.files.iter().map(|file| (!file.name.starts_with('(')).then(|| self.add_file(file))).collect();
        let (mut previous, mut statement) = (None, None::<(RoutineId, Region)>);
        for row in &info.rows {
            let Some(region) = row.region else { continue };
            let continues = |&(_, own): &(RoutineId, Region)| {
                own.file == region.file
                    && (own.start.line.saturating_add(1)..=own.end.line).contains(&region.start.line)
            };
            if !row.statement && !statement.as_ref().is_some_and(continues) {
                continue;
            }
            let Some(pc) = image.pc_at(unit, row.address) else { continue };
            let Some(routine) = image.routine_at(pc) else { continue };
            if !row.statement {
                if let Some(&Some(file)) = files.get(region.file as usize)
                    && statement.is_some_and(|(own, _)| own == routine)
                {
                    self.continuations.insert(*self.files[file].continuations.entry(region.start.line).or_insert(pc));
                }
                continue;
            }
            statement = Some((routine, region));
            (self.statements[pc as usize], self.visible[routine as usize]) = (true, true);
            let (line, here) = (region.start.line, Some((routine, region.file, region.start.line)));
            let enters_line = std::mem::replace(&mut previous, here) != here || loops.binary_search(&pc).is_ok();
            if let Some(&Some(file)) = files.get(region.file as usize) {
                let (column, end) = (region.start.column, region.end);
                self.files[file].statements.push(LineStatement { line, column, end, pc, enters_line });
                self.has_lines = true;
            }
        }
        for file in files.into_iter().flatten() {
            self.files[file].statements.sort_by_key(|statement| statement.line);
        }
        // A program whose code is yet to be loaded will have its lines then.
        self.has_lines |= !game.setup.request.files.is_empty();
    }

    fn add_file(&mut self, FileInfo { name, source, edited, .. }: &FileInfo) -> usize {
        *self.by_name.entry(name.into()).or_insert_with(|| {
            let (statements, continuations, real_path) = Default::default();
            self.by_last_part.entry(last_part(name).to_ascii_lowercase()).or_default().push(self.files.len());
            self.files.push(FileCode {
                name: name.into(),
                source: source.clone(),
                edited: edited.clone(),
                statements,
                continuations,
                real_path,
            });
            self.files.len() - 1
        })
    }

    pub fn is_statement(&self, pc: Pc) -> bool {
        !self.has_lines || self.statements.get(pc as usize).is_some_and(|&marked| marked)
    }

    pub fn statement_at_or_before(&self, pc: Pc) -> Pc {
        (0..=pc).rev().find(|&pc| self.is_statement(pc)).unwrap_or(pc)
    }

    /// The instructions of the statement that holds one. In code with no statements, that is its whole routine.
    pub fn statement_around(&self, image: &Image, pc: Pc) -> Range<Pc> {
        let code = image.routine_at(pc).map_or(pc..pc + 1, |routine| image.routine(routine).code.clone());
        let start = (code.start..=pc).rfind(|&pc| self.is_statement(pc)).unwrap_or(code.start);
        start..(pc + 1..code.end).find(|&pc| self.is_statement(pc)).unwrap_or(code.end)
    }

    pub fn is_continuation(&self, pc: Pc) -> bool {
        self.continuations.contains(&pc)
    }

    pub fn first_store(&self, image: &Image, global: u32) -> Option<Pc> {
        let code = image.units.first()?.code.clone();
        let stores = || code.rev().filter_map(|pc| Some((image.stored_global(pc)?, pc))).collect();
        self.stores.get_or_init(stores).get(&global).copied()
    }

    pub fn is_visible(&self, routine: RoutineId) -> bool {
        !self.has_lines || self.visible.get(routine as usize).is_some_and(|&visible| visible)
    }

    pub fn files(&self) -> &[FileCode] {
        &self.files
    }

    /// The files whose names have the same last part as this one.
    pub(super) fn namesakes(&self, name: &str) -> impl Iterator<Item = &FileCode> + use<'_> {
        let found = self.by_last_part.get(&last_part(name).to_ascii_lowercase());
        found.into_iter().flatten().map(|&index| &self.files[index])
    }

    /// The last part of a file's name, if that is enough to tell it from the others.
    pub fn short_name<'a>(&self, name: &'a str) -> &'a str {
        let is_alone = self.namesakes(name).all(|other| other.name == name);
        if is_alone && !name.starts_with('(') { last_part(name) } else { name }
    }

    /// The file that a name most likely means: a path from anywhere, or its last parts.
    pub fn file(&self, name: &str) -> Result<&FileCode> {
        if let Some(&exact) = self.by_name.get(name) {
            return Ok(&self.files[exact]);
        }
        // Either of the two may be a link, under another name.
        let real = Path::new(name).canonicalize().ok();
        if let Some(same) = real.and_then(|real| self.files.iter().find(|file| file.real_path() == real)) {
            return Ok(same);
        }
        let best = self.namesakes(name).map(|file| shared_ending(&file.name, name)).max();
        let mut found = self.namesakes(name).filter(|file| Some(shared_ending(&file.name, name)) == best);
        match (found.next(), found.next()) {
            (Some(file), None) => Ok(file),
            (Some(one), Some(other)) => Err(Error::script(format!("`{name}` may mean {} or {}", one.name, other.name))
                .help("give more of its path")),
            _ => {
                let names = || self.files.iter().map(|file| last_part(&file.name));
                let with_ending =
                    names().find(|own| own.split('.').next().is_some_and(|it| it.eq_ignore_ascii_case(name)));
                let help =
                    with_ending.map(|own| format!("did you mean `{own}`?")).or_else(|| did_you_mean(name, names()));
                Err(Error::script(format!("the program has no file `{name}`")).maybe_help(help))
            }
        }
    }
}
