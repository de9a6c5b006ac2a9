//! A trace, with the sources and the host file that the user named along with it.
//!
//! Those are read once, as it is opened. So nothing in a trace, even a live one, can cause a file to be read.

use std::cell::{OnceCell, Ref, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Playing, Project, Recipe};
use crate::bytecode::RoutineKind;
use crate::compile::{ForeignFile, Request};
use crate::host::{HostFile, Opening, Setup};
use crate::lang::traced::{LANGUAGE, quirks, unnamed_member};
use crate::source::{Diagnostic, Error, ErrorKind, Result, plural, read_bytes};
use crate::trace::{DAMAGE_HELP, Playthrough, Replayer, Trace, is_trace, is_trace_file, rerun};
use crate::vm::Settings;

pub struct Playtest {
    trace: Rc<RefCell<Trace>>,
    recipe: Recipe,
    /// It holds the sources.
    request: Request,
    host: (HostFile, Opening),
    warnings: Vec<Diagnostic>,
    /// The trace's programs, by address. Each is imported once, since a game may go back and forth between a few.
    programs: RefCell<FxHashMap<*const ForeignFile, Project>>,
    sources: OnceCell<Result<Project>>,
}

impl Playtest {
    /// None if a recipe names no trace. `piped` is what its first path held, if that is a pipe.
    pub fn named_in(recipe: &Recipe, piped: Option<&[u8]>) -> Result<Option<Rc<Self>>> {
        let read = recipe.playing.as_ref().and_then(|playing| playing.trace.clone());
        let is_it = |(at, path): &(usize, &PathBuf)| match piped.filter(|_| *at == 0) {
            Some(bytes) => is_trace(bytes),
            None => is_trace_file(path) || read.as_ref().is_some_and(|trace| trace.borrow().name == **path),
        };
        let (traces, sources): (Vec<_>, Vec<_>) = recipe.paths.iter().enumerate().partition(is_it);
        let trace = match (read, &traces[..]) {
            (_, [_, (_, second), ..]) => {
                let error =
                    Error::usage(format!("{} is a second trace, and one is played at a time", second.display()));
                return Err(error.help("`scriptdbg test PROJECT --plan FOLDER` plays a whole folder of them"));
            }
            (Some(read), _) => read,
            (None, [(0, path)]) if let Some(bytes) = piped => Rc::new(Trace::parse(path, bytes)?.into()),
            (None, [(_, path)]) => Rc::new(Trace::parse(path, &read_bytes(path)?)?.into()),
            (None, []) => return Ok(None),
        };
        let sources: Vec<_> = sources.into_iter().map(|(_, path)| path.clone()).collect();
        Self::open(recipe.clone(), trace, &sources).map(|playtest| Some(playtest.into()))
    }

    /// For sources that are open already.
    pub fn against(path: &Path, sources: &Project, settings: Settings) -> Result<Self> {
        if sources.setup.language.name() != LANGUAGE.name() {
            return Err(Error::usage(format!("{} is of Yarn Spinner, and these sources are not", path.display())));
        }
        let recipe = Recipe { host: sources.recipe.host.clone(), settings, ..Recipe::default() };
        let mut playtest = Self::open(recipe, Rc::new(Trace::parse(path, &read_bytes(path)?)?.into()), &[])?;
        playtest.request.files.clone_from(&sources.setup.request.files);
        Ok(playtest)
    }

    fn open(recipe: Recipe, trace: Rc<RefCell<Trace>>, sources: &[PathBuf]) -> Result<Self> {
        let mut warnings = trace.borrow().warnings.clone();
        let host = recipe.read_host(&mut warnings)?;
        let Opening { save, sets, steps } = &host.1;
        let given = [
            (save.is_some(), "--load"),
            (!sets.is_empty(), "--set"),
            (!steps.is_empty(), "--route"),
            (recipe.settings.start.is_some(), "--start"),
            (recipe.locale.is_some(), "--locale"),
            (recipe.dialogue.is_some(), "--dialogue"),
        ];
        if let Some((_, option)) = given.into_iter().find(|(is_given, _)| *is_given) {
            return Err(Self::refuse(option));
        }
        // The trace has all that the game set.
        let (mut request, host) =
            (Request { quirks: quirks(), ..recipe.request(&host) }, (host.0.without_values(), host.1));
        if let Some(other) = sources.iter().find(|path| path.is_file() && !LANGUAGE.claims(&path.to_string_lossy())) {
            let error = Error::usage(format!("{} is no source of Yarn Spinner", other.display()));
            return Err(error.help("a trace carries its program; name its .yarnproject, or the folder of its stories"));
        }
        LANGUAGE.read(sources, &mut request, &mut warnings)?;
        Ok(Self { trace, recipe, request, host, warnings, programs: Default::default(), sources: OnceCell::new() })
    }

    /// For an option that would give the run what its trace does.
    pub fn refuse(option: &str) -> Error {
        Error::usage(format!("{option} does not go with a trace, which holds all that the game gave the script"))
            .help("leave it out; in the debugger you can go to any moment, and go on another way from there")
    }

