//! Watches, and the writes that they see.
//!
//! `a[0]` names whichever element `a` leads to at the time, so its watch holds a *path*: a start, and segments from
//! there. A write along the path, such as `a = b`, counts as a write to the element.

use std::rc::Rc;

use super::stamps::Variable;
use super::store::Access;
use super::{Location, Object, Pc, Value, Vm};

#[derive(Clone, Debug, PartialEq)]
pub struct Watch {
    /// The place that it meant when it was set. It also means that place while the start of its path does not exist.
    pub location: Location,
    /// Instructions whose writes it does not see, and which so run at full speed. In order.
    pub ignored: Vec<Pc>,
    path: Option<Rc<(Start, Vec<Segment>)>>,
}

#[derive(Debug, PartialEq)]
enum Start {
    Place(Location),
    /// The name of an object. See [`super::Semantics::fields`].
    Name(Value),
}

#[derive(Debug, PartialEq)]
enum Segment {
    Element(u32),
    Entry(Rc<str>),
    /// By its name among the image's texts, since each script has its own order.
    Property(u32),
}

/// A write to a watched place. Its values are good until the VM next runs.
#[derive(Clone, Debug)]
pub struct Write {
    /// An index into what was given to [`Vm::arm`].
    pub watch: usize,
    /// The watch's own location, unless the write went into the object that this holds.
    pub location: Location,
    pub old: Value,
    pub new: Value,
    /// Nothing was stored in the place: the path now leads to another.
    pub rebinds: bool,
}

/// An object that a path passes through.
pub(super) struct PathObject<'a> {
    /// The place that holds it. None at the start of the path.
    pub place: Option<&'a Location>,
    /// The object, or its id or its name.
    pub held: Value,
    pub holder: Value,
}

/// For each watch, the place that its path leads to, and the value there.
pub(super) type Ends = Vec<(Option<Location>, Option<Value>)>;

impl From<Location> for Watch {
    fn from(location: Location) -> Self {
        Self { location, ignored: Vec::new(), path: None }
    }
}

impl Watch {
    pub fn ignoring(self, mut ignored: Vec<Pc>) -> Self {
        ignored.sort_unstable();
        Self { ignored, ..self }
    }

    pub fn has_path(&self) -> bool {
        self.path.is_some()
    }

    /// The variable that leads to it, or else its own place.
    pub(super) fn start(&self) -> &Location {
        match self.path.as_deref() {
            Some((Start::Place(start), _)) => start,
            _ => &self.location,
        }
    }
}

impl Vm {
    /// A watch on the place that an expression came to. Its path is rebuilt from the reads `before` that one, and may
    /// start at the object with that `name`.
    pub fn watch(&mut self, location: Location, mut before: &[Access], name: &str) -> Watch {
        let name = Value::text(self.image.intern_text(name));
        let (mut start, mut segments) = (Start::Place(location.clone()), Vec::new());
        while let Start::Place(place) = &start
            && let Some((owner, segment)) = self.last_segment(place)
        {
            let leads_there = |value| value == owner || self.semantics.fields(self, value) == Some(owner);
            start = match before.iter().rposition(|reading| leads_there(reading.value)) {
                Some(at) => {
                    let holder = before[at].location.clone();
                    before = &before[..at];
                    Start::Place(holder)
                }
                None if leads_there(name) => Start::Name(name),
                None => break,
            };
            segments.insert(0, segment);
        }
        Watch { path: (!segments.is_empty()).then(|| Rc::new((start, segments))), ..location.into() }
    }

    /// The object that a place lies in, and the segment from that object to the place.
    fn last_segment(&mut self, place: &Location) -> Option<(Value, Segment)> {
        let owner = self.identified(place.owner()?)?;
        let segment = match (place, self.object(owner)?) {
            (Location::Element(_, index), _) => Segment::Element(*index),
            (Location::Entry(_, key), _) => Segment::Entry(key.clone()),
            (Location::Property(_, index), Object::Entity(entity)) => {
                let name = self.image.scripts[usize::from(entity.script)].properties.get(*index as usize)?.name.clone();
                Segment::Property(self.image.intern_text(&name))
            }
            _ => return None,
        };
        Some((owner, segment))
    }

