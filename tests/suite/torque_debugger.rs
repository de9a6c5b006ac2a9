//! TorqueScript in the debugger.

use crate::support::{Folder, Ran};

const MAIN: &str = r#"exec("./rules.cs");
new SimGroup(Town) { new SimGroup(Dock) { new ScriptObject(Boat) { fare = 1; }; }; };
activatePackage(Storm);
eval("$paid[\"ann\"] = 1;");
schedule(500, 0, "pay", "ben");
"#;

const RULES: &str = r#"function Ferry::fare(%n) {
   return %n;
}
package Storm { function Ferry::fare(%n) {
   return Parent::fare(%n * 2);
} };
function pay(%who) {
   $paid[%who] = Ferry::fare(4);
   Boat.fare++;
   ringBell();
}
"#;

/// The replies must hold these parts in order, from source and from bytecode alike.
#[track_caller]
fn check(commands: &[&str], parts: &[&str]) {
    let folder = Folder::with(&[("main.cs", MAIN), ("rules.cs", RULES)]);
    folder.run(&["build", "main.cs", "-o", "mod.bin"]).succeeds();
    for program in ["main.cs", "mod.bin"] {
        let commands = commands.iter().flat_map(|&command| ["-x", command]);
        let arguments: Vec<_> = ["run", program, "--batch"].into_iter().chain(commands).collect();
        folder.run(&arguments).succeeds().prints_in_order(parts);
    }
}

#[test]
fn a_breakpoint_waits_for_its_file_and_the_backtrace_names_packages() {
    check(
        &["break rules.cs:2", "continue", "backtrace"],
        &["#0 Ferry::fare(%n = 8)", "#1 [Storm]Ferry::fare(%n = 4)", "#2 pay(%who = \"ben\")"],
    );
}

#[test]
fn a_breakpoint_on_a_function_stops_in_each_layer() {
    check(
        &["break ferry::FARE", "continue", "continue"],
        &["at rules.cs:5 in [Storm]", "at rules.cs:2 in Ferry::fare"],
    );
}

#[test]
fn packages_and_events_are_listed() {
    check(
        &["until 5", "info packages", "schedule(100, 0, pay, cy)", "next", "info events"],
        &["Storm (active)", "Ferry::fare at rules.cs:5", "event 2 at 500 ms: pay(\"ben\"), from main.cs:5"],
    );
}

#[test]
fn objects_open_into_fields_and_members() {
    check(
        &["continue", "vars", "vars Dock", "vars Boat"],
        &["$paid[…] = 2 variables", "Town = 1027", "Dock = 1028", "Boat = 1029", "fare = 2"],
    );
}

#[test]
fn a_watchpoint_takes_a_field_a_joined_name_or_a_family() {
    check(&["until 3", "watch Boat.fare", "continue"], &["Boat.fare changed at rules.cs:9", "old: 1", "new: 2"]);
    check(&["watch $paid[ben]", "continue"], &["changed at rules.cs:8", "new: 8"]);
    check(&["until 5", "watch $paid", "continue"], &["$paidben changed at rules.cs:8"]);
}

#[test]
fn a_warning_can_be_caught() {
    check(&["catch warning", "continue", "print %who"], &["unknown function `ringBell`", "\"ben\""]);
}

#[test]
fn computed_code_is_stepped_into_and_listed() {
    check(&["until 4", "step", "list"], &["(eval):1", "▶", "$paid[\"ann\"] = 1;"]);
}

#[test]
fn going_back_undoes_exec_eval_and_schedule() {
    let state = "print isFunction(pay) SPC $paidAnn SPC getSimTime()";
    check(
        &["continue", state, "history $paid", "goto start", state, "continue", state],
        &["ended at main.cs:5", "\"1 1 500\"", "$paidann = 1", "$paidben = 8", "\"0  0\"", "\"1 1 500\""],
    );
}

#[test]
fn what_the_prompt_schedules_after_the_end_runs_on_continue() {
    check(
        &[
            "continue",
            "schedule(100, 0, pay, cy)",
            "break pay",
            "continue",
            "continue",
            "reverse-continue",
            "p getSimTime()",
        ],
        &["ended", "at rules.cs:8 in pay", "ended", "at rules.cs:8 in pay", "600"],
    );
}

