//! Where each pane goes. Neighbours share their borders, so each area includes its own.
//!
//! ```text
//! ┌ Source · Bytecode ┬ Variables · Watches ──┐   ┌ Source ───┬ Variables ────┐
//! │                   │                       │   │           ├ Watches ──────┤
//! │                   │                       │   ├ Bytecode ─┼ Stack ────────┤
//! ├ Output ───────────┼ Stack · Calls ────────┤   ├ Output ───┼ Calls ────────┤
//! │                   ├ Options · Breakpoints ┤   │           ├ Options ──────┤
//! │                   │                       │   │           ├ Breakpoints ──┤
//! ├ status ───────────┴───────────── timeline ┤   ├───────────┴───────────────┤
//! │ prompt                                    │   │                           │
//! └ hints ────────────────────────────────────┘   └───────────────────────────┘
//! ```
//!
//! The rows of a column are dealt out by need. A pane that needs none folds to its title.

use ratatui::layout::{Rect, Size};

use super::arrangement::Arrangement;
use super::panes::Kind;

/// One pane with two rows, and the prompt.
pub const SMALLEST: Size = Size::new(24, 6);

/// Below this, only one pane is shown at a time.
const SMALLEST_SPLIT: Size = Size::new(56, 15);

/// From this on, every pane has a place of its own.
const ROOMY: Size = Size::new(110, 32);

/// What the top pane of a column keeps, whatever the others ask for: a line with some context.
const LEAST_ROWS: u16 = 6;

/// The least width of either column, inside its borders.
const LEAST_WIDTH: u16 = 16;

/// What has a bearing on the layout, besides the size and the user's arrangement.
#[derive(Clone, Copy)]
pub struct Needs {
    pub focus: Kind,
    pub is_zoomed: bool,
    pub is_story: bool,
    pub has_source: bool,
    pub has_threads: bool,
    pub prompt_rows: u16,
    /// A long reply borrows rows from the source.
    pub reply_rows: u16,
    /// The width of that reply, if it must not be wrapped.
    pub reply_columns: u16,
    /// How many rows each kind of pane could fill.
    pub rows: [u16; Kind::ALL.len()],
}

impl Needs {
    pub fn new(is_story: bool, arrangement: &Arrangement) -> Self {
        let focus = Kind::ALL.into_iter().find(|kind| !arrangement.hidden.contains(kind)).unwrap_or(Kind::Source);
        Self {
            focus,
            is_zoomed: false,
            is_story,
            has_source: true,
            has_threads: false,
            prompt_rows: 1,
            reply_rows: 0,
            reply_columns: 0,
            rows: [0; _],
        }
    }
}

#[derive(Clone)]
pub struct Slot {
    pub area: Rect,
    /// The panes that take turns here.
    tabs: Vec<Kind>,
    pub shown: Kind,
}

impl Slot {
    /// The pane under whose name its height is remembered.
    pub fn owner(&self) -> Kind {
        self.tabs[0]
    }

    pub fn behind(&self) -> Option<Kind> {
        self.tabs.iter().copied().find(|&tab| tab != self.shown)
    }

    pub fn rows(&self) -> u16 {
        self.area.height.saturating_sub(2)
    }
}

#[derive(Default)]
pub struct Layout {
    /// Column by column, from the top. Empty if the terminal is too small.
    pub slots: Vec<Slot>,
    /// Its top border is the status line, and its bottom border holds the hints.
    pub prompt: Rect,
    /// Whether this is the usual layout, and not one that a zoom, a long reply or a small terminal has forced.
    pub is_resizable: bool,
}

impl Layout {
    pub fn new(size: Size, needs: &Needs, arrangement: &Arrangement) -> Self {
        use Kind::*;
        let reaches = |least: Size| size.width >= least.width && size.height >= least.height;
        if !reaches(SMALLEST) {
            return Self::default();
        }
        let prompt_rows = needs.prompt_rows.clamp(1, size.height / 4);
        let (body, prompt) = cut_bottom(Rect::new(0, 0, size.width, size.height), prompt_rows);
        let allocator = Allocator { size, needs, arrangement };
        if needs.is_zoomed || !reaches(SMALLEST_SPLIT) {
            return Self { slots: allocator.alone(body), prompt, is_resizable: false };
        }
        let left: &[&[Kind]] = match reaches(ROOMY) && !needs.is_story {
            true => &[&[Source], &[Bytecode], &[Output]],
            false => &[&[Source, Bytecode], &[Output]],
        };
        let right: &[&[Kind]] = match reaches(ROOMY) {
            true => &[&[Variables], &[Watches], &[Stack], &[Calls], &[Options], &[Breakpoints]],
            false if needs.has_threads => &[&[Variables, Watches], &[Calls, Stack], &[Options, Breakpoints]],
            false => &[&[Variables, Watches], &[Stack, Calls], &[Options, Breakpoints]],
        };
        let usual = (size.width / 5 * 2 + if reaches(ROOMY) { 4 } else { 0 }).min(80);
        let width = arrangement.width.map_or(usual, |share| share.of(size.width));
        let width = width.clamp(LEAST_WIDTH, size.width - LEAST_WIDTH - 3);
        let most_rows = body.height.saturating_sub(LEAST_ROWS + 3);
        let is_too_wide = needs.reply_rows > 0 && needs.reply_columns + 4 > size.width - width;
        if (needs.reply_rows > most_rows || is_too_wide)
            && size.width - width < 80
            && matches!(needs.focus, Source | Variables | Output)
            && (allocator.shows(Source) || allocator.shows(Variables))
        {
            // An answer in columns, or a reply as long as `help`, gets the whole width until the next command.
            let (top, output) = cut_bottom(body, most_rows.min(needs.reply_rows.max(LEAST_ROWS)));
            let mut slots = allocator.columns(top, width, &[&[Source]], &[&[Variables]]);
            slots.push(allocator.slot(output, vec![Output]));
            return Self { slots, prompt, is_resizable: false };
        }
        Self { slots: allocator.columns(body, width, left, right), prompt, is_resizable: true }
    }

