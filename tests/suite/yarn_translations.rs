//! What `check --locale` finds in translations.

use crate::support::{Folder, Ran, story};

const COINS: &str = r#"[plural value={1} one="a coin" other="% coins" /]"#;
const PRONOUN: &str = r#"[select value={"m"} m="He" f="She" /] left"#;

fn game(body: &str, translations: &[(&str, &str)]) -> Folder {
    let listed: Vec<_> =
        translations.iter().map(|(code, _)| format!(r#""{code}": {{"strings": "{code}.csv"}}"#)).collect();
    let project = format!(r#"{{"localisation": {{{}}}}}"#, listed.join(","));
    let folder = Folder::with(&[("a.yarnproject", &project), ("a.yarn", &story(body))]);
    translations.iter().for_each(|(code, strings)| folder.write(&format!("{code}.csv"), strings));
    folder
}

fn check(folder: &Folder) -> Ran {
    folder.run(&["check", ".", "--locale", "all", "--deny", "warnings"])
}

fn check_row(line: &str, code: &str, text: &str, lock: &str) -> Ran {
    let strings = format!("id,text,lock\nline:a,\"{}\",{lock}\n", text.replace('"', "\"\""));
    check(&game(&format!("{line} #line:a"), &[(code, &strings)]))
}

#[test]
fn a_sound_row_gets_no_warning() {
    for (line, code, text) in [
        (COINS, "pl", r#"[plural value={0} one="%" few="%" many="%" /]"#),
        (COINS, "fr", r#"[plural value={0} one="%" other="%" /]"#),
        (COINS, "ja", "{0}枚"),
        (r#"[plural value={2} other="%" /]"#, "de", r#"[plural value={0} other="%" /]"#),
        (PRONOUN, "fi", "Hän lähti"),
        (PRONOUN, "de", r#"[select value={0} f="Sie [sic]" m="Er" /] ging"#),
        ("[wave size={2}]a[/wave]", "de", r"[wave size={0}]b[/wave] \[ [nomarkup][plural value={0} /][/nomarkup]"),
    ] {
        check_row(line, code, text, "").succeeds().never_complains();
    }
}

#[test]
fn a_faulty_row_is_named() {
    for (line, code, text, complaint) in [
        ("{1} of {2}", "de", "{0} von", "leaves out `{1}`"),
        (COINS, "de", "Münzen", "leaves out `{0}`"),
        ("{1}", "de", "[b]{0}", "never closed"),
        (COINS, "de", r#"[plural value="{0}" one="%" other="%" /]"#, "no quotes"),
        (COINS, "pl", r#"[plural value={0} one="%" other="%" /]"#, "`few` for 2, `many` for 5"),
        ("{1}", "sv", r#"[ordinal value={0} other="%e" /]"#, "`one` for 1"),
        (PRONOUN, "de", r#"[select value={0} m="Er" w="Sie" /]"#, "no text for `f`"),
        ("Hi", "de", "(NEEDS UPDATE) Na", "marked"),
        ("Hi", "de", "", "no text"),
    ] {
        check_row(line, code, text, "").exits(1).complains(&[&format!("{code}.csv:2:"), complaint]);
    }
}

#[test]
fn a_lock_is_of_the_text_in_yarn_spinners_table() {
    // The table has `A: { {0} # \[x\]`.
    let line = r"A: \{ {1 + 1} \# \[x\]  <<if true>>";
    check_row(line, "de", "{0}", "ae1a1c60").succeeds().never_complains();
    check_row(line, "de", "{0}", "0123abcd").exits(1).complains(&["de.csv:2:", "stale", "ae1a1c60"]);
    check_row("Hi 938", "de", "Na", "2117200").exits(1).complains(&["spreadsheet"]);
}

#[test]
fn what_unity_cannot_read_is_played_and_warned_of() {
    for (strings, complaint) in [
        ("id;text\nline:a;Na", "';'"),
        ("sep=,\nid,text\nline:a,Na", "for the header"),
        ("ID,Text\nline:a,Na", "`ID` or `Text`"),
        ("id,text\na,Na", "write `line:a`"),
    ] {
        let folder = game("Hi #line:a\nHi #shadow:a", &[("de", strings)]);
        folder.run(&["play", ".", "--locale", "de"]).succeeds().never_complains().prints("Na\nNa\n");
        folder.run(&["check", ".", "--locale", "de"]).succeeds().complains(&["Unity", complaint]);
    }
}

#[test]
fn every_fault_of_every_file_is_shown() {
    let body: String = (0..60).map(|number| format!("Hi #line:n{number}\n")).collect();
    let broken = "id,text\nline:n0,a,b\nline:n1,[b]";
    let folder = game(&(body + "Bye"), &[("cs", ""), ("de", ""), ("es", broken), ("fr", "id,text\nline:gone,Non")]);
    std::fs::remove_file(folder.path("cs.csv")).unwrap();
    folder.write("de.csv", b"id,text\nline:n0,Gr\xfc\xdfe");
    let faults = ["cannot read cs.csv", "de.csv:2:", "es.csv:2:", "es.csv:3:", "fr.csv:2:", "`#line:` tag"];
    let ran = folder.run(&["check", ".", "--locale", "all"]).exits(1).complains(&faults);
    assert_eq!(ran.stderr.matches("has no row").count(), 60);
}

#[test]
fn only_check_takes_all_locales() {
    game("Hi", &[]).run(&["play", ".", "--locale", "all"]).exits(2).complains(&["only for `check`"]);
}

#[test]
fn warnings_can_be_denied_in_any_language() {
    let folder = Folder::with(&[("good.cs", "echo(1);"), ("bad.cs", "function f() { echo(%unset); }")]);
    folder.run(&["check", "good.cs", "--deny", "warnings"]).succeeds().never_complains();
    folder.run(&["check", "bad.cs"]).succeeds();
    folder.run(&["check", "bad.cs", "--deny", "warnings"]).exits(1).complains(&["%unset", "--deny warnings"]);
}
