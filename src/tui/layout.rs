//! Where each pane goes. Neighbours share their borders, so each area includes its own.
//!
//! ```text
//! ┌ Source · Bytecode ┬ Variables · Watches ──┐   ┌ Source ──┬ Variables ────────────┐
//! │                   ├ Stack · Calls ────────┤   │          ├ Options ──────────────┤
//! ├ Output ───────────┼ Options · Breakpoints ┤   ├ Bytecode ┼ Stack ──┬ Calls ──────┤
//! │                   │                       │   ├ Output ──┼ Watches ┼ Breakpoints ┤
//! ├ status ───────────┴───────────── timeline ┤   ├──────────┴─────────┴─────────────┤
//! │ prompt                                    │   │                                  │
//! └ hints ────────────────────────────────────┘   └──────────────────────────────────┘
//! ```

use ratatui::layout::{Margin, Rect, Size};

use super::panes::Kind;

/// One pane with two rows, and the prompt.
pub const SMALLEST: Size = Size::new(24, 6);

/// Below this, only one pane is shown at a time.
const SMALLEST_SPLIT: Size = Size::new(56, 15);

/// From this on, every pane has a place of its own.
const ROOMY: Size = Size::new(110, 32);

/// What has a bearing on the layout, besides the size.
#[derive(Clone, Copy)]
pub struct Wishes {
    pub focus: Kind,
    pub is_zoomed: bool,
    pub has_source: bool,
    pub prompt_rows: u16,
    /// A long reply borrows rows from the source.
    pub reply_rows: u16,
    /// A long menu borrows rows from the variables.
    pub option_rows: u16,
}

#[derive(Clone)]
pub struct Slot {
    pub area: Rect,
    /// The panes that take turns here.
    tabs: Vec<Kind>,
    pub shown: Kind,
}

impl Slot {
    pub fn behind(&self) -> Option<Kind> {
        self.tabs.iter().copied().find(|&tab| tab != self.shown)
    }

    pub fn inner(&self) -> Rect {
        self.area.inner(Margin::new(1, 1))
    }
}

#[derive(Default)]
pub struct Layout {
    /// Empty if the terminal is too small.
    pub slots: Vec<Slot>,
    /// Its top border is the status line, and its bottom border holds the hints.
    pub prompt: Rect,
}

impl Layout {
    pub fn new(size: Size, wishes: Wishes) -> Self {
        use Kind::*;
        let reaches = |least: Size| size.width >= least.width && size.height >= least.height;
        if !reaches(SMALLEST) {
            return Self::default();
        }
        let prompt_rows = wishes.prompt_rows.clamp(1, size.height / 4);
        let (body, prompt) = cut_bottom(Rect::new(0, 0, size.width, size.height), prompt_rows);
        let slot = |area, tabs: &[Kind]| {
            let shown = if tabs.contains(&wishes.focus) { wishes.focus } else { tabs[0] };
            Slot { area, tabs: tabs.into(), shown }
        };
        if wishes.is_zoomed || !reaches(SMALLEST_SPLIT) {
            // Replies must be seen, so the output stays wherever there are rows for it.
            let wanted = if wishes.is_zoomed { wishes.reply_rows } else { wishes.reply_rows.max(body.height / 3) };
            let (top, bottom) = cut_bottom(body, wanted.min(body.height / 2));
            let slots = match wishes.focus {
                _ if wanted == 0 || body.height < 7 => vec![slot(body, &[wishes.focus])],
                Output => vec![slot(body, &[Output])],
                focus => vec![slot(top, &[focus]), slot(bottom, &[Output])],
            };
            return Self { slots, prompt };
        }
        let (rows, is_roomy) = (body.height, reaches(ROOMY));
        let (left, right) = cut_right(body, (size.width / 5 * 2 + if is_roomy { 4 } else { 0 }).min(80));
        if wishes.reply_rows > rows.saturating_sub(6)
            && left.width < 80
            && matches!(wishes.focus, Source | Variables | Output)
        {
            // A reply as long as `help` is written for the whole width, and has it until the next command.
            let (top, output) = cut_bottom(body, rows.saturating_sub(6));
            let (source, variables) = cut_right(top, right.width - 2);
            return Self {
                slots: vec![slot(source, &[Source]), slot(variables, &[Variables]), slot(output, &[Output])],
                prompt,
            };
        }
        let (code, output) = cut_bottom(left, (rows / 3).max(wishes.reply_rows).min(rows.saturating_sub(6)));
        let mut slots = vec![slot(output, &[Output])];
        if !wishes.has_source {
            slots.push(slot(code, &[Source]));
        } else if code.height >= 20 {
            let (source, bytecode) = cut_bottom(code, code.height / 4);
            slots.extend([slot(source, &[Source]), slot(bytecode, &[Bytecode])]);
        } else {
            slots.push(slot(code, &[Source, Bytecode]));
        }
        let option_rows = (rows / 6 + 1).max(wishes.option_rows).min(rows / 3);
        if is_roomy {
            let (rest, points) = cut_bottom(right, rows / 7);
            let (rest, stacks) = cut_bottom(rest, rows / 6);
            let (variables, options) = cut_bottom(rest, option_rows);
            slots.extend([slot(variables, &[Variables]), slot(options, &[Options])]);
            for (area, first, second) in [(stacks, Stack, Calls), (points, Watches, Breakpoints)] {
                let (left, right) = cut_right(area, area.width / 2);
                slots.extend([slot(left, &[first]), slot(right, &[second])]);
            }
        } else {
            let (rest, options) = cut_bottom(right, option_rows);
            let (variables, stack) = cut_bottom(rest, rows / 6);
            slots.push(slot(variables, &[Variables, Watches]));
            slots.extend([slot(stack, &[Stack, Calls]), slot(options, &[Options, Breakpoints])]);
        }
        Self { slots, prompt }
    }

    pub fn slot_of(&self, kind: Kind) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.shown == kind)
    }
}

/// Splits off an area with this many rows inside its borders.
fn cut_bottom(area: Rect, rows: u16) -> (Rect, Rect) {
    let height = area.height.saturating_sub(rows + 1).max(1);
    (Rect { height, ..area }, Rect { y: area.y + height - 1, height: area.height + 1 - height, ..area })
}

fn cut_right(area: Rect, columns: u16) -> (Rect, Rect) {
    let width = area.width.saturating_sub(columns + 1).max(1);
    (Rect { width, ..area }, Rect { x: area.x + width - 1, width: area.width + 1 - width, ..area })
}
