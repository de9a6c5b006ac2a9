//! Variables as the outside names and sets them.

use super::effects::plain_value;
use super::{Game, Input, Scope};
use crate::bytecode::{Global, Role, RoutineKind, Scalar, Shape, Type};
use crate::source::{Error, Result, did_you_mean, plural, shorten};
use crate::vm::{Datum, Fault, Value, VmResult};

impl Game {
    /// The global that the outside world means by a name, with or without a `$`.
    pub fn variable(&self, name: &str) -> Option<u32> {
        let image = self.vm.image();
        let other = || name.strip_prefix('$').map_or_else(|| format!("${name}"), String::from);
        image.global(name).or_else(|| image.global(&other()))
    }

    /// What the prompt calls a global, if it can name it.
    pub fn prompt_name(&self, index: u32) -> Option<String> {
        let global = &self.vm.image().globals[index as usize];
        if global.role == Role::Hidden { self.language().once_name(global) } else { Some(global.name.clone()) }
    }

    /// As [`Game::variable`], for all that the prompt can name. An entry of a table is added if it is new.
    pub fn target(&mut self, name: &str) -> VmResult<Option<u32>> {
        let mut flags = (0..).zip(&self.vm.image().globals).filter(|(_, global)| global.role == Role::Hidden);
        let mut flag = || flags.find(|(_, global)| self.language().once_name(global).as_deref() == Some(name));
        match self.entry_named(name) {
            Some((table, key)) => self.entry(table, &key).map(Some),
            None => Ok(self.variable(name).or_else(|| flag().map(|(index, _)| index))),
        }
    }

    /// Gives a global a value from outside. One that the program has not named yet is added.
    pub(super) fn set_variable(&mut self, name: &str, value: &Datum) -> VmResult<u32> {
        let spelled = self.language().loader().map_or(name.into(), |loader| loader.global_name(name));
        let index = self.target(name)?.unwrap_or_else(|| self.vm.name_global(&spelled));
        self.set_global(index, value).map(|()| index)
    }

    pub(super) fn set_global(&mut self, index: u32, value: &Datum) -> VmResult<()> {
        let case = self.case_named(index, value)?;
        let (global, value) = (&self.vm.image().globals[index as usize], case.as_ref().unwrap_or(value));
        if global.role == Role::Constant {
            return Err(Fault::new("it is a constant"));
        }
        let value = self.vm.adopt_own(value, global.ty)?;
        self.vm.set_global(index, value);
        Ok(())
    }

    /// No script can change the length of a fixed array, so neither does a save or a route.
    pub(super) fn check_length(&self, index: u32, value: &Datum) -> VmResult<()> {
        let held = self.vm.items(self.vm.globals()[index as usize]).len();
        match (self.vm.image().globals[index as usize].ty.shape, value) {
            (Shape::Fixed, Datum::List(items)) if held > 0 && items.len() != held => {
                Err(Fault::new(format!("it has {}, not {}", plural(held, "element"), items.len())))
            }
            _ => Ok(()),
        }
    }

    /// Whether code that is loaded later may have a variable that is not there yet.
    fn may_gain(&self, name: &str) -> bool {
        self.language().loads_code()
            && name.trim_start_matches('$').chars().all(|c| c.is_alphanumeric() || "_:".contains(c))
    }

    /// The input of a write by the game, if the variable exists and the value fits.
    pub fn set_input(&mut self, name: &str, value: Datum) -> Result<Input> {
        let value = match self.target(name)? {
            Some(global) => self.as_case(global, value)?,
            None if self.may_gain(name) => value,
            None => return Err(self.no_such_variable(name)),
        };
        let transaction = self.vm.begin_transaction(0);
        let fits = self.variable(name).map_or(Ok(()), |global| self.check_length(global, &value));
        let tried = fits.and_then(|()| self.set_variable(name, &value));
        self.vm.end_transaction(transaction, false);
        tried.map_err(|fault| Error::script(format!("cannot set `{name}`: {}", fault.message())))?;
        Ok(Input::Set { name: name.into(), value })
    }

