//! Playing a story against a plan.

use std::collections::VecDeque;
use std::ops::Range;

use super::{Plan, Step, Text};
use crate::host::{Game, Halt, Setup, transcript_text};
use crate::source::{Diagnostic, Error, ErrorKind, Result, Severity, did_you_mean, plural};
use crate::vm::{Datum, Fault, MenuItem, Output, Pc, Time};

/// A story that shows nothing for this many instructions is taken to loop, unless `--max-steps` says more.
const LONGEST_SILENCE: Time = 100_000_000;

type Steps = [(Step, Range<usize>)];

/// The `option:` steps since the last `select:`.
type Menu<'a> = Vec<(&'a Step, &'a Range<usize>)>;

impl Plan {
    /// Gives the number of steps that held, or the first mismatch.
    pub fn play(&self, setup: Setup) -> Result<usize> {
        let mut player = Player { plan: self, game: Game::new(setup)?, shown: VecDeque::new() };
        let mut count = 0;
        for run in self.runs() {
            player.start(player.game.setup.settings.start.clone().as_deref())?;
            let mut menu = Vec::new();
            for (step, range) in run {
                player.take(step, range, &mut menu)?;
            }
            player.expect_open_menu(&mut menu)?;
            count += run.len();
        }
        Ok(count)
    }

    /// Each up to its `stop`.
    pub(super) fn runs(&self) -> impl Iterator<Item = &Steps> {
        let runs = self.steps.split(|(step, _)| *step == Step::NextRun);
        runs.filter_map(|run| run.split_inclusive(|(step, _)| *step == Step::Stop).next())
    }
}

/// What a plan can see a story do.
#[derive(PartialEq)]
pub(super) enum Event {
    Line(String),
    Command(String),
    Menu(Vec<MenuItem>),
    End,
}

impl Event {
    pub fn of(output: &Output) -> Option<Self> {
        match output {
            Output::Line { .. } => Some(Self::Line(transcript_text(output))),
            Output::Command { written, .. } => Some(Self::Command(written.clone())),
            Output::Options { options } => Some(Self::Menu(options.clone())),
            Output::Call { .. } | Output::Choice { .. } | Output::Log { .. } => None,
        }
    }

    /// The steps that expect it, short of a menu's `select`.
    pub fn steps(&self, mut text: impl FnMut(&str) -> Text) -> Vec<Step> {
        match self {
            Self::Line(line) => vec![Step::Line(text(line))],
            Self::Command(command) => vec![Step::Command(text(command))],
            Self::Menu(options) => {
                options.iter().map(|item| Step::Option { text: text(&item.text), available: item.available }).collect()
            }
            Self::End => vec![Step::Stop],
        }
    }
}

struct Player<'a> {
    plan: &'a Plan,
    game: Game,
    /// One instruction may show several lines.
    shown: VecDeque<(Event, Pc)>,
}

impl<'a> Player<'a> {
    fn start(&mut self, node: Option<&str>) -> Result<()> {
        self.shown.clear();
        self.game.start(node)
    }

    fn take(&mut self, step: &'a Step, range: &'a Range<usize>, menu: &mut Menu<'a>) -> Result<()> {
        let plan = self.plan;
        let here = |mut error: Error| {
            error.diagnostics.iter_mut().for_each(|each| each.place = Some((plan.source.clone(), range.clone())));
            error
        };
        if *step == Step::Stop {
            self.expect_open_menu(menu)?;
        }
        match step {
            Step::Option { .. } => menu.push((step, range)),
            Step::Set { variable, value } => self.set(variable, value).map_err(here)?,
            Step::Node(name) => self.start(Some(name)).map_err(here)?,
            Step::Saliency(strategy) => self.game.vm.settings.saliency = *strategy,
            Step::Seed(seed) => self.game.vm.reseed(*seed),
            Step::NextRun => {}
            Step::Select(number) => {
                menu.push((step, range));
                let (shown, pc) = self.expect_menu(&std::mem::take(menu))?;
                self.select(*number, &shown).map_err(|error| self.beside(here(error), "the menu is here", pc))?;
            }
            Step::Line(_) | Step::Command(_) | Step::Stop => match (step, self.next_event(range)?) {
                (Step::Line(text), (Event::Line(shown), _)) | (Step::Command(text), (Event::Command(shown), _))
                    if text.matches(&shown) => {}
                (Step::Stop, (Event::End, _)) => {}
                (_, (event, pc)) => return Err(self.mismatch(&[step], range, &event, pc)),
            },
        }
        Ok(())
    }

    /// Options that no `select:` follows are checked all the same.
    fn expect_open_menu(&mut self, menu: &mut Menu) -> Result<()> {
        if menu.is_empty() { Ok(()) } else { self.expect_menu(&std::mem::take(menu)).map(drop) }
    }

