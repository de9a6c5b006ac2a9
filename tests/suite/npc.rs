//! NPC script, played, checked and debugged.

use crate::support::{Folder, Ran, repository};

const HOST: &str = r#"
[functions.UserName]
returns = "<Ayla>^1%d"
[functions.greeting]
returns = "Hi, %s. <Bye>"
[functions.roll]
each = [3, 6]
[functions.wait]
returns = 7
[functions.job]
ask = true
[functions.twice]
params = ["n"]
eval = "n * 2"
[functions.echo]
params = ["text"]
eval = "text"
"#;

/// Runs a subcommand on a `main` whose body starts on line 2.
fn check(body: &str, arguments: &[&str]) -> Ran {
    let folder = Folder::with(&[("a.npc", &format!("main() {{\n{body}\n}}\n")), ("host.toml", HOST)]);
    folder.run(&[arguments, &["a.npc", "--host", "host.toml"]].concat())
}

fn play(body: &str) -> Ran {
    check(body, &["play"])
}

fn batch<'a>(commands: &[&'a str]) -> Vec<&'a str> {
    ["run", "--batch"].into_iter().chain(commands.iter().flat_map(|command| ["-x", command])).collect()
}

fn merchant(commands: &[&str]) -> Ran {
    let [script, host] = ["merchant.npc", "host.toml"].map(|name| repository("demos/merchant").join(name));
    let files = [script.to_str().unwrap(), "--host", host.to_str().unwrap()];
    Folder::with(&[]).debug(&files, commands)
}

#[test]
fn expressions_have_the_values_that_c_gives_them() {
    let cases = [
        ("1 + 2 * 3 << 1 | 1", 15),
        ("6 & 3 == 3 ^ 4", 4),
        ("-2147483648 / -1", i32::MIN),
        ("0xffffffff >> 40", -1),
        ("~5 + !7 + !0 - -7 % 4", -2),
        ("(2 && 3) + (0 || 5) + (0 && 1 / 0) + (1 || 1 / 0)", 3),
        ("!(1 && 0 || !1) + 1", 2),
        ("0 ? 1 : 0 ? 2 : 3", 3),
        ("a = b += 4", 4),
        ("a + (a = 10) + a++ + a", 35),
        ("--a * (b %= 3)", 10),
        ("roll() * 10 + ROLL()", 36),
    ];
    let body: String = cases.iter().map(|(text, _)| format!("say(\"%d\", {text});\n")).collect();
    let expected: String = cases.iter().map(|(_, value)| format!("{value}\n")).collect();
    play(&body).succeeds().prints(&expected);
}

#[test]
fn arms_share_values_but_never_fall_through() {
    let body = r#"n = -1;
        again: switch (n + 0) {
            default: say("other");
            -1: case 0: say("low"); switch (n) { 0: break; } say("still");
            1: ;
            2: if (n) break; say("never");
            3:
        }
        int n;
        if (n++ < 4) goto again; end:"#;
    play(body).succeeds().prints("low\nstill\nlow\nstill\nother\n");
}

#[test]
fn say_pads_trims_and_keeps_arguments_as_text() {
    let body = r#"say("[%5s|%-3s|%05d|%-04d|%x] \t\n\n  3 < 4 ^ ^2%s\n<%d%%>", "旅人", 1, -42, 7, -1, username(), 5);
        wait(0);"#;
    check(body, &["play", "--choose", "1"])
        .succeeds()
        .prints("[   旅人|1  |-0042|7   |ffffffff]\n  3 < 4 ^ <Ayla>^1%d\n[1] 5%\n> 1\n");
}

