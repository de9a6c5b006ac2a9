//! A trace as it is written: from a game that connects, or from a file that grows.
//!
//! Threads do the waiting, and hand on whole lines. Of the format, they know only the header.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use encoding_rs::{Decoder, UTF_8};
use same_file::Handle;

use super::event::{LONGEST_HEADER, LONGEST_LINE, MOST_BYTES, is_trace};
use crate::source::{Error, HeldSignals, Result};

pub const DEFAULT_PORT: u16 = 7463;

/// A recorder sends its first line as it connects.
const FIRST_LINE_WAIT: Duration = Duration::from_secs(5);

/// How many connections may be open beside that of the game.
const MOST_OTHER_CONNECTIONS: usize = 16;

/// How often a file is checked for more, and how long a second game waits between its tries.
const POLL_INTERVAL: Duration = Duration::from_millis(40);

pub enum FeedEvent {
    /// A run of a game begins.
    Began,
    /// Whole lines. An empty text only tests whether the feed is still being read.
    Lines(String),
    /// The game has disconnected, or the file has been read to its present end.
    Idle,
    /// What was dropped, and why.
    Dropped(String),
}

pub struct Feed {
    events: Receiver<FeedEvent>,
    /// None for a file.
    pub port: Option<u16>,
}

/// The side of a feed that its threads hold.
#[derive(Clone)]
struct Worker {
    events: Sender<FeedEvent>,
    /// The size of all runs together, since the debugger keeps them all.
    bytes: Arc<AtomicUsize>,
}

impl Feed {
    /// Listens on loopback. With no port it takes the default one, or any free one if that is in use.
    pub fn listen(port: Option<u16>) -> Result<Self> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listening = port.map_or_else(|| bind(DEFAULT_PORT).or_else(|_| bind(0)), bind).and_then(|listener| {
            let port = listener.local_addr()?.port();
            Self::start(Some(port), move |worker| worker.accept(&listener))
        });
        listening.map_err(|error| {
            Error::usage(format!("cannot listen on 127.0.0.1:{}: {}", port.unwrap_or(0), error.kind()))
                .help("name another port, or 0 for any that is free")
        })
    }

    /// Follows a file, which need not exist yet.
    pub fn follow(path: &Path) -> Result<Self> {
        let refuse = |why: String| Error::usage(format!("cannot follow {}: {why}", path.display()));
        if path.exists() && !path.is_file() {
            return Err(refuse("it is not a regular file".into()));
        }
        let owned = path.to_path_buf();
        Self::start(None, move |worker| worker.follow(&owned)).map_err(|error| refuse(error.to_string()))
    }

    pub fn next(&self, timeout: Duration) -> Option<FeedEvent> {
        self.events.recv_timeout(timeout).ok()
    }

    fn start(port: Option<u16>, work: impl FnOnce(Worker) + Send + 'static) -> io::Result<Self> {
        // The new thread inherits the blocked signals, so they keep going to the thread that writes files.
        let (_held, (sender, events)) = (HeldSignals::hold(), mpsc::channel());
        thread::Builder::new().name("feed".into()).spawn(|| work(Worker { events: sender, bytes: Arc::default() }))?;
        Ok(Self { events, port })
    }
}

impl Worker {
    /// False once the feed has been dropped.
    fn send(&self, event: FeedEvent) -> bool {
        self.events.send(event).is_ok()
    }

    fn accept(self, listener: &TcpListener) {
        let turn = Arc::new(Mutex::new(()));
        for stream in listener.incoming().flatten().filter(|_| Arc::strong_count(&turn) <= MOST_OTHER_CONNECTIONS + 1) {
            let (worker, turn) = (self.clone(), turn.clone());
            drop(thread::Builder::new().spawn(move || worker.serve(&stream, &turn)));
        }
    }

    /// Reads one connection, while it holds `turn`. Nothing is ever sent back.
    fn serve(&self, stream: &TcpStream, turn: &Mutex<()>) {
        let mut reader = LineReader::new(Socket { stream, deadline: Some(Instant::now() + FIRST_LINE_WAIT) });
        if !reader.starts_with_header() {
            self.send(FeedEvent::Dropped("a connection that sent no trace".into()));
            return;
        }
        // A restarted game may connect before its old connection is seen to have closed.
        let attempts = (0..10).map(|attempt| {
            thread::sleep(POLL_INTERVAL * attempt.min(1));
            turn.try_lock().ok()
        });
        let Some(_turn) = attempts.flatten().next() else {
            self.send(FeedEvent::Dropped("a second game, since one is attached".into()));
            return;
        };
        reader.source.deadline = None;
        self.forward(&mut reader);
        self.send(FeedEvent::Idle);
    }

    fn follow(self, path: &Path) {
        let mut refused = None;
        while self.send(FeedEvent::Lines(String::new())) {
            let opened = path.is_file().then(|| File::open(path).and_then(Handle::from_file).ok()).flatten();
            let Some(file) = opened.filter(|file| refused.as_ref() != Some(file)) else {
                thread::sleep(POLL_INTERVAL);
                continue;
            };
            let mut reader =
                LineReader::new(Growing { path, file, worker: &self, is_idle: false, was_replaced: false });
            if reader.starts_with_header() {
                self.forward(&mut reader);
            } else if !reader.source.was_replaced {
                self.send(FeedEvent::Dropped(format!("{}, which is no trace", path.display())));
            }
            refused = (!reader.source.was_replaced).then_some(reader.source.file);
            self.send(FeedEvent::Idle);
        }
    }

