//! Uses a program in every way that the debugger offers, and checks the promises that need no oracle.

use std::path::Path;
use std::rc::Rc;

use crate::commands::{Console, Startup};
use crate::debugger::{Debugger, Group, Listener, Progress};
use crate::host::{Game, HostFile};
use crate::project::{Artifact, Project, Recipe};
use crate::source::{Result, SourceFile};
use crate::story::{Budget, SearchOptions, explore};

/// Interrupts a command that has gone on for too long, as a person would.
pub struct PollBudget(u32);

impl Default for PollBudget {
    fn default() -> Self {
        Self(300)
    }
}

impl Listener for PollBudget {
    fn poll(&mut self, progress: Progress) -> bool {
        // An evaluation has a step limit of its own, and is polled only now and then.
        self.0 = self.0.saturating_sub(if progress == Progress::Evaluating { 100 } else { 1 });
        self.0 == 0
    }
}

pub struct Tour(Console);

impl Tour {
    pub fn start(project: Project, startup: Startup) -> Result<Self> {
        render_warnings(&project);
        let mut console = Console::new(Debugger::new(project)?, startup);
        console.debugger.track_changes();
        console.open(&mut PollBudget::default())?;
        Ok(Self(console))
    }

    /// The reply or the error, as text. None if it took too long.
    pub fn enter(&mut self, input: &str) -> Option<String> {
        let mut polls = PollBudget::default();
        let reply = match self.0.execute(input, &mut polls) {
            Ok(reply) => reply.lines.iter().map(|line| line.text() + "\n").collect(),
            Err(error) => error.render(true),
        };
        (polls.0 > 0).then_some(reply)
    }

    /// As a prompt does while the input is typed.
    pub fn type_in(&mut self, input: &str) {
        let cursor = input.floor_char_boundary(input.len() / 2);
        self.0.complete(input, cursor);
        self.0.is_unfinished(input);
        self.0.highlight(input).into_iter().for_each(|piece| _ = &input[piece.range]);
    }

    pub fn everywhere(mut self) {
        self.enter_all(&["stepi 3", "step 2", "next", "list", "disasm", "stack", "options", "backtrace"]);
        let names = self.look_around();
        self.enter_all(&["continue", "choose 1", "answer 1", "continue", "choose 2", "continue", "backtrace"]);
        self.check_replay();
        self.enter_all(&[
            "info route",
            "info starts",
            "goto frame 1",
            "info threads",
            "thread 2",
            "vars",
            "next",
            "goto end",
        ]);
        self.0.debugger.game().write_save();
        for name in names.iter().take(2) {
            self.enter_all(&["why", "history", "origin", "when", "watch"].map(|command| format!("{command} {name}")));
            self.enter(&format!("why {name} && {name} == 1"));
        }
        for line in [2, 4, 7] {
            self.enter_all(&["why", "whynot", "hits"].map(|command| format!("{command} {line}")));
        }
        self.enter_all(&["whynot option 1", "whynot *0", "why *0", "calls", "find a 1", "reach 7"]);
        self.enter_all(&["reverse-continue", "reverse-step 2", "reverse-stepi", "reverse-finish", "finish", "up"]);
        self.look_around();
    }

    fn enter_all(&mut self, inputs: &[impl AsRef<str>]) {
        inputs.iter().for_each(|input| _ = self.enter(input.as_ref()));
    }

    /// Opens the tree of variables one level deep, and gives their expressions.
    fn look_around(&mut self) -> Vec<String> {
        let debugger = &mut self.0.debugger;
        let items: Vec<_> = Group::ALL.into_iter().flat_map(|group| debugger.variables(group)).take(12).collect();
        for item in &items {
            let children = debugger.children(item, 0..debugger.child_count(item).min(3));
            children.iter().chain([item]).for_each(|item| _ = debugger.show(item, 40));
        }
        items.into_iter().map(|item| item.expression).collect()
    }

    /// Going back and coming again must give the same moment.
    fn check_replay(&mut self) -> Option<()> {
        self.enter("goto end")?;
        let before = (self.0.debugger.time(), self.enter("vars")?, self.enter("stack")?);
        self.enter("goto start")?;
        self.enter("goto end")?;
        let after = (self.0.debugger.time(), self.enter("vars")?, self.enter("stack")?);
        assert_eq!(before, after, "a replay went another way");
        Some(())
    }
}

/// Whatever compiles must be written as files that load.
pub fn check_build(project: &Project) -> Result<()> {
    let project = project.for_build()?;
    if let Ok(mut game) = Game::new(project.setup.clone()) {
        let draft = Rc::new(SourceFile::new("host.toml", &game.draft_host_file()));
        assert!(HostFile::parse(draft).is_ok(), "a drafted host file can be read");
        explore_briefly(&mut game);
    }
    let debug = project.debug_relative_to(Path::new(""));
    let [logic, dialogue, ..] =
        [Artifact::Logic, Artifact::Dialogue, Artifact::Sourcemap, Artifact::DebugText, Artifact::Dwarf].map(
            |artifact| {
                let mut bytes = Vec::new();
                project.write_artifact(artifact, &debug, &mut bytes).expect("a program that compiled can be written");
                bytes
            },
        );
    let loaded = Project::from_bytecode(Recipe::default(), &logic, (!dialogue.is_empty()).then_some(&dialogue));
    loaded.expect("a program that compiled can be loaded");
    Ok(())
}

fn explore_briefly(game: &mut Game) {
    if game.language().tells_stories() {
        let (budget, mut polls) = (Budget { states: 8, effort: 20_000, ..Budget::USUAL }, PollBudget::default());
        let options = SearchOptions { is_game: true, budget, ..SearchOptions::default() };
        let found =
            explore(game, &options, &mut |progress| polls.poll(Progress::Exploring { states: progress.states }));
        drop((found.report(game, true), found.gaps(game)));
    }
}

/// They quote the input, so showing them may panic too.
pub fn render_warnings(project: &Project) {
    project.warnings.iter().chain(&project.missing).for_each(|warning| _ = warning.render(true));
}
