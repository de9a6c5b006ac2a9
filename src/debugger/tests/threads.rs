//! Threads, held against two oracles: a plain model of their order, and a record of stepping through every instruction.

use std::rc::Rc;

use proptest::prelude::*;

use super::programs::threaded_program;
use super::{Transcript, debug, is_over, select_a_thread};
use crate::debugger::{Debugger, Hit, HitKind, Motion, Reason, Silence, Spec, Trigger};
use crate::project::{Project, Recipe};
use crate::source::SourceFile;
use crate::vm::{CallId, Frame, Settings, ThreadId, Tick, Time};

/// One time of a run.
struct Moment {
    time: Time,
    tick: Tick,
    thread: ThreadId,
    is_statement: bool,
    /// Of the running thread, and of all.
    stack: Vec<CallId>,
    alive: Vec<CallId>,
}

fn record(debugger: &mut Debugger, mut each: impl FnMut(&Debugger)) -> Vec<Moment> {
    let mut moments = Vec::new();
    while !is_over(debugger) {
        let vm = debugger.game.vm();
        moments.push(Moment {
            time: vm.time(),
            tick: vm.tick(),
            thread: vm.running_thread().id,
            is_statement: debugger.code.is_statement(vm.pc()),
            stack: vm.frames().iter().map(Frame::id).collect(),
            alive: vm.threads().flat_map(|thread| thread.frames.iter().map(Frame::id)).collect(),
        });
        each(debugger);
        debugger.forward(Motion::Instruction, &mut Silence);
    }
    moments
}

/// The next statement, where a call that is passed over, or that idles, is first waited for.
fn stepped_to(moments: &[Moment], mut at: usize, mut call: CallId, over: bool) -> Option<Time> {
    let waits =
        |at: usize, call| moments.get(at).is_some_and(|it| it.alive.contains(&call) && it.stack.last() != Some(&call));
    loop {
        if !waits(at, call) {
            call = *moments[at].stack.last()?;
            at += 1;
        }
        if over || !moments.get(at)?.stack.contains(&call) {
            at = (at..).find(|&at| !waits(at, call))?;
        }
        if moments.get(at)?.is_statement {
            return Some(moments[at].time);
        }
        call = *moments[at].stack.last()?;
    }
}

/// The latest statement of a thread with this stack, and before its birth, of the one that made it.
fn stepped_back_to(moments: &[Moment], at: usize, mut stack: Vec<CallId>, over: bool) -> Time {
    for moment in moments[..at].iter().rev() {
        if moment.time < stack[0].born {
            stack.clone_from(&moment.stack);
        }
        let lasting = stack.iter().rfind(|call| call.born <= moment.time);
        if moment.is_statement && if over { moment.stack.last() == lasting } else { moment.stack.contains(&stack[0]) } {
            return moment.time;
        }
    }
    moments[0].time
}

