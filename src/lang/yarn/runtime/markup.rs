//! Takes the markers out of a line, and serves those that stand for text.

use fixed_decimal::Decimal;
use icu_locale_core::Locale;
use icu_plurals::{PluralCategory, PluralRules};
use rustc_hash::FxHashMap;

use crate::lang::syntax::prefix_while;

/// An `Err` says what is wrong with the markup.
type Read<T> = Result<T, String>;

/// What a number may hold, and a word may not.
const SIGNS: [char; 3] = ['-', '+', '.'];

/// Their `one` is a whole part of 1, to which the game leaves its sign, though CLDR drops it.
const SIGNED_ONE: [&str; 20] = [
    "ast", "ca", "de", "en", "et", "fi", "fy", "gl", "ia", "io", "it", "ji", "lij", "nl", "sc", "scn", "sv", "sw",
    "ur", "yi",
];

pub struct Plain {
    pub text: String,
    /// The offset of the first colon that was not escaped.
    pub colon: Option<usize>,
}

impl Plain {
    pub fn as_written(text: String) -> Self {
        Self { colon: text.find(':').filter(|&colon| !text[..colon].ends_with('\\')), text }
    }

    /// In the quotes of a marker, `%` stands for `value`, and more can be escaped.
    fn push(&mut self, written: &str, value: Option<&str>) {
        let escaped = if value.is_some() { "[]:%\"\\" } else { "[]:" };
        let mut characters = written.chars().peekable();
        while let Some(character) = characters.next() {
            match (character, value) {
                ('\\', _) => self.text.push(characters.next_if(|&next| escaped.contains(next)).unwrap_or('\\')),
                ('%', Some(value)) => self.text.push_str(value),
                _ => {
                    self.colon = self.colon.or((character == ':').then_some(self.text.len()));
                    self.text.push(character);
                }
            }
        }
    }
}

enum Marker<'a> {
    Open(&'a str),
    /// With an empty name, it closes all.
    Close(&'a str),
    Point(&'a str, Properties<'a>),
}

#[derive(Clone, Copy)]
struct Property<'a> {
    text: &'a str,
    /// If it is written as one, with no quotes.
    number: Option<f64>,
}

struct Properties<'a>(Vec<(&'a str, Property<'a>)>);

impl<'a> Properties<'a> {
    fn get(&self, name: &str) -> Option<Property<'a>> {
        let name = name.to_lowercase();
        self.0.iter().find(|(known, _)| known.to_lowercase() == name).map(|&(_, value)| value)
    }
}

/// Without a locale, plurals are not looked into.
pub fn read(mut rest: &str, locale: Option<&str>) -> Read<Plain> {
    let mut plain = Plain { text: String::new(), colon: None };
    let mut open = FxHashMap::<&str, usize>::default();
    while let Some(at) = rest.match_indices('[').map(|(at, _)| at).find(|&at| !rest[..at].ends_with('\\')) {
        plain.push(&rest[..at], None);
        rest = &rest[at + 1..];
        match marker(&mut rest)? {
            Marker::Open("nomarkup") => plain.push(verbatim(&mut rest)?, None),
            Marker::Open(name) => *open.entry(name).or_default() += 1,
            Marker::Close("") => open = FxHashMap::default(),
            Marker::Close(name) => match open.get_mut(name) {
                Some(count @ 1..) => *count -= 1,
                _ => return Err(format!("`[/{name}]` closes nothing")),
            },
            Marker::Point(name @ ("select" | "plural" | "ordinal"), properties) => {
                let value = properties.get("value").ok_or_else(|| format!("`[{name}]` has no `value`"))?;
                let shown = match value.number {
                    Some(number) if name == "select" => (number as f32).to_string(),
                    // The game widens a float here, so 0.1 gains digits.
                    Some(number) => number.to_string(),
                    None => value.text.into(),
                };
                let wanted = match (value.number, locale) {
                    _ if name == "select" => &shown,
                    (None, _) => return Err(format!("`[{name}]` needs a number with no quotes, not `{shown}`")),
                    (Some(number), Some(locale)) => plural_class(number, locale, name == "ordinal")?,
                    (Some(_), None) => continue,
                };
                let chosen = properties.get(wanted).ok_or_else(|| format!("`[{name}]` has no text for `{wanted}`"))?;
                plain.push(chosen.text, Some(&shown));
            }
            Marker::Point(_, properties) => {
                if properties.get("trimwhitespace").is_none_or(|trims| !trims.text.eq_ignore_ascii_case("false")) {
                    rest = rest.strip_prefix(char::is_whitespace).unwrap_or(rest);
                }
            }
        }
    }
    plain.push(rest, None);
    let unclosed = open.into_iter().filter(|&(_, count)| count > 0).min();
    unclosed.map_or(Ok(plain), |(name, _)| Err(format!("`[{name}]` is never closed")))
}

