//! Which tests stand between the start of a routine and a place in it.

use std::ops::Range;

use crate::bytecode::Opcode;
use crate::debugger::CodeMap;
use crate::debugger::cursor::ReplayCursor;
use crate::host::Game;
use crate::vm::{Image, Pc, RoutineId};

/// The paths of control to some instructions of one routine, its `sites`. An option counts as a test, which its menu
/// decides.
pub struct Approach {
    pub routine: RoutineId,
    pub code: Range<Pc>,
    pub sites: Vec<Pc>,
    /// The tests of each statement at which the run can turn away from the sites. Sorted.
    pub tests: Vec<Pc>,
    /// The tests that end a loop around a site. A loop always ends in time, so these explain less.
    pub loop_tests: Vec<Pc>,
    /// For each instruction: whether it leads to a site in this round of the loops around that.
    soon: Vec<bool>,
    /// Likewise, in any round.
    ever: Vec<bool>,
}

impl Approach {
    /// The sites are in order. Those outside the routine of the first are left out.
    pub fn to(cursor: &ReplayCursor, mut sites: Vec<Pc>) -> Option<Self> {
        let image = cursor.vm().image();
        let routine = image.routine_at(*sites.first()?)?;
        let code = image.routine(routine).code.clone();
        sites.retain(|site| code.contains(site));
        let edges: Vec<_> =
            code.clone().flat_map(|pc| successors(image, &code, pc).map(move |next| (pc, next))).collect();
        let first_from = |pc| sites.get(sites.partition_point(|&site| site < pc));
        let goes_round = |&(from, to): &(Pc, Pc)| first_from(to).is_some_and(|&site| site <= from);
        let onward: Vec<_> = edges.iter().copied().filter(|edge| !goes_round(edge)).collect();
        let (soon, ever) = (leading_to(&sites, &code, onward), leading_to(&sites, &code, edges.clone()));
        let exits: Vec<_> = edges.iter().copied().filter(goes_round).map(|(from, to)| (from + 1, to)).collect();
        let ends_loop = |test: Pc, next: Pc| {
            let found = &exits[exits.partition_point(|&(exit, _)| exit < next)..];
            found.first().is_some_and(|&(exit, head)| exit == next && head <= test)
        };
        let (mut tests, mut loop_tests) = (Vec::new(), Vec::new());
        for &(test, next) in edges.iter().filter(|(pc, _)| is_fork(image, *pc)) {
            let leaves =
                |leading: &[bool]| leading[(test - code.start) as usize] && !leading[(next - code.start) as usize];
            if leaves(&soon) && !ends_loop(test, next) && !goes_round(&(test, next)) && !sites.contains(&test) {
                tests.push(test);
            } else if leaves(&soon) || leaves(&ever) || goes_round(&(test, next)) {
                loop_tests.push(test);
            }
        }
        let [tests, mut loop_tests] = [tests, loop_tests].map(|tests| with_neighbours(cursor, tests));
        loop_tests.retain(|test| tests.binary_search(test).is_err());
        Some(Self { routine, code, sites, tests, loop_tests, soon, ever })
    }

    /// Whether a site is still ahead of an instruction, in this round of the loops around it.
    pub fn is_ahead_of(&self, pc: Pc) -> bool {
        self.code.contains(&pc) && self.soon[(pc - self.code.start) as usize]
    }

    pub fn can_follow(&self, pc: Pc) -> bool {
        self.code.contains(&pc) && self.ever[(pc - self.code.start) as usize]
    }
}

fn is_fork(image: &Image, pc: Pc) -> bool {
    image.opcode(pc).is_test() || image.opcode(pc).offers()
}

/// The instructions that may follow one, within its routine. Going to the start of a node, even the same one, leaves
/// it.
fn successors(image: &Image, code: &Range<Pc>, pc: Pc) -> impl Iterator<Item = Pc> + use<> {
    let target = image.target(pc).filter(|_| image.node_led_to(pc).is_none());
    let (next, code) = ((!image.opcode(pc).diverts()).then_some(pc + 1), code.clone());
    [next, target].into_iter().flatten().filter(move |pc| code.contains(pc))
}

fn leading_to(sites: &[Pc], code: &Range<Pc>, mut edges: Vec<(Pc, Pc)>) -> Vec<bool> {
    edges.sort_unstable_by_key(|&(_, to)| to);
    let (mut leads, mut due) = (vec![false; code.len()], sites.to_vec());
    while let Some(pc) = due.pop() {
        if !std::mem::replace(&mut leads[(pc - code.start) as usize], true) {
            let into = edges[edges.partition_point(|&(_, to)| to < pc)..].iter().take_while(|&&(_, to)| to == pc);
            due.extend(into.map(|&(from, _)| from));
        }
    }
    leads
}

