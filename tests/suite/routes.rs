//! Conversations, routes and `--set`.

use crate::support::{Folder, Ran, fair, story};

const ROUTE: &str = "@Goat,@Orchard,1,dice=6,@Goat,pick=2,$pennies=7,@Miller,weather=rain,1";

fn play(folder: &Folder, more: &[&str]) -> Ran {
    folder.run(&[&["play"], &fair(more)[..]].concat())
}

/// What the script showed, without the debugger's own lines.
fn transcript(ran: Ran) -> String {
    let ours = ["Paused at", "The conversation ended", "`start NODE`", "   ", "Saved ", "Back at"];
    let stdout = ran.succeeds().stdout;
    stdout
        .lines()
        .filter(|line| !ours.iter().any(|start| line.starts_with(start)))
        .map(|line| format!("{line}\n"))
        .collect()
}

/// The options that `info route` printed.
fn printed_route(ran: &Ran) -> Vec<String> {
    let line = ran.stdout.lines().rfind(|line| line.starts_with("--")).unwrap();
    let (head, route) = line.split_once("--route ").unwrap();
    head.split_whitespace().chain(["--route", route.trim_matches('\'')]).map(String::from).collect()
}

#[test]
fn one_route_gives_one_transcript_in_play_in_run_and_from_a_session() {
    let folder = Folder::fair();
    let played =
        play(&folder, &["--route", ROUTE]).succeeds().prints_in_order(&["Four apples", "the hedge", "paste"]).stdout;
    assert_eq!(transcript(folder.debug(&fair(&["--route", ROUTE]), &["continue", "save s.json"])), played);
    assert_eq!(transcript(folder.debug(&["--replay", "s.json"], &[])), played);
    assert_eq!(transcript(folder.debug(&["--replay", "s.json"], &["goto start", "continue"])), played.repeat(2));
}

#[test]
fn stepping_follows_a_route_as_running_does() {
    let folder = Folder::fair();
    let played = play(&folder, &["--route", ROUTE]).stdout;
    for motion in ["step 1000", "next 1000"] {
        assert_eq!(transcript(folder.debug(&fair(&["--route", ROUTE]), &[motion])), played, "{motion}");
    }
}

#[test]
fn a_session_that_was_saved_half_way_keeps_the_rest_of_its_route() {
    let folder = Folder::fair();
    folder.debug(&fair(&["--route", ROUTE]), &["break lanes.yarn:11", "continue", "delete", "save s.json"]).succeeds();
    folder.debug(&["--replay", "s.json"], &["continue"]).succeeds().prints_in_order(&[
        "lanes.yarn:11",
        "Four",
        "hedge",
        "paste",
    ]);
}

#[test]
fn a_session_keeps_its_draws_and_picks_when_the_story_is_edited() {
    let folder = Folder::fair();
    folder.debug(&fair(&["--route", ROUTE]), &["continue", "save s.json"]).succeeds();
    folder.edit("lanes.yarn", "=> The goat chews", "=> The goat sleeps.\n=> The goat chews");
    folder.edit("lanes.yarn", "    <<set $shaken = true>>", "    Leaves fall.\n    <<set $shaken = true>>");
    let ran = folder.debug(&["--replay", "s.json"], &["print $pennies"]).succeeds();
    ran.prints_in_order(&["Leaves fall.", "Four apples", "the hedge", "paste", "another build", "\n5\n"])
        .never_prints("early");
}

#[test]
fn a_session_cuts_no_conversation_off_that_has_grown_a_menu() {
    let folder = Folder::fair();
    folder.debug(&fair(&["--route", "@Goat,@Kitchen"]), &["continue", "save s.json"]).succeeds();
    folder.edit("lanes.yarn", "<<take apple>>", "-> Shoo");
    folder
        .debug(&["--replay", "s.json"], &[])
        .prints_in_order(&["Stopped early", "no longer ends"])
        .never_prints("Gran");
}

