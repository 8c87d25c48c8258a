// The result of one shard as a file holds it, and the merging of all shards into one verdict.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { mergedByPosition } from "../checks/twin/process.js";
import { type TwinResults, verdictOfTwins } from "../checks/twin/twin.js";
import { isLackmusError, mistake, type Problem } from "../support/errors.js";
import { readJsonFile } from "../support/json.js";
import { groupBy } from "../support/lists.js";
import { formatVersion, parseWith } from "../support/schema.js";
import type { Budget } from "../twin/budget.js";
import { conclude } from "../twin/conclude.js";
import type { RunRecord } from "../twin/record.js";
import { problemSchema, recordSchema } from "../twin/record-schema.js";
import { distinctProblems } from "../twin/user-code.js";

const SHARD_FORMAT_VERSION = 1;
const MAX_NAMED = 20;
const RUN_AGAIN = "Run this shard again, and leave its result as it is.";

export interface Shard {
  /** From 1. */
  index: number;
  total: number;
}

export interface ShardFile {
  file: string;
  /** Of the twin's file and its budget: equal in all shards of one run. */
  plan: string;
  records: RunRecord[];
}

export interface ShardResult extends Shard {
  version?: number;
  commit?: string;
  files: ShardFile[];
}

const count = z.int().min(1, "Give a whole number of at least 1.");

const version = formatVersion(SHARD_FORMAT_VERSION);

/** Read first, since the fields of a newer format would bury the one message that helps. */
const versionSchema = z.object({ shard: z.object({ version }) });

const documentSchema = z.object({
  verdict: z.enum(["green", "red", "unknown"]),
  problems: z.array(problemSchema),
  shard: z
    .object({
      version,
      index: count,
      total: count,
      commit: z.string().optional(),
      files: z
        .array(z.object({ file: z.string(), plan: z.string(), records: z.array(recordSchema) }))
        .min(1, RUN_AGAIN),
    })
    .refine(({ index, total }) => index <= total, {
      path: ["index"],
      error: RUN_AGAIN,
    }) satisfies z.ZodType<ShardResult>,
});

/** Without a `seed`, each shard takes its own. */
export function planOf(
  root: string,
  file: string,
  { seed, runs, steps, timeMs, concurrency, failures }: Partial<Budget>,
): string {
  const hash = createHash("sha256").update(
    JSON.stringify([seed, runs, steps, timeMs, concurrency, failures ?? true]),
  );
  return hash.update(readFileSync(resolve(root, file))).digest("hex");
}

export function shardResultOf(shard: Shard, files: ShardFile[], cwd: string): ShardResult {
  const git = spawnSync("git", ["rev-parse", "HEAD"], { cwd, encoding: "utf8" });
  return {
    version: SHARD_FORMAT_VERSION,
    ...shard,
    commit: git.status === 0 ? git.stdout.trim() : undefined,
    files,
  };
}

interface ShardInput extends ShardResult {
  source: string;
  problems: Problem[];
}

/** A failure in any shard is red. Short of that, anything but each shard of one run exactly once is unknown. */
export function mergeShards(cwd: string, sources: string[]): TwinResults {
  const [shards, problems]: [ShardInput[], Problem[]] = [[], []];
  for (const source of sources) {
    try {
      shards.push(readShard(cwd, source));
    } catch (error) {
      if (!isLackmusError(error)) throw error;
      problems.push(...error.problems);
    }
  }
  shards.sort((a, b) => a.index - b.index);
  const mismatches = [...problems, ...mismatchesAmong(shards)];
  // By position too, since two checks may list one file with different settings.
  const parts = groupBy(
    shards.flatMap(({ files }) => [...files.entries()]),
    ([position, { file }]) => `${position} ${file}`,
  );
  const results = [...parts.values()].flatMap((same) =>
    mergedByPosition(same.map(([, { records }]) => records)).map((record) =>
      conclude(mismatches.length === 0 ? record : asIncomplete(record), same[0]?.[1].file),
    ),
  );
  return {
    results,
    problems: [...mismatches, ...distinctProblems(shards.flatMap((shard) => shard.problems))],
  };
}

const INCOMPLETE: Problem = {
  message: "The shards do not make up one whole run.",
  fix: "Merge each shard of one run exactly once.",
};

function asIncomplete(record: RunRecord): RunRecord {
  // Repeating one shard that passed would show nothing.
  const repeat = record.isComplete ? "" : record.repeat;
  return { ...record, isComplete: false, repeat, problems: [...record.problems, INCOMPLETE] };
}

function readShard(cwd: string, source: string): ShardInput {
  const json = readJsonFile(resolve(cwd, source), source);
  if (Object(json.value).shard === undefined) {
    const fix =
      "Give what `lackmus twin --shard I/N` wrote with --out or --json. If it is that, the shard could not start: see its log.";
    throw mistake("This is not the result of a shard.", fix, { file: source });
  }
  parseWith(versionSchema, json);
  const { verdict, shard, problems } = parseWith(documentSchema, json);
  const results = shard.files.flatMap(({ records }) => records.map((record) => conclude(record)));
  const lacksRecords = problems.length === 0 && shard.files.some(({ records }) => records.length === 0);
  if (lacksRecords || verdictOfTwins({ results, problems }) !== verdict)
    throw mistake(`The records in this shard do not bear out its verdict, ${verdict}.`, RUN_AGAIN, {
      file: source,
    });
  return { ...shard, problems, source };
}

function mismatchesAmong(shards: ShardInput[]): Problem[] {
  const [first] = shards;
  if (!first) return [];
  const runOf = ({ total, files }: ShardInput): string =>
    JSON.stringify([total, files.map(({ file, plan }) => [file, plan])]);
  // A shard with problems lacks twins for a reason that it gives itself.
  const twinsOf = ({ files, problems }: ShardInput): string | undefined =>
    problems.length > 0
      ? undefined
      : JSON.stringify(files.map(({ records }) => records.map(({ name }) => name)));
  const twins = shards.map(twinsOf).find(Boolean);
  const commit = shards.find((shard) => shard.commit)?.commit;
  const problems = shards.flatMap((shard, position): Problem[] => {
    const { source: file, index, total } = shard;
    if (
      runOf(shard) !== runOf(first) ||
      (twinsOf(shard) ?? twins) !== twins ||
      (shard.commit ?? commit) !== commit
    ) {
      const message = `This shard is not of the same run as ${first.source}: the commit, the twins or the options differ.`;
      return [{ file, message, fix: "Run all shards from one commit, with the same options." }];
    }
    return shards[position - 1]?.index === index
      ? [{ file, message: `Shard ${index}/${total} is given twice.`, fix: "Give each shard once." }]
      : [];
  });
  const given = new Set(shards.map(({ index }) => index));
  const missing: number[] = [];
  for (let index = 1; index <= first.total && missing.length < MAX_NAMED; index++)
    if (!given.has(index)) missing.push(index);
  if (missing.length === 0) return problems;
  const names = missing.map((index) => `${index}/${first.total}`).join(", ");
  return [
    ...problems,
    {
      message: `Missing shards: ${names}${missing.length === MAX_NAMED ? ", …" : "."}`,
      fix: "Run them, and merge again.",
    },
  ];
}
