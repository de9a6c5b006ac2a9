//! The outline of a Yarn file: `name: value` headers, `---`, a body, `===`.
//!
//! Bodies are left to each dialect, since only its lexer knows whether a `===` is commented out.

use super::prefix_while;
use crate::compile::{Highlight, Problems, TokenClass};
use crate::source::{Problem, Span};

#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    pub name: &'a str,
    /// Trimmed, and perhaps empty.
    pub value: &'a str,
    pub span: Span,
}

/// All that stands between the end of one node and the body of the next.
#[derive(Debug, Default)]
pub struct Head<'a> {
    pub headers: Vec<Header<'a>>,
    /// The `---`. Without it there is no body.
    pub dashes: Option<Span>,
    /// The offset at which reading goes on.
    pub end: usize,
    comments: Vec<Span>,
}

impl<'a> Head<'a> {
    /// Reads from `start`, a place in `text`, which is a whole file.
    pub fn read(text: &'a str, start: Span, block_comments: bool, problems: &mut Problems) -> Self {
        let mut head = Self { end: start.start as usize, ..Self::default() };
        let mut stray = None;
        while head.dashes.is_none() {
            let from = head.end + prefix_while(&text[head.end..], char::is_whitespace);
            let rest = &text[from..];
            let comment = comment_length(rest, block_comments);
            let line = rest[..comment.unwrap_or_else(|| before_comment(rest, block_comments))].trim_end();
            head.end = from + line.len();
            let span = Span::new(start.file, from, head.end);
            match (line, line.split_once(':')) {
                _ if comment.is_some() => {
                    unclosed_comment(line, span).into_iter().for_each(|problem| problems.add(problem));
                    head.comments.push(span);
                }
                ("", _) => break,
                ("---", _) => head.dashes = Some(span),
                // Yarn Spinner, which has no block comments, starts the body right after the third dash.
                _ if !block_comments && line.starts_with("---") => {
                    head.end = from + "---".len();
                    head.dashes = Some(Span::new(start.file, from, head.end));
                    let problem = Problem::warning(span, "what follows this `---` is the node's first line");
                    problems.add(problem.help("write three dashes, on a line of their own"));
                }
                ("===", _) => {
                    stray = stray.or(Some(span));
                    break;
                }
                (_, Some((name, value))) => head.headers.push(Header { name: name.trim(), value: value.trim(), span }),
                // Only the first is reported: if the `---` is missing, every line of the body would be.
                _ => stray = stray.or(Some(span)),
            }
        }
        if let Some(span) = stray {
            let help = "a node is headers such as `title: Start`, then `---`, its lines, and `===`";
            problems.add(Problem::error(span, "expected a header or `---`").help(help));
        } else if let (Some(last), None) = (head.headers.last(), head.dashes) {
            problems.add(Problem::error(last.span, "this node has no body").help("add a `---` line and a `===` line"));
        }
        head
    }

    pub fn highlight(&self) -> Vec<Highlight> {
        let comments = self.comments.iter().map(|span| (span.range(), TokenClass::Comment));
        let headers = self.headers.iter().map(|header| (header.span.range(), header_class(header.name)));
        let all = comments.chain(headers).chain(self.dashes.map(|span| (span.range(), TokenClass::Markup)));
        let mut highlights: Vec<_> = all.map(|(range, class)| Highlight { range, class }).collect();
        highlights.sort_by_key(|highlight| highlight.range.start);
        highlights
    }
}

/// The class of a header, given its text or only its key.
pub fn header_class(header: &str) -> TokenClass {
    if header.split(':').next().is_some_and(|key| key.trim() == "title") {
        TokenClass::Title
    } else {
        TokenClass::Markup
    }
}

/// An error, if a file is the Yarn Editor's JSON: a list of nodes, bare or within an object.
pub fn editor_json(text: &str, file: u32) -> Option<Problem> {
    let start = prefix_while(text, char::is_whitespace);
    let inside = text[start..].strip_prefix(['[', '{'])?.trim_start();
    (inside.starts_with(['{', '"']) && inside.contains("\"title\"") && inside.contains("\"body\"")).then(|| {
        Problem::error(Span::new(file, start, start + 1), "this is the Yarn Editor's JSON, which cannot be read")
            .help("open it in the Yarn Editor, and save it as Yarn text with a name that ends in `.yarn.txt`")
    })
}

/// Whether a text starts with the `===` that ends a node, with at most a comment after it on its line.
pub fn ends_node(text: &str, block_comments: bool) -> bool {
    text.strip_prefix("===").is_some_and(|rest| rest[..before_comment(rest, block_comments)].trim().is_empty())
}

/// The length of the comment that starts a text. One that is never closed takes all of it.
pub fn comment_length(text: &str, block_comments: bool) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let inside = text.strip_prefix("/*").filter(|_| block_comments)?;
    Some(inside.find("*/").map_or(text.len(), |end| end + 4))
}

/// An error, if a comment is a block that never ends.
pub fn unclosed_comment(comment: &str, span: Span) -> Option<Problem> {
    comment.strip_prefix("/*").filter(|inside| !inside.ends_with("*/"))?;
    Some(Problem::error(Span { end: span.start + 2, ..span }, "this comment is never closed").help("end it with `*/`"))
}

/// The length of a text's first line, up to any comment.
fn before_comment(text: &str, block_comments: bool) -> usize {
    let bytes = text.as_bytes();
    let stops = |&at: &usize| match bytes[at..] {
        [b'\n', ..] | [b'/', b'/', ..] => true,
        [b'/', b'*', ..] => block_comments,
        _ => false,
    };
    (0..bytes.len()).find(stops).unwrap_or(bytes.len())
}
