//! Where release 2 of Yarn Spinner runs a story otherwise than release 3.

use crate::support::{Folder, story};

fn project(text: &str) -> Folder {
    Folder::with(&[("Assets/a.yarnproject", r#"{"projectFileVersion": 2}"#), ("Assets/a.yarn", text)])
}

#[test]
fn later_keywords_are_commands() {
    let ran = project(&story("<<return>>\n<<detour left>>\n<<once>>\nDone.")).run(&["play", "."]).succeeds();
    ran.prints("<<return>>\n<<detour left>>\n<<once>>\nDone.\n");
}

#[test]
fn a_story_that_needs_release_3_or_a_game_that_has_it_gets_it() {
    let detour = story("<<detour Aside>>\nBack.") + "title: Aside\n---\nAside.\n===\n";
    project(&detour).run(&["play", "."]).complains(&["projectFileVersion"]).prints("Aside.\nBack.\n");
    let folder = project(&story("Hidden. <<if false>>\nShown."));
    folder.run(&["play", "."]).prints("Hidden.\nShown.\n");
    folder.write("Packages/manifest.json", r#"{"dependencies": {"dev.yarnspinner.unity": "3.1.3"}}"#);
    folder.run(&["play", "."]).never_complains().prints("Shown.\n");
}

#[test]
fn a_stop_counts_no_visit_and_a_jump_counts_it_first() {
    let text = story("<<jump {\"N\" + string(visited_count(\"Start\"))}>>")
        + "title: N1\n---\n{visited(\"N1\")}\n<<stop>>\n===\n";
    project(&text).run(&["play", ".", "--route", "@Start,@N1"]).succeeds().prints("False\nFalse\n");
}

#[test]
fn a_random_float_is_any_float() {
    let folder = project(&story("{random_range_float(1, 2)}"));
    folder.run(&["play", ".", "--route", "random_range_float=1.5"]).succeeds().prints("1.5\n");
}

#[test]
fn markup_follows_its_own_rules() {
    let lines = "[a=dark_red]x[/a]\n[wait=1]Open\na[p/] b [p/] c\n[link=\"a:b\"]x[/link]\n\
        [plural value=\"1\" one=\"% cat\" other=\"% cats\"/]\n[nomarkup][b][/nomarkup]\n[a=-1]x[/a]";
    let ran = project(&story(lines)).run(&["play", "."]).complains(&["a.yarn:9", "bad markup"]);
    ran.prints("x\nOpen\na b c\nx\n1 cat\n[b]\n[a=-1]x[/a]\n");
}

#[test]
fn in_an_older_unity_project_a_menu_goes_on_after_an_empty_line() {
    let (guid, text) = ("2".repeat(32), story("-> A\n\n-> B"));
    let meta = format!("ScriptedImporter:\n  sourceScripts:\n  - {{fileID: 1, guid: {guid}, type: 3}}\n");
    let own = format!("guid: {guid}\n");
    let files = [("a.yarnproject", ""), ("a.yarnproject.meta", &meta), ("a.yarn", &text), ("a.yarn.meta", &own)];
    Folder::with(&files).run(&["play", ".", "--choose", "2"]).succeeds().prints("[1] A\n[2] B\n> 2\n");
}

#[test]
fn dashes_past_the_third_are_the_first_line() {
    let folder = project("title: Start\n-----\nHi\n===\n");
    folder.run(&["play", "."]).succeeds().complains(&["a.yarn:2", "three dashes"]).prints("--\nHi\n");
}
