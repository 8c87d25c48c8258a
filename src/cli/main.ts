// Parses the call. Each command loads its code only when it runs, so that --help stays quick.

import { createRequire } from "node:module";
import { Command, CommanderError, Option } from "commander";
import { MAX_WORKERS } from "../support/options.js";
import { EXIT_CODES } from "../verdict/evidence.js";
import type { Outcome } from "./outcome.js";
import { defineParityCommands } from "./parity-usage.js";
import { defineRatchetCommand } from "./ratchet-usage.js";
import { dollars, integer, milliseconds, shard } from "./values.js";

const graphCommands = (): Promise<typeof import("./graph-commands.js")> => import("./graph-commands.js");
const gateCommands = (): Promise<typeof import("./gate-commands.js")> => import("./gate-commands.js");

const SEARCH_FLAGS = ["seed", "runs", "steps", "time", "concurrency", "workers", "shard", "litmus"];

function withGuardOptions(command: Command): Command {
  return command
    .option("--criteria <id...>", "only these criteria or specs must be Aligned; no failure is excused")
    .option(
      "--holdout <dir>",
      "add the tests, twins and recordings in this folder, which the agent cannot read",
    )
    .addOption(
      new Option("--sandbox <mode>", "bubblewrap around the judged code (default under guard: auto)").choices(
        ["auto", "required", "off"],
      ),
    )
    .option("--writable <path...>", "further places outside the repository that the sandbox may write");
}

