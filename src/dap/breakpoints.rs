//! The requests that set breakpoints. Each replaces all that came from the same request and file.

use serde::{Deserialize, Serialize};

use super::Adapter;
use super::breakpoint_list::{Conditions, EditorPath, Origin, Subject};
use super::connection::explain;
use super::debuggee::stopped;
use super::handles::FrameRef;
use super::protocol::{Answer, Breakpoint};
use crate::compile::SnippetKind;
use crate::debugger::Catch;
use crate::source::Error;

#[derive(Deserialize)]
pub struct SetBreakpoints {
    source: SourcePath,
    breakpoints: Option<Vec<SourceBreakpoint>>,
}

#[derive(Deserialize)]
struct SourcePath {
    path: String,
}

#[derive(Deserialize)]
struct SourceBreakpoint {
    line: u32,
    column: Option<u32>,
    #[serde(flatten)]
    conditions: Conditions,
}

#[derive(Deserialize)]
pub struct SetFunctionBreakpoints {
    breakpoints: Vec<FunctionBreakpoint>,
}

#[derive(Deserialize)]
struct FunctionBreakpoint {
    name: String,
    #[serde(flatten)]
    conditions: Conditions,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetExceptionBreakpoints {
    filters: Vec<String>,
    filter_options: Option<Vec<FilterOptions>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FilterOptions {
    filter_id: String,
    #[serde(flatten)]
    conditions: Conditions,
}

#[derive(Deserialize)]
pub struct SetDataBreakpoints {
    breakpoints: Vec<DataBreakpoint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DataBreakpoint {
    data_id: String,
    #[serde(flatten)]
    conditions: Conditions,
}

#[derive(Serialize)]
pub struct Breakpoints {
    breakpoints: Vec<Breakpoint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DataQuestion {
    variables_reference: Option<usize>,
    name: String,
    frame_id: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DataInfo {
    /// `THREAD:FRAME/EXPRESSION`, or null if it cannot be watched.
    data_id: Option<String>,
    description: String,
    access_types: [&'static str; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Filter {
    filter: &'static str,
    label: &'static str,
    supports_condition: bool,
}

pub fn filters() -> Vec<Filter> {
    let label = |kind| match kind {
        Catch::Options => "Menus with a choice already made",
        Catch::Command => "Commands",
        Catch::Call => "Calls of the game",
        Catch::Error => "Logged errors",
        Catch::Warning => "Warnings",
    };
    Catch::NAMES.map(|(filter, kind)| Filter { filter, label: label(kind), supports_condition: true }).into()
}

impl Adapter<'_> {
    pub(super) fn set_breakpoints(&mut self, set: SetBreakpoints) -> Answer<Breakpoints> {
        let each = set.breakpoints.into_iter().flatten();
        let requested = each.map(|SourceBreakpoint { line, column, conditions }| {
            let (line, column) = (self.client.line_in(line), column.map(|column| self.client.column_in(column)));
            (Subject::Line { line, column }, conditions)
        });
        Ok(self.replace(Origin::File(EditorPath(set.source.path)), requested.collect()))
    }

    pub(super) fn set_function_breakpoints(&mut self, set: SetFunctionBreakpoints) -> Answer<Breakpoints> {
        let requested = set.breakpoints.into_iter().map(|point| (Subject::Function(point.name), point.conditions));
        Ok(self.replace(Origin::Functions, requested.collect()))
    }

    pub(super) fn set_exception_breakpoints(&mut self, set: SetExceptionBreakpoints) -> Answer<Breakpoints> {
        let plain = set.filters.into_iter().map(|name| (Subject::Catch(name), Conditions::default()));
        let detailed =
            set.filter_options.into_iter().flatten().map(|one| (Subject::Catch(one.filter_id), one.conditions));
        Ok(self.replace(Origin::Exceptions, plain.chain(detailed).collect()))
    }

    pub(super) fn set_data_breakpoints(&mut self, set: SetDataBreakpoints) -> Answer<Breakpoints> {
        let requested = set.breakpoints.into_iter().map(|DataBreakpoint { data_id, conditions }| {
            let parts = data_id.split_once('/').and_then(|(place, rest)| {
                let (thread, number) = place.split_once(':')?;
                Some((FrameRef { thread: thread.parse().ok(), number: number.parse().ok()? }, rest))
            });
            let (frame, expression) = parts.unwrap_or((FrameRef::default(), &data_id));
            (Subject::Data { frame, expression: expression.into() }, conditions)
        });
        Ok(self.replace(Origin::Data, requested.collect()))
    }

    pub(super) fn data_breakpoint_info(&mut self, question: DataQuestion) -> Answer<DataInfo> {
        let debuggee = stopped(&mut self.debuggee)?;
        let expression = match question.variables_reference.filter(|&reference| reference > 0) {
            Some(reference) => debuggee.child_expression(reference, &question.name),
            None => debuggee.select(question.frame_id).map(|()| question.name),
        };
        let debugger = &mut debuggee.console.debugger;
        let watchable = expression.and_then(|expression| match debugger.classify(&expression)? {
            SnippetKind::Place => Ok(expression),
            _ => Err(Error::script("only a variable, an element or a field is written to")),
        });
        let (data_id, description) = match watchable {
            Ok(expression) => {
                (Some(format!("{}:{}/{expression}", debugger.selected_thread(), debugger.selected_frame())), expression)
            }
            Err(error) => (None, explain(&error)),
        };
        Ok(DataInfo { data_id, description, access_types: ["write"] })
    }

    fn replace(&mut self, origin: Origin, requested: Vec<(Subject, Conditions)>) -> Breakpoints {
        Breakpoints { breakpoints: self.breakpoints.replace(origin, requested, self.debuggee.as_mut(), &self.client) }
    }

    /// Reports how commands, or code that was loaded, have changed the breakpoints.
    pub(super) fn report_breakpoints(&mut self) {
        let Some(debuggee) = self.debuggee.as_mut().filter(|debuggee| debuggee.is_debugged) else { return };
        self.breakpoints
            .changes(debuggee, &self.client)
            .into_iter()
            .for_each(|event| self.connection.send_event(event));
    }
}