    /// Sends on lines until the source ends or a limit is passed. A last line that is cut short is left out.
    fn forward(&self, reader: &mut LineReader<impl Read>) {
        self.send(FeedEvent::Began);
        let fault = loop {
            let lines = reader.take_lines();
            if reader.text.len() > LONGEST_LINE {
                break format!("a line is over the limit of {} MiB", LONGEST_LINE >> 20);
            } else if self.bytes.fetch_add(lines.len(), Ordering::Relaxed) + lines.len() > MOST_BYTES {
                break format!("the trace is over the limit of {} MiB", MOST_BYTES >> 20);
            } else if (!lines.is_empty() && !self.send(FeedEvent::Lines(lines))) || !reader.read_more() {
                return;
            }
        };
        self.send(FeedEvent::Dropped(format!("the rest, since {fault}")));
    }
}

/// Decodes a stream as [`super::Trace::parse`] does a whole file, and holds back a line until its end has come.
struct LineReader<R> {
    source: R,
    decoder: Decoder,
    /// What has been read and not yet taken.
    text: String,
    /// The length of the whole lines in `text`.
    whole: usize,
}

impl<R: Read> LineReader<R> {
    fn new(source: R) -> Self {
        Self { source, decoder: UTF_8.new_decoder(), text: String::new(), whole: 0 }
    }

    /// Waits for the first line, and leaves it to be taken.
    fn starts_with_header(&mut self) -> bool {
        while self.whole == 0 && self.text.len() < LONGEST_HEADER && self.read_more() {}
        self.whole > 0 && is_trace(self.text.as_bytes())
    }

    /// False once the source has ended or failed. On Windows, a game that is killed resets its connection.
    fn read_more(&mut self) -> bool {
        let (mut bytes, start) = ([0; 1 << 16], self.text.len());
        let Ok(count @ 1..) = self.source.read(&mut bytes) else { return false };
        self.text.reserve(self.decoder.max_utf8_buffer_length(count).unwrap_or_default());
        // With that much room, it takes all of the bytes.
        let _ = self.decoder.decode_to_string(&bytes[..count], &mut self.text, false);
        self.whole = self.text[start..].rfind('\n').map_or(self.whole, |end| start + end + 1);
        true
    }

    fn take_lines(&mut self) -> String {
        self.text.drain(..std::mem::take(&mut self.whole)).as_str().into()
    }
}

struct Socket<'a> {
    stream: &'a TcpStream,
    deadline: Option<Instant>,
}

impl Read for Socket<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Past the deadline the timeout is zero, which is an error and so ends the read too.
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

/// A file whose reader waits at its end for more. It ends only when it has been replaced or truncated.
///
/// On Windows, std opens a file with every sharing mode, so the game can still write it and move it aside.
struct Growing<'a> {
    path: &'a Path,
    file: Handle,
    worker: &'a Worker,
    is_idle: bool,
    was_replaced: bool,
}

impl Read for Growing<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.file.as_file_mut().read(buffer)?;
            if count > 0 || self.was_replaced {
                self.is_idle = false;
                return Ok(count);
            }
            let event = if std::mem::replace(&mut self.is_idle, true) {
                FeedEvent::Lines(String::new())
            } else {
                FeedEvent::Idle
            };
            if !self.worker.send(event) {
                return Ok(0);
            }
            thread::sleep(POLL_INTERVAL);
            let is_shorter = self.file.as_file().metadata()?.len() < self.file.as_file_mut().stream_position()?;
            let is_another = self.path.is_file() && Handle::from_path(self.path).is_ok_and(|now| now != self.file);
            // On some Windows file systems, the name of a deleted file is denied to the game until we close it.
            let is_denied = |error: io::Error| error.kind() == io::ErrorKind::PermissionDenied;
            let is_deleted = cfg!(windows) && File::open(self.path).is_err_and(is_denied);
            self.was_replaced = is_shorter || is_another || is_deleted;
            if is_shorter {
                return Ok(0);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives its bytes a few at a time.
    struct Chunked<'a>(std::slice::Chunks<'a, u8>);

    impl Read for Chunked<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.next().unwrap_or_default().read(buffer)
        }
    }

    #[test]
    fn whole_lines_are_sent_on_in_any_encoding_that_a_trace_file_may_have() {
        let lines = "{\"format\":\"scriptdbg-trace\",\"version\":1}\r\n\
                     {\"event\":\"start\",\"node\":\"Café🐐\"}\r\n";
        let marked = format!("\u{feff}{lines}{{\"event\":");
        let utf16: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [lines.as_bytes(), marked.as_bytes(), &utf16] {
            for size in [1, 7, 1000] {
                let (sender, receiver) = mpsc::channel();
                let mut reader = LineReader::new(Chunked(bytes.chunks(size)));
                assert!(reader.starts_with_header());
                Worker { events: sender, bytes: Arc::default() }.forward(&mut reader);
                let sent: Vec<_> = receiver
                    .iter()
                    .filter_map(|it| if let FeedEvent::Lines(text) = it { Some(text) } else { None })
                    .collect();
                assert!(sent.iter().all(|text| text.ends_with('\n')));
                assert_eq!(sent.concat(), lines);
            }
        }
    }
}
