//! A place in a list, and the part of the list that is in view.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Travel {
    Rows(isize),
    Pages(isize),
    Start,
    End,
}

impl Travel {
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
    height: usize,
    /// The wheel has taken the view away from the cursor.
    is_adrift: bool,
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
        (self.at, self.is_adrift) = (at.min(self.count.saturating_sub(1)), false);
    }

    /// Goes to a row that is in view, and leaves the view as it is.
    pub fn point_at(&mut self, at: usize) {
        self.go_to(at);
        self.is_adrift = true;
    }

    pub fn travel(&mut self, travel: Travel) {
        let rows = travel.rows(self.height);
        if matches!(travel, Travel::Pages(_)) {
            self.slide(travel);
        }
        self.go_to(self.at.saturating_add_signed(rows));
    }

    /// Moves the view and not the cursor.
    pub fn slide(&mut self, travel: Travel) {
        self.scroll(travel.rows(self.height));
    }

    pub fn scroll(&mut self, rows: isize) {
        (self.top, self.is_adrift) = (self.top.saturating_add_signed(rows).min(self.count), true);
    }

    /// Every row, from the one after the cursor round to the cursor itself.
    pub fn onward(&self) -> impl Iterator<Item = usize> + use<> {
        (self.at + 1..self.count).chain(0..self.count.min(self.at + 1))
    }

    /// The rows to show. The cursor keeps some context on each side, and is centred after a leap.
    pub fn window(&mut self, height: usize) -> Range<usize> {
        self.height = height;
        if !self.is_adrift {
            let margin = (height / 4).min(4);
            let is_near = self.at + 1 >= self.top && self.at <= self.top + height;
            let (lowest, highest) = ((self.at + margin + 1).saturating_sub(height), self.at.saturating_sub(margin));
            self.top = if is_near { self.top.max(lowest).min(highest) } else { self.at.saturating_sub(height / 2) };
        }
        self.top = self.top.min(self.count.saturating_sub(height));
        self.top..self.count.min(self.top + height)
    }
}
