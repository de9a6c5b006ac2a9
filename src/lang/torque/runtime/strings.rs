//! The built-ins for text, which is counted in characters, or under some engines in bytes.

use rustc_hash::FxHashSet;

use super::values::{count, engine, folded, index, made, number, text, whole};
use super::variables;
use super::world::simulation;
use crate::lang::torque::lexer;
use crate::vm::{Builtin, Outcome, Run, Value, Vm};

const BLANKS: [char; 3] = [' ', '\t', '\n'];

pub const BUILTINS: &[Builtin] = &[
    Builtin::new("strlen", 1, |vm, given| count(vm, Measure::of(vm).length(&text(vm, given[0])))),
    Builtin::new("strupr", 1, |vm, given| changed(vm, given, str::to_ascii_uppercase)),
    Builtin::new("strlwr", 1, |vm, given| changed(vm, given, str::to_ascii_lowercase)),
    Builtin::new("trim", 1, |vm, given| changed(vm, given, |text| text.trim_matches(BLANKS).into())),
    Builtin::new("ltrim", 1, |vm, given| changed(vm, given, |text| text.trim_start_matches(BLANKS).into())),
    Builtin::new("rtrim", 1, |vm, given| changed(vm, given, |text| text.trim_end_matches(BLANKS).into())),
    Builtin::new("strcmp", 2, |vm, given| number(text(vm, given[0]).cmp(&text(vm, given[1])) as i8)),
    Builtin::new("stricmp", 2, |vm, given| number(folded(vm, given[0]).cmp(&folded(vm, given[1])) as i8)),
    Builtin::new("strstr", 2, |vm, given| position(vm, given, Some(0))),
    Builtin::new("strpos", 3, |vm, given| position(vm, given, index(vm, given[2]))),
    Builtin::new("strchr", 2, |vm, given| {
        let wanted = text(vm, given[1]).chars().next();
        changed(vm, given, |text| wanted.and_then(|wanted| text.find(wanted)).map_or("", |at| &text[at..]).into())
    }),
    Builtin::new("getSubStr", 2, substring),
    Builtin::new("strreplace", 3, replace),
    Builtin::new("stripChars", 2, |vm, given| {
        let set = characters(vm, given[1]);
        changed(vm, given, |text| text.replace(|character| set.contains(&character), ""))
    }),
    Builtin::new("nextToken", 3, next_token),
    Builtin::new("detag", 1, |_, given| Ok(given[0].into())),
    Builtin::new("getTaggedString", 1, |_, given| Ok(given[0].into())),
    Builtin::new("addTaggedString", 1, |_, given| Ok(given[0].into())),
    Builtin::new("expandEscape", 1, |vm, given| changed(vm, given, |text| lexer::escape_all(text, &['"', '\'']))),
    Builtin::new("collapseEscape", 1, |vm, given| changed(vm, given, lexer::unescape)),
    Builtin::new("fileName", 1, |vm, given| of_path(vm, given, |[_, base, ending]| [base, ending].concat())),
    Builtin::new("fileBase", 1, |vm, given| of_path(vm, given, |[_, base, _]| base.into())),
    Builtin::new("fileExt", 1, |vm, given| of_path(vm, given, |[_, _, ending]| ending.into())),
    Builtin::new("filePath", 1, |vm, given| of_path(vm, given, |[folder, _, _]| folder.into())),
];

/// A result made from the text of the first argument.
pub fn changed(vm: &mut Vm, given: &[Value], change: impl FnOnce(&str) -> String) -> Run<Outcome> {
    made(vm, |vm| change(&text(vm, given[0])))
}

fn characters(vm: &Vm, value: Value) -> FxHashSet<char> {
    text(vm, value).chars().collect()
}

#[derive(Clone, Copy)]
enum Measure {
    Characters,
    Bytes,
}

impl Measure {
    fn of(vm: &Vm) -> Self {
        if simulation(vm).is_some_and(|world| world.counts_bytes) { Self::Bytes } else { Self::Characters }
    }

    fn length(self, text: &str) -> usize {
        if let Self::Bytes = self { text.len() } else { text.chars().count() }
    }

    /// The offset after that many units, if there are as many. A character goes with its first byte.
    fn offset(self, text: &str, units: usize) -> Option<usize> {
        match self {
            Self::Bytes => (units <= text.len()).then(|| text.ceil_char_boundary(units)),
            // Scripts walk long texts a character at a time, and most texts are ASCII.
            Self::Characters if text.get(..units).is_some_and(str::is_ascii) => Some(units),
            Self::Characters => text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(units),
        }
    }
}

fn position(vm: &mut Vm, given: &[Value], from: Option<usize>) -> Run<Outcome> {
    let (within, wanted, measure) = (text(vm, given[0]), text(vm, given[1]), Measure::of(vm));
    let found = from.filter(|_| !wanted.is_empty() || engine(vm).finds_empty_text).and_then(|from| {
        let start = measure.offset(&within, from)?;
        let at = start + within[start..].find(&*wanted)?;
        Some(if let Measure::Bytes = measure { at } else { from + measure.length(&within[start..at]) })
    });
    found.map_or(number(-1), |found| count(vm, found))
}

fn substring(vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
    let (from, length) = (index(vm, given[1]), given.get(2).map(|&length| whole(vm, length)));
    let length =
        length.filter(|&length| length != -1 || !engine(vm).rest_at_minus_one).map(|length| length.max(0) as usize);
    let measure = Measure::of(vm);
    changed(vm, given, |text| {
        let Some((from, start)) = from.and_then(|from| Some((from, measure.offset(text, from)?))) else {
            return String::new();
        };
        let end = length.and_then(|length| match measure {
            Measure::Bytes => measure.offset(text, from.saturating_add(length)),
            Measure::Characters => Some(start + measure.offset(&text[start..], length)?),
        });
        text[start..end.unwrap_or(text.len())].into()
    })
}

fn replace(vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
    let (old, new) = (vm.text(given[1]), vm.text(given[2]));
    if old.is_empty() {
        return Ok(given[0].into());
    }
    vm.reserve_text(text(vm, given[0]).matches(&old).count().saturating_mul(new.len()))?;
    changed(vm, given, |text| text.replace(&old, &new))
}

fn next_token(vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
    let (whole, set) = (vm.text(given[0]), characters(vm, given[2]));
    let separates = |character| set.contains(&character);
    let start = whole.trim_start_matches(separates);
    let (token, rest) = start.split_once(separates).unwrap_or((start, ""));
    let (token, rest) = (vm.new_str(token)?, vm.new_str(rest.trim_start_matches(separates))?);
    let sign = if variables::is_top_level(vm) { '$' } else { '%' };
    let name = format!("{sign}{}", text(vm, given[1]).trim_start_matches(['$', '%']));
    variables::set(vm, name, 0, token);
    Ok(rest.into())
}

/// `pick` is given the folder, the base and the ending.
fn of_path(vm: &mut Vm, given: &[Value], pick: fn([&str; 3]) -> String) -> Run<Outcome> {
    changed(vm, given, |path| {
        let path = path.replace('\\', "/");
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let (base, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        pick([folder, base, ending])
    })
}