    /// The menu starts with these options, and has no more if a `select:` closes them.
    fn expect_menu(&mut self, steps: &Menu) -> Result<(Vec<MenuItem>, Pc)> {
        let (event, pc) = self.next_event(steps[steps.len() - 1].1)?;
        let shown = if let Event::Menu(options) = &event { &options[..] } else { &[] };
        let fits = |at: usize| match (steps[at].0, shown.get(at)) {
            (Step::Option { text, available }, Some(item)) => text.matches(&item.text) && *available == item.available,
            (Step::Select(_), None) => at > 0,
            _ => false,
        };
        let Some(at) = (0..steps.len()).find(|&at| !fits(at)) else { return Ok((shown.into(), pc)) };
        let expected: Vec<_> = steps.iter().map(|&(step, _)| step).collect();
        let pc = self.game.vm.options().get(at).map_or(pc, |option| option.origin);
        Err(self.mismatch(&expected, steps[at].1, &event, pc))
    }

    fn select(&mut self, number: usize, shown: &[MenuItem]) -> Result<()> {
        match (number, shown.iter().filter(|item| item.available).count()) {
            (0, 0) => Ok(()),
            (0, available) => Err(Error::script(format!(
                "`select: 0` expects that nothing can be chosen, but {} can",
                plural(available, "option")
            ))),
            (_, 0) => {
                Err(Error::script(format!("cannot choose {number}: no option is available")).help("write `select: 0`"))
            }
            _ => self.game.choose(number).map(drop),
        }
    }

    fn set(&mut self, variable: &str, value: &Datum) -> Result<()> {
        let written = format!("${variable}");
        let Some(name) = [&written, variable].into_iter().find(|name| self.game.variable(name).is_some()) else {
            let names = self.game.vm.image().globals.iter().map(|global| global.name.as_str());
            let error = Error::script(format!("the story has no variable `{written}` that can be set"));
            return Err(error.maybe_help(did_you_mean(&written, names)));
        };
        let set = self.game.set_variable(name, value);
        set.map_err(|fault| Error::script(format!("cannot set `{written}`: {}", fault.message())))
    }

    fn next_event(&mut self, range: &Range<usize>) -> Result<(Event, Pc)> {
        let game = &mut self.game;
        let deadline = game.vm.settings.max_steps.map_or(game.vm.time() + LONGEST_SILENCE, |_| Time::MAX);
        let mut halt = Halt::Paused;
        let fault = loop {
            let pc = game.vm.stepped();
            self.shown.extend(game.outputs.drain(..).filter_map(|entry| Some((Event::of(&entry.output)?, pc))));
            if let Some(next) = self.shown.pop_front() {
                return Ok(next);
            }
            halt = match halt {
                Halt::Paused if game.vm.time() >= deadline => {
                    break Fault::new(format!("the script has shown nothing for {LONGEST_SILENCE} steps"))
                        .help("look for an endless loop, or allow more with --max-steps");
                }
                Halt::Paused => game.run(deadline),
                Halt::Menu => return Ok((Event::Menu(game.vm.menu()), game.vm.pc())),
                Halt::Ended => return Ok((Event::End, game.vm.pc())),
                Halt::Question(question) => break game.unanswered(&question),
                Halt::Failed(fault) => break fault,
            };
        };
        let waiting = Diagnostic { severity: Severity::Note, ..Diagnostic::error("the plan had come to this step") };
        Err(Error::new(ErrorKind::Script, vec![game.diagnostic(&fault), waiting.at(&self.plan.source, range.clone())]))
    }

    fn mismatch(&self, expected: &[&Step], range: &Range<usize>, event: &Event, pc: Pc) -> Error {
        let column = |rows: Vec<String>| rows.join("\n          ");
        let expected = column(expected.iter().map(ToString::to_string).collect());
        let (happened, words) = match event {
            Event::End => ("stop (the dialogue ended)".into(), "the story ended here"),
            _ => {
                let steps = event.steps(|text| Text::Exactly(text.into()));
                (column(steps.iter().map(Step::to_string).collect()), "the story was here")
            }
        };
        let error = Diagnostic::error(format!(
            "the story does not follow the plan\nexpected  {expected}\nhappened  {happened}"
        ));
        self.beside(error.at(&self.plan.source, range.clone()).into(), words, pc)
    }

    /// Adds the script's line to an error in the plan.
    fn beside(&self, mut error: Error, words: &str, pc: Pc) -> Error {
        error.diagnostics.push(Diagnostic { severity: Severity::Note, ..self.game.diagnostic_at(pc, words) });
        error
    }
}
