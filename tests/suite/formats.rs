//! What users stored with an earlier release still opens. The samples in `tests/formats` are frozen:
//! a new version of a format gets a new folder, and the old ones are never built again.

use std::fs;
use std::path::PathBuf;

use crate::support::{Folder, Ran, repository};

/// One language's files, as one release wrote them.
struct Sample {
    folder: Folder,
    /// The variable that each sample has.
    total: &'static str,
}

fn samples() -> Vec<Sample> {
    let entries = |folder: PathBuf| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let languages = entries(repository("tests/formats")).flat_map(entries).filter(|path| path.is_dir());
    let sample = |language: PathBuf| {
        let folder = Folder::with(&[]);
        for file in entries(language.clone()).chain([language.with_file_name("host.toml")]) {
            folder.write(file.file_name().unwrap().to_str().unwrap(), fs::read(&file).unwrap());
        }
        Sample {
            folder,
            total: if language.ends_with("npc") || language.ends_with("entity") { "total" } else { "$total" },
        }
    };
    let all: Vec<_> = languages.map(sample).collect();
    assert!(all.len() >= 12);
    all
}

impl Sample {
    fn debug(&self, arguments: &[&str], commands: &[&str]) -> Ran {
        // The classic sample has two menus of links in one node.
        self.folder.debug(arguments, commands).succeeds().complains_of_nothing_but("Yarn 1 offers")
    }

    fn without(self, files: &[&str]) -> Self {
        files.iter().for_each(|file| fs::remove_file(self.folder.path(file)).unwrap());
        self
    }
}

#[test]
fn frozen_bytecode_and_host_files_play_as_they_did() {
    for Sample { folder, .. } in samples() {
        let transcript = String::from_utf8(folder.read("transcript.txt")).unwrap();
        let ran = folder.run(&["play", "game.bin", "--host", "host.toml", "--choose", "1,1"]);
        ran.succeeds().never_complains().prints(&transcript);
    }
}

