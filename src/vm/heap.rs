//! The script's heap, and its mark-and-sweep collector.

use std::rc::Rc;

use smol_str::SmolStr;

use super::pages::{Cards, stamp};
use super::{Fault, Handle, Table, Time, Value, Vm, VmResult};
use crate::bytecode::Scalar;

#[derive(Clone)]
pub enum Object {
    Free,
    Str(SmolStr),
    Array(Array),
    Hash { of: Scalar, born: Time, table: Box<Table> },
    Entity(Entity),
}

#[derive(Clone)]
pub struct Array {
    pub of: Scalar,
    pub fixed: bool,
    pub born: Time,
    /// Any write to an item must mark its card.
    pub items: Vec<Value>,
    pub(super) cards: Cards,
}

#[derive(Clone)]
pub struct Entity {
    pub script: u16,
    pub alive: bool,
    pub born: Time,
    pub name: Value,
    /// Not a `Box`, which would assert unique access while the fast loop holds a pointer to the properties.
    pub properties: Vec<Value>,
}

/// The bytes charged for an object beside its contents, and the extra for a hash. The charges decide when garbage is
/// collected, and so the numbers of entities, which saved sessions hold. They must not change with the layout.
const OBJECT_BYTES: usize = 48;
const TABLE_BYTES: usize = 64;

/// Small enough that a script of short-lived strings stays in the processor's cache.
const FIRST_COLLECTION: usize = 256 << 10;

impl Object {
    #[inline]
    fn bytes(&self) -> usize {
        let contents = match self {
            Self::Free => return 0,
            Self::Str(text) => text.len() + 16,
            Self::Array(array) => array.items.len() * size_of::<Value>(),
            Self::Hash { table, .. } => TABLE_BYTES + table.bytes(),
            Self::Entity(entity) => entity.properties.len() * size_of::<Value>(),
        };
        OBJECT_BYTES + contents
    }

    /// When it was made. With its handle, this tells it from every other object of the run.
    pub fn born(&self) -> Time {
        match self {
            Self::Free | Self::Str(_) => 0,
            Self::Array(Array { born, .. }) | Self::Hash { born, .. } | Self::Entity(Entity { born, .. }) => *born,
        }
    }

    pub(super) fn each_value(&self, mut visit: impl FnMut(Value)) {
        match self {
            Self::Free | Self::Str(_) => {}
            Self::Array(array) => array.items.iter().copied().for_each(visit),
            Self::Hash { table, .. } => table.iter().for_each(|(_, value)| visit(value)),
            Self::Entity(entity) => entity.properties.iter().copied().chain([entity.name]).for_each(visit),
        }
    }
}

pub struct Heap {
    pub objects: Vec<Object>,
    /// For each object, when it was last written.
    pub written: Vec<Time>,
    /// The handles that were free after the last collection. The first `unused` still are.
    pub free: Rc<[Handle]>,
    pub unused: usize,
    /// Live at the last collection, plus all allocated since.
    pub bytes: usize,
    pub threshold: usize,
    /// The time that writes are stamped with: the present, or when the fast loop or the transaction was entered.
    pub now: Time,
    /// The extra cost of all allocations and slow steps so far, in instructions of the fast path.
    pub effort: Time,
}

/// How far a heap had been filled.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub objects: usize,
    pub unused: usize,
    pub bytes: usize,
    pub threshold: usize,
}

impl Heap {
    pub fn new(limit: usize) -> Self {
        let (objects, written, free) = Default::default();
        Self { objects, written, free, unused: 0, bytes: 0, threshold: FIRST_COLLECTION.min(limit), now: 0, effort: 0 }
    }

    /// A copy without its objects.
    pub fn shallow_copy(&self) -> Self {
        Self { objects: Vec::new(), written: Vec::new(), free: self.free.clone(), ..*self }
    }

    pub fn take_objects(&mut self, other: &mut Self) {
        (self.objects, self.written) = (std::mem::take(&mut other.objects), std::mem::take(&mut other.written));
    }

    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.bytes > self.threshold
    }

    #[inline]
    pub fn add(&mut self, object: Object) -> Handle {
        self.bytes += object.bytes();
        self.effort += 15;
        if let Some(&handle) = self.free.get(self.unused.wrapping_sub(1)) {
            self.unused -= 1;
            (self.objects[handle as usize], self.written[handle as usize]) = (object, self.now);
            return handle;
        }
        self.objects.push(object);
        self.written.push(self.now);
        self.objects.len() as Handle - 1
    }

    #[inline(always)]
    pub fn mark(&self) -> Mark {
        Mark { objects: self.objects.len(), unused: self.unused, bytes: self.bytes, threshold: self.threshold }
    }

    /// Frees all that was allocated since the mark. No collection may have run in between.
    #[inline(always)]
    pub fn release(&mut self, mark: Mark) {
        if self.bytes != mark.bytes {
            self.drop_since(mark.objects, mark.unused);
            self.bytes = mark.bytes;
        }
        self.threshold = mark.threshold;
    }

    #[inline(never)]
    fn drop_since(&mut self, objects: usize, unused: usize) {
        for &handle in self.free.get(self.unused..unused).unwrap_or_default() {
            self.objects[handle as usize] = Object::Free;
        }
        self.objects.truncate(objects);
        self.written.truncate(objects);
        self.unused = unused;
    }

    #[inline(always)]
    pub fn get(&self, value: Value) -> Option<&Object> {
        self.objects.get(value.handle()? as usize)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, value: Value) -> Option<&mut Object> {
        self.change(value.handle()?)
    }

    /// The one way to write to an object, so that each checkpoint knows what to copy.
    #[inline(always)]
    pub fn change(&mut self, handle: Handle) -> Option<&mut Object> {
        stamp(self.written.get_mut(handle as usize)?, self.now);
        self.objects.get_mut(handle as usize)
    }

    #[inline(always)]
    pub fn element_mut(&mut self, array: Handle, index: usize) -> Option<&mut Value> {
        let now = self.now;
        let Object::Array(array) = self.change(array)? else { return None };
        array.cards.mark(index, now);
        array.items.get_mut(index)
    }

    /// The text of a string value; `texts` are the program's own.
    #[inline(always)]
    pub fn str<'a>(&'a self, value: Value, texts: &'a [Rc<str>]) -> Option<&'a str> {
        match (value.as_text(), self.get(value)) {
            (Some(index), _) => texts.get(index as usize).map(|text| &**text),
            (_, Some(Object::Str(text))) => Some(text),
            _ => None,
        }
    }

    fn collect(&mut self, mut pending: Vec<Handle>) {
        let mut marked = vec![false; self.objects.len()];
        while let Some(handle) = pending.pop() {
            if marked.get_mut(handle as usize).is_some_and(|mark| !std::mem::replace(mark, true)) {
                self.objects[handle as usize].each_value(|value| pending.extend(value.handle()));
            }
        }
        self.objects.truncate(marked.iter().rposition(|&live| live).map_or(0, |last| last + 1));
        self.written.truncate(self.objects.len());
        self.bytes = 0;
        for (handle, object) in self.objects.iter_mut().enumerate().rev() {
            if marked[handle] {
                self.bytes += object.bytes();
                continue;
            } else if !matches!(object, Object::Free) {
                (*object, self.written[handle]) = (Object::Free, self.now);
            }
            pending.push(handle as Handle);
        }
        (self.unused, self.free) = (pending.len(), pending.into());
    }
}

