//! Classic Yarn, from source to transcript.

use crate::support::{Folder, Ran, repository, story};

fn run(source: &str, arguments: &[&str]) -> Ran {
    Folder::with(&[("a.yarn.txt", source)]).run(&[arguments, &["a.yarn.txt"]].concat())
}

/// Plays a node, always taking the first option.
#[track_caller]
fn check(body: &str, transcript: &str) {
    run(&story(body), &["play", "--choose", "1,1,1"]).succeeds().prints(&format!("{transcript}\n"));
}

#[track_caller]
fn check_refused(body: &str, complaints: &[&str]) {
    run(&story(body), &["play"]).exits(1).prints("").complains(complaints);
}

#[test]
fn a_speaker_needs_a_colon_before_any_value_and_something_after_it() {
    let ran = run(&story("Al : a: b\nAl: {1}\nList:\n{1}: x\n: y"), &["play", "--json"]).succeeds();
    let speakers = ran.stdout.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let speakers: Vec<_> = speakers.map(|line| line["speaker"].as_str().unwrap_or("-").to_string()).collect();
    assert_eq!(speakers, ["Al", "Al", "-", "-", "-"]);
}

#[test]
fn commands_and_comments_are_cut_from_a_line_with_the_spaces_after_them() {
    check("a <<wave>>  b /* c\nd */ e <<$n = 2>> {$n} // f", "<<wave>>\na b e 2");
    check("<<bow>> /* */ #tag <<not run>>", "<<bow>>");
    check("a ]\nb <\nc > } /", "a ]\nb <\nc > } /");
}

#[test]
fn a_block_comment_hides_the_end_of_a_node() {
    check("a\n/*\n===\ntitle: Old\n---\n*/\nb", "a\nb");
}

#[test]
fn clauses_and_links_split_a_line() {
    check("a <<if 0>>b<<elsif 1>>c<<ELSE>>d<<endif>> e", "a\nc\ne");
}

#[test]
fn the_words_of_a_command_stay_as_written() {
    check(
        "<<set sail>>\n<<if-only http://x 5\" 3rd $a, (see above)>>",
        "<<set sail>>\n<<if-only http://x 5\" 3rd $a, (see above)>>",
    );
    check("<<go -1.50 007 \"a >> b\" $none {\"}\"} (1 + 1)>>", "<<go -1.5 7 a >> b null } 2>>");
    check("<<f(1, \"a\", null, true)>>\n<<f (1)>>", "<<f(1, \"a\", null, true)>>\n<<f 1>>");
}

#[test]
fn values_follow_the_rules_of_javascript() {
    check(
        "{null + \"a\"} {2 && 3} {0 || \"\"}|{\"\" ^ 0} {-7 % 3} {\"10\" < \"9\"} {\"10\" < 9}",
        "0a 3 |0 -1 true false",
    );
    check("{\" 0x1F \" * 1} {\"1e3\" - 0} {\"inf\" * 1} {\"-Infinity\" * 1} {\"\" * 1}", "31 1000 NaN -Infinity 0");
    check("{1 / 0} {1 / -0} {-0} {1000000000000000000000} {0.0000001}", "Infinity -Infinity 0 1e+21 1e-7");
}

#[test]
fn decimals_are_exact() {
    check(
        "{0.1 + 0.2} {3.141592653589793} {9007199254740993}",
        "0.30000000000000004 3.141592653589793 9007199254740992",
    );
}

#[test]
fn each_quirk_brings_back_its_fault() {
    let source = story("<<f(1 + 2 * 3, 0)>>");
    run(&source, &["play"]).prints("<<f(7, 0)>>\n");
    run(&source, &["play", "--quirk", "flat-precedence"]).prints("<<f(9, 0)>>\n");
    run(&source, &["play", "--quirk", "reversed-args"]).prints("<<f(0, 7)>>\n");
}

#[test]
fn an_if_of_options_joins_the_menu_around_it() {
    check(
        "<<if 1>>\n<<if 0>>\n-> a\n<<else>>\n-> b\n  B\n  <<endif>>\n<<endif>>\n\n// c\n-> c\nz",
        "[1] b\n[2] c\n> 1\nB\nz",
    );
    check("<<if 1>>\nt\n-> a\n<<endif>>\n-> b", "t\n[1] a\n> 1\n[1] b\n> 1");
    check("<<if 0>>\n-> a\n<<endif>>\nz", "z");
}

