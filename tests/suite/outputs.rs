//! What we write is whole or not there, and replaces nothing that a person wrote.

#[cfg(unix)]
use std::fs;
use std::process::Stdio;

use crate::support::{Folder, Ran, story};

#[test]
#[cfg(unix)]
fn a_build_or_a_save_that_is_killed_as_it_writes_leaves_the_old_files() {
    let folder = Folder::with(&[("a.yarn.txt", &story("Old"))]);
    let (build, save) = (["build", "a.yarn.txt"], ["run", "a.yarn.txt", "--batch", "-x", "save a.json"]);
    let files = || ["a.bin", "a.jqrdd", "a.dwarf", "a.jqrd.sourcemap", "a.json"].map(|name| folder.read(name));
    folder.run(&build).succeeds();
    folder.run(&save).succeeds();
    let old = files();
    folder.write("a.yarn.txt", story("New\n<<set $a to 1>>"));
    // A write past the limit on a file's size kills the process. One block lets the first files through.
    for (limit, arguments) in [("-f 0", &build[..]), ("-f 1", &build), ("-f 0", &save)] {
        assert_ne!(folder.run_limited(limit, arguments).status, Some(0));
        assert!(files() == old, "{arguments:?} changed a file");
    }
}

#[test]
fn no_output_replaces_a_source() {
    let folder = Folder::with(&[("a.cs", "echo(1);"), ("other.npc", "main() {}"), ("host.toml", "")]);
    for output in ["a.cs", "./a.cs", "other.npc", "host.toml"] {
        let (before, save) = (folder.read(output), format!("save {output}"));
        folder
            .run(&["build", "a.cs", "--host", "host.toml", "-o", output, "--force"])
            .exits(2)
            .complains(&["it is a source"]);
        folder
            .run(&["run", "a.cs", "--host", "host.toml", "--batch", "-x", &save])
            .exits(1)
            .complains(&["it is a source"]);
        assert_eq!(folder.read(output), before);
    }
}

/// For each kind of output: a file that it goes to, and the call that writes it.
const OUTPUTS: &[(&str, &[&str])] = &[
    ("a.bin", &["build", "a.yarn.txt"]),
    ("a.jqrdd", &["build", "a.yarn.txt"]),
    ("a.jqrd.sourcemap", &["build", "a.yarn.txt"]),
    ("a.jqrd.debug", &["build", "a.yarn.txt"]),
    ("a.dwarf", &["build", "a.yarn.txt"]),
    ("b.js", &["build", "b.cs", "--emit", "js"]),
    ("b.js.map", &["build", "b.cs", "--emit", "js"]),
    ("g.md", &["explore", "a.yarn.txt", "--graph", "g.md"]),
    ("g.mmd", &["explore", "a.yarn.txt", "--graph", "g.mmd"]),
    ("g.dot", &["explore", "a.yarn.txt", "--graph", "g.dot"]),
    ("c.info", &["explore", "a.yarn.txt", "--lcov", "c.info"]),
];

fn scripts() -> Folder {
    Folder::with(&[("a.yarn.txt", &story("Hello")), ("b.cs", "echo(1);")])
}

