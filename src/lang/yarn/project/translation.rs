//! A strings file: the CSV that holds a story's lines in another language.

use rustc_hash::FxHashMap;

use crate::compile::Problems;
use crate::lang::yarn::runtime::placeholder;
use crate::lang::yarn::tree::{Line, Part};
use crate::source::{Problem, SourceFile, Span, plural};

/// By line id, without its `line:`. Each text comes with the first line of its row.
#[derive(Default)]
pub struct Translation(FxHashMap<String, (String, Span)>);

impl Translation {
    /// `index` stands for the file in spans.
    pub fn read(file: &SourceFile, index: u32, problems: &mut Problems) -> Self {
        let (mut translation, text) = (Self::default(), file.text());
        let line_at = |offset: usize| {
            let start = text.len() - text[offset..].trim_start_matches('\n').len();
            Span::new(index, start, start + text[start..].find('\n').unwrap_or(text.len() - start))
        };
        // Excel may announce its separator in a line of its own.
        let start = if text.starts_with("sep=") { file.line_start(2) } else { 0 };
        let header = &text[line_at(start).range()];
        let separator = header.chars().find(|&character| ",;\t".contains(character)).unwrap_or(',');
        let mut reader = csv::ReaderBuilder::new();
        let mut reader = reader.delimiter(separator as u8).flexible(true).from_reader(&text.as_bytes()[start..]);
        let columns = reader.headers().cloned().unwrap_or_default();
        let column = |name: &str| columns.iter().position(|column| column.trim().eq_ignore_ascii_case(name));
        let (Some(id), Some(wording)) = (column("id"), column("text")) else {
            let problem = Problem::error(line_at(start), "this header does not name the columns `id` and `text`");
            problems.add(
                problem.help(
                    "a strings file is CSV, and starts with `language,id,text,file,node,lineNumber,lock,comment`",
                ),
            );
            return translation;
        };
        let (mut row, mut from) = (csv::StringRecord::new(), start + reader.position().byte() as usize);
        while let Ok(true) = reader.read_record(&mut row) {
            let to = start + reader.position().byte() as usize;
            let (span, written) = (line_at(from), text[from..to].trim());
            from = to;
            let is_quoted = written.starts_with('"') || written.contains(&format!("{separator}\""));
            let filled =
                row.iter().enumerate().filter(|(_, cell)| !cell.trim().is_empty()).last().map_or(0, |(at, _)| at + 1);
            if is_quoted && written.matches('"').count() % 2 == 1 {
                let problem = Problem::error(span, "a quote in this row is never closed");
                problems.add(problem.help("within a quoted cell, write `\"\"` for a quote"));
            } else if filled > 0 && (row.len() > columns.len() || row.len() <= id.max(wording)) {
                let message =
                    format!("this row has {}, but the header has {}", plural(row.len(), "cell"), columns.len());
                let help = format!("cells are parted by {separator:?}, and one that holds that needs quotes");
                problems.add(Problem::error(span, message).help(help));
            } else if filled > 0 && !row[wording].trim().is_empty() {
                let id = row[id].trim();
                if translation
                    .0
                    .insert(id.strip_prefix("line:").unwrap_or(id).into(), (row[wording].into(), span))
                    .is_some()
                {
                    problems.error(span, format!("an earlier row translates `{id}` already"));
                }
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
