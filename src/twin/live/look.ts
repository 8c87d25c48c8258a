// Reads both systems through every observer, and holds each reading of the new one against the old one's.

import { setTimeout as sleep } from "node:timers/promises";
import type { IdTable } from "../../core/compare/id-table.js";
import { copy } from "../../core/values/copy.js";
import { Thrown } from "../../core/values/markers.js";
import { quote } from "../../support/text.js";
import type { Observer } from "../definition.js";
import { emptyObservation, FIRST_POLL_MS, LAST_POLL_MS, type Observation, unboundId } from "../observe.js";
import { mayUseArgument } from "../source/functions.js";
import { runModelCode } from "../user-code.js";
import { type Duel, isBound, type LiveWorld, type Subject, type Verdict } from "./duel.js";
import type { Answers, Call } from "./sides.js";

type LiveObservation = Observation & { world: LiveWorld };

interface Task {
  id: string | undefined;
  key: string;
  /** The id was retired by this step, so its reading is only compared. */
  isLast?: boolean;
}

/** The ids that are `gone` are read once more, to see that they are gone from both. */
export async function look(
  duel: Duel,
  world: LiveWorld,
  gone: string[] = [],
): Promise<LiveObservation | undefined> {
  const { definition, steps, options } = duel.scene;
  if (steps.length < (options.observeFrom ?? 0)) return undefined;
  const observation = { ...emptyObservation(world), world };
  // A counterexample's ids are renumbered, so a key has their place and not their name.
  const inOrder = world.ids.entries().map(([id]) => id);
  const pending = new Map<Observer, Task[]>();
  // Only a reading with a model can bind ids, so those go first.
  for (const observer of definition.observers.toSorted((a, b) => Number(!a.model) - Number(!b.model))) {
    const { name, each, model } = observer;
    const last = model ? [] : gone.filter((id) => id.startsWith(`<${each}#`));
    const ids = each === undefined ? [undefined] : [...world.ids.live(each), ...last];
    if (each !== undefined) observation.readings.set(name, new Map());
    const keyOf = (id = ""): string => `${steps.length} ${inOrder.indexOf(id)} ${name}`;
    pending.set(
      observer,
      ids.map((id) => ({ id, key: keyOf(id), isLast: id !== undefined && last.includes(id) })),
    );
  }
  // One reading may bind the id that another needs, whatever order they were declared in.
  const canRead = ({ id }: Task): boolean => id === undefined || isBound(observation.world, id);
  const next = (): [Observer, Task[]] | undefined => [...pending].find(([, tasks]) => tasks.some(canRead));
  for (let found = next(); found; found = next()) {
    const [observer, tasks] = found;
    pending.set(
      observer,
      tasks.filter((task) => !canRead(task)),
    );
    await read(duel, observer, tasks.filter(canRead), observation);
  }
  const [observer, [task] = []] = [...pending].find(([, tasks]) => tasks.length > 0) ?? [];
  if (observer && task?.id && !duel.isModelAstray)
    observation.unbound = unboundId(task.id, `The observer ${quote(observer.name)}`);
  return observation;
}

async function read(
  duel: Duel,
  observer: Observer,
  tasks: Task[],
  observation: LiveObservation,
): Promise<void> {
  const { name, eventually } = observer;
  const deadline = performance.now() + (eventually?.timeoutMs ?? 0);
  const take = (some: Task[]): Promise<Answers[]> =>
    duel.call(some.map((task) => callOf(observer, task, observation.world)));
  const first = await take(tasks);
  for (const [at, task] of tasks.entries()) {
    const subject = subjectOf(observer, task, observation.world);
    let answers = first[at] as Answers;
    let verdict = duel.judge(subject, answers, observation.world);
    // Two systems that have both yet to settle agree too. Only a model can tell.
    const isSettled = ({ mismatches, fits }: Verdict): boolean =>
      mismatches.length === 0 && (fits || duel.isModelAstray);
    let pauseMs = FIRST_POLL_MS;
    for (
      ;
      !isSettled(verdict) && performance.now() < deadline;
      pauseMs = Math.min(2 * pauseMs, LAST_POLL_MS)
    ) {
      await sleep(pauseMs);
      [answers] = (await take([task])) as [Answers];
      verdict = duel.judge(subject, answers, observation.world);
    }
    const { world, now, mismatches, compared } = verdict;
    duel.settle(name, verdict);
    observation.world = world;
    observation.size++;
    observation.mismatches.push(...mismatches);
    observation.compared.set(observer, (observation.compared.get(observer) ?? 0) + compared);
    if (mismatches.length > 0) observation.differing.add(observer);
    if (task.isLast) continue;
    if (now.mayHoldRealIds) observation.unguided.add(observer);
    const reading = now.seen instanceof Thrown ? now.seen.error : now.seen;
    if (task.id === undefined) observation.readings.set(name, reading);
    else (observation.readings.get(name) as Map<string, unknown>).set(task.id, reading);
  }
}

function callOf({ real }: Observer, { id, key }: Task, { model, ids, oldIds }: LiveWorld): Call {
  const idIfAny = id === undefined ? [] : [id];
  const using = (table: IdTable): Call["onOld"] => {
    const seen = mayUseArgument(real, 1 + idIfAny.length) ? [table.toReal(model, idIfAny)] : [];
    return (handle) => real(handle, ...table.toReal(idIfAny), ...seen);
  };
  return { key, onOld: using(oldIds), onNew: using(ids) };
}

function subjectOf({ name, model }: Observer, { id }: Task, world: LiveWorld): Subject {
  const part = `The model of the observer ${quote(name)}`;
  return {
    name,
    where: id === undefined ? name : `${name}(${id})`,
    about: id === undefined ? [] : [id],
    prediction: model && { expected: runModelCode(part, () => model(copy(world.model), id)) },
  };
}