#[test]
fn a_route_changes_no_draw_but_the_one_that_it_names() {
    let folder = Folder::with(&[("a.yarn", &story("{dice(1000)}\n{dice(1000)} {random()}"))]);
    let free = folder.run(&["play", "a.yarn"]).stdout;
    folder
        .run(&["play", "a.yarn", "--route", "dice=1"])
        .succeeds()
        .prints(&format!("1\n{}\n", free.lines().nth(1).unwrap()));
}

#[test]
fn a_step_that_does_not_fit_is_named_with_what_the_story_wanted() {
    let folder = Folder::fair();
    for (route, words) in [
        ("@Miller,@Goat", &["step 2", "`@Goat`", "a menu wants a choice", "lanes.yarn:41", "Buy a bag"][..]),
        ("@Miller,3", &["step 2", "2 options"]),
        ("@Kitchen,1", &["step 2", "unavailable"]),
        ("@Goat,1", &["step 2", "has ended", "@Orchard"]),
        ("@Goat,@Gaot", &["step 2", "did you mean `Goat`"]),
        ("@Gaot", &["step 1", "did you mean `Goat`"]),
        ("@Judge", &["step 1", "only while `$fair_open`"]),
        ("@Orchard,1,dice=7", &["step 3", "1 to 6", "lanes.yarn:11"]),
        ("@Orchard,1,dice=2.5", &["step 3", "steps of 1"]),
        ("@Orchard,1,dcie=6", &["step 3", "did you mean `dice`"]),
        ("@Miller,weather=3", &["step 2", "cannot answer `weather`"]),
        ("@Kitchen,carrying(\"pie\")=1", &["step 2", "is a function", "`carrying=VALUE`"]),
        ("@Goat,pick=2", &["step 2", "none did"]),
        ("@Goat,@Goat,pick=3", &["step 3", "2 candidates", "the hedge"]),
        ("@Goat,$penies=1", &["step 2", "did you mean `$pennies`"]),
        ("@Goat,pennies=1", &["step 2", "write `$pennies=`"]),
        ("$pennies=many,@Goat", &["step 1", "not of type number"]),
    ] {
        play(&folder, &["--route", route]).exits(1).complains(words);
        folder.run(&[&["explore"], &fair(&["--route", route])[..]].concat()).exits(1).complains(&words[..2]);
        let ran = folder.debug(&fair(&["--route", route]), &["continue"]).exits(1);
        assert!((ran.stdout + &ran.stderr).contains(words[1]), "{route}");
    }
    play(&folder, &["--route", "@Goat,=true"]).exits(2).complains(&["step 2", "single quotes"]);
    play(&folder, &["--route", "@Goat,Miller"]).exits(2).complains(&["step 2", "`Miller`", "@Node"]);
}

#[test]
fn an_answer_by_hand_lets_a_route_go_on_and_another_choice_leaves_it() {
    let folder = Folder::fair();
    let ran = folder.debug(&["fair.yarnproject", "--route", "@Miller,1,@Goat"], &["continue", "answer \"sun\""]);
    ran.prints_in_order(&["step 2", "weather=", "<<give flour>>", "whole head"]);
    let commands = ["continue", "goto start", "catch options", "continue", "choose 2", "continue"];
    let ran = folder.debug(&fair(&["--route", "@Miller,1,@Goat"]), &commands).succeeds();
    assert_eq!(ran.stdout.matches("whole head").count(), 1, "{}", ran.stdout);
    let ran = folder.debug(&fair(&["--route", "@Orchard,1,dice=9"]), &["continue", "forget", "continue"]);
    ran.prints_in_order(&["`forget` drops", "apples thump"]);
}

#[test]
fn a_write_at_a_menu_shows_it_once_and_choose_goes_on_after_a_route() {
    let folder = Folder::fair();
    let ran = play(&folder, &["--route", "@Miller,$pennies=9", "--choose", "1,1,1"]).succeeds();
    assert_eq!(ran.stdout.matches("[1] Buy").count(), 1);
    play(&folder, &["--start", "Goat", "--route", "@Kitchen,2"]).succeeds().prints_in_order(&["whole head", "Gran"]);
}

