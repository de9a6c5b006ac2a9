//! The full-screen UI of the real binary, on a pseudo-terminal.
#![cfg(unix)]

use std::io::{Read, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use vt100::{Color, MouseProtocolMode};

use crate::support::{BINARY, Folder, repository, story};

const F5: &str = "\x1b[15~";
const F8: &str = "\x1b[19~";
const SHIFT_F8: &str = "\x1b[19;2~";
const ENDLESS: &str = "<<set $n += 1>>\nLap {$n}\n[[Start]]";

struct Terminal {
    folder: Folder,
    pty: Box<dyn MasterPty + Send>,
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    bytes: Receiver<Vec<u8>>,
    parser: vt100::Parser,
}

impl Terminal {
    fn debugging(body: &str) -> Self {
        Self::run(Folder::with(&[("a.yarn.txt", &story(body))]), &["a.yarn.txt"])
    }

    fn run(folder: Folder, arguments: &[&str]) -> Self {
        let pair = native_pty_system().openpty(PtySize { rows: 24, cols: 80, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new(BINARY);
        command.args(["run"].iter().chain(arguments));
        command.cwd(folder.path(""));
        folder.environment().into_iter().for_each(|(name, value)| command.env(name, value));
        let (child, mut reader) = (pair.slave.spawn_command(command).unwrap(), pair.master.try_clone_reader().unwrap());
        let (sender, bytes) = mpsc::channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        let (keyboard, parser) =
            (pair.master.take_writer().unwrap(), vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0));
        Self { folder, pty: pair.master, child, keyboard, bytes, parser }.shows("(scriptdbg)")
    }

    fn keys(mut self, keys: &str) -> Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn signal(self, name: &str) -> Self {
        self.send(name);
        self
    }

    fn send(&self, signal: &str) {
        let command = format!("kill -{signal} {}", self.child.process_id().unwrap());
        assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
    }

    fn resize(mut self, cols: u16, rows: u16) -> Self {
        self.parser.screen_mut().set_size(rows.try_into().unwrap(), cols.try_into().unwrap());
        self.pty.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    #[track_caller]
    fn shows(self, text: &str) -> Self {
        self.until(text, |screen| screen.contents().contains(text))
    }

    #[track_caller]
    fn restores(self) -> Self {
        self.until("the terminal as it was", |screen| {
            let has_mouse = screen.mouse_protocol_mode() != MouseProtocolMode::None;
            !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste() || has_mouse)
        })
    }

    /// Ends, and leaves the terminal echoing lines again.
    #[track_caller]
    fn ends(self, successfully: bool) {
        let mut terminal = self.restores();
        assert_eq!(terminal.child.wait().unwrap().success(), successfully);
        assert!(format!("{:?}", terminal.pty.get_termios().unwrap().local_flags).contains("ICANON"));
    }

    /// The limit only keeps a failing test from waiting for ever.
    #[track_caller]
    fn until(mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> Self {
        let deadline = std::time::Instant::now() + Duration::from_secs(60);
        while !holds(self.parser.screen()) {
            match self.bytes.recv_timeout(deadline.saturating_duration_since(std::time::Instant::now())) {
                Ok(bytes) => self.parser.process(&bytes),
                Err(_) => panic!("expected {what} on\n{}", self.parser.screen().contents()),
            }
        }
        self
    }

    fn has_colour(&self) -> bool {
        let mut cells =
            (0..24).flat_map(|row| (0..80).filter_map(move |column| self.parser.screen().cell(row, column)));
        cells.any(|cell| (cell.fgcolor(), cell.bgcolor()) != (Color::Default, Color::Default))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = self.child.kill();
        }
    }
}

#[test]
fn a_compiled_story_is_stepped_through_both_ways() {
    let demo = repository("demos/lighthouse/lighthouse.bin");
    let terminal = Terminal::run(Folder::with(&[]), &[demo.to_str().unwrap(), "-x", "break Store"]);
    let terminal = ["Source", "Variables", "Stack", "Options"].into_iter().fold(terminal, Terminal::shows);
    let terminal = terminal.keys(F8).keys(F8).shows("30  was null").keys("$minutes * 2\r").shows(" 60 ");
    let terminal = terminal.keys(SHIFT_F8).shows("null  was 30").keys(F5).shows("waiting for a choice");
    terminal.keys("1").shows("→ Store").keys("1").shows("stopped: breakpoint 1").keys("\x04").ends(true);
}

#[test]
fn the_screen_stays_live_during_a_run_which_ctrl_c_interrupts() {
    let terminal = Terminal::debugging(ENDLESS).keys(F5).shows("running").shows("Ctrl-C interrupt");
    let terminal = terminal.until("a pane full of laps", |screen| screen.contents().matches("Lap ").count() > 5);
    terminal.keys("6 * 7\x03").shows("stopped: interrupted").keys("\r").shows(" 42 ").keys("quit\r").ends(true);
}

#[test]
fn a_signal_leaves_the_terminal_as_it_was() {
    Terminal::debugging("One").signal("TERM").ends(false);
    Terminal::debugging(ENDLESS).keys(F5).shows("running").signal("HUP").ends(false);
}

#[test]
fn suspending_gives_the_terminal_back_until_it_is_resumed() {
    let mut terminal = Terminal::debugging("One").keys("\x1a").restores();
    // The process stops a moment after it has given the terminal back, and a resume before that is lost.
    let resumed = (0..600).find_map(|_| {
        terminal.send("CONT");
        terminal.bytes.recv_timeout(Duration::from_millis(100)).ok()
    });
    terminal.parser.process(&resumed.unwrap());
    terminal.shows("Variables").keys(F5).shows("ended").keys("\x04").ends(true);
}

#[test]
fn resizing_redraws_at_once() {
    let terminal = Terminal::debugging("One").resize(20, 4).shows("Needs 24×6");
    terminal.resize(140, 42).shows("F9 or a click").keys("\x04").ends(true);
}

#[test]
fn colour_is_used_unless_it_is_refused() {
    assert!(Terminal::debugging("One").shows("F1 help").has_colour());
    let folder = Folder::with(&[("a.yarn.txt", &story("One"))]);
    assert!(!Terminal::run(folder, &["a.yarn.txt", "--color", "never"]).shows("F1 help").has_colour());
}

#[test]
fn a_saved_file_is_noticed() {
    let terminal = Terminal::debugging("Draft");
    terminal.folder.write("a.yarn.txt", story("Final"));
    terminal.shows("a.yarn.txt was saved").keys("\x12").shows("3  Final");
}
