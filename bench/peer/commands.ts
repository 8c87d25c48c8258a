// The engine of `fc.check`, `fc.commands` and `fc.asyncModelRun`, with a command for each operation of a twin.

import { fc } from "lackmus";
import type { Operation } from "../../dist/twin/definition.js";
import { type Argument, nthShrink } from "./arguments.ts";
import type { Attempt } from "./attempt.ts";
import { Chooser } from "./chooser.ts";
import type { Engine } from "./run.ts";
import type { Tuning } from "./tuning.ts";

const SEEDS = 2 ** 31;
/** The search is limited in steps or in time, never in sequences. */
const ENDLESS_RUNS = 2 ** 31 - 1;

/** What shrinking has changed in an argument. */
interface Edits {
  /** The index that each `ref` and `pool` takes. */
  indexes: number[];
  /** Which of the arbitrary's shrinks to take, one after the other, as in fast-check's own `path`. */
  path: number[];
}

interface Drawn {
  values: Argument[];
  edits: Edits[];
}

/** The commands that a sequence has run, with what each drew. */
type Trail = Map<Command, Drawn>;

export function commands(tuning: Tuning): Engine {
  return async ({ opening, operations, seed, attempt }) => {
    const { maxCommands } = tuning;
    const sequences = fc.commands<Attempt, Trail, false>(
      operations.map((operation) => new CommandArbitrary(operation, tuning)),
      maxCommands === undefined ? {} : { maxCommands, size: "max" },
    );
    const openings = opening ? new CommandArbitrary(opening, tuning) : fc.constant(undefined);
    let errorInTwin: unknown;
    const property = fc.asyncProperty(openings, sequences, async (first, rest) => {
      const trail: Trail = new Map();
      const outcome = await attempt(async (model) => {
        if (first && !first.check(model)) return;
        await first?.run(model, trail);
        await fc.asyncModelRun(() => ({ model, real: trail }), rest);
      }).catch((error) => {
        errorInTwin = error;
        return "out of budget";
      });
      // This is how a predicate interrupts `fc.check`, whether it is searching or shrinking.
      if (outcome === "out of budget") throw new fc.PreconditionFailure(true);
      if (outcome === "failed") for (const [command, drawn] of trail) command.failedWith = drawn;
      return outcome === "passed";
    });
    await fc.check(property, { seed, numRuns: ENDLESS_RUNS });
    if (errorInTwin) throw errorInTwin;
  };
}

/** It draws its arguments when it is checked. As with `fc.gen`, their arbitraries' own shrinkers still apply. */
class Command implements fc.AsyncCommand<Attempt, Trail> {
  /** In the latest sequence that failed, which is the one that fast-check shrinks. */
  failedWith: Drawn = { values: [], edits: [] };
  readonly #operation: Operation;
  readonly #tuning: Tuning;
  readonly #seed: number;
  readonly #edits: Edits[];
  #drawn: Drawn = this.failedWith;

  constructor(operation: Operation, tuning: Tuning, seed: number, edits: Edits[] = []) {
    this.#operation = operation;
    this.#tuning = tuning;
    this.#seed = seed;
    this.#edits = edits;
  }

  check(attempt: Readonly<Attempt>): boolean {
    const edits: Edits[] = [];
    const values = attempt.draw(this.#operation, this.#tuning, (draw, at) => {
      const chooser = new Chooser(this.#seed + at, this.#tuning, this.#edits[at]?.indexes);
      let argument = draw(chooser);
      const path: number[] = [];
      for (const nth of this.#edits[at]?.path ?? []) {
        const simpler = argument && nthShrink(argument, nth);
        if (!simpler) break;
        argument = simpler;
        path.push(nth);
      }
      edits.push({ indexes: chooser.indexes, path });
      return argument;
    });
    if (!values) return false;
    this.#drawn = { values, edits };
    return attempt.isWorthSending(
      this.#operation,
      values,
      this.#tuning,
      (chance) => this.#seed / SEEDS < chance,
    );
  }

  run(attempt: Attempt, trail: Trail): Promise<void> {
    trail.set(this, this.#drawn);
    return attempt.send(this.#operation, this.#drawn.values);
  }

  /** For each argument: lower indexes first, then simpler values. */
  *simpler(): Generator<Command> {
    const { values, edits } = this.failedWith;
    for (const [at, { indexes, path }] of edits.entries()) {
      const edited = (changes: Partial<Edits>): Command =>
        new Command(this.#operation, this.#tuning, this.#seed, edits.with(at, { indexes, path, ...changes }));
      for (const [place, index] of indexes.entries()) {
        for (const { value } of fc.nat().shrink(index, undefined))
          yield edited({ indexes: indexes.with(place, value) });
      }
      for (let nth = 0; nthShrink(values[at] as Argument, nth); nth++) yield edited({ path: [...path, nth] });
    }
  }

  toString(): string {
    return this.#operation.name;
  }
}

class CommandArbitrary extends fc.Arbitrary<Command> {
  readonly #operation: Operation;
  readonly #tuning: Tuning;

  constructor(operation: Operation, tuning: Tuning) {
    super();
    this.#operation = operation;
    this.#tuning = tuning;
  }

  /** `fc.commands` passes no bias on, so only an opening gets one, as any other input of a property does. */
  generate(random: fc.Random, bias: number | undefined): fc.Value<Command> {
    const tuning = bias === undefined ? this.#tuning : { bias, ...this.#tuning };
    return new fc.Value(new Command(this.#operation, tuning, random.nextInt(0, SEEDS - 1)), undefined);
  }

  canShrinkWithoutContext(value: unknown): value is Command {
    return value instanceof Command;
  }

  shrink(command: Command): fc.Stream<fc.Value<Command>> {
    return fc.stream(command.simpler()).map((simpler) => new fc.Value(simpler, undefined));
  }
}
