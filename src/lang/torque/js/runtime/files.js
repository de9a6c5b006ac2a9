// The files that the build took in, those that the scripts write, and `exec`.

import { runTopLevel } from "./functions.js";
import { place, warn } from "./report.js";
import { settings } from "./settings.js";
import { byName, checkLength, fits, fold, integer, text, truth, whole } from "./values.js";

/** @import { Builtin, Value } from "./values.js" */
/** @typedef {{ path: string, body: (() => unknown) | string, hasRun: boolean }} ScriptFile */
/** @typedef {{ path: string, contents?: string, checksum?: number, isWritten?: boolean }} DataFile */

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
 * Every file that there is now, by its path in lower case.
 * @type {Map<string, DataFile>}
 */
const disk = new Map();

/**
 * @param {string} path
 * @param {ScriptFile["body"]} body its top level, or the warning that says why it cannot run
 */
export function defineFile(path, body) {
  const file = { path, body, hasRun: false };
  files.set(path, file);
  if (path <= (foldedFiles.get(fold(path))?.path ?? path)) foldedFiles.set(fold(path), file);
  defineData(path, 0);
}

/**
 * @param {string} path
 * @param {number} checksum
 * @param {string} [contents]
 */
export function defineData(path, checksum, contents) {
  disk.set(fold(path), { path, checksum, contents });
}

/** @param {string} path as it was defined */
export function runFile(path) {
  const file = files.get(path);
  return file ? runScript(file, false) : 0;
}

/** @type {Record<string, Builtin>} */
export const fileBuiltins = {
  exec(path = "", isQuiet = 0) {
    const sources = candidates(path);
    const name = [...sources, ...sources.map((source) => `${source}.dso`)].find((each) => disk.has(fold(each))) ?? "";
    const isWritten = disk.get(fold(name))?.isWritten;
    const file = isWritten ? undefined : (files.get(name) ?? foldedFiles.get(fold(name)));
    if (file) return runScript(file, settings.engine.quietExec && (truth(isQuiet) || fold(isQuiet) === "true"));
    const why = isWritten
      ? "a script wrote it, and JavaScript compiles nothing"
      : "there is no such file in this build";
    warn(`cannot exec \`${text(path)}\`: ${resolvePath(path) === undefined ? "it lies outside the script root" : why}`);
    return 0;
  },
  isFile: (path = "") => Number(candidates(path).some((name) => disk.has(fold(name)))),
  fileName: (path = "") => splitPath(path).name,
  fileBase: (path = "") => splitPath(path).base,
  fileExt: (path = "") => splitPath(path).ending,
  filePath: (path = "") => splitPath(path).folder,

  // What the stand-ins are made of. `runtime/disk.rs` says what each does.
  "scriptdbg::resolve": (path = "") => resolvePath(path) ?? "",
  "scriptdbg::runningFile": () => place.file.replace(/\.dso$/i, ""),
  "scriptdbg::isWritten": (path = "") => Number(dataAt(path)?.isWritten ?? false),
  "scriptdbg::read"(path = "") {
    const file = dataAt(path);
    if (file?.contents !== undefined) return `+${file.contents.replace(/\r\n?/g, "\n")}`;
    return file ? warn(`this build does not hold the text of \`${file.path}\``) : "";
  },
  "scriptdbg::write"(path = "", more = "", appends = 0) {
    const [name, old] = [resolvePath(path), dataAt(path)];
    if (!name) return 0;
    const kept = truth(appends) && old?.isWritten ? (old.contents ?? "") : "";
    checkLength(kept.length + text(more).length);
    disk.set(fold(name), { path: old?.isWritten ? old.path : name, contents: kept + text(more), isWritten: true });
    return 1;
  },
  "scriptdbg::delete": (path = "") => Number(disk.delete(fold(resolvePath(path) ?? ""))),
  "scriptdbg::checksum"(path = "") {
    const file = dataAt(path);
    return integer(file ? (file.checksum ?? crc32(file.contents ?? "")) : -1);
  },
  "scriptdbg::list"(path = "") {
    const pattern = resolvePath(path) ?? "";
    const names = [...disk.values()].map((file) => file.path).filter((name) => fits(name, pattern));
    return names.sort(byName).reduce((lines, name) => `${lines}${name}\n`, "");
  },
  "scriptdbg::lineAt": (lines = "", start = 0) => text(lines).slice(whole(start), lineEnd(lines, start)),
  "scriptdbg::nextLine"(lines = "", start = 0) {
    const next = lineEnd(lines, start) + 1;
    return whole(start) >= 0 && next < text(lines).length ? integer(next) : -1;
  },
  // The build has picked its mods.
  "scriptdbg::pickMods": () => 1,
};

/**
 * @param {ScriptFile} file
 * @param {boolean} isQuiet
 */
function runScript(file, isQuiet) {
  if (typeof file.body === "string") {
    warn(file.body);
    return 0;
  }
  if (!file.hasRun || settings.engine.execsAgain) {
    file.hasRun = true;
    runTopLevel(file.path, file.body, isQuiet);
  }
  return 1;
}

/**
 * @param {Value} lines
 * @param {Value} start
 */
function lineEnd(lines, start) {
  const end = whole(start) < 0 ? 0 : text(lines).indexOf("\n", whole(start));
  return end < 0 ? text(lines).length : end;
}

/** @param {string} contents */
function crc32(contents) {
  let sum = -1;
  for (const byte of new TextEncoder().encode(contents)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum;
}

/** @param {Value} path */
function dataAt(path) {
  return disk.get(fold(resolvePath(path) ?? ""));
}

/** @param {Value} path */
function candidates(path) {
  const name = resolvePath(path);
  if (!name) return [];
  return splitPath(name).ending ? [name] : [`${name}.tscript`, `${name}.cs`];
}

/**
 * The name from the script root, unless the path leaves it.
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
  return resolved.join("/");
}

/** @param {Value} path */
function splitPath(path) {
  const full = text(path).replaceAll("\\", "/");
  const slash = full.lastIndexOf("/");
  const name = full.slice(slash + 1);
  const dot = name.includes(".") ? name.lastIndexOf(".") : name.length;
  return { folder: full.slice(0, Math.max(slash, 0)), name, base: name.slice(0, dot), ending: name.slice(dot) };
}
