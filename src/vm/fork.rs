//! Copies of the state that are cheap to keep by the hundred thousand.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Choice, State, Value, Vm};

/// A story's globals grow with its length, but few change from one menu to the next. So they are
/// kept in pages of this many, and a fork shares with its parent the pages that are the same.
pub(super) const PAGE: usize = 64;

pub struct Fork {
    /// Without its globals.
    state: State,
    pages: Box<[Rc<Page>]>,
}

pub(super) struct Page {
    values: Box<[Value]>,
    /// Stays empty if a value lies on the heap, where it can change behind the same handle.
    pub digest: OnceCell<u128>,
}

impl Fork {
    /// What dropping it would free.
    pub fn own_bytes(&self) -> usize {
        /// What the allocator adds to the dozen blocks of a state.
        const OVERHEAD: usize = 256;
        let rest = &self.state.rest;
        let options = rest.options.iter().chain(rest.menu.iter().flat_map(|menu| &*menu.choices));
        let options = options.map(|option| size_of::<Choice>() + option.label.len() + option.condition.len() + 32);
        let own = self.pages.iter().filter(|page| Rc::strong_count(page) == 1);
        let pages = own.map(|page| size_of::<Page>() + size_of_val(&*page.values) + 32);
        OVERHEAD + self.state.bytes() + size_of_val(&*self.pages) + options.chain(pages).sum::<usize>()
    }

    /// Its page of that number, if that holds just these values.
    pub(super) fn same_page(&self, number: usize, values: &[Value]) -> Option<&Rc<Page>> {
        self.pages.get(number).filter(|page| *page.values == *values)
    }
}

impl Vm {
    /// This may collect garbage, and so move handles: a run that forks cannot be replayed.
    pub fn fork(&mut self, parent: Option<&Fork>) -> Fork {
        /// Copying fewer objects than this costs less than looking for the dead among them.
        const FEW: usize = 8;
        if self.state.heap.objects.len() > FEW {
            // A heap that is over its limit fails again at the next allocation.
            drop(self.collect_garbage());
        }
        let globals = std::mem::take(&mut self.state.globals);
        let page = |(number, values): (usize, &[Value])| {
            let shared = parent.and_then(|parent| parent.same_page(number, values)).cloned();
            shared.unwrap_or_else(|| Rc::new(Page { values: values.into(), digest: OnceCell::new() }))
        };
        let fork = Fork { state: self.state.clone(), pages: globals.chunks(PAGE).enumerate().map(page).collect() };
        self.state.globals = globals;
        fork
    }

    pub fn resume(&mut self, fork: &Fork) {
        let mut globals = std::mem::take(&mut self.state.globals);
        globals.clear();
        fork.pages.iter().for_each(|page| globals.extend_from_slice(&page.values));
        self.restore(State { globals, ..fork.state.clone() });
    }
}
