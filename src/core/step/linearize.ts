// Searches for orders of overlapping calls that explain their answers: Wing and Gong's search, which Lowe
// taught never to visit a state twice with the same calls done.

/** On any clock. A call that timed out has no end: it took effect at some later time, or never. */
export interface CallSpan {
  began: number;
  ended?: number;
}

export interface Specification<State> {
  /** The states that call number `index` can lead to, given its answer. None if that answer cannot come here. */
  step(state: State, index: number): State[];
  /** Equal for states that behave alike. */
  identity(state: State): string;
}

/** Each step of the specification takes one. The search ends early when none is left. */
export interface SearchBudget {
  steps: number;
}

/** Every distinct state at the end of an order that explains all answers, likeliest order first. */
export function* linearizations<State>(
  spans: readonly CallSpan[],
  initial: readonly State[],
  { step, identity }: Specification<State>,
  budget: SearchBudget,
): Generator<State> {
  const calls = spans
    .map(({ began, ended = Infinity }, index) => ({ began, ended, index, bit: 1n << BigInt(index) }))
    .sort((a, b) => (a.ended === b.ended ? a.began - b.began : a.ended - b.ended));
  const visited = new Set<string>();

  function* from(state: State, stateIdentity: string, done: bigint): Generator<State> {
    const visit = `${done.toString(32)} ${stateIdentity}`;
    if (visited.has(visit)) return;
    visited.add(visit);
    const open = calls.filter(({ bit }) => (done & bit) === 0n);
    // No call can come before one that had ended when it began.
    const firstEnd = open[0]?.ended ?? Infinity;
    if (firstEnd === Infinity) yield state;
    for (const { began, ended, index, bit } of open) {
      if (began > firstEnd) continue;
      if (--budget.steps < 0) return;
      for (const next of step(state, index)) {
        const nextIdentity = identity(next);
        // A timed-out call that changes nothing is as good as one that never took effect.
        if (ended !== Infinity || nextIdentity !== stateIdentity) yield* from(next, nextIdentity, done | bit);
      }
    }
  }

  for (const state of initial) yield* from(state, identity(state), 0n);
}

/** True once the search has had to leave orders untried. */
export function isSpent({ steps }: SearchBudget): boolean {
  return steps < 0;
}
