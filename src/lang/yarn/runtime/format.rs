//! `format(text, value)`: the format strings of .NET, in its invariant culture.

use super::numbers;
use crate::vm::{Fault, Kind, Run, Value, Vm};

/// The most that a width or a precision may ask for.
const MOST_CHARACTERS: usize = 10_000;

pub fn format(vm: &Vm, pattern: Value, value: Value) -> Run<String> {
    let broken = || {
        Fault::new(format!("{} is not a format", vm.preview(pattern, 40)))
            .help("write `{0}`, `{0:F2}`, `{0:N0}` or `{0:000}` for the value, and `{{` for a brace")
    };
    let (mut out, mut rest) = (String::new(), vm.str(pattern));
    while let Some(at) = rest.find(['{', '}']) {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            out.push_str(&rest[..1]);
            rest = &rest[2..];
            continue;
        }
        let (item, after) = rest.strip_prefix('{').and_then(|inside| inside.split_once('}')).ok_or_else(broken)?;
        out.push_str(&fill(vm, item, value).ok_or_else(broken)?);
        vm.reserve_text(out.len())?;
        rest = after;
    }
    Ok(out + rest)
}

/// `0[,width][:style]`.
fn fill(vm: &Vm, item: &str, value: Value) -> Option<String> {
    let (head, style) = item.split_once(':').unwrap_or((item, ""));
    let (index, width) = head.split_once(',').unwrap_or((head, "0"));
    let signed: isize = width.trim().parse().ok().filter(|_| index.trim_end() == "0")?;
    let width = Some(signed.unsigned_abs()).filter(|&width| width <= MOST_CHARACTERS)?;
    let text = match value.kind() {
        Kind::Single(number) if number.is_finite() && !style.is_empty() => styled(number, style)?,
        _ => vm.text(value),
    };
    Some(if signed < 0 { format!("{text:<width$}") } else { format!("{text:>width$}") })
}

fn styled(number: f32, style: &str) -> Option<String> {
    let (letter, digits) = style.split_at(style.ceil_char_boundary(1));
    if !letter.starts_with(|c: char| c.is_ascii_alphabetic()) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return custom(number, style);
    }
    let precision = if digits.is_empty() { None } else { Some(digits.parse().ok().filter(|&n| n <= MOST_CHARACTERS)?) };
    let (sign, size, places) = (if number < 0.0 { "-" } else { "" }, f64::from(number.abs()), precision.unwrap_or(2));
    Some(match (&*letter.to_ascii_uppercase(), precision) {
        ("F", _) => format!("{sign}{}", fixed(size, places)),
        ("N", _) => format!("{sign}{}", grouped(&fixed(size, places))),
        ("C", _) => format!("{sign}¤{}", grouped(&fixed(size, places))),
        ("P", _) => format!("{sign}{} %", grouped(&fixed(size * 100.0, places))),
        ("E", _) => {
            let text = format!("{size:.*e}", precision.unwrap_or(6));
            let (digits, exponent) = text.split_once('e')?;
            format!("{sign}{digits}{letter}{:+04}", exponent.parse::<i32>().ok()?)
        }
        ("G", Some(digits @ 1..)) => numbers::text(format!("{number:.*e}", digits - 1).parse().ok()?),
        ("G" | "R", _) => numbers::text(number),
        _ => return None,
    })
}

/// A picture such as `#,##0.00 kg`, perhaps with others after `;` for negative numbers and zero.
fn custom(number: f32, style: &str) -> Option<String> {
    let section = if number < 0.0 { 1 } else { 2 * usize::from(number == 0.0) };
    let own = style.split(';').nth(section).filter(|picture| !picture.is_empty());
    let picture = own.or(style.split(';').next()).filter(|picture| picture.len() <= MOST_CHARACTERS)?;
    let sign = if number < 0.0 && own.is_none() { "-" } else { "" };
    let (Some(first), Some(last)) = (picture.find(['0', '#']), picture.rfind(['0', '#'])) else {
        return Some(format!("{sign}{picture}"));
    };
    let first = first - usize::from(picture[..first].ends_with('.'));
    let (whole, fraction) = picture[first..=last].split_once('.').unwrap_or((&picture[first..=last], ""));
    let places = |part: &str| part.matches(['0', '#']).count();
    // .NET starts here from seven digits, and not from the exact value.
    let size = format!("{:.6e}", number.abs()).parse::<f64>().ok()? * if picture.contains('%') { 100.0 } else { 1.0 };
    let text = fixed(size * (1.0 + 4.0 * f64::EPSILON), places(fraction));
    let (before, after) = text.split_once('.').unwrap_or((&text, ""));
    let least = whole.find('0').map_or(0, |at| places(&whole[at..]));
    let before = format!("{:0>least$}", before.trim_start_matches('0'));
    let before = if whole.contains(',') { grouped(&before) } else { among_literals(&before, whole) };
    let kept = fraction.rfind('0').map_or(0, |at| places(&fraction[..=at])).max(after.trim_end_matches('0').len());
    let point = if kept > 0 { "." } else { "" };
    let plain = |text: &str| text.replace(['\'', '\\'], "");
    Some(format!("{sign}{}{before}{point}{}{}", plain(&picture[..first]), &after[..kept], plain(&picture[last + 1..])))
}

/// Fills a picture such as `00:00` from the right.
fn among_literals(digits: &str, picture: &str) -> String {
    let mut digits = digits.chars();
    let filled = picture.chars().rev().filter_map(|c| if "0#".contains(c) { digits.next_back() } else { Some(c) });
    let filled: Vec<_> = filled.collect();
    digits.chain(filled.into_iter().rev()).collect()
}

/// Rust rounds a tie to even. A 32-bit float has bits to spare here, so a nudge moves only ties.
fn fixed(size: f64, places: usize) -> String {
    format!("{:.places$}", if places < 8 { size.next_up() } else { size })
}

fn grouped(digits: &str) -> String {
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",") + fraction
}
