//! The script's side of a replay. It runs one instruction at a time and sees each, so the VM's hot loop needs to know
//! nothing of traces.

use rustc_hash::FxHashMap;

use super::act::Act;
use super::event::ShownLine;
use super::values::{converted, quoted, same_value};
use crate::bytecode::{Opcode, Role};
use crate::host::{Game, Halt, Input, Need, Question, Recorded, Setup, transcript_text};
use crate::lang::traced::{self, Builtin};
use crate::source::Result;
use crate::vm::{Access, Datum, Location, MenuItem, Output, Pc, Time};

/// A story writes a variable in every loop that ends, so no real one runs this many instructions without an act.
pub const LONGEST_SILENCE: Time = 1 << 20;

pub struct Script {
    pub game: Game,
    /// The inputs that the game has been given so far.
    pub inputs: Vec<Recorded>,
    /// The globals that a game keeps for the script, by the game's names.
    pub kept: FxHashMap<String, u32>,
    /// The values of each option that is on offer, and then those of the text that was made last.
    pub values: Vec<Vec<String>>,
}

/// A next instruction whose outcome the trace may decide.
pub enum Pending {
    Call(Box<Question>, Callee),
    Pick(Vec<Candidate>),
    Menu,
    End,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Callee {
    Game,
    Draw,
    Library,
}

#[derive(Clone)]
pub struct Candidate {
    /// The global that counts this candidate's picks, which also identifies it.
    pub counter: Option<u32>,
    pub label: String,
    pub passes: bool,
    /// Whether our own strategy could pick it.
    pub leads: bool,
}

/// The result of running one instruction.
pub struct Step {
    /// When and where it began.
    pub time: Time,
    pub pc: Pc,
    pub act: Option<Act>,
    accesses: Vec<Access>,
}

/// How often each global has been read or written.
#[derive(Clone, Default)]
pub struct Uses(FxHashMap<u32, usize>);

impl Uses {
    pub fn add(&mut self, step: &Step) {
        step.reads().chain(step.writes()).for_each(|global| *self.0.entry(global).or_default() += 1);
    }

    pub fn of(&self, global: u32) -> usize {
        self.0.get(&global).copied().unwrap_or(0)
    }
}

impl Step {
    pub fn reads(&self) -> impl Iterator<Item = u32> {
        self.globals(false)
    }

    pub fn writes(&self) -> impl Iterator<Item = u32> {
        self.globals(true)
    }

    /// Leaves out the accesses of a host file's `do`, which has instructions of its own.
    fn globals(&self, is_write: bool) -> impl Iterator<Item = u32> {
        let own = self.accesses.iter().filter(move |access| access.is_write == is_write && access.pc == self.pc);
        own.filter_map(|access| if let Location::Global(global) = access.location { Some(global) } else { None })
    }
}

impl Script {
    pub fn new(setup: Setup) -> Result<Self> {
        let game = Game::new(setup)?;
        let kept = game.saved_names().into_iter().map(|(global, name)| (name, global)).collect();
        Ok(Self { game, inputs: Vec::new(), kept, values: Vec::new() })
    }

    pub fn time(&self) -> Time {
        self.game.vm().time()
    }

    /// The global that the game knows by this name.
    pub fn global(&self, name: &str) -> Option<u32> {
        self.kept.get(name).copied().or_else(|| self.game.vm().image().global(name).filter(|&at| self.is_variable(at)))
    }

    /// Whether the writer named it, and not the compiler.
    pub fn is_variable(&self, global: u32) -> bool {
        self.game.vm().image().globals[global as usize].role == Role::Variable
    }

    pub fn value(&self, global: u32) -> Datum {
        self.game.vm().export(self.game.vm().globals()[global as usize])
    }

    pub fn pending(&self) -> Option<Pending> {
        let vm = self.game.vm();
        let call = |name, given, callee| Some(Pending::Call(self.game.question(name, given, vm.result_type()), callee));
        match (vm.opcode(), vm.next_call()) {
            _ if vm.has_ended() => Some(Pending::End),
            (Opcode::Menu, _) => Some(Pending::Menu),
            (Opcode::CallGame, Some((name, given))) if vm.result_is_used() => call(name, given, Callee::Game),
            (Opcode::CallBuiltin, Some((name, given))) => match traced::builtin(name) {
                Builtin::Draw => call(name, given, Callee::Draw),
                Builtin::Library => call(name, given, Callee::Library),
                Builtin::Pick => {
                    let (candidates, leaders) = traced::candidates(vm, given);
                    let each = candidates.iter().enumerate().map(|(at, candidate)| Candidate {
                        counter: candidate.counter,
                        label: vm.text(candidate.label),
                        passes: candidate.passes,
                        leads: leaders.binary_search(&at).is_ok(),
                    });
                    Some(Pending::Pick(each.collect()))
                }
                Builtin::Text | Builtin::Internal => None,
            },
            _ => None,
        }
    }

    /// The options of the current menu.
    pub fn options(&self) -> Vec<ShownLine> {
        let shown = |(at, option): (usize, MenuItem)| ShownLine {
            id: option.tags.map(|tags| tags.id.clone()).unwrap_or_default(),
            values: self.values.get(at).cloned().unwrap_or_default(),
            available: option.available,
            text: option.text,
        };
        self.game.vm().menu().into_iter().enumerate().map(shown).collect()
    }

