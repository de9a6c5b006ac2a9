//! Styles, named by role. They use only the terminal's own ANSI colours, and for text neither yellow nor
//! a bright one, which a light background swallows.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};

use crate::commands::Role;
use crate::compile::TokenClass;

pub const PLAIN: Style = Style::new();
pub const QUIET: Style = Style::new().dim();
pub const STRONG: Style = Style::new().bold();
pub const BORDER: Style = QUIET;
pub const FOCUSED_TITLE: Style = Style::new().cyan().bold().reversed();
pub const SELECTED: Style = Style::new().fg(Color::Reset).not_dim().reversed();
pub const KEY: Style = Style::new().cyan().bold();
/// The marks that say where and when we are.
pub const HERE: Style = Style::new().green().bold();
/// The span about to run.
pub const NEXT: Style = Style::new().black().on_green().not_dim();
pub const BREAKPOINT: Style = Style::new().red().bold();
pub const CHANGED: Style = Style::new().black().on_yellow();
pub const READ: Style = Style::new().cyan().bold();
pub const MATCH: Style = Style::new().black().on_cyan().not_dim().underlined();
pub const NAME: Style = Style::new().cyan();
pub const PLACE: Style = Style::new().green();
pub const COMMAND: Style = Style::new().magenta();
pub const ATTENTION: Style = Style::new().magenta().bold();
pub const WARNING: Style = ATTENTION;
pub const ERROR: Style = Style::new().red().bold();

pub fn token(class: TokenClass) -> Style {
    match class {
        TokenClass::Keyword => PLAIN.magenta(),
        TokenClass::Variable => NAME,
        TokenClass::Function => PLAIN.blue().bold(),
        TokenClass::Number => PLAIN.red(),
        TokenClass::Str => PLAIN.green(),
        TokenClass::Comment => QUIET.italic(),
        TokenClass::Speaker => STRONG,
        TokenClass::Title => STRONG.underlined(),
        TokenClass::Markup => QUIET,
    }
}

/// A colour that a line of dialogue asks for. Black and white would vanish on some backgrounds.
pub fn dialogue(colour: u8) -> Style {
    match colour {
        1 => QUIET,
        2..=7 => PLAIN.fg(Color::Indexed(colour - 1)),
        8 => PLAIN.light_green(),
        9 => PLAIN.light_blue(),
        _ => PLAIN,
    }
}

/// For the pieces of a command's reply.
pub fn role(role: Role) -> Style {
    match role {
        Role::Plain => PLAIN,
        Role::Heading | Role::Value => STRONG,
        Role::Place => PLACE,
        Role::Name => NAME,
        Role::Old | Role::Dim => QUIET,
        Role::Current => HERE,
        Role::Warning => WARNING,
        Role::Error => ERROR,
        Role::Token(class) => token(class),
    }
}

/// Takes the colour out of a finished frame. What stood out by its background is reversed instead.
pub fn remove_colour(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        if cell.bg != Color::Reset {
            cell.modifier |= Modifier::REVERSED;
        }
        (cell.fg, cell.bg) = (Color::Reset, Color::Reset);
    }
}
