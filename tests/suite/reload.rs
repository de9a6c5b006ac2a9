//! `reload` and saved sessions: the same moment, in a program that may have changed.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::{Folder, story};

const GATE: &str = "\
<<set $gold to 7>>
-> Bribe him
    <<set $gold -= 5>>
-> Walk away
    <<set $gold += roll()>>
Guard: Well?
<<set $done to true>>";

/// Runs commands, edits the story, and gives all that the further commands print.
fn after_edit(before: &str, edit: (&str, &str), after: &str) -> String {
    let folder = Folder::with(&[("a.yarn.txt", &story(GATE))]);
    let (reader, writer) = std::io::pipe().unwrap();
    let mut command = folder.command(&["run", "a.yarn.txt"]);
    let mut child = command.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    drop(command);
    let (mut input, mut lines) = (child.stdin.take().unwrap(), BufReader::new(reader).lines().map(Result::unwrap));
    writeln!(input, "{before}\nprint 987654").unwrap();
    assert!(lines.any(|line| line == "987654"));
    assert!(GATE.contains(edit.0));
    folder.write("a.yarn.txt", story(&GATE.replace(edit.0, edit.1)));
    writeln!(input, "{after}").unwrap();
    drop(input);
    let printed = lines.map(|line| line + "\n").collect();
    assert!(child.wait().unwrap().success());
    printed
}

#[track_caller]
fn check(before: &str, edit: (&str, &str), after: &str, parts: &[&str]) {
    let printed = after_edit(before, edit, after);
    let rest = parts.iter().try_fold(printed.as_str(), |rest, part| Some(rest.split_once(part)?.1));
    assert!(rest.is_some(), "expected {parts:?} in\n{printed}");
}

#[test]
fn breakpoints_and_the_position_follow_their_lines() {
    let edit = ("<<set $gold to 7>>", "Dusk.\nRain.\n<<set $gold to 8>>");
    check(
        "b 8\nc\n1",
        edit,
        "reload\n$gold\ninfo breakpoints",
        &["Dusk.", "> 1", ":10 ", "3\n", "Breakpoint 1 at a.yarn.txt:10"],
    );
}

#[test]
fn the_line_that_we_stand_on_may_itself_be_edited() {
    check("b 8\nc\n1", ("Guard: Well?", "Wind.\nGuard: Well, then?"), "reload\nnext", &["Wind.", ":9 ", "Well, then?"]);
}

#[test]
fn a_choice_is_matched_by_its_text_before_its_position() {
    check("c\n1", ("-> Bribe him", "-> Sing\n    La.\n-> Bribe him"), "reload\n$gold", &["> 2", "ended", "2\n"]);
    check("c\n1", ("Bribe him", "Pay him"), "reload", &["> 1", "\"Bribe him\" is gone; took option 1, \"Pay him\""]);
}

#[test]
fn answers_and_edits_are_replayed() {
    check(
        "next\nset $gold = 100\nc\n2\nanswer 4",
        ("Well?", "Hm.\nWell?"),
        "reload\n$gold",
        &["Hm.", "ended", "104\n"],
    );
}

#[test]
fn a_story_that_no_longer_fits_stops_there_and_says_so() {
    check(
        "c\n2\nanswer 4",
        ("-> Walk away\n    <<set $gold += roll()>>\n", ""),
        "reload",
        &["Stopped early", "Menu at"],
    );
}

#[test]
fn a_compile_error_leaves_the_old_program_running() {
    check("c", ("to 7>>", "to >>"), "reload\n1\n$gold", &["a.yarn.txt:3", "Guard: Well?", "2\n"]);
}

fn saved(commands: &str) -> Folder {
    let folder = Folder::with(&[("a.yarn.txt", &story(GATE)), ("host.toml", "[functions.roll]\neach = [30, 1]\n")]);
    folder
        .run_with_stdin(&["run", "a.yarn.txt", "--host", "host.toml"], &format!("{commands}\nsave s.json\n"))
        .succeeds()
        .never_complains();
    std::fs::remove_file(folder.path("host.toml")).unwrap();
    folder
}

#[test]
fn a_session_holds_its_host_file_its_breakpoints_and_its_future() {
    saved("c\n2\nb 3\nb 9\nrc\nrc")
        .run_with_stdin(&["run", "a.yarn.txt", "--replay", "s.json"], "c\n$gold\n")
        .prints_in_order(&[":3 ", "> 2", "Breakpoint 2", "37\n"])
        .never_prints("another build");
}

#[test]
fn a_session_of_another_build_says_so_and_replays_by_its_choices() {
    let folder = saved("b 9\nc\n2");
    folder.write("a.yarn.txt", story(&format!("Dusk.\n{GATE}")));
    folder.run(&["run", "a.yarn.txt", "--replay", "s.json", "--batch", "-x", "$gold"]).prints_in_order(&[
        "another build",
        ":10 ",
        "37\n",
    ]);
}

#[test]
fn a_file_that_is_no_session_is_refused_by_name() {
    let folder = saved("next");
    folder
        .run(&["run", "a.yarn.txt", "--replay", "a.yarn.txt", "--batch"])
        .exits(1)
        .complains(&["not a saved session", "a.yarn.txt:1"]);
    folder.write(
        "s.json",
        String::from_utf8(folder.read("s.json")).unwrap().replace("\"version\": 3", "\"version\": 99"),
    );
    folder
        .run(&["run", "a.yarn.txt", "--replay", "s.json", "--batch"])
        .exits(1)
        .complains(&["s.json", "newer scriptdbg"]);
}

#[test]
fn save_never_overwrites_a_source() {
    saved("next")
        .run(&["run", "a.yarn.txt", "--batch", "-x", "save a.yarn.txt"])
        .exits(1)
        .complains(&["it is a source"]);
}

#[test]
fn marks_and_the_recorded_future_outlast_a_reload() {
    let before = "next\nmark menu\nc\n2\nanswer 4\nrs\nmark late\nset $gold = 100\ngoto start";
    let after = "reload\ngoto late\n$gold\ngoto menu";
    check(
        before,
        ("<<set $gold to 7>>", "Dusk.\n<<set $gold to 7>>"),
        after,
        &["Reloaded", "> 2", ":10 ", "100\n", ":5 "],
    );
}

#[test]
fn what_no_longer_fits_ahead_is_dropped_with_a_note() {
    let edit = ("-> Walk away\n    <<set $gold += roll()>>\n", "");
    check(
        "c\n2\nmark asked\ngoto start",
        edit,
        "reload",
        &["Dropped the end of the recorded future", "Dropped the mark `asked`", ":3 "],
    );
}
