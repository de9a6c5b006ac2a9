//! `explore --game`: verdicts, their reasons and routes, soft locks, and the files that tell of them.

use serde_json::Value;

use crate::support::{Folder, Ran, fair, story};
use crate::town::{IDIOMS, Idiom, score, town};

/// Time is no part of any test.
const GAME: [&str; 3] = ["--game", "--time", "1h"];

const FERRY: &str = "title: Ferry\n---\n<<declare $coins = 2>>\n<<declare $trust = 0>>\n<<declare $night = false>>\n\
    Closed. <<if $night>> #line:dark\n-> Pay <<if $coins >= 4>> #line:pay\n    <<jump Shore>>\n-> Beg <<if $trust > 1>> #line:beg\n    \
    Very well. #line:yes\n-> Leave\n===\n\
    title: Dice\n---\n-> Throw <<if $coins > 0>>\n    <<set $coins -= 1>>\n    <<if dice(6) == 6>>\n        <<set $coins += 3>>\n    <<endif>>\n-> No\n===\n\
    title: Friend\n---\n<<once if has(\"gift\")>>\n    <<set $trust += 1>>\n<<endonce>>\n===\ntitle: Shore\n---\nLand. #line:land\n===\n";

fn explore(name: &str, text: &str, options: &[&str]) -> Ran {
    Folder::with(&[(name, text)]).run(&[&["explore", name], &GAME[..], options].concat())
}

fn report(ran: &Ran) -> Value {
    serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}{}", ran.stdout, ran.stderr))
}

/// Of each line and option in turn: its route or its reason, after the first letter of its verdict.
fn verdicts(name: &str, text: &str, options: &[&str]) -> Vec<String> {
    let found = report(&explore(name, text, &[&["--json"], options].concat()));
    let each = |line: &Value| {
        let words = line.get("route").or(line.get("reason")).unwrap().as_str().unwrap();
        format!("{} {words}", &line["verdict"].as_str().unwrap()[..1])
    };
    found["lines"].as_array().unwrap().iter().map(each).collect()
}

#[test]
fn every_line_and_option_gets_a_route_that_plays_or_a_reason() {
    let folder = Folder::with(&[("a.yarn", FERRY)]);
    for states in ["1", "1000"] {
        let found = report(
            &folder.run(&[&["explore", "a.yarn", "--json", "--max-states", states], &GAME[..]].concat()).succeeds(),
        );
        let line = |id: &str| found["lines"].as_array().unwrap().iter().find(|line| line["id"] == id).unwrap();
        for (id, words) in [("line:dark", "Closed."), ("line:land", "Land.")] {
            let ran = folder.run(&["play", "a.yarn", "--route", line(id)["route"].as_str().unwrap()]);
            assert!(ran.stdout.contains(words), "{}", ran.stderr);
        }
        assert_eq!(line("line:pay")["route"], "@Dice,1,dice=6,@Ferry,1");
        assert_eq!((&line("line:beg")["kind"], &line("line:beg")["line"]), (&"option".into(), &9.into()));
        assert_eq!(line("line:yes")["reason"], "needs `$trust > 1`; `$trust` is only ever 0 or 1 here");
        assert_eq!(found["lines"][4]["id"], Value::Null);
    }
}

#[test]
fn the_report_says_what_it_assumes_and_deny_makes_it_fail() {
    explore("a.yarn", FERRY, &["--deny", "undecided,warnings"]).succeeds().never_prints("Endings").prints_in_order(&[
        "Never reached\n  a.yarn:9 ",
        "a.yarn:10",
        "needs `$trust > 1`",
        "may start `Ferry`, `Dice` or `Friend`",
        "No script writes `$night`",
        "Each call of `has`",
        "6 reached, 2 impossible, 0 undecided",
    ]);
    explore("a.yarn", FERRY, &["--deny", "impossible"])
        .exits(1)
        .complains(&["2 impossible lines", "--deny impossible"]);
    explore("a.yarn", FERRY, &["--set", "$night=false"])
        .prints_in_order(&["needs `$night`; `$night` is only ever false"]);
    explore("a.yarn", FERRY, &["--goal", "Shoer"]).exits(1).complains(&["did you mean `Shore`"]);
    Folder::with(&[("a.yarn", FERRY)]).run(&["explore", "a.yarn", "--time", "soon"]).exits(2).complains(&["10s"]);
}

