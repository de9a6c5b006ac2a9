//! Evaluating: hovers and watches, which only look, and the debug console, which takes every command.

use serde::{Deserialize, Serialize};

use super::launch::{Program, launched, stopped};
use super::live::Live;
use super::variables::{Shape, Shown, WIDEST};
use super::{Adapter, Sequel};
use crate::commands::{Line, LineKind, Reply, Role};
use crate::compile::SnippetKind;
use crate::debugger::{Group, Reason};
use crate::source::{Result, printable};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluate {
    expression: String,
    frame_id: Option<usize>,
    context: Option<String>,
}

#[derive(Serialize)]
pub struct Evaluated {
    result: String,
    #[serde(flatten)]
    shape: Shape,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Complete {
    text: String,
    line: Option<u32>,
    column: u32,
    frame_id: Option<usize>,
}

#[derive(Serialize)]
pub struct Completions {
    targets: Vec<Completion>,
}

#[derive(Serialize)]
struct Completion {
    label: String,
    /// How much it replaces of what is before the cursor. Editors disagree on what `start` counts from.
    length: usize,
}

impl Adapter<'_> {
    pub(super) fn evaluate(&mut self, input: Evaluate) -> Result<Evaluated> {
        let Shown { value, shape } = match input.context.as_deref() {
            // An editor with no console names no context.
            Some("repl") | None => self.command(&input)?,
            Some("clipboard") => self.look(&input.expression, input.frame_id, usize::MAX)?,
            Some("hover") => self.hover(&input)?,
            Some(_) => self.look(&input.expression, input.frame_id, WIDEST)?,
        };
        Ok(Evaluated { result: value, shape })
    }

    /// Editors cut a `%` or a `$` off the word under the pointer, so a variable's own is put back.
    fn hover(&mut self, input: &Evaluate) -> Result<Shown> {
        let program = stopped(&mut self.program)?;
        program.select(input.frame_id)?;
        let word = input.expression.split(['.', '[']).next().unwrap_or_default();
        let variables = [Group::Locals, Group::Globals].map(|group| program.console.debugger.variables(group));
        let sigil = variables.iter().flatten().find_map(|item| {
            let (sigil, name) = item.expression.split_at_checked(1)?;
            (matches!(sigil, "%" | "$") && name.eq_ignore_ascii_case(word)).then_some(sigil)
        });
        self.look(&format!("{}{}", sigil.unwrap_or_default(), input.expression), input.frame_id, WIDEST)
    }

    fn look(&mut self, expression: &str, frame_id: Option<usize>, width: usize) -> Result<Shown> {
        let program = stopped(&mut self.program)?;
        program.select(frame_id)?;
        let found = program.console.debugger.look(expression, width, &mut Live::for_a_look(&mut self.link))?;
        Ok(program.show_evaluation(found, &self.client))
    }

    fn command(&mut self, input: &Evaluate) -> Result<Shown> {
        let program = launched(&mut self.program)?;
        // What `up`, `frame` and `thread` select lasts until the editor selects another.
        let (editors, (before, selected)) = (program.frame_ids.frame(input.frame_id)?, program.console_frame);
        if editors != before || program.select_frame(selected).is_err() {
            program.select_frame(editors)?;
        }
        let result = program.run(Live::new(&mut self.link), |console, live| console.execute(&input.expression, live));
        // Even a command that fails may have lasted long enough to be shown as running.
        self.sequel = Some(Sequel::Settle(result.clone().unwrap_or_default()));
        let selected = program.selected_frame();
        let (reply, debugger) = (result?, &mut program.console.debugger);
        let mut shape = Shape::default();
        if !reply.moved {
            program.console_frame = (editors, selected);
            // A variable's value can be unfolded.
            if matches!(&reply.lines[..], [line] if line.pieces.iter().all(|piece| piece.role == Role::Value))
                && program.halted.is_none()
                && debugger.classify(&input.expression).is_ok_and(|kind| kind == SnippetKind::Place)
                && let Ok(found) = debugger.look(&input.expression, 0, &mut Live::for_a_look(&mut self.link))
            {
                shape = program.show_evaluation(found, &self.client).shape;
            }
        }
        let goes_on = reply.moved && program.halted.is_some();
        Ok(Shown { value: if goes_on { String::new() } else { program.reply_text(&reply) }, shape })
    }

    pub(super) fn completions(&mut self, input: Complete) -> Result<Completions> {
        let program = launched(&mut self.program)?;
        program.select(input.frame_id)?;
        let row = input.line.map_or(0, |line| self.client.line_in(line).saturating_sub(1));
        let line = input.text.lines().nth(row as usize).unwrap_or_default();
        let units = line.encode_utf16().take(input.column.saturating_sub(self.client.first_column()) as usize);
        let typed = String::from_utf16_lossy(&units.collect::<Vec<_>>());
        let (start, words) = program.console.complete(&typed, typed.len());
        let length = typed[start..].encode_utf16().count();
        Ok(Completions { targets: words.into_iter().map(|label| Completion { label, length }).collect() })
    }
}

impl Program {
    /// Leaves out the source of a stop, which the editor shows.
    pub(super) fn reply_text(&self, reply: &Reply) -> String {
        let has_offer = matches!(self.console.debugger.stop().reason, Reason::Menu | Reason::Ended);
        let shown = reply.lines.iter().filter(|line| line.kind != LineKind::Excerpt || !reply.moved || has_offer);
        let text = |line: &Line| {
            let pieces = line.pieces.iter();
            pieces
                .map(|piece| if piece.role == Role::Place { self.shorten_place(&piece.text) } else { &piece.text })
                .collect()
        };
        printable(&shown.map(text).collect::<Vec<String>>().join("\n")).into()
    }

    /// From the folder of the launch.
    pub(super) fn shorten_place<'a>(&self, place: &'a str) -> &'a str {
        std::path::Path::new(place).strip_prefix(&self.folder).ok().and_then(|rest| rest.to_str()).unwrap_or(place)
    }
}
