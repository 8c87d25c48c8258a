// Replays recordings against a system, each from a reset.

import type { ReplayResult } from "../../core/results/replay.js";
import { conceal } from "../../output/conceal.js";
import { isLackmusError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { count, firstFew, indent, listing } from "../../support/text.js";
import type { Recording } from "../recording/reader.js";
import { isOnRouteOf } from "../rules/edits.js";
import type { Delta } from "../rules/rules.js";
import { twinsSharing } from "../rules/sharing.js";
import { NO_RESET_NOTE, Shrinker } from "../shrink/shrinker.js";
import { checkShrunkFile, type ShrunkFile } from "../shrink/shrunk-file.js";
import { gapsInRecording } from "./gaps.js";
import { Harness, type HarnessOptions } from "./harness.js";
import type { Played } from "./played.js";
import { checkCredentials, Player, type PlayOptions } from "./player.js";
import { Tally } from "./tally.js";

export const DEFAULT_WAITS = { requestTimeoutMs: 30_000, waitMs: 2000, settleMs: 50 };
export const DEFAULT_SHRINK_TIME_MS = 30_000;

export interface ReplayOptions extends PlayOptions {
  harness: HarnessOptions;
  /** For all groups together. With 0 or none, nothing is shrunk. */
  shrinkTimeMs?: number;
  /** Gets the first shrunk example. */
  shrunkFile?: ShrunkFile;
  onTurn?(recording: Recording, played: Played): void;
}

/** Throws what keeps it from starting. What stops it later is among the result's problems. */
export async function replay(recordings: Recording[], given: ReplayOptions): Promise<ReplayResult> {
  const deltas = given.rules.deltas.filter(({ data }) => data.twin === undefined);
  const options = { ...given, rules: { ...given.rules, deltas } };
  const { shrinkTimeMs = 0, shrunkFile } = options;
  for (const recording of recordings) checkCredentials(recording, options);
  if (shrunkFile) checkShrunkFile(shrunkFile);
  const harness = await Harness.open(options.harness, recordings);
  const tally = new Tally();
  const shrinker = shrinkTimeMs > 0 && harness.canReset ? new Shrinker(options) : undefined;
  try {
    await playAll(recordings, harness, options, tally, (recording, played) => {
      shrinker?.watch(recording, played, tally.groups);
      options.onTurn?.(recording, played);
    });
    // Read again, since the gate gives what is left of its own time.
    const timeMs = given.shrinkTimeMs ?? 0;
    if (shrinkTimeMs > 0 && tally.groups.size > 0)
      tally.notes.push(...(shrinker ? await shrinker.shrink(harness, timeMs, shrunkFile) : [NO_RESET_NOTE]));
  } finally {
    await harness.close();
  }
  tally.notes.push(...new Set(harness.notes));
  const left = [...leftToTwins(given, tally), ...leftOut(recordings, deltas, tally)];
  const result = tally.result({
    ...given.rules,
    deltas: given.rules.deltas.filter((delta) => !left.includes(delta)),
  });
  const routes = unique(
    recordings.flatMap(({ heading, exclusion }) => [...(heading.excluded ?? []), ...exclusion.routes]),
  );
  if (routes.length === 0) return result;
  const exchanges = recordings.reduce((sum, { exclusion }) => sum + exclusion.count, 0);
  const summary = `${result.summary}; ${exchanges > 0 ? `${count(exchanges, "exchange")} on ` : ""}${firstFew(routes, 3)} excluded`;
  return { ...result, summary, excluded: { routes, exchanges } };
}

/** The deltas that only an excluded exchange could have shown. */
function leftOut(recordings: Recording[], deltas: Delta[], tally: Tally): Delta[] {
  const calls = recordings.flatMap(({ exclusion }) => [...exclusion.samples.values()]);
  const left = tally.unmet(deltas).filter((delta) => calls.some((call) => isOnRouteOf(delta, call)));
  if (left.length > 0)
    tally.notes.push(`Only excluded exchanges could have shown ${count(left.length, "delta")}.`);
  return left;
}

/** The deltas that name a twin, and those that the recordings have no place for, if a live twin has these rules too. */
function leftToTwins({ rules, harness }: ReplayOptions, tally: Tally): Delta[] {
  const named = rules.deltas.filter(({ data }) => data.twin !== undefined);
  const unmet = tally.unmet(rules.deltas.filter(({ data }) => data.twin === undefined && !data.lines));
  const twins = unmet[0] ? twinsSharing(harness.root, unmet[0].place().file ?? "") : [];
  const left = twins.length > 0 ? [...named, ...unmet] : named;
  const lines = left.map(({ data: { route, path, twin = twins.join(", ") }, place }) => {
    const { file, line } = place();
    return `${file}:${line}: ${[route, path].filter(Boolean).join(" ")}, to ${twin}`;
  });
  if (left.length > 0) tally.notes.push(listing("These deltas are left to a live twin:", lines));
  return left;
}

/** What stops it goes to the tally's problems. */
export async function playAll(
  recordings: Recording[],
  harness: Harness,
  options: PlayOptions,
  tally: Tally,
  onTurn: (recording: Recording, played: Played) => void,
): Promise<void> {
  try {
    for (const recording of recordings) {
      const player = await Player.start(recording, harness, options);
      tally.addGaps(
        gapsInRecording(recording, player.comparer, harness.collector.takeChanges !== undefined),
        recording.leftOut.length + recording.strays.count,
      );
      const onPlayed = (played: Played): void => {
        tally.add(recording.file, played);
        onTurn(recording, played);
      };
      await player.play(recording.turns(), recording.streams, onPlayed, true);
    }
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    tally.problems.push(...error.problems);
    const output = conceal(harness.output());
    if (output !== "") tally.notes.push(`The system's last output:\n${indent(output, 4)}`);
  }
}
