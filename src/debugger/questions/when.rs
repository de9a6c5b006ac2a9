//! Each time at which an expression became true.
//!
//! The expression can only change when a place that it last read does, so those places are watched. A store that runs
//! often is taken off the watch and runs at full speed, followed by a trap whose condition is the expression.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::whynot::is_script;
use super::writes::Edit;
use crate::compile::SnippetKind;
use crate::debugger::Progress;
use crate::debugger::cursor::{Interruptible, Pause, ReplayCursor};
use crate::host::{Compiled, Game};
use crate::source::Result;
use crate::vm::{Access, Awaited, CallId, Kind, Location, Pc, RoutineId, Time, Trap, UnitId, Watch};

/// After this many pauses, a store gets a filter. Arming anew costs as much as a few pauses do.
const HOT: usize = if cfg!(test) { 2 } else { 64 };
/// An expression that goes through an array keeps reading other places.
const MOST_WATCHES: usize = 64;

pub struct Onset {
    pub time: Time,
    pub by: Agent,
}

pub enum Agent {
    /// It was true from the start of the run, or of the call whose locals it names.
    Start,
    Script(Pc),
    Edit(Edit),
    /// A frame of the game began.
    Tick,
    /// It became true by this time, through something that cannot be watched.
    Unknown,
}

pub struct Condition<'a> {
    text: &'a str,
    code: Compiled,
    /// The call whose locals it names, if any.
    call: Option<CallId>,
    /// The variables that it names. Locals come with their names, since their slots may serve other locals too.
    variables: Vec<(Location, Option<String>)>,
    /// It reads nothing but those variables.
    is_plain: bool,
    holds: bool,
    watches: Vec<Watch>,
    /// It may change with no write, at any call or death of an entity.
    is_volatile: bool,
    /// How often each store has stopped the run.
    stops: FxHashMap<Pc, usize>,
    /// The instructions after hot stores, each with the expression as it is compiled there, if it can be.
    filters: BTreeMap<Pc, Option<UnitId>>,
    /// See [`Condition::filter_all_parts`].
    has_all_filters: bool,
    /// The instructions after calls, found once the expression is volatile.
    after_calls: Vec<Pc>,
}

impl<'a> Condition<'a> {
    /// The cursor must not have moved yet. Fails if the expression cannot be evaluated now.
    pub fn new(cursor: &mut ReplayCursor, text: &'a str, frame: usize) -> Result<Self> {
        let (pc, call) = (cursor.vm().frame_pc(frame), cursor.vm().frames()[frame].id());
        let code = cursor.game.compile_at(text, pc, true)?;
        let (holds, reads) = evaluate(cursor, code, call);
        let (vm, own) = (cursor.vm(), routine_of(cursor.game, code.unit));
        let instructions = vm.image().routine(own).code.clone();
        let is_local = |read: &Access| read.location.call() == Some(call);
        let uses_frame = instructions.clone().any(|pc| vm.image().uses_frame(pc)) || reads.iter().any(is_local);
        let named = |place: Location| {
            let name = matches!(place, Location::Slot { .. }).then(|| cursor.game.location_name(&place, pc, &[]));
            (place, name.flatten())
        };
        Ok(Self {
            call: uses_frame.then_some(call),
            variables: vm.variables_in(own, frame).into_iter().map(named).collect(),
            is_plain: !instructions.into_iter().any(|pc| vm.image().is_indirect(pc)),
            holds: holds?,
            text,
            code,
            watches: Vec::new(),
            is_volatile: false,
            stops: FxHashMap::default(),
            filters: BTreeMap::new(),
            has_all_filters: false,
            after_calls: Vec::new(),
        })
    }

    /// The latest onsets, and whether there are earlier ones. Also gives when the call began whose locals it names.
    pub fn onsets(mut self, cursor: &mut ReplayCursor, most: usize) -> Interruptible<(Vec<Onset>, bool, Option<Time>)> {
        let born = self.call.map(|call| call.born).filter(|&born| born > cursor.origin());
        let floor = born.unwrap_or(cursor.origin());
        let (onsets, has_more) = cursor.latest(floor..cursor.now, most, |cursor, window, limit| {
            let mut onsets = Vec::new();
            if window.start == floor {
                cursor.seek_before_edits(floor)?
            } else {
                cursor.seek(window.start)?
            }
            self.update(cursor);
            onsets.extend((self.holds && window.start == floor).then_some(Onset { time: floor, by: Agent::Start }));
            self.scan(cursor, window, limit, &mut onsets).map(|()| onsets)
        })?;
        Ok((onsets, has_more, born))
    }

