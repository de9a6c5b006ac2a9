// The VM and the JavaScript print the same for generated programs. PROGRAMS asks for more of them.

import assert from "node:assert/strict";
import process from "node:process";
import test from "node:test";

import { Programs } from "./programs.mjs";
import { ENGINES, Mod } from "./support.mjs";

for (let seed = 1; seed <= Number(process.env.PROGRAMS ?? 100); seed++) {
  test(`the VM and JavaScript agree on program ${seed}`, () => {
    const options = ["--seed", `${seed * 2 ** 31}`, ...(seed % 3 === 0 ? ["--quirk", "parent-chain"] : [])];
    const engine = ENGINES[seed % 2 === 0 ? (seed / 2) % ENGINES.length : 0];
    const mod = new Mod({ "main.cs": new Programs(seed).program() }, [...options, "--engine", `${engine}`]);
    const [played, ran] = [mod.play(), mod.node()];
    assert.equal(played.status, 0, played.stderr);
    assert.equal(ran.status, 0, ran.stderr);
    assert.deepEqual(ran.stdout.split("\n"), played.stdout.split("\n"));
  });
}
