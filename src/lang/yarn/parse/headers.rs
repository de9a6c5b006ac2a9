//! What a node's headers say.

use super::{Body, Parser, code, items, strict};
use crate::lang::syntax::{Header, Parsed};
use crate::lang::yarn::release::{CLASSIC, Release, refusal};
use crate::lang::yarn::tree::{Node, Slice};
use crate::source::{Problem, Span};

impl<'a> Parser<'a, '_> {
    pub(super) fn node(&mut self, file: Slice<'a>, headers: &[Header<'a>], dashes: Span, mut body: Body<'a>) {
        let (mut title, mut subtitle, mut tracking, mut when) = (None, None, None, Vec::new());
        let is_old = self.release == Release::Two;
        for header in headers {
            let end = header.span.end as usize;
            let value = file.part(end - header.value.len()..end);
            let kept = kept_value(file, header, self.release);
            self.problems.extend(strict::header(header, value, self.release));
            let known = match header.name {
                "title" => {
                    self.problems.keep(check_title(value, kept, self.release));
                    &mut title
                }
                "subtitle" if !is_old && !value.text.is_empty() => &mut subtitle,
                "tracking" => {
                    tracking = self.problems.keep(tracking_of(kept));
                    continue;
                }
                "when" if !is_old => {
                    let always = || items::when(Slice { text: "always", ..value }, header.span).ok();
                    when.extend(self.problems.keep(items::when(value, header.span)).or_else(always));
                    continue;
                }
                // The body is then one string for the game to read, and the node does nothing.
                "tags" if is_old && kept.text.split(' ').any(|tag| tag == "rawText") => {
                    body.statements.clear();
                    continue;
                }
                _ => continue,
            };
            if known.replace(value).is_some() {
                self.problems.error(header.span, format!("this node has a `{}:` already", header.name));
            }
        }
        if let Some(second) = when.iter().filter(|condition| condition.once).nth(1) {
            self.problems.add(refusal(second.span, "a second `once` in a node's headers", "keep only the first"));
        }
        let Some(title) = title else {
            let problem = Problem::error(headers.first().map_or(dashes, |first| first.span), "this node has no title");
            return self.problems.add(problem.help("put a line such as `title: Start` before its `---`"));
        };
        if body.is_empty {
            self.story.empty_nodes.extend(when.is_empty().then_some(title));
            let problem = Problem::warning(title.span, format!("`{}` is empty, so it is left out", title.text));
            return self.problems.add(problem);
        }
        let (end, body) = (body.end.unwrap_or(dashes), body.statements);
        self.story.nodes.push(Node { title, subtitle, tracking, when, body, end });
    }
}

/// A value as the game has it: with the spaces after it, and in release 2 with any comment.
fn kept_value<'a>(file: Slice<'a>, header: &Header, release: Release) -> Slice<'a> {
    let mut rest = file.after(header.span.start as usize);
    let line = rest.take_line().unwrap_or(rest);
    let value = line.after(line.text.find(':').map_or(0, |colon| colon + 1));
    match release {
        Release::Two => value.after(value.text.len() - value.text.trim_start_matches(' ').len()),
        Release::Three => value.part(0..value.text.find("//").unwrap_or(value.text.len())).trim_start(),
    }
}

fn tracking_of(value: Slice) -> Parsed<bool> {
    match value.text {
        "always" | "never" => Ok(value.text == "always"),
        _ => Err(Problem::warning(value.span, "this header does nothing")
            .help("`tracking:` is `always` or `never`, with not even a space after it")),
    }
}

fn check_title(title: Slice, kept: Slice, release: Release) -> Parsed<()> {
    let (text, alone) = (title.text, "leave nothing but the title on its line");
    if release == Release::Two {
        return match text.chars().find(|&c| strict::is_reserved(c)) {
            _ if text.is_empty() => Err(Problem::error(title.span, "this title is empty").help("name the node")),
            Some(odd) => Err(Problem::error(title.span, format!("a title cannot hold `{odd}`"))
                .help(format!("rename the node; {CLASSIC}"))),
            None if kept.text != text => Err(refusal(kept.span, "a space or a comment beside a title", alone)),
            None => Ok(()),
        };
    }
    if !items::is_title(text) || code::identifier(text) == 0 {
        Err(Problem::error(title.span, "a title is one word of letters, digits and `_`, and starts with no digit")
            .help(format!("rename the node; {CLASSIC}")))
    } else if code::identifier(text) < text.len() {
        Err(refusal(title.span, "`.` and `-` in a title, since version 3", "write `_` instead"))
    } else if let Some(problem) = strict::name(title).or_else(|| strict::spaces(kept)) {
        Err(problem)
    } else if kept.text != text {
        let message = format!("Yarn Spinner keeps the space after this title, so it finds no node `{text}`");
        Err(Problem::warning(kept.span, message).help(alone))
    } else {
        Ok(())
    }
}
