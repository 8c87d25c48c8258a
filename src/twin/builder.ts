// The builder that users write twins with. Each call checks its options and returns a new twin.

import { z } from "zod";
import type { Invariant, Observer, TwinParts } from "../core/step/parts.js";
import { mistake } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { isRecord } from "../support/objects.js";
import { aCount, aFunction, aName, aTimeout, checkArgument, checkOptions } from "../support/schema.js";
import { framesOf, placeOfError } from "../support/stack.js";
import { quote } from "../support/text.js";
import { adapted } from "../systems/adapted.js";
import type { System } from "../systems/system.js";
import { aKind } from "./arbitraries.js";
import { type Args, DEFINITION, type Definition, type ModelTools, type Operation } from "./definition.js";
import { isArgs } from "./draws.js";
import { defaultInitialModel, defaultModelOf } from "./live/default-model.js";
import { mayUseArgument } from "./source/functions.js";
import type {
  EachObserverOptions,
  InvariantOptions,
  LiveOperationOptions,
  LiveTwinOptions,
  Nothing,
  ObserverOptions,
  OperationOptions,
  OracleOptions,
  ReadingOf,
  StandInOptions,
  StepTaken,
  TwinOptions,
  ValuesOf,
} from "./types.js";
import { runPredicate } from "./user-code.js";

export interface Twin<Model, Handle, Observed = Nothing, Steps = never, IsLive extends boolean = false> {
  readonly name: string;

  /** Something to do to the model and to the system, whose answers must agree. */
  operation<Name extends string, Answer, Spec extends Args = Nothing>(
    name: Name,
    options: IsLive extends true
      ? LiveOperationOptions<Model, Handle, Spec, Answer>
      : OperationOptions<Model, Handle, Spec, Answer>,
  ): Twin<Model, Handle, Observed, Steps | StepTaken<Name, ValuesOf<Spec>, Awaited<Answer>>, IsLive>;

  /** The first step of each sequence, with arguments that hold for all of it, such as a constructor's options. */
  setUp<Answer, Spec extends Args = Nothing>(
    options: IsLive extends true
      ? LiveOperationOptions<Model, Handle, Spec, Answer>
      : OperationOptions<Model, Handle, Spec, Answer>,
  ): Twin<Model, Handle, Observed, Steps, IsLive>;

  /** Reads the system for each id of a kind, after every reset and every step. */
  observe<Name extends string, Reading, Expected = unknown>(
    name: Name,
    options: EachObserverOptions<Model, Handle, Expected, Reading>,
  ): Twin<Model, Handle, Observed & Record<Name, Map<string, ReadingOf<Expected, Reading>>>, Steps, IsLive>;

  /** Reads the system once, after every reset and every step. */
  observe<Name extends string, Reading, Expected = unknown>(
    name: Name,
    options: ObserverOptions<Model, Handle, Expected, Reading>,
  ): Twin<Model, Handle, Observed & Record<Name, ReadingOf<Expected, Reading>>, Steps, IsLive>;

  /** Must hold, after every step, of what the observers read from the system. */
  invariant(
    name: string,
    options: InvariantOptions<Observed, Steps>,
  ): Twin<Model, Handle, Observed, Steps, IsLive>;

  /** Makes restarts part of the sequences. `forget` takes out of the model what a restart may lose. */
  onRestart(
    forget: (model: Model, tools: ModelTools) => unknown,
    options?: { covers?: readonly string[] },
  ): Twin<Model, Handle, Observed, Steps | StepTaken<"restart", Nothing, never>, IsLive>;

  /** Gives each step an instant, in ms since 1970, at which the system's clock stands. `tell` runs before the step. */
  onTime(tell: (model: Model, now: number) => unknown): this;

  /** The same twin, with an old system as its oracle in place of the model. Its name ends in "(live)". */
  against(options: OracleOptions<Handle>): Twin<Model, Handle, Observed, Steps, true>;

  /** The same twin, on something that stands in for its system. It is evidence for no criterion. */
  onStandIn(name: string, options: { system: System<Handle>; adapt?: undefined }): this;
  onStandIn<Own>(name: string, options: StandInOptions<Own, Handle>): this;
}

const covers = z.array(aName).describe("an array of criterion ids").optional();
const aSystem = z
  .object({ start: aFunction, reset: aFunction })
  .describe("httpService(…), or an object with the functions start and reset");

