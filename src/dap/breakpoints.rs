//! The requests that set breakpoints. Each replaces all that came from the same request and file.

use serde::{Deserialize, Serialize};

use super::Adapter;
use super::launch::stopped;
use super::link::explain;
use super::points::{Owner, Terms, Wish};
use super::protocol::Breakpoint;
use super::threads::FrameRef;
use crate::compile::SnippetKind;
use crate::debugger::Catch;
use crate::source::{Error, Result};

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
    #[serde(flatten)]
    terms: Terms,
}

#[derive(Deserialize)]
pub struct SetFunctionBreakpoints {
    breakpoints: Vec<FunctionBreakpoint>,
}

#[derive(Deserialize)]
struct FunctionBreakpoint {
    name: String,
    #[serde(flatten)]
    terms: Terms,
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
    terms: Terms,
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
    terms: Terms,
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
    pub(super) fn set_breakpoints(&mut self, set: SetBreakpoints) -> Result<Breakpoints> {
        let each = set.breakpoints.into_iter().flatten();
        let wishes = each.map(|point| (Wish::Line(self.client.line_in(point.line)), point.terms)).collect();
        Ok(self.replace(Owner::File(set.source.path), wishes))
    }

    pub(super) fn set_function_breakpoints(&mut self, set: SetFunctionBreakpoints) -> Result<Breakpoints> {
        let wishes = set.breakpoints.into_iter().map(|point| (Wish::Function(point.name), point.terms));
        Ok(self.replace(Owner::Functions, wishes.collect()))
    }

    pub(super) fn set_exception_breakpoints(&mut self, set: SetExceptionBreakpoints) -> Result<Breakpoints> {
        let plain = set.filters.into_iter().map(|name| (Wish::Catch(name), Terms::default()));
        let detailed = set.filter_options.into_iter().flatten().map(|one| (Wish::Catch(one.filter_id), one.terms));
        Ok(self.replace(Owner::Exceptions, plain.chain(detailed).collect()))
    }

    pub(super) fn set_data_breakpoints(&mut self, set: SetDataBreakpoints) -> Result<Breakpoints> {
        let wishes = set.breakpoints.into_iter().map(|DataBreakpoint { data_id, terms }| {
            let parts = data_id.split_once('/').and_then(|(place, rest)| {
                let (thread, number) = place.split_once(':')?;
                Some((FrameRef { thread: thread.parse().ok(), number: number.parse().ok()? }, rest))
            });
            let (frame, expression) = parts.unwrap_or((FrameRef::default(), &data_id));
            (Wish::Data { frame, expression: expression.into() }, terms)
        });
        Ok(self.replace(Owner::Data, wishes.collect()))
    }

    pub(super) fn data_breakpoint_info(&mut self, question: DataQuestion) -> Result<DataInfo> {
        let program = stopped(&mut self.program)?;
        let expression = match question.variables_reference.filter(|&reference| reference > 0) {
            Some(reference) => program.child_expression(reference, &question.name),
            None => program.select(question.frame_id).map(|()| question.name),
        };
        let debugger = &mut program.console.debugger;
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

    fn replace(&mut self, owner: Owner, wishes: Vec<(Wish, Terms)>) -> Breakpoints {
        Breakpoints { breakpoints: self.points.replace(owner, wishes, self.program.as_mut(), &self.client) }
    }

    /// Tells what has become of the breakpoints, by a command or as code was loaded.
    pub(super) fn tell_breakpoints(&mut self) {
        let Some(program) = self.program.as_ref().filter(|program| program.is_debugged) else { return };
        self.points.news(&program.console.debugger, &self.client).into_iter().for_each(|event| self.link.tell(event));
    }
}
