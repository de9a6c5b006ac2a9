//! Files, spans and diagnostics. Knows nothing of the rest of the crate.

mod access;
mod diagnostic;
mod disk;
mod file;
mod json;
mod paths;
mod text;
mod writing;

pub use access::Access;
pub use diagnostic::{Diagnostic, Error, ErrorKind, Problem, Result, Severity};
pub use disk::{files_through_links, files_under, read_bytes, read_source};
pub use file::{Position, SourceFile, Span};
pub use json::{AnyCase, parse_json, parse_jsonc};
pub use paths::{folder_of, follow_links, real_path, relative_to, tidy};
pub use text::{did_you_mean, hex, nearest, plural, printable, printable_json, shorten};
pub use writing::{HeldSignals, OutputFile, OutputKind, Sign, Staging, write_files};