    /// The place that a watch means now. `passing` is called for each object on its path.
    pub(super) fn follow(&self, watch: &Watch, mut passing: impl FnMut(PathObject)) -> Option<Location> {
        let first = watch.path.as_deref().and_then(|(start, segments)| match start {
            Start::Place(place) => Some((self.peek(place)?, segments)),
            Start::Name(name) => self.semantics.fields(self, *name).map(|_| (*name, segments)),
        });
        let Some((first, segments)) = first else { return Some(watch.location.clone()) };
        let mut place = None;
        for segment in segments {
            let held = place.as_ref().map_or(Some(first), |place| self.peek(place))?;
            let holder = self.semantics.fields(self, held).unwrap_or(held);
            passing(PathObject { place: place.as_ref(), held, holder });
            let owner = self.identity(holder);
            place = Some(match (segment, self.object(holder)?) {
                (Segment::Element(index), Object::Array(_)) => Location::Element(owner, *index),
                (Segment::Entry(key), Object::Hash { .. }) => Location::Entry(owner, key.clone()),
                (Segment::Property(name), Object::Entity(entity)) if entity.alive => {
                    Location::Property(owner, *self.image.properties_by_name.get(&(entity.script, *name))?)
                }
                _ => return None,
            });
        }
        place
    }

    /// Makes a change that may lead a watch to another place.
    pub fn rebinding<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.ends();
        self.stamp(Variable::Names);
        let result = change(self);
        self.note_rebinding(before);
        result
    }

    /// None unless some watch has a path.
    #[inline]
    pub(super) fn ends(&self) -> Option<Ends> {
        self.observer.has_paths.then(|| {
            let places = self.observer.watched.iter().map(|watch| self.follow(watch, |_| {}));
            places.map(|place| (place.clone(), place.and_then(|place| self.peek(&place)))).collect()
        })
    }

    #[inline]
    pub(super) fn note_rebinding(&mut self, before: Option<Ends>) {
        before.into_iter().for_each(|before| self.note_new_ends(before));
    }

    fn note_new_ends(&mut self, before: Ends) {
        let pairs = before.into_iter().zip(self.ends().unwrap_or_default());
        for (watch, ((_, old), (_, new))) in
            pairs.enumerate().filter(|(_, (was, is))| was.0 != is.0 && was.1.or(is.1).is_some())
        {
            let [old, new] = [old, new].map(|value| value.unwrap_or(Value::NULL));
            let location = self.observer.watched[watch].location.clone();
            self.note(Write { watch, location, old, new, rebinds: true });
        }
    }

    pub(super) fn note_write(&mut self, written: Location, old: Value, new: Value) {
        for watch in 0..self.observer.watched.len() {
            let own = &self.observer.watched[watch];
            let is_ignored = self.transaction.is_none() && own.ignored.binary_search(&self.state.pc).is_ok();
            let Some(watched) = self.follow(own, |_| {}).filter(|_| !is_ignored) else { continue };
            let is_inside = || {
                let held = self.peek(&watched).and_then(Value::handle);
                written.owner().is_some_and(|owner| held == Some(owner.handle))
            };
            let location = match (&watched, &written) {
                (Location::Entry(a, known), Location::Entry(b, key))
                    if a == b && self.table(Value::hash(a.handle)).is_some_and(|table| table.same_key(known, key)) =>
                {
                    &own.location
                }
                (Location::Global(whole), Location::Global(global)) if self.image.is_within(*global, *whole) => {
                    &written
                }
                _ if watched == written => &own.location,
                _ if is_inside() => &written,
                _ => continue,
            };
            self.note(Write { watch, location: location.clone(), old, new, rebinds: false });
        }
    }

    /// A write past an array's end also fills the elements between. Only a watch on one of those is told.
    pub(super) fn note_filling(&mut self, array: Value, filled: std::ops::Range<usize>, new: Value) {
        for watch in 0..self.observer.watched.len() {
            let own = &self.observer.watched[watch];
            if let Some(Location::Element(owner, index)) = self.follow(own, |_| {})
                && owner == self.identity(array)
                && filled.contains(&(index as usize))
            {
                self.note(Write { watch, location: own.location.clone(), old: Value::NULL, new, rebinds: false });
            }
        }
    }

    fn note(&mut self, write: Write) {
        self.observer.writes.push(write);
        self.must_pause = true;
    }
}
