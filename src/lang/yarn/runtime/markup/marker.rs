//! What the readers of both releases share: a marker, the text that it stands for, and the result.

use fixed_decimal::Decimal;
use icu_locale_core::Locale;
use icu_plurals::{PluralCategory, PluralRules};

use super::tokens::Property;
use crate::lang::yarn::release::Release;

/// An `Err` says what is wrong with the markup.
pub type Read<T> = Result<T, String>;

/// In these languages `one` means a whole part of 1. The game keeps the sign, though CLDR drops it, so -1 is `other`.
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

pub struct Marker<'a> {
    pub name: &'a str,
    pub properties: Vec<(&'a str, Property<'a>)>,
    /// For release 3: the reader's progress when the marker opened, which tells whether it encloses anything.
    pub start: usize,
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
