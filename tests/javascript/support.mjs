// Runs the binary that SCRIPTDBG names, and node, in a scratch folder.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";

const BINARY = path.resolve(process.env.SCRIPTDBG ?? "target/debug/scriptdbg");
const SCRATCH = fs.mkdtempSync(path.join(os.tmpdir(), "scriptdbg-"));
process.on("exit", () => fs.rmSync(SCRATCH, { recursive: true }));

export const ENGINES = ["none", "tribes2", "tge", "blockland", "torque3d"];

/** A mod that starts at main.cs, built into out.js. */
export class Mod {
  folder = fs.mkdtempSync(path.join(SCRATCH, "mod-"));
  output = path.join(this.folder, "out.js");

  /**
   * @param {Record<string, string>} files
   * @param {string[]} options for both `build` and `play`
   */
  constructor(files, options = []) {
    this.options = options;
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(this.folder, name)), { recursive: true });
      fs.writeFileSync(path.join(this.folder, name), text);
    }
    const built = this.#run(BINARY, ["build", "main.cs", "--emit", "js", "-o", "out.js", ...options]);
    assert.equal(built.status, 0, built.stderr);
  }

  play() {
    return this.#run(BINARY, ["play", "main.cs", ...this.options]);
  }

  /** @param {string[]} flags */
  node(...flags) {
    return this.#run(process.execPath, [...flags, "out.js"]);
  }

  /**
   * @param {string} program
   * @param {string[]} words
   */
  #run(program, words) {
    return spawnSync(program, words, { cwd: this.folder, encoding: "utf8", maxBuffer: 2 ** 28, timeout: 300_000 });
  }
}
