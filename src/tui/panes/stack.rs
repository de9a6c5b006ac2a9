//! The selected frame's stack of values, top first.

use super::variables::{COMPARED, push_value};
use super::{Cursor, Pane, Room, View};
use crate::debugger::{Debugger, SlotChange};
use crate::tui::text::Row;
use crate::tui::theme;

#[derive(Default)]
pub struct Stack(Cursor);

impl Pane for Stack {
    fn cursor(&mut self) -> &mut Cursor {
        &mut self.0
    }

    fn update(&mut self, debugger: &mut Debugger, moved: bool) {
        self.0.set_count(debugger.stack_depth());
        if moved {
            self.0.go_to(0);
        }
    }

    fn view(&mut self, debugger: &mut Debugger, room: Room) -> View {
        let window = self.0.window(room.height);
        let slots = debugger.stack(window.clone(), COMPARED).into_iter().zip(window.clone());
        let rows = slots.map(|(slot, depth)| {
            let change = debugger.slot_change(depth, COMPARED);
            let mut row = Row::new(room.width).with(if slot.read { "→" } else { " " }, theme::READ);
            row.push(&format!("{depth} "), theme::QUIET);
            match change {
                Some(SlotChange::Was(old)) => push_value(&mut row, &slot.value, Some(&old), true),
                Some(SlotChange::Pushed) => {
                    row.push(&slot.value, theme::CHANGED);
                    row.push(if row.room() > 5 { "  new" } else { "" }, theme::QUIET);
                }
                None => row.push(&slot.value, if slot.read { theme::READ } else { theme::PLAIN }),
            }
            if slot.read {
                row.push_right("read next ", theme::READ);
            }
            row
        });
        View::list(rows, window, &self.0, room).counted("(empty)", room)
    }

    fn text(&mut self, row: usize, debugger: &mut Debugger) -> String {
        debugger.stack(row..row + 1, 200).into_iter().map(|slot| slot.value).collect()
    }
}