#[test]
fn a_soft_lock_ends_with_the_step_that_lost_all() {
    let route = "@Dice,1,dice=1,@Dice,1,dice=1";
    explore("a.yarn", FERRY, &["--goal", "Shore"]).exits(1).prints_in_order(&[
        "soft lock",
        "`dice=1`",
        "a.yarn:17",
        route,
    ]);
    assert_eq!(report(&explore("a.yarn", FERRY, &["--goal", "Shore", "--json"]))["soft_locks"][0]["route"], route);
    let with_work = format!("{FERRY}title: Work\n---\n<<set $coins += 1>>\n===\n");
    explore("a.yarn", &with_work, &["--goal", "Shore"]).succeeds().prints_in_order(&["0 soft locks"]);
    // A player who has won can lose nothing.
    explore("a.yarn", FERRY, &["--goal", "Shore", "--route", "@Dice,1,dice=6,@Ferry,1"]).succeeds();
}

#[test]
fn a_soft_lock_is_found_among_many_quests() {
    let goal = "title: Gate\n---\n<<if $kind17>>\n<<jump Won>>\n<<endif>>\n===\ntitle: Won\n---\nWon.\n===\n";
    let found = report(&explore("a.yarn", &(town(Idiom::Texts, 24, 1) + goal), &["--goal", "Won", "--json"]).exits(1));
    let locks = found["soft_locks"].as_array().unwrap();
    assert!(locks.len() == 1 && locks[0]["route"].as_str().unwrap().ends_with("@Quest17,1,@Quest17,2"), "{locks:?}");
}

#[test]
fn a_conversation_that_can_never_end_is_a_warning_unless_the_game_may_end_it() {
    let cell = "<<declare $key = true>>\n-> Leave <<if $key>>\n    <<stop>>\n-> Swallow it <<if $key>>\n    <<set $key = false>>\n-> Wait\n<<jump Start>>";
    let folder = Folder::with(&[("a.yarn", &story(cell))]);
    folder.run(&["explore", "a.yarn"]).succeeds().prints_in_order(&[
        "warning",
        "can never end",
        "a.yarn:6",
        "--choose 2\n",
    ]);
    folder.run(&["explore", "a.yarn", "--deny", "warnings"]).exits(1);
    let trial = "<<declare $won = false>>\n-> Try\n    <<minigame>>\n<<if not $won>>\n<<jump Start>>\n<<endif>>";
    explore("a.yarn", &story(trial), &["--deny", "warnings"]).succeeds();
}

#[test]
fn a_town_in_any_idiom_is_decided_and_the_same_each_time() {
    for idiom in IDIOMS {
        let text = town(idiom, 16, 3);
        let run = || explore("a.yarn", &text, &["--json", "--max-states", "20"]).succeeds().stdout;
        let (first, second) = (run(), run());
        let [all, decided, wrong] = score(&first);
        assert!(all > 100 && decided == all && wrong == 0 && first == second, "{idiom:?}: {all} {decided} {wrong}");
    }
}

#[test]
fn reasons_are_in_the_writers_terms() {
    let reason = |body: &str, test: &str| {
        let text = story(&format!("{body}\n<<if {test}>>\nNever.\n<<endif>>"));
        verdicts("a.yarn", &text, &["--max-states", "1"]).pop().unwrap()
    };
    let moods = "<<enum Mood>>\n<<case Sad>>\n<<case Glad>>\n<<case Mad>>\n<<endenum>>\n<<declare $m = Mood.Sad>>\n-> Smile\n    <<set $m = .Glad>>\n-> No";
    for (body, test, words) in [
        ("<<set $n += 1>>", "$n < 0", "needs `$n < 0`; `$n` is only ever 1 or more here"),
        (moods, "$m == .Mad", "needs `$m == Mood.Mad`; `$m` is only ever Mood.Sad or Mood.Glad here"),
        ("", "dice(6) > 6", "needs `dice(6) > 6`; `dice(6)` is only ever from 1 to 6 here"),
        (
            "<<set $a = dice(2) == 1>>\n<<set $b = not $a>>",
            "$a and $b",
            "needs `$a and $b`; when `$a`, `$b` is always false",
        ),
        // Ten tenths are not 1 in 32 bits.
        ("<<if $f < 2>>\n<<set $f += 0.1>>\n<<endif>>", "$f == 1", "needs `$f == 1`"),
    ] {
        let found = reason(body, test);
        assert!(found.starts_with(&format!("i {words}")), "{found}");
    }
}

