// Objects: how they are found, their fields, and their places in sets and groups.

import { settings } from "./settings.js";
import { adopt, fold, integer, printed, text } from "./values.js";
import { wordsOf } from "./words.js";

/** @import { Value } from "./values.js" */

/** @type {Map<number, SimObject>} */
const objectsById = new Map();
/**
 * The holders of each name, oldest first.
 * @type {Map<string, SimObject[]>}
 */
const objectsByName = new Map();
const FIRST_DATABLOCK = 3;
const idsTaken = { datablocks: 0, others: 0 };

export class SimObject {
  /** @type {Value} */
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
    return objectsById.has(Number(this.id));
  }

  /** @param {string} className in lower case */
  isA(className) {
    return this.classes.includes(className);
  }

  /** @param {Value} name */
  field(name) {
    return this.fields.get(fold(name)) ?? "";
  }

  /**
   * An object may have taken its datablock's name.
   * @returns {SimObject | undefined}
   */
  get dataBlock() {
    const found = findObject(this.field("dataBlock"));
    if (found?.isA("simdatablock")) return found;
    return objectsByName.get(fold(this.field("dataBlock")))?.find((holder) => holder.isA("simdatablock")) ?? found;
  }

  /** @param {boolean} isDatablock */
  register(isDatablock) {
    // Datablocks that outgrow their range go on among the others.
    // The engine makes its own objects before anything else.
    const firstOwn = settings.engine.firstId - settings.engine.objects.length;
    const hasRoom = isDatablock && FIRST_DATABLOCK + idsTaken.datablocks < firstOwn;
    const id = hasRoom ? FIRST_DATABLOCK + idsTaken.datablocks++ : firstOwn + idsTaken.others++;
    this.id = integer(id);
    objectsById.set(id, this);
  }

  unregister() {
    this.sets.forEach((set) => set.remove(this));
    this.clear();
    this.rename("");
    objectsById.delete(Number(this.id));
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
  const { idTails } = settings.engine;
  if (typeof reference === "number") return objectsById.get(idTails ? Math.trunc(reference) : reference);
  const [first = "", ...steps] = fold(reference).split("/");
  let found = (idTails ? /^\d/ : /^\d+$/).test(first)
    ? objectsById.get(parseInt(first, 10))
    : objectsByName.get(first)?.at(-1);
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
  const { parts, writesParts } = settings.engine;
  const axis = Math.max(-1, ...parts.map((letters) => [...letters].indexOf(fold(name))));
  return axis >= 0 && (writesParts || text(reference).includes(" ")) ? (wordsOf(reference)[axis] ?? "") : "";
}

/**
 * @param {Value} reference
 * @param {Value} name
 * @param {Value} value
 */
export function setField(reference, name, value) {
  const kept = printed(adopt(value));
  findObject(reference)?.fields.set(fold(name), kept);
  return kept;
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
