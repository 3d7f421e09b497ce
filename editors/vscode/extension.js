// Starts `rulekit lsp`, which does all the work.
const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

function program() {
  const chosen = vscode.workspace.getConfiguration("rulekit").get("command");
  if (chosen) return chosen;
  // A stranger's folder must not get to run a program of its own.
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  const inside = process.platform === "win32" ? ".venv/Scripts/rulekit.exe" : ".venv/bin/rulekit";
  return folders.map((folder) => path.join(folder.uri.fsPath, inside)).find(fs.existsSync) ?? "rulekit";
}

async function start(watcher) {
  await deactivate();
  const command = program();
  client = new LanguageClient("rulekit", { command, args: ["lsp"] }, {
    documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "rulekit" })),
    synchronize: { fileEvents: watcher },
  });
  try {
    await client.start();
  } catch {
    const message = `Could not start "${command}". Install rulekit, or give its path in the settings.`;
    vscode.window.showErrorMessage(message, "Open settings").then((clicked) => {
      if (clicked) vscode.commands.executeCommand("workbench.action.openSettings", "rulekit.command");
    });
  }
}

function activate(context) {
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.{rk,csv,po,tbsmap}");
  const restart = () => start(watcher);
  context.subscriptions.push(
    watcher,
    vscode.commands.registerCommand("rulekit.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("rulekit") && restart()),
  );
  return restart();
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

module.exports = { activate, deactivate };
