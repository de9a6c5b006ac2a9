//! Unity's `.meta` files, which give each asset a guid. Up to release 2.2, a project's settings are in its own.
//!
//! They are read by lines: Unity's YAML is a dialect, and nothing odd in another setting should lock a project.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::PROJECT_ENDING;
use super::engine::{Contents, root_above, upward};
use crate::compile::Problems;
use crate::lang::yarn::parse::Parser;
use crate::lang::yarn::release::Release;
use crate::lang::yarn::tree::{Slice, Story};
use crate::source::{Diagnostic, Result, SourceFile, folder_of, has_ending, normalise, read_source};

pub const META_ENDING: &str = ".meta";

/// Whether a project is Yarn source, or empty, and not JSON.
pub fn is_old_project(file: &SourceFile) -> bool {
    let text = file.text().trim();
    has_ending(file.path(), PROJECT_ENDING)
        && (text.is_empty() || (!text.starts_with('{') && text.lines().any(|line| line.trim() == "---")))
}

/// Takes the declarations of such a project. Its node is only there to hold them.
pub fn declare<'a>(project: Slice<'a>, story: &mut Story<'a>, problems: &mut Problems) {
    if project.text.lines().any(|line| line.trim_start().starts_with("<<")) {
        let before = story.nodes.len();
        Parser::new(story, problems, Release::Two).file(project);
        story.nodes.truncate(before);
    }
}

pub fn read_meta(project: &Rc<SourceFile>) -> Result<Rc<SourceFile>> {
    read_source(&project.path().with_added_extension("meta"), None, &mut Vec::new()).map_err(|error| {
        let help = "a project that is not JSON is one of Unity's older ones, whose .meta file lists its scripts: \
                    restore that, or name the .yarn files";
        Diagnostic::error(error.message()).help(help).at(project, 0..0).into()
    })
}

/// What the .meta file of an older project says.
pub struct Settings<'a> {
    pub scripts: Vec<Slice<'a>>,
    pub language: Option<&'a str>,
    /// Each language, with the guid of its strings.
    pub translations: Vec<(&'a str, Slice<'a>)>,
}

impl<'a> Settings<'a> {
    pub fn of(meta: &'a SourceFile) -> Self {
        let whole = Slice::whole(meta.text(), 0);
        let word = |value: Slice<'a>| {
            Some(value.text.lines().next()?.trim().trim_matches(['"', '\''])).filter(|word| !word.is_empty())
        };
        let translation = |entry| {
            let strings = value_of(entry, "stringsFile").or_else(|| value_of(entry, "stringsAsset"))?;
            Some((word(value_of(entry, "languageID")?)?, guids(strings).next()?))
        };
        let languages = value_of(whole, "languagesToSourceAssets").into_iter().flat_map(|list| split(list, "- "));
        Self {
            scripts: value_of(whole, "sourceScripts").into_iter().flat_map(guids).collect(),
            language: value_of(whole, "defaultLanguage").and_then(word),
            translations: languages.filter_map(translation).collect(),
        }
    }
}

/// What follows a key, with the lines that belong to it.
fn value_of<'a>(text: Slice<'a>, key: &str) -> Option<Slice<'a>> {
    let mut rest = text;
    let mut lines = std::iter::from_fn(|| rest.take_line());
    let indent = |line: &str| line.len() - line.trim_start().len();
    let first =
        lines.find(|line| line.text.trim_start().strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))?;
    let depth = indent(first.text);
    let belongs = |line: &Slice| {
        let bare = line.text.trim_start();
        indent(line.text) > depth || bare.is_empty() || bare.starts_with('-')
    };
    let last = lines.take_while(belongs).last().unwrap_or(first);
    let offset = |at: u32| (at - text.span.start) as usize;
    Some(text.part(offset(first.span.start) + depth + key.len() + 1..offset(last.span.end)))
}

/// What follows each `mark`, up to the next.
fn split<'a>(text: Slice<'a>, mark: &'static str) -> impl Iterator<Item = Slice<'a>> {
    let starts = text.text.match_indices(mark).map(|(at, _)| at);
    let ends = starts.clone().skip(1).chain([text.text.len()]);
    starts.zip(ends).map(move |(start, end)| text.part(start + mark.len()..end))
}

fn guids(text: Slice<'_>) -> impl Iterator<Item = Slice<'_>> {
    let each = split(text, "guid:").map(Slice::trim_start);
    let each = each.map(|rest| rest.part(0..rest.text.bytes().take_while(u8::is_ascii_hexdigit).count()));
    // Zeros stand for an empty slot.
    each.filter(|guid| guid.text.bytes().any(|digit| digit != b'0'))
}

/// The text assets of the game that a project lies in, by guid. They are looked for when one is first wanted.
pub struct Assets<'a> {
    project: &'a Path,
    found: OnceCell<FxHashMap<String, PathBuf>>,
}

impl<'a> Assets<'a> {
    pub fn around(project: &'a Path) -> Self {
        Self { project, found: OnceCell::new() }
    }

    pub fn find(&self, guid: &str) -> Option<PathBuf> {
        let entry = |file: PathBuf| {
            let meta = Some(file.with_added_extension("meta")).filter(|meta| meta.is_file())?;
            let meta = read_source(&meta, None, &mut Vec::new()).ok()?;
            Some((guids(Slice::whole(meta.text(), 0)).next()?.text.to_ascii_lowercase(), file))
        };
        let all = self.found.get_or_init(|| {
            let is_text = |file: &PathBuf| [".yarn", ".csv", ".txt", ".asset"].iter().any(|end| has_ending(file, end));
            // Of two with one guid, the first stays.
            Contents::of(&self.root()).files.into_iter().rev().filter(is_text).filter_map(entry).collect()
        });
        all.get(&guid.to_ascii_lowercase()).cloned()
    }

    /// The folder that is searched.
    pub fn root(&self) -> PathBuf {
        let folder = folder_of(self.project);
        let package = || upward(folder).find(|at| at.ends_with("Assets") || at.join("package.json.meta").is_file());
        root_above(folder).or_else(package).unwrap_or_else(|| normalise(folder))
    }

    pub fn missing(&self, guid: &str) -> String {
        format!("no file under {} has the guid {guid} in its .meta", self.root().display())
    }
}
