//! Each time that a place has run, with what a logpoint there would have printed.

use crate::debugger::Progress;
use crate::debugger::cursor::{Interruptible, Pause, ReplayCursor};
use crate::debugger::hits::fill_template;
use crate::host::Compiled;
use crate::vm::{Pc, Time, Trap};

pub struct Visits {
    /// The latest, oldest first.
    pub visits: Vec<Visit>,
    pub has_more: bool,
    /// How many are left out, where that is known.
    pub earlier: Option<u64>,
}

pub struct Visit {
    pub time: Time,
    pub pc: Pc,
    /// The filled template, or why the condition failed.
    pub text: Result<String, String>,
}

/// The sites are in order, and each has its condition, if there is one.
pub fn visits(
    cursor: &mut ReplayCursor,
    sites: &[(Pc, Option<Compiled>)],
    template: &str,
    most: usize,
) -> Interruptible<Visits> {
    let trap =
        |&(pc, condition): &(Pc, Option<Compiled>)| Trap { pc, condition: condition.map(|code| (code.unit, true)) };
    let (visits, has_more) = cursor.latest(cursor.origin()..cursor.now, most, |cursor, window, limit| {
        let (mut visits, end) = (Vec::new(), window.end);
        cursor.scan(window, (sites.iter().map(trap).collect(), Vec::new()), |cursor, pause| {
            let site = sites.binary_search_by_key(&cursor.vm().pc(), |&(pc, _)| pc).ok();
            let site = site.filter(|_| pause == Pause::AfterEdits && cursor.time() < end);
            visits.extend(site.and_then(|site| visit(cursor, sites[site].1, template)));
            visits.len() <= limit
        })?;
        Ok(visits)
    })?;
    let pcs: Vec<_> = sites.iter().map(|&(pc, _)| pc).collect();
    let first = visits.first().filter(|_| has_more && sites.iter().all(|(_, condition)| condition.is_none()));
    let earlier = first.map(|first| cursor.runs_before(&pcs, first.time)).transpose()?;
    Ok(Visits { visits, has_more, earlier })
}

fn visit(cursor: &mut ReplayCursor, condition: Option<Compiled>, template: &str) -> Option<Visit> {
    let (time, pc, top) = (cursor.time(), cursor.vm().pc(), cursor.vm().depth().saturating_sub(1));
    let (game, interrupt) = (&mut *cursor.game, &mut || cursor.listener.poll(Progress::Evaluating));
    let text = match condition.map(|code| game.evaluate(code, top, interrupt, |game, value| game.vm().truth(value))) {
        Some(Ok(false)) => return None,
        Some(Err(error)) => Err(error.message().into()),
        _ => Ok(fill_template(template, |text| {
            let code = game.compile_at(text, pc, true)?;
            game.evaluate(code, top, interrupt, |game, value| game.vm().text(value))
        })),
    };
    Some(Visit { time, pc, text })
}
