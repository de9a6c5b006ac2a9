//! A trace as it comes: from a game that connects, or from a file that grows.
//!
//! Threads do the waiting, and hand on whole lines. They understand nothing of a trace but its first line.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use same_file::Handle;

use super::event::{LONGEST_HEADER, LONGEST_LINE, MOST_BYTES, is_trace};
use crate::source::{Error, HeldSignals, Result};

pub const DEFAULT_PORT: u16 = 7463;

/// A recorder sends its first line as it connects.
const FIRST_LINE_WAIT: Duration = Duration::from_secs(5);

/// How many connections may be open before their first line.
const MOST_STRANGERS: usize = 16;

const FILE_CHECKS: Duration = Duration::from_millis(40);

pub enum News {
    /// A run of a game begins.
    Began,
    /// Whole lines.
    Lines(String),
    /// The game has gone; or of a file, all that it holds for now has been read.
    Rested,
    /// What was dropped, and why.
    Dropped(String),
}

pub struct Feed {
    news: Receiver<News>,
    /// None for a file.
    pub port: Option<u16>,
}

#[derive(Clone)]
struct Post {
    news: Sender<News>,
    /// Of all runs together, which are all kept.
    bytes: Arc<AtomicUsize>,
}

impl Feed {
    /// On loopback. With no port, the usual one, or any if that is taken.
    pub fn listen(port: Option<u16>) -> Result<Self> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listening = port.map_or_else(|| bind(DEFAULT_PORT).or_else(|_| bind(0)), bind).and_then(|listener| {
            let port = listener.local_addr()?.port();
            Self::start(Some(port), move |post| post.accept(&listener))
        });
        listening.map_err(|error| {
            Error::usage(format!("cannot listen on 127.0.0.1:{}: {}", port.unwrap_or(0), error.kind()))
                .help("name another port, or 0 for any that is free")
        })
    }

    /// It need not be there yet.
    pub fn follow(path: &Path) -> Result<Self> {
        let refuse = |why: String| Error::usage(format!("cannot follow {}: {why}", path.display()));
        if path.exists() && !path.is_file() {
            return Err(refuse("it is not a regular file".into()));
        }
        let owned = path.to_path_buf();
        Self::start(None, move |post| post.follow(&owned)).map_err(|error| refuse(error.to_string()))
    }

    pub fn next(&self, patience: Duration) -> Option<News> {
        self.news.recv_timeout(patience).ok()
    }

    fn start(port: Option<u16>, work: impl FnOnce(Post) + Send + 'static) -> io::Result<Self> {
        // Signals stay with the thread that writes files.
        let (_held, (sender, news)) = (HeldSignals::hold(), mpsc::channel());
        thread::Builder::new().name("feed".into()).spawn(|| work(Post { news: sender, bytes: Arc::default() }))?;
        Ok(Self { news, port })
    }
}

impl Post {
    /// False once nobody listens.
    fn send(&self, news: News) -> bool {
        self.news.send(news).is_ok()
    }

    fn accept(self, listener: &TcpListener) {
        let turn = Arc::new(Mutex::new(()));
        for stream in listener.incoming().flatten().filter(|_| Arc::strong_count(&turn) <= MOST_STRANGERS + 1) {
            let (post, turn) = (self.clone(), turn.clone());
            drop(thread::Builder::new().spawn(move || post.serve(&stream, &turn)));
        }
    }

    /// Nothing is ever sent back.
    fn serve(&self, stream: &TcpStream, turn: &Mutex<()>) {
        let mut reader =
            BufReader::with_capacity(1 << 16, Socket { stream, deadline: Some(Instant::now() + FIRST_LINE_WAIT) });
        let Some(header) = first_line(&mut reader) else {
            self.send(News::Dropped("a connection that sent no trace".into()));
            return;
        };
        // A game that starts again may come before the old one is seen to have gone.
        let attempts = (0..10).map(|attempt| {
            thread::sleep(FILE_CHECKS * attempt.min(1));
            turn.try_lock().ok()
        });
        let Some(_turn) = attempts.flatten().next() else {
            self.send(News::Dropped("a second game, since one is attached".into()));
            return;
        };
        reader.get_mut().deadline = None;
        self.forward(header, reader);
        self.send(News::Rested);
    }

