//! What `check` warns of in lines and commands: text that the game reads in a way that the writer hardly meant.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::check::Symbols;
use super::parse::{Code, LEXICON, classic_link};
use super::release::{Release, refusal};
use super::runtime::{markup_fault, placeholders};
use super::tree::{Line, Part, Slice, StatementKind, Story, walk};
use crate::compile::Problems;
use crate::source::{Problem, SourceFile, Span, nearest};

pub fn warn(story: &Story, symbols: &Symbols, release: Release, files: &[Rc<SourceFile>], problems: &mut Problems) {
    let mut titles: FxHashSet<_> = story.nodes.iter().map(|node| node.title.text).collect();
    for title in story.empty_nodes.iter().filter(|title| !titles.insert(title.text)) {
        problems.add(refusal(title.span, "a second node of this title, even an empty one", "remove it"));
    }
    let finder = Finder { titles, symbols, release, files };
    for line in story.lines() {
        problems.extend(finder.command_as_text(line.source).or_else(|| finder.markup(line)));
        problems.extend(finder.bare_variable(line).or_else(|| false_placeholder(line)));
    }
    for node in &story.nodes {
        walk(&node.body, &mut |statement| {
            if let StatementKind::Command(parts) = &statement.kind {
                problems.extend(finder.false_command(parts, statement.span));
            }
        });
    }
}

struct Finder<'a> {
    titles: FxHashSet<&'a str>,
    symbols: &'a Symbols<'a>,
    release: Release,
    files: &'a [Rc<SourceFile>],
}

impl Finder<'_> {
    /// A command that has lost a bracket or all of them, or has one too many.
    fn command_as_text(&self, source: Slice) -> Option<Problem> {
        let Slice { text, span } = source;
        let before = &self.files[span.file as usize].text()[..span.start as usize];
        if text.starts_with('>') && before.ends_with(">>") {
            return Some(Problem::warning(span, "this `>` is shown as a line").help("a command ends with only two"));
        }
        let inside = text.trim_start_matches('<').trim_end_matches('>');
        // Rich text, as in `<b>Hi</b>`, has more brackets inside.
        let is_wrapped = text.starts_with('<') && text.ends_with('>') && !inside.contains(['<', '>']);
        let is_bracketed = (is_wrapped && inside.starts_with(char::is_alphabetic)) || text.ends_with(">>");
        let is_command = (is_bracketed && !text.contains('\\'))
            || self.keyword_for(inside, span).is_some_and(|word| inside.starts_with(word));
        let problem = || Problem::warning(span, "this looks like a command, and is shown as a line");
        is_command.then(|| problem().help("put it between `<<` and `>>`, or if it is text, write `\\>` or reword it"))
    }

    /// A game command that is a misspelt keyword.
    fn false_command(&self, parts: &[Part], span: Span) -> Option<Problem> {
        let text = parts.first()?.text()?;
        if text.starts_with('<') {
            return Some(Problem::warning(span, "this command's name starts with `<`").help("open it with only two"));
        }
        let word = &text[..(LEXICON.name)(text)];
        let keyword = match &*word.to_lowercase() {
            // Release 2 refuses these, and the parser has warned of that.
            _ if self.release == Release::Two && (word.starts_with("else") || word.starts_with("endif")) => None,
            "elseif" | "elif" | "elsif" | "else_if" => Some("elseif"),
            "else" => Some("else"),
            "endif" => Some("endif"),
            "if" => Some("if"),
            _ => self.keyword_for(text, span),
        }?;
        let problem = Problem::warning(span, format!("this is a game command, and no `{keyword}`"));
        Some(problem.help(format!("write `{keyword}` in lower case, with a space before what follows it")))
    }

    /// The keyword that a text's first word is, or is a typo for, if the rest of the text suits that keyword.
    fn keyword_for(&self, text: &str, span: Span) -> Option<&'static str> {
        let (word, rest) = text.split_at((LEXICON.name)(text));
        let keywords = match rest.trim() {
            rest if self.titles.contains(rest) && self.release == Release::Two => &["jump"][..],
            rest if self.titles.contains(rest) => &["jump", "detour"],
            rest if rest.starts_with('$') && Code::new(Slice::whole(rest, span.file)).is_assignment() => {
                &["set", "declare"]
            }
            _ => return None,
        };
        keywords.iter().copied().find(|&keyword| keyword == word).or_else(|| nearest(word, keywords.iter().copied()))
    }

    fn markup(&self, line: &Line) -> Option<Problem> {
        // The parser has warned of a link.
        classic_link(line.source).is_none().then(|| markup_problem(line, self.release, line.source.span))?
    }

    fn bare_variable(&self, line: &Line) -> Option<Problem> {
        let texts = line.parts.iter().filter_map(Part::text);
        let starts = texts.flat_map(|text| text.match_indices('$').map(|(at, _)| &text[at..]));
        let name = starts
            .map(|text| &text[..(LEXICON.variable)(text)])
            .find(|name| self.symbols.variables.contains_key(name))?;
        let problem = Problem::warning(line.source.span, format!("`{name}` is shown as it is written"));
        Some(problem.help(format!("for its value, write `{{{name}}}`")))
    }
}

pub fn markup_problem(line: &Line, release: Release, span: Span) -> Option<Problem> {
    // `1` passes for a number, a word and a name alike.
    markup_fault(&line.parts.iter().map(|part| part.text().unwrap_or("1")).collect::<String>(), release, span)
}

/// The game numbers the values of a line, and cannot tell those numbers from escaped text.
fn false_placeholder(line: &Line) -> Option<Problem> {
    let values = line.parts.iter().filter_map(Part::value).count();
    let mut written = line.parts.iter().filter_map(Part::text).flat_map(placeholders);
    let (index, _) = written.find(|&(index, _)| index < values)?;
    let problem =
        Problem::warning(line.source.span, format!("the game puts a value of this line in place of `{{{index}}}`"));
    Some(problem.help("put a space inside the braces"))
}