    pub fn step(&mut self) -> Step {
        self.run(None)
    }

    /// Runs the next instruction, a call, with the result that it had in the game.
    pub fn answer(&mut self, line: u32, question: Box<Question>, callee: Callee, value: &Datum) -> Step {
        let value = converted(value, question.wanted);
        if callee != Callee::Library {
            let input = Input::Answer { function: question.name.clone(), value };
            return self.run(Some((line, input, Some(question).filter(|_| callee == Callee::Game))));
        }
        let is_ours = self.game.own_result().is_some_and(|own| same_value(&value, &own));
        let what = format!("the game's own result of `{}`", question.text);
        self.run((!is_ours).then_some((line, Input::Overrule { what, value }, None)))
    }

    /// Runs a pick with the game's result. `picked` is an index into `candidates`.
    pub fn pick(&mut self, line: u32, candidates: &[Candidate], picked: Option<usize>) -> Step {
        let leaders = |within: &[Candidate]| within.iter().filter(|candidate| candidate.leads).count();
        let input = match (picked, leaders(candidates)) {
            (None, 0) => None,
            (Some(at), tied) if candidates[at].leads => (tied > 1)
                .then(|| Input::Pick { number: leaders(&candidates[..=at]), text: candidates[at].label.clone() }),
            _ => {
                let label = picked.map_or("nothing".into(), |at| quoted(&candidates[at].label));
                let value = Datum::Int(picked.map_or(-1, |at| at as i64));
                Some(Input::Overrule { what: format!("the game's own pick of {label}"), value })
            }
        };
        self.run(input.map(|input| (line, input, None)))
    }

    /// A game may take an option that is unavailable, or none.
    pub fn choose(&mut self, line: u32, number: usize) -> Step {
        let input = match Need::Menu.input(&mut self.game, (number as i64).into()) {
            Ok(input) => Some(input),
            Err(_) if number == 0 && !self.game.vm().at_menu() => None,
            Err(_) => {
                let which = if number == 0 { "no option" } else { "an unavailable option" };
                Some(Input::Overrule { what: format!("the game's choice of {which}"), value: (number as i64).into() })
            }
        };
        self.run(input.map(|input| (line, input, None)))
    }

    /// Steps past a menu in which nothing can be chosen, since such a menu is shown only as it is passed.
    pub fn show_closed_menu(&mut self) {
        if matches!(self.pending(), Some(Pending::Menu)) && !self.game.vm().at_menu() {
            self.step();
        }
    }

    pub fn set(&mut self, line: u32, global: u32, value: &Datum) -> Result<()> {
        let known = &self.game.vm().image().globals[global as usize];
        let input = Input::Set { name: known.name.clone(), value: converted(value, known.ty) };
        self.give(line, input)
    }

    pub fn start(&mut self, line: u32, node: &str) -> Result<()> {
        self.game.check_node(node)?;
        self.values.clear();
        self.give(line, Input::Start { node: node.into() })
    }

    fn give(&mut self, line: u32, input: Input) -> Result<()> {
        self.game.apply(&input, &mut || false)?;
        self.record(self.time(), (line, input, None));
        Ok(())
    }

    /// The recorded line numbers never decrease, though answers may be used in another order than they came.
    fn record(&mut self, time: Time, (line, input, question): (u32, Input, Option<Box<Question>>)) {
        let traced = Some(line).max(self.inputs.last().and_then(|last| last.traced));
        self.inputs.push(Recorded { time, input, question, traced });
    }

    fn run(&mut self, given: Option<(u32, Input, Option<Box<Question>>)>) -> Step {
        let vm = self.game.vm();
        let (time, pc, offered) = (vm.time(), vm.pc(), vm.options().len());
        let is_text = |(name, _): &(&str, _)| traced::builtin(name) == Builtin::Text;
        if let Some((_, [_, values @ ..])) = vm.next_call().filter(is_text) {
            self.values.resize(offered, Vec::new());
            self.values.push(values.iter().map(|&value| vm.text(value)).collect());
        }
        self.game.trace_accesses();
        let (mut source, mut once) = (given.as_ref().map(|(_, input, _)| input.clone()), Some(0));
        let halt = self.game.play(&mut source, &mut |_: &mut Game| once.take());
        let mut step = Step { time, pc, act: None, accesses: self.game.take_accesses() };
        let shown = std::mem::take(&mut self.game.outputs).into_iter().find_map(|entry| match entry.output {
            Output::Line { ref tags, .. } => Some(Act::Line(ShownLine {
                id: tags.as_ref().map(|tags| tags.id.clone()).unwrap_or_default(),
                values: self.values.pop().unwrap_or_default(),
                available: true,
                text: transcript_text(&entry.output),
            })),
            Output::Command { written, .. } => Some(Act::Command(written)),
            _ => None,
        });
        if self.game.vm().options().len() < offered {
            self.values.clear();
        }
        step.act = match halt {
            Halt::Failed(fault) => Some(Act::Failure(fault.message().into())),
            Halt::Needs(Need::Call(question)) => Some(Act::Call(question.text)),
            _ => {
                given.into_iter().for_each(|given| self.record(time, given));
                let name = |global: u32| self.game.vm().image().globals[global as usize].name.clone();
                let written = step.writes().find(|&global| self.is_variable(global));
                shown.or_else(|| written.map(|global| Act::Write(name(global), self.value(global))))
            }
        };
        step
    }
}