#[test]
fn going_back_crosses_a_start_and_undo_takes_it_back() {
    let folder = Folder::fair();
    let commands = ["continue", "start Kitchen", "reverse-step", "step", "undo", "info route", "redo", "continue"];
    let ran = folder.debug(&fair(&["--start", "Goat"]), &commands).succeeds();
    let parts =
        ["begins another conversation: Orchard, Goat, Miller, Kitchen.", "village.yarn:3", "Back at lanes.yarn:25"];
    ran.prints_in_order(&parts).prints_in_order(&[
        "Back at",
        "Now at village.yarn:3",
        "Took back starting Kitchen",
        "'@Goat'",
        "Gran",
    ]);
}

#[test]
fn a_conversation_pauses_before_its_group_picks_and_starts_with_no_detour_waiting() {
    let folder = Folder::fair();
    let ran = folder.debug(&fair(&[]), &["start Goat", "set $once_Goat_1 = true", "continue"]).succeeds();
    ran.prints_in_order(&["The goat"]).never_prints("whole head");
    let text = "title: A\n---\n<<detour B>>\nBack\n===\ntitle: B\n---\n-> Wait\n===\ntitle: C\n---\nEnd\n===\n";
    let ran =
        Folder::with(&[("a.yarn", text)]).debug(&["a.yarn"], &["continue", "start C", "options", "continue", "start"]);
    ran.succeeds()
        .prints_in_order(&["is empty", "End\n", ": A, C.", "A  a.yarn:3\nC  a.yarn:12\n"])
        .never_prints("Back\n");
}

#[test]
fn breakpoints_and_watchpoints_see_what_a_route_starts_and_writes() {
    let commands = [
        "break village.yarn:3",
        "watch $pennies",
        "continue",
        "why $pennies",
        "delete 1",
        "continue",
        "reverse-continue",
    ];
    let ran = Folder::fair().debug(&fair(&["--route", "@Goat,$pennies=5,@Kitchen"]), &commands).succeeds();
    ran.prints_in_order(&[
        "was set by the game",
        "new: 5",
        "Breakpoint 1, at village.yarn:3",
        "by the game",
        "about to be set by the game",
    ]);
}

#[test]
fn the_printed_route_plays_the_same_whatever_the_seed() {
    let folder = Folder::fair();
    let commands = [
        "start Orchard",
        "continue",
        "choose 1",
        "set basket(\"a, b\") = 2",
        "start Goat",
        "set $once_Goat_1 = true",
        "continue",
    ];
    let commands = [&commands[..], &["start Goat", "continue", "info route"]].concat();
    for seed in ["1", "2", "3", "4"] {
        let ran = folder
            .debug(&fair(&["--seed", seed, "--set", "$pennies=4"]), &commands)
            .succeeds()
            .never_prints("cannot hold");
        let options = printed_route(&ran);
        assert!(options[1].starts_with("$pennies=4,@Orchard,1,dice="), "{options:?}");
        let played = play(&folder, &options.iter().map(String::as_str).collect::<Vec<_>>()).succeeds().stdout;
        ran.prints_in_order(&played.lines().collect::<Vec<_>>());
    }
}

#[test]
fn the_printed_route_names_what_it_cannot_hold() {
    let folder = Folder::fair();
    let ran = folder
        .debug(&fair(&["--start", "Miller"]), &["step", "set $pennies = 9", "continue", "start Goat", "info route"]);
    ran.succeeds().prints_in_order(&["cannot hold your edit", "cannot hold the conversation that was cut off"]);
    let ran = folder.debug(&fair(&["--start", "Judge"]), &["continue", "start Goat", "info route"]);
    ran.succeeds().prints_in_order(&["--start Judge --route '@Goat'\n"]);
    folder.debug(&fair(&["--saliency", "first"]), &["info route"]).prints_in_order(&["--saliency first --route"]);
    let many =
        Folder::with(&[("a.yarn", &story("<<set $n += dice(6)>>\n<<if $n < 9000>>\n<<jump Start>>\n<<endif>>"))]);
    many.debug(&["a.yarn", "--seed", "5"], &["continue", "info route"])
        .prints_in_order(&["--seed 5 --route '@Start'\n"]);
}

