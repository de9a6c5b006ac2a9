//! Turns calls into code: `say`, `wait`, and the game's functions.

use super::Lowering;
use crate::bytecode::{Arg, Opcode, Type};
use crate::compile::{GameFunction, GameInfo};
use crate::lang::npc::format::{Format, Style};
use crate::lang::npc::library::{SAY, WAIT};
use crate::lang::npc::tree::{Expression, Form, MAIN};
use crate::lang::syntax::Token;
use crate::source::{Problem, Span};

/// The host file's entry for a function, in whatever letter case.
pub fn game_function<'g>(game: &'g GameInfo, name: &str) -> Option<&'g GameFunction> {
    game.functions.iter().find(|function| function.name.eq_ignore_ascii_case(name))
}

impl<'a> Lowering<'a> {
    /// `wanted` is None if the caller will discard the result.
    pub fn call(&mut self, name: Token<'a>, arguments: &[Expression<'a>], span: Span, wanted: Option<Type>) -> Arg {
        let result = match name.text.to_ascii_lowercase().as_str() {
            SAY => self.say(arguments, span),
            WAIT => self.wait(arguments, span, wanted),
            MAIN => Err(Problem::error(span, "`main()` cannot be called").help("to start over, `goto` a label")),
            _ => {
                self.game_calls.entry(name.text).or_insert(name.span);
                for argument in arguments {
                    self.pass(argument, Type::VAR, span);
                }
                self.builder.at(span);
                Ok(self.builder.call(Opcode::CallGame, name.text, arguments.len(), wanted.unwrap_or(Type::VAR)))
            }
        };
        self.problems.keep(result).unwrap_or(Arg::int(0))
    }

    pub fn warn_of_near_misses(&mut self, game: &GameInfo) {
        for (name, &span) in self.game_calls.iter().filter(|(name, _)| game_function(game, name).is_none()) {
            game.near_miss(name, span, [SAY, WAIT]).into_iter().for_each(|warning| self.problems.add(warning));
        }
    }

    /// Pushes an argument of the call at `span`, and gives its type.
    fn pass(&mut self, argument: &Expression<'a>, wanted: Type, span: Span) -> Type {
        let value = self.value(argument, wanted);
        self.builder.at(span);
        self.builder.push(value).ty()
    }

    fn say(&mut self, arguments: &[Expression<'a>], span: Span) -> Result<Arg, Problem> {
        let no_format = |span| {
            Problem::error(span, "`say` takes a string first").help("to show a number, write `say(\"%d\", number)`")
        };
        let (format, values) = arguments.split_first().ok_or_else(|| no_format(span))?;
        if self.pass(format, Type::STR, span) == Type::INT {
            return Err(no_format(format.span));
        }
        let styles = self.styles(format, values.len());
        for (index, value) in values.iter().enumerate() {
            let is_number = styles.get(index).is_some_and(|&style| style != Style::Text);
            if self.pass(value, if is_number { Type::INT } else { Type::VAR }, span) == Type::STR && is_number {
                let problem = Problem::error(value.span, "the format wants a whole number here, not a string");
                self.problems.add(problem.help("`%s` shows a string"));
            }
        }
        Ok(self.builder.call(Opcode::CallBuiltin, SAY, arguments.len(), Type::INT))
    }

    /// Checks a literal format, and gives its conversions. One from the game is checked as it runs.
    fn styles(&mut self, format: &Expression, arguments: usize) -> Vec<Style> {
        let Form::Text(text) = &format.form else { return Vec::new() };
        let parsed = Format::parse(text, arguments)
            .map_err(|fault| Problem::error(format.span, fault.message()).maybe_help(fault.advice().map(String::from)));
        self.problems.keep(parsed).iter().flat_map(Format::fields).map(|field| field.style).collect()
    }

    fn wait(&mut self, arguments: &[Expression<'a>], span: Span, wanted: Option<Type>) -> Result<Arg, Problem> {
        let [event] = arguments else {
            return Err(Problem::error(span, "`wait` takes one event number").help("`wait(0)` shows the options"));
        };
        let event = self.int(event);
        self.builder.at(span);
        let menu = |this: &mut Self| this.builder.compute(Opcode::Menu, Type::INT, []);
        let game = |this: &mut Self, event| {
            this.builder.push(event);
            this.builder.call(Opcode::CallGame, WAIT, 1, wanted.unwrap_or(Type::VAR))
        };
        if event.place().is_none() {
            return Ok(if event == Arg::int(0) { menu(self) } else { game(self, event) });
        }
        // Whether the event is 0, the menu, is only known at run time.
        let (event, other, end) = (self.builder.unstack(event), self.builder.label(), self.builder.label());
        let settle = |this: &mut Self, result| match wanted {
            Some(_) => result,
            None => {
                this.builder.discard(result);
                Arg::NONE
            }
        };
        self.builder.jump_if(event, true, other);
        let pick = menu(self);
        settle(self, pick);
        self.builder.jump(end);
        self.builder.bind(other);
        let answer = game(self, event);
        let result = settle(self, answer);
        self.builder.bind(end);
        Ok(result)
    }
}
