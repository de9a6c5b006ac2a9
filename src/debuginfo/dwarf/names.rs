//! Any name as a DWARF string, which can hold no NUL. The escapes are bytes that UTF-8 never uses.

use super::{Refusal, Slice};

/// As in modified UTF-8.
const NUL: [u8; 2] = [0xc0, 0x80];
/// What follows this byte is no part of the name.
const SUFFIX: u8 = 0xff;

pub fn encode(name: &str) -> Vec<u8> {
    if name.contains('\0') {
        name.split('\0').map(str::as_bytes).collect::<Vec<_>>().join(&NUL[..])
    } else {
        name.into()
    }
}

/// Decodes to `name` too, but its bytes differ for each number.
pub fn encode_numbered(name: &str, number: usize) -> Vec<u8> {
    [&encode(name)[..], &[SUFFIX], number.to_string().as_bytes()].concat()
}

/// Only strings that stand in place are read: a shared one could be copied without end.
pub fn decode(value: Option<gimli::AttributeValue<Slice>>) -> Result<String, Refusal> {
    let Some(gimli::AttributeValue::String(bytes)) = value else { return Err("a name is missing".into()) };
    let mut rest = bytes.slice().split(|&byte| byte == SUFFIX).next().unwrap_or_default();
    let mut name = Vec::with_capacity(rest.len());
    while let Some((&byte, after)) = rest.split_first() {
        let (byte, after) = rest.strip_prefix(&NUL).map_or((byte, after), |after| (0, after));
        name.push(byte);
        rest = after;
    }
    String::from_utf8(name).map_err(|_| "a name is not valid UTF-8".into())
}