#[test]
fn a_plan_records_starts_draws_picks_answers_and_writes() {
    let folder = Folder::fair();
    let route = format!("basket(\"pie\")=-1.5,{ROUTE}");
    let ran = folder.debug(&fair(&["--route", &route]), &["continue", "save fair.testplan"]).succeeds();
    ran.prints_in_order(&["only scriptdbg reads"]);
    let plan = String::from_utf8(folder.read("fair.testplan")).unwrap();
    let steps = [
        "set: basket(\"pie\") = -1.5\n",
        "stop\n---\nnode: Orchard\n",
        "answer: dice = 6\n",
        "pick: 2\n",
        "set: $pennies = 7\n",
    ];
    assert!(steps.iter().chain(&["answer: weather = \"rain\"\n"]).all(|step| plan.contains(step)), "{plan}");
    let test = || folder.run(&[&["test"], &fair(&[])[..]].concat());
    test().succeeds();
    folder.edit("lanes.yarn", "dice(6) == 6", "true");
    test().exits(1).complains(&["expected  answer: dice = 6", "happened  line: `Four apples"]);
}

#[test]
fn explore_searches_from_the_end_of_a_route_and_tries_each_open_answer() {
    let folder = Folder::fair();
    folder.edit("lanes.yarn", "    <<give flour>>", "    <<call assert(weather() == \"sun\")>>");
    folder.edit("game.ysls.json", "\"functions\": [", "\"functions\": [{ \"yarnName\": \"assert\" },");
    let route = "--route '@Goat,@Miller,weather=\"sun\",1,weather=\"rain\"'";
    let ran = folder.run(&[&["explore"], &fair(&["--route", "@Goat,@Miller"])[..]].concat());
    ran.exits(1)
        .prints_in_order(&[&format!("To get there: {route}\n")])
        .never_prints("paste")
        .never_prints("whole head in your basket.  ");
    play(&folder, &["--route", &route[9..route.len() - 1]]).exits(1).complains(&["assertion failed"]);
    let ran = folder.debug(&fair(&["--start", "Miller"]), &["reach lanes.yarn:38"]).succeeds();
    ran.prints_in_order(&["by the route weather=\"rain\"", "lanes.yarn:38"]);
}

#[test]
fn set_takes_what_the_prompt_takes_and_refuses_a_slip() {
    let body = "<<enum Mood>>\n<<case Sad>>\n<<case Glad>>\n<<endenum>>\n<<enum Tune>>\n<<case Glad>>\n<<endenum>>\n<<declare $mood = Mood.Sad>>\n<<declare $name = \"\">>\n<<declare $n = 1>>\n<<declare $big = $n > 1>>";
    let folder = Folder::with(&[(
        "a.yarn",
        &story(&format!("{body}\n{{$mood == Mood.Glad}} {{$name}} {{$n}} {{visited_count(\"Start\")}}")),
    )]);
    let with = |sets: &[&str]| {
        folder
            .run(&["play", "a.yarn"].into_iter().chain(sets.iter().flat_map(|set| ["--set", set])).collect::<Vec<_>>())
    };
    with(&["$mood=Mood.Glad", "name=Ayla Jr", "$n += 2", "visited_count(\"Start\")=4"])
        .succeeds()
        .prints("True Ayla Jr 3 4\n");
    with(&["$mood = .Glad", "$name=\"a=b\"", "$n=2*3"]).succeeds().prints("True a=b 6 0\n");
    with(&["$mood=Glad"]).succeeds().prints("True  1 0\n");
    with(&["$mood=7"]).exits(1).complains(&["takes a case of Mood", "Mood.Sad, Mood.Glad"]);
    with(&["$nmae=1"]).exits(1).complains(&["--set $nmae=1", "did you mean `$name`"]);
    with(&["$n=true"]).exits(1).complains(&["not of type number"]);
    with(&["$big=true"]).exits(1).complains(&["smart variable"]);
    with(&["=9"]).exits(1).complains(&["single quotes"]);
    folder
        .debug(&["a.yarn", "--set", "$n=5"], &["why $n", "restart", "$n", "save s.json"])
        .prints_in_order(&["from --set", "\n5\n"]);
    folder.debug(&["--replay", "s.json"], &["$n"]).succeeds().prints_in_order(&["\n5\n"]);
    folder.debug(&["--replay", "s.json", "--set", "$n=6"], &[]).exits(2).complains(&["--set contradicts"]);
}

