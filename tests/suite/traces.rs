//! A trace on the program that it carries. Those in `tests/traces` were recorded on Yarn Spinner's own runtime.

use std::fs;

use crate::support::{Folder, repository};

/// The demo, whose trace ends at a menu.
pub fn playtest() -> Folder {
    Folder::copy_of("demos/playtest")
}

/// A story of `tests/recorder`, and as `a.trace` the program of `tests/traces/v3-tour.trace` with these events.
pub fn inn(events: &[&str]) -> Folder {
    let read = |path| fs::read_to_string(repository(path)).unwrap();
    let head: String = read("tests/traces/v3-tour.trace").split_inclusive('\n').take(2).collect();
    let events: String = events.iter().map(|event| format!("{{\"event\":{}}}\n", event.replace('\'', "\""))).collect();
    Folder::with(&[("a.trace", &(head + &events)), ("inn.yarn", &read("tests/recorder/inn3.yarn"))])
}

fn without(trace: &str, part: &str) -> String {
    trace.split_inclusive('\n').filter(|line| !line.contains(part)).collect()
}

#[test]
fn every_recorded_trace_gives_the_transcript_that_its_game_printed() {
    let (folder, mut count) = (Folder::copy_of("tests/traces"), 0);
    for file in folder.path("").read_dir().unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        let Some(stem) = name.strip_suffix(".trace") else { continue };
        let status = i32::from(folder.text(&name).contains(r#""event":"error""#));
        let ran = folder.run(&["play", &name]).exits(status).never_shows("differs");
        // Release 2 prints a value in the player's culture, and we print it as the story's tests would.
        let plain = |text: &str| if stem.contains("german") { text.replace(',', ".") } else { text.into() };
        assert_eq!(plain(&ran.stdout), plain(&folder.text(&format!("{stem}.txt"))), "{name}");

        // All that a recorder may leave out is worked out again.
        let bare = folder.text(&name).replace(r#","stopped":true"#, "").replace(r#","stopped":false"#, "");
        let bare = if stem.contains("cheats") { bare } else { without(&bare, r#""event":"choice""#) };
        folder.write("bare", bare.replace(r#","query":true"#, ""));
        folder.run(&["play", "bare"]).exits(status).never_shows("differs");
        count += 1;
    }
    assert!(count >= 10);
}

#[test]
fn the_first_difference_of_any_kind_shows_both_sides() {
    for (old, new, parts) in [
        (r#""$thanks","value":2}"#, r#""$thanks","value":7}"#, ["wrote $thanks = 7", "wrote $thanks = 2"]),
        ("take letter_for_toad", "take cake", ["ran <<take cake>>", "ran <<take letter_for_toad>>"]),
        (r#""available":false"#, r#""available":true"#, ["whistle\"\n", "whistle\" (unavailable)"]),
        (r#""tide","arguments":[],"value":"high""#, r#""tide","arguments":[],"value":"low""#, ["said", "carrying("]),
        (r#""node":"Toad""#, r#""node":"Newt""#, ["started Newt", "has no such node"]),
        (r#""number":2"#, r#""number":9"#, ["chose option 9", "offered 2 options"]),
    ] {
        let folder = playtest();
        let line = folder.text("bug.trace").lines().position(|line| line.contains(old)).unwrap() + 1;
        folder.edit("bug.trace", old, new);
        let place = format!("bug.trace:{}: the replay differs", line + usize::from(old.contains("tide")));
        folder
            .run(&["play", "bug.trace"])
            .exits(1)
            .prints_in_order(&["Four letters"])
            .complains(&[&place])
            .complains(&parts);
        folder.debug(&["bug.trace"], &["print $dusk"]).exits(1).prints_in_order(&[&place, "no further", "\n"]);
    }
}

#[test]
fn a_lines_values_are_checked() {
    let line = "'line','id':'line:clock','values':['3']";
    inn(&["'start','node':'Yard'", line]).run(&["play", "a.trace"]).exits(1).complains(&["says 3.", "says 0."]);
}

#[test]
fn run_stands_at_the_end_with_the_past_behind_it_and_tells_whose_write_it_was() {
    let commands = ["why $dusk", "history $thanks", "break Tea", "reverse-continue", "$thanks", "continue", "2"];
    playtest().debug(&["bug.trace", "."], &commands).succeeds().never_complains().prints_in_order(&[
        "Menu at post.yarn",
        "The trace ends here",
        "It was set by the game, at bug.trace:95",
        "$thanks = 1  was 2",
        "Breakpoint 1, at marsh.yarn",
        "\n2\n",
        "The trace ends here",
        "Wipe your feet",
    ]);
}

#[test]
fn going_on_stops_where_the_trace_ends_and_then_passes_it() {
    let folder = inn(&["'start','node':'Yard'", "'line','id':'line:clock','values':['0']"]);
    let ran = folder.debug(&["a.trace"], &["restart", "continue", "continue"]).succeeds();
    ran.prints_in_order(&["trace ends", "Paused at the start", "The clock", "trace ends", "<<rain>>"])
        .never_prints("Dropped");
}

#[test]
fn a_write_by_the_game_between_two_reads_is_found() {
    let opening = ["'set','name':'$clock','value':0", "'start','node':'Door'", "'line','id':'line:new'"];
    let options = "'options','options':[{'id':'line:in','available':false},\
                   {'id':'line:wait'},{'id':'line:longer'},{'id':'line:tip'}]";
    let rest = [
        "'line','id':'line:evening','values':['you','0']",
        "'answer','name':'knock','value':0",
        options,
        "'choice','number':2",
        // The jump is taken because the clock is even, and the game then moves it on.
        "'set','name':'$clock','value':1",
        "'line','id':'line:clock','values':['1']",
    ];
    let folder = inn(&[&opening[..], &rest].concat());
    folder.run(&["play", "a.trace"]).succeeds().prints_in_order(&["The clock says 1."]);
    folder.run(&["test", "inn.yarn", "--plan", "a.trace"]).succeeds();
}

#[test]
fn the_game_may_pick_and_choose_against_our_rules() {
    let events = [
        "'set','name':'$wet','value':true",
        "'set','name':'$coins','value':9",
        "'start','node':'Yard'",
        "'line','id':'line:clock','values':['0']",
        "'command','text':'rain'",
        "'pick','id':'line:drop'",
        "'line','id':'line:drop'",
        "'options','options':[{'id':'line:swim','available':false}]",
        "'choice','number':1",
    ];
    let ran = inn(&events).debug(&["a.trace"], &["info saliency", "info route", "goto start", "goto end"]).succeeds();
    ran.prints_in_order(&[
        "Drop.\n[1] Swim (unavailable)\n> 1\n",
        "by the game",
        "▶",
        "cannot hold the game's own pick",
        "> 1",
    ]);
}

#[test]
fn a_visit_count_that_the_story_does_not_keep_may_come_from_a_save_or_from_the_games_own_function() {
    for count in [
        "'set','name':'$Yarn.Internal.Visiting.Table','value':1",
        "'answer','name':'visited','arguments':['Table'],'value':true",
    ] {
        let events = ["'start','node':'Guest'", "'answer','name':'knock','value':0", count, "'pick','id':'Guest.cat'"];
        let folder = inn(&[&events[..], &["'line','id':'line:cat'"]].concat());
        folder.debug(&["a.trace"], &["info saliency"]).succeeds().prints_in_order(&["passed `visited(\"Table\")`"]);
        folder.run(&["test", "inn.yarn", "--plan", "a.trace"]).succeeds();
    }
}

#[test]
fn an_error_in_the_game_is_shown_where_it_was_thrown() {
    let options = "'options','options':[{'id':'line:hatch'},{'id':'line:count'},{'id':'line:call'}]";
    let events = [
        "'start','node':'Cellar'",
        "'line','id':'line:dark'",
        options,
        "'choice','number':1",
        "'error','message':'Boo'",
    ];
    let folder = inn(&events);
    folder.run(&["play", "a.trace", "inn.yarn"]).exits(1).complains(&["the game threw here", "<<jump {$hatch}>>"]);
    let ran = folder.debug(&["a.trace", "inn.yarn"], &[]).exits(1);
    ran.prints_in_order(&["a.trace:7: the game threw here: Boo", "Error at inn.yarn", "no node `Nowhere`"]);
}

#[test]
fn each_program_of_a_trace_is_a_part_that_keeps_the_values_before_it() {
    let folder = inn(&["'set','name':'$clock','value':5", "'start','node':'Cellar'"]);
    let (inn, marsh) = (folder.text("a.trace"), playtest().text("bug.trace"));
    let back =
        "{\"event\":\"start\",\"node\":\"Yard\"}\n{\"event\":\"line\",\"id\":\"line:clock\",\"values\":[\"5\"]}\n";
    folder.write(
        "a.trace",
        [&inn, marsh.split_once('\n').unwrap().1, inn.split_inclusive('\n').nth(1).unwrap(), back].concat(),
    );
    folder.run(&["play", "a.trace"]).succeeds().prints_in_order(&["Four letters", "The clock says 5."]);
    let ran = folder.debug(&["a.trace"], &["info trace", "part 2", "$thanks", "part 4"]).exits(1);
    ran.prints_in_order(&["part 3 of 3", "▶ part 3", "Four letters", "\n2\n"]).complains(&["has 3 parts"]);
    folder.run(&["test", "inn.yarn", "--plan", "a.trace"]).succeeds().prints_in_order(&["2 conversations"]);
    // A game that is started again begins with nothing.
    folder.write("a.trace", [&*inn, &inn.split_inclusive('\n').take(2).collect::<String>(), back].concat());
    folder.run(&["play", "a.trace"]).exits(1).complains(&["says 5.", "says 0."]);
}

#[test]
fn a_trace_as_people_save_it_plays_the_same() {
    let folder = playtest();
    let (text, transcript) = (folder.text("bug.trace"), folder.run(&["play", "bug.trace"]).stdout);
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let newer = text.replace(r#"{"event":"start","#, "{\"event\":\"frame\",\"id\":3}\n{\"id\":[],\"event\":\"start\",");
    let newer = newer.replace(r#""version":1"#, r#""version":1.0"#).replace(r#""number":2"#, r#""number":2.0"#);
    let texts =
        [text.replace('\n', "\r\n"), text.replace('\n', "\n\n"), text.trim_end().into(), text.clone() + "\0\0", newer];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        folder.write("report.txt", bytes);
        folder.run(&["play", "report.txt"]).succeeds().never_complains().prints(&transcript);
    }
}

#[test]
fn a_trace_that_was_saved_in_a_windows_code_page_gets_a_warning() {
    let folder = playtest();
    let text = folder.text("bug.trace");
    let (before, after) = text.split_once("Four letters").unwrap();
    folder.write("bug.trace", [before.as_bytes(), b"F\xf6ur letters", after.as_bytes()].concat());
    folder.run(&["play", "bug.trace"]).succeeds().complains(&["bug.trace:2: some bytes are not valid UTF-8"]);
}

#[test]
fn damage_is_named_by_its_line_and_what_came_before_is_kept() {
    let folder = playtest();
    let text = folder.text("bug.trace");
    folder.write("cut.trace", &text[..text.len() - 20]);
    folder
        .run(&["play", "cut.trace"])
        .succeeds()
        .prints_in_order(&["Lamps lit"])
        .complains(&["cut.trace:98", "cut short"]);
    for (old, new, parts) in [
        (r#""node":"Toad"}"#, r#""node":"#, &["bad.trace:4", "no event", "cut short"][..]),
        (r#""node":"Toad"}"#, r#""node":Toad}"#, &["bad.trace:4", "broken at column 25\n"]),
        (r#""node":"Toad"}"#, r#""name":"Toad"}"#, &["bad.trace:4", "missing field `node`\n"]),
        (r#""version":1"#, r#""version":2"#, &["bad.trace:1", "newer scriptdbg"]),
        (r#""yarnc":""#, r#""yarnc":"*"#, &["bad.trace:2", "base64"]),
        (r#""yarnc":""#, r#""yarnc":"AAAA"#, &["bad.trace:2", "cannot load this program"]),
        ("scriptdbg-trace", "other", &["bad.trace:1", "no trace"]),
    ] {
        folder.write("bad.trace", text.replacen(old, new, 1));
        let ran = folder.run(&["play", "bad.trace"]).exits(1).complains(parts);
        assert_eq!(ran.stdout.contains("Four letters"), old.contains("Toad"));
    }
}

#[test]
fn a_trace_takes_no_other_inputs_and_names_no_file() {
    let folder = playtest();
    for option in [["--set", "$dusk=true"], ["--choose", "1"], ["--route", "@Mole"], ["--start", "Mole"]] {
        folder.run(&[&["play", "bug.trace"], &option[..]].concat()).exits(2).complains(&[option[0], "does not go"]);
    }
    // Its sources lie beside it, and were not named.
    folder.debug(&["bug.trace"], &["info files"]).succeeds().never_complains().never_prints("marsh.yarn");
}

#[test]
fn a_session_keeps_the_trace_and_what_was_changed_in_it() {
    let folder = playtest();
    let changes = ["break Otter", "reverse-continue", "set $thanks = 40", "mark here", "save s.json"];
    folder.debug(&["bug.trace", "playtest.yarnproject"], &changes).succeeds();
    let ran = folder.debug(&["--replay", "s.json"], &["history $thanks"]).succeeds().never_prints("another build");
    ran.prints_in_order(&["in Otter", "$thanks = 1  was 2", "at the prompt  $thanks = 40"]);
}

#[test]
fn the_recorder_is_written_once_and_replaces_only_itself() {
    let folder = Folder::with(&[("Mine/ScriptDbgRecorder.cs", "// edited")]);
    for _ in 0..2 {
        folder.run(&["recorder", "Assets"]).succeeds().prints_in_order(&["ScriptDbgRecorder.cs", "Attach("]);
    }
    assert!(folder.text("Assets/ScriptDbgRecorder.cs").contains("public static IDisposable Attach("));
    folder.run(&["recorder", "Mine"]).exits(2).complains(&["will not overwrite", "--force"]);
    assert_eq!(folder.text("Mine/ScriptDbgRecorder.cs"), "// edited");
}

#[test]
fn the_recorder_suits_the_games_release_and_keeps_what_a_person_changed() {
    let manifest = r#"{"dependencies": {"dev.yarnspinner.unity": "https://example.com/Yarn.git#v2.4.2"}}"#;
    let folder = Folder::with(&[("Game/Packages/manifest.json", manifest), ("Game/Assets/a.meta", "")]);
    let is_for_2 = |to: &str| {
        folder.run(&["recorder", to]).succeeds();
        folder.text(&format!("{to}/ScriptDbgRecorder.cs")).contains("\n#define YARN_SPINNER_2")
    };
    assert!(is_for_2("Game/Assets/Scripts") && !is_for_2("Other"));
    folder.edit("Other/ScriptDbgRecorder.cs", "// #define", "#define");
    assert!(is_for_2("Other"));
    folder.edit("Other/ScriptDbgRecorder.cs", "#nullable disable", "#nullable disable // mine");
    folder.run(&["recorder", "Other"]).exits(2).complains(&["will not overwrite", "--force"]);
}
