//! Warnings for the entries of a host file that nothing uses, most often because of a slip in the name.

use rustc_hash::FxHashSet;

use super::{Game, HostFile};
use crate::bytecode::{Format, Program, Role};
use crate::compile::Language;
use crate::source::{Diagnostic, did_you_mean};
use crate::vm::{Asked, GameUse, visited_flag};

/// The most warnings of a kind, since each search for a similar name passes over all names.
const MOST: usize = 20;

impl HostFile {
    /// A warning for each variable that only the host file names: under `[variables]`, or in a `do`.
    pub fn unused_variables(&self, program: &Program, language: &dyn Language) -> Vec<Diagnostic> {
        if self.variables.is_empty() && !self.has_effects() {
            return Vec::new();
        }
        let folds = language.semantics().folds_variables();
        let key = |name: &str| if folds { name.to_ascii_lowercase() } else { name.into() };
        let globals = || program.units.iter().flat_map(|unit| &unit.globals);
        let mut known: FxHashSet<_> = globals().map(|global| key(&global.name)).collect();
        let nodes = program.units.iter().filter(|unit| unit.format == Format::Base).flat_map(|unit| &unit.routines);
        known.extend(nodes.map(|node| visited_flag(&node.name)));
        let declared =
            self.variables.iter().map(|variable| key(&format!("${}", variable.name.text.trim_start_matches('$'))));
        let in_reach: FxHashSet<_> = known.iter().cloned().chain(declared).collect();
        known.extend(self.code().flat_map(|code| names_in(&code.text)).map(key));
        // Code that is made as the script runs may spell a name out, or join it from a start and an index.
        let texts = program.units.iter().filter(|_| language.loads_code()).flat_map(|unit| &unit.strings);
        let starts: FxHashSet<_> =
            texts.flat_map(|text| names_in(text)).filter(|name| name.starts_with('$')).map(key).collect();
        let is_known = |name: &str| {
            known.contains(name)
                || (!starts.is_empty()
                    && (2..=name.len()).any(|end| name.get(..end).is_some_and(|start| starts.contains(start))))
        };
        let unused = self.variables.iter().map(|variable| (&*variable.name.text, &variable.name.span));
        let unused = unused.filter(|(name, _)| !is_known(&key(name)) && !is_known(&key(&format!("${name}"))));
        // Where variables have no sigil, or are made by joining names, a word of code tells nothing.
        let has_sigils = !language.loads_code() && globals().any(|global| global.name.starts_with('$'));
        let effects = self
            .handlers()
            .filter(|_| has_sigils)
            .flat_map(|handler| handler.effects.iter().map(move |each| (handler, each)));
        let written = effects.filter_map(|(handler, effect)| {
            let name = names_in(&effect.text)
                .find(|name| !matches!(*name, "" | "set"))
                .filter(|name| name.starts_with('$'))?;
            let is_param = handler.params.iter().any(|(param, _)| param.trim_start_matches('$') == &name[1..]);
            (!is_param && !in_reach.contains(&key(name))).then_some((name, &effect.span))
        });
        let warnings = unused.chain(written).take(MOST).map(|(name, span)| {
            let names = || globals().filter(|global| global.role != Role::Hidden).map(|global| global.name.as_str());
            let near = did_you_mean(name, names()).or_else(|| did_you_mean(&format!("${name}"), names()));
            let warning = Diagnostic::warning(format!("the program has no variable `{name}`"));
            self.locate(warning.help(near.unwrap_or("correct the name, or remove it".into())), span)
        });
        warnings.collect()
    }
}

impl Game {
    /// A warning for each `do` that is likely meant for a command of the story, and will never run for it.
    pub(super) fn missed_commands(&self) -> Vec<Diagnostic> {
        let host = &self.setup.host;
        let (mut sent, mut called) = (FxHashSet::default(), FxHashSet::default());
        for GameUse { what, .. } in host.has_effects().then(|| self.vm.game_uses()).into_iter().flatten() {
            match what {
                Asked::Command(text) => sent.extend(text.split_whitespace().next().map(String::from)),
                Asked::Call { name, .. } => drop(called.insert(name)),
            }
        }
        let listed: FxHashSet<_> = host.commands.iter().map(|command| &command.name).collect();
        let unlisted = || sent.iter().filter(|name| !listed.contains(name)).map(String::as_str);
        let commands =
            host.commands.iter().filter(|command| !sent.contains(&command.name)).take(MOST).filter_map(|command| {
                let help = match called.contains(&command.name) {
                    true => format!("it is called as a function, so write `[functions.{}]`", command.name),
                    false => did_you_mean(&command.name, unlisted())?,
                };
                Some((&**command, "the story sends no command", help))
            });
        let functions = host.functions.iter().map(|function| &function.handler);
        let functions = functions
            .filter(|own| sent.contains(&own.name) && !listed.contains(&own.name) && !called.contains(&own.name));
        let functions = functions.map(|own| {
            (own, "the story calls no function", format!("it is a command, so write `[commands.{}]`", own.name))
        });
        let missed = commands.chain(functions).filter(|(handler, ..)| !handler.effects.is_empty());
        missed
            .map(|(own, what, help)| {
                host.locate(Diagnostic::warning(format!("{what} `{}`", own.name)).help(help), &own.span)
            })
            .collect()
    }
}

fn names_in(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && !"$_:".contains(c))
}
