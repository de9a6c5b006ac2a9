//! Runs the real binary on a pseudo-terminal, and reads its screen.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::{BINARY, Folder};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    master: Box<dyn MasterPty + Send>,
}

impl Terminal {
    /// Of 80 columns and 24 rows.
    pub fn start(folder: &Folder, arguments: &[&str]) -> Self {
        let size = PtySize::default();
        let pair = native_pty_system().openpty(size).unwrap();
        let mut command = CommandBuilder::new(BINARY);
        command.args(arguments);
        command.cwd(folder.path(""));
        folder.environment().into_iter().for_each(|(name, value)| command.env(name, value));
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), channel());
        let child = pair.slave.spawn_command(command).unwrap();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        let keyboard = pair.master.take_writer().unwrap();
        let parser = vt100::Parser::new(size.rows.try_into().unwrap(), size.cols.try_into().unwrap(), 0);
        Self { child, keyboard, output, parser, master: pair.master }
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    /// Enter is `\r`.
    pub fn types(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.parser.screen_mut().set_size(rows.try_into().unwrap(), cols.try_into().unwrap());
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    pub fn process_id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    /// Whether it passes on whole lines, as a shell expects to find it.
    #[cfg(unix)]
    pub fn is_cooked(&self) -> bool {
        format!("{:?}", self.master.get_termios().unwrap().local_flags).contains("ICANON")
    }

    /// Waits for a text anywhere on the screen.
    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |screen| screen.contents().contains(text))
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while !holds(self.screen()) {
            assert!(self.read(deadline), "expected {what:?} on this screen:\n{}", self.screen().contents());
        }
        self
    }

    /// A signal counts as 1.
    #[track_caller]
    pub fn exits(&mut self, status: u32) {
        let deadline = Instant::now() + PATIENCE;
        while self.read(deadline) {}
        assert!(Instant::now() < deadline, "it is still running:\n{}", self.screen().contents());
        assert_eq!(self.child.wait().unwrap().exit_code(), status, "{}", self.screen().contents());
    }

    /// False once there is no more to come, or no more time.
    pub fn read(&mut self, deadline: Instant) -> bool {
        let left = deadline.checked_duration_since(Instant::now());
        left.and_then(|left| self.output.recv_timeout(left).ok()).map(|bytes| self.parser.process(&bytes)).is_some()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}
