//! The commonest bugs: a variable that is never set, `=` in a condition, and a send that reaches nobody.

use crate::support::{Folder, story};

const ASSIGNS: &str = "this condition assigns, and does not compare";

/// Each warning as `line: message (help)`.
#[track_caller]
fn warnings(name: &str, source: &str, host: &str) -> Vec<String> {
    let folder = Folder::with(&[(name, source), ("host.toml", &format!("[variables]\n{host}"))]);
    let stderr = folder.run(&["check", name, "--host", "host.toml"]).succeeds().stderr;
    let brief = |warning: &str| {
        let after = |mark: &str| warning.split_once(mark).and_then(|(_, rest)| rest.lines().next()).unwrap_or_default();
        format!("{}: {} ({})", after("--> ").split(':').nth(1).unwrap_or_default(), after("warning: "), after("help: "))
    };
    stderr.split("\n\n").filter(|warning| !warning.trim().is_empty()).map(brief).collect()
}

/// The variables warned of, and no other warning. One with a near name is `name/near`.
#[track_caller]
fn check_unset(name: &str, source: &str, expected: &[&str]) {
    let names = |warning: &String| {
        assert!(warning.contains("is read and never set"), "{warning}");
        let quoted: Vec<_> = warning.split('`').collect();
        if warning.contains("did you mean") { format!("{}/{}", quoted[1], quoted[3]) } else { quoted[1].into() }
    };
    assert_eq!(warnings(name, source, "").iter().map(names).collect::<Vec<String>>(), expected, "{source}");
}

/// Puts one statement on each line. Only those of `slips` are warned of.
#[track_caller]
fn check_conditions(name: &str, [start, end]: [&str; 2], slips: &[&str], meant: &[&str]) {
    let source = [&[start], slips, meant, &[end]].concat().join("\n");
    let found: Vec<_> =
        warnings(name, &source, "").iter().map(|each| each.split(" (").next().unwrap().into()).collect::<Vec<String>>();
    assert_eq!(found, (2..2 + slips.len()).map(|line| format!("{line}: {ASSIGNS}")).collect::<Vec<_>>(), "{source}");
}

#[test]
fn a_warning_has_its_first_read_and_what_to_do() {
    let remedy = "set it, or if the game does, list it under `[variables]` in a host file";
    assert_eq!(
        warnings("a.npc", "main() {\ngold = 1;\nf(glod);\nf(Gold, glod);\nf(luck);\nif (gold = 2) f(); }", ""),
        [
            format!("3: `glod` is read and never set (did you mean `gold`? If not, {remedy})"),
            "4: `Gold` is read and never set (did you mean `gold`? Letter case counts)".into(),
            format!("5: `luck` is read and never set ({remedy})"),
            format!("6: {ASSIGNS} (to compare, write `==`; to assign, put it in double parentheses)"),
        ]
    );
    assert!(warnings("a.cs", "if (%a = \"x\") {}", "")[0].contains("write `$=`"));
}

#[test]
fn only_check_warns_and_a_host_file_sets_a_variable() {
    let yarn = story("<<set $golds to 1>>{$golds}\n<<if $gold > 0>>\n<<endif>>");
    for (name, source, host) in [
        ("a.yarn", &*yarn, "gold = 1"),
        ("a.yarn.txt", &yarn, "\"$gold\" = 1"),
        ("a.npc", "main() { a = gold; }", "gold = 1"),
        ("a.cs", "$golds = $gold;", "GOLD = 1"),
        ("a.pinion", "declare(int, $gold)\nLog($gold)", "\"$gold\" = 1"),
        ("a.gcs", "global int gold\nmain { print(gold) }", "gold = 1"),
    ] {
        assert_eq!(warnings(name, source, "").len(), 1, "{name}");
        assert_eq!(warnings(name, source, host), [""; 0], "{name}");
        Folder::with(&[(name, source)]).run(&["play", name]).succeeds().never_complains();
    }
}

