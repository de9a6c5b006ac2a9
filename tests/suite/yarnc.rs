//! `.yarnc` files. Yarn Spinner 2.5.1 and 3.2.7 compiled those in `tests/yarnc` from the stories beside them.

use std::fs;

use serde_json::json;

use crate::editor::Editor;
use crate::support::{Folder, repository, story};

const ENDINGS: [&str; 4] = [".yarnc", "-Lines.csv", "-Metadata.csv", ".yarn"];

/// The first `files` of a sample's files.
fn sample(release: &str, name: &str, files: usize) -> Folder {
    let folder = Folder::with(&[]);
    for file in ENDINGS[..files].iter().map(|ending| format!("{name}{ending}")) {
        folder.write(&file, fs::read(repository(&format!("tests/yarnc/{release}/{file}"))).unwrap());
    }
    folder
}

fn field(number: u8, bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    prost::encoding::bytes::encode(number.into(), &bytes.to_vec(), &mut out);
    out
}

/// A program of release 3 whose one node has these instructions, each as its field's number and its message.
fn assembled(instructions: &[(u8, &[u8])]) -> Vec<u8> {
    let node: Vec<_> = instructions.iter().flat_map(|(kind, message)| field(7, &field(*kind, message))).collect();
    field(2, &[field(1, b"Start"), field(2, &node)].concat())
}

#[test]
fn a_program_plays_and_explores_as_its_source_does() {
    let v3 = ["shop", "once", "saliency", "detours", "enums-and-smart-variables"].map(|name| ("v3", name));
    for (release, name) in v3.into_iter().chain([("v2", "shop")]) {
        let folder = sample(release, name, 4);
        let choices = if name == "shop" { "1,1,3" } else { "2,1,2" };
        for command in [&["play", "--choose", choices][..], &["explore"]] {
            let run = |ending| folder.run(&[command, &[&format!("{name}{ending}")]].concat());
            let (source, compiled) = (run(".yarn"), run(".yarnc"));
            assert!(source.stdout.contains('\n') && !compiled.stderr.contains(".yarnc"), "{name}: {}", compiled.stderr);
            assert_eq!(compiled.stdout.replace("Ghost.046f8d25", "Ghost#1"), source.stdout, "{name}");
        }
    }
}

#[test]
fn with_no_source_each_line_stands_where_its_table_says() {
    for release in ["v2", "v3"] {
        let commands =
            ["break shop.yarn:20", "continue", "1", "list 13,15", "why $coins", "reverse-step", "print $coins * 2"];
        sample(release, "shop", 3)
            .debug(&["shop.yarnc"], &commands)
            .succeeds()
            .complains(&["rebuilt"])
            .prints_in_order(&[
                "Breakpoint 1, at shop.yarnc/shop.yarn:20",
                "13  Pell: You have {$coins} coins.",
                "14  -> Rope, 4 coins <<if $coins >= 4>>",
                "15      <<set $coins = $coins - 4>>",
                "wrote  3 over 7",
                "\n6\n",
            ]);
    }
}

#[test]
fn a_source_is_shown_only_while_it_is_what_was_compiled() {
    let commands = ["break Counter", "continue", "list 13,23"];
    let edited = |old, new| {
        let folder = sample("v3", "shop", 4);
        folder.edit("shop.yarn", old, new);
        folder
    };
    let ran = edited("title: Start", "// A new first line.\ntitle: Start").debug(&["shop.yarnc"], &commands);
    ran.never_complains().prints_in_order(&[" shop.yarn:14", "// never affordable"]);
    for (old, new) in [
        ("$coins -= 4", "$coins -= 5"),
        ("-> Nothing more", "<<set $coins\n-> Nothing more"),
        ("Brown paper", "Blue paper"),
        ("$coins = 7", "$coins = 70"),
        ("#line:hello", "#line:hi"),
        ("#mood:warm", "#mood:cold"),
        ("position: 40,-12", "tracking: always"),
        ("title: Counter", "title: New\n---\nHi\n===\ntitle: Counter"),
    ] {
        let folder = edited(old, new);
        let ran = folder.debug(&["shop.yarnc"], &commands).complains_of_nothing_but("shop.yarn has changed");
        ran.prints_in_order(&["shop.yarnc/shop.yarn:13", "$coins - 4"]).never_prints("affordable");
        folder.run(&["check", "shop.yarnc", "--deny", "warnings"]).exits(1).complains(&["has changed"]);
    }
}

