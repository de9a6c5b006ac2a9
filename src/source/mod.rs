//! Files, spans and diagnostics. Knows nothing of the rest of the crate.

mod diagnostic;
mod disk;
mod file;
mod text;

pub use diagnostic::{Diagnostic, Error, ErrorKind, Problem, Result, Severity};
pub use disk::{Staging, files_under, read_bytes, read_source, relative_to, write_files};
pub use file::{Position, SourceFile, Span};
pub use text::{did_you_mean, hex, nearest, plural, printable, shorten};
