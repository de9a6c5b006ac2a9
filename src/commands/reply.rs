//! What a command says, with each piece named by its role so that a front end can style it.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::compile::TokenClass;
use crate::debugger::Turn;
use crate::host::{Game, Place};
use crate::vm::{Pc, Time};

/// The columns that an answer keeps to. The screen's pane has a border.
pub const WIDTH: usize = 77;

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub lines: Vec<Line>,
    /// The program stands somewhere else, or is another program.
    pub moved: bool,
    /// It moved by single instructions.
    pub by_instruction: bool,
    /// The index of a line that must be in view, if not all of them fit.
    pub focus: Option<usize>,
    /// The recorded future has been dropped or replaced.
    pub changed_run: bool,
    /// It is laid out for the width of a terminal, and reads badly if it is wrapped.
    pub has_columns: bool,
    pub quit: bool,
    /// The command worked, but the script has failed.
    pub failed: bool,
}

/// Its text may come from a script, and may hold control characters.
#[derive(Clone, Debug, Default)]
pub struct Line {
    pub kind: LineKind,
    pub pieces: Vec<Piece>,
    /// The moment that it tells of, for `goto`.
    pub time: Option<Time>,
    /// The source that it tells of.
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineKind {
    #[default]
    Text,
    /// Shows where we stand or what is on offer, which the panes of a screen do already.
    Excerpt,
    /// A pinned expression.
    Display,
    /// What to type next.
    Hint,
    /// A side effect of a command, or a question that it asks first. It is shown even where the rest is not.
    Note,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub text: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Heading,
    /// `file:line`.
    Place,
    /// Of a variable, a function or a command.
    Name,
    Value,
    /// A value that was overwritten.
    Old,
    Dim,
    /// Marks where we stand.
    Current,
    Warning,
    Error,
    Token(TokenClass),
}

impl Line {
    pub fn of(role: Role, text: impl ToString) -> Self {
        Self::default().and(role, text)
    }

    pub fn plain(text: impl ToString) -> Self {
        Self::of(Role::Plain, text)
    }

    pub fn hint(text: impl ToString) -> Self {
        Self::of(Role::Dim, text).of_kind(LineKind::Hint)
    }

    pub fn note(text: impl ToString) -> Self {
        Self::of(Role::Warning, text).of_kind(LineKind::Note)
    }

    /// Adds the place of an instruction, as text and as data.
    pub fn and_place(self, game: &Game, pc: Pc) -> Self {
        Self { place: game.place_near(pc), ..self.and(Role::Place, game.place_text(pc)) }
    }

    /// Adds a time, as text and as data.
    pub fn and_time(self, time: Time, turn: Option<&Turn>) -> Self {
        let turn = turn.map(|turn| format!(", {turn}")).unwrap_or_default();
        self.and(Role::Dim, format!(" (time {time}{turn})")).at(time)
    }

    pub fn at(self, time: Time) -> Self {
        Self { time: Some(time), ..self }
    }

    pub fn and(mut self, role: Role, text: impl ToString) -> Self {
        self.pieces.extend(Some(Piece { text: text.to_string(), role }).filter(|piece| !piece.text.is_empty()));
        self
    }

    /// Adds plain text.
    pub fn then(self, text: impl ToString) -> Self {
        self.and(Role::Plain, text)
    }

    pub fn of_kind(self, kind: LineKind) -> Self {
        Self { kind, ..self }
    }

    pub fn indented(mut self, columns: usize) -> Self {
        self.pieces.insert(0, Piece { text: " ".repeat(columns), role: Role::Plain });
        self
    }

    /// In columns.
    pub fn width(&self) -> usize {
        self.pieces.iter().map(|piece| piece.text.width()).sum()
    }

    /// Ends it with an ellipsis, if it is wider.
    pub fn cut(mut self, columns: usize) -> Self {
        if self.width() <= columns {
            return self;
        }
        let mut room = Some(columns - 1);
        for piece in &mut self.pieces {
            piece.text.retain(|character| {
                room = room.and_then(|room| room.checked_sub(character.width().unwrap_or(1)));
                room.is_some()
            });
        }
        self.pieces.retain(|piece| !piece.text.is_empty());
        self.and(Role::Dim, "…")
    }

    /// Goes on in further lines, between two pieces, where it is wider than [`WIDTH`].
    pub fn wrapped(mut self) -> Vec<Self> {
        let indent = 4 + self.text().chars().take_while(|&character| " ▶│".contains(character)).take(WIDTH / 4).count();
        let (mut width, pieces) = (0, std::mem::take(&mut self.pieces));
        let mut all = vec![self.clone()];
        for mut piece in pieces {
            if width + piece.text.width() > WIDTH && width > indent + 8 {
                piece.text = piece.text.trim_start_matches([' ', ',']).into();
                all.push(self.clone().then(" ".repeat(indent)));
                width = indent;
            }
            width += piece.text.width();
            all.last_mut().into_iter().for_each(|last| last.pieces.push(piece.clone()));
        }
        all
    }

    pub fn text(&self) -> String {
        self.pieces.iter().map(|piece| piece.text.as_str()).collect()
    }
}

impl Reply {
    /// See [`Reply::has_columns`].
    pub(super) fn in_columns(lines: impl IntoIterator<Item = Line>) -> Self {
        Self { has_columns: true, ..Self::from_iter(lines) }
    }

    /// Puts warnings ahead of the rest.
    pub(super) fn after_notes(mut self, notes: Vec<String>) -> Self {
        self.lines.splice(0..0, notes.into_iter().map(Line::note));
        self
    }

    /// Says `text` if there is nothing else to say.
    pub(super) fn or(self, text: &str) -> Self {
        if self.lines.is_empty() { Line::of(Role::Dim, text).into() } else { self }
    }
}

impl From<Line> for Reply {
    fn from(line: Line) -> Self {
        Self::from_iter([line])
    }
}

impl FromIterator<Line> for Reply {
    fn from_iter<T: IntoIterator<Item = Line>>(lines: T) -> Self {
        Self { lines: lines.into_iter().collect(), ..Self::default() }
    }
}
