//! The line editor: history, completion, highlighting, and input of several lines.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io;

use owo_colors::Style;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::MemHistory;
use rustyline::validate::Validator;
use rustyline::{Behavior, ColorMode, CompletionType, Config, Context, Helper};

use super::paint::token_style;
use crate::commands::{Console, Input, history};
use crate::source::printable;

const PROMPT: &str = "(scriptdbg) ";
const CONTINUATION: &str = "          … ";

pub struct Editor<'a> {
    editor: rustyline::Editor<EditorHelper<'a>, MemHistory>,
    console: &'a RefCell<Console>,
}

impl<'a> Editor<'a> {
    pub fn new(console: &'a RefCell<Console>, colour: bool) -> io::Result<Self> {
        Self::configure(console, colour).map_err(io::Error::other)
    }

    /// Reads lines until they are finished. None once the user has pressed Ctrl-D. Ctrl-C only drops what was typed.
    pub fn read(&mut self) -> io::Result<Option<String>> {
        let mut typed = String::new();
        loop {
            let prompt = if typed.is_empty() { PROMPT } else { CONTINUATION };
            match self.editor.readline(&(prompt, &Style::new().bold().style(prompt).to_string())) {
                Ok(line) => {
                    typed += &line;
                    let console = self.console.borrow();
                    if Input::goes_on(&Input::split(&typed, &console), &console) {
                        typed.push('\n');
                        continue;
                    }
                    let is_kept = !typed.trim().is_empty() && !console.awaits_confirmation();
                    if is_kept && self.editor.add_history_entry(&typed).map_err(io::Error::other)? {
                        history::record(&typed);
                    }
                    return Ok(Some(typed));
                }
                Err(ReadlineError::Eof) if typed.is_empty() => return Ok(None),
                Err(ReadlineError::Interrupted | ReadlineError::Eof) => typed.clear(),
                // Bytes that are not UTF-8 cost the line, and not the session.
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => typed.clear(),
                Err(error) => return Err(io::Error::other(error)),
            }
        }
    }

    fn configure(console: &'a RefCell<Console>, colour: bool) -> rustyline::Result<Self> {
        let config = Config::builder()
            .max_history_size(history::LIMIT)?
            .completion_type(CompletionType::List)
            .completion_show_all_if_ambiguous(true)
            .color_mode(if colour { ColorMode::Forced } else { ColorMode::Disabled })
            // Editing still works when stdout goes to a file or to `tee`.
            .behavior(Behavior::PreferTerm)
            .build();
        let recalled = MemHistory::with_config(&config);
        let mut editor = rustyline::Editor::with_history(config, recalled)?;
        editor.set_helper(Some(EditorHelper(console)));
        for entry in history::load() {
            editor.add_history_entry(entry)?;
        }
        Ok(Self { editor, console })
    }
}

/// Answers the editor's questions about what is being typed.
struct EditorHelper<'a>(&'a RefCell<Console>);

impl Helper for EditorHelper<'_> {}

impl Hinter for EditorHelper<'_> {
    type Hint = String;
}

impl Completer for EditorHelper<'_> {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let (start, mut names) = self.0.borrow_mut().complete(line, cursor);
        // Names come from the script, and the editor would send them to the terminal as they are.
        names.retain(|name| printable(name) == *name);
        Ok((start, names))
    }
}

impl Validator for EditorHelper<'_> {}

impl Highlighter for EditorHelper<'_> {
    fn highlight<'l>(&self, line: &'l str, _cursor: usize) -> Cow<'l, str> {
        let (mut painted, mut at) = (String::new(), 0);
        for token in self.0.borrow().highlight(line) {
            let (Some(before), Some(inside)) = (line.get(at..token.range.start), line.get(token.range.clone())) else {
                break;
            };
            painted += &format!("{before}{}", token_style(token.class).style(inside));
            at = token.range.end;
        }
        Cow::Owned(painted + &line[at..])
    }

    fn highlight_char(&self, _line: &str, _cursor: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}
