//! Patterns for the names of files, variables and classes.

/// `*` stands for anything, `/` included, and `?` for one character. ASCII case is ignored.
pub fn fits(name: &str, pattern: &str) -> bool {
    let mut parts = pattern.split('*');
    let (first, last) = (parts.next().unwrap_or_default(), parts.next_back());
    let Some(rest) = after(name, first) else { return false };
    let Some(last) = last else { return rest.is_empty() };
    let ends = |rest: &str| tails(rest).nth_back(last.chars().count()).and_then(|tail| after(tail, last)).is_some();
    parts.try_fold(rest, |rest, part| tails(rest).find_map(|tail| after(tail, part))).is_some_and(ends)
}

/// Longest first.
fn tails(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.char_indices().map(|(at, _)| &text[at..]).chain([""])
}

/// What is left of a text that starts with a part.
fn after<'a>(text: &'a str, part: &str) -> Option<&'a str> {
    let mut rest = text.chars();
    let is_next = |wanted: char| rest.next().is_some_and(|own| wanted == '?' || own.eq_ignore_ascii_case(&wanted));
    part.chars().all(is_next).then_some(rest.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_crosses_folders_and_a_question_mark_is_one_character() {
        let patterns = ["*.CS", "a/*", "a/?/*é.cs", "*b*c*", "a/b/cé.c?", "*", "a/b", "*.c", "?", "a/b/cé*é.cs"];
        assert_eq!(patterns.map(|pattern| u8::from(fits("A/b/cé.cs", pattern))), [1, 1, 1, 1, 1, 1, 0, 0, 0, 0]);
    }
}
