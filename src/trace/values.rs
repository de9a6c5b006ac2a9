//! Comparing a game's values with ours.

use crate::bytecode::{Scalar, Type};
use crate::source::shorten;
use crate::vm::{Datum, json_quote};

/// JSON has no number that is not finite, so a trace has its name, or null.
fn single(value: &Datum) -> Option<f32> {
    match value {
        Datum::Text(name) if ["NaN", "Infinity", "-Infinity"].contains(&name.as_str()) => name.parse().ok(),
        Datum::Null => Some(f32::NAN),
        _ => value.number().map(|number| number as f32),
    }
}

pub fn same_value(theirs: &Datum, ours: &Datum) -> bool {
    match (single(theirs), ours.number().map(|number| number as f32)) {
        (Some(theirs), Some(ours)) => theirs == ours || (theirs.is_nan() && ours.is_nan()),
        _ => theirs == ours,
    }
}

pub fn same_values(theirs: &[Datum], ours: &[Datum]) -> bool {
    theirs.len() == ours.len() && theirs.iter().zip(ours).all(|(theirs, ours)| same_value(theirs, ours))
}

/// For a value that was put in a text. A game prints a number in its player's culture, and under Mono to 7 digits.
pub fn same_text(theirs: &str, ours: &str) -> bool {
    let as_number = || {
        let theirs: f32 = theirs.replace(',', ".").replace('−', "-").replace('∞', "inf").parse().ok()?;
        let number: f32 = ours.parse().ok().filter(|_| !ours.starts_with("00"))?;
        Some(theirs == number || Ok(theirs) == format!("{number:.6e}").parse())
    };
    theirs == ours || as_number() == Some(true)
}

pub fn same_texts(theirs: &[String], ours: &[String]) -> bool {
    theirs.len() == ours.len() && theirs.iter().zip(ours).all(|(theirs, ours)| same_text(theirs, ours))
}

pub fn same_command(theirs: &str, ours: &str) -> bool {
    let words =
        |text: &str| -> Vec<String> { text.replace('"', " \" ").split_whitespace().map(String::from).collect() };
    theirs == ours || same_texts(&words(theirs), &words(ours))
}

/// A game may hold another type than the script declares, and its runtime converts that.
pub fn converted(value: &Datum, wanted: Type) -> Datum {
    let fitted = match (wanted.scalar, value) {
        (Scalar::Int, _) => value.number().map(|count| Datum::Int(count as i64)),
        (Scalar::Single, Datum::Text(text)) => text.trim().parse().ok().map(Datum::Float),
        (Scalar::Single, Datum::Bool(truth)) => Some(Datum::Int((*truth).into())),
        (Scalar::Single, Datum::Null) => Some(Datum::Float(f64::NAN)),
        (Scalar::Bool, Datum::Text(text)) => text.trim().to_ascii_lowercase().parse().ok().map(Datum::Bool),
        (Scalar::Bool, _) => value.number().map(|number| Datum::Bool(number != 0.0)),
        (Scalar::Str, Datum::Bool(truth)) => Some(if *truth { "True" } else { "False" }.into()),
        (Scalar::Str, Datum::Null) => Some("".into()),
        (Scalar::Str, _) => value.number().map(|number| number.to_string().into()),
        _ => None,
    };
    fitted.unwrap_or_else(|| value.clone())
}

/// A value as a message shows it.
pub fn spelled(value: &Datum) -> String {
    match value {
        Datum::Text(text) => quoted(text),
        _ if let Some(number) = value.number() => number.to_string(),
        _ => shorten(&serde_json::json!(value).to_string(), 60).into(),
    }
}

pub fn quoted(text: &str) -> String {
    json_quote(&shorten(text, 100))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_the_same_in_any_culture_and_to_monos_seven_digits() {
        for (theirs, ours) in
            [("1,5", "1.5"), ("0.3333333", "0.33333334"), ("1.677722E+07", "16777216"), ("∞", "Infinity")]
        {
            assert!(same_text(theirs, ours), "{theirs}");
        }
        for (theirs, ours) in [("1000001", "1000000"), ("0.333", "0.33333334"), ("7", "007"), ("a", "b")] {
            assert!(!same_text(theirs, ours), "{theirs}");
        }
        assert!(same_command("wait  \"0,5\"", "wait \"0.5\"") && !same_command("wave a b", "wave \"a b\""));
    }
}
