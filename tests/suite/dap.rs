//! The debug adapter, as an editor sees it.

use serde_json::{Value, json};

use crate::editor::{Editor, each, text};
use crate::support::{repository, story};

const SUM: (&str, &str) = (
    "sum.gcs",
    "global int total = 0
int twice(int n) {
    return n * 2
}

main {
    for (int i = 1; i <= 6; i++) {
        total += twice(i)
    }
    print(total)
}
",
);

const GATE: (&str, &str) = (
    "gate.yarn.txt",
    "title: Start
---
<<set $gold to 10>>
Guard: Halt.
-> Pay
    <<set $gold -= 3>>
-> Run
    <<alarm loud>>
You have {$gold}.
===
",
);

const ENDLESS: (&str, &str) =
    ("spin.gcs", "global int laps = 0\nmain {\n    print(\"off\")\n    while (true) {\n        laps++\n    }\n}\n");

/// It is well into its loop, since output is only sent once a run has lasted.
fn spinning() -> Editor {
    let mut editor = Editor::with(&[ENDLESS]);
    editor.launch(json!({ "program": ENDLESS.0 }));
    editor.event("output");
    editor
}

#[test]
fn every_language_is_debugged_from_source_and_from_bytecode() {
    // Each sets the variable to 1, adds 2 on the line that is given, and shows it.
    for (file, source, variable, line) in [
        ("a.yarn.txt", &*story("<<set $n to 1>>\n<<set $n to $n + 2>>\n{$n}"), "$n", 4),
        ("a.pinion", "declare(int, $n, 1)\n$n += 2\nLog(ToString($n))\n", "$n", 2),
        ("a.cs", "$n = 1;\n$n += 2;\necho($n);\n", "$n", 2),
        ("a.npc", "main() {\nn = 1;\nn += 2;\nsay(\"%d\", n);\n}\n", "n", 3),
        ("a.gcs", "global int n = 1\nmain {\nn += 2\nprint(n)\n}\n", "n", 3),
    ] {
        for program in [file, "a.bin"] {
            println!("{file} as {program}");
            let mut editor = Editor::with(&[(file, source)]);
            editor.folder.run(&["build", file, "-o", "a.bin"]).succeeds();
            editor.break_in(file, json!([{ "line": line, "condition": format!("{variable} == 1") }]));
            editor.launch(json!({ "program": program }));
            assert_eq!(editor.stops("breakpoint"), line);
            assert!(text(&editor.frames()[0]["source"]["path"]).ends_with(file));
            editor.break_in(file, json!([]));

            let child = json!({ "variablesReference": editor.scope("Globals"), "name": variable, "value": "2 + 3" });
            assert_eq!(editor.ask("setVariable", child.clone())["value"], "5");
            let data = editor.ask("dataBreakpointInfo", child);
            editor.ask("setDataBreakpoints", json!({ "breakpoints": [{ "dataId": data["dataId"] }] }));
            editor.go("continue", "data breakpoint");
            assert_eq!(editor.evaluate("hover", variable), "7");
            assert!(editor.evaluate("repl", &format!("why {variable}")).contains("wrote  7 over 5"));
            assert!(editor.evaluate("repl", &format!("origin {variable}")).contains("set by you"));
            assert!(editor.evaluate("repl", &format!("when {variable} == 7")).contains(&format!("{file}:{line}")));
            assert!(editor.evaluate("repl", &format!("whynot {file}:{line}")).contains("has run"));
            assert_eq!(editor.go("reverseContinue", "data breakpoint"), line);
            assert_eq!(editor.evaluate("watch", variable), "5");

            editor.ask("setDataBreakpoints", json!({ "breakpoints": [] }));
            editor.ask("continue", Value::Null);
            editor.exits(0);
            assert_eq!(editor.output("stdout"), "7\n");
        }
    }
}

#[test]
fn the_script_starts_only_after_configuration_is_done() {
    let mut editor = Editor::with(&[SUM]);
    editor.ask("launch", json!({ "program": "." }));
    editor.is_refused("stackTrace", Value::Null, "configurationDone");
    assert_eq!(editor.output("stdout"), "");
    editor.ask("configurationDone", Value::Null);
    editor.exits(0);
    assert_eq!(editor.output("stdout"), "42\n");
}

