//! Moves, as data: each is a command and the place that it must reach.

use crate::support::Folder;

const CALLS: &str = "\
global int total = 0
int square(int n) {
    int result = n * n
    return result
}
int sum(int n) {
    if (n == 0) return 0
    return sum(n - 1) + square(n)
}
main {
    total = sum(2)
    for (int i = 0; i < 2; i++) {
        total += square(i)
    }
    print(total)
}
";

const STORY: &str = "\
title: Start
---
<<set $gold to 7>>
-> Pay
    <<set $gold -= 5>>
    <<ring bell>>
    [[Gate]]
-> Leave
    Bye.
===
title: Gate
---
<<func open(1)>>
In you go.
===
";

/// Each move is a command, and a part of its reply.
#[track_caller]
fn check(file: &str, source: &str, moves: &[(&str, &str)]) {
    let input: String = moves.iter().map(|(command, _)| format!("print \"next\"\n{command}\n")).collect();
    let ran = Folder::with(&[(file, source)]).run_with_stdin(&["run", file], &input).succeeds().never_complains();
    for ((command, wanted), reply) in moves.iter().zip(ran.stdout.split("\"next\"\n").skip(1)) {
        assert!(reply.contains(wanted), "`{command}` should say {wanted:?}, but said\n{reply}\nin\n{}", ran.stdout);
    }
}

#[track_caller]
fn calls(moves: &[(&str, &str)]) {
    check("a.gcs", CALLS, moves);
}

#[track_caller]
fn story(moves: &[(&str, &str)]) {
    check("a.yarn.txt", STORY, moves);
}

#[test]
fn step_goes_into_calls_in_both_directions() {
    calls(&[("until 13", ":13 "), ("s", ":3 "), ("s", ":4 "), ("s", ":12 "), ("rs", ":4 "), ("rs 2", ":13 ")]);
}

#[test]
fn next_goes_over_recursion_in_both_directions() {
    calls(&[("tbreak 8", ":8"), ("c", ":8 "), ("n", ":12 "), ("rn", ":11 "), ("rn", "Back at the start")]);
}

#[test]
fn next_is_relative_to_the_selected_frame() {
    calls(&[("tbreak 3", ":3"), ("c", ":3 "), ("frame 3", "main"), ("n", ":12 in main")]);
}

#[test]
fn finish_shows_the_result_and_reverse_finish_finds_the_call() {
    calls(&[
        ("tbreak square if n == 2", ":3"),
        ("c", ":3 "),
        ("fin", "square returned 4"),
        ("rs", ":4 "),
        ("rfin", ":8 in sum"),
    ]);
}

#[test]
fn until_stops_when_its_frame_returns() {
    calls(&[("until 13", ":13 "), ("s", ":3 "), ("until 15", ":12 ")]);
}

#[test]
fn ignore_counts_and_logpoints_follow_the_direction_of_travel() {
    calls(&[
        ("log 3 \"n={n}\"", "Logpoint 1"),
        ("c", "n=1\nn=2\nn=0\nn=1\n6\n"),
        ("b 4", "Breakpoint 2"),
        ("ignore 2 2", "ignoring the next 2"),
        ("rc", "n=1\nn=0\nBreakpoint 2"),
        ("n + 40", "42"),
    ]);
}

#[test]
fn a_backward_watchpoint_stands_before_the_writing_statement() {
    calls(&[("c", "ended"), ("watch total", "Watchpoint 1"), ("rc", "old: 5\n  new: 6"), ("s", ":3 "), ("total", "5")]);
}

#[test]
fn a_backward_watchpoint_passes_no_breakpoint_inside_its_statement() {
    calls(&[
        ("c", "ended"),
        ("watch total", "1"),
        ("b 4", "2"),
        ("rc", "Watchpoint 1"),
        ("rc", "Breakpoint 2"),
        ("result", "1"),
    ]);
}

#[test]
fn why_names_the_call_that_passed_a_parameter() {
    calls(&[
        ("tbreak square if n == 2", ":3"),
        ("c", ":3 "),
        ("why n", "was passed at a.gcs:8"),
        ("why total", "a.gcs:1 "),
    ]);
}

#[test]
fn why_shows_what_a_call_returned_and_what_the_user_set() {
    calls(&[
        ("until 15", ":15 "),
        ("why total", "used   square, which returned 1"),
        ("set total = 9", ""),
        ("why total", "set by you"),
        ("history total", "at the prompt  total = 9  was 6"),
    ]);
}

#[test]
fn marks_and_both_ends_can_be_gone_to() {
    calls(&[
        ("until 13", ":13 "),
        ("mark loop", "Marked"),
        ("c", "ended"),
        ("goto start", ":1 "),
        ("goto loop", ":13 "),
        ("goto end", "6\n"),
    ]);
}

#[test]
fn choose_resumes_the_way_that_the_story_was_running() {
    story(&[("n 3", "Menu at"), ("choose 1", ":5 "), ("restart", ":3 "), ("c", "Menu at"), ("1", "ended")]);
}

#[test]
fn an_unchanged_past_asks_nothing_twice() {
    story(&[
        ("c", "Menu at"),
        ("2", "Bye."),
        ("rc", "start"),
        ("c", "> 2\nBye."),
        ("rc", "start"),
        ("forget", "ends here"),
        ("c", "Menu at"),
    ]);
}

#[test]
fn events_are_caught_in_both_directions() {
    story(&[
        ("catch command", "Catch 1"),
        ("catch call", "Catch 2"),
        ("c", "Menu at"),
        ("1", "Catch 1: <<ring bell>>"),
        ("c", "Catch 2: open(1)"),
        ("c", "ended"),
        ("rc", "Catch 2"),
        ("rc", "Catch 1"),
    ]);
}

#[test]
fn finish_leaves_a_node() {
    story(&[("fin", "Menu at"), ("1", ":13 in Gate")]);
}

#[test]
fn a_jump_is_part_of_the_timeline() {
    story(&[
        ("n", ":4 "),
        ("jump Gate", ":13 "),
        ("c", "In you go."),
        ("rc", "start"),
        ("c", "In you go."),
        ("$gold", "7"),
    ]);
}

#[test]
fn why_shows_the_test_that_let_a_write_run_and_not_the_loop_around_it() {
    let source = "global int door\nmain {\nfor (int key = 0; key < 3; key++) {\nif (key == 1) {\ndoor = 5\n} else {\ndoor = 6\n}\n}\n}\n";
    let test = "if (key == 1) {\n  read   key = 2";
    check(
        "a.gcs",
        source,
        &[("c", "ended"), ("why door", test), ("b 5", ":5"), ("rc", ":5 "), ("n", ":3 "), ("why door", "key = 1")],
    );
    calls(&[("c", "ended"), ("why total", "which returned 1\nTo ask on")]);
}
