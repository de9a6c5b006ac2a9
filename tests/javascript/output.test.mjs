// What the output does wherever it is loaded, and with scripts at the limits.

import assert from "node:assert/strict";
import fs from "node:fs";
import { SourceMap, createRequire } from "node:module";
import test from "node:test";
import vm from "node:vm";

import { Mod } from "./support.mjs";

const require = createRequire(import.meta.url);

/**
 * Both node and the VM must print this.
 * @param {string | Record<string, string>} files
 * @param {string} expected
 * @param {{ options?: string[], status?: number }} more
 */
function check(files, expected, { options = [], status = 0 } = {}) {
  const mod = new Mod(typeof files === "string" ? { "main.cs": files } : files, options);
  const ran = mod.node();
  for (const each of [ran, mod.play()]) {
    assert.equal(each.status, status, each.stderr);
    assert.equal(each.stdout, expected);
  }
  return ran.stderr;
}

test("an empty context gets the API on one global", () => {
  const mod = new Mod({ "main.cs": 'function twice(%n) { return %n * 2; } $a[1] = twice(4); echo("hi"); missing();' });
  const context = vm.createContext();
  vm.runInContext(fs.readFileSync(mod.output, "utf8"), context);
  assert.deepEqual(Object.keys(context), ["TorqueScript"]);
  assert.equal(vm.runInContext("typeof require + typeof process + typeof $", context), "undefined".repeat(3));
  assert.equal(context.TorqueScript.$g.get("A", 1), 8);
  assert.equal(context.TorqueScript.$f.call("TWICE", "21"), 42);
});

test("require gives the API, which deals in text and numbers alone", () => {
  const { $, $f, $g } = require(new Mod({ "main.cs": "function ring(%what) { $rang = %what; }" }).output);
  $.registerFunction("yes", () => true);
  $.registerFunction("nothing", () => {});
  assert.deepEqual([$f.call("yes"), $f.call("nothing"), $.streq("a", "A"), $g.set("$b", false)], [1, "", 1, 0]);
  $f.call("schedule", 10, 0, "ring", "late");
  $.runUntil(60_010);
  assert.equal($g.get("$RANG"), "late");
});

test("a runtime error is thrown at whoever required the file", () => {
  assert.throws(() => require(new Mod({ "main.cs": '\nassert(0, "no");' }).output), /main\.cs:2: error: .*no/);
});

test("text and names never become code", () => {
  const text = "</script><!-- \u2028\u2029 `${x}` */ 😀";
  const names = ["__proto__", "constructor", "class", "arguments", "eval", "undefined", "let", "yield", "a:b"];
  const uses = names.map((name) => `%${name} = 1; $${name} = %${name} + 1; echo($${name});`).join("\n");
  const object = "echo(new ScriptObject(__proto__) { __proto__ = 3; }.__proto__, __proto__.toString, valueOf());";
  const files = { "main.cs": `exec("a\u2028'b.cs"); ${uses} ${object}`, "a\u2028'b.cs": `echo("${text}");` };
  check(files, `${text}\n${"2\n".repeat(names.length)}3\n`);
  assert.doesNotMatch(fs.readFileSync(new Mod(files).output, "utf8"), /<\/script|<!--|[\u2028\u2029]/i);
});

test("chains of 10,000 links load and run", () => {
  const links = (/** @type {(index: number) => string} */ link) =>
    Array.from({ length: 10_000 }, (_, index) => link(index)).join("");
  const script = `
    function next() { return $n++; }
    new SimGroup(Box) { me = Box; };
    %one = 1; %last = 9999;
    echo(0 ${links(() => " + %one")}, " ", 0 ${links(() => " - next()")});
    echo(strlen("" ${links(() => " @ %one")}), " ", 1 ${links(() => " && %one")}, " ", 1 ${links(() => " ? 2 : 0")});
    echo(Box${links(() => ".me")}, " ", Box${links(() => ".getId()")});
    ${links((index) => `if (%last == ${index}) echo(${index}); else `)} echo("none");
    switch (%last) { ${links((index) => `case ${index}: echo(${index});`)} }
    switch (%last) { case -1 ${links((index) => ` or ${index}`)}: echo("found"); }`;
  check(script, "10000 -50005000\n10000 1 2\nBox 1027\n9999\n9999\nfound\n");
});

