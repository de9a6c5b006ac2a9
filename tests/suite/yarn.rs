//! Yarn Spinner 3, as a story plays and as mistakes are told.

use crate::support::{Folder, Ran, story};

fn play_file(text: &str, options: &[&str]) -> Ran {
    Folder::with(&[("a.yarn", text)]).run(&[&["play", "a.yarn"], options].concat())
}

fn play(body: &str) -> Ran {
    play_file(&story(body), &[])
}

fn node(headers: &str, body: &str) -> String {
    format!("title: {headers}\n---\n{body}\n===\n")
}

#[track_caller]
fn check_values(cases: &[(&str, &str)]) -> Ran {
    let body: Vec<_> = cases.iter().map(|(expression, _)| format!("{{{expression}}}")).collect();
    play(&body.join("\n")).succeeds().prints(&cases.iter().map(|(_, shown)| format!("{shown}\n")).collect::<String>())
}

#[test]
fn expressions_print_as_in_the_game() {
    let cases = [
        ("1 / 3", "0.33333334"),
        ("123456789", "123456790"),
        ("1000000000", "1E+09"),
        ("0.000012", "1.2E-05"),
        ("-1 / 0", "-Infinity"),
        ("7.5 % 3", "2"),
        ("-7 % 3", "-1"),
        ("true or false and false", "False"),
        ("round(2.5) + inc(1.2) + dec(3)", "6"),
        ("round_places(0.125, 2)", "0.12"),
        ("number(\" 1,200 \") + number(true)", "1201"),
        ("format(\"{0:N0}|{0:000}|{0,7:F1}\", 1234.5)", "1,234|1235| 1234.5"),
        ("format(\"{0:#,##0.0#;(0)}\", -4)", "(4)"),
    ];
    check_values(&cases);
}

#[test]
fn the_library_is_as_odd_as_the_games() {
    check_values(&[
        ("random_range_float(0.25, 0.75)", "0.25"),
        ("random_range(5.5, 4.5)", "5.5"),
        ("dice(0) + dice(-0.5) + dice(1.4)", "3"),
        ("round_places(3.14159, 1.5)", "3.14"),
        ("round_places(3.14159, 2.5)", "3.14"),
        ("round_places(3.14159, -0.5)", "3"),
        ("min(1, 0 / 0)", "NaN"),
        ("max(0 / 0, 1)", "NaN"),
        ("min(0, -0)", "-0"),
        ("max(-0, 0)", "0"),
        ("decimal(-3)", "0"),
        ("dec(-2.5) + inc(-2.5)", "-5"),
    ])
    .never_complains();
}

#[test]
fn a_die_rounds_its_sides() {
    play("<<set $most = max($most, dice(1.5))>>\n<<set $n += 1>>\n<<if $n < 50>>\n<<jump Start>>\n<<endif>>\n{$most}")
        .prints("2\n");
}

#[test]
fn what_fits_no_integer_is_cut_to_one_with_a_warning() {
    check_values(&[
        ("floor(3000000000) == 2147483648", "True"),
        ("round(-1 / 0) == -2147483648", "True"),
        ("round(1234567890)", "1234567936"),
        ("string(floor(10000000000))", "2147483647"),
        ("dec(2000000000)", "1999999999"),
        ("2000000000 % 2100000000", "2000000000"),
        ("round(1234567890) + 0", "1.234568E+09"),
        ("dec(-2147483648) > 0", "True"),
        ("int(0 / 0)", "0"),
        ("decimal(3000000000)", "852516350"),
    ])
    .complains(&["a.yarn:3", "3E+09 does not fit"]);
}

#[test]
fn formats_are_those_of_dotnet() {
    check_values(&[
        ("format(\"{0:D2}\", 125 % 60)", "05"),
        ("format(\"{0:D3}|{0:X}|{0:x}\", (int(-3.5)))", "-003|FFFFFFFD|fffffffd"),
        ("format(\"{0:F2}|{0:0.00}\", 0.125)", "0.12|0.13"),
        ("format(\"{0:G3}|{0:G7}\", 1234567.9)", "1.23E+06|1234568"),
        ("format(\"{0:C}|{0:F1}|{0:#}\", -0.001)", "(¤0.00)|-0.0|"),
    ]);
}

#[test]
fn where_the_game_throws_play_fails() {
    for (expression, complaint) in [
        ("dice(-0.6)", "sides, not -0.6"),
        ("dice(0 / 0)", "sides, not NaN"),
        ("dice(3000000000)", "sides, not 3E+09"),
        ("random_range_float(2, 0)", "is empty"),
        ("random_range(-2000000000, 2000000000)", "too wide"),
        ("round_places(1, 15.5)", "places, not 15.5"),
        ("round_places(1, 0 / 0)", "places, not NaN"),
        ("-2147483648 % -1", "overflows"),
        ("number(\"1.5,0\")", "not a number"),
        ("number(\",1\")", "not a number"),
        ("format(\"{0:D2}\", 5)", "`int(...)`"),
    ] {
        play(&format!("{{{expression}}}")).exits(1).complains(&["a.yarn:3", complaint]);
    }
}