#[test]
fn frozen_bytecode_keeps_its_ids_and_tags() {
    let (game, host) = (repository("tests/formats/v3/yarn/game.bin"), repository("tests/formats/v3/host.toml"));
    let ran = Folder::with(&[]).run(&["play", game.to_str().unwrap(), "--json", "--host", host.to_str().unwrap()]);
    ran.prints_in_order(&[r#""id":"line:halt","tags":["mood:stern"]"#, r#""id":"line:pay","tags":["coin"]"#]);
}

#[test]
fn frozen_dwarf_and_sourcemaps_each_give_the_lines() {
    for dropped in [["game.jqrd.sourcemap", "game.jqrd.debug"].as_slice(), &["game.dwarf"]] {
        for sample in samples() {
            let commands = ["break 5", "info breakpoints", "vars", "disasm"];
            sample
                .without(dropped)
                .debug(&["game.bin", "--host", "host.toml"], &commands)
                .prints_in_order(&["Breakpoint 1 at game."]);
        }
    }
}

#[test]
fn frozen_sessions_open_with_their_edits_marks_and_breakpoints() {
    for sample in samples() {
        let commands = ["goto edited", &format!("print {}", sample.total), "info breakpoints"];
        let watch = format!("{} > 99", sample.total);
        let ran =
            sample.debug(&["--replay", "session.json"], &commands).prints_in_order(&["\n41\n", &watch, "warning"]);
        // An engine's stand-ins may be improved, and its session is then replayed by its lines.
        if !sample.folder.text("session.json").contains("stand_ins") {
            ran.never_prints("another build");
        }
    }
}

/// A file that an earlier release wrote, for scripts that a test holds.
fn frozen(name: &str) -> String {
    fs::read_to_string(repository("tests/formats").join(name)).unwrap()
}

#[test]
fn a_session_of_version_1_that_was_saved_after_going_back_opens_whole() {
    let main = "$a = 1;\nexec(\"./a.cs\");\nexec(\"./b.cs\");\necho(\"z=\" @ $z);\n";
    let scripts = [("mod/main.cs", main), ("mod/a.cs", "$x = 1;\n$x = 2;\n"), ("mod/b.cs", "$y = 1;\n")];
    let folder = Folder::with(&scripts);
    folder.write("bugs/s.json", frozen("v1/rewound.session.json"));
    let ran = folder.debug(&["--replay", "bugs/s.json"], &["goto edited", "continue"]).succeeds();
    ran.never_complains().never_prints("another build").prints_in_order(&["a.cs:2", "z=7"]);
    folder.write("mod/main.cs", "secret");
    folder.debug(&["--replay", "bugs/s.json"], &[]).exits(2).never_shows("secret");
}

#[test]
fn a_session_of_version_1_keeps_its_marks_where_the_host_file_set_an_entity_global() {
    let folder = Folder::with(&[("a.gcs", "global int gold = 1\nmain {\ngold++\ngold++\nprint(gold)\n}\n")]);
    folder.write("s.json", frozen("v1/host-variable.session.json"));
    folder
        .debug(&["--replay", "s.json"], &["goto second", "print gold"])
        .succeeds()
        .prints_in_order(&["a.gcs:4", "\n51\n"]);
}

#[test]
fn a_session_keeps_an_edit_and_a_watch_in_a_thread_that_was_idle() {
    let folder =
        Folder::with(&[("game.gcs", &frozen("v4/entity/game.gcs")), ("s.json", &frozen("v4/entity/session.json"))]);
    let ran = folder.debug(&["--replay", "s.json"], &["continue"]).succeeds();
    ran.prints_in_order(&["rounds changed", "old: 2", "thread 3 \"south\""]);
}

#[test]
fn a_session_of_version_1_has_the_frames_of_its_language() {
    let folder = Folder::copy_of("tests/formats/v1/entity");
    folder.edit("game.gcs", "b.twice() + \" \" + total)", "total)\nidle(9)\nprint(\"later\")");
    folder.debug(&["--replay", "session.json", "--frames", "600"], &["delete", "continue"]).prints_in_order(&["later"]);
}

#[test]
fn a_plan_of_version_1_passes() {
    let (story, host) = (frozen("v1/yarn/game.yarn"), frozen("v1/host.toml"));
    let folder =
        Folder::with(&[("game.yarn", &story), ("host.toml", &host), ("game.testplan", &frozen("v1/game.testplan"))]);
    folder.run(&["test", "game.yarn", "--host", "host.toml"]).succeeds().never_complains();
}

#[test]
fn a_session_that_ran_past_the_frame_limit_with_a_standing_answer_goes_on() {
    let script = "#META\nscheduling: Update\nloop: EveryTime\n#END_META\n#INIT\ndeclare(int, $n)\n#END_INIT\n#MAIN\n$n = Add($n, Tip())\n#END_MAIN\n";
    let folder = Folder::with(&[("a.pinion", script), ("s.json", &frozen("v2/frames.session.json"))]);
    let ran = folder.debug(&["--replay", "s.json"], &["continue", "$n"]).succeeds();
    ran.never_prints("another build").prints_in_order(&["run 2 frames", "run 3 frames", "\n15\n"]);
}

#[test]
fn a_games_host_file_save_session_and_plan_still_open() {
    let folder = Folder::with(&[]);
    for ending in ["yarn", "host.toml", "save.json", "session.json", "testplan"] {
        folder.write(&format!("conversations.{ending}"), frozen(&format!("v2/conversations.{ending}")));
    }
    let ran = folder.debug(&["--replay", "conversations.session.json"], &["continue", "$wishes", "purse"]).succeeds();
    ran.never_prints("another build").prints_in_order(&[
        "Who is there?\n8 5 20 True\n",
        "\n11\n",
        "\"coin\": 3, \"gem\": 1",
    ]);
    let loading = ["--host", "conversations.host.toml", "--load", "conversations.save.json"];
    folder.run(&[&["test", "conversations.yarn"], &loading[..]].concat()).succeeds().never_shows("warning");
}

#[test]
fn a_trace_of_version_1_plays_and_a_session_of_it_opens() {
    let folder = Folder::with(&[("v1/game.trace", &frozen("v1/game.trace"))]);
    folder.run(&["play", "v1/game.trace"]).succeeds().never_complains().prints(&frozen("v1/game.trace.txt"));
    folder.write("v2/s.json", frozen("v2/traced.session.json"));
    let ran = folder.debug(&["--replay", "v2/s.json"], &["history $clock"]).succeeds().never_prints("another build");
    ran.prints_in_order(&["by the game", "at the prompt  $clock = 41"]);
}
