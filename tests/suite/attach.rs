//! `attach` on a pseudo-terminal, with the test in the place of the game.
#![cfg(unix)]

use std::fs::{self, OpenOptions};
use std::io::{Read, Write};
use std::net::TcpStream;

use crate::support::Folder;
use crate::terminal::Terminal;
use crate::traces::playtest;

const F5: &str = "\x1b[15~";
/// The text of an option is in the Source pane before its menu has come.
const MENU: &str = "Options · menu";

/// Sends the demo's trace, a stretch at a time.
struct Game<W> {
    to: W,
    rest: String,
}

impl<W: Write> Game<W> {
    fn new(to: W) -> Self {
        Self { to, rest: playtest().text("bug.trace") }
    }

    /// Up to the end of the next line that has this text.
    fn plays_to(&mut self, text: &str) -> &mut Self {
        let at = self.rest.find(text).unwrap();
        let end = at + self.rest[at..].find('\n').unwrap() + 1;
        self.to.write_all(self.rest.drain(..end).as_str().as_bytes()).unwrap();
        self
    }
}

fn listening(folder: &Folder, options: &[&str]) -> (Terminal, String) {
    let mut terminal = Terminal::start(folder, &[&["attach", "0"], options].concat());
    let screen = terminal.shows("Start the game").screen().contents();
    let address = screen.split_whitespace().find(|word| word.starts_with("127.0.0.1:")).unwrap();
    (terminal, address.trim_end_matches('.').into())
}

/// Waits for the debugger to hang up, having said nothing.
fn is_dropped(address: &str, bytes: &[u8]) -> bool {
    let (mut stream, mut reply) = (TcpStream::connect(address).unwrap(), Vec::new());
    // Either may fail with a reset.
    drop((stream.write_all(bytes), stream.read_to_end(&mut reply)));
    reply.is_empty()
}

#[test]
fn the_screen_follows_the_game_while_one_goes_back_and_asks() {
    let folder = playtest();
    let (mut terminal, address) = listening(&folder, &["."]);
    let mut game = Game::new(TcpStream::connect(&address).unwrap());
    game.plays_to("yarnc");
    terminal.shows("waiting for a conversation");
    game.plays_to("\"options\"");
    terminal.shows("following the game").shows(MENU).types("break Tea\r").shows("Breakpoint 1");
    game.plays_to("\"node\":\"Toad\"").plays_to("\"node\":\"Otter\"");
    terminal.shows("breakpoint 1; `goto end` follows").types("$thanks * 1000\r").shows("2000");
    game.plays_to("$dusk");
    terminal.types("goto start\r").shows("post.yarn:11").types("delete 1\r").types(F5).shows("following the game");
    game.plays_to("\"options\"");
    terminal.shows("needs $thanks >= 4").types("why $dusk\r").shows("set by the game");
    drop(game);
    terminal.shows("the game has gone").types("save kept.trace\r").shows("Saved").types("\x04").exits(0);
    assert_eq!(folder.text("kept.trace"), folder.text("bug.trace"));
}

#[test]
fn another_way_is_kept_for_undo_when_one_follows_the_game_again() {
    let folder = playtest();
    let (mut terminal, address) = listening(&folder, &[]);
    let mut game = Game::new(TcpStream::connect(&address).unwrap());
    game.plays_to("\"options\"");
    terminal.shows(MENU).types("1").shows("> 1");
    game.plays_to("\"node\":\"Mole\"");
    terminal.shows("`goto end` follows").types("goto end\r").shows("That was my lunch").shows("following the game");
    terminal.types("undo\r").shows("Took back following the game").types("$thanks * 1000\r").shows("1000");
}

