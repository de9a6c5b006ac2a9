//! Between text and numbers.

use crate::lang::syntax::prefix_while;

/// The longest decimal prefix of a text, after any blanks; else 0.
#[inline]
pub fn parse(text: &str) -> f64 {
    parse_plain(text.as_bytes()).unwrap_or_else(|| parse_any(text))
}

/// Each is exact in a double.
const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// A short number with no exponent. Its digits are exact in a double, so one division rounds it correctly.
#[inline]
fn parse_plain(text: &[u8]) -> Option<f64> {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let (mut digits, mut point) = (0_i64, None);
    for (at, &byte) in Some(unsigned)
        .filter(|it| it.len() < POWERS.len() && it.first().is_some_and(u8::is_ascii_digit))?
        .iter()
        .enumerate()
    {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + i64::from(byte - b'0'),
            b'.' if point.is_none() => point = Some(at),
            _ => return None,
        }
    }
    let number = point.map_or(digits as f64, |at| digits as f64 / POWERS[unsigned.len() - at - 1]);
    Some(if unsigned.len() < text.len() { -number } else { number })
}

fn parse_any(text: &str) -> f64 {
    let text = text.trim_start_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r']);
    let sign = usize::from(text.starts_with(['+', '-']));
    text[..sign + decimal_length(&text[sign..], true)].parse().unwrap_or(0.0)
}

/// The length of the unsigned decimal that starts a text. Only data, not source, may end its digits in a point.
pub fn decimal_length(text: &str, bare_point: bool) -> usize {
    let digits = |from: usize| prefix_while(&text[from..], |c| c.is_ascii_digit());
    let mut end = digits(0);
    if text[end..].starts_with('.') && (digits(end + 1) > 0 || (bare_point && end > 0)) {
        end += 1 + digits(end + 1);
    }
    if end > 0 && text[end..].starts_with(['e', 'E']) {
        let exponent = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        if digits(exponent) > 0 {
            end = exponent + digits(exponent);
        }
    }
    end
}

pub fn text(number: f64, digits: Option<usize>) -> String {
    let mut text = String::new();
    write(number, digits, &mut text);
    text
}

/// The first `digits` digits of a number that needs no exponent, and how many of them follow the point. None near a
/// tie, which only exact arithmetic can round.
fn significant(number: f64, digits: usize) -> Option<(u64, usize)> {
    let (size, least) = (number.abs(), *POWERS.get(digits.checked_sub(1)?).filter(|_| digits < 10)?);
    let decimals = (0..digits + 4).find(|&decimals| size * POWERS[decimals] >= least)?;
    let scaled = Some(size * POWERS[decimals]).filter(|&scaled| scaled < 10.0 * least - 1.0)?;
    let nearest = (scaled + 0.5) as u64;
    ((scaled - nearest as f64).abs() < 0.4999).then_some((nearest, decimals))
}

/// What a number's text reads back as.
#[inline]
pub fn rounded(number: f64, digits: usize) -> f64 {
    if (f64::from(number as i32) == number && number.abs() < 1e6) || !number.is_finite() {
        return number;
    }
    let quick = significant(number, digits).map(|(all, decimals)| (all as f64 / POWERS[decimals]).copysign(number));
    quick.unwrap_or_else(|| parse(&text(number, Some(digits))))
}

/// C's `%g` with that many digits. With none it has six, but a whole number under 10^15 keeps all.
pub fn write(number: f64, digits: Option<usize>, out: &mut String) {
    if number as i64 as f64 == number && number.abs() < if digits.is_some() { 1e6 } else { 1e15 } {
        return out.push_str(itoa::Buffer::new().format(number as i64));
    }
    let Some((all, decimals)) = significant(number, digits.unwrap_or(6)) else {
        return write_exactly(number, digits, out);
    };
    let mut buffer = itoa::Buffer::new();
    let all = buffer.format(all);
    let (whole, fraction) = all.split_at(all.len().saturating_sub(decimals));
    out.push_str(if number < 0.0 { "-" } else { "" });
    out.push_str(if whole.is_empty() { "0" } else { whole });
    if let kept @ [_, ..] = fraction.trim_end_matches('0').as_bytes() {
        out.push('.');
        out.extend(std::iter::repeat_n('0', decimals - fraction.len()));
        out.push_str(&fraction[..kept.len()]);
    }
}

fn write_exactly(number: f64, digits: Option<usize>, out: &mut String) {
    let decimals = digits.unwrap_or(6) - 1;
    let scientific = format!("{number:.decimals$e}");
    let Some((digits, Ok(exponent))) = scientific.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>()))
    else {
        return out.push_str(&scientific.to_ascii_lowercase());
    };
    if (-4..=decimals as i32).contains(&exponent) {
        out.push_str(without_zeros(&format!("{number:.*}", (decimals as i32 - exponent) as usize)));
    } else {
        out.push_str(&format!("{}e{exponent:+03}", without_zeros(digits)));
    }
}

fn without_zeros(decimal: &str) -> &str {
    if decimal.contains('.') { decimal.trim_end_matches('0').trim_end_matches('.') } else { decimal }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn text_is_read_up_to_its_first_stray_character() {
        let texts = ["12abc", " 3 4", "0x10", "-.5e1x", "1.e2", "1e", "-", "inf", "é"];
        assert_eq!(texts.map(parse), [12.0, 3.0, 0.0, -5.0, 100.0, 1.0, 0.0, 0.0, 0.0]);
    }

    proptest! {
        #![proptest_config(Config {
            cases: 5000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn the_quick_ways_agree_with_the_exact_ones(
            whole in -20_000_000..20_000_000_i64, scale in -6..13, cut in 0..7_u32
        ) {
            let rough = whole / 10_i64.pow(cut) * 10_i64.pow(cut) - i64::from(cut % 2) * 5;
            let power = 10_f64.powi(scale);
            for (number, digits) in [(rough as f64 / power, 6), (whole as f64 / 7.0 / power, 9)] {
                let mut exact = String::new();
                write_exactly(number, Some(digits), &mut exact);
                prop_assert_eq!(&text(number, Some(digits)), &exact);
                prop_assert_eq!(parse(&exact).to_bits(), parse_any(&exact).to_bits());
                prop_assert_eq!(rounded(number, digits), parse_any(&exact));
            }
        }
    }

    #[test]
    fn numbers_print_as_c_prints_them() {
        let numbers = [-0.0, 1.0 / 3.0, 1e-5, 1234567.5, 999999.5, 100000.5, 1e15, f64::NEG_INFINITY, f64::NAN];
        assert_eq!(
            numbers.map(|number| text(number, None)).join(" "),
            "0 0.333333 1e-05 1.23457e+06 1e+06 100000 1e+15 -inf nan"
        );
        assert_eq!([1e6, 1.0 / 3.0].map(|number| text(number, Some(6))), ["1e+06", "0.333333"]);
        assert_eq!([1e6, 1e9, 1.0 / 3.0].map(|number| text(number, Some(9))), ["1000000", "1e+09", "0.333333333"]);
    }
}
