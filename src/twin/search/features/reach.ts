// What the run has reached, from all sources of features. The scheduler pays a strategy by what it adds here, and the
// corpus keeps the sequences that did.

import type { Operation } from "../../definition.js";
import type { ExecutionPath } from "../../source/probes.js";
import type { Trace } from "../../trace.js";
import { sizeClass } from "./classes.js";
import { hashOf, mix, Novelty } from "./novelty.js";

/** A step, as far as it can be known without trying it first. */
export interface SentStep {
  operation: Operation;
  path: ExecutionPath;
  /** Of the model, before the step. */
  size: number;
  growth: number;
  /** Whether it took most of the model away. Absent where that was nearly empty. */
  wipes: boolean | undefined;
}

export class Reach {
  readonly #seen = new Novelty();

  /** How many of these features are new. */
  add(features: Iterable<number>): number {
    let found = 0;
    for (const feature of features) {
      if (this.#seen.timesSeen(feature) === 0) found++;
      this.#seen.see(feature);
    }
    return found;
  }
}

/** Its branches in the model, the size of the state that it met, and the step before it. */
export function featuresInModel({ operation, path, size, growth }: SentStep, previous?: SentStep): number[] {
  const own = mix(hashOf(operation.name), Math.sign(growth));
  const whole = path.branches.reduce((sum, branch) => (sum + mix(branch, 1)) | 0, own);
  const before = previous ? mix(hashOf(previous.operation.name), Math.sign(previous.growth)) : 0;
  return [mix(own, sizeClass(size)), mix(whole, -1), mix(mix(whole, before), Number(size > 0))];
}

/** In any language: each step's statements and calls, in pairs, as the proxy saw them. */
export function featuresInStatements({ steps, logs }: Trace): number[] {
  return logs.flatMap((log, index) => {
    const own = mix(hashOf(steps[index]?.operation ?? ""), hashOf(String(log?.status)));
    const trips = log?.trips.filter(({ isLate }) => !isLate) ?? [];
    return trips.map(({ statement, nth }, at) =>
      mix(mix(own, hashOf(trips[at - 1]?.statement ?? "")), mix(hashOf(statement), sizeClass(nth))),
    );
  });
}
