//! The one evaluator: input in the script's language is compiled by its front end, and runs on the
//! VM beside the stopped program.

use std::rc::Rc;

use super::{Game, Halt, Need, Source};
use crate::bytecode::Global;
use crate::compile::{Context, SnippetKind};
use crate::source::{Error, Result, SourceFile};
use crate::vm::{CallId, Fault, Links, Output, Pc, UnitId, Value};

/// How many instructions one evaluation may take.
const STEP_LIMIT: u64 = 100_000_000;

/// Polled as an evaluation runs; true stops it.
pub type Interrupt<'a> = &'a mut dyn FnMut() -> bool;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Compiled {
    pub unit: UnitId,
    pub kind: SnippetKind,
}

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// The instruction whose locals are in view.
    pub pc: Option<Pc>,
    /// See [`Context::aliases`].
    pub aliases: &'a [(String, Global)],
    pub wants_value: bool,
}

impl Scope<'_> {
    /// For an expression that sees no locals.
    pub const VALUE: Self = Self { pc: None, aliases: &[], wants_value: true };
}

#[must_use]
pub struct Trial(Links, usize);

impl Game {
    pub fn compile(&mut self, text: &str, scope: &Scope) -> Result<Compiled> {
        let (spelled, kind) = self.spell_entries(text);
        let is_rewritten = spelled != text && !scope.wants_value;
        let scope = Scope { wants_value: scope.wants_value || kind == Some(SnippetKind::Place), ..*scope };
        let mut compiled = self.compile_as_written(if is_rewritten { &spelled } else { text }, &scope);
        // Nobody wrote that text, so no error points into it.
        if let (Err(error), true) = (&mut compiled, is_rewritten) {
            error.diagnostics.iter_mut().for_each(|fault| fault.place = None);
        }
        compiled.map(|code| Compiled { kind: kind.unwrap_or(code.kind), ..code })
    }

    /// Compiles input for a place, and caches it by scope, since each compilation stays in the image for good.
    pub fn compile_at(&mut self, text: &str, pc: Pc, wants_value: bool) -> Result<Compiled> {
        let key = (text.to_string(), self.scope_start(pc), wants_value);
        if let Some(&known) = self.snippets.get(&key) {
            return Ok(known);
        }
        let code = self.compile(text, &Scope { pc: Some(pc), aliases: &[], wants_value })?;
        self.snippets.insert(key, code);
        Ok(code)
    }

    /// An instruction that stands for all those with the same locals in view.
    fn scope_start(&self, pc: Pc) -> Pc {
        let (image, (info, address)) = (self.vm().image(), self.debug_at(pc));
        match info.function_at(address).and_then(|function| function.locals.last_edge(address)) {
            Some(edge) => image.pc_at(image.unit_at(pc), edge).unwrap_or(pc),
            None => image.routine_at(pc).map_or(pc, |routine| image.routine(routine).code.start),
        }
    }

    /// To be called when input has declared or defined something, since the same text may now compile differently.
    pub fn forget_snippets(&mut self) {
        self.snippets.clear();
    }

    fn compile_as_written(&mut self, text: &str, scope: &Scope) -> Result<Compiled> {
        let image = self.vm.image();
        let locals =
            scope.pc.map(|pc| self.debug_at(pc)).into_iter().flat_map(|(info, address)| info.locals_at(address));
        let routine = scope.pc.and_then(|pc| image.routine_at(pc));
        // A debug file is not verified as code is, so its slots are held to the frame here.
        let slots = routine.map_or(0, |routine| image.routine(routine).slots);
        let context = Context {
            image,
            game: &self.setup.request.game,
            routine,
            locals: locals.map(|local| &local.variable).filter(|variable| variable.index < slots).collect(),
            aliases: scope.aliases,
            wants_value: scope.wants_value,
        };
        let borrowed = context.frame_slots();
        let snippet = self.language().compile_snippet(&Rc::new(SourceFile::new("(prompt)", text)), &context)?;
        let unit = self.vm.link(Rc::new(snippet.unit), Some(borrowed));
        let unit = unit.map_err(|damage| Error::script(format!("that cannot run here: {damage}")))?;
        self.debug.push(Rc::new(snippet.debug));
        Ok(Compiled { unit, kind: snippet.kind })
    }

    /// Until [`Game::end_trial`], input may be compiled, each piece with those before it in view, and nothing may run.
    pub fn begin_trial(&mut self) -> Trial {
        Trial(self.vm.mark_links(), self.debug.len())
    }

    /// Forgets what was compiled on trial.
    pub fn end_trial(&mut self, Trial(links, units): Trial) {
        self.vm.unlink(links);
        self.debug.truncate(units);
    }

    /// Runs code in a frame, lets `read` see its value, and undoes all that it did but its [warnings](Game::warnings).
    pub fn evaluate<T>(
        &mut self,
        code: Compiled,
        frame: usize,
        interrupt: Interrupt,
        read: impl FnOnce(&mut Self, Value) -> T,
    ) -> Result<T> {
        self.warnings.clear();
        self.evaluate_with(code, frame, &[], interrupt, read)
    }

