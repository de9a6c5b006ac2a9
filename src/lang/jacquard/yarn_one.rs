//! Warns where Yarn Spinner 1, for which most classic stories were written, plays otherwise than Jacquard.

use std::collections::BTreeMap;

use super::commands::starts_call;
use super::parse::list_options;
use super::semantics::VISITED;
use super::tree::{Call, Expression, ExpressionKind, Line, Node, Operator, Statement, StatementKind};
use crate::compile::Problems;
use crate::source::{Problem, Span};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Difference {
    Stop,
    AfterLinks,
    MoreLinks,
    OwnVisit,
    Call,
    LabelValue,
    FormatFunction,
    Precedence,
}

impl Difference {
    /// The message, and the help.
    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::Stop => (
                "Yarn 1 ends the story at `<<stop>>`, but here it is a command and play goes on",
                "to end in both, jump to an empty node, as in `[[End]]`",
            ),
            Self::AfterLinks => (
                "Yarn 1 plays this before it offers the links above, but here their menu comes first",
                "Yarn 1 keeps `[[label|Node]]` options for the end of the node, so move them there",
            ),
            Self::MoreLinks => (
                "Yarn 1 offers these links in one menu with those above, but here they are a second menu",
                "put the links together at the end of the node, each in an `<<if>>` that holds nothing else",
            ),
            Self::OwnVisit => (
                "Yarn 1 counts a visit when the node is left, but here this is true from the first",
                "set a variable in the node, and test that",
            ),
            Self::Call => (
                "Yarn 1 calls the function after `call`, but here this is a command",
                "the host file is not asked, and the arguments are shown as written",
            ),
            Self::LabelValue => (
                "Yarn 1 fills in the `{...}` of a link's label, but here it is shown as written",
                "write it as `-> label`, with `[[Node]]` indented below it",
            ),
            Self::FormatFunction => (
                "Yarn 1 replaces `[select]`, `[plural]` and `[ordinal]`, but here they are shown as text",
                "to see the right words here, choose them with `<<if>>`",
            ),
            Self::Precedence => {
                ("Yarn 1 ranks `and`, `or` and `xor` alike, but here this part is worked out first", "add parentheses")
            }
        }
    }
}

/// One difference may occur all through a story, so unless `all` is set, each kind is reported once.
pub fn warn(nodes: &[Node], all: bool, problems: &mut Problems) {
    let mut finder = Finder::default();
    for node in nodes {
        finder.title = node.title.text;
        finder.statements(&node.body);
    }
    let told = |(difference, spans): (&Difference, &Vec<Span>), index: usize| {
        let (message, help) = difference.wording();
        let more =
            if all || spans.len() == 1 { String::new() } else { format!(" (`check` lists {} more)", spans.len() - 1) };
        spans.get(index).map(|&span| Problem::warning(span, format!("{message}{more}")).help(help))
    };
    // The kinds take turns, so that the limit on warnings hides none of them.
    for index in 0..if all { finder.found.values().map(Vec::len).max().unwrap_or(0) } else { 1 } {
        problems.extend(finder.found.iter().filter_map(|kind| told(kind, index)));
    }
}

#[derive(Default)]
struct Finder<'a> {
    title: &'a str,
    found: BTreeMap<Difference, Vec<Span>>,
}

