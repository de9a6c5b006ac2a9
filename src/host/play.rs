//! The one loop: it runs the program, takes inputs from a source, and tells an observer.

use super::{Asks, Game, Input, Need, Question};
use crate::bytecode::Type;
use crate::source::{Result, plural};
use crate::vm::{Chance, Datum, Event, Fault, GameCall, Time, Value};

/// Why a run has stopped. A need or a failure comes again until it is dealt with.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    Paused,
    Needs(Need),
    Failed(Fault),
}

pub trait Source {
    /// The input to apply now: one that meets the need, or with no need, one that is due. An `Err` fails the run where
    /// it stands.
    fn next(&mut self, game: &mut Game, need: Option<&Need>) -> Result<Option<Input>>;

    /// What the source wants to decide. It must then meet every need that this raises.
    fn asks(&self) -> Asks {
        Asks::Nothing
    }

    /// When its next input is due, whether or not the run needs one then.
    fn due(&self) -> Time {
        Time::MAX
    }
}

pub trait Observer {
    /// Called at the start, at each pause and after each input. Gives the time that the run may go up to, or None to
    /// end it.
    fn observe(&mut self, game: &mut Game, need: Option<&Need>) -> Option<Time>;

    /// Called just before an input is applied.
    fn input(&mut self, _game: &mut Game, _input: &Input) {}
}

/// Gives its one input at once, if it has one.
impl Source for Option<Input> {
    fn next(&mut self, _: &mut Game, _: Option<&Need>) -> Result<Option<Input>> {
        Ok(self.take())
    }
}

/// Gives no input, and so ends the loop at the first thing that it asks for.
impl Source for Asks {
    fn next(&mut self, _: &mut Game, _: Option<&Need>) -> Result<Option<Input>> {
        Ok(None)
    }

    fn asks(&self) -> Asks {
        self.clone()
    }
}

impl<F: FnMut(&mut Game) -> Option<Time>> Observer for F {
    fn observe(&mut self, game: &mut Game, _: Option<&Need>) -> Option<Time> {
        self(game)
    }
}

impl Halt {
    pub fn need(&self) -> Option<&Need> {
        if let Self::Needs(need) = self { Some(need) } else { None }
    }
}

impl Game {
    /// Runs until the observer has seen enough, the source cannot meet a need, or something fails.
    pub fn play(&mut self, source: &mut impl Source, observer: &mut impl Observer) -> Halt {
        let mut halt = Halt::Paused;
        while let Some(until) = observer.observe(self, halt.need()).filter(|_| !matches!(halt, Halt::Failed(_))) {
            let next = match source.next(self, halt.need()) {
                Ok(Some(input)) => {
                    observer.input(self, &input);
                    self.apply(&input, &mut || false)
                }
                Ok(None) if matches!(halt, Halt::Paused) => Ok(self.run(until.min(source.due()), &source.asks(), None)),
                Ok(None) => break,
                Err(refusal) => Err(refusal),
            };
            halt = next.unwrap_or_else(|refusal| Halt::Failed(refusal.into()));
        }
        halt
    }

    /// Runs one instruction, if that needs no input.
    pub fn step(&mut self) -> Halt {
        self.run(0, &Asks::Nothing, None)
    }

    /// Runs at least one instruction, and on until `until` or anything worth telling. The first may have its `answer`.
    pub(super) fn run(&mut self, until: Time, asks: &Asks, answer: Option<&Datum>) -> Halt {
        let limit = self.vm.settings.max_steps.filter(|_| !self.vm.in_transaction()).unwrap_or(Time::MAX);
        if self.vm.time() >= limit && !self.vm.has_ended() && answer.is_none() {
            let fault = Fault::new(format!("the script is still running after {}", plural(limit as usize, "step")));
            return Halt::Failed(fault.help("look for an endless loop, or raise --max-steps"));
        }
        (self.called, self.vm.asks_chance) = (None, answer.is_some() || *asks != Asks::Nothing);
        let event = self.vm.run(until.min(limit));
        self.serve(event, asks, answer)
    }

    /// Runs the instruction that waited for a value.
    pub(super) fn supply(&mut self, value: Datum) -> Halt {
        let event = self.vm.supply(value);
        self.serve(event, &Asks::Nothing, None)
    }

    pub(super) fn overrule(&mut self, value: Datum) -> Halt {
        self.called = None;
        let event = self.vm.overrule(value);
        self.serve(event, &Asks::Nothing, None)
    }

    fn serve(&mut self, event: Event, asks: &Asks, answer: Option<&Datum>) -> Halt {
        self.gather_outputs();
        match event {
            Event::Paused => Halt::Paused,
            Event::Menu => Halt::Needs(Need::Menu),
            Event::Call(call) => self.serve_call(*call, asks, answer),
            Event::Command(text) => self.serve_command(&text),
            Event::Chance(event) => self.serve_chance(*event, asks, answer),
            Event::Load(request) => self.serve_load(*request),
            Event::Failed(fault) => Halt::Failed(fault),
            Event::Ended => Halt::Needs(Need::Start),
        }
    }

    fn serve_chance(&mut self, (call, chance): (GameCall, Chance), asks: &Asks, answer: Option<&Datum>) -> Halt {
        let asks_all = matches!(asks, Asks::Chance | Asks::Open);
        Halt::Needs(match chance {
            Chance::Draw { spread, own } if asks_all || self.is_asked(asks, &call.name) => {
                Need::Draw { question: self.question(&call.name, &call.arguments, Type::FLOAT), spread, own }
            }
            Chance::Pick { labels, is_random, own }
                if (asks_all && is_random) || self.is_asked(asks, super::need::PICK) =>
            {
                Need::Pick { labels, is_random, own }
            }
            _ => return self.supply(answer.cloned().unwrap_or(Datum::Null)),
        })
    }

    pub fn is_asked(&self, asks: &Asks, name: &str) -> bool {
        match asks {
            Asks::Named(asked) => self.function_key(asked) == self.function_key(name),
            Asks::Open => self.open_answers(name).len() > 1,
            Asks::Nothing | Asks::Chance => false,
        }
    }

    pub fn question(&self, name: &str, arguments: &[Value], wanted: Type) -> Box<Question> {
        let text = self.vm.call_text(name, arguments);
        let arguments = arguments.iter().map(|&argument| self.vm.export(argument)).collect();
        Box::new(Question { name: name.into(), arguments, text, wanted })
    }
}
