//! The life of a session: `initialize`, `launch`, `attach`, `restart` and the end.

use serde::{Deserialize, Serialize};

use super::breakpoints::{self, Filter};
use super::debuggee::Debuggee;
use super::launch::{Launch, Load, Loaded};
use super::protocol::{Answer, Category, Client, Event, Nothing};
use super::{Adapter, FollowUp};
use crate::source::{Diagnostic, Error, Result};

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
    pub(super) fn initialize(&mut self, client: Client) -> Answer<Capabilities> {
        if client.path_format.as_ref().is_some_and(|format| format != "path") {
            return Err(Error::usage("scriptdbg takes only the `pathFormat` \"path\"").into());
        }
        (self.client, self.follow_up) = (client, Some(FollowUp::Send(Event::Initialized)));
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

    pub(super) fn launch(&mut self, launch: Launch) -> Answer<()> {
        if self.debuggee.is_some() || self.awaited_game.is_some() {
            return Err(Error::usage("a program has been launched already").help("send `restart`").into());
        }
        Ok(self.load(launch)?)
    }

    pub(super) fn attach(&mut self, mut launch: Launch) -> Answer<()> {
        launch.attaches = true;
        self.launch(launch)
    }

    /// Reads the files again. If they no longer compile, the old program stays.
    pub(super) fn restart(&mut self, restart: Restart) -> Answer<()> {
        if self.launch.as_ref().is_some_and(|launch| launch.attaches) {
            let help = "start the game again, or type `reload` in the console to try your edits";
            return Err(Error::usage("an attached game cannot be restarted from here").help(help).into());
        }
        let launch = restart.arguments.or_else(|| self.launch.clone());
        Ok(self.load(launch.ok_or_else(|| Error::usage("no program has been launched"))?)?)
    }

    pub(super) fn configuration_done(&mut self, _: Nothing) -> Answer<()> {
        (self.is_configured, self.follow_up) = (true, Some(FollowUp::Start));
        Ok(())
    }

    /// Starts the program of an attached game, if that has come.
    pub(super) fn poll_for_game(&mut self) {
        let Some(poll) = &mut self.awaited_game else { return };
        let mut warnings = Vec::new();
        let polled = poll(&mut warnings);
        match self.send_diagnostics(&warnings, polled) {
            Ok(Some(loaded)) => {
                self.install(loaded);
                self.start();
            }
            Ok(None) => {}
            Err(_) => self.terminate(Some(1)),
        }
    }

    fn load(&mut self, launch: Launch) -> Result<()> {
        let mut warnings = Vec::new();
        let load = (self.loader)(&launch, &mut warnings);
        let load = self.send_diagnostics(&warnings, load)?;
        // An editor takes a launch to run, but a restart only when it is told.
        match self.launch.replace(launch) {
            Some(_) => self.connection.report_running(),
            None => self.connection.is_running = true,
        }
        match load {
            Load::Ready(loaded) => self.install(*loaded),
            Load::Pending { greeting, poll } => {
                self.connection.send_event(Event::line(Category::Console, &greeting));
                self.awaited_game = Some(poll);
            }
        }
        self.follow_up = Some(FollowUp::Start);
        Ok(())
    }

    fn install(&mut self, loaded: Loaded) {
        self.awaited_game = None;
        self.debuggee = self.launch.as_ref().map(|launch| Debuggee::new(loaded, launch));
        self.debuggee.iter_mut().for_each(|debuggee| self.breakpoints.place_all(debuggee));
    }

    fn send_diagnostics<T>(&mut self, warnings: &[Diagnostic], result: Result<T>) -> Result<T> {
        let errors = result.as_ref().err().into_iter().flat_map(|error| &error.diagnostics);
        for diagnostic in warnings.iter().chain(errors) {
            self.connection.send_event(Event::line(Category::Stderr, &diagnostic.render(false)));
        }
        result
    }

    /// With a status, the program has come to its own end.
    pub(super) fn terminate(&mut self, status: Option<u8>) {
        (self.debuggee, self.awaited_game, self.connection.is_running) = (None, None, false);
        if let Some(exit_code) = status {
            self.connection.send_event(Event::Exited { exit_code });
        }
        self.connection.send_event(Event::Terminated);
    }
}
