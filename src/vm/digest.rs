//! Hashing a state by only what can affect the script's future. That leaves out the time, the heap's handles, the
//! labels of options, and the random generator, since whoever explores decides every draw.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::xxh3_128;

use super::checkpoint::GLOBALS_PAGE;
use super::relevance::{Relevance, relevance};
use super::{Checkpoint, Choice, Image, Object, Status, Thread, Value, Vm};

/// By default, every global counts in full.
#[derive(Default)]
pub struct Digester {
    /// For each global.
    relevance: Vec<Relevance>,
    bytes: Vec<u8>,
    /// Collections and entities are numbered in the order that they are met, so that handles do not count.
    objects: IndexSet<Value, FxBuildHasher>,
}

impl Digester {
    /// Ignores the differences in globals that this code cannot observe.
    pub fn for_code(image: &Image) -> Self {
        Self { relevance: relevance(image), ..Self::default() }
    }

    /// `outside` is the host's own state. `parent` only lends its cached digests of pages, so no other digester may
    /// have been given it.
    pub fn digest(&mut self, vm: &Vm, parent: Option<&Checkpoint>, outside: impl Iterator<Item = u32>) -> u128 {
        self.objects.clear();
        let mut sum = 0u128;
        for (number, values) in vm.state.globals.chunks(GLOBALS_PAGE).enumerate() {
            let kept = parent.and_then(|parent| parent.same_page(number, values)).map(|page| &page.digest);
            sum = sum.wrapping_add(kept.and_then(|kept| kept.get().copied()).unwrap_or_else(|| {
                let fresh = self.page(vm, number * GLOBALS_PAGE, values);
                // A value on the heap can change behind the same handle.
                let lasting = kept.filter(|_| values.iter().all(|value| value.handle().is_none()));
                lasting.map_or(fresh, |kept| *kept.get_or_init(|| fresh))
            }));
        }
        self.bytes.clear();
        self.bytes.extend(sum.to_le_bytes());
        outside.for_each(|number| self.word(number));
        self.control(vm);
        let mut next = 0;
        while let Some(&object) = self.objects.get_index(next) {
            self.object(vm, object);
            next += 1;
        }
        xxh3_128(&self.bytes)
    }

    /// Globals that were never written add nothing, since an evaluation can add more of them.
    fn page(&mut self, vm: &Vm, first: usize, values: &[Value]) -> u128 {
        self.bytes.clear();
        for (index, &value) in (first..).zip(values) {
            let value = self.relevance.get(index).map_or(value, |relevance| relevance.reduce(value));
            let blank = vm.image.blanks[index];
            if value != blank && !(value.is_str() && blank.is_str() && vm.str(value) == vm.str(blank)) {
                self.word(index as u32);
                self.value(vm, value);
            }
        }
        if self.bytes.is_empty() { 0 } else { xxh3_128(&self.bytes) }
    }

    fn control(&mut self, vm: &Vm) {
        let (state, rest) = (&vm.state, &vm.state.rest);
        let (resume, speaker) = rest.block.unwrap_or((u32::MAX, None));
        self.bytes.extend(rest.clock.to_le_bytes());
        // Where a conversation ended makes no difference to the next.
        if state.ended {
            return;
        }
        self.words([resume, speaker.unwrap_or(u32::MAX), vm.tick()]);
        vm.threads().for_each(|thread| self.thread(vm, &thread));
        self.values(vm, &rest.arguments);
        self.options(vm, &rest.options);
        if let Some(menu) = &rest.menu {
            self.words([menu.pc, menu.labelled as u32]);
            self.options(vm, &menu.choices);
        }
        let entities = rest.entities.iter().map(|&handle| Value::entity(handle));
        entities.filter(|&entity| vm.object(entity).is_some()).for_each(|entity| self.value(vm, entity));
        rest.bindings.iter().for_each(|binding| self.word(binding.unwrap_or(u32::MAX)));
        // A language's own state cannot be looked into, so it counts as new at every time.
        if rest.world.is_some() {
            self.bytes.extend(state.time.to_le_bytes());
        }
    }

    fn thread(&mut self, vm: &Vm, thread: &Thread) {
        let wakes = if let Status::Idle(tick) = thread.status { tick } else { 0 };
        self.words([thread.pc, wakes, thread.frames.len() as u32]);
        for (depth, frame) in thread.frames.iter().enumerate() {
            // The outermost frame never returns to where it came from.
            let caller = if depth == 0 { 0 } else { frame.caller };
            self.words([frame.routine, caller, frame.repeats.into(), frame.has_replied.into()]);
            self.values(vm, &[frame.this, frame.other]);
        }
        self.values(vm, vm.live_stack(thread));
    }

    fn options(&mut self, vm: &Vm, options: &[Choice]) {
        self.word(options.len() as u32);
        for option in options {
            self.words([option.origin, option.target.unwrap_or(u32::MAX), option.available.into()]);
            self.values(vm, &option.arguments);
        }
    }

    fn object(&mut self, vm: &Vm, object: Value) {
        match vm.object(object) {
            Some(Object::Array(array)) => self.values(vm, &array.items),
            Some(Object::Hash { table, .. }) => {
                self.word(table.len() as u32);
                for (key, value) in table.iter() {
                    self.text(key);
                    self.value(vm, value);
                }
            }
            Some(Object::Entity(entity)) => {
                self.words([entity.script.into(), entity.alive.into()]);
                self.value(vm, entity.name);
                self.values(vm, &entity.properties);
            }
            _ => {}
        }
    }

    fn values(&mut self, vm: &Vm, values: &[Value]) {
        self.word(values.len() as u32);
        values.iter().for_each(|&value| self.value(vm, value));
    }

    #[inline]
    fn value(&mut self, vm: &Vm, value: Value) {
        if value.is_str() {
            self.bytes.extend(Value::EMPTY.bits().to_le_bytes());
            self.text(vm.str(value));
        } else if value.handle().is_some() {
            let tag = value.bits() >> 32 << 32;
            self.bytes.extend((tag | self.objects.insert_full(value).0 as u64).to_le_bytes());
        } else {
            self.bytes.extend(value.bits().to_le_bytes());
        }
    }

    fn text(&mut self, text: &str) {
        self.word(text.len() as u32);
        self.bytes.extend_from_slice(text.as_bytes());
    }

    fn words<const N: usize>(&mut self, words: [u32; N]) {
        words.into_iter().for_each(|word| self.word(word));
    }

    #[inline]
    fn word(&mut self, word: u32) {
        self.bytes.extend(word.to_le_bytes());
    }
}