#[test]
fn a_launch_takes_the_command_lines_options_by_name() {
    let files =
        [("game/a.txt", &*story("{name()}\n-> A\n-> B\n    {$x}")), ("game/h.toml", "functions.name.returns = 'Ayla'")];
    let mut editor = Editor::with(&files);
    editor.launch(json!({
        "cwd": "game", "program": "a.txt", "lang": "jacquard", "host": "h.toml", "choose": [2], "maxSteps": 1000,
        "x": "set $x = 4", "seed": null, "name": "Mine", "type": "scriptdbg", "request": "launch", "stopOnEntri": true,
    }));
    editor.exits(0);
    assert_eq!(editor.output("stdout"), "Ayla\n[1] A\n[2] B\n> 2\n4\n");
    assert_eq!(editor.output("console"), "");
    let warnings = editor.output("stderr");
    assert!(warnings.contains("did you mean `stopOnEntry`") && warnings.matches("warning").count() == 1, "{warnings}");
}

#[test]
fn a_bad_launch_says_why_and_may_be_tried_again() {
    let mut editor = Editor::with(&[SUM, ("bad.gcs", "main {\n    1 +* 2\n}")]);
    editor.is_refused("launch", json!({}), "names no `program`");
    editor.is_refused("launch", json!({ "program": "gone.gcs" }), "gone.gcs");
    editor.is_refused("launch", json!({ "program": "bad.gcs" }), "bad.gcs:2");
    editor.is_refused("launch", json!({ "program": SUM.0, "seed": "x" }), "seed");
    editor.is_refused(
        "launch",
        json!({ "program": SUM.0, "maxMemory": "x" }),
        "`maxMemory` cannot be \"x\"; give a size",
    );
    editor.is_refused("launch", json!({ "program": SUM.0, "engine": "x" }), "use one of ");
    editor.is_refused("launch", json!({ "program": SUM.0, "seed": [1, 2] }), "give it one value");
    editor.launch(json!({ "program": SUM.0 }));
    editor.exits(0);
}

#[test]
fn a_run_without_debugging_passes_its_breakpoints() {
    let mut editor = Editor::with(&[SUM]);
    editor.break_in(SUM.0, json!([{ "line": 8 }]));
    editor.launch(json!({ "program": SUM.0, "noDebug": true, "stopOnEntry": true }));
    editor.exits(0);
}

#[test]
fn a_saved_session_opens_where_it_stood() {
    let mut editor = Editor::with(&[GATE]);
    editor.folder.run(&["run", GATE.0, "--batch", "--choose", "1", "-x", "until 9", "-x", "save s.json"]).succeeds();
    editor.launch(json!({ "replay": "s.json" }));
    assert_eq!(editor.stops("step"), 9);
    assert_eq!(editor.evaluate("watch", "$gold"), "7");
}

#[test]
fn a_breakpoint_on_the_first_statement_stops_there() {
    let mut editor = Editor::with(&[GATE]);
    editor.break_in(GATE.0, json!([{ "line": 3 }]));
    editor.launch(json!({ "program": GATE.0 }));
    assert_eq!(editor.stops("breakpoint"), 3);
}

