//! Files as people save them are read like clean ones, and what we write is whole or not there.

use std::fs;

use crate::support::{Folder, repository, story};

const SOURCES: [&str; 6] = [
    "jacquard/game.yarn.txt",
    "yarn/game.yarn",
    "pinion/game.pinion",
    "npc/game.npc",
    "entity/game.gcs",
    "torque/game.cs",
];

fn sample(name: &str) -> String {
    fs::read_to_string(repository("tests/formats/v1").join(name)).unwrap()
}

fn as_people_save(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let notepad = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    [windows.into(), notepad, text.trim_end().into(), format!("{text}\n \n\n").into()]
}

#[test]
fn sources_and_host_files_play_alike_however_they_were_saved() {
    for source in SOURCES {
        let (language, file) = source.split_once('/').unwrap();
        let (name, transcript) = (format!("my 'mod' é/旅 #1 {file}"), sample(&format!("{language}/transcript.txt")));
        for (script, host) in as_people_save(&sample(source)).into_iter().zip(as_people_save(&sample("host.toml"))) {
            let folder = Folder::with(&[]);
            folder.write(&name, script);
            folder.write("host.toml", host);
            let ran = folder.run(&["play", &name, "--host", "host.toml", "--choose", "1,1"]);
            ran.succeeds().complains_of_nothing_but("Yarn 1 offers").prints(&transcript);
        }
    }
}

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
        folder.run(&["build", "a.cs", "--host", "host.toml", "-o", output]).exits(2).complains(&["it is a source"]);
        folder
            .run(&["run", "a.cs", "--host", "host.toml", "--batch", "-x", &save])
            .exits(1)
            .complains(&["it is a source"]);
        assert_eq!(folder.read(output), before);
    }
}
