//! The questions about a run, as they are answered at the prompt.

use crate::support::{Folder, Ran, story};

/// Runs to the first stop, and asks. No answer may be wider than a terminal.
fn ask(file: &str, text: &str, options: &[&str], questions: &[&str]) -> Ran {
    let ran = Folder::with(&[(file, text)]).debug(&[&[file], options].concat(), &[&["continue"], questions].concat());
    assert!(ran.stdout.lines().all(|line| line.chars().count() <= 80), "too wide:\n{}", ran.stdout);
    ran
}

fn yarn(body: &str, options: &[&str], questions: &[&str]) -> Ran {
    ask("a.yarn", &story(body), options, questions).succeeds()
}

#[test]
fn a_condition_is_explained_with_the_draws_and_answers_that_it_had() {
    let body = "<<if dice(6) > 3 and luck() > 5 and dice(6) > 3>>\nLucky.\n<<endif>>";
    yarn(body, &["--route", "dice=5,luck=9,dice=1"], &["whynot 4"]).prints_in_order(&[
        "    dice(6) > 3  true, as dice(6) is 5",
        "    luck() > 5   true, as luck() is 9",
        "  ▶ dice(6) > 3  false, as dice(6) is 1",
    ]);
    let seeded = "<<if dice(1000) + 0 < 0 or dice(1000) < 0>>\nNever.\n<<endif>>";
    let shown = yarn("{dice(1000)} {dice(1000)}!", &[], &[]).stdout;
    let (first, second) =
        shown.lines().find_map(|line| line.strip_suffix('!')?.split_once(' ').filter(|_| !line.contains('{'))).unwrap();
    yarn(seeded, &[], &["whynot 4"])
        .prints_in_order(&[&format!("+ 0 is {first}\n"), &format!("dice(1000) is {second}\n")]);
}

#[test]
fn a_test_that_changes_something_is_explained_as_it_ran() {
    let script = "function bump() { return $n++; }\nif (bump() > 0 && bump() > 5)\n   echo(1);\n";
    let ran = ask("a.cs", script, &[], &["whynot 3", "print $n"]).succeeds();
    ran.prints_in_order(&["bump() > 0  true, as bump() is 1", "▶ bump() > 5  false, as bump() is 2", "\n2\n"]);
}

#[test]
fn parts_that_would_not_give_the_outcome_are_not_shown() {
    // With the quirk this is `((1 + $a) * 3) == 3`, which the prompt would read otherwise.
    let body = story("<<if 1 + $a * 3 == 3>>\nYes.\n<<else>>\nNo.\n<<endif>>");
    let ran = ask("a.yarn.txt", &body, &["--quirk", "flat-precedence"], &["whynot 6"]).succeeds();
    ran.prints_in_order(&["Yes.", "turned away at a.yarn.txt:3", "read   $a"]).never_prints("▶");
}

#[test]
fn a_smart_variable_and_a_once_are_opened() {
    let body = "<<declare $gold = 2>>\n<<declare $met = true>>\n<<declare $rich = $gold > 5 and $met>>\n\
        -> Buy <<if $rich>>\n-> Ask <<once>>\n    <<jump Start>>\n-> Go";
    yarn(body, &["--choose", "2"], &["whynot option 1", "whynot option 2", "whynot option 3", "why $rich"]).prints_in_order(&[
        "▶ $rich        false\n  ▶   $gold > 5  false, as $gold is 2\n      $met       true\n$gold was 2, its first value",
        "No script sets it",
        "▶ once  false\n$once_Start_1 was true, written at a.yarn:7",
        "Option 3 is available.",
        "$rich is false\n  ▶ $gold > 5",
    ]);
}

#[test]
fn a_value_that_came_too_late_is_told_of() {
    let body = "<<declare $key = false>>\nIt opens. <<if $key>>\n<<set $key = true>>";
    let ran = yarn(body, &[], &["whynot 4", "hits 4"]);
    ran.prints_in_order(&["a.yarn:4 has not run", "$key became true later, at a.yarn:5", "It has not run;"]);
}

#[test]
fn whynot_follows_jumps_and_says_what_leads_there() {
    let nodes = "title: Start\n---\n-> Stay\n-> Go\n    <<jump Hall>>\n===\ntitle: Hall\n---\nIn.\n===\n\
        title: Attic\n---\n<<jump Roof>>\nLost.\n===\ntitle: Roof\n---\nUp.\n===\n";
    ask("a.yarn", nodes, &["--choose", "1"], &["whynot Hall", "whynot 18", "whynot 14", "whynot Attic"])
        .prints_in_order(&[
            "A way to Hall is through a.yarn:5",
            "The player chose \"Stay\" instead",
            "never came near Roof",
            "a.yarn:13, in Attic",
            "Nothing leads there",
            "Attic was never entered",
        ]);
    ask("a.yarn", nodes, &[], &["whynot Hall"]).prints_in_order(&["The menu is still waiting"]);
    let ran = ask("a.yarn", nodes, &["--choose", "2"], &["why 9"]);
    ran.prints_in_order(&["Hall was jumped to from a.yarn:5", "The player chose \"Go\"", "Start was started"]);
}

