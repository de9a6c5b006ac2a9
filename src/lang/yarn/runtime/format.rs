//! `format(text, value)`: the format strings of .NET, in its invariant culture.

use super::numbers;
use crate::vm::{Builtin, Fault, Kind, Outcome, Run, Value, Vm};

pub const FORMAT: &str = "format";
/// `format`, of a number that is still an integer in the game.
pub const FORMAT_WHOLE: &str = "(format whole)";

pub const BUILTINS: [Builtin; 1] = [Builtin::new(FORMAT_WHOLE, 2, |vm, given| format(vm, given, true))];

/// The most that a width or a precision may ask for.
const MOST_CHARACTERS: usize = 10_000;

/// Whether a pattern may ask for a style that only integers have.
pub fn has_whole_style(pattern: &str) -> bool {
    pattern.split(':').skip(1).any(|style| style.starts_with(['D', 'd', 'X', 'x', 'B', 'b']))
}

pub fn format(vm: &mut Vm, given: &[Value], is_whole: bool) -> Run<Outcome> {
    let (pattern, value) = (given[0], given[1]);
    let broken = || {
        let help = match has_whole_style(vm.str(pattern)) && !is_whole {
            true => "`D`, `X` and `B` take only an integer, so wrap the value in `int(...)`",
            false => "write `{0}`, `{0:F2}`, `{0:N0}` or `{0:000}` for the value, and `{{` for a brace",
        };
        Fault::new(format!("{} is not a format", vm.preview(pattern, 40))).help(help)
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
        out.push_str(&fill(vm, item, value, is_whole).ok_or_else(broken)?);
        vm.reserve_text(out.len())?;
        rest = after;
    }
    out.push_str(rest);
    Ok(vm.new_str(&out)?.into())
}

/// `0[,width][:style]`.
fn fill(vm: &Vm, item: &str, value: Value, is_whole: bool) -> Option<String> {
    let (head, style) = item.split_once(':').unwrap_or((item, ""));
    let (index, width) = head.split_once(',').unwrap_or((head, "0"));
    let is_first = index.starts_with('0') && index.trim_start_matches('0').trim_end().is_empty();
    let signed: isize = width.trim().parse().ok().filter(|_| is_first && !width.contains('+'))?;
    let width = Some(signed.unsigned_abs()).filter(|&width| width <= MOST_CHARACTERS)?;
    let text = match value.kind() {
        Kind::Single(number) if number.is_finite() && !style.is_empty() => styled(number.into(), style, is_whole)?,
        Kind::Int(number) if !style.is_empty() => styled(number.into(), style, true)?,
        _ => vm.text(value),
    };
    Some(if signed < 0 { format!("{text:<width$}") } else { format!("{text:>width$}") })
}

fn styled(number: f64, style: &str, is_whole: bool) -> Option<String> {
    let (letter, digits) = style.split_at(style.ceil_char_boundary(1));
    if !letter.starts_with(|c: char| c.is_ascii_alphabetic()) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return custom(number as f32, style);
    }
    let precision = if digits.is_empty() { None } else { Some(digits.parse().ok().filter(|&n| n <= MOST_CHARACTERS)?) };
    let sign = if number.is_sign_negative() { "-" } else { "" };
    let (size, places, least) = (number.abs(), precision.unwrap_or(2), precision.unwrap_or(0));
    Some(match (&*letter.to_ascii_uppercase(), precision) {
        ("F", _) => format!("{sign}{}", fixed(size, places)),
        ("N", _) => format!("{sign}{}", grouped(&fixed(size, places))),
        ("C", _) if number.is_sign_negative() => format!("(¤{})", grouped(&fixed(size, places))),
        ("C", _) => format!("¤{}", grouped(&fixed(size, places))),
        ("P", _) => format!("{sign}{} %", grouped(&fixed(size * 100.0, places))),
        ("E", _) => {
            let (digits, exponent) = scientific(size, precision.unwrap_or(6))?;
            format!("{sign}{digits}{letter}{exponent:+04}")
        }
        ("G", Some(most @ 1..)) => format!("{sign}{}", general(size, most, if letter == "g" { 'e' } else { 'E' })?),
        ("G" | "R", _) if is_whole => number.to_string(),
        ("G" | "R", _) => numbers::text(number as f32),
        ("D", _) if is_whole => format!("{sign}{:0least$}", (number as i32).unsigned_abs()),
        ("X", _) if is_whole && letter == "x" => format!("{:0least$x}", number as i32),
        ("X", _) if is_whole => format!("{:0least$X}", number as i32),
        ("B", _) if is_whole => format!("{:0least$b}", number as i32),
        _ => return None,
    })
}

