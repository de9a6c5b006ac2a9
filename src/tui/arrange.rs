//! Hiding and resizing panes, by key or by mouse.

use ratatui::layout::Size;

use super::app::App;
use super::arrangement::{Arrangement, Share};
use super::device::Device;
use super::panes::Kind;

/// The columns that one press moves the divider by.
const SIDE_STEP: i16 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Hide,
    /// Makes the pane in focus taller.
    Rows(i16),
    /// Moves the divider to the right.
    Divider(i16),
    Reset,
}

impl<D: Device> App<D> {
    pub fn rearrange(&mut self, change: Change) {
        let (focus, layout) = (self.screen.needs.focus, &self.screen.layout);
        match change {
            Change::Hide => return self.toggle_pane(focus),
            Change::Reset => self.screen.arrangement = Arrangement::default(),
            _ if !layout.is_resizable => {
                return self.refuse("Only panes that are side by side have sizes. Esc ends a zoom.");
            }
            Change::Divider(by) => match layout.divider() {
                Some(x) => self.move_divider(x.saturating_add_signed(by * SIDE_STEP)),
                None => return self.refuse("There is only one column."),
            },
            Change::Rows(by) => {
                let Some(slot) = layout.slot_of(focus) else { return };
                // The top pane of a column grows as the largest of the others shrinks.
                let others = layout.slots.iter().filter(|other| other.area.x == slot.area.x && other.area.y > 0);
                let resized = if slot.area.y > 0 {
                    Some((slot, by))
                } else {
                    others.max_by_key(|other| other.rows()).map(|other| (other, -by))
                };
                match resized.filter(|(slot, by)| slot.rows() > 0 || *by > 0) {
                    Some((slot, by)) => self.set_rows(slot.owner(), slot.rows().saturating_add_signed(by)),
                    None => {
                        return self.refuse(format!(
                            "{} cannot be any {}.",
                            focus.title(),
                            if by > 0 { "taller" } else { "shorter" }
                        ));
                    }
                }
            }
        }
        self.keep_arrangement();
    }

    /// Hides a pane, or brings it back.
    pub fn toggle_pane(&mut self, kind: Kind) {
        let screen = &mut self.screen;
        if !screen.arrangement.hidden.remove(&kind) {
            let Some(other) = screen.panes().find(|&other| other != kind) else {
                return self.refuse("One pane must stay.");
            };
            screen.arrangement.hidden.insert(kind);
            if screen.needs.focus == kind {
                screen.needs.focus = other;
            }
            self.inform(format!("{} is hidden. p lists the panes, and = brings back all.", kind.title()));
        }
        self.keep_arrangement();
    }

    pub fn move_divider(&mut self, x: u16) {
        let width = self.screen.layout.prompt.width;
        self.screen.arrangement.width = Some(Share::new(width.saturating_sub(x.saturating_add(2)), width));
    }

    pub fn set_rows(&mut self, owner: Kind, rows: u16) {
        self.screen.arrangement.heights.insert(owner, Share::new(rows, self.screen.layout.prompt.bottom()));
        self.screen.needs.reply_rows = 0;
    }

    pub fn keep_arrangement(&mut self) {
        // The next key may come before the next frame.
        let prompt = self.screen.layout.prompt;
        self.screen.arrange(Size::new(prompt.width, prompt.bottom()));
        self.device.keep_arrangement(&self.screen.arrangement, self.screen.needs.is_story);
    }
}