#[test]
fn the_prompt_loads_a_file_and_calls_or_replaces_one_function() {
    let input =
        "exec(\"rules.cs\");\nFerry::fare(31)\nfunction Ferry::fare(%n)\n{\n  return -%n;\n}\nFerry::fare(32)\n";
    let ran = Folder::with(&[("rules.cs", RULES)]).run_with_stdin(&["repl", "--lang", "torque"], input);
    ran.succeeds().never_complains().prints_in_order(&["31\n", "-32\n"]);
}

/// Debugs a `main.cs` that loads these files in turn.
fn loading(files: &[(&str, &str)], commands: &[&str]) -> Ran {
    let folder = Folder::with(files);
    folder.write("main.cs", files.iter().map(|(name, _)| format!("exec(\"./{name}\");\n")).collect::<String>());
    folder.debug(&["main.cs"], commands).succeeds()
}

#[test]
fn a_breakpoint_grows_with_each_file_and_each_eval_that_it_names() {
    let files = [
        ("a.cs", "function A::hit(%n) {\n return 1; }\nA::hit(1);"),
        ("b.cs", "function B::Hit(%other) {\n return 2; }\nB::Hit(2);"),
        ("c.cs", "eval(\"function C::hit(%n) { return 3; }\");\nC::hit(3);\nA::hit(0);\nA::hit(4);"),
    ];
    loading(&files, &["break HIT if %n > 0", "continue", "continue", "print %n", "continue", "print %n"])
        .prints_in_order(&["in A::hit", "in C::hit", "\n3\n", "in A::hit", "\n4\n"])
        .never_prints("in B::Hit");
}

#[test]
fn a_breakpoint_waits_for_its_own_file_among_namesakes() {
    let files = [("a/init.cs", "$a = 1;"), ("b/init.cs", "$b = 1;"), ("c/init.cs", "$c = 1;")];
    loading(&files, &["break B/Init.cs:1", "continue", "continue"])
        .prints_in_order(&["at b/init.cs:1", "ended"])
        .never_prints("at a/init.cs");
    loading(&files, &["break init.cs:1", "break c/init.cs:1", "delete 2", "continue", "continue", "continue"])
        .prints_in_order(&["1, at a/init.cs:1", "1, at b/init.cs:1", "1, at c/init.cs:1"]);
}

#[test]
fn a_breakpoint_on_a_stand_in_moves_to_the_function_that_replaces_it() {
    let files = [("own.cs", "function getRandomSeed() {\n return 7; }\ngetRandomSeed();")];
    loading(&files, &["break getRandomSeed", "continue"]).prints_in_order(&["at own.cs:2 in getRandomSeed"]);
}

#[test]
fn a_disabled_breakpoint_takes_hold_and_does_not_stop() {
    let files = [("a.cs", "function f() {\n return 1; }\nf();"), ("b.cs", "f();")];
    let commands = ["break f", "disable 1", "break b.cs:1", "continue", "enable 1", "continue"];
    loading(&files, &commands).prints_in_order(&["2, at b.cs:1", "1, at a.cs:2"]);
}

#[test]
fn an_add_on_that_only_defines_functions_is_told_how_to_stop_in_one() {
    let script = "function f(%a) {\n  echo(%a);\n}\nschedule(90000, 0, f, 9);\nreturn;\necho(\"never\");\n";
    let commands = ["continue", "break f", "f(1)", "schedule(0, 0, f, 5)", "continue", "why %a", "why 2", "contineu"];
    Folder::with(&[("a.cs", script)]).debug(&["a.cs"], &commands).succeeds().never_prints("never").prints_in_order(&[
        "That leaves 1 scheduled call for after 60000 ms",
        "passes breakpoints. To stop in `f(a)`, type `schedule(0, 0, f, a)`",
        "%a is 5\nIt was passed by a call that no line made",
        "a.cs:2 is about to run",
        "f was started",
        "did you mean `continue`?",
    ]);
}
