// `lackmus twin`.

import { type TwinResults, verdictOfTwins } from "../checks/twin/twin.js";
import { mergeShards, type ShardResult } from "../gate/shards.js";
import { runTwins, type TwinsOptions } from "../gate/twins.js";
import { badge } from "../report/style.js";
import { describeProblem, mistake } from "../support/errors.js";
import { count, printable } from "../support/text.js";
import { savingFailuresIfInterrupted } from "./interrupted-twins.js";
import { claimOutFile } from "./out-file.js";
import { ProgressLine } from "./progress.js";
import { type CommandResult, jsonText } from "./result.js";

const EARLIER_RESULT = /^\s*\{\s*"version": \d+,\s*"verdict"/;

interface TwinFlags
  extends Pick<
    TwinsOptions,
    | "seed"
    | "runs"
    | "steps"
    | "concurrency"
    | "workers"
    | "shard"
    | "replay"
    | "litmus"
    | "keepGoing"
    | "corpus"
  > {
  time?: number;
  shrinkTime?: number;
  save: boolean;
  failures: boolean;
  merge?: string[];
  out?: string;
}

export async function twinCommand(
  files: string[],
  { time, shrinkTime, save, failures, merge, out, ...flags }: TwinFlags,
): Promise<CommandResult> {
  const cwd = process.cwd();
  if (merge && files.length > 0) throw mistake("--merge runs no twin.", "Put all files after --merge.");
  if (out?.endsWith(".json") === false)
    throw mistake("--out writes JSON.", "Give a name that ends in .json.", { file: out });
  const merged = merge && mergeShards(cwd, merge);
  const write = out === undefined ? undefined : claimOutFile("--out", out, EARLIER_RESULT);
  const line = new ProgressLine();
  const run = (): Promise<TwinResults & { shard?: ShardResult }> =>
    runTwins({
      ...flags,
      cwd,
      files,
      timeMs: time,
      shrinkTimeMs: shrinkTime,
      // Without the flag, the check or the twin decides.
      failures: failures ? undefined : false,
      saves: save,
      onOutput: (text) => line.write(text),
      onProgress: (progress) => line.update(progress),
    }).finally(() => line.end());
  const result = resultOf(merged ?? (await savingFailuresIfInterrupted({ saves: save }, run)));
  write?.(result.json, (json) => `${jsonText(json)}\n`);
  return result;
}

function resultOf({ results, problems, shard }: TwinResults & { shard?: ShardResult }): CommandResult {
  const verdict = verdictOfTwins({ results, problems });
  const paragraphs = [...results.map(({ report }) => report), ...problems.map(describeProblem)];
  const part = shard
    ? ` in shard ${shard.index}/${shard.total}; --merge gives the verdict of the whole run`
    : "";
  const summary = `${count(results.length, "twin")} ran${part}`;
  const text = `${printable(paragraphs.join("\n\n"))}\n\n${badge(verdict)}: ${summary}`;
  return { verdict, text, summary, json: { verdict, twins: results, problems, shard } };
}
