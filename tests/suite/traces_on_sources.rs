//! A trace's inputs on sources that have been edited since: `reload`, `play` and `test`.

use crate::support::{Folder, Ran, repository, story};
use crate::traces::playtest;

const BUG: &str = "<<set $thanks = 1>>";
const FIX: &str = "<<set $thanks += 1>>";

fn reloaded(folder: &Folder, commands: &[&str]) -> Ran {
    folder.debug(&["bug.trace", "playtest.yarnproject"], commands)
}

#[test]
fn every_recorded_trace_passes_on_the_sources_of_its_game() {
    for (release, story) in [("v2", "inn2.yarn"), ("v3", "inn3.yarn")] {
        let folder = Folder::with(&[("a.yarnproject", &format!("{{\"projectFileVersion\": {}}}", &release[1..]))]);
        folder.write(story, std::fs::read(repository("tests/recorder").join(story)).unwrap());
        for file in repository("tests/traces").read_dir().unwrap().map(Result::unwrap) {
            let name = file.file_name().into_string().unwrap();
            if name.starts_with(release) {
                folder.write(&format!("traces/{name}"), std::fs::read(file.path()).unwrap());
            }
        }
        folder.run(&["test", "a.yarnproject", "--plan", "traces"]).succeeds().prints_in_order(&["passed, 0 failed"]);
    }
}

#[test]
fn run_shows_the_testers_build_until_reload_tries_the_fix() {
    let folder = playtest();
    reloaded(&folder, &["reload"]).succeeds().prints_in_order(&["do just what the game did", "trace ends here"]);
    folder.edit("marsh.yarn", BUG, FIX);
    let ran = reloaded(&folder, &["history $thanks", "reload", "$thanks", "1"]).succeeds();
    ran.complains(&["marsh.yarn has changed", "`reload`"]).prints_in_order(&[
        "whistle (unavailable)",
        // Only the node that was edited is rebuilt.
        "marsh.yarn",
        "rebuilt.yarn",
        "[1] Ask for the brass whistle\n",
        "the game    wrote $thanks = 1\n  the script  wrote $thanks = 3\n  at marsh.yarn",
        "\n4\n",
        "<<give whistle>>",
    ]);
}

#[test]
fn a_breakpoint_in_a_node_that_has_changed_waits_for_reload() {
    let folder = playtest();
    folder.edit("marsh.yarn", BUG, FIX);
    let commands = ["break marsh.yarn:55", "break marsh.yarn:21", "delete 2", "reload", "reverse-continue"];
    reloaded(&folder, &commands).succeeds().prints_in_order(&[
        "Breakpoint 1 at marsh.yarn:55 (waiting",
        "That node has changed",
        "Breakpoint 2 at marsh.yarn:21\n",
        "Reloaded",
        "Breakpoint 1, at marsh.yarn:55 in Tea",
    ]);
}

#[test]
fn reload_comes_back_to_the_same_moment_and_keeps_what_lies_ahead() {
    let folder = playtest();
    folder.edit("marsh.yarn", BUG, FIX);
    let commands = ["break Otter", "reverse-continue", "$thanks", "reload", "$thanks", "continue"];
    reloaded(&folder, &commands).succeeds().never_prints("Stopped early").prints_in_order(&[
        "\n1\n",
        "Reloaded",
        "in Otter",
        "\n3\n",
        "[1] Ask for the brass whistle\n",
    ]);
}

#[test]
fn reload_keeps_what_was_done_after_the_trace() {
    let folder = playtest();
    folder.edit("marsh.yarn", BUG, FIX);
    let ran = reloaded(&folder, &["2", "start Heron", "continue", "reload", "$thanks"]).succeeds();
    ran.never_prints("Stopped early").prints_in_order(&["a reed", "Wipe your feet", "a reed", "Reloaded", "\n4\n"]);
}

#[test]
fn the_inputs_go_on_past_lines_options_and_calls_that_are_new_or_gone() {
    for (old, new) in [
        ("The heron stands", "A new line.\nThe heron stands"),
        ("    Heron: That was my lunch. Come back when I have forgiven you.\n", ""),
        ("-> Stay for tea", "-> Sing\n    La.\n-> Stay for tea"),
        ("-> Stay for tea", "-> Take tea"),
        (
            "Toad: For me?",
            "<<if carrying(\"letter_for_otter\") or carrying(\"letter_for_toad\")>>\n<<endif>>\nToad: For me?",
        ),
        ("=> A dragonfly", "=> Mist. <<if false>>\n=> A dragonfly"),
    ] {
        let folder = playtest();
        folder.edit("marsh.yarn", old, new);
        folder.write("h.toml", "[functions.carrying]\nreturns = false\n");
        let ran = folder.debug(&["bug.trace", ".", "--host", "h.toml"], &["reload", "$thanks"]).succeeds();
        ran.never_prints("no further").prints_in_order(&["Reloaded", "Menu at post.yarn", "trace ends here", "\n2\n"]);
    }
}

