// Objects: how they are found, their fields, and their places in sets and groups.

import { adopt, fold, text } from "./values.js";
import { wordsOf } from "./words.js";

/** @import { Value } from "./values.js" */

/** @type {Map<number, SimObject>} */
const objectsById = new Map();
/**
 * The holders of each name, oldest first.
 * @type {Map<string, SimObject[]>}
 */
const objectsByName = new Map();
const nextIds = { datablock: 3, other: 1027 };

export class SimObject {
  id = 0;
  name = "";
  /** @type {Map<string, Value>} */
  fields = new Map();
  /** @type {SimObject[]} */
  members = [];
  /**
   * The sets that it is in, its group among them.
   * @type {Set<SimObject>}
   */
  sets = new Set();
  /** @type {SimObject | undefined} */
  group;
  isDying = false;

  /**
   * @param {string} className
   * @param {string[]} classes that class and its ancestors, in lower case
   */
  constructor(className, classes) {
    this.className = className;
    this.classes = classes;
  }

  get exists() {
    return objectsById.has(this.id);
  }

  /** @param {string} className in lower case */
  isA(className) {
    return this.classes.includes(className);
  }

  /** @param {Value} name */
  field(name) {
    return this.fields.get(fold(name)) ?? "";
  }

  /** @param {boolean} isDatablock */
  register(isDatablock) {
    // Datablocks that outgrow their range go on among the others.
    const range = isDatablock && nextIds.datablock < 1027 ? "datablock" : "other";
    this.id = nextIds[range]++;
    objectsById.set(this.id, this);
  }

  unregister() {
    this.sets.forEach((set) => set.remove(this));
    this.clear();
    this.rename("");
    objectsById.delete(this.id);
  }

  /** @param {string} name */
  rename(name) {
    removeFrom(objectsByName.get(fold(this.name)) ?? [], this);
    this.name = name;
    if (name === "") return;
    const holders = objectsByName.get(fold(name)) ?? [];
    holders.push(this);
    objectsByName.set(fold(name), holders);
  }

  /** @param {SimObject} member */
  add(member) {
    if (member.sets.has(this)) return;
    if (this.isA("simgroup")) {
      member.group?.remove(member);
      member.group = this;
    }
    this.members.push(member);
    member.sets.add(this);
  }

  /** @param {SimObject} member */
  remove(member) {
    if (!member.sets.delete(this)) return;
    removeFrom(this.members, member);
    if (member.group === this) member.group = undefined;
  }

  clear() {
    [...this.members].reverse().forEach((member) => this.remove(member));
  }
}

/**
 * @param {Value} reference an id, a name or a path
 * @returns {SimObject | undefined}
 */
export function findObject(reference) {
  if (typeof reference === "number") return objectsById.get(reference);
  const [first = "", ...steps] = fold(reference).split("/");
  let found = /^\d+$/.test(first) ? objectsById.get(Number(first)) : objectsByName.get(first)?.at(-1);
  for (const step of steps) {
    found = found?.members.find((member) => fold(member.name) === step);
  }
  return found;
}

/**
 * @param {Value} reference
 * @param {string} name
 */
export function getField(reference, name) {
  const object = findObject(reference);
  if (object) return object.field(name);
  const axis = ["x", "y", "z", "w"].indexOf(fold(name));
  return axis >= 0 && text(reference).includes(" ") ? (wordsOf(reference)[axis] ?? "") : "";
}

/**
 * @param {Value} reference
 * @param {Value} name
 * @param {Value} value
 */
export function setField(reference, name, value) {
  findObject(reference)?.fields.set(fold(name), adopt(value));
  return adopt(value);
}

/**
 * The id of the member with an `internalName`, or 0.
 * @param {Value} reference
 * @param {Value} name
 * @param {boolean} atAnyDepth
 */
export function findInternal(reference, name, atAnyDepth) {
  const waiting = [...(findObject(reference)?.members ?? [])].reverse();
  // Sets may hold one another.
  const opened = new Set();
  for (let member = waiting.pop(); member; member = waiting.pop()) {
    if (fold(member.field("internalName")) === fold(name)) return member.id;
    if (atAnyDepth && !opened.has(member)) {
      opened.add(member);
      [...member.members].reverse().forEach((inner) => waiting.push(inner));
    }
  }
  return 0;
}

/**
 * @template Item
 * @param {Item[]} list
 * @param {Item} item
 */
export function removeFrom(list, item) {
  // From the end, because groups are emptied last to first.
  const index = list.lastIndexOf(item);
  if (index >= 0) list.splice(index, 1);
}
