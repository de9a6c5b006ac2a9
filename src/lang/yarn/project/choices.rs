//! The markers that choose their text by a value, in a line whose values are still `{0}` and `{1}`.
//!
//! The markup parser needs the values in place. This only finds which values would fit, and leaves errors to that parser.

use crate::lang::syntax::prefix_while;
use crate::lang::yarn::runtime::placeholders;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Select,
    Plural,
    Ordinal,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Select => "select",
            Self::Plural => "plural",
            Self::Ordinal => "ordinal",
        }
    }
}

pub struct Choice<'a> {
    pub kind: Kind,
    /// The number of the value that it goes by.
    pub value: usize,
    /// The offset of that value's `{`.
    pub offset: usize,
    /// Each key with its text.
    pub forms: Vec<(&'a str, &'a str)>,
}

pub fn choices(text: &str) -> Vec<Choice<'_>> {
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some((before, after)) = rest.split_once('[') {
        rest = after;
        if before.ends_with('\\') {
            continue;
        }
        let name = word(&mut rest);
        if name == "nomarkup" {
            rest = rest.split_once("[/nomarkup]").map_or("", |(_, after)| after);
        }
        let kinds = [Kind::Select, Kind::Plural, Kind::Ordinal];
        let Some(kind) = kinds.into_iter().find(|kind| kind.name() == name) else { continue };
        let (mut value, mut forms) = (None, Vec::new());
        while let key = word(&mut rest)
            && let Some(after) = rest.trim_start().strip_prefix('=')
        {
            rest = after.trim_start();
            let offset = text.len() - rest.len() + usize::from(rest.starts_with('"'));
            let form = quoted(&mut rest).unwrap_or_else(|| word(&mut rest));
            if key.eq_ignore_ascii_case("value") {
                let whole = placeholders(form).next().filter(|(_, range)| range.len() == form.len());
                value = whole.map(|(index, _)| (index, offset));
            } else {
                forms.push((key, form));
            }
        }
        found.extend(value.map(|(value, offset)| Choice { kind, value, offset, forms }));
    }
    found
}

fn word<'a>(rest: &mut &'a str) -> &'a str {
    let (text, word);
    text = rest.trim_start();
    (word, *rest) = text.split_at(prefix_while(text, |c| !c.is_whitespace() && !"=/[]\"".contains(c)));
    word
}

fn quoted<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let (text, mut is_escaped) = (rest.strip_prefix('"')?, false);
    let ends = |character| {
        let ends = character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        ends
    };
    let inside;
    (inside, *rest) = text.split_once(ends).unwrap_or((text, ""));
    Some(inside)
}
