/** Runs `rulelang lsp` for the rules files that are open. */

const { commands, window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;
/** Restarts take turns, so that two servers never run at once. */
let restarts = Promise.resolve();

/** @param {import("vscode").ExtensionContext} context */
exports.activate = ({ subscriptions }) => {
  const outputChannel = window.createOutputChannel("rulelang", { log: true });
  const restart = () => {
    restarts = restarts.then(stop).then(() => start(outputChannel));
  };
  subscriptions.push(
    outputChannel,
    commands.registerCommand("rulelang.restart", restart),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("rulelang.path")) restart();
    }),
  );
  restart();
};

exports.deactivate = () => restarts.then(stop);

/** @param {import("vscode").LogOutputChannel} outputChannel */
async function start(outputChannel) {
  // The program may be one of the folder's own files.
  if (!workspace.isTrusted) return;
  const command = workspace.getConfiguration("rulelang").get("path", "rulelang");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "rulelang" }));
  client = new LanguageClient(
    "rulelang",
    { command, args: ["lsp"] },
    { documentSelector, outputChannel },
  );
  await client.start().catch(() => {
    window.showErrorMessage(
      `'${command} lsp' did not start. Install rulelang with its 'editor' extra, ` +
        "and give the program's path in the setting 'rulelang.path'.",
    );
  });
}

async function stop() {
  // A server that never started, or that will not answer, is no reason to start no other.
  await client?.dispose().catch(() => {});
  client = undefined;
}
