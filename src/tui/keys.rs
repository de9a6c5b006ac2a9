//! The key bindings. Dispatch, the hints, the help and the manual all come from this table.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::arrange::Change;
use super::panes::{Movement, Request};
use crate::commands::Direction;
use crate::debugger::Motion;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Move(Direction, Motion),
    /// Asks something of the row at the cursor.
    Ask(Request),
    Movement(Movement),
    Choose,
    Frame(isize),
    Recentre,
    Reload,
    Search,
    History,
    Arrange(Change),
    Panes,
    Pane(isize),
    Zoom,
    Files,
    Help,
    Prompt,
    Escape,
    Interrupt,
    Redraw,
    Suspend,
    Quit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    F(u8),
    ShiftF(u8),
    Control(char),
    Char(char),
    Digit,
    /// A key, and its name in the help.
    Other(KeyCode, &'static str),
}

pub struct Binding {
    pub action: Action,
    /// These work at the prompt too.
    pub always: &'static [Key],
    /// These work after Esc.
    pub single: &'static [Key],
    /// A word for the line of hints.
    pub hint: &'static str,
    pub help: &'static str,
}

const fn bind(
    action: Action,
    always: &'static [Key],
    single: &'static [Key],
    hint: &'static str,
    help: &'static str,
) -> Binding {
    Binding { action, always, single, hint, help }
}

#[rustfmt::skip]
pub const GROUPS: [(&str, &[Binding]); 5] = {
    use {Action::{Arrange, Ask, Move}, Direction::*, Key::*, KeyCode as Code, Motion::*};
    [
        ("Running", &[
            bind(Move(Forward, Continue), &[F(5)], &[Char('c')], "continue", "run to a breakpoint, a new menu or the end"),
            bind(Move(Forward, Next), &[F(8), F(10)], &[Char('n')], "next", "next statement, over calls"),
            bind(Move(Forward, Step), &[F(7), F(11)], &[Char('s')], "step", "next statement, into calls"),
            bind(Move(Forward, Finish), &[F(6)], &[Char('f')], "finish", "finish this function or node"),
            bind(Move(Forward, Instruction), &[], &[Char('i')], "instruction", "one instruction"),
            bind(Ask(Request::Until), &[], &[Char('u')], "run to here", "run until the line at the cursor"),
            bind(Action::Choose, &[], &[Digit], "pick", "pick an option or a start (also at the prompt)"),
            bind(Action::Interrupt, &[Control('c')], &[], "interrupt", "interrupt a run; clear the prompt"),
            bind(Action::Reload, &[F(2)], &[Char('r')], "reload", "reload edited files and come back here"),
        ]),
        ("Going back", &[
            bind(Move(Backward, Continue), &[ShiftF(5)], &[Char('C')], "rewind", "back to a breakpoint or the start"),
            bind(Move(Backward, Next), &[ShiftF(8), ShiftF(10)], &[Char('N')], "back", "previous statement, over calls"),
            bind(Move(Backward, Step), &[ShiftF(7), ShiftF(11)], &[Char('S')], "step back", "previous statement, into calls"),
            bind(Move(Backward, Finish), &[ShiftF(6)], &[Char('F')], "to caller", "back to where this was called"),
            bind(Move(Backward, Instruction), &[], &[Char('I')], "one back", "one instruction back"),
        ]),
        ("The row at the cursor", &[
            bind(Ask(Request::Break), &[F(9)], &[Char('b')], "break", "set or clear a breakpoint"),
            bind(Ask(Request::Watch), &[], &[Char('w')], "watch", "watch the variable, or stop watching it"),
            bind(Ask(Request::Why), &[], &[Char('y')], "why", "ask why, or why not, of a variable, line or option"),
            bind(Ask(Request::Open), &[], &[Other(Code::Enter, "Enter")], "open", "open or print it; pick it; in Output, go there"),
            bind(Ask(Request::Enable), &[], &[Other(Code::Char(' '), "Space")], "on/off", "enable or disable a breakpoint in its list"),
            bind(Ask(Request::Delete), &[], &[Char('d'), Other(Code::Delete, "Del")], "delete", "delete a breakpoint or a watch from its list"),
        ]),
        ("Getting around", &[
            bind(Action::Escape, &[Other(Code::Esc, "Esc")], &[], "keys", "leave the prompt; end a zoom or a search"),
            bind(Action::Prompt, &[], &[Char(':')], "prompt", "return to the prompt"),
            bind(Action::Pane(1), &[], &[Other(Code::Tab, "Tab")], "pane", "next pane"),
            bind(Action::Pane(-1), &[], &[Other(Code::BackTab, "Shift-Tab")], "", "previous pane"),
            bind(Action::Movement(Movement::Rows(-1)), &[], &[Other(Code::Up, "↑"), Char('k')], "", "up"),
            bind(Action::Movement(Movement::Rows(1)), &[], &[Other(Code::Down, "↓"), Char('j')], "", "down"),
            bind(Ask(Request::Left), &[], &[Other(Code::Left, "←"), Char('h')], "", "scroll left; close a variable"),
            bind(Ask(Request::Right), &[], &[Other(Code::Right, "→"), Char('l')], "", "scroll right; open a variable"),
            bind(Action::Movement(Movement::Pages(-1)), &[Other(Code::PageUp, "PgUp")], &[], "", "a page up (at the prompt: of the output)"),
            bind(Action::Movement(Movement::Pages(1)), &[Other(Code::PageDown, "PgDn")], &[], "", "a page down"),
            bind(Action::Movement(Movement::Start), &[], &[Other(Code::Home, "Home"), Char('g')], "", "first row"),
            bind(Action::Movement(Movement::End), &[], &[Other(Code::End, "End"), Char('G')], "", "last row"),
            bind(Action::Search, &[Control('f')], &[Char('/')], "search", "search the pane (at the prompt: the source)"),
            bind(Action::History, &[Control('r')], &[], "history", "search what you typed before"),
            bind(Action::Files, &[Control('o')], &[Char('o')], "file", "open another file"),
            bind(Action::Recentre, &[], &[Char('.')], "here", "show where the program stands"),
            bind(Action::Frame(1), &[], &[Char('<')], "", "select the caller's frame"),
            bind(Action::Frame(-1), &[], &[Char('>')], "", "select the frame that it called"),
            bind(Action::Help, &[F(1)], &[Char('?')], "help", "all keys"),
            bind(Action::Redraw, &[Control('l')], &[], "", "draw the screen again"),
            bind(Action::Suspend, &[Control('z')], &[], "", "suspend to the shell"),
            bind(Action::Quit, &[Control('d')], &[Char('q')], "quit", "quit; q asks, once you have made a choice"),
        ]),
        ("The pane in focus", &[
            bind(Action::Zoom, &[], &[Char('z')], "zoom", "let the pane fill the screen, or undo that"),
            bind(Arrange(Change::Rows(1)), &[], &[Char('+')], "", "make it taller"),
            bind(Arrange(Change::Rows(-1)), &[], &[Char('-')], "", "make it shorter"),
            bind(Arrange(Change::Divider(-1)), &[], &[Char('[')], "", "move the divider left"),
            bind(Arrange(Change::Divider(1)), &[], &[Char(']')], "", "move the divider right"),
            bind(Arrange(Change::Hide), &[], &[Char('x')], "hide", "hide it"),
            bind(Action::Panes, &[F(3)], &[Char('p')], "panes", "list the panes, to show or hide them"),
            bind(Arrange(Change::Reset), &[], &[Char('=')], "", "show all, and size them by need"),
        ]),
    ]
};

