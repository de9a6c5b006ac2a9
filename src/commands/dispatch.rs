//! Deciding what an input means: a command, an answer, or script.

use std::borrow::Cow;

use super::table::{COMMANDS, Definition, Takes};
use super::{Call, Console, Line, Repeated, Reply, changing, gdb_hints, moving, split_word};
use crate::compile::{Completeness, TokenClass};
use crate::debugger::{Listener, Reason};
use crate::source::{Error, Result, nearest};

impl Console {
    pub(super) fn dispatch(&mut self, input: &str, listener: &mut dyn Listener) -> Result<Reply> {
        match self.command_of(input) {
            _ if is_blank(input) => Ok(Reply::default()),
            Some((command, text)) => self.run_command(command, text, input, listener),
            None => self.run_script(input, listener),
        }
    }

    pub(super) fn completeness(&self, input: &str) -> Completeness {
        match self.command_of(input.trim()) {
            None if !is_blank(input.trim()) => self.debugger.game().language().completeness(input),
            _ => Completeness::Finished,
        }
    }

    /// Whether the input is script that goes on in the next line.
    pub fn is_unfinished(&self, input: &str) -> bool {
        self.completeness(input) == Completeness::Unfinished
    }

    /// Compiles the script among some inputs, as far as that can be done before any of them has run.
    pub(super) fn check_ahead(&mut self, inputs: &[&str]) -> Result<()> {
        let (trial, mut checked) = (self.debugger.begin_trial(), Ok(()));
        for input in inputs.iter().map(|input| input.trim()).filter(|input| !is_blank(input)) {
            match self.command_of(input) {
                Some((command, _)) if command.keeps_scope() => {}
                None if checked.is_ok() && !self.is_answer(input) && self.last_results(input).is_empty() => {
                    let compiled = self.debugger.compile_on_trial(&trial, input);
                    checked = compiled.map_err(|error| self.no_such_command(input).unwrap_or(error));
                }
                _ => break,
            }
        }
        self.debugger.end_trial(trial);
        checked
    }

