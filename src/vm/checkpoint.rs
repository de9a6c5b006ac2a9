//! Copies of the state that share what has not changed, so that a large state can afford many.

use std::rc::Rc;

use super::pages::{CountedParts, PAGE, Pages, Plain};
use super::saved_heap::{SavedHeap, Work};
use super::stamps::Stamps;
use super::tally::Edge;
use super::{Choice, Frame, State, Tick, Time, Value, Vm};

/// A story's globals grow with its length, but few change from one menu to the next.
pub(super) const GLOBALS_PAGE: usize = if cfg!(test) { 4 } else { 64 };

#[derive(Clone)]
pub struct Checkpoint(Rc<Parts>);

struct Parts {
    /// A shallow copy, which lacks the heap's objects and the lists below.
    state: State,
    heap: SavedHeap,
    globals: Pages<Plain<Value>>,
    edges: Pages<Plain<Edge>>,
    /// The stamps of the globals.
    written: Pages<Plain<Time>>,
}

impl Checkpoint {
    pub fn time(&self) -> Time {
        self.0.state.time
    }

    /// See [`State::effort`].
    pub fn effort(&self) -> Time {
        self.0.state.effort()
    }

    pub fn tick(&self) -> Tick {
        self.0.state.tick()
    }

    /// What counted toward the heap's limit.
    pub fn heap_bytes(&self) -> usize {
        self.0.state.heap.bytes
    }

    /// The bytes that it does not share with `other`.
    pub fn bytes_beyond(&self, other: Option<&Self>) -> usize {
        self.bytes(other.map(|other| &*other.0), CountedParts::NotInOther)
    }

    /// The bytes that dropping it would free.
    pub fn own_bytes(&self) -> usize {
        self.bytes(None, CountedParts::Unshared)
    }

    fn bytes(&self, other: Option<&Parts>, counts: CountedParts) -> usize {
        let Parts { state, heap, globals, edges, written } = &*self.0;
        size_of::<Parts>()
            + state.unshared(other.map(|other| &other.state)).bytes
            + heap.bytes(other.map(|other| &other.heap), counts)
            + globals.bytes(other.map(|other| &other.globals), counts)
            + edges.bytes(other.map(|other| &other.edges), counts)
            + written.bytes(other.map(|other| &other.written), counts)
    }

    /// The page of globals with that number, if it holds exactly these values.
    pub(super) fn same_page(&self, number: usize, values: &[Value]) -> Option<&Plain<Value>> {
        self.0.globals.get(number).map(|page| &**page).filter(|page| *page.items == *values)
    }
}

impl State {
    /// Makes the state equal to a checkpoint, at a cost that follows how much they differ.
    fn load(&mut self, checkpoint: &Checkpoint) {
        let (tally, stamps, saved) = (self.tally.take(), self.stamps.take(), &*checkpoint.0);
        self.load_visible(checkpoint);
        if let Some(own) = &mut self.tally {
            *own = tally.unwrap_or_default();
            saved.edges.load(&mut own.steps, |_| false);
        }
        if let Some(Stamps { others, .. }) = &saved.state.stamps {
            let mut globals = stamps.unwrap_or_default().globals;
            saved.written.load(&mut globals, |_| false);
            self.stamps = Some(Stamps { globals, others: others.clone() });
        }
    }

    /// Loads only what a script can see, for a state that is inspected and never run. That spares copying the tally and
    /// the stamps, which are most of a large program's state.
    pub fn load_visible(&mut self, checkpoint: &Checkpoint) {
        let (saved, mut left) = (&*checkpoint.0, std::mem::replace(self, checkpoint.0.state.shallow_copy()));
        self.heap.take_objects(&mut left.heap);
        self.heap.load(&saved.heap, left.base.as_ref().map(|base| &base.0.heap));
        self.globals = left.globals;
        saved.globals.load(&mut self.globals, |_| false);
        self.base = Some(checkpoint.clone());
    }

