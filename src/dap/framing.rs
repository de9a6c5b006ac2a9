//! From bytes to the bodies of messages. After a fault, it looks for the next `Content-Length`.

use std::io::{BufRead, Read};

use crate::source::shorten;

const LENGTH: &str = "content-length:";

/// No request needs more, and a length past it is more likely a fault than a promise.
const LONGEST_BODY: u64 = 16 << 20;

const LONGEST_HEADER: usize = 1024;

pub struct Bodies<R> {
    input: R,
    /// A fault has been reported, and what follows is the rest of it.
    is_resyncing: bool,
}

impl<R: BufRead> Bodies<R> {
    pub fn new(input: R) -> Self {
        Self { input, is_resyncing: false }
    }

    /// Of a long line, only the end: a header may follow a body that was passed over.
    fn line(&mut self) -> Option<String> {
        let mut line = Vec::new();
        while !line.ends_with(b"\n") {
            line.drain(..line.len().saturating_sub(LONGEST_HEADER));
            let count = self.input.by_ref().take(LONGEST_HEADER as u64).read_until(b'\n', &mut line).ok()?;
            if count == 0 {
                return None;
            }
        }
        Some(String::from_utf8_lossy(&line).trim().to_ascii_lowercase())
    }

    fn body(&mut self, length: u64) -> Result<Vec<u8>, String> {
        let mut body = Vec::new();
        match self.input.by_ref().take(length).read_to_end(&mut body) {
            Ok(count) if count as u64 == length => Ok(body),
            _ => Err(format!("the input ended within a message of {length} bytes")),
        }
    }
}

impl<R: BufRead> Iterator for Bodies<R> {
    type Item = Result<Vec<u8>, String>;

    fn next(&mut self) -> Option<Self::Item> {
        let (mut length, mut has_header) = (None, false);
        let fault = loop {
            let line = self.line()?;
            match (line.rsplit_once(LENGTH), length) {
                (Some((_, digits)), _) => match parse_length(digits.trim()) {
                    Ok(found) => (length, self.is_resyncing) = (Some(found), false),
                    Err(fault) => break fault,
                },
                (None, Some(length)) if line.is_empty() => return Some(self.body(length)),
                _ if self.is_resyncing || (line.is_empty() && !has_header) => {}
                _ if is_header(&line) => has_header = true,
                _ => break "a message must start with `Content-Length: N` and an empty line".into(),
            }
        };
        self.is_resyncing = true;
        Some(Err(fault))
    }
}

fn parse_length(digits: &str) -> Result<u64, String> {
    digits.parse().ok().filter(|&length| length <= LONGEST_BODY).ok_or_else(|| {
        format!("Content-Length must be a count of bytes up to {LONGEST_BODY}, and is `{}`", shorten(digits, 40))
    })
}

fn is_header(line: &str) -> bool {
    line.split_once(':').is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: &str = "Content-Length: 2\r\n\r\n{}";

    /// Each body, or `!` for a fault.
    fn read(input: &str) -> String {
        let each = Bodies::new(input.as_bytes()).map(|body| String::from_utf8(body.unwrap_or("!".into())).unwrap());
        each.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn other_headers_and_bare_line_feeds_are_taken() {
        assert_eq!(read("Content-Type: json\r\ncontent-length:2\nX-Y: z\n\n[]\r\n"), "[]");
    }

    #[test]
    fn each_fault_is_reported_once_and_the_next_message_is_read() {
        let oversize = format!("Content-Length: 99999999999999999999999\r\n\r\n{}", "x".repeat(5000));
        for bad in
            ["hello\r\nthere\r\n\r\n", "A: b\r\n\r\n{}", "Content-Length: -1\r\n\r\n{}", "{\"a\":1}\n", &oversize]
        {
            assert_eq!(read(&format!("{GOOD}{bad}{GOOD}{bad}{GOOD}")), "{} ! {} ! {}", "{bad}");
        }
    }

    #[test]
    fn a_body_that_is_cut_short_is_a_fault() {
        assert_eq!(read("Content-Length: 9\r\n\r\n{}"), "!");
    }
}
