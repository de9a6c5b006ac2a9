//! Reading JSON, with errors at their lines.

use std::fmt;
use std::rc::Rc;

use serde::de::{DeserializeOwned, DeserializeSeed, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Diagnostic, Error, Result, SourceFile};

pub fn parse_json<T: DeserializeOwned>(source: &Rc<SourceFile>) -> Result<T> {
    parse(source.text(), source)
}

/// As [`parse_json`], with comments and trailing commas.
pub fn parse_jsonc<T: DeserializeOwned>(source: &Rc<SourceFile>) -> Result<T> {
    let mut bytes = source.text().as_bytes().to_vec();
    // It blanks them out, so offsets hold. Its one error is a lone `/`, after which it changes nothing.
    if json_strip_comments::strip_slice(&mut bytes).is_err() {
        let blanked = bytes.iter().zip(source.text().bytes()).rposition(|(&new, old)| new != old && old == b'/');
        let at = blanked.unwrap_or(0);
        let error = Diagnostic::error("this `/` starts no comment").help("a comment starts with `//` or `/*`");
        return Err(error.at(source, at..at + 1).into());
    }
    parse(&String::from_utf8_lossy(&bytes), source)
}

/// `text` has the offsets of `source`, though maybe not its lines.
fn parse<T: DeserializeOwned>(text: &str, source: &Rc<SourceFile>) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let end = source.text().strip_suffix('\n').unwrap_or(source.text()).len();
        let at = source.text().floor_char_boundary(end.min(start + error.column().saturating_sub(1)));
        // serde_json has no other way to give its words without their place.
        let (words, place) = (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
        let fault = Diagnostic::error(words.strip_suffix(&place).unwrap_or(&words)).at(source, at..at);
        let is_escape = error.is_syntax() && source.text()[..at].ends_with('\\');
        Error::from(fault).maybe_help(is_escape.then(|| "in a path, write `/` or `\\\\` for each backslash".into()))
    })
}

/// A struct whose keys may be in any letter case. It is not buffered, so an error keeps its line.
pub struct AnyCase<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for AnyCase<T> {
    fn deserialize<D: Deserializer<'de>>(inner: D) -> Result<Self, D::Error> {
        T::deserialize(Respelling { inner, fields: &[] }).map(Self)
    }
}

/// Wraps a deserializer, then its visitor, then its map, to spell each key as its field is spelled.
struct Respelling<T> {
    inner: T,
    fields: &'static [&'static str],
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Respelling<D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        inner: V,
    ) -> Result<V::Value, D::Error> {
        self.inner.deserialize_map(Respelling { inner, fields })
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Respelling<V> {
    type Value = V::Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.inner.expecting(formatter)
    }

    fn visit_map<M: MapAccess<'de>>(self, inner: M) -> Result<V::Value, M::Error> {
        self.inner.visit_map(Respelling { inner, fields: self.fields })
    }
}

impl<'de, M: MapAccess<'de>> MapAccess<'de> for Respelling<M> {
    type Error = M::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, M::Error> {
        let Some(key) = self.inner.next_key::<String>()? else { return Ok(None) };
        let field = self.fields.iter().copied().find(|field| field.eq_ignore_ascii_case(&key));
        seed.deserialize(field.unwrap_or(&key).into_deserializer()).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, M::Error> {
        self.inner.next_value_seed(seed)
    }
}
