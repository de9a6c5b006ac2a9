//! A strings file: the CSV that holds a story's lines in another language.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::compile::{Problems, Request, Translated};
use crate::lang::yarn::runtime::{placeholder, placeholders};
use crate::lang::yarn::table::{Table, bare_id};
use crate::lang::yarn::tree::{Line, Part};
use crate::source::{Problem, SourceFile, Span, plural};

/// By line id, without its `line:`. Each text comes with the first line of its row.
#[derive(Default)]
pub struct Translation(FxHashMap<String, (String, Span)>);

impl Translation {
    /// `index` stands for the file in spans.
    pub fn read(file: &SourceFile, index: u32, problems: &mut Problems) -> Self {
        Self::of(&read_table(file, index, problems), problems)
    }

    pub fn of(table: &Table, problems: &mut Problems) -> Self {
        let mut translation = Self::default();
        for ([id, text], span) in table.cells(["id", "text"]).filter(|([_, text], _)| !text.trim().is_empty()) {
            if translation.0.insert(bare_id(id).into(), (text.into(), span)).is_some() {
                problems.error(span, format!("an earlier row translates `{}` already", id.trim()));
            }
        }
        translation
    }

    pub fn check(&self, lines: &[&Line], problems: &mut Problems) {
        for (line, (text, span)) in lines.iter().filter_map(|line| Some((line, self.0.get(line.id?.text)?))) {
            problems.extend(unknown_value(line, text, *span));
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

impl<'a> FromIterator<(&'a str, &'a str)> for Translation {
    fn from_iter<T: IntoIterator<Item = (&'a str, &'a str)>>(texts: T) -> Self {
        Self(texts.into_iter().map(|(id, text)| (id.into(), (text.into(), Span::default()))).collect())
    }
}

/// A run has loaded one translation at most, so this reads the project again. Errors are left for `check` to report.
pub fn translations(request: &Request, unread: &mut Vec<String>) -> Vec<Translated> {
    let mut all = Request { locale: Some("all".into()), ..Request::default() };
    let _ = request.project.as_ref().map(|project| super::read_project(project.path(), &mut all, &mut Vec::new()));
    let (mut rows, is_allowed) = (Vec::new(), |path: &Path| request.access.as_ref().is_none_or(|it| it.allows(path)));
    for (locale, file) in all.translations {
        let Some(file) = file.ok().filter(|file| is_allowed(file.path())) else {
            unread.push(locale);
            continue;
        };
        let mut problems = Problems::default();
        let table = read_table(&file, 0, &mut problems);
        unread.extend(problems.has_errors().then(|| locale.clone()));
        rows.extend(table.cells(["id", "text"]).map(|([id, text], row)| Translated {
            locale: locale.clone(),
            file: file.clone(),
            line: file.position(row.start).line,
            id: format!("line:{}", bare_id(id)),
            text: text.into(),
        }));
    }
    rows
}

pub(super) fn read_table(file: &SourceFile, index: u32, problems: &mut Problems) -> Table {
    Table::read(file, index, ["id", "text"], "language,id,text,file,node,lineNumber,lock,comment", problems)
}

/// An error, if a text asks for a value that its line does not have.
pub(super) fn unknown_value(line: &Line, text: &str, row: Span) -> Option<Problem> {
    let count = line.parts.iter().filter_map(Part::value).count();
    let (index, _) =
        placeholders(text).find(|&(index, _)| index >= count).filter(|_| !line.source.text.contains("\\{"))?;
    let message = format!("this text has `{{{index}}}`, but its line has {}", plural(count, "value"));
    Some(Problem::error(row, message).help("values are counted from `{0}`"))
}
