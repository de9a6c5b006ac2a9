//! Comparing two runs.

use crate::support::{Folder, story};

const SHOP: &str = "<<declare $gold = 3>>\n<<set $gold += 1>>\nWelcome.\n-> Buy <<if $gold > 3>>\n    <<set $gold -= 4>>\n-> Leave\nBye.";

fn saved(folder: &Folder, name: &str, arguments: &[&str]) {
    folder.debug(arguments, &["continue", &format!("save {name}")]).succeeds();
}

#[test]
fn runs_part_at_a_choice_or_through_a_variable() {
    let folder = Folder::with(&[("a.yarn", &story(SHOP))]);
    saved(&folder, "buy.json", &["a.yarn", "--choose", "1"]);
    saved(&folder, "leave.json", &["a.yarn", "--choose", "2"]);
    saved(&folder, "poor.json", &["a.yarn", "--choose", "2", "--set", "$gold=0"]);
    saved(&folder, "early.json", &["a.yarn"]);
    let diff = |a, b| folder.run(&["diff", a, b]);
    diff("buy.json", "buy.json").succeeds().prints("The runs are the same.\n");
    diff("buy.json", "leave.json").exits(1).prints_in_order(&[
        "A chose \"Buy\"",
        "B chose \"Leave\"",
        "$gold  0 in A, 4 in B",
    ]);
    let ran = diff("leave.json", "poor.json").exits(1);
    ran.prints_in_order(&[
        "B offered \"Buy\" (unavailable)",
        "A had $gold = 4, written at a.yarn:4",
        "B had $gold = 1",
    ]);
    diff("early.json", "leave.json").exits(1).prints_in_order(&["A went no further", "B chose"]);
    diff("buy.json", "a.yarn").exits(2);
}

#[test]
fn a_session_is_held_against_other_sources_but_not_against_its_own_once_edited() {
    let edited = story(&SHOP.replace("-= 4", "-= 2"));
    let folder = Folder::with(&[
        ("old/a.yarn", &story(SHOP)),
        ("same/a.yarn", &story(&format!("// new\n{SHOP}"))),
        ("new/a.yarn", &edited),
    ]);
    saved(&folder, "s.json", &["old", "--choose", "1"]);
    folder.run(&["diff", "s.json", "--against", "same"]).succeeds().never_complains();
    let ran = folder.run(&["diff", "s.json", "--against", "new"]).exits(1);
    ran.prints_in_order(&["show the same", "A had $gold = 0, written at a.yarn:7", "B had $gold = 2"]);
    folder.write("old/a.yarn", edited);
    folder.run(&["diff", "s.json", "--against", "old"]).exits(2).complains(&["have changed since it was saved"]);
}

#[test]
fn a_trace_is_held_against_sources() {
    let folder = Folder::copy_of("demos/playtest");
    let arguments = ["diff", "bug.trace", "--against", "playtest.yarnproject"];
    folder.run(&["diff", "bug.trace", "bug.trace"]).succeeds();
    folder.run(&arguments).succeeds();
    folder.edit("marsh.yarn", "$thanks = 1", "$thanks += 1");
    folder.run(&arguments).exits(1).prints_in_order(&[
        "(unavailable)",
        "A had $thanks",
        "marsh.yarn:64",
        "B had $thanks = 4",
    ]);
}

#[test]
fn the_fields_of_objects_are_compared() {
    let folder = Folder::with(&[("a.cs", "new ScriptObject(Den) { food = getRandom(1, 1000); };\n")]);
    saved(&folder, "a.json", &["a.cs", "--seed", "1"]);
    saved(&folder, "b.json", &["a.cs", "--seed", "2"]);
    folder.run(&["diff", "a.json", "b.json"]).exits(1).prints_in_order(&["A drew", "getRandom(1, 1000)", "Den.food"]);
}

#[test]
fn what_a_script_logs_is_part_of_its_run() {
    let folder = Folder::with(&[("a.cs", "warn(\"Low on oil.\");"), ("b.cs", "warn(\"Out of oil.\");")]);
    saved(&folder, "a.json", &["a.cs"]);
    saved(&folder, "b.json", &["b.cs"]);
    folder.run(&["diff", "a.json", "b.json"]).exits(1).prints_in_order(&["Low on oil.", "Out of oil."]);
}
