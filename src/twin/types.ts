// The types that flow through the builder, so that a twin needs no annotations.

import type { Arbitrary } from "fast-check";
import type { z } from "zod";
import type { Matcher } from "../core/values/markers.js";
import type { rulesSchema } from "../parity/rules/schema.js";
import type { System } from "../systems/system.js";
import type { Args, ModelTools } from "./definition.js";

// biome-ignore lint/suspicious/noExplicitAny: where neither the model nor the system has a type, `unknown` would force casts
type Untyped = any;

export type Nothing = Record<never, never>;

export interface TwinOptions<Model, Handle> {
  /** The state after a reset, as plain data. */
  model: () => Model;
  system: System<Handle>;
  /** A call of `real` that takes longer is a hang. The default is 10,000. */
  stepTimeoutMs?: number;
  /** The defaults for each run of this twin; see the options of `runTwin`. */
  concurrency?: number;
  failures?: boolean;
}

export interface OracleOptions<Handle> {
  /** The old system. What it answers is what `system` must answer. */
  oracle: System<Handle>;
  /** Masks and deltas, as for replay: the path of a rules file, what it would hold, or several of these. */
  rules?: string | z.input<typeof rulesSchema> | (string | z.input<typeof rulesSchema>)[];
}

export interface StandInOptions<Own, Handle> {
  system: System<Own>;
  /** Makes the handle that `real` expects from the stand-in's own. It runs once, after each start. */
  adapt(handle: Own): Handle | PromiseLike<Handle>;
}

export interface LiveTwinOptions<Model, Handle>
  extends Omit<TwinOptions<Model, Handle>, "model">,
    OracleOptions<Handle> {
  /** It only guides the search, and says where ids stand. */
  model?: () => Model;
}

export type ValuesOf<Spec> =
  Spec extends Arbitrary<infer Value>
    ? Value
    : { -readonly [Field in keyof Spec]: Spec[Field] extends Arbitrary<infer Value> ? Value : never };

export interface OperationOptions<Model, Handle, Spec extends Args, Answer> {
  args?: Spec | ((model: Model) => Spec);
  /** The operation is only sent where this is true. */
  when?: (model: Model, args: ValuesOf<Spec>) => boolean;
  covers?: readonly string[];
  /** Changes the model in place, and returns what the system must answer. */
  model: (model: Model, args: ValuesOf<Spec>, tools: ModelTools) => unknown;
  /** Gets real ids, in `args` and in a copy of the model as it was before this step. */
  real: (handle: Handle, args: ValuesOf<Spec>, model: Model) => Answer;
  /**
   * What must hold after an injected failure. `atomic`, the default: the step is wholly done or not done.
   * `retry`: it is sent again until it is answered, and has then happened exactly once. `skip`: it gets no failure.
   */
  onFailure?: "atomic" | "retry" | "skip";
}

export interface LiveOperationOptions<Model, Handle, Spec extends Args, Answer>
  extends Omit<OperationOptions<Model, Handle, Spec, Answer>, "model"> {
  model?: OperationOptions<Model, Handle, Spec, Answer>["model"];
  /** By kind, finds the id that an answer gives out, if it gives one. Write it after `real`. */
  makes?: Record<string, (answer: Awaited<Answer>) => string | number | bigint | false | null | undefined>;
  /** By argument, whether the old system's answer says that its id is gone. */
  retires?: { [Field in keyof ValuesOf<Spec>]?: (answer: Awaited<Answer>) => boolean };
  /** The kinds in `makes` of which a system may give the same id again, as two logins within a second get one token. */
  mayRepeat?: readonly string[];
}

interface CommonObserverOptions {
  covers?: readonly string[];
  /** Reads again until the reading matches the model, or the time is up. */
  eventually?: { timeoutMs: number };
}

export interface ObserverOptions<Model, Handle, Expected, Reading> extends CommonObserverOptions {
  each?: undefined;
  /** Without it nothing is compared, and the reading only serves the invariants. */
  model?: (model: Model) => Expected;
  real: (handle: Handle, model: Model) => Reading;
}

export interface EachObserverOptions<Model, Handle, Expected, Reading> extends CommonObserverOptions {
  /** The kind of id to read for. */
  each: string;
  model?: (model: Model, id: string) => Expected;
  real: (handle: Handle, id: string, model: Model) => Reading;
}

/** What `real` reads; or, where that has no type, as with an HTTP body, what the model expects. */
export type ReadingOf<Expected, Reading> =
  unknown extends Awaited<Reading> ? Matched<Expected> : Awaited<Reading>;

type Matched<Expected> = unknown extends Expected
  ? Untyped
  : Expected extends Matcher
    ? Untyped
    : Expected extends Map<infer Key, infer Value>
      ? Map<Key, Matched<Value>>
      : Expected extends
            | string
            | number
            | bigint
            | boolean
            | null
            | undefined
            | Date
            | Set<unknown>
            | Uint8Array
        ? Expected
        : { [Key in keyof Expected]: Matched<Expected[Key]> };

export interface StepTaken<Name = string, Values = Untyped, Answer = Untyped> {
  operation: Name;
  args: Values;
  answer: Answer;
}

type FieldsOfAny<Steps> = Steps extends StepTaken ? keyof Steps["args"] : never;

/** Another operation's argument reads as `undefined`, so `step.args.account` needs no narrowing first. */
type WithAllFields<Steps, Field extends PropertyKey> = Steps extends StepTaken
  ? Steps & { args: { [Other in Exclude<Field, keyof Steps["args"]>]?: undefined } }
  : never;

export interface InvariantOptions<Observed, Steps> {
  covers?: readonly string[];
  holds: (moment: {
    before: Observed;
    after: Observed;
    step: [Steps] extends [never] ? StepTaken : WithAllFields<Steps, FieldsOfAny<Steps>>;
  }) => boolean;
}
