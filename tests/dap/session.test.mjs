import assert from "node:assert/strict";
import { once } from "node:events";
import path from "node:path";
import test from "node:test";
import { Client } from "./client.mjs";

async function launch(context, name) {
  const [client, program] = [new Client(), path.resolve("tests", name)];
  await client.start();
  context.after(() => client.stopAdapter());
  const about = { adapterID: "scriptdbg", supportsVariableType: true, supportsInvalidatedEvent: true };
  await client.until("initialized", "initialize", about);
  await client.launchRequest({ program });
  return [client, { path: program }];
}

test("a script is stopped, inspected, watched, stepped back, paused and left", async (context) => {
  const [client, source] = await launch(context, "shop.gcs");
  await client.setBreakpointsRequest({ source, breakpoints: [{ line: 5, condition: "price == 6" }] });
  await Promise.all([
    client.assertStoppedLocation("breakpoint", { ...source, line: 5 }),
    client.configurationDoneRequest(),
  ]);
  assert.equal((await client.ask("threads")).threads.length, 1);

  const { scopes } = await client.ask("scopes", { frameId: (await client.top()).id });
  const [locals, globals] = scopes.map(({ variablesReference }) => ({ variablesReference }));
  const rows = async (parent) => (await client.ask("variables", parent)).variables;
  const [price] = await rows(locals);
  assert.deepEqual([price.name, price.type, price.value], ["price", "int", "6"]);
  const { variablesReference } = (await rows(globals)).find(({ name }) => name === "paid");
  assert.equal((await rows({ variablesReference, filter: "indexed", start: 1, count: 1 }))[0].value, "4");
  assert.equal((await client.ask("setVariable", { ...locals, name: "price", value: "7" })).value, "7");
  assert.equal((await client.ask("setExpression", { expression: "gold", value: "50" })).value, "50");

  const { dataId } = await client.ask("dataBreakpointInfo", { ...globals, name: "gold" });
  await client.setDataBreakpointsRequest({ breakpoints: [{ dataId }] });
  assert.equal((await client.until("stopped", "continue")).reason, "data breakpoint");
  assert.equal(await client.value("gold"), "43");

  await client.setDataBreakpointsRequest({ breakpoints: [] });
  await client.until("stopped", "stepBack");
  assert.deepEqual([(await client.top()).line, await client.value("gold")], [5, "50"]);

  assert.equal((await client.until("output", "continue")).output, "closed\n");
  assert.equal((await client.until("stopped", "pause")).reason, "pause");
  assert.equal((await client.top()).line, 14);

  const [[status]] = await Promise.all([once(client._adapterProcess, "exit"), client.disconnectRequest()]);
  assert.equal(status, 0);
});

test("a menu is answered in the console, and answered otherwise after going back", async (context) => {
  const [client, source] = await launch(context, "gate.yarn.txt");
  const enter = (event, expression) => client.until(event, "evaluate", { expression, context: "repl" });
  await client.setExceptionBreakpointsRequest({ filters: ["command"] });
  const menu = await client.until("stopped", "configurationDone", {});
  assert.deepEqual([menu.reason, menu.text], ["menu", "[1] Pay\n[2] Run"]);
  const { variablesReference } = (await client.ask("scopes", { frameId: (await client.top()).id })).scopes[3];
  assert.equal((await client.ask("variables", { variablesReference })).variables.length, 2);
  assert.equal((await client.ask("completions", { text: "choo", column: 5 })).targets[0].label, "choose");

  assert.equal((await enter("stopped", "choose 2")).reason, "exception");
  assert.equal((await client.ask("exceptionInfo", { threadId: 1 })).description, "<<alarm loud>>");
  assert.equal((await enter("breakpoint", "break 3")).reason, "new");
  await client.until("stopped", "reverseContinue");
  await client.setBreakpointsRequest({ source, breakpoints: [] });
  await enter("invalidated", "forget");
  assert.equal((await client.until("stopped", "continue")).reason, "menu");
  await Promise.all([client.assertOutput("stdout", "> 1\nGuard: Pass.\n"), enter("terminated", "choose 1")]);
});

test("steps, disassembly, a restart and a refusal reach the client", async (context) => {
  const [client] = await launch(context, "shop.gcs");
  await client.setFunctionBreakpointsRequest({ breakpoints: [{ name: "pay" }] });
  await client.until("stopped", "configurationDone", {});
  const memoryReference = (await client.top()).instructionPointerReference;
  const { instructions } = await client.ask("disassemble", { memoryReference, instructionCount: 100 });
  assert.deepEqual([instructions.length, instructions[0].line], [100, 5]);
  for (const command of ["next", "stepOut", "stepIn"]) {
    assert.equal((await client.until("stopped", command)).reason, "step");
  }
  assert.equal((await client.until("stopped", "restart", {})).reason, "function breakpoint");
  await assert.rejects(client.send("fly"), /`fly`/);
  await client.until("terminated", "terminate", {});
});
