//! The messages' envelopes, the events, and the types that several families of request share.

use std::path::{Component, Path};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use xxhash_rust::xxh3::xxh3_64;

use crate::host::Place;
use crate::source::{Error, Position, Result, SourceFile, file_name, printable, real_path};
use crate::vm::ThreadId;

/// The thread of a program's `main`, which in most languages is the only one.
pub const FIRST_THREAD: ThreadId = 1;

/// The default stands for a message that could not be read.
#[derive(Default)]
pub struct Request {
    pub seq: u64,
    pub command: String,
    arguments: Value,
    /// Why the message is no valid request. The other fields keep what could be read, so that the editor can match the
    /// refusal.
    pub fault: Option<String>,
}

impl Request {
    pub fn parse(body: Result<Vec<u8>, String>) -> Self {
        let parse = |body: Vec<u8>| {
            serde_json::from_slice(&body).map_err(|error| format!("a message must be a JSON object: {error}"))
        };
        let mut fields: Map<String, Value> = match body.and_then(parse) {
            Ok(fields) => fields,
            Err(fault) => return Self { fault: Some(fault), ..Self::default() },
        };
        let text = |name| fields.get(name).and_then(Value::as_str);
        let (seq, command) = (fields.get("seq").and_then(Value::as_u64), text("command").map(String::from));
        let is_whole = seq.is_some() && command.is_some() && text("type") == Some("request");
        // Lua has one spelling for an empty list and an empty object.
        let is_empty = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        Self {
            seq: seq.unwrap_or(0),
            command: command.unwrap_or_default(),
            arguments: fields.remove("arguments").filter(|value| !is_empty(value)).unwrap_or(Map::new().into()),
            fault: (!is_whole).then(|| "a request needs `seq`, `command`, and the `type` \"request\"".into()),
        }
    }

    pub fn arguments<A: DeserializeOwned>(&self) -> Answer<A> {
        A::deserialize(&self.arguments)
            .map_err(|error| Error::usage(format!("the arguments of `{}` are wrong: {error}", self.command)).into())
    }

    /// Whether it ends whatever is under way.
    pub fn interrupts(&self) -> bool {
        self.fault.is_none() && matches!(self.command.as_str(), "pause" | "restart" | "terminate" | "disconnect")
    }
}

/// The body of a response, or why the request is refused.
pub type Answer<T> = Result<T, Refusal>;

pub enum Refusal {
    /// The request needs a program that is stopped. The protocol has a code for this.
    NotStopped,
    Failed(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

#[derive(Serialize)]
pub struct Message<'a> {
    pub seq: u64,
    #[serde(flatten)]
    pub content: Content<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Content<'a> {
    Event(Event),
    Response {
        request_seq: u64,
        command: &'a str,
        success: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<&'a str>,
        #[serde(skip_serializing_if = "Value::is_null")]
        body: Value,
    },
}

#[derive(Serialize)]
pub struct ErrorBody<'a> {
    pub error: ErrorMessage<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ErrorMessage<'a> {
    pub id: u32,
    pub format: &'a str,
    pub show_user: bool,
}

#[derive(Serialize)]
#[serde(tag = "event", content = "body", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Event {
    Initialized,
    Stopped {
        reason: &'static str,
        description: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
        thread_id: ThreadId,
        all_threads_stopped: bool,
        hit_breakpoint_ids: Vec<usize>,
    },
    Continued {
        thread_id: ThreadId,
        all_threads_continued: bool,
    },
    Thread {
        reason: &'static str,
        thread_id: ThreadId,
    },
    Output {
        category: Category,
        output: String,
    },
    Breakpoint {
        reason: BreakpointChange,
        breakpoint: Breakpoint,
    },
    Invalidated {
        areas: [&'static str; 1],
    },
    Exited {
        exit_code: u8,
    },
    Terminated,
}

impl Event {
    /// Some editors obey escape sequences, as a terminal would.
    pub fn line(category: Category, text: &str) -> Self {
        Self::Output { category, output: format!("{}\n", printable(text)) }
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Category {
    /// The debugger's own words.
    Console,
    Stdout,
    Stderr,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum BreakpointChange {
    New,
    Changed,
    Removed,
}

#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Breakpoint {
    pub id: usize,
    pub verified: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    name: String,
    pub path: String,
    /// For a file that lies within another, whose text the editor must ask us for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_reference: Option<u32>,
}

impl Source {
    /// Symbolic links stay as the editor knows them, unless the path has a `..`, which editors do not resolve.
    pub fn of(path: &Path) -> Self {
        // On Windows this drops every `..`, and turns each slash into a backslash.
        let whole = std::path::absolute(path).ok();
        let whole = whole.filter(|whole| whole.components().all(|part| part != Component::ParentDir));
        let whole = dunce::simplified(&whole.unwrap_or_else(|| real_path(path))).to_string_lossy().into_owned();
        let is_inner = !path.exists() && path.ancestors().any(Path::is_file);
        Self {
            // From 1, and within 31 bits.
            source_reference: is_inner.then(|| (xxh3_64(whole.as_bytes()) >> 34) as u32 + 1),
            name: file_name(path).into(),
            path: whole,
        }
    }

    /// None for text that was typed or computed, and for a file that was not found.
    pub fn of_place(place: &Place) -> Option<Self> {
        place.source.as_ref().filter(|_| !place.file.starts_with('(')).map(|source| Self::of(source.path()))
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Region {
    line: u32,
    column: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    end_line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end_column: Option<u32>,
}

/// What the editor said of itself in `initialize`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Client {
    #[serde(rename = "clientID")]
    id: Option<String>,
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
    pub path_format: Option<String>,
    pub supports_variable_type: Option<bool>,
    pub supports_invalidated_event: Option<bool>,
}

impl Client {
    fn first_line(&self) -> u32 {
        self.lines_start_at1.map_or(1, u32::from)
    }

    pub fn first_column(&self) -> u32 {
        self.columns_start_at1.map_or(1, u32::from)
    }

    pub fn line_in(&self, line: u32) -> u32 {
        line.saturating_add(1 - self.first_line())
    }

    pub fn line_out(&self, line: u32) -> u32 {
        line.saturating_sub(1 - self.first_line())
    }

    /// Counted from 1, and still in UTF-16 units.
    pub fn column_in(&self, column: u32) -> u32 {
        column.saturating_add(1 - self.first_column())
    }

    /// The protocol counts UTF-16 units, where a position counts characters.
    pub fn column_out(&self, at: Position, source: Option<&SourceFile>) -> u32 {
        let line = source.map_or("", |source| source.line(at.line));
        let before = line.chars().take(at.column.saturating_sub(1) as usize);
        before.map(char::len_utf16).sum::<usize>() as u32 + self.first_column()
    }

    /// The `start` of a completion that replaces what follows `before`.
    pub fn completion_start(&self, before: &str) -> usize {
        match self.id.as_deref() {
            // nvim-dap says that its columns start at 1, but takes this one as a count of bytes.
            Some("neovim") => before.len(),
            _ => before.encode_utf16().count() + self.first_column() as usize,
        }
    }

    pub fn region(&self, place: &Place) -> Region {
        let column = |at| self.column_out(at, place.source.as_deref());
        let end = Some(place.end).filter(|&end| end > place.start);
        Region {
            line: self.line_out(place.start.line),
            column: column(place.start),
            end_line: end.map(|end| self.line_out(end.line)),
            end_column: end.map(column),
        }
    }
}

/// For a request whose arguments say nothing that matters here.
#[derive(Deserialize)]
pub struct Nothing {}