fn scientific(size: f64, places: usize) -> Option<(String, i32)> {
    let text = format!("{size:.places$e}");
    let (digits, exponent) = text.split_once('e')?;
    Some((digits.into(), exponent.parse().ok()?))
}

/// With at most so many significant digits, and an exponent if they do not reach the point.
fn general(size: f64, most: usize, letter: char) -> Option<String> {
    let bare = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_string()
    };
    let (digits, exponent) = scientific(size, most - 1)?;
    Some(match usize::try_from(most as i32 - 1 - exponent) {
        Ok(places) if exponent > -5 => bare(&fixed(size, places)),
        _ => format!("{}{letter}{exponent:+03}", bare(&digits)),
    })
}

/// A picture such as `#,##0.00 kg`, perhaps with others after `;` for negative numbers and zero.
fn custom(number: f32, style: &str) -> Option<String> {
    let section = if number < 0.0 { 1 } else { 2 * usize::from(number == 0.0) };
    let own = style.split(';').nth(section).filter(|picture| !picture.is_empty());
    let picture = own.or(style.split(';').next()).filter(|picture| picture.len() <= MOST_CHARACTERS)?;
    let sign = if number.is_sign_negative() && own.is_none() { "-" } else { "" };
    let (Some(first), Some(last)) = (picture.find(['0', '#']), picture.rfind(['0', '#'])) else {
        return Some(format!("{sign}{picture}"));
    };
    let first = first - usize::from(picture[..first].ends_with('.'));
    let (whole, fraction) = picture[first..=last].split_once('.').unwrap_or((&picture[first..=last], ""));
    let places = |part: &str| part.matches(['0', '#']).count();
    // .NET starts here from seven digits, and not from the exact value. The nudge below rounds a tie up.
    let size = format!("{:.6e}", number.abs()).parse::<f64>().ok()? * if picture.contains('%') { 100.0 } else { 1.0 };
    let text = fixed(size * (1.0 + 4.0 * f64::EPSILON), places(fraction));
    let (before, after) = text.split_once('.').unwrap_or((&text, ""));
    let least = whole.find('0').map_or(0, |at| places(&whole[at..]));
    let before = format!("{:0>least$}", before.trim_start_matches('0'));
    let before = if whole.contains(',') { grouped(&before) } else { among_literals(&before, whole) };
    let kept = fraction.rfind('0').map_or(0, |at| places(&fraction[..=at])).max(after.trim_end_matches('0').len());
    let point = if kept > 0 { "." } else { "" };
    let plain = |text: &str| text.replace(['\'', '\\'], "");
    let text = format!("{}{before}{point}{}{}", plain(&picture[..first]), &after[..kept], plain(&picture[last + 1..]));
    Some(if text.is_empty() { text } else { format!("{sign}{text}") })
}

/// Fills a picture such as `00:00` from the right.
fn among_literals(digits: &str, picture: &str) -> String {
    let mut digits = digits.chars();
    let filled = picture.chars().rev().filter_map(|c| if "0#".contains(c) { digits.next_back() } else { Some(c) });
    let filled: Vec<_> = filled.collect();
    digits.chain(filled.into_iter().rev()).collect()
}

fn fixed(size: f64, places: usize) -> String {
    format!("{size:.places$}")
}

fn grouped(digits: &str) -> String {
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",") + fraction
}
