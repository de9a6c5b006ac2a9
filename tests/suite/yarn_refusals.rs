//! What Yarn Spinner's compiler refuses is a warning, and its near neighbours are not.

use crate::support::{Folder, Ran, story};

const REFUSES: &str = "warning: Yarn Spinner refuses";

fn run(command: &str, text: &str, host: &str) -> Ran {
    Folder::with(&[("a.yarn", text), ("host.toml", host)]).run(&[command, "a.yarn", "--host", "host.toml"]).succeeds()
}

fn in_project(body: &str, project: &str, functions: &str) -> Ran {
    let definitions = format!("{{\"functions\": [{functions}]}}");
    Folder::with(&[("a.yarn", &story(body)), ("a.yarnproject", project), ("a.ysls.json", &definitions)])
        .run(&["play", "."])
}

#[test]
fn each_refusal_in_a_body_is_named_at_its_line() {
    for (body, line, what) in [
        ("<<call assert(true)>>", 3, "`assert`"),
        ("<<call has(\"key\")>>\n<<call has(3)>>", 4, "a number here, since `has` is given a string at a.yarn:3"),
        ("<<call f($a)>>\n<<call f(1)>>\n<<set $a = true>>", 4, "a number here"),
        ("{\"a\\nb\"}", 3, "`\\n` in a string"),
        ("<<set $a = $a-1>>", 3, "this `-`"),
        ("<<wait {(3) -1}>>", 3, "this `-`"),
        ("<<set $a\u{a0}= 1>>", 3, "the space U+00A0"),
        ("<<set $a★ = 1>>", 3, "`★` in a name"),
        ("<<wave>> #loud", 3, "a tag after a command"),
        ("<<local time>>", 3, "a command named `local`"),
        ("\\] Hm.", 3, "`\\]`"),
        ("=> -> East", 3, "text that starts like an arrow"),
        ("<<once>><<endonce>><<once>><<endonce>>", 3, "two `<<once>>`"),
        ("<<enum Any>>\n<<case A>>\n<<endenum>>", 3, "an enum named `Any`"),
        ("<<enum E>>\n<<case A = 3000000000>>\n<<endenum>>", 4, "a raw value"),
        ("<<enum E>>\n<<case A>>\n<<declare $a = 1>>\n<<endenum>>", 5, "a declaration inside"),
        ("<<declare $a = (true)>>\n<<declare $b = not $a>>\n<<declare $c = $a or $b>>", 4, "`$c`"),
        ("=> A\n    B\n    ===\ntitle: B\n---\nB", 5, "a `===` in an arrow's body"),
        ("=> A\n    <<enum E>>\n<<case A>>\n<<endenum>>", 4, "an enum that outlasts"),
        ("<<set $a = 1\u{a0}>>", 3, "the space U+00A0"),
        ("A\n===\ntitle: B★\n---\nB", 5, "`★` in a name"),
        ("<<jump G.s>>\n===\ntitle: G\nsubtitle: s\nwhen: always\n---\nHi.", 3, "`.` and `-`"),
    ] {
        run("play", &story(body), "").complains(&[&format!("{REFUSES} {what}"), &format!("a.yarn:{line}:")]);
    }
}

#[test]
fn each_refusal_in_a_head_is_named() {
    for (head, what) in [
        ("#two words\ntitle: Start", "a file tag"),
        ("title: Start\n\u{a0}tags: a", "the space U+00A0"),
        ("title: Start\nmy-key: 1", "this header's name"),
        ("title: Start\nimage: art/inn.png", "a `/` in a header"),
        ("title: Start\nwhen: always\nsubtitle: at night", "this subtitle"),
        ("title: Start\nwhen: once\nwhen: once if true", "a second `once`"),
        ("title: Start\nwhen: 2-1 > 0", "this `-`"),
    ] {
        run("play", &format!("{head}\n---\nHi.\n===\n"), "").prints("Hi.\n").complains(&[&format!("{REFUSES} {what}")]);
    }
}

