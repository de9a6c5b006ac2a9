//! `format(text, value)`: the format strings of .NET, in its invariant culture.

mod custom;
mod digits;
mod standard;

use crate::vm::{Builtin, Fault, Kind, Meaning, Outcome, Value, Vm, VmResult};
use digits::Number;

pub const FORMAT: &str = "format";
/// `format`, of a number that is still an integer in the game.
pub const FORMAT_WHOLE: &str = "(format whole)";

pub const BUILTINS: [Builtin; 1] =
    [Builtin::new(FORMAT_WHOLE, 2, |vm, given| format(vm, given, true)).meaning(Meaning::Pure)];

/// The most that a width or a precision may ask for.
const MOST_CHARACTERS: usize = 10_000;

/// Whether a pattern may ask for a style that only integers have.
pub fn has_whole_style(pattern: &str) -> bool {
    pattern.split(':').skip(1).any(|style| style.starts_with(['D', 'd', 'X', 'x', 'B', 'b']))
}

pub fn format(vm: &mut Vm, given: &[Value], is_whole: bool) -> VmResult<Outcome> {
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
    let is_first = index.starts_with('0') && index.trim_start_matches('0').trim_end_matches(' ').is_empty();
    let is_sound = is_first && !width.contains('+') && !style.contains('{');
    let signed: isize = width.trim_matches(' ').parse().ok().filter(|_| is_sound)?;
    let width = Some(signed.unsigned_abs()).filter(|&width| width <= MOST_CHARACTERS)?;
    let text = match value.kind() {
        _ if style.is_empty() => vm.text(value),
        Kind::Single(number) if is_whole => styled(Number::Whole(number as i32), style)?,
        Kind::Single(number) if number.is_finite() => styled(Number::Single(number), style)?,
        Kind::Int(number) => styled(Number::Whole(number), style)?,
        _ => vm.text(value),
    };
    // .NET measures in UTF-16.
    let padding = " ".repeat(width.saturating_sub(text.encode_utf16().count()));
    Some(if signed < 0 { text + &padding } else { padding + &text })
}

/// A letter with at most digits after it is a standard style, and all else is a picture.
fn styled(number: Number, style: &str) -> Option<String> {
    let is_digits = |text: &&str| text.bytes().all(|byte| byte.is_ascii_digit());
    let Some(digits) = style.strip_prefix(|c: char| c.is_ascii_alphabetic()).filter(is_digits) else {
        return (style.len() <= MOST_CHARACTERS).then(|| custom::format(number, style));
    };
    let precision = if digits.is_empty() { None } else { Some(digits.parse().ok().filter(|&n| n <= MOST_CHARACTERS)?) };
    standard::format(number, style.chars().next()?, precision)
}
