//! Variables that a host file sets in vain, most often by a slip in the name.

use rustc_hash::FxHashSet;

use super::HostFile;
use super::file::Reply;
use crate::bytecode::{Format, Program, Role};
use crate::compile::Language;
use crate::source::{Diagnostic, did_you_mean};
use crate::vm::visited_flag;

impl HostFile {
    /// A warning for each that neither the program nor an `eval` names.
    pub fn unused_variables(&self, program: &Program, language: &dyn Language) -> Vec<Diagnostic> {
        /// Looking for a near name costs a pass over all of them.
        const MOST: usize = 20;
        if self.variables.is_empty() {
            return Vec::new();
        }
        let folds = language.semantics().folds_variables();
        let key = |name: &str| if folds { name.to_ascii_lowercase() } else { name.into() };
        let globals = || program.units.iter().flat_map(|unit| &unit.globals);
        let mut known: FxHashSet<_> = globals().map(|global| key(&global.name)).collect();
        let nodes = program.units.iter().filter(|unit| unit.format == Format::Base).flat_map(|unit| &unit.routines);
        known.extend(nodes.map(|node| visited_flag(&node.name)));
        let evals = self.functions.iter().filter_map(|function| match &function.reply {
            Reply::Eval { expression, .. } => Some(expression),
            _ => None,
        });
        known.extend(evals.flat_map(|expression| names_in(expression)).map(key));
        // Code that is made as the script runs may spell a name out, or join it from a start and an index.
        let texts = program.units.iter().filter(|_| language.loads_code()).flat_map(|unit| &unit.strings);
        let starts: FxHashSet<_> =
            texts.flat_map(|text| names_in(text)).filter(|name| name.starts_with('$')).map(key).collect();
        let is_known = |name: &str| {
            known.contains(name)
                || (!starts.is_empty()
                    && (2..=name.len()).any(|end| name.get(..end).is_some_and(|start| starts.contains(start))))
        };
        let unused = self.variables.iter().filter(|variable| {
            let name = key(&variable.name);
            !is_known(&name) && !is_known(&format!("${name}"))
        });
        let warnings = unused.take(MOST).map(|variable| {
            let names = || globals().filter(|global| global.role != Role::Hidden).map(|global| global.name.as_str());
            let near =
                did_you_mean(&variable.name, names()).or_else(|| did_you_mean(&format!("${}", variable.name), names()));
            let warning = Diagnostic::warning(format!("the program has no variable `{}`", variable.name));
            self.locate(
                warning.help(near.unwrap_or("correct the name, or remove it".into())),
                variable.name_span.clone(),
            )
        });
        warnings.collect()
    }
}

fn names_in(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && !"$_:".contains(c))
}
