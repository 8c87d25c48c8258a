// Finds where a step has led, from what the old system answered: by the model, or by `makes` and `retires`.

import { match } from "../../core/compare/match.js";
import { copy } from "../../core/values/copy.js";
import { Thrown } from "../../core/values/markers.js";
import { canBeId, kindOfId, type RealId } from "../../core/values/model-ids.js";
import { show } from "../../core/values/show.js";
import { type LackmusError, mistake } from "../../support/errors.js";
import { quote } from "../../support/text.js";
import type { Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import type { Mismatch } from "../failure.js";
import { type Branch, stepModel } from "../model.js";
import { runPredicate } from "../user-code.js";
import { defaultModelOf } from "./default-model.js";
import { caughtUp, type Duel, type LiveWorld, type Subject } from "./duel.js";

export interface Move extends Pick<Subject, "prediction"> {
  branch: Branch & { world: LiveWorld };
  /** Of ids that the two systems do not give out alike. */
  mismatches: Mismatch[];
  /** An id that only the old system gave. It counts if the answers are otherwise the same. */
  lost?: LackmusError;
}

export function modelledMove(
  duel: Duel,
  operation: Operation,
  step: PlannedStep,
  from: LiveWorld,
  old: unknown,
): Move {
  const ways = stepModel(operation, step, from, duel.scene.reserved).map((branch) => {
    const world = { ...branch.world, oldIds: caughtUp(from.oldIds, branch.world.ids) };
    return { branch: { ...branch, world }, found: match(branch.expected, old, world.oldIds) };
  });
  const [{ branch, found }, second] = ways.sort(
    (a, b) => a.found.differences.length - b.found.differences.length,
  ) as [(typeof ways)[number], ...typeof ways];
  const fits = found.differences.length === 0;
  const isSure = fits && second?.found.differences.length !== 0;
  const hits = isSure && !duel.isModelAstray ? branch.hits : [];
  duel.isModelAstray ||= !isSure;
  const prediction = { expected: branch.expected };
  // The old system refused what the model allows, so the model must not go on with ids that are nobody's.
  if (!fits && branch.made.length > 0 && !branch.made.some((id) => found.ids.bindingOf(id)))
    return { branch: { ...branch, world: from, made: [], hits }, prediction, mismatches: [] };
  return { branch: { ...branch, hits }, prediction, mismatches: [] };
}

export function declaredMove(
  duel: Duel,
  operation: Operation,
  step: PlannedStep,
  from: LiveWorld,
  [old, now]: unknown[],
): Move {
  const { name, makes = {}, retires = {} } = operation;
  const retired = Object.keys(retires).filter((field) => {
    if (!(field in Object(step.args)))
      throw mistake(
        `"retires" of ${quote(name)} names ${quote(field)}, which is not among its "args".`,
        "Name the argument that holds the id.",
      );
    const part = `"retires" of ${quote(name)}`;
    return !(old instanceof Thrown) && runPredicate(part, () => retires[field]?.(copy(old)));
  });
  const stepWith = (kinds: string[]): Move["branch"] => {
    const model = defaultModelOf(duel.scene.definition, operation, { makes: kinds, retires: retired });
    const [branch] = stepModel({ ...operation, model }, step, from, duel.scene.reserved) as [Branch];
    return { ...branch, world: { ...branch.world, oldIds: caughtUp(from.oldIds, branch.world.ids) } };
  };
  const move: Move = { branch: stepWith(Object.keys(makes)), mismatches: [] };
  const { ids, oldIds } = move.branch.world;
  const made = new Map<string, [RealId, RealId]>();
  for (const id of move.branch.made) {
    const kind = kindOfId(id) as string;
    const was = idIn(operation, kind, old);
    if (was === undefined) continue;
    const is = idIn(operation, kind, now);
    const [oldOwner, newOwner] = [
      oldIds.rivalOf(id, was),
      is === undefined ? undefined : ids.rivalOf(id, is),
    ];
    if (is === undefined) {
      const message = `In ${quote(name)}, the old system made an id of the kind ${quote(kind)}, and the new one did not.`;
      move.lost = mistake(
        message,
        'Make "makes" find it in both answers, or narrow "args" to where both make one.',
      );
    } else if (oldOwner !== newOwner) {
      const words = (owner: string | undefined): string => (owner ? `the id of ${owner} again` : "a new id");
      const note = `The old system gave ${words(oldOwner)}, and the new one ${words(newOwner)}.${oldOwner ? ` If ${oldOwner} was deleted, retire it.` : ""}`;
      move.mismatches.push({
        where: `the ${kind} that it makes`,
        path: [],
        expected: was,
        actual: is,
        note,
        mask: "",
      });
    } else if (!oldOwner) made.set(kind, [was, is]);
  }
  const branch = made.size === move.branch.made.length ? move.branch : stepWith([...made.keys()]);
  for (const [at, [was, is]] of [...made.values()].entries()) {
    branch.world.oldIds.bind(branch.made[at] as string, { real: was, textual: false });
    branch.world.ids.bind(branch.made[at] as string, { real: is, textual: false });
  }
  return { ...move, branch };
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
