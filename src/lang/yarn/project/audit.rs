//! What `check` finds in translations: all that would go wrong in the game, though it may play here.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use super::choices::{Choice, Kind, choices};
use super::locales::DEFAULT_LANGUAGE;
use super::translation::{read_table, unknown_value};
use super::{Project, Translation};
use crate::compile::{Problems, Request};
use crate::lang::yarn::release::Release;
use crate::lang::yarn::runtime::{placeholders, plural_class, read_markup};
use crate::lang::yarn::table::{Table, bare_id};
use crate::lang::yarn::tree::{Line, Part};
use crate::source::{Diagnostic, Error, ErrorKind, Problem, Result, Severity, Span, hex, shorten};

/// Unity puts this before the text of a row whose line has changed, and renews its lock.
const NEEDS_UPDATE: &str = "(NEEDS UPDATE)";

/// Adds the faults of each translation of the request to the story's own warnings.
pub fn audit(
    request: &Request,
    project: &Project,
    lines: &[&Line],
    mut found: Vec<Diagnostic>,
) -> Result<Vec<Diagnostic>> {
    if request.translations.is_empty() {
        return Ok(found);
    }
    let (files, mut problems) = (&mut request.files.clone(), Problems::unabridged());
    let mut untagged = lines.iter().filter(|line| line.id.is_none());
    if let Some(first) = untagged.next() {
        let message =
            format!("no translation can have {}, for lack of a `#line:` tag", and_more("this line", untagged));
        problems.add(Problem::warning(first.source.span, message).help("add the tags, and export the strings again"));
    }
    found.extend(problems.finish(files)?);
    let tagged = lines.iter().filter(|line| !line.is_shadow).filter_map(|&line| Some((line.id?.text, line)));
    let originals = tagged.map(|(id, line)| (id, Original::of(line))).collect();
    for (locale, file) in &request.translations {
        let checked = file.clone().and_then(|file| {
            let mut problems = Problems::unabridged();
            let table = read_table(&file, files.len() as u32, &mut problems);
            let base = project.locale.as_deref().unwrap_or(DEFAULT_LANGUAGE);
            let plurals = Plurals { locales: [base, locale], known: Default::default() };
            let is_sound = !problems.has_errors();
            // It reports the rows that are there twice.
            Translation::of(&table, &mut problems);
            let mut audit = Audit { originals: &originals, plurals, release: project.release, problems: &mut problems };
            audit.layout(&table, file.text());
            let listed = audit.rows(&table);
            // A row that could not be read is not missing too.
            for (id, original) in originals.iter().filter(|(id, _)| is_sound && !listed.contains(*id)) {
                let message = format!("{} has no row for `line:{id}`", file.name());
                let help = "update the strings file and translate the row: the game has no text for this line";
                problems.add(Problem::warning(original.line.source.span, message).help(help));
            }
            files.push(file);
            problems.finish(files)
        });
        found.extend(checked.unwrap_or_else(|error| error.diagnostics));
    }
    let has_errors = found.iter().any(|each| each.severity == Severity::Error);
    if has_errors { Err(Error::new(ErrorKind::Script, found)) } else { Ok(found) }
}

fn and_more(first: &str, others: impl Iterator) -> String {
    match others.count() {
        0 => first.into(),
        more => format!("{first} and {more} more"),
    }
}

/// A line in the base language.
struct Original<'a> {
    line: &'a Line<'a>,
    /// As Yarn Spinner's table has it.
    text: String,
    lock: String,
    /// The values that the player sees. One that only picks a word may mean nothing in another language.
    shown: BTreeSet<usize>,
    /// In lower case, by the kind of marker and its value.
    keys: FxHashMap<(Kind, usize), BTreeSet<String>>,
}

impl<'a> Original<'a> {
    fn of(line: &'a Line<'a>) -> Self {
        let mut values = 0..;
        let part =
            |part: &Part| part.text().map_or_else(|| format!("{{{}}}", values.next().unwrap_or(0)), String::from);
        let text: String = line.parts.iter().map(part).collect();
        let (mut keys, mut silent) = (FxHashMap::<_, BTreeSet<_>>::default(), FxHashSet::default());
        for choice in choices(&text) {
            keys.entry((choice.kind, choice.value)).or_default().extend(keys_of(&choice));
            silent.extend(choice.forms.iter().all(|(_, form)| !form.contains('%')).then_some(choice.offset));
        }
        let count = line.parts.iter().filter_map(Part::value).count();
        let shown = placeholders(&text).filter(|(index, at)| *index < count && !silent.contains(&at.start));
        let shown = shown.map(|(index, _)| index).collect();
        Self { line, lock: hex(&Sha256::digest(&text)[..4]), text, shown, keys }
    }
}