impl Vm {
    pub(super) fn collect_garbage(&mut self) -> VmResult<()> {
        let limit = self.settings.max_memory;
        // A transaction must be undone exactly, so nothing is collected within one.
        if self.transaction.is_none() {
            let (mut roots, mut visited) = (Vec::new(), 0);
            self.each_root(&mut |value| {
                visited += usize::from(value != Value::NULL);
                roots.extend(value.handle());
            });
            // Unwritten globals do not count: an evaluation can add more, and must not move the next collection.
            let globals = self.state.globals.iter().zip(&self.image.blanks);
            visited -= globals.filter(|&(value, blank)| value == blank && *blank != Value::NULL).count();
            let heap = &mut self.state.heap;
            heap.collect(roots);
            heap.bytes += self.state.rest.charged + self.state.scheduler.counts.bytes;
            // Waiting for as many new bytes as were just walked keeps the cost of collecting linear.
            let walked = heap.bytes + (visited + heap.unused) * size_of::<Value>();
            let ceiling = limit.max(heap.bytes.saturating_add(limit / 16));
            heap.threshold =
                if heap.bytes > limit { 0 } else { (heap.bytes + walked.max(FIRST_COLLECTION)).min(ceiling) };
        }
        self.reserve(self.state.heap.bytes)
    }

    /// Refuses an object that could never fit, before it is allocated.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> VmResult<()> {
        if bytes < self.settings.max_memory { Ok(()) } else { Err(self.out_of_memory()) }
    }

    #[cold]
    fn out_of_memory(&self) -> Fault {
        let limit = self.settings.max_memory;
        let size = if limit >= 1 << 20 { format!("{} MiB", limit >> 20) } else { format!("{limit} bytes") };
        Fault::new(format!("the script needs more than the heap limit of {size}")).help("raise it with --max-memory")
    }

    /// A string is built, then copied to the heap, so it must fit twice.
    #[inline]
    pub fn reserve_text(&self, length: usize) -> VmResult<()> {
        self.reserve(length.saturating_mul(2))
    }

    /// Counts memory that the script holds outside the heap toward the limit, or gives it back.
    pub fn charge(&mut self, bytes: isize) {
        self.state.rest.charged = self.state.rest.charged.saturating_add_signed(bytes);
        self.state.heap.bytes += bytes.max(0) as usize;
    }

    #[inline]
    pub fn object(&self, value: Value) -> Option<&Object> {
        self.state.heap.get(value)
    }

    /// The text of a string; empty for anything else.
    #[inline]
    pub fn str(&self, value: Value) -> &str {
        self.as_str(value).unwrap_or_default()
    }

    #[inline]
    pub fn as_str(&self, value: Value) -> Option<&str> {
        self.state.heap.str(value, &self.image.texts)
    }

    pub fn new_str(&mut self, text: &str) -> VmResult<Value> {
        if let Some(short) = Value::short_text(text) {
            return Ok(short);
        }
        // Check the limit before the text is copied.
        self.reserve_text(text.len())?;
        self.keep_text(text.into())
    }

    pub fn new_array(&mut self, of: Scalar, items: Vec<Value>) -> Value {
        let array = Array { of, fixed: false, born: self.state.time, items, cards: Cards::default() };
        Value::array(self.state.heap.add(Object::Array(array)))
    }

    pub fn new_hash(&mut self, of: Scalar, table: Table) -> Value {
        Value::hash(self.state.heap.add(Object::Hash { of, born: self.state.time, table: Box::new(table) }))
    }

    #[inline]
    pub fn table(&self, value: Value) -> Option<&Table> {
        match self.object(value)? {
            Object::Hash { table, .. } => Some(table),
            _ => None,
        }
    }

    /// The elements of an array; none for anything else.
    pub fn items(&self, value: Value) -> &[Value] {
        match self.object(value) {
            Some(Object::Array(array)) => &array.items,
            _ => &[],
        }
    }
}
