//! What `check` warns of: variables that are misspelt or unused. Yarn Spinner silently declares those itself.

use std::rc::Rc;

use super::tree::{self, Condition, Destination, Expression, Form, Line, Part, Slice, StatementKind, Story};
use crate::compile::{GameInfo, Problems, Suspects, Uses};
use crate::source::{SourceFile, Span};

pub fn warn(story: &Story, files: &[Rc<SourceFile>], game: &GameInfo, problems: &mut Problems) {
    let mut finder = Finder(Uses::default());
    finder.0.write_from_host(game, "$");
    for declaration in &story.declarations {
        let Slice { text: name, span } = declaration.variable;
        finder.0.declare_at(name, span);
        if is_documented(files, span) {
            finder.0.excuse(name);
        }
        finder.expression(&declaration.value);
    }
    for node in &story.nodes {
        node.when.iter().for_each(|condition| finder.condition(condition));
        tree::walk(&node.body, &mut |statement| finder.statement(&statement.kind));
    }
    let suggested = finder.0.warn(Suspects::All, "set it, or if the game does, give it a `<<declare>>`", problems);
    let remedy = "remove it, or if the game reads it, say so in a comment after its `<<declare>>`";
    finder.0.warn_of_unread(&suggested, remedy, problems);
}

/// Whether the declaration of the variable at `span` has a comment after it, or a `///` comment above it.
fn is_documented(files: &[Rc<SourceFile>], span: Span) -> bool {
    let file = &files[span.file as usize];
    let (before, after) = file.text().split_at(span.start as usize);
    // Both searches stop at the next command, so many declarations on one line are not quadratic.
    let after = after.split(['\n', '<']).next().unwrap_or_default();
    let above = before.trim_end().strip_suffix("declare").and_then(|text| text.trim_end().strip_suffix("<<"));
    let above = above.and_then(|text| text.trim_end_matches([' ', '\t']).strip_suffix('\n')?.rsplit('\n').next());
    after.contains("//") || above.is_some_and(|line| line.trim_start().starts_with("///"))
}

struct Finder(Uses);

impl Finder {
    /// Does not visit the statements nested in it.
    fn statement(&mut self, statement: &StatementKind) {
        match statement {
            StatementKind::Line(line) => self.line(line),
            StatementKind::Command(parts) => {
                parts.iter().filter_map(Part::text).for_each(|text| self.0.excuse_words(text, "$"));
                parts.iter().filter_map(Part::value).for_each(|value| self.expression(value));
            }
            StatementKind::Set { variable, operator, value } => {
                let reads_itself = self.expression_for(variable.text, value);
                self.0.write_at(variable.text, variable.span, reads_itself || operator.is_some());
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
        self.expression_for("", expression);
    }

    /// Says whether it reads `target`, the variable that it is assigned to.
    fn expression_for(&mut self, target: &str, expression: &Expression) -> bool {
        let mut reads_target = false;
        expression.walk(&mut |part| match part.form {
            Form::Variable(name) if name == target => reads_target = true,
            Form::Variable(name) => self.0.read(name, part.span),
            Form::Text(text) if text.starts_with('$') => self.0.excuse(text),
            _ => {}
        });
        reads_target
    }
}
