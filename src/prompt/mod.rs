//! The front end that works a line at a time: at a terminal, from a pipe, or in a batch.

mod editor;
mod paint;
mod printer;
mod stdin;
mod streams;

use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::time::Duration;

pub use printer::Interrupts;
pub use stdin::read_line;
pub use streams::Streams;

use crate::commands::{Console, Gatherer, Input, Line, Reply};
use crate::debugger::Listener;
use crate::source::Result;
use editor::Editor;
use printer::Printer;

/// Runs `commands`, and then whatever comes on stdin.
pub fn run(console: Console, commands: &[Input], streams: &mut Streams) -> io::Result<Verdict> {
    let console = RefCell::new(console);
    let mut session = Session::new(&console, streams)?;
    if session.open()? == Turn::Rejected {
        return Ok(Verdict::Failed);
    }
    if session.execute_all(commands)? != Turn::Quit {
        if io::stdin().is_terminal() { session.read_keyboard()? } else { session.read_pipe()? }
    }
    Ok(Verdict::Passed)
}

/// Runs `commands` up to the first that is rejected. A script's error does not end the run, since
/// the commands that follow may be there to inspect it.
pub fn run_batch(console: Console, commands: &[Input], streams: &mut Streams) -> io::Result<Verdict> {
    let console = RefCell::new(console);
    let mut session = Session::new(&console, streams)?;
    let (mut turn, mut commands) = (session.open()?, commands.iter());
    while let (Turn::Done, Some(command)) = (turn, commands.next()) {
        turn = session.execute(command)?;
    }
    Ok(if turn == Turn::Rejected { Verdict::Failed } else { session.verdict })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    /// The cause has been printed.
    Failed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Turn {
    Done,
    Rejected,
    Quit,
}

struct Session<'a> {
    /// The line editor reads it too, between commands.
    console: &'a RefCell<Console>,
    streams: &'a mut Streams,
    interrupts: Interrupts,
    /// Whether the script has failed, or been cut short.
    verdict: Verdict,
}

impl<'a> Session<'a> {
    fn new(console: &'a RefCell<Console>, streams: &'a mut Streams) -> io::Result<Self> {
        Ok(Self { console, streams, interrupts: Interrupts::catch()?, verdict: Verdict::Passed })
    }

    fn read_keyboard(&mut self) -> io::Result<()> {
        let mut editor = Editor::new(self.console, self.streams.out.colour)?;
        self.console.borrow_mut().is_attended = true;
        let mut moves = None;
        loop {
            // A question that is asked at the end of the trace leaves the user at the prompt.
            if moves != Some(self.console.borrow().debugger.moves()) {
                self.watch_game()?;
            }
            let Some(typed) = editor.read()? else { return Ok(()) };
            self.catch_up()?;
            moves = Some(self.console.borrow().debugger.moves());
            if self.execute_typed(&typed)? == Turn::Quit {
                return Ok(());
            }
        }
    }

    /// Prints what an attached game does, for as long as we follow it.
    fn watch_game(&mut self) -> io::Result<()> {
        if !self.console.borrow().awaits_game() {
            return Ok(());
        }
        self.turn(|_, _| {
            Ok(Line::hint("Following the game. Ctrl-C gives the prompt, and `continue` follows again.").into())
        })?;
        while self.console.borrow().awaits_game() && !self.interrupts.was_pressed() {
            self.turn(|console, listener| {
                Ok(console.follow(Duration::from_millis(100), listener).unwrap_or_default())
            })?;
        }
        Ok(())
    }

    /// Takes in what an attached game has sent meanwhile.
    fn catch_up(&mut self) -> io::Result<()> {
        /// A game may send faster than we can take it in.
        const MOST_TURNS: usize = 100;
        let (mut has_news, mut turns) = (self.console.borrow().is_attached(), 0..MOST_TURNS);
        while has_news && turns.next().is_some() {
            self.turn(|console, listener| {
                let reply = console.follow(Duration::ZERO, listener);
                has_news = reply.is_some();
                Ok(reply.unwrap_or_default())
            })?;
        }
        Ok(())
    }

    /// A paste may hold several inputs. It ends at the first that is rejected.
    fn execute_typed(&mut self, typed: &str) -> io::Result<Turn> {
        let inputs = Input::split(typed, &self.console.borrow());
        let mut turn = self.turn(|console, _| Input::check_all(&inputs, console).map(|()| Reply::default()))?;
        let mut inputs = inputs.iter();
        while let (Turn::Done, Some(input)) = (turn, inputs.next()) {
            turn = self.execute(input)?;
        }
        Ok(turn)
    }

    fn read_pipe(&mut self) -> io::Result<()> {
        let mut gatherer = Gatherer::default();
        while let Some(line) = self.interrupts.while_fatal(read_line)? {
            self.catch_up()?;
            let inputs = gatherer.push(&line, &self.console.borrow());
            if self.execute_all(&inputs)? == Turn::Quit {
                return Ok(());
            }
        }
        self.execute_all(gatherer.finish().as_slice()).map(drop)
    }

    fn open(&mut self) -> io::Result<Turn> {
        self.turn(Console::open)
    }

    /// Goes on past those that are rejected.
    fn execute_all(&mut self, inputs: &[Input]) -> io::Result<Turn> {
        for input in inputs {
            if self.execute(input)? == Turn::Quit {
                return Ok(Turn::Quit);
            }
        }
        Ok(Turn::Done)
    }

    fn execute(&mut self, input: &Input) -> io::Result<Turn> {
        self.turn(|console, listener| console.execute(&input.text, listener).map_err(|error| input.locate(error)))
    }

    fn turn(&mut self, act: impl FnOnce(&mut Console, &mut dyn Listener) -> Result<Reply>) -> io::Result<Turn> {
        let mut printer = Printer::new(self.streams, &self.interrupts);
        let result = act(&mut self.console.borrow_mut(), &mut printer);
        let interrupted = printer.finish()?;
        let reply = match result {
            Ok(reply) => reply,
            Err(error) => return self.streams.report(&error).map(|()| Turn::Rejected),
        };
        if reply.failed || interrupted {
            self.verdict = Verdict::Failed;
        }
        self.streams.reply(&reply)?;
        // A program at the other end of a pipe may wait for this before it sends more.
        self.streams.flush()?;
        Ok(if reply.quit { Turn::Quit } else { Turn::Done })
    }
}
