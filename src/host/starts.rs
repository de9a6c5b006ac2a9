//! The conversations that a player can start.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::{HostGame, Nodes, Quoted};
use super::{Compiled, Game, Input, Scope};
use crate::bytecode::RoutineKind;
use crate::source::{Diagnostic, Error, Result, did_you_mean};
use crate::vm::{Meaning, RoutineId};

#[derive(Default)]
pub(super) struct Starts {
    nodes: OnceCell<Vec<String>>,
    /// Each `when` of the host file, under every node that it is for.
    conditions: FxHashMap<String, Vec<(Quoted, Compiled)>>,
}

impl Game {
    pub fn node(&self, name: &str) -> Option<RoutineId> {
        let image = self.vm.image();
        image.routine_named(name).filter(|&found| image.routine(found).kind == RoutineKind::Node)
    }

    /// The nodes that the host file lists; by default, the first node and each that no other leads to.
    pub fn starts(&self) -> &[String] {
        self.starts.nodes.get_or_init(|| {
            if let Some(listed) = self.setup.host.game.as_ref().and_then(|game| game.starts.as_ref()) {
                return self.nodes_among(listed);
            }
            let image = self.vm.image();
            let led_to = image.nodes().flat_map(|(from, node)| {
                node.code.clone().filter_map(|pc| image.node_led_to(pc)).filter(move |&to| to != from)
            });
            let (led_to, first) = (led_to.collect::<FxHashSet<_>>(), self.first_routine());
            let open = image.nodes().filter(|(node, _)| !led_to.contains(node) || Some(*node) == first);
            open.map(|(_, node)| node.name.clone()).collect()
        })
    }

    pub fn goals(&self) -> Vec<String> {
        self.nodes_among(self.setup.host.game.as_ref().map_or(&[], |game| &game.goals))
    }

    /// What the game may write between conversations.
    pub fn game_writes(&self) -> impl Iterator<Item = Input> {
        let sets = self.setup.host.game.iter().flat_map(|game| &game.sets);
        sets.flat_map(|(name, values)| {
            values.iter().map(|value| Input::Set { name: name.text.clone(), value: value.clone() })
        })
    }

    /// The title of the group that a node is a member of.
    fn group_of<'n>(&self, node: &'n str) -> Option<&'n str> {
        let title = node.split(['.', '#']).next().filter(|title| *title != node && self.node(title).is_some());
        title.filter(|title| self.language().function_matches(node, title))
    }

    /// A group's members, or else the node itself.
    pub fn nodes_of(&self, name: &str) -> Vec<RoutineId> {
        let members = self.vm.image().nodes().filter(|(_, node)| self.group_of(&node.name) == Some(name));
        let members: Vec<_> = members.map(|(member, _)| member).collect();
        if members.is_empty() { self.node(name).into_iter().collect() } else { members }
    }

    /// The nodes that a list names, in its order. A pattern matches a group's title, and not its members.
    fn nodes_among(&self, listed: &[Nodes]) -> Vec<String> {
        let is_member = |node: &str| self.group_of(node).is_some();
        let found = listed.iter().flat_map(|nodes| match nodes.pattern {
            Some(_) => self.vm.image().node_names().filter(|node| nodes.matches(node) && !is_member(node)).collect(),
            None => Vec::from_iter(self.node(&nodes.name.text).map(|_| nodes.name.text.as_str())),
        });
        found.collect::<indexmap::IndexSet<_>>().into_iter().map(String::from).collect()
    }

    /// The code of each condition that must hold for a node to be started.
    pub fn start_conditions(&self, node: &str) -> Vec<Compiled> {
        self.starts.conditions.get(node).into_iter().flatten().map(|&(_, code)| code).collect()
    }

    /// The condition of the host file that keeps a node from being started now, if one does.
    pub fn closed_by(&mut self, node: &str) -> Result<Option<String>> {
        for (condition, code) in self.starts.conditions.get(node).cloned().unwrap_or_default() {
            let holds = self.evaluate(code, 0, &mut || false, |game, value| game.vm.truth(value)).map_err(|error| {
                let failed = Diagnostic::error(format!("the `when` of `{node}` failed: {}", error.message()));
                Error::script(self.setup.host.locate(failed, &condition.span).brief())
            });
            if !holds? {
                return Ok(Some(condition.text));
            }
        }
        Ok(None)
    }

    /// The input that starts a node, if the game could do that now.
    pub(super) fn start_input(&mut self, node: &str) -> Result<Input> {
        self.check_node(node)?;
        match self.closed_by(node)? {
            Some(condition) => Err(Error::script(format!("the game starts `{node}` only while `{condition}`"))),
            None => Ok(Input::Start { node: node.into() }),
        }
    }

    pub fn check_node(&self, name: &str) -> Result<()> {
        self.node(name).map(drop).ok_or_else(|| self.no_such_node(name).into())
    }

    fn no_such_node(&self, name: &str) -> Diagnostic {
        let help = did_you_mean(name, self.vm.image().node_names());
        Diagnostic { help, ..Diagnostic::error(format!("there is no node `{name}`")) }
    }

    /// A story counts the visits only to some nodes, so a condition on another's would never hold.
    fn check_visits(&self, condition: &str) -> Result<()> {
        for builtin in self.vm.semantics().builtins() {
            let Meaning::Visits { counter, .. } = builtin.meaning else { continue };
            let calls = condition.split(builtin.name).skip(1).filter_map(|rest| rest.trim_start().strip_prefix('('));
            for node in calls.filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next()) {
                self.check_node(node)?;
                if self.vm.image().global(&counter(node)).is_none() {
                    let error = Error::script(format!("the story does not count visits to `{node}`"));
                    return Err(error.help("give that node the header `tracking: always`"));
                }
            }
        }
        Ok(())
    }

    /// Checks the host file's `[game]` against the program, and gives warnings.
    pub(super) fn check_game(&mut self) -> Result<Vec<Diagnostic>> {
        let Some(HostGame { starts, goals, when, sets }) = self.setup.host.game.clone() else { return Ok(Vec::new()) };
        let mut warnings = Vec::new();
        for nodes in starts.iter().flatten().chain(&goals).chain(when.iter().map(|(nodes, _)| nodes)) {
            if nodes.pattern.is_none() && self.node(&nodes.name.text).is_none() {
                return Err(self.setup.host.locate(self.no_such_node(&nodes.name.text), &nodes.name.span).into());
            } else if nodes.pattern.is_some() && !self.vm.image().node_names().any(|node| nodes.matches(node)) {
                let warning = Diagnostic::warning(format!("no node matches `{}`", nodes.name.text));
                warnings.push(self.setup.host.locate(warning, &nodes.name.span));
            }
        }
        let at = |game: &Self, error: Error, span| {
            let fault = error.diagnostics.into_iter().next().map(|fault| game.setup.host.locate(fault, span));
            fault.map_or(Error::script("bad host file"), Error::from)
        };
        for (nodes, condition) in &when {
            self.check_visits(&condition.text).map_err(|error| at(self, error, &condition.span))?;
            let code =
                self.compile(&condition.text, &Scope::VALUE).map_err(|error| at(self, error, &condition.span))?;
            for node in self.nodes_among(std::slice::from_ref(nodes)) {
                self.starts.conditions.entry(node).or_default().push((condition.clone(), code));
            }
        }
        for (name, value) in sets.iter().flat_map(|(name, values)| values.iter().map(move |value| (name, value))) {
            self.set_input(&name.text, value.clone()).map_err(|error| at(self, error, &name.span))?;
        }
        Ok(warnings)
    }
}