/// Takes what follows a `[`, up to and including its `]`.
fn marker<'a>(rest: &mut &'a str) -> Read<Marker<'a>> {
    let closes = eat(rest, '/');
    let (name, mut properties) = (word(rest), Vec::new());
    let broken = || format!("`[{}{name}` does not go on as a marker", if closes { "/" } else { "" });
    if closes {
        return eat(rest, ']').then_some(Marker::Close(name)).ok_or_else(broken);
    }
    let mut key = name;
    while !key.is_empty() {
        if key.contains(SIGNS) {
            return Err(format!("a name holds only letters, digits and `_`, unlike `{key}`"));
        } else if eat(rest, '=') {
            properties.push((key, value(rest).ok_or_else(broken).and_then(property)?));
        } else if key != name {
            return Err(broken());
        }
        key = word(rest);
    }
    let marker = if eat(rest, '/') { Marker::Point(name, Properties(properties)) } else { Marker::Open(name) };
    (!name.is_empty() && eat(rest, ']')).then_some(marker).ok_or_else(broken)
}

fn eat(rest: &mut &str, symbol: char) -> bool {
    rest.trim_start().strip_prefix(symbol).map(|after| *rest = after).is_some()
}

/// A name or a number; empty if there is neither.
fn word<'a>(rest: &mut &'a str) -> &'a str {
    let text = rest.trim_start();
    let word;
    (word, *rest) = text.split_at(prefix_while(text, |c| c.is_alphanumeric() || c == '_' || SIGNS.contains(&c)));
    word
}

/// Gives its text, and whether that was in quotes.
fn value<'a>(rest: &mut &'a str) -> Option<(&'a str, bool)> {
    if !eat(rest, '"') {
        return Some((word(rest), false)).filter(|(word, _)| !word.is_empty());
    }
    let mut escaped = false;
    let ends = |character| {
        let is_plain = !escaped;
        escaped = is_plain && character == '\\';
        is_plain && character == '"'
    };
    let quoted;
    (quoted, *rest) = rest.split_once(ends)?;
    Some((quoted, true))
}

/// The game's numbers have no exponent here, though it prints large and small ones with one.
fn property((text, is_quoted): (&str, bool)) -> Read<Property<'_>> {
    if is_quoted || !(text.contains(SIGNS) || text.starts_with(|c: char| c.is_ascii_digit())) {
        return Ok(Property { text, number: None });
    }
    let is_plain = !text.contains(|c: char| c == '+' || c.is_alphabetic());
    let number = text.parse::<i32>().map(f64::from).or_else(|_| text.parse::<f32>().map(f64::from));
    let number = number.ok().filter(|_| is_plain);
    let number = number.ok_or_else(|| format!("`{text}` is neither a word nor a plain number"))?;
    Ok(Property { text, number: Some(number) })
}

/// Takes the inside of a `[nomarkup]`, and its end.
fn verbatim<'a>(rest: &mut &'a str) -> Read<&'a str> {
    let text = *rest;
    for (at, _) in text.match_indices('[') {
        *rest = &text[at + 1..];
        if eat(rest, '/') && word(rest) == "nomarkup" && eat(rest, ']') {
            return Ok(&text[..at]);
        }
    }
    Err("`[nomarkup]` is never closed".into())
}

fn plural_class(value: f64, locale: &str, is_ordinal: bool) -> Read<&'static str> {
    let number: Decimal = value.to_string().parse().map_err(|_| format!("`{value}` is not a number"))?;
    let known: Locale = locale.replace('_', "-").parse().unwrap_or(Locale::UNKNOWN);
    if value < 0.0 && !is_ordinal && SIGNED_ONE.contains(&known.id.language.as_str()) {
        return Ok("other");
    }
    let language = known.into();
    let rules =
        if is_ordinal { PluralRules::try_new_ordinal(language) } else { PluralRules::try_new_cardinal(language) };
    Ok(match rules.map_err(|_| format!("there are no plural rules for `{locale}`"))?.category_for(&number) {
        PluralCategory::Zero => "zero",
        PluralCategory::One => "one",
        PluralCategory::Two => "two",
        PluralCategory::Few => "few",
        PluralCategory::Many => "many",
        PluralCategory::Other => "other",
    })
}
