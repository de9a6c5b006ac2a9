//! Test plans, `explore` and `reach`.

use crate::support::{Folder, Ran, story};

const GATE: &str = "Guard: Halt.\n-> Bribe\n    <<set $paid to true>>\n-> Leave\n\n<<gate {$paid}>>\nDone.";
const PLAN: &str =
    "line: `Guard: Halt.`\noption: `Bribe`\noption: `Leave`\nselect: 1\ncommand: `gate true`\nline: `Done.`\nstop\n";

/// The vault opens only after the key and then the lever. The cellar has no way in.
const VAULT: &str = "\
title: Start\n---\n[[Take the key|Key]]\n[[Pull the lever|Lever]]\n[[Go home|Home]]\n===\n\
title: Key\n---\n<<set $key to true>>\n[[Start]]\n===\n\
title: Lever\n---\n<<if $key>>\nThe vault opens.\n<<else>>\n[[Start]]\n<<endif>>\n===\n\
title: Home\n---\nYou go home.\n===\n\
title: Cellar\n---\nIt is damp.\n===\n";

fn test_gate(plan: &str) -> Ran {
    Folder::with(&[("a.yarn.txt", &story(GATE)), ("a.testplan", plan)]).run(&["test", "a.yarn.txt"])
}

fn explore(name: &str, text: &str, options: &[&str]) -> Ran {
    Folder::with(&[(name, text)]).run(&[&["explore", name], options].concat())
}

#[test]
fn a_plan_passes_however_it_was_saved() {
    for plan in [PLAN.into(), format!("\u{feff}{}", PLAN.replace('\n', "\r\n")), PLAN.trim_end().into()] {
        test_gate(&plan).succeeds().never_complains().prints("ok     a.testplan (7 steps)\n");
    }
}

#[test]
fn a_mismatch_shows_both_places_and_both_events() {
    test_gate(&PLAN.replace("Done.", "Over.")).exits(1).complains(&[
        "expected  line: `Over.`",
        "happened  line: `Done.`",
        "a.testplan:6",
        "a.yarn.txt:9",
    ]);
    test_gate(&PLAN.replace("`Leave`", "`Leave` [disabled]")).exits(1).complains(&["a.testplan:3", "a.yarn.txt:6"]);
    test_gate("line: *\nstop").exits(1).complains(&["expected  stop", "option: `Bribe`"]);
}

#[test]
fn a_broken_plan_names_each_of_its_lines() {
    let ran = test_gate("line: Halt.\nselct: 1\nset: $paid = yes\n").exits(1);
    ran.complains(&["a.testplan:1", "backticks", "a.testplan:2", "`select`", "a.testplan:3"]);
}

#[test]
fn a_folder_runs_every_plan_against_the_script_of_its_name() {
    let folder = Folder::with(&[
        ("all/gate.yarn.txt", &story(GATE)),
        ("all/gate.testplan", PLAN),
        ("all/inner/shop.npc", "main() { say(\"Closed.\"); }"),
        ("all/inner/shop.testplan", "line: `Open.`"),
    ]);
    folder.run(&["test", "all"]).exits(1).prints_in_order(&["ok ", "FAILED", "shop.testplan", "1 passed, 1 failed"]);
    folder.run(&["test", "all/gate.testplan"]).succeeds().prints("ok     all/gate.testplan (7 steps)\n");
    folder.run(&["test", "all/gate.testplan", "all/gate.yarn.txt"]).exits(2).complains(&["--plan"]);
}

#[test]
fn a_saved_playthrough_is_a_plan_that_passes() {
    let folder = Folder::with(&[("a.yarn.txt", &story(GATE))]);
    let commands = ["continue", "choose 2", "goto start", "forget", "continue", "choose 1", "save a.testplan"];
    folder.debug(&["a.yarn.txt"], &commands).succeeds();
    assert_eq!(String::from_utf8(folder.read("a.testplan")).unwrap(), PLAN);
    folder.run(&["test", "a.yarn.txt"]).succeeds();
}

#[test]
fn exploring_lists_the_endings_and_what_is_never_reached() {
    explore("a.yarn.txt", VAULT, &[]).succeeds().prints_in_order(&[
        "Never reached",
        "node    Cellar",
        "\"You go home.\"  --choose 3\n",
        "\"The vault opens.\"  --choose 1,2\n",
        "The search is complete",
        "2 endings, 0 failures",
    ]);
}

