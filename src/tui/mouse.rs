//! What the mouse does, going by the frame that is on the screen.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::app::{App, Mode};
use super::device::Device;
use super::layout::Slot;
use super::panes::{Kind, Movement, Request, View};
use super::screen::{Popup, Screen};
use super::text::width;
use crate::commands::Command;

/// The rows that one notch of the wheel scrolls by.
const NOTCH: isize = 3;

/// The columns of marks and offsets before an instruction.
const LISTING_GUTTER: usize = 8;

#[derive(Clone, Copy)]
pub enum Drag {
    Divider,
    /// The top border of the slot that this pane owns.
    Title(Kind),
}

impl<D: Device> App<D> {
    /// Says whether the screen may have changed.
    pub fn handle_mouse(&mut self, mouse: MouseEvent) -> bool {
        let at = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollUp => self.scroll(at, -NOTCH),
            MouseEventKind::ScrollDown => self.scroll(at, NOTCH),
            MouseEventKind::Down(MouseButton::Left) => self.click(at),
            MouseEventKind::Drag(MouseButton::Left) if let Some(drag) = self.drag => self.drag_to(drag, at),
            MouseEventKind::Up(MouseButton::Left) if self.drag.take().is_some() => self.keep_arrangement(),
            _ => return false,
        }
        true
    }

    fn drag_to(&mut self, drag: Drag, at: Position) {
        match drag {
            Drag::Divider => self.move_divider(at.x),
            Drag::Title(owner) => {
                let slot = self.screen.layout.slots.iter().find(|slot| slot.owner() == owner);
                let rows = slot.map(|slot| slot.area.bottom().saturating_sub(at.y.saturating_add(2)));
                rows.into_iter().for_each(|rows| self.set_rows(owner, rows));
            }
        }
    }

    fn scroll(&mut self, at: Position, rows: isize) {
        let kind = self.slot_at(at).map(|slot| slot.shown);
        match (&mut self.mode, kind) {
            (Mode::Help(help, _), _) => help.0.scroll(rows),
            (Mode::Picker(picker, _), _) => picker.cursor.scroll(rows),
            (Mode::Panes(list, _), _) => list.0.scroll(rows),
            (_, kind) => match kind.and_then(|kind| self.panes.get(kind)) {
                Some(pane) => pane.cursor().scroll(rows),
                None => self.panes.output.scroll(Movement::Rows(rows)),
            },
        }
    }

    fn click(&mut self, at: Position) {
        (self.notice, self.drag) = (None, None);
        let (layout, bar) = (&self.screen.layout, self.screen.bar());
        let (prompt, is_resizable) = (layout.prompt, layout.is_resizable);
        if let Some(Popup { area, view, .. }) = &self.screen.popup {
            match (&mut self.mode, item_at(view, area.y, at).filter(|_| area.contains(at))) {
                (Mode::Panes(list, _), Some(item)) => {
                    list.0.go_to(item);
                    self.toggle_pane(Kind::ALL[item]);
                }
                (Mode::Picker(picker, _), Some(item)) => {
                    picker.cursor.go_to(item);
                    self.open_picked_file();
                }
                _ => self.close_popup(),
            }
        } else if at.y == prompt.y && bar.contains(&at.x.into()) {
            let time = self.screen.status.time_at(usize::from(at.x) - bar.start, bar.len());
            self.run_command(Command::Goto(time));
        } else if prompt.contains(at) {
            let is_button =
                usize::from(prompt.right() - at.x) <= width(&self.panes_button()) + 1 && at.y == prompt.y + 1;
            let opens = is_button && self.prompt.field.text().is_empty();
            self.mode =
                if opens { Mode::Panes(Default::default(), matches!(self.mode, Mode::Prompt)) } else { Mode::Prompt };
        } else if is_resizable && layout.divider() == Some(at.x) {
            self.drag = Some(Drag::Divider);
        } else if let Some(slot) = self.slot_at(at) {
            self.drag = (is_resizable && at.y > 0 && at.y == slot.area.y).then(|| Drag::Title(slot.owner()));
            self.click_pane(&slot, at);
        }
    }

    fn click_pane(&mut self, slot: &Slot, at: Position) {
        let kind = if at.y == slot.area.y { Screen::tab_at(slot, at.x) } else { slot.shown };
        let item = self.screen.views.get(&kind).and_then(|view| item_at(view, slot.area.y, at));
        let has_source = self.panes.source.has_file();
        let gutter = if kind == Kind::Source && has_source { self.panes.source.gutter_width() } else { LISTING_GUTTER };
        let column = usize::from(at.x - slot.area.x);
        let request = match kind {
            _ if item.is_none() => None,
            Kind::Source | Kind::Bytecode if column <= gutter => Some(Request::Break),
            Kind::Breakpoints if column <= 1 => Some(Request::Enable),
            Kind::Calls | Kind::Options | Kind::Output => Some(Request::Open),
            _ => None,
        };
        // What is typed after a click that acts, or after a drag, is still meant for the prompt.
        let is_border = at.y == slot.area.y && kind == slot.shown && column > kind.title().len() + 2;
        if !((is_border || request.is_some()) && matches!(self.mode, Mode::Prompt)) {
            (self.mode, self.screen.needs.focus) = (Mode::Keys, kind);
        }
        let Some(item) = item else { return };
        match self.panes.get(kind) {
            Some(pane) => pane.cursor().point_at(item),
            None => self.panes.output.select(item),
        }
        request
            .or((kind == Kind::Variables).then_some(Request::Fold))
            .into_iter()
            .for_each(|request| self.ask(kind, request));
    }

    /// A border that two panes share belongs to the one below it, or to its right.
    fn slot_at(&self, at: Position) -> Option<Slot> {
        let slots = self.screen.layout.slots.iter().filter(|slot| slot.area.contains(at));
        slots.max_by_key(|slot| (slot.area.x, slot.area.y)).cloned()
    }
}

/// `top` is the row of the view's border.
fn item_at(view: &View, top: u16, at: Position) -> Option<usize> {
    view.rows.get(usize::from(at.y.checked_sub(top + 1)?))?.item
}
