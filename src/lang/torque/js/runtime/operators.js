// The operators.

import { settings } from "./settings.js";
import { fold, integer, number, truth } from "./values.js";

/** @import { Value } from "./values.js" */

/** @satisfies {Record<string, (left: Value, right: Value) => Value>} */
export const operators = {
  add: (left, right) => number(left) + number(right),
  sub: (left, right) => number(left) - number(right),
  mul: (left, right) => number(left) * number(right),
  div: (left, right) => (number(right) === 0 && !settings.engine.dividesByZero ? 0 : number(left) / number(right)),
  mod(left, right) {
    if (settings.engine.integers !== "unsigned") return remainder(left, right);
    return ((number(left) | 0) % (number(right) | 0)) | 0;
  },
  bitand: bitwise(
    (left, right) => left & right,
    (left, right) => left & right,
  ),
  bitor: bitwise(
    (left, right) => left | right,
    (left, right) => left | right,
  ),
  bitxor: bitwise(
    (left, right) => left ^ right,
    (left, right) => left ^ right,
  ),
  shl: bitwise(
    (left, right) => left << right,
    (left, right) => left << (right & 63n),
  ),
  shr: bitwise(
    (left, right) => left >>> right,
    (left, right) => left >> (right & 63n),
  ),
  lt: (left, right) => Number(number(left) < number(right)),
  le: (left, right) => Number(number(left) <= number(right)),
  gt: (left, right) => Number(number(left) > number(right)),
  ge: (left, right) => Number(number(left) >= number(right)),
  eq: (left, right) => Number(number(left) === number(right)),
  ne: (left, right) => Number(number(left) !== number(right)),
  streq: (left, right) => Number(fold(left) === fold(right)),
  strne: (left, right) => Number(fold(left) !== fold(right)),
  neg: (operand) => -number(operand),
  not: (operand) => Number(!truth(operand)),
  bitnot: (operand) => complement(operand, 0),
};

const remainder = bitwise(
  (left, right) => (left >>> 0) % (right >>> 0),
  (left, right) => (right === 0n ? 0n : left % right),
);
const complement = bitwise(
  (operand) => ~operand,
  (operand) => ~operand,
);

/**
 * JavaScript's own bit operators drop fractions and wrap just as 32-bit engines do.
 * @param {(left: number, right: number) => number} narrow
 * @param {(left: bigint, right: bigint) => bigint} wide
 * @returns {(left: Value, right: Value) => Value}
 */
function bitwise(narrow, wide) {
  return (left, right) => {
    const { integers } = settings.engine;
    if (integers === "signed64") return integer(BigInt.asIntN(64, wide(wideBits(left), wideBits(right))));
    const bits = narrow(number(left), number(right));
    return integers === "unsigned" ? bits >>> 0 : integer(bits | 0);
  };
}

/** @param {Value} value */
function wideBits(value) {
  const limit = 2n ** 63n;
  const isExact = typeof value === "string" && /^-?\d{1,19}$/.test(value);
  const bits = isExact ? BigInt(value) : BigInt(Math.trunc(Math.min(Math.max(number(value) || 0, -1e19), 1e19)));
  return bits < -limit ? -limit : bits < limit ? bits : limit - 1n;
}

/**
 * Works out a long chain that is listed backwards, as it is evaluated: `a - b + c` is `[c, add, b, sub, a]`.
 * @param {(Value | typeof operators.add)[]} chain
 */
export function fromLast(chain) {
  let result = /** @type {Value} */ (chain.pop());
  while (chain.length > 0) {
    const operator = /** @type {typeof operators.add} */ (chain.pop());
    result = operator(result, /** @type {Value} */ (chain.pop()));
  }
  return result;
}