#[test]
fn a_breakpoint_moves_to_code_or_says_why_it_is_not_set() {
    let mut editor = Editor::at_entry(&[SUM, ("other/sum.gcs", SUM.1)]);
    let wanted =
        json!([{ "line": 5 }, { "line": 99 }, { "line": 8, "condition": "nope" }, { "line": 8, "hitCondition": "x" }]);
    let set = editor.break_in(SUM.0, wanted);
    assert_eq!(each(&set, "verified"), ["true", "false", "false", "false"]);
    assert_eq!(set[0]["line"], 7);
    for (message, words) in each(&set, "message")[1..].iter().zip(["no code", "nope", "hit count"]) {
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(editor.break_in("other/sum.gcs", json!([{ "line": 8 }]))[0]["verified"], false);
    editor.ask("continue", Value::Null);
    assert_eq!(editor.event("stopped")["hitBreakpointIds"], json!([set[0]["id"]]));
}

#[test]
fn a_breakpoint_waits_for_its_script_to_be_loaded() {
    let mut editor = Editor::at_entry(&[("main.cs", "exec(\"./more.cs\");"), ("more.cs", "echo(1);\necho(2);")]);
    assert_eq!(editor.break_in("more.cs", json!([{ "line": 2 }]))[0]["verified"], false);
    editor.ask("continue", Value::Null);
    assert_eq!(editor.event("breakpoint")["breakpoint"]["verified"], true);
    assert_eq!(editor.stops("breakpoint"), 2);
    assert_eq!(editor.frames()[0]["source"]["name"], "more.cs");
}

#[test]
fn hit_counts_pick_the_passes_on_which_a_logpoint_speaks() {
    for (count, passes) in [("", "123456"), ("3", "3"), (">= 5", "56"), ("> 5", "6"), ("% 2", "246")] {
        let mut editor = Editor::with(&[SUM]);
        editor.break_in(SUM.0, json!([{ "line": 8, "hitCondition": count, "logMessage": "{i}" }]));
        editor.launch(json!({ "program": SUM.0 }));
        editor.exits(0);
        assert_eq!(editor.output("console").replace('\n', ""), passes, "{count}");
    }
}

#[test]
fn a_function_breakpoint_stops_with_its_callers_in_view() {
    let mut editor = Editor::at_entry(&[SUM]);
    let wanted = json!({ "breakpoints": [{ "name": "twice", "condition": "n == 3" }, { "name": "twise" }] });
    let set = editor.ask("setFunctionBreakpoints", wanted);
    assert!(text(&set["breakpoints"][1]["message"]).contains("did you mean `twice`"));
    assert_eq!(editor.go("continue", "function breakpoint"), 3);
    assert_eq!(each(&editor.frames(), "name"), ["twice", "main"]);
    let page = editor.ask("stackTrace", json!({ "startFrame": 1, "levels": 1 }));
    assert_eq!((each(&page["stackFrames"], "line"), &page["totalFrames"]), (vec!["8".into()], &json!(2)));
    let in_main = json!({ "expression": "i", "context": "watch", "frameId": page["stackFrames"][0]["id"] });
    assert_eq!(editor.ask("evaluate", in_main)["result"], "3");
    editor.is_refused("evaluate", json!({ "expression": "i", "context": "watch", "frameId": 1 }), "`i`");
}

#[test]
fn an_exception_filter_stops_at_its_kind_of_event() {
    let mut editor = Editor::with(&[GATE]);
    editor.ask("setExceptionBreakpoints", json!({ "filters": ["command"] }));
    editor.launch(json!({ "program": GATE.0, "choose": 2 }));
    editor.stops("exception");
    assert_eq!(editor.ask("exceptionInfo", Value::Null)["description"], "<<alarm loud>>");
}

#[test]
fn a_runtime_error_is_a_stop_that_can_be_left_either_way() {
    let mut editor = Editor::at_entry(&[("a.gcs", "main {\n    int n = 0\n    print(1 / n)\n}")]);
    assert_eq!(editor.go("continue", "exception"), 3);
    assert!(text(&editor.ask("exceptionInfo", Value::Null)["description"]).contains("zero"));
    editor.go("reverseContinue", "entry");
    editor.go("continue", "exception");
    editor.ask("continue", Value::Null);
    editor.exits(1);
}

#[test]
fn the_end_is_a_stop_when_the_launch_asks_for_it() {
    let mut editor = Editor::with(&[SUM]);
    editor.launch(json!({ "program": SUM.0, "stopOnExit": true }));
    editor.stops("end");
    assert_eq!(editor.evaluate("watch", "total"), "42");
    assert_eq!(editor.go("stepBack", "step"), 10);
    editor.go("continue", "end");
    editor.ask("continue", Value::Null);
    editor.exits(0);
}

#[test]
fn steps_go_into_over_out_of_and_back_across_calls() {
    let mut editor = Editor::at_entry(&[SUM]);
    editor.evaluate("repl", "until 8");
    editor.stops("step");
    for (command, line) in [("next", 7), ("stepBack", 8), ("stepIn", 3), ("stepOut", 8)] {
        assert_eq!(editor.go(command, "step"), line, "{command}");
    }
}

#[test]
fn instruction_steps_follow_the_disassembly() {
    let mut editor = Editor::at_entry(&[GATE]);
    let start = text(&editor.frames()[0]["instructionPointerReference"]);
    let around = json!({ "memoryReference": start, "instructionOffset": -200, "instructionCount": 400 });
    let listed = editor.ask("disassemble", around)["instructions"].take();
    let addresses = each(&listed, "address");
    assert_eq!((addresses.len(), &addresses[200], &listed[200]["line"]), (400, &start, &json!(3)));
    assert!(listed[0]["presentationHint"] == "invalid" && listed[399]["presentationHint"] == "invalid");
    for (command, index) in [("stepIn", 201), ("next", 202), ("stepBack", 201)] {
        editor.ask(command, json!({ "granularity": "instruction" }));
        editor.stops("step");
        assert_eq!(editor.frames()[0]["instructionPointerReference"], addresses[index]);
    }
}

#[test]
fn an_endless_loop_can_be_paused_and_stays_paused() {
    let mut editor = spinning();
    editor.is_refused("stackTrace", Value::Null, "notStopped");
    editor.go("pause", "pause");
    let laps = editor.evaluate("watch", "laps");
    editor.evaluate("repl", "step 0");
    editor.stops("pause");
    assert_eq!(editor.evaluate("watch", "laps"), laps);
}

#[test]
fn a_breakpoint_can_be_set_while_the_program_runs() {
    let mut editor = spinning();
    assert_eq!(editor.break_in(ENDLESS.0, json!([{ "line": 5 }]))[0]["verified"], true);
    assert_eq!(editor.stops("breakpoint"), 5);
}

#[test]
fn the_adapter_leaves_an_endless_loop_when_the_editor_does() {
    let (mut polite, mut gone) = (spinning(), spinning());
    polite.ask("terminate", Value::Null);
    polite.event("terminated");
    polite.ask("disconnect", Value::Null);
    drop(gone.adapter.stdin.take());
    assert!(polite.adapter.wait().unwrap().success() && gone.adapter.wait().unwrap().success());
}

#[test]
fn a_restart_reads_the_files_again_and_keeps_the_breakpoints() {
    let mut editor = Editor::with(&[SUM]);
    editor.break_in(SUM.0, json!([{ "line": 10 }]));
    editor.launch(json!({ "program": SUM.0 }));
    editor.stops("breakpoint");
    editor.folder.write(SUM.0, "main {");
    editor.is_refused("restart", Value::Null, "sum.gcs:1");
    assert_eq!(editor.evaluate("watch", "total"), "42");
    editor.folder.write(SUM.0, SUM.1.replace("n * 2", "n"));
    assert_eq!(editor.go("restart", "breakpoint"), 10);
    assert_eq!(editor.evaluate("watch", "total"), "21");
}

#[test]
fn a_menu_is_a_stop_that_the_console_answers() {
    let mut editor = Editor::at_entry(&[GATE]);
    editor.ask("continue", Value::Null);
    let stop = editor.event("stopped");
    assert!(stop["reason"] == "menu" && stop["text"] == "[1] Pay\n[2] Run", "{stop}");
    let scopes = editor.ask("scopes", json!({ "frameId": 1 }))["scopes"].take();
    assert_eq!(each(&scopes, "name")[..4], ["Locals", "Globals", "Stack", "Option stack"]);
    let options = editor.variables(&scopes[3]["variablesReference"]);
    assert_eq!(each(&options, "value"), ["Pay → gate.yarn.txt:6", "Run → gate.yarn.txt:8"]);
    assert_eq!(options[0]["presentationHint"]["attributes"][0], "readOnly");
    editor.go("continue", "menu");
    editor.is_refused("evaluate", json!({ "expression": "choose 3", "context": "repl" }), "3");
    editor.evaluate("repl", "choose 1");
    editor.exits(0);
    assert_eq!(editor.output("stdout"), "Guard: Halt.\n[1] Pay\n[2] Run\n> 1\nYou have 7.\n");
}

#[test]
fn a_game_function_is_a_stop_that_the_console_answers() {
    let mut editor = Editor::at_entry(&[("a.yarn.txt", &story("You roll {roll()}."))]);
    editor.go("continue", "question");
    editor.evaluate("repl", "answer 4");
    editor.exits(0);
    assert_eq!(editor.output("stdout"), "You roll 4.\n");
}

#[test]
fn the_editor_is_told_what_a_command_has_done() {
    let mut editor = Editor::at_entry(&[SUM]);
    editor.evaluate("repl", "break 10");
    let news = editor.event("breakpoint");
    assert!(news["reason"] == "new" && news["breakpoint"]["line"] == 10, "{news}");
    editor.evaluate("repl", "continue");
    editor.event("continued");
    assert_eq!(editor.stops("breakpoint"), 10);
    editor.evaluate("repl", "total = 1");
    assert_eq!(editor.event("invalidated")["areas"][0], "variables");
    editor.evaluate("repl", "delete");
    assert_eq!(editor.event("breakpoint")["reason"], "removed");
    editor.evaluate("repl", "quit");
    editor.event("terminated");
}

#[test]
fn a_long_array_comes_a_page_at_a_time() {
    let source =
        "main {\n    array int all_of\n    for (int i = 0; i < 5000; i++) append(all_of, i * 2)\n    print(1)\n}";
    let mut editor = Editor::at_entry(&[("a.gcs", source)]);
    editor.break_in("a.gcs", json!([{ "line": 4 }]));
    editor.go("continue", "breakpoint");
    let locals = editor.scope("Locals");
    let array = editor.variables(&locals)[0].take();
    assert_eq!(array["indexedVariables"], 5000);
    assert!(text(&array["value"]).len() < 300 && editor.evaluate("clipboard", "all_of").ends_with("9998]"));
    let reference = &array["variablesReference"];
    editor.ask("setVariable", json!({ "variablesReference": reference, "name": "[4999]", "value": "-1" }));
    let page = |filter| json!({ "variablesReference": reference, "filter": filter, "start": 4998, "count": 100 });
    assert_eq!(each(&editor.ask("variables", page("indexed"))["variables"], "value"), ["9996", "-1"]);
    assert_eq!(editor.ask("variables", page("named"))["variables"], json!([]));
    editor.go("stepBack", "step");
    editor.is_refused("variables", page("indexed"), "has moved");
}

#[test]
fn a_scope_that_is_read_again_shows_an_edit_and_what_follows_from_it() {
    let text = "title: Start\n---\n<<declare $a = 1>>\n<<declare $b = $a + 1>>\n<<declare $c = $b + 1>>\nHello\n===";
    let mut editor = Editor::at_entry(&[("a.yarn", text)]);
    let globals = editor.scope("Globals");
    assert_eq!(each(&editor.variables(&globals), "value"), ["1", "2", "3"]);
    editor.ask("setVariable", json!({ "variablesReference": globals, "name": "$a", "value": "5" }));
    assert_eq!(each(&editor.variables(&globals), "value"), ["5", "6", "7"]);
    editor.evaluate("repl", "$a = 7");
    assert_eq!(each(&editor.variables(&globals), "value"), ["7", "8", "9"]);
}

#[test]
fn a_watch_changes_nothing_and_gives_up_on_an_endless_call() {
    let mut editor =
        Editor::at_entry(&[("a.cs", "function up() { return $n++; }\nfunction spin() { while (1) {} }\necho(1);")]);
    editor.break_in("a.cs", json!([{ "line": 3 }]));
    editor.evaluate("repl", "$n = 1");
    editor.evaluate("watch", "up()");
    // By its time limit or by that of instructions, whichever this machine comes to first.
    editor.is_refused("evaluate", json!({ "expression": "spin()", "context": "watch" }), "");
    assert_eq!(editor.evaluate("watch", "$n"), "1");
}

#[test]
fn a_hover_finds_a_variable_whose_sigil_the_editor_cut_off() {
    let source = "function f(%box) {\n    echo(%box.size);\n}\n$gold = 3;\nf(new ScriptObject() { size = 8; });";
    let mut editor = Editor::at_entry(&[("a.cs", source)]);
    editor.break_in("a.cs", json!([{ "line": 2 }]));
    editor.go("continue", "breakpoint");
    assert_eq!(["box.size", "%box.size", "gold"].map(|word| editor.evaluate("hover", word)), ["8", "8", "3"]);
}

#[test]
fn completions_replace_the_word_before_the_cursor() {
    let mut editor = Editor::at_entry(&[GATE]);
    let found = editor.ask("completions", json!({ "text": "p \"😀\" + $go + 1", "column": 13 }));
    assert_eq!(found["targets"], json!([{ "label": "$gold", "start": 10, "length": 3 }]));
    assert_eq!(editor.ask("completions", json!({ "text": "choo", "column": 5 }))["targets"][0]["label"], "choose");
}

#[test]
fn a_completion_starts_where_each_editor_takes_it_to() {
    for (client, column, start) in
        [(json!({ "columnsStartAt1": false }), 12, 9), (json!({ "clientID": "neovim" }), 15, 11)]
    {
        let mut editor = Editor::introduced(&[GATE], client);
        editor.launch(json!({ "program": GATE.0, "stopOnEntry": true }));
        editor.stops("entry");
        let found = editor.ask("completions", json!({ "text": "p \"😀\" + $go", "column": column }));
        assert_eq!(found["targets"], json!([{ "label": "$gold", "start": start, "length": 3 }]));
    }
}

#[test]
fn a_reload_moves_a_breakpoint_once_whether_or_not_the_editor_has() {
    for is_sent_again in [false, true] {
        let mut editor = Editor::at_entry(&[SUM]);
        editor.break_in(SUM.0, json!([{ "line": 7 }]));
        editor.folder.write(SUM.0, format!("\n{}", SUM.1));
        if is_sent_again {
            editor.break_in(SUM.0, json!([{ "line": 8 }]));
        }
        editor.evaluate("repl", "reload");
        editor.event("stopped");
        assert_eq!(editor.go("continue", "breakpoint"), 8);
    }
}

#[test]
fn places_count_from_where_the_editor_says_in_utf16() {
    let client = json!({ "adapterID": "scriptdbg", "linesStartAt1": false, "columnsStartAt1": false });
    let mut editor = Editor::introduced(&[("a.gcs", "main {\nprint(\"😀\"); print(2)\n}")], client);
    editor.break_in("a.gcs", json!([{ "line": 1 }]));
    editor.launch(json!({ "program": "a.gcs" }));
    assert_eq!(editor.stops("breakpoint"), 1);
    editor.break_in("a.gcs", json!([]));
    editor.go("next", "step");
    assert_eq!(editor.frames()[0]["column"], 13);
}

#[test]
fn bytecode_with_no_source_has_frames_with_no_place() {
    let mut editor = Editor::with(&[]);
    editor.folder.write("a.bin", std::fs::read(repository("tests/formats/v1/npc/game.bin")).unwrap());
    editor.launch(json!({ "program": "a.bin", "stopOnEntry": true }));
    assert_eq!(editor.stops("entry"), 0);
    assert_eq!(editor.frames()[0].get("source"), None);
}

#[test]
fn a_malformed_or_unknown_request_is_refused_and_the_adapter_goes_on() {
    let mut editor = Editor::at_entry(&[SUM]);
    for body in ["", "{", "[1]", "{}", r#"{"seq":9,"type":"event","command":"next"}"#] {
        editor.send(body);
        assert_eq!(editor.response()["success"], false, "{body}");
    }
    editor.write("Content-Length: many\r\n\r\n{}");
    assert_eq!(editor.response()["success"], false);
    editor.is_refused("fly", Value::Null, "`fly`");
    editor.is_refused("scopes", json!({}), "frameId");
    editor.is_refused("scopes", json!({ "frameId": 99 }), "no frame");
    editor.is_refused("variables", json!({ "variablesReference": -1 }), "arguments");
    editor.is_refused("disassemble", json!({ "memoryReference": "0", "instructionCount": u32::MAX }), "at most");
    editor.ask("continue", Value::Null);
    editor.exits(0);
}

#[test]
fn a_game_waits_between_conversations_and_shows_its_tables() {
    let demo = repository("demos/village-fair");
    let mut editor = Editor::with(&[]);
    let (route, set) = (json!(["@Goat", "@Miller", 1]), "$pennies=5");
    editor.launch(json!({ "program": demo, "host": demo.join("host.toml"), "route": route, "set": set }));
    editor.stops("end");
    assert!(editor.output("console").contains("`start NODE` begins another conversation: Orchard"));
    let scope = editor.scope("Tables");
    let tables = editor.variables(&scope);
    assert_eq!(each(&tables, "name"), ["basket(\"apple\")", "basket(\"flour\")"]);
    assert_eq!(editor.evaluate("watch", "$pennies"), "3");
    editor.evaluate("repl", "start Kitchen");
    assert_eq!(editor.stops("step"), 3);
    assert!(editor.evaluate("repl", "info route").contains("$pennies=5,@Goat,@Miller,1,@Kitchen"));
    assert_eq!(editor.go("stepBack", "step"), 43);
}