    /// The command that an input starts with, and the rest. A command is always one line.
    pub(super) fn command_of<'a>(&self, input: &'a str) -> Option<(&'static Definition, &'a str)> {
        let (word, rest) = match split_word(input) {
            (word, rest)
                if let (Some((name @ ("p" | "print"), _)), false) = (word.split_once('/'), rest.is_empty()) =>
            {
                (name, &input[name.len()..])
            }
            split => split,
        };
        let command = Definition::named(word).filter(|_| !input.contains('\n'))?;
        // `save = 1` and `b + 2` are about a variable, where `b +2` is not.
        let operator = split_word(rest).0;
        let is_operation =
            rest.starts_with('=') || (!rest.is_empty() && operator.chars().all(|c| "+-*/%<>=!&|^".contains(c)));
        let may_be_script = self.startup.repl
            && word != command.name
            && (rest.is_empty() || rest.starts_with(['+', '-', '*', '[', '.']));
        (!((is_operation || may_be_script) && self.debugger.has_variable(word))).then_some((command, rest))
    }

    fn run_command(
        &mut self,
        command: &Definition,
        text: &str,
        input: &str,
        listener: &mut dyn Listener,
    ) -> Result<Reply> {
        let fits = match command.takes {
            Takes::Nothing => text.is_empty(),
            _ => !text.is_empty() || command.usage.starts_with('['),
        };
        let hint = (text.is_empty() && self.debugger.has_variable(input))
            .then(|| format!("`{input}` is the command `{}`; `print {input}` shows the variable", command.name));
        // A place or an event comes before any expression.
        let start = match command.takes {
            Takes::Expression => 0,
            Takes::Target | Takes::Event => text.find("if ").unwrap_or(text.len()),
            _ => text.len(),
        };
        let text = &format!("{}{}", &text[..start], self.with_last_result(&text[start..])?);
        let result = if fits { (command.run)(self, Call { text, listener }) } else { Err(command.misused()) };
        match result {
            Ok(mut reply) => {
                self.repeated =
                    command.repeats.then(|| Repeated::Typed(format!("{} {text}", command.name).trim_end().into()));
                if let Some(hint) = hint.filter(|_| !self.hidden.iter().any(|name| name == input)) {
                    reply.lines.insert(0, Line::note(hint + "."));
                    self.hidden.push(input.into());
                }
                Ok(reply)
            }
            // `next(1)` and `n + 1` only start like commands.
            Err(_) if !text.is_empty() && !input.starts_with("print") && self.debugger.classify(input).is_ok() => {
                self.run_script(input, listener)
            }
            Err(error) => Err(if hint.is_some() { error.maybe_help(hint) } else { error }),
        }
    }

    fn run_script(&mut self, input: &str, listener: &mut dyn Listener) -> Result<Reply> {
        if self.is_answer(input) {
            let Reason::Question(question) = &self.debugger.stop().reason else {
                return moving::choose(self, Call { text: input, listener });
            };
            // With options in view, a number may have been meant as a choice.
            let may_be_choice = input.parse().is_ok_and(|number| (1..=self.debugger.options().len()).contains(&number));
            let note = may_be_choice.then(|| format!("{input} was the answer of {}, and no choice.", question.text));
            return Ok(moving::answer(self, Call { text: input, listener })?.after_notes(Vec::from_iter(note)));
        }
        // Dialogue and commands may hold a `_` of their own. Only TorqueScript reads it as a value, and a useless one.
        let is_own = self.last_results(input).is_empty()
            || (self.debugger.classify(input).is_ok() && self.debugger.classify("_").is_err());
        let input = &if is_own { input.into() } else { self.with_last_result(input)? };
        let is_gdb_command = gdb_hints::for_command(input).is_some() && !self.debugger.has_variable(input);
        match self.no_such_command(input) {
            Some(error) if is_gdb_command || self.debugger.classify(input).is_err() => Err(error),
            // In TorqueScript any word is a text, and it may name an object.
            Some(error) if !input.contains(' ') && self.debugger.members(input, listener).is_empty() => {
                let mut reply = changing::script(self, input, listener)?;
                reply.lines.push(Line::hint(error.brief()));
                Ok(reply)
            }
            _ => changing::script(self, input, listener),
        }
    }

    /// Whether the input is a bare number at a menu, or a bare value for a function that is waiting.
    fn is_answer(&self, input: &str) -> bool {
        match self.debugger.stop().reason {
            Reason::Menu => input.parse::<usize>().is_ok(),
            Reason::Question(_) => {
                let unsigned = input.strip_prefix('-').unwrap_or(input);
                let is_literal = match &self.debugger.game().language().highlight(unsigned)[..] {
                    [token] if token.range == (0..unsigned.len()) => {
                        matches!(token.class, TokenClass::Number | TokenClass::Str)
                    }
                    _ => false,
                };
                is_literal || matches!(input, "true" | "false" | "null" | "nothing")
            }
            _ => false,
        }
    }

    /// The error for input that starts with a misspelled command, one of gdb's, or a stray `else`.
    fn no_such_command(&self, input: &str) -> Option<Error> {
        let word = split_word(input).0;
        if word == "else" {
            return Some(
                Error::script("this `else` has no `if`")
                    .help("an `if` that is finished runs at once: write `} else {` on one line"),
            );
        }
        let name = word.split_once('/').map_or(word, |(name, _)| name);
        let is_word = name.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        let is_operand = split_word(input).1.starts_with(|c: char| "=+*/<>".contains(c));
        if !is_word || self.debugger.has_variable(name) || (is_operand && gdb_hints::for_command(name).is_some()) {
            return None;
        }
        let near =
            || nearest(word, COMMANDS.iter().map(|command| command.name)).map(|near| format!("did you mean `{near}`?"));
        let help = gdb_hints::for_command(name).map(String::from).or_else(near)?;
        Some(Error::script(format!("there is no command `{word}`")).help(help))
    }

    /// Where a `_` stands for the last result: not in a string, a name or an assignment to it, and not if it is a
    /// variable.
    fn last_results(&self, code: &str) -> Vec<usize> {
        if !code.contains('_') || self.debugger.has_variable("_") {
            return Vec::new();
        }
        let tokens = self.debugger.game().language().highlight(code);
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        let stands_alone = |&at: &usize| {
            let (before, after) = (&code[..at], &code[at + 1..]);
            let is_set = after.trim_start().starts_with('=') && !after.trim_start().starts_with("==");
            let token = tokens.get(tokens.partition_point(|token| token.range.end <= at));
            !(before.ends_with(|c| is_name(c) || c == '.') || after.starts_with(is_name) || is_set)
                && token.is_none_or(|token| token.range.start > at)
        };
        code.match_indices('_').map(|(at, _)| at).filter(stands_alone).collect()
    }

    /// Replaces each `_` with the text of the last result, so that an edit or a condition means the same whenever it
    /// runs again.
    fn with_last_result<'a>(&self, code: &'a str) -> Result<Cow<'a, str>> {
        let places = self.last_results(code);
        if places.is_empty() {
            return Ok(code.into());
        }
        let last = self
            .debugger
            .last_result()
            .ok_or_else(|| Error::script("`_` is the last result, and there is none yet"))?;
        let starts = [0].into_iter().chain(places.iter().map(|at| at + 1));
        let parts: Vec<_> =
            starts.zip(places.iter().copied().chain([code.len()])).map(|(start, end)| &code[start..end]).collect();
        Ok(parts.join(last).into())
    }
}

fn is_blank(input: &str) -> bool {
    input.is_empty() || input.starts_with("# ")
}
