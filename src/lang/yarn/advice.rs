//! What `check` warns of: variables that are neither declared nor set, which Yarn Spinner gives a default in silence.

use super::tree::{self, Condition, Destination, Expression, Form, Line, Part, StatementKind, Story};
use crate::compile::{GameInfo, Problems, Suspects, Uses};

pub fn warn(story: &Story, game: &GameInfo, problems: &mut Problems) {
    let mut finder = Finder(Uses::default());
    finder.0.write_from_host(game, "$");
    for declaration in &story.declarations {
        finder.0.write(declaration.variable.text);
        finder.expression(&declaration.value);
    }
    for node in &story.nodes {
        node.when.iter().for_each(|condition| finder.condition(condition));
        tree::walk(&node.body, &mut |statement| finder.statement(&statement.kind));
    }
    finder.0.warn(Suspects::All, "set it, or if the game does, give it a `<<declare>>`", problems);
}

struct Finder(Uses);

impl Finder {
    /// Leaves out the statements within it.
    fn statement(&mut self, statement: &StatementKind) {
        match statement {
            StatementKind::Line(line) => self.line(line),
            StatementKind::Command(parts) => {
                parts.iter().filter_map(Part::text).for_each(|text| self.0.excuse_words(text, "$"));
                parts.iter().filter_map(Part::value).for_each(|value| self.expression(value));
            }
            StatementKind::Set { variable, value, .. } => {
                self.0.write(variable.text);
                self.expression(value);
            }
            StatementKind::Call(value)
            | StatementKind::Jump(Destination::Computed(value))
            | StatementKind::Detour(Destination::Computed(value)) => self.expression(value),
            StatementKind::If { branches, .. } => branches.iter().for_each(|(condition, _)| self.condition(condition)),
            StatementKind::Menu(items) | StatementKind::LineGroup(items) => {
                items.iter().for_each(|item| self.line(&item.line));
            }
            _ => {}
        }
    }

    fn line(&mut self, line: &Line) {
        line.parts.iter().filter_map(Part::value).for_each(|value| self.expression(value));
        line.condition.iter().for_each(|condition| self.condition(condition));
    }

    fn condition(&mut self, condition: &Condition) {
        condition.test.iter().for_each(|test| self.expression(test));
    }

    fn expression(&mut self, expression: &Expression) {
        expression.walk(&mut |part| match part.form {
            Form::Variable(name) => self.0.read(name, part.span),
            Form::Text(text) if text.starts_with('$') => self.0.excuse(text),
            _ => {}
        });
    }
}
