// The built-ins for text, which is counted in characters or in the bytes of its UTF-8, and never in JavaScript's UTF-16 units.

import { frame } from "./functions.js";
import { hexEscape } from "./report.js";
import { settings } from "./settings.js";
import { globals } from "./store.js";
import { checkLength, fold, integer, text, whole } from "./values.js";

/** @import { Builtin, Value } from "./values.js" */

const BLANKS = " \t\n";

/** What follows the backslash, and the character meant. */
const ESCAPES = new Map([
  ...Object.entries({ n: "\n", r: "\r", t: "\t", cr: "\x0f", cp: "\x10", co: "\x11" }),
  ...[..."\x01\x02\x03\x04\x05\x06\x07\x0b\x0c\x0e"].map((code, digit) => /** @type {const} */ ([`c${digit}`, code])),
]);
const ESCAPE_OF = new Map([...ESCAPES].map(([escape, character]) => [character, `\\${escape}`]));

/** @param {string} line */
export function withoutColours(line) {
  return line.replace(/\p{Cc}/gu, (code) => (ESCAPE_OF.get(code)?.startsWith("\\c") ? "" : code));
}

/** @type {Record<string, Builtin>} */
export const stringBuiltins = {
  strlen: (value = "") => integer(characters(value).length),
  strupr: (value = "") => text(value).replace(/[a-z]+/g, (run) => run.toUpperCase()),
  strlwr: (value = "") => fold(value),
  trim: (value = "") => trimEnd(trimStart(text(value))),
  ltrim: (value = "") => trimStart(text(value)),
  rtrim: (value = "") => trimEnd(text(value)),
  strcmp: (left = "", right = "") => compare(text(left), text(right)),
  stricmp: (left = "", right = "") => compare(fold(left), fold(right)),
  strstr: (value = "", part = "") => position(value, part, 0),
  strpos: (value = "", part = "", from = 0) => position(value, part, whole(from)),
  strchr(value = "", wanted = "") {
    const [character] = text(wanted);
    const at = character ? text(value).indexOf(character) : -1;
    return at < 0 ? "" : text(value).slice(at);
  },
  getSubStr(value = "", from = 0, count = Infinity) {
    const [start, length] = [
      whole(from),
      whole(count) === -1 && settings.engine.restAtMinusOne ? Infinity : whole(count),
    ];
    return start < 0 || length < 0 ? "" : substring(value, start, start + length);
  },
  strreplace(value = "", old = "", replacement = "") {
    if (text(old) === "") return text(value);
    const pieces = text(value).split(text(old));
    checkLength((pieces.length - 1) * text(replacement).length);
    return pieces.join(text(replacement));
  },
  stripChars(value = "", set = "") {
    const stripped = new Set(text(set));
    return [...text(value)].filter((character) => !stripped.has(character)).join("");
  },
  nextToken(value = "", variable = "", set = "") {
    const separators = new Set(text(set));
    const start = skip(text(value), 0, (character) => separators.has(character));
    const end = skip(text(value), start, (character) => !separators.has(character));
    (frame.isTopLevel ? globals : frame.locals)?.set(text(variable), text(value).slice(start, end));
    return text(value).slice(skip(text(value), end, (character) => separators.has(character)));
  },
  detag: (value = "") => value,
  getTaggedString: (value = "") => value,
  addTaggedString: (value = "") => value,
  expandEscape: (value = "") =>
    text(value)
      .replace(/["'\\]/g, "\\$&")
      .replace(/[\0-\x1f]/g, (character) => ESCAPE_OF.get(character) ?? hexEscape(character)),
  collapseEscape: (value = "") =>
    text(value).replace(/\\(?:x([\da-fA-F]{2})|(c[\drpo]|.))/gs, (_, hex, escape) =>
      hex ? String.fromCharCode(parseInt(hex, 16)) : (ESCAPES.get(escape) ?? escape),
    ),
};

/**
 * Most text has one unit for each character, and serves as it is. Among bytes, a character goes with its first.
 * @param {Value} value
 */
function characters(value) {
  if (settings.countsBytes && /[^\0-\x7f]/.test(text(value))) {
    const encoder = new TextEncoder();
    return [...text(value)].flatMap((each) =>
      Array.from(encoder.encode(each), (_, index) => (index === 0 ? each : "")),
    );
  }
  return /[\ud800-\udfff]/.test(text(value)) ? [...text(value)] : text(value);
}

/**
 * @param {Value} value
 * @param {number} start
 * @param {number} end
 */
function substring(value, start, end) {
  const part = characters(value).slice(start, end);
  return typeof part === "string" ? part : part.join("");
}

/**
 * @param {Value} value
 * @param {Value} part
 * @param {number} from
 */
function position(value, part, from) {
  if (text(part) === "" && !settings.engine.findsEmptyText) return -1;
  if (from < 0 || from > characters(value).length) return -1;
  const at = text(value).indexOf(text(part), substring(value, 0, from).length);
  return at < 0 ? -1 : integer(characters(text(value).slice(0, at)).length);
}

/**
 * @param {string} left
 * @param {string} right
 */
function compare(left, right) {
  let at = 0;
  while (at < left.length && left[at] === right[at]) at++;
  return Math.sign((left.codePointAt(at) ?? -1) - (right.codePointAt(at) ?? -1));
}

/**
 * The offset after a run of characters.
 * @param {string} line
 * @param {number} from
 * @param {(character: string) => boolean} belongs
 */
function skip(line, from, belongs) {
  let at = from;
  for (const character of line.slice(from)) {
    if (!belongs(character)) break;
    at += character.length;
  }
  return at;
}

/** @param {string} line */
function trimStart(line) {
  return line.slice(skip(line, 0, (character) => BLANKS.includes(character)));
}

/** @param {string} line */
function trimEnd(line) {
  let end = line.length;
  while (end > 0 && BLANKS.includes(line.charAt(end - 1))) end--;
  return line.slice(0, end);
}
