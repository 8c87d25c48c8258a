// The flags of the commands that keep an agent at work and away from its oracles, or hand it the graph.

import { Option } from "commander";
import { writeData } from "../../output/streams.js";
import { type DefineCommands, withGuardOptions } from "./shared.js";
import { dollars, integer, milliseconds } from "./values.js";

export const defineAgentCommands: DefineCommands = (command, run) => {
  withGuardOptions(
    command("loop", "run an agent until the gate is green", "loop --agent claude --max-cost 20"),
  )
    .option("--agent <preset|command>", "claude, codex, gemini, opencode, aider, or any shell command")
    .option("--agent-args <text>", "added to the agent's command, such as a model's name")
    .option("--test-agent <preset|command>", "writes the tests first, and mends those that prove too little")
    .option("--test-agent-args <text>", "added to the test agent's command")
    .option("--max-attempts <n>", "for each agent (default: 10)", integer(1))
    .option("--max-time <duration>", "for the whole loop, such as 2h", milliseconds)
    .option("--attempt-time <duration>", "the agent is stopped after this long (default: 1h)", milliseconds)
    .option("--max-cost <usd>", "no attempt starts once the agents have reported this much", dollars)
    .option("--stall <n>", "stop after this many attempts in a row without news (default: 5)", integer(1))
    .option("--journal <dir>", "where journals are kept (default: ~/.local/state/lackmus)")
    .option("--resume", "continue the last loop in this project, with its base")
    .option("--approved", "the changes to protected files are yours: take them as the new base")
    .option(
      "--approve <item...>",
      "a changed or lost test, a criterion or a package, as the loop has named it",
    )
    .addOption(
      new Option("--put-back", "with --resume: the changes to protected files are the agent's").conflicts(
        "approved",
      ),
    )
    .option("--assume-cost <usd>", "with --resume: the cost of each attempt that reported none", dollars)
    .action(async (options) => run((await import("../loop-command.js")).loopCommand(options)));
  command(
    "protect",
    "check that CODEOWNERS gives the protected set an owner, or write the entries",
    "protect --owner @org/team --write",
  )
    .addOption(new Option("--check", "only check (the default)").conflicts(["owner", "write"]))
    .option("--owner <owner...>", "show a block for these: @user, @org/team or an e-mail address")
    .option("--write", "write the block; without --owner, it keeps its owners")
    .action(async (options) => run((await import("../protect-command.js")).protectCommand(options)));
  command("hook", "answer Claude Code's Stop and PreToolUse hooks; not the gate", "hook --base origin/main")
    .option("--base <ref>", "Stop runs the gate against this commit, under guard")
    .option("--criteria <id...>", "only these criteria or specs must be Aligned")
    .option("--max-blocks <n>", "let the agent stop after this many blocks in a row (default: 5)", integer(1))
    .addHelpText(
      "after",
      "\nReads the event on stdin. Exits with 0 and its answer as JSON, or 1 on an error.",
    )
    .action(async (options) => {
      const answer = await (await import("../hook-command.js")).hookCommand(options);
      if (answer) writeData("stdout", answer, (data) => [JSON.stringify(data)]);
      process.exitCode = 0;
    });

  command(
    "export-context [id...]",
    "write the graph as Markdown, or the part around these ids",
    "export-context REQ-SPD-02 --depth 2",
  )
    .option("--depth <n>", "how many links to follow from the ids (default: 1)", integer(0))
    .option("--out <file>", "write to this file, and not to stdout")
    .action(async (ids, options) =>
      run((await import("../context-command.js")).contextCommand(ids, options)),
    );
  command("mcp", "serve the graph, the gate and the twins to an agent, over stdio", "mcp --base origin/main")
    .option("--allow-write", "also offer the tools that change nodes")
    .option("--base <ref>", "run each gate against this commit, under guard")
    .option("--project <dir>", "the project, for a client that starts servers in another folder")
    .action(async (options) => {
      await (await import("../../mcp/server.js")).serveOnStdio(options);
      process.exitCode = 0;
    });
};
