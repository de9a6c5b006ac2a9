//! The built-ins for text, which is counted in characters, or under some engines in bytes.

use rustc_hash::FxHashSet;

use super::values::{count, engine, folded, index, map_text, number, slice_text, text, whole};
use super::variables;
use super::world::world;
use crate::lang::torque::lexer;
use crate::vm::{Answer, Builtin, Outcome, Value, Vm, VmResult};

const BLANKS: [char; 3] = [' ', '\t', '\n'];

pub const BUILTINS: &[Builtin] = &[
    Builtin::pure("strlen", 1, |vm, given| count(vm, Measure::of(vm).length(&text(vm, given[0])))),
    Builtin::pure("strupr", 1, |vm, given| recased(vm, given, str::make_ascii_uppercase)),
    Builtin::pure("strlwr", 1, |vm, given| recased(vm, given, str::make_ascii_lowercase)),
    Builtin::pure("trim", 1, |vm, given| slice_text(vm, given, |text| text.trim_matches(BLANKS))),
    Builtin::pure("ltrim", 1, |vm, given| slice_text(vm, given, |text| text.trim_start_matches(BLANKS))),
    Builtin::pure("rtrim", 1, |vm, given| slice_text(vm, given, |text| text.trim_end_matches(BLANKS))),
    Builtin::pure("strcmp", 2, |vm, given| number(text(vm, given[0]).cmp(&text(vm, given[1])) as i8)),
    Builtin::pure("stricmp", 2, |vm, given| number(folded(vm, given[0]).cmp(&folded(vm, given[1])) as i8)),
    Builtin::pure("strstr", 2, |vm, given| position(vm, given, Some(0))),
    Builtin::pure("strpos", 3, |vm, given| position(vm, given, index(vm, given[2]))),
    Builtin::pure("strchr", 2, |vm, given| {
        let wanted = text(vm, given[1]).chars().next();
        slice_text(vm, given, |text| wanted.and_then(|wanted| text.find(wanted)).map_or("", |at| &text[at..]))
    }),
    Builtin::pure("getSubStr", 2, substring),
    Builtin::pure("strreplace", 3, replace)
        .or_else(|vm, given| reserve_replaced(vm, given).map(|()| Value::NULL.into())),
    Builtin::pure("stripChars", 2, |vm, given| {
        let set = characters(vm, given[1]);
        map_text(vm, given, |text, out| out.extend(text.chars().filter(|character| !set.contains(character))))
    }),
    Builtin::new("nextToken", 3, next_token),
    Builtin::pure("detag", 1, |_, given| given[0].into()),
    Builtin::pure("getTaggedString", 1, |_, given| given[0].into()),
    Builtin::pure("addTaggedString", 1, |_, given| given[0].into()),
    Builtin::pure("expandEscape", 1, |vm, given| lexer::escape_all(&text(vm, given[0]), &['"', '\'']).into()),
    Builtin::pure("collapseEscape", 1, |vm, given| lexer::unescape(&text(vm, given[0])).into()),
    Builtin::pure("fileName", 1, |vm, given| of_path(vm, given, |[_, base, ending]| [base, ending].concat())),
    Builtin::pure("fileBase", 1, |vm, given| of_path(vm, given, |[_, base, _]| base.into())),
    Builtin::pure("fileExt", 1, |vm, given| of_path(vm, given, |[_, _, ending]| ending.into())),
    Builtin::pure("filePath", 1, |vm, given| of_path(vm, given, |[folder, _, _]| folder.into())),
];

fn recased(vm: &Vm, given: &[Value], recase: fn(&mut str)) -> Answer {
    map_text(vm, given, |text, out| {
        out.push_str(text);
        recase(out);
    })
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
        if world(vm).is_some_and(|world| world.counts_bytes) { Self::Bytes } else { Self::Characters }
    }

    fn length(self, text: &str) -> usize {
        if matches!(self, Self::Bytes) || text.is_ascii() { text.len() } else { text.chars().count() }
    }

    /// The byte offset after that many units, if the text has so many. An offset within a character moves to its end.
    fn offset(self, text: &str, units: usize) -> Option<usize> {
        match self {
            Self::Bytes => (units <= text.len()).then(|| text.ceil_char_boundary(units)),
            // Scripts walk long texts a character at a time, and most texts are ASCII.
            Self::Characters if text.get(..units).is_some_and(str::is_ascii) => Some(units),
            Self::Characters => text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(units),
        }
    }
}

fn position(vm: &Vm, given: &[Value], from: Option<usize>) -> Answer {
    let (within, wanted, measure) = (text(vm, given[0]), text(vm, given[1]), Measure::of(vm));
    let found = from.filter(|_| !wanted.is_empty() || engine(vm).finds_empty_text).and_then(|from| {
        let start = measure.offset(&within, from)?;
        let at = start + within[start..].find(&*wanted)?;
        Some(if let Measure::Bytes = measure { at } else { from + measure.length(&within[start..at]) })
    });
    found.map_or(number(-1), |found| count(vm, found))
}

fn substring(vm: &Vm, given: &[Value]) -> Answer {
    let (from, length) = (index(vm, given[1]), given.get(2).map(|&length| whole(vm, length)));
    let length =
        length.filter(|&length| length != -1 || !engine(vm).rest_at_minus_one).map(|length| length.max(0) as usize);
    let measure = Measure::of(vm);
    slice_text(vm, given, |text| {
        let Some((from, start)) = from.and_then(|from| Some((from, measure.offset(text, from)?))) else {
            return "";
        };
        let end = length.and_then(|length| match measure {
            Measure::Bytes => measure.offset(text, from.saturating_add(length)),
            Measure::Characters => Some(start + measure.offset(&text[start..], length)?),
        });
        &text[start..end.unwrap_or(text.len())]
    })
}

fn replace(vm: &Vm, given: &[Value]) -> Answer {
    match (text(vm, given[1]), text(vm, given[2])) {
        (old, _) if old.is_empty() => given[0].into(),
        (old, new) if new.len() > old.len() && reserve_replaced(vm, given).is_err() => Answer::Declined,
        (old, new) => text(vm, given[0]).replace(&*old, &new).into(),
    }
}

fn reserve_replaced(vm: &Vm, given: &[Value]) -> VmResult<()> {
    let [whole, old, new] = [0, 1, 2].map(|at| text(vm, given[at]));
    vm.reserve_text(whole.matches(&*old).count().saturating_mul(new.len()))
}

fn next_token(vm: &mut Vm, given: &[Value]) -> VmResult<Outcome> {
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
fn of_path(vm: &Vm, given: &[Value], pick: fn([&str; 3]) -> String) -> Answer {
    let path = text(vm, given[0]).replace('\\', "/");
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let (base, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    pick([folder, base, ending]).into()
}
