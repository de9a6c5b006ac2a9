//! Takes the markers out of a line, and serves those that stand for text.

use fixed_decimal::Decimal;
use icu_locale_core::Locale;
use icu_plurals::{PluralCategory, PluralRules};
use rustc_hash::FxHashSet;

use super::markup_tokens::{Property, Token, tokens, unescape_brackets};
use super::old_markup;
use crate::lang::syntax::{MAX_NESTING, prefix_while};
use crate::lang::yarn::release::Release;

/// An `Err` says what is wrong with the markup.
pub type Read<T> = Result<T, String>;

/// The marker that the game puts around a speaker's name.
const SPEAKER: &str = "character";

/// Their `one` is a whole part of 1, to which the game leaves its sign, though CLDR drops it.
const SIGNED_ONE: [&str; 20] = [
    "ast", "ca", "de", "en", "et", "fi", "fy", "gl", "ia", "io", "it", "ji", "lij", "nl", "sc", "scn", "sv", "sw",
    "ur", "yi",
];

#[derive(Default)]
pub struct Plain {
    pub text: String,
    /// The offset of the colon that ends the speaker's name.
    pub colon: Option<usize>,
    /// A character that cut a marker short. The game sees no fault, and shows the rest of the marker as text.
    pub stray: Option<char>,
}

impl Plain {
    pub fn as_written(text: String) -> Self {
        Self { colon: text.find(':').filter(|&colon| !text[..colon].ends_with('\\')), text, stray: None }
    }
}

/// Without a locale, the text that a value chooses is not looked for.
pub fn read(line: &str, locale: Option<&str>, release: Release) -> Read<Plain> {
    if release == Release::Two {
        return old_markup::read(line, locale);
    }
    let read = |line: &str| Reader { locale, ..Reader::default() }.read(&line.replace("\\:", ":"));
    let Some(marked) = with_speaker_marked(line) else { return read(line) };
    read(&marked).or_else(|_| {
        read(line)?;
        Err("all before the first `:` is taken for a speaker's name, and this cannot be one; write `\\:`".into())
    })
}

/// The game does this before it reads any markup, so a quote or half a marker in the name breaks the line.
fn with_speaker_marked(line: &str) -> Option<String> {
    let mut escaped = false;
    let colon = line.find(|character| {
        let is_plain = !escaped;
        escaped = is_plain && character == '\\';
        is_plain && character == ':'
    })?;
    let (head, speech) = line.split_at(colon + 1 + prefix_while(&line[colon + 1..], char::is_whitespace));
    let is_marked = line.trim_start().strip_prefix('[').is_some_and(|marker| marker.starts_with(SPEAKER));
    (!is_marked).then(|| format!("[{SPEAKER} name=\"{}\"]{head}[/{SPEAKER}]{speech}", &line[..colon]))
}

pub struct Marker<'a> {
    pub name: &'a str,
    properties: Vec<(&'a str, Property<'a>)>,
    /// What [`Reader::progress`] was when it opened.
    start: usize,
}

impl<'a> Marker<'a> {
    pub fn new(name: &'a str, properties: Vec<(&'a str, Property<'a>)>) -> Self {
        Self { name, properties, start: 0 }
    }

    pub fn get(&self, name: &str) -> Option<Property<'a>> {
        let name = name.to_lowercase();
        self.properties.iter().find(|(known, _)| known.to_lowercase() == name).map(|&(_, value)| value)
    }

    /// The text that a `select`, a `plural` or an `ordinal` stands for.
    pub fn replacement(&self, locale: Option<&str>, release: Release) -> Read<String> {
        let name = self.name;
        let value = self.get("value").ok_or_else(|| format!("`[{name}]` has no `value`"))?;
        // Release 2 goes by the value's text. Release 3 widens a float in a plural, so 0.1 gains digits.
        let is_old = release == Release::Two;
        let number = if is_old { value.text().parse().ok() } else { value.number() }.filter(|_| name != "select");
        let shown = number.filter(|_| !is_old).map_or_else(|| value.text(), |number: f64| number.to_string());
        let wanted = match (number, locale) {
            (None, _) if name != "select" => {
                return Err(format!("`[{name}]` needs a number with no quotes, not `{shown}`"));
            }
            (_, None) => return Ok(shown),
            (Some(number), Some(locale)) => plural_class(number, locale, name == "ordinal")?,
            (None, _) => &shown,
        };
        match self.get(wanted).ok_or_else(|| format!("`[{name}]` has no text for `{wanted}`"))? {
            chosen if is_old || number.is_none() || chosen.is_text() => Ok(chosen.text().replace('%', &shown)),
            _ => Err(format!("`[{name}]` needs quotes around its text for `{wanted}`")),
        }
    }
}

#[derive(Default)]
struct Reader<'a> {
    locale: Option<&'a str>,
    plain: Plain,
    /// Innermost last.
    open: Vec<Marker<'a>>,
    /// Closed out of turn. The game settles these only when text or a new marker comes.
    closing: Vec<&'a str>,
    /// How many markers have closed.
    closed: usize,
    /// The next text loses a leading space.
    trims: bool,
}

