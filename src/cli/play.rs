//! `play`: a run with no debugger.

use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::rc::Rc;

use clap::Args;
use owo_colors::Style;

use super::options::{Choosing, Loading, Running};
use super::{Failure, Outcome, open, refuse_route};
use crate::debugger::Turn;
use crate::host::{Asks, Following, Game, Halt, Input, Need, Observer, Scope, Source};
use crate::project::{Playing, Playtest, Recipe};
use crate::prompt::{Streams, read_line};
use crate::source::{Diagnostic, Error, Result, Severity, plural, printable_json, shorten};
use crate::vm::{Datum, Fault, Time};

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
        let (mut recipe, mut route) = (self.loading.recipe_to_run(self.running), self.choosing.route());
        recipe.open_with(&mut route);
        let project =
            open(Recipe { playing: Some(Playing { on_sources: true, ..Playing::default() }), ..recipe }, streams)?;
        refuse_route(&project, &route)?;
        let streams = RefCell::new(streams);
        if let Some((playtest, _)) = &project.playtest {
            return play_trace(playtest, &streams, self.json);
        }
        let (mut game, route) = (Game::new(project.setup)?, Following::new(route));
        let mut printer = Printer::new(&streams, self.json);
        let mut player = Player { streams: &streams, route, attended: io::stdin().is_terminal() };
        let fault = match game.play(&mut player, &mut printer) {
            Halt::Needs(Need::Menu) => Some(
                Fault::new("the menu needs a choice, and none is left")
                    .help("list the choices, as in `--choose 2,1,3`, or give one a line on stdin"),
            ),
            Halt::Needs(Need::Call(question)) => Some(game.unanswered(&question)),
            Halt::Failed(fault) => Some(fault),
            _ => None,
        };
        printer.printed?;
        if let count @ 1.. = game.folded_warnings() {
            streams
                .borrow_mut()
                .warn(&[Diagnostic::warning(format!("{} not shown", plural(count, "repeated warning")))])?;
        }
        streams.borrow_mut().warn(game.missed_summary().as_slice())?;
        if let Some(frames) = game.vm().at_frame_limit().filter(|_| game.vm().image().idles) {
            let note = format!(
                "stopped after {}, with threads still running; --frames sets how many",
                plural(frames as usize, "frame")
            );
            streams.borrow_mut().warn(&[Diagnostic::warning(note)])?;
        }
        let Some(mut failure) = fault.map(|fault| game.diagnostic(&fault)) else { return Ok(()) };
        failure.message.extend(Turn::of(game.vm()).map(|turn| format!(" ({turn})")));
        Err(Error::from(failure).into())
    }
}

/// Each part in turn, up to the first difference. It fails too if the game threw.
fn play_trace(playtest: &Rc<Playtest>, streams: &RefCell<&mut Streams>, json: bool) -> Outcome {
    let mut has_thrown = false;
    for part in 0..playtest.trace().parts.len() {
        let project = playtest.project(part, true)?;
        let playthrough = playtest.play_on(part, &project)?;
        let (mut game, mut printer) = (Game::new(project.setup)?, Printer::new(streams, json));
        let end = playthrough.difference.as_ref().map_or(playthrough.end, |difference| difference.time);
        let errors = playthrough.errors.iter().map(|error| (error, Severity::Error));
        let remarks = errors.chain(playthrough.warnings.iter().map(|warning| (warning, Severity::Warning)));
        let mut remarks: Vec<_> = remarks.filter(|(remark, _)| remark.time <= end).collect();
        remarks.sort_by_key(|(remark, _)| std::cmp::Reverse(remark.time));
        playthrough.play(&mut game, end, &mut |game: &mut Game| {
            let until = printer.observe(game, None)?;
            while let Some((remark, severity)) = remarks.pop_if(|(remark, _)| remark.time <= game.vm().time()) {
                printer.printed = streams.borrow_mut().warn(&[remark.diagnostic(game, severity)]);
            }
            Some(remarks.last().map_or(until, |(next, _)| until.min(next.time)))
        });
        printer.printed?;
        if let Some(difference) = playthrough.difference {
            return Err(Error::from(difference.diagnostic(&game, Severity::Error)).into());
        }
        has_thrown |= !playthrough.errors.is_empty();
    }
    playtest.trace().damage.clone().map_or(Ok(()), Err)?;
    if has_thrown { Err(Failure::Reported) } else { Ok(()) }
}

