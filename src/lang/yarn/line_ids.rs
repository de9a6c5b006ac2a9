//! The rules for `#line:` and `#shadow:` tags.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::tree::{Line, Part};
use crate::compile::{Problems, place};
use crate::source::{Problem, SourceFile};

pub fn check(lines: &[&Line], files: &[Rc<SourceFile>], problems: &mut Problems) {
    let tagged = || lines.iter().filter_map(|&line| Some((line.id?, line)));
    let mut sources = FxHashMap::default();
    for (id, line) in tagged().filter(|(_, line)| !line.is_shadow) {
        let first: &Line = sources.entry(id.text).or_insert(line);
        if first.source.span != line.source.span {
            let message = format!("the line at {} has this id already", place(files, first.source.span));
            let help = format!("give each line its own, or reuse that one with `#shadow:{}`", id.text);
            problems.add(Problem::error(id.span, message).help(help));
        }
    }
    for (id, line) in tagged().filter(|(_, line)| line.is_shadow) {
        match sources.get(id.text) {
            None => problems.error(id.span, format!("no line has the tag `#line:{}`", id.text)),
            Some(source) if source.parts.iter().any(|part| part.value().is_some()) => {
                problems.error(id.span, "a line that holds `{...}` cannot be shadowed");
            }
            Some(source) if !line.parts.iter().map(Part::text).eq(source.parts.iter().map(Part::text)) => {
                let help = format!("{} says: {}", place(files, source.source.span), source.source.text);
                problems.add(Problem::error(line.source.span, "a shadow line must read as its source does").help(help));
            }
            Some(_) => {}
        }
    }
}