#[test]
fn a_copy_of_a_game_goes_by_its_own_sources() {
    let (folder, sample) = (Folder::with(&[]), sample("v3", "shop", 4));
    for file in ENDINGS.map(|ending| format!("shop{ending}")) {
        ["old", "new"].iter().for_each(|copy| folder.write(&format!("{copy}/{file}"), sample.read(&file)));
    }
    let lines = String::from_utf8(sample.read("shop-Lines.csv")).unwrap();
    folder.write("new/shop-Lines.csv", lines.replace("shop.yarn", folder.path("old/shop.yarn").to_str().unwrap()));
    folder.debug(&["new/shop.yarnc"], &[]).never_complains().prints_in_order(&["new/shop.yarn:7"]);
}

#[test]
fn sources_are_found_by_the_end_of_another_machines_path() {
    let folder = sample("v3", "shop", 4);
    folder.write("Talk/shop.yarn", folder.read("shop.yarn"));
    fs::remove_file(folder.path("shop.yarn")).unwrap();
    let lines = String::from_utf8(folder.read("shop-Lines.csv")).unwrap();
    folder.write("shop-Lines.csv", lines.replace(",shop.yarn,", r",C:\Game\Talk\shop.yarn,"));
    folder.debug(&["shop.yarnc"], &[]).never_complains().prints_in_order(&["Talk/shop.yarn:7"]);
}

#[test]
fn a_table_cannot_have_a_file_elsewhere_shown() {
    let (folder, elsewhere) = (sample("v3", "shop", 3), Folder::with(&[]));
    let start = "title: Start\n---\nPell: Welcome to the chandlery.\n<<jump Counter>>\n===\n";
    elsewhere.write("shop.yarn", format!("{start}title: Diary\n---\nsecret\n===\n"));
    let lines = String::from_utf8(folder.read("shop-Lines.csv")).unwrap();
    folder.write("shop-Lines.csv", lines.replace("shop.yarn", elsewhere.path("shop.yarn").to_str().unwrap()));
    folder.debug(&["shop.yarnc"], &["list", "search secret"]).prints_in_order(&["No line holds"]).never_shows("Diary");
}

#[test]
fn sources_give_back_enums_and_the_names_of_smart_variables() {
    let name = "enums-and-smart-variables";
    let arguments = [&format!("{name}.yarnc"), "--set", "$tide=Tide.High"];
    let ran = sample("v3", name, 4).debug(&arguments, &["vars", "print $flag == .Red"]).succeeds().never_complains();
    ran.prints_in_order(&["$tide = 1  Tide.High", "$afloat = true  smart bool", "\ntrue\n"]);
}

#[test]
fn with_no_tables_lines_show_their_ids() {
    let ran = sample("v3", "shop", 1).run(&["play", "shop.yarnc", "--choose", "3"]).succeeds();
    ran.complains(&["no shop-Lines.csv"]).prints_in_order(&["line:hello\n", " 7\n[1] line:"]);
}

#[test]
fn a_table_of_another_build_is_warned_of() {
    let folder = sample("v3", "shop", 3);
    folder.edit("shop-Lines.csv", "have {0} coins", "have coins");
    folder.run(&["check", "shop.yarnc"]).succeeds().complains(&["shop-Lines.csv:3", "1 value"]);
    let folder = sample("v3", "shop", 3);
    folder.edit("shop-Lines.csv", "line:hello", "line:new,Hi,shop.yarn,Start,6\nline:hello");
    folder.run(&["check", "shop.yarnc"]).succeeds().complains(&["shop-Lines.csv:2", "no such line"]);
}

#[test]
fn a_table_that_is_named_stands_for_the_one_beside_it() {
    let folder = sample("v3", "shop", 3);
    fs::rename(folder.path("shop-Lines.csv"), folder.path("words.csv")).unwrap();
    let ran = folder.debug(&["shop.yarnc", "--dialogue", "words.csv"], &["list shop.yarn:13"]).succeeds();
    ran.prints_in_order(&["13  Pell: You have {$coins} coins."]);
}

