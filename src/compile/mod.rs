//! What every front end is, and the builder that they emit through. Knows no one language.

mod builder;
mod condition;
mod emit;
mod inspector;
mod language;
mod loader;
mod near;
mod problems;
mod request;
mod unread;
mod unset;
mod uses;

pub use builder::{Builder, Label, region};
pub use condition::{Term, TestedAssignment};
pub use inspector::{Expansion, Inspector, Part};
pub use language::{
    Candidate, Completeness, Description, Highlight, Language, Parameter, Pick, Picked, SAVE_PREFIX, TokenClass,
    Translated,
};
pub use loader::{Loaded, Loader, Loading, NO_ENGINE, Origin};
pub use problems::{Problems, place};
pub use request::{
    Build, Context, ForeignFile, GameFunction, GameInfo, Lines, Purpose, Quirk, Request, Snippet, SnippetKind,
};
pub use unset::{SET_OR_LIST, SET_OR_START, Suspects};
pub use uses::Uses;
