//! Running the host file's own code: the `eval` of a function, and the `do` of a function or a command.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::file::{Handler, Quoted};
use super::{Compiled, Entry, Game, Halt, HostFile, Scope};
use crate::bytecode::{Global, Role, Type};
use crate::source::{Diagnostic, Error, Result, did_you_mean, plural};
use crate::vm::{Datum, Fault, Value};

/// Compiled code, with the globals that stand for its arguments.
type Bound = (Compiled, Rc<[u32]>);

pub(super) struct Effects {
    /// The commands that have a `do`.
    commands: FxHashMap<String, Rc<Handler>>,
    /// Each piece of code by its place in the file, compiled for the types of its arguments.
    compiled: FxHashMap<(usize, Vec<Type>), Bound>,
    /// How many pieces are running inside one another.
    depth: usize,
}

impl Effects {
    pub fn new(host: &HostFile) -> Self {
        let acting = host.commands.iter().filter(|command| !command.effects.is_empty());
        let commands = acting.map(|command| (command.name.clone(), command.clone())).collect();
        Self { commands, compiled: FxHashMap::default(), depth: 0 }
    }

    pub fn command_names(&self) -> impl Iterator<Item = String> {
        self.commands.keys().cloned()
    }
}

impl Game {
    /// The entry of a command that has a `do`, and the words after its name.
    pub fn acting_command(&self, text: &str) -> Option<(Rc<Handler>, Vec<Datum>)> {
        let (name, rest) = text.trim_start().split_once(char::is_whitespace).unwrap_or((text.trim_start(), ""));
        Some((self.effects.commands.get(name)?.clone(), words_of(rest)))
    }

    pub(super) fn serve_command(&mut self, text: &str) -> Halt {
        let Some((command, words)) = self.acting_command(text) else { return self.supply(Datum::Null) };
        let name = &command.name;
        if let Some((param, _)) = command.params.iter().skip(words.len()).find(|(_, default)| default.is_none()) {
            let fault = Fault::new(format!("`{name}` has {}, and none for `{param}`", plural(words.len(), "word")));
            return Halt::Failed(
                fault.help(format!("add it, or give `{param}` a value under `defaults` in the host file")),
            );
        }
        let done = self.atomically(|game| {
            let words = words.iter().take(command.params.len()).map(|word| game.vm.adopt(word, Type::VAR));
            let arguments = words.collect::<Result<Vec<_>, _>>()?;
            game.run_effects(&command, &arguments)
        });
        match done {
            Ok(((), said)) => self.supply_then_show(Datum::Null, said),
            Err(error) => failed(error),
        }
    }