    fn follow(self, path: &PathBuf) {
        let mut refused = None;
        while self.send(News::Lines(String::new())) {
            let opened = path.is_file().then(|| File::open(path).and_then(Handle::from_file).ok()).flatten();
            let Some(file) = opened.filter(|file| refused.as_ref() != Some(file)) else {
                thread::sleep(FILE_CHECKS);
                continue;
            };
            let mut growing = Growing { path, file, post: &self, has_rested: false, was_replaced: false };
            let mut reader = BufReader::with_capacity(1 << 16, &mut growing);
            match first_line(&mut reader) {
                Some(header) => self.forward(header, reader),
                None if growing.was_replaced => {}
                None => drop(self.send(News::Dropped(format!("{}, which is no trace", path.display())))),
            }
            refused = (!growing.was_replaced).then_some(growing.file);
            self.send(News::Rested);
        }
    }

    /// Until the end, or a limit. A last line that is cut short is left out.
    fn forward(&self, mut lines: Vec<u8>, mut reader: impl BufRead) {
        self.send(News::Began);
        let (mut whole, mut fault) = (lines.len(), None);
        while fault.is_none() {
            let text = String::from_utf8_lossy(&lines[..whole]).into();
            lines.drain(..whole);
            if whole > 0 && !self.send(News::Lines(text)) {
                return;
            }
            let Ok(more @ [_, ..]) = reader.fill_buf() else { return };
            let (count, end) = (more.len(), more.iter().rposition(|&byte| byte == b'\n'));
            whole = end.map_or(0, |end| lines.len() + end + 1);
            lines.extend_from_slice(more);
            reader.consume(count);
            if lines.len() - whole > LONGEST_LINE {
                fault = Some(format!("a line is over the limit of {} MiB", LONGEST_LINE >> 20));
            } else if self.bytes.fetch_add(whole, Ordering::Relaxed) + whole > MOST_BYTES {
                fault = Some(format!("the trace is over the limit of {} MiB", MOST_BYTES >> 20));
            }
        }
        self.send(News::Dropped(format!("the rest, since {}", fault.unwrap_or_default())));
    }
}

/// If it is that of a trace.
fn first_line(reader: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(LONGEST_HEADER as u64).read_until(b'\n', &mut line).ok()?;
    (line.ends_with(b"\n") && is_trace(&line)).then_some(line)
}

struct Socket<'a> {
    stream: &'a TcpStream,
    deadline: Option<Instant>,
}

impl Read for Socket<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A time-out of zero is an error, which is as good.
        self.stream
            .set_read_timeout(self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())))?;
        loop {
            match self.stream.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                read => return read,
            }
        }
    }
}

/// A file whose end comes only when another has taken its place, or it has been emptied.
struct Growing<'a> {
    path: &'a Path,
    file: Handle,
    post: &'a Post,
    has_rested: bool,
    was_replaced: bool,
}

impl Read for Growing<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.file.as_file_mut().read(buffer)?;
            if count > 0 || self.was_replaced {
                self.has_rested = false;
                return Ok(count);
            }
            let news =
                if std::mem::replace(&mut self.has_rested, true) { News::Lines(String::new()) } else { News::Rested };
            if !self.post.send(news) {
                return Ok(0);
            }
            thread::sleep(FILE_CHECKS);
            let is_shorter = self.file.as_file().metadata()?.len() < self.file.as_file_mut().stream_position()?;
            let is_another = self.path.is_file() && Handle::from_path(self.path).is_ok_and(|now| now != self.file);
            self.was_replaced = is_shorter || is_another;
            if is_shorter {
                return Ok(0);
            }
        }
    }
}
