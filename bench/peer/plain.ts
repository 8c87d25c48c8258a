// Judges steps as a test written by hand would, and as quickly: the model changes in place, and answers must be equal.
// That serves twins of synchronous libraries, which have no ids, no invariants and no matcher but `oneOf`.

import { isDeepStrictEqual } from "node:util";
import type { Step } from "lackmus";
import { ruleOf } from "../../dist/core/values/markers.js";
import type { Definition, ModelTools, Operation } from "../../dist/twin/definition.js";
import type { Sequence, Subject } from "./sequence.ts";

const NO_TOOLS = {} as ModelTools;

export async function startPlain(definition: Definition, root: string): Promise<Subject> {
  const { system, observers } = definition;
  const handle = await system.start({ root, note: () => {} });
  const begin = async (): Promise<Sequence> => {
    await system.reset(handle);
    const model = definition.model();
    return {
      model: () => model,
      liveIds: () => [],
      allows: ({ when }, args) => !when || Boolean(when(model, args)),
      send: (operation, args) =>
        agrees(operation.model(model, args, NO_TOOLS), () => operation.real(handle, args)) &&
        observers.every((observer) => agrees(observer.model?.(model), () => observer.real(handle))),
    };
  };
  return { begin, stop: async () => system.stop?.(handle) };
}

/** How many of the steps pass, before one fails or is not allowed. */
export async function countPassing(definition: Definition, steps: Step[]): Promise<number> {
  const subject = await startPlain(definition, process.cwd());
  const sequence = await subject.begin();
  const failing = steps.findIndex(({ operation: name, args }) => {
    const operation = definition.operations.find((each) => each.name === name) as Operation;
    return !sequence.allows(operation, args) || !sequence.send(operation, args);
  });
  await subject.stop();
  return failing < 0 ? steps.length : failing;
}

function agrees(expected: unknown, call: () => unknown): boolean {
  let actual: unknown;
  try {
    actual = call();
  } catch {
    return false;
  }
  const rule = ruleOf(expected);
  return (rule?.kind === "oneOf" ? rule.args : [expected]).some(
    (each) => isDeepStrictEqual(each, actual) || isDeepStrictEqual(normal(each), normal(actual)),
  );
}

/** As for Lackmus, a hole in an array is `undefined`, and -0 is 0. */
function normal(value: unknown): unknown {
  if (Array.isArray(value)) return Array.from(value, normal);
  return value === 0 ? 0 : value;
}