#[test]
fn reload_stops_at_a_choice_that_can_no_longer_be_made() {
    let folder = playtest();
    folder.edit("marsh.yarn", "-> Stay for tea", "-> Stay for tea <<if $dusk>>");
    let ran = reloaded(&folder, &["reload", "2"]).succeeds();
    ran.prints_in_order(&["Stopped early", "\"Stay for tea\" was chosen, and is now unavailable", "Duty!"]);
}

#[test]
fn two_builds_of_one_story_are_both_held_against_its_sources() {
    let folder = playtest();
    let text = folder.text("bug.trace");
    folder.write("bug.trace", text.replace("a reed", "a rush") + &text);
    folder.run(&["test", ".", "--plan", "bug.trace"]).exits(1).complains(&["a rush", "a reed"]);
}

#[test]
fn an_edit_that_loops_for_ever_is_found() {
    for body in ["", "Again.\n"] {
        let folder = playtest();
        folder.edit("marsh.yarn", "title: Tea\n---\n", &format!("title: Tea\n---\n{body}<<jump Tea>>\n"));
        reloaded(&folder, &["reload"]).succeeds().prints_in_order(&["Reloaded", "the script goes round"]);
    }
}

#[test]
fn test_tells_which_playtests_go_differently_and_where() {
    let folder = playtest();
    let text = folder.text("bug.trace");
    folder.write("traces/long.trace", &text);
    folder.write("traces/short.log", text.split_inclusive('\n').take(22).collect::<String>());
    folder.write("traces/notes.txt", "not a trace");
    let arguments = ["test", "playtest.yarnproject", "--plan", "traces"];
    folder.run(&arguments).succeeds().never_complains().prints_in_order(&["2 traces: 2 passed"]);
    folder.edit("marsh.yarn", BUG, FIX);
    let ran = folder.run(&arguments).exits(1).prints_in_order(&["FAILED traces/long.trace", "ok     traces/short.log"]);
    ran.complains(&["long.trace:57", "wrote $thanks = 1", "wrote $thanks = 3", "marsh.yarn:55"]);
    let ran = folder.run(&["play", "bug.trace", "."]).exits(1).complains(&["marsh.yarn:55"]);
    ran.prints_in_order(&["biscuits"]).never_prints("Nobody ever stays");
}

#[test]
fn lcov_counts_what_testers_saw_and_not_what_was_added_since() {
    let folder = playtest();
    folder.edit("marsh.yarn", "<<endif>>\nThe heron", "<<endif>>\nNew.\nThe heron");
    folder.run(&["test", ".", "--plan", "bug.trace", "--lcov", "seen.info"]).exits(1).prints_in_order(&["seen.info"]);
    let (lcov, story) = (folder.text("seen.info"), folder.text("marsh.yarn"));
    let record = lcov.split("SF:").find(|record| record.starts_with("marsh.yarn")).unwrap();
    for (words, hits) in
        [("New.", 0), ("The heron stands", 2), ("biscuits", 1), ("duckweed", 0), ("a boat", 0), ("A dry", 1)]
    {
        let line = story.lines().position(|line| line.contains(words)).unwrap() + 1;
        assert!(record.contains(&format!("\nDA:{line},{hits}\n")), "{words}\n{record}");
    }
}

#[test]
fn lcov_counts_plans_too() {
    let story = story("-> A\n    One\n-> B\n    Two");
    let folder =
        Folder::with(&[("a.yarn", &story), ("a.testplan", "option: `A`\noption: `B`\nselect: 1\nline: `One`\n")]);
    folder.run(&["test", "a.yarn", "--lcov", "a.info"]).succeeds();
    assert!(folder.text("a.info").contains("DA:4,1\nDA:5,1\nDA:6,0\n"), "{}", folder.text("a.info"));
}

#[test]
fn a_visit_that_the_games_compiler_overlooks_is_a_warning_and_a_quirk() {
    let story = "title: Start\n---\n<<detour A>>\n{min(visited_count(\"A\"), 3)}\n<<jump B>>\n===\ntitle: A\n---\nHi\n===\n\
                 title: B\nwhen: visited(\"Start\")\n---\nBack\n===\n";
    let folder = Folder::with(&[("a.yarn", story)]);
    let ran = folder.run(&["play", "a.yarn"]).succeeds().prints("Hi\n1\nBack\n");
    ran.complains(&["no visit to `A`", "no visit to `Start`", "tracking: always"]);
    folder.run(&["play", "a.yarn", "--quirk", "overlooked-visits"]).succeeds().prints("Hi\n0\n");
}
