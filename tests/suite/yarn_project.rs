//! `.yarnproject` files, and the translations and definitions that they name.

use crate::support::{Folder, Ran, story};

const PROJECT: &str = r#"{
  "projectFileVersion": 3,
  "excludeFiles": ["drafts"],
  "localisation": { "pl": { "strings": "pl.csv" } }
}"#;

const STRINGS: &str = "language,id,text\n\
    pl,line:a,\"{1}, [plural value={0} one=\"\"% kot\"\" few=\"\"% koty\"\" many=\"\"% kotów\"\" /]\"\n\
    pl,line:b,Pa\n";

fn play(project: &str, strings: &str, options: &[&str]) -> Ran {
    let text = story("{3} cats, {\"Ola\"} #line:a\nBye #line:b\nBye #shadow:b");
    let files = [("a.yarnproject", project), ("pl.csv", strings), ("act/a.yarn", &text), ("drafts/a.yarn", &text)];
    Folder::with(&files).run(&[&["play", "."], options].concat())
}

#[test]
fn a_project_leaves_out_what_it_excludes() {
    play(PROJECT, "", &[]).succeeds().never_complains().prints("3 cats, Ola\nBye\nBye\n");
}

#[test]
fn a_translation_reads_alike_however_it_was_saved() {
    let semicolons = STRINGS.replace(",id,", ";id;").replace(",line:a,", ";line:a;").replace(",line:b,", ";line:b;");
    let excel = format!("\u{feff}{}", semicolons.replace('\n', "\r\n"));
    for strings in [STRINGS, STRINGS.trim_end(), &excel, &format!("sep=;\n{semicolons};;\n")] {
        play(PROJECT, strings, &["--locale", "pl-PL"]).succeeds().never_complains().prints("Ola, 3 koty\nPa\nPa\n");
    }
}

#[test]
fn a_line_with_no_row_is_shown_as_written() {
    let ran = play(PROJECT, "id,text\nline:b,Pa", &["--locale", "pl"]).succeeds();
    ran.prints("3 cats, Ola\nPa\nPa\n").complains(&["a.yarn:3:", "no translation"]);
}

#[test]
fn a_broken_translation_names_its_line() {
    for (strings, complaint) in [
        ("name,words\n", ["pl.csv:1:", "`id` and `text`"]),
        ("id,text\nline:b,Pa\nline:a,\"{0}\n", ["pl.csv:3:", "never closed"]),
        ("id,text\nline:b,Pa, pa\n", ["pl.csv:2:", "3 cells"]),
        ("id,text\nline:a,{2}\n", ["pl.csv:2:", "2 values"]),
    ] {
        play(PROJECT, strings, &["--locale", "pl"]).exits(1).complains(&complaint);
    }
}

#[test]
fn a_broken_project_names_its_line() {
    for (old, new, place) in [(": 3", ": 9", ":2:"), ("[\"drafts\"]", "7", ":3:"), ("} }", "} / }", ":4:")] {
        play(&PROJECT.replace(old, new), "", &[]).exits(1).complains(&[&format!("a.yarnproject{place}")]);
    }
}

#[test]
fn an_unknown_locale_lists_the_known_ones() {
    play(PROJECT, STRINGS, &["--locale", "fr"]).exits(2).complains(&["en, pl"]);
}

#[test]
fn definitions_give_a_game_function_its_types() {
    let functions =
        r#"{"functions": [{"yarnName": "has", "parameters": [{"type": "string"}], "return": {"type": "bool"}}]}"#;
    let project = r#"{"projectFileVersion": 3, "definitions": "game.ysls.json"}"#;
    let check = |body| {
        let files = [("a.yarnproject", project), ("game.ysls.json", functions), ("a.yarn", &story(body))];
        Folder::with(&files).run(&["check", "a.yarnproject"])
    };
    check("<<set $armed = has(\"sword\")>>").succeeds();
    check("{has(1)}").exits(1).complains(&["a.yarn:3:", "expected a string"]);
}

/// A project whose files are given as bytes.
fn play_bytes(project: &[u8], line: &[u8], strings: &[u8], options: &[&str]) -> Ran {
    let folder = Folder::with(&[]);
    folder.write("a.yarnproject", project);
    folder.write("a.yarn", [b"title: Start\n---\n", line, b" #line:a\n===\n"].concat());
    folder.write("pl.csv", strings);
    folder.run(&[&["play", "."], options].concat())
}

