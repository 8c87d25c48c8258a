// Where the two answers of a live twin come from: the two systems, or the old one now and in an earlier run.

import { mistake } from "../../support/errors.js";
import { CALLS_SIDE_BY_SIDE, type Driver } from "../driver.js";
import { type Capture, capture } from "./capture.js";
import type { DriverPair } from "./driver-pair.js";

/** What the old system answered in one sequence, by the key of each call. */
export type OldAnswers = Map<string, Capture>;

export interface PairedCall {
  /** The same in each run of the same steps. */
  key: string;
  onOld(handle: unknown): unknown;
  onNew(handle: unknown): unknown;
}

export type AnswerPair = [old: Capture, now: Capture];

/** Where effects are watched, the calls go one by one, so that each has its own. */
export async function callBoth(
  pair: DriverPair,
  calls: PairedCall[],
  oldAnswers: OldAnswers,
): Promise<AnswerPair[]> {
  if (!pair.effects.isWatching) return answersOfBoth(pair, calls, oldAnswers);
  const pairs: AnswerPair[] = [];
  for (const call of calls) {
    const [answers] = (await answersOfBoth(pair, [call], oldAnswers)) as [AnswerPair];
    const effects = await pair.effects.take(call.key, answers[0]);
    oldAnswers.set(call.key, { ...answers[0], effects: effects[0] });
    pairs.push(pair.effects.addedTo(answers, effects));
  }
  return pairs;
}

/** The old system always goes first, so that the new one is never sent what has no right answer. */
async function answersOfBoth(
  pair: DriverPair,
  calls: PairedCall[],
  oldAnswers: OldAnswers,
): Promise<AnswerPair[]> {
  const olds = await callOld(pair, calls);
  for (const [at, { key }] of calls.entries()) oldAnswers.set(key, olds[at] as Capture);
  const news = await captureAll(
    pair,
    calls.map(({ onNew }) => onNew),
    pair.rules.headers,
  );
  return olds.map((old, at) => {
    const now = news[at] as Capture;
    if (old.origins.length === 0 || old.origins.join() !== now.origins.join()) return [old, now];
    throw mistake(
      `For both systems, "real" sent its requests to ${old.origins.join(", ")}.`,
      'Reach the system through the handle that "real" gets.',
    );
  });
}

/** A call that the earlier run did not make, as after a crash of the new system, is compared with nothing. */
export async function callAgainst(
  pair: DriverPair,
  calls: PairedCall[],
  oldAnswers: OldAnswers,
): Promise<AnswerPair[]> {
  const pairs: AnswerPair[] = [];
  for (const batch of pair.effects.isWatching ? calls.map((call) => [call]) : [calls])
    for (const [at, old] of (await callOld(pair, batch)).entries()) {
      const { key } = batch[at] as PairedCall;
      const earlier = oldAnswers.get(key) ?? { ...old, parts: [], sent: "" };
      const effects = earlier.effects && (await pair.effects.take(key, old, earlier.effects));
      pairs.push(effects ? pair.effects.addedTo([old, earlier], effects) : [old, earlier]);
    }
  return pairs;
}

function callOld(pair: DriverPair, calls: PairedCall[]): Promise<Capture[]> {
  const uses = calls.map(({ onOld }) => onOld);
  return pair.onOld((old) => captureAll(old, uses, pair.rules.headers));
}

async function captureAll(
  driver: Driver,
  uses: PairedCall["onOld"][],
  named: ReadonlySet<string>,
): Promise<Capture[]> {
  const captures: Capture[] = [];
  for (let at = 0; at < uses.length; at += CALLS_SIDE_BY_SIDE) {
    const batch = uses.slice(at, at + CALLS_SIDE_BY_SIDE).map((use) => capture(driver, use, named));
    // No call may reach into the next sequence.
    await Promise.allSettled(batch);
    captures.push(...(await Promise.all(batch)));
  }
  return captures;
}
