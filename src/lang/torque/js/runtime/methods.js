// The method chain, and `Parent::`.

import { ancestry } from "./classes.js";
import { Call, askHost, complete, findFunction, frame, isStandIn } from "./functions.js";
import { findObject } from "./objects.js";
import { miss, warn } from "./report.js";
import { settings } from "./settings.js";
import { fold, text } from "./values.js";

/** @import { SimObject } from "./objects.js" */
/** @import { Value } from "./values.js" */

/**
 * From a `class` to its `superClass`.
 * @type {Map<string, string>}
 */
const classLinks = new Map();

/** @param {SimObject} object */
export function linkClasses(object) {
  const [scriptClass, superClass] = scriptClasses(object);
  if (scriptClass && superClass && !classLinks.has(scriptClass)) classLinks.set(scriptClass, superClass);
}

/**
 * @param {SimObject} object
 * @param {Value} method
 */
export function findMethod(object, method) {
  return firstIn(methodChain(object), method);
}

/**
 * @param {Value} reference
 * @param {Value} method
 * @param {Value[]} values
 */
export function callMethod(reference, method, ...values) {
  return complete(methodCall(reference, method, values));
}

/**
 * @param {Value} reference
 * @param {Value} method
 * @param {Value[]} values
 */
export function methodCall(reference, method, values) {
  if (frame.isQuiet) return "";
  const object = findObject(reference);
  if (!object) return warn(`there is no object \`${text(reference)}\` to call \`${text(method)}\` on`);
  const given = [object.id, ...values];
  const found = findMethod(object, method);
  if (found && !isStandIn(found)) return new Call(found, given);
  const names = methodChain(object).map((namespace) => `${namespace}::${text(method)}`);
  // The host file knows the game better than a stand-in does.
  if (found) return askHost([...names, method], given) ?? new Call(found, given);
  const label = `${object.className} ${object.name || object.id}`;
  return (
    askHost([...names, method], given) ??
    miss(`${object.className}::${text(method)}`, `unknown method \`${text(method)}\` of ${label}`)
  );
}

/**
 * Calls a method that the script need not have.
 * @param {SimObject} object
 * @param {string} method
 * @param {Value[]} values
 */
export function callBack(object, method, ...values) {
  const found = findMethod(object, method);
  if (found) complete(new Call(found, [object.id, ...values]));
}

/**
 * @param {string} namespace empty in a plain function
 * @param {string} method
 * @param {Value[]} values
 */
export function callParent(namespace, method, ...values) {
  const name = namespace ? `${namespace}::${method}` : method;
  const beneath = findFunction(name, frame.layer);
  if (beneath) return complete(new Call(beneath, values));
  const inherited = namespace ? firstIn(chainAfter(fold(namespace), values[0] ?? ""), method) : undefined;
  if (inherited && settings.parentChain) return complete(new Call(inherited, values));
  const hint = inherited ? "; --quirk parent-chain would go on along the method chain" : "";
  return askHost([name], values) ?? miss(name, `\`Parent::${method}\` finds no \`${name}\` beneath this one${hint}`);
}

/** @param {SimObject} object */
function methodChain(object) {
  return followLinks([fold(object.name), ...scriptClasses(object), ...object.classes]);
}

/**
 * @param {string} namespace
 * @param {Value} reference
 */
function chainAfter(namespace, reference) {
  const object = findObject(reference);
  const own = object ? methodChain(object) : [];
  const chain = own.includes(namespace) ? own : followLinks(ancestry(namespace));
  return chain.slice(chain.indexOf(namespace) + 1);
}

/** @param {SimObject} object */
function scriptClasses(object) {
  return [fold(object.field("class")) || fold(object.field("className")), fold(object.field("superClass"))];
}

/** @param {string[]} namespaces */
function followLinks(namespaces) {
  /** @type {Set<string>} */
  const chain = new Set();
  for (let namespace of namespaces) {
    while (namespace && !chain.has(namespace)) {
      chain.add(namespace);
      namespace = classLinks.get(namespace) ?? "";
    }
  }
  return [...chain];
}

/**
 * @param {string[]} chain
 * @param {Value} method
 */
function firstIn(chain, method) {
  for (const namespace of chain) {
    const found = findFunction(`${namespace}::${text(method)}`);
    if (found) return found;
  }
  return undefined;
}
