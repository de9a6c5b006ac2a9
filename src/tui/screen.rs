//! What is on the screen, and painting it. Nothing here needs the debugger.

use std::ops::Range;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect, Size};
use ratatui::symbols::merge::MergeStrategy;
use ratatui::widgets::{Block, BorderType, Clear, Paragraph, Widget, Wrap};
use rustc_hash::FxHashMap;

use super::arrangement::Arrangement;
use super::layout::{Layout, Needs, SMALLEST, Slot};
use super::panes::{Kind, Room, View};
use super::status::Status;
use super::text::{Row, width};
use super::theme;

pub struct Screen {
    pub needs: Needs,
    pub arrangement: Arrangement,
    pub layout: Layout,
    /// The pane that single keys act on, unless the prompt has the focus.
    pub active: Option<Kind>,
    pub views: FxHashMap<Kind, View>,
    pub popup: Option<Popup>,
    pub status: Status,
    pub prompt: Vec<Row>,
    /// Within the prompt.
    pub caret: Option<Position>,
    /// Hints, candidates for completion, or a notice.
    pub footer: Row,
    colour: bool,
}

pub struct Popup {
    pub title: &'static str,
    /// With its border.
    pub area: Rect,
    pub view: View,
}

impl Screen {
    pub fn new(needs: Needs, arrangement: Arrangement, status: Status, colour: bool) -> Self {
        let (layout, views, prompt, footer) = Default::default();
        Self {
            needs,
            arrangement,
            layout,
            active: None,
            views,
            popup: None,
            status,
            prompt,
            caret: None,
            footer,
            colour,
        }
    }

    pub fn arrange(&mut self, size: Size) {
        self.layout = Layout::new(size, &self.needs, &self.arrangement);
    }

    /// Those that Tab visits, in that order.
    pub fn panes(&self) -> impl Iterator<Item = Kind> {
        let exists = |kind| kind != Kind::Bytecode || self.needs.has_source;
        Kind::ALL.into_iter().filter(move |&kind| exists(kind) && !self.arrangement.hidden.contains(&kind))
    }

    pub fn room(&self, slot: &Slot) -> Room {
        room_in(slot.area, self.active == Some(slot.shown))
    }

    /// The width of the status line, the prompt and the footer.
    pub fn line_width(&self) -> usize {
        self.layout.prompt.width.saturating_sub(2).into()
    }

    /// The most that a popup may take.
    pub fn popup_area(&self) -> Rect {
        let prompt = self.layout.prompt;
        let width = prompt.width.min(80);
        let margin = u16::from(width < prompt.width) * (prompt.y / 10);
        Rect::new((prompt.width - width) / 2, margin, width, prompt.y - 2 * margin)
    }

    /// The columns of the status line that the timeline's bar takes.
    pub fn bar(&self) -> Range<usize> {
        let (row, bar) = self.status.timeline(self.line_width());
        let start = (self.line_width() + 1).saturating_sub(row.width());
        start + bar.start..start + bar.end
    }

    /// The pane whose name stands at this column of a slot's title.
    pub fn tab_at(slot: &Slot, column: u16) -> Kind {
        let is_there = |tab: &Kind| usize::from(column) + width(&tab.title()) + 3 >= slot.area.right().into();
        slot.behind().filter(is_there).unwrap_or(slot.shown)
    }