#[test]
fn routes_and_set_work_in_every_language() {
    for (file, text, route, printed) in [
        ("a.yarn.txt", &*story("{$gold} {roll()}"), "$gold=7,roll=4", "7 4\n"),
        ("a.pinion", "declare(int, $gold)\nLog($gold + RandomRange(0, 9))", "$gold=7,RandomRange=4", "11\n"),
        ("a.npc", "void main() { int x = roll(); say(\"%d\", x); }", "ROLL=4", "4\n"),
        ("a.gcs", "global int gold = 1\nmain { print(gold + random(9)) }", "$gold=7,random=4", "11\n"),
        ("a.cs", "$a = getRandom(0, 9); echo($gold + $a + $o.roll());", "$gold=7,getrandom=4,roll=1", "12\n"),
    ] {
        let folder = Folder::with(&[(file, text)]);
        folder.run(&["play", file, "--route", route]).succeeds().prints(printed);
        folder
            .debug(&[file, "--route", route], &["continue", "goto start", "continue"])
            .succeeds()
            .prints_in_order(&[printed, printed]);
    }
}

#[test]
fn set_is_never_lost_to_an_entity_scripts_first_values() {
    let folder = Folder::with(&[(
        "a.gcs",
        "global int g = 1\nglobal int h\nglobal array int a = [1, 2]\nmain { print(h); print(a) }",
    )]);
    for set in ["a[1]=9", "g+=4", "h=g+4"] {
        folder.run(&["play", "a.gcs", "--set", set]).exits(1).complains(&["only as the script runs"]);
    }
    let sets = ["--set", "a=[3,4]", "--set", "a[1]=9", "--set", "g=2", "--set", "h=g+4"];
    folder.run(&[&["play", "a.gcs"], &sets[..]].concat()).succeeds().prints("6\n[3, 9]\n");
    folder.debug(&["a.gcs"], &["set g = 50", "continue", "info route"]).prints_in_order(&["cannot hold your edit"]);
}

#[test]
fn input_at_the_prompt_is_no_node_to_start() {
    let ran =
        Folder::with(&[("a.yarn.txt", &story("Hello"))]).debug(&["a.yarn.txt"], &["print 1", "continue", "start"]);
    ran.succeeds().prints_in_order(&["conversation: Start.\n"]).never_prints("(prompt)");
}

#[test]
fn reverse_finish_goes_back_to_the_start_of_this_conversation() {
    let ran = Folder::fair().debug(&fair(&["--route", "@Goat,@Kitchen"]), &["continue", "reverse-finish"]);
    ran.succeeds().prints_in_order(&["Menu at", "Back at village.yarn:3 in Kitchen"]);
}

#[test]
fn a_stray_bracket_in_one_step_does_not_swallow_the_next() {
    let folder = Folder::fair();
    play(&folder, &["--route", "@Miller,weather=:(,2"]).exits(2).complains(&["step 2: a bracket is never closed"]);
}
