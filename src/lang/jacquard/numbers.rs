//! Builds any double, exactly, from small whole numbers.
//!
//! StaticFloat has only 32 bits, and the original runtime cannot read it.

use super::tree::Operator;

/// Every integer of a recipe is below this, and so at most four bytes wide.
const LIMIT: f64 = (1u64 << 32) as f64;
/// The largest power of two that one step scales by.
const STRIDE: i32 = 31;

/// An integer, and the operations with more integers that turn it into `number`.
pub fn recipe(number: f64) -> (i64, Vec<(Operator, i64)>) {
    if number == 0.0 && number.is_sign_negative() {
        return (0, vec![(Operator::Multiply, -1)]);
    }
    if !number.is_finite() {
        return (number.signum() as i64, vec![(Operator::Divide, 0)]);
    }
    // Division rounds as reading a decimal does, so 0.1 is 1 / 10.
    for scale in (0..10).map(|digits| 10i64.pow(digits)) {
        let whole = (number * scale as f64).round();
        if whole.abs() < LIMIT && whole / scale as f64 == number {
            return (whole as i64, if scale == 1 { Vec::new() } else { vec![(Operator::Divide, scale)] });
        }
    }
    from_bits(number)
}

/// Assembles the significand from two halves, and scales it by powers of two. No step rounds.
fn from_bits(number: f64) -> (i64, Vec<(Operator, i64)>) {
    let bits = number.to_bits();
    let (biased, fraction) = ((bits >> 52 & 0x7ff) as i32, (bits & ((1 << 52) - 1)) as i64);
    let significand = (fraction | i64::from(biased > 0) << 52) * number.signum() as i64;
    let mut exponent = biased.max(1) - 1075;
    let mut steps = vec![(Operator::Multiply, 1 << STRIDE), (Operator::Add, significand % (1 << STRIDE))];
    while exponent != 0 {
        let stride = exponent.clamp(-STRIDE, STRIDE);
        steps.push((if stride > 0 { Operator::Multiply } else { Operator::Divide }, 1 << stride.abs()));
        exponent -= stride;
    }
    (significand / (1 << STRIDE), steps)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(number: f64) {
        let (first, steps) = recipe(number);
        let built = steps.iter().fold(first as f64, |value, &(operator, integer)| match operator {
            Operator::Add => value + integer as f64,
            Operator::Multiply => value * integer as f64,
            _ => value / integer as f64,
        });
        assert_eq!(built.to_bits(), number.to_bits(), "{number:e}");
        assert!(steps.iter().map(|step| step.1).chain([first]).all(|integer| (integer.abs() as f64) < LIMIT));
    }

    #[test]
    fn a_short_decimal_is_one_division() {
        assert_eq!(recipe(-2.25), (-225, vec![(Operator::Divide, 100)]));
    }

    #[test]
    fn doubles_of_every_size_are_built_to_the_last_bit() {
        [0.0, -0.0, 0.1, LIMIT, 1e21, 5e-324, f64::MAX, f64::NEG_INFINITY].into_iter().for_each(check);
        let scattered = (1..5000u64).map(|index| f64::from_bits(index.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        scattered.filter(|number| !number.is_nan()).for_each(check);
    }
}
