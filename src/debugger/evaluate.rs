//! Input in the script's own language: evaluations, whose side effects are undone, and edits, which are recorded.

use indexmap::IndexSet;

use super::{Debugger, Item, Listener, MenuEffect, PREVIEW, Progress, Reason, Stop};
use crate::compile::SnippetKind;
use crate::host::{Compiled, Game, Input, Scope, Trial};
use crate::source::{Error, Result};
use crate::vm::{Kind, Location, Value, Watch};

pub struct Evaluation {
    /// Spelled as the language's literals are.
    pub text: String,
    pub type_name: String,
    /// For looking inside the value, unless the evaluation itself made it.
    pub item: Option<Item>,
}

pub struct Executed {
    pub value: Option<String>,
    pub menu: MenuEffect,
}

impl Debugger {
    /// The value of an expression in the selected frame, cut to `limit` characters.
    pub fn evaluate(&mut self, expression: &str, limit: usize, listener: &mut dyn Listener) -> Result<Evaluation> {
        if let Some(table) = self.bare_table(expression) {
            return Ok(Evaluation { text: self.game.table_text(table, limit), type_name: "table".into(), item: None });
        }
        let code = self.game.compile_at(expression, self.frame_pc(), true)?;
        let describe =
            |game: &mut Game, value| (value, game.vm().preview(value, limit), super::variables::type_name(game, value));
        let (value, text, type_name) = self.evaluate_compiled(code, listener, describe)?;
        let lasts = value.handle().is_none() || self.game.vm().object(value).is_some();
        Ok(Evaluation { text, type_name, item: lasts.then(|| Item::of(expression, expression, value)) })
    }

    /// A table's name alone is no expression of any language, and stands for all its entries.
    fn bare_table(&self, input: &str) -> Option<usize> {
        self.game.table_named(input.trim()).filter(|_| !self.has_variable(input.trim()))
    }

    /// Evaluates code in the selected frame, and passes its warnings to the listener.
    pub(super) fn evaluate_compiled<T>(
        &mut self,
        code: Compiled,
        listener: &mut dyn Listener,
        read: impl FnOnce(&mut Game, Value) -> T,
    ) -> Result<T> {
        let found = self.game.evaluate(code, self.frame, &mut || listener.poll(Progress::Evaluating), read);
        self.game.warnings.iter().for_each(|warning| listener.warn(warning));
        found
    }

    /// The value as `print` shows it, and also as a number if it is a whole one.
    pub fn print(&mut self, expression: &str, listener: &mut dyn Listener) -> Result<(String, Option<i64>)> {
        if let Some(table) = self.bare_table(expression) {
            return Ok((self.game.table_text(table, usize::MAX), None));
        }
        let code = self.game.compile_at(expression, self.frame_pc(), true)?;
        self.print_compiled(expression, code, listener)
    }

    fn print_compiled(
        &mut self,
        text: &str,
        code: Compiled,
        listener: &mut dyn Listener,
    ) -> Result<(String, Option<i64>)> {
        let place = (code.kind == SnippetKind::Place).then_some(text);
        let (shown, number, source) = self.evaluate_compiled(code, listener, |game, value| {
            let shown = game.vm().literal(value);
            let source = source_of(game, value, &shown, place);
            (shown, whole_number(value), source)
        })?;
        self.last_result = Some(source);
        Ok((shown, number))
    }

    /// An expression that gives the latest result that was shown.
    pub fn last_result(&self) -> Option<&str> {
        self.last_result.as_deref()
    }

    /// Runs what was typed. An expression with no side effects is only evaluated, and not recorded.
    pub fn execute(&mut self, input: &str, listener: &mut dyn Listener) -> Result<Executed> {
        if self.bare_table(input).is_some() {
            return Ok(Executed { value: Some(self.print(input, listener)?.0), menu: MenuEffect::None });
        }
        let code = self.game.compile_at(input, self.frame_pc(), false)?;
        if matches!(code.kind, SnippetKind::Place | SnippetKind::Value) {
            return Ok(Executed { value: Some(self.print_compiled(input, code, listener)?.0), menu: MenuEffect::None });
        }
        self.remember_state();
        if let Some(start) = self.menu_start(listener)? {
            let (value, menu) = self.edit_before_menu(start, input, code, listener)?;
            return Ok(Executed { value, menu });
        }
        let branch = self.branch_here(format!("`{input}`"));
        let has_options = !self.game.vm().options().is_empty();
        let result = self.record_edit(input, code, self.frame, listener);
        self.deliver(listener);
        let value = self.shown_result(code, result?);
        self.keep_for_undo(branch);
        if matches!(self.stop.reason, Reason::Failed(_) | Reason::Ended) && !self.game.vm().has_ended() {
            self.stop = Stop::new(Reason::Step);
        }
        let is_stale = has_options && code.kind != SnippetKind::Effect;
        Ok(Executed { value, menu: if is_stale { MenuEffect::Stale } else { MenuEffect::None } })
    }

    /// The value of an edit, if it is worth showing.
    pub(super) fn shown_result(&mut self, code: Compiled, value: Value) -> Option<String> {
        (code.kind == SnippetKind::Effect && value != Value::NULL && value != Value::EMPTY).then(|| {
            let shown = self.game.vm().literal(value);
            self.last_result = Some(source_of(&self.game, value, &shown, None));
            shown
        })
    }

