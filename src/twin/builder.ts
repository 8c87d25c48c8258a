// The builder that users write twins with. Each call checks its options and returns a new twin.

import { mistake } from "../support/errors.js";
import {
  aFunction,
  aName,
  aTimeout,
  checkOptions,
  checkValue,
  expecting,
  isRecord,
  optional,
} from "../support/options.js";
import { quote } from "../support/text.js";
import { aKind } from "./arbitraries.js";
import { type Args, DEFINITION, type Definition, type ModelTools } from "./definition.js";
import { isArgs } from "./draws.js";
import type {
  EachObserverOptions,
  InvariantOptions,
  Nothing,
  Observation,
  ObserverOptions,
  OperationOptions,
  StepTaken,
  TwinOptions,
  ValuesOf,
} from "./types.js";

export interface Twin<Model, Handle, Observed = Nothing, Steps = never> {
  readonly name: string;

  /** Something to do to the model and to the system, whose answers must agree. */
  operation<Name extends string, Answer, Spec extends Args = Nothing>(
    name: Name,
    options: OperationOptions<Model, Handle, Spec, Answer>,
  ): Twin<Model, Handle, Observed, Steps | StepTaken<Name, ValuesOf<Spec>, Awaited<Answer>>>;

  /** Reads the system for each id of a kind, after every reset and every step. */
  observe<Name extends string, Reading, Expected = unknown>(
    name: Name,
    options: EachObserverOptions<Model, Handle, Expected, Reading>,
  ): Twin<Model, Handle, Observed & Record<Name, Map<string, Observation<Expected, Reading>>>, Steps>;

  /** Reads the system once, after every reset and every step. */
  observe<Name extends string, Reading, Expected = unknown>(
    name: Name,
    options: ObserverOptions<Model, Handle, Expected, Reading>,
  ): Twin<Model, Handle, Observed & Record<Name, Observation<Expected, Reading>>, Steps>;

  /** Must hold, after every step, of what the observers read from the system. */
  invariant(name: string, options: InvariantOptions<Observed, Steps>): Twin<Model, Handle, Observed, Steps>;

  /** Makes restarts part of the sequences. `forget` takes out of the model what a restart may lose. */
  onRestart(
    forget: (model: Model, tools: ModelTools) => unknown,
    options?: { covers?: readonly string[] },
  ): Twin<Model, Handle, Observed, Steps | StepTaken<"restart", Nothing, never>>;
}

const covers = optional(
  expecting("an array of criterion ids", (ids) => Array.isArray(ids) && ids.every(aName.accepts)),
);
const args = expecting(
  "an object of fast-check arbitraries, or a function of the model that returns one",
  (value) => typeof value === "function" || isArgs(value),
);
const aSystem = expecting(
  "httpService(…), or an object with the functions start and reset",
  (value) => isRecord(value) && [value.start, value.reset].every(aFunction.accepts),
);
const eventually = expecting(
  "{ timeoutMs } with a whole number of milliseconds",
  (value) => isRecord(value) && Object.keys(value).length === 1 && aTimeout.accepts(value.timeoutMs),
);

const PARTS = {
  operation: {
    list: "operations",
    fields: { args: optional(args), when: optional(aFunction), covers, model: aFunction, real: aFunction },
  },
  observe: {
    list: "observers",
    fields: {
      each: optional(aKind),
      covers,
      eventually: optional(eventually),
      model: optional(aFunction),
      real: aFunction,
    },
  },
  invariant: { list: "invariants", fields: { covers, holds: aFunction } },
} as const;

type List = (typeof PARTS)[keyof typeof PARTS]["list"];

const RESTART = "restart";

export function twin<Model, Handle>(name: string, options: TwinOptions<Model, Handle>): Twin<Model, Handle> {
  checkValue("The name of a twin", name, aName);
  checkOptions(`twin(${quote(name)})`, options, {
    model: aFunction,
    system: aSystem,
    stepTimeoutMs: optional(aTimeout),
  });
  const definition = { name, ...options, operations: [], observers: [], invariants: [], extensions: [] };
  return builderFor(definition) as Twin<Model, Handle>;
}

function builderFor(definition: Definition): object {
  const extend = (call: string, list: List, part: { name: string; covers?: unknown }): object => {
    if (definition[list].some(({ name }) => name === part.name)) {
      throw mistake(`The twin ${quote(definition.name)} has ${call} twice.`, "Give each its own name.");
    }
    const parts = [...definition[list], { ...part, covers: part.covers ?? [] }];
    const extended = { ...definition, [list]: parts, extensions: [] };
    definition.extensions.push({ call, definition: extended });
    return builderFor(extended);
  };
  const adding =
    (method: keyof typeof PARTS) =>
    (name: string, options: Record<string, unknown>): object => {
      const { list, fields } = PARTS[method];
      checkValue(`The name in .${method}()`, name, aName);
      const call = `.${method}(${quote(name)})`;
      checkOptions(call, options, fields);
      if (method === "observe" && !options.model && (options.covers || options.eventually)) {
        throw mistake(
          `${call} has no "model", so it compares nothing.`,
          'Add "model", or remove "covers" and "eventually".',
        );
      }
      return extend(call, list, { ...options, name });
    };
  return {
    name: definition.name,
    [DEFINITION]: definition,
    operation: adding("operation"),
    observe: adding("observe"),
    invariant: adding("invariant"),
    onRestart(forget: unknown, options: object = {}): object {
      checkValue("The argument of .onRestart()", forget, aFunction);
      checkOptions(".onRestart()", options, { covers });
      if (definition.operations.some(({ name }) => name === RESTART)) {
        const message = `The twin ${quote(definition.name)} has a step named ${quote(RESTART)} already.`;
        throw mistake(message, "Call .onRestart() once, and give no operation that name.");
      }
      const restart = { ...options, name: RESTART, model: forget, real: () => {}, isRestart: true };
      return extend(".onRestart()", "operations", restart);
    },
  };
}
