// Output, warnings and errors, and the place in the script that they name.

import { settings } from "./settings.js";

/** Where the script is. */
export const place = { file: "", line: 0 };

/** One place may well warn about a few different things. */
const WARNINGS_PER_PLACE = 5;

/** @type {Map<string, Set<string>>} */
const shownWarnings = new Map();
let foldedWarnings = 0;

const NAMED_IN_SUMMARY = 10;

/**
 * The engine's functions that were called in vain, by their names in lower case.
 * @type {Map<string, { name: string, calls: number, first: string }>}
 */
const misses = new Map();

/** A runtime error, which ends the script. */
export class ScriptError extends Error {
  /** @param {string} message */
  constructor(message) {
    super(located(`error: ${message}`));
    this.name = "ScriptError";
  }
}

/** Thrown by `quit()`. */
export class Quit extends Error {
  name = "Quit";
}

/** @param {string} line */
export function print(line) {
  console.log(printable(line, "stdout"));
}

/** @param {string} line */
export function complain(line) {
  console.error(printable(line, "stderr"));
}

/** @param {string} message */
export function located(message) {
  return place.file ? `${place.file}:${place.line}: ${message}` : message;
}

/**
 * Warns, unless this place has said so already. It gives the empty text, as all that warns does.
 * @param {string} message
 */
export function warn(message) {
  const here = `${place.file}:${place.line}`;
  const shown = shownWarnings.get(here) ?? new Set();
  if (shown.has(message) || shown.size >= WARNINGS_PER_PLACE) {
    foldedWarnings += 1;
  } else {
    shownWarnings.set(here, shown.add(message));
    complain(located(`warning: ${message}`));
  }
  return "";
}

/**
 * Counts a call that may well be of one of the engine's functions. With no engine, it warns.
 * @param {string} name
 * @param {string} warning
 */
export function miss(name, warning) {
  if (!settings.engine.countsMisses) return warn(warning);
  const missed = misses.get(name.toLowerCase()) ?? { name, calls: 0, first: `${place.file}:${place.line}` };
  misses.set(name.toLowerCase(), { ...missed, calls: missed.calls + 1 });
  return "";
}

/** Says what has been kept quiet so far. */
export function sumUp() {
  if (foldedWarnings > 0) {
    complain(`warning: ${foldedWarnings} repeated warning${foldedWarnings === 1 ? "" : "s"} not shown`);
  }
  if (misses.size > 0) {
    const most = [...misses.values()].sort((a, b) => b.calls - a.calls).slice(0, NAMED_IN_SUMMARY);
    complain(`warning: calls of ${misses.size} unknown function${misses.size === 1 ? "" : "s"} gave ""`);
    most.forEach(({ name, calls, first }) => complain(`${String(calls).padStart(6)}  ${name} at ${first}`));
  }
  foldedWarnings = 0;
  misses.clear();
}

/** @param {string} character */
export function hexEscape(character) {
  return `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
}

/**
 * Escapes what a terminal would obey instead of show.
 * @param {string} line
 * @param {"stdout" | "stderr"} stream
 */
function printable(line, stream) {
  return globalThis.process?.[stream]?.isTTY ? line.replace(/[^\P{Cc}\n\t]/gu, hexEscape) : line;
}