impl Finder<'_> {
    fn note(&mut self, difference: Difference, span: Span) {
        self.found.entry(difference).or_default().push(span);
    }

    /// Says whether Yarn 1 may leave them with links still to offer.
    fn statements(&mut self, statements: &[Statement]) -> bool {
        let mut has_links = false;
        for statement in statements {
            if has_links {
                let difference = if offers_links(statement) { Difference::MoreLinks } else { Difference::AfterLinks };
                self.note(difference, statement.span);
            }
            has_links = self.statement(statement);
        }
        has_links
    }

    fn statement(&mut self, Statement { span, kind }: &Statement) -> bool {
        match kind {
            StatementKind::Set(assignment) => self.expression(&assignment.value),
            StatementKind::Call(call) => self.call(call, *span),
            StatementKind::Command(words) => self.command(words, *span),
            StatementKind::Line(line) => self.line(line, *span),
            StatementKind::Jump(_) => {}
            StatementKind::Link(label, _) => {
                if label.parts.iter().filter_map(text_of).any(|text| text.contains('{') && text.contains('}')) {
                    self.note(Difference::LabelValue, *span);
                }
                return true;
            }
            StatementKind::Shortcut(body) => return self.statements(body),
            StatementKind::If(clauses) => {
                return clauses.iter().fold(false, |has_links, clause| {
                    clause.condition.iter().for_each(|condition| self.expression(condition));
                    self.statements(&clause.body) | has_links
                });
            }
            StatementKind::Menu(options) => return self.options(options),
        }
        false
    }

    /// As [`Finder::statements`], for the options of one menu, which are alternatives and not a sequence.
    fn options(&mut self, options: &[Statement]) -> bool {
        let mut has_links = false;
        for option in options {
            let StatementKind::If(clauses) = &option.kind else {
                has_links |= self.statement(option);
                continue;
            };
            for clause in clauses {
                clause.condition.iter().for_each(|condition| self.expression(condition));
                has_links |= self.options(&clause.body);
            }
        }
        has_links
    }

    fn command(&mut self, words: &[Expression], span: Span) {
        match (words.first().and_then(text_of), words.get(1).map(text_of)) {
            (Some("stop"), None) => self.note(Difference::Stop, span),
            (Some("call"), Some(Some(function))) if starts_call(function) => self.note(Difference::Call, span),
            _ => words.iter().for_each(|word| self.expression(word)),
        }
    }

    fn line(&mut self, line: &Line, span: Span) {
        let opens_function =
            |text: &str| ["[select", "[plural", "[ordinal"].iter().any(|name| text.trim_end().ends_with(name));
        if line.parts.iter().rev().skip(1).filter_map(text_of).any(opens_function) {
            self.note(Difference::FormatFunction, span);
        }
        line.parts.iter().for_each(|part| self.expression(part));
    }

    fn call(&mut self, call: &Call, span: Span) {
        if call.function.text == VISITED && call.arguments.first().and_then(text_of) == Some(self.title) {
            self.note(Difference::OwnVisit, span);
        }
        call.arguments.iter().for_each(|argument| self.expression(argument));
    }

    fn expression(&mut self, expression: &Expression) {
        let is_logic = |(operator, _): &(Operator, _)| matches!(operator, Operator::And | Operator::Or | Operator::Xor);
        match &expression.kind {
            ExpressionKind::Call(call) => self.call(call, expression.span),
            ExpressionKind::Negate(operand) | ExpressionKind::Not(operand) => self.expression(operand),
            ExpressionKind::Chain(chain) => {
                self.expression(&chain.first);
                for (_, operand) in &chain.rest {
                    // Parentheses would be part of its span.
                    if let ExpressionKind::Chain(inner) = &operand.kind
                        && inner.first.span.start == operand.span.start
                        && inner.rest.iter().any(is_logic)
                    {
                        self.note(Difference::Precedence, operand.span);
                    }
                    self.expression(operand);
                }
            }
            _ => {}
        }
    }
}

fn offers_links(statement: &Statement) -> bool {
    let StatementKind::Menu(menu) = &statement.kind else { return false };
    let mut options = Vec::new();
    list_options(menu, &mut options);
    options.iter().any(|&(_, is_link)| is_link)
}

fn text_of<'a>(expression: &'a Expression) -> Option<&'a str> {
    match &expression.kind {
        ExpressionKind::Str(text) => Some(text),
        ExpressionKind::Prose(text) => Some(text),
        _ => None,
    }
}