impl Key {
    pub fn name(self) -> String {
        match self {
            Self::F(number) => format!("F{number}"),
            Self::ShiftF(number) => format!("Shift-F{number}"),
            Self::Control(letter) => format!("Ctrl-{}", letter.to_ascii_uppercase()),
            Self::Char(character) => character.into(),
            Self::Digit => "1-9".into(),
            Self::Other(_, name) => name.into(),
        }
    }

    fn matches(self, event: &KeyEvent) -> bool {
        let (shift, control) =
            (event.modifiers.contains(KeyModifiers::SHIFT), event.modifiers.contains(KeyModifiers::CONTROL));
        match self {
            Self::F(number) => event.code == KeyCode::F(number) && !shift,
            Self::ShiftF(number) => event.code == KeyCode::F(number) && shift,
            // With Caps Lock on, Windows reports a capital.
            Self::Control(letter) => {
                control && event.code.as_char().is_some_and(|typed| typed.eq_ignore_ascii_case(&letter))
            }
            Self::Char(character) => event.code == KeyCode::Char(character) && !control,
            Self::Digit => matches!(event.code, KeyCode::Char('1'..='9')),
            Self::Other(code, _) => event.code == code,
        }
    }
}

/// What a key does. Single keys count only away from the prompt.
pub fn action(event: &KeyEvent, is_typing: bool) -> Option<Action> {
    bindings().find(|binding| binding.keys(is_typing).any(|key| key.matches(event))).map(|binding| binding.action)
}

/// The handiest key for an action, and a word for it.
pub fn hint(action: Action, is_typing: bool) -> Option<(String, &'static str)> {
    let binding = bindings().find(|binding| binding.action == action)?;
    Some((binding.keys(is_typing).next()?.name(), binding.hint))
}

impl Binding {
    fn keys(&self, is_typing: bool) -> impl Iterator<Item = Key> {
        self.single.iter().filter(move |_| !is_typing).chain(self.always).copied()
    }
}

fn bindings() -> impl Iterator<Item = &'static Binding> {
    GROUPS.into_iter().flat_map(|(_, bindings)| bindings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_key() {
        let names = |keys: &[Key]| keys.iter().map(|key| format!("`{}`", key.name())).collect::<Vec<_>>().join(" ");
        let tables = GROUPS.map(|(title, bindings)| {
            let rows = bindings
                .iter()
                .map(|each| format!("| {} | {} | {} |", names(each.always), names(each.single), each.help));
            format!(
                "### {title}\n\n| always | after Esc | does |\n|---|---|---|\n{}",
                rows.collect::<Vec<_>>().join("\n")
            )
        });
        crate::manual::check_generated("docs/screen.md", &tables.join("\n\n"));
    }

    #[test]
    fn no_key_is_bound_twice() {
        let mut names: Vec<_> = bindings().flat_map(|binding| binding.keys(false)).map(Key::name).collect();
        names.sort();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
