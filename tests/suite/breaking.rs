//! Breakpoints stop where they were put.

use serde_json::json;

use crate::editor::Editor;
use crate::support::{Folder, story};

const WRAPPED: &str =
    "function fee(%n) { return %n; }\n$sum = 1 +\n   fee(4) +\n   2;\nif ($sum)\n{\n   // why\n   echo(\"done\");\n}\n";
const MOD: [(&str, &str); 3] = [
    ("main.cs", "exec(\"./init.cs\");\nexec(\"./left/init.cs\");\n"),
    ("init.cs", "echo(1);\n"),
    ("left/init.cs", "\necho(2);\n"),
];

#[test]
fn a_later_line_of_a_statement_stops_there_or_at_its_start() {
    let folder = Folder::with(&[("a.cs", WRAPPED)]);
    let ran = folder.debug(&["a.cs"], &["break 3", "break 4", "break 7", "run", "c", "reload", "c", "rc"]).succeeds();
    let stops = ["starts on line 2", "moved to line 8", "2, at a.cs:2", "1, at a.cs:3", "3, at a.cs:8", "1, at a.cs:3"];
    ran.prints_in_order(&stops);
    folder
        .debug(&["a.cs"], &["until 3", "next", "jump 3"])
        .succeeds()
        .prints_in_order(&["Now at a.cs:3", "Now at a.cs:2"]);
}

#[test]
fn in_each_language_a_comment_in_a_block_moves_on_and_a_wrapped_line_stays_in_its_statement() {
    for (name, text) in [
        ("a.gcs", "main {\nif (1 +\n1) {\n// why\nprint(1)\n}\n}\n"),
        ("a.npc", "main() {\nif (1 +\n1) {\n// why\nsay(\"1\");\n}\n}\n"),
    ] {
        let ran = Folder::with(&[(name, text)]).debug(&[name], &["break 3", "break 4"]).succeeds();
        ran.prints_in_order(&["starts on line 2", "moved to line 5"]);
    }
    for name in ["a.yarn", "a.yarn.txt"] {
        let folder = Folder::with(&[(name, &story("-> A\n\n    One\n<<if true>>\n\nTwo\n<<endif>>"))]);
        folder
            .debug(&[name], &["break 4", "break 7"])
            .succeeds()
            .prints_in_order(&["moved to line 5", "moved to line 8"]);
    }
}

#[test]
fn a_short_name_is_one_breakpoint_in_every_file_that_it_fits() {
    let folder = Folder::with(&MOD);
    let ran = folder.debug(&["main.cs"], &["break init.cs:1", "save s.json", "c", "c"]).succeeds();
    ran.prints_in_order(&["every file", "Breakpoint 1, at init.cs:1", "Breakpoint 1, at left/init.cs:2"]);
    folder
        .debug(&["--replay", "s.json"], &["c", "c", "clear init.cs:1"])
        .succeeds()
        .prints_in_order(&["left/init.cs:2", "Deleted 1"]);
    folder.debug(&["main.cs"], &["break ./init.cs:1", "c", "c"]).succeeds().prints_in_order(&["at init.cs:1", "ended"]);
    let stories = Folder::with(&[("a/x.yarn", &story("<<jump B>>")), ("b/x.yarn", "title: B\n---\nHi\n===\n")]);
    stories.debug(&["."], &["break x.yarn:3", "run", "c"]).succeeds().prints_in_order(&[
        "1, at",
        "a/x.yarn:3",
        "1, at",
        "b/x.yarn:3",
    ]);
}

#[test]
fn a_file_is_named_in_quotes_or_with_an_if_in_its_name() {
    let name = "what if we stay.yarn";
    let folder = Folder::with(&[(name, &story("One\nTwo"))]);
    for place in [
        "what if we stay.yarn:4",
        "\"what if we stay.yarn\":4",
        "\"what if we stay.yarn:4\"",
        "'what if we stay.yarn':4",
    ] {
        let commands = [
            format!("break {place} if 1 > 2"),
            format!("log {place} \"if {{1 + 1}}\""),
            format!("tbreak {place}"),
            "c".into(),
        ];
        folder
            .debug(&[name], &commands.each_ref().map(String::as_str))
            .succeeds()
            .prints_in_order(&["One\nif 2\n", "Breakpoint 3, at"]);
    }
}

#[cfg(unix)]
#[test]
fn a_link_of_another_name_leads_to_the_same_file_both_ways() {
    for (opened, named) in [("real.yarn", "link.yarn"), ("link.yarn", "real.yarn")] {
        let mut editor = Editor::with(&[("real.yarn", &story("One\nTwo"))]);
        std::os::unix::fs::symlink("real.yarn", editor.folder.path("link.yarn")).unwrap();
        editor
            .folder
            .debug(&[opened], &[&format!("break {named}:4"), "c"])
            .succeeds()
            .prints_in_order(&["Breakpoint 1, at"]);
        let source = json!({ "path": editor.folder.path(named) });
        editor.ask("setBreakpoints", json!({ "source": source, "breakpoints": [{ "line": 4 }] }));
        editor.launch(json!({ "program": opened }));
        editor.stops("breakpoint");
    }
}

#[test]
fn an_editor_stops_on_a_later_line_of_a_statement() {
    let mut editor = Editor::at_entry(&[("a.cs", WRAPPED)]);
    let source = json!({ "path": editor.folder.path("a.cs") });
    let set = editor.ask("setBreakpoints", json!({ "source": source, "breakpoints": [{ "line": 3 }] }));
    assert_eq!(set["breakpoints"][0]["line"], 3);
    editor.ask("continue", json!({ "threadId": 1 }));
    editor.stops("breakpoint");
    assert_eq!(editor.ask("stackTrace", json!({ "threadId": 1 }))["stackFrames"][0]["line"], 3);
}

#[test]
fn until_keeps_to_this_call_and_still_enters_another_function() {
    let text =
        "int climb(int n) {\nif (n == 0) return 0\nint below = climb(n - 1)\nreturn below\n}\nmain {\nclimb(3)\n}\n";
    let ran = Folder::with(&[("a.gcs", text)]).debug(&["a.gcs"], &["until 3", "until 4", "n + 100"]);
    ran.succeeds().prints_in_order(&["a.gcs:3", "a.gcs:4", "103\n"]);
}

#[test]
fn a_menu_stands_on_an_option_that_can_be_picked() {
    let folder = Folder::with(&[("a.yarn", &story("-> Locked <<if false>>\n-> Open"))]);
    folder.debug(&["a.yarn"], &["c"]).succeeds().prints_in_order(&["Menu at a.yarn:4"]);
}
