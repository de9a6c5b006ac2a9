// What the generated code and its users call: `$`, `$f` and `$g`.

import { eventBuiltins, runEventsUntil } from "./events.js";
import { defineData, defineFile, fileBuiltins, runFile } from "./files.js";
import {
  callFunction,
  defineAnswers,
  defineBuiltins,
  defineFunction,
  definePackage,
  defineStandIns,
  dropBuiltin,
  findFunction,
  functionCall,
  newLocals,
  packageBuiltins,
} from "./functions.js";
import { deleteObject, maker } from "./lifetime.js";
import { mathsBuiltins } from "./maths.js";
import { callMethod, callParent } from "./methods.js";
import { findInternal, getField, setField } from "./objects.js";
import { fromLast, operators } from "./operators.js";
import { Quit, ScriptError, complain, located, place, print, sumUp, warn } from "./report.js";
import { settings } from "./settings.js";
import { membersOf, objectBuiltins } from "./simulation.js";
import { globals, indexed } from "./store.js";
import { stringBuiltins, withoutColours } from "./strings.js";
import { concat, printed, single, text, truth, whole } from "./values.js";
import { wordBuiltins, wordsOf } from "./words.js";

/** @import { Body } from "./functions.js" */
/** @import { Builtin, Value } from "./values.js" */

/** @type {Record<string, Body>} */
const generalBuiltins = {
  echo: logger(print),
  warn: logger((line) => complain(located(`warning: ${line}`))),
  error: logger((line) => complain(located(`error: ${line}`))),
  quit() {
    throw new Quit("the script called quit()");
  },
  assert(ok = "", message = "") {
    if (!truth(ok)) throw new ScriptError(`assertion failed: ${text(message)}`);
    return "";
  },
  eval: () => warn("`eval` does nothing in JavaScript"),
  call: (name = "", ...values) => functionCall(name, values),
  isFunction: (name = "") => Number(findFunction(name) !== undefined),
  deleteVariables(pattern = "") {
    globals.deleteMatching(pattern);
    return "";
  },
  "scriptdbg::globals": (pattern = "") => globals.fitting(pattern).reduce((lines, name) => `${lines}$${name}\n`, ""),
  "scriptdbg::leftOver": (value = "") => value,
  "scriptdbg::global": (name = "") => globals.get(text(name)),
  "scriptdbg::show"(name = "", ...values) {
    while (values.at(-1) === "") values.pop();
    const spelled = values.map((value) =>
      typeof value === "string" ? JSON.stringify(withoutColours(value)) : text(value),
    );
    print(`<<${text(name)}(${spelled.join(", ")})>>`);
    return "";
  },
};

[
  generalBuiltins,
  packageBuiltins,
  objectBuiltins,
  eventBuiltins,
  fileBuiltins,
  stringBuiltins,
  wordBuiltins,
  mathsBuiltins,
].forEach(defineBuiltins);

const $ = {
  ...operators,
  ...maker(),
  concat,
  locals: newLocals,
  registerFunction: defineFunction,
  /** @type {(namespace: string, name: string, body: Body) => void} */
  registerMethod: (namespace, name, body) => defineFunction(`${namespace}::${name}`, body),
  package: definePackage,
  deleteObject,
  prop: getField,
  setProp: setField,
  call: callMethod,
  /** @type {(namespace: string, name: string, ...values: Value[]) => Value} */
  nsCall: (namespace, name, ...values) => callFunction(`${namespace}::${name}`, ...values),
  parent: callParent,
  runUntil: runEventsUntil,

  // The rest is for the generated code.
  /** @type {(line: number) => void} */
  at: (line) => void (place.line = line),
  truth,
  whole,
  single,
  printed,
  indexed,
  words: wordsOf,
  members: membersOf,
  /** @type {(reference: Value, name: Value) => Value} */
  member: (reference, name) => findInternal(reference, name, false),
  /** @type {(reference: Value, name: Value) => Value} */
  descendant: (reference, name) => findInternal(reference, name, true),
  fromLast,
  warn,
  file: defineFile,
  data: defineData,
  standIns: defineStandIns,
  answers: defineAnswers,
  run,
};

export const api = { $, $f: { call: callFunction }, $g: globals };

/**
 * Offers the API, then runs the files and their events.
 * @param {string[]} paths
 * @param {typeof settings} chosen
 * @param {string} commandLine
 */
function run(paths, chosen, commandLine) {
  const host = typeof module === "object" ? module : undefined;
  if (host) host.exports = api;
  else Object.assign(globalThis, { TorqueScript: api });
  Object.assign(settings, chosen);
  settings.engine.lacks.forEach(dropBuiltin);
  try {
    if (findFunction("scriptdbg::boot")) callFunction("scriptdbg::boot", commandLine);
    paths.forEach(runFile);
    runEventsUntil(settings.untilMs);
  } catch (error) {
    if (error instanceof Quit) return;
    // Only a program of its own may set the exit status. Whoever else loaded it gets the error.
    if (!(error instanceof ScriptError && host && typeof require === "function" && require.main === host)) throw error;
    complain(error.message);
    process.exitCode = 1;
  } finally {
    sumUp();
  }
}

/**
 * @param {(line: string) => void} write
 * @returns {Builtin}
 */
function logger(write) {
  return (...values) => {
    write(withoutColours(concat(...values)));
    return "";
  };
}