#[test]
fn a_failure_comes_with_the_shortest_choices_that_repeat_it() {
    let script =
        "main() {\nn = 2;\nagain:\nsay(\"<Wait> <Spend>\");\nif (wait(0) == 2) n--;\nx = 6 / n;\ngoto again;\n}";
    explore("a.npc", script, &[]).exits(1).prints_in_order(&["a.npc:6", "To get there: --choose 2,2\n"]);
    Folder::with(&[("a.npc", script)]).run(&["play", "a.npc", "--choose", "2,2"]).exits(1).complains(&["a.npc:6"]);
}

#[test]
fn a_loop_that_reaches_no_menu_is_a_failure() {
    for (body, words) in [("[[Spin]]", "never ends"), ("<<set $n += 1>>\n[[Spin]]", "no menu after 5000 steps")] {
        let text = format!("{}title: Spin\n---\n{body}\n===\n", story("[[Stay|Start]]\n[[Go|Spin]]"));
        explore("a.yarn.txt", &text, &["--max-steps", "5000"]).exits(1).prints_in_order(&[words, "--choose 2\n"]);
    }
}

#[test]
fn beyond_its_budget_the_solver_goes_on_and_the_report_says_so() {
    let text = story("<<set $n += 1>>\n<<if $n < 40>>\n[[On|Start]]\n[[Further|Start]]\n<<else>>\nFar.\n<<endif>>");
    let [first, second] = [(); 2].map(|()| explore("a.yarn.txt", &text, &["--max-states", "5"]));
    assert_eq!(first.stdout, second.stdout);
    first.succeeds().prints_in_order(&["\"Far.\"", "incomplete", "budget of 5 states"]);
    explore("a.yarn.txt", &text, &["--search-memory", "1"]).prints_in_order(&["incomplete", "--search-memory"]);
}

#[test]
fn coverage_and_graphs_mark_what_was_not_reached() {
    let folder = Folder::with(&[("a.yarn.txt", VAULT)]);
    for (file, parts) in [
        ("a.mmd", ["[\"Home\"]\n", "[\"Cellar\"]:::unreached", "n0 --> n1"]),
        ("a.dot", ["[label=\"Home\"];", "[label=\"Cellar\", class=unreached", "n0 -> n1;"]),
        ("a.lcov", ["SF:a.yarn.txt", "FNDA:0,Cellar", "DA:26,0"]),
    ] {
        let option = if file == "a.lcov" { "--lcov" } else { "--graph" };
        folder.run(&["explore", "a.yarn.txt", option, file]).succeeds();
        let written = String::from_utf8(folder.read(file)).unwrap();
        assert!(parts.iter().all(|part| written.contains(part)), "{written}");
    }
}

#[test]
fn reach_takes_the_debugger_to_a_line_by_choices_that_it_can_undo() {
    let folder = Folder::with(&[("a.yarn.txt", VAULT)]);
    folder.debug(&["a.yarn.txt"], &["reach a.yarn.txt:15", "why $key"]).succeeds().prints_in_order(&[
        "1,2",
        "a.yarn.txt:15",
        "Take the key",
    ]);
    folder.debug(&["a.yarn.txt"], &["reach 26"]).succeeds().prints_in_order(&["by the route 3,@Cellar"]);
}

#[test]
fn a_plan_that_checks_nothing_fails_and_options_at_its_end_are_checked() {
    let folder = Folder::with(&[("a.yarn", &story("-> Left\n-> Right"))]);
    let test = |plan: &str| {
        folder.write("a.testplan", plan);
        folder.run(&["test", "a.yarn"])
    };
    for plan in ["", "# soon\n---\nseed: 1"] {
        test(plan).exits(1).complains(&["checks nothing", "a.testplan:1"]);
    }
    test("option: `Left`\noption: `Right`").succeeds().never_complains();
    test("option: `Left`\noption: `Wrong`").exits(1).complains(&["a.testplan:2", "happened  option: `Left`"]);
    test("option: `Wrong`\n---\noption: `Left`").exits(1).complains(&["a.testplan:1"]);
    test("option: *\noption: *\nselect: 1\noption: `More`\nstop").exits(1).complains(&["a.testplan:4"]);
    test("option: *\noption: *\nselect: 1\nstop\nline: `More`").succeeds().complains(&["never taken", "a.testplan:5"]);
}
