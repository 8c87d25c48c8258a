// Reads the system through every observer, and has the oracle check each reading.

import type { LackmusError } from "../../support/errors.js";
import { quote } from "../../support/text.js";
import { kindOfId } from "../values/model-ids.js";
import { valueSeenIn } from "./answer.js";
import type { Mismatch } from "./failure.js";
import type { AnswerCheck, Oracle, ReadRequest } from "./oracle.js";
import type { Observer } from "./parts.js";
import { identityOfWorld, isBound, unboundId, type World } from "./world.js";

const FIRST_POLL_MS = 2;
const LAST_POLL_MS = 100;

export interface Clock {
  now(): number;
  sleep(ms: number): Promise<unknown>;
}

/** What the system showed, by observer, with the model's ids. With `each`, a Map by id. */
export type Readings = Map<string, unknown>;

export interface Observation {
  /** With the ids that the readings bound. */
  world: World;
  readings: Readings;
  mismatches: Mismatch[];
  /** The observers that have a mismatch. */
  differing: Set<Observer>;
  /** Each reading, with the observer that took it. */
  checks: [Observer, AnswerCheck][];
  /** An id could not be read, because nothing has bound it. That is an error, unless the oracle expects it. */
  isPartial?: boolean;
  unbound?: LackmusError;
}

/** One round of readings. Several worlds can be checked against it, and each reading is taken only once. */
export class ObserverRound {
  readonly #observers: Observer[];
  readonly #oracle: Oracle;
  #clock: Clock | undefined;
  readonly #hasRivals: boolean;
  readonly #taken = new Map<string, Promise<unknown>>();

  /** Without a clock, an observer with `eventually` is read once like any other. `hasRivals`: several worlds will be checked. */
  constructor(observers: Observer[], oracle: Oracle, clock?: Clock, hasRivals = false) {
    // Only a reading with a model can bind ids, so those go first.
    this.#observers = observers.toSorted((a, b) => Number(!a.model) - Number(!b.model));
    this.#oracle = oracle;
    this.#clock = clock;
    this.#hasRivals = hasRivals;
  }

  /** The ids that are `gone` are only compared; the invariants do not see them. */
  async check(world: World, gone: string[] = []): Promise<Observation> {
    const readings: Readings = new Map();
    const observation: Observation = { world, readings, mismatches: [], differing: new Set(), checks: [] };
    const pending = this.#observers.flatMap((observer): ReadRequest[] => {
      const { name, each, model } = observer;
      if (each === undefined) return [{ observer }];
      readings.set(name, new Map());
      const last = model ? [] : gone.filter((id) => kindOfId(id) === each);
      return [...world.ids.live(each), ...last].map((id) => ({ observer, id }));
    });
    for (let batch = takeBatch(pending, world); batch[0]; batch = takeBatch(pending, observation.world))
      await this.#checkBatch(batch, observation);
    const [unread] = pending;
    observation.isPartial = unread !== undefined;
    if (unread && !this.#oracle.mayHoldUnboundIds)
      observation.unbound = unboundId(unread.id as string, `The observer ${quote(unread.observer.name)}`);
    return observation;
  }

  stopWaiting(): void {
    this.#clock = undefined;
  }

  async #checkBatch(batch: ReadRequest[], observation: Observation): Promise<void> {
    const readings = this.#read(batch, observation.world);
    const allEnded = Promise.allSettled(readings);
    try {
      for (const [index, request] of batch.entries()) {
        const first = this.#oracle.checkReading(request, await readings[index], observation.world);
        const check = isSettled(first) ? first : await this.#poll(request, first, observation);
        check.commit?.();
        addReading(observation, request, check);
      }
    } finally {
      // After an error, no reading may reach into the next sequence.
      await allEnded;
    }
  }

  async #poll(request: ReadRequest, first: AnswerCheck, observation: Observation): Promise<AnswerCheck> {
    const [clock, { observer }, { world, differing }] = [this.#clock, request, observation];
    if (!clock || !observer.eventually) return first;
    // No wait can save a world that another observer has ruled out.
    if (this.#hasRivals && [...differing].some(({ eventually }) => !eventually)) return first;
    // Once the observer has run out of time for one id, the others get just one more reading.
    const deadline = clock.now() + (differing.has(observer) ? 0 : observer.eventually.timeoutMs);
    for (let pauseMs = FIRST_POLL_MS; ; pauseMs = Math.min(2 * pauseMs, LAST_POLL_MS)) {
      await clock.sleep(pauseMs);
      const [reading] = this.#read([request], world, true);
      const check = this.#oracle.checkReading(request, await reading, world);
      if (isSettled(check) || clock.now() >= deadline) return check;
    }
  }

  #read(requests: ReadRequest[], world: World, isAgain = false): Promise<unknown>[] {
    const identity = requests.some(({ observer }) => observer.takesModel) && identityOfWorld(world);
    // Equal where `real` gets the same. Ids in different scopes may share a real value.
    const keys = requests.map(({ observer: { name, takesModel }, id }) =>
      [name, id, id && world.ids.bindingOf(id)?.real, takesModel && identity].join("\0"),
    );
    const isDue = (_: unknown, index: number): boolean => isAgain || !this.#taken.has(keys[index] as string);
    const started = this.#oracle.read(requests.filter(isDue), world);
    for (const [index, key] of keys.filter(isDue).entries())
      this.#taken.set(key, started[index] as Promise<unknown>);
    return keys.map((key) => this.#taken.get(key) as Promise<unknown>);
  }
}

/** Removes the next requests that can be read side by side. None if all that are left need an unbound id. */
function takeBatch(pending: ReadRequest[], world: World): ReadRequest[] {
  if (!world.ids.areAllBound() || world.oldIds?.areAllBound() === false) {
    // One reading may bind the id that another needs, in whatever order they were declared.
    const index = pending.findIndex(({ id }) => id === undefined || isBound(world, id));
    return index < 0 ? [] : pending.splice(index, 1);
  }
  // What is declared after an observer with `eventually` may count on the system having settled.
  const last = pending.find(({ observer }) => observer.eventually) ?? pending.at(-1);
  return pending.splice(0, 1 + pending.findLastIndex(({ observer }) => observer === last?.observer));
}

function isSettled({ mismatches, isUnsettled }: AnswerCheck): boolean {
  return mismatches.length === 0 && !isUnsettled;
}

function addReading(observation: Observation, { observer, id }: ReadRequest, check: AnswerCheck): void {
  const { readings, world } = observation;
  if (id === undefined) readings.set(observer.name, valueSeenIn(check));
  else if (!world.ids.isRetired(id)) (readings.get(observer.name) as Readings).set(id, valueSeenIn(check));
  observation.world = check.world;
  observation.checks.push([observer, check]);
  for (const mismatch of check.mismatches) observation.mismatches.push(mismatch);
  if (check.mismatches.length > 0) observation.differing.add(observer);
}

/** As in `balance(<account#1>)`. */
export function nameOfReading({ observer, id }: ReadRequest): string {
  return id === undefined ? observer.name : `${observer.name}(${id})`;
}
