// What a peer needs of a twin while a sequence runs, however its steps are judged.

import type { Operation } from "../../dist/twin/definition.js";

export interface Sequence {
  model(): unknown;
  liveIds(kind: string): string[];
  allows(operation: Operation, args: unknown): boolean;
  /** What the step would do, where the model can be tried without changing it. `mostIds` is of the kinds that it makes. */
  preview?(operation: Operation, args: unknown): { changesModel: boolean; mostIds: number };
  /** Whether the system agrees with the model, in its answer and in all readings. */
  send(operation: Operation, args: unknown): boolean | Promise<boolean>;
  /** Whether the system is still up at the end. */
  end?(): Promise<boolean>;
}

/** A started system. */
export interface Subject {
  /** Resets it. */
  begin(): Promise<Sequence>;
  stop(): Promise<unknown>;
}
