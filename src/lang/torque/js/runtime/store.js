// Variables. There are no arrays: indices are joined onto the name.

import { adopt, fold, text } from "./values.js";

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
    this.#values.set(variableKey(name, rest), value);
    return value;
  }

  /** @param {Value} pattern a name in which `*` stands for anything */
  deleteMatching(pattern) {
    const parts = variableKey(pattern, []).split("*");
    for (const name of this.#values.keys()) {
      if (matchesParts(name, parts)) this.#values.delete(name);
    }
  }
}

export const globals = new Store();

/**
 * @param {Value} name
 * @param {Value[]} indices
 */
function variableKey(name, indices) {
  const key = fold(indices.length > 0 ? indexed(name, ...indices) : name);
  return key[0] === "$" || key[0] === "%" ? key.slice(1) : key;
}

/**
 * @param {string} name
 * @param {string[]} parts what stands between a pattern's wildcards
 */
function matchesParts(name, [first = "", ...middle]) {
  const last = middle.pop();
  if (last === undefined) return name === first;
  let at = first.length;
  for (const part of middle) {
    at = name.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && at + last.length <= name.length;
}