    pub fn trace(&self) -> Ref<'_, Trace> {
        self.trace.borrow()
    }

    pub fn has_sources(&self) -> bool {
        !self.request.files.is_empty()
    }

    /// The project for the part and the program that the recipe asks for.
    pub(super) fn as_asked(self: &Rc<Self>) -> Result<Project> {
        let (Playing { part, on_sources, .. }, count) =
            (self.recipe.playing.clone().unwrap_or_default(), self.trace().parts.len());
        let part = part.unwrap_or(count.saturating_sub(1));
        if part >= count {
            return Err(Error::script(format!("{} has only {}", self.trace().name.display(), plural(count, "part"))));
        }
        self.project(part, on_sources)
    }

    /// For one part: the program that the trace carries, or else the sources, if they are of that program.
    pub fn project(self: &Rc<Self>, part: usize, on_sources: bool) -> Result<Project> {
        let sources = (on_sources && self.has_sources()).then(|| self.sources()).transpose()?;
        let sources = sources.filter(|sources| self.is_of(&sources.setup, part));
        let playing = Playing { part: Some(part), on_sources: sources.is_some(), trace: Some(self.trace.clone()) };
        let recipe = Recipe { playing: Some(playing), ..self.recipe.clone() };
        Ok(Project { recipe, playtest: Some((self.clone(), part)), ..sources.map_or_else(|| self.own(part), Ok)? })
    }

    /// Whether a part is of these sources. A game may have several projects, which often share the name of a node.
    pub fn is_of(&self, sources: &Setup, part: usize) -> bool {
        let nodes = |setup: &Setup| -> FxHashSet<String> {
            let routines = setup.program.units.iter().flat_map(|unit| &unit.routines);
            routines
                .filter(|routine| routine.kind == RoutineKind::Node && unnamed_member(&routine.name).is_none())
                .map(|node| node.name.clone())
                .collect()
        };
        let trace = self.trace();
        let is_alone = trace.parts.iter().all(|other| Rc::ptr_eq(&other.program, &trace.parts[part].program));
        let is_alike = |own: Project| {
            let (theirs, ours) = (nodes(&own.setup), nodes(sources));
            2 * theirs.intersection(&ours).count() > theirs.len().min(ours.len())
        };
        is_alone || self.own(part).is_ok_and(is_alike)
    }

    /// A build of the sources, with the host file and the settings that the trace's own program has.
    pub fn beginning(&self, sources: &Setup) -> Setup {
        let ((host, opening), settings) = (self.host.clone(), self.recipe.settings.clone());
        Setup { host, opening, settings, ..sources.clone() }
    }

    /// The inputs of a part on its own program, or on sources.
    pub fn play(&self, part: usize, sources: Option<&Setup>) -> Result<Playthrough> {
        let (own, trace, mut playthrough) = (self.own(part)?.setup, self.trace(), Playthrough::default());
        if let Some(sources) = sources {
            return rerun(own, &trace, part, self.beginning(sources));
        }
        Replayer::new(own, &trace, part)?.advance(&trace, &trace.parts[part], true, &mut playthrough);
        Ok(playthrough)
    }

    /// The same, on whichever of the two [`Playtest::project`] gave.
    pub fn play_on(&self, part: usize, project: &Project) -> Result<Playthrough> {
        self.play(part, project.reruns_trace().then_some(&project.setup))
    }

    fn own(&self, part: usize) -> Result<Project> {
        let (file, line) = (self.trace().parts[part].program.clone(), self.trace().parts[part].line);
        if let Some(known) = self.programs.borrow().get(&Rc::as_ptr(&file)) {
            return Ok(known.clone());
        }
        let (mut request, mut missing) = (self.request.clone(), Vec::new());
        let build = LANGUAGE.import(&file, &mut request, &mut missing).map_err(|error| {
            let refusal = Diagnostic::error(self.trace().at(line, "cannot load this program")).help(DAMAGE_HELP);
            Error::new(ErrorKind::Script, vec![refusal, Diagnostic::note(error.message())])
        })?;
        let (recipe, host, warnings) = (self.recipe.clone(), self.host.clone(), self.warnings.clone());
        let project = Project::assemble(recipe, LANGUAGE, build, request, host, warnings);
        let project = Project { missing, bytecode: Some(file.path.clone()), ..project };
        self.programs.borrow_mut().insert(Rc::as_ptr(&file), project.clone());
        Ok(project)
    }

    fn sources(&self) -> Result<Project> {
        let Self { recipe, request, host, warnings, .. } = self;
        let compile = || Project::compile(recipe.clone(), LANGUAGE, request.clone(), host.clone(), warnings.clone());
        self.sources.get_or_init(compile).clone()
    }
}

impl Project {
    /// Whether it is a build of the sources that were named along with a trace.
    pub fn reruns_trace(&self) -> bool {
        self.recipe.playing.as_ref().is_some_and(|playing| playing.on_sources)
    }
}