#[test]
fn open_numbers_and_texts_take_the_values_that_matter() {
    let body = "Rich. <<if gold() + 5 == 912>>\nAyla. <<if $name == \"Ayla\">>\nOther. <<if $name != \"Ayla\" and $name != \"\">>\n\
                Lucky. <<if random() > 0.999>>\n<<set $roll = dice(1000)>>\nBoth. <<if $roll > 700 and $roll < 600>>";
    let found = verdicts("a.yarn", &story(body), &["--max-states", "1"]);
    assert!(
        found[0].ends_with("gold=907") && found[1].contains("$name=\"Ayla\"") && found[2].contains("$name=\"A\""),
        "{found:?}"
    );
    assert!(found[3].contains("random=0.999") && found[4].starts_with("i "), "{found:?}");
}

#[test]
fn a_failure_that_rests_on_a_made_up_value_is_only_a_warning() {
    explore("a.yarn", &story("{10 % count()}"), &[]).succeeds().prints_in_order(&[
        "warning: division by zero",
        "host file",
        "count=0",
    ]);
    let deep = story("<<set $n += 1>>\n{10 % (300 - $n)}");
    explore("a.yarn", &deep, &["--max-states", "5"])
        .exits(1)
        .prints_in_order(&["error: division by zero", "1 failure"]);
}

#[test]
fn classic_yarn_and_npc_scripts_are_decided_too() {
    let classic = story(
        "<<if $n < 2>>\n<<set $n += 1>>\n<<endif>>\n<<if $n == 2>>\n-> Two\n<<endif>>\n<<if $n == 3>>\n-> Three\n<<endif>>\n-> Bye",
    );
    let three = "i needs `$n == 3`; `$n` is only ever 1 or 2 here";
    assert_eq!(verdicts("a.yarn.txt", &classic, &["--max-states", "1"]), ["r @Start,1,@Start,1", three, "r @Start,1"]);
    let npc = "main() {\nsay(\"<Buy> <Sell>\");\nswitch (wait(0)) {\n2: if (level() > 9 && rank == 4) say(\"Sold.\");\n3: say(\"Never.\");\n}\n}";
    let found = verdicts("a.npc", npc, &["--max-states", "1"]);
    assert_eq!(found[..4], ["r ", "r 1", "r 2", "r $rank=4,2,level=10"]);
    assert!(found[4].starts_with("i "), "{found:?}");
}

#[test]
fn a_host_file_makes_it_sharper() {
    let folder = Folder::fair();
    let run = |arguments: &[&str]| folder.run(&[&["explore"], arguments, &GAME[..]].concat());
    run(&fair(&["--max-states", "1"])).prints_in_order(&["0 impossible, 0 undecided"]);
    folder.edit("lanes.yarn", "<<give flour>>", "<<wave>>");
    run(&fair(&["--max-states", "1"])).prints_in_order(&["Never reached", "`basket(\"flour\")` is only ever 0"]);
    run(&["fair.yarnproject"]).prints_in_order(&["0 impossible, 0 undecided"]);
}

#[test]
fn what_cannot_be_proved_is_undecided() {
    let body = "<<set $a += 1>>\n<<set $b += 1>>\nApart. <<if $a * $a < $b>>";
    let ran = Folder::with(&[("a.yarn", &story(body))]).run(&[
        "explore",
        "a.yarn",
        "--game",
        "--time",
        "1",
        "--deny",
        "undecided",
    ]);
    ran.exits(1).prints_in_order(&["0 impossible, 1 undecided"]);
}

#[test]
fn reach_goes_through_other_conversations_and_says_why_it_cannot() {
    let folder = Folder::with(&[("a.yarn", FERRY)]);
    let ran = folder.debug(&["a.yarn"], &["reach line:land", "why $coins"]).succeeds();
    ran.prints_in_order(&["by the route 3,@Dice,1,dice=6,@Ferry,1", "Land.", "$coins is 4"]);
    folder
        .debug(&["a.yarn"], &["reach line:yes"])
        .exits(1)
        .complains(&["no choices lead there: needs `$trust > 1`", "0 or 1"]);
}

#[test]
fn every_function_and_branch_of_a_tracefile_stands_on_a_counted_line() {
    let group = "title: Start\nwhen: once\n---\n-> Hi\n===\ntitle: Start\nwhen: always\n---\n===\n";
    for (name, text) in
        [("a.yarn", group), ("a.yarn.txt", &story("-> Hi\n-> Ho")), ("a.npc", "main() { say(\"<Hi>\"); wait(0); }")]
    {
        let folder = Folder::with(&[(name, text)]);
        folder.run(&["explore", name, "--game", "--lcov", "a.info"]).succeeds();
        let written = folder.text("a.info");
        let places = written
            .lines()
            .filter_map(|line| line.strip_prefix("FN:").or(line.strip_prefix("BRDA:"))?.split(',').next());
        assert!(
            places.clone().count() > 0 && places.clone().all(|line| written.contains(&format!("\nDA:{line},"))),
            "{written}"
        );
    }
}

