// Variables. There are no arrays: indices are joined onto the name.

import { adopt, byName, fits, fold, text } from "./values.js";

/** @import { Value } from "./values.js" */

/**
 * @param {Value} name
 * @param {Value[]} indices
 */
export function indexed(name, ...indices) {
  return text(name) + indices.map(text).join("_");
}

/** The globals, or the locals of one call. */
export class Store {
  /** @type {Map<string, Value>} */
  #values = new Map();
  #spellings;

  /** @param {Map<string, string>} [spellings] where to keep the names as they are written */
  constructor(spellings) {
    this.#spellings = spellings;
  }

  /**
   * @param {string} name
   * @param {Value[]} indices
   */
  get(name, ...indices) {
    return this.#values.get(variableKey(name, indices)) ?? "";
  }

  /**
   * @param {string} name
   * @param {Value[]} rest any indices, then the value
   */
  set(name, ...rest) {
    const value = adopt(rest.pop());
    const key = variableKey(name, rest);
    if (this.#spellings?.has(key) === false) this.#spellings.set(key, indexed(name, ...rest).replace(/^\$/, ""));
    this.#values.set(key, value);
    return value;
  }

  /**
   * In name order, as they were first spelled. Those of the stand-ins are left out.
   * @param {Value} pattern
   */
  fitting(pattern) {
    const wanted = variableKey(pattern, []);
    const keys = [...this.#values.keys()].filter((key) => !key.startsWith("scriptdbg::") && fits(key, wanted));
    return keys.sort(byName).map((key) => this.#spellings?.get(key) ?? key);
  }

  /** @param {Value} pattern */
  deleteMatching(pattern) {
    this.fitting(pattern).forEach((name) => this.#values.delete(variableKey(name, [])));
  }
}

export const globals = new Store(new Map());

/**
 * @param {Value} name
 * @param {Value[]} indices
 */
function variableKey(name, indices) {
  const key = fold(indices.length > 0 ? indexed(name, ...indices) : name);
  return key[0] === "$" || key[0] === "%" ? key.slice(1) : key;
}
