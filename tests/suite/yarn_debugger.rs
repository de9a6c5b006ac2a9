//! Debugging Yarn Spinner 3, from source and from bytecode alike.

use std::fs;

use crate::support::{Folder, repository, story};

fn check(choices: &str, commands: &[&str], shown: &[&str]) {
    let folder = Folder::with(&[]);
    for name in ["train.yarn", "train.yarnproject", "game.ysls.json"] {
        folder.write(name, fs::read(repository("demos/night-train").join(name)).unwrap());
    }
    folder.run(&["build", "train.yarnproject"]).succeeds().never_complains();
    for program in ["train.yarnproject", "train.bin"] {
        folder.debug(&[program, "--choose", choices], commands).succeeds().never_complains().prints_in_order(shown);
    }
}

#[test]
fn a_detour_is_a_frame_and_a_group_is_not() {
    check("3", &["break Conductor", "continue", "backtrace"], &["#0", "Conductor.early", "#1", "Corridor"]);
}

#[test]
fn next_goes_over_a_detour_and_back() {
    check("1", &["break 26", "continue", "next", "reverse-next"], &["white glove", "train.yarn:33", "train.yarn:26"]);
}

#[test]
fn smart_variables_visits_and_cases_are_listed() {
    let shown = ["$accused = 0  Suspect.Nobody", "$can_accuse = true  smart", "visited_count(\"DiningCar\") = 1"];
    check("2,1", &["continue", "vars"], &shown);
}

#[test]
fn an_unavailable_option_shows_its_condition() {
    check("3", &["continue", "options"], &["lounge (unavailable: `$can_accuse`"]);
}

#[test]
fn the_latest_pick_is_explained_without_moving() {
    let commands = ["info saliency", "continue", "info saliency", "print $stops", "goto 50", "info saliency"];
    let second = ["Conductor.early", "picked 1 time", "▶ train.yarn:58", "\n0\n"];
    check("3,1,3", &commands, &[&["No saliency"], &second[..], &["✗ train.yarn:58", "only one"]].concat());
}

#[test]
fn a_story_starts_anywhere_with_its_state_set() {
    let commands = ["jump 64", "set $clues = 2", "set visited_count(\"DiningCar\") = 1", "continue"];
    check("1", &commands, &["> 1", "sugar bowl"]);
}

#[test]
fn going_back_gives_a_once_back() {
    check("1", &["continue", "goto 18", "options"], &["(unavailable)", "[1] Search the sleeping car  →"]);
}

#[test]
fn the_prompt_knows_enums_and_takes_declarations() {
    let commands =
        ["set $accused = .Colonel", "<<declare $late = $stops < 9 and $accused == Suspect.Colonel>>", "$late"];
    check("1", &commands, &["\ntrue\n"]);
}

#[test]
fn a_hub_that_only_counts_visits_is_explored_completely() {
    let hub = story("Old hand. <<if visited_count(\"Start\") > 2>>\n-> Again\n    <<jump Start>>\n-> Leave");
    let ran = Folder::with(&[("a.yarn", &hub)]).run(&["explore", "a.yarn"]);
    ran.succeeds().prints_in_order(&["is complete", "4 states", "Reached 4 of 4 lines"]);
}

#[test]
fn a_list_shows_each_smart_variable_as_print_does() {
    let values = [
        "-$plain * 0",
        "1 / $s0",
        "dice(1000)",
        "$s2 + $s2",
        "dice(1000) + $s3",
        "$s2 - 1",
        "string($s5) + \"!\"",
        "$s6 + $s6",
        "ticket() + 0",
        "$s8 * 10 + $s8",
        "level() + $s2",
        "$s10 + $s10",
    ];
    let declared = values.iter().enumerate().map(|(n, value)| format!("<<declare $s{n} = {value}>>\n"));
    let host = "[functions.ticket]\neach = [1, 2, 3]\n[functions.level]\nreturns = 5";
    for declared in [declared.clone().collect::<String>(), declared.rev().collect()] {
        let text = story(&format!("<<declare $plain = 1>>\n{declared}Hello"));
        let folder = Folder::with(&[("a.yarn", &text), ("host.toml", host)]);
        let debug = |command: &str| folder.debug(&["a.yarn", "--host", "host.toml"], &[command]).succeeds().stdout;
        let listed = debug("vars");
        for n in 0..values.len() {
            let printed = debug(&format!("print $s{n}"));
            assert!(listed.contains(&format!("$s{n} = {}  smart", printed.lines().last().unwrap())), "{n}: {listed}");
        }
    }
}

#[test]
fn a_list_has_the_failures_of_smart_variables_and_the_limit_on_their_depth() {
    let links = |name| (1..8).map(move |n| format!("<<declare ${name}{n} = ${name}{} + 1>>\n", n - 1));
    let links = links("a").chain(links("b"));
    for links in [links.clone().collect::<String>(), links.rev().collect()] {
        let text = story(&format!("<<declare $a0 = 0>>\n<<declare $b0 = ask() + 1>>\n{links}Hello"));
        let ran = Folder::with(&[("a.yarn", &text)]).debug(&["a.yarn", "--max-depth", "7"], &["vars"]).succeeds();
        for row in ["$a6 = 6", "$a7 = <recursion", "$b5 = <the script needs", "$b6 = <recursion", "$b7 = <recursion"] {
            assert!(ran.stdout.contains(row), "{row}: {}", ran.stdout);
        }
    }
}