const ORACLE = z.strictObject({
  oracle: aSystem,
  rules: z
    .union([aName, z.object(), z.array(z.union([aName, z.object()]))])
    .describe("the path of a rules file, an object with masks and deltas, or a list of these")
    .optional(),
});
const TWIN = z.strictObject({
  model: aFunction,
  system: aSystem,
  stepTimeoutMs: aTimeout.optional(),
  concurrency: aCount.optional(),
  failures: z.boolean().describe("true or false").optional(),
});
const LIVE_TWIN = TWIN.extend({ model: aFunction.optional(), ...ORACLE.shape });
const STAND_IN = z.strictObject({ system: aSystem, adapt: aFunction.optional() });

const OPERATION = z.strictObject({
  args: z
    .union([aFunction, z.custom(isArgs)])
    .describe("an object of fast-check arbitraries, or a function of the model that returns one")
    .optional(),
  when: aFunction.optional(),
  covers,
  model: aFunction,
  real: aFunction,
  onFailure: z.enum(["atomic", "retry", "skip"]).describe('"atomic", "retry" or "skip"').optional(),
});
const functionsBy = (what: string, key: z.ZodString): z.ZodType =>
  z.record(key, aFunction).describe(`an object with a function of the answer for each ${what}`).optional();
const LIVE_OPERATION = OPERATION.extend({
  model: aFunction.optional(),
  makes: functionsBy("kind of id", aKind),
  retires: functionsBy("argument", aName),
  mayRepeat: z.array(aKind).describe('an array of kinds from "makes"').optional(),
});
const OBSERVER = z.strictObject({
  each: aKind.optional(),
  covers,
  eventually: z
    .strictObject({ timeoutMs: aTimeout })
    .describe("{ timeoutMs } with a whole number of milliseconds")
    .optional(),
  model: aFunction.optional(),
  real: aFunction,
});

const INVARIANT = z.strictObject({ covers, holds: aFunction });

const RESTART = "restart";
const SET_UP = "setUp";

/** A live twin: the new system must answer as the old one does. */
export function twin<Model, Handle>(
  name: string,
  options: LiveTwinOptions<Model, Handle>,
): Twin<Model, Handle, Nothing, never, true>;
export function twin<Model, Handle>(name: string, options: TwinOptions<Model, Handle>): Twin<Model, Handle>;
export function twin(
  name: string,
  options: TwinOptions<unknown, unknown> | LiveTwinOptions<unknown, unknown>,
): object {
  checkArgument("The name of a twin", name, aName);
  const isLive = isRecord(options) && ("oracle" in options || "rules" in options);
  checkOptions(`twin(${quote(name)})`, options, isLive ? LIVE_TWIN : TWIN);
  const model = options.model ?? defaultInitialModel;
  return builderFor({
    name,
    ...options,
    model,
    operations: [],
    observers: [],
    invariants: [],
    builtIn: [],
    extensions: [],
  });
}

type NamedPart = { name: string; covers?: readonly string[] };

