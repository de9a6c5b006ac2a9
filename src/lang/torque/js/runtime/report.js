// Output, warnings and errors, and the place in the script that they name.

/** Where the script is. */
export const place = { file: "", line: 0 };

/** One place may well warn about a few different things. */
const WARNINGS_PER_PLACE = 5;

/** @type {Map<string, Set<string>>} */
const shownWarnings = new Map();
let foldedWarnings = 0;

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

export function noteFoldedWarnings() {
  if (foldedWarnings > 0) {
    complain(`warning: ${foldedWarnings} repeated warning${foldedWarnings === 1 ? "" : "s"} not shown`);
  }
  foldedWarnings = 0;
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
