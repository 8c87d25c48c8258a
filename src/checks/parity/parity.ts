// The check kind `parity`: replays the recordings that it lists, in a process of its own.

import { type CheckConfigOf, RECORDING_FILE_PATTERN } from "../../config/schema.js";
import type { CheckOutcome } from "../../core/results/check.js";
import { noResult } from "../../core/results/check.js";
import { describeReplay } from "../../parity/replay/describe.js";
import { parseRoute, type RoutePattern } from "../../parity/rules/routes.js";
import { isLackmusError, LackmusError, mistake, type Problem } from "../../support/errors.js";
import { quote } from "../../support/text.js";
import { addressIn, urlIn } from "../../systems/addresses.js";
import { startWorker } from "../../systems/worker.js";
import type { CheckContext } from "../context.js";
import { listedFiles } from "../listed-files.js";
import { timeoutProblem } from "../shell.js";
import { parityEvidence } from "./evidence.js";
import type { ParityJob, Replayed } from "./worker.js";

type ParityCheck = CheckConfigOf<"parity">;

const RECORDINGS = {
  inFolder: RECORDING_FILE_PATTERN,
  noun: "recording",
  fix: "Correct the path, or make one with `lackmus record`.",
};
/** A replay's advice names flags and options, which are fields here. */
const AS_FIELDS: [string | RegExp, string][] = [
  [/--(webhook|nats|start|migrations)\b( [A-Z]+\b)?/g, '"$1"'],
  ["--ca", 'NODE_EXTRA_CA_CERTS in "env"'],
  ['"command" of httpService()', '"start"'],
  ["; raise startTimeoutMs if it is slow", ""],
];

export async function runParityCheck(check: ParityCheck, context: CheckContext): Promise<CheckOutcome> {
  const replayed = await inWorker(jobFor(check, context), check, context);
  if (!replayed)
    return noResult("timed-out", "timed out", { problems: [timeoutProblem(check.timeoutMs, context)] });
  const borrowsRules = context.heldOut?.borrowsRules ?? false;
  const replay = { ...replayed.result, problems: replayed.result.problems.map(inOwnWords) };
  const evidence = parityEvidence(check, replayed, borrowsRules);
  return {
    observed: { kind: "parity", replay, borrowsRules },
    summary: replay.summary,
    evidence: evidence.filter(({ outcome }) => !borrowsRules || outcome !== "unreached"),
    problems: replay.problems,
    output: describeReplay(replay),
  };
}

function jobFor(check: ParityCheck, { root, heldOut, placeOf }: CheckContext): ParityJob {
  const { rules, start, ready, migrations, reset, nats, env, waitMs, settleMs, requestTimeoutMs } = check;
  const folder = heldOut?.folder ?? root;
  const parsed = <Value>(field: "target" | "webhook", parse: (name: string, text: string) => Value) => {
    try {
      return check[field] === undefined ? undefined : parse(quote(field), String(check[field]));
    } catch (error) {
      if (!isLackmusError(error)) throw error;
      throw new LackmusError(error.problems.map((problem) => ({ ...placeOf(field), ...problem })));
    }
  };
  const routeOf = (text: string): RoutePattern => {
    const pattern = parseRoute(text);
    if (pattern) return pattern;
    const fix = 'Give a method and a path, such as "GET /orders/:id".';
    throw mistake(`${quote(text)} is no route.`, fix, placeOf("covers", text));
  };
  const [target, webhook] = [parsed("target", urlIn)?.href, parsed("webhook", addressIn)];
  return {
    ...{ folder, rules, waitMs, settleMs, requestTimeoutMs },
    exclude: check.exclude,
    files: listedFiles(folder, check.files, RECORDINGS, (index) => placeOf("files", index)),
    harness: {
      root,
      target,
      start,
      ready,
      migrations,
      realClock: check.realClock,
      reset,
      webhook,
      nats,
      env,
    },
    routes: Array.isArray(check.covers) ? [] : Object.keys(check.covers).map(routeOf),
    shrinksBefore: heldOut ? undefined : Date.now() + check.timeoutMs,
  };
}

/** Nothing if the time ran out. */
async function inWorker(
  job: ParityJob,
  { env: { NODE_EXTRA_CA_CERTS }, timeoutMs }: ParityCheck,
  { root, isolation, signal }: CheckContext,
): Promise<Replayed | undefined> {
  const reply = await startWorker<Replayed>({
    script: new URL("./worker.js", import.meta.url),
    job,
    cwd: root,
    // Node reads this one as it starts. The rest of the check's env comes with the job.
    env: { ...isolation?.env, ...(NODE_EXTRA_CA_CERTS && { NODE_EXTRA_CA_CERTS }) },
    sandbox: isolation?.sandbox,
    timeoutMs,
    signal,
    describeCrash: (what) => ({
      message: `The replay's process ${what}`,
      fix: "If nothing else ended it, report this as a bug in Lackmus.",
    }),
  }).reply;
  if (reply && "problems" in reply) throw new LackmusError(reply.problems.map(inOwnWords));
  return reply?.result;
}

function inOwnWords(problem: Problem): Problem {
  return { ...problem, fix: AS_FIELDS.reduce((fix, [old, now]) => fix.replace(old, now), problem.fix) };
}
