// Making and deleting objects.

import { ancestry } from "./classes.js";
import { cancelEventsOf } from "./events.js";
import { frame } from "./functions.js";
import { callBack, linkClasses } from "./methods.js";
import { SimObject, findObject } from "./objects.js";
import { warn } from "./report.js";
import { settings } from "./settings.js";
import { globals } from "./store.js";
import { adopt, fold, printed, text } from "./values.js";

/** @import { Value } from "./values.js" */
/**
 * A plain object, or a function that sets each field in turn.
 * @typedef {Record<string, Value> | ((set: (name: Value, value: Value) => void) => void)} Props
 */
/**
 * Objects that exist, or a function that makes them inside their parent.
 * @typedef {Value[] | ((inside: Maker) => void)} Children
 */
/** @typedef {(className: Value, name: Value, source: Value, props?: Props, children?: Children) => Value} Declare */
/**
 * @typedef {object} Maker
 * @property {(className: Value, name: Value, props?: Props, children?: Children) => Value} create
 * @property {Declare} copy
 * @property {Declare} singleton
 * @property {Declare} datablock
 */

/**
 * The ways to make an object.
 * @param {SimObject} [parent]
 * @returns {Maker}
 */
export function maker(parent) {
  const copy = declarer("new", parent);
  return {
    create: (className, name, props, children) => copy(className, name, "", props, children),
    copy,
    singleton: declarer("singleton", parent),
    datablock: declarer("datablock", parent),
  };
}

/** @param {Value} reference */
export function deleteObject(reference) {
  const first = findObject(reference);
  // Groups may nest deeper than JavaScript's stack does.
  const dying = first && beginDeleting(first) ? [first] : [];
  for (let object = dying.at(-1); object; object = dying.at(-1)) {
    const member = object.isA("simgroup") ? object.members.at(-1) : undefined;
    if (!member) {
      object.unregister();
      cancelEventsOf(object);
      dying.pop();
    } else if (beginDeleting(member)) {
      dying.push(member);
    } else {
      object.remove(member);
    }
  }
  return "";
}

/**
 * Adds an object to a set, unless that would put a group inside itself.
 * @param {SimObject} set
 * @param {SimObject} member
 */
export function join(set, member) {
  /** @type {SimObject | undefined} */
  let outer = set.isA("simgroup") && (member === set || member.members.length > 0) ? set : undefined;
  while (outer && outer !== member) outer = outer.group;
  if (outer) warn("a group cannot hold itself");
  else set.add(member);
}

/**
 * @param {"new" | "singleton" | "datablock"} keyword
 * @param {SimObject} [parent]
 * @returns {Declare}
 */
function declarer(keyword, parent) {
  return (className, name, source, props = {}, children) => {
    if (frame.isQuiet) return 0;
    const original = findObject(source);
    if (!original && text(source) !== "") {
      warn(`there is no object \`${text(source)}\` to copy from`);
      if (settings.engine.needsSource) return 0;
    }
    const existing = keyword === "new" ? undefined : findObject(name);
    const unlisted = keyword === "datablock" ? "SimDataBlock" : children ? "SimGroup" : "SimObject";
    const object = existing ?? new SimObject(text(className), ancestry(text(className), unlisted));
    fill(object, original, props);
    linkClasses(object);
    if (!existing) {
      object.register(keyword === "datablock");
      object.rename(text(name));
      announce(object, "onAdd");
      const group = parent ?? homeOf(object);
      if (object.exists && group?.exists && group.isA("simset")) join(group, object);
    }
    if (typeof children === "function") children(maker(object));
    else children?.map(findObject).forEach((child) => child && join(object, child));
    return object.id;
  };
}

/**
 * @param {SimObject} object
 * @param {SimObject | undefined} original
 * @param {Props} props
 */
function fill({ fields }, original, props) {
  original?.fields.forEach((value, name) => fields.set(name, value));
  /** @type {(name: Value, value: Value) => void} */
  const set = (name, value) => void fields.set(fold(name), printed(adopt(value)));
  if (typeof props === "function") props(set);
  else Object.entries(props).forEach(([name, value]) => set(name, value));
}

/**
 * The group for an object that is declared in no other. An engine leaves it where its `onAdd` has put it.
 * @param {SimObject} object
 */
function homeOf(object) {
  const [root, dataBlocks] = settings.engine.objects.map(findObject).map((own) => (own === object ? undefined : own));
  if (object.group && settings.engine.name !== "none") return undefined;
  const asked = findObject(globals.get("instantGroup"));
  return (object.isA("simdatablock") ? dataBlocks : undefined) ?? (asked?.isA("simgroup") ? asked : root);
}

/** @param {SimObject} object */
function beginDeleting(object) {
  if (object.isDying) return false;
  object.isDying = true;
  announce(object, "onRemove");
  return true;
}

/**
 * @param {SimObject} object
 * @param {"onAdd" | "onRemove"} callback
 */
function announce(object, callback) {
  if (object.isA("scriptobject") || object.isA("scriptgroup")) {
    callBack(object, callback);
  } else if (object.isA("gamebase")) {
    const data = object.dataBlock;
    if (data) callBack(data, callback, object.id);
  }
}
