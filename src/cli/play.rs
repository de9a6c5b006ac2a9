//! `play`: a run with no debugger.

use std::io::{self, IsTerminal};

use clap::Args;
use owo_colors::Style;

use super::options::{Choosing, Loading, Running};
use super::{Outcome, open};
use crate::host::{Entry, Game, Halt, Question, Scope};
use crate::prompt::{Streams, read_line};
use crate::source::{Diagnostic, Error, Result, plural, printable_json, shorten};
use crate::vm::{Fault, Time};

/// A few hundredths of a second's work: a script that goes quiet does not leave its last lines in the buffer.
const BETWEEN_FLUSHES: Time = 1 << 22;

#[derive(Args)]
pub struct Play {
    /// Print the transcript as JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    running: Running,
}

impl Play {
    pub fn execute(self, streams: &mut Streams) -> Outcome {
        let project = open(self.loading.recipe_to_run(self.running), streams)?;
        let mut player = Player {
            game: Game::new(project.setup)?,
            streams,
            json: self.json,
            choices: self.choosing.choices().into_iter(),
            attended: io::stdin().is_terminal(),
        };
        let outcome = player.play();
        let noted = player.note_folded_warnings();
        outcome.and(noted)
    }
}

struct Player<'a> {
    game: Game,
    streams: &'a mut Streams,
    json: bool,
    choices: std::vec::IntoIter<usize>,
    /// Whether someone is at the keyboard, who can be asked again after a slip.
    attended: bool,
}

impl Player<'_> {
    fn play(&mut self) -> Outcome {
        let (mut halt, mut next_flush) = (Halt::Paused, BETWEEN_FLUSHES);
        loop {
            for entry in std::mem::take(&mut self.game.outputs) {
                self.show(&entry)?;
            }
            if self.game.vm.time() >= next_flush {
                self.streams.flush()?;
                next_flush = self.game.vm.time() + BETWEEN_FLUSHES;
            }
            halt = match halt {
                Halt::Paused => self.game.run(next_flush),
                Halt::Menu => self.choose()?,
                Halt::Question(question) => self.ask(&question)?,
                Halt::Failed(fault) => return Err(Error::from(self.game.diagnostic(&fault)).into()),
                Halt::Ended => return Ok(()),
            };
        }
    }

    fn show(&mut self, entry: &Entry) -> io::Result<()> {
        if self.json && !entry.is_log() {
            self.streams.print(&printable_json(&serde_json::to_string(&entry.output)?))
        } else {
            self.streams.show(entry)
        }
    }

    fn choose(&mut self) -> Outcome<Halt> {
        self.show(&self.game.menu_entry())?;
        let refused = |error: Error| Halt::Failed(Fault::new(error.message()));
        if let Some(number) = self.choices.next() {
            return Ok(self.game.choose(number).unwrap_or_else(refused));
        }
        while let Some(reply) = self.read_reply("choose:")? {
            let not_a_number = |_| Error::script(format!("`{}` is not the number of an option", shorten(&reply, 40)));
            match reply.parse().map_err(not_a_number).and_then(|number| self.game.choose(number)) {
                Ok(halt) => return Ok(halt),
                Err(error) if self.attended => self.streams.report(&error)?,
                Err(error) => return Ok(refused(error)),
            }
        }
        let fault = Fault::new("the menu needs a choice, and none is left");
        Ok(Halt::Failed(fault.help("list the choices, as in `--choose 2,1,3`, or give one a line on stdin")))
    }

    fn ask(&mut self, question: &Question) -> Outcome<Halt> {
        if self.attended && self.game.is_meant_to_ask(question) {
            while let Some(reply) = self.read_reply(&format!("{} =", question.text))? {
                match self.answer(question, &reply) {
                    Ok(halt) => return Ok(halt),
                    Err(error) => self.streams.report(&error)?,
                }
            }
        }
        Ok(Halt::Failed(self.game.unanswered(question)))
    }

    /// The reply is an expression in the script's language.
    fn answer(&mut self, question: &Question, reply: &str) -> Result<Halt> {
        let code = self.game.compile(reply, &Scope { pc: None, aliases: &[], wants_value: true })?;
        let answer = self.game.look(code, 0, &mut || false, |game, value| game.vm.export(value))?;
        match self.game.answer(question, answer) {
            Halt::Failed(fault) => Err(Error::script(fault.message())),
            halt => Ok(halt),
        }
    }

    /// The next line of stdin that is not blank.
    fn read_reply(&mut self, prompt: &str) -> io::Result<Option<String>> {
        self.streams.flush()?;
        loop {
            if self.attended {
                self.streams.prompt(&self.streams.err.paint(prompt, Style::new().bold()));
            }
            match read_line()? {
                Some(line) if line.trim().is_empty() => {}
                line => return Ok(line.map(|line| line.trim().into())),
            }
        }
    }

    fn note_folded_warnings(&mut self) -> Outcome {
        let count = self.game.folded_warnings();
        if count > 0 {
            let note = Diagnostic::warning(format!("{} not shown", plural(count, "repeated warning")));
            self.streams.complain(&note.render(self.streams.err.colour))?;
        }
        Ok(())
    }
}
