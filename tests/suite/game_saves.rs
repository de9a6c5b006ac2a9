//! `--load` and `save --variables`.

use serde_json::{Value, json};

use crate::support::{Folder, Ran, fair, story};

const STORY: &str = "title: Start
---
<<declare $name = \"\">>
<<declare $gold = 0.5>>
Hello <<once>> #line:hello
<<once>>
Block
<<endonce>>
=> One #line:one
=> Two #line:two
{$name} {$gold} {visited_count(\"Start\")}
-> Ask <<once>> #line:ask
-> Go
===
";

fn load(save: &str) -> Ran {
    let folder = Folder::with(&[("a.yarn", STORY), ("s.json", save)]);
    folder.run(&["play", "a.yarn", "--load", "s.json", "--saliency", "best_least_recently_seen", "--choose", "2"])
}

#[test]
fn a_games_save_gives_variables_visits_flags_and_pick_counts() {
    let save = json!({
        "floatKeys": ["$gold", "$Yarn.Internal.Visiting.Start", "$Yarn.Internal.Content.ViewCount.line:one", "$gone"],
        "floatValues": [2.25, 3.0, 1.0, 1.0],
        "stringKeys": ["$name"], "stringValues": ["Ayla"],
        "boolKeys": ["$Yarn.Internal.Once.line:hello", "$Yarn.Internal.Once.line:ask", "$Yarn.Internal.Once.a1b2c3d4"],
        "boolValues": [true, true, true],
    });
    let ran = load(&format!("\u{feff}{save:#}").replace('\n', "\r\n")).succeeds();
    let ran = ran.prints("Block\nTwo\nAyla 2.25 3\n[1] Ask (unavailable)\n[2] Go\n> 2\n");
    ran.complains(&[
        "took 2 variables, 1 visit count, 2 `once` flags, 1 pick count",
        "`$gone`, `$Yarn.Internal.Once.a1b2c3d4`",
        "only by luck",
    ]);
    load(r#"{"gold": 4, "$name": "Bo", "$unset": null}"#)
        .succeeds()
        .prints_in_order(&["Bo 4 0"])
        .never_shows("warning");
}

#[test]
fn a_save_that_does_not_fit_is_refused_at_its_line() {
    for (save, words) in [
        ("{\n\"$gold\": \"much\"}", "not of type number"),
        ("{\n\"floatKeys\": [\"$gold\"], \"floatValues\": []}", "1 name, but `floatValues` has 0 values"),
        ("{\n\"boolKeys\": 3}", "not a list"),
        ("{\n\"boolKeys\": [3], \"boolValues\": [true]}", "no name"),
        ("{\n\"$gold\": ", "a save is JSON"),
        ("{\n\"format\": \"scriptdbg-session\"}", "--replay"),
        ("{\n\"floatKeys\": [\"$gold\"], \"floatValues\": [null]}", "null for `$gold`"),
        ("\n[1]", "a save is JSON"),
    ] {
        load(save).exits(1).prints("").complains(&["s.json:2", words]);
    }
}

#[test]
fn a_saved_story_goes_on_as_the_run_would_have_from_source_and_from_bytecode() {
    let folder = Folder::with(&[("a.yarn", STORY)]);
    folder.run(&["build", "a.yarn", "-o", "a.bin"]).succeeds();
    let first = "$name=\"A \\\"b\\\"\",$gold=0.1,@Start,pick=1,1";
    let whole = folder.run(&["play", "a.yarn", "--route", &format!("{first},@Start,2")]).succeeds().stdout;
    for file in ["a.yarn", "a.bin"] {
        folder.debug(&[file, "--route", first], &["continue", "save --variables s.json --force"]).succeeds();
        let save: Value = serde_json::from_slice(&folder.read("s.json")).unwrap();
        assert_eq!(
            save["floatKeys"],
            json!(["$gold", "$Yarn.Internal.Visiting.Start", "$Yarn.Internal.Content.ViewCount.line:one"])
        );
        assert_eq!(save["floatValues"], json!([0.1, 1.0, 1.0]));
        assert_eq!(
            [&save["boolKeys"][0], &save["boolKeys"][2]],
            ["$Yarn.Internal.Once.line:hello", "$Yarn.Internal.Once.line:ask"]
        );
        let rest =
            folder.run(&["play", file, "--load", "s.json", "--choose", "2"]).succeeds().never_shows("warning").stdout;
        assert!(rest.starts_with("Two\n") && whole.ends_with(&rest), "{whole}\n{rest}");
    }
}

#[test]
fn tables_are_saved_and_a_session_holds_the_save_itself() {
    let folder = Folder::fair();
    folder.debug(&fair(&["--route", "@Goat"]), &["continue", "save --variables s.json"]).succeeds();
    folder
        .debug(&fair(&["--load", "s.json"]), &["why basket(\"apple\")", "save bug.json"])
        .prints_in_order(&["is -1, from the save"]);
    folder.write("s.json", "{\"basket\": {\"apple\": 3, \"pie\": 1}}");
    folder.debug(&["--replay", "bug.json"], &["basket(\"apple\")"]).succeeds().prints_in_order(&["\n-1\n"]);
    folder.debug(&["--replay", "bug.json", "--load", "s.json"], &[]).exits(2).complains(&["another save"]);
    let ran = folder.debug(&fair(&["--load", "s.json", "--set", "basket(\"pie\")=5"]), &["vars basket"]);
    ran.succeeds().prints_in_order(&["\"apple\") = 3", "\"pie\") = 5"]);
}

#[test]
fn a_players_save_is_not_replaced_unasked() {
    let folder = Folder::fair();
    let before = folder.read("save.json");
    folder.debug(&fair(&[]), &["save --variables save.json"]).exits(1).complains(&["--force"]);
    assert_eq!(folder.read("save.json"), before);
}

#[test]
fn the_other_languages_keep_their_variables_too() {
    let classic = story("{$gold} {visited(\"Inn\")}\n<<set $gold to 7>>\n[[Inn]]\n===\ntitle: Inn\n---\nEnd");
    for (file, text, printed) in [
        ("a.yarn.txt", &*classic, "7 true\n"),
        ("a.pinion", "declare(int, $gold)\nLog($gold)\n$gold = 7", "7\n"),
        (
            "a.gcs",
            "global array int rows\nglobal array entity herd\nglobal int gold = 1\nmain {\nprint(gold)\nprint(rows)\ngold = 7\nrows[0] = 2\n}",
            "7\n[2]",
        ),
        ("a.cs", "echo($gold SPC $rows[$key @ \"a b\"]); $gold = 7; $rows[$key @ \"a b\"] = \"x\";", "7 x\n"),
    ] {
        let folder = Folder::with(&[(file, text)]);
        folder.debug(&[file], &["continue", "save --variables s.json"]).succeeds();
        folder.run(&["play", file, "--load", "s.json"]).succeeds().never_shows("warning").prints_in_order(&[printed]);
    }
}

#[test]
fn a_flag_with_no_id_stays_with_its_block_when_another_is_added() {
    let folder = Folder::with(&[("a.yarn", &story("<<once>>\nA gift\n<<endonce>>\nA wave <<once>>\nEnd"))]);
    folder.debug(&["a.yarn"], &["continue", "save --variables s.json"]).succeeds();
    folder.edit("a.yarn", "---\n", "---\n<<once>>\nA greeting\n<<endonce>>\n");
    folder.run(&["play", "a.yarn", "--load", "s.json"]).succeeds().prints("A greeting\nEnd\n").never_shows("warning");
}

#[test]
fn a_fixed_array_keeps_its_length() {
    let folder = Folder::with(&[("a.pinion", "declare(int[], $a, 3)\nLog($a[1])"), ("s.json", "{\"$a\": [7]}")]);
    folder.run(&["play", "a.pinion", "--load", "s.json"]).exits(1).complains(&["s.json:1", "3 elements, not 1"]);
    folder.run(&["play", "a.pinion", "--set", "$a=[7]"]).exits(1).complains(&["3 elements, not 1"]);
    folder.run(&["play", "a.pinion", "--set", "$a=[7,8,9]"]).succeeds().prints("8\n");
}
