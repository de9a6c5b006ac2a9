//! Files, spans and diagnostics. Knows nothing of the rest of the crate.

mod access;
mod archive;
mod diagnostic;
mod disk;
mod file;
mod json;
mod names;
mod paths;
mod text;
mod tree;
mod writing;

pub use access::Access;
pub use archive::{is_archive, split_at_archive};
pub use diagnostic::{Diagnostic, Error, ErrorKind, Problem, Result, Severity};
pub use disk::{files_through_links, files_under, is_lfs_pointer, is_readable, read_bytes, read_source};
pub use file::{Position, SourceFile, Span};
pub use json::{AnyCase, parse_json, parse_jsonc};
pub use names::{ends_with_name, last_part, path_parts, shared_ending};
pub use paths::{
    file_name, folder_of, follow_links, has_ending, local_name, normalise, real_path, relative_to, stored_path,
    with_slashes,
};
pub use text::{did_you_mean, hex, nearest, plural, printable, printable_json, push_hex, shorten};
pub use tree::{FileTree, Found, Miss, Mount, in_any_case, on_disk};
pub use writing::{HeldSignals, OutputFile, OutputKind, Sign, Staging, WRITE_BUFFER, write_files};
