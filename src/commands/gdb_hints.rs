//! The commands of gdb that we lack, each with what to use instead.

#[rustfmt::skip]
const COMMANDS: &[(&[&str], &str)] = &[
    (&["r", "starti", "kill"], "`run` starts again and runs; `restart` starts again and waits"),
    (&["cont", "fg"], "use `continue`, or `c`"),
    (&["ni", "nexti"], "use `stepi`, and `finish` to leave a call"),
    (&["advance"], "use `until WHERE`"),
    (&["tb", "br", "hbreak", "rbreak"], "use `break WHERE`, or `tbreak WHERE` for one stop"),
    (&["del"], "use `delete N`, or `clear WHERE`"),
    (&["dis", "en", "ena"], "use `disable N` and `enable N`"),
    (&["cond"], "use `condition N EXPR`"),
    (&["rwatch", "awatch"], "`watch EXPR` stops at writes; no watchpoint stops at reads"),
    (&["commands", "dprintf"], "`log WHERE \"text {EXPR}\"` prints at a place, and `display EXPR` at every stop"),
    (&["call"], "type the call itself, or `print` it to undo what it changes"),
    (&["x", "output", "inspect", "printf"], "use `print EXPR`, or `print/x EXPR`"),
    (&["disp", "display"], "use `display EXPR`, which takes no format"),
    (&["ptype", "whatis"], "`vars NAME` shows a variable's type"),
    (&["i"], "use `info TOPIC`"),
    (&["disas", "disassemble"], "use `disasm`"),
    (&["forward-search", "reverse-search"], "use `search TEXT`"),
    (&["record", "checkpoint", "bookmark"], "every run is recorded; `mark NAME` names a time for `goto`"),
    (&["source"], "give a file of commands to --commands"),
    (&["layout", "tui", "panes"], "`scriptdbg run` opens the full screen at a terminal, where F3 lists the panes"),
];

#[rustfmt::skip]
const TOPICS: &[(&[&str], &str)] = &[
    (&["watch", "watchpoints"], "`info breakpoints` lists watchpoints too"),
    (&["display"], "`display` alone lists the displays"),
    (&["frame", "stack", "line"], "use `frame` or `backtrace`"),
    (&["variables", "scope"], "use `vars`"),
    (&["source", "sources"], "use `info files`"),
    (&["registers"], "use `stack`"),
];

pub fn for_command(word: &str) -> Option<&'static str> {
    find(COMMANDS, word)
}

pub fn for_topic(word: &str) -> Option<&'static str> {
    find(TOPICS, word)
}

fn find(table: &[(&[&str], &'static str)], word: &str) -> Option<&'static str> {
    table.iter().find(|(words, _)| words.contains(&word)).map(|(_, help)| *help)
}
