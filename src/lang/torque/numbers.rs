//! Between text and numbers.

use crate::lang::syntax::prefix_while;

/// The longest decimal prefix of a text, after any blanks; else 0.
pub fn parse(text: &str) -> f64 {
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

/// C's `%g` with that many digits. With none it has six, but a whole number under 10^15 keeps all.
pub fn write(number: f64, digits: Option<usize>, out: &mut String) {
    if number.fract() == 0.0 && number.abs() < if digits.is_some() { 1e6 } else { 1e15 } {
        return out.push_str(itoa::Buffer::new().format(number as i64));
    }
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
    use super::*;

    #[test]
    fn text_is_read_up_to_its_first_stray_character() {
        let texts = ["12abc", " 3 4", "0x10", "-.5e1x", "1.e2", "1e", "-", "inf", "é"];
        assert_eq!(texts.map(parse), [12.0, 3.0, 0.0, -5.0, 100.0, 1.0, 0.0, 0.0, 0.0]);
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
