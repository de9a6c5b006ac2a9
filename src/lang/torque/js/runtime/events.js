// The virtual clock, and the calls that wait for it.

import { callFunction, runTopLevel } from "./functions.js";
import { findObject } from "./objects.js";
import { place } from "./report.js";
import { integer, text, whole } from "./values.js";

/** @import { SimObject } from "./objects.js" */
/** @import { Builtin, Value } from "./values.js" */
/** @typedef {{ time: number, owner?: SimObject, run: () => void, file: string, line: number }} ScheduledEvent */

/** @type {Map<number, ScheduledEvent>} */
const pendingEvents = new Map();
/**
 * The ids due at each time, oldest first. Cancelled ones stay, and are passed over.
 * @type {Map<number, Set<number>>}
 */
const eventsByTime = new Map();
/**
 * The keys of `eventsByTime`, latest first.
 * @type {number[]}
 */
const eventTimes = [];
/** @type {WeakMap<SimObject, Set<number>>} */
const eventsByOwner = new WeakMap();
let now = 0;
let lastEventId = 0;

/**
 * @param {Value} delay in milliseconds
 * @param {SimObject | undefined} owner whose deletion cancels it
 * @param {() => void} run
 */
export function schedule(delay, owner, run) {
  const id = ++lastEventId;
  const time = now + Math.max(0, whole(delay));
  pendingEvents.set(id, { time, owner, run, ...place });
  if (!eventsByTime.has(time)) eventTimes.splice(placeOfTime(time), 0, time);
  eventsByTime.set(time, (eventsByTime.get(time) ?? new Set()).add(id));
  if (owner) eventsByOwner.set(owner, (eventsByOwner.get(owner) ?? new Set()).add(id));
  return integer(id);
}

/** @param {SimObject} owner */
export function cancelEventsOf(owner) {
  eventsByOwner.get(owner)?.forEach(cancelEvent);
}

/**
 * Runs the events up to and including a time, and leaves the clock there.
 * @param {number} until
 */
export function runEventsUntil(until) {
  for (let time = eventTimes.at(-1); time !== undefined && time <= until; time = eventTimes.at(-1)) {
    now = time;
    // A set's iterator also reaches the events that are added meanwhile.
    const due = eventsByTime.get(time) ?? new Set();
    for (const id of due) {
      due.delete(id);
      runEvent(id);
    }
    eventsByTime.delete(time);
    eventTimes.pop();
  }
  now = Math.max(now, until);
}

/** @type {Record<string, Builtin>} */
export const eventBuiltins = {
  schedule(delay = 0, reference = 0, name = "", ...values) {
    const owner = findObject(reference);
    if (!owner && text(reference) !== "0") return 0;
    return schedule(delay, owner, () => callFunction(name, ...values));
  },
  cancel(id = 0) {
    cancelEvent(whole(id));
    return "";
  },
  isEventPending: (id = 0) => Number(pendingEvents.has(whole(id))),
  getEventTimeLeft: (id = 0) => integer((pendingEvents.get(whole(id))?.time ?? now) - now),
  getSimTime: () => integer(now),
  getRealTime: () => integer(now),
};

/** @param {number} id */
function runEvent(id) {
  const event = pendingEvents.get(id);
  if (!event) return;
  cancelEvent(id);
  runTopLevel(event.file, () => {
    place.line = event.line;
    event.run();
  });
}

/** @param {number} id */
function cancelEvent(id) {
  const owner = pendingEvents.get(id)?.owner;
  if (owner) eventsByOwner.get(owner)?.delete(id);
  pendingEvents.delete(id);
}

/** @param {number} time */
function placeOfTime(time) {
  let [low, high] = [0, eventTimes.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((eventTimes[middle] ?? 0) > time) low = middle + 1;
    else high = middle;
  }
  return low;
}
