//! A value as JSON holds it, to the last bit.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::vm::Datum;

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedValue {
    value: Datum,
    /// The infinities and NaNs, which JSON writes as null. Each has its position among the value's scalars, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    not_finite: Vec<(usize, NotFinite)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum NotFinite {
    Infinity,
    #[serde(rename = "-Infinity")]
    NegativeInfinity,
    NaN,
}

impl SavedValue {
    pub fn new(mut value: Datum) -> Self {
        let kind = |scalar: &Datum| match *scalar {
            Datum::Float(f64::INFINITY) => Some(NotFinite::Infinity),
            Datum::Float(f64::NEG_INFINITY) => Some(NotFinite::NegativeInfinity),
            Datum::Float(number) if number.is_nan() => Some(NotFinite::NaN),
            _ => None,
        };
        let found = scalars(&mut value).into_iter().enumerate().filter_map(|(at, scalar)| Some((at, kind(scalar)?)));
        Self { not_finite: found.collect(), value }
    }

    pub fn datum(&self) -> Datum {
        let mut value = self.value.clone();
        let mut scalars = scalars(&mut value);
        for &(at, kind) in &self.not_finite {
            if let Some(scalar) = scalars.get_mut(at) {
                **scalar = Datum::Float([f64::INFINITY, f64::NEG_INFINITY, f64::NAN][kind as usize]);
            }
        }
        value
    }
}

pub fn serialize<S: Serializer>(value: &Datum, serializer: S) -> Result<S::Ok, S::Error> {
    SavedValue::new(value.clone()).serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Datum, D::Error> {
    Ok(SavedValue::deserialize(deserializer)?.datum())
}

fn scalars(value: &mut Datum) -> Vec<&mut Datum> {
    match value {
        Datum::List(items) => items.iter_mut().flat_map(scalars).collect(),
        Datum::Map(pairs) => pairs.iter_mut().flat_map(|(_, item)| scalars(item)).collect(),
        scalar => vec![scalar],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_number_comes_back_to_the_last_bit_and_null_stays_null() {
        let numbers = [f64::NAN, 0.1 + 0.2, f64::NEG_INFINITY, -0.0, 5e-324, 9.109383713928297e-31].map(Datum::Float);
        let map = Datum::Map(vec![("b".into(), f64::INFINITY.into()), ("a".into(), Datum::Null)]);
        let value = Datum::List([Datum::Null, map].into_iter().chain(numbers).collect());
        let json = serde_json::to_string(&SavedValue::new(value.clone())).unwrap();
        let read: SavedValue = serde_json::from_str(&json).unwrap();
        assert_eq!(format!("{:?}", read.datum()), format!("{value:?}"));
    }
}
