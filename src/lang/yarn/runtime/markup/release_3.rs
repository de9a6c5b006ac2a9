//! Markup as release 3 reads it: lenient within a marker, and strict about one that is never closed.

use rustc_hash::FxHashSet;

use super::marker::{Marker, Plain, Read, closes_nothing};
use super::tokens::{Property, Token, tokens, unescape_brackets};
use crate::lang::syntax::{MAX_NESTING, prefix_while};
use crate::lang::yarn::release::Release;

/// The marker that the game puts around a speaker's name.
const SPEAKER: &str = "character";

pub fn read(line: &str, locale: Option<&str>) -> Read<Plain> {
    let read = |line: &str| Reader { locale, ..Reader::default() }.read(&line.replace("\\:", ":"));
    let Some(marked) = with_speaker_marked(line) else { return read(line) };
    read(&marked).or_else(|_| {
        read(line)?;
        Err("all before the first `:` is taken for a speaker's name, and this cannot be one; write `\\:`".into())
    })
}

/// Wraps the speaker's name in a marker. The game does this before it reads any markup, so a quote or half a marker in
/// the name breaks the line.
fn with_speaker_marked(line: &str) -> Option<String> {
    let mut escaped = false;
    let colon = line.find(|character| {
        let is_plain = !escaped;
        escaped = is_plain && character == '\\';
        is_plain && character == ':'
    })?;
    let (head, speech) = line.split_at(colon + 1 + prefix_while(&line[colon + 1..], char::is_whitespace));
    let is_marked = line.trim_start().strip_prefix('[').is_some_and(|marker| marker.starts_with(SPEAKER));
    (!is_marked).then(|| format!("[{SPEAKER} name=\"{}\"]{head}[/{SPEAKER}]{speech}", &line[..colon]))
}

#[derive(Default)]
struct Reader<'a> {
    locale: Option<&'a str>,
    plain: Plain,
    /// Innermost last.
    open: Vec<Marker<'a>>,
    /// The markers that were closed out of turn. The game closes them only when text or a new marker comes.
    closing: Vec<&'a str>,
    /// How many markers have closed.
    closed: usize,
    /// The next text loses a leading space.
    trims: bool,
}

impl<'a> Reader<'a> {
    fn read(mut self, line: &'a str) -> Read<Plain> {
        use Token::{Close, Equals, Name, Open, Slash, Stray, Text, Value};
        let tokens = tokens(line);
        let mut rest = &tokens[..];
        while let Some(&first) = rest.first() {
            let mut taken = 1;
            match *rest {
                [Text(text), ..] => self.text(text)?,
                [Open(_), Slash, Close(_), ..] => {
                    self.close_all()?;
                    taken = 3;
                }
                [Open(_), Slash, Name(name), Close(_), ..] => {
                    self.close_named(name)?;
                    taken = 4;
                }
                [Open(_), Name("nomarkup"), Close(start), ..] => {
                    let end = rest.windows(4).enumerate().find_map(|(index, tokens)| match *tokens {
                        [Open(end), Slash, Name("nomarkup"), Close(_)] => Some((index, end)),
                        _ => None,
                    });
                    let (index, end) = end.ok_or("`[nomarkup]` is never closed")?;
                    self.text(&line[start..end])?;
                    taken = index + 4;
                }
                [Open(_), Name(name), Stray(odd), ..] => {
                    return Err(format!("a name holds only letters, digits and `_`, unlike `{name}{odd}`"));
                }
                [Open(_), Name(name), ..] => {
                    self.open(name)?;
                    // In `[a=1]`, the name is also that of a property.
                    taken += usize::from(!matches!(rest.get(2), Some(Equals)));
                }
                [Name(key), Equals, Value(value), ..] => {
                    self.open.last_mut().into_iter().for_each(|marker| marker.properties.push((key, value)));
                    taken = 3;
                }
                [Slash, Close(_), ..] => self.close_innermost(true)?,
                [Stray(odd), ..] => self.plain.stray = self.plain.stray.or(Some(odd)),
                [Open(_) | Name(_) | Slash, ..] => return Err(self.fault(first)),
                _ => {}
            }
            rest = &rest[taken..];
        }
        // At the end of a line, the game ignores a single such marker.
        if self.closing.len() > 1 {
            self.settle()?;
        }
        match self.open.last() {
            Some(Marker { name, .. }) if self.closing.contains(name) => {
                Err(format!("`[/{name}]` ends the line out of turn: close the inner marker first"))
            }
            Some(Marker { name, .. }) => Err(format!("`[{name}]` is never closed")),
            None => Ok(self.plain),
        }
    }

