//! Files as people save them are read like clean ones.

use std::fs;

use crate::support::{Folder, repository};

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
