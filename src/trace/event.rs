//! The lines of a trace. This file is the format.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::source::has_ending;
use crate::vm::Datum;

pub const FORMAT: &str = "scriptdbg-trace";
pub const VERSION: f64 = 1.0;

/// In bytes: of the first line, of any other, and of a whole trace. The program is one line.
pub const LONGEST_HEADER: usize = 4 << 10;
pub const LONGEST_LINE: usize = 64 << 20;
pub const MOST_BYTES: usize = 256 << 20;

#[derive(Deserialize)]
pub struct Header {
    format: String,
    pub version: Datum,
    #[serde(default)]
    pub locale: Option<String>,
}

impl Header {
    pub fn parse(line: &str) -> Option<Self> {
        serde_json::from_str::<Self>(line).ok().filter(|header| header.format == FORMAT)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Program {
        yarnc: String,
        #[serde(default)]
        lines: Option<Box<FxHashMap<String, Option<String>>>>,
    },
    Start {
        node: String,
    },
    Set {
        name: String,
        value: Datum,
    },
    Answer(Answer),
    Pick {
        id: Option<String>,
        /// It only asked whether there is content.
        #[serde(default)]
        query: bool,
    },
    Choice {
        #[serde(deserialize_with = "whole")]
        number: usize,
    },
    Line(ShownLine),
    Options {
        options: Vec<ShownLine>,
    },
    Command {
        text: String,
    },
    Write {
        name: String,
        value: Datum,
    },
    End {
        /// Whether the game cut the conversation off, if its recorder can tell.
        stopped: Option<bool>,
    },
    Error {
        #[serde(default)]
        message: String,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Answer {
    pub name: String,
    #[serde(default)]
    pub arguments: Vec<Datum>,
    #[serde(default = "nothing")]
    pub value: Datum,
}

/// A line, or an option.
#[derive(Clone, Debug, Deserialize)]
pub struct ShownLine {
    pub id: String,
    #[serde(default)]
    pub values: Vec<String>,
    #[serde(default = "yes")]
    pub available: bool,
    /// The text as it is shown. It is filled in only for what the script says, and never read from a trace.
    #[serde(skip)]
    pub text: String,
}

/// Godot's JSON writes each number with a point.
fn whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let number = f64::deserialize(deserializer)?;
    Some(number as usize)
        .filter(|&whole| whole as f64 == number)
        .ok_or_else(|| D::Error::custom("that is no option's number"))
}

fn nothing() -> Datum {
    Datum::Null
}

fn yes() -> bool {
    true
}

impl Event {
    /// Whether the trace leaves open the exact moment of this event between its neighbours.
    pub fn is_untimed(&self) -> bool {
        matches!(self, Self::Set { .. } | Self::Answer(_) | Self::Pick { .. })
    }
}

/// Whether a file's first bytes are the header of a trace.
pub fn is_trace(bytes: &[u8]) -> bool {
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(LONGEST_HEADER)]);
    text.trim_start().split(['\r', '\n']).next().and_then(Header::parse).is_some()
}

/// Whether a file has a trace's header or ending. The ending counts so that a damaged trace is reported as one.
pub fn is_trace_file(path: &Path) -> bool {
    let mut head = Vec::new();
    let mut read = || File::open(path).and_then(|file| file.take(LONGEST_HEADER as u64).read_to_end(&mut head)).is_ok();
    let is_named_so = has_ending(path, super::ENDING);
    if path.is_file() { is_named_so || (read() && is_trace(&head)) } else { is_named_so && !path.is_dir() }
}