    /// For a token that has no place where it stands.
    fn fault(&self, token: Token) -> String {
        let marker = self.open.last().map_or("", |marker| marker.name);
        match token {
            Token::Name(key) => format!("in `[{marker}]`, `{key}` needs `=` and a word, a plain number or quoted text"),
            Token::Slash => format!("in `[{marker}]`, only `]` may follow a `/`"),
            _ => "a `[` starts no marker".into(),
        }
    }

    /// Grows with each text and each marker.
    fn progress(&self) -> usize {
        self.plain.text.len() + self.closed
    }

    fn text(&mut self, text: &str) -> Read<()> {
        self.settle()?;
        let trims = std::mem::take(&mut self.trims);
        let text = text.strip_prefix(char::is_whitespace).filter(|_| trims).unwrap_or(text);
        self.plain.text.push_str(&unescape_brackets(text));
        Ok(())
    }

    fn open(&mut self, name: &'a str) -> Read<()> {
        self.settle()?;
        if self.open.len() == MAX_NESTING {
            return Err(format!("more than {MAX_NESTING} markers are open at once"));
        }
        self.open.push(Marker { name, properties: Vec::new(), start: self.progress() });
        Ok(())
    }

    fn close_named(&mut self, name: &'a str) -> Read<()> {
        if name == SPEAKER && self.plain.colon.is_none() {
            self.plain.colon = self.plain.text.trim_end().strip_suffix(':').map(str::len);
        }
        match self.open.last() {
            Some(innermost) if innermost.name == name => return self.close_innermost(false),
            Some(_) => self.closing.push(name),
            None => return Err(closes_nothing(name)),
        }
        Ok(())
    }

    fn close_innermost(&mut self, is_point: bool) -> Read<()> {
        self.open.pop().map_or(Ok(()), |marker| self.close(marker, is_point))
    }

    fn close_all(&mut self) -> Read<()> {
        while let Some(marker) = self.open.pop() {
            self.is_closing(marker.name);
            self.close(marker, false)?;
        }
        self.settle()
    }

    /// Whether a marker was closed out of turn. If so, it is taken off that list.
    fn is_closing(&mut self, name: &str) -> bool {
        self.closing.iter().position(|&each| each == name).map(|index| self.closing.swap_remove(index)).is_some()
    }

    fn settle(&mut self) -> Read<()> {
        for index in (0..self.open.len()).rev() {
            if self.is_closing(self.open[index].name) {
                let marker = self.open.remove(index);
                self.close(marker, false)?;
            }
        }
        self.closing.first().map_or(Ok(()), |name| Err(closes_nothing(name)))
    }

    fn close(&mut self, marker: Marker, is_point: bool) -> Read<()> {
        let (name, mut keys) = (marker.name, FxHashSet::default());
        if let Some((key, _)) = marker.properties.iter().find(|(key, _)| !keys.insert(key)) {
            return Err(format!("`[{name}]` has `{key}` twice"));
        }
        if !matches!(name, "select" | "plural" | "ordinal") {
            let trims = marker.properties.iter().find(|(key, _)| *key == "trimwhitespace");
            self.trims = trims.map_or(is_point, |(_, trims)| matches!(trims, Property::Bool(true)));
            self.closed += 1;
        } else if marker.start == self.progress() {
            self.plain.text.push_str(&marker.replacement(self.locale, Release::Three)?);
        } else {
            return Err(format!("`[{name}]` holds no text: end it with `/]`"));
        }
        Ok(())
    }
}