    /// The value of the case that a text names. A game may keep any other value that fits the variable.
    fn case_named(&mut self, global: u32, value: &Datum) -> VmResult<Option<Datum>> {
        let Global { type_name, ty, .. } = &self.vm.image().globals[global as usize];
        let Datum::Text(text) = value else { return Ok(None) };
        if type_name.is_empty() || type_name == self.language().semantics().scalar_name(Scalar::Str) {
            return Ok(None);
        }
        let must_be_case = *ty != Type::STR || text.starts_with(&format!("{type_name}."));
        match self.as_case(global, value.clone()) {
            Err(error) if must_be_case => Err(Fault::new(error.brief())),
            case => Ok(case.ok()),
        }
    }

    /// The names and the values of a variable's enum, if it has one.
    pub fn cases_of(&self, global: u32) -> Vec<(String, Datum)> {
        let type_name = &self.vm.image().globals[global as usize].type_name;
        let words = if type_name.is_empty() { Vec::new() } else { self.language().vocabulary(self.vm.image()) };
        let case = |word: &String| {
            let held = self.vm.export(self.vm.globals()[self.vm.image().global(word)? as usize]);
            Some((word.strip_prefix(type_name)?.strip_prefix('.')?.to_string(), held))
        };
        words.iter().filter_map(case).collect()
    }

    /// A variable of an enum takes only a case: by its value, or by its name.
    fn as_case(&mut self, global: u32, value: Datum) -> Result<Datum> {
        let Global { name, type_name, .. } = self.vm.image().globals[global as usize].clone();
        let cases = self.cases_of(global);
        let by_value = cases
            .iter()
            .find(|(_, held)| *held == value || held.number().is_some_and(|held| Some(held) == value.number()));
        let by_name = || {
            let Datum::Text(text) = &value else { return None };
            let bare = text.strip_prefix(&format!("{type_name}.")).unwrap_or(text.trim_start_matches('.'));
            cases.iter().find(|(case, _)| case == bare)
        };
        match by_value.or_else(by_name) {
            Some((_, held)) => Ok(held.clone()),
            None if cases.is_empty() => Ok(value),
            None => {
                let names: Vec<_> = cases.iter().take(20).map(|(case, _)| format!("{type_name}.{case}")).collect();
                Err(Error::script(format!("`{name}` takes a case of {type_name}"))
                    .help(format!("it has {}", names.join(", "))))
            }
        }
    }

    fn no_such_variable(&self, name: &str) -> Error {
        let image = self.vm.image();
        if image.routine_named(name).is_some_and(|found| image.routine(found).kind == RoutineKind::Computed) {
            return Error::script(format!("`{name}` is a smart variable")).help("set what it is worked out from");
        }
        if let Some((function, _)) =
            name.split_once('(').filter(|(head, _)| image.function(head).is_some_and(|at| image.builtin(at).is_none()))
        {
            let help = format!("a route answers its next call, whatever the arguments, with `{function}=VALUE`");
            return Error::script(format!("`{function}` is a function, and no table")).help(help);
        }
        let names = || image.globals.iter().filter(|global| global.role != Role::Hidden).map(|global| &*global.name);
        let near = did_you_mean(name, names()).or_else(|| did_you_mean(name.trim_start_matches('$'), names()));
        Error::script(format!("the program has no variable `{}` that can be set", shorten(name, 80))).maybe_help(near)
    }

    /// A value as JSON or the script's language spells it. A shell may have taken the quotes off a text.
    pub fn read_value(&mut self, text: &str) -> Result<Datum> {
        if let Some(value) = serde_json::from_str(text).ok().or_else(|| plain_value(text)) {
            return Ok(value);
        }
        // Which enum `.None` belongs to may depend on the variable.
        let is_words =
            text.strip_prefix('.').unwrap_or(text).chars().all(|c| c.is_alphanumeric() || " _-'".contains(c));
        match self.compile(text, &Scope::VALUE) {
            Ok(code) => self.evaluate(code, 0, &mut || false, |game, value| game.vm.export(value)),
            Err(_) if is_words => Ok(text.into()),
            Err(error) => Err(error),
        }
    }

    /// The writes that lead from some earlier globals to the present ones, as far as the prompt can name those.
    pub fn changes_since(&self, before: &[Value]) -> Vec<Input> {
        let now = self.vm.globals().iter().zip(&self.vm.image().blanks).enumerate();
        let changed = now.filter(|&(at, (new, blank))| new != before.get(at).unwrap_or(blank));
        let set = |(at, (&new, _))| Some(Input::Set { name: self.prompt_name(at as u32)?, value: self.vm.export(new) });
        changed.filter_map(set).collect()
    }
}
