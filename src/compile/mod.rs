//! What every front end is, and the builder that they emit through. Knows no one language.

mod builder;
mod condition;
mod emit;
mod inspector;
mod language;
mod loader;
mod near;
mod request;
mod unread;
mod unset;

pub use builder::{Builder, Label};
pub use condition::{Term, TestedAssignment};
pub use inspector::{Expansion, Inspector, Part};
pub use language::{
    Candidate, Completeness, Description, Highlight, Language, OURS, Parameter, Pick, Picked, Quirk, TokenClass,
    Translated,
};
pub use loader::{Loaded, Loader, Loading, NO_ENGINE, Origin};
pub use request::{
    Build, Context, ForeignFile, GameFunction, GameInfo, Lines, Problems, Purpose, Request, Snippet, SnippetKind,
};
pub use unset::{SET_OR_LIST, SET_OR_START, Suspects, Uses};