#[test]
fn a_line_that_does_not_parse_may_be_what_sets_it() {
    let yarn = story("<<set $gold to +>>\n<<if $gold > 0>>\n<<endif>>");
    for (name, source) in [
        ("a.yarn", &*yarn),
        ("a.yarn.txt", &yarn),
        ("a.npc", "main() { gold = +; f(gold); }"),
        ("a.pinion", "declare(int, $gold)\n$gold = +\nLog($gold)"),
    ] {
        Folder::with(&[(name, source)]).run(&["check", name]).exits(1).never_shows("never set");
    }
}

#[test]
fn yarn_spinner_warns_of_what_is_neither_declared_nor_set() {
    let check = |body: &str, expected: &[&str]| check_unset("a.yarn", &story(body), expected);
    check("<<set $haskey to true>>\n<<if $hasKey>>\n<<endif>>", &["$hasKey/$haskey"]);
    check("-> Go {$a + 1} <<if $b>>\n    <<wait {$c + 1}>>\n<<declare $e = $d + 1>>{$e}", &["$a", "$b", "$c", "$d"]);
    check("<<declare $a = 1>>\n{$a} {$b}\n<<set $b += 1>>", &[]);
    check("<<ask $name>>\n<<roll luck>>\n{$name + \"!\"} {$luck + 1}", &[]);
    check_unset("a.yarn", "title: Start\nwhen: $ready\n---\nHi\n===\n", &["$ready"]);
}

#[test]
fn classic_yarn_leaves_to_the_game_what_is_read_often_and_near_nothing() {
    let check = |body: &str, expected: &[&str]| check_unset("a.yarn.txt", &story(body), expected);
    check("<<set $haskey to true>>\n{$hasKey}\n<<if $hasKey>>\n<<endif>>", &["$hasKey/$haskey"]);
    check("{$once} {$often}\n<<give $often $item>>", &["$once", "$item"]);
    check("{$drinkScoreIvy} {$drinkScoreIvy} {$drinkScoreJo}", &[]);
    check("<<set $door1 to 1>>\n{$door2} {$door2}", &[]);
    check("<<set $n += 1>>\n<<ask name>>\n{$n} {$name}", &[]);
}

#[test]
fn any_kind_of_write_sets_an_npc_variable() {
    check_unset("a.npc", "int a = 1; main() { b++; c += 1; d = e = 1; f(a, b, c, d, e); }", &[]);
    check_unset("a.npc", "int a; main() { switch (a) { 1: f(b ? -c : 1 + d); } }", &["a", "b", "c", "d"]);
}

#[test]
fn pinion_warns_of_a_declaration_that_never_gets_a_value() {
    let source = "#INIT\ndeclare(int, $$given)\n#END_INIT\n#MAIN\ndeclare(int, $score)\ndeclare(int, $Score, 1)
        declare(int, $n)\n$n++\ndeclare(int[], $sized, 2)\ndeclare(int[], $blank, 2)\ndeclare(int[], $full, {1})
        declare(int[], $filled, 2)\nset($filled[1], 1)\ndeclare(int, $unused)
        Log($$given + $score + $n + GetLength($sized) + $blank[1] + $full[0] + $filled[1])\n#END_MAIN";
    check_unset("a.pinion", source, &["$score/$Score", "$blank"]);
}

#[test]
fn an_entity_local_does_not_set_the_property_that_it_hides() {
    let check = |source: &str, expected: &[&str]| check_unset("a.gcs", source, expected);
    check("script s { int hp\n main { { int hp; hp = 5 }; print(hp) } }\nmain { int n; print(n) }", &["hp", "n"]);
    check("script s { int hp; int mp }\nmain { s.hp = 1; with (s) mp++; print(s.hp + s.mp) }", &[]);
    check("void f(int n) { array int a; append(a, n); foreach (int v in a) print(v) }\nmain { int unused }", &[]);
}