fn names(folder: &Folder, within: &str) -> Vec<String> {
    let entries = folder.path(within).read_dir().into_iter().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn an_output_replaces_only_an_empty_file_or_its_own_kind() {
    for &(file, call) in OUTPUTS {
        let folder = scripts();
        folder.write(file, "mine");
        let before = names(&folder, "");
        folder.run(call).exits(2).complains(&["will not overwrite", file, "--force"]);
        assert_eq!((folder.read(file), names(&folder, "")), (b"mine".into(), before));
        folder.run(&[call, &["--force"]].concat()).succeeds();
        let written = folder.read(file);
        folder.run(call).succeeds();
        folder.write(file, "");
        folder.run(call).succeeds();
        assert_eq!(folder.read(file), written);
    }
}

#[test]
fn a_graph_that_a_person_drew_or_added_to_is_kept() {
    let (folder, call) = (scripts(), ["explore", "a.yarn.txt", "--graph", "g.md"]);
    folder.run(&call).succeeds();
    let ours = String::from_utf8(folder.read("g.md")).unwrap();
    for theirs in [
        "```mermaid\nflowchart TD\n    A --> B\n```\n".into(),
        format!("{ours}Notes\n"),
        ours.replace("TD\n", "TD\n%% why\n"),
    ] {
        folder.write("g.md", theirs);
        folder.run(&call).exits(2);
    }
}

#[test]
fn save_replaces_a_session_but_needs_force_for_a_plan_or_anything_else() {
    let folder = scripts();
    let save = |command| -> Ran { folder.debug(&["a.yarn.txt"], &["continue", command]) };
    for command in ["save s.json", "save s.json", "save a.testplan"] {
        save(command).succeeds();
    }
    folder.write("my notes.json", "{}");
    save("save a.testplan").exits(1).complains(&["written by hand", "--force"]);
    save("save my notes.json").exits(1).complains(&["not a session"]);
    assert_eq!(folder.read("my notes.json"), b"{}");
    save("save a.testplan --force").succeeds();
    save("save --force my notes.json").succeeds();
    assert_eq!(folder.read("my notes.json"), folder.read("s.json"));
}

#[test]
fn a_missing_folder_is_made_and_its_files_find_their_sources() {
    let folder = scripts();
    folder.run(&["build", "a.yarn.txt", "-o", "out/new/a.bin"]).succeeds();
    folder.debug(&["out/new/a.bin"], &["save bugs/1/s.json"]).succeeds().never_complains();
    folder.debug(&["--replay", "bugs/1/s.json"], &[]).succeeds().never_complains().prints_in_order(&["Hello"]);
}

#[test]
#[cfg(unix)]
fn an_output_goes_through_a_link_and_keeps_the_mode_of_its_file() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = scripts();
    folder.write("real/s.json", "");
    fs::set_permissions(folder.path("real/s.json"), fs::Permissions::from_mode(0o600)).unwrap();
    for (target, link) in [("real/s.json", "s.json"), ("real/new.bin", "a.bin"), ("a.yarn.txt", "x.json"), ("o", "o")] {
        symlink(target, folder.path(link)).unwrap();
    }
    folder.debug(&["a.yarn.txt"], &["save s.json"]).succeeds();
    folder.run(&["build", "a.yarn.txt"]).succeeds();
    assert!(folder.path("s.json").is_symlink() && folder.read("real/new.bin").starts_with(b"JQRDL"));
    assert_eq!(folder.path("real/s.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    for name in ["s.json", "real/s.json"] {
        folder.debug(&["--replay", name], &[]).succeeds();
    }
    folder.debug(&["a.yarn.txt"], &["save x.json --force"]).exits(1).complains(&["it is a source"]);
    folder.debug(&["a.yarn.txt"], &["save o"]).exits(1).complains(&["not a regular file"]);
}

#[cfg(unix)]
const BUILD: [&str; 5] = ["a.bin", "a.dwarf", "a.jqrd.debug", "a.jqrd.sourcemap", "a.jqrdd"];

#[test]
#[cfg(unix)]
fn a_signal_as_a_build_writes_leaves_a_whole_set_and_no_other_file() {
    for signal in ["-INT", "-TERM"] {
        let folder = Folder::with(&[("a.yarn.txt", &story(&"Hello\n".repeat(5000)))]);
        let mut build = folder.command(&["build", "a.yarn.txt", "-o", "out/a.bin"]).spawn().unwrap();
        // The folder is made as the writing begins.
        while !folder.path("out").exists() {
            assert!(build.try_wait().unwrap().is_none_or(|status| status.success()));
            std::thread::yield_now();
        }
        std::process::Command::new("kill").args([signal, &build.id().to_string()]).status().unwrap();
        build.wait().unwrap();
        assert_eq!(names(&folder, "out"), BUILD);
    }
}

#[test]
fn builds_at_once_leave_one_set() {
    let folder = Folder::with(&[("one.yarn.txt", &story("One")), ("two.yarn.txt", &story("<<set $a to 2>>\nTwo"))]);
    for _ in 0..5 {
        let start =
            |source| folder.command(&["build", source, "-o", "out/a.bin"]).stderr(Stdio::null()).spawn().unwrap();
        for mut build in ["one.yarn.txt", "two.yarn.txt", "one.yarn.txt", "two.yarn.txt"].map(start) {
            assert!(build.wait().unwrap().success());
        }
        for options in [&["out/a.bin"][..], &["out/a.bin", "--sourcemap", "out/a.jqrd.sourcemap"]] {
            folder.debug(options, &["continue"]).succeeds().never_complains();
        }
    }
}

#[test]
fn save_knows_the_home_folder_and_spares_the_files_of_its_own_build() {
    let folder = scripts();
    folder.run(&["build", "a.yarn.txt"]).succeeds();
    folder.debug(&["a.bin"], &["save a.jqrdd --force"]).exits(1).complains(&["it is a source"]);
    folder.debug(&["a.bin"], &["save bugs/"]).exits(1).complains(&["names a folder"]);
    folder.debug(&["a.bin"], &["save ~/s.json"]).succeeds();
    assert!(folder.path(".home/s.json").is_file());
}
