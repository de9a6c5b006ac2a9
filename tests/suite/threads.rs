//! Entities that idle: how they run, and how they are debugged.

use scriptdbg::{Event, Options, Program, Run, Value};
use serde_json::json;

use crate::editor::{Editor, each};
use crate::support::{Folder, Ran, repository};

const RACE: &str = "global int gold = 0
script miner {
    main {
        int seen = gold
        idle()
        gold = seen + 10
        print(self() + \" banked\")
    }
}
main {
    spawn(miner, \"north\")
    spawn(miner, \"south\")
    idle(2)
    print(gold)
}";

const DOOR: &str = "script door {
    int open() {
        idle(2)
        int key = 7
        reply key
        idle()
        print(ticks() + \" shut \" + key)
    }
    void fall() { die() }
}
main {
    door d = spawn(door)
    int got = 100 + d.open()
    print(ticks() + \" through \" + got)
}";

const FOREVER: &str = "main {\nwhile (true) {\nprint(ticks())\nidle()\n}\n}";

fn play(text: &str, options: &[&str]) -> Ran {
    Folder::with(&[("a.gcs", text)]).run(&[&["play", "a.gcs"], options].concat())
}

#[track_caller]
fn check(text: &str, lines: &str) {
    play(text, &[]).succeeds().never_complains().prints(&(lines.replace(", ", "\n") + "\n"));
}

fn debug(text: &str, commands: &[&str]) -> Ran {
    Folder::with(&[("a.gcs", text)]).debug(&["a.gcs"], commands)
}

#[test]
fn a_sender_waits_until_the_reply() {
    check(DOOR, "2 through 107, 3 shut 7");
    let bell = |body: &str| {
        format!(
            "script bell {{ void ring() {{ {body}; print(\"rung\") }} }}\nmain {{ spawn(bell).ring(); print(ticks()) }}"
        )
    };
    check(&bell("reply; idle(3)"), "0, rung");
    check(&bell("idle(3); reply"), "rung, 3");
    check(&bell("if (0) reply; idle(-5)"), "rung, 1");
}

#[test]
fn the_innermost_call_that_has_replied_goes_on_alone() {
    let text = "void nap() { idle() }
        script a { int ask(b next) { reply 1; reply next.ask(); print(\"a \" + ticks()) } }
        script b { int ask() { nap(); reply 2; helper(); print(\"b \" + ticks()) } void helper() { reply; nap(); print(\"h\") } }
        main { print(spawn(a).ask(spawn(b))) }";
    check(text, "1, b 1, a 1, h");
}

#[test]
fn the_caller_of_a_plain_function_waits_for_its_end() {
    check("int slow() { reply 1; idle(); reply 2 }\nmain { print(slow() + \" \" + ticks()) }", "2 1");
}

#[test]
fn a_dead_entity_has_no_threads_but_finishes_what_a_sender_waits_for() {
    let text = "script clock { main { idle(100000); print(\"never\") }
            int read() { die(); idle(2); return ticks() } }
        script moth { main { die(); print(\"last\"); idle(); print(\"never\") } }
        main { spawn(moth); print(spawn(clock).read()) }";
    check(text, "last, 2");
}

#[test]
fn a_thread_keeps_its_values_and_its_this_across_collections() {
    let text = "script keeper { int x = 4
            main { array str own = [\"k\" + x]; with (\"mate\") { idle(3); print(own[0] + self() + other) } } }
        script plain {}
        main { spawn(plain, \"mate\"); spawn(keeper); for (int i = 0; i < 30000; i++) { str waste = \"w\" + i } }";
    let ran = play(text, &["--max-memory", "64K"]);
    ran.succeeds().prints("k4matekeeper\n");
}

#[test]
fn the_functions_of_the_program_and_of_the_game_win() {
    check("int ticks() { return 9 }\nvoid idle() { print(ticks()) }\nmain { idle() }", "9");
    play("script a { void idle() { print(1) } }\nscript b {}\nmain { spawn(b); spawn(a); with (all) { idle() } }", &[])
        .prints("1\n")
        .complains(&["`idle` reaches nobody"]);
    let host = "[functions.idle]\ntype = \"void\"\n[functions.ticks]\nreturns = 5\n";
    let folder = Folder::with(&[("a.gcs", "main { idle(); print(ticks()) }"), ("h.toml", host)]);
    folder.run(&["play", "a.gcs", "--host", "h.toml"]).succeeds().prints("<<idle()>>\n5\n");
}

#[test]
fn only_a_program_that_idles_is_built_with_replies() {
    let listed = |text: &str| Folder::with(&[("a.gcs", text)]).run(&["disasm", "a.gcs"]).succeeds();
    listed(DOOR).prints_in_order(&["idle   ", "reply   "]);
    listed(&DOOR.replace("idle(2)", "").replace("idle()", "")).never_prints("reply   ");
}

#[test]
fn a_reply_must_fit_its_method() {
    for (text, complaint) in [
        ("script a { int f() { reply } }\nmain {}", "`reply` needs a value"),
        ("void f() { reply }\nmain {}", "only a method has a sender"),
        ("main { idle(1, 2) }", "0 or 1 arguments"),
        ("main { int x = idle() }", "no value"),
    ] {
        play(text, &[]).exits(1).complains(&["a.gcs:1", complaint]);
    }
}

#[test]
fn play_stops_at_the_frame_limit_and_says_so() {
    play(FOREVER, &[])
        .succeeds()
        .prints_in_order(&["\n599\n"])
        .never_prints("600")
        .complains(&["600 frames", "--frames"]);
    play(FOREVER, &["--frames", "0"]).succeeds().prints("").complains(&["0 frames"]);
    play(RACE, &["--frames", "3"]).succeeds().never_complains();
    play("main { print(1) }", &["--frames", "0"]).succeeds().never_complains().prints("1\n");
}

#[test]
fn an_error_names_its_thread() {
    play(&RACE.replace("+ 10", "/ seen"), &[]).exits(1).complains(&["a.gcs:6", "(frame 1, thread 2 \"north\")"]);
}

#[test]
fn continue_runs_as_many_frames_again_and_misses_no_breakpoint() {
    let folder = Folder::with(&[("a.gcs", "main {\nidle(5)\nprint(ticks())\nidle(9)\n}")]);
    let commands = ["break 3", "continue", "continue", "continue", "save s.json"];
    let stops = ["run 2 frames", "run 4 frames", "Breakpoint 1, at a.gcs:3 in main (time 1, frame 5, thread 1)"];
    folder.debug(&["a.gcs", "--frames", "2"], &commands).succeeds().prints_in_order(&stops);
    folder.debug(&["--replay", "s.json"], &["continue"]).succeeds().prints_in_order(&[
        "frame 5",
        "\n5\n",
        "run 6 frames",
    ]);
}

#[test]
fn threads_are_listed_and_looked_into() {
    let commands = ["break 13", "continue", "info threads", "thread 3", "backtrace", "info locals", "thread 9"];
    debug(RACE, &commands)
        .prints_in_order(&[
            "Frame 0
▶ 1  main             a.gcs:13 in main, running
  2  miner#0 \"north\"  a.gcs:5 in miner.main, waits for frame 1
  3  miner#1 \"south\"  a.gcs:5 in miner.main, waits for frame 1
▶ 3  miner#1",
            "#0 miner.main(this = miner#1 \"south\") at a.gcs:5\n",
            "seen = 0",
        ])
        .complains(&["no thread 9", "info threads"]);
    let waiting =
        DOOR.replace("    door d", "    spawn(pest)\n    door d") + "\nscript pest { main { idle()\nprint(1) } }";
    debug(&waiting, &["break 18", "continue", "info threads"])
        .prints_in_order(&["waits for door.open to reply, which waits for frame 2"]);
}

#[test]
fn an_edit_in_another_thread_is_replayed_and_saved() {
    let folder = Folder::with(&[("a.gcs", RACE)]);
    let commands = [
        "break 13",
        "continue",
        "thread 3",
        "seen = 5",
        "watch seen",
        "continue",
        "save s.json",
        "goto start",
        "delete",
        "continue",
    ];
    folder.debug(&["a.gcs"], &commands).succeeds().prints_in_order(&["\n15\n", "Back at the start", "\n15\n"]);
    folder.edit("a.gcs", "+ 10", "+ 20");
    let ran = folder.debug(&["--replay", "s.json"], &["print gold", "info breakpoints"]).succeeds();
    ran.never_prints("Dropped").prints_in_order(&["\n25\n", "Watchpoint 2 on seen"]);
}

#[test]
fn edits_watches_and_the_moment_stay_with_their_entity_when_more_are_spawned() {
    let folder = Folder::with(&[("a.gcs", RACE)]);
    let commands = ["tbreak 6", "continue", "thread 3", "seen = 5", "watch gold", "history seen", "save s.json"];
    folder.debug(&["a.gcs"], &commands).succeeds().prints_in_order(&["frame 1 ", "       at the prompt  seen = 5"]);
    folder.edit("a.gcs", "\nmain {", "\nmain { spawn(miner, \"east\")");
    let ran = folder.debug(&["--replay", "s.json"], &["print seen", "thread 4", "print self() + seen"]).succeeds();
    ran.prints_in_order(&["thread 3 \"north\"", "\n0\n", "south5"]);
    folder.edit("a.gcs", "\"south\"", "\"west\"");
    folder.debug(&["--replay", "s.json"], &[]).prints_in_order(&["`seen = 5` fails now", "is not there"]);
}

#[test]
fn the_condition_of_a_watch_means_the_thread_that_writes() {
    let commands = ["tbreak 13", "continue", "thread 2", "watch gold if self() == \"south\" and seen == 0", "continue"];
    debug(RACE, &commands).succeeds().prints_in_order(&["north banked", "thread 3 \"south\""]);
}

#[test]
fn the_prompt_makes_threads_but_cannot_wait() {
    let commands =
        ["break 14", "continue", "print spawn(miner, \"ghost\")", "spawn(miner, \"east\")", "spawn(miner, \"west\")"];
    let more = ["thread 4", "seen = 1", "thread 5", "print seen", "continue"];
    let ran = debug(RACE, &[&commands[..], &more].concat()).succeeds();
    ran.never_prints("ghost banked").prints_in_order(&["\n10\n10\neast banked\nwest banked\n"]);
    debug(DOOR, &["next", "d.open()"]).complains(&["cannot wait", "spawn that"]);
    debug(DOOR, &["idle()"]).complains(&["cannot wait", "goto frame"]);
    debug(RACE, &["break 13", "continue", "thread 2", "jump 7"]).complains(&["thread 2 is idle"]);
}

#[test]
fn a_thread_that_is_made_after_the_end_runs_on_continue() {
    let input = "script bee { main { idle(2); print(\"buzz \" + ticks()) } }\nspawn(bee)\ncontinue\n";
    Folder::with(&[]).run_with_stdin(&["repl", "--lang", "entity"], input).succeeds().prints_in_order(&["buzz 2"]);
}

#[test]
fn steps_stay_with_their_thread_in_both_directions() {
    let commands = ["tbreak 5 if self() == \"south\"", "continue", "next", "reverse-next", "rn", "rn", "next", "next"];
    debug(RACE, &commands).succeeds().prints_in_order(&[
        "north banked\nNow at a.gcs:6 in miner.main (time 19, frame 1, thread 3 \"south\")",
        "Back at a.gcs:5 in miner.main (time 12, frame 0, thread 1 for \"south\")",
        "Back at a.gcs:4",
        "Back at a.gcs:12 in main",
        "Now at a.gcs:13 in main",
        "Now at a.gcs:14 in main (time 24, frame 2, thread 1)",
    ]);
    debug(DOOR, &["tbreak 3", "continue", "finish", "thread 2", "finish"]).prints_in_order(&[
        "door.open replied 7, and goes on as thread 2\nNow at a.gcs:13",
        "3 shut 7",
        "ended",
    ]);
}

#[test]
fn a_step_says_when_its_thread_ends_or_is_killed() {
    debug(RACE, &["tbreak 7", "continue", "next"])
        .prints_in_order(&["the end of thread 2 \"north\"", "thread 3 \"south\""]);
    let killed = DOOR.replace("    print(ticks() + \" through", "    d.fall()\n    print(ticks() + \" through");
    debug(&killed, &["tbreak 6", "continue", "next"]).prints_in_order(&["\"door\" has died", "a.gcs:15 in main"]);
    debug(&killed, &["continue", "whynot 7"]).prints_in_order(&["no further than a.gcs:6", "\"door\", has died"]);
    debug(&DOOR.replace("reply key", "reply key; die()"), &["tbreak 6", "continue", "next"])
        .prints_in_order(&["\"door\" has died", "a.gcs:14 in main"]);
    debug(RACE, &["tbreak 13", "continue", "thread 3", "die()"]).prints_in_order(&["ended thread 3, so thread 1"]);
}

#[test]
fn a_lost_update_is_named() {
    debug(RACE, &["continue", "history gold", "why gold"]).succeeds().prints_in_order(&[
        "time 14  frame 1  thread 2 \"north\"  a.gcs:6  gold = 10  was 0
time 19  frame 1  thread 3 \"south\"  a.gcs:6  gold = 10  was 10",
        "It was written at a.gcs:6 (time 19, frame 1, thread 3 \"south\")",
        "A lost update",
        "read   gold = 0 at a.gcs:4 (time 11, frame 0, thread 1 for \"south\")
  lost   gold = 10 at a.gcs:6 (time 14, frame 1, thread 2 \"north\")",
    ]);
    let through_calls = RACE.replace("= gold\n", "= count()\n").replace("gold = seen + 10", "put(seen + 10)");
    let functions = "\nint count() { return gold }\nvoid put(int more) { gold = more }";
    debug(&(through_calls + functions), &["continue", "why gold"]).prints_in_order(&["A lost update", "a.gcs:16"]);
    for sound in ["gold += seen + 10", "gold = ticks() + length(self())"] {
        debug(&RACE.replace("gold = seen + 10", sound), &["continue", "why gold"]).succeeds().never_prints("lost");
    }
}

#[test]
fn each_question_names_the_thread_and_the_frame() {
    for (question, answer) in [
        ("origin gold", "seen = 0   a.gcs:4 (time 11, frame 0, thread 1 for \"south\")"),
        ("why gold + 1", "written at a.gcs:6 (time 19, frame 1, thread 3 \"south\")"),
        ("why 7", "last ran (time 20, frame 1, thread 3 \"south\")"),
        ("whynot 7", "has run (time 20, frame 1, thread 3 \"south\")"),
        ("hits 6", "time 14  frame 1  thread 2 \"north\"  a.gcs:6"),
        ("when gold > 0", "time 14  frame 1  thread 2 \"north\"  a.gcs:6"),
        ("when ticks() == 2", "time 24  frame 2  thread 1  as this frame began"),
        ("find banked", "(last in frame 1, thread 3 \"south\")"),
        ("calls", "In frame 0, thread 1:\ntime 4   miner.main"),
    ] {
        debug(RACE, &["continue", question]).succeeds().prints_in_order(&["ended", answer]);
    }
    debug(RACE, &["tbreak 13", "continue", "whynot 6", "thread 3", "why seen", "when seen == 0"]).prints_in_order(&[
        "has not come to it yet",
        "written at a.gcs:4 (time 11",
        "time 11  frame 0",
    ]);
    debug(DOOR, &["tbreak 14", "continue", "why got", "origin got", "calls open"]).prints_in_order(&[
        "frame 2, thread 1)\n",
        "began  earlier, and waited (time 1, frame 0, thread 1)",
        "door.open, which replied 7",
        "key = 7 ",
        "(running)",
    ]);
}

#[test]
fn goto_finds_a_frame_in_either_direction() {
    debug(FOREVER, &["goto frame 40", "goto frame 3", "goto frame 1300", "goto frame x"])
        .prints_in_order(&["\n39\nNow at a.gcs:2", "frame 40", "Back at a.gcs:2", "frame 3,", "frame 1300,"])
        .complains(&["`x` is not the number of a frame"]);
}

#[test]
fn an_editor_gets_real_threads() {
    let mut editor = Editor::at_entry(&[("a.gcs", RACE)]);
    editor.break_in("a.gcs", json!([{ "line": 13 }]));
    editor.ask("continue", json!({ "threadId": 1 }));
    assert_eq!(editor.event("thread"), json!({ "reason": "started", "threadId": 2 }));
    editor.stops("breakpoint");
    let threads = editor.ask("threads", json!({}))["threads"].take();
    assert_eq!(each(&threads, "id"), ["1", "2", "3"]);
    assert_eq!(threads[2]["name"], "3 miner#1 \"south\", waits for frame 1");

    let frame = editor.ask("stackTrace", json!({ "threadId": 3 }))["stackFrames"][0].take();
    let locals = editor.ask("scopes", json!({ "frameId": frame["id"] }))["scopes"][0]["variablesReference"].take();
    assert_eq!((&frame["line"], &editor.frames()[0]["line"]), (&json!(5), &json!(13)));
    editor.ask("setVariable", json!({ "variablesReference": locals, "name": "seen", "value": "4" }));
    let asked = json!({ "expression": "self() + seen", "context": "watch", "frameId": frame["id"] });
    assert_eq!(editor.ask("evaluate", asked.clone())["result"], "\"south4\"");

    let info = editor.ask("dataBreakpointInfo", json!({ "variablesReference": locals, "name": "seen" }));
    editor.frames();
    let set = editor.ask("setDataBreakpoints", json!({ "breakpoints": [{ "dataId": info["dataId"] }] }));
    assert_eq!(set["breakpoints"][0]["verified"], true);

    editor.ask("next", json!({ "threadId": 3 }));
    assert_eq!(editor.event("thread"), json!({ "reason": "exited", "threadId": 2 }));
    let stop = editor.event("stopped");
    assert_eq!((&stop["threadId"], &stop["description"]), (&json!(3), &json!("stepped, in frame 1")));
    editor.is_refused("evaluate", asked, "that frame is gone");
    editor.is_refused("stackTrace", json!({ "threadId": 2 }), "no thread 2");
}

#[test]
fn a_data_breakpoint_is_on_the_local_of_the_thread_that_it_was_set_in() {
    let text = "script ant { main { int steps = 0; idle(); steps++; idle() } }
        main { spawn(ant); spawn(ant)
        idle(9) }";
    let mut editor = Editor::at_entry(&[("a.gcs", text)]);
    editor.break_in("a.gcs", json!([{ "line": 3 }]));
    editor.ask("continue", json!({ "threadId": 1 }));
    editor.stops("breakpoint");
    let frame = editor.ask("stackTrace", json!({ "threadId": 3 }))["stackFrames"][0].take();
    let locals = editor.ask("scopes", json!({ "frameId": frame["id"] }))["scopes"][0]["variablesReference"].take();
    let info = editor.ask("dataBreakpointInfo", json!({ "variablesReference": locals, "name": "steps" }));
    // Thread 2 has a local of that name, and writes it first.
    editor.ask("stackTrace", json!({ "threadId": 2 }));
    editor.ask("setDataBreakpoints", json!({ "breakpoints": [{ "dataId": info["dataId"] }] }));
    editor.ask("continue", json!({ "threadId": 1 }));
    let stop = editor.event("stopped");
    assert_eq!((&stop["reason"], &stop["threadId"]), (&json!("data breakpoint"), &json!(3)));
}

#[test]
fn a_game_gets_an_event_for_each_frame() {
    let text = "global int gold\nmain { print(\"a\"); idle(700); print(gold); idle(); }";
    let mut run = Run::new(&Program::compile(&[("a.gcs", text)], &Options::new()).unwrap(), 0).unwrap();
    let mut told = Vec::new();
    while let Some(event) = run.next_event().unwrap() {
        told.push(match event {
            Event::Line { text, .. } => text,
            Event::Frame(frame) => run.set("gold", Value::Int(frame.into())).map(|()| format!("#{frame}")).unwrap(),
            other => panic!("unexpected {other:?}"),
        });
    }
    let frames = |range: std::ops::Range<u32>| range.map(|frame| format!("#{frame}")).collect::<Vec<_>>();
    assert_eq!(told, [vec!["a".into()], frames(0..700), vec!["699".into()], frames(700..702)].concat());
    let folder = Folder::with(&[("a.gcs", text)]);
    run.save_recording(folder.path("s.json")).unwrap();
    folder.debug(&["a.gcs", "--replay", "s.json"], &[]).succeeds().prints_in_order(&["\n699\n", "frame 701"]);
}

#[test]
fn the_meadow_has_a_race_that_its_notes_lead_to() {
    let demo = repository("demos/meadow/meadow.gcs");
    let (folder, demo) = (Folder::with(&[]), demo.to_str().unwrap());
    folder.run(&["play", demo]).succeeds().never_complains().prints_in_order(&["brought 160 leaves", "holds 126"]);
    folder
        .debug(&[demo], &["watch brought if store != brought", "continue", "why store", "thread 4", "goto frame 100"])
        .succeeds()
        .prints_in_order(&["A lost update", "\"Moss\"", "\"Yarrow\"", "frame 100"]);
}