#[test]
fn what_the_game_accepts_gets_no_warning() {
    let body = "<<declare $a = (true)>>\n<<declare $b = $a and $a>>\n{3 - 1} {3- 1} {3 * -1} 3-1 {\"1-1 \\\\\"} #tag\n\
                <<enum E>>\n<<case A>>\n<<endenum>>\n<<if f(E.A) and f(1) and f(g())>>\n<<endif>>\n<<localise é-1>>\n{$b}";
    run("check", &format!("#one #two\ntags: a b\n{}", story(body)), "").never_complains();
}

#[test]
fn assert_is_quiet_once_the_game_defines_it() {
    let project = r#"{"definitions": "a.ysls.json"}"#;
    let ran = in_project("<<call assert(false)>>", project, r#"{"yarnName": "assert", "parameters": [{}]}"#);
    assert!(ran.exits(1).stderr.starts_with("error: assertion failed"));
    in_project("<<call assert(false, \"why\")>>", project, r#"{"yarnName": "assert", "parameters": [{}, {}]}"#)
        .never_complains()
        .prints("<<assert(false, \"why\")>>\n");
    run("play", &story("<<call assert(true)>>"), "[functions.assert]\nreturns = true").never_complains();
}

#[test]
fn a_host_file_does_not_make_the_game_more_lenient() {
    let host = "[variables]\ngold = 1\n[functions.has]\nreturns = true";
    run("play", &story("{has(1)} {has(\"a\")}\n{has()}\n{$gold}"), host).prints("True True\nTrue\n1\n").complains(&[
        "a string here",
        "`has` takes 1 argument",
        "only the host file tells its type",
    ]);
}

#[test]
fn only_check_doubts_that_the_game_has_a_function() {
    run("check", &story("<<call unlock()>>"), "").complains(&[REFUSES, "a.yarn:3:", "`unlock`"]);
    run("play", &story("<<call unlock()>>"), "").never_complains();
}

#[test]
fn a_project_of_version_two_has_no_newer_features() {
    let newer =
        ["<<enum E>>\n<<case A>>\n<<endenum>>", "<<declare $a = 1 + 1>>", "A <<once>>", "<<once>>\n<<endonce>>"];
    for body in newer {
        in_project(body, r#"{"projectFileVersion": 2}"#, "").succeeds().complains(&[REFUSES, "a.yarn:3:", "version 2"]);
        in_project(body, r#"{"projectFileVersion": 3}"#, "").succeeds().never_complains();
    }
}

fn in_release_two(command: &str, text: &str) -> Ran {
    Folder::with(&[("a.yarn", text), ("a.yarnproject", r#"{"projectFileVersion": 2}"#)]).run(&[command, "."]).succeeds()
}

#[test]
fn release_two_has_refusals_of_its_own() {
    for (body, what) in [
        ("<<declare $a = -1>>", "a negative number in a `declare`"),
        ("Note\\: this", "`\\:`"),
        ("<<jump  B>>\n===\ntitle: B\n---\nB", "a second space after `jump`"),
        ("<<elsewhere>>", "a command that starts with `else`"),
        ("<<case closed>>", "a command named `case`"),
        ("<<set $a = $b>>\n<<set $b = 1>>", "this first use of both `$a` and `$b`"),
        ("A\n===\ntitle: B // the inn\n---\nB", "a space or a comment beside a title"),
    ] {
        in_release_two("play", &story(body)).complains(&[&format!("{REFUSES} {what}")]);
        Folder::with(&[("a.yarn", &story(body))]).run(&["play", "a.yarn"]).never_shows(REFUSES);
    }
}

#[test]
fn release_two_accepts_much_that_three_refuses() {
    let head = "title: 1st.Inn-door!\nimage: http://a/b\nsubtitle: at night\nwhen: after dark\n---\n";
    let body = "{3-1} #shadow:none\n<<local>>\n<<jump>>\n<<call f(1)>>\n<<call f(\"a\")>>\nSay \"hi\": [a=b_c]now[/a]\n-> => A";
    in_release_two("check", &format!("{head}{body}\n===\n")).never_complains();
}

#[test]
fn release_two_is_read_as_it_reads() {
    in_release_two(
        "play",
        &story("A <<if false>>\n=> B\n{min(1, 2)}\n<<jump Raw>>\n===\ntitle: Raw\ntags: a rawText\n---\nC"),
    )
    .prints("A\n=> B\n1\n")
    .complains(&["ignores this condition", "no line groups", "has no `min`"]);
}