/// Each ant has its pauses, and kills the ant with some number when they are over.
fn model(ants: &[(Vec<u32>, usize)]) -> Vec<String> {
    let mut waiting: Vec<_> = ants.iter().map(|(pauses, _)| Some((pauses[0].max(1), 1))).collect();
    let mut lines = Vec::new();
    while let Some((tick, ant)) = waiting.iter().enumerate().filter_map(|(ant, it)| Some(((*it)?.0, ant))).min() {
        let ((pauses, victim), (_, taken)) = (&ants[ant], waiting[ant].unwrap());
        lines.push(format!("{tick} {ant}"));
        waiting[ant] = pauses.get(taken).map(|pause| (tick + pause.max(&1), taken + 1));
        if taken == pauses.len() {
            waiting[victim % ants.len()] = None;
        }
    }
    lines
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..crate::seeded::config() })]

    #[test]
    fn threads_run_in_the_order_of_the_model(
        ants in prop::collection::vec((prop::collection::vec(0..6_u32, 1..5), 0..60_usize), 1..60),
        frames in 1..9_u32,
    ) {
        let spawns = ants.iter().zip(0..).map(|((pauses, victim), number)| {
            format!("next = {pauses:?}; victim = {}; spawn(ant, \"{number}\"); spawn(fly)\n", victim % ants.len())
        });
        // The flies die as they idle, so that the list is pruned on the way.
        let text = format!(
            "global array int next\nglobal int victim\nscript fly {{ main {{ die(); idle(1000) }} }}\n\
             script ant {{ main {{ str name = victim\nforeach (int pause in next) {{ idle(pause); print(ticks() + \" \" + self()) }}\n\
             with (name) {{ die() }} }} }}\nmain {{\n{}}}",
            spawns.collect::<String>()
        );
        let recipe = Recipe { settings: Settings { frames: Some(frames), ..Settings::default() }, ..Recipe::default() };
        let mut debugger = Debugger::new(Project::from_sources(recipe, vec![Rc::new(SourceFile::new("a.gcs", &text))]).unwrap()).unwrap();
        let mut transcript = Transcript::default();
        while debugger.stop().reason != Reason::Ended {
            debugger.forward(Motion::Continue, &mut transcript);
            prop_assert!(matches!(debugger.stop().reason, Reason::Ended) || debugger.stop().reason == Reason::FrameLimit(debugger.game.vm().tick() + 1));
        }
        prop_assert_eq!(transcript.0.iter().map(|entry| entry.text()).collect::<Vec<_>>(), model(&ants));
    }

    #[test]
    fn steps_stay_with_their_thread(program in threaded_program(), picks in prop::collection::vec((0..10_000_usize, 0..9_usize), 12)) {
        let mut debugger = debug(&program);
        let (moments, end) = (record(&mut debugger, |_| {}), debugger.time());
        for (at, thread) in picks.into_iter().map(|(at, thread)| (at % moments.len(), thread)) {
            for (motion, is_back) in [Motion::Step, Motion::Next, Motion::Finish].into_iter().flat_map(|it| [(it, false), (it, true)]) {
                debugger.goto(moments[at].time, &mut Silence);
                select_a_thread(&mut debugger, thread);
                let stack: Vec<_> = debugger.game.vm().frames().iter().map(Frame::id).collect();
                let (call, over) = (stack[stack.len() - 1], motion == Motion::Next);
                let expected = match (motion, is_back, &stack[..]) {
                    (Motion::Finish, true, _) => call.born.saturating_sub(1),
                    (Motion::Finish, false, &[.., caller, _]) => {
                        let later = moments[at + 1..].iter().find(|it| it.stack.last() == Some(&caller) || !it.alive.contains(&caller));
                        let Some(back) = later.filter(|it| it.alive.contains(&caller)) else { continue };
                        back.time
                    }
                    (Motion::Finish, ..) => continue,
                    (_, true, _) => stepped_back_to(&moments, at, stack, over),
                    (_, false, _) => stepped_to(&moments, at, call, over).unwrap_or(end),
                };
                if is_back { debugger.backward(motion, &mut Silence) } else { debugger.forward(motion, &mut Silence) }
                prop_assert_eq!(debugger.time(), expected, "{:?} {} from {}", motion, is_back, moments[at].time);
            }
        }
    }

    #[test]
    fn turns_and_frames_are_those_of_stepping(program in threaded_program(), tick in 0..9_u32) {
        let mut debugger = debug(&program);
        let moments = record(&mut debugger, |_| {});
        let turns = debugger.turns(moments.iter().map(|it| it.time).step_by(3).collect(), &mut Silence).unwrap();
        for moment in moments.iter().step_by(3) {
            prop_assert_eq!((turns[&moment.time].tick, turns[&moment.time].thread.as_ref().unwrap().id), (moment.tick, moment.thread));
        }
        let Some(first) = moments.iter().find(|it| it.tick >= tick) else { return Ok(()) };
        for _ in 0..2 {
            debugger.goto_tick(tick, &mut Silence);
            prop_assert_eq!(debugger.time(), first.time);
            debugger.goto(0, &mut Silence);
        }
    }

    #[test]
    fn a_local_is_one_place_in_any_thread(program in threaded_program(), name in prop::sample::select(&["n", "mine[1]"][..])) {
        let (mut stepped, mut watched) = (debug(&program), debug(&program));
        while watched.evaluate("mine[1]", 9, &mut Silence).is_err() {
            watched.forward(Motion::Instruction, &mut Silence);
        }
        let (place, since) = (watched.locate(name).unwrap().0.location, watched.time());
        let holder = watched.game.vm().call();
        watched.add_breakpoint(Spec::new(Trigger::Watch(name.into()))).unwrap();
        stepped.goto(since, &mut Silence);
        let (mut changes, mut last) = (Vec::new(), stepped.game.vm().peek(&place));
        record(&mut stepped, |debugger| {
            let now = debugger.game.vm().peek(&place).filter(|_| debugger.game.vm().find_call(holder).is_some());
            changes.extend(now.filter(|_| std::mem::replace(&mut last, now) != now).map(|_| debugger.time()));
        });
        let mut seen = Vec::new();
        while !is_over(&watched) {
            watched.forward(Motion::Continue, &mut Silence);
            let is_change = |hit: &Hit| matches!(&hit.kind, HitKind::Write(change) if change.old != change.new);
            let is_there = watched.game.vm().find_call(holder).is_some();
            seen.extend((is_there && watched.stop().hits.iter().any(is_change)).then(|| watched.time()));
        }
        prop_assert_eq!(seen, changes);
    }
}
