//! What `check` warns of: likely typos, and what is right here but misbehaves under the original compiler.

use rustc_hash::FxHashSet;

use super::functions::{self, GET_LENGTH};
use super::lexer::Line;
use super::meta::{KEYS, Meta, Schedule};
use super::tree::{
    Assigner, Contents, Declaration, Expression, ExpressionKind, Literal, Operator, Place, Simple, SimpleKind,
    Statement, type_name,
};
use crate::bytecode::{Opcode, Scalar};
use crate::compile::{GameInfo, Problems, SET_OR_START, Suspects, Uses};
use crate::lang::syntax::{Chain, Token};
use crate::source::{Problem, Severity, Span, nearest, shorten};

/// How many values of each type the original has room for.
const ROOM: [(Scalar, usize); 4] = [(Scalar::Int, 64), (Scalar::Single, 64), (Scalar::Str, 64), (Scalar::Bool, 32)];

pub struct Adviser<'a> {
    source: &'a str,
    game: &'a GameInfo,
    arrays: FxHashSet<String>,
    /// The distinct literals. Each is counted once, so that the count is never too high.
    literals: FxHashSet<&'a str>,
    /// How many values are in use, for each type of [`ROOM`].
    used: [usize; 4],
    /// The warnings for the current statement.
    found: Vec<Problem>,
    calls: Vec<Call>,
    uses: Uses,
}

struct Call {
    name: String,
    span: Span,
    arguments: usize,
}

impl<'a> Adviser<'a> {
    pub fn new(source: &'a str, game: &'a GameInfo) -> Self {
        let (arrays, literals, used, found, calls) = Default::default();
        let mut uses = Uses::default();
        uses.write_from_host(game, "$");
        Self { source, game, arrays, literals, used, found, calls, uses }
    }

    pub fn meta_line(&self, line: &Line, problems: &mut Problems) {
        let key = line.text.split(':').next().unwrap_or_default();
        if let Some(near) = nearest(key, KEYS).filter(|_| !KEYS.contains(&key)) {
            let problem = Problem::warning(line.span(), format!("`{key}` is unknown, so it is left to the game"));
            problems.add(problem.help(format!("did you mean `{near}`?")));
        }
    }

    pub fn statement(&mut self, statement: &Statement, meta: &Meta, problems: &mut Problems) {
        match statement {
            Statement::Simple(simple) => self.simple(simple),
            Statement::If(Some(test))
            | Statement::ElseIf(Some(test))
            | Statement::While(Some(test))
            | Statement::Jump { unless: Some(test), .. } => self.expression(test, Position::default()),
            Statement::For(header) => {
                header.start.iter().chain(&header.step).for_each(|simple| self.simple(simple));
                header.test.iter().for_each(|test| self.expression(test, Position::default()));
            }
            _ => {}
        }
        for Call { name, span, arguments } in std::mem::take(&mut self.calls) {
            if name == "Sleep" && arguments == 1 && meta.scheduled(Schedule::FixedUpdate).is_some() {
                self.warn(span, "cuts `Sleep` short under `FixedUpdate`", "schedule the script with `Update`");
            } else if !problems.is_full(Severity::Warning) && functions::names().all(|known| known != name) {
                let known = functions::names().chain(["declare", "set", "elseif", "while"]);
                self.found.extend(self.game.near_miss(&name, span, known));
            }
        }
        self.found.drain(..).for_each(|problem| problems.add(problem));
    }

    pub fn finish(&self, meta: &Meta, problems: &mut Problems) {
        if let (Some(span), None) = (meta.scheduled(Schedule::Update), meta.period()) {
            let help = "to run it once, write `scheduling:InstantOnce`; to loop, add `loop:EveryTime`";
            problems.add(warning(span, "runs a script twice if it has `Update` and does not loop", help));
        }
        // A line that has an error may be the one that sets it.
        if !problems.has_errors() {
            self.uses.warn(Suspects::All, SET_OR_START, problems);
        }
    }

    fn simple(&mut self, simple: &Simple) {
        match &simple.kind {
            SimpleKind::Declare(declaration) => self.declaration(declaration),
            SimpleKind::Evaluate(expression) => self.expression(expression, Position::default()),
            SimpleKind::Assign { target, how, value } => {
                let (element, new) = (self.quote(target.span), self.quote(value.span));
                match how {
                    Assigner::Set if target.index.is_none() && self.arrays.contains(target.name.text) => {
                        let help = format!("write `set({element}[0], {new})`");
                        self.warn(simple.span, "crashes on `set` of an array with no index", &help);
                    }
                    Assigner::Set => {}
                    Assigner::Equals => self.element_write(target, &new, simple.span),
                    Assigner::Compound(operator) => {
                        let new = if matches!(value.kind, ExpressionKind::Chain(_)) { format!("({new})") } else { new };
                        self.element_write(target, &format!("{element} {} {new}", &operator.symbol[..1]), simple.span);
                    }
                }
                self.uses.write(target.name.text);
                self.place(target, Position::default());
                self.expression(value, Position { follows_operand: *how != Assigner::Set, in_index: false });
            }
        }
    }

