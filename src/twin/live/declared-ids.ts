// For an operation without a model: follows its ids by what `makes` and `retires` find in the two answers.

import type { IdTable } from "../../core/compare/id-table.js";
import type { Mismatch } from "../../core/step/failure.js";
import type { Branch, StepWithIds } from "../../core/step/oracle.js";
import { copy } from "../../core/values/copy.js";
import { Thrown } from "../../core/values/markers.js";
import { canBeId, kindOfId, type RealId } from "../../core/values/model-ids.js";
import { show } from "../../core/values/show.js";
import { type LackmusError, mistake } from "../../support/errors.js";
import { quote } from "../../support/text.js";
import type { Definition, Operation } from "../definition.js";
import { stepModel } from "../model.js";
import { runPredicate } from "../user-code.js";
import { defaultModelOf } from "./default-model.js";

export interface DeclaredIds {
  /** With the ids that both systems made, bound. */
  branch: Branch;
  /** Of ids that the two systems do not give out alike. */
  mismatches: Mismatch[];
  /** An id that only the old system gave. It counts if the answers are otherwise the same. */
  lost?: LackmusError;
}

/** `predicted` makes and retires all that the operation declares. */
export function declaredIds(
  definition: Definition,
  operation: Operation,
  step: StepWithIds,
  predicted: Branch,
  [old, now]: unknown[],
): DeclaredIds {
  const { name, makes = {} } = operation;
  const retires = retiredArguments(operation, step, old);
  const branchMaking = (kinds: string[]): Branch => {
    const model = defaultModelOf(definition, operation, { makes: kinds, retires });
    const own = { ...step, makes: predicted.made };
    return stepModel({ ...operation, model }, own, predicted.from, new Set())[0] as Branch;
  };
  const all = operation.retires ? branchMaking(Object.keys(makes)) : predicted;
  const result: Omit<DeclaredIds, "branch"> = { mismatches: [] };
  const made = new Map<string, [RealId, RealId]>();
  for (const id of all.made) {
    const kind = kindOfId(id) as string;
    const was = idIn(operation, kind, old);
    if (was === undefined) continue;
    const is = idIn(operation, kind, now);
    if (is === undefined) {
      result.lost = mistake(
        `In ${quote(name)}, the old system made an id of the kind ${quote(kind)}, and the new one did not.`,
        'Make "makes" find it in both answers, or narrow "args" to where both make one.',
      );
      continue;
    }
    const [oldOwner, newOwner] = [ownerOf(was, id, all.world.oldIds), ownerOf(is, id, all.world.ids)];
    if (oldOwner !== newOwner) {
      const [where, note] = [`the ${kind} that it makes`, noteOnOwners(oldOwner, newOwner)];
      result.mismatches.push({ where, path: [], expected: was, actual: is, note, mask: "" });
    } else if (!oldOwner) made.set(kind, [was, is]);
  }
  const branch = made.size === all.made.length ? all : branchMaking([...made.keys()]);
  for (const [at, [was, is]] of [...made.values()].entries()) {
    branch.world.oldIds?.bind(branch.made[at] as string, { real: was, textual: false });
    branch.world.ids.bind(branch.made[at] as string, { real: is, textual: false });
  }
  return { ...result, branch };
}

/** The id that keeps this one from having the value. */
function ownerOf(real: RealId, id: string, ids: IdTable | undefined): string | undefined {
  const conflict = ids?.conflictOf(id, { real, textual: false });
  return conflict?.kind === "taken" ? conflict.owner : undefined;
}

function retiredArguments({ name, retires = {} }: Operation, { args }: StepWithIds, old: unknown): string[] {
  const part = `"retires" of ${quote(name)}`;
  return Object.keys(retires).filter((field) => {
    if (field in Object(args))
      return !(old instanceof Thrown) && runPredicate(part, () => retires[field]?.(copy(old)));
    throw mistake(
      `${part} names ${quote(field)}, which is not among its "args".`,
      "Name the argument that holds the id.",
    );
  });
}

function noteOnOwners(oldOwner: string | undefined, newOwner: string | undefined): string {
  const [old, now] = [oldOwner, newOwner].map((owner) => (owner ? `the id of ${owner} again` : "a new id"));
  return `The old system gave ${old}, and the new one ${now}.${oldOwner ? ` If ${oldOwner} was deleted, retire it. If the id may be given twice, list its kind in "mayRepeat".` : ""}`;
}

function idIn({ name, makes }: Operation, kind: string, answer: unknown): RealId | undefined {
  let id: unknown;
  try {
    id = answer instanceof Thrown ? undefined : makes?.[kind]?.(copy(answer));
  } catch {
    // As `answer.body.id` does where a refusal has no body.
    return undefined;
  }
  if (canBeId(id)) return id;
  if (!id) return undefined;
  throw mistake(
    `"makes" of ${quote(name)} gave ${show(id)}, which is no id.`,
    "Return a string or a number, or undefined if none was made.",
  );
}
