// Records what a run really reached on the system, and turns that into evidence.

import { kindOfId } from "../compare/ids.js";
import type { Problem } from "../support/errors.js";
import { didYouMean, quote } from "../support/text.js";
import type { Evidence } from "../verdict/evidence.js";
import type { Definition, Invariant, Observer, Operation } from "./definition.js";

import type { InvariantCheck } from "./invariants.js";
import type { World } from "./model.js";

/** A step on which model and system agreed. */
export interface AgreedStep {
  operation: Operation;
  hits: string[];
  made: string[];
  comparedInAnswer: number;
  comparedByObserver: Map<Observer, number>;
  invariants: InvariantCheck[];
}

export class Coverage {
  readonly #definition: Definition;
  readonly #sent = new Map<string, number>();
  /** Operations and observers behind which some value was compared. */
  readonly #proven = new Set<Operation | Observer>();
  readonly #observed = new Set<Observer>();
  readonly #looks = new Map<Invariant, InvariantCheck["looked"]>();
  readonly #hits = new Map<string, string>();
  readonly #kindsMade = new Set<string>();
  readonly #makers = new Set<string>();
  readonly #refs = new Map<string, { operation: string; unknowns: Set<string> }>();

  constructor(definition: Definition) {
    this.#definition = definition;
  }

  timesSent(operation: string): number {
    return this.#sent.get(operation) ?? 0;
  }

  /** The operations that have made an id. */
  makers(): string[] {
    return [...this.#makers];
  }

  noteSent(operation: string): void {
    this.#sent.set(operation, this.timesSent(operation) + 1);
  }

  noteRef(operation: string, kind: string, unknown: unknown): void {
    const ref = this.#refs.get(kind) ?? { operation, unknowns: new Set() };
    if (unknown !== undefined) ref.unknowns.add(String(unknown));
    this.#refs.set(kind, ref);
  }

  noteAgreed({ operation, hits, made, comparedInAnswer, comparedByObserver, invariants }: AgreedStep): void {
    for (const id of made) this.#kindsMade.add(kindOfId(id) ?? "");
    if (made.length > 0) this.#makers.add(operation.name);
    for (const [observer, compared] of comparedByObserver) {
      this.#observed.add(observer);
      if (compared > 0) this.#proven.add(observer);
    }
    for (const { invariant, looked } of invariants) {
      const ever = this.#looks.get(invariant) ?? { ...looked };
      for (const what of ["atAnswer", "atObservation", "atContent"] as const) ever[what] ||= looked[what];
      this.#looks.set(invariant, ever);
    }
    const checked =
      comparedInAnswer > 0 ||
      [...comparedByObserver.values()].some(Boolean) ||
      invariants.some(({ looked }) => isTelling(looked));
    if (!checked) return;
    this.#proven.add(operation);
    for (const id of hits) if (!this.#hits.has(id)) this.#hits.set(id, operation.name);
  }

  /** Why a run without a failure still cannot be green. */
  gaps(): Problem[] {
    const { operations, observers } = this.#definition;
    const unmade = (user: string, kind: string): Problem => ({
      message: `${user}, which no operation makes.`,
      fix: `${didYouMean(kind, this.#kindsMade)}An operation makes one with fresh(${quote(kind)}); if one does, give the twin more runs.`,
    });
    const unmadeRefs = [...this.#refs].filter(([kind]) => !this.#kindsMade.has(kind));
    const gaps = unmadeRefs.map(([kind, { operation }]) =>
      unmade(`${quote(operation)} takes ref(${quote(kind)})`, kind),
    );
    for (const { name } of operations.filter(({ name }) => this.timesSent(name) === 0)) {
      gaps.push({
        message: `The operation ${quote(name)} was never reached.`,
        fix: 'Check its "when" and "args", or give the twin more runs.',
      });
    }
    for (const { name, each = "" } of observers.filter((observer) => !this.#observed.has(observer))) {
      const subject = `The observer ${quote(name)} was never reached`;
      const isKindMissing = each !== "" && !this.#kindsMade.has(each);
      gaps.push(
        isKindMissing
          ? unmade(`${subject}: it reads each ${quote(each)}`, each)
          : { message: `${subject}.`, fix: "Give the twin more runs." },
      );
    }

    if (gaps.length > 0 || this.#proven.size > 0) return gaps;
    return [
      {
        message: "The twin compared nothing.",
        fix: "Return the expected answer from each operation's model, or add an observer.",
      },
    ];
  }

  /** The system gave out the very value that a `ref` sends as an id that does not exist. */
  clashWithUnknown({ ids }: World): Problem | undefined {
    for (const [kind, { unknowns }] of this.#refs) {
      const real = ids
        .live(kind)
        .map((id) => String(ids.bindingOf(id)?.real))
        .find((value) => unknowns.has(value));
      if (real === undefined) continue;
      return {
        message: `The system chose ${real} as an id, which is the unknown value of ref(${quote(kind)}).`,
        fix: "Use a value that is never an id.",
      };
    }
    return undefined;
  }

  evidence(): Evidence[] {
    const { name: twin, operations, observers, invariants } = this.#definition;
    const item = (name: string, claims: readonly string[], reached: boolean): Evidence[] =>
      claims.length === 0
        ? []
        : [
            {
              source: "twin",
              name: `${twin}: ${name}`,
              outcome: reached ? "passed" : "unreached",
              claims: [...claims],
              mentions: [],
            },
          ];
    return [
      ...[...operations, ...observers].flatMap((part) =>
        item(part.name, part.covers, this.#proven.has(part)),
      ),
      ...[...this.#hits].flatMap(([id, operation]) => item(operation, [id], true)),
      ...invariants.flatMap((invariant) =>
        item(invariant.name, invariant.covers, isTelling(this.#looks.get(invariant))),
      ),
    ];
  }

  /** What a green run's reader should know about its invariants. */
  caveats(): string[] {
    return this.#definition.invariants
      .filter((invariant) => !isTelling(this.#looks.get(invariant)))
      .map(
        ({ name }) =>
          `The invariant ${quote(name)} read nothing from the system, or only what was empty, so it covers nothing.`,
      );
  }
}

function isTelling(looked: InvariantCheck["looked"] | undefined): boolean {
  return looked !== undefined && (looked.atObservation ? looked.atContent : looked.atAnswer);
}