#[test]
fn a_line_whose_option_is_never_chosen_has_another_branch_that_is_taken() {
    let folder = Folder::with(&[("a.yarn", &story("-> No <<if false>>\n-> Yes"))]);
    folder.run(&["explore", "a.yarn", "--lcov", "a.info"]).succeeds();
    assert!(folder.text("a.info").contains("BRDA:3,0,0,0\nBRDA:3,0,1,1\nBRDA:4,0,0,1\n"));
}

#[test]
fn the_page_keeps_text_as_text_and_replaces_only_its_own_kind() {
    let folder =
        Folder::with(&[("a.yarn", &story("Say </script><img src=x onerror=alert(1)>")), ("mine.html", "<p>Mine</p>")]);
    for _ in 0..2 {
        folder.run(&["explore", "a.yarn", "--game", "--time=5s", "--seed", "3", "--html", "a.html"]).succeeds();
    }
    let page = folder.text("a.html");
    assert!(
        !page.contains("<img") && page.contains("&lt;img") && page.contains("scriptdbg play a.yarn --seed 3"),
        "{page}"
    );
    folder.run(&["explore", "a.yarn", "--html", "mine.html"]).exits(2).complains(&["--force"]);
}

#[test]
fn what_no_route_can_decide_is_never_called_impossible() {
    let game = "title: Start\n---\n<<declare $won = false>>\n<<set $n += 1>>\n<<lever{$n}>>\n===\ntitle: Den\n---\nWon. <<if $won or $n < 9>>\n===\n";
    for host in [
        "[game]\nwhen = { Den = 'random() < 0.01' }",
        "[functions.is_night]\ntype = 'bool'\n[game]\nwhen = { Den = 'is_night()' }",
        "[commands.lever900]\ndo = '$won = true'\n[game]\nwhen = { Den = '$won' }",
    ] {
        let folder = Folder::with(&[("a.yarn", game), ("h.toml", &format!("version = 2\n{host}"))]);
        let arguments = ["explore", "a.yarn", "--host", "h.toml", "--goal", "Den", "--max-states", "50"];
        folder.run(&[&arguments[..], &GAME].concat()).succeeds().prints_in_order(&["0 impossible", "0 soft locks"]);
    }
}

#[test]
fn a_start_cannot_wait_for_visits_that_are_not_counted() {
    let folder =
        Folder::with(&[("a.yarn", FERRY), ("h.toml", "version = 2\n[game]\nwhen = { Ferry = 'visited(\"Dice\")' }")]);
    folder.run(&["explore", "a.yarn", "--host", "h.toml"]).exits(1).complains(&["h.toml:3", "tracking: always"]);
}

#[test]
fn a_group_is_won_only_by_one_of_its_members() {
    let game = "title: Start\n---\n<<set $n = 1>>\n<<jump Win>>\n===\ntitle: Win\nwhen: $n == 2\n---\nWon.\n===\n";
    explore("a.yarn", game, &["--goal", "Win"]).exits(1).prints_in_order(&["from the very start"]);
}

#[test]
fn an_open_variable_of_classic_yarn_has_one_value_at_a_time() {
    let tests = ["$c > 5 and $c < 3", "$d == \"a\" and $d == \"b\"", "$b and !$b"];
    let body = tests.map(|test| format!("<<if {test}>>\nNever.\n<<endif>>\n")).concat();
    let links = "<<if $b>>\n[[A|Start]]\n<<else>>\n[[B|Start]]\n<<endif>>\nNever.";
    explore("a.yarn.txt", &story(&(body + links)), &["--max-states", "1"])
        .prints_in_order(&["2 reached, 4 impossible"]);
}

#[test]
fn a_reason_holds_for_every_caller_of_a_node() {
    let game = "title: Start\n---\n<<detour Inn>>\n<<set $n = 1>>\n<<detour Inn>>\n===\ntitle: Inn\n---\nNever. <<if $n == 2>>\n===\n";
    assert_eq!(verdicts("a.yarn", game, &[]), ["i needs `$n == 2`, which never holds here"]);
}
