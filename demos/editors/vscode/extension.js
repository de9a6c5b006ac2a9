// Tells VS Code how to start `scriptdbg dap`, which does all the rest.

const { spawnSync } = require("node:child_process");
const vscode = require("vscode");

/** @param {vscode.ExtensionContext} context */
exports.activate = (context) => {
  context.subscriptions.push(
    vscode.debug.registerDebugConfigurationProvider("scriptdbg", { resolveDebugConfiguration }),
    vscode.debug.registerDebugAdapterDescriptorFactory("scriptdbg", { createDebugAdapterDescriptor }),
    vscode.commands.registerCommand("scriptdbg.debug", debugResource),
  );
};

/**
 * For the explorer's menu, which also reaches what no text editor opens: folders, archives and bytecode.
 * @param {vscode.Uri} resource
 */
function debugResource(resource) {
  const launch = { type: "scriptdbg", request: "launch", name: "scriptdbg", program: resource.fsPath };
  return vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(resource), launch);
}

/**
 * With no launch.json, the configuration has no type, and the open file is the one to debug.
 * @param {vscode.WorkspaceFolder | undefined} _folder
 * @param {vscode.DebugConfiguration} given
 * @returns {vscode.DebugConfiguration}
 */
function resolveDebugConfiguration(_folder, given) {
  if (given.type) return given;
  return { ...given, type: "scriptdbg", request: "launch", name: "Debug this script", program: "${file}" };
}

/**
 * @param {vscode.DebugSession} session
 * @returns {vscode.DebugAdapterExecutable}
 */
function createDebugAdapterDescriptor(session) {
  const binary = vscode.workspace.getConfiguration("scriptdbg").get("path", "scriptdbg");
  const options = { cwd: session.workspaceFolder?.uri.fsPath };
  // VS Code says nothing when an adapter is missing.
  if (spawnSync(binary, ["--version"], options).error) {
    throw new Error(`Cannot run ${binary}. Install scriptdbg, or set scriptdbg.path in the settings.`);
  }
  return new vscode.DebugAdapterExecutable(binary, ["dap"], options);
}
