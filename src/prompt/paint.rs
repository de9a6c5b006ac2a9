//! How text looks on a terminal. Only the terminal's own palette is used, less the yellow that a light
//! background swallows.

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use owo_colors::{AnsiColors, Style};

use crate::commands::{Line, Role};
use crate::compile::TokenClass;
use crate::host::Entry;
use crate::source::printable;
use crate::vm::{Level, Output};

/// What is at the other end of an output.
#[derive(Clone, Copy)]
pub struct Stream {
    pub terminal: bool,
    pub colour: bool,
}

impl Stream {
    /// On Windows this also has the console obey escape codes. One that is too old for those gets no colour.
    pub(super) fn new(output: impl RawStream) -> Self {
        let stream = AutoStream::auto(output);
        Self { terminal: stream.is_terminal(), colour: stream.current_choice() == ColorChoice::AlwaysAnsi }
    }

    /// Text that is ready to print. Asking for colour means that a terminal will show it in the end.
    pub fn paint(self, text: &str, style: Style) -> String {
        match self {
            Self { colour: true, .. } => style.style(printable(text)).to_string(),
            Self { terminal: true, .. } => printable(text).into_owned(),
            _ => text.into(),
        }
    }

    pub(super) fn reply_line(self, line: &Line) -> String {
        line.pieces.iter().map(|piece| self.paint(&piece.text, role_style(piece.role))).collect()
    }

    pub(super) fn entry(self, entry: &Entry) -> String {
        let style = match &entry.output {
            Output::Line { speaker, text, colours, .. } if self.colour => {
                return self.dialogue(speaker.as_deref(), text, colours);
            }
            Output::Line { .. } => Style::new(),
            Output::Command { .. } | Output::Call { .. } => Style::new().magenta(),
            Output::Options { .. } => Style::new().green(),
            Output::Choice { .. } => Style::new().green().bold(),
            Output::Log { level: Level::Error, .. } => Style::new().red(),
            Output::Log { .. } => role_style(Role::Warning),
        };
        self.paint(&entry.text(), style)
    }

    fn dialogue(self, speaker: Option<&str>, text: &str, colours: &[(usize, u8)]) -> String {
        use AnsiColors::{Blue, BrightBlack, BrightBlue, BrightGreen, Cyan, Green, Magenta, Red, Yellow};
        /// For a script's colours 1 to 9. Colour 0 is the terminal's own.
        const PALETTE: [AnsiColors; 9] =
            [BrightBlack, Red, Green, Yellow, Blue, Magenta, Cyan, BrightGreen, BrightBlue];
        let mut painted =
            speaker.map_or(String::new(), |name| self.paint(name, token_style(TokenClass::Speaker)) + ": ");
        let (mut start, mut style) = (0, Style::new());
        for &(offset, colour) in colours.iter().chain([&(text.len(), 0)]) {
            let end = text.floor_char_boundary(offset).max(start);
            painted += &self.paint(&text[start..end], style);
            let colour = PALETTE.get(usize::from(colour).wrapping_sub(1));
            (start, style) = (end, colour.map_or(Style::new(), |&colour| Style::new().color(colour)));
        }
        painted
    }
}

pub fn token_style(class: TokenClass) -> Style {
    let style = Style::new();
    match class {
        TokenClass::Keyword => style.magenta(),
        TokenClass::Variable => style.cyan(),
        TokenClass::Function => style.blue().bold(),
        TokenClass::Number => style.red(),
        TokenClass::Str => style.green(),
        TokenClass::Comment | TokenClass::Markup => style.dimmed(),
        TokenClass::Speaker => style.bold(),
        TokenClass::Title => style.bold().underline(),
    }
}

fn role_style(role: Role) -> Style {
    let style = Style::new();
    match role {
        Role::Plain => style,
        Role::Heading | Role::Value => style.bold(),
        Role::Place => style.green(),
        Role::Name => style.cyan(),
        Role::Warning => style.magenta().bold(),
        Role::Old | Role::Dim => style.dimmed(),
        Role::Current => style.green().bold(),
        Role::Error => style.red().bold(),
        Role::Token(class) => token_style(class),
    }
}
