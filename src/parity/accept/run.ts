// One replay, as `--accept` needs it: every answer, with the changes that were chosen in it.

import type { ReplayResult } from "../../core/results/replay.js";
import { conceal } from "../../output/conceal.js";
import type { RecordedValues } from "../calibrate/recorded-values.js";
import { type Recording, withWholeBodies } from "../recording/reader.js";
import type { Played } from "../replay/played.js";
import { type ReplayOptions, replay } from "../replay/replay.js";
import { type Location, pathText } from "../rules/paths.js";
import type { MaskData } from "../rules/schema.js";
import { Breakages } from "./breakages.js";
import { ChangeReader } from "./changes.js";
import type { Choice } from "./choice.js";
import { withOwnersWhole } from "./moved-ids.js";
import { NewIds } from "./new-ids.js";
import { ValueReader } from "./new-values.js";
import type { PlayedExchange } from "./plan.js";

/** Differences that were chosen, and that no delta can hold. */
export interface Refused {
  route: string;
  path: string;
  why: string;
}

export interface Run {
  result: ReplayResult;
  exchanges: PlayedExchange[];
  refused: Refused[];
  /** How many differences were not chosen. */
  unchosen: number;
  idMasks: MaskData[];
}

export interface RunSetup {
  choice: Choice;
  /** The recordings cannot be sent twice. */
  isOnlyRun: boolean;
  recordedValues(): RecordedValues;
}

export function refusedAt({ route }: { route: string }, location: Location, why: string): Refused {
  return { route, path: conceal(pathText(location)), why };
}

export async function runOnce(
  recordings: Recording[],
  options: ReplayOptions,
  setup: RunSetup,
): Promise<Run> {
  const run = { exchanges: [] as PlayedExchange[], refused: [] as Refused[], unchosen: 0 };
  const newIds = new NewIds(setup.recordedValues);
  let current: { recording: Recording; breakages: Breakages } | undefined;
  const onTurn = (recording: Recording, played: Played): void => {
    const { turn, context, comparison, recorded, actual = {} } = played;
    if (current?.recording !== recording)
      current = { recording, breakages: new Breakages(setup.recordedValues) };
    const chosen = setup.choice.among(played);
    run.unchosen += comparison.differences.length - chosen.length;
    const moved = newIds.note(played, chosen);
    const values = new ValueReader(recording, played, moved, setup.isOnlyRun);
    const { changes, refusals } = new ChangeReader(played, withOwnersWhole(played, chosen, moved), values);
    const breakage = setup.choice.isAll ? current.breakages.refusalOf(played) : undefined;
    for (const { location, why } of breakage ? [breakage] : refusals)
      run.refused.push(refusedAt(context, location, why));
    if (played.isLate) return;
    const { opened = { recorded, actual } } = comparison;
    const views: PlayedExchange["views"] = [[opened.recorded, opened.actual]];
    if (opened.recorded !== recorded) views.push([recorded, actual]);
    const { call, route } = context;
    run.exchanges.push({
      file: recording.file,
      line: turn.line,
      url: turn.request.url,
      call,
      route,
      views,
      changes,
      isBroken: breakage !== undefined || current.breakages.hasLostWrite,
    });
  };
  // A delta has to be tried on the parts of a large body that are equal too.
  const result = await replay(recordings.map(withWholeBodies), {
    ...options,
    shrinkTimeMs: 0,
    shrunkFile: undefined,
    onTurn,
  });
  return { ...run, result, idMasks: [...newIds.masks.values()] };
}
