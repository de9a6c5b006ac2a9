//! Evaluating: hovers and watches, which only look, and the debug console, which takes every command.

use serde::{Deserialize, Serialize};

use super::debuggee::{launched, stopped};
use super::live::Live;
use super::protocol::Answer;
use super::variables::{Shape, Shown, WIDEST};
use super::{Adapter, FollowUp};
use crate::commands::Role;
use crate::compile::SnippetKind;
use crate::debugger::Group;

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
    /// Where the word that it replaces starts, within its line. That word ends at the cursor.
    start: usize,
    length: usize,
}

impl Adapter<'_> {
    pub(super) fn evaluate(&mut self, input: Evaluate) -> Answer<Evaluated> {
        let Shown { value, shape } = match input.context.as_deref() {
            // An editor with no console names no context.
            Some("repl") | None => self.command(&input)?,
            Some("clipboard") => self.evaluate_with_deadline(&input.expression, input.frame_id, usize::MAX)?,
            Some("hover") => self.hover(&input)?,
            Some(_) => self.evaluate_with_deadline(&input.expression, input.frame_id, WIDEST)?,
        };
        Ok(Evaluated { result: value, shape })
    }

    /// Editors cut a `%` or a `$` off the word under the pointer, so a variable's own is put back.
    fn hover(&mut self, input: &Evaluate) -> Answer<Shown> {
        let debuggee = stopped(&mut self.debuggee)?;
        debuggee.select(input.frame_id)?;
        let word = input.expression.split(['.', '[']).next().unwrap_or_default();
        let variables = [Group::Locals, Group::Globals].map(|group| debuggee.console.debugger.variables(group));
        let sigil = variables.iter().flatten().find_map(|item| {
            let (sigil, name) = item.expression.split_at_checked(1)?;
            (matches!(sigil, "%" | "$") && name.eq_ignore_ascii_case(word)).then_some(sigil)
        });
        self.evaluate_with_deadline(
            &format!("{}{}", sigil.unwrap_or_default(), input.expression),
            input.frame_id,
            WIDEST,
        )
    }

    fn evaluate_with_deadline(&mut self, expression: &str, frame_id: Option<usize>, width: usize) -> Answer<Shown> {
        let debuggee = stopped(&mut self.debuggee)?;
        debuggee.select(frame_id)?;
        let found =
            debuggee.console.debugger.evaluate(expression, width, &mut Live::with_deadline(&mut self.connection))?;
        Ok(debuggee.show_evaluation(found, &self.client))
    }

    fn command(&mut self, input: &Evaluate) -> Answer<Shown> {
        let debuggee = launched(&mut self.debuggee)?;
        // What `up`, `frame` and `thread` select lasts until the editor selects another.
        let (editors, (before, selected)) = (debuggee.handles.frame(input.frame_id)?, debuggee.console_frame);
        if editors != before || debuggee.select_frame(selected).is_err() {
            debuggee.select_frame(editors)?;
        }
        let result =
            debuggee.run(Live::new(&mut self.connection), |console, live| console.execute(&input.expression, live));
        // Even a command that fails may have lasted long enough to be shown as running.
        self.follow_up = Some(FollowUp::AfterCommand(result.clone().unwrap_or_default()));
        let selected = debuggee.selected_frame();
        let (reply, is_stopped, debugger) = (result?, debuggee.is_stopped(), &mut debuggee.console.debugger);
        let mut shape = Shape::default();
        if !reply.moved {
            debuggee.console_frame = (editors, selected);
            // A variable's value can be unfolded.
            if matches!(&reply.lines[..], [line] if line.pieces.iter().all(|piece| piece.role == Role::Value))
                && is_stopped
                && debugger.classify(&input.expression).is_ok_and(|kind| kind == SnippetKind::Place)
                && let Ok(found) =
                    debugger.evaluate(&input.expression, 0, &mut Live::with_deadline(&mut self.connection))
            {
                shape = debuggee.show_evaluation(found, &self.client).shape;
            }
        }
        let goes_on = reply.moved && debuggee.is_mid_move();
        Ok(Shown { value: if goes_on { String::new() } else { debuggee.reply_text(&reply) }, shape })
    }

    pub(super) fn completions(&mut self, input: Complete) -> Answer<Completions> {
        let debuggee = launched(&mut self.debuggee)?;
        debuggee.select(input.frame_id)?;
        let row = input.line.map_or(0, |line| self.client.line_in(line).saturating_sub(1));
        let line = input.text.lines().nth(row as usize).unwrap_or_default();
        let units = line.encode_utf16().take(input.column.saturating_sub(self.client.first_column()) as usize);
        let typed = String::from_utf16_lossy(&units.collect::<Vec<_>>());
        let (start, words) = debuggee.console.complete(&typed, typed.len());
        let (start, length) = (self.client.completion_start(&typed[..start]), typed[start..].encode_utf16().count());
        Ok(Completions { targets: words.into_iter().map(|label| Completion { label, start, length }).collect() })
    }
}
