//! The listing of the unit that is running.

use super::breakpoints::{Gutter, toggle};
use super::{Cursor, Pane, Request, Response, Room, View};
use crate::commands::Command;
use crate::debugger::{Debugger, Target};
use crate::project::list_instruction;
use crate::tui::theme;
use crate::vm::Pc;

#[derive(Default)]
pub struct Bytecode {
    cursor: Cursor,
    /// The instruction of the first row.
    first: Pc,
}

impl Bytecode {
    pub fn show(&mut self, pc: Pc, debugger: &Debugger) {
        let image = debugger.game().vm().image();
        let code = &image.units[image.unit_at(pc) as usize].code;
        self.first = code.start;
        self.cursor.set_count(code.len());
        self.cursor.go_to(pc.saturating_sub(code.start) as usize);
    }

    fn pc(&self, row: usize) -> Pc {
        self.first + row as Pc
    }
}

impl Pane for Bytecode {
    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn update(&mut self, debugger: &mut Debugger, moved: bool) {
        if moved {
            self.show(debugger.frame_pc(), debugger);
        }
    }

    fn view(&mut self, debugger: &mut Debugger, room: Room) -> View {
        let (game, here) = (debugger.game(), debugger.frame_pc());
        let gutter = Gutter::new(debugger, Some(here as usize), |point| point.sites().map(|pc| pc as usize).collect());
        let window = self.cursor.window(room.height);
        let rows = window.clone().map(|index| {
            let pc = self.pc(index);
            let (listed, mut row) = (list_instruction(game, pc), gutter.row(pc as usize, room.width));
            let is_selected = room.is_focused && index == self.cursor.at();
            row.push(&format!("{:>5} ", listed.address), if is_selected { theme::SELECTED } else { theme::QUIET });
            row.push(" ", theme::PLAIN);
            row.push(&listed.mnemonic, if pc == here { theme::NEXT } else { theme::COMMAND });
            row.pad_to(25);
            row.push(&format!(" {}", listed.operands), theme::PLAIN);
            if let Some(note) = listed.note {
                row.pad_to(room.width / 2);
                row.push(&format!("  ; {note}"), theme::QUIET);
            }
            row.item = Some(index);
            row
        });
        let image = game.vm().image();
        let routine = image.routine_at(self.pc(self.cursor.at()));
        let facts = routine.map_or("dialogue", |routine| &image.routine(routine).name).into();
        View { facts, rows: rows.collect(), window, total: self.cursor.count() }
    }

    fn respond(&mut self, request: Request, debugger: &mut Debugger) -> Option<Response> {
        let (pc, image) = (self.pc(self.cursor.at()), debugger.game().vm().image());
        let target = Target::Offset(image.address(pc));
        Some(match request {
            Request::Break | Request::Until if image.unit_at(pc) != 0 => {
                Response::Refused("This code was loaded later, and has no offsets. Use a line of its source.")
            }
            Request::Break => toggle(debugger, |point| point.sites().any(|site| site == pc), Command::Break(target)),
            Request::Until => Response::Command(Command::Until(target)),
            Request::Open => Response::Show(pc),
            _ => return None,
        })
    }

    fn text(&mut self, row: usize, debugger: &mut Debugger) -> String {
        let listed = list_instruction(debugger.game(), self.pc(row));
        listed.text() + &listed.note.unwrap_or_default()
    }
}
