// Reads the system through every observer, and holds each reading against the model.

import { setTimeout as sleep } from "node:timers/promises";
import type { Unchecked } from "../core/compare/diff.js";
import { type Match, match } from "../core/compare/match.js";
import { anything } from "../core/compare/matchers.js";
import { copy } from "../core/values/copy.js";
import { fingerprint } from "../core/values/encode.js";
import type { Path } from "../core/values/markers.js";
import { Thrown } from "../core/values/markers.js";
import { showPath } from "../core/values/show.js";
import { isLackmusError, isMisuse, type LackmusError, mistake } from "../support/errors.js";
import { quote } from "../support/text.js";
import type { Observer } from "./definition.js";
import type { Driver } from "./driver.js";
import type { Mismatch } from "./failure.js";
import type { World } from "./model.js";
import { mayUseArgument } from "./source/functions.js";
import { runModelCode } from "./user-code.js";

export const FIRST_POLL_MS = 2;
export const LAST_POLL_MS = 100;
/** Below the usual size of a service's connection pool. */
const READS_SIDE_BY_SIDE = 8;

/** What the system showed, by observer, with the model's ids. With `each`, a Map by id. */
export type Readings = Map<string, unknown>;

export interface Observation {
  /** With the ids that the readings bound. */
  world: World;
  readings: Readings;
  /** How many readings it took. */
  size: number;
  mismatches: Mismatch[];
  differing: Set<Observer>;
  /** Those whose reading may hold the system's ids in a part that the model did not describe. */
  unguided: Set<Observer>;
  /** Each observer that read something, with how many values it compared. */
  compared: Map<Observer, number>;
  /** The parts of each reading that no expected value was held against. */
  unchecked: Map<Observer, Unchecked[]>;
  /** An id that could not be read for, because nothing has bound it. */
  unbound?: LackmusError;
}

interface Task {
  observer: Observer;
  id?: string;
}

/** One look at the system. Several worlds can be held against it; each reading is taken once. */
export class Look {
  readonly #observers: Observer[];
  readonly #driver: Driver;
  readonly #polls: boolean;
  readonly #taken = new Map<string, Promise<unknown>>();

  /** Without `polls`, an observer with `eventually` is read once like any other. */
  constructor(observers: Observer[], driver: Driver, polls = true) {
    this.#polls = polls;
    // Only a reading with a model can bind ids, so those go first.
    this.#observers = observers.toSorted((a, b) => Number(!a.model) - Number(!b.model));
    this.#driver = driver;
  }

