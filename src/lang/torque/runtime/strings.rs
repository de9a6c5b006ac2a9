//! The built-ins for text, which is counted in characters.

use rustc_hash::FxHashSet;

use super::values::{count, folded, index, made, number, text, whole};
use super::variables;
use crate::lang::torque::lexer;
use crate::vm::{Builtin, Outcome, Run, Value, Vm};

const BLANKS: [char; 3] = [' ', '\t', '\n'];

pub const BUILTINS: &[Builtin] = &[
    Builtin::new("strlen", 1, |vm, given| count(text(vm, given[0]).chars().count())),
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

/// The offset after that many characters, if there are as many.
fn offset(text: &str, characters: usize) -> Option<usize> {
    // Scripts walk long texts a character at a time, and most texts are ASCII.
    if text.get(..characters).is_some_and(str::is_ascii) {
        return Some(characters);
    }
    text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(characters)
}

fn position(vm: &Vm, given: &[Value], from: Option<usize>) -> Run<Outcome> {
    let (within, wanted) = (text(vm, given[0]), text(vm, given[1]));
    let found = from.and_then(|from| {
        let rest = &within[offset(&within, from)?..];
        Some(from + rest[..rest.find(&*wanted)?].chars().count())
    });
    found.map_or(number(-1), count)
}

fn substring(vm: &mut Vm, given: &[Value]) -> Run<Outcome> {
    let (from, length) = (index(vm, given[1]), given.get(2).map_or(-1, |&length| whole(vm, length)));
    changed(vm, given, |text| {
        let rest = from.and_then(|from| offset(text, from)).map_or("", |from| &text[from..]);
        let end = if length == -1 { None } else { offset(rest, length.max(0) as usize) };
        rest[..end.unwrap_or(rest.len())].into()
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
