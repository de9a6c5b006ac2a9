//! Changing the run: what is dropped, `undo`, edits at a menu, answers, and the frame limit.

use crate::support::{Folder, Ran, story};

const SHOP: &str =
    "<<declare $gold = 0>>\nCat: Hello.\n-> Buy for {$gold} <<if $gold > 5>>\n    Bought.\n-> Leave\n    Left.\nBye.";
const FEES: &str = "main() {\n    a = fee();\n    b = Fee();\n    say(\"%d\", a + b);\n}\n";
const LOOP: &str = "#META\nscheduling: Update\nloop: EveryTime\n#END_META\n#INIT\ndeclare(int, $n)\n#END_INIT\n#MAIN\n$n++\nLog(\"frame \" + ToString($n))\n#END_MAIN\n";

fn debug(name: &str, text: &str, commands: &[&str]) -> Ran {
    Folder::with(&[(name, text)]).debug(&[name], commands)
}

fn yarn(body: &str, commands: &[&str]) -> Ran {
    debug("a.yarn", &story(body), commands)
}

#[test]
fn a_change_to_the_past_says_what_it_drops_and_one_at_the_end_drops_nothing() {
    let ran = yarn(SHOP, &["c", "2", "mark end1", "goto start", "set $gold = 9"]).succeeds();
    ran.prints_in_order(&["Dropped the future up to time", "(1 choice, the mark `end1`). `undo` brings it back."]);
    yarn(SHOP, &["set $gold = 9", "c", "1", "set $gold = 1"]).succeeds().never_prints("Dropped");
}

#[test]
fn each_kind_of_change_is_taken_back_with_its_future() {
    for change in ["choose 2", "set $gold = 1", "jump 9", "forget", "restart", "run", "reach 8"] {
        let commands = [
            "set $gold = 7",
            "c",
            "mark menu",
            "1",
            "mark over",
            "goto menu",
            change,
            "undo",
            "goto over",
            "$gold",
            "info timeline",
        ];
        yarn(SHOP, &commands).succeeds().prints_in_order(&[
            "Dropped",
            "Took back",
            "Bought.",
            "ended",
            "7\n",
            "--choose 1\n",
        ]);
    }
}

#[test]
fn undo_repeats_and_redo_takes_it_back() {
    let commands =
        ["$gold = 1", "$gold = 2", "undo", "$gold + 10", "undo", "$gold + 20", "redo", "redo", "$gold + 30", "redo"];
    yarn(SHOP, &commands).exits(1).prints_in_order(&["11\n", "20\n", "32\n"]).complains(&["nothing to redo"]);
    yarn(SHOP, &["c", "$gold = 9", "1", "undo"])
        .prints_in_order(&["Took back `$gold = 9` and what followed (1 choice)."]);
    yarn(SHOP, &["c", "undo"]).exits(1).complains(&["nothing to undo"]);
}

#[test]
fn reload_says_that_it_ends_what_undo_could_bring_back() {
    yarn(SHOP, &["c", "2", "restart", "reload"]).succeeds().prints_in_order(&["can no longer be brought back"]);
    yarn(SHOP, &["c", "2", "$gold = 1", "reload", "save a.testplan"]).succeeds().never_prints("no longer");
}

#[test]
fn with_no_change_left_undo_takes_back_a_choice() {
    let ran = yarn("-> A\n    One.\n-> B\n    Two.", &["c", "1", "undo", "2"]).succeeds();
    ran.prints_in_order(&["One.", "Took back choosing 1", "Menu at", "Two."]).never_prints("Dropped");
}

#[test]
fn an_edit_at_a_menu_builds_it_again_and_a_session_keeps_that() {
    let folder = Folder::with(&[("a.yarn", &story(SHOP))]);
    let ran = folder
        .debug(&["a.yarn"], &["c", "mark here", "set $gold = 3", "$gold += 6", "goto here", "1", "save s.json"])
        .succeeds();
    let ran = ran
        .prints_in_order(&["for 0 (unavailable)", "for 3 (unavailable)", "[1] Buy for 9\n", "Bought."])
        .never_prints("Dropped");
    assert_eq!(ran.stdout.matches("\nCat: Hello").count(), 1);
    folder.debug(&["--replay", "s.json"], &[]).succeeds().prints_in_order(&["> 1", "Bought."]);
}

