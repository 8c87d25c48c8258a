// The flags of the command that runs twins.

import { Option } from "commander";
import { MAX_WORKERS } from "../../support/limits.js";
import { type DefineCommands, withCiFlags } from "./shared.js";
import { integer, milliseconds, shard } from "./values.js";

const SEARCH_FLAGS = [
  "seed",
  "runs",
  "steps",
  "time",
  "concurrency",
  "failures",
  "keepGoing",
  "corpus",
  "workers",
  "shard",
  "litmus",
];

export const defineTwinCommand: DefineCommands = (command, run) => {
  const twin = command(
    "twin [file...]",
    "run twins: the files given, else those in lackmus.json",
    "twin twin/wallet.twin.ts --seed 7",
  )
    .option("--seed <n>", "the same seed gives the same run (default: a new one)", integer(-Infinity))
    .option("--runs <n>", "sequences to run (default: TWIN_RUNS, else 100, and on for 2s)", integer(1))
    .option("--steps <n>", "operations to send to the system, shrinking aside", integer(1))
    .option("--time <duration>", "search each twin for this long, such as 30s or 5m", milliseconds)
    .option("--concurrency <n>", "overlap up to this many operations, to find races", integer(1))
    .option("--no-failures", "inject no failures into a service's database and fakes")
    .option("--keep-going", "go on after a failure, and report each distinct one")
    .option("--corpus <folder>", "keep the sequences that reached something new, and start from them")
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
    .option("--no-save", "save no counterexample");
  withCiFlags(twin).action(async (files, options) =>
    run((await import("../twin-command.js")).twinCommand(files, options)),
  );
};
