//! The answers to questions, held against two oracles: a model of small programs, and stepping through any program.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::model::{Model, Parts, SPELLINGS, VARIABLES, statements};
use super::programs::{Generated, any_program, program_with_parts};
use super::{debug, is_over, state};
use crate::debugger::{Agent, Debugger, Decision, Fate, Hop, Link, Listener, Motion, Progress, Silence};
use crate::vm::{Pc, Time};

/// One question, of any kind.
pub fn ask(debugger: &mut Debugger, place: &str, which: usize, listener: &mut dyn Listener) {
    let (line, test) = (debugger.target(&(which / 9 % 30).to_string()).unwrap(), format!("{place} == {place}"));
    let _ = match which % 9 {
        0 => debugger.why(place, listener).map(drop),
        1 => debugger.why_compound(&test, listener).map(drop),
        2 => debugger.why_ran(&line, listener).map(drop),
        3 => debugger.why_not(&line, listener).map(drop),
        4 => debugger.origin(place, listener).map(drop),
        5 => debugger.when(&test, listener).map(drop),
        6 => debugger.visits(&line, &format!("{{{place}}}"), None, listener).map(drop),
        7 => debugger.call_tree(None, listener).map(drop),
        _ => debugger.find("it is", listener).map(drop),
    };
}

/// Asks for a stop after that many polls.
struct Impatience(usize);

impl Listener for Impatience {
    fn poll(&mut self, _: Progress) -> bool {
        self.0 = self.0.saturating_sub(1);
        self.0 == 0
    }
}

fn line_of(debugger: &Debugger, pc: Pc) -> u32 {
    debugger.game.place_near(pc).unwrap().start.line
}

fn ended(file: &'static str, text: &str) -> Debugger {
    let mut debugger = debug(&Generated { file, text: text.into(), ..Generated::default() });
    debugger.forward(Motion::Continue, &mut Silence);
    debugger
}

fn parts_of(decision: &Decision) -> Parts {
    decision.parts.iter().map(|part| (part.holds, part.decides)).collect()
}

/// Steps to the end, and gives what `note` makes of each time.
fn stepped<T>(debugger: &mut Debugger, mut note: impl FnMut(&mut Debugger) -> T) -> Vec<(Time, T)> {
    let mut notes = vec![(debugger.time(), note(debugger))];
    while !is_over(debugger) {
        debugger.forward(Motion::Instruction, &mut Silence);
        notes.push((debugger.time(), note(debugger)));
    }
    notes.dedup_by_key(|(time, _)| *time);
    notes
}

