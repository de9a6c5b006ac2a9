// The built-in methods of SimObject and SimSet.

import { schedule } from "./events.js";
import { deleteObject, join } from "./lifetime.js";
import { callMethod, findMethod, methodCall } from "./methods.js";
import { findObject, removeFrom, setField } from "./objects.js";
import { warn } from "./report.js";
import { fold, text, whole } from "./values.js";

/** @import { SimObject } from "./objects.js" */
/** @import { Body } from "./functions.js" */
/** @import { Value } from "./values.js" */
/** @typedef {Record<string, (object: SimObject, ...values: Value[]) => unknown>} Methods */

/** @type {Methods} */
const objectMethods = {
  getClassName: (object) => object.className,
  isMemberOfClass: (object, name = "") => Number(object.isA(fold(name))),
  getId: (object) => object.id,
  getName: (object) => object.name,
  setName: (object, name = "") => object.rename(text(name)),
  isMethod: (object, method = "") => Number(findMethod(object, method) !== undefined),
  getGroup: (object) => object.group?.id ?? 0,
  getDataBlock: (object) => object.dataBlock?.id ?? 0,
  getFieldValue: (object, name = "") => object.field(name),
  setFieldValue: (object, name = "", value = "") => void setField(object.id, name, value),
  call: (object, method = "", ...values) => methodCall(object.id, method, values),
  schedule: (object, delay = 0, method = "", ...values) =>
    schedule(delay, object, () => callMethod(object.id, method, ...values)),
  delete: (object) => deleteObject(object.id),
};

/** @type {Methods} */
const setMethods = {
  add: (set, ...references) => eachObject(references, (member) => join(set, member)),
  remove: (set, ...references) => eachObject(references, (member) => set.remove(member)),
  getCount: (set) => set.members.length,
  getObject: (set, index = 0) => set.members[whole(index)]?.id ?? -1,
  isMember: (set, reference = "") => Number(findObject(reference)?.sets.has(set) ?? false),
  bringToFront: (set, reference = "") => moveMember(set, reference, "unshift"),
  pushToBack: (set, reference = "") => moveMember(set, reference, "push"),
  clear: (set) => set.clear(),
  deleteAllObjects(set) {
    for (let member = set.members.at(-1); member; member = set.members.at(-1)) {
      deleteObject(member.id);
      set.remove(member);
    }
  },
};

/** @type {Record<string, Body>} */
export const objectBuiltins = {
  isObject: (reference = "") => Number(findObject(reference) !== undefined),
  nameToID: (reference = "") => findObject(reference)?.id ?? -1,
  ...inNamespace("SimObject", objectMethods),
  ...inNamespace("SimSet", setMethods),
};

/**
 * What `foreach` walks: a set by index, so that it sees the changes made on the way.
 * @param {Value} reference
 */
export function* membersOf(reference) {
  const set = findObject(reference);
  if (!set?.isA("simset")) warn(`\`foreach\` needs a set, and \`${text(reference)}\` is none`);
  for (const member of set?.members ?? []) yield member.id;
}

/**
 * @param {string} className
 * @param {Methods} methods
 * @returns {Record<string, Body>}
 */
function inNamespace(className, methods) {
  const entries = Object.entries(methods).map(([name, method]) => {
    /** @type {Body} */
    const builtin = (reference = "", ...values) => {
      const object = findObject(reference);
      if (object?.isA(fold(className))) return method(object, ...values);
      return warn(`there is no ${className} \`${text(reference)}\` to call \`${name}\` on`);
    };
    return [`${className}::${name}`, builtin];
  });
  return Object.fromEntries(entries);
}

/**
 * @param {Value[]} references
 * @param {(object: SimObject) => void} act
 */
function eachObject(references, act) {
  for (const reference of references) {
    const object = findObject(reference);
    if (object) act(object);
    else warn(`there is no object \`${text(reference)}\``);
  }
}

/**
 * @param {SimObject} set
 * @param {Value} reference
 * @param {"push" | "unshift"} insert
 */
function moveMember(set, reference, insert) {
  const member = findObject(reference);
  if (!member?.sets.has(set)) return;
  removeFrom(set.members, member);
  set.members[insert](member);
}
