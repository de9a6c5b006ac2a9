//! A value can change with no store to its own place. Watchpoints, `why` and `history` must see that too.

use crate::support::{Folder, Ran};

fn debug(name: &str, source: &str, commands: &[&str]) -> Ran {
    Folder::with(&[(name, source)]).debug(&[name], commands).succeeds().never_complains()
}

#[test]
fn an_element_that_a_later_write_filled_in_is_blamed_on_that_write() {
    let source = "global array int g = [1]\nmain {\ng[5] = 6\nprint(g[3])\n}";
    debug("a.gcs", source, &["continue", "why g[3]"])
        .prints_in_order(&["It was written at a.gcs:3"])
        .never_prints("a.gcs:1 (time");
}

const REBIND: &str =
    "global array int a = [1]\nglobal array int b = [7]\nmain {\narray int old = a\na = b\nold[0] = 2\nb[0] = 8\n}";

#[test]
fn a_watch_follows_its_name_to_another_array_in_both_directions() {
    let commands = ["tbreak 4", "continue", "watch a[0]", "continue", "continue", "continue", "rc", "rc"];
    let forward = ["changed at a.gcs:5", "old: 1", "new: 7", "changed at a.gcs:7", "new: 8", "ended"];
    let backward = ["written at a.gcs:7", "written at a.gcs:5"];
    debug("a.gcs", REBIND, &commands).prints_in_order(&[&forward[..], &backward].concat()).never_prints("new: 2");
}

#[test]
fn why_and_history_name_the_write_that_replaced_the_array() {
    let ran = debug("a.gcs", REBIND, &["tbreak 6", "continue", "why a[0]", "history a[0]"]);
    ran.prints_in_order(&[
        "came to be so at a.gcs:2",
        "became a[0] at a.gcs:5",
        "7 in place of 1",
        "a.gcs:5  a[0] = 7  was 1",
    ]);
}

#[test]
fn a_watch_on_a_field_follows_a_variable_or_a_name_to_another_object() {
    let source = "$o = new ScriptObject(Boss) { hp = 1; };\n$a = 1;\nBoss.delete();\n$o = new ScriptObject(Boss) { hp = 5; };\nBoss.hp = 6;";
    for watch in ["watch $o.hp", "watch Boss.hp"] {
        let commands = ["tbreak 2", "continue", watch, "continue", "continue", "continue"];
        debug("a.cs", source, &commands)
            .prints_in_order(&["a.cs:4", "new: 5", "a.cs:5", "new: 6"])
            .never_prints("changed at offset");
    }
}

#[test]
fn a_watch_through_a_local_stays_with_its_object_once_the_call_is_over() {
    let source =
        "script cat { int food }\nvoid f(cat c) {\nprint(1)\n}\nmain {\ncat tom = spawn(cat)\nf(tom)\ntom.food = 3\n}";
    debug("a.gcs", source, &["tbreak 3", "continue", "watch c.food", "continue"])
        .prints_in_order(&["a.gcs:8", "new: 3"]);
}

#[test]
fn an_element_has_no_history_before_it_exists() {
    let source = "global array int a = [1]\nmain {\na = [5]\nappend(a, 4)\n}";
    debug("a.gcs", source, &["continue", "history a[1]"])
        .prints_in_order(&["a.gcs:4  a[1] = 4  was nothing"])
        .never_prints("= nothing");
}
