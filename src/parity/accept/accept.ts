// `replay --accept`: writes the differences of a replay into its rules.

import { faultsOfReplay } from "../../core/policy/replay.js";
import { verdictOfFaults } from "../../core/results/faults.js";
import type { ReplayResult } from "../../core/results/replay.js";
import type { TextFile } from "../../support/encoding.js";
import { createFile, exists, readTextFile, replaceFile } from "../../support/files.js";
import { groupBy } from "../../support/lists.js";
import { parseSettings } from "../../support/settings.js";
import { count } from "../../support/text.js";
import { RecordedValues } from "../calibrate/recorded-values.js";
import { operationOf } from "../operations/operation.js";
import type { Recording } from "../recording/reader.js";
import { type ReplayOptions, replay } from "../replay/replay.js";
import { rulesIn } from "../rules/rules.js";
import { type NamedFile, NO_RULES_YET, withRules } from "../rules/rules-file.js";
import type { DeltaData, MaskData } from "../rules/schema.js";
import { isSafe } from "../wire.js";
import { bothRuns } from "./both-runs.js";
import { Choice } from "./choice.js";
import { markVarying } from "./new-values.js";
import { planDeltas } from "./plan.js";
import { type Refused, type Run, type RunSetup, refusedAt, runOnce } from "./run.js";

/** An id may be given out only once another is carried, as that of a comment is on a new post. */
const MAX_ID_ROUNDS = 6;

export interface AcceptOptions extends Omit<ReplayOptions, "rules"> {
  /** It need not exist. */
  rulesFile: NamedFile;
  reason: string;
  /** The groups to accept. With none, all are. */
  only?: string[];
}

interface Accepted {
  masks: MaskData[];
  deltas: DeltaData[];
  refused: Refused[];
  /** The rest of the result is that of a replay under the new rules. Else it is that of the one before. */
  verified: boolean;
}

export type Acceptance = ReplayResult & { accepted: Accepted };

export async function accept(recordings: Recording[], options: AcceptOptions): Promise<Acceptance> {
  const { rulesFile, reason, harness } = options;
  const under = (content: TextFile): ReplayOptions => ({
    ...options,
    rules: rulesIn(parseSettings(content, rulesFile.file)),
  });
  const given = contentOf(rulesFile);
  const isOnlyRun = harness.start === undefined && harness.reset === undefined && recordings.some(hasWrite);
  const { run, masks } = await observed(recordings, (more) => under(withRules(given, rulesFile.file, more)), {
    choice: new Choice(options.only ?? []),
    isOnlyRun,
    reason,
  });
  if (!run.result.finished)
    return concluded(run.result, { masks: [], deltas: [], refused: [], verified: false });

  // What follows from an id that was not carried is not to be accepted.
  const exchanges = run.idMasks.length > 0 ? [] : run.exchanges;
  markVarying(
    exchanges.flatMap(({ route, changes }) =>
      changes.map(({ from, now }) => ({ route, location: from, now })),
    ),
  );
  const { deltas, left } = planDeltas(exchanges, reason);
  const refused = [
    ...run.refused,
    ...left.map(({ exchange, from }) => refusedAt(exchange, from, "No rule tells it from its neighbours.")),
  ];
  const distinct = [...groupBy(refused, (each) => JSON.stringify(each)).values()].map(
    ([first]) => first as Refused,
  );
  const accepted = { masks, deltas, refused: distinct, verified: false };
  if (masks.length + deltas.length === 0) return concluded(run.result, accepted);

  // Read again, since someone may have edited it during the runs.
  const content = withRules(contentOf(rulesFile), rulesFile.file, masks, deltas);
  const verifying = under(content);
  if (exists(rulesFile.path)) replaceFile(rulesFile.path, content);
  else createFile(rulesFile.path, content.text);
  if (!isOnlyRun) return concluded(await replay(recordings, verifying), { ...accepted, verified: true });
  return concluded(unverified(run, distinct.length), accepted);
}

/** Without one, a recording can be sent again and needs no reset. */
function hasWrite(recording: Recording): boolean {
  for (const { request } of recording.turns())
    if (!isSafe(request.method) && !operationOf(request)?.isRead) return true;
  return false;
}

function contentOf({ path, file }: NamedFile): TextFile {
  return exists(path) ? readTextFile(path, file) : NO_RULES_YET;
}

/** Replays until all new ids have their masks, and once more to see which new values vary. */
async function observed(
  recordings: Recording[],
  optionsWith: (masks: MaskData[]) => ReplayOptions,
  { choice, isOnlyRun, reason }: Omit<RunSetup, "recordedValues"> & { reason: string },
): Promise<{ run: Run; masks: MaskData[] }> {
  const masks: MaskData[] = [];
  let values: RecordedValues | undefined;
  const recordedValues = (): RecordedValues => {
    values ??= new RecordedValues(recordings, optionsWith([]).rules);
    return values;
  };
  const play = (): Promise<Run> =>
    runOnce(recordings, optionsWith(masks), { choice, isOnlyRun, recordedValues });
  try {
    for (let round = 1; ; round++) {
      const run = await play();
      if (!run.result.finished) return { run, masks };
      choice.check();
      masks.push(...run.idMasks.map((mask) => ({ ...mask, reason })));
      if (isOnlyRun || round === MAX_ID_ROUNDS) return { run, masks };
      if (run.idMasks.length > 0) continue;
      if (run.exchanges.every(({ changes }) => changes.length === 0)) return { run, masks };
      const again = await play();
      return { run: again.result.finished ? bothRuns(run, again) : again, masks };
    }
  } finally {
    values?.close();
  }
}

/** The result of the one run, with the verdict that the new rules would give it. */
function unverified({ result, unchosen, idMasks }: Run, refused: number): ReplayResult {
  const isAllAccepted = unchosen + refused + idMasks.length === 0;
  const note =
    idMasks.length > 0
      ? "The new system chooses other ids, so only their masks were written. Reset it, and accept again."
      : "The system cannot be reset, so the new rules were not verified. With --start or --reset, Lackmus also finds the new values that vary.";
  const rest = isAllAccepted ? { ...result, differing: 0, differences: [] } : result;
  const summary = isAllAccepted ? "not verified" : `before that, ${result.summary}`;
  return { ...rest, verdict: verdictOfFaults(faultsOfReplay(rest)), summary, notes: [...result.notes, note] };
}

function concluded(result: ReplayResult, accepted: Accepted): Acceptance {
  const { masks, deltas } = accepted;
  const counts = [
    deltas.length > 0 && count(deltas.length, "delta"),
    masks.length > 0 && count(masks.length, "id mask"),
  ];
  const written = counts.filter(Boolean).join(" and ") || "no rule";
  return { ...result, summary: `${written} written; ${result.summary}`, accepted };
}
