// The two kinds of run in a calibration: one to learn from, and a plain replay under the proposals.

import type { ReplayResult } from "../../core/results/replay.js";
import { describeProblem } from "../../support/errors.js";
import { type AnswerJson, liveJson } from "../comparison/answer-json.js";
import { type Recording, withWholeBodies } from "../recording/reader.js";
import { Client } from "../replay/client.js";
import type { Harness } from "../replay/harness.js";
import type { Played } from "../replay/played.js";
import { Player, type PlayOptions } from "../replay/player.js";
import { playAll } from "../replay/replay.js";
import { requestFor } from "../replay/request.js";
import { Tally } from "../replay/tally.js";
import type { Rule } from "../rules/rules.js";
import type { MaskData } from "../rules/schema.js";
import { compiled } from "./covering.js";
import type { Learner } from "./learner.js";

/** Whether anything was compared. */
export async function learningRun(
  recordings: Recording[],
  harness: Harness,
  options: PlayOptions,
  learner: Learner,
): Promise<boolean> {
  // At the very time of the recording, a clock that shows whole seconds or minutes would look fixed.
  const clockLeadMs = learner.runs % 2 === 0 ? 1100 : 62_200;
  let compared = 0;
  for (const [at, recording] of recordings.entries()) {
    const player = await Player.start(recording, harness, { ...options, clockLeadMs });
    await player.play(withWholeBodies(recording).turns(), recording.streams, (played) => {
      const { turn, context, isLate } = played;
      const canAsk = !harness.canReset && !context.isWrite && !isLate && !turn.response.open && !turn.during;
      compared += played.comparison.fields.compared;
      return learner.learn({
        key: `${at} ${turn.index}${isLate ? " late" : ""}`,
        file: recording.file,
        played,
        comparer: player.comparer,
        askAgain: canAsk ? () => askAgain(played, harness, options) : undefined,
      });
    });
  }
  learner.runs++;
  return compared > 0;
}

async function askAgain(
  { turn, context }: Played,
  harness: Harness,
  { rules, settleMs }: PlayOptions,
): Promise<AnswerJson | undefined> {
  const client = await Client.to(harness.target);
  const answer = await client.send(requestFor(turn.request, context)).ended.finally(() => client.close());
  // Else they would pass for the next request's.
  const events = turn.events && (await harness.collector.takeAfter(turn.events.length > 0 ? settleMs : 0));
  return "failure" in answer ? undefined : liveJson(answer, events, rules.headers);
}

export async function verifyingRun(
  recordings: Recording[],
  harness: Harness,
  options: PlayOptions,
  masks: MaskData[],
): Promise<ReplayResult> {
  const proposed = compiled(masks);
  const rules = { ...options.rules, masks: [...options.rules.masks, ...proposed] };
  const loose = new Set<Rule>(
    proposed.filter(({ data }) => data.as === "ignored" || data.as === "unordered"),
  );
  const own = new Set(masks.map(({ route, path }) => `${route} ${path}`));
  const [tally, unverified] = [new Tally(), new Tally()];
  await playAll(recordings, harness, { ...options, rules }, tally, ({ file }, played) => {
    const { comparison, context } = played;
    const signatures = comparison.unjudged.filter(({ mask }) => mask?.as === "signature");
    unverified.add(file, { ...played, comparison: { ...comparison, differences: signatures } });
    for (const rule of comparison.used) {
      if (own.has(`${context.route} ${rule.data.path}`) || !loose.delete(rule)) continue;
      tally.notes.push(
        `The mask for ${rule.data.route} ${rule.data.path} also covers ${context.route}, where nothing was seen to vary. Narrow its route if you can.`,
      );
    }
  });
  // They keep a replay from green, and are no reason to withhold the masks.
  tally.notes.push(...tally.unjudged().map(describeProblem));
  const result = tally.result(rules, []);
  return { ...result, differences: [...result.differences, ...unverified.groups.values()] };
}
