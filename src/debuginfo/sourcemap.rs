//! Jacquard's JSON sourcemap.

use super::DebugInfo;
use crate::bytecode::Unit;

/// Files come back named as the map names them, with no source and no checksum.
pub fn read(_json: &[u8], _units: &[Unit]) -> Result<Vec<DebugInfo>, String> {
    Err("unwritten".into())
}

pub fn write(_units: &[Unit], _debug: &[DebugInfo]) -> Vec<u8> {
    Vec::new()
}