#[test]
fn a_translation_that_is_not_utf8_is_refused_whatever_the_sources_are() {
    for options in [&["--locale", "pl"][..], &["--locale", "pl", "--encoding", "windows-1250"]] {
        let ran = play_bytes(PROJECT.as_bytes(), b"Cats", b"id,text\nline:a,Kot\xf3w\n", options).exits(1).prints("");
        assert!(!ran.complains(&["pl.csv:2:11", "CSV UTF-8"]).stderr.contains("--encoding"));
    }
}

#[test]
fn a_translation_is_unicode_whatever_the_sources_are() {
    let strings = "id,text\nline:a,Kotów\n";
    let utf16: Vec<_> = format!("\u{feff}{strings}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [strings.as_bytes(), &utf16] {
        let ran = play_bytes(PROJECT.as_bytes(), b"Cats", bytes, &["--locale", "pl", "--encoding", "windows-1250"]);
        ran.succeeds().never_complains().prints("Kotów\n");
    }
}

#[test]
fn other_files_that_the_game_would_garble_get_a_warning() {
    play_bytes(b"{\"by\": \"Zo\xeb\"}", b"Hi", b"", &[])
        .succeeds()
        .complains(&["a.yarnproject:1:", "save it as UTF-8"]);
    play_bytes(b"{}", b"Zo\xeb", b"", &[]).succeeds().complains(&["a.yarn:3:", "save it as UTF-8"]);
    let ran = play_bytes(b"{}", b"Zo\xeb", b"", &["--encoding", "windows-1252"]).succeeds();
    ran.prints("Zoë\n").complains(&["a.yarn:3:", "save it as UTF-8"]);
}

/// Each story is a node that says its own path. Gives those that a project takes.
fn taken(project: &str, stories: &[&str]) -> Vec<String> {
    let folder = Folder::with(&[("game/a.yarnproject", project), ("game/Talk/b.yarn.meta", "guid: 1")]);
    for (index, path) in stories.iter().enumerate() {
        folder.write(path, format!("title: N{index}\n---\n{path}\n===\n"));
    }
    let listing = folder.run(&["disasm", "game/a.yarnproject"]).succeeds().stdout;
    stories.iter().filter(|path| listing.contains(**path)).map(|path| path.to_string()).collect()
}