#[test]
fn an_earlier_part_stays_open_and_keeps_ones_own_way_through_it() {
    let folder = playtest();
    let (mut terminal, address) = listening(&folder, &[]);
    let mut game = Game::new(TcpStream::connect(&address).unwrap());
    game.plays_to("\"options\"");
    terminal.shows(MENU).types("1").shows("> 1");
    drop(game);
    let mut game = Game::new(TcpStream::connect(&address).unwrap());
    game.plays_to("\"node\":\"Mole\"");
    terminal.shows("gone on to part 2").types("goto end\r").shows("part 1 is kept").shows("following the game");
    terminal.types("part 1\r").shows("Patience, in a postman").shows("`goto end` follows");
    game.plays_to("$dusk").plays_to("\"options\"");
    terminal.types("$thanks * 1000\r").shows("1000").types("goto end\r").shows("Ask for the brass");
}

#[test]
fn what_is_no_trace_is_dropped_and_one_game_is_heard_at_a_time() {
    let folder = playtest();
    let (mut terminal, address) = listening(&folder, &[]);
    let trace = folder.text("bug.trace");
    assert!(is_dropped(&address, format!("POST / HTTP/1.1\r\nHost: localhost\r\n\r\n{trace}").as_bytes()));
    assert!(is_dropped(&address, &[b'{'; 5000]));
    terminal.shows("Dropped a connection that sent no trace");
    // One that says nothing keeps no game waiting.
    let _silent = TcpStream::connect(&address).unwrap();
    let mut game = Game::new(TcpStream::connect(&address).unwrap());
    game.plays_to("\"options\"");
    terminal.shows("Shout that the post");
    assert!(is_dropped(&address, trace.as_bytes()));
    terminal.shows("Dropped a second game");
    drop(game);
    terminal.shows("the game has gone");
    Game::new(TcpStream::connect(&address).unwrap()).plays_to("$dusk").plays_to("\"options\"");
    terminal.shows("Ask for the brass").types("part 1\r").shows("Shout that the post");
}

#[test]
fn a_line_past_the_limit_ends_the_connection_and_not_the_session() {
    let folder = playtest();
    let (mut terminal, address) = listening(&folder, &[]);
    let head: String = folder.text("bug.trace").split_inclusive('\n').take(5).collect();
    assert!(is_dropped(&address, &[head.into_bytes(), vec![b'x'; 65 << 20]].concat()));
    terminal.shows("limit of 64 MiB").shows("Four letters");
}

#[test]
fn a_file_is_followed_as_it_grows_and_when_the_game_starts_it_anew() {
    let folder = playtest();
    let mut terminal = Terminal::start(&folder, &["attach", "live.trace"]);
    terminal.shows("not there yet");
    let open = || OpenOptions::new().create(true).append(true).open(folder.path("live.trace")).unwrap();
    let mut game = Game::new(open());
    game.plays_to("\"options\"");
    terminal.shows("Shout that the post");
    // Half a line is waited for.
    game.to.write_all(game.rest.drain(..9).as_str().as_bytes()).unwrap();
    game.plays_to("\"options\"");
    terminal.shows("Point to the top");
    fs::rename(folder.path("live.trace"), folder.path("old.trace")).unwrap();
    Game::new(open()).plays_to("$dusk").plays_to("\"options\"");
    terminal.shows("Ask for the brass").types("info trace\r").shows("▶ part 2");
}

#[test]
fn the_line_prompt_prints_the_game_until_ctrl_c_and_a_batch_waits_for_its_end() {
    let folder = playtest();
    let (mut terminal, address) = listening(&folder, &["--plain"]);
    let mut game = Game::new(TcpStream::connect(&address).unwrap());
    game.plays_to("yarnc");
    terminal.shows("Ctrl-C gives the prompt");
    game.plays_to("\"options\"");
    terminal.shows("[2] Shout").types("\x03").shows("(scriptdbg)").types("quit\r").exits(0);

    let (mut terminal, address) = listening(&folder, &["--batch", "-x", "why $dusk"]);
    Game::new(TcpStream::connect(&address).unwrap()).plays_to("$dusk").plays_to("\"options\"");
    terminal.shows("set by the game").exits(0);
}

#[test]
fn it_listens_on_loopback_only() {
    playtest().run(&["attach", "0.0.0.0:7463"]).exits(2).complains(&["only this machine"]);
}
