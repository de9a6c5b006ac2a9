//! The life of a session: `initialize`, `launch`, `restart` and the end.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::breakpoints::{self, Filter};
use super::link::NOT_STOPPED;
use super::moves::Halted;
use super::protocol::{Category, Client, Event, Nothing};
use super::threads::{FrameIds, FrameRef};
use super::variables::Container;
use super::{Adapter, Sequel};
use crate::commands::Console;
use crate::source::{Diagnostic, Error, Result};

/// The arguments of `launch`.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    pub(super) stop_on_entry: Option<bool>,
    pub(super) stop_on_exit: Option<bool>,
    no_debug: Option<bool>,
    cwd: Option<PathBuf>,
    /// `program`, the options of the command line, and whatever the editor keeps there for itself.
    #[serde(flatten)]
    pub options: Map<String, Value>,
}

impl Launch {
    /// Where its paths start from.
    pub fn folder(&self) -> PathBuf {
        let folder = PathBuf::from(".").join(self.cwd.clone().unwrap_or_default());
        std::path::absolute(&folder).unwrap_or(folder)
    }
}

/// Makes sense of a launch's options, which are the command line's business.
pub type Loader<'a> = &'a dyn Fn(&Launch, &mut Vec<Diagnostic>) -> Result<Loaded>;

pub struct Loaded {
    /// Not opened yet.
    pub console: Console,
    /// To run before anything else.
    pub commands: Vec<String>,
    pub is_replay: bool,
}

/// A launched program, and what the editor knows of it.
pub struct Program {
    pub console: Console,
    /// The commands to run first. None once it has started.
    pub unstarted: Option<Vec<String>>,
    pub stops_on_entry: bool,
    pub stops_on_exit: Option<bool>,
    /// False for a run without debugging, which stops only to ask.
    pub is_debugged: bool,
    pub folder: PathBuf,
    /// A move that has stopped without the editor's knowing.
    pub halted: Option<Halted>,
    /// What each `variablesReference` stands for, until the next move.
    pub containers: Vec<Container>,
    pub frame_ids: FrameIds,
    /// The editor's frame at the latest command, and the one that the command left selected.
    pub console_frame: (FrameRef, FrameRef),
}

pub fn launched(program: &mut Option<Program>) -> Result<&mut Program> {
    let started = program.as_mut().filter(|program| program.unstarted.is_none());
    started.ok_or_else(|| Error::usage("no program is running").help("send `launch` and `configurationDone`"))
}

pub fn stopped(program: &mut Option<Program>) -> Result<&mut Program> {
    Some(launched(program)?).filter(|program| program.halted.is_none()).ok_or_else(|| Error::usage(NOT_STOPPED))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    supports_configuration_done_request: bool,
    supports_restart_request: bool,
    supports_terminate_request: bool,
    supports_function_breakpoints: bool,
    supports_conditional_breakpoints: bool,
    supports_hit_conditional_breakpoints: bool,
    supports_log_points: bool,
    supports_data_breakpoints: bool,
    supports_exception_filter_options: bool,
    supports_exception_info_request: bool,
    supports_step_back: bool,
    supports_stepping_granularity: bool,
    supports_delayed_stack_trace_loading: bool,
    supports_disassemble_request: bool,
    supports_set_variable: bool,
    supports_set_expression: bool,
    supports_evaluate_for_hovers: bool,
    supports_clipboard_context: bool,
    supports_completions_request: bool,
    completion_trigger_characters: [&'static str; 2],
    exception_breakpoint_filters: Vec<Filter>,
}

#[derive(Deserialize)]
pub struct Restart {
    arguments: Option<Launch>,
}

impl Adapter<'_> {
    pub(super) fn initialize(&mut self, client: Client) -> Result<Capabilities> {
        if client.path_format.as_ref().is_some_and(|format| format != "path") {
            return Err(Error::usage("scriptdbg takes only the `pathFormat` \"path\""));
        }
        (self.client, self.sequel) = (client, Some(Sequel::Tell(Event::Initialized)));
        Ok(Capabilities {
            supports_configuration_done_request: true,
            supports_restart_request: true,
            supports_terminate_request: true,
            supports_function_breakpoints: true,
            supports_conditional_breakpoints: true,
            supports_hit_conditional_breakpoints: true,
            supports_log_points: true,
            supports_data_breakpoints: true,
            supports_exception_filter_options: true,
            supports_exception_info_request: true,
            supports_step_back: true,
            supports_stepping_granularity: true,
            supports_delayed_stack_trace_loading: true,
            supports_disassemble_request: true,
            supports_set_variable: true,
            supports_set_expression: true,
            supports_evaluate_for_hovers: true,
            supports_clipboard_context: true,
            supports_completions_request: true,
            completion_trigger_characters: ["$", "%"],
            exception_breakpoint_filters: breakpoints::filters(),
        })
    }

    pub(super) fn launch(&mut self, launch: Launch) -> Result<()> {
        if self.program.is_some() {
            return Err(Error::usage("a program has been launched already").help("send `restart`"));
        }
        self.load(launch)
    }

    /// Reads the files again. If they no longer compile, the old program stays.
    pub(super) fn restart(&mut self, restart: Restart) -> Result<()> {
        let launch = restart.arguments.or_else(|| self.launch.clone());
        self.load(launch.ok_or_else(|| Error::usage("no program has been launched"))?)
    }

    pub(super) fn configuration_done(&mut self, _: Nothing) -> Result<()> {
        (self.is_configured, self.sequel) = (true, Some(Sequel::Start));
        Ok(())
    }

    fn load(&mut self, launch: Launch) -> Result<()> {
        let mut warnings = Vec::new();
        let loaded = (self.loader)(&launch, &mut warnings);
        let errors = loaded.as_ref().err().into_iter().flat_map(|error| &error.diagnostics);
        for diagnostic in warnings.iter().chain(errors) {
            self.link.tell(Event::line(Category::Stderr, &diagnostic.render(false)));
        }
        let Loaded { console, commands, is_replay } = loaded?;
        // An editor takes a launch to run, but a restart only when it is told.
        match self.launch {
            Some(_) => self.link.tell_running(),
            None => self.link.is_running = true,
        }
        let program = self.program.insert(Program {
            console,
            unstarted: Some(commands),
            // The moment that a session was saved at is the reason to open it.
            stops_on_entry: launch.stop_on_entry == Some(true) || is_replay,
            stops_on_exit: is_replay.then_some(true).or(launch.stop_on_exit),
            is_debugged: launch.no_debug != Some(true),
            folder: launch.folder(),
            halted: None,
            containers: Vec::new(),
            frame_ids: FrameIds::default(),
            console_frame: Default::default(),
        });
        self.points.place_all(program);
        (self.launch, self.sequel) = (Some(launch), Some(Sequel::Start));
        Ok(())
    }

    /// With a status, the program has come to its own end.
    pub(super) fn terminate(&mut self, status: Option<u8>) {
        (self.program, self.link.is_running) = (None, false);
        if let Some(exit_code) = status {
            self.link.tell(Event::Exited { exit_code });
        }
        self.link.tell(Event::Terminated);
    }
}
