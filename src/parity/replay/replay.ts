// Replays recordings against a system, each from a reset.

import type { ReplayResult } from "../../core/results/replay.js";
import { conceal } from "../../output/conceal.js";
import { isLackmusError } from "../../support/errors.js";
import { indent } from "../../support/text.js";
import type { Recording } from "../recording/reader.js";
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
export async function replay(recordings: Recording[], options: ReplayOptions): Promise<ReplayResult> {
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
    const timeMs = options.shrinkTimeMs ?? 0;
    if (shrinkTimeMs > 0 && tally.groups.size > 0)
      tally.notes.push(...(shrinker ? await shrinker.shrink(harness, timeMs, shrunkFile) : [NO_RESET_NOTE]));
  } finally {
    await harness.close();
  }
  tally.notes.push(...new Set(harness.notes));
  return tally.result(options.rules);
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
