//! What real games bring, from an editor: traces, a running game, projects, saves, mods and compiled scripts.

use std::fs;
use std::io::Write;
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::editor::{Editor, text};
use crate::support::{repository, story};

/// Sends the demo's trace, a stretch at a time.
struct Game {
    to: TcpStream,
    rest: String,
}

impl Game {
    fn connect(editor: &Editor) -> Self {
        let said = editor.output("console");
        let address = said.split_whitespace().find(|word| word.starts_with("127.0.0.1:")).unwrap();
        Self { to: TcpStream::connect(address.trim_end_matches('.')).unwrap(), rest: trace() }
    }

    /// Up to the end of the next line that has this text.
    fn plays_to(&mut self, text: &str) -> &mut Self {
        let at = self.rest.find(text).unwrap();
        let end = at + self.rest[at..].find('\n').unwrap() + 1;
        self.to.write_all(self.rest.drain(..end).as_str().as_bytes()).unwrap();
        self
    }
}

fn trace() -> String {
    fs::read_to_string(repository("demos/playtest/bug.trace")).unwrap()
}

fn break_in_marsh(editor: &mut Editor, breakpoints: Value) -> Value {
    editor.break_in(repository("demos/playtest/marsh.yarn").to_str().unwrap(), breakpoints)
}

fn attach(editor: &mut Editor, mut arguments: Value) {
    arguments["program"] = json!(repository("demos/playtest/playtest.yarnproject"));
    editor.ask("attach", arguments);
    editor.ask("configurationDone", Value::Null);
}

fn prints(editor: &mut Editor, words: &str) {
    while !editor.output("stdout").contains(words) {
        editor.event("output");
    }
}

#[test]
fn a_running_game_is_followed_stopped_in_paused_and_left() {
    let mut editor = Editor::with(&[]);
    break_in_marsh(&mut editor, json!([{ "line": 13 }]));
    attach(&mut editor, json!({ "port": 0 }));
    let mut game = Game::connect(&editor);
    game.plays_to("\"node\":\"Mole\"").plays_to("\"options\"");
    assert_eq!(editor.stops("breakpoint"), 13);
    assert_eq!(editor.go("stepBack", "step"), 12);
    break_in_marsh(&mut editor, json!([]));

    editor.ask("continue", Value::Null);
    prints(&mut editor, "Point to the top");
    editor.is_refused("stackTrace", Value::Null, "notStopped");
    assert_eq!(editor.go("pause", "menu"), 21);
    game.plays_to("\"node\":\"Towpath\"");
    assert_eq!(editor.evaluate("watch", "$thanks"), "0");

    editor.ask("continue", Value::Null);
    game.plays_to("$dusk").plays_to("\"options\"");
    prints(&mut editor, "Ask for the brass");
    assert!(editor.evaluate("repl", "why $dusk").contains("set by the game"));
    drop(game);
    assert!(text(&editor.event("stopped")["description"]).contains("the game has gone"));
    editor.evaluate("repl", "save kept.trace");
    assert_eq!(editor.folder.text("kept.trace"), trace());
    editor.is_refused("restart", Value::Null, "`reload`");
}

#[test]
fn a_step_from_a_pause_goes_one_statement_however_far_the_game_has_played_on() {
    let mut editor = Editor::with(&[]);
    attach(&mut editor, json!({ "port": 0 }));
    let mut game = Game::connect(&editor);
    game.plays_to("\"node\":\"Mole\"").plays_to("\"options\"");
    prints(&mut editor, "Point to the top");
    let paused = editor.go("pause", "menu");
    game.plays_to("$dusk").plays_to("\"options\"");
    let has_all_come = |_| {
        editor.evaluate("repl", "save all.trace --force");
        editor.folder.text("all.trace") == trace()
    };
    assert!((0..10_000).any(has_all_come));
    assert_eq!(editor.frames()[0]["line"], paused);
    assert_eq!(editor.go("next", "step"), paused + 1);
}

#[test]
fn the_editors_breakpoints_go_on_into_the_next_run_of_the_game() {
    let mut editor = Editor::with(&[]);
    attach(&mut editor, json!({ "port": 0 }));
    Game::connect(&editor).plays_to("\"options\"");
    editor.stops("menu");
    // The first of the debugger's numbers is used up, so that numbering afresh would show.
    break_in_marsh(&mut editor, json!([{ "line": 4 }]));
    let set = break_in_marsh(&mut editor, json!([{ "line": 13, "condition": "$thanks == 0" }]));
    editor.ask("continue", Value::Null);
    let mut game = Game::connect(&editor);
    game.plays_to("\"node\":\"Mole\"");
    assert_eq!(editor.event("stopped")["hitBreakpointIds"], json!([set[0]["id"]]));
    assert!(editor.output("console").contains("part 2"));
}

