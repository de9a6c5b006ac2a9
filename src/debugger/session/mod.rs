//! A saved session: all that it takes to stand at the same moment on another machine.
//!
//! This file is the format. [`save`] makes a session, [`open`] finds its program, and [`resume`] plays it
//! into a fresh run. [`reload`] does all three without a file.

mod anchor;
mod open;
mod reload;
mod resume;
mod save;
mod traced;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

pub use open::GivenOption;

use super::scripted::Scripted;
use super::{Preferences, Target, Trigger};
use crate::compile::NO_ENGINE;
use crate::host::{Input, ThreadKey};
use crate::project::Recipe;
use crate::source::{
    Error, OutputFile, OutputKind, Result, Sign, SourceFile, folder_of, follow_links, local_name, normalise,
    parse_json, read_source, relative_to,
};
use crate::vm::{LoadRequest, Time};
use anchor::{Anchor, Moment};

const FORMAT: &str = "scriptdbg-session";
const VERSION: u32 = 3;

/// In its file, each path is relative to that file. Version 1 lacks the fields that have a default.
#[derive(Clone, Serialize, Deserialize)]
pub struct Session {
    #[serde(flatten)]
    header: Header,
    #[serde(flatten)]
    recipe: Recipe,
    /// The program's files with their checksums, by which those outside the session's folder are known.
    #[serde(default)]
    sources: Vec<(PathBuf, String)>,
    /// A digest of the program. While it matches, the saved times can be used as they are.
    build: String,
    /// The same for the engine's stand-in functions, which are scripts and so take time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stand_ins: Option<String>,
    loaded: Loaded,
    /// What the script learned of its other files: each request, with a digest of the answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    asked: Vec<(LoadRequest, String)>,
    /// The inputs that came from a trace. They precede `inputs`, and every count of inputs includes them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    traced: Option<Traced>,
    #[serde(deserialize_with = "read_inputs")]
    inputs: Vec<SavedInput>,
    /// See [`super::timeline::Timeline::dropped`].
    #[serde(default)]
    dropped: Vec<(usize, String)>,
    #[serde(default)]
    scripted: Scripted,
    #[serde(flatten)]
    position: Moment,
    #[serde(default)]
    end: End,
    preferences: Preferences,
    /// One for each breakpoint of the preferences.
    #[serde(default)]
    points: Vec<Point>,
    marks: IndexMap<String, Mark>,
    /// The folder of the file that it was read from.
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Clone, Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Traced {
    /// Each input's line in the trace.
    lines: Vec<u32>,
    is_whole: bool,
}

/// The files that the script loaded as it ran.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Loaded {
    /// The checksum of each, by its path from the script root.
    Files(IndexMap<String, String>),
    /// Version 1 has one digest of all the checksums.
    Digest(String),
}

/// The furthest that the run had come.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct End {
    time: Time,
    /// The run cannot go on from there.
    blocked: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Mark {
    At(Moment),
    /// Version 1 has only this.
    Time(Time),
}

#[derive(Clone, Serialize, Deserialize)]
struct Point {
    id: usize,
    hits: u64,
    /// Where a watchpoint's expression was read, with the frame counted from the innermost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    set_at: Option<(Moment, usize)>,
    /// The thread of that frame, unless it was the running one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    thread: Option<ThreadKey>,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedInput {
    time: Time,
    /// Where the user made it. An input that the program waited for needs none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    anchor: Option<Anchor>,
    #[serde(flatten)]
    input: Input,
}

/// Version 1 has an input's anchor among its own fields.
fn read_inputs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<SavedInput>, D::Error> {
    let read = |mut fields: Map<String, Value>| {
        let anchor = fields.values_mut().find_map(|input| input.as_object_mut()?.remove("anchor"));
        fields.extend(anchor.map(|anchor| ("anchor".into(), anchor)));
        serde_json::from_value(fields.into()).map_err(serde::de::Error::custom)
    };
    Vec::deserialize(deserializer)?.into_iter().map(read).collect()
}

impl Session {
    pub const KIND: OutputKind = OutputKind {
        name: "a session",
        sign: Sign::Contents(|bytes| {
            serde_json::from_slice::<Header>(bytes).is_ok_and(|header| header.format == FORMAT)
        }),
    };