    fn scan(
        &mut self,
        cursor: &mut ReplayCursor,
        window: Range<Time>,
        limit: usize,
        onsets: &mut Vec<Onset>,
    ) -> Interruptible<()> {
        let (start, end) = (window.start, window.end);
        let mut tick = cursor.vm().tick();
        cursor.scan(window, self.armed(), |cursor, pause| {
            let is_new_tick = std::mem::replace(&mut tick, cursor.vm().tick()) != tick && !self.is_plain;
            cursor.game.pause_for((!self.is_plain).then_some(Awaited::Tick(tick + 1)));
            let (last_pause, pc) = (cursor.last_pause(), cursor.vm().pc());
            let onset = match pause {
                _ if is_new_tick => Onset { time: cursor.time(), by: Agent::Tick },
                Pause::AfterEdits
                    if let Some(last) = cursor
                        .inputs()
                        .0
                        .last()
                        .filter(|last| last.input.is_instant() && last.time == cursor.time()) =>
                {
                    let input = last_pause.edits.last().map_or(cursor.inputs().0.len() - 1, |(input, _)| *input);
                    Onset { time: last.time, by: Agent::Edit(Edit::of(cursor, input)) }
                }
                Pause::AfterEdits if cursor.time() == end && end > start => Onset { time: end, by: Agent::Unknown },
                Pause::AfterEdits => return true,
                Pause::BeforeEdits if !last_pause.writes.is_empty() => {
                    Onset { time: cursor.time() - 1, by: Agent::Script(last_pause.pc) }
                }
                Pause::BeforeEdits if self.is_trapped(pc) => {
                    Onset { time: cursor.time() - 1, by: Agent::Script(pc - 1) }
                }
                Pause::BeforeEdits => return true,
            };
            let is_hot = pause == Pause::BeforeEdits && self.note_stop(cursor);
            let held = self.holds;
            if self.update(cursor) || is_hot || (held != self.holds && !self.filters.is_empty()) {
                let (traps, watches) = self.armed();
                cursor.game.arm(traps, watches);
            }
            onsets.extend((self.holds && !held).then_some(onset));
            onsets.len() <= limit
        })
    }

    fn is_trapped(&self, pc: Pc) -> bool {
        self.filters.contains_key(&pc) || self.is_volatile && self.after_calls.binary_search(&pc).is_ok()
    }

    fn armed(&self) -> (Vec<Trap>, Vec<Watch>) {
        let filters =
            self.filters.iter().map(|(&pc, unit)| Trap { pc, condition: unit.map(|unit| (unit, !self.holds)) });
        let calls = self.after_calls.iter().filter(|_| self.is_volatile).map(|&pc| Trap::at(pc));
        let ignored: Vec<_> = self.filters.keys().map(|pc| pc - 1).collect();
        let watches = self.watches.iter().map(|watch| watch.clone().ignoring(ignored.clone()));
        (filters.chain(calls).collect(), watches.collect())
    }

    /// Evaluates the expression, and says whether other things must now be armed. An evaluation that fails counts as
    /// false.
    fn update(&mut self, cursor: &mut ReplayCursor) -> bool {
        let (holds, reads) = evaluate(cursor, self.code, self.call.unwrap_or(cursor.vm().call()));
        let is_in_view = |(place, name): &(Location, Option<String>)| {
            name.is_none() || cursor.game.location_name(place, cursor.vm().pc(), &[]) == *name
        };
        self.holds = holds.unwrap_or(false) && self.variables.iter().all(is_in_view);
        if self.has_all_filters {
            return false;
        }
        let has_part = reads.iter().any(|read| read.location.owner().is_some());
        let is_volatile = !self.is_plain && (self.code.kind == SnippetKind::Effect || !has_part)
            || reads.iter().any(|read| matches!(read.value.kind(), Kind::Entity(_)));
        let has_changed = std::mem::replace(&mut self.is_volatile, is_volatile) != is_volatile;
        if is_volatile && self.after_calls.is_empty() {
            let image = cursor.vm().image();
            self.after_calls = (1..image.len()).filter(|&pc| image.has_unwatchable_effects(pc - 1)).collect();
        }
        if self.is_plain && !self.watches.is_empty() {
            return has_changed;
        }

        let mut needed: Vec<Watch> = self.variables.iter().map(|(place, _)| place.clone().into()).collect();
        needed.extend(
            reads
                .iter()
                .enumerate()
                .map(|(at, read)| cursor.game.watch(read.location.clone(), &reads[..at], self.text)),
        );
        if needed.iter().all(|watch| self.watches.contains(watch)) {
            return has_changed;
        } else if self.watches.len() > MOST_WATCHES {
            self.watches.clear();
        }
        for watch in needed {
            if !self.watches.contains(&watch) {
                self.watches.push(watch);
            }
        }
        true
    }