#[test]
fn patterns_read_as_in_yarn_spinner() {
    let all @ [a, b, c, sample, outside] =
        ["game/a.yarn", "game/Talk/b.yarn", "game/Talk/Été/c.YARN", "game/Old~/in/d.yarn", "common/e.yarn"];
    for (sources, excluded, expected) in [
        (r#""talk/""#, "", &[b, c][..]),
        (r#""Talk""#, "", &[b, c]),
        (r#""Talk", "a.yarn""#, "", &[a]),
        (r#""TALK/*""#, "", &[b]),
        (r#"".\\talk\\ÉTÉ\\C.yarn""#, "", &[c]),
        (r#""*/ÉTÉ/*.yarn""#, "", &[c]),
        (r#""../Common/*.yarn", "./*.yarn""#, "", &[a, outside]),
        (r#""**.yarn""#, r#""talk/*""#, &[a, sample]),
        (r#""**/*.yarn""#, r#""**/*~/*", "**/été""#, &[a, b]),
    ] {
        let project = format!(r#"{{"sourceFiles": [{sources}], "excludeFiles": [{excluded}]}}"#);
        assert_eq!(taken(&project, &all), expected, "{project}");
    }
}

#[test]
fn a_project_may_have_comments_commas_and_capitals() {
    let project = "/* a\n é */ { // b\n\"EXCLUDEFILES\": [\"drafts\",],\n\"Localisation\": {\"pl_PL\": {\"Strings\": \"PL.csv\",},},}";
    play(project, STRINGS, &["--locale", "pl_PL"]).succeeds().never_complains().prints("Ola, 3 koty\nPa\nPa\n");
    play(&project.replace("\"PL.csv\"", "7"), "", &[]).exits(1).complains(&["a.yarnproject:4:"]);
}

#[test]
fn definitions_are_found_from_the_workspace_and_read_loosely() {
    let functions = r#"{"FUNCTIONS": [{"yarnname": "has", /* x */ "Parameters": [{"TYPE": "string"},]}]}"#;
    let project = r#"{"definitions": ["${workspaceRoot}/Tools/game.ysls.json"]}"#;
    let files = [("in/a.yarnproject", project), ("tools/game.ysls.json", functions), ("in/a.yarn", &story("{has(1)}"))];
    Folder::with(&files).run(&["check", "in"]).exits(1).complains(&["expected a string"]);
}

#[test]
fn too_many_patterns_are_refused() {
    let patterns: Vec<_> = (0..=1000).map(|number| format!("\"{number}*\"")).collect();
    play(&format!("{{\"sourceFiles\": [{}]}}", patterns.join(",")), "", &[]).exits(1).complains(&["limit of 1000"]);
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_read_once() {
    let stray = story("Stray");
    let folder = Folder::with(&[("common/a.yarn", &story("Hi")), ("stray.yarn", &stray), ("game/notes.txt", "")]);
    for (link, target) in
        [("game/one", "../common"), ("game/two", "one"), ("game/up", ".."), ("common/back", "../game")]
    {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    folder.run(&["play", "game"]).succeeds().never_complains().prints("Hi\n");
    folder.write("game/a.yarnproject", "{}");
    folder.run(&["play", "game"]).succeeds().never_complains().prints("Hi\n");
}

const OLD_META: &str = "guid: 99\nScriptedImporter:\n  sourceScripts:\n  - {fileID: 1, guid: a1,\n    type: 3}\n  - {fileID: 0}\n  \
    serializedDeclarations:\n  - sourceYarnAsset: {fileID: 1, guid: c3, type: 3}\n  defaultLanguage: en-GB\n  \
    languagesToSourceAssets:\n  - languageID: en-GB\n    stringsFile: {instanceID: 0}\n  \
    - languageID: de\n    stringsFile: {fileID: 2, guid: b2, type: 3}\n";

fn old_game() -> Folder {
    Folder::with(&[
        ("ProjectSettings/version.txt", ""),
        ("Assets/Player.cs", "class Player {}"),
        ("Assets/Talk/Game.yarnproject", "title: Program\n---\n<<declare $gold = 3>>\n===\n"),
        ("Assets/Talk/Game.yarnproject.meta", OLD_META),
        ("Assets/Talk/unlisted.yarn", &story("No")),
        ("Assets/Talk/unlisted.yarn.meta", "guid: c3"),
        ("Packages/inn/a.yarn", "title: Inn\n---\n{$gold} coins #line:a\n<<return key>>\n===\n"),
        ("Packages/inn/a.yarn.meta", "fileFormatVersion: 2\nguid: a1\n"),
        ("Assets/de.csv", "id,text\nline:a,{0} Taler\n"),
        ("Assets/de.csv.meta", "guid: b2"),
    ])
}

#[test]
fn an_old_unity_project_finds_its_files_by_guid() {
    let game = old_game();
    game.run(&["play", "Assets/Talk/Game.yarnproject"])
        .succeeds()
        .never_complains()
        .prints("3 coins\n<<return key>>\n");
    game.run(&["play", ".", "--locale", "de"]).succeeds().never_complains().prints("3 Taler\n<<return key>>\n");
    game.write("Packages/inn/a.yarn", story("Hi #line:a"));
    for project in ["", "\u{feff}title: Program\r\n---\r\n===\r\n"] {
        game.write("Assets/Talk/Game.yarnproject", project);
        game.run(&["check", "Assets"]).succeeds().never_complains();
    }
}

#[test]
fn an_old_unity_project_says_what_is_missing() {
    let (game, meta) = (old_game(), "Assets/Talk/Game.yarnproject.meta");
    game.edit(meta, "{fileID: 0}", "{fileID: 1, guid: d4}");
    game.run(&["check", "."]).succeeds().complains(&["guid d4", "Game.yarnproject.meta:6:"]);
    game.edit(meta, "a1", "e5");
    game.run(&["check", "."]).exits(1).complains(&["guid e5", "Game.yarnproject.meta:4:"]);
    game.write(meta, "guid: 99");
    game.run(&["check", "."]).exits(1).complains(&["lists no scripts"]);
    std::fs::remove_file(game.path(meta)).unwrap();
    game.run(&["check", "."]).exits(1).complains(&["cannot read", "Game.yarnproject.meta"]);
}

#[test]
fn a_games_root_leads_to_its_own_story() {
    let unity = ["Library/x", "Packages/x", "Assets/Samples/x", "Assets/x~", "Assets/dev.yarnspinner.unity"];
    for (mark, own, others) in [("ProjectSettings/a", "Assets", &unity[..]), ("project.godot", "talk", &["addons/x"])] {
        let game = Folder::with(&[]);
        let write = |name: String, text: &str| game.write(&format!("src/game/{name}"), text);
        write(mark.into(), "");
        write(format!("{own}/Player.cs"), "class Player {}");
        write(format!("{own}/inn/a.yarn"), &story("Ours"));
        for other in others {
            write(format!("{other}/a.yarnproject"), "{}");
            write(format!("{other}/a.yarn"), &story("Theirs"));
        }
        game.run(&["play", "."]).succeeds().never_complains().prints("Ours\n");
        write(format!("{own}/inn/a.yarnproject"), "{}");
        game.run(&["play", "src/game"]).succeeds().never_complains().prints("Ours\n");
        ["b", "c"].iter().for_each(|name| write(format!("{own}/{name}.yarnproject"), "{}"));
        game.run(&["play", "."]).exits(2).complains(&[
            "3 projects",
            "inn/a.yarnproject",
            "b.yarnproject",
            "c.yarnproject",
        ]);
    }
}

#[test]
fn strings_may_be_named_from_the_games_root() {
    let game =
        Folder::with(&[("project.godot", ""), ("talk/a.yarn", &story("Hi #line:a")), ("de.csv", "id,text\nline:a,Na")]);
    let name = |strings| {
        game.write("talk/a.yarnproject", format!(r#"{{"localisation": {{"de": {{"strings": "{strings}"}}}}}}"#))
    };
    for strings in ["res://de.csv", "${UnityProjectRoot}/de.csv"] {
        name(strings);
        game.run(&["play", ".", "--locale", "de"]).succeeds().prints("Na\n");
    }
    name("unity:a1");
    game.write("de.asset", "");
    game.write("de.asset.meta", "guid: a1");
    game.run(&["play", ".", "--locale", "de"]).exits(1).complains(&["Unity asset"]);
    game.run(&["check", ".", "--locale", "all", "--deny", "warnings"]).succeeds().complains(&["Unity asset"]);
}

#[test]
fn a_case_has_the_same_spellings_everywhere() {
    let body = "<<enum Day>>\n<<case Mon>>\n<<case Tue>>\n<<endenum>>\n<<declare $day = Day.Mon>>\n{$day == .Tue}";
    let game = Folder::with(&[("a.yarn", &story(body))]);
    for case in ["\"Day.Tue\"", "\".Tue\"", "\"Tue\"", "1"] {
        game.write("host.toml", format!("[variables]\nday = {case}"));
        game.write("save.json", format!("{{\"$day\": {case}}}"));
        let set = format!("$day={case}");
        for option in [["--host", "host.toml"], ["--load", "save.json"], ["--set", &set], ["--route", &set]] {
            game.run(&[&["play", "a.yarn"][..], &option].concat()).succeeds().prints("True\n");
        }
    }
    game.write("host.toml", "[variables]\nday = \"Day.Wed\"");
    game.run(&["play", "a.yarn", "--host", "host.toml"]).exits(1).complains(&["host.toml:2:", "Day.Mon, Day.Tue"]);
}

#[cfg(unix)]
#[test]
fn a_session_reads_through_a_link_only_what_it_knew() {
    let folder = Folder::with(&[("common/a.yarn", &story("Hi")), ("game/a.yarnproject", "{}")]);
    std::os::unix::fs::symlink("../common", folder.path("game/talk")).unwrap();
    folder.debug(&["game"], &["save game/session.json"]).succeeds();
    folder.debug(&["--replay", "game/session.json"], &["continue"]).succeeds();
    folder.write("common/a.yarn", story("Private"));
    let ran = folder.debug(&["--replay", "game/session.json"], &["continue"]);
    ran.exits(2).complains(&["will not read"]).never_shows("Private");
}
