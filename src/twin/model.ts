// Steps the model. No system is involved, so this serves generating and shrinking as well as judging.

import { IdTable } from "../core/compare/id-table.js";
import { anything } from "../core/compare/matchers.js";
import type { Branch, ReadRequest } from "../core/step/oracle.js";
import type { Observer } from "../core/step/parts.js";
import type { World } from "../core/step/world.js";
import { copy, leavesOf } from "../core/values/copy.js";
import { ruleOf } from "../core/values/markers.js";
import { idsIn, kindOfId, modelId } from "../core/values/model-ids.js";
import { shapeOf } from "../core/values/shapes.js";
import { show } from "../core/values/show.js";
import { LackmusError, mistake, type Problem } from "../support/errors.js";
import { aName, checkArgument } from "../support/schema.js";
import { quote } from "../support/text.js";
import { START } from "../systems/clock/instants.js";
import { aKind } from "./arbitraries.js";
import { readingOperationsOf } from "./conditions/readings.js";
import { worldAt } from "./conditions/time/tell.js";
import type { Definition, ModelTools, Operation } from "./definition.js";
import type { PlannedStep } from "./draws.js";
import { modelForUser, runModelCode } from "./user-code.js";

const MAX_BRANCHES = 10_000;

export function initialWorld(definition: Definition): World {
  const model = runModelCode("The initial model", definition.model);
  const uncopyable = uncopyableIn(model, "The initial model");
  if (uncopyable) throw new LackmusError(uncopyable);
  return worldAt(definition, { model: copy(model), ids: new IdTable() }, START);
}

/** All copies of the model share such a part, so steps that were only tried may have changed it. */
export function uncopyableIn(model: unknown, subject = "The model"): Problem | undefined {
  const part = leavesOf(model).find((leaf) => shapeOf(leaf) === "opaque" && !ruleOf(leaf));
  if (part === undefined) return undefined;
  return {
    message: `${subject} holds ${show(part)}, which cannot be copied.`,
    fix: "Keep the model to plain data: objects, arrays, Maps, Sets, dates and primitives.",
  };
}

export function findOperation(definition: Definition, name: string): Operation | undefined {
  const isIt = (operation: Operation): boolean => operation.name === name;
  return definition.operations.find(isIt) ?? readingOperationsOf(definition).find(isIt);
}

export function operationNamed(definition: Definition, name: string): Operation {
  return findOperation(definition, name) as Operation;
}

/** Every way that the step can go: one, unless the model calls `choose`. `reserved` ids belong to other steps. */
export function stepModel(
  operation: Operation,
  step: PlannedStep,
  from: World,
  reserved: ReadonlySet<string>,
): Branch[] {
  const branches: Branch[] = [];
  const choices: ChoicePoint[] = [];
  do {
    if (branches.length === MAX_BRANCHES) {
      throw mistake(
        `The model of ${quote(operation.name)} can go more than ${MAX_BRANCHES} ways.`,
        "Give choose() fewer candidates.",
      );
    }
    let chosen = 0;
    const pick = (candidates: number): number => {
      if (from.isMutable && candidates > 1)
        throw mistake("choose() needs the model as it was.", "Report this as a bug in Lackmus.");
      const choice = choices[chosen] ?? { index: 0, candidates };
      choices[chosen++] = choice;
      return choice.index;
    };
    branches.push(takeBranch(operation, step, from, reserved, pick));
  } while (advance(choices));
  return branches;
}

/** One way that the step can go. `pick` gives the index of the candidate that each `choose` takes. */
export function takeBranch(
  { name, model, isRestart, takesModel }: Operation,
  step: PlannedStep,
  from: World,
  reserved: ReadonlySet<string>,
  pick: (candidates: number) => number,
): Branch {
  // `real` gets the model as it was before the step.
  const world = {
    ...from,
    model: takesModel ? copy(from.model) : modelForUser(from),
    ids: from.ids.clone(),
    oldIds: from.oldIds?.clone(),
  };
  const branch: Branch = { from, world, expected: undefined, hits: [], made: [] };
  const tools = toolsFor(branch, step, reserved, pick);
  if (isRestart) runModelCode("The function given to .onRestart()", () => model(world.model, tools, tools));
  else {
    const expected = runModelCode(`The model of ${quote(name)}`, () =>
      model(world.model, copy(step.args), tools),
    );
    branch.expected = from.isMutable ? copy(expected) : expected;
  }
  return branch;
}

/** What an observer's model says that it reads. */
export function expectedReading({ observer, id }: ReadRequest, world: World): unknown {
  const part = `The model of the observer ${quote(observer.name)}`;
  return runModelCode(part, () => (observer.model ? observer.model(modelForUser(world), id) : anything()));
}

/** What `real` gets after the handle: its inputs and perhaps the model, with one system's ids. */
export function argumentsOfReal(
  { takesModel }: Operation | Observer,
  inputs: unknown[],
  model: unknown,
  ids: IdTable,
): unknown[] {
  const args = inputs.map((input) => ids.toReal(input));
  return takesModel ? [...args, ids.toReal(model, idsIn(inputs))] : args;
}

interface ChoicePoint {
  index: number;
  candidates: number;
}

/** Moves on to the next combination of choices, like an odometer. */
function advance(choices: ChoicePoint[]): boolean {
  for (let last = choices.at(-1); last; last = choices.at(-1)) {
    if (++last.index < last.candidates) return true;
    choices.pop();
  }
  return false;
}

function toolsFor(
  branch: Branch,
  step: PlannedStep,
  reserved: ReadonlySet<string>,
  pick: (candidates: number) => number,
): ModelTools {
  const { ids, oldIds } = branch.world;
  return {
    fresh(kind, options) {
      checkArgument("The kind given to fresh()", kind, aKind);
      let id = step.makes.find((own) => kindOfId(own) === kind && !ids.has(own));
      for (let number = 1; id === undefined; number++) {
        const next = modelId(kind, number);
        if (!ids.has(next) && !reserved.has(next)) id = next;
      }
      const { scope, mayRepeat = false } = typeof options === "object" ? (options ?? {}) : { scope: options };
      for (const table of [ids, oldIds])
        table?.add(id, kind, scope, mayRepeat === false ? undefined : String(mayRepeat));
      branch.made.push(id);
      return id;
    },
    retire(id) {
      if (!ids.has(id))
        throw mistake(`retire() got ${show(id)}, which fresh() did not make.`, "Retire only ids that exist.");
      for (const table of [ids, oldIds]) table?.retire(id);
    },
    hit(...criteria) {
      for (const id of criteria) checkArgument("The id given to hit()", id, aName);
      branch.hits.push(...criteria);
    },
    choose<Candidate>(given: Iterable<Candidate>): Candidate {
      const candidates = [...given];
      if (candidates.length === 0)
        throw mistake("choose() got no candidates.", "Handle the empty case before it.");
      return candidates[pick(candidates.length)] as Candidate;
    },
  };
}
