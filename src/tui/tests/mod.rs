//! The UI with no terminal: keys go in, and the test reads the screen.

mod arranging;
mod first_use;
mod keys;
mod looks;
#[cfg(unix)]
mod panic;
mod picture;

use std::collections::VecDeque;
use std::io;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::backend::TestBackend;
use ratatui::buffer::{Cell, CellWidth};
use ratatui::layout::{Margin, Rect, Size};
use ratatui::{Frame, Terminal};

use super::app::App;
use super::arrangement::Arrangement;
use super::device::Device;
use super::panes::Kind;
use crate::commands::{Console, Startup};
use crate::debugger::Debugger;
use crate::project::{Project, Recipe};
use crate::source::SourceFile;

const LIGHTHOUSE: &str = include_str!("../../../demos/lighthouse/story.yarn.txt");

struct TestDevice {
    terminal: Terminal<TestBackend>,
    events: VecDeque<Event>,
}

impl Device for TestDevice {
    fn size(&self) -> io::Result<Size> {
        Ok(self.terminal.size().unwrap())
    }

    fn draw(&mut self, paint: &mut dyn FnMut(&mut Frame)) -> io::Result<()> {
        self.terminal.draw(paint).unwrap();
        Ok(())
    }

    fn next_event(&mut self, _: Duration) -> io::Result<Option<Event>> {
        Ok(self.events.pop_front())
    }

    fn suspend(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn clear(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn record(&mut self, _: &str) {}

    fn arrangement(&self, _: bool) -> Arrangement {
        Arrangement::default()
    }

    fn keep_arrangement(&mut self, _: &Arrangement, _: bool) {}
}

struct Ui(App<TestDevice>);

fn lighthouse() -> Ui {
    Ui::of(&[("story.yarn.txt", LIGHTHOUSE)])
}

/// A story of one node, whose body starts on line 3.
fn story(body: &str) -> Ui {
    Ui::of(&[("a.yarn.txt", &format!("title: Start\n---\n{body}\n===\n"))])
}

fn demo(path: &str) -> Ui {
    let paths = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("demos").join(path)];
    Ui::new(Project::open(Recipe { paths, ..Recipe::default() }).unwrap(), true)
}

fn pinion(init: &str, main: &str) -> Ui {
    Ui::of(&[("a.pinion", &format!("#INIT\n{init}\n#END_INIT\n#MAIN\n{main}\n#END_MAIN\n"))])
}

impl Ui {
    fn of(files: &[(&str, &str)]) -> Self {
        let files = files.iter().map(|(name, text)| Rc::new(SourceFile::new(name, text))).collect();
        Self::new(Project::from_sources(Recipe::default(), files).unwrap_or_else(|error| panic!("{error}")), true)
    }

    fn new(project: Project, colour: bool) -> Self {
        let console = Console::new(Debugger::new(project).unwrap(), Startup::default());
        let device = TestDevice { terminal: Terminal::new(TestBackend::new(80, 24)).unwrap(), events: VecDeque::new() };
        let mut app = App::new(console, device, Vec::new(), colour);
        app.open(&[]).unwrap();
        Self(app).send([])
    }

    fn sized(mut self, columns: u16, rows: u16) -> Self {
        self.0.device.terminal.backend_mut().resize(columns, rows);
        self.send([])
    }

    /// Types a text, in which `{F5}`, `{Shift-F8}`, `{Ctrl-c}` and the like stand for those keys.
    fn keys(self, text: &str) -> Self {
        let (mut events, mut rest) = (Vec::new(), text);
        while let Some(first) = rest.chars().next() {
            let named = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
            let (key, after) = match named.and_then(|(name, after)| Some((key_named(name)?, after))) {
                Some(found) => found,
                None if first == '\n' => (KeyCode::Enter.into(), &rest[1..]),
                None => (KeyCode::Char(first).into(), &rest[first.len_utf8()..]),
            };
            events.push(Event::Key(key));
            rest = after;
        }
        self.send(events)
    }

    fn send(mut self, events: impl IntoIterator<Item = Event>) -> Self {
        self.0.device.events.extend(events);
        while self.0.take_event(Duration::ZERO).unwrap() {}
        self.0.draw().unwrap();
        self
    }

    /// Uses the mouse on the first cell of a text.
    #[track_caller]
    fn mouse(self, kind: MouseEventKind, text: &str) -> Self {
        let (column, row) = self.find(text);
        self.send([Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })])
    }

    #[track_caller]
    fn click(self, text: &str) -> Self {
        self.mouse(MouseEventKind::Down(MouseButton::Left), text)
    }

    #[track_caller]
    fn shows(self, text: &str) -> Self {
        self.find(text);
        self
    }

    #[track_caller]
    fn lacks(self, text: &str) -> Self {
        assert!(!self.screen().contains(text), "expected no {text:?} in\n{}", self.screen());
        self
    }

    /// Whether a pane holds a text.
    #[track_caller]
    fn check(self, kind: Kind, text: &str, holds: bool) -> Self {
        let pane = self.0.screen.layout.slot_of(kind).map(|slot| self.text_in(slot.area.inner(Margin::new(1, 1))));
        assert_eq!(pane.map(|pane| pane.contains(text)), Some(holds), "{text:?} in {kind:?} of\n{}", self.screen());
        self
    }

    #[track_caller]
    fn cell(&self, text: &str) -> &Cell {
        &self.0.device.terminal.backend().buffer()[self.find(text)]
    }

    #[track_caller]
    fn find(&self, text: &str) -> (u16, u16) {
        let screen = self.screen();
        let found = screen.lines().zip(0..).find_map(|(line, y)| Some((line[..line.find(text)?].cell_width(), y)));
        found.unwrap_or_else(|| panic!("expected {text:?} in\n{screen}"))
    }

    fn screen(&self) -> String {
        self.text_in(self.0.device.terminal.backend().buffer().area)
    }

    fn text_in(&self, area: Rect) -> String {
        let (buffer, mut text) = (self.0.device.terminal.backend().buffer(), String::new());
        for y in area.top()..area.bottom() {
            let mut x = area.x;
            while x < area.right() {
                text += buffer[(x, y)].symbol();
                x += buffer[(x, y)].cell_width().max(1);
            }
            text.push('\n');
        }
        text
    }
}

fn key_named(name: &str) -> Option<KeyEvent> {
    use KeyCode::*;
    let (modifiers, name) = match name.split_once('-') {
        Some(("Shift", name)) => (KeyModifiers::SHIFT, name),
        Some(("Ctrl", name)) => (KeyModifiers::CONTROL, name),
        Some(("Alt", name)) => (KeyModifiers::ALT, name),
        _ => (KeyModifiers::NONE, name),
    };
    let letters = ('a'..='z').filter(|_| !modifiers.is_empty()).map(|letter| (Char(letter), letter.to_string()));
    let others = [Esc, Tab, BackTab, Up, Down, Left, Right, PageUp, PageDown].map(|code| (code, format!("{code:?}")));
    let mut known = (1..=12).map(|number| (F(number), format!("F{number}"))).chain(others).chain(letters);
    known.find(|(_, known)| known == name).map(|(code, _)| KeyEvent::new(code, modifiers))
}
