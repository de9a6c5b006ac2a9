// What the build was told.

/**
 * The engine's profile. `Engine` in `engine/mod.rs` says what each key means.
 * @typedef {object} Engine
 * @property {string} name
 * @property {string[]} lacks
 * @property {number} firstId
 * @property {string[]} objects
 * @property {boolean} execsAgain
 * @property {boolean} quietExec
 * @property {boolean} deactivatesLater
 * @property {number | null} digits
 * @property {boolean} narrow
 * @property {"unsigned" | "signed32" | "signed64"} integers
 * @property {boolean} dividesByZero
 * @property {boolean} restAtMinusOne
 * @property {boolean} findsEmptyText
 * @property {boolean} idTails
 * @property {boolean} needsSource
 * @property {string[]} parts
 * @property {boolean} writesParts
 * @property {boolean} lehmerRandom
 * @property {boolean} countsMisses
 * @property {Record<string, string[]>} classes
 */

export const settings = {
  seed: 0,
  untilMs: 0,
  parentChain: false,
  countsBytes: false,
  engine: /** @type {Engine} */ ({}),
};