#[test]
fn a_menu_that_is_built_again_keeps_the_answers_of_the_game_and_its_dice() {
    let body = "<<declare $gold = 0>>\n-> Roll {dice(1000000)} <<if lucky() == true && $gold > 5>>\n-> Leave";
    let ran = yarn(body, &["c", "true", "set $gold = 9"]).succeeds();
    let rolls: Vec<_> = ran.stdout.lines().filter_map(|line| line.strip_prefix("[1] Roll ")).collect();
    assert_eq!(rolls, [&format!("{} (unavailable)", rolls[1]), rolls[1]]);
    assert_eq!(ran.stdout.matches("What does").count(), 1);
}

#[test]
fn an_edit_that_fails_or_leaves_no_option_does_not_run_the_story_on() {
    let body = "<<declare $open = true>>\n-> Enter <<if $open>>\nAfter.";
    yarn(body, &["c", "set $open = false"]).succeeds().never_prints("After.");
    let folder = Folder::with(&[("a.yarn", &story(body))]);
    folder
        .run_with_stdin(&["run", "a.yarn"], "c\n$open = bool(\"x\")\n1\n")
        .complains(&["error"])
        .prints_in_order(&["> 1", "After."]);
}

#[test]
fn a_menu_that_cannot_be_built_again_is_said_to_predate_the_change() {
    let body = "<<if $key>>\n[[Unlock|Start]]\n<<endif>>\n[[Leave|Start]]";
    debug("a.yarn.txt", &story(body), &["c", "set $key = true"])
        .succeeds()
        .prints_in_order(&["Menu at a.yarn.txt:6", "predate"]);
}

#[test]
fn a_bare_value_answers_and_any_other_expression_only_looks() {
    let ran = debug("a.npc", FEES, &["c", "1 + 1", "-100", "a", "23"]).succeeds();
    ran.prints_in_order(&["\n2\n", "\n-100\n", "-77\n"]);
    yarn("Hi {name()}!", &["c", "\"Ayla\""]).succeeds().prints_in_order(&["Hi Ayla!"]);
}

#[test]
fn an_answer_for_always_lasts_in_a_session_and_until_it_is_taken_back() {
    let folder = Folder::with(&[("a.npc", FEES)]);
    folder.debug(&["a.npc"], &["break 3", "c", "answer --always 400", "save s.json"]).succeeds();
    folder.debug(&["--replay", "s.json"], &["c"]).succeeds().prints_in_order(&["800\n"]);
    folder
        .debug(&["a.npc"], &["c", "answer --always 400", "undo", "1", "2"])
        .succeeds()
        .prints_in_order(&["800\n", "\n3\n"]);
}

#[test]
fn the_same_answer_again_drops_nothing() {
    let ran = debug("a.npc", FEES, &["c", "mark first", "1", "2", "goto first", "answer 1", "goto first", "answer 5"])
        .succeeds();
    assert_eq!(ran.stdout.matches("Dropped").count(), 1, "{}", ran.stdout);
}

#[test]
fn a_loop_stops_at_the_frame_limit_and_runs_on() {
    let folder = Folder::with(&[("a.pinion", LOOP)]);
    let ran = folder
        .debug(&["a.pinion", "--frames", "2"], &["c", "c", "save s.json", "goto start", "c", "next", "$n"])
        .succeeds();
    let stops = ["frame 2", "frame limit", "run 2 frames", "frame 4", "run 4 frames", "frame 4", "a.pinion:9", "\n4\n"];
    ran.prints_in_order(&stops).never_prints("ended");
    folder.debug(&["--replay", "s.json"], &["reload", "c"]).succeeds().prints_in_order(&[
        "run 4 frames",
        "Reloaded",
        "frame 6",
    ]);
    debug("a.pinion", &LOOP.replace("$n++", "Stop()"), &["c"]).succeeds().prints_in_order(&["ended"]);
}