#[test]
fn a_shortcut_takes_its_label_from_the_first_line_that_it_shows() {
    check("->\n  Al: {1} a\n  b\n-> <<if 0>>c<<else>>d<<endif>>", "[1] Al: 1 a\n[2] d\n> 1\nb");
    check_refused("->\n  [[Start]]", &["a.yarn.txt:3:1", "no label"]);
}

#[test]
fn a_dialog_ref_fixes_an_id_and_other_lines_take_the_lowest_free() {
    let listing = run(&story("a\nb #dialogRef:0\n#dialogRef:ABCDE\nc\n[[d #dialogRef:2|Start]]\ne"), &["disasm"]);
    listing.succeeds().prints_in_order(&["#000001", "#000000", "#0abcde", "#000002", "#000003"]);
}

#[test]
fn one_run_reports_every_error_at_its_line() {
    let body = "<<set $a to>>\n[[Strat]]\n<<endif>>\nHi {$a\n<<set gold to 1>>\nx #dialogRef:zz\n[[a|Start]]\n-> b\n<<if $a = 1>>";
    let places = (3..=11).filter(|&line| line != 9).map(|line| format!("a.yarn.txt:{line}:")).collect::<Vec<_>>();
    check_refused(body, &places.iter().map(String::as_str).collect::<Vec<_>>());
    check_refused(body, &["did you mean `Start`?", "to compare, write `==`", "`<<if>>` is never closed"]);
}

#[test]
fn a_malformed_node_is_an_error() {
    for (source, complaint) in [
        ("", "no nodes"),
        ("title: A\nHello\n===\n", "expected a header"),
        ("title: A\n---\nHello\n", "never ends"),
        ("title:\n---\n===\n", "no title"),
        ("title: A\n---\n===\nTITLE: A\n---\n===\n", "already a node called `A`"),
        ("title: A\n---\n/*\n===\n", "comment is never closed"),
    ] {
        run(source, &["play"]).exits(1).complains(&[complaint, "a.yarn.txt:"]);
    }
}

#[test]
fn only_check_warns_of_near_misses() {
    let source = story("<<visted(\"Start\")>>\n{visited(\"Strat\")}");
    run(&source, &["check"]).succeeds().complains(&["did you mean `visited`?", "did you mean `Start`?"]);
    run(&source, &["play"]).succeeds().never_complains();
}

#[test]
fn nesting_stops_at_its_limit() {
    let clauses = |depth| format!("{}x\n{}", "<<if 1>>\n".repeat(depth), "<<endif>>\n".repeat(depth));
    check(&clauses(200), "x");
    check_refused(&clauses(201), &["limit of 200"]);
    let brackets = |depth| format!("<<$a = {}1{}>>{{$a}}", "(".repeat(depth), ")".repeat(depth));
    check(&brackets(200), "1");
    check_refused(&brackets(201), &["limit of 200"]);
}

#[test]
fn a_call_takes_up_to_254_arguments() {
    let call = |count: usize| format!("a {{visited(\"Start\"{})}}", ", 0".repeat(count - 1));
    check(&call(254), "a true");
    check_refused(&call(255), &["limit of 254"]);
}

#[test]
fn long_flat_chains_are_not_nesting_and_jump_past_64_kib() {
    check(&format!("{{0{}}}", " + 1".repeat(10_000)), "10000");
    check(&format!("<<if 0>>\n{}<<else>>\nlast\n<<endif>>", "<<elseif 0>>\nx\n".repeat(10_000)), "last");
}

#[test]
fn a_story_cut_short_anywhere_never_crashes_the_compiler() {
    let source = story("é: {f(\"é\", -1)} #é\n<<if $é>>[[é|Start]]<<endif>> /* é */ <<é (1)>>");
    let folder = Folder::with(&[]);
    for (cut, _) in source.char_indices() {
        folder.write(&format!("{cut}.yarn.txt"), &source[..cut]);
    }
    folder.run(&["check", "."]).exits(1);
}

#[test]
fn the_original_compilers_bytecode_plays() {
    let logic = repository("tests/jacquard/original/output.jqrdl");
    let ran = Folder::with(&[]).run(&["play", logic.to_str().unwrap(), "--choose", "1,1"]);
    ran.prints_in_order(&["Guard: Halt.\n<<greet(\"friend\")>>\n", "<<give 2 coins>>\n[1] Go back\n[2] Go in\n"]);
}
