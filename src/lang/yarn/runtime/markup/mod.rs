//! Takes the markers out of a line, and replaces those that stand for text.

mod marker;
mod release_2;
mod release_3;
mod tokens;

use crate::lang::yarn::release::Release;
use marker::Read;
pub use marker::{Plain, plural_class};

/// Without a locale, the text that a value chooses is not looked for.
pub fn read(line: &str, locale: Option<&str>, release: Release) -> Read<Plain> {
    match release {
        Release::Two => release_2::read(line, locale),
        Release::Three => release_3::read(line, locale),
    }
}