#[test]
fn a_variable_takes_its_type_from_a_later_use() {
    play("[{$name}/] {$a}{$b}\n<<set $b = $a>>\n<<set $a += 1>>\n<<set $name = \"x\">>")
        .succeeds()
        .prints_in_order(&["00\n"]);
}

#[test]
fn a_smart_variable_follows_what_it_reads() {
    play("<<declare $rich = $gold > 5>>\n{$rich}\n<<set $gold = 9>>\n{$rich}").succeeds().prints("False\nTrue\n");
}

#[test]
fn an_empty_line_splits_a_menu_and_a_comment_does_not() {
    play_file(&story("-> A\n// still\n-> B\n\n-> C"), &["--choose", "2,1"])
        .succeeds()
        .prints("[1] A\n[2] B\n> 2\n[1] C\n> 1\n");
}

#[test]
fn a_menu_with_nothing_available_falls_through() {
    play("-> A <<if false>>\nOn.").succeeds().prints("[1] A (unavailable)\nOn.\n");
}

#[test]
fn a_jump_leaves_every_node_that_waits() {
    let text = node("Start", "<<detour Inner>>\nNever.")
        + &node("Inner", "{visited(\"Start\")}\n<<jump Last>>")
        + &node("Last", "{visited_count(\"Start\")} {visited_count(\"Inner\")}");
    play_file(&text, &[]).succeeds().prints("False\n1 1\n");
}

#[test]
fn each_strategy_picks_in_its_own_order() {
    let text = node("Start", "<<detour G>>\n<<detour G>>\n<<detour G>>")
        + &node("G\nwhen: always", "plain")
        + &node("G\nwhen: true and true", "particular");
    for (strategy, picks) in [
        ("first", "plain\nplain\nplain\n"),
        ("best", "particular\nparticular\nparticular\n"),
        ("best_least_recently_seen", "particular\nplain\nparticular\n"),
    ] {
        play_file(&text, &["--saliency", strategy]).succeeds().prints(picks);
    }
}

#[test]
fn markup_is_served_and_taken_out() {
    let lines = "[b]A[/b] [wave/] B \\[c\\] [nomarkup][d][/nomarkup]\n\
                 [ordinal value={22} one=\"%st\" two=\"%nd\" few=\"%rd\" other=\"%th\" /] [select value={true} true=\"y\" /]";
    play(lines).succeeds().never_complains().prints("A B [c] [d]\n22nd y\n");
}

#[test]
fn bad_markup_is_a_warning_and_is_shown_whole() {
    play("[Strength] Push.").succeeds().prints("[Strength] Push.\n").complains(&["a.yarn:3", "never closed"]);
}

#[test]
fn mistakes_come_several_at_a_time() {
    play("<<set $a = 1>>\n<<set $a = \"x\">>\n<<if 2>>\n<<endif>>\n{1 +}\nA #b c").exits(1).complains(&[
        "a.yarn:4:",
        "a.yarn:5:",
        "a.yarn:7:",
        "a.yarn:8:",
    ]);
}

#[test]
fn each_mistake_is_named() {
    for (body, complaint) in [
        ("{$x}", "nothing tells the type of `$x`"),
        ("<<declare $a = $b + 1>>\n<<declare $b = $a + 1>>", "worked out from itself"),
        ("<<declare $a = (1)>>\n<<set $a = 2>>", "smart variable"),
        ("A #line:a\nB #line:a", "has this id already"),
        ("A #line:a\nB #shadow:a", "must read as its source"),
        ("<<enum A>>\n<<case X>>\n<<endenum>>\n<<enum B>>\n<<case X>>\n<<endenum>>\n{.X}", "both `A` and `B`"),
        ("-> A\n    <<if true>>\n\n    <<endif>>", "an empty line ends a body"),
        ("<<jump Strat>>", "`Start`"),
        ("{5 % 0}", "division by zero"),
    ] {
        play(body).exits(1).complains(&["a.yarn:", complaint]);
    }
}

#[test]
fn classic_syntax_names_the_other_language() {
    for (body, status) in [("[[Go on|Start]]", 0), ("[[Start]]", 0), ("<<if $a == null>>\n<<endif>>", 1)] {
        play(body).exits(status).complains(&["a.yarn:3:", "--lang jacquard"]);
    }
}

#[test]
fn blocks_nest_two_hundred_deep_and_no_deeper() {
    let nested = |depth: usize| play(&format!("{}In.\n{}", "<<if true>>\n".repeat(depth), "<<endif>>\n".repeat(depth)));
    nested(200).succeeds().prints("In.\n");
    nested(201).exits(1).complains(&["a.yarn:203:", "200"]);
}

#[test]
fn plurals_take_numbers_as_the_game_does() {
    let plural = |value: &str| play(&format!("[plural value={value} one=\"a cat\" other=\"% cats\" /]")).succeeds();
    for (value, shown) in [("{-1}", "-1 cats\n"), ("{-0}", "0 cats\n"), ("{0.1}", "0.10000000149011612 cats\n")] {
        plural(value).never_complains().prints(shown);
    }
    plural("{3000000000}").prints_in_order(&["[plural value=3E+09"]).complains(&["plain number"]);
    plural("\"{1}\"").prints_in_order(&["[plural value=\"1\""]).complains(&["no quotes"]);
}
