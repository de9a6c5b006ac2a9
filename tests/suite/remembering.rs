//! Breakpoints and displays last from one run at a terminal to the next.

use std::fs;
use std::path::PathBuf;

use crate::support::{Folder, repository, story};
use crate::terminal::Terminal;

fn start(folder: &Folder, file: &str) -> Terminal {
    let mut terminal = Terminal::start(folder, &["run", file, "--plain"]);
    terminal.shows("Paused at the start");
    terminal
}

fn finish(mut terminal: Terminal, commands: &str) {
    terminal.types(&format!("{commands}\rquit\r")).exits(0);
}

fn folder() -> Folder {
    Folder::with(&[("a.yarn.txt", &story("One\nTwo\nThree\n<<set $a to 1>>"))])
}

fn stored(folder: &Folder) -> PathBuf {
    let mut files = walkdir::WalkDir::new(folder.path(".home")).into_iter().map(|entry| entry.unwrap().into_path());
    files.find(|path| path.extension().is_some_and(|ending| ending == "json")).unwrap()
}

#[test]
fn two_instances_keep_each_others_changes() {
    let folder = folder();
    finish(start(&folder, "a.yarn.txt"), "break 4");
    let (first, second) = (start(&folder, "a.yarn.txt"), start(&folder, folder.path("a.yarn.txt").to_str().unwrap()));
    finish(first, "delete 1\rbreak 5");
    finish(second, "break 6\rdisplay $a");
    let mut third = start(&folder, "a.yarn.txt");
    third.shows("2 breakpoints and 1 display").types("info breakpoints\r");
    third.shows("Breakpoint 1 at a.yarn.txt:5").shows("Breakpoint 2 at a.yarn.txt:6");
}

#[test]
fn those_of_version_1_are_recalled_and_can_be_deleted() {
    let folder = folder();
    finish(start(&folder, "a.yarn.txt"), "break 4");
    fs::copy(repository("tests/formats/v1/remembered.json"), stored(&folder)).unwrap();
    let mut terminal = start(&folder, "a.yarn.txt");
    terminal.shows("2 breakpoints and 1 display");
    finish(terminal, "delete 1");
    start(&folder, "a.yarn.txt").shows("1 breakpoint and 1 display");
}

#[test]
fn those_of_a_newer_version_are_left_for_it() {
    let (folder, newer) = (folder(), r#"{"version": 99, "breakpoints": "in another shape"}"#);
    finish(start(&folder, "a.yarn.txt"), "break 4");
    fs::write(stored(&folder), newer).unwrap();
    finish(start(&folder, "a.yarn.txt"), "break 5");
    assert_eq!(fs::read_to_string(stored(&folder)).unwrap(), newer);
}