fn latest<T: Clone>(all: &[T], count: usize) -> Vec<T> {
    all[all.len().saturating_sub(count)..].into()
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn why_and_whynot_name_the_tests_that_the_model_does(program in statements(), language in 0..6_usize) {
        let (model, spelling) = (Model::new(&program, &SPELLINGS[language]), &SPELLINGS[language]);
        let mut debugger = ended(spelling.file, &model.text);
        for (line, guards) in &model.guards {
            let target = debugger.target(&line.to_string()).unwrap();
            let last_run = model.events.iter().rposition(|event| event.line == *line);
            let turn = model.events.iter().rposition(|event| event.tested.as_ref().is_some_and(|(holds, _)| guards.contains(&(event.line, !holds))));
            let found = debugger.why_not(&target, &mut Silence).unwrap();
            prop_assert_eq!(found.ran.is_some(), last_run.is_some());
            match &found.fate {
                Fate::Turned(decision) if turn > last_run => {
                    let event = &model.events[turn.unwrap()];
                    prop_assert_eq!((line_of(&debugger, decision.pc), parts_of(decision)), (event.line, event.tested.clone().unwrap().1));
                }
                fate => prop_assert!(matches!(fate, Fate::Ran(_)) && turn < last_run, "line {} of\n{}", line, model.text),
            }
            let links = debugger.why_ran(&target, &mut Silence).unwrap().map(|chain| chain.links);
            prop_assert_eq!(links.is_some(), last_run.is_some());
            for (index, (guard, _)) in guards.iter().rev().enumerate().filter(|_| links.is_some()) {
                let event = model.events[..last_run.unwrap()].iter().rfind(|event| event.line == *guard).unwrap();
                let Some(Link::Decided(decision)) = links.as_ref().unwrap().get(index) else { panic!("line {line} of\n{}", model.text) };
                prop_assert_eq!((line_of(&debugger, decision.pc), parts_of(decision)), (*guard, event.tested.clone().unwrap().1));
            }
        }
    }

    #[test]
    fn origin_when_and_hits_give_the_lines_that_the_model_does(program in statements(), language in 0..6_usize) {
        let (model, spelling) = (Model::new(&program, &SPELLINGS[language]), &SPELLINGS[language]);
        let mut debugger = ended(spelling.file, &model.text);
        let names = VARIABLES.map(|name| format!("{}{name}", spelling.sigil));
        for (name, expected) in names.iter().zip(&model.origins) {
            let nodes = debugger.origin(name, &mut Silence).unwrap().1.nodes;
            let moments = nodes.iter().filter(|node| !matches!(node.step, Hop::Made(..))).filter_map(|node| node.step.moment());
            let lines: BTreeSet<_> = moments.map(|(_, pc)| line_of(&debugger, pc)).collect();
            // Some languages give a first value in a statement of their own.
            let first = model.events[0].line;
            prop_assert_eq!(&lines.into_iter().filter(|line| *line >= first || expected.contains(line)).collect::<BTreeSet<_>>(), expected, "{} of\n{}", name, model.text);
        }
        let after = model.events.iter().skip(1).map(|event| event.values).chain([model.values]);
        let onsets = model.events.iter().zip(after).filter(|(event, after)| event.values[0] <= event.values[1] && after[0] > after[1]);
        let found = debugger.when(&format!("{} > {}", names[0], names[1]), &mut Silence).unwrap().0;
        let lines = found.iter().map(|onset| if let Agent::Script(pc) = onset.by { line_of(&debugger, pc) } else { 0 });
        prop_assert_eq!(lines.collect::<Vec<_>>(), onsets.map(|(event, _)| event.line).collect::<Vec<_>>());
        for (line, _) in &model.guards {
            let (target, text, test) = (debugger.target(&line.to_string()).unwrap(), format!("{{{} + 0}}", names[2]), format!("{} < 2", names[0]));
            let found = debugger.visits(&target, &text, Some(&test), &mut Silence).unwrap().visits;
            let runs = model.events.iter().filter(|event| event.line == *line && event.values[0] < 2);
            prop_assert_eq!(found.into_iter().map(|it| it.text.unwrap()).collect::<Vec<_>>(), runs.map(|it| it.values[2].to_string()).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_question_that_is_interrupted_leaves_all_as_it_was(program in any_program(), time in 0..300_u64, which in 0..270_usize, polls in 0..40_usize) {
        let (mut asked, mut left_alone) = (debug(&program), debug(&program));
        [&mut asked, &mut left_alone].into_iter().for_each(|debugger| debugger.goto(time, &mut Silence));
        ask(&mut asked, program.places[0], which, &mut Impatience(polls));
        for _ in 0..2 {
            prop_assert_eq!(state(&mut asked), state(&mut left_alone));
            [&mut asked, &mut left_alone].into_iter().for_each(|debugger| debugger.forward(Motion::Continue, &mut Silence));
        }
    }

    #[test]
    fn when_sees_what_evaluating_after_each_instruction_does(program in prop_oneof![any_program(), program_with_parts()], pick in 0..100_usize, bound in 0..6) {
        let places = [&program.places[..2], program.parts].concat();
        let (mut debugger, test) = (debug(&program), format!("{} > {bound}", places[pick % places.len()]));
        debugger.goto(pick as Time, &mut Silence);
        debugger.execute(program.edits[pick % 2], &mut Silence).unwrap();
        debugger.goto(0, &mut Silence);
        let truths = stepped(&mut debugger, |debugger| debugger.evaluate(&test, 9, &mut Silence).is_ok_and(|it| it.text == "true" || it.text == "1"));
        let Ok((found, has_more, _)) = debugger.when(&test, &mut Silence) else { return Ok(()) };
        let seen_at = |time, by: &Agent| if matches!(by, Agent::Script(_)) { time + 1 } else { time };
        let mut found: Vec<_> = found.iter().map(|onset| seen_at(onset.time, &onset.by)).collect();
        let before = [false].into_iter().chain(truths.iter().map(|(_, holds)| *holds));
        let mut expected: Vec<_> = truths.iter().zip(before).filter(|((_, holds), held)| *holds && !held).map(|((time, _), _)| *time).collect();
        // Stepping does not see the state between an instruction and the edit after it.
        let edited = debugger.timeline.inputs.iter().find(|given| given.input.is_instant()).unwrap().time;
        [&mut found, &mut expected].into_iter().for_each(|times| times.retain(|&time| time != edited));
        prop_assert_eq!(&found, &latest(&expected, if has_more { found.len() } else { usize::MAX }));
    }

    #[test]
    fn hits_counts_and_calls_are_those_of_stepping(program in prop_oneof![any_program(), program_with_parts()], pick in 0..1000_usize) {
        let mut debugger = debug(&program);
        debugger.track_changes();
        let mut steps = stepped(&mut debugger, |debugger| (debugger.game.vm().pc(), debugger.game.vm().frames().last().copied().unwrap()));
        steps.pop();
        let (pc, address) = { let pc = steps[pick % steps.len()].1.0; (pc, debugger.game.vm().image().address(pc)) };
        let runs: Vec<_> = steps.iter().filter(|(_, (own, _))| *own == pc).map(|(time, _)| *time).collect();
        if debugger.game.vm().image().unit_at(pc) == 0 {
            let found = debugger.visits(&crate::host::Target::Offset(address), "", None, &mut Silence).unwrap();
            prop_assert_eq!(found.visits.len() + found.earlier.unwrap_or(0) as usize, runs.len());
            prop_assert_eq!(found.visits.iter().map(|it| it.time).collect::<Vec<_>>(), latest(&runs, found.visits.len()));
        }
        let name = |routine| debugger.game.vm().image().routine(routine).name.clone();
        let entered = steps.iter().filter(|(time, (_, frame))| frame.born == *time && *time > 0 && debugger.code.is_visible(frame.routine));
        let expected: Vec<_> = entered.map(|(time, (_, frame))| (*time, name(frame.routine))).filter(|(_, name)| !name.starts_with('(')).collect();
        let (calls, has_more) = debugger.call_tree(None, &mut Silence).unwrap();
        let calls = calls.into_iter().filter(|call| !call.is_of_game && (call.level > 0 || !debugger.has_nodes()));
        let calls: Vec<_> = calls.map(|call| (call.time, call.text.split('(').next().unwrap().to_string())).collect();
        prop_assert_eq!(&calls, &latest(&expected, if has_more { calls.len() } else { usize::MAX }));
        // The counts go back in time, and do not depend on how a time was reached.
        let middle = steps[pick % steps.len()].0;
        for end in [middle, steps.last().unwrap().0] {
            debugger.goto(end, &mut Silence);
            let count = debugger.game.vm().tally().unwrap().counts().nth(pc as usize).unwrap_or(0);
            prop_assert_eq!(count as usize, runs.iter().filter(|&&time| time < end).count());
        }
    }

    #[test]
    fn each_moment_of_an_answer_is_one_that_stepping_saw(program in prop_oneof![any_program(), program_with_parts()], pick in 0..100_usize) {
        let mut debugger = debug(&program);
        let steps = stepped(&mut debugger, |debugger| debugger.game.vm().pc());
        let pc_at = |time: Time| steps[(time - steps[0].0) as usize].1;
        for line in 1..=program.text.lines().count() {
            let target = debugger.target(&line.to_string()).unwrap();
            let Ok(found) = debugger.why_not(&target, &mut Silence) else { continue };
            let last = steps[..steps.len() - 1].iter().rfind(|(_, pc)| *pc == found.site).map(|(time, _)| *time);
            prop_assert!(found.ran >= last && (found.ran.is_some() == last.is_some() || last.is_none()));
            match &found.fate {
                Fate::Turned(decision) => prop_assert!(!decision.leads_on && (found.ran < Some(decision.time) || debugger.game.vm().image().opcode(found.site).offers()), "line {}", line),
                Fate::Ran(_) => prop_assert!(found.ran.is_some() || found.through.is_some()),
                Fate::Cut(time, pc, _) => prop_assert_eq!(pc_at(*time), *pc),
                Fate::Ahead => prop_assert!(!debugger.game.vm().has_ended()),
                Fate::Unreachable | Fate::Far(_) => prop_assert_eq!(last, None),
            }
            let chain = debugger.why_ran(&target, &mut Silence).unwrap();
            for link in chain.iter().flat_map(|chain| &chain.links) {
                match link {
                    Link::Entered { time, pc, .. } => prop_assert_eq!(pc_at(*time), *pc),
                    Link::Decided(decision) => prop_assert!(decision.time <= chain.as_ref().unwrap().time),
                    _ => {}
                }
            }
        }
        let nodes = debugger.origin(program.places[pick % 2], &mut Silence).unwrap().1.nodes;
        for node in nodes.iter().filter(|node| ["a", "b", "$a", "$b"].contains(&&*node.name)) {
            let Hop::Written(time, pc) = node.step else { continue };
            debugger.goto(time + 1, &mut Silence);
            prop_assert_eq!((pc_at(time), &debugger.evaluate(&node.name, 100, &mut Silence).unwrap().text), (pc, &node.value));
        }
    }
}
