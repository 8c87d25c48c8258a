// The result of one shard as a file holds it, and the merging of all shards into one verdict.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import type { TwinResults } from "../checks/twin.js";
import { mergedByPosition } from "../checks/twin-process.js";
import { isLackmusError, mistake, type Problem } from "../support/errors.js";
import { readJsonFile } from "../support/json.js";
import { groupBy } from "../support/lists.js";
import { formatVersion, parseWith } from "../support/schema.js";
import type { Budget } from "../twin/budget.js";
import { conclude } from "../twin/conclude.js";
import type { RunRecord } from "../twin/record.js";
import { problemSchema, recordSchema } from "../twin/record-schema.js";

const SHARD_FORMAT_VERSION = 1;
const MAX_NAMED = 20;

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

const documentSchema = z.object({
  problems: z.array(problemSchema),
  shard: z.object({
    version: formatVersion(SHARD_FORMAT_VERSION),
    index: count,
    total: count,
    commit: z.string().optional(),
    files: z.array(z.object({ file: z.string(), plan: z.string(), records: z.array(recordSchema) })),
  }) satisfies z.ZodType<ShardResult>,
});

export function planOf(root: string, file: string, { runs, steps, timeMs, concurrency }: Budget): string {
  const hash = createHash("sha256").update(JSON.stringify([runs, steps, timeMs, concurrency ?? 1]));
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

interface Given extends ShardResult {
  source: string;
  problems: Problem[];
}

/** A failure in any shard is red. Short of that, anything but each shard of one run exactly once is unknown. */
export function mergeShards(cwd: string, sources: string[]): TwinResults {
  const [shards, problems]: [Given[], Problem[]] = [[], []];
  for (const source of sources) {
    try {
      shards.push(readShard(cwd, source));
    } catch (error) {
      if (!isLackmusError(error)) throw error;
      problems.push(...error.problems);
    }
  }
  shards.sort((a, b) => a.index - b.index);
  const misfits = [...problems, ...misfitsAmong(shards)];
  const parts = groupBy(
    shards.flatMap(({ files }) => files),
    ({ file }) => file,
  );
  const results = [...parts].flatMap(([file, same]) =>
    mergedByPosition(same.map(({ records }) => records)).map((record) => {
      const withMisfits = { ...record, isComplete: false, problems: [...record.problems, INCOMPLETE] };
      return conclude(misfits.length === 0 ? record : withMisfits, file);
    }),
  );
  return { results, problems: [...misfits, ...shards.flatMap((shard) => shard.problems)] };
}

const INCOMPLETE: Problem = { message: "The shards do not make up one whole run.", fix: "See below." };

function readShard(cwd: string, source: string): Given {
  const json = readJsonFile(resolve(cwd, source), source);
  if (Object(json.value).shard === undefined) {
    const fix =
      "Give what `lackmus twin --shard I/N` wrote with --out or --json. If it is that, the shard could not start: see its log.";
    throw mistake("This is not the result of a shard.", fix, { file: source });
  }
  const { shard, problems } = parseWith(documentSchema, json);
  return { ...shard, problems, source };
}

function misfitsAmong(shards: Given[]): Problem[] {
  const [first] = shards;
  if (!first) return [];
  const runOf = ({ total, files }: Given): string =>
    JSON.stringify([
      total,
      files.map(({ file, plan, records }) => [file, plan, records.map(({ name }) => name)]),
    ]);
  const commit = shards.find((shard) => shard.commit)?.commit;
  const problems = shards.flatMap((shard, position): Problem[] => {
    const { source: file, index, total } = shard;
    if (runOf(shard) !== runOf(first) || (shard.commit && shard.commit !== commit) || index > total) {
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
