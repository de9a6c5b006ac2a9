//! Values and names as JavaScript source. No text of a script reaches the output by another way.

use crate::vm::Datum;

/// Words that cannot name a variable in strict code, or that would mislead as one.
const RESERVED: &str = "arguments await break case catch class const continue debugger default delete do else enum \
    eval export extends false finally for function if implements import in instanceof interface let new null package \
    private protected public return static super switch this throw true try typeof undefined var void while with yield";

/// A string that is also safe inside an HTML `<script>`.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            '<' => quoted.push_str("\\x3c"),
            ' '..='~' => quoted.push(character),
            _ if character.is_alphanumeric() => quoted.push(character),
            _ => quoted.extend(character.escape_unicode()),
        }
    }
    quoted + "\""
}

pub fn number(value: f64) -> String {
    // `Infinity` and `NaN` are only names, which a script's variables may take.
    match value {
        _ if value.is_finite() => ryu_js::Buffer::new().format(value).into(),
        f64::INFINITY => "1 / 0".into(),
        f64::NEG_INFINITY => "-1 / 0".into(),
        _ => "0 / 0".into(),
    }
}

/// A value from the host file. TorqueScript has no collections.
pub fn datum(value: &Datum) -> String {
    match value {
        Datum::Bool(truth) => u8::from(*truth).to_string(),
        Datum::Int(whole) => whole.to_string(),
        Datum::Float(float) => number(*float),
        Datum::Text(text) => quote(text),
        Datum::Null | Datum::List(_) | Datum::Map(_) => quote(""),
    }
}

/// The identifier for a variable's name without its sigil. No such name holds a `$` or ends in a colon, so identifiers
/// clash neither with each other nor with generated names, which all start with `$`.
pub fn identifier(name: &str) -> String {
    if RESERVED.split(' ').any(|word| word == name) { format!("{name}$") } else { name.replace(':', "$") }
}

/// A field's name as the key in an object literal, where a bare `__proto__` would set the prototype.
pub fn key(name: &str) -> String {
    if name == "__proto__" { format!("[{}]", quote(name)) } else { name.into() }
}
