//! Answering the script's calls of its game.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::effects::failed;
use super::file::{HostFunction, Reply};
use super::{Asks, Game, Halt, HostFile, Need, Question};
use crate::bytecode::{Scalar, Type};
use crate::source::{Result, did_you_mean, printable_json};
use crate::vm::{Datum, Fault, GameCall, Output, json_quote};

pub(super) struct FunctionIndex {
    folds: bool,
    /// Indexes into the host file's functions.
    by_name: FxHashMap<String, usize>,
}

impl FunctionIndex {
    pub fn new(host: &HostFile, folds: bool) -> Self {
        let mut function_index = Self { folds, by_name: FxHashMap::default() };
        for (index, function) in host.functions.iter().enumerate() {
            function_index.by_name.insert(function_index.key(&function.handler.name), index);
        }
        function_index
    }

    fn key(&self, name: &str) -> String {
        if self.folds { name.to_ascii_lowercase() } else { name.into() }
    }
}

impl Game {
    /// The host file's entry for a function, with its index.
    pub fn hosted(&self, name: &str) -> Option<(usize, &Rc<HostFunction>)> {
        self.function_index
            .by_name
            .get(&self.function_index.key(name))
            .map(|&index| (index, &self.setup.host.functions[index]))
    }

    /// Whether the host file wants this question put to the user, and does not merely lack the function.
    pub fn is_meant_to_ask(&self, question: &Question) -> bool {
        self.hosted(&question.name).is_some()
    }

    /// Whether the host file has an answer, so that only a route could have asked.
    pub fn answers_itself(&self, question: &Question) -> bool {
        self.hosted(&question.name).is_some_and(|(_, function)| !matches!(function.reply, Reply::Ask))
    }

    /// What a function may return, if the host file leaves that open.
    pub fn open_answers(&self, name: &str) -> &[Datum] {
        match self.hosted(name).map(|(_, function)| &function.reply) {
            Some(Reply::Any(values)) => values,
            _ => &[],
        }
    }

    /// A key that is the same for all spellings of a function's name.
    pub fn function_key(&self, name: &str) -> String {
        self.function_index.key(name)
    }

    /// The error for a question when there is no user to ask.
    pub fn unanswered(&self, question: &Question) -> Fault {
        let (key, example) = (toml_key(&question.name), question.example());
        let listed = self.setup.host.functions.iter().map(|function| function.handler.name.as_str());
        let near = did_you_mean(&question.name, listed).map_or(String::new(), |near| format!("{near} If not, "));
        Fault::new(format!("the script needs the game's answer to `{}`", question.text))
            .help(format!("{near}put this in a file, and pass it with --host:\n[functions.{key}]\nreturns = {example}"))
    }

    pub(super) fn serve_call(&mut self, call: GameCall, asks: &Asks, given: Option<&Datum>) -> Halt {
        let entry = self.hosted(&call.name).map(|(index, function)| (index, function.clone()));
        if let Some(wanted) = call.wanted.filter(|_| self.is_asked(asks, &call.name)) {
            return Halt::Needs(Need::Call(self.question(&call.name, &call.arguments, wanted)));
        }
        if let (None, None, Some(missing)) = (&entry, given, &call.if_missing) {
            let Some(counter) = missing.counted_as.as_ref().and_then(|name| self.miss_counter(name)) else {
                self.vm.emit(Output::notice(&missing.warning));
                return self.supply(Datum::Null);
            };
            let text = self.vm.call_text(&call.name, &call.arguments);
            self.vm.set_call_count(counter, self.vm.call_count(counter).saturating_add(1));
            let halt = self.supply(Datum::Null);
            self.called = Some(text);
            return halt;
        }
        let reply = entry.as_ref().map_or(&Reply::Ask, |(_, function)| &function.reply);
        if let (Some(wanted), None, Reply::Ask) = (call.wanted, given, reply) {
            return Halt::Needs(Need::Call(self.question(&call.name, &call.arguments, wanted)));
        }
        let (text, mut random) = (self.vm.call_text(&call.name, &call.arguments), None);
        let is_shown = call.wanted.is_none() && !matches!(reply, Reply::Store(_));
        let shown = is_shown.then(|| self.question(&call.name, &call.arguments, Type::VAR));
        let mut answer = |game: &mut Self| match (given, &entry) {
            (Some(given), _) => Ok(given.clone()),
            (_, Some((index, function))) if !is_shown => game.reply(*index, function, &call, &mut random),
            _ => Ok(Datum::Null),
        };
        let answered = match entry.as_ref().filter(|(_, function)| !function.handler.effects.is_empty()) {
            // An answer that does not fit must leave the effects undone, since the call will come again.
            Some((_, function)) => self.atomically(|game| {
                game.run_effects(&function.handler, &call.arguments)?;
                let answer = answer(game)?;
                call.wanted.map(|wanted| game.check_answer(&call.name, &answer, wanted)).transpose()?;
                Ok(answer)
            }),
            None => answer(self).map(|answer| (answer, Vec::new())),
        };
        let (answer, said) = match answered {
            Ok(answered) => answered,
            Err(error) => return failed(error),
        };
        if let Some(Question { name, arguments, text, .. }) = shown.map(|question| *question) {
            self.vm.emit(Output::Call { name, arguments, text });
        }
        let halt = self.supply_then_show(answer, said);
        // Only a call that went through moves the game's own state on.
        if halt == Halt::Paused {
            random.into_iter().for_each(|random| self.vm.set_random_state(random));
            if let Some((index, _)) = entry {
                self.vm.set_call_count(index, self.vm.call_count(index).saturating_add(1));
            }
            self.called = Some(text);
        }
        halt
    }

    /// The host file's answer. An `eval` is undone, but its draws must last, so it leaves the generator's state in
    /// `random`.
    fn reply(
        &mut self,
        index: usize,
        function: &HostFunction,
        call: &GameCall,
        random: &mut Option<u32>,
    ) -> Result<Datum> {
        Ok(match &function.reply {
            Reply::Each(values) => values[(self.vm.call_count(index) as usize).min(values.len() - 1)].clone(),
            Reply::Any(values) => values[0].clone(),
            Reply::Eval(expression) => self.eval(&function.handler, expression, &call.arguments, random)?,
            Reply::Ask => Datum::Null,
            &Reply::Entry(table) => self.read_entry(table, &call.arguments)?,
            &Reply::Store(table) => self.store_entry(table, &call.arguments).map(|()| Datum::Null)?,
        })
    }
}

impl Question {
    /// An answer that would fit.
    pub(super) fn example(&self) -> &'static str {
        match self.wanted.scalar {
            Scalar::Str => "\"text\"",
            Scalar::Bool => "true",
            _ => "1",
        }
    }
}

pub(super) fn toml_key(name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_plain { name.into() } else { toml_text(name) }
}

pub(super) fn toml_text(text: &str) -> String {
    printable_json(&json_quote(text)).into()
}
