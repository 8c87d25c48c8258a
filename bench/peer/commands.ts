// A twin's operations as commands for `fc.commands`. A command judges its step with Lackmus's own code, so the
// contenders differ only in which steps they send and how they shrink.

import { isDeepStrictEqual } from "node:util";
import { fc } from "lackmus";
import type { Branch } from "../../dist/core/step/oracle.js";
import type { SequenceState } from "../../dist/core/step/sequence-state.js";
import type { World } from "../../dist/core/step/world.js";
import { kindOfId } from "../../dist/core/values/model-ids.js";
import { isApplicable } from "../../dist/twin/applicable.js";
import type { Pooled } from "../../dist/twin/arbitraries.js";
import type { Definition, Operation } from "../../dist/twin/definition.js";
import { type ArgumentSource, type PlannedStep, sourcesOf, withDraws } from "../../dist/twin/draws.js";
import { stepModel } from "../../dist/twin/model.js";
import { type Argument, drawArgument, type Edits, simplerEdits } from "./arguments.ts";
import type { Tuning } from "./tuning.ts";

const SEEDS = 2 ** 31;

/** The model that `fc.asyncModelRun` hands to each command. */
export interface Sequence {
  state: SequenceState;
  pooled: Pooled[];
  sent: { command: Command; drawn: Argument[] }[];
  mayGoOn(): boolean;
}

/** Sends a step, and throws if it fails. */
export type Send = (step: PlannedStep) => Promise<void>;

class Command implements fc.AsyncCommand<Sequence, Send> {
  /** Its arguments in the latest sequence that failed, which is the one that fast-check shrinks. */
  failedWith: Argument[] = [];
  readonly #operation: Operation;
  readonly #tuning: Tuning;
  readonly #seed: number;
  readonly #edits: Edits[];
  #drawn: Argument[] = [];

  constructor(operation: Operation, tuning: Tuning, seed: number, edits: Edits[] = []) {
    this.#operation = operation;
    this.#tuning = tuning;
    this.#seed = seed;
    this.#edits = edits;
  }

  check({ state, pooled, mayGoOn }: Readonly<Sequence>): boolean {
    const world = state.worlds[0] as World;
    const drawn = mayGoOn() && this.#draw(world, pooled);
    if (!drawn) return false;
    this.#drawn = drawn;
    return isApplicable(this.#operation, this.#step(), state.worlds) && this.#isWorthSending(world);
  }

  run(sequence: Sequence, send: Send): Promise<void> {
    sequence.sent.push({ command: this, drawn: this.#drawn });
    sequence.pooled.push(...this.#drawn.flatMap(({ pooled }) => pooled));
    return send(this.#step());
  }

  *simpler(): Generator<Command> {
    const current: Edits[] = this.failedWith;
    for (const [at, argument] of this.failedWith.entries()) {
      for (const edits of simplerEdits(argument))
        yield new Command(this.#operation, this.#tuning, this.#seed, current.with(at, edits));
    }
  }

  toString(): string {
    return this.#operation.name;
  }

  #step(): PlannedStep {
    return withDraws({ operation: this.#operation.name, args: {}, makes: [] }, this.#drawn);
  }

  #draw({ model, ids }: World, pooled: Pooled[]): Argument[] | undefined {
    const sources = this.#sources(model);
    const drawn: Argument[] = [];
    for (const [at, source] of sources?.entries() ?? []) {
      const offer = {
        live: (kind: string) => ids.live(kind),
        pooled: [...pooled, ...drawn.flatMap((earlier) => earlier.pooled)],
      };
      const argument = drawArgument(source, this.#seed + at * 2 ** 32, this.#edits[at], offer, this.#tuning);
      if (!argument) return undefined;
      drawn.push(argument);
    }
    return sources && drawn;
  }

  #sources(model: unknown): ArgumentSource[] | undefined {
    try {
      return sourcesOf(this.#operation, model);
    } catch (error) {
      // `args` may rely on `when`, as `fc.constantFrom(...keys)` does on there being keys.
      if (this.#operation.when) return undefined;
      throw error;
    }
  }

  /** The preconditions that an expert adds, so that the budget goes to steps that matter. */
  #isWorthSending(world: World): boolean {
    const { maxEntities, idleChance } = this.#tuning;
    if (maxEntities === undefined && idleChance === undefined) return true;
    const [{ made, world: next }] = stepModel(this.#operation, this.#step(), world, new Set()) as [Branch];
    if (made.some((id) => next.ids.live(kindOfId(id) ?? "").length > (maxEntities ?? Infinity))) return false;
    const isIdle = !this.#operation.isRestart && isDeepStrictEqual(next.model, world.model);
    return !isIdle || this.#seed / SEEDS < (idleChance ?? 1);
  }
}

class CommandArbitrary extends fc.Arbitrary<Command> {
  readonly #make: (seed: number) => Command;

  constructor(make: (seed: number) => Command) {
    super();
    this.#make = make;
  }

  generate(random: fc.Random): fc.Value<Command> {
    return new fc.Value(this.#make(random.nextInt(0, SEEDS - 1)), undefined);
  }

  canShrinkWithoutContext(value: unknown): value is Command {
    return value instanceof Command;
  }

  shrink(command: Command): fc.Stream<fc.Value<Command>> {
    return fc.stream(command.simpler()).map((simpler) => new fc.Value(simpler, undefined));
  }
}

/** A restart is an operation like the others. */
export function commandsOf(
  { operations }: Definition,
  tuning: Tuning,
): fc.Arbitrary<Iterable<fc.AsyncCommand<Sequence, Send>>> {
  const { maxCommands } = tuning;
  return fc.commands<Sequence, Send, false>(
    operations.map((operation) => new CommandArbitrary((seed) => new Command(operation, tuning, seed))),
    maxCommands === undefined ? {} : { maxCommands, size: "max" },
  );
}
