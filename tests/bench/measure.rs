//! Running a program and noting what it cost.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub const BINARY: &str = env!("CARGO_BIN_EXE_scriptdbg");

pub struct Cost {
    /// Of processor time.
    pub seconds: f64,
    /// The most that was resident.
    pub mebibytes: f64,
    pub stdout: String,
}

pub fn workloads() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bench/workloads")
}

/// Writes a generated input, and gives its path.
pub fn scratch(name: &str, text: &str) -> String {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, text).unwrap();
    path.display().to_string()
}

/// None if the program is not installed.
pub fn once(command: &[&str]) -> Option<Cost> {
    // On Linux a child starts with its parent's peak memory, so reset ours.
    std::fs::write("/proc/self/clear_refs", "5").ok();
    let mut child =
        Command::new(command[0]).args(&command[1..]).stdin(Stdio::null()).stdout(Stdio::piped()).spawn().ok()?;
    let mut stdout = String::new();
    child.stdout.take()?.read_to_string(&mut stdout).unwrap();
    let used = child.wait4().unwrap();
    assert!(used.status.success(), "{command:?} failed");
    let seconds = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    Some(Cost { seconds, mebibytes: used.rusage.maxrss as f64 / f64::from(1 << 20), stdout })
}

/// The fastest run of each command, since noise only adds. They take turns, so that a slow spell falls on all alike.
pub fn side_by_side<const N: usize>(commands: [&[&str]; N]) -> [Option<Cost>; N] {
    const ROUNDS: usize = 5;
    let mut runs = commands.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        commands.iter().zip(&mut runs).for_each(|(command, runs)| runs.extend(once(command)));
    }
    runs.map(|runs| runs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)))
}

/// A debugger at its prompt.
pub struct Prompt(Child, BufReader<ChildStdout>);

impl Prompt {
    pub fn open(file: &str) -> Self {
        let mut child =
            Command::new(BINARY).args(["run", file]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let mut prompt = Self(child, stdout);
        prompt.time("info marks");
        prompt
    }

    /// The seconds that a user waits for a command's reply.
    pub fn time(&mut self, command: &str) -> f64 {
        let start = Instant::now();
        writeln!(self.0.stdin.as_mut().unwrap(), "{command}\nprint 987654").unwrap();
        assert!((&mut self.1).lines().any(|line| line.unwrap() == "987654"), "no reply to {command}");
        start.elapsed().as_secs_f64()
    }
}

impl Drop for Prompt {
    fn drop(&mut self) {
        drop(self.0.stdin.take());
        self.0.wait().unwrap();
    }
}
