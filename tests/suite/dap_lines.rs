//! Lines with several statements, as an editor steps through them and breaks in them.

use serde_json::{Value, json};

use crate::editor::{Editor, each};

const CROWDED: (&str, &str) = (
    "a.cs",
    "function twice(%n) { %m = %n * 2; return %m; }
$a = 1; echo(\"😀\"); $a = 2;
$b = twice(1); $b++; $b++;
for ($i = 0; $i < 2; $i++) {
    $c++; $c++;
}
$k = 0; while ($k < 2) { $k++; $d++; }
echo($a);
",
);

/// The line and the column that a step by lines comes to.
#[track_caller]
fn step(editor: &mut Editor, command: &str, reason: &str) -> (u64, u64) {
    editor.ask(command, json!({ "threadId": 1, "granularity": "line" }));
    (editor.stops(reason), editor.frames()[0]["column"].as_u64().unwrap())
}

#[test]
fn steps_by_lines_stop_at_the_same_places_in_both_directions() {
    let mut editor = Editor::at_entry(&[CROWDED]);
    let forward: Vec<_> = (0..10).map(|_| step(&mut editor, "next", "step")).collect();
    assert_eq!(Vec::from_iter(forward.iter().map(|place| place.0)), [3, 4, 5, 4, 5, 4, 7, 7, 7, 8]);
    for &place in forward.iter().rev().skip(1) {
        assert_eq!(step(&mut editor, "stepBack", "step"), place);
    }
    assert_eq!(step(&mut editor, "stepBack", "entry"), (2, 1));
    assert_eq!(editor.output("stdout"), "😀\n");
}

#[test]
fn a_step_by_lines_goes_into_a_call_and_comes_out_on_the_rest_of_its_line() {
    let mut editor = Editor::at_entry(&[CROWDED]);
    let places = [(); 4].map(|()| step(&mut editor, "stepIn", "step"));
    assert_eq!([places[0], places[1], places[2]], [(3, 1), (1, 22), (3, 16)]);
    assert_eq!(places[3].0, 4);
}

#[test]
fn a_step_back_by_lines_leaves_the_breakpoints_of_the_line_before_alone() {
    let mut editor = Editor::at_entry(&[CROWDED]);
    step(&mut editor, "next", "step");
    step(&mut editor, "next", "step");
    editor.break_in("a.cs", json!([{ "line": 2, "column": 21, "logMessage": "passed" }]));
    assert_eq!(step(&mut editor, "stepBack", "step"), (3, 1));
    assert_eq!(editor.output("console"), "");
}

#[test]
fn a_step_by_lines_goes_on_after_a_request_that_came_meanwhile() {
    let source = "function spin() { echo(1); while (!$done) {} }\n$a = 1; spin(); $a = 2;\necho($a);\n";
    let mut editor = Editor::at_entry(&[("a.cs", source)]);
    editor.ask("next", json!({ "granularity": "line" }));
    editor.event("output");
    editor.evaluate("repl", "$done = 1");
    assert_eq!(editor.stops("step"), 3);
}

#[test]
fn a_column_picks_one_statement_of_a_line() {
    let mut editor = Editor::at_entry(&[CROWDED]);
    // Within a statement that follows a wide character, in a gap, past the end, at the start, and on no code.
    let asked =
        [(2, 23), (3, 15), (3, 90), (5, 1), (6, 9)].map(|(line, column)| json!({ "line": line, "column": column }));
    let set = editor.break_in("a.cs", json!(asked));
    assert_eq!(each(&set, "column"), ["21", "16", "22", "null", "null"]);
    assert_eq!(step(&mut editor, "next", "breakpoint"), (2, 21));
    for (command, column, b) in [("continue", 16, "2"), ("continue", 22, "3"), ("reverseContinue", 16, "2")] {
        assert_eq!(step(&mut editor, command, "breakpoint"), (3, column));
        assert_eq!(editor.evaluate("watch", "$b"), b);
    }
}

#[test]
fn a_column_holds_in_a_script_that_is_loaded_later_and_in_a_saved_session() {
    let mut editor = Editor::at_entry(&[("main.cs", "exec(\"./a.cs\");"), CROWDED]);
    editor.break_in("a.cs", json!([{ "line": 3, "column": 17 }]));
    editor.evaluate("repl", "save s.json");
    editor.ask("continue", Value::Null);
    assert_eq!(editor.event("breakpoint")["breakpoint"]["column"], 16);
    let ran = editor.folder.debug(&["--replay", "s.json"], &["continue", "print $b", "info breakpoints"]);
    ran.succeeds().prints_in_order(&["a.cs:3", "\n2\n", "column 16"]);
}
