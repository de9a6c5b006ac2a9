//! Markup as release 2 reads it: strict within a marker, and lenient about one that is never closed.

use rustc_hash::FxHashMap;

use super::marker::{Marker, Plain, Read, closes_nothing};
use super::tokens::{Property, find_unescaped, unescape_brackets};
use crate::lang::syntax::prefix_while;
use crate::lang::yarn::release::Release;

pub fn read(mut rest: &str, locale: Option<&str>) -> Read<Plain> {
    let (mut text, mut open, mut after_marker) = (String::new(), FxHashMap::<&str, usize>::default(), false);
    while let Some(at) = find_unescaped(rest, '[') {
        text += &unescape_brackets(&rest[..at]);
        let is_after_space = text.is_empty() || (!(after_marker && at == 0) && text.ends_with(char::is_whitespace));
        (rest, after_marker) = (&rest[at + 1..], true);
        if eat(&mut rest, '/') {
            match (word(&mut rest), eat(&mut rest, ']')) {
                (name, false) => return Err(format!("`[/{name}` needs a `]`")),
                ("", _) => open = FxHashMap::default(),
                (name, _) => *open.get_mut(name).filter(|count| **count > 0).ok_or_else(|| closes_nothing(name))? -= 1,
            }
            continue;
        }
        let (marker, is_point) = marker(&mut rest)?;
        let is_replaced = matches!(marker.name, "select" | "plural" | "ordinal");
        if !is_point {
            *open.entry(marker.name).or_default() += 1;
        }
        if !is_point && (is_replaced || marker.name == "nomarkup") {
            let inside = verbatim(&mut rest, marker.name)?;
            text += if is_replaced { "" } else { inside };
        }
        if is_replaced {
            text += &marker.replacement(locale, Release::Two)?;
        }
        let trims = marker.get("trimwhitespace").map(|trims| matches!(trims, Property::Bool(true)));
        if is_after_space && trims.unwrap_or(is_point && !is_replaced) {
            rest = rest.strip_prefix(char::is_whitespace).unwrap_or(rest);
        }
    }
    Ok(Plain::as_written(text + &unescape_brackets(rest)))
}

/// Takes what follows a `[`, through its `]`. Also says whether it closes itself.
fn marker<'a>(rest: &mut &'a str) -> Read<(Marker<'a>, bool)> {
    let (name, mut properties) = (word(rest), Vec::new());
    if name.is_empty() {
        return Err("a `[` starts no marker".into());
    }
    // In `[a=1]`, the name is also that of a property.
    let mut key = if rest.trim_start().starts_with('=') { name } else { word(rest) };
    while !key.is_empty() {
        let needs = || format!("in `[{name}]`, `{key}` needs `=` and a word, a number with no sign or quoted text");
        properties.push((key, eat(rest, '=').then(|| value(rest)).flatten().ok_or_else(needs)?));
        key = word(rest);
    }
    let is_point = eat(rest, '/');
    eat(rest, ']').then(|| (Marker::new(name, properties), is_point)).ok_or_else(|| format!("`[{name}` needs a `]`"))
}

fn value<'a>(rest: &mut &'a str) -> Option<Property<'a>> {
    let text = rest.trim_start();
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        let digits;
        (digits, *rest) = text.split_at(prefix_while(text, |c| c.is_ascii_digit() || c == '.'));
        return digits.parse().map(Property::Whole).or_else(|_| digits.parse().map(Property::Single)).ok();
    }
    if let Some(inside) = text.strip_prefix('"') {
        let end = find_unescaped(inside, '"')?;
        *rest = &inside[end + 1..];
        return Some(Property::Quoted(&inside[..end]));
    }
    let word = Some(word(rest)).filter(|word| !word.is_empty())?;
    Some(word.to_ascii_lowercase().parse().map_or(Property::Word(word), Property::Bool))
}

/// Takes all that comes before the marker that closes one.
fn verbatim<'a>(rest: &mut &'a str, name: &str) -> Read<&'a str> {
    let closes =
        |mut after: &str| eat(&mut after, '/') && ["", name].contains(&word(&mut after)) && eat(&mut after, ']');
    let end = rest.match_indices('[').map(|(at, _)| at).find(|at| closes(&rest[at + 1..]));
    let inside;
    (inside, *rest) = rest.split_at(end.ok_or_else(|| format!("`[{name}]` is never closed"))?);
    Ok(inside)
}

fn eat(rest: &mut &str, symbol: char) -> bool {
    rest.trim_start().strip_prefix(symbol).map(|after| *rest = after).is_some()
}

/// Empty if there is none.
fn word<'a>(rest: &mut &'a str) -> &'a str {
    let (text, word) = (rest.trim_start(), |c: char| c.is_alphanumeric() || c == '_');
    let found;
    (found, *rest) = text.split_at(prefix_while(text, word));
    found
}
