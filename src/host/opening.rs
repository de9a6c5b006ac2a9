//! What a run is given before its first instruction: the host file's values, a save, `--set`, and a route's first
//! steps.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::save::Save;
use super::step::{EATEN, split_assignment};
use super::{Game, Input, Need, Scope, Setup, Step};
use crate::compile::SnippetKind;
use crate::source::{Diagnostic, Error, Result, SourceFile, shorten};
use crate::vm::Location;

/// Each part wins over those before it.
#[derive(Clone, Default)]
pub struct Opening {
    pub save: Option<Rc<SourceFile>>,
    /// Assignments, as the prompt's `set` takes them.
    pub sets: Vec<String>,
    /// See [`super::Route::take_opening`].
    pub steps: Vec<Step>,
}

/// What gave a variable its first value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Giver {
    HostFile,
    Save,
    Set,
    Route,
}

impl Setup {
    /// The variables that are given a value, and so need none from their declarations.
    pub(super) fn given_names<'a>(&'a self, save: Option<&'a Save>) -> impl Iterator<Item = &'a str> {
        let Opening { sets, steps, .. } = &self.opening;
        let routed =
            steps.iter().filter_map(|step| if let Step::Set { target, .. } = step { Some(&**target) } else { None });
        let named = sets.iter().filter_map(|set| Some(split_assignment(set)?.0)).chain(routed);
        let named = named.chain(save.into_iter().flat_map(Save::names)).map(|name| name.trim_start_matches('$'));
        named.chain(self.host.variables.iter().map(|variable| &*variable.name.text))
    }
}

impl Game {
    /// Applies the host file's values and the opening. Gives warnings and notes.
    pub(super) fn open(&mut self, save: Option<&Save>) -> Result<Vec<Diagnostic>> {
        self.take_host_values()?;
        let mut notes = [self.check_game()?, self.missed_commands()].concat();
        notes.extend(save.map(|save| self.load_save(save)).transpose()?.into_iter().flatten());
        let (Opening { sets, steps, .. }, unset) = (self.setup.opening.clone(), self.awaiting_initialisers(save));
        for set in &sets {
            self.avoiding(&unset, |game| game.take_set(set)).map_err(|mut error| {
                error.diagnostics.iter_mut().take(1).for_each(|fault| {
                    (fault.message, fault.place) = (format!("--set {}: {}", shorten(set, 60), fault.message), None);
                });
                error
            })?;
        }
        for (used, step) in steps.iter().enumerate() {
            let input = self
                .avoiding(&unset, |game| step.input(game, &Need::Start))
                .map_err(|error| step.misfit(used, error))?;
            self.take_input(&input, Giver::Route)?;
        }
        Ok(notes)
    }

    /// The globals that get their first values from code, which has not run yet.
    fn awaiting_initialisers(&self, save: Option<&Save>) -> FxHashSet<u32> {
        let (image, given) = (self.vm.image(), self.setup.given_names(save).collect::<FxHashSet<_>>());
        let all = image
            .units
            .iter()
            .flat_map(|own| own.unit.initialisers.iter().map(|each| own.globals[each.global as usize]));
        all.filter(|&global| !given.contains(&*image.globals[global as usize].name)).collect()
    }

    /// Fails if the work touches an `unset` global: it would read no value, or write one that the initialiser replaces.
    fn avoiding<T>(&mut self, unset: &FxHashSet<u32>, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.vm.trace_accesses();
        let done = work(self);
        let touched = self.vm.take_accesses().into_iter().find_map(|access| match access.location {
            Location::Global(global) if unset.contains(&global) => Some(&self.vm.image().globals[global as usize].name),
            _ => None,
        });
        let Some(name) = touched else { return done };
        let error = Error::script(format!("`{name}` gets its first value only as the script runs"));
        Err(error.help(format!("give all of `{name}` a value first, or use `set` in the debugger")))
    }

    fn take_host_values(&mut self) -> Result<()> {
        let host = self.setup.host.clone();
        let entries = host
            .tables
            .iter()
            .enumerate()
            .flat_map(|(at, table)| table.entries.iter().map(move |each| (Some(at), each)));
        for (table, variable) in host.variables.iter().map(|variable| (None, variable)).chain(entries) {
            let (name, value) = (&variable.name.text, &variable.value);
            let set = match table {
                Some(table) => self.entry(table, name).and_then(|index| self.set_global(index, value).map(|()| index)),
                None => self.set_variable(name, value),
            };
            let cannot =
                |why: &str| host.locate(Diagnostic::error(format!("cannot set `{name}`: {why}")), &variable.span);
            self.givers.insert(set.map_err(|fault| cannot(fault.message()))?, Giver::HostFile);
        }
        Ok(())
    }

    /// A variable must exist, so that a slip in its name is found. Anything else is left to the language.
    fn take_set(&mut self, text: &str) -> Result<()> {
        let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "$_:".contains(c));
        if text.trim_start().starts_with('=') {
            return Err(Error::script("it has no name").help(EATEN));
        } else if let Some((target, value)) = split_assignment(text)
            && (is_name(target) || self.target(target)?.is_some())
        {
            let value = if value.is_empty() { value.into() } else { self.read_value(value)? };
            return self.set_input(target, value).and_then(|input| self.take_input(&input, Giver::Set));
        }
        let (code, before) =
            (self.compile(text, &Scope { wants_value: false, ..Scope::VALUE })?, self.vm.globals().to_vec());
        if code.kind != SnippetKind::Assignment {
            return Err(Error::script("that is no assignment").help("write --set '$name=VALUE'"));
        }
        let input = Input::Edit { text: text.into(), thread: None, frame: 0, code: Some(code) };
        self.take_input(&input, Giver::Set)?;
        let changed =
            (0..).zip(self.vm.globals()).filter(|&(at, new)| before.get(at as usize).is_some_and(|old| old != new));
        self.givers.extend(changed.map(|(global, _)| (global, Giver::Set)));
        Ok(())
    }

    fn take_input(&mut self, input: &Input, giver: Giver) -> Result<()> {
        self.apply(input, &mut || false)?;
        if let Input::Set { name, .. } = input
            && let Some(global) = self.target(name)?
        {
            self.givers.insert(global, giver);
        }
        self.first_writes.extend(Some(input.clone()).filter(|input| !matches!(input, Input::Start { .. })));
        Ok(())
    }

    pub fn giver_of(&self, global: u32) -> Option<Giver> {
        self.givers.get(&global).copied()
    }
}