    /// As [`Game::evaluate`], in a call of any thread.
    pub fn evaluate_in<T>(
        &mut self,
        code: Compiled,
        call: CallId,
        interrupt: Interrupt,
        read: impl FnOnce(&mut Self, Value) -> T,
    ) -> Result<T> {
        let found = self.vm.find_call(call).map(|(thread, frame)| (thread.id, frame));
        let evaluated = found.and_then(|(thread, frame)| {
            self.in_thread(Some(thread), |game| game.evaluate(code, frame, interrupt, read))
        });
        evaluated.unwrap_or_else(|| Err(Error::script("the call that it was meant for is over")))
    }

    /// As [`Game::evaluate`], with some globals set first.
    pub(super) fn evaluate_with<T>(
        &mut self,
        code: Compiled,
        frame: usize,
        globals: &[(u32, Value)],
        interrupt: Interrupt,
        read: impl FnOnce(&mut Self, Value) -> T,
    ) -> Result<T> {
        self.without_side_effects(frame, |game| {
            for &(index, value) in globals {
                game.vm.set_global(index, value);
            }
            game.run_snippet(code, false, &mut None, interrupt).map(|value| read(game, value))
        })
    }

    /// Runs `attempt` in a transaction, and undoes all that it did but its warnings.
    pub fn without_side_effects<T>(&mut self, frame: usize, attempt: impl FnOnce(&mut Self) -> T) -> T {
        let (shown, called) = (std::mem::take(&mut self.outputs), self.called.take());
        let transaction = self.vm.begin_transaction(frame);
        let result = attempt(self);
        self.vm.end_transaction(transaction, false);
        self.keep_only_warnings();
        (self.outputs, self.called) = (shown, called);
        result
    }

    /// Runs code within [`Game::without_side_effects`], where later code sees its effects.
    pub fn run_in_transaction(
        &mut self,
        code: Compiled,
        frame: usize,
        answers: &mut impl Source,
        interrupt: Interrupt,
    ) -> Result<Value> {
        debug_assert!(self.vm.in_transaction());
        let transaction = self.vm.begin_transaction(frame);
        let result = self.run_snippet(code, false, answers, interrupt);
        self.vm.end_transaction(transaction, true);
        result
    }

    fn keep_only_warnings(&mut self) {
        /// A loop may warn without end.
        const MOST: usize = 5;
        for entry in self.outputs.drain(..) {
            if let Output::Log { text, .. } = entry.output
                && self.warnings.len() < MOST
                && !self.warnings.contains(&text)
            {
                self.warnings.push(text);
            }
        }
    }

    /// Runs code in a frame and keeps what it did. If it fails, nothing is kept but what it printed.
    pub(super) fn edit(&mut self, code: Compiled, frame: usize, interrupt: Interrupt) -> Result<Value> {
        let (time, shown, called) = (self.vm.time(), self.outputs.len(), self.called.take());
        let transaction = self.vm.begin_transaction(frame);
        let result = self.run_snippet(code, true, &mut None, interrupt);
        self.vm.end_transaction(transaction, result.is_ok());
        self.outputs[shown..].iter_mut().for_each(|entry| entry.time = time);
        self.called = called;
        let loader = self.language().loader().filter(|_| result.is_ok() && self.vm.has_ended());
        if let Some(pc) = loader.and_then(|loader| loader.resumes_at(&self.vm)) {
            self.vm.jump(pc).map_err(|fault| self.failure(&fault, code))?;
        }
        result
    }

    fn run_snippet(
        &mut self,
        code: Compiled,
        audible: bool,
        answers: &mut impl Source,
        interrupt: Interrupt,
    ) -> Result<Value> {
        /// About a millisecond's work.
        const BETWEEN_POLLS: u64 = 1 << 15;
        self.vm.call_unit(code.unit).map_err(|fault| self.failure(&fault, code))?;
        let (start, mut polled, mut cut) = (self.vm.time(), self.vm.time(), "was interrupted");
        let halt = self.play(answers, &mut |game: &mut Self| {
            if game.vm.time() - start >= STEP_LIMIT {
                cut = "was cut at its limit of 100 million instructions";
                return None;
            } else if game.vm.time() >= polled + BETWEEN_POLLS {
                polled = Some(game.vm.time()).filter(|_| !interrupt())?;
                if !audible {
                    game.keep_only_warnings();
                }
            }
            Some(polled + BETWEEN_POLLS)
        });
        let fault = match halt {
            Halt::Needs(Need::Start) => return Ok(self.vm.unit_result()),
            Halt::Needs(Need::Call(question)) => self.unanswered(&question),
            Halt::Needs(_) => Fault::new("a menu cannot be shown from the prompt"),
            Halt::Paused => Fault::new(format!("the evaluation {cut}")),
            Halt::Failed(fault) => fault,
        };
        Err(self.failure(&fault, code))
    }

    /// Names the place only if the fault lies in the program, and not in what was just typed.
    fn failure(&self, fault: &Fault, code: Compiled) -> Error {
        if self.vm.image().unit_at(self.vm.pc()) == code.unit {
            fault.clone().into()
        } else {
            self.diagnostic(fault).into()
        }
    }
}