    fn declaration(&mut self, Declaration { scalar, name, contents }: &Declaration) {
        let length = match contents {
            Contents::Default => None,
            Contents::Value(value) => {
                self.expression(value, Position::default());
                None
            }
            Contents::Length(length) => Some(*length as usize),
            Contents::Items(items) => {
                items.iter().for_each(|item| self.slashes(item));
                Some(items.len())
            }
        };
        if matches!(contents, Contents::Value(_) | Contents::Items(_)) || name.text.starts_with("$$") {
            self.uses.write(name.text);
        }
        self.arrays.extend(length.map(|_| name.text.into()));
        self.occupy(*scalar, length.unwrap_or(1), name.span);
    }

    fn expression(&mut self, expression: &Expression, position: Position) {
        let span = expression.span;
        match &expression.kind {
            ExpressionKind::Literal(literal) => {
                self.slashes(expression);
                if self.literals.insert(self.source[span.range()].trim_start_matches(['-', '(']).trim_end_matches(')'))
                {
                    self.occupy(literal.scalar(), 1, span);
                }
            }
            ExpressionKind::Place(place) => {
                self.uses.read(place.name.text, place.name.span);
                self.place(place, position);
            }
            ExpressionKind::Step { target, opcode, .. } => {
                self.uses.write(target.name.text);
                let sign = if *opcode == Opcode::Sum { '+' } else { '-' };
                self.element_write(target, &format!("{} {sign} 1", self.quote(target.span)), span);
                if position.follows_operand {
                    self.warn(span, "cannot compile `++` or `--` after another operand", OWN_LINE);
                }
                self.place(target, position);
            }
            ExpressionKind::Unary(_, operand) => self.expression(operand, position),
            ExpressionKind::Chain(chain) => self.chain(chain, position),
            ExpressionKind::Call(Token { text, span, .. }, arguments) => {
                self.calls.push(Call { name: text.to_string(), span: *span, arguments: arguments.len() });
                for (at, argument) in arguments.iter().enumerate() {
                    // An array has its length whatever it holds.
                    if *text == GET_LENGTH && matches!(argument.kind, ExpressionKind::Place(Place { index: None, .. }))
                    {
                        continue;
                    }
                    self.expression(
                        argument,
                        Position { follows_operand: position.follows_operand || at > 0, ..position },
                    );
                }
            }
        }
    }

    fn chain(&mut self, chain: &Chain<Operator, Expression>, position: Position) {
        self.expression(&chain.first, position);
        if let (ExpressionKind::Step { prefix: false, .. }, Some((Operator { symbol: "-", .. }, _))) =
            (&chain.first.kind, chain.rest.first())
        {
            self.warn(chain.first.span, "cannot compile `-` straight after `++` or `--`", OWN_LINE);
        }
        let mut left = chain.first.span;
        for (operator, right) in &chain.rest {
            if operator.symbol == "%" {
                let help = format!("write `Remainder({}, {})`", self.quote(left), self.quote(right.span));
                self.warn(left.to(right.span), "cannot compile `%`", &help);
            }
            self.expression(right, Position { follows_operand: true, ..position });
            left = left.to(right.span);
        }
    }

    fn place(&mut self, place: &Place, position: Position) {
        let Some(index) = &place.index else { return };
        if position.in_index {
            self.warn(place.span, "cannot compile an index within an index", "read this into a variable first");
        }
        self.expression(index, Position { follows_operand: false, in_index: true });
    }

    /// The array-assign bug, which is harmless where element 0 is the one meant.
    fn element_write(&mut self, target: &Place, value: &str, span: Span) {
        if target.index.as_ref().is_some_and(|index| !matches!(index.kind, ExpressionKind::Literal(Literal::Int(0)))) {
            let help = format!("write `set({}, {value})`", self.quote(target.span));
            self.warn(span, &format!("stores this in `{}[0]`, whatever the index", target.name.text), &help);
        }
    }

    fn slashes(&mut self, expression: &Expression) {
        if matches!(expression.kind, ExpressionKind::Literal(Literal::Str(text)) if text.contains("//")) {
            self.warn(expression.span, "takes `//` in a string for a comment", "join two strings: `\"a/\" + \"/b\"`");
        }
    }

    fn occupy(&mut self, scalar: Scalar, count: usize, span: Span) {
        let Some(at) = ROOM.iter().position(|&(known, _)| known == scalar) else { return };
        let (before, room) = (self.used[at], ROOM[at].1);
        self.used[at] += count;
        if before <= room && self.used[at] > room {
            let fault = format!("has room for {room} {}s, and here they run out", type_name(scalar));
            self.warn(span, &fault, "variables, elements and literals all count: use fewer, or split the script");
        }
    }

    fn quote(&self, span: Span) -> String {
        shorten(&self.source[span.range()], 80).into_owned()
    }

    fn warn(&mut self, span: Span, fault: &str, help: &str) {
        self.found.push(warning(span, fault, help));
    }
}

const OWN_LINE: &str = "give the `++` or `--` a line of its own";

/// Where an expression stands within its statement.
#[derive(Clone, Copy, Default)]
struct Position {
    follows_operand: bool,
    in_index: bool,
}

fn warning(span: Span, fault: &str, help: &str) -> Problem {
    Problem::warning(span, format!("the original Pinion {fault}")).help(help)
}
