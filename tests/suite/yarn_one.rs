//! Classic stories that were written for Yarn Spinner 1.

use crate::support::{Folder, Ran, story};

fn run(body: &str, arguments: &[&str]) -> Ran {
    let text = story(body) + "title: End\n---\n===\n";
    Folder::with(&[("a.yarn.txt", &text)]).run(&[arguments, &["a.yarn.txt"]].concat())
}

fn play(body: &str) -> Ran {
    run(body, &["play", "--choose", "1"]).succeeds()
}

#[test]
fn a_condition_after_an_option_hides_it() {
    let body = "<<if true>>\n-> A <<if $key>> #x\n    No.\n-> B <<if !$key>>\n    Yes.\n-> C\n<<endif>>\nOn.";
    play(body).never_complains().prints("[1] B\n[2] C\n> 1\nYes.\nOn.\n");
}

#[test]
fn a_clause_that_is_closed_is_no_such_condition() {
    play("-> A <<if false>>\n    No.\n    <<endif>>\n-> B").never_complains().prints("[1] A\n[2] B\n> 1\n");
}

#[test]
fn the_story_ends_when_conditions_hide_every_option() {
    run("Well?\n-> A <<if false>>\nNever.", &["play"]).succeeds().prints("Well?\n");
    play("-> A <<if true>>\nOn.").prints("[1] A\n> 1\nOn.\n");
}

#[test]
fn a_space_may_come_before_a_list_of_arguments() {
    run(
        "<<ring (1 + 1, \"a\")>>\n<<ring ()>>\n<<wait (max(1, 2), x)>>\n<<move Al (1, 2) fast>>\n<<wait (1 + 1)>>",
        &["play"],
    )
    .succeeds()
    .prints("<<ring(2, \"a\")>>\n<<ring()>>\n<<wait (max(1, 2), x)>>\n<<move Al (1, 2) fast>>\n<<wait 2>>\n");
}

#[test]
fn each_difference_is_told_in_play() {
    for (body, line, what) in [
        ("<< stop >>\nOn.", 3, "ends the story"),
        ("[[A|End]]\nOn.", 4, "before it offers the links"),
        ("<<if $a>>\n[[A|End]]\n<<endif>>\n[[End]]", 6, "before it offers the links"),
        ("<<if true>>\nHm.\n[[A|End]]\n<<endif>>\n[[B|End]]", 7, "in one menu"),
        ("<<if false>>\n-> A\n    [[B|End]]\nHm.\n<<endif>>", 6, "before it offers the links"),
        ("<<if not visited(\"Start\")>>\nHi.\n<<endif>>", 3, "counts a visit"),
        ("<<call ring(1)>>", 3, "calls the function"),
        ("[[Pay {$n}|End]]", 3, "fills in"),
        ("[plural {$n} one=\"a\" other=\"b\"]", 3, "replaces `[select]`"),
        ("{1 or 0 and 0}", 3, "ranks"),
        ("Hi. <<if false>>", 3, "always shows"),
    ] {
        play(body).complains(&["warning", "Yarn 1", what, &format!("a.yarn.txt:{line}:")]);
    }
}

#[test]
fn what_plays_alike_gets_no_warning() {
    let body = "<<stop music>>\n<<call home>>\n{1 or (0 and 0)} {1 and 0 or 1} {visited(\"End\")}\n\
                <<if true>>\nHm.\n[[A|End]]\n<<if true>>\n[[B|End]]\n<<endif>>\n[[C|End]]\n<<else>>\nOh.\n[[D|End]]\n<<endif>>";
    run(body, &["check"]).succeeds().never_complains();
}

#[test]
fn play_tells_each_kind_once_and_check_every_time() {
    let body = "<<stop>>\n<<stop>>\n<<stop>>";
    let count = |ran: Ran| ran.stderr.matches("ends the story").count();
    assert_eq!(count(run(body, &["play"]).complains(&["`check` lists 2 more"])), 1);
    assert_eq!(count(run(body, &["check"])), 3);
}

#[test]
fn the_editors_json_is_named() {
    let nodes = r#"[{"title": "Start", "body": "Hi."}]"#;
    for text in [nodes, &format!("\u{feff}\n{{\n  \"nodes\": {nodes}\n}}")] {
        for options in [&[][..], &["--lang", "jacquard"], &["--lang", "yarn"]] {
            let ran = Folder::with(&[("a.json", text)]).run(&[&["check", "a.json"], options].concat());
            ran.exits(1).complains(&["a.json:", "Yarn Editor", ".yarn.txt"]);
        }
    }
    Folder::with(&[("a.json", "[{\"title\": 1}]")]).run(&["check", "a.json"]).exits(2).complains(&["--lang"]);
}
