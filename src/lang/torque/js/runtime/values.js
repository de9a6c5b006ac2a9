// Text and numbers, and the way from each to the other.

import { ScriptError } from "./report.js";
import { settings } from "./settings.js";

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
  const isShort = Math.abs(value) < (settings.engine.digits ? 1e6 : 1e15);
  return Number.isInteger(value) && isShort ? String(value) : formatGeneral(value);
}

/**
 * An integer, which is held as text if it has more digits than the engine's floats print.
 * @param {number | bigint} value
 * @returns {Value}
 */
export function integer(value) {
  const size = Math.abs(Number(value));
  const isLong = size >= 10 ** (settings.engine.digits ?? Infinity) && (typeof value === "bigint" || size < 1e15);
  return isLong ? String(value) : Number(value);
}

/**
 * What is left of a value once an engine has made text of it.
 * @param {Value} value
 */
export function printed(value) {
  return typeof value === "number" && Number.isFinite(value) && settings.engine.digits ? Number(text(value)) : value;
}

/**
 * An argument or a result.
 * @param {unknown} given
 */
export function passed(given) {
  return settings.engine.narrow ? printed(adopt(given)) : adopt(given);
}

/** @param {Value} value */
export function single(value) {
  return Math.fround(number(value));
}

/**
 * Whether a name fits a pattern, in which `*` stands for anything and `?` for one character.
 * @param {string} name
 * @param {string} pattern
 */
export function fits(name, pattern) {
  const [letters, wanted] = [[...fold(name)], [...fold(pattern)]];
  let [at, next, star, tried] = [0, 0, -1, 0];
  while (at < letters.length) {
    if (wanted[next] === "*") [star, tried] = [next++, at];
    else if (wanted[next] === "?" || wanted[next] === letters[at]) [at, next] = [at + 1, next + 1];
    else if (star >= 0) [at, next] = [++tried, star + 1];
    else return false;
  }
  return wanted.slice(next).every((letter) => letter === "*");
}

/**
 * @param {string} left
 * @param {string} right
 */
export function byName(left, right) {
  return Number(fold(left) > fold(right)) - Number(fold(left) < fold(right));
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
  const count = settings.engine.digits ?? 6;
  const cut = exact.slice(0, count + 1);
  const rounded = tiesToEven(cut, exact.slice(count + 1))
    ? `${cut}e${power}`
    : Math.abs(value).toExponential(count - 1);
  const [digits, exponent] = /** @type {[number, number]} */ (rounded.split("e").map(Number));
  const sign = value < 0 ? "-" : "";
  if (exponent >= -4 && exponent < count) return sign + Number(rounded);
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