function defineProgram(run: (outcome: Outcome | Promise<Outcome>) => Promise<void>): Command {
  const program = new Command("lackmus")
    .description("Decides whether software is done, by evidence that its author cannot fake.")
    .version(createRequire(import.meta.url)("../../package.json").version)
    .option("--json", "print one JSON document on stdout, and nothing else there")
    .configureHelp({ showGlobalOptions: true })
    .addHelpText(
      "after",
      "\nExit codes: 0 green, 1 red, 2 unknown (bad call, bad input, a check could not run),\n3 needs-person (the protected set changed, or the agent asked).",
    )
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  const command = (usage: string, description: string, example: string): Command =>
    program.command(usage).description(description).addHelpText("after", `\nExample:\n  lackmus ${example}`);

  command("init", "detect the test runner, write lackmus.json and a first spec", "init").action(async () =>
    run((await graphCommands()).initCommand()),
  );
  withGuardOptions(command("gate", "run every check and give the verdict", "gate --base origin/main"))
    .option("--only <check...>", "run these checks and what they need; a partial run is never green")
    .option("--fail-fast", "stop all checks at the first that is red")
    .option("--jobs <n>", "how many checks run at once (default: the cores, and at least 4)", integer(1))
    .option("--base <ref>", "judge by the config, specs and oracles of this commit, under guard")
    .option("--approved", "a code owner has reviewed the changes since --base: judge by the working tree")
    .option("--reveal", "show why the holdout failed; not where an agent can read it")
    .action(async (options) => run((await gateCommands()).gateCommand(options)));
  withGuardOptions(
    command("loop", "run an agent until the gate is green", "loop --agent claude --max-cost 20"),
  )
    .option("--agent <preset|command>", "claude, codex, gemini, opencode, aider, or any shell command")
    .option("--agent-args <text>", "added to the agent's command, such as a model's name")
    .option("--test-agent <preset|command>", "writes the tests first; they must fail, and are then frozen")
    .option("--test-agent-args <text>", "added to the test agent's command")
    .option("--max-attempts <n>", "for each agent (default: 10)", integer(1))
    .option("--max-time <duration>", "for the whole loop, such as 2h", milliseconds)
    .option("--attempt-time <duration>", "the agent is stopped after this long (default: 1h)", milliseconds)
    .option("--max-cost <usd>", "no attempt starts once the agents have reported this much", dollars)
    .option("--stall <n>", "stop after this many attempts in a row without news (default: 5)", integer(1))
    .option("--journal <dir>", "where journals are kept (default: ~/.local/state/lackmus)")
    .option("--resume", "continue the last loop in this project, with its base")
    .addOption(
      new Option(
        "--approved",
        "take protected files that a killed loop left changed as the new base",
      ).conflicts("resume"),
    )
    .action(async (options) => run((await import("./loop-command.js")).loopCommand(options)));
  command(
    "protect",
    "check that CODEOWNERS gives the protected set an owner, or write the entries",
    "protect --owner @org/team --write",
  )
    .addOption(new Option("--check", "only check (the default)").conflicts(["owner", "write"]))
    .option("--owner <owner...>", "show a block for these: @user, @org/team or an e-mail address")
    .option("--write", "write the block; without --owner, it keeps its owners")
    .action(async (options) => run((await import("./protect-command.js")).protectCommand(options)));
  command("hook", "answer Claude Code's Stop and PreToolUse hooks; not the gate", "hook --base origin/main")
    .option("--base <ref>", "Stop runs the gate against this commit, under guard")
    .option("--criteria <id...>", "only these criteria or specs must be Aligned")
    .option("--max-blocks <n>", "let the agent stop after this many blocks in a row (default: 5)", integer(1))
    .addHelpText(
      "after",
      "\nReads the event on stdin. Exits with 0 and its answer as JSON, or 1 on an error.",
    )
    .action(async (options) => {
      const answer = await (await import("./hook-command.js")).hookCommand(options);
      if (answer) process.stdout.write(`${JSON.stringify(answer)}\n`);
      process.exitCode = 0;
    });
  command(
    "twin [file...]",
    "run twins: the files given, else those in lackmus.json",
    "twin twin/wallet.twin.ts --seed 7",
  )
    .option("--seed <n>", "the same seed gives the same run (default: a new one)", integer(-Infinity))
    .option("--runs <n>", "sequences to run (default: TWIN_RUNS, else 100)", integer(1))
    .option("--steps <n>", "operations to send to the system, shrinking aside", integer(1))
    .option("--time <duration>", "search each twin for this long, such as 30s or 5m", milliseconds)
    .option("--concurrency <n>", "overlap up to this many operations, to find races", integer(1))
    .option("--workers <n>", "processes, each with its own service and database", integer(1, MAX_WORKERS))
    .option("--shard <i/n>", "run part i of n, for --merge to join", shard)
    .option("--out <file>", "also write the result to this .json file")
    .addOption(
      new Option("--merge <file...>", "give one verdict from the results of all shards").conflicts([
        ...SEARCH_FLAGS,
        "replay",
      ]),
    )
    .addOption(
      new Option("--replay <file>", "run one saved counterexample, and nothing else").conflicts(SEARCH_FLAGS),
    )
    .addOption(
      new Option("--litmus", "plant faults at the system's boundary, and list those that survive").conflicts([
        "concurrency",
        "workers",
        "shard",
      ]),
    )
    .option("--shrink-time <duration>", "shrink a failure for at most this long (default: 60s)", milliseconds)
    .option("--no-save", "save no counterexample")
    .action(async (files, options) => run((await import("./twin-command.js")).twinCommand(files, options)));
  defineParityCommands(command, run);
  command("list", "list the nodes of the graph", "list --json").action(async () =>
    run((await graphCommands()).listCommand()),
  );
  command("validate", "check the graph for errors", "validate").action(async () =>
    run((await graphCommands()).validateCommand()),
  );
  command("diff", "run every check, and show only what is not Aligned and why", "diff").action(async () =>
    run((await gateCommands()).gateCommand({}, true)),
  );
  command("derive-tests", "give each criterion its test node", "derive-tests --write")
    .option("--write", "write the nodes")
    .action(async (options) => run((await graphCommands()).deriveTestsCommand(options)));
  command(
    "derive-code",
    "run every check, and write a failing test for what nothing covers",
    "derive-code --out test/spec.test.mjs",
  )
    .option("--out <file>", "a new file to write (default: stdout)")
    .addOption(
      new Option("--runner <name>", "the test runner (default: detected)").choices([
        "vitest",
        "jest",
        "node",
      ]),
    )
    .action(async (options) => run((await gateCommands()).deriveCodeCommand(options)));
  command("sync-tests", "run every check, and note each test node's convergence", "sync-tests --write")
    .option("--write", "write the notes into the nodes")
    .action(async (options) => run((await gateCommands()).syncTestsCommand(options)));
  command("sync-code", "compare the components with the packages and their dependencies", "sync-code --write")
    .option("--write", "note each component's convergence in its node")
    .action(async (options) => run((await import("./sync-code-command.js")).syncCodeCommand(options)));
  defineRatchetCommand(command, run);
  return program;
}

const isHook = process.argv.slice(2).find((word) => !word.startsWith("-")) === "hook";
// Claude Code takes a hook's exit code 2 for "block", and 1 for an error to show.
const failureCode = isHook ? 1 : EXIT_CODES.unknown;
// Set first, so that a process which ends for any other reason is never taken for green.
process.exitCode = failureCode;
// A reader that has seen enough, such as `head`, does not change the verdict.
process.stdout.on("error", () => {});
const asJson = !isHook && process.argv.includes("--json");

try {
  await defineProgram(async (outcome) => {
    const [result, { print }] = await Promise.all([outcome, import("./outcome.js")]);
    print(result, asJson);
  }).parseAsync();
} catch (error) {
  if (error instanceof CommanderError && (error.exitCode === 0 || process.argv[2] === "help")) {
    process.exitCode = 0;
  } else {
    const { printError, printProblems } = await import("./outcome.js");
    // Commander has printed its own errors already.
    if (error instanceof CommanderError) {
      const message = error.code === "commander.help" ? "No command was given." : error.message;
      printProblems([{ message, fix: "See `lackmus --help`." }], asJson);
    } else printError(error, asJson);
    process.exitCode = failureCode;
  }
}