struct Printer<'a, 's> {
    streams: &'a RefCell<&'s mut Streams>,
    json: bool,
    next_flush: Time,
    /// A write by the game leaves a menu waiting.
    menu_shown: Option<Time>,
    printed: io::Result<()>,
}

impl<'a, 's> Printer<'a, 's> {
    fn new(streams: &'a RefCell<&'s mut Streams>, json: bool) -> Self {
        Self { streams, json, next_flush: 0, menu_shown: None, printed: Ok(()) }
    }
}

impl Observer for Printer<'_, '_> {
    fn observe(&mut self, game: &mut Game, _: Option<&Need>) -> Option<Time> {
        let (mut streams, time) = (self.streams.borrow_mut(), game.vm().time());
        let is_new_menu = game.vm().at_menu() && self.menu_shown.replace(time) != Some(time);
        game.outputs.extend(is_new_menu.then(|| game.menu_entry()));
        self.printed = game.outputs.drain(..).try_for_each(|entry| match self.json && !entry.is_log() {
            true => streams.print(&printable_json(&serde_json::to_string(&entry.output)?)),
            false => streams.show(&entry),
        });
        if time >= self.next_flush && self.printed.is_ok() {
            (self.printed, self.next_flush) = (streams.flush(), time + BETWEEN_FLUSHES);
        }
        self.printed.is_ok().then_some(self.next_flush)
    }
}

/// The route, and then stdin.
struct Player<'a, 's> {
    streams: &'a RefCell<&'s mut Streams>,
    route: Following,
    /// Whether someone is at the keyboard, who can be asked again after a slip.
    attended: bool,
}

impl Source for Player<'_, '_> {
    fn next(&mut self, game: &mut Game, need: Option<&Need>) -> Result<Option<Input>> {
        if let Some(input) = self.route.next(game, need)? {
            return Ok(Some(input));
        }
        let Some(need) = need else { return Ok(None) };
        let prompt = match need {
            Need::Menu => "choose:".into(),
            Need::Call(question) if self.attended && game.is_meant_to_ask(question) => format!("{} =", question.text),
            _ => return Ok(None),
        };
        let failed = |error| Error::usage(format!("input or output failed: {error}"));
        while let Some(reply) = self.read_reply(&prompt).map_err(failed)? {
            match value_of(&reply, game, need).and_then(|value| need.input(game, value)) {
                Err(error) if self.attended => self.streams.borrow_mut().report(&error).map_err(failed)?,
                input => return input.map(Some),
            }
        }
        Ok(None)
    }

    fn asks(&self) -> Asks {
        self.route.asks()
    }
}

impl Player<'_, '_> {
    /// The next line of stdin that is not blank.
    fn read_reply(&mut self, prompt: &str) -> io::Result<Option<String>> {
        let mut streams = self.streams.borrow_mut();
        // A closed pipe is for the printer to find.
        drop(streams.flush());
        loop {
            if self.attended {
                streams.prompt(&streams.err.paint(prompt, Style::new().bold()));
            }
            match read_line()? {
                Some(line) if line.trim().is_empty() => {}
                line => return Ok(line.map(|line| line.trim().into())),
            }
        }
    }
}

/// The number of an option, or an expression in the script's language.
fn value_of(reply: &str, game: &mut Game, need: &Need) -> Result<Datum> {
    if *need == Need::Menu {
        let not_a_number = |_| Error::script(format!("`{}` is not the number of an option", shorten(reply, 40)));
        return reply.parse::<u32>().map(|number| Datum::Int(number.into())).map_err(not_a_number);
    }
    let code = game.compile(reply, &Scope::VALUE)?;
    game.evaluate(code, 0, &mut || false, |game, value| game.vm().export(value))
}
