//! What the replay of a trace must know of the code that a story becomes.

pub use super::runtime::candidates;
use super::runtime::{LABEL, LIBRARY, LINE, PICK};
pub use super::saves::{pick_counter, picked_id};
use crate::bytecode::RoutineKind;
use crate::compile::Language;
use crate::vm::Image;

pub const LANGUAGE: &dyn Language = &super::Yarn;

#[derive(Clone, Copy, PartialEq)]
pub enum Builtin {
    /// Makes a line or an option of a template and its values.
    Text,
    Pick,
    Draw,
    /// Any other function that a game may have its own version of.
    Library,
    Internal,
}

pub fn builtin(name: &str) -> Builtin {
    match name {
        LINE | LABEL => Builtin::Text,
        PICK => Builtin::Pick,
        _ => match LIBRARY.iter().find(|function| function.builtin.name == name) {
            Some(function) if function.draws => Builtin::Draw,
            Some(_) => Builtin::Library,
            None => Builtin::Internal,
        },
    }
}

/// Each node's name in a spelling that a source and its compiled program share. The compiler names a member of a group
/// by a checksum if it has no subtitle, so members go by their position.
pub fn node_keys(image: &Image) -> Vec<(&str, String)> {
    let (mut title, mut position) = ("", 0);
    let nodes = image.routines.iter().filter(|routine| routine.kind == RoutineKind::Node);
    let keyed = nodes.map(|node| {
        let is_member = !title.is_empty() && LANGUAGE.function_matches(&node.name, title);
        (title, position) = if is_member { (title, position + 1) } else { (&*node.name, 0) };
        (&*node.name, format!("{title}#{position}"))
    });
    keyed.collect()
}

/// For a global of the compiler's own: which of its node's it is, and that node.
pub fn split_hidden(global: &str) -> Option<(&str, &str)> {
    global.strip_prefix('(')?.strip_suffix(')')?.split_once(" of ")
}
