// The engine's classes.

import { settings } from "./settings.js";
import { fits, fold } from "./values.js";

/**
 * The parent of each class that has been asked for, if the engine has that class.
 * @type {Map<string, string | undefined>}
 */
const classParents = new Map();

/**
 * A class and its ancestors, in lower case.
 * @param {string} className
 * @param {string} parentIfUnlisted
 * @returns {string[]}
 */
export function ancestry(className, parentIfUnlisted = "SimObject") {
  const name = fold(className);
  if (name === "simobject") return [name];
  if (!classParents.has(name)) {
    classParents.set(name, parentOf((child) => fold(child) === name) ?? parentOf((child) => fits(name, child)));
  }
  return [name, ...ancestry(classParents.get(name) ?? parentIfUnlisted)];
}

/** @param {(child: string) => boolean} isMeant */
function parentOf(isMeant) {
  return Object.entries(settings.engine.classes).find(([, children]) => children.some(isMeant))?.[0];
}
