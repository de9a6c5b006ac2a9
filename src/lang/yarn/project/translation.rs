//! A strings file: the CSV that holds a story's lines in another language.

use rustc_hash::FxHashMap;

use crate::compile::Problems;
use crate::lang::yarn::runtime::placeholder;
use crate::lang::yarn::table::{Table, bare_id};
use crate::lang::yarn::tree::{Line, Part};
use crate::source::{Problem, SourceFile, Span, plural};

/// By line id, without its `line:`. Each text comes with the first line of its row.
#[derive(Default)]
pub struct Translation(FxHashMap<String, (String, Span)>);

impl Translation {
    /// `index` stands for the file in spans.
    pub fn read(file: &SourceFile, index: u32, problems: &mut Problems) -> Self {
        let usual = "language,id,text,file,node,lineNumber,lock,comment";
        let (mut translation, table) = (Self::default(), Table::read(file, index, ["id", "text"], usual, problems));
        for ([id, text], span) in table.cells(["id", "text"]).filter(|([_, text], _)| !text.trim().is_empty()) {
            if translation.0.insert(bare_id(id).into(), (text.into(), span)).is_some() {
                problems.error(span, format!("an earlier row translates `{}` already", id.trim()));
            }
        }
        translation
    }

    pub fn check(&self, lines: &[&Line], problems: &mut Problems) {
        for (line, (text, span)) in lines.iter().filter_map(|line| Some((line, self.0.get(line.id?.text)?))) {
            let count = line.parts.iter().filter_map(Part::value).count();
            let mut used = text.split('{').skip(1).filter_map(placeholder).map(|(index, _)| index);
            if let Some(index) = used.find(|&index| index >= count && !line.source.text.contains("\\{")) {
                let message = format!("this text has `{{{index}}}`, but its line has {}", plural(count, "value"));
                problems.add(Problem::error(*span, message).help("values are counted from `{0}`"));
            }
        }
        let mut missing = lines.iter().filter(|line| line.id.is_none_or(|id| !self.0.contains_key(id.text)));
        if let Some(first) = missing.next().filter(|_| !problems.has_errors()) {
            let message = match missing.count() {
                0 => "this line has no translation, so it is shown as written".into(),
                more => format!("this line and {more} more have no translation, so they are shown as written"),
            };
            let help = first.id.is_none().then(|| "a translation finds its line by a `#line:` tag".into());
            problems.add(Problem::warning(first.source.span, message).maybe_help(help));
        }
    }

    /// The line's text in this language, as the runtime takes it.
    pub fn template(&self, line: &Line) -> Option<String> {
        let (text, _) = self.0.get(line.id?.text)?;
        let has_values = line.parts.iter().any(|part| part.value().is_some());
        let mut pieces = text.split('{');
        let first = pieces.next()?.to_string();
        Some(pieces.fold(first, |all, piece| {
            all + if has_values && placeholder(piece).is_none() { "{{" } else { "{" } + piece
        }))
    }
}