fn keys_of(choice: &Choice) -> impl Iterator<Item = String> {
    choice.forms.iter().map(|(key, _)| key.to_lowercase())
}

struct Audit<'a> {
    originals: &'a BTreeMap<&'a str, Original<'a>>,
    plurals: Plurals<'a>,
    release: Release,
    problems: &'a mut Problems,
}

impl Audit<'_> {
    fn warn(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.problems.add(Problem::warning(span, message).help(help));
    }

    /// Warns of the forms of CSV that scriptdbg reads and Unity does not.
    fn layout(&mut self, table: &Table, text: &str) {
        if table.separator != ',' {
            let message = format!("Unity cannot read this file: its cells are parted by {:?}", table.separator);
            self.warn(table.header, message, "save it with commas");
        } else if text.starts_with("sep=") {
            let first = Span::new(table.header.file, 0, "sep=".len());
            self.warn(first, "Unity cannot read this file: it takes this line for the header", "remove the line");
        }
        let misspelt = ["id", "text"].into_iter().filter_map(|name| {
            let written = table.columns.iter().find(|column| column.trim().eq_ignore_ascii_case(name))?;
            table.columns.iter().all(|column| column != name).then(|| (format!("`{written}`"), format!("`{name}`")))
        });
        let (written, names): (Vec<_>, Vec<_>) = misspelt.unzip();
        if !names.is_empty() {
            let message = format!("Unity cannot read this file: it does not know {}", written.join(" or "));
            self.warn(table.header, message, format!("write {}, just so", names.join(" and ")));
        }
        let known = table.cells(["id"]).filter(|([id], _)| self.originals.contains_key(bare_id(id)));
        let mut inexact = known.filter(|([id], _)| id.strip_prefix("line:") != Some(bare_id(id)));
        if let Some(([id], span)) = inexact.next() {
            let message = format!("Unity finds no line for {}", and_more("the id of this row", inexact));
            self.warn(span, message, format!("write `line:{}`, with its `line:` and no spaces", bare_id(id)));
        }
    }

    /// Gives the ids that have a row.
    fn rows<'t>(&mut self, table: &'t Table) -> FxHashSet<&'t str> {
        let mut listed = FxHashSet::default();
        for ([id, text, lock], span) in table.cells(["id", "text", "lock"]) {
            let is_first = listed.insert(bare_id(id));
            let Some(original) = self.originals.get(bare_id(id)) else {
                let message = match shorten(id.trim(), 80) {
                    id if id.is_empty() => "this row has no id".into(),
                    id => format!("no line has the id `{id}`"),
                };
                self.warn(span, message, "remove the row, or correct its id");
                continue;
            };
            if text.trim().is_empty() {
                let message = format!("`{}` has no text, so the game shows an empty line", id.trim());
                self.warn(span, message, format!("translate: {}", shorten(&original.text, 200)));
            } else if is_first {
                self.age(original, text, lock.trim(), span);
                self.values(original, text, span);
                self.markup(original, text, span);
            }
        }
        listed
    }

    fn age(&mut self, original: &Original, text: &str, lock: &str, span: Span) {
        let (now, wanted) = (shorten(&original.text, 200), &original.lock);
        if text.trim_start().starts_with(NEEDS_UPDATE) {
            let message = format!("this text is marked `{NEEDS_UPDATE}`, which the player would see");
            self.warn(span, message, format!("revise it and remove the mark; the line is now: {now}"));
        }
        if lock.is_empty() || lock.eq_ignore_ascii_case(wanted) {
            return;
        }
        // A spreadsheet shows 00123456 as 123456, and 12345e67 as 1.23E+71.
        let number = |text: &str| text.replace(',', ".").parse::<f64>().ok();
        let is_rounded =
            |(ours, theirs): (f64, f64)| ours == theirs || lock.contains('+') && (ours / theirs - 1.0).abs() < 0.01;
        if number(wanted).zip(number(lock)).is_some_and(is_rounded) {
            let help = format!("set it back to {wanted}, and keep the column as text");
            self.warn(span, "a spreadsheet has made a number of this row's `lock`", help);
        } else {
            let help = format!("revise the text and set `lock` to {wanted}; the line is now: {now}");
            self.warn(span, "this row's `lock` is stale: its line has changed since it was translated", help);
        }
    }

    fn values(&mut self, original: &Original, text: &str, span: Span) {
        self.problems.extend(unknown_value(original.line, text, span));
        let used: FxHashSet<_> = placeholders(text).map(|(index, _)| index).collect();
        let dropped = original.shown.iter().filter(|index| !used.contains(index)).map(|index| format!("{{{index}}}"));
        if let Some(dropped) = list(dropped) {
            let help = format!("put it in; the line is: {}", shorten(&original.text, 200));
            self.warn(span, format!("this text leaves out {dropped}"), help);
        }
    }

    fn markup(&mut self, original: &Original, text: &str, span: Span) {
        if let Some(fault) = markup_fault(text, self.release) {
            // If the base line fails too, our sample values may be to blame, and not the translation.
            if placeholders(text).next().is_none() || markup_fault(&original.text, self.release).is_none() {
                let message = format!("bad markup: {}", shorten(&fault, 200));
                self.warn(span, message, "mend the marker; for a plain bracket, write `\\[`");
            }
            return;
        }
        for choice in choices(text) {
            let (own, theirs) = (keys_of(&choice).collect(), original.keys.get(&(choice.kind, choice.value)));
            let (missing, help) = if choice.kind == Kind::Select {
                let missing = theirs.into_iter().flat_map(|theirs| theirs.difference(&own));
                (list(missing), "a value keeps its key in every language: translate only what is in quotes".into())
            } else {
                let missing = self.plurals.missing(choice.kind, &own, theirs);
                let examples: Vec<_> = missing.iter().map(|(form, number)| format!("`{form}` for {number}")).collect();
                let help = format!("`{}` needs {}", self.plurals.locales[1], examples.join(", "));
                (list(missing.iter().map(|(form, _)| form)), help)
            };
            if let Some(missing) = missing {
                self.warn(span, format!("this `[{}]` has no text for {missing}", choice.kind.name()), help);
            }
        }
    }
}