#[test]
fn a_torque_local_must_be_set_in_its_own_function() {
    let check = |source: &str, expected: &[&str]| check_unset("a.cs", source, expected);
    check("function f(%client) { %n = %clinet.x; } function g() { return %n; }", &["%clinet/%client", "%n"]);
    check("%top = 1; package p { function S::f() { %this.x = %top[1]; } };", &["%this", "%top"]);
    check("function f(%A) { %n++; foreach$ (%w in %a) echo(%W, %N); }", &[]);
    check("function f(%a1, %i) { %b[%i] = 1; echo(%a[%i], %b1, %b[2]); }", &[]);
    check("function f(%s) { nextToken(%s, word, \" \"); eval(\"%x = \" @ %s); echo(%word, %x, %y); }", &["%y"]);
    check("function f(%s) { eval(%s); echo(%x); } function g(%s) { eval(\"%\" @ %s); echo(%x); }", &[]);
    check("function f(%file) { exec(%file); return %guiContent; }", &[]);
}

#[test]
fn a_torque_global_needs_a_near_name() {
    let check = |source: &str, expected: &[&str]| check_unset("a.cs", source, expected);
    check("function f() { $score = 1; } echo($SCORE, $scoer, $Sim::Time);", &["$scoer/$score"]);
    check("$trigger0 = 1; $names = \"$name = 1;\"; echo($trigger1, $name);", &[]);
    let folder = Folder::with(&[("a.cs", "$team = $teams;"), ("b.cs", "$teams = 2;")]);
    folder.run(&["check", "."]).succeeds().never_complains();
}

#[test]
fn a_slip_is_found_among_many_names() {
    let names: String = (0..5000).map(|number| format!("v{number} = 1; ")).collect();
    check_unset("a.npc", &format!("main() {{ {names} gold = glod; }}"), &["glod/gold"]);
}

#[test]
fn npc_conditions_that_assign() {
    let slips = [
        "if (a = 3) f();",
        "if (b) f(); else if (a = b) f();",
        "if (b && (a = 3)) f();",
        "if (!(a = 3)) f();",
        "if (a = 3 || f()) f();",
        "f((a = 3) ? 1 : 2);",
    ];
    let meant = [
        "if ((a = 3)) f();",
        "if (b && (( a = 3 ))) f();",
        "if ((a = b) > 0) f();",
        "if (a = wait(0)) f();",
        "if (a -= 1) f();",
        "if (a = a - 1) f();",
        "b && (a = 3);",
        "switch (a = b) { 1: f(); }",
    ];
    check_conditions("a.npc", ["main() { b = 1;", "}"], &slips, &meant);
}

#[test]
fn torque_conditions_that_assign() {
    let slips = [
        "if (%a = 1) {}",
        "if (%b) {} else if ($a = %b) {}",
        "while (%a = true) {}",
        "do {} while (%a = %b);",
        "for (%a = 0; %a = 9; %a++) {}",
        "echo((%a = 1) ? 2 : 3);",
        "if (%b && %a.team = %b.team) {}",
        "if (!(%a = 1) || %b) {}",
        "if (%a = 1 && %b.f()) {}",
        "switch (%b) { case 1: if (%a = 1) {} }",
    ];
    let meant = [
        "if ((%a = 1)) {}",
        "for (; (%a = %b); ) {}",
        "while ((%a = %b) != 0) {}",
        "while (%a = next()) {}",
        "if (!(%a.x = %b.f())) {}",
        "if (%a = %b.player) {}",
        "while (%a = $list[%b++]) {}",
        "echo((%a = !%a) ? 2 : 3);",
        "while (%a--) {}",
    ];
    check_conditions("a.cs", ["function f(%a, %b) {", "}"], &slips, &meant);
}

