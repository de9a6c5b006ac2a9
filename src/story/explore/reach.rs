//! Taking the debugger to a place.

use super::search::Search;
use super::{Exploration, FindingKind, SearchOptions, SearchProgress, StageEnd, Target, Verdict, Witness};
use crate::debugger::{Debugger, Listener, PlayFrom, Progress};
use crate::host::{self, Game};
use crate::source::{Error, Result};
use crate::vm::Pc;

/// Finds a route to one of `sites`, and takes the debugger along it. It searches the current conversation and then the
/// whole game, each first from the current state and then from the start.
pub fn reach(debugger: &mut Debugger, sites: &[Pc], listener: &mut dyn Listener) -> Result<(PlayFrom, Witness)> {
    let is_fresh = debugger.time() == *debugger.timeline().start() && !debugger.has_inputs();
    let has_game = !debugger.game().starts().is_empty();
    let tries = [false, true].map(|is_game| [PlayFrom::Here, PlayFrom::Start].map(|from| (is_game, from)));
    let mut refusal = Error::script("no choices lead there");
    for (is_game, from) in tries
        .concat()
        .into_iter()
        .filter(|&(is_game, from)| (has_game || !is_game) && (from == PlayFrom::Here || !is_fresh))
    {
        let poll = &mut |progress: SearchProgress| listener.poll(Progress::Exploring { states: progress.states });
        let options = SearchOptions { is_game, ..SearchOptions::default() };
        let ((found, arrival), time) =
            debugger.in_diversion(from, |game| (Search::new(game, &options, sites, poll).run(game), game.vm().time()));
        if let Some(route) = arrival {
            debugger.follow(from, host::Route { steps: route.steps.clone(), ..host::Route::default() }, time, listener);
            return Ok((from, route));
        } else if found.cut_short == Some(StageEnd::Interrupted) {
            return Err(Error::script("the search was interrupted"));
        }
        refusal = why_not(&found, debugger.game(), sites);
    }
    Err(refusal)
}

fn why_not(found: &Exploration, game: &Game, sites: &[Pc]) -> Error {
    let verdicts = sites.iter().map(|&pc| found.verdict(game, Target::Instruction(pc)));
    let error = Error::script(match verdicts.min_by_key(|verdict| matches!(verdict, Verdict::Impossible { .. })) {
        Some(Verdict::Impossible { reason }) => format!("no choices lead there: {reason}"),
        Some(Verdict::Undecided { reason }) => format!("found no way there, though there may be one: {reason}"),
        _ => "no choices lead there".into(),
    });
    let failed = found.findings.iter().find(|(_, finding)| finding.kind == FindingKind::Failure);
    error.maybe_help(
        failed.map(|(&pc, finding)| {
            format!("a path stops short at {}: {}", game.place_text(pc), finding.fault.message())
        }),
    )
}