  async from(world: World): Promise<Observation> {
    const observation = emptyObservation(world);
    const tasks = this.#observers.flatMap((observer): Task[] => {
      if (observer.each === undefined) return [{ observer }];
      const ids = world.ids.live(observer.each);
      observation.readings.set(observer.name, new Map());
      return ids.map((id) => ({ observer, id }));
    });
    const lanes = tasks.length > 1 && world.ids.areAllBound() ? this.#readSideBySide(tasks, world) : [];
    // One reading may bind the id that another needs, whatever order they were declared in.
    const canRead = ({ id }: Task): boolean =>
      id === undefined || observation.world.ids.bindingOf(id) !== undefined;
    try {
      for (let index = tasks.findIndex(canRead); index >= 0; index = tasks.findIndex(canRead))
        await this.#record(tasks.splice(index, 1)[0] as Task, observation);
    } catch (error) {
      // No reading may reach into the next sequence.
      await Promise.allSettled(lanes);
      throw error;
    }
    if (tasks[0])
      observation.unbound = unboundId(tasks[0].id ?? "", `The observer ${quote(tasks[0].observer.name)}`);
    return observation;
  }

  async #record(task: Task, observation: Observation): Promise<void> {
    const { observer, id } = task;
    const expected = expectationOf(task, observation.world);
    const { ids, seen, differences, compared, mayHoldRealIds, unchecked } = await this.#read(
      task,
      expected,
      observation.world,
    );
    observation.size++;
    observation.world = { ...observation.world, ids };
    const reading = seen instanceof Thrown ? seen.error : seen;
    if (id === undefined) observation.readings.set(observer.name, reading);
    else (observation.readings.get(observer.name) as Map<string, unknown>).set(id, reading);
    observation.compared.set(observer, (observation.compared.get(observer) ?? 0) + compared);
    if (unchecked.length > 0) observation.unchecked.set(observer, unchecked);
    if (mayHoldRealIds) observation.unguided.add(observer);
    if (differences.length > 0) observation.differing.add(observer);
    const where = id === undefined ? observer.name : `${observer.name}(${id})`;
    for (const difference of differences) observation.mismatches.push({ ...difference, where });
  }

  /** Starts the readings, a few at a time, so that each can be compared while the later ones are under way. */
  #readSideBySide(tasks: Task[], world: World): Promise<unknown>[] {
    const lanes: Promise<unknown>[] = [];
    let isAfterPolling = false;
    for (const [index, task] of tasks.entries()) {
      const key = keyOf(task, world);
      // What is declared after an observer that polls may count on the system having settled.
      isAfterPolling ||= task.observer.eventually !== undefined;
      if (this.#taken.has(key) || (isAfterPolling && !task.observer.eventually)) continue;
      const before = lanes[index % READS_SIDE_BY_SIDE];
      const reading = before ? before.then(() => this.#take(task, world)) : this.#take(task, world);
      // A failure is thrown where its turn comes.
      reading.catch(() => {});
      this.#taken.set(key, reading);
      lanes[index % READS_SIDE_BY_SIDE] = reading;
    }
    return lanes;
  }

  async #read(task: Task, expected: unknown, world: World): Promise<Match> {
    const key = keyOf(task, world);
    if (!this.#taken.has(key)) this.#taken.set(key, this.#take(task, world));
    let reading = await this.#taken.get(key);
    const { eventually } = task.observer;
    const deadline = this.#polls && eventually && performance.now() + eventually.timeoutMs;
    for (let pauseMs = FIRST_POLL_MS; ; pauseMs = Math.min(2 * pauseMs, LAST_POLL_MS)) {
      const result = matchAnswer(expected, reading, world);
      if (result.differences.length === 0 || !deadline || performance.now() >= deadline) return result;
      await sleep(pauseMs);
      reading = await this.#taken.set(key, this.#take(task, world)).get(key);
    }
  }

  #take(task: Task, { model, ids }: World): Promise<unknown> {
    const idIfAny = task.id === undefined ? [] : [task.id];
    const args = [
      ...idIfAny.map((id) => ids.toReal(id)),
      ...(usesModel(task) ? [ids.toReal(model, idIfAny)] : []),
    ];
    return this.#driver.call((handle) => task.observer.real(handle, ...args));
  }
}

export function emptyObservation(world: World): Observation {
  return {
    world,
    readings: new Map(),
    size: 0,
    mismatches: [],
    differing: new Set(),
    unguided: new Set(),
    compared: new Map(),
    unchecked: new Map(),
  };
}

function usesModel({ observer, id }: Task): boolean {
  return mayUseArgument(observer.real, id === undefined ? 1 : 2);
}

/** Ids in different scopes may share a real value; between worlds, an id and the model may differ. */
function keyOf(task: Task, { model, ids }: World): string {
  const { observer, id } = task;
  const key = `${observer.name}\0${id}\0${id && ids.bindingOf(id)?.real}`;
  return usesModel(task) ? key + fingerprint(model) : key;
}

function expectationOf({ observer, id }: Task, { model }: World): unknown {
  const part = `The model of the observer ${quote(observer.name)}`;
  return runModelCode(part, () => (observer.model ? observer.model(copy(model), id) : anything()));
}

/** As `match`; but an unexpected error of Lackmus's own is a wrong call in `real`, and no finding. */
export function matchAnswer(expected: unknown, answer: unknown, { ids }: World): Match {
  const result = match(expected, answer, ids);
  const error = answer instanceof Thrown ? answer.error : undefined;
  if (result.differences.length > 0 ? isLackmusError(error) : isMisuse(error)) throw error;
  const [first] = result.differences;
  if (first?.unseen) throw cannotCompare(first.unseen, first.path);
  return result;
}

function cannotCompare(unseen: string, path: Path): LackmusError {
  return mistake(
    `An answer or a reading cannot be compared${path.length > 0 ? ` at ${showPath(path)}` : ""}: nothing shows ${unseen}.`,
    'Return the data that it holds from "real", and await each promise; or give its class a getter for each private field. If the rest does not matter, expect partial({ … }) or anything().',
  );
}

export function unboundId(id: string, user: string): LackmusError {
  const fix =
    "Put the id that fresh() gave into the model's answer, at the place where the system reports it.";
  return mistake(`${user} uses ${id} before it is bound: no answer has shown its real value.`, fix);
}