#[test]
fn a_colour_lasts_over_lines_to_the_end_of_its_say() {
    let run = check(r#"say("^1red\nmore"); say("plain");"#, &["play", "--color", "always"]).succeeds();
    let coloured: Vec<_> = run.stdout.lines().map(|line| line.contains('\x1b')).collect();
    assert_eq!(coloured, [true, true, false]);
}

#[test]
fn a_format_from_the_game_is_checked_as_it_runs() {
    play(r#"say(greeting(), "you"); say(greeting());"#).exits(1).prints("Hi, you.\n").complains(&["takes 1 argument"]);
}

#[test]
fn only_event_zero_is_a_menu() {
    let body = r#"say("<a>"); wait(2); e = 1; wait(e); say("<b> %d", wait(e)); say("%d %d", wait(e - 1), wait(0));"#;
    check(body, &["play", "--choose", "2"]).succeeds().prints("<<wait(2)>>\n<<wait(1)>>\n 7\n[1] a\n[2] b\n> 2\n2 0\n");
}

#[test]
fn a_call_whose_result_goes_nowhere_needs_no_answer() {
    play("1 && give(username()); 0 ? open() : shut();").succeeds().prints("<<give(\"<Ayla>^1%d\")>>\n<<shut()>>\n");
}

#[test]
fn a_string_from_the_game_cannot_be_stored() {
    play("say(\"%s\", echo(\"ok\"));\nx = username();").exits(1).prints("ok\n").complains(&["a.npc:3", "username"]);
}

#[test]
fn each_mistake_is_named_at_its_line_in_one_run() {
    let mistakes = [
        ("for (i = 0; i < 3; i++) { x++; }", "there is no `for`"),
        ("While (1) x++;", "there is no `While`"),
        ("if (job() = 0) x++; else x--;", "`==`"),
        ("x = 1 ? \"a\" : 2;", "a string cannot be stored"),
        ("x = 4294967296;", "does not fit in 32 bits"),
        ("x = 1.5;", "not a whole number"),
        ("x |= 1;", "x = x | y"),
        ("say(\"\\q\");", "not an escape"),
        ("say(\"100%\");", "`%%`"),
        ("say(\"%10001d\", 1);", "limit of 10000"),
        ("say(\"%d\", \"a\");", "wants a whole number"),
        ("say(5);", "takes a string first"),
        ("x = 1", "expected `;`"),
        ("break;", "outside any `switch`"),
        ("switch (x) { 1: x++; case 1: }", "`1` is repeated"),
        ("a: a:", "defined twice"),
        ("helper() { }", "one function"),
        ("wait();", "one event number"),
    ];
    let run = play(&mistakes.map(|(line, _)| line).join("\n")).exits(1);
    let errors: Vec<_> = run.stderr.split("error: ").skip(1).collect();
    assert_eq!(errors.len(), mistakes.len(), "{}", run.stderr);
    for ((error, (_, words)), line) in errors.iter().zip(mistakes).zip(2..) {
        assert!(error.contains(words) && error.contains(&format!("a.npc:{line}:")), "{error}");
    }
}

#[test]
fn slips_in_names_get_the_near_name() {
    play("Done: goto done;").exits(1).complains(&["no label `done`", "did you mean `Done`"]);
    check("usrname(); sya(\"a\");", &["check"]).succeeds().complains(&["`UserName`", "`say`"]);
    check("USERNAME(); teleport();", &["check"]).succeeds().never_complains();
}

#[test]
fn flat_chains_are_not_nesting() {
    for link in ["if (x) x++; else ", "x = ", "x ? 1 : ", "x + ", "x || ", "x && "] {
        play(&format!("{} x; say(\"done\");", link.repeat(10_000))).succeeds().prints("done\n");
    }
}

#[test]
fn nesting_stops_at_two_hundred_levels() {
    let shapes = [
        ("{", ";", "}"),
        ("if (1) {", ";", "}"),
        ("switch (1) { 1: {", ";", "}}"),
        ("1||1&&1|1^1&1==1<1<<1+1*(", "1", ")"),
    ];
    for (open, middle, close) in shapes {
        let nested = |levels| play(&format!("{}{middle}{};", open.repeat(levels), close.repeat(levels)));
        nested(200).succeeds();
        nested(201).exits(1).complains(&["200 levels"]);
    }
}

#[test]
fn tests_and_jumps_are_steps_and_labels_are_not() {
    let body = "top:\nif (x)\nreturn;\nswitch (x) {\n0:\nx = 1;\nbreak;\n1: }\ngoto top;";
    check(body, &batch(&["step"; 6]))
        .succeeds()
        .prints_in_order(&["npc:3", "npc:5", "npc:7", "npc:8", "npc:10", "npc:3", "npc:4"]);
}

#[test]
fn the_prompt_takes_expressions_and_statements() {
    let commands = [
        "gold = 4;",
        "if (gold) fresh = twice(gold)",
        "fresh + 1",
        "p fresh++",
        "fresh",
        "\"a\\n\"",
        "give(1)",
        "roll()",
    ];
    check("gold++;", &batch(&commands)).succeeds().prints_in_order(&["\n9\n8\n8\n\"a\\n\"\n<<give(1)>>\n3\n"]);
    check("gold++;", &batch(&["print glod"])).exits(1).complains(&["no variable `glod`", "did you mean `gold`"]);
}

#[test]
fn an_answer_may_be_a_string_only_where_it_is_passed_on() {
    let commands = batch(&["continue", "answer \"monk\"", "answer \"monk\""]);
    check("say(\"A %s.\", job());\nx = job();", &commands).exits(1).prints_in_order(&["A monk."]).complains(&["int"]);
}

#[test]
fn why_names_the_choice_or_the_answer() {
    merchant(&["continue", "choose 3", "why choice", "why yours"]).succeeds().prints_in_order(&[
        "You throw a 5",
        "the player's choice, \"Play dice\"",
        "the game's answer to roll(6)",
    ]);
}

#[test]
fn the_merchant_sells_to_a_monk() {
    merchant(&["continue", "choose 2", "choose 3", "answer 2", "choose 1"]).succeeds().prints_in_order(&[
        "A third off",
        "<<setgold(0)>>",
        "<<give(\"lantern\", 1)>>",
    ]);
}

#[test]
fn going_back_to_a_menu_allows_another_choice() {
    merchant(&["continue", "choose 4", "mark ledger", "choose 1", "goto ledger", "choose 2", "print price"])
        .succeeds()
        .prints_in_order(&["\"No.\"", "Thirty off", "\n60\n"]);
}
