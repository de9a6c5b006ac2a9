//! Matching a phrase, as someone read it off a screen, against a line as it was written.

/// Stands for whatever is filled in as the script runs.
pub const BLANK: char = '\0';

pub struct Phrase {
    folded: String,
    characters: Vec<char>,
}

impl Phrase {
    /// None if it has no letter or digit.
    pub fn new(text: &str) -> Option<Self> {
        let folded = fold(&text.replace(BLANK, " "));
        (!folded.is_empty()).then(|| Self { characters: folded.chars().collect(), folded })
    }

    /// The most that [`Phrase::fit`] gives.
    pub fn weight(&self) -> usize {
        self.characters.iter().filter(|&&character| character != ' ').count()
    }

    pub fn is_in(&self, text: &str) -> bool {
        fold(text).contains(&self.folded)
    }

    /// How many letters of the phrase match the line's own words, where its blanks match the rest. None if they are too
    /// few to go by.
    pub fn fit(&self, written: &str) -> Option<usize> {
        let template = fold(&without_markup(written));
        if template.contains(&self.folded) || self.is_in(written) {
            return Some(self.weight());
        }
        let matched = template.contains(BLANK).then(|| self.around_blanks(&template)).flatten();
        matched.filter(|&matched| matched >= 4 && 3 * matched >= self.weight())
    }

    fn around_blanks(&self, template: &str) -> Option<usize> {
        // For each start of the phrase, the most of it that is matched by the template's own words, up to here.
        let mut best: Vec<_> = (0..=self.characters.len()).map(|length| (length == 0).then_some(0)).collect();
        let mut whole = None;
        for own in template.chars() {
            if own == BLANK {
                (1..best.len()).for_each(|length| best[length] = best[length].max(best[length - 1]));
            } else {
                for (at, &character) in self.characters.iter().enumerate().rev() {
                    best[at + 1] = best[at].filter(|_| character == own).map(|sum| sum + usize::from(own != ' '));
                }
            }
            whole = whole.max(best[self.characters.len()]);
        }
        whole
    }
}

/// In lower case, with one space for all that stands between words, and none beside a blank.
fn fold(text: &str) -> String {
    let (mut folded, mut is_apart) = (String::with_capacity(text.len()), false);
    for character in text.chars().filter(|character| !"'’".contains(*character)).flat_map(char::to_lowercase) {
        if character.is_alphanumeric() || character == BLANK {
            folded.extend(
                (is_apart && character != BLANK && !folded.is_empty() && !folded.ends_with(BLANK)).then_some(' '),
            );
            folded.push(character);
        }
        is_apart = !character.is_alphanumeric();
    }
    folded
}

/// Drops what a player does not see, and puts a blank for what is filled in. It need not be exact, since the line is
/// also tried as it stands.
fn without_markup(mut rest: &str) -> String {
    let mut kept = String::new();
    while let Some(first) = rest.chars().next() {
        let (after, up_to) = (&rest[first.len_utf8()..], |close: &str| rest.find(close).map(|at| at + close.len()));
        let next = after.chars().next().unwrap_or(' ');
        let (length, put) = match first {
            '{' if let Some(length) = up_to("}") => (length, "\0"),
            '[' if let Some(length) = up_to("]") => {
                (length, if rest[..length].contains(['{', '%']) { "\0" } else { "" })
            }
            '<' if let Some(length) = up_to(if next == '<' { ">>" } else { ">" }) => (length, ""),
            '%' if next.is_ascii_alphanumeric() => (2, "\0"),
            '^' if next.is_ascii_digit() => (2, ""),
            '\\' if next == 'c' && after[1..].starts_with(|c: char| c.is_ascii_alphanumeric()) => (3, ""),
            '\\' if "nt".contains(next) => (2, " "),
            '#' if kept.ends_with(' ') && next.is_alphabetic() => (rest.find(' ').unwrap_or(rest.len()), ""),
            _ => (first.len_utf8(), &rest[..first.len_utf8()]),
        };
        kept += put;
        rest = &rest[length..];
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(phrase: &str, line: &str) -> Option<usize> {
        Phrase::new(phrase).unwrap().fit(line)
    }

    #[test]
    fn case_punctuation_and_markup_do_not_count() {
        assert_eq!(fit("DONT go, there", "Al: Don’t [wave size=2]g[b]o[/b][/wave] there! #line:1"), Some(11));
        assert_eq!(fit("red alert", "\\c2Red<color:fff> ^3alert"), Some(8));
        assert_eq!(fit("rat", "for a time"), None);
    }

    #[test]
    fn a_blank_takes_any_value_but_not_most_of_the_phrase() {
        assert_eq!(fit("you have 12 apples left", "You have {$n} [plural value={$n} one=\"apple\"/] left."), Some(11));
        assert_eq!(fit("have 12 coins", "You have %d coins."), Some(9));
        assert_eq!(fit("you have 12 pears", "You have {$n} apples."), Some(7));
        assert_eq!(fit("the dragon sleeps tonight", "The {$beast}"), None);
        assert_eq!(fit("bad luck for ever", "Bad luck. #line:x"), None);
    }
}