/// Adds the other tests of the same statements: `a || b` is decided by whichever ran last.
fn with_neighbours(cursor: &ReplayCursor, tests: Vec<Pc>) -> Vec<Pc> {
    let (image, mut all, mut done) = (cursor.vm().image(), Vec::new(), 0);
    for test in tests {
        if image.opcode(test).offers() {
            all.push(test);
        } else if test >= done {
            let statement = cursor.code().code_of_test(cursor.game, test);
            done = statement.end;
            all.extend(statement.filter(|&pc| image.opcode(pc).is_test()));
        }
    }
    all.sort_unstable();
    all.dedup();
    all
}

/// The condition that a statement tests, in the script's words. That of a story's line stands after the line's own
/// text.
pub fn condition_of(game: &Game, statement: Pc) -> Option<String> {
    let (place, language) = (game.place(statement)?, game.language());
    let onward = place.source.as_ref()?.text().get(place.range()?.start..)?.lines().next();
    language.tested_in(place.text()?).or_else(|| language.tested_in(onward?)).map(String::from)
}

/// Whether a test is the first of a loop that has the others at its foot.
pub fn enters_loop(code: &CodeMap, image: &Image, test: Pc) -> bool {
    let body = code.statement_around(image, test).end;
    image.target(body - 1).is_some_and(|exit| exit > body && image.target(exit - 1) == Some(body))
}

/// Where the code of an option starts.
pub fn body_of(image: &Image, offer: Pc) -> Pc {
    image.target(offer).filter(|_| image.opcode(offer) == Opcode::Offer).unwrap_or(offer + 1)
}

impl CodeMap {
    /// Whether an instruction comes from a script, as far as is known, and is not the compiler's own.
    pub fn is_written(&self, game: &Game, pc: Pc) -> bool {
        let is_visible = game.vm().image().routine_at(pc).is_some_and(|routine| self.is_visible(routine));
        is_visible && (self.is_statement(pc) || game.place(pc).is_some())
    }

    /// The code that a test is part of. That is its statement, unless it only follows that statement, as the test of
    /// the next `case` does.
    pub(super) fn code_of_test(&self, game: &Game, test: Pc) -> Range<Pc> {
        let (image, code) = (game.vm().image(), self.statement_around(game.vm().image(), test));
        let region = |pc| Some(game.debug_at(pc)).and_then(|(info, address)| info.region_at(address));
        let Some(own) = region(code.start).filter(|_| self.is_statement(code.start)) else { return code };
        let is_own =
            |pc| region(pc).is_some_and(|it| it.file == own.file && own.start <= it.start && it.end <= own.end);
        if is_own(test) {
            return code.start..code.rev().find(|&pc| is_own(pc)).unwrap_or(test) + 1;
        }
        let before = (code.start..test).rfind(|&pc| image.opcode(pc).diverts());
        let before = before.or_else(|| (code.start..test).rfind(|&pc| is_own(pc)));
        let after = (test..code.end).find(|&pc| image.opcode(pc).diverts());
        before.map_or(code.start, |last| last + 1)..after.unwrap_or(code.end)
    }

    /// The instruction whose running means that the line with this statement has run. A story's line may first have to
    /// pass its own condition, or be picked from its group.
    pub fn core_of(&self, game: &Game, statement: Pc) -> Pc {
        let (image, code) = (game.vm().image(), self.statement_around(game.vm().image(), statement));
        let Some(place) = game.place(statement).filter(|_| game.language().tells_stories()) else { return statement };
        let Some(test) = code.clone().rfind(|&pc| image.opcode(pc).is_test()) else { return statement };
        let starts_here =
            |pc| pc < image.len() && game.place(pc).is_some_and(|it| it.start == place.start && it.file == place.file);
        let has_condition = || condition_of(game, statement).is_some();
        match code.end {
            shown if starts_here(shown) => shown,
            end if test + 1 < end && !image.opcode(test + 1).diverts() && starts_here(test + 1) && has_condition() => {
                test + 1
            }
            _ => statement,
        }
    }

    /// The instruction that `why` and `whynot` mean by a line: its last statement, as in `if (x) y();`, or the offer of
    /// its option.
    pub(super) fn point_of(&self, game: &Game, first: Pc) -> Pc {
        let (image, line) = (game.vm().image(), |pc| game.place(pc).map(|place| (place.start.line, place.file)));
        let end = image.routine_at(first).map_or(first + 1, |routine| image.routine(routine).code.end);
        let own = line(first).filter(|_| self.is_statement(first));
        let statements = (first..end).filter(|&pc| self.is_statement(pc));
        let Some(last) = statements.take_while(|&pc| own.is_some() && line(pc) == own).last() else { return first };
        let offer = (first..self.statement_around(image, last).end).find(|&pc| image.opcode(pc).offers());
        offer.unwrap_or_else(|| self.core_of(game, last))
    }
}