impl<'a> Reader<'a> {
    fn read(mut self, line: &'a str) -> Read<Plain> {
        use Token::{Close, Equals, Name, Open, Slash, Stray, Text, Value};
        let tokens = tokens(line);
        let mut rest = &tokens[..];
        while let Some(&first) = rest.first() {
            let mut taken = 1;
            match *rest {
                [Text(text), ..] => self.text(text)?,
                [Open(_), Slash, Close(_), ..] => {
                    self.close_all()?;
                    taken = 3;
                }
                [Open(_), Slash, Name(name), Close(_), ..] => {
                    self.close_named(name)?;
                    taken = 4;
                }
                [Open(_), Name("nomarkup"), Close(start), ..] => {
                    let end = rest.windows(4).enumerate().find_map(|(index, tokens)| match *tokens {
                        [Open(end), Slash, Name("nomarkup"), Close(_)] => Some((index, end)),
                        _ => None,
                    });
                    let (index, end) = end.ok_or("`[nomarkup]` is never closed")?;
                    self.text(&line[start..end])?;
                    taken = index + 4;
                }
                [Open(_), Name(name), Stray(odd), ..] => {
                    return Err(format!("a name holds only letters, digits and `_`, unlike `{name}{odd}`"));
                }
                [Open(_), Name(name), ..] => {
                    self.open(name)?;
                    // In `[a=1]`, the name is also that of a property.
                    taken += usize::from(!matches!(rest.get(2), Some(Equals)));
                }
                [Name(key), Equals, Value(value), ..] => {
                    self.open.last_mut().into_iter().for_each(|marker| marker.properties.push((key, value)));
                    taken = 3;
                }
                [Slash, Close(_), ..] => self.close_innermost(true)?,
                [Stray(odd), ..] => self.plain.stray = self.plain.stray.or(Some(odd)),
                [Open(_) | Name(_) | Slash, ..] => return Err(self.fault(first)),
                _ => {}
            }
            rest = &rest[taken..];
        }
        // The game overlooks a single one.
        if self.closing.len() > 1 {
            self.settle()?;
        }
        match self.open.last() {
            Some(Marker { name, .. }) if self.closing.contains(name) => {
                Err(format!("`[/{name}]` ends the line out of turn: close the inner marker first"))
            }
            Some(Marker { name, .. }) => Err(format!("`[{name}]` is never closed")),
            None => Ok(self.plain),
        }
    }

    /// For a token that has no place where it stands.
    fn fault(&self, token: Token) -> String {
        let marker = self.open.last().map_or("", |marker| marker.name);
        match token {
            Token::Name(key) => format!("in `[{marker}]`, `{key}` needs `=` and a word, a plain number or quoted text"),
            Token::Slash => format!("in `[{marker}]`, only `]` may follow a `/`"),
            _ => "a `[` starts no marker".into(),
        }
    }

    /// Grows with each text and each marker.
    fn progress(&self) -> usize {
        self.plain.text.len() + self.closed
    }

    fn text(&mut self, text: &str) -> Read<()> {
        self.settle()?;
        let trims = std::mem::take(&mut self.trims);
        let text = text.strip_prefix(char::is_whitespace).filter(|_| trims).unwrap_or(text);
        self.plain.text.push_str(&unescape_brackets(text));
        Ok(())
    }

    fn open(&mut self, name: &'a str) -> Read<()> {
        self.settle()?;
        if self.open.len() == MAX_NESTING {
            return Err(format!("more than {MAX_NESTING} markers are open at once"));
        }
        self.open.push(Marker { name, properties: Vec::new(), start: self.progress() });
        Ok(())
    }

    fn close_named(&mut self, name: &'a str) -> Read<()> {
        if name == SPEAKER && self.plain.colon.is_none() {
            self.plain.colon = self.plain.text.trim_end().strip_suffix(':').map(str::len);
        }
        match self.open.last() {
            Some(innermost) if innermost.name == name => return self.close_innermost(false),
            Some(_) => self.closing.push(name),
            None => return Err(closes_nothing(name)),
        }
        Ok(())
    }

    fn close_innermost(&mut self, is_point: bool) -> Read<()> {
        self.open.pop().map_or(Ok(()), |marker| self.close(marker, is_point))
    }

    fn close_all(&mut self) -> Read<()> {
        while let Some(marker) = self.open.pop() {
            self.is_closing(marker.name);
            self.close(marker, false)?;
        }
        self.settle()
    }

    /// Takes the name off the list, too.
    fn is_closing(&mut self, name: &str) -> bool {
        self.closing.iter().position(|&each| each == name).map(|index| self.closing.swap_remove(index)).is_some()
    }

    fn settle(&mut self) -> Read<()> {
        for index in (0..self.open.len()).rev() {
            if self.is_closing(self.open[index].name) {
                let marker = self.open.remove(index);
                self.close(marker, false)?;
            }
        }
        self.closing.first().map_or(Ok(()), |name| Err(closes_nothing(name)))
    }

    fn close(&mut self, marker: Marker, is_point: bool) -> Read<()> {
        let (name, mut keys) = (marker.name, FxHashSet::default());
        if let Some((key, _)) = marker.properties.iter().find(|(key, _)| !keys.insert(key)) {
            return Err(format!("`[{name}]` has `{key}` twice"));
        }
        if !matches!(name, "select" | "plural" | "ordinal") {
            let trims = marker.properties.iter().find(|(key, _)| *key == "trimwhitespace");
            self.trims = trims.map_or(is_point, |(_, trims)| matches!(trims, Property::Bool(true)));
            self.closed += 1;
        } else if marker.start == self.progress() {
            self.plain.text.push_str(&marker.replacement(self.locale, Release::Three)?);
        } else {
            return Err(format!("`[{name}]` holds no text: end it with `/]`"));
        }
        Ok(())
    }
}

pub fn closes_nothing(name: &str) -> String {
    format!("`[/{name}]` closes nothing")
}

pub fn plural_class(value: f64, locale: &str, is_ordinal: bool) -> Read<&'static str> {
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
