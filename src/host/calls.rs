//! Answering the script's calls of its game.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::file::Reply;
use super::{Asks, Compiled, Game, Halt, HostFile, Need, Question, Scope};
use crate::bytecode::{Global, Role, Scalar, Type};
use crate::source::{Diagnostic, Error, Result, did_you_mean};
use crate::vm::{Datum, Fault, GameCall, Output, Value};

/// With the globals that stand for its arguments.
type CompiledEval = (Compiled, Rc<[u32]>);

pub(super) struct Answers {
    folds: bool,
    /// Indexes into the host file's functions.
    by_name: FxHashMap<String, usize>,
    /// Each `eval`, compiled for the types of its arguments.
    evals: FxHashMap<(usize, Vec<Type>), CompiledEval>,
    /// How many `eval`s are running inside one another.
    depth: usize,
}

impl Answers {
    pub fn new(host: &HostFile, folds: bool) -> Self {
        let mut answers = Self { folds, by_name: FxHashMap::default(), evals: FxHashMap::default(), depth: 0 };
        for (index, function) in host.functions.iter().enumerate() {
            answers.by_name.insert(answers.key(&function.name), index);
        }
        answers
    }

    fn key(&self, name: &str) -> String {
        if self.folds { name.to_ascii_lowercase() } else { name.into() }
    }
}

impl Game {
    /// Whether the host file wants this question put to the user, and does not merely lack the function.
    pub fn is_meant_to_ask(&self, question: &Question) -> bool {
        self.answers.by_name.contains_key(&self.answers.key(&question.name))
    }

    /// The same for all the ways to spell a function.
    pub fn function_key(&self, name: &str) -> String {
        self.answers.key(name)
    }

    /// What to say when nobody is there to ask.
    pub fn unanswered(&self, question: &Question) -> Fault {
        let example = match question.wanted.scalar {
            Scalar::Str => "\"text\"",
            Scalar::Bool => "true",
            _ => "1",
        };
        let plain = question.name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let key = if plain { question.name.clone() } else { crate::vm::json_quote(&question.name) };
        let listed = self.setup.host.functions.iter().map(|function| function.name.as_str());
        let near = did_you_mean(&question.name, listed).map_or(String::new(), |near| format!("{near} If not, "));
        Fault::new(format!("the script needs the game's answer to `{}`", question.text))
            .help(format!("{near}put this in a file, and pass it with --host:\n[functions.{key}]\nreturns = {example}"))
    }

    pub(super) fn serve_call(&mut self, call: GameCall, asks: &Asks, given: Option<&Datum>) -> Halt {
        let entry = self.answers.by_name.get(&self.answers.key(&call.name)).copied();
        if let Some(wanted) = call.wanted.filter(|_| self.is_asked(asks, &call.name)) {
            return Halt::Needs(Need::Call(self.question(&call, wanted)));
        }
        if let (None, None, Some(warning)) = (entry, given, &call.if_missing) {
            self.vm.emit(Output::notice(warning));
            return self.supply(Datum::Null);
        }
        let text = self.vm.call_text(&call.name, &call.arguments);
        let mut random = self.vm.random_state();
        let answer = match (call.wanted, entry.map(|index| (index, &self.setup.host.functions[index].reply))) {
            _ if let Some(given) = given => given.clone(),
            (None, _) => {
                let Question { name, arguments, text, .. } = *self.question(&call, Type::VAR);
                self.vm.emit(Output::Call { name, arguments, text });
                Datum::Null
            }
            (Some(wanted), None | Some((_, Reply::Ask))) => {
                return Halt::Needs(Need::Call(self.question(&call, wanted)));
            }
            (_, Some((index, Reply::Each(values)))) => {
                values.get(self.vm.call_count(index) as usize).or(values.last()).cloned().unwrap_or(Datum::Null)
            }
            (_, Some((index, Reply::Eval { .. }))) => match self.eval(index, &call.arguments, &mut random) {
                Ok(answer) => answer,
                Err(error) => return Halt::Failed(Fault::new(error.brief())),
            },
        };
        let halt = self.supply(answer);
        // Only a call that went through moves the game's own state on.
        if halt == Halt::Paused {
            self.vm.set_random_state(random);
            if let Some(index) = entry {
                self.vm.set_call_count(index, self.vm.call_count(index).saturating_add(1));
            }
            self.called = Some(text);
        }
        halt
    }

    /// Runs an `eval` as a look. Its random draws alone are meant to last, so it hands them back.
    fn eval(&mut self, function: usize, arguments: &[Value], random: &mut u32) -> Result<Datum> {
        /// They nest on Rust's stack, and no stand-in for a game needs more.
        const MAX_NESTED: usize = 32;
        let entry = self.setup.host.functions[function].clone();
        let Reply::Eval { params, expression, span } = &entry.reply else { return Ok(Datum::Null) };
        let result = if self.answers.depth >= MAX_NESTED {
            Err(Error::script(format!("more than {MAX_NESTED} of these run inside one another")))
        } else {
            let arguments: Vec<_> =
                (0..params.len()).map(|at| arguments.get(at).copied().unwrap_or(Value::NULL)).collect();
            self.compile_eval(function, params, expression, &arguments).and_then(|(compiled, globals)| {
                let bound: Vec<_> = globals.iter().copied().zip(arguments).collect();
                self.answers.depth += 1;
                let answer = self.look_with(compiled, 0, &bound, &mut || false, |game, value| {
                    *random = game.vm.random_state();
                    game.vm.export(value)
                });
                self.answers.depth -= 1;
                answer
            })
        };
        if self.answers.depth > 0 {
            return result;
        }
        result.map_err(|error| {
            let message = format!("the `eval` of `{}` failed: {}", entry.name, error.message());
            self.setup.host.locate(Diagnostic::error(message), span.clone()).into()
        })
    }

    fn compile_eval(
        &mut self,
        function: usize,
        params: &[String],
        expression: &str,
        arguments: &[Value],
    ) -> Result<CompiledEval> {
        let ty = |&value: &Value| if value == Value::NULL { Type::VAR } else { self.vm.type_of(value) };
        let key = (function, arguments.iter().map(ty).collect::<Vec<_>>());
        if let Some(known) = self.answers.evals.get(&key) {
            return Ok(known.clone());
        }
        let alias = |(param, &ty): (&String, &Type)| {
            let name = format!("$({param} of eval {})", self.answers.evals.len());
            (param.clone(), Global { role: Role::Hidden, ..Global::new(name, ty) })
        };
        let aliases: Vec<_> = params.iter().zip(&key.1).map(alias).collect();
        let globals: Rc<[u32]> = aliases.iter().map(|(_, global)| self.vm.add_global(global.clone())).collect();
        let compiled = self.compile(expression, &Scope { pc: None, aliases: &aliases, wants_value: true })?;
        self.answers.evals.insert(key, (compiled, globals.clone()));
        Ok((compiled, globals))
    }
}
