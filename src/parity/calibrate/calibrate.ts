// Replays recordings against the system that they were made of, and proposes masks for what varies there.

import { setTimeout as sleep } from "node:timers/promises";
import type { Group } from "../../core/results/replay.js";
import type { Verdict } from "../../core/results/verdict.js";
import { conceal } from "../../output/conceal.js";
import { isLackmusError, type Problem } from "../../support/errors.js";
import { count, indent } from "../../support/text.js";
import type { Recording } from "../recording/reader.js";
import { Harness } from "../replay/harness.js";
import { checkCredentials } from "../replay/player.js";
import type { ReplayOptions } from "../replay/replay.js";
import type { MaskData } from "../rules/schema.js";
import { withColumnsJoined } from "./columns.js";
import { covering } from "./covering.js";
import { IdFields } from "./id-fields.js";
import { Learner } from "./learner.js";
import { isOpenCase } from "./mask-cases.js";
import { RecordedValues } from "./recorded-values.js";
import { learningRun, verifyingRun } from "./runs.js";

/** How many runs it may take: always, while a difference has come alike in each, and while only some of a place's have. */
const RUNS = { least: 2, inDoubt: 4, contested: 10 };
const MAX_VERIFICATIONS = 3;
const ONE_TICK_MS = 1100;

/** It is plain data, and is the `--json` output as it stands. */
export interface Calibration {
  verdict: Verdict;
  summary: string;
  masks: MaskData[];
  /** For ids that came out as recorded. They are not among `masks`. */
  suggestions: MaskData[];
  unexplained: Group[];
  /** A run with the proposals, from a reset, gave the verdict. */
  verified: boolean;
  problems: Problem[];
  notes: string[];
}

type Found = Pick<Calibration, "masks" | "unexplained" | "verified" | "problems" | "notes">;

/** Throws what keeps it from starting. */
export async function calibrate(recordings: Recording[], given: ReplayOptions): Promise<Calibration> {
  // A delta is true of the rewrite, and false here.
  const options = { ...given, rules: { ...given.rules, deltas: [] } };
  for (const recording of recordings) checkCredentials(recording, options);
  const recordedValues = new RecordedValues(recordings, options.rules);
  try {
    const harness = await Harness.open(options.harness, recordings);
    const found = await search(recordings, harness, options, recordedValues).finally(() => harness.close());
    return concluded({ ...found, notes: [...found.notes, ...new Set(harness.notes)] }, recordedValues);
  } finally {
    recordedValues.close();
  }
}

async function search(
  recordings: Recording[],
  harness: Harness,
  options: ReplayOptions,
  recordedValues: RecordedValues,
): Promise<Found> {
  const fields = new IdFields(options.rules);
  let learner = new Learner(recordedValues, fields, { canReset: harness.canReset, env: options.env });
  const firstEnd = { at: Infinity };
  const learn = async (): Promise<boolean> => {
    const known = fields.size;
    const run = { ...options, rules: fields.rules };
    const comparedAny = await learningRun(recordings, harness, run, learner);
    firstEnd.at = Math.min(firstEnd.at, performance.now());
    // With another field known, other requests are sent, so the next run is not from the same state.
    if (fields.size > known && harness.canReset) learner = learner.anew();
    return comparedAny;
  };
  const proposals = (): MaskData[] => {
    const masks = [...learner.cases.targets.values()].flatMap((target) => learner.cases.masksAt(target));
    return covering(withColumnsJoined(fields.addedTo(masks)), recordings, options.rules);
  };
  const isUnsettled = ({ runs, cases } = learner): boolean =>
    runs < (cases.isContested ? RUNS.contested : cases.hasOpen() ? RUNS.inDoubt : RUNS.least);
  try {
    const comparedAny = await learn();
    if (!harness.canReset) return unverified(learner, proposals(), comparedAny);
    for (let attempt = 1; ; attempt++) {
      while (isUnsettled()) {
        // A clock that shows whole seconds looks fixed to two quick runs.
        if (learner.cases.hasOpen("timestamp"))
          await sleep(Math.max(0, firstEnd.at + ONE_TICK_MS - performance.now()));
        await learn();
      }
      const masks = proposals();
      const {
        differences: unexplained,
        problems,
        notes,
      } = await verifyingRun(recordings, harness, options, masks);
      const known = new Set([...learner.cases.targets.values()].map(({ route, path }) => `${route} ${path}`));
      const hasNews = unexplained.some(({ route, path }) => !known.has(`${route} ${path}`));
      if (!hasNews || problems.length > 0 || attempt === MAX_VERIFICATIONS)
        return { masks, unexplained, verified: problems.length === 0, problems, notes };
      await learn();
    }
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    const output = conceal(harness.output());
    const notes = output === "" ? [] : [`The system's last output:\n${indent(output, 4)}`];
    return { masks: [], unexplained: [], verified: false, problems: error.problems, notes };
  } finally {
    learner.close();
  }
}

function unverified({ cases }: Learner, masks: MaskData[], comparedAny: boolean): Found {
  const unexplained = [...cases.targets.values()]
    .filter((target) => target.isFixed || isOpenCase(target) || cases.masksAt(target).length === 0)
    .map(({ group, count: times }) => ({ ...group, count: times }));
  const blind = {
    message: "The rules leave nothing compared, so any system would pass.",
    fix: "Mask only the fields that vary.",
  };
  const note =
    "The proposals were not verified, and only reads were asked twice. Give --reset or --start, so that the recording can be sent again.";
  return { masks, unexplained, verified: false, problems: comparedAny ? [] : [blind], notes: [note] };
}

function concluded(found: Found, recordedValues: RecordedValues): Calibration {
  const { masks, unexplained, problems, verified } = found;
  const told = new Set([...masks, ...unexplained].map(({ route, path }) => `${route} ${path}`));
  const suggestions = [...(problems.length > 0 ? [] : recordedValues.counters.values())]
    .filter(
      ({ route, path, isMasked, value }) => !isMasked && /\d$/.test(value) && !told.has(`${route} ${path}`),
    )
    .map(({ route, path, kind, impliedKind, value }): MaskData => {
      const reason = `It came out as recorded (${value}), and a rewrite may count otherwise.`;
      return { route, path, as: "id", kind: kind ?? impliedKind, reason };
    });
  const verdict = problems.length > 0 ? "unknown" : unexplained.length > 0 ? "red" : "green";
  const outcome =
    unexplained.length > 0
      ? `${count(unexplained.length, "difference")} unexplained`
      : verified
        ? "verified by a replay"
        : "not verified";
  const summary =
    problems.length > 0
      ? "the calibration did not finish"
      : `${count(masks.length, "mask")} proposed; ${outcome}`;
  return { verdict, summary, ...found, masks: problems.length > 0 ? [] : masks, suggestions };
}
