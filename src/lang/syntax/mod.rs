//! What the languages' parsers share: a scanner that each configures, a cursor over its tokens,
//! precedence climbing, and the parts of a condition.

mod assignments;
mod completeness;
mod cursor;
mod logic;
mod nodes;
mod scanner;

pub use assignments::{ASSIGNMENTS, INCREMENTS};
pub use cursor::{Chain, Cursor, MAX_NESTING, Operators, Parsed, too_deep};
pub use logic::Logic;
pub use nodes::{Head, Header, comment_length, editor_json, ends_node, header_class, unclosed_comment};
pub use scanner::{Lexicon, Token, TokenKind, ascii_name, decimal, none, prefix_while};
