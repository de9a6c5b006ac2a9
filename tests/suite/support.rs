//! Runs the real binary in a scratch folder.
//!
//! ```ignore
//! Folder::with(&[("a.yarn.txt", &story("Hello"))]).run(&["play", "a.yarn.txt"]).succeeds().prints("Hello\n");
//! ```

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_scriptdbg");

/// The arguments that open [`Folder::fair`], followed by more.
pub fn fair<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&["fair.yarnproject", "--host", "host.toml"], more].concat()
}

/// A path within the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A Yarn story of one node, whose body starts on line 3.
pub fn story(body: &str) -> String {
    format!("title: Start\n---\n{body}\n===\n")
}

/// A temporary folder, which is also the home of the runs in it.
pub struct Folder(TempDir);

impl Folder {
    /// Each file is a name and its text.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// A copy of the demo of a whole game. See [`fair`].
    pub fn fair() -> Self {
        Self::copy_of("demos/village-fair")
    }

    /// Of a folder of the repository that has only files.
    pub fn copy_of(path: &str) -> Self {
        let folder = Self::with(&[]);
        for file in repository(path).read_dir().unwrap().map(Result::unwrap) {
            folder.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.run_with_stdin(arguments, "")
    }

    /// `run --batch`, with these commands.
    pub fn debug(&self, arguments: &[&str], commands: &[&str]) -> Ran {
        let commands = commands.iter().flat_map(|command| ["-x", command]);
        self.run(&["run", "--batch"].into_iter().chain(arguments.iter().copied()).chain(commands).collect::<Vec<_>>())
    }

    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.text(name);
        assert!(text.contains(old), "{name} lacks {old:?}:\n{text}");
        self.write(name, text.replace(old, new));
    }

    pub fn run_with_stdin(&self, arguments: &[&str], stdin: &str) -> Ran {
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(stdin.as_bytes()).unwrap();
        input.rewind().unwrap();
        Ran::of(self.command(arguments).stdin(input))
    }

    /// Under a limit of the shell's, such as `-v 1000`. `OPTIMISED` may name a faster build to run.
    #[cfg(unix)]
    pub fn run_limited(&self, limit: &str, arguments: &[&str]) -> Ran {
        let (mut shell, binary) = (Command::new("sh"), std::env::var_os("OPTIMISED").unwrap_or(BINARY.into()));
        shell.args(["-c", &format!(r#"ulimit {limit} && exec "$0" "$@""#)]).arg(binary).args(arguments);
        Ran::of(shell.current_dir(self.0.path()).envs(self.environment()))
    }

    /// For a test that must hold the pipes itself.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments).current_dir(self.0.path()).envs(self.environment());
        command
    }

    /// Keeps a run from the user's own history and settings.
    pub fn environment(&self) -> Vec<(&'static str, PathBuf)> {
        let homes =
            ["HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"].map(|name| (name, self.path(".home")));
        let colour = [("NO_COLOR", ""), ("CLICOLOR", "1"), ("CLICOLOR_FORCE", ""), ("TERM", "xterm-256color")];
        colour.map(|(name, value)| (name, value.into())).into_iter().chain(homes).collect()
    }
}

/// A finished run. An assertion that fails shows all of it.
pub struct Ran {
    call: String,
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            call: command.get_args().map(|argument| argument.to_string_lossy()).collect::<Vec<_>>().join(" "),
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        self.expect(self.status == Some(status), &format!("exit status {status}"));
        self
    }

    /// The whole of stdout.
    #[track_caller]
    pub fn prints(self, stdout: &str) -> Self {
        self.expect(self.stdout == stdout, &format!("stdout to be\n{stdout}"));
        self
    }

    /// Parts of stdout, in this order.
    #[track_caller]
    pub fn prints_in_order(self, parts: &[&str]) -> Self {
        let rest = parts.iter().try_fold(self.stdout.as_str(), |rest, part| Some(rest.split_once(part)?.1));
        self.expect(rest.is_some(), &format!("stdout to have, in order, {parts:?}"));
        self
    }

    #[track_caller]
    pub fn never_prints(self, part: &str) -> Self {
        self.expect(!self.stdout.contains(part), &format!("stdout to lack {part:?}"));
        self
    }

    /// Parts of stderr, in any order.
    #[track_caller]
    pub fn complains(self, parts: &[&str]) -> Self {
        self.expect(parts.iter().all(|part| self.stderr.contains(part)), &format!("stderr to have {parts:?}"));
        self
    }

    #[track_caller]
    pub fn complains_of_nothing_but(self, part: &str) -> Self {
        let mut complaints = self.stderr.split("\n\n").filter(|complaint| !complaint.trim().is_empty());
        let holds = complaints.all(|complaint| complaint.lines().next().is_some_and(|first| first.contains(part)));
        self.expect(holds, &format!("no complaint but {part:?}"));
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn never_shows(self, part: &str) -> Self {
        self.expect(!self.stderr.contains(part), &format!("stderr to lack {part:?}"));
        self.never_prints(part)
    }

    #[track_caller]
    pub fn never_complains(self) -> Self {
        self.expect(self.stderr.is_empty(), "nothing on stderr");
        self
    }

    #[track_caller]
    fn expect(&self, holds: bool, what: &str) {
        let Self { call, status, stdout, stderr } = self;
        assert!(holds, "expected {what}\n--- scriptdbg {call}: {status:?}\n--- stdout\n{stdout}--- stderr\n{stderr}");
    }
}
