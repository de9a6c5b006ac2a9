//! Jacquard's debug text: a listing of both files with notes.

use std::collections::BTreeMap;

use super::DebugInfo;
use crate::bytecode::{Program, Unit};

/// The notes on a unit's instructions, by address.
pub fn read(_text: &str, _unit: &Unit) -> Result<BTreeMap<u32, String>, String> {
    Err("unwritten".into())
}

pub fn write(_program: &Program, _debug: &[DebugInfo]) -> String {
    String::new()
}
