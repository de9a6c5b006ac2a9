//! Why a place has not run: the latest moment at which the run turned away from it.

use std::ops::Range;

use indexmap::IndexSet;

use super::control::{Approach, body_of};
use super::decisions::{Decision, Outcome};
use super::readings::Reading;
use super::writes::{self, Source, Written};
use crate::bytecode::{Opcode, Role, RoutineKind};
use crate::debugger::cursor::{Interruptible, ReplayCursor};
use crate::vm::{Location, Pc, RoutineId, Status, Time, Vm};

/// How many calls or jumps away from the place to look for where the run came nearest.
const FARTHEST: usize = 6;
/// How many routines are examined at each of those distances.
const WIDEST: usize = 32;
/// How many variables of a test, and how many stores to each, are explained.
const MOST_EXPLAINED: usize = 3;

pub struct WhyNot {
    pub site: Pc,
    /// When it last did run, or was offered.
    pub ran: Option<Time>,
    /// The call or the jump that leads to the place, if `fate` describes that and not the place itself.
    pub through: Option<Pc>,
    pub fate: Fate,
    /// One for each variable that decided the test.
    pub grounds: Vec<Ground>,
}

pub enum Fate {
    /// The place ran at this time, and the run has not turned away from it since.
    Ran(Time),
    Turned(Box<Decision>),
    /// The run is on its way there.
    Ahead,
    /// The run was on its way up to this statement, and never came back from it. With the name of that thread's entity,
    /// if it has died.
    Cut(Time, Pc, Option<String>),
    /// No way through its routine leads there.
    Unreachable,
    /// Its routine has never run, nor has any near it. These calls and jumps lead there.
    Far(Vec<Pc>),
}

pub struct Ground {
    pub reading: Reading,
    pub source: Source,
    /// A write since, which gave it the value that it has now.
    pub change: Option<Written>,
    /// Some statements that would write the variable but have never run. Each comes with the later changes to the
    /// variables that kept it from running.
    pub stores: Vec<(WhyNot, Vec<Written>)>,
    /// How many statements write it, if all are known.
    pub store_count: Option<usize>,
}

pub struct WhyNotSearch<'a, 'b> {
    cursor: &'a mut ReplayCursor<'b>,
    /// Where each call under way stands at present, in any thread.
    live: IndexSet<Pc>,
}

impl<'a, 'b> WhyNotSearch<'a, 'b> {
    /// The cursor must not have moved yet.
    pub fn new(cursor: &'a mut ReplayCursor<'b>) -> Self {
        cursor.record_coverage();
        let vm = cursor.vm();
        let shown = (0..vm.depth()).filter(|_| !vm.has_ended()).map(|frame| vm.routine_pc(frame));
        let idlers =
            vm.threads().filter(|thread| thread.status != Status::Running || thread.id != vm.shown_thread().id);
        let others = idlers.flat_map(|thread| (0..thread.frames.len()).map(move |frame| thread.frame_pc(frame)));
        let live = shown.chain(others).collect::<IndexSet<_>>();
        Self { cursor, live }
    }

    pub fn why_not(&mut self, sites: Vec<Pc>) -> Interruptible<WhyNot> {
        let mut found = self.nearest(sites)?;
        if let Fate::Turned(decision) = &found.fate {
            let readings: Vec<_> = decision.grounds().into_iter().take(MOST_EXPLAINED).collect();
            for (source, reading) in writes::sources(self.cursor, &readings, decision.time)?.into_iter().zip(readings) {
                found.grounds.push(self.ground(reading, source, decision)?);
            }
        }
        Ok(found)
    }

    fn whole(&self) -> Range<Time> {
        self.cursor.origin()..self.cursor.now
    }

    fn nearest(&mut self, sites: Vec<Pc>) -> Interruptible<WhyNot> {
        let (site, mut approaches) = (sites[0], self.approaches(&sites));
        let mut found = WhyNot { site, ran: None, through: None, fate: Fate::Unreachable, grounds: Vec::new() };
        let (mut within, mut seen) = (self.whole(), Vec::new());
        if approaches.is_empty() {
            found.fate = Fate::Far(Vec::new());
        }
        for distance in 0..FARTHEST {
            match (self.fate(&approaches, within.clone())?, distance) {
                (Some((_, Fate::Ran(time))), 0) => {
                    (found.fate, found.ran, within.start) = (Fate::Ran(time), Some(time), time);
                }
                // What has run once may have been passed over since, by its caller.
                (Some((lead, fate)), _)
                    if found.ran.is_none() || matches!(&fate, Fate::Turned(it) if Some(it.time) > found.ran) =>
                {
                    (found.fate, found.through) = (fate, (distance > 0).then_some(lead));
                    break;
                }
                _ if found.ran.is_some() => break,
                _ if distance == 0 && !approaches.iter().any(|it| it.can_follow(it.code.start)) => break,
                _ => {}
            }
            seen.extend(approaches.iter().map(|approach| approach.routine));
            let leads = self.leads(&approaches, &seen);
            approaches = self.approaches(&leads);
            // A member of a group is entered by way of the group's own node.
            let is_group =
                |leads: &[Pc]| leads.len() == 1 && !self.cursor.code().is_written(self.cursor.game, leads[0]);
            match &found.fate {
                Fate::Far(known) if is_group(known) => (found.through, found.fate) = (Some(known[0]), Fate::Far(leads)),
                _ if distance == 0 && found.ran.is_none() => found.fate = Fate::Far(leads),
                _ => {}
            }
        }
        if found.ran.is_none() && found.through.is_none() && !matches!(found.fate, Fate::Far(_)) {
            found.ran = self.cursor.last_visit(&sites, self.whole(), |_| true)?.map(|(time, _)| time);
        }
        Ok(found)
    }

