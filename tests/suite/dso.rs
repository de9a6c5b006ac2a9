//! Compiled TorqueScript.

use crate::support::{Folder, repository};

const TRANSCRIPT: &str = "lit 1\nOUT!tagged\n";

fn compiled(version: u32) -> Vec<u8> {
    std::fs::read(repository(&format!("tests/dso/v{version}/lamp.cs.dso"))).unwrap()
}

fn source() -> String {
    std::fs::read_to_string(repository("tests/dso/lamp.cs")).unwrap()
}

fn folder(version: u32) -> Folder {
    let folder = Folder::with(&[]);
    folder.write("lamp.cs.dso", compiled(version));
    folder
}

#[test]
fn each_version_plays_as_its_source_and_names_its_engine() {
    Folder::with(&[("lamp.cs", &source())]).run(&["play", "lamp.cs"]).succeeds().prints(TRANSCRIPT);
    for (version, engine) in [(33, "tge"), (36, "tge"), (174, "tribes2"), (190, "blockland")] {
        let note = format!("taking `--engine {engine}`, because of lamp.cs.dso, of version {version}");
        folder(version).run(&["play", "lamp.cs.dso"]).succeeds().prints(TRANSCRIPT).complains(&[&note]);
    }
}

#[test]
fn with_no_source_it_is_debugged_in_rebuilt_statements_on_their_own_lines() {
    let commands =
        ["break lamp.cs:9", "continue", "continue", "print %hour", "why Porch.oil", "reverse-continue", "bt"];
    folder(174).debug(&["lamp.cs.dso"], &commands).succeeds().prints_in_order(&[
        "lamp.cs.dso/lamp.cs:9 in Lamp::burn",
        "%this.oil -= 1.5;",
        "3\n",
        "wrote  2.5 over 4",
        "#0 Lamp::burn(%this = 1027, %hours = 3, %unused3 = \"\")",
    ]);
}

#[test]
fn its_source_is_shown_only_while_that_says_the_same() {
    let folder = folder(190);
    folder.write("lamp.cs", source());
    let list = || folder.debug(&["lamp.cs.dso"], &["list 1,12", "continue"]).succeeds();
    list().prints_in_order(&["The wick is trimmed", TRANSCRIPT]);
    folder.edit("lamp.cs", "1.5", "9");
    list()
        .never_prints("wick")
        .prints_in_order(&["-= 1.5;", TRANSCRIPT])
        .complains(&["not showing lamp.cs: it does not match"]);
}

#[test]
fn disasm_shows_the_original_opcodes_under_their_statements() {
    let parts = [
        "Lamp::burn:",
        "FUNC_DECL",
        ":9  %this.oil -= 1.5;",
        "LOADIMMED_FLT    1.5",
        "[Loud]Lamp::burn:",
        "TAG_TO_STR",
    ];
    let folder = folder(36);
    folder.run(&["disasm", "lamp.cs.dso"]).succeeds().prints_in_order(&parts);
    folder.write("lamp.cs", source());
    folder.run(&["disasm", "lamp.cs.dso"]).succeeds().prints_in_order(&parts);
}

#[test]
fn exec_prefers_the_source_and_falls_back_to_it() {
    let folder = folder(33);
    folder.write("main.cs", "echo(isFile(\"lamp.cs\"));\nexec(\"./LAMP.cs\");");
    folder.run(&["play", "main.cs"]).succeeds().prints(&format!("0\n{TRANSCRIPT}"));
    let stopped = folder.debug(&["main.cs"], &["break lamp.cs:8", "continue", "save s.json"]);
    stopped.succeeds().prints_in_order(&["lamp.cs.dso/lamp.cs:8 in Lamp::burn"]);
    folder.debug(&["--replay", "s.json"], &["print %hour"]).prints_in_order(&["2\n"]).never_shows("another build");
    folder.run(&["build", "main.cs", "-o", "out/game.bin"]).succeeds();
    folder.run(&["play", "out/game.bin"]).succeeds().prints(&format!("0\n{TRANSCRIPT}"));
    folder.write("lamp.cs", "echo(\"edited\");");
    folder.run(&["play", "main.cs"]).succeeds().prints("1\nedited\n");
}

#[test]
fn it_may_be_named_among_sources_or_built_and_a_folder_of_them_is_checked() {
    let folder = folder(174);
    folder.write("more.cs", "echo(Porch.oil);");
    folder.run(&["play", "lamp.cs.dso", "more.cs"]).succeeds().prints(&format!("{TRANSCRIPT}-0.5\n"));
    folder.run(&["build", "lamp.cs.dso", "-o", "lamp.bin"]).succeeds();
    folder.run(&["play", "lamp.bin"]).succeeds().prints(TRANSCRIPT);
    folder.write("deep/cut.cs.dso", &compiled(174)[..90]);
    folder.run(&["check", "."]).exits(1).complains(&["cut.cs.dso: it is cut short"]);
}

#[test]
fn a_damaged_or_unknown_file_is_refused_by_name() {
    let whole = compiled(174);
    let cases: [(&[u8], &str); 6] = [
        (b"", "it is cut short"),
        (&whole[..whole.len() - 1], "it is cut short or damaged"),
        (&[&whole[..], b"\0"].concat(), "it goes on past its last table"),
        (&[&41_u32.to_le_bytes(), &whole[4..]].concat(), "it is of version 41, and scriptdbg reads 33, 36, 174, 190"),
        (b"version https://git-lfs.github.com/spec/v1\n", "it is only a pointer of Git LFS"),
        (&[&whole[..], &vec![0; 16 << 20]].concat(), "it is over the limit of 16 MiB"),
    ];
    for (bytes, cause) in cases {
        let folder = Folder::with(&[("main.cs", "echo(exec(\"bad.cs\"));")]);
        folder.write("bad.cs.dso", bytes);
        folder.run(&["check", "bad.cs.dso"]).exits(1).complains(&[&format!("cannot load bad.cs.dso: {cause}")]);
        folder.run(&["play", "main.cs"]).succeeds().prints("0\n").complains(&["main.cs:1:6: warning", cause]);
    }
}