#[test]
fn whynot_tells_a_run_that_failed_from_one_that_is_on_its_way() {
    let script = "void risky(int n) {\n print(1 / n)\n}\nmain {\n risky(1)\n risky(0)\n print(2)\n}\n";
    ask("a.gcs", script, &[], &["whynot 7"]).prints_in_order(&["has not come to it yet"]);
    let nodes = "title: Start\n---\n<<detour Out>>\nBack.\n===\ntitle: Out\n---\n<<stop>>\n===\n";
    ask("a.yarn", nodes, &[], &["whynot 4"]).prints_in_order(&["got no further than a.yarn:3"]);
}

#[test]
fn a_loop_that_never_went_round_and_a_switch_are_explained() {
    let script = "$n = 0;\nwhile ($n > 0)\n   $n--;\nswitch ($n) {\n   case 1: echo(1);\n   default: echo(2);\n}\n";
    let ran = ask("a.cs", script, &[], &["whynot 3", "whynot 5"]).succeeds();
    ran.prints_in_order(&["▶ $n > 0  false", "turned away at a.cs:4", "read   $n = 0"]);
    // The test of a later case is no part of the statement before it.
    let cases = "function f(%n) {\nswitch (%n) {\ncase 1:\nreturn %n ? 1 : 2;\ncase 2:\nreturn 2;\n}\n}\nf(3);\n";
    ask("a.cs", cases, &[], &["whynot 6"])
        .prints_in_order(&["turned away at a.cs:2", "read   %n = 3"])
        .never_prints("a.cs:4");
    let texts = "switch$ (\"c\" @ $t) {\ncase \"a\": echo(1);\ncase \"b\": echo(2);\ncase \"c\": echo(3);\n}\n";
    let ran = ask("a.cs", texts, &[], &["why 4"]).prints_in_order(&["test at a.cs:1", "read   $t"]);
    assert_eq!(ran.stdout.matches("let through").count(), 1, "{}", ran.stdout);
    let each = "global int b\nmain {\nforeach (int each in [1, 2]) {\nprint(1)\nb += each\n}\n}\n";
    ask("a.gcs", each, &[], &["why 4"]).prints_in_order(&["test at a.gcs:3"]).never_prints("b += each");
    let npc = "main() {\nsay(\"<Left> <Right>\");\nswitch (wait(0)) {\n1: say(\"L\"); break;\n2: say(\"R\");\n}\n}\n";
    ask("a.npc", npc, &["--choose", "1"], &["whynot 5"]).prints_in_order(&["a.npc:3", "the player's choice, \"Left\""]);
}

#[test]
fn origin_goes_through_elements_and_fields_but_not_their_indexes() {
    let script = "script box { int load }\nglobal int out\nmain {\nint seed = 4\nint at = 1\n\
        array int row = [7, seed + 1]\nbox it = spawn(box)\nit.load = row[at]\nout = it.load + random(1)\n}\n";
    let ran = ask("a.gcs", script, &[], &["origin out"]).succeeds();
    ran.prints_in_order(&[
        "out = 5",
        "the draw random(1)",
        "it.load = 5",
        "a.gcs:8",
        "row[1] = 5",
        "a.gcs:6",
        "seed = 4",
    ])
    .never_prints("at = 1");
    let torque = "function Pet::feed(%this, %food) { %this.food[%food] = %food * 2; }\n$meal = 3;\n\
        $pet = new ScriptObject() { class = Pet; };\n$pet.feed($meal);\n$out = $pet.food[3];\n";
    ask("a.cs", torque, &[], &["origin $out"])
        .prints_in_order(&["a.cs:5", "food3 = 6", "%food = 3", "$meal = 3"])
        .never_prints("a.cs:3");
}

#[test]
fn origin_folds_a_long_loop_and_finds_what_came_before_it() {
    let script = "global int sum\nmain {\nsum = 100\nfor (int i = 0; i < 5000; i++)\n sum += 2\n}\n";
    let ran = ask("a.gcs", script, &[], &["origin sum"]).succeeds();
    ran.prints_in_order(&["sum = 10100 (many rounds)  a.gcs:5", "\nsum = 100 ", "a.gcs:3"]);
}

