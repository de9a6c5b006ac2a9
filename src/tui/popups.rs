//! What is shown over the panes: the help, the picker of files, and the list of panes.

use super::arrangement::Arrangement;
use super::keys::{GROUPS, Key};
use super::panes::{Cursor, Kind, Room, View};
use super::prompt::Field;
use super::text::Row;
use super::theme;
use crate::debugger::{Debugger, FileCode};
use crate::source::last_part;

#[derive(Default)]
pub struct Help(pub Cursor);

impl Help {
    pub fn view(&mut self, room: Room) -> View {
        const COLUMNS: [usize; 2] = [21, 32];
        let names = |keys: &[Key]| keys.iter().map(|key| key.name()).collect::<Vec<_>>().join(" ");
        let table_row = |cells: [(&str, _); 3]| {
            let mut row = Row::new(200).with(" ", theme::PLAIN);
            for ((text, style), end) in cells.into_iter().zip(COLUMNS.into_iter().chain([0])) {
                row.push(text, style);
                row.pad_to(end);
            }
            row.wrap(room.width, COLUMNS[1])
        };
        let prose = |text| Row::new(400).with(" ", theme::PLAIN).with(text, theme::PLAIN).wrap(room.width, 1);
        let mut rows = prose(
            "At the prompt, type an expression or a command; `help` lists the commands. Tab completes, and ↑ recalls. \
             The mouse scrolls, selects, sets a breakpoint at a line's number and drags borders. \
             A click on a row of Output, or on the timeline, goes to that moment.",
        );
        for (title, bindings) in GROUPS {
            rows.push(Row::default());
            rows.extend(table_row([("always", theme::QUIET), ("after Esc", theme::QUIET), (title, theme::STRONG)]));
            for binding in bindings {
                let (always, single) = (names(binding.always), names(binding.single));
                rows.extend(table_row([(&always, theme::KEY), (&single, theme::KEY), (binding.help, theme::PLAIN)]));
            }
        }
        self.0.set_count(rows.len());
        let window = self.0.window(room.height);
        View { facts: String::new(), total: rows.len(), rows: rows.drain(window.clone()).collect(), window }
    }
}

#[derive(Default)]
pub struct Picker {
    pub filter: Field,
    pub cursor: Cursor,
}

impl Picker {
    /// The files whose paths hold what was typed.
    pub fn files<'a>(&mut self, debugger: &'a Debugger) -> Vec<&'a FileCode> {
        let wanted = self.filter.text().to_lowercase();
        let found = debugger.code().files().iter().filter(|file| file.source.is_some());
        let files: Vec<_> = found.filter(|file| file.name.to_lowercase().contains(&wanted)).collect();
        self.cursor.set_count(files.len());
        files
    }

    pub fn view(&mut self, debugger: &Debugger, room: Room) -> View {
        let (files, window) = (self.files(debugger), self.cursor.window(room.height));
        let rows = files[window.clone()].iter().map(|file| {
            let name = last_part(&file.name);
            let folder = file.name.strip_suffix(name).unwrap_or_default();
            Row::new(room.width).with(&format!(" {name}  "), theme::PLAIN).with(folder, theme::QUIET)
        });
        View::list(rows, window, &self.cursor, room).counted("No file matches.", room)
    }
}

pub struct PaneList(pub Cursor);

impl Default for PaneList {
    fn default() -> Self {
        let mut cursor = Cursor::default();
        cursor.set_count(Kind::ALL.len());
        Self(cursor)
    }
}

impl PaneList {
    pub fn selected(&self) -> Kind {
        Kind::ALL[self.0.at()]
    }

    pub fn view(&mut self, arrangement: &Arrangement, room: Room) -> View {
        let window = self.0.window(room.height);
        let rows = Kind::ALL[window.clone()].iter().map(|kind| {
            let (mark, style) =
                if arrangement.hidden.contains(kind) { (" [ ] ", theme::QUIET) } else { (" [x] ", theme::PLAIN) };
            Row::new(room.width).with(mark, style).with(&kind.title(), style)
        });
        View::list(rows, window, &self.0, room)
    }
}
