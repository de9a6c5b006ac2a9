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
    for (old, new, place) in [(": 3", ": 9", ":2:"), ("[\"drafts\"]", "7", ":3:"), ("} }", "}, }", ":4:")] {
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