    /// Roughly what [`Vm::checkpoint`] would have to copy or compare now.
    pub fn work_to_save(&self) -> Work {
        let base = self.base.as_ref().map(|base| &*base.0);
        let (heap, rest) =
            (base.map(|base| self.heap.work_to_save(&base.heap)), self.unshared(base.map(|base| &base.state)));
        let heap = heap.unwrap_or_default();
        let grown = self.heap.bytes.saturating_sub(base.map_or(0, |base| base.state.heap.bytes));
        let new = self.heap.objects.len().saturating_sub(base.map_or(0, |base| base.heap.len()));
        let tally = self.tally.as_ref().map_or(0, |tally| size_of_val(&*tally.steps));
        let compared = 2 * size_of_val(&*self.globals) + tally;
        Work {
            bytes: heap.bytes + rest.bytes + (grown + compared) / 2,
            objects: heap.objects + rest.objects + new / 2 + self.globals.len() / GLOBALS_PAGE,
        }
    }

    /// The size of its [shallow copy](State::shallow_copy), less what that shares with `other`.
    fn unshared(&self, other: Option<&Self>) -> Work {
        /// The allocator's overhead for the dozen blocks of a shallow copy.
        const OVERHEAD: usize = 256;
        let (rest, threads) = (&self.rest, &self.scheduler);
        let options = rest.options.iter().chain(rest.menu.iter().flat_map(|menu| &*menu.choices));
        let options = options.map(|option| size_of::<Choice>() + option.label.len() + option.condition.len() + 32);
        let stacks = (self.stack.len() + rest.arguments.len()) * size_of::<Value>();
        let stacks = stacks + self.frames.len() * size_of::<Frame>() + threads.counts.bytes;
        let stacks = stacks + self.stamps.as_ref().map_or(0, |stamps| 24 * stamps.others.capacity());
        let lists = other.map_or((false, false), |other| {
            (Rc::ptr_eq(&self.heap.free, &other.heap.free), Rc::ptr_eq(&rest.entities, &other.rest.entities))
        });
        let lists = [(lists.0, &self.heap.free[..]), (lists.1, &rest.entities[..])];
        let lists = lists.into_iter().filter(|(is_shared, _)| !is_shared).map(|(_, list)| size_of_val(list));
        let world =
            rest.world.as_ref().map_or(0, |world| world.copied_since(other.and_then(|it| it.rest.world.as_deref())));
        Work {
            bytes: OVERHEAD + stacks + options.chain(lists).sum::<usize>() + 64 * world,
            objects: world + 16 * (threads.threads.len() - 1),
        }
    }
}

impl Vm {
    /// Must not be called within a transaction.
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.stamp_hot_stores();
        let state = &mut self.state;
        let (base, tally, stamps) = (state.base.take(), state.tally.as_ref(), state.stamps.as_ref());
        let base = base.as_ref().map(|base| &*base.0);
        let checkpoint = Checkpoint(Rc::new(Parts {
            globals: Pages::save(&state.globals, GLOBALS_PAGE, base.map(|base| &base.globals), is_equal),
            edges: Pages::save(tally.map_or(&[], |it| &it.steps), PAGE, base.map(|base| &base.edges), is_equal),
            written: Pages::save(stamps.map_or(&[], |it| &it.globals), PAGE, base.map(|base| &base.written), is_equal),
            state: State {
                stamps: stamps.map(|it| Stamps { globals: Vec::new(), others: it.others.clone() }),
                ..state.shallow_copy()
            },
            heap: state.heap.save(base.map(|base| &base.heap)),
        }));
        state.base = Some(checkpoint.clone());
        checkpoint
    }

    /// A checkpoint that is cheap to keep by the hundred thousand. It may collect garbage, and so move handles: a run
    /// that forks cannot be replayed.
    pub fn fork(&mut self) -> Checkpoint {
        /// Copying fewer objects than this costs less than looking for the dead among them.
        const FEW: usize = 8;
        if self.state.heap.objects.len() > FEW {
            // A heap that is over its limit fails again at the next allocation.
            drop(self.collect_garbage());
        }
        self.checkpoint()
    }

    /// Goes back, or forward, to a checkpoint.
    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        self.state.load(checkpoint);
        self.cool_down();
        self.adopt_state();
    }

    pub fn swap_state(&mut self, other: &mut State) {
        std::mem::swap(&mut self.state, other);
        self.adopt_state();
    }

    fn adopt_state(&mut self) {
        self.add_new_globals();
        self.call_threads.get_mut().clear();
        self.outbox.clear();
        self.observer.writes.clear();
    }
}

/// Compares a page with no early exit, so that the loop is vectorised.
fn is_equal<T: PartialEq>(_: usize, old: &Plain<T>, new: &[T]) -> bool {
    old.items.iter().zip(new).fold(true, |is_equal, (old, new)| is_equal & (old == new))
}