#[test]
fn origin_ends_at_choices_answers_and_edits() {
    let npc = "main() {\nsay(\"<One> <Two>\");\nn = wait(0) * price();\n}\n";
    let ran = ask("a.npc", npc, &["--route", "2,price=7"], &["origin n", "n = n + 1", "origin n"]).succeeds();
    ran.prints_in_order(&[
        "n = 14",
        "2, the player's choice",
        "7, the game's answer to price()",
        "n = 15",
        "set by you",
    ]);
}

#[test]
fn when_sees_locals_objects_that_come_and_go_and_the_clock() {
    let script = "function tick() { $o = new ScriptObject(Den) { hp = 1; };\n$o.hp = -1;\n$o.delete(); }\nschedule(50, 0, tick);\n";
    let ran = ask("a.cs", script, &[], &["when Den.hp < 0", "when isObject(Den)", "when getSimTime() > 20"]).succeeds();
    ran.prints_in_order(&["  a.cs:2  $o.hp = -1;", "  a.cs:1  function tick", "time "]).never_prints("never");
    let locals = "void count() {\nint n = 0\nwhile (n < 300)\n n += 1\nprint(1 / (n - 300))\n}\nmain {\ncount()\n}\n";
    let ran = ask("a.gcs", locals, &[], &["when n % 128 == 127"]);
    assert_eq!(ran.stdout.matches("a.gcs:4  n += 1").count(), 2, "{}", ran.stdout);
}

#[test]
fn hits_keeps_the_latest_and_counts_the_rest() {
    let script = "main {\nfor (int i = 0; i < 9000; i++)\n int j = i\n}\n";
    let ran = ask("a.gcs", script, &[], &["hits 3 \"i={i}\""]).succeeds();
    ran.prints_in_order(&["8000 earlier times", "i=8000\n", "i=8999\n"]).never_prints("i=7999");
    ask("a.gcs", script, &[], &["hits 3 \"{nobody}\""]).exits(1).complains(&["nobody"]);
}

#[test]
fn calls_shows_recursion_and_what_is_still_running() {
    let script = "int down(int n) {\nif (n == 0) return 1 / n\nreturn down(n - 1)\n}\nint id(int n) { return n }\nmain {\ndown(id(1))\n}\n";
    let ran = ask("a.gcs", script, &[], &["calls", "calls dwon"]).complains(&["did you mean `down`?"]);
    ran.prints_in_order(&["  id(1) → 1", "  down(1)  (running)", "    down(0)  (running)"]);
}

#[test]
fn find_looks_in_translations_and_in_what_was_put_together() {
    let project = r#"{"projectFileVersion": 3, "sourceFiles": ["*.yarn"], "baseLanguage": "en", "localisation": {"de": {"strings": "de.csv"}}}"#;
    let folder = Folder::with(&[
        ("a.yarnproject", project),
        ("a.yarn", &story("Al: You have [b]{3}[/b] coins. #line:coins")),
        ("de.csv", "language,id,text\nde,line:coins,Al: Du hast {0} MÜNZEN.\n"),
    ]);
    for phrase in ["du hast 12 münzen", "line:coins"] {
        let ran = folder.debug(&["a.yarnproject"], &["continue", &format!("find {phrase}")]).succeeds();
        ran.prints_in_order(&["a.yarn:3  line:coins  shown at time", "de, de.csv:2"]);
    }
    folder.write("de.csv", "no,such,columns\n");
    folder.debug(&["a.yarnproject"], &["find münzen"]).complains(&["`de` could not be searched"]);
    let script = "$a = \"Game\";\n$b = \"over\";\necho($a SPC $b);\n";
    ask("a.cs", script, &[], &["find game over", "find no such words"])
        .prints_in_order(&["a.cs:3  shown at time", "No line has that."]);
}

#[test]
fn bytecode_is_asked_with_its_sources_and_without() {
    let folder = Folder::with(&[(
        "a.yarn",
        &story("<<declare $n = 1>>\n<<set $n += 2>>\nPay {$n} coins.\n-> Pay <<if $n > 5>>\n-> Go"),
    )]);
    folder.run(&["build", "a.yarn", "-o", "a.bin"]).succeeds();
    for gone in [&[][..], &["a.yarn"], &["a.dwarf", "a.jqrd.sourcemap", "a.jqrd.debug"]] {
        gone.iter().for_each(|name| std::fs::remove_file(folder.path(name)).unwrap());
        let ran = folder.debug(
            &["a.bin"],
            &["continue", "whynot option 1", "origin $n", "when $n > 2", "find pay 8 coins", "find pay 3"],
        );
        ran.succeeds().prints_in_order(&[
            "▶ $n > 5  false, as $n is 3",
            "$n = 3",
            "$n = 1",
            "time 0",
            "Pay {",
            "shown at time",
        ]);
    }
}