    pub fn slot_of(&self, kind: Kind) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.shown == kind)
    }

    /// The border between the two columns.
    pub fn divider(&self) -> Option<u16> {
        self.slots.iter().map(|slot| slot.area.x).find(|&x| x > 0)
    }
}

struct Allocator<'a> {
    size: Size,
    needs: &'a Needs,
    arrangement: &'a Arrangement,
}

impl Allocator<'_> {
    /// A hidden pane comes back for as long as it has the focus, or a reply to show.
    fn shows(&self, kind: Kind) -> bool {
        let is_needed = kind == self.needs.focus || (kind == Kind::Output && self.needs.reply_rows > 0);
        (is_needed || !self.arrangement.hidden.contains(&kind)) && (kind != Kind::Bytecode || self.needs.has_source)
    }

    fn slot(&self, area: Rect, tabs: Vec<Kind>) -> Slot {
        Slot { area, shown: if tabs.contains(&self.needs.focus) { self.needs.focus } else { tabs[0] }, tabs }
    }

    /// Replies must be seen, so the output stays wherever there are rows for it.
    fn alone(&self, body: Rect) -> Vec<Slot> {
        let Needs { focus, is_zoomed, reply_rows, .. } = *self.needs;
        let wanted = if is_zoomed || !self.shows(Kind::Output) { reply_rows } else { reply_rows.max(body.height / 3) };
        if wanted == 0 || body.height < 7 || focus == Kind::Output {
            return vec![self.slot(body, vec![focus])];
        }
        let (top, bottom) = cut_bottom(body, wanted.min(body.height / 2));
        vec![self.slot(top, vec![focus]), self.slot(bottom, vec![Kind::Output])]
    }

    /// A column with nothing in it leaves its width to the other.
    fn columns(&self, area: Rect, width: u16, left: &[&[Kind]], right: &[&[Kind]]) -> Vec<Slot> {
        let [left, right] = [left, right].map(|places| {
            // The rows of a hidden pane go to its neighbours, and not to the pane behind it.
            let places = places.iter().filter(|tabs| self.shows(tabs[0]) || tabs.contains(&self.needs.focus));
            let tabs = places.map(|tabs| tabs.iter().copied().filter(|&kind| self.shows(kind)).collect::<Vec<_>>());
            tabs.filter(|tabs| !tabs.is_empty()).map(|tabs| self.slot(Rect::ZERO, tabs)).collect::<Vec<_>>()
        });
        let areas = if left.is_empty() || right.is_empty() { (area, area) } else { cut_right(area, width) };
        [self.column(areas.0, left), self.column(areas.1, right)].concat()
    }

    fn column(&self, area: Rect, mut slots: Vec<Slot>) -> Vec<Slot> {
        let (mut left, mut rows) = (area.height.saturating_sub(slots.len() as u16 + 1), vec![0; slots.len()]);
        // The top pane has no height of its own: it takes what the others leave.
        let set = |index: usize| {
            self.arrangement
                .heights
                .get(&slots[index].owner())
                .filter(|_| index > 0)
                .map(|share| share.of(self.size.height))
        };
        for (index, slot) in slots.iter().enumerate() {
            let reply = if slot.shown == Kind::Output { self.needs.reply_rows } else { 0 };
            rows[index] = if index == 0 { LEAST_ROWS } else { set(index).unwrap_or(0).max(reply) }.min(left);
            left -= rows[index];
        }
        let is_wanting =
            |&index: &usize, rows: &[u16]| set(index).is_none() && rows[index] < self.wanted(slots[index].shown);
        for _ in 0..left {
            let wanting = (0..slots.len()).filter(|index| is_wanting(index, &rows));
            let neediest = wanting.min_by_key(|&index| u32::from(rows[index]) * 12 / self.weight(slots[index].shown));
            rows.get_mut(neediest.unwrap_or(0)).into_iter().for_each(|rows| *rows += 1);
        }
        let mut y = area.y;
        for (slot, rows) in slots.iter_mut().zip(rows) {
            slot.area = Rect { y, height: rows + 2, ..area };
            y += rows + 1;
        }
        slots
    }

    fn wanted(&self, kind: Kind) -> u16 {
        match (kind, self.needs.rows[kind as usize]) {
            (_, 0) => 0,
            // If the output asked only for its lines, each new one would shift the source.
            (Kind::Output, _) => u16::MAX,
            (Kind::Bytecode, rows) if kind != self.needs.focus => rows.min(self.size.height / 6),
            (_, rows) => rows,
        }
    }

    /// A pane's share of the rows, when not all get what they want.
    fn weight(&self, kind: Kind) -> u32 {
        match kind {
            Kind::Source | Kind::Variables => 4,
            Kind::Output | Kind::Options if self.needs.is_story => 3,
            _ => 2,
        }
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
