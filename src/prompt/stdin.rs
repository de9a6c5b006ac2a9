//! Reading stdin without a line editor.

use std::io::{self, BufRead, Read};

/// The next line of stdin, without its ending.
pub fn read_line() -> io::Result<Option<String>> {
    /// So that an input with no line ends is not read for ever.
    const LONGEST: u64 = 16 << 20;
    let mut bytes = Vec::new();
    let count = io::stdin().lock().take(LONGEST).read_until(b'\n', &mut bytes)?;
    if count as u64 == LONGEST {
        return Err(io::Error::other(format!("a line of stdin is over the limit of {} MiB", LONGEST >> 20)));
    }
    let line = String::from_utf8_lossy(&bytes);
    Ok((count > 0).then(|| line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into()))
}