function builderFor(definition: Definition): object {
  const { oracle, operations } = definition;
  const derive = (call: string, changes: Partial<Definition>): object => {
    const derived = { ...definition, ...changes, extensions: [] };
    definition.extensions.push({ call, definition: derived });
    return builderFor(derived);
  };
  const add = <Part extends NamedPart>(call: string, list: keyof TwinParts, part: Part): object => {
    if (definition[list].some(({ name }) => name === part.name))
      throw mistake(`The twin ${quote(definition.name)} has ${call} twice.`, "Give each its own name.");
    const here = new Error();
    const added = { ...part, covers: part.covers ?? [], declaredAt: placeOfError(here) };
    const builtIn = unique([...definition.builtIn, ...framesOf(here).map(({ path }) => path)]);
    return derive(call, { [list]: [...definition[list], added], builtIn });
  };
  const addOperation = (call: string, name: string, options: Omit<Operation, "name">): object => {
    const part = { ...options, name, takesModel: mayUseArgument(options.real, 2) };
    if (oracle) checkLivePart(definition, call, part);
    const isDeclared = options.model === undefined;
    const model = options.model ?? defaultModelOf(definition, part);
    return add(call, "operations", { ...part, isDeclared, model });
  };
  return {
    name: definition.name,
    [DEFINITION]: definition,
    operation(name: string, options: Omit<Operation, "name">): object {
      return addOperation(
        checkCall("operation", name, options, oracle ? LIVE_OPERATION : OPERATION),
        name,
        options,
      );
    },
    setUp(options: Omit<Operation, "name">): object {
      checkOptions(".setUp()", options, oracle ? LIVE_OPERATION : OPERATION);
      if (operations.some(({ name }) => name === SET_UP)) {
        const message = `The twin ${quote(definition.name)} has a step named ${quote(SET_UP)} already.`;
        throw mistake(message, "Call .setUp() once, and give no operation that name.");
      }
      return addOperation(".setUp()", SET_UP, { ...options, isSetUp: true });
    },
    observe(name: string, options: Omit<Observer, "name">): object {
      const call = checkCall("observe", name, options, OBSERVER);
      if (oracle) checkLivePart(definition, call, options);
      else if (!options.model && (options.covers || options.eventually)) {
        throw mistake(
          `${call} has no "model", so it compares nothing.`,
          'Add "model", or remove "covers" and "eventually".',
        );
      }
      const takesModel = mayUseArgument(options.real, options.each === undefined ? 1 : 2);
      return add(call, "observers", { ...options, name, takesModel });
    },
    invariant(name: string, options: Omit<Invariant, "name">): object {
      const call = checkCall("invariant", name, options, INVARIANT);
      const part = `The invariant ${quote(name)}`;
      const holds: Invariant["holds"] = (given) => runPredicate(part, () => options.holds(given));
      return add(call, "invariants", { ...options, name, holds });
    },
    against(options: OracleOptions<unknown>): object {
      checkOptions(".against()", options, ORACLE);
      return derive(".against()", { ...options, name: `${definition.name} (live)` });
    },
    onStandIn(name: string, options: StandInOptions<unknown, unknown>): object {
      return derive(checkCall("onStandIn", name, options, STAND_IN), {
        name: `${definition.name} (${name})`,
        system: options.adapt ? adapted(options.system, options.adapt) : options.system,
        isStandIn: true,
      });
    },
    onTime(tell: Definition["onTime"]): object {
      checkArgument("The argument of .onTime()", tell, aFunction);
      if (definition.onTime)
        throw mistake(`The twin ${quote(definition.name)} has .onTime() twice.`, "Do both in one function.");
      return derive(".onTime()", { onTime: tell });
    },
    onRestart(forget: unknown, options: object = {}): object {
      checkArgument("The argument of .onRestart()", forget, aFunction);
      checkOptions(".onRestart()", options, z.strictObject({ covers }));
      if (operations.some(({ name }) => name === RESTART)) {
        const message = `The twin ${quote(definition.name)} has a step named ${quote(RESTART)} already.`;
        throw mistake(message, "Call .onRestart() once, and give no operation that name.");
      }
      const restart = { name: RESTART, model: forget, real: () => {}, takesModel: false, isRestart: true };
      return add(".onRestart()", "operations", { ...options, ...restart });
    },
  };
}

/** Gives the call as messages name it. */
function checkCall(method: string, name: string, options: unknown, schema: z.ZodObject): string {
  checkArgument(`The name in .${method}()`, name, aName);
  const call = `.${method}(${quote(name)})`;
  checkOptions(call, options, schema);
  return call;
}

function checkLivePart(
  definition: Definition,
  call: string,
  {
    model,
    makes,
    retires,
    args,
    mayRepeat,
  }: Partial<Record<"model" | "makes" | "retires" | "args", unknown>> & Pick<Operation, "mayRepeat">,
): void {
  const unmade = mayRepeat?.find((kind) => !Object.hasOwn(Object(makes), kind));
  if (unmade)
    throw mistake(
      `"mayRepeat" of ${call} names ${quote(unmade)}, which is not in its "makes".`,
      "Name a kind from there. In a model, use fresh(kind, { mayRepeat: true }).",
    );
  if (definition.model === defaultInitialModel && (model || typeof args === "function"))
    throw mistake(`${call} uses a model, but the twin has none.`, 'Add "model" to the options of twin().');
  if (model && (makes || retires))
    throw mistake(
      `${call} has "model" beside "makes" or "retires".`,
      "In a model, use fresh() and retire().",
    );
}
