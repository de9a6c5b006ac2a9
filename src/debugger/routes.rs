//! The route to the present.

use super::{CodeMap, Debugger, Listener};
use crate::bytecode::RoutineKind;
use crate::compile::SnippetKind;
use crate::host::{Asks, Game, Input, Need, Observer, Step, shell_word};
use crate::source::{Result, shorten};
use crate::vm::{Time, Value};

/// A route with more draws than this leaves them all to the seed.
const MOST_DRAWS: usize = 1000;

#[derive(Default)]
pub struct RecordedRoute {
    pub steps: Vec<Step>,
    /// The node to name with `--start`, where no step can begin with it.
    pub start: Option<String>,
    /// Whether the steps leave anything to the seed.
    pub needs_seed: bool,
    /// What has happened that no step can say.
    pub lost: Vec<String>,
}

impl Debugger {
    /// The route from the start to here. It spells out the draws and the picks, so that it outlasts an edit of the
    /// story. It does not move.
    pub fn route(&mut self, listener: &mut dyn Listener) -> Result<RecordedRoute> {
        let (code, room) = (std::mem::take(&mut self.code), self.head.applied + MOST_DRAWS);
        let mut tell = |asks, room| {
            let mut recorder =
                RouteRecorder { way: RecordedRoute::default(), code: &code, room, before: None, conversation: None };
            self.replay_from_start(asks, listener, &mut recorder).map(|()| (recorder.room > 0).then_some(recorder.way))
        };
        let told = match tell(Asks::Chance, room) {
            Ok(None) => {
                tell(Asks::Nothing, usize::MAX).map(|way| way.map(|way| RecordedRoute { needs_seed: true, ..way }))
            }
            told => told,
        };
        self.code = code;
        Ok(told?.unwrap_or_default())
    }

    /// The choices that led here, unless it takes more of a route than those.
    pub fn choices(&self) -> Option<Vec<Step>> {
        let steps = self.timeline.inputs[..self.head.applied].iter().filter_map(|recorded| Step::of(&recorded.input));
        steps
            .chain(self.game.setup.opening.steps.clone())
            .map(|step| matches!(step, Step::Choose(_)).then_some(step))
            .collect()
    }
}

struct RouteRecorder<'a> {
    way: RecordedRoute,
    code: &'a CodeMap,
    /// How many more inputs to record before giving up.
    room: usize,
    before: Option<Before>,
    conversation: Option<Conversation>,
}

/// The globals as they were before the edit that has just been made, its kind, and what to call it.
type Before = (Vec<Value>, Option<SnippetKind>, &'static str);

struct Conversation {
    /// The index of the step that began it, if one did.
    step: Option<usize>,
    /// The globals as it began.
    globals: Vec<Value>,
    /// When it came to its first statement, or as far as it has come on the way there.
    time: Time,
}

impl RouteRecorder<'_> {
    /// Records what the run was given before its first instruction.
    fn open(&mut self, game: &mut Game) {
        for input in &game.first_writes {
            match input {
                Input::Edit { text, .. } => self.way.lost.push(format!("--set {}", shell_word(text))),
                _ => self.way.steps.extend(Step::of(input)),
            }
        }
        let first = game.vm().image().routine(game.vm().frames()[0].routine).clone();
        let start = game.setup.settings.start.clone().or((first.kind == RoutineKind::Node).then_some(first.name));
        let step = start.as_deref().and_then(|node| Step::of(&Need::Start.input(game, node.into()).ok()?));
        self.way.start = start.filter(|_| step.is_none());
        self.begin(game, step);
    }

    fn begin(&mut self, game: &Game, step: Option<Step>) {
        let at = step.as_ref().map(|_| self.way.steps.len());
        self.way.steps.extend(step);
        self.conversation =
            Some(Conversation { step: at, globals: game.vm().globals().into(), time: game.vm().time() });
    }

    /// Records an edit as writes. A route can only write where the story waits, or before a conversation, which also
    /// serves while that has done nothing yet.
    fn write(&mut self, game: &Game, (before, kind, what): Before) {
        let (vm, steps) = (game.vm(), game.changes_since(&before).iter().filter_map(Step::of).collect::<Vec<_>>());
        // A story has nothing but its globals. Any other program has locals and objects too.
        let is_whole =
            vm.image().node_names().next().is_some() || (kind == Some(SnippetKind::Assignment) && steps.len() == 1);
        // A route's write replaces an initialiser, whereas the initialiser would have overwritten this edit.
        let has_initialisers = game.setup.program.units.iter().any(|unit| !unit.initialisers.is_empty());
        let is_under_way = self.way.steps.iter().any(|step| !matches!(step, Step::Set { .. }));
        match self.conversation.as_mut() {
            Some(talk) if is_whole && vm.time() <= talk.time && !has_initialisers => {
                let at = talk.step.unwrap_or(self.way.steps.len());
                (talk.step, talk.globals) = (talk.step.map(|step| step + steps.len()), vm.globals().into());
                self.way.steps.splice(at..at, steps);
            }
            _ if is_whole && (steps.is_empty() || (is_under_way && (vm.has_ended() || vm.at_menu()))) => {
                self.way.steps.extend(steps)
            }
            _ => self.way.lost.push(format!("{what} at time {}", vm.time())),
        }
    }

    /// Handles a start in the midst of a conversation. If that has done nothing it is left out; otherwise no route can
    /// say this.
    fn cut_off(&mut self, game: &Game) {
        let Some(talk) = self.conversation.take().filter(|_| !game.vm().has_ended()) else { return };
        if game.vm().time() > talk.time {
            return self.way.lost.push(format!("the conversation that was cut off at time {}", game.vm().time()));
        }
        match talk.step {
            Some(step) => self.way.steps.truncate(step),
            None => self.way.start = None,
        }
        self.way.steps.extend(game.changes_since(&talk.globals).iter().filter_map(Step::of));
    }
}

impl Observer for RouteRecorder<'_> {
    fn observe(&mut self, game: &mut Game, _: Option<&Need>) -> Option<Time> {
        game.outputs.clear();
        match (self.before.take(), &mut self.conversation) {
            (_, None) => self.open(game),
            (Some(before), _) => self.write(game, before),
            (None, _) => {}
        }
        // One step at a time, through what the compiler made up ahead of the first statement.
        let (now, talk) = (game.vm().time(), self.conversation.as_mut()?);
        if talk.time == now && self.code.is_prelude(game.vm()) {
            talk.time += 1;
            return Some(talk.time);
        }
        (self.room > 0).then_some(Time::MAX)
    }

    fn input(&mut self, game: &mut Game, input: &Input) {
        self.room = self.room.saturating_sub(1);
        match input {
            Input::Start { .. } => {
                self.cut_off(game);
                self.begin(game, Step::of(input));
            }
            Input::Edit { code, .. } => {
                self.before = Some((game.vm().globals().into(), code.map(|code| code.kind), "your edit"))
            }
            Input::Jump { to, .. } => self.way.lost.push(format!("the jump to {}", shorten(&to.to_string(), 60))),
            Input::Overrule { what, .. } => self.way.lost.push(what.clone()),
            // A route writes only where the story waits, and only what the prompt can name.
            Input::Set { name, .. } if name.starts_with('(') || !(game.vm().has_ended() || game.vm().at_menu()) => {
                self.before = Some((game.vm().globals().into(), Some(SnippetKind::Assignment), "the game's write"));
            }
            Input::RunOn {} => self.way.lost.push("running on past the frame limit".into()),
            _ => self.way.steps.extend(Step::of(input)),
        }
    }
}
