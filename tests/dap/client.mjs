// VS Code's test client, on the binary that SCRIPTDBG names. It keeps every message for the type checker.

import fs from "node:fs";
import process from "node:process";
import { DebugClient } from "@vscode/debugadapter-testsupport";

const declarations = ['import type { DebugProtocol } from "@vscode/debugprotocol";'];
process.on("exit", () => fs.writeFileSync("messages.ts", declarations.join("\n")));

export class Client extends DebugClient {
  constructor() {
    super(process.env.SCRIPTDBG, "dap", "scriptdbg");
    // Only a hang should run into it.
    this.defaultTimeout = 60_000;
  }

  dispatch(json) {
    const { event, command, success } = JSON.parse(json);
    const name = event ? `${event}Event` : `${success ? command : "error"}Response`;
    const type = `DebugProtocol.${name[0].toUpperCase()}${name.slice(1)}`;
    declarations.push(`const message${declarations.length}: ${type} = ${json};`);
    super.dispatch(json);
  }

  /** The body of the response. */
  async ask(command, args) {
    return (await this.send(command, args)).body;
  }

  /** Sends a request, and gives the body of the event that follows. */
  async until(event, command, args = { threadId: 1 }) {
    const [{ body }] = await Promise.all([this.waitForEvent(event), this.send(command, args)]);
    return body;
  }

  async top() {
    return (await this.ask("stackTrace", { threadId: 1 })).stackFrames[0];
  }

  async value(expression) {
    return (await this.ask("evaluate", { expression, context: "watch", frameId: (await this.top()).id })).result;
  }
}
