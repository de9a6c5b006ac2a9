//! The styles that are one letter and a precision, such as `F2`.

use super::digits::Number;

/// None if the number has no such style.
pub fn format(number: Number, letter: char, precision: Option<usize>) -> Option<String> {
    let sign = if number.is_negative() { "-" } else { "" };
    let (places, least) = (precision.unwrap_or(2), precision.unwrap_or(0));
    let fixed = |groups| number.fixed(places).text(places, groups);
    let e = if letter.is_ascii_lowercase() { 'e' } else { 'E' };
    Some(match (letter.to_ascii_uppercase(), number) {
        ('F', _) => format!("{sign}{}", fixed(false)),
        ('N', _) => format!("{sign}{}", fixed(true)),
        ('C', _) if number.is_negative() => format!("(¤{})", fixed(true)),
        ('C', _) => format!("¤{}", fixed(true)),
        ('P', _) => format!("{sign}{} %", number.fixed(places + 2).scaled(2).text(places, true)),
        ('E', _) => {
            let places = precision.unwrap_or(6);
            let mut digits = number.significant(places + 1);
            let exponent = digits.float_point(1);
            format!("{sign}{}{e}{exponent:+04}", digits.text(places, false))
        }
        ('R', Number::Single(_)) => format!("{sign}{}", general(number, 0, e)),
        ('G' | 'R', _) => format!("{sign}{}", general(number, least, e)),
        ('D', Number::Whole(whole)) => format!("{sign}{:0least$}", whole.unsigned_abs()),
        ('X', Number::Whole(whole)) if letter == 'x' => format!("{whole:0least$x}"),
        ('X', Number::Whole(whole)) => format!("{whole:0least$X}"),
        ('B', Number::Whole(whole)) => format!("{whole:0least$b}"),
        _ => return None,
    })
}

/// With at most so many significant digits, and an exponent if they do not reach the point. 0 is as many as it needs.
fn general(number: Number, precision: usize, e: char) -> String {
    let (mut digits, reach) = match (precision, number) {
        (0, Number::Single(_)) => (number.shortest(), 9),
        (0, Number::Whole(_)) => (number.shortest(), 10),
        _ => (number.significant(precision), precision as isize),
    };
    if (-3..=reach).contains(&digits.point) {
        return digits.text(digits.places(), false);
    }
    let exponent = digits.float_point(1);
    format!("{}{e}{exponent:+03}", digits.text(digits.places(), false))
}
