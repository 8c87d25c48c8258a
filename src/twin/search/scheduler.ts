// Shares a run among the strategies. Each has a share of the cost, which grows or falls with what it finds on this twin.

/** The least and the most that experience makes of a share. */
const BOOST = { least: 0.5, most: 2 };
/** So many features are assumed on both sides, so that one lucky sequence decides little. */
const PRIOR = 8;
/** Each starts as if it had had half a usual sequence, so that one with a small share comes late. */
const FIRST_COST = 12;
const MEMORY = 0.85;

export interface Contender {
  /** Of the cost, before anything is learnt. */
  share: number;
}

interface Account {
  /** Its turn comes when no other is due earlier (stride scheduling). */
  due: number;
  found: number;
  /** What an average strategy would have found for the same cost, at the same time. */
  expected: number;
}

export class Scheduler<Each extends Contender> {
  readonly #accounts: Map<Each, Account>;
  readonly #overall = { found: 0, cost: 0 };
  readonly #learns: boolean;

  constructor(contenders: Each[], learns: boolean) {
    this.#accounts = new Map(
      contenders.map((each, index) => [
        each,
        { due: index === 0 ? 0 : FIRST_COST / each.share, found: 0, expected: 0 },
      ]),
    );
    this.#learns = learns;
  }

  /** What `begin` gives for the first strategy in turn that can run now. */
  next<Begun>(begin: (contender: Each) => Begun | undefined): [Each, Begun] {
    const inTurn = [...this.#accounts].sort(([, a], [, b]) => a.due - b.due);
    for (const [position, [contender, { due }]] of inTurn.entries()) {
      const begun = begin(contender);
      if (begun === undefined) continue;
      // One that had to pass saves up no turns.
      for (const [, passed] of inTurn.slice(0, position)) passed.due = due;
      return [contender, begun];
    }
    throw new Error("No strategy can run.");
  }

  note(contender: Each, cost: number, found: number): void {
    const [account, overall] = [this.#accounts.get(contender) as Account, this.#overall];
    overall.found = MEMORY * overall.found + found;
    overall.cost = MEMORY * overall.cost + cost;
    account.found = MEMORY * account.found + found;
    account.expected = MEMORY * account.expected + (cost * overall.found) / overall.cost;
    const yieldRatio = (account.found + PRIOR) / (account.expected + PRIOR);
    const boost = this.#learns ? Math.min(BOOST.most, Math.max(BOOST.least, yieldRatio)) : 1;
    account.due += cost / (contender.share * boost);
  }
}
