//! The built-ins that only compiled code calls, and the routines that only the compiler defines.
//! No script can spell their names. Each comment starts with the arguments.

/// `right, left`, which is the order that they are evaluated in.
pub const DIVIDE: &str = "(/)";
pub const REMAINDER: &str = "(%)";
pub const BIT_AND: &str = "(&)";
pub const BIT_OR: &str = "(|)";
pub const BIT_XOR: &str = "(^)";
pub const SHIFT_LEFT: &str = "(<<)";
pub const SHIFT_RIGHT: &str = "(>>)";
pub const COMPLEMENT: &str = "(~)";
/// `number`, cut to a whole one.
pub const WHOLE: &str = "(whole)";
/// `value`, as a 32-bit float.
pub const SINGLE: &str = "(single)";
/// `value`, with only the digits that its text has.
pub const PRINTED: &str = "(printed)";
/// `part...`.
pub const JOIN: &str = "(@)";
pub const SAME_TEXT: &str = "($=)";
pub const OTHER_TEXT: &str = "(!$=)";

/// `name, suffix`: the variable that the two name together.
pub const GET: &str = "(get)";
/// `value, name, suffix`.
pub const SET: &str = "(set)";
/// `value, name`: the value, or if that is unset, a hash of the elements of the array with that name.
pub const OR_FAMILY: &str = "(or family)";
/// Makes the hash for locals that have no slot. It is also the name of the slot that holds that hash.
pub const LOCALS: &str = "(locals)";

/// `first, count`: defines that run of the calling unit's routines.
pub const DEFINE: &str = "(define)";
/// `function, argument...`.
pub const PARENT: &str = "(parent)";
/// The same under the quirk `parent-chain`.
pub const PARENT_OR_CHAIN: &str = "(parent or chain)";
/// `object, method, argument...`.
pub const METHOD: &str = "(method)";

/// `value`, which a function gives though it has no `return`. The parser calls this one, as a script would.
pub const LEFT_OVER: &str = "scriptdbg::leftOver";

/// `object, field`.
pub const FIELD: &str = "(field)";
/// `value, field, object`.
pub const SET_FIELD: &str = "(set field)";
/// `set, internal name, deep`.
pub const INTERNAL: &str = "(->)";
/// `set`: its id, for a `foreach`.
pub const SET_TO_WALK: &str = "(foreach)";
/// `set, index`: an id, or 0 past the last.
pub const MEMBER: &str = "(member)";
/// `text`: an array of its words.
pub const WORDS: &str = "(words)";

/// `name of an object to update, source`: the hash for a declaration's fields. Null if the object is not to be made.
pub const FIELDS: &str = "(fields)";
/// `fields, class, name, parent of an unlisted class`: the object's id.
pub const REGISTER: &str = "(register)";
/// `id, enclosing object`: calls `onAdd`, and joins a group.
pub const ADD: &str = "(add)";
/// The body of [`DELETE`].
pub const DISMANTLE: &str = "(dismantle)";

/// `command line, counts bytes`: starts the engine.
pub const BOOT: &str = "(boot)";
/// `argument...`: does nothing. It replaces each call in a file that is run by `exec(path, true)`.
pub const SKIP: &str = "(skip)";
/// `unit`: runs that file.
pub const RUN: &str = "(run)";
/// Whether the calling file or text has not been entered before.
pub const FIRST_RUN: &str = "(first run)";
/// `warning`: gives that warning. It is the whole code of a file that did not compile.
pub const REFUSE: &str = "(refuse)";
/// Moves the clock to the next event that is due, and gives its call; else 0.
pub const NEXT_EVENT: &str = "(next event)";
/// `call`.
pub const FIRE: &str = "(fire)";

/// The routine that runs the first files, and then the events.
pub const START: &str = "(start)";
/// The routine that deletes objects. Its slots hold the current object, and any set that is to be emptied but kept.
pub const DELETE: &str = "(delete)";
/// The routine of a file.
pub const TOP_LEVEL: &str = "(top level)";
/// The name of the routine, the unit and the file that an `eval` makes.
pub const EVAL: &str = "(eval)";

/// A routine's name, which shows its package as the engines' own traces do.
pub fn routine_name(package: Option<&str>, function: &str) -> String {
    package.map_or_else(|| function.into(), |package| format!("[{package}]{function}"))
}

/// The package and the function that a routine's name holds.
pub fn split_routine_name(name: &str) -> (Option<&str>, &str) {
    let packaged = name.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    packaged.map_or((None, name), |(package, function)| (Some(package), function))
}