    /// Says whether the store that has just stopped the run has become hot, and has been given a filter.
    fn note_stop(&mut self, cursor: &mut ReplayCursor) -> bool {
        let (store, next) = (cursor.last_pause().pc, cursor.vm().pc());
        let Some(write) = cursor.last_pause().writes.first().filter(|_| next == store + 1) else { return false };
        let stops = self.stops.entry(store).or_default();
        *stops += 1;
        // A filter runs in the frame of the store, so that must be the frame whose locals are meant.
        let is_in_frame = self.call.is_none() || self.is_plain && matches!(write.location, Location::Slot { .. });
        let Some(unit) = (*stops == HOT && is_in_frame).then(|| self.filter_at(cursor, next)).flatten() else {
            return false;
        };
        if (!self.is_plain || self.is_volatile) && !self.has_all_filters {
            self.filter_all_parts(cursor);
        }
        self.filters.entry(next).or_insert(Some(unit));
        true
    }

    /// A filtered store may redirect the expression to other elements or properties without a pause. So those are no
    /// longer watched, and every instruction that could change one gets a filter too.
    fn filter_all_parts(&mut self, cursor: &mut ReplayCursor) {
        let image = cursor.vm().image();
        let changes = |&pc: &Pc| image.stores_part(pc) || image.has_unwatchable_effects(pc);
        let stores: Vec<_> = (0..image.len() - 1).filter(changes).filter(|&pc| is_script(cursor, pc)).collect();
        for next in stores.into_iter().map(|store| store + 1) {
            let unit = self.call.is_none().then(|| self.filter_at(cursor, next)).flatten();
            self.filters.insert(next, unit);
        }
        self.watches = self.variables.iter().map(|(place, _)| place.clone().into()).collect();
        (self.is_volatile, self.has_all_filters) = (false, true);
    }

    /// The expression as it is compiled for an instruction, if it means the same there and can run in place.
    fn filter_at(&self, cursor: &mut ReplayCursor, pc: Pc) -> Option<UnitId> {
        let unit = cursor.game.compile_at(self.text, pc, true).ok()?.unit;
        let named = cursor.vm().variables_in(routine_of(cursor.game, unit), cursor.vm().depth() - 1);
        let means_the_same = named.iter().eq(self.variables.iter().map(|(place, _)| place));
        (means_the_same && cursor.vm().filter_entry(unit, pc).is_some()).then_some(unit)
    }
}

fn routine_of(game: &Game, unit: UnitId) -> RoutineId {
    game.vm().image().units[unit as usize].routines.first().copied().unwrap_or(0)
}

/// The expression's truth, and its reads of places that outlast the evaluation.
fn evaluate(cursor: &mut ReplayCursor, code: Compiled, call: CallId) -> (Result<bool>, Vec<Access>) {
    cursor.game.trace_accesses();
    let holds =
        cursor.game.evaluate_in(code, call, &mut || cursor.listener.poll(Progress::Evaluating), |game, value| {
            game.vm().truth(value)
        });
    let mut reads = cursor.game.take_accesses();
    let is_lasting = |place: &Location| match *place {
        Location::Slot { call, .. } => cursor.vm().find_call(call).is_some(),
        _ => place.owner().is_none_or(|owner| owner.born < cursor.time()),
    };
    reads.retain(|read| !read.is_write && is_lasting(&read.location));
    (holds, reads)
}
