//! Input in the script's own language: looks, which leave no trace, and edits, which are recorded.

use indexmap::IndexSet;

use super::naming::PREVIEW;
use super::timeline::Action;
use super::{Debugger, Item, Listener, Progress, Reason, Stop};
use crate::bytecode::Role;
use crate::compile::SnippetKind;
use crate::host::{Compiled, Game, Scope};
use crate::source::{Error, Result};
use crate::vm::{Location, Pc, Value, Watch};

pub struct Evaluation {
    /// Spelled as the language's literals are.
    pub text: String,
    pub type_name: String,
    /// For looking inside the value, unless the evaluation itself made it.
    pub item: Option<Item>,
}

impl Debugger {
    /// The value of an expression in the selected frame, cut to `limit` characters.
    pub fn look(&mut self, expression: &str, limit: usize, listener: &mut dyn Listener) -> Result<Evaluation> {
        let code = self.compile_at(expression, self.frame_pc(), true)?;
        let describe =
            |game: &mut Game, value| (value, game.vm.preview(value, limit), super::variables::type_name(game, value));
        let (value, text, type_name) =
            self.game.look(code, self.frame, &mut || listener.poll(Progress::Evaluating), describe)?;
        let lasts = value.handle().is_none() || self.game.vm.object(value).is_some();
        Ok(Evaluation { text, type_name, item: lasts.then(|| Item::of(expression, expression, value)) })
    }

    /// Runs what was typed. An expression that changes nothing is only a look. Gives the value to show.
    pub fn execute(&mut self, input: &str, listener: &mut dyn Listener) -> Result<Option<String>> {
        let code = self.compile_at(input, self.frame_pc(), false)?;
        if matches!(code.kind, SnippetKind::Place | SnippetKind::Value) {
            let interrupt = &mut || listener.poll(Progress::Evaluating);
            return self.game.look(code, self.frame, interrupt, |game, value| Some(game.vm.literal(value)));
        }
        self.remember_state();
        let result = self.record_edit(input, code, self.frame, listener);
        self.deliver(listener);
        let value = result?;
        if matches!(self.stop.reason, Reason::Failed(_) | Reason::Ended) && !self.game.vm.has_ended() {
            self.stop = Stop::new(Reason::Step);
        }
        let shown = code.kind == SnippetKind::Effect && value != Value::NULL && value != Value::EMPTY;
        Ok(shown.then(|| self.game.vm.literal(value)))
    }

    /// What sort of input this is, if it compiles here.
    pub fn classify(&mut self, input: &str) -> Result<SnippetKind> {
        self.compile_at(input, self.frame_pc(), false).map(|code| code.kind)
    }

    pub(super) fn record_edit(
        &mut self,
        text: &str,
        code: Compiled,
        frame: usize,
        listener: &mut dyn Listener,
    ) -> Result<Value> {
        let outward = self.game.vm.frame_from_top(frame);
        let value = self.game.edit(code, frame, &mut || listener.poll(Progress::Evaluating))?;
        self.record(Action::Edit { text: text.into(), frame, outward, code });
        // It may have declared or defined something, which the same text would now mean.
        if code.kind == SnippetKind::Statement {
            self.snippets.clear();
        }
        if self.code.update(&self.game) {
            self.resolve_pending();
        }
        Ok(value)
    }

    /// Compiles once for each place: an image only grows, so each compilation stays in it.
    pub(super) fn compile_at(&mut self, text: &str, pc: Pc, wants_value: bool) -> Result<Compiled> {
        let key = (text.to_string(), self.scope_start(pc), wants_value);
        if let Some(&known) = self.snippets.get(&key) {
            return Ok(known);
        }
        let code = self.game.compile(text, &Scope { pc: Some(pc), aliases: &[], wants_value })?;
        self.snippets.insert(key, code);
        Ok(code)
    }

    /// An instruction that stands for all those with the same locals in view.
    fn scope_start(&self, pc: Pc) -> Pc {
        let (image, (info, address)) = (self.game.vm.image(), self.game.debug_at(pc));
        let locals = info.function_at(address).map_or(&[][..], |function| &function.locals);
        let edges = locals.iter().flat_map(|local| [local.scope.start, local.scope.end]);
        match edges.filter(|&edge| edge <= address).max() {
            Some(edge) => image.pc_at(image.unit_at(pc), edge).unwrap_or(pc),
            None => image.routine_at(pc).map_or(pc, |routine| image.routine(routine).code.start),
        }
    }

    /// The variable, element or field that an expression names: the last thing that it reads.
    /// With it comes a preview of the expression's value.
    pub(super) fn locate(&mut self, expression: &str) -> Result<(Watch, String)> {
        let code = self.compile_at(expression, self.frame_pc(), true)?;
        self.game.vm.trace_reads();
        let looked = self.game.look(code, self.frame, &mut || false, |game, value| game.vm.preview(value, PREVIEW));
        let mut read = self.game.vm.take_reads();
        if code.kind != SnippetKind::Place {
            return Err(self.never_written(expression, read.into_iter().map(|reading| reading.location)));
        }
        let (shown, vm) = (looked?, &self.game.vm);
        // A field of no object reads as a default, and the last thing read is then only its owner.
        let holds_it = |location: &Location| match *location {
            Location::Global(global) if vm.image().names_family(global) => true,
            _ => vm.peek(location).is_some_and(|held| vm.preview(held, PREVIEW) == shown),
        };
        let missing = || {
            Error::script(format!("`{expression}` is not stored anywhere now: what should hold it does not exist"))
                .help("stop where it does, and ask there; of a local array, name one element")
        };
        read.retain(|reading| !self.is_hidden(&reading.location));
        let location = read.pop().map(|last| last.location).filter(holds_it).ok_or_else(missing)?;
        let first_word = expression.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next();
        Ok((self.game.vm.watch(location, &read, first_word.unwrap_or_default()), shown))
    }

    fn never_written(&self, expression: &str, read: impl Iterator<Item = Location>) -> Error {
        let names: IndexSet<_> =
            read.filter_map(|location| self.location_name(&location, self.frame_pc(), &[])).collect();
        let names: Vec<_> = names.iter().take(6).map(|name| format!("`{name}`")).collect();
        let help = match &names[..] {
            [] => "ask about a variable, an element or a field".into(),
            _ => format!("ask about what it reads: {}", names.join(", ")),
        };
        Error::script(format!("`{expression}` is worked out each time, and never written")).help(help)
    }

    /// Whether a place is the compiler's or the prompt's own.
    pub(super) fn is_hidden(&self, location: &Location) -> bool {
        match *location {
            Location::Global(index) => {
                self.game.vm.image().globals.get(index as usize).is_none_or(|global| global.role == Role::Hidden)
            }
            Location::Slot { frame, .. } => frame as usize >= self.game.vm.depth(),
            _ => false,
        }
    }
}
