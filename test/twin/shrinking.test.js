// How short a counterexample gets, and what that costs.

import { describe, expect, test } from "vitest";
import { domains } from "../../bench/domains/index.ts";
import { fc, ref, runTwin, twin } from "../../src/index.js";
import { add, counterTwin, inMemory, shorthand, walletTwin } from "../support/wallet.js";

describe("[spot: LM-TWIN-SHRINK] faults of the benchmark are found and shrunk to their known length", () => {
  test.each([
    ["wallet", "wholeBalance", "an amount is repaired when a deposit goes"],
    ["wallet", "keysForgotten", "a key stays equal across a restart"],
    ["store", "bothWin", "overlapping steps are repaired when the step before them goes"],
    ["shop", "livePrices", "lines that were added move into the step that made the cart"],
    ["rooms", "backToBack", "a booking takes the times that it was moved to"],
    ["queue", "redriveKeepsCount", "every step of a long way is needed"],
  ])("%s, %s: %s", async (name, fault) => {
    const { twin, faults } = domains.find((domain) => domain.name === name);
    const { shortest, concurrency } = faults[fault];
    for (const seed of [1, 2, 3]) {
      const { counterexample, report } = await runTwin(twin(fault), { seed, steps: 2000, concurrency });
      expect(counterexample?.steps, report).toHaveLength(shortest.length);
    }
  });
});

/** A counter that goes wrong once it is past 200, and the amounts of each sequence that it got. */
function recordedCounter(options) {
  const sequences = [];
  const base = inMemory(() => ({ count: 0 }));
  const system = { ...base, reset: (handle) => sequences.push([]) && base.reset(handle) };
  const real = ({ state }, { amount }) => sequences.at(-1).push(amount) && Math.min(200, add(state, amount));
  return { sequences, subject: counterTwin({ system, real, ...options }) };
}

test("no variant is run twice", async () => {
  for (const seed of [1, 2, 3, 4, 5]) {
    const { sequences, subject } = recordedCounter();
    const { counterexample } = await runTwin(subject, { seed });
    // The last sequence confirms the result. A variant that fails early is seen only as far as it got.
    const variants = sequences.slice(-1 - counterexample.reruns, -1);
    const passing = variants.filter((amounts) => amounts.reduce((a, b) => a + b, 0) <= 200).map(String);
    expect(passing.length).toBeGreaterThan(3);
    expect(passing).toEqual([...new Set(passing)]);
  }
});

test("a variant that the model rules out is never sent", async () => {
  const { sequences, subject } = recordedCounter({
    when: ({ count }, { amount }) => count > 0 || amount >= 50,
  });
  expect((await runTwin(subject, { seed: 1 })).verdict).toBe("red");
  expect(sequences.filter(([first]) => first < 50)).toEqual([]);
});

test("at its time limit, shrinking gives the best so far, and says so", async () => {
  const real = async ({ state }, { amount }) => {
    await new Promise((resolve) => setTimeout(resolve, 2));
    return Math.min(200, add(state, amount));
  };
  const { verdict, counterexample, report } = await runTwin(counterTwin({ real }), {
    seed: 1,
    shrinkTimeMs: 1,
  });
  expect([verdict, counterexample.flaky]).toEqual(["red", false]);
  expect(counterexample.reruns).toBeLessThanOrEqual(1);
  expect(report).toContain("Shrinking reached its limit");
});

test("the whole balance takes few reruns, because its amounts are lowered together", async () => {
  for (const seed of [1, 2, 3, 4, 5]) {
    const { counterexample } = await runTwin(walletTwin("fullBalance"), { seed });
    expect([shorthand(counterexample), counterexample.reruns <= 20]).toEqual([
      "open, topUp(1), spend(1)",
      true,
    ]);
  }
});

