//! Small helpers for the wording of messages.

use std::borrow::Cow;

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and nobody mistypes a name longer than this.
    const LONGEST: usize = 80;
    if name.len() > LONGEST {
        return None;
    }
    let lower = name.to_lowercase();
    let letters = lower.chars().filter(|c| c.is_alphanumeric()).count();
    let allowed = if letters < 3 { 0 } else { (letters / 3).clamp(1, 3) };
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// "did you mean `Gate`?", if a candidate is near enough.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(name, candidates).map(|near| format!("did you mean `{near}`?"))
}

/// "1 option", "2 options".
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn hex(bytes: &[u8]) -> String {
    let mut digits = String::new();
    push_hex(bytes, &mut digits);
    digits
}

#[inline]
pub fn push_hex<'a>(bytes: impl IntoIterator<Item = &'a u8>, out: &mut String) {
    for digit in bytes.into_iter().flat_map(|byte| [byte >> 4, byte & 15]) {
        out.push(char::from(digit + if digit < 10 { b'0' } else { b'a' - 10 }));
    }
}

/// Escapes what a terminal would obey instead of show. Tabs and line ends pass.
pub fn printable(text: &str) -> Cow<'_, str> {
    let obeyed = |c: char| c.is_control() && c != '\n' && c != '\t';
    // Only these bytes start such a character. With no early exit, many are tested at once.
    let is_suspect = text.bytes().fold(false, |any, byte| any | (byte < b' ') | (byte == 0x7f) | (byte == 0xc2));
    if !is_suspect || !text.contains(obeyed) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if obeyed(character) {
            shown.push_str(&format!("\\x{:02x}", character as u32));
        } else {
            shown.push(character);
        }
    }
    Cow::Owned(shown)
}

/// JSON escapes only the first 32 of the characters that a terminal obeys. This escapes the rest, as JSON does.
pub fn printable_json(json: &str) -> Cow<'_, str> {
    let obeyed = |c: char| matches!(c, '\x7f'..='\u{9f}');
    if !json.contains(obeyed) {
        return Cow::Borrowed(json);
    }
    json.chars().map(|c| if obeyed(c) { format!("\\u{:04x}", c as u32) } else { c.into() }).collect()
}

/// At most `limit` characters, ending in an ellipsis if some were cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    let mut rest = text.chars();
    if limit > 1 {
        rest.nth(limit - 2);
    }
    let kept = &text[..text.len() - rest.as_str().len()];
    if rest.nth(1).is_some() { Cow::Owned([kept, "…"].concat()) } else { Cow::Borrowed(text) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn swapped_letters_find_their_name() {
        assert_eq!(nearest("Gaet", ["Road", "Gate"]), Some("Gate"));
        assert_eq!(nearest("Cellar", ["Road", "Gate"]), None);
    }

    #[test]
    fn text_is_cut_by_its_characters() {
        let cut = [0, 1, 2, 3, 4].map(|limit| shorten("éàü", limit));
        assert_eq!(cut, ["…", "…", "é…", "éàü", "éàü"]);
    }

    #[test]
    fn escape_sequences_are_shown_not_sent() {
        assert_eq!(printable("a\x1b[2J\tb"), "a\\x1b[2J\tb");
    }
}
