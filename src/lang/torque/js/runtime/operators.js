// The operators. JavaScript's own bit operators drop fractions and wrap just as TorqueScript's do.

import { fold, number, truth } from "./values.js";

/** @import { Value } from "./values.js" */

/** @satisfies {Record<string, (left: Value, right: Value) => number>} */
export const operators = {
  add: (left, right) => number(left) + number(right),
  sub: (left, right) => number(left) - number(right),
  mul: (left, right) => number(left) * number(right),
  div: (left, right) => (number(right) === 0 ? 0 : number(left) / number(right)),
  mod: (left, right) => ((number(left) | 0) % (number(right) | 0)) | 0,
  bitand: (left, right) => (number(left) & number(right)) >>> 0,
  bitor: (left, right) => (number(left) | number(right)) >>> 0,
  bitxor: (left, right) => (number(left) ^ number(right)) >>> 0,
  shl: (left, right) => (number(left) << number(right)) >>> 0,
  shr: (left, right) => number(left) >>> number(right),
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
  bitnot: (operand) => ~number(operand) >>> 0,
};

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
