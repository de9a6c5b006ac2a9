//! Lost updates: a thread writes what it worked out from an old value, over what another has written since.

use super::instruction_log::Read;
use super::origin::last_read_behind;
use super::writes::{Search, Written};
use crate::debugger::cursor::{Interruptible, ReplayCursor};
use crate::vm::{Location, Pc, Time};

pub struct LostUpdate {
    /// The old value, and when and where it was read.
    pub value: String,
    pub time: Time,
    pub pc: Pc,
    /// The other thread's write, which was overwritten.
    pub lost: Written,
}

/// The lost update, if the script's write to a place at a time was one.
pub fn lost_update(
    cursor: &mut ReplayCursor,
    name: &str,
    place: &Location,
    time: Time,
) -> Interruptible<Option<LostUpdate>> {
    let mut search = Search::exact(cursor, place.clone().into(), time);
    Search::finish(cursor, &mut [&mut search])?;
    let Some((lost, _)) = search.written(cursor, name)?.filter(|(lost, _)| lost.edit.is_none()) else {
        return Ok(None);
    };
    let mut thread_at = |time| cursor.seek(time).map(|()| cursor.vm().running_thread().id);
    if thread_at(lost.time)? == thread_at(time)? {
        return Ok(None);
    }
    let is_stale = |read: &Read| read.time < lost.time && read.value != lost.change.new;
    let Some(read) = last_read_behind(cursor, place, time)?.filter(is_stale) else { return Ok(None) };
    cursor.seek(read.time)?;
    Ok(Some(LostUpdate { value: read.value, time: read.time, pc: cursor.vm().pc(), lost }))
}
