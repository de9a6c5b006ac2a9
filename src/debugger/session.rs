//! A saved session: all that it takes to stand at the same moment on another machine.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::IndexMap;
use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};

use super::anchor::Anchor;
use super::timeline::Action;
use super::{Debugger, Listener, Spec, Target};
use crate::host::HostFile;
use crate::project::{Host, Recipe};
use crate::source::{
    Diagnostic, Error, OutputFile, OutputKind, Position, Result, Sign, SourceFile, folder_of, hex, read_source,
    relative_to,
};
use crate::vm::{Datum, Settings, Time};

#[derive(Clone, Serialize, Deserialize)]
pub struct Session {
    #[serde(flatten)]
    header: Header,
    /// Relative to the session's own file.
    files: Vec<String>,
    pub(super) language: String,
    /// Tells whether the times still mean the same moments.
    pub(super) build: String,
    /// The same for the files that the script loaded as it ran.
    pub(super) loaded: String,
    quirks: Vec<String>,
    locale: Option<String>,
    settings: Settings,
    /// The text of the host file.
    host: Option<String>,
    pub(super) inputs: Vec<SavedInput>,
    /// How many of the inputs lie behind the position.
    pub(super) applied: usize,
    pub(super) time: Time,
    pub(super) anchor: Anchor,
    pub(super) preferences: Preferences,
    pub(super) marks: IndexMap<String, Time>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SavedInput {
    pub time: Time,
    #[serde(flatten)]
    pub action: SavedAction,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SavedAction {
    Choose {
        number: usize,
        text: String,
    },
    Answer {
        function: String,
        value: Datum,
    },
    /// `frame` counts from the innermost.
    Edit {
        text: String,
        frame: usize,
        anchor: Anchor,
    },
    Set {
        name: String,
        value: Datum,
        anchor: Anchor,
    },
    Jump {
        to: Target,
        anchor: Anchor,
    },
}

/// What the user has set up, as against what the program has done.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Preferences {
    pub breakpoints: Vec<Spec>,
    pub displays: Vec<String>,
}

impl Header {
    fn current() -> Self {
        Self { format: "scriptdbg-session".into(), version: 1 }
    }
}

impl Session {
    pub const KIND: OutputKind = OutputKind {
        name: "a session",
        sign: Sign::Contents(|bytes| {
            serde_json::from_slice::<Header>(bytes).is_ok_and(|header| header.format == Header::current().format)
        }),
    };

    pub fn read(path: &Path) -> Result<Self> {
        let mut session = Self::parse(&read_source(path, None, &mut Vec::new())?)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        session.files.iter_mut().for_each(|file| *file = folder.join(&file).to_string_lossy().into());
        Ok(session)
    }

    pub fn parse(source: &Rc<SourceFile>) -> Result<Self> {
        let refuse = |error: serde_json::Error| {
            let at = source.offset(Position { line: error.line() as u32, column: error.column() as u32 });
            let text = error.to_string();
            let cause = text.split(" at line ").next().unwrap_or_default();
            Error::from(
                Diagnostic::error(format!("not a saved session: {cause}"))
                    .help("write one with `save FILE`")
                    .at(source, at..at),
            )
        };
        let header: Header = serde_json::from_str(source.text()).map_err(refuse)?;
        if header != Header::current() {
            let message = format!(
                "{} is in the format {} {}, which this scriptdbg does not read",
                source.name(),
                header.format,
                header.version
            );
            return Err(Error::script(message).help("use a newer scriptdbg"));
        }
        serde_json::from_str(source.text()).map_err(refuse)
    }

    pub fn to_file(&self, path: &Path) -> Result<OutputFile> {
        let folder = folder_of(path);
        let files = self.files.iter().map(|file| relative_to(Path::new(file), folder)).collect();
        let mut json = serde_json::to_vec_pretty(&Self { files, ..self.clone() }).unwrap_or_default();
        json.push(b'\n');
        Ok(OutputFile { path: path.into(), kind: Self::KIND, bytes: json })
    }