#[test]
fn a_translation_comes_from_the_project_or_is_named() {
    let folder = sample("v3", "shop", 3);
    folder.write("de.csv", "id,text\nline:hello,Pell: Willkommen.\n");
    folder.run(&["play", "shop.yarnc", "--locale", "de"]).exits(2).complains(&["--dialogue"]);
    folder.write("a.yarnproject", r#"{"localisation": {"de": {"strings": "de.csv"}}}"#);
    for option in [["--locale", "de"], ["--dialogue", "de.csv"]] {
        let ran = folder.run(&[&["play", "shop.yarnc", "--choose", "3"], &option[..]].concat()).succeeds();
        ran.prints_in_order(&["Pell: Willkommen.\nPell: You have 7 coins."]).complains(&["no translation"]);
        folder.run(&[&["check", "shop.yarnc"], &option[..]].concat()).complains(&["de.csv has no row"]);
    }
}

#[test]
fn a_save_has_the_games_own_names_for_once_flags() {
    let folder = sample("v3", "once", 3);
    folder.debug(&["once.yarnc"], &["continue", "save --variables save.json"]).succeeds();
    let save = String::from_utf8(folder.read("save.json")).unwrap();
    assert!(save.contains("$Yarn.Internal.Once.") && !save.contains("$scriptdbg"), "{save}");
    folder.run(&["play", "once.yarnc", "--load", "save.json"]).prints_in_order(&["You again"]).never_prints("new face");
}

#[test]
fn sessions_and_plans_work_on_a_listing() {
    let folder = sample("v2", "shop", 3);
    let commands = ["break 15", "continue", "1", "save s.json", "continue", "1", "continue", "save shop.testplan"];
    folder.debug(&["shop.yarnc"], &commands).succeeds();
    let ran = folder.debug(&["--replay", "s.json"], &["info breakpoints"]).succeeds().never_prints("another build");
    ran.prints_in_order(&["shop.yarnc/shop.yarn:15", "shop.yarn:15"]);
    folder.run(&["test", "shop.yarnc"]).succeeds().prints_in_order(&["ok"]);
}

#[test]
fn disasm_shows_each_releases_own_instructions() {
    let ran = sample("v2", "shop", 3).run(&["disasm", "shop.yarnc"]);
    ran.prints_in_order(&["Start:", "Welcome to the chandlery", "RUN_LINE         line:hello 0", "RUN_NODE"]);
    let ran = sample("v3", "shop", 3).debug(&["shop.yarnc"], &["next", "disasm"]);
    ran.prints_in_order(&["▶    1  RunNode          Counter"]);
}

#[test]
fn an_editor_is_given_the_listing() {
    let mut editor = Editor::with(&[]);
    let sample = sample("v3", "shop", 3);
    editor.launch(json!({ "program": sample.path("shop.yarnc"), "stopOnEntry": true }));
    editor.stops("entry");
    let source = editor.ask("stackTrace", json!({ "threadId": 1 }))["stackFrames"][0]["source"].clone();
    let text = editor.ask("source", json!({ "sourceReference": source["sourceReference"] }))["content"].clone();
    assert!(text.as_str().unwrap().lines().nth(6).unwrap().starts_with("Pell: Welcome"));
    editor.ask("setBreakpoints", json!({ "source": source, "breakpoints": [{ "line": 13 }] }));
    assert_eq!(editor.go("continue", "breakpoint"), 13);
}

#[test]
fn a_damaged_file_says_what_is_wrong() {
    let whole = sample("v3", "shop", 1).read("shop.yarnc");
    let (line, end) = (&field(1, b"line:a")[..], (20, &[][..]));
    let deep = [(7, &[][..]), (8, &[13, 0, 0, 128, 63]), (12, &field(1, b"string"))];
    let deep = [&deep[..1], &deep[1..].repeat(300), &[end]].concat();
    for (bytes, complaint) in [
        (whole[..whole.len() / 2].to_vec(), "cut short"),
        (Vec::new(), "no nodes"),
        (story("Hello").into_bytes(), "no program that Yarn Spinner compiled"),
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "git lfs pull"),
        (assembled(&[(3, line)]), "cut short"),
        (assembled(&[(3, &[line, &[16, 2]].concat()), end]), "instruction 0 of `Start`, it takes more values"),
        (assembled(&[(9, &[8, 1]), (10, &[8, 99]), end]), "instruction 1 of `Start`, a jump goes"),
        (assembled(&[(3, line), (1, &[]), end]), "a jump goes"),
        (assembled(&[(30, &[]), end]), "a later release"),
        (assembled(&[(13, &field(1, b"$gone")), (10, &[8, 2]), end]), "`$gone` has no first value"),
        (assembled(&deep), "limit of 200"),
    ] {
        let folder = Folder::with(&[]);
        folder.write("a.yarnc", bytes);
        folder.run(&["play", "a.yarnc"]).exits(1).complains(&["cannot load a.yarnc", complaint]);
    }
}
