// The files that the build took in, and `exec`.

import { runTopLevel } from "./functions.js";
import { place, warn } from "./report.js";
import { fold, text } from "./values.js";

/** @import { Builtin, Value } from "./values.js" */
/** @typedef {{ path: string, body: (() => unknown) | string, hasRun: boolean }} ScriptFile */

/**
 * By their paths from the script root.
 * @type {Map<string, ScriptFile>}
 */
const files = new Map();
/**
 * By those paths in lower case. Of several that differ only in case, it has the first in name order.
 * @type {Map<string, ScriptFile>}
 */
const foldedFiles = new Map();

/**
 * @param {string} path
 * @param {ScriptFile["body"]} body its top level, or the warning that says why it cannot run
 */
export function defineFile(path, body) {
  const file = { path, body, hasRun: false };
  files.set(path, file);
  if (path <= (foldedFiles.get(fold(path))?.path ?? path)) foldedFiles.set(fold(path), file);
}

/** @param {string} path as it was defined */
export function runFile(path) {
  const file = files.get(path);
  return file ? runOnce(file) : 0;
}

/** @type {Record<string, Builtin>} */
export const fileBuiltins = {
  exec(path = "") {
    const file = findFile(path);
    if (file) return runOnce(file);
    warn(
      `cannot exec \`${text(path)}\`: ${resolvePath(path) ? "there is no such file in this build" : "it lies outside the script root"}`,
    );
    return 0;
  },
  isFile: (path = "") => Number(findFile(path) !== undefined),
  fileName: (path = "") => splitPath(path).name,
  fileBase: (path = "") => splitPath(path).base,
  fileExt: (path = "") => splitPath(path).ending,
  filePath: (path = "") => splitPath(path).folder,
};

/** @param {ScriptFile} file */
function runOnce(file) {
  if (typeof file.body === "string") {
    warn(file.body);
    return 0;
  }
  if (!file.hasRun) {
    file.hasRun = true;
    runTopLevel(file.path, file.body);
  }
  return 1;
}

/** @param {Value} path */
function findFile(path) {
  const key = resolvePath(path)?.join("/");
  if (key === undefined) return undefined;
  const endings = splitPath(key).ending ? [""] : [".tscript", ".cs"];
  return endings.map((ending) => files.get(key + ending) ?? foldedFiles.get(fold(key + ending))).find(Boolean);
}

/**
 * The steps from the script root, unless the path leaves it.
 * @param {Value} path
 */
function resolvePath(path) {
  const written = text(path).replaceAll("\\", "/");
  if (/^(\/|.:)/.test(written)) return undefined;
  const steps = written.split("/");
  const here = place.file.split("/").slice(0, -1);
  const resolved = steps[0] === "." || steps[0] === ".." ? here : steps[0] === "~" ? here.slice(0, 1) : [];
  for (const step of steps.slice(steps[0] === "~" ? 1 : 0)) {
    if (step === "..") {
      if (resolved.pop() === undefined) return undefined;
    } else if (step !== "." && step !== "") {
      resolved.push(step);
    }
  }
  return resolved;
}

/** @param {Value} path */
function splitPath(path) {
  const full = text(path).replaceAll("\\", "/");
  const slash = full.lastIndexOf("/");
  const name = full.slice(slash + 1);
  const dot = name.includes(".") ? name.lastIndexOf(".") : name.length;
  return { folder: full.slice(0, Math.max(slash, 0)), name, base: name.slice(0, dot), ending: name.slice(dot) };
}