    /// One approach for each routine that holds some of the sites.
    fn approaches(&self, sites: &[Pc]) -> Vec<Approach> {
        let image = self.cursor.vm().image();
        let routines = sites.chunk_by(|&a, &b| image.routine_at(a) == image.routine_at(b));
        routines.take(WIDEST).filter_map(|sites| Approach::to(self.cursor, sites.into())).collect()
    }

    /// The calls of these routines, and the jumps to them, from any routine that has not been `seen`. For a routine
    /// with none, the instructions that have its name as a string.
    fn leads(&self, approaches: &[Approach], seen: &[RoutineId]) -> Vec<Pc> {
        let (vm, language) = (self.cursor.vm(), self.cursor.game.language());
        let is_new =
            |pc: &Pc| is_script(self.cursor, *pc) && vm.image().routine_at(*pc).is_some_and(|it| !seen.contains(&it));
        let mut leads = Vec::new();
        for &Approach { routine, .. } in approaches {
            let is_its_name = |name: &str| language.function_matches(&vm.image().routine(routine).name, name);
            let direct: Vec<_> =
                (0..vm.image().len()).filter(|&pc| vm.image().leads_to(pc, routine, is_its_name)).collect();
            let is_passed_on = |pc| {
                let is_compared = vm.image().opcode(pc).is_test() || vm.image().opcode(pc) == Opcode::Compare;
                !is_compared && self.cursor.code().is_written(self.cursor.game, pc)
            };
            let naming = (0..vm.image().len())
                .filter(|&pc| direct.is_empty() && vm.texts_in(pc).any(is_its_name) && is_passed_on(pc));
            leads.extend(direct.iter().copied().chain(naming).filter(is_new));
        }
        leads.sort_unstable();
        leads.dedup();
        leads
    }

    /// The fate of the latest run of one of these routines, with the site that it was heading for. None if none has
    /// run.
    fn fate(&mut self, approaches: &[Approach], within: Range<Time>) -> Interruptible<Option<(Pc, Fate)>> {
        let own = approaches.iter().flat_map(|it| it.sites.iter().chain(&it.tests).chain([&it.code.start]));
        let mut pcs: Vec<_> = own.copied().collect();
        pcs.sort_unstable();
        let holding = |pc| approaches.iter().find(|approach| approach.code.contains(&pc));
        // A loop may start where its function does.
        let counts = |vm: &Vm| {
            let is_listed = |it: &Approach| it.sites.contains(&vm.pc()) || it.tests.binary_search(&vm.pc()).is_ok();
            holding(vm.pc()).is_some_and(|approach| is_listed(approach) || is_entering(vm, approach.routine))
        };
        let latest = match self.cursor.last_visit(&pcs, within.clone(), counts)? {
            None if within.start == self.cursor.origin() => {
                self.cursor.seek(within.start)?;
                let vm = self.cursor.vm();
                let running = (0..vm.depth()).rev().map(|frame| vm.routine_pc(frame)).chain(self.live.iter().copied());
                { running }.find_map(holding).map(|approach| (None, approach))
            }
            latest => latest.and_then(|(time, pc)| Some((Some((time, pc)), holding(pc)?))),
        };
        let Some((event, approach)) = latest else { return Ok(None) };
        let (fate, image) = (self.fate_after(approach, event, within)?, self.cursor.vm().image());
        let from = event.map_or(0, |(_, pc)| if image.opcode(pc).offers() { body_of(image, pc) } else { pc });
        let next = approach.sites.iter().find(|&&site| site >= from).unwrap_or(&approach.sites[0]);
        Ok(Some((*next, fate)))
    }