/// The first few, if there are any.
fn list(items: impl Iterator<Item = impl AsRef<str>>) -> Option<String> {
    let items: Vec<_> = items.take(8).map(|item| format!("`{}`", shorten(item.as_ref(), 80))).collect();
    (!items.is_empty()).then(|| items.join(", "))
}

/// Reads a text with 1 for each value, which fits anywhere but in a `[select]`. That gets its first key.
fn markup_fault(text: &str, release: Release) -> Option<String> {
    let selects = choices(text).into_iter().filter(|choice| choice.kind == Kind::Select);
    let keys: FxHashMap<_, _> = selects.filter_map(|choice| Some((choice.offset, choice.forms.first()?.0))).collect();
    let (mut filled, mut copied) = (String::new(), 0);
    for (_, at) in placeholders(text) {
        filled.extend([&text[copied..at.start], keys.get(&at.start).unwrap_or(&"1")]);
        copied = at.end;
    }
    read_markup(&(filled + &text[copied..]), None, release).err()
}

/// A number, with its form in the base language and in the translation's.
type Sample = (u32, [&'static str; 2]);

struct Plurals<'a> {
    /// The base language, and the translation's.
    locales: [&'a str; 2],
    /// For cardinals and for ordinals: one number for each pair of forms.
    known: [OnceCell<Vec<Sample>>; 2],
}

impl Plurals<'_> {
    /// Games count in small whole numbers, so nobody is asked for the forms of fractions or of millions.
    const HIGHEST: u32 = 200;

    /// The forms that `own` lacks, each with a number that needs it. One that the base line cannot show is left out.
    fn missing(&self, kind: Kind, own: &BTreeSet<String>, base: Option<&BTreeSet<String>>) -> Vec<(&'static str, u32)> {
        let is_ordinal = kind == Kind::Ordinal;
        let samples = self.known[usize::from(is_ordinal)].get_or_init(|| {
            let forms = |number: u32| {
                self.locales.map(|locale| plural_class(number.into(), locale, is_ordinal).unwrap_or("other"))
            };
            let mut seen = FxHashSet::default();
            (1..=Self::HIGHEST)
                .chain([0])
                .map(|number| (number, forms(number)))
                .filter(|(_, forms)| seen.insert(*forms))
                .collect()
        });
        let mut seen = FxHashSet::default();
        let reached = samples.iter().filter(|(_, [form, _])| base.is_none_or(|base| base.contains(*form)));
        reached
            .map(|&(number, [_, form])| (form, number))
            .filter(|(form, _)| !own.contains(*form) && seen.insert(*form))
            .collect()
    }
}