    /// Makes a recipe start the run as the session did. Files, a host file, quirks and a locale that
    /// the recipe names itself stay.
    pub fn adjust(&self, recipe: &mut Recipe) -> Result<()> {
        recipe.settings = self.settings.clone();
        recipe.locale = recipe.locale.take().or(self.locale.clone());
        recipe.language.get_or_insert(self.language.clone());
        if recipe.paths.is_empty() {
            recipe.paths = self.files.iter().map(PathBuf::from).collect();
        }
        if recipe.quirks.is_empty() {
            recipe.quirks.clone_from(&self.quirks);
        }
        if let (Host::None, Some(text)) = (&recipe.host, &self.host) {
            recipe.host = Host::Given(HostFile::parse(Rc::new(SourceFile::new("(the session's host file)", text)))?);
        }
        Ok(())
    }
}

impl Debugger {
    /// Takes a replay, to find the anchors.
    pub fn session(&mut self, listener: &mut dyn Listener) -> Result<Session> {
        let (time, applied) = (self.time(), self.applied);
        let saved = self.save_inputs(listener);
        self.go_home();
        let ((inputs, anchor), setup) = (saved?, &self.game.setup);
        Ok(Session {
            header: Header::current(),
            files: self.project.recipe.paths.iter().map(|path| path.to_string_lossy().into()).collect(),
            language: setup.language.name().into(),
            build: self.build_digest(),
            loaded: self.loaded_digest(),
            quirks: setup.request.quirks.clone(),
            locale: setup.request.locale.clone(),
            settings: setup.settings.clone(),
            host: setup.host.source.as_ref().map(|source| source.text().into()),
            inputs,
            applied,
            time,
            anchor,
            preferences: self.preferences(),
            marks: self.marks.clone(),
        })
    }

    /// Also gives the anchor of the position.
    fn save_inputs(&mut self, listener: &mut dyn Listener) -> Result<(Vec<SavedInput>, Anchor)> {
        let (now, applied, mut saved) = (self.time(), self.applied, Vec::new());
        let mut since = vec![self.timeline.origin()];
        for input in self.timeline.inputs.clone() {
            let (time, before) = (input.time, since[since.len() - 1]);
            since.push(time + Time::from(!input.action.is_instant()));
            let action = match input.action {
                Action::Choose { number, text } => SavedAction::Choose { number, text },
                Action::Answer { question, value } => SavedAction::Answer { function: question.name, value },
                Action::Jump { target, .. } => {
                    SavedAction::Jump { to: target, anchor: self.anchor(before, time, listener)? }
                }
                Action::Set { name, value } => {
                    SavedAction::Set { name, value, anchor: self.anchor(before, time, listener)? }
                }
                Action::Edit { text, frame, .. } => {
                    self.seek_before_edits(time, listener)?;
                    let frame = self.game.vm.depth().saturating_sub(frame + 1);
                    SavedAction::Edit { text, frame, anchor: self.anchor(before, time, listener)? }
                }
            };
            saved.push(SavedInput { time, action });
        }
        Ok((saved, self.anchor(since[applied], now, listener)?))
    }

    pub(super) fn build_digest(&self) -> String {
        let setup = &self.game.setup;
        let host = setup.host.source.as_ref().map_or("", |source| source.text());
        // Dialogue code takes time to run as well, though no debug file depends on it.
        let dialogue = setup.program.dialogue().map_or(&[][..], |dialogue| &dialogue.code);
        hex(&Md5::new().chain_update(setup.program.write()).chain_update(dialogue).chain_update(host).finalize())
    }

    pub(super) fn loaded_digest(&self) -> String {
        let loaded = self.game.file_units().skip(self.game.setup.program.units.len());
        let files = loaded.flat_map(|unit| &self.game.debug[unit as usize].files);
        let mut checksums: Vec<_> = files.filter_map(|file| file.checksum).collect();
        checksums.sort_unstable();
        hex(&Md5::new().chain_update(checksums.as_flattened()).finalize())
    }

    pub fn preferences(&self) -> Preferences {
        Preferences {
            breakpoints: self.points.all.iter().map(|point| point.spec.clone()).collect(),
            displays: self.displays.clone(),
        }
    }

    /// Adds what is not there yet, and says what no longer fits.
    pub fn adopt_preferences(&mut self, preferences: Preferences) -> Vec<String> {
        let mut notes = Vec::new();
        for spec in preferences.breakpoints {
            if self.points.all.iter().all(|point| point.spec != spec)
                && let Err(error) = self.add_breakpoint(spec.clone())
            {
                notes.push(format!("Dropped `{}`: {}.", spec.trigger, error.message()));
            }
        }
        let new: Vec<_> = preferences.displays.into_iter().filter(|display| !self.displays.contains(display)).collect();
        self.displays.extend(new);
        notes
    }
}