#[test]
fn a_trace_file_is_followed_once_it_is_there_and_another_file_is_refused() {
    let mut editor = Editor::with(&[]);
    editor.is_refused("attach", json!({ "port": 0, "trace": "live.trace" }), "not both");
    editor.is_refused("attach", json!({ "port": 70000 }), "`port` cannot be 70000");
    attach(&mut editor, json!({ "trace": "live.trace" }));
    assert!(editor.output("console").contains("not there yet"));
    editor.folder.write("whole", trace());
    fs::rename(editor.folder.path("whole"), editor.folder.path("live.trace")).unwrap();
    prints(&mut editor, "Ask for the brass");
    editor.go("pause", "menu");

    let mut editor = Editor::with(&[("notes.txt", "hello\n")]);
    attach(&mut editor, json!({ "trace": "notes.txt" }));
    editor.exits(1);
    assert!(editor.output("stderr").contains("no trace"));
}

#[test]
fn a_trace_opens_at_its_end_and_says_where_its_replay_differs() {
    let mut editor = Editor::with(&[("bug.trace", &trace())]);
    editor.launch(json!({ "program": ["bug.trace", repository("demos/playtest/playtest.yarnproject")] }));
    editor.stops("menu");
    assert!(editor.evaluate("repl", "why $dusk").contains("set by the game"));
    break_in_marsh(&mut editor, json!([{ "line": 13 }]));
    assert_eq!(editor.go("reverseContinue", "breakpoint"), 13);

    let mut editor = Editor::with(&[("bug.trace", &trace().replacen("give letter_for_mole", "give soup", 1))]);
    editor.launch(json!({ "program": "bug.trace" }));
    editor.event("stopped");
    assert!(editor.output("console").contains("give soup"), "{}", editor.output("console"));
}

#[test]
fn a_project_starts_from_a_save_and_takes_reach_undo_and_save() {
    let mut editor = Editor::with(&[("game/a.yarn", &story("<<declare $n = 0>>\n-> A\n-> B\n    Deep {$n}\nEnd"))]);
    editor
        .folder
        .write("game/p.yarnproject", r#"{"projectFileVersion":2,"sourceFiles":["*.yarn"],"baseLanguage":"en"}"#);
    editor.folder.debug(&["game/a.yarn"], &["set $n = 4", "save --variables game/save.json"]).succeeds();
    let launch =
        json!({ "cwd": "game", "program": "p.yarnproject", "load": "save.json", "locale": "en", "stopOnEntry": true });
    editor.launch(launch);
    editor.stops("entry");
    editor.evaluate("repl", "reach 6");
    assert_eq!((editor.stops("step"), &*editor.evaluate("watch", "$n")), (6, "4"));
    editor.evaluate("repl", "save here.json");
    assert!(editor.folder.path("game/here.json").is_file());
    editor.evaluate("repl", "undo");
    editor.event("stopped");
    assert!(editor.frames()[0]["line"].as_u64() < Some(6));
}

#[test]
fn each_of_a_list_of_mods_is_found_from_the_launchs_folder() {
    let files = [
        ("a,b/main.cs", "exec(\"one.cs\"); exec(\"two.cs\");"),
        ("a,b/x/one.cs", "echo(1);"),
        ("a,b/y/two.cs", "echo(2);"),
    ];
    let mut editor = Editor::with(&files);
    editor.launch(json!({ "cwd": "a,b", "program": "main.cs", "engine": "tribes2", "mods": "x,y" }));
    editor.exits(0);
    assert_eq!(editor.output("stdout"), "1\n2\n");
}

#[test]
fn scripts_within_an_archive_or_a_dso_are_given_to_the_editor_and_take_breakpoints() {
    for program in ["tests/fuzz/seeds/wand.zip", "tests/dso/v174/lamp.cs.dso"].map(repository) {
        let (mut editor, name) = (Editor::with(&[]), program.file_name().unwrap().to_str().unwrap());
        editor.folder.write(name, fs::read(&program).unwrap());
        editor.launch(json!({ "program": name, "stopOnEntry": true, "stopOnExit": true }));
        let line = editor.stops("entry");
        let source = editor.frames()[0]["source"].take();
        let content = editor.ask("source", json!({ "sourceReference": source["sourceReference"] }))["content"].take();
        assert!(text(&content).lines().nth(line as usize - 1).is_some_and(|code| !code.is_empty()), "{content}");
        editor.go("continue", "end");
        editor.ask("setBreakpoints", json!({ "source": source, "breakpoints": [{ "line": line }] }));
        assert_eq!(editor.go("reverseContinue", "breakpoint"), line, "{name}");
    }
}