    fn fate_after(
        &mut self,
        approach: &Approach,
        event: Option<(Time, Pc)>,
        within: Range<Time>,
    ) -> Interruptible<Fate> {
        let now = self.cursor.now;
        if let Some((time, pc)) = event {
            let is_site = approach.sites.contains(&pc);
            if is_site && !self.cursor.vm().image().opcode(pc).offers() {
                return Ok(Fate::Ran(time));
            } else if is_site || approach.tests.contains(&pc) {
                let decision = Decision::at(self.cursor, approach, (time, pc), now)?;
                match decision.outcome {
                    Outcome::Chosen { time, .. } if is_site && decision.leads_on => return Ok(Fate::Ran(time)),
                    _ if !decision.leads_on => return Ok(Fate::Turned(decision.into())),
                    _ => {}
                }
            }
        }
        if self.live.iter().any(|&pc| approach.is_ahead_of(pc)) {
            return Ok(Fate::Ahead);
        }
        let since = event.map_or(within.start, |(time, _)| time)..now;
        if let Some(test) = self.cursor.last_visit(&approach.loop_tests, since.clone(), |_| true)? {
            let decision = Decision::at(self.cursor, approach, test, now)?;
            if !decision.leads_on {
                return Ok(Fate::Turned(decision.into()));
            }
        }
        if self.live.iter().any(|&pc| approach.can_follow(pc)) {
            return Ok(Fate::Ahead);
        }
        let on_the_way =
            approach.code.clone().filter(|&pc| approach.can_follow(pc) && self.cursor.code().is_statement(pc));
        Ok(match self.cursor.last_visit(&on_the_way.collect::<Vec<_>>(), since.clone(), |_| true)? {
            Some((time, pc)) => Fate::Cut(time, pc, self.dead_since(time)?),
            None if approach.can_follow(approach.code.start) => {
                Fate::Cut(since.start, event.map_or(approach.code.start, |(_, pc)| pc), None)
            }
            None => Fate::Unreachable,
        })
    }

    /// The entity whose thread ran at a time, if it is dead now.
    fn dead_since(&mut self, time: Time) -> Interruptible<Option<String>> {
        if !self.cursor.vm().image().idles {
            return Ok(None);
        }
        self.cursor.seek(time)?;
        let (vm, thread) = (self.cursor.vm(), self.cursor.vm().running_thread());
        let owner = thread.guest().unwrap_or(thread.owner);
        let (identity, name) =
            (vm.identity(owner), owner.handle().map(|_| vm.semantics().quote(vm.entity_name(owner))));
        self.cursor.seek(self.cursor.now)?;
        let vm = self.cursor.vm();
        Ok(name.filter(|_| vm.identified(identity).and_then(|entity| vm.living(entity)).is_none()))
    }

    fn ground(&mut self, reading: Reading, source: Source, decision: &Decision) -> Interruptible<Ground> {
        let change = writes::change_since(self.cursor, &reading, decision.time)?;
        let (image, mut stores) = (self.cursor.vm().image(), Vec::new());
        let global = match reading.location {
            Location::Global(global) if change.is_none() => Some(global),
            _ => None,
        };
        let storing = (0..image.len()).filter(|&pc| global.is_some() && image.stored_global(pc) == global);
        let storing: Vec<_> = storing.filter(|&pc| is_script(self.cursor, pc)).collect();
        // Code that is yet to be loaded, and the game's own tables, may be written from anywhere.
        let is_known = |&global: &u32| image.globals[global as usize].role != Role::Entry;
        let store_count =
            global.filter(is_known).filter(|_| !self.cursor.game.language().loads_code()).map(|_| storing.len());
        // A node counts a visit at each of its ways out, and one of those says as much as all.
        let most = match (global.map(|global| image.globals[global as usize].role), &source) {
            (Some(Role::Counter), Source::Written(_)) => 0,
            (Some(Role::Counter), _) => 1,
            _ => MOST_EXPLAINED,
        };
        for &store in storing.iter().take(WIDEST) {
            if stores.len() == most || self.cursor.last_visit(&[store], self.whole(), |_| true)?.is_some() {
                continue;
            }
            let (found, mut changes) = (self.nearest(vec![store])?, Vec::new());
            match &found.fate {
                Fate::Unreachable => continue,
                // The store is guarded by the very test that is being explained.
                Fate::Turned(own) if (own.time, own.pc) == (decision.time, decision.pc) => continue,
                Fate::Turned(own) => {
                    for read in own.grounds().iter().take(MOST_EXPLAINED) {
                        changes.extend(writes::change_since(self.cursor, read, own.time)?);
                    }
                }
                _ => {}
            }
            stores.push((found, changes));
        }
        Ok(Ground { reading, source, change, stores, store_count })
    }
}

/// Whether the next instruction is the first of a run of its routine.
pub fn is_entering(vm: &Vm, routine: RoutineId) -> bool {
    let routine = vm.image().routine(routine);
    let is_new = vm.frames().last().is_some_and(|frame| frame.born == vm.time());
    vm.pc() == routine.code.start && (is_new || routine.kind == RoutineKind::Node)
}

/// Whether code is of the program, and not what was typed.
pub fn is_script(cursor: &ReplayCursor, pc: Pc) -> bool {
    let unit = cursor.vm().image().unit_at(pc) as usize;
    unit < cursor.game.setup.program.units.len()
        || cursor.game.place_near(pc).is_some_and(|place| !place.file.starts_with('('))
}
