//! The subcommands that run with no debugger.

use std::io::Read;
use std::process::Stdio;

use crate::support::{Folder, Ran, fair, story};

const MENU: &str = "Guard: Halt.\n-> Bribe\n    Paid.\n-> Leave\n    Gone.";
const ENDLESS: &str = "Again.\n[[Start]]";

fn folder(body: &str) -> Folder {
    Folder::with(&[("a.yarn.txt", &story(body))])
}

fn play(body: &str, options: &[&str], stdin: &str) -> Ran {
    folder(body).run_with_stdin(&[&["play", "a.yarn.txt"], options].concat(), stdin)
}

#[test]
fn choices_come_from_the_option_and_then_from_stdin() {
    play(&format!("{MENU}\n{MENU}"), &["--choose", "1"], "\r\n2\r\n")
        .succeeds()
        .prints("Guard: Halt.\n[1] Bribe\n[2] Leave\n> 1\nPaid.\nGuard: Halt.\n[1] Bribe\n[2] Leave\n> 2\nGone.\n")
        .never_complains();
}

#[test]
fn a_choice_that_is_missing_or_wrong_fails_at_its_menu() {
    play(MENU, &[], "").exits(1).complains(&["a.yarn.txt:4", "--choose"]);
    play(MENU, &["--choose", "3"], "").exits(1).complains(&["a.yarn.txt:4", "2 options"]);
    play(MENU, &["--choose", "0"], "").exits(1).complains(&["cannot choose 0"]);
    play(MENU, &[], "bribe\n").exits(1).complains(&["`bribe` is not the number"]);
}

#[test]
fn json_has_one_object_for_each_event() {
    play("<<wait 2>>\n<<ring(1)>>\n-> Go", &["--json", "--choose", "1"], "").succeeds().prints(concat!(
        "{\"event\":\"command\",\"text\":\"wait 2\"}\n",
        "{\"event\":\"call\",\"name\":\"ring\",\"arguments\":[1],\"text\":\"ring(1)\"}\n",
        "{\"event\":\"options\",\"options\":[{\"text\":\"Go\",\"available\":true}]}\n",
        "{\"event\":\"choice\",\"number\":1}\n",
    ));
}

#[test]
fn help_errors_and_transcripts_all_take_their_colour_by_one_rule() {
    let folder = Folder::with(&[("a.yarn.txt", &story("Ann: Hello"))]);
    let forced = ("CLICOLOR_FORCE", "1");
    for call in [&["--help"][..], &["play", "--nonsense"], &["play", "missing.yarn"], &["play", "a.yarn.txt"]] {
        let has_colour = |options: &[&str], environment: &[(&str, &str)]| {
            let ran = folder.command(&[call, options].concat()).envs(environment.to_vec()).output().unwrap();
            [ran.stdout, ran.stderr].concat().contains(&0x1b)
        };
        assert!(!has_colour(&[], &[("CLICOLOR", "1")]), "{call:?}");
        assert!(has_colour(&[], &[forced]), "{call:?}");
        assert!(!has_colour(&[], &[forced, ("NO_COLOR", "1")]), "{call:?}");
        assert!(!has_colour(&["--color=never"], &[forced]), "{call:?}");
        assert!(has_colour(&["--color", "always"], &[("NO_COLOR", "1")]), "{call:?}");
    }
}