test("a record keeps its missing prototype only where the failure needs that", async () => {
  const prototypesWith = async (isWrong) => {
    const prototypes = new Set();
    for (const seed of [1, 2, 3, 4, 5, 6]) {
      const subject = counterTwin({
        args: { item: fc.record({ n: fc.nat() }) },
        model: () => 1,
        real: (_, { item }) => (isWrong(item) ? 0 : 1),
      });
      prototypes.add(
        Object.getPrototypeOf((await runTwin(subject, { seed })).counterexample.steps[0].args.item),
      );
    }
    return [...prototypes];
  };
  expect(await prototypesWith(() => true)).toEqual([Object.prototype]);
  expect(await prototypesWith((item) => !item.toString)).toEqual([null]);
});

test("two UUIDs are not shrunk to one, which would fail for another reason", async () => {
  const deduplicating = counterTwin({
    system: inMemory(() => ({ count: 0, keys: new Set() })),
    args: { key: fc.uuid() },
    model: (model) => add(model, 1),
    real: ({ state }, { key }) => Math.min(2, state.keys.add(key).size),
  });
  const { steps } = (await runTwin(deduplicating, { seed: 1 })).counterexample;
  expect(new Set(steps.map(({ args }) => args.key)).size).toBe(3);
});

test("many small steps become one large one, though the model knows of no limit", async () => {
  const real = ({ state }, { amount }) => add(state, amount) % 5000;
  const args = { amount: fc.integer({ min: 0, max: 10_000 }) };
  const when = ({ count }, { amount }) => amount < 300 || (count === 0 && shrinks);
  let shrinks = false;
  const watched = (handle, given) => {
    const answer = real(handle, given);
    shrinks ||= handle.state.count >= 5000;
    return answer;
  };
  const { counterexample } = await runTwin(counterTwin({ args, when, real: watched }), { seed: 1 });
  expect(counterexample.originalLength).toBeGreaterThan(16);
  expect(counterexample.steps.length).toBeLessThanOrEqual(2);
});

test("no variant takes an id that an earlier step of it has retired", async () => {
  const item = ref("item");
  const items = twin("items", {
    model: () => new Set(),
    system: inMemory(() => ({ live: new Set(), made: 0, gone: 0 })),
  })
    .operation("make", {
      model: (live, _, { fresh }) => [...live.add(fresh("item"))].at(-1),
      real: ({ state }) => state.live.add(++state.made) && state.made,
    })
    .operation("remove", {
      args: { item },
      model: (live, args, { retire }) => retire(args.item) ?? live.delete(args.item) ?? true,
      real: ({ state }, args) => (state.live.delete(args.item) ? ++state.gone < 2 : "no such item"),
    });
  for (const seed of [1, 2, 3]) expect((await runTwin(items, { seed })).counterexample.steps).toHaveLength(4);
});

describe("a list that goes wrong by its length", () => {
  const listTwin = (read, mayFill = () => false) =>
    twin("list", { model: () => [], system: inMemory(() => []) })
      .operation("push", {
        args: { n: fc.nat() },
        model: (items, { n }) => void items.push(n),
        real: ({ state }, { n }) => void state.push(n),
      })
      .operation("fill", {
        args: { count: fc.nat(100) },
        when: mayFill,
        model: (items, { count }) => void items.push(...Array(count).fill(-1)),
        real: ({ state }, { count }) => void state.push(...Array(count).fill(-1)),
      })
      .operation("has", {
        args: { at: fc.nat(100) },
        model: (items, { at }) => Object.hasOwn(items, at),
        real: ({ state }, { at }) => read(state, at),
      });
  const shrunk = async (subject, seed = 1) =>
    (await runTwin(subject, { seed, steps: 2000 })).counterexample.steps.map(({ operation }) => operation);

  test("many single steps become one that takes a count", async () => {
    let hasFailed = false;
    const read = (items, at) => {
      hasFailed ||= items.length > 12;
      return at < items.length !== items.length > 12;
    };
    expect(await shrunk(listTwin(read, () => hasFailed))).toEqual(["fill", "has"]);
  });

  test.each([1, 2, 3])("an index follows the end as steps go, with seed %i", async (seed) => {
    const read = (items, at) => at < items.length || (at === items.length && at >= 6);
    expect(await shrunk(listTwin(read), seed)).toEqual([...Array(6).fill("push"), "has"]);
  });
});
