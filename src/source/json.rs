//! Reading JSON, with errors at their lines.

use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::{Diagnostic, Result, SourceFile};

pub fn parse_json<T: DeserializeOwned>(source: &Rc<SourceFile>) -> Result<T> {
    serde_json::from_str(source.text()).map_err(|error| {
        let (line, text) = ((error.line() as u32).min(source.line_count()), error.to_string());
        let at = source.line_start(line) + source.line(line).floor_char_boundary(error.column().saturating_sub(1));
        Diagnostic::error(text.rsplit_once(" at line ").map_or(&*text, |(fault, _)| fault)).at(source, at..at).into()
    })
}