#[test]
fn a_pipe_gets_the_text_as_it_is_and_colour_escapes_it() {
    play("a\x07b", &[], "").prints("a\x07b\n");
    play("Ann: a\x07b", &["--color", "always"], "").prints_in_order(&["\x1b[", "Ann", "a\\x07b"]);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = folder(ENDLESS);
    let mut command = folder.command(&["play", "a.yarn.txt"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 7]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn the_step_limit_ends_an_endless_story() {
    play(ENDLESS, &["--max-steps", "50"], "").exits(1).prints_in_order(&["Again."]).complains(&["--max-steps"]);
}

#[test]
fn a_wrong_call_exits_with_2() {
    for options in [["--choose", "one"], ["--lang", "lua"], ["--encoding", "klingon"], ["--max-memory", "lots"]] {
        play("Hi", &options, "").exits(2).prints("").complains(&options);
    }
    let folder = Folder::with(&[("notes.txt", "")]);
    folder.run(&["play", "absent.yarn.txt"]).exits(2).complains(&["absent.yarn.txt"]);
    folder.run(&["play", "notes.txt"]).exits(2).complains(&["--lang"]);
}

#[test]
fn a_build_is_named_after_its_source_and_plays_the_same() {
    let folder = Folder::with(&[("act one/gate.v2.yarn.txt", &story("Hello"))]);
    for (source, built) in [("act one/gate.v2.yarn.txt", "gate.v2.bin"), ("act one", "act one.bin")] {
        folder.run(&["build", source]).succeeds().prints("").never_complains();
        folder.run(&["play", built]).succeeds().prints("Hello\n");
    }
}

#[test]
fn a_build_that_fails_leaves_the_old_files() {
    let folder = folder("Hello");
    folder.run(&["build", "a.yarn.txt"]).succeeds();
    folder.run(&["build", "a.yarn.txt", "-o", "a.yarn.txt"]).exits(2).complains(&["will not overwrite"]);
    folder.run(&["build", "a.yarn.txt", "--emit", "js"]).exits(2).complains(&["JavaScript"]);
    folder.run(&["build", "a.bin"]).exits(2).complains(&["bytecode already"]);
    folder.write("a.yarn.txt", story("<<if>>"));
    folder.run(&["build", "a.yarn.txt"]).exits(1).complains(&["a.yarn.txt:3"]);
    folder.run(&["play", "a.bin"]).succeeds().prints("Hello\n");
}

#[test]
fn check_is_silent_unless_something_is_wrong() {
    folder(MENU).run(&["check", "a.yarn.txt"]).succeeds().prints("").never_complains();
    folder("[[Strat]]").run(&["check", "a.yarn.txt"]).exits(1).prints("").complains(&["a.yarn.txt:3", "`Start`"]);
}

#[test]
fn a_missing_source_troubles_the_listing_and_not_the_player() {
    let folder = folder("Hello");
    folder.run(&["build", "a.yarn.txt"]).succeeds();
    folder.run(&["disasm", "a.bin"]).succeeds().prints_in_order(&["Start:", "a.yarn.txt:3  Hello"]);
    std::fs::remove_file(folder.path("a.yarn.txt")).unwrap();
    folder.run(&["disasm", "a.bin"]).succeeds().complains(&["--source-root"]);
    assert!(!folder.run(&["play", "a.bin"]).succeeds().stderr.contains("--source-root"));
}

#[test]
fn completions_know_the_options_and_the_languages() {
    Folder::with(&[]).run(&["completions", "bash"]).succeeds().prints_in_order(&["--quirk", "jacquard"]);
}

#[test]
fn the_manual_names_every_subcommand_and_option() {
    let manual = include_str!("../../docs/cli.md");
    let folder = Folder::with(&[]);
    let help = folder.run(&["-h"]).succeeds().stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for subcommand in listed.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help") {
        assert!(manual.contains(&format!("`{subcommand}")), "docs/cli.md lacks {subcommand}");
        let help = folder.run(&[subcommand, "-h"]).succeeds().stdout;
        let words = help.split(|c: char| !c.is_alphanumeric() && c != '-');
        for option in words.filter(|word| word.starts_with("--") && *word != "--help") {
            assert!(manual.contains(option), "docs/cli.md lacks {subcommand} {option}");
        }
    }
}

#[test]
fn control_characters_stay_text_in_diagnostics_and_in_json() {
    let folder =
        Folder::with(&[("a.yarn.txt", &story("a\u{9b}2J")), ("b.yarn.txt", &story("<<set $a to \"\u{9b}\" +>>"))]);
    folder.run(&["check", "b.yarn.txt"]).exits(1).complains(&["\\x9b"]).never_shows("\u{9b}");
    let ran = folder.run(&["play", "a.yarn.txt", "--json", "--color", "always"]).succeeds().never_shows("\u{9b}");
    assert_eq!(serde_json::from_str::<serde_json::Value>(&ran.stdout).unwrap()["text"], "a\u{9b}2J");
}

#[test]
fn a_route_and_a_first_value_may_come_with_the_quotes_that_command_prompt_leaves() {
    let call = ["play", "--route", "'@Miller,2'", "--set", "'$pennies=1'"];
    Folder::fair()
        .run(&[&call[..], &fair(&[])].concat())
        .succeeds()
        .prints_in_order(&["Buy a bag (unavailable)", "> 2"]);
}

#[test]
fn a_windows_path_in_a_project_is_told_how_to_spell_its_backslash() {
    let folder = Folder::with(&[("a.yarnproject", r#"{"sourceFiles": ["Dialogue\a.yarn"]}"#)]);
    folder.run(&["check", "a.yarnproject"]).exits(1).complains(&["a.yarnproject:1", "write `/` or `\\\\`"]);
}
