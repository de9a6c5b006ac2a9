//! The manual's examples and the demos' compiled files are what the program gives today.
//! `BLESS=1` rewrites those that are not.
//!
//! In a `console` block of any page, a line that starts with `$ ` is run by the shell, beside a copy
//! of `demos`. A line that starts with the debugger's prompt is typed into the latest such command,
//! even from a later block. The other lines are what they print. Outside a block,
//! `<!-- $ command -->` runs a command without showing it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use similar::TextDiff;
use walkdir::WalkDir;

use crate::support::{BINARY, Folder, repository};

const PROMPT: &str = "(scriptdbg) ";

#[test]
fn every_console_example_prints_what_its_page_says() {
    let pages = files_under("docs").chain(files_under("demos")).chain([repository("README.md")]);
    for page in pages.filter(|path| path.extension().is_some_and(|ending| ending == "md")) {
        check(&page, rerun_examples(&fs::read_to_string(&page).unwrap()).as_bytes());
    }
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_its_heading() {
    let pages = files_under("docs").chain(files_under("demos")).chain([repository("README.md")]);
    for page in pages.filter(|path| path.extension().is_some_and(|ending| ending == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        let prose = text.split('`').step_by(2).collect::<String>();
        for link in prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let found = match heading {
                "" => target.exists(),
                _ => fs::read_to_string(target).unwrap_or_default().lines().any(|line| anchor(line) == heading),
            };
            assert!(found || link.contains("://"), "{} links to {link}", page.display());
        }
    }
}

fn anchor(heading: &str) -> String {
    let words = heading.split_once("# ").map_or("", |(_, words)| words).to_lowercase();
    words.replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-', "")
}

#[test]
fn the_demos_are_built_from_their_sources() {
    for (demo, arguments) in [
        ("lighthouse", "story.yarn.txt -o lighthouse.bin"),
        ("array-assign", "checkpoints.pinion --quirk array-assign -o checkpoints.bin"),
    ] {
        let (demo, folder) = (repository("demos").join(demo), Folder::with(&[]));
        let arguments: Vec<_> = ["build"].into_iter().chain(arguments.split(' ')).collect();
        folder.write(arguments[1], fs::read(demo.join(arguments[1])).unwrap());
        folder.run(&arguments).succeeds();
        for built in fs::read_dir(folder.path("")).unwrap().map(Result::unwrap) {
            check(&demo.join(built.file_name()), &fs::read(built.path()).unwrap());
        }
    }
}

#[test]
fn the_array_assign_demos_commands_find_the_bug() {
    let [program, commands] =
        ["checkpoints.bin", "commands.txt"].map(|name| repository("demos/array-assign").join(name));
    let arguments = ["run", program.to_str().unwrap(), "--batch", "--commands", commands.to_str().unwrap()];
    let ran = Folder::with(&[]).run(&arguments).succeeds().never_complains();
    ran.prints_in_order(&["$checkpoints[0] changed", "checkpoints.pinion:13", "$i = 5", "$checkpoints[5] = \"\""]);
}

#[track_caller]
fn check(path: &Path, fresh: &[u8]) {
    let kept = fs::read(path).unwrap_or_default();
    if kept != fresh && std::env::var_os("BLESS").is_some() {
        return fs::write(path, fresh).unwrap();
    }
    let [old, new] = [&kept, fresh].map(String::from_utf8_lossy);
    let changes = TextDiff::from_lines(&*old, &*new).unified_diff().to_string();
    assert!(kept == fresh, "{} is out of date: run the tests with BLESS=1\n{changes}", path.display());
}

fn files_under(folder: &str) -> impl Iterator<Item = PathBuf> {
    WalkDir::new(repository(folder)).into_iter().map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file())
}

/// The page, with the output in its examples replaced by what they print now.
fn rerun_examples(page: &str) -> String {
    let (mut shell, mut fresh, mut in_example) = (Shell::new(), String::new(), false);
    for line in page.lines() {
        let printed = if line.starts_with("```") {
            in_example = line == "```console";
            ""
        } else if !in_example {
            let unseen = line.strip_prefix("<!-- $ ").and_then(|rest| rest.strip_suffix(" -->"));
            unseen.into_iter().for_each(|command| _ = shell.start(command));
            ""
        } else if let Some(command) = line.strip_prefix("$ ") {
            shell.start(command)
        } else if let Some(input) = line.strip_prefix(PROMPT) {
            shell.enter(input)
        } else {
            continue;
        };
        fresh += &format!("{line}\n{printed}");
    }
    fresh
}

struct Shell {
    folder: Folder,
    directory: PathBuf,
    command: String,
    input: String,
    output: String,
}

impl Shell {
    fn new() -> Self {
        let folder = Folder::with(&[]);
        for path in files_under("demos") {
            folder.write(path.strip_prefix(repository("")).unwrap().to_str().unwrap(), fs::read(&path).unwrap());
        }
        Self { directory: folder.path(""), folder, command: String::new(), input: String::new(), output: String::new() }
    }

    fn start(&mut self, command: &str) -> &str {
        if let Some(directory) = command.strip_prefix("cd ") {
            self.directory.push(directory);
            return "";
        }
        (self.command, self.input, self.output) = (command.into(), String::new(), String::new());
        self.run()
    }

    fn enter(&mut self, input: &str) -> &str {
        self.input += &format!("{input}\n");
        self.run()
    }

    /// Runs are repeatable, so a line's reply is what a new run with that line prints beyond the last.
    fn run(&mut self) -> &str {
        self.folder.write(".input", &self.input);
        let script = format!("scriptdbg() {{ \"$BINARY\" \"$@\"; }}; exec 2>&1; {}", self.command);
        let mut shell = Command::new("sh");
        shell.args(["-c", &script]).current_dir(&self.directory).envs(self.folder.environment()).env("BINARY", BINARY);
        let ran = shell.stdin(File::open(self.folder.path(".input")).unwrap()).output().unwrap();
        let output = String::from_utf8_lossy(&ran.stdout).trim_end().lines().map(|line| format!("{line}\n")).collect();
        let before = std::mem::replace(&mut self.output, output);
        self.output.strip_prefix(&before).expect("a run repeats what the run before it printed")
    }
}
