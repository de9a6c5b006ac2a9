//! The files that a script has written or deleted.

use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Disk {
    /// By their folded names.
    pub written: BTreeMap<String, Written>,
    /// See [`crate::vm::LoadRequest::File`].
    pub mods: String,
}

#[derive(Clone)]
pub struct Written {
    pub name: String,
    /// None once the file is deleted.
    pub text: Option<Rc<String>>,
}