#[test]
fn the_other_languages_refuse_an_assignment_and_suggest_a_comparison() {
    let yarn = story("<<if true and ($a = 1)>>\n<<endif>>");
    for (name, source) in [
        ("a.yarn", &*yarn),
        ("a.yarn.txt", &yarn),
        ("a.pinion", "declare(int, $a, 1)\nif (!($a = 1))\nendif"),
        ("a.gcs", "main { int a = 1; if (not (a = 1)) {} }"),
        ("a.gcs", "main { for (int a = 1; a = 1; a++) {} }"),
    ] {
        Folder::with(&[(name, source)]).run(&["check", name]).exits(1).complains(&["`==`"]);
    }
}

/// The statements are on line 5. Only `hero` has `pay`, and two scripts have `talk`.
fn game(statements: &str) -> Folder {
    let source = format!(
        "script hero {{ int gold = 1; int pay(int n) {{ reply n }}; void talk() {{}}; void leave() {{ die() }} }}
        script elf {{ void talk() {{}} }}
        script rock {{ void crumble() {{ die() }} }}
        script tree {{}}
        main {{ entity r = spawn(rock); {statements} }}"
    );
    Folder::with(&[("a.gcs", &source)])
}

#[test]
fn a_send_that_reaches_nobody_warns_once() {
    let (pay, talk) = ("`pay` reaches nobody: `rock` has", "`talk` reaches nobody: `rock` has");
    for (statements, warning) in [
        ("r.pay(1)", pay),
        ("r.talk()", talk),
        ("spawn(rock); all.pay(1)", pay),
        ("\"rock\".talk()", talk),
        ("print(all.pay(r.gold + 1))", pay),
        ("spawn(tree); all.talk()", "`talk` reaches nobody: no entity of the group has"),
        ("spawn(hero); with (all) this.talk()", talk),
        ("foreach (entity e in [r, spawn(hero)]) e.talk()", talk),
        ("array entity a = [spawn(hero), r]; for (int i = 0; i < 2; i++) a[i].talk()", talk),
    ] {
        let stderr = game(statements).run(&["play", "a.gcs"]).succeeds().complains(&["a.gcs:5:", warning]).stderr;
        assert_eq!(stderr.lines().count(), 1, "{statements}: {stderr}");
    }
}

#[test]
fn a_send_that_reaches_someone_or_is_meant_for_no_one_is_silent() {
    for statements in [
        "spawn(hero); spawn(rock); all.pay(1); all.talk(); print(all.pay(r.gold))",
        "r.crumble(); spawn(hero); spawn(rock); all.leave()",
        "nothing.talk(); hero.talk(); \"nobody\".talk(); print(\"nobody\".pay(1)); (r as hero).talk()",
        "r.crumble(); r.talk(); all.talk()",
        "r.gold = 1; all.gold = 2; print(r.gold + all.gold); spawn(hero).pay(\"rock\".gold)",
    ] {
        game(statements).run(&["play", "a.gcs"]).succeeds().never_complains();
    }
}

#[test]
fn the_warning_of_a_send_folds_and_can_be_caught() {
    let folder = game("for (int i = 0; i < 9; i++) r.talk()");
    assert_eq!(folder.run(&["play", "a.gcs"]).succeeds().stderr.matches("reaches nobody").count(), 1);
    folder.debug(&["a.gcs"], &["catch warning", "continue"]).succeeds().prints_in_order(&["reaches nobody", "a.gcs:5"]);
}

#[test]
fn a_broadcast_at_the_prompt_follows_the_same_rule() {
    let prompt = |statements| game(statements).debug(&["a.gcs"], &["next", "next", "all.pay(7)"]).succeeds();
    prompt("spawn(hero); print(0)").prints_in_order(&["7\n"]).never_shows("reaches nobody");
    let ran = prompt("spawn(rock); print(0)");
    assert_eq!((ran.stdout + &ran.stderr).matches("reaches nobody").count(), 1);
}
