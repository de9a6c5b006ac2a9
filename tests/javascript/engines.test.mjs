// JavaScript follows each engine's profile as the VM does.

import assert from "node:assert/strict";
import fs from "node:fs";
import process from "node:process";
import test from "node:test";

import { ENGINES, Mod } from "./support.mjs";

/** @param {string} name */
const sample = (name) => fs.readFileSync(`${process.env.ENGINE_SAMPLES ?? "tests/engines"}/${name}`, "utf8");

for (const engine of ENGINES) {
  test(`the rules of ${engine}`, () => {
    const files = {
      "main.cs": sample("rules.cs"),
      "counted.cs": sample("counted.cs"),
      "notes.txt": sample("notes.txt"),
    };
    const ran = new Mod(files, ["--engine", engine]).node();
    assert.equal(ran.stdout, sample(`${engine}.out`).replace("rules.cs", "main.cs"), ran.stderr);
  });
}

test("unknown functions are summed up, the most called first", () => {
  const ran = new Mod({ "main.cs": "rare();\nfor (%i = 0; %i < 3; %i++)\n  often();" }, ["--engine", "tge"]).node();
  const rows = [
    'warning: calls of 2 unknown functions gave ""',
    "     3  often at main.cs:3",
    "     1  rare at main.cs:1",
  ];
  assert.equal(ran.stderr, `${rows.join("\n")}\n`);
});

test("a build takes in only the data that its scripts name", () => {
  const main = 'new FileObject(F).openForRead(findFirstFile("data/*.txt")); echo(F.readLine());';
  const mod = new Mod({ "main.cs": main, "data/a.txt": "wanted", "secret.txt": "hunter2" });
  assert.equal(mod.node().stdout, "wanted\n");
  const joined = 'new FileObject(F).openForRead("data/" @ strlwr(A) @ ".txt"); echo(F.readLine());';
  assert.equal(new Mod({ "main.cs": joined, "data/a.txt": "wanted" }).node().stdout, "wanted\n");
  assert.ok(!fs.readFileSync(mod.output, "utf8").includes("hunter2"));
});