    fn traced_inputs(&self) -> usize {
        self.traced.as_ref().map_or(0, |traced| traced.lines.len())
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut session = Self::parse(&read_source(path, None, &mut Vec::new())?)?;
        let folder = folder_of(&follow_links(path)).to_path_buf();
        session.rename_files(|name| normalise(&folder.join(name)));
        Ok(Self { folder, ..session })
    }

    fn parse(source: &Rc<SourceFile>) -> Result<Self> {
        let refuse = |mut error: Error| {
            error.diagnostics.iter_mut().for_each(|each| each.message.insert_str(0, "not a saved session: "));
            error.help("write one with `save FILE`")
        };
        let Header { format, version } = parse_json(source).map_err(refuse)?;
        if format != FORMAT || !(1..=VERSION).contains(&version) {
            let message =
                format!("{} is in the format {format} {version}, which this scriptdbg does not read", source.name());
            return Err(Error::script(message).help("use a newer scriptdbg"));
        }
        let mut session: Self = parse_json(source).map_err(refuse)?;
        // One that names no engine was made under none, whatever its folder is recognised as.
        session.recipe.engine.get_or_insert_with(|| NO_ENGINE.into());
        // Versions 1 and 2 spell out the default, which was the same for all languages.
        session.recipe.settings.frames.take_if(|frames| version < 3 && *frames == 1);
        session.keep_paths_local();
        Ok(session)
    }

    /// See [`local_name`].
    fn keep_paths_local(&mut self) {
        self.rename_files(|path| local_name(&path.to_string_lossy()).into());
        // That passes over some places, such as all those of version 1.
        for target in self.targets_mut() {
            if let Target::Line { file, .. } = target {
                *file = local_name(file).into();
            }
        }
        if let Loaded::Files(files) = &mut self.loaded {
            *files = files.drain(..).map(|(name, checksum)| (local_name(&name).into(), checksum)).collect();
        }
    }

    fn to_file(&self, path: &Path) -> Result<OutputFile> {
        let (mut session, target) = (self.clone(), follow_links(path));
        session.rename_files(|name| relative_to(name, folder_of(&target)).into());
        let json = serde_json::to_string_pretty(&session);
        let json = json.map_err(|error| Error::usage(format!("cannot write {}: {error}", path.display())))?;
        Ok(OutputFile { path: path.into(), kind: Self::KIND, bytes: (json + "\n").into() })
    }

    fn rename_files(&mut self, rename: impl Fn(&Path) -> PathBuf) {
        let sources = self.sources.iter_mut().map(|(path, _)| path);
        self.recipe.paths_mut().map(|(_, path)| path).chain(sources).for_each(|path| *path = rename(path));
        // Version 1 has these as they were typed. They are found by their last parts.
        if self.header.version > 1 {
            self.targets_mut().into_iter().for_each(|target| target.rename_file(&rename));
        }
    }

    /// Every place in the code that it names.
    fn targets_mut(&mut self) -> Vec<&mut Target> {
        let marks =
            self.marks.values_mut().filter_map(|mark| if let Mark::At(moment) = mark { Some(moment) } else { None });
        let points = self.points.iter_mut().filter_map(|point| Some(&mut point.set_at.as_mut()?.0));
        let mut anchors: Vec<_> =
            marks.chain(points).chain([&mut self.position]).map(|moment| &mut moment.anchor).collect();
        let mut targets = Vec::new();
        for SavedInput { anchor, input, .. } in &mut self.inputs {
            anchors.extend(anchor);
            targets.extend(if let Input::Jump { to, .. } = input { Some(to) } else { None });
        }
        let anchored = anchors
            .into_iter()
            .filter_map(|anchor| if let Anchor::Statement { at, .. } = anchor { Some(at) } else { None });
        let triggers = self.preferences.breakpoints.iter_mut().map(|spec| &mut spec.trigger);
        let stops = triggers.filter_map(|trigger| if let Trigger::At(target) = trigger { Some(target) } else { None });
        targets.into_iter().chain(anchored).chain(stops).collect()
    }
}
