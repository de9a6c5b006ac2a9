// The built-ins for numbers and vectors.

import { settings } from "./settings.js";
import { formatFixed, integer, number, text, whole } from "./values.js";
import { wordsOf } from "./words.js";

/** @import { Builtin, Value } from "./values.js" */
/** @typedef {[number, number, number]} Vector */

/** @type {number | undefined} */
let randomState;

const LEHMER = { multiplier: 16807, modulus: 2147483647, firstSeed: 1376312589 };

/** @type {Record<string, Builtin>} */
export const mathsBuiltins = {
  mAbs: numeric(Math.abs),
  mFloor: (x = 0) => integer(Math.floor(number(x))),
  mCeil: (x = 0) => integer(Math.ceil(number(x))),
  mRound: numeric((x) => Math.sign(x) * Math.round(Math.abs(x))),
  mSqrt: numeric(Math.sqrt),
  // C gives 1 where JavaScript gives NaN.
  mPow: numeric((x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y)),
  mLog: numeric(Math.log),
  mSin: numeric(Math.sin),
  mCos: numeric(Math.cos),
  mTan: numeric(Math.tan),
  mAsin: numeric(Math.asin),
  mAcos: numeric(Math.acos),
  mAtan: numeric(Math.atan2),
  mDegToRad: numeric((x) => x * (Math.PI / 180)),
  mRadToDeg: numeric((x) => x * (180 / Math.PI)),
  mClamp: numeric((x, low, high) => (x < low ? low : x > high ? high : x)),
  getMin: numeric((x, y) => Math.min(x, y)),
  getMax: numeric((x, y) => Math.max(x, y)),
  mFloatLength: (x = 0, decimals = 0) => formatFixed(number(x), Math.min(Math.max(whole(decimals), 0), 100)),
  getRandom(...ends) {
    const [first = 0, second = 0] = ends.map(whole);
    const [low, count] = [Math.min(first, second), Math.abs(first - second) + 1];
    if (!settings.engine.lehmerRandom) return ends.length === 0 ? random() : low + Math.floor(random() * count);
    randomState = (engineSeed() * LEHMER.multiplier) % LEHMER.modulus;
    return ends.length === 0 ? randomState / LEHMER.modulus : integer(low + (randomState % count));
  },
  "scriptdbg::seed": () => integer(engineSeed()),
  "scriptdbg::setSeed": (seed = 0) => (randomState = asSeed(whole(seed))),
  vectorAdd: vectors(([ax, ay, az], [bx, by, bz]) => [ax + bx, ay + by, az + bz]),
  vectorSub: vectors(difference),
  vectorScale: (value = "", factor = 0) => vectorText(vector(value).map((part) => part * number(factor))),
  vectorDot: vectors(dot),
  vectorCross: vectors(([ax, ay, az], [bx, by, bz]) => [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]),
  vectorLen: vectors(magnitude),
  vectorDist: vectors((a, b) => magnitude(difference(a, b))),
  vectorNormalize: vectors((a) => a.map((part) => part / (magnitude(a) || 1))),
};

function engineSeed() {
  return randomState ?? asSeed(LEHMER.firstSeed + settings.seed);
}

/**
 * From 0 the generator would never move.
 * @param {number} seed
 */
function asSeed(seed) {
  return ((seed % LEHMER.modulus) + LEHMER.modulus) % LEHMER.modulus || 1;
}

/** Mulberry32, which draws what scriptdbg itself draws from the same seed. */
function random() {
  randomState = ((randomState ?? settings.seed) + 0x6d2b79f5) | 0;
  let mixed = Math.imul(randomState ^ (randomState >>> 15), randomState | 1);
  mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
  return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
}

/**
 * @param {(x: number, y: number, z: number) => number} compute
 * @returns {Builtin}
 */
function numeric(compute) {
  return (x = 0, y = 0, z = 0) => compute(number(x), number(y), number(z));
}

/**
 * @param {(a: Vector, b: Vector) => number | number[]} compute
 * @returns {Builtin}
 */
function vectors(compute) {
  return (a = "", b = "") => {
    const result = compute(vector(a), vector(b));
    return typeof result === "number" ? result : vectorText(result);
  };
}

/**
 * @param {Value} value
 * @returns {Vector}
 */
function vector(value) {
  const [x = 0, y = 0, z = 0] = wordsOf(value).map(number);
  return [x, y, z];
}

/** @param {number[]} parts */
function vectorText(parts) {
  return parts.map(text).join(" ");
}

/**
 * @param {Vector} a
 * @param {Vector} b
 * @returns {Vector}
 */
function difference([ax, ay, az], [bx, by, bz]) {
  return [ax - bx, ay - by, az - bz];
}

/**
 * @param {Vector} a
 * @param {Vector} b
 */
function dot([ax, ay, az], [bx, by, bz]) {
  return ax * bx + ay * by + az * bz;
}

/** @param {Vector} a */
function magnitude(a) {
  return Math.sqrt(dot(a, a));
}
