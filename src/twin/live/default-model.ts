// Stands in for the model of a live twin that has none. The search and the shrinker plan on it, so it takes every
// step for a write that succeeds, and remembers the arguments, which later steps may want to repeat.

import { idsIn } from "../../core/values/model-ids.js";
import type { Definition, ModelTools, Operation } from "../definition.js";

type Visits = [times: number, args: unknown][];

/** What each operation, by its place, last did to each id, and to none. */
type DefaultModel = [byId: Map<string, Visits>, overall: Visits];

/** The kinds of id that a step makes, and the arguments whose ids it retires. */
export interface IdChanges {
  makes: string[];
  retires: string[];
}

// These functions are bound, so that the search does not take their code for the user's and read it.
export const defaultInitialModel = ((): DefaultModel => [new Map(), []]).bind(null);

/** `changes` is what really happened. The default is all that the operation declares. */
export function defaultModelOf(
  { model, operations }: Definition,
  { name, makes = {}, retires = {}, mayRepeat }: Pick<Operation, "name" | "makes" | "retires" | "mayRepeat">,
  changes: IdChanges = { makes: Object.keys(makes), retires: Object.keys(retires) },
): Operation["model"] {
  const known = operations.findIndex((operation) => operation.name === name);
  const place = known < 0 ? operations.length : known;
  const step = (state: unknown, args: unknown, { fresh, retire }: ModelTools): void => {
    const retired = changes.retires.flatMap((field) => idsIn(Object(args)[field]));
    for (const id of retired) retire(id);
    const made = changes.makes.map((kind) => fresh(kind, { mayRepeat: mayRepeat?.includes(kind) }));
    if (model !== defaultInitialModel) return;
    const [byId, overall] = state as DefaultModel;
    const subjects = made.length > 0 ? made : idsIn(args).slice(0, 1);
    for (const id of subjects) byId.set(id, byId.get(id) ?? []);
    const visits = byId.get(subjects[0] ?? "") ?? overall;
    if (subjects.length > 0 || Object.keys(Object(args)).length > 0 || typeof args !== "object")
      visits[place] = [(visits[place]?.[0] ?? 0) + 1, args];
    for (const id of retired) byId.delete(id);
  };
  return step.bind(null);
}