    pub fn paint(&self, frame: &mut Frame) {
        let (whole, inner) = (frame.area(), self.layout.prompt.inner(Margin::new(1, 1)));
        if self.layout.slots.is_empty() {
            let text = format!("Needs {}×{}, has {}×{}", SMALLEST.width, SMALLEST.height, whole.width, whole.height);
            return frame.render_widget(Paragraph::new(text).wrap(Wrap { trim: true }), whole);
        }
        if let Some(caret) = self.caret {
            frame.set_cursor_position((inner.x + caret.x, inner.y + caret.y));
        }
        let buffer = frame.buffer_mut();
        let border = Block::bordered().border_style(theme::BORDER).merge_borders(MergeStrategy::Exact);
        for area in self.layout.slots.iter().map(|slot| slot.area).chain([self.layout.prompt]) {
            (&border).render(area, buffer);
        }
        for slot in &self.layout.slots {
            let view = self.views.get(&slot.shown);
            let behind = slot.behind().map(|tab| format!(" {} ", tab.title()));
            let is_active = self.active == Some(slot.shown);
            paint_pane(slot.area, &slot.shown.title(), is_active, &behind.unwrap_or_default(), view, buffer);
        }
        if let Some(&Popup { title, area, ref view }) = self.popup.as_ref() {
            Clear.render(area, buffer);
            Block::bordered().border_type(BorderType::Rounded).render(area, buffer);
            paint_pane(area, title, true, "", Some(view), buffer);
        }
        paint_rows(&self.prompt, inner, buffer);
        self.paint_status(buffer);
        if !self.colour {
            theme::remove_colour(buffer);
        }
    }

    fn paint_status(&self, buffer: &mut Buffer) {
        let line = self.layout.prompt.inner(Margin::new(1, 0));
        let (timeline, _) = self.status.timeline(self.line_width());
        self.status.reason(self.line_width().saturating_sub(timeline.width())).paint(line, buffer);
        paint_right(&timeline, line, buffer);
        self.footer.paint(Rect { y: line.bottom() - 1, height: 1, ..line }, buffer);
    }
}

pub fn room_in(area: Rect, is_focused: bool) -> Room {
    Room { width: area.width.saturating_sub(2).into(), height: area.height.saturating_sub(2).into(), is_focused }
}

/// `behind` names the pane that shares this place.
fn paint_pane(area: Rect, name: &str, is_active: bool, behind: &str, view: Option<&View>, buffer: &mut Buffer) {
    let top = area.inner(Margin::new(1, 0));
    let mut title = Row::new(usize::from(top.width).saturating_sub(width(behind)).max(width(name) + 2));
    title.push(&format!(" {name} "), if is_active { theme::FOCUSED_TITLE } else { theme::STRONG });
    if let Some(view) = view {
        for (index, fact) in view.facts.split_terminator(" · ").enumerate() {
            // The first is worth showing in part.
            if title.room() < if index == 0 { width(fact).min(6) } else { width(fact) } + 3 {
                break;
            }
            title.push(if is_active && index == 0 { " " } else { "· " }, theme::QUIET);
            title.push(&format!("{fact} "), theme::PLAIN);
        }
        paint_rows(&view.rows, area.inner(Margin::new(1, 1)), buffer);
        paint_scrollbar(view, area, buffer);
    }
    if title.width() + width(behind) <= top.width.into() {
        paint_right(&Row::new(top.width.into()).with(behind, theme::QUIET), top, buffer);
    }
    title.paint(top, buffer);
}

fn paint_rows(rows: &[Row], area: Rect, buffer: &mut Buffer) {
    rows.iter().zip(area.rows()).for_each(|(row, line)| row.paint(line, buffer));
}

fn paint_right(row: &Row, area: Rect, buffer: &mut Buffer) {
    let width = area.width.min(row.width() as u16);
    row.paint(Rect { x: area.right() - width, width, ..area }, buffer);
}

/// Thickens the part of the right border that stands for what is in view.
fn paint_scrollbar(view: &View, area: Rect, buffer: &mut Buffer) {
    let (track, hidden) = (usize::from(area.height.saturating_sub(2)), view.total.saturating_sub(view.window.len()));
    if hidden == 0 || track < 2 {
        return;
    }
    let length = (track * view.window.len() / view.total).max(1);
    let start = view.window.start * (track - length) / hidden;
    for y in (start..start + length).map(|row| area.y + 1 + row as u16) {
        if let Some(cell) = buffer.cell_mut((area.right() - 1, y)).filter(|cell| cell.symbol() == "│") {
            cell.set_symbol("┃");
        }
    }
}
