//! Playing a story against a plan.

use std::collections::VecDeque;
use std::ops::Range;

use super::{Plan, Step, Text};
use crate::host::{Asks, Game, Halt, Input, Need, Observer, Setup, transcript_text};
use crate::source::{Diagnostic, Error, ErrorKind, Result, Severity, plural};
use crate::story::coverage::{Coverage, HitCounter};
use crate::vm::{Fault, MenuItem, Output, Pc, Time};

/// A story that shows nothing for this many instructions is taken to loop, unless `--max-steps` says more.
const LONGEST_SILENCE: Time = 100_000_000;

type Steps = [(Step, Range<usize>)];

/// The `option:` steps since the last `select:`.
type Menu<'a> = Vec<(&'a Step, &'a Range<usize>)>;

impl Plan {
    /// Returns the number of steps that passed, or the first mismatch.
    pub fn play(&self, setup: Setup, coverage: Option<&mut Coverage>) -> Result<usize> {
        let counter = coverage.map(HitCounter::new);
        let mut player = Player { plan: self, game: Game::new(setup)?, shown: VecDeque::new(), counter };
        let mut count = 0;
        for run in self.runs() {
            player.shown.clear();
            player.game.start_over()?;
            let mut menu = Vec::new();
            for (step, range) in run {
                player.take(step, range, &mut menu)?;
            }
            player.expect_open_menu(&mut menu)?;
            count += run.len();
        }
        Ok(count)
    }

    /// The steps of each run, up to its `stop`.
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

    /// The steps that expect this event, without the `select` of a menu.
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
    counter: Option<HitCounter<'a>>,
}

impl<'a> Player<'a> {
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
            Step::Give(input) if !input.is_instant() => match self.run_on(input.asks(), range)? {
                Ok(need) => self.answer(input, &need).map_err(here)?,
                Err((event, pc)) => return Err(self.mismatch(&[step], range, &event, pc)),
            },
            Step::Give(input) => self.give(input).map_err(here)?,
            Step::Saliency(strategy) => self.game.change_settings(|settings| strategy.put_in(settings)),
            Step::Seed(seed) => self.game.reseed(*seed),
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

    /// Checks that the next menu starts with these options, and has no more if a `select:` ends them.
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
        let pc = self.game.vm().options().get(at).map_or(pc, |option| option.origin);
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
            _ => Need::Menu.input(&mut self.game, (number as i64).into()).and_then(|input| self.give(&input)),
        }
    }

    fn give(&mut self, input: &Input) -> Result<()> {
        match input {
            Input::Set { name, value } => drop(self.game.set_input(name, value.clone())?),
            Input::Start { .. } => self.shown.clear(),
            _ => {}
        }
        self.counter.iter_mut().for_each(|counter| counter.input(&mut self.game, input));
        self.game.apply(input, &mut || false).map(drop)
    }

    fn answer(&mut self, input: &Input, need: &Need) -> Result<()> {
        let value = match input {
            Input::Answer { value, .. } => value.clone(),
            Input::Pick { number, .. } | Input::Choose { number, .. } => (*number as i64).into(),
            _ => return Ok(()),
        };
        need.input(&mut self.game, value).and_then(|input| self.give(&input))
    }

    fn next_event(&mut self, range: &Range<usize>) -> Result<(Event, Pc)> {
        Ok(self.run_on(Asks::Nothing, range)?.err().unwrap_or((Event::End, 0)))
    }

    /// Runs until the game needs what `asks` names (`Ok`), or until the next event (`Err`).
    fn run_on(&mut self, mut asks: Asks, range: &Range<usize>) -> Result<Result<Need, (Event, Pc)>> {
        let Self { game, shown, counter, .. } = self;
        let deadline = game.vm().settings.max_steps.map_or(game.vm().time() + LONGEST_SILENCE, |_| Time::MAX);
        let halt = game.play(&mut asks, &mut |game: &mut Game| {
            let pc = game.vm().stepped();
            shown.extend(game.outputs.drain(..).filter_map(|entry| Some((Event::of(&entry.output)?, pc))));
            counter.iter_mut().for_each(|counter| counter.count(game));
            (shown.is_empty() && game.vm().time() < deadline).then_some(if counter.is_some() { 0 } else { deadline })
        });
        let fault = match halt {
            _ if let Some(next) = shown.pop_front() => return Ok(Err(next)),
            Halt::Paused => Fault::new(format!("the script has shown nothing for {LONGEST_SILENCE} steps"))
                .help("look for an endless loop, or allow more with --max-steps"),
            Halt::Needs(need) if need.name().is_some_and(|name| game.is_asked(&asks, name)) => return Ok(Ok(need)),
            Halt::Needs(Need::Menu) => return Ok(Err((Event::Menu(game.vm().menu()), game.vm().pc()))),
            Halt::Needs(Need::Call(question)) => game.unanswered(&question),
            Halt::Needs(_) => return Ok(Err((Event::End, game.vm().pc()))),
            Halt::Failed(fault) => fault,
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
