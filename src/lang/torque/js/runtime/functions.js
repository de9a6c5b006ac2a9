// Functions, the packages that are laid over them, and the calls that are running.

import { ScriptError, miss, place, warn } from "./report.js";
import { settings } from "./settings.js";
import { Store } from "./store.js";
import { adopt, fold, passed, text } from "./values.js";

/** @import { Builtin, Value } from "./values.js" */
/** @typedef {(...values: Value[]) => unknown} Body */
/** @typedef {{ name: string, functions: Map<string, Definition> }} Layer */
/** @typedef {{ body: Body, layer: Layer, file: string, isQuiet?: boolean }} Definition */
/** @typedef {{ layer: Layer, locals?: Store, isTopLevel: boolean, isQuiet?: boolean }} Frame */

const MAX_DEPTH = 1024;

/** @type {Layer} */
const engineLayer = { name: "", functions: new Map() };
/** @type {Layer} */
const standInLayer = { name: "", functions: new Map() };
/** @type {Layer} */
const plainLayer = { name: "", functions: new Map() };
/**
 * What a file's top level has for a layer.
 * @type {Layer}
 */
const topLevel = { name: "", functions: new Map() };
/** What a lookup passes through, lowest first. The active packages follow these three. */
const layers = [engineLayer, standInLayer, plainLayer];
/**
 * A package that is activated ahead of its definition is here too, with no functions.
 * @type {Map<string, Layer>}
 */
const packages = new Map();
/** @type {Map<string, Body>} */
const hostFunctions = new Map();

let definingLayer = plainLayer;
let depth = 0;
/** @type {Frame} */
export let frame = { layer: plainLayer, isTopLevel: true };

/** A call that is ready to be made. A built-in may give one, so that it takes no room on JavaScript's stack meanwhile. */
export class Call {
  /**
   * @param {Definition} definition
   * @param {Value[]} values
   */
  constructor(definition, values) {
    this.definition = definition;
    this.values = values.map(passed);
  }
}

/** @param {Record<string, Body>} builtins */
export function defineBuiltins(builtins) {
  for (const [name, body] of Object.entries(builtins)) {
    engineLayer.functions.set(fold(name), { body, layer: engineLayer, file: "" });
  }
}

/**
 * The engine's functions that are written in TorqueScript, but for those that the host file answers in their place.
 * @param {() => void} defineAll
 */
export function defineStandIns(defineAll) {
  definingLayer = standInLayer;
  defineAll();
  definingLayer = plainLayer;
  hostFunctions.forEach((_, name) => standInLayer.functions.delete(name));
}

/** @param {string} name */
export function dropBuiltin(name) {
  engineLayer.functions.delete(fold(name));
}

/** @param {Definition} definition */
export function isStandIn(definition) {
  return definition.layer === standInLayer;
}

/**
 * @param {string} name
 * @param {Body} body
 */
export function defineFunction(name, body) {
  if (frame.isQuiet) return;
  definingLayer.functions.set(fold(name), { body, layer: definingLayer, file: place.file });
}

/**
 * @param {string} name
 * @param {() => void} defineAll
 */
export function definePackage(name, defineAll) {
  const outer = definingLayer;
  definingLayer = packageNamed(name);
  if (!isDefined(definingLayer)) definingLayer.name = name;
  try {
    defineAll();
  } finally {
    definingLayer = outer;
  }
}

/**
 * Stands in for a function of the game.
 * @param {string} name
 * @param {Value[]} answers One for each call; the last repeats. There are none for `eval`, `ask` and `do`.
 */
export function defineAnswers(name, answers) {
  let calls = 0;
  hostFunctions.set(
    fold(name),
    () =>
      answers[calls++] ?? answers.at(-1) ?? warn(`in JavaScript, only fixed values with no \`do\` answer \`${name}\``),
  );
}

/**
 * @param {Value} name
 * @param {Layer} [above] Only what lies beneath this layer is searched.
 */
export function findFunction(name, above) {
  const key = fold(name);
  const end = above ? layers.indexOf(above) : -1;
  for (let index = (end < 0 ? layers.length : end) - 1; index >= 0; index--) {
    const found = layers[index]?.functions.get(key);
    if (found) return found;
  }
  return undefined;
}

/**
 * @param {Value} name
 * @param {Value[]} values
 */
export function callFunction(name, ...values) {
  return complete(functionCall(name, values));
}

/**
 * @param {Value} name
 * @param {Value[]} values
 */
export function functionCall(name, values) {
  if (frame.isQuiet) return "";
  const found = findFunction(name);
  if (found) return new Call(found, values);
  return askHost([name], values) ?? miss(text(name), `unknown function \`${text(name)}\``);
}

/**
 * The answer for the first of these names that the host file has.
 * @param {Value[]} names
 * @param {Value[]} values
 */
export function askHost(names, values) {
  const answer = names.map((name) => hostFunctions.get(fold(name))).find(Boolean);
  return answer && adopt(answer(...values));
}

/**
 * Makes a call, or passes on the value that stands in for one.
 * @param {unknown} pending
 */
export function complete(pending) {
  // A built-in works in its caller's frame, at its caller's place.
  while (pending instanceof Call && pending.definition.layer === engineLayer) {
    pending = pending.definition.body(...pending.values);
  }
  if (!(pending instanceof Call)) return passed(pending);
  if (depth > MAX_DEPTH) throw new ScriptError(`recursion too deep: more than ${MAX_DEPTH} nested calls`);
  const { body, layer, file, isQuiet } = pending.definition;
  const outer = frame;
  const { file: outerFile, line: outerLine } = place;
  frame = { layer, isTopLevel: layer === topLevel, isQuiet };
  // A stand-in has no place but its caller's.
  if (layer !== standInLayer) place.file = file;
  depth += 1;
  try {
    return passed(body(...pending.values));
  } catch (error) {
    // JavaScript's own stack or strings ran out first.
    throw error instanceof RangeError ? new ScriptError(`runaway recursion or text: ${error.message}`) : error;
  } finally {
    depth -= 1;
    frame = outer;
    place.file = outerFile;
    place.line = outerLine;
  }
}

/**
 * @param {string} file
 * @param {Body} body
 * @param {boolean} [isQuiet] It makes no calls, functions or objects.
 */
export function runTopLevel(file, body, isQuiet) {
  complete(new Call({ body, layer: topLevel, file, isQuiet }, []));
}

/** A new store, which is where `nextToken` puts its token during the present call. */
export function newLocals() {
  const locals = new Store();
  frame.locals ??= locals;
  return locals;
}

/** @type {Record<string, Builtin>} */
export const packageBuiltins = {
  activatePackage(name = "") {
    const layer = packageNamed(name);
    if (!layers.includes(layer)) layers.push(layer);
    return "";
  },
  deactivatePackage(name = "") {
    const index = layers.indexOf(packageNamed(name));
    if (index >= 0) layers.splice(index, settings.engine.deactivatesLater ? Infinity : 1);
    return "";
  },
  isPackage: (name = "") => Number(isDefined(packageNamed(name))),
  isActivePackage: (name = "") => Number(layers.includes(packageNamed(name))),
  getPackageList: () =>
    layers
      .slice(3)
      .map((layer) => layer.name)
      .join(" "),
};

/** @param {Value} name */
function packageNamed(name) {
  const layer = packages.get(fold(name)) ?? { name: text(name), functions: new Map() };
  packages.set(fold(name), layer);
  return layer;
}

/** @param {Layer} layer */
function isDefined(layer) {
  return layer.functions.size > 0;
}
