// The flags of the commands that hand the graph to an agent.

import type { DefineCommands } from "./usage.js";
import { integer } from "./values.js";

export const defineAgentCommands: DefineCommands = (command, run) => {
  command(
    "export-context [id...]",
    "write the graph as Markdown, or the part around these ids",
    "export-context REQ-SPD-02 --depth 2",
  )
    .option("--depth <n>", "how many links to follow from the ids (default: 1)", integer(0))
    .option("--out <file>", "write to this file, and not to stdout")
    .action(async (ids, options) => run((await import("./context-command.js")).contextCommand(ids, options)));
  command("mcp", "serve the graph, the gate and the twins to an agent, over stdio", "mcp --base origin/main")
    .option("--allow-write", "also offer the tools that change nodes")
    .option("--base <ref>", "run each gate against this commit, under guard")
    .option("--project <dir>", "the project, for a client that starts servers in another folder")
    .action(async (options) => {
      await (await import("../mcp/server.js")).serveOnStdio(options);
      process.exitCode = 0;
    });
};
