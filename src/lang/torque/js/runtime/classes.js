// The engine's classes.

import { fold } from "./values.js";

const CLASSES_BY_PARENT = {
  SimObject: ["SimSet", "ScriptObject", "SimDataBlock", "SceneObject"],
  SimSet: ["SimGroup"],
  SimGroup: ["ScriptGroup", "GuiControl"],
  SceneObject: ["GameBase"],
  GameBase: ["ShapeBase"],
  ShapeBase: ["Player", "Item", "StaticShape", "Vehicle", "Camera"],
  Player: ["AIPlayer"],
  SimDataBlock: ["GameBaseData"],
  GameBaseData: ["ShapeBaseData"],
  ShapeBaseData: ["PlayerData", "ItemData", "StaticShapeData", "VehicleData", "CameraData"],
  PlayerData: ["AIPlayerData"],
};

const CLASS_PARENTS = new Map(
  Object.entries(CLASSES_BY_PARENT).flatMap(([parent, names]) => names.map((name) => [fold(name), fold(parent)])),
);

/**
 * A class and its ancestors, in lower case.
 * @param {string} className
 * @param {string} parentIfUnlisted
 * @returns {string[]}
 */
export function ancestry(className, parentIfUnlisted = "SimObject") {
  const name = fold(className);
  if (name === "simobject") return [name];
  const parent = CLASS_PARENTS.get(name) ?? (/^gui.*ctrl$/s.test(name) ? "GuiControl" : parentIfUnlisted);
  return [name, ...ancestry(parent)];
}
