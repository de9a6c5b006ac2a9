// Text and numbers, and the way from each to the other.

import { ScriptError } from "./report.js";

/** @typedef {string | number} Value */
/** @typedef {(...values: Value[]) => Value} Builtin */

/** Well below what any JavaScript engine can hold, so that a runaway string is the script's error. */
const LONGEST_TEXT = 2 ** 28;

const DECIMAL_PREFIX = /^[ \t\n\r]*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)/;

/**
 * Takes in whatever JavaScript code gave.
 * @param {unknown} given
 * @returns {Value}
 */
export function adopt(given) {
  if (typeof given === "string" || typeof given === "number") return given;
  return typeof given === "boolean" ? Number(given) : String(given ?? "");
}

/** @param {Value} value */
export function number(value) {
  return typeof value === "number" ? value : Number(DECIMAL_PREFIX.exec(text(value))?.[1] ?? 0);
}

/**
 * The number without its fraction.
 * @param {Value} value
 */
export function whole(value) {
  return Math.trunc(number(value)) || 0;
}

/** @param {Value} value */
export function truth(value) {
  return number(value) !== 0;
}

/**
 * @param {Value} value
 * @returns {string}
 */
export function text(value) {
  if (typeof value === "string") return value;
  if (typeof value !== "number") return text(adopt(value));
  return Number.isInteger(value) && Math.abs(value) < 1e15 ? String(value) : formatGeneral(value);
}

/**
 * In ASCII lower case, as names are compared.
 * @param {Value} value
 */
export function fold(value) {
  const name = text(value);
  return /[^\0-\x7f]/.test(name) ? name.replace(/[A-Z]+/g, (run) => run.toLowerCase()) : name.toLowerCase();
}

/** @param {number} length */
export function checkLength(length) {
  if (length > LONGEST_TEXT) throw new ScriptError("out of memory: a text has grown too long");
}

/** @param {Value[]} values */
export function concat(...values) {
  let joined = "";
  for (const value of values) {
    const part = text(value);
    checkLength(joined.length + part.length);
    joined += part;
  }
  return joined;
}

/**
 * C's `%.Nf`.
 * @param {number} value
 * @param {number} decimals at most 100
 */
export function formatFixed(value, decimals) {
  if (!Number.isFinite(value)) return formatGeneral(value);
  const size = Math.abs(value);
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  if (size >= 1e21) return sign + BigInt(size) + (0).toFixed(decimals).slice(1);
  const [units, fraction = ""] = size.toFixed(100).split(".");
  const cut = decimals > 0 ? `${units}.${fraction.slice(0, decimals)}` : `${units}`;
  return sign + (tiesToEven(cut, fraction.slice(decimals)) ? cut : size.toFixed(decimals));
}

/**
 * C's `%g`.
 * @param {number} value
 */
function formatGeneral(value) {
  if (Number.isNaN(value)) return "nan";
  if (!Number.isFinite(value)) return value < 0 ? "-inf" : "inf";
  const [exact = "", power] = Math.abs(value).toExponential(100).split("e");
  const cut = exact.slice(0, 7);
  const rounded = tiesToEven(cut, exact.slice(7)) ? `${cut}e${power}` : Math.abs(value).toExponential(5);
  const [digits, exponent] = /** @type {[number, number]} */ (rounded.split("e").map(Number));
  const sign = value < 0 ? "-" : "";
  if (exponent >= -4 && exponent < 6) return sign + Number(rounded);
  return `${sign}${digits}e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
}

/**
 * Whether C rounds down, to an even digit, where JavaScript rounds up.
 * @param {string} kept
 * @param {string} dropped
 */
function tiesToEven(kept, dropped) {
  return /^50*$/.test(dropped) && Number(kept.at(-1)) % 2 === 0;
}
