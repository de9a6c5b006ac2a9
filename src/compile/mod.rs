//! What every front end is, and the builder that they emit through. Knows no one language.

mod builder;
mod condition;
mod emit;
mod language;
mod near;
mod request;
mod unread;
mod unset;

pub use builder::{Builder, Label};
pub use condition::{Term, TestedAssignment};
pub use language::{
    Candidate, Completeness, Description, Expansion, Highlight, Language, OURS, Parameter, Part, Pick, Picked, Quirk,
    TokenClass, Translated,
};
pub use request::{
    Build, Context, ForeignFile, GameFunction, GameInfo, Lines, Loaded, Loading, Problems, Purpose, Request, Snippet,
    SnippetKind,
};
pub use unset::{SET_OR_LIST, SET_OR_START, Suspects, Uses};