test("a mission of 10 MB loads", () => {
  const item = `  new Item() {\n${["position", "rotation", "scale", "team"].map((field) => `    ${field} = "1.5 -20.25 300";\n`).join("")}  };\n`;
  const count = Math.ceil(10e6 / item.length);
  check(`new SimGroup(Mission) {\n${item.repeat(count)}};\necho(Mission.getCount());`, `${count}\n`);
});

test("calls nest 1024 deep and no deeper", () => {
  const script =
    "function A::down(%this, %n) { return %n > 1 ? %this.call(down, %n - 1) : done; }\nnew ScriptObject(A);";
  check(`${script} echo(A.down(1024));`, "done\n");
  assert.match(check(`${script} echo(A.down(1025));`, "", { status: 1 }), /main\.cs:1: error: recursion/);
});

test("a runaway string is an error", () => {
  assert.match(
    new Mod({ "main.cs": '%a = "x";\nwhile (1) %a = %a @ %a;' }).node().stderr,
    /^main\.cs:\d: error: out of memory/,
  );
});

test("a warning names its place, once", () => {
  const stderr = check("function f() { echo(1); }\nfor (%i = 0; %i < 3; %i++)\n  missing(f());", "1\n1\n1\n");
  assert.equal(stderr, "main.cs:3: warning: unknown function `missing`\nwarning: 2 repeated warnings not shown\n");
});

test("exec runs each file once, from the folder of the file that calls it", () => {
  const files = {
    "main.cs":
      'echo(exec("Mod\\\\Sub/" @ "A")); later(); echo(exec("bad.cs"), exec("../main.cs"), exec("main"), isFile("mod/b"));',
    "mod/sub/a.cs": 'echo("a"); exec("~/b.cs"); function later() { exec("./c.cs"); exec("../b"); }',
    "mod/b.cs": 'echo("b"); exec("./sub/a.cs");',
    "mod/sub/c.cs": 'echo("c");',
    "bad.cs": "\necho(;",
  };
  assert.match(check(files, "a\nb\n1\nc\n0011\n"), /bad\.cs:2/);
});

test("quit ends the script and its events", () => {
  check('schedule(1, 0, echo, "never"); echo("bye"); quit(); echo("never");', "bye\n");
});

test("the build keeps the host file's answers and the clock's limit", () => {
  const files = {
    "main.cs": "echo($Max, roll(), ROLL(), roll()); schedule(5, 0, echo, 5); schedule(6, 0, echo, 6);",
    "host.toml": '[variables]\n"$max" = 9\n[functions.roll]\neach = [1, "b"]',
  };
  check(files, "91bb\n5\n", { options: ["--host", "host.toml", "--until-ms", "5"] });
});

test("the source map leads from a call back to its place", () => {
  const { output } = new Mod({ "main.cs": 'exec("sub/a.cs");', "sub/a.cs": '// A comment.\n  echo("😀" @ target());' });
  const lines = fs.readFileSync(output, "utf8").split("\n");
  const call = '$f.call("target")';
  const row = lines.findIndex((line) => line.includes(call));
  const map = new SourceMap(JSON.parse(fs.readFileSync(`${output}.map`, "utf8")));
  const entry = /** @type {import("node:module").SourceMapping} */ (map.findEntry(row, lines[row]?.indexOf(call) ?? 0));
  assert.deepEqual([entry.originalSource, entry.originalLine, entry.originalColumn], ["sub/a.cs", 1, 14]);
});
