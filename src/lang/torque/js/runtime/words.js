// Text as a list of words, fields or records.

import { checkLength, concat, integer, text, whole } from "./values.js";

/** @import { Builtin, Value } from "./values.js" */

const WORD_END = /[ \t\n]/;

/** @param {Value} value */
export function wordsOf(value) {
  return unitsOf(value, WORD_END);
}

/** @type {Record<string, Builtin>} */
export const wordBuiltins = {
  ...unitBuiltins("Word", WORD_END, " "),
  ...unitBuiltins("Field", /[\t\n]/, "\t"),
  ...unitBuiltins("Record", /\n/, "\n"),
};

/**
 * Each separator ends one unit, so none follows the last separator.
 * @param {Value} value
 * @param {RegExp} separator
 */
function unitsOf(value, separator) {
  const units = text(value).split(separator);
  if (units.at(-1) === "") units.pop();
  return units;
}

/**
 * @param {string} unit
 * @param {RegExp} separator
 * @param {string} padding
 * @returns {Record<string, Builtin>}
 */
function unitBuiltins(unit, separator, padding) {
  /**
   * Where a unit starts and ends, if it does.
   * @param {string} list
   * @param {number} index
   */
  const locate = (list, index) => {
    const pieces = index >= 0 ? list.split(separator, Math.min(index, list.length) + 1) : [];
    const piece = pieces[index];
    if (piece === undefined) return undefined;
    const end = pieces.reduce((sum, { length }) => sum + length, index);
    return { start: end - piece.length, end };
  };

  /** @type {Builtin} */
  const range = (value = "", first = 0, last = Infinity) => {
    const list = text(value);
    const start = locate(list, whole(first))?.start;
    if (start === undefined || whole(last) < whole(first)) return "";
    return list.slice(start, locate(list, whole(last))?.end);
  };

  return {
    [`get${unit}Count`]: (value = "") => integer(unitsOf(value, separator).length),
    [`get${unit}`]: (value = "", index = 0) => range(value, index, index),
    [`get${unit}s`]: range,
    [`first${unit}`]: (value = "") => range(value, 0, 0),
    [`rest${unit}s`]: (value = "") => range(value, 1),
    [`set${unit}`]: (value = "", index = 0, replacement = "") => {
      const list = text(value);
      if (whole(index) < 0) return list;
      const found = locate(list, whole(index));
      if (found) return concat(list.slice(0, found.start), replacement, list.slice(found.end));
      const missing = whole(index) + 1 - list.split(separator).length;
      checkLength(missing);
      return concat(list, padding.repeat(missing), replacement);
    },
    [`remove${unit}`]: (value = "", index = 0) => {
      const list = text(value);
      const found = locate(list, whole(index));
      if (!found || found.start === list.length) return list;
      if (found.end === list.length) return list.slice(0, Math.max(0, found.start - 1));
      return list.slice(0, found.start) + list.slice(found.end + 1);
    },
  };
}
