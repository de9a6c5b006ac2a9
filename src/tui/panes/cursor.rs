//! A place in a list, and the part of the list that is in view.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Movement {
    Rows(isize),
    Pages(isize),
    Start,
    End,
}

impl Movement {
    pub fn rows(self, page: usize) -> isize {
        match self {
            Self::Rows(rows) => rows,
            Self::Pages(pages) => pages * page.saturating_sub(1).max(1) as isize,
            Self::Start => isize::MIN,
            Self::End => isize::MAX,
        }
    }
}

#[derive(Default)]
pub struct Cursor {
    at: usize,
    count: usize,
    top: usize,
    /// How many items were last in view.
    height: usize,
    /// The wheel has taken the view away from the cursor.
    is_scrolled_away: bool,
}

impl Cursor {
    pub fn at(&self) -> usize {
        self.at
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn set_count(&mut self, count: usize) {
        (self.count, self.at) = (count, self.at.min(count.saturating_sub(1)));
    }

    pub fn go_to(&mut self, at: usize) {
        (self.at, self.is_scrolled_away) = (at.min(self.count.saturating_sub(1)), false);
    }

    /// Goes to a row that is in view, and leaves the view as it is.
    pub fn point_at(&mut self, at: usize) {
        self.go_to(at);
        self.is_scrolled_away = true;
    }

    pub fn move_by(&mut self, movement: Movement) {
        let rows = movement.rows(self.height);
        if matches!(movement, Movement::Pages(_)) {
            self.slide(movement);
        }
        self.go_to(self.at.saturating_add_signed(rows));
    }

    /// Moves the view and not the cursor.
    pub fn slide(&mut self, movement: Movement) {
        self.scroll(movement.rows(self.height));
    }

    pub fn scroll(&mut self, rows: isize) {
        (self.top, self.is_scrolled_away) = (self.top.saturating_add_signed(rows).min(self.count), true);
    }

    /// Every row, from the one next to the cursor round to the cursor itself.
    pub fn onward(&self, upward: bool) -> impl Iterator<Item = usize> + use<> {
        let (at, count) = (self.at, self.count);
        (1..=count).map(move |distance| (if upward { at + count - distance } else { at + distance }) % count)
    }

    /// The items to show, one a row.
    pub fn window(&mut self, height: usize) -> Range<usize> {
        self.window_by(height, |_| 1)
    }

    /// The items to show, each of so many `rows`. The cursor keeps some context on each side, and is centred after a
    /// long jump.
    pub fn window_by(&mut self, height: usize, mut rows: impl FnMut(usize) -> usize) -> Range<usize> {
        let Some(last) = self.count.checked_sub(1).filter(|_| height > 0) else { return 0..0 };
        let mut top_to_show = |bottom: usize, room: usize| {
            let mut used = 0;
            let fitting = (0..=bottom).rev().take_while(|&item| {
                used += rows(item);
                used <= room
            });
            fitting.last().unwrap_or(bottom)
        };
        if !self.is_scrolled_away {
            let (margin, lowest) = ((height / 4).min(4), top_to_show(self.at, height));
            let is_near = self.at + 1 >= self.top && self.at <= self.top + self.height;
            let near =
                self.top.max(top_to_show(last.min(self.at + margin), height)).min(self.at.saturating_sub(margin));
            self.top = if is_near { near } else { top_to_show(self.at, height / 2 + 1) }.max(lowest);
        }
        self.top = self.top.min(top_to_show(last, height));
        let (mut end, mut used) = (self.top, 0);
        while end < self.count && used < height {
            (used, end) = (used + rows(end), end + 1);
        }
        self.height = end - self.top;
        self.top..self.top + self.height
    }
}