    /// Does some work in a transaction that is kept only if it succeeds. Also gives the outputs of that work.
    pub(super) fn atomically<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Vec<Entry>)> {
        let (shown, transaction) = (std::mem::take(&mut self.outputs), self.vm.begin_transaction(0));
        let result = work(self);
        self.vm.end_transaction(transaction, result.is_ok());
        let said = std::mem::replace(&mut self.outputs, shown);
        Ok((result?, said))
    }

    /// Supplies a value, and then shows what the host file's code `said`, so that it follows the call or the command.
    pub(super) fn supply_then_show(&mut self, value: Datum, said: Vec<Entry>) -> Halt {
        let halt = self.supply(value);
        self.outputs.extend(said.into_iter().map(|entry| Entry { time: self.vm.time(), ..entry }));
        halt
    }

    /// To be called within [`Game::atomically`].
    pub(super) fn run_effects(&mut self, handler: &Handler, arguments: &[Value]) -> Result<()> {
        handler.effects.iter().try_for_each(|effect| {
            self.with_code(handler, effect, "do", arguments, |game, code, bound| {
                // The arguments' globals are restored, so that states do not differ by what was last passed.
                let before: Vec<_> = bound.iter().map(|&(at, _)| (at, game.vm.globals()[at as usize])).collect();
                bound.iter().for_each(|&(global, value)| game.vm.set_global(global, value));
                game.edit(code, 0, &mut || false)?;
                before.into_iter().for_each(|(global, value)| game.vm.set_global(global, value));
                Ok(())
            })
        })
    }

    /// Runs an `eval` and undoes it, but notes the generator's state after it in `random`.
    pub(super) fn eval(
        &mut self,
        handler: &Handler,
        expression: &Quoted,
        arguments: &[Value],
        random: &mut Option<u32>,
    ) -> Result<Datum> {
        self.with_code(handler, expression, "eval", arguments, |game, code, bound| {
            game.evaluate_with(code, 0, bound, &mut || false, |game, value| {
                *random = Some(game.vm.random_state());
                game.vm.export(value)
            })
        })
    }

    /// Compiles the value of a `key` for these arguments, and has it run. An error points into the host file.
    fn with_code<T>(
        &mut self,
        handler: &Handler,
        code: &Quoted,
        key: &str,
        given: &[Value],
        run: impl FnOnce(&mut Self, Compiled, &[(u32, Value)]) -> Result<T>,
    ) -> Result<T> {
        /// Pieces of the host file's code nest on Rust's stack, and no stand-in for a game needs more.
        const MAX_NESTED: usize = 32;
        self.effects.depth += 1;
        let result = (|| {
            if self.effects.depth > MAX_NESTED {
                return Err(Error::script(format!("more than {MAX_NESTED} of these run inside one another")));
            }
            let argument = |(at, (_, default)): (usize, &(String, Option<Datum>))| match (given.get(at), default) {
                (None, Some(default)) => self.vm.lasting(default, Type::VAR),
                (given, _) => Ok(given.copied().unwrap_or(Value::NULL)),
            };
            let arguments = handler.params.iter().enumerate().map(argument).collect::<Result<Vec<_>, _>>()?;
            let ty = |&value: &Value| if value == Value::NULL { Type::VAR } else { self.vm.type_of(value) };
            let types = arguments.iter().map(ty).collect();
            let (compiled, globals) = self.compile_for(handler, code, key == "eval", types)?;
            run(self, compiled, &globals.iter().copied().zip(arguments).collect::<Vec<_>>())
        })();
        self.effects.depth -= 1;
        if self.effects.depth > 0 {
            return result;
        }
        result.map_err(|error| {
            let message = format!("the `{key}` of `{}` failed: {}", handler.name, error.message());
            let help = error.diagnostics.into_iter().find_map(|fault| fault.help);
            self.setup.host.locate(Diagnostic { help, ..Diagnostic::error(message) }, &code.span).into()
        })
    }

    /// `types` has one for each parameter.
    pub fn compile_for(
        &mut self,
        handler: &Handler,
        code: &Quoted,
        wants_value: bool,
        types: Vec<Type>,
    ) -> Result<Bound> {
        let key = (code.span.start, types);
        if let Some(known) = self.effects.compiled.get(&key) {
            return Ok(known.clone());
        }
        let alias = |((param, _), &ty): (&(String, _), &Type)| {
            let name = format!("$({param} of code {} as {ty:?})", code.span.start);
            (param.clone(), Global { role: Role::Hidden, ..Global::new(name, ty) })
        };
        let aliases: Vec<_> = handler.params.iter().zip(&key.1).map(alias).collect();
        let globals: Rc<[u32]> = aliases.iter().map(|(_, global)| self.vm.add_global(global.clone())).collect();
        let compiled =
            self.compile(&code.text, &Scope { pc: None, aliases: &aliases, wants_value }).map_err(|error| {
                let head = code.text.trim_start().split('(').next().unwrap_or_default();
                error.maybe_help(did_you_mean(head, self.table_names()).filter(|_| self.table_named(head).is_none()))
            })?;
        self.effects.compiled.insert(key, (compiled, globals.clone()));
        Ok((compiled, globals))
    }
}

/// The fault is shown at the script's line, so its place in the host file goes into its message.
pub(super) fn failed(error: Error) -> Halt {
    let fault = Fault::new(error.brief());
    Halt::Failed(error.diagnostics.into_iter().find_map(|each| each.help).into_iter().fold(fault, Fault::help))
}

/// Splits at spaces outside quotes, as Yarn Spinner for Unity does. A word in quotes stays text.
pub(super) fn words_of(text: &str) -> Vec<Datum> {
    let (mut words, mut characters) = (Vec::new(), text.chars().peekable());
    while let Some(first) = characters.find(|c| !c.is_whitespace()) {
        let (mut word, mut is_open, mut is_text, mut next) = (String::new(), false, false, Some(first));
        while let Some(character) = next.filter(|c| is_open || !c.is_whitespace()) {
            match character {
                '"' => (is_open, is_text) = (!is_open, true),
                '\\' if is_open => word.push(characters.next_if(|c| "\\\"".contains(*c)).unwrap_or('\\')),
                _ => word.push(character),
            }
            next = characters.next();
        }
        words.push(plain_value(&word).filter(|_| !is_text).unwrap_or(Datum::Text(word)));
    }
    words
}

/// A number or a truth, if the word reads as one.
pub(super) fn plain_value(word: &str) -> Option<Datum> {
    // `007` is a name, which would lose its zeros.
    let is_padded = matches!(word.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let is_decimal = !is_padded && word.chars().all(|c| c.is_ascii_digit() || "+-.".contains(c));
    let number = || word.parse().map(Datum::Int).ok().or(word.parse().map(Datum::Float).ok());
    if is_decimal { number() } else { word.to_ascii_lowercase().parse().map(Datum::Bool).ok() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_parted_into_numbers_truths_and_texts() {
        let words = words_of(r#" arrow  20 -1.5 True "7" "old \"rusty\" key" 007 nan 1e3 - "" a\b"#);
        let texts = ["7", "old \"rusty\" key", "007", "nan", "1e3", "-", "", "a\\b"].map(Datum::from);
        assert_eq!(words, [&["arrow".into(), 20.into(), (-1.5).into(), true.into()], &texts[..]].concat());
    }
}
