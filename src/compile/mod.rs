//! What every front end is, and the builder that they emit through. Knows no one language.

mod builder;
mod emit;
mod language;
mod request;

pub use builder::{Builder, Label};
pub use language::{Completeness, Expansion, Highlight, Language, Part, Quirk, TokenClass};
pub use request::{
    Build, Context, GameFunction, GameInfo, Loaded, Loading, Problems, Purpose, Request, Snippet, SnippetKind,
};
