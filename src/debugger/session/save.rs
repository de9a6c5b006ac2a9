//! Making a session of a run.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use md5::{Digest, Md5};
use rustc_hash::FxHashSet;

use super::{End, FORMAT, Header, Loaded, Mark, Point, SavedInput, Session, VERSION};
use crate::debugger::cursor::Interruptible;
use crate::debugger::{Debugger, Listener};
use crate::host::{Input, Opening, Recorded, Setup, join_steps};
use crate::project::{Attachment, Project, Recipe};
use crate::source::{Access, OutputFile, Result, folder_of, follow_links, hex, is_readable, read_source, relative_to};

impl Debugger {
    /// The session as a file for that path.
    pub fn save(&mut self, path: &Path, listener: &mut dyn Listener) -> Result<OutputFile> {
        let session = self.session(listener)?;
        // Files that are yet to be loaded are worth listing only if the session's folder does not hold them.
        let is_inside = Access::under([folder_of(&follow_links(path))]).allows(&self.game.setup.root);
        let whole = if is_inside { None } else { self.project.for_build().ok() };
        // A session that was opened passes on only what it could vouch for.
        let access = self.project.recipe.access.as_ref();
        let loaded = self.code.files().iter().filter_map(|file| Some(file.source.as_ref()?.path().into()));
        let game = &self.game;
        let loaded = loaded.chain(game.loaded_files().map(|(path, _)| path.into())).chain(game.data_files().to_vec());
        let later =
            whole.iter().flat_map(Project::inputs).filter(|path| access.is_none_or(|access| access.allows(path)));
        let sources = sources(&self.project, later.chain(loaded));
        Session { sources, ..session }.to_file(path)
    }

    /// Takes a replay, to find the anchors.
    pub(super) fn session(&mut self, listener: &mut dyn Listener) -> Result<Session> {
        let (now, end) = (self.time(), End { time: self.timeline.furthest, blocked: self.timeline.blocked.is_some() });
        let inputs = self.saved_inputs(listener)?;
        let (mut marks, mut points) = (IndexMap::new(), Vec::new());
        for (name, time) in self.marks.clone() {
            marks.insert(name, Mark::At(self.moment(time, listener)?));
        }
        for point in self.points.all.clone() {
            let set_at = point.watched.and_then(|watched| watched.set_at);
            let thread = set_at.as_ref().and_then(|(_, selection)| selection.thread.clone());
            let set_at =
                set_at.map(|(time, selection)| self.moment(time, listener).map(|moment| (moment, selection.outward)));
            points.push(Point { id: point.id, hits: point.hits, set_at: set_at.transpose()?, thread });
        }
        let position = self.moment(now, listener)?;
        let setup = &self.game.setup;
        Ok(Session {
            header: Header { format: FORMAT.into(), version: VERSION },
            // As they are now, whatever has become of the host file since.
            recipe: Recipe {
                language: Some(setup.language.name().into()),
                engine: Some(setup.language.engine().into()),
                host: setup.host.source.clone().map_or(Attachment::None, Attachment::Given),
                load: setup.opening.save.clone().map_or(Attachment::None, Attachment::Given),
                settings: setup.settings.clone(),
                ..self.project.recipe.clone()
            },
            sources: Vec::new(),
            build: build_digest(setup),
            stand_ins: self.game.stand_ins_digest(),
            loaded: Loaded::Files(self.loaded_files().map(|(name, checksum)| (name, hex(&checksum))).collect()),
            asked: self.game.file_answers().map(|(request, digest)| (request.clone(), digest)).collect(),
            traced: self.traced(),
            inputs,
            dropped: self.timeline.dropped.clone(),
            scripted: self.scripted.clone(),
            position,
            end,
            preferences: self.preferences(),
            points,
            marks,
            folder: PathBuf::new(),
        })
    }

    fn saved_inputs(&mut self, listener: &mut dyn Listener) -> Interruptible<Vec<SavedInput>> {
        let (traced, own) = self.timeline.inputs.split_at(self.traced_inputs());
        let (mut saved, mut done) = (Vec::new(), traced.last().map_or(self.timeline.origin(), Recorded::done));
        for recorded in Vec::from(own) {
            let (since, Recorded { time, input, .. }) = (std::mem::replace(&mut done, recorded.done()), recorded);
            let may_follow_end = matches!(input, Input::Start { .. } | Input::Set { .. });
            let anchor = input.is_instant().then(|| self.anchor(since, time, may_follow_end, listener)).transpose()?;
            saved.push(SavedInput { time, anchor, input });
        }
        Ok(saved)
    }

    /// The checksums of the files that the script loaded, by their paths from the script root.
    pub(super) fn loaded_files(&self) -> impl Iterator<Item = (String, [u8; 16])> {
        self.game.loaded_files().map(|(path, checksum)| (relative_to(path, &self.game.setup.root), checksum))
    }
}

pub(super) fn build_digest(setup: &Setup) -> String {
    let host = setup.host.source.as_ref().map_or("", |source| source.text());
    // Dialogue code takes time to run as well, though no debug file depends on it.
    let dialogue = setup.program.dialogue().map_or(&[][..], |dialogue| &dialogue.code);
    let digest = Md5::new().chain_update(setup.program.write_bare()).chain_update(dialogue).chain_update(host);
    let Opening { save, sets, steps } = &setup.opening;
    let opening = save.iter().map(|save| save.text().into()).chain(sets.clone()).chain([join_steps(steps)]);
    let digest = opening.fold(digest, Digest::chain_update);
    // The initialisers that a host file skips take no time.
    let initialised = setup
        .program
        .units
        .iter()
        .flat_map(|unit| unit.initialisers.iter().map(|each| &unit.globals[each.global as usize].name));
    let given: FxHashSet<_> = setup.request.game.variables.iter().map(|(name, _)| name).collect();
    hex(&initialised.filter(|name| given.contains(name)).fold(digest, Digest::chain_update).finalize())
}

/// The checksum of a file of any kind, whatever its line ends. Never waits for a pipe.
pub(super) fn checksum_on_disk(path: &Path) -> Option<String> {
    Some(hex(&is_readable(path).then(|| read_source(path, None, &mut Vec::new()).ok())??.checksum()))
}

fn sources(project: &Project, more: impl Iterator<Item = PathBuf>) -> Vec<(PathBuf, String)> {
    let (named, setup) = (project.recipe.named_paths(), &project.setup);
    let mut paths: Vec<_> = named.into_iter().map(|(_, path)| path).chain(project.inputs()).chain(more).collect();
    paths.sort();
    paths.dedup();
    let host = setup.host.source.as_ref().map(|source| source.path());
    paths.retain(|path| Some(&**path) != host);
    // A game may have compiled its scripts from memory.
    let held =
        |path: &Path| setup.request.files.iter().find(|file| file.path() == path).map(|file| hex(&file.checksum()));
    let checksum = |path: &Path| checksum_on_disk(path).or_else(|| held(path));
    paths.into_iter().filter_map(|path| Some((path.clone(), checksum(&path)?))).collect()
}