    /// See [`Game::begin_trial`]. Only [`Debugger::compile_on_trial`] may compile meanwhile.
    pub fn begin_trial(&mut self) -> Trial {
        self.game.begin_trial()
    }

    pub fn compile_on_trial(&mut self, _: &Trial, input: &str) -> Result<()> {
        self.game.compile(input, &Scope { pc: Some(self.frame_pc()), aliases: &[], wants_value: false }).map(drop)
    }

    pub fn end_trial(&mut self, trial: Trial) {
        self.game.end_trial(trial);
    }

    /// What sort of input this is, if it compiles here.
    pub fn classify(&mut self, input: &str) -> Result<SnippetKind> {
        if self.bare_table(input).is_some() {
            return Ok(SnippetKind::Value);
        }
        self.game.compile_at(input, self.frame_pc(), false).map(|code| code.kind)
    }

    pub(super) fn record_edit(
        &mut self,
        text: &str,
        code: Compiled,
        frame: usize,
        listener: &mut dyn Listener,
    ) -> Result<Value> {
        let (thread, shown) = (self.game.shown_thread_key(), self.selected_thread());
        let frame = self.game.vm().frame_from_top(frame);
        self.give(Input::Edit { text: text.into(), thread, frame, code: Some(code) }, listener)?;
        // The edit may have killed the entity of its own thread.
        if self.selected_thread() != shown {
            self.frame = self.innermost_frame();
        }
        if code.kind == SnippetKind::Statement {
            self.game.forget_snippets();
        }
        self.take_in_code();
        Ok(self.game.edited)
    }

    /// A watch on the variable, element or field that an expression names, which is the last place that it reads. Also
    /// gives a preview of the expression's value.
    pub(super) fn locate(&mut self, expression: &str) -> Result<(Watch, String)> {
        if let Some(table) = self.bare_table(expression) {
            return Ok((Location::Global(self.game.whole_table(table)).into(), self.game.table_text(table, PREVIEW)));
        }
        let code = self.game.compile_at(expression, self.frame_pc(), true)?;
        self.game.trace_accesses();
        let evaluated =
            self.game.evaluate(code, self.frame, &mut || false, |game, value| game.vm().preview(value, PREVIEW));
        let mut read = self.game.take_accesses();
        read.retain(|access| !access.is_write);
        if code.kind != SnippetKind::Place {
            return Err(self.never_written(expression, read.into_iter().map(|reading| reading.location)));
        }
        let (shown, vm) = (evaluated?, self.game.vm());
        // A field of a missing object reads as a default, and the last place read is then only the variable that lacks
        // one.
        let holds_it = |location: &Location| match *location {
            Location::Global(global) if vm.image().names_family(global) => true,
            _ => vm.peek(location).is_some_and(|held| vm.preview(held, PREVIEW) == shown),
        };
        let missing = || {
            Error::script(format!("`{expression}` is not stored anywhere now: what should hold it does not exist"))
                .help("stop where it does, and ask there; of a local array, name one element")
        };
        read.retain(|reading| !self.game.is_hidden(&reading.location));
        let location = read.pop().map(|last| last.location).filter(holds_it).ok_or_else(missing)?;
        Ok((self.game.watch(location, &read, expression), shown))
    }

    fn never_written(&self, expression: &str, read: impl Iterator<Item = Location>) -> Error {
        let names: IndexSet<_> =
            read.filter_map(|location| self.game.location_name(&location, self.frame_pc(), &[])).collect();
        let names: Vec<_> = names.iter().take(6).map(|name| format!("`{name}`")).collect();
        let help = match &names[..] {
            [] => "ask about a variable, an element or a field".into(),
            _ => format!("ask about what it reads: {}", names.join(", ")),
        };
        Error::script(format!("`{expression}` is worked out each time, and never written")).help(help)
    }
}

fn whole_number(value: Value) -> Option<i64> {
    let number = match value.kind() {
        Kind::Int(number) => f64::from(number),
        Kind::Single(number) => f64::from(number),
        Kind::Float(number) => number,
        _ => return None,
    };
    Some(number as i64).filter(|&whole| whole as f64 == number)
}

/// An expression for a value. A collection is best named by its `place`, since a literal would be a copy.
fn source_of(game: &Game, value: Value, literal: &str, place: Option<&str>) -> String {
    // In full, with no exponent, and with a point that keeps it from being read as an int.
    let float = |digits: String| match digits.as_str() {
        "inf" => "(1.0 / 0.0)".into(),
        "-inf" => "-1.0 / 0.0".into(),
        "NaN" => "(0.0 / 0.0)".into(),
        _ if digits.contains('.') => digits,
        _ => digits + ".0",
    };
    let source = match (value.kind(), place) {
        (Kind::Single(number), _) => float(number.to_string()),
        (Kind::Float(number), _) => float(number.to_string()),
        (Kind::Array(_) | Kind::Hash(_), Some(place)) => place.into(),
        (Kind::Entity(_), _) if game.vm().living(value).is_some() => game.vm().entity_number(value),
        _ => literal.into(),
    };
    if source.starts_with('-') { format!("({source})") } else { source }
}
