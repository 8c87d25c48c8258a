// The design's wallet twin over an in-memory system, with faults to plant in it.

import { fc, ref, twin } from "../../src/index.js";

const sum = (entries) => entries.reduce((a, b) => a + b, 0);
const account = ref("account", { unknown: "no-such-account" });
const amount = fc.integer({ min: -1, max: 2 ** 40 });

/** A system whose whole state is one object, made anew by each reset. */
export function inMemory(create = () => ({})) {
  return {
    start: () => ({ state: create() }),
    reset(handle) {
      handle.state = create();
    },
  };
}

class Wallet {
  ledgers = new Map();
  cache = new Map();

  constructor(fault) {
    this.fault = fault;
  }

  open() {
    const id = this.ledgers.size + 1;
    this.ledgers.set(id, []);
    return { id };
  }

  change(id, amount, sign) {
    const entries = this.ledgers.get(id);
    if (amount < 1) return { refused: "amount" };
    if (!entries) return { refused: "account" };
    const balance = sum(entries) + sign * amount;
    if (this.fault === "cache") this.cache.set(id, balance);
    const floor = { fullBalance: 1, offByOne: sum(entries) > 0 ? -1 : 0 }[this.fault] ?? 0;
    if (balance < floor) return { refused: "funds" };
    if (this.fault !== "fourthEntry" || entries.length !== 3) entries.push(sign * amount);
    if (this.fault === "neighbour" && sign < 0) this.ledgers.get(id + 1)?.push(-amount);
    return { balance };
  }

  balance(id) {
    return this.cache.get(id) ?? sum(this.ledgers.get(id));
  }
}

export function walletTwin(fault, system = inMemory(() => new Wallet(fault))) {
  const change = (sign) => ({
    args: { account, amount },
    model: (ledgers, { account, amount }, { hit }) => {
      const entries = ledgers.get(account);
      if (amount < 1) return { refused: "amount" };
      if (!entries) return { refused: "account" };
      if (sum(entries) + sign * amount < 0) {
        hit("REQ-SPD-02");
        return { refused: "funds" };
      }
      entries.push(sign * amount);
      return { balance: sum(entries) };
    },
    real: ({ state }, { account, amount }) => state.change(account, amount, sign),
  });
  return twin("wallet", { model: () => new Map(), system })
    .operation("open", {
      model: (ledgers, _args, { fresh }) => {
        const id = fresh("account");
        ledgers.set(id, []);
        return { id };
      },
      real: ({ state }) => state.open(),
    })
    .operation("topUp", change(1))
    .operation("spend", change(-1))
    .observe("balance", {
      each: "account",
      covers: ["REQ-BAL-01"],
      model: (ledgers, id) => sum(ledgers.get(id) ?? []),
      real: ({ state }, id) => state.balance(id),
    })
    .invariant("never negative", {
      covers: ["REQ-SPD-11"],
      holds: ({ after }) => [...after.balance.values()].every((balance) => balance >= 0),
    });
}

/** As in `open, topUp(1), spend(1)`. */
export function shorthand({ steps }) {
  return steps
    .map(({ operation, args }) => (args.amount === undefined ? operation : `${operation}(${args.amount})`))
    .join(", ");
}

/** Each id that a result's evidence claims, with how that ended. */
export function outcomesOf({ evidence }) {
  return Object.fromEntries(
    evidence.toReversed().flatMap(({ claims, outcome }) => claims.map((id) => [id, outcome])),
  );
}

/** A counter with one operation; `real` and the options can be replaced. */
export function counterTwin({ system = inMemory(() => ({ count: 0 })), stepTimeoutMs, ...operation } = {}) {
  return twin("counter", { model: () => ({ count: 0 }), system, stepTimeoutMs }).operation("add", {
    args: { amount: fc.integer({ min: 0, max: 100 }) },
    model: (model, { amount }) => {
      model.count += amount;
      return model.count;
    },
    real: ({ state }, { amount }) => add(state, amount),
    ...operation,
  });
}

export function add(state, amount) {
  state.count += amount;
  return state.count;
}
