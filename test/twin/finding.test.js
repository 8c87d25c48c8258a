// Planted faults with known shortest counterexamples.

import { describe, expect, test } from "vitest";
import { fc, pool, ref, runTwin, twin } from "../../src/index.js";
import { add, counterTwin, inMemory, outcomesOf, shorthand, walletTwin } from "../support/wallet.js";

const SEEDS = Array.from({ length: 25 }, (_, index) => index + 1);

describe("the wallet", () => {
  test("is green when it is correct, with every claim reached", async () => {
    for (const seed of SEEDS.slice(0, 5)) {
      const runs = seed === 1 ? undefined : 15;
      const result = await runTwin(walletTwin(), { seed, runs });
      expect(result, result.report).toMatchObject({ verdict: "green", runs: runs ?? 100 });
      expect(outcomesOf(result)).toEqual({
        "REQ-SPD-02": "passed",
        "REQ-BAL-01": "passed",
        "REQ-SPD-11": "passed",
      });
    }
  });

  test.each([
    ["fullBalance", /^open, topUp\(1\), spend\(1\)$/],
    ["cache", /^open, spend\(1\)$/],
    ["offByOne", /^open, topUp\(1\), spend\(2\)$/],
    ["fourthEntry", /^open(, (topUp|spend)\(\d\)){4}$/],
    ["neighbour", /^open, (open, topUp\(1\)|topUp\(1\), open), spend\(1\)$/],
  ])("the fault %s is found and shrunk to %s from every seed", async (fault, shortest) => {
    for (const seed of SEEDS) {
      const { verdict, counterexample, report } = await runTwin(walletTwin(fault), { seed });
      expect(verdict, report).toBe("red");
      expect(shorthand(counterexample), report).toMatch(shortest);
    }
  });

  test("a divergence shows its steps, both values, what it breaks and how to repeat it", async () => {
    const result = await runTwin(walletTwin("cache"), { seed: 4, runs: 50 });
    expect(result.counterexample).toMatchObject({
      kind: "divergence",
      differences: [{ where: "balance(<account#1>)", expected: "0", actual: "-1" }],
      invariants: ["never negative"],
      criteria: ["REQ-SPD-02", "REQ-BAL-01", "REQ-SPD-11"],
      flaky: false,
      observersMatter: false,
    });
    expect(result.counterexample.steps).toEqual([
      { operation: "open", args: {} },
      { operation: "spend", args: { account: "<account#1>", amount: 1 } },
    ]);
    expect(result.report).toMatch(/1\. open\(\)\n.*\n {2}2\. spend\(\{ account: <account#1>, amount: 1 \}\)/);
    expect(result.report).toContain("the model may be the one at fault");
    expect(result.report).toContain("Repeat with: runTwin(twin, { seed: 4, runs: 50 })");
    expect(outcomesOf(result)).toEqual({
      "REQ-SPD-02": "failed",
      "REQ-BAL-01": "failed",
      "REQ-SPD-11": "failed",
    });
  });
});

describe("seeds and budgets", () => {
  const callsOf = async (options) => {
    const calls = [];
    const real = ({ state }, { amount }) => calls.push(amount) && add(state, amount);
    return { calls, result: await runTwin(counterTwin({ real }), options) };
  };

  test("the same seed gives the same run, and another seed another", async () => {
    const first = await callsOf({ seed: 7, runs: 30 });
    expect(await callsOf({ seed: 7, runs: 30 })).toEqual(first);
    expect((await callsOf({ seed: 8, runs: 30 })).calls).not.toEqual(first.calls);
    expect(await runTwin(walletTwin("neighbour"), { seed: 7 })).toEqual(
      await runTwin(walletTwin("neighbour"), { seed: 7 }),
    );
  });

  test.each([1, 37, 5000])("steps: %i is the number of operations sent", async (steps) => {
    const { calls, result } = await callsOf({ seed: 1, steps });
    expect([calls.length, result.steps]).toEqual([steps, steps]);
  });

  test("runs is the number of sequences, each after a reset, on a system started and stopped once", async () => {
    const events = [];
    const base = inMemory(() => ({ count: 0 }));
    const system = {
      start: () => events.push("start") && base.start(),
      reset: (handle) => events.push("reset") && base.reset(handle),
      stop: () => events.push("stop"),
    };
    await runTwin(counterTwin({ system }), { runs: 3 });
    expect(events).toEqual(["start", "reset", "reset", "reset", "stop"]);
    events.length = 0;
    await runTwin(counterTwin({ system, real: ({ state }, { amount }) => add(state, amount) % 1000 }), {
      seed: 1,
    });
    // A divergence is confirmed on a new start.
    expect(events.filter((event) => event !== "reset")).toEqual(["start", "stop", "start", "stop"]);
  });
});

describe("arguments", () => {
  test("never leave the user's arbitrary or precondition, when aimed or shrunk", async () => {
    const sent = [];
    const guarded = counterTwin({
      args: {
        amount: fc.integer({ min: 10, max: 99 }).filter((n) => n % 2 === 1),
        even: fc.nat(50).map((n) => n * 2),
      },
      when: (model, { amount }) => amount !== model.count,
      real: ({ state }, args) =>
        sent.push({ ...args, count: state.count }) && Math.min(add(state, args.amount), 150),
    });
    const { counterexample } = await runTwin(guarded, { seed: 2 });
    expect(new Set(counterexample.steps.map(({ args }) => args.even))).toEqual(new Set([0]));
    expect(
      sent.filter(
        ({ amount, even, count }) =>
          amount < 10 || amount > 99 || amount % 2 !== 1 || even % 2 !== 0 || amount === count,
      ),
    ).toEqual([]);
  });

  test("that depend on the model stay within what it allows while shrinking", async () => {
    const outside = [];
    const taking = counterTwin().operation("take", {
      when: (model) => model.count > 0,
      args: (model) => ({ amount: fc.integer({ min: 1, max: model.count }) }),
      model: (model, { amount }) => add(model, -amount),
      real: ({ state }, { amount }) => {
        if (amount > state.count) outside.push(amount);
        return add(state, amount > 5 ? 0 : -amount);
      },
    });
    expect(shorthand((await runTwin(taking, { seed: 1 })).counterexample)).toBe("add(6), take(6)");
    expect(outside).toEqual([]);
  });

  test.each([
    ["alone", (key) => ({ key }), (args) => args.key],
    ["inside a record", (key) => ({ request: fc.record({ key }) }), (args) => args.request.key],
  ])("a pool repeats values %s, and they shrink together", async (_, argsWith, keyOf) => {
    const keys = twin("keys", { model: () => new Set(), system: inMemory() }).operation("claim", {
      args: argsWith(pool(fc.string({ minLength: 8 }))),
      model: (claimed, args) => (claimed.has(keyOf(args)) ? "taken" : claimed.add(keyOf(args)) && "granted"),
      real: () => "granted",
    });
    const { counterexample } = await runTwin(keys, { seed: 1 });
    expect(counterexample.steps.map(({ args }) => keyOf(args))).toEqual(["aaaaaaaa", "aaaaaaaa"]);
  });

  test("refs nest in arrays and records, and a filter that no id passes does not spin", async () => {
    const item = ref("item");
    const merging = twin("items", { model: () => ({}), system: inMemory(() => []) })
      .operation("make", { model: (_, __, { fresh }) => fresh("item"), real: ({ state }) => state.push(0) })
      .operation("merge", {
        args: fc.record({ pair: fc.tuple(item, item).filter(([a, b]) => a !== b), more: fc.array(item) }),
        model: (_, { pair, more }) => [...pair, ...more],
        real: (_, { pair, more }) => (more.length > 1 ? [] : [...pair, ...more]),
      });
    const { steps } = (await runTwin(merging, { seed: 1 })).counterexample;
    expect(steps.map(({ operation }) => operation)).toEqual(["make", "make", "merge"]);
    expect(steps[2].args.more).toHaveLength(2);
    expect(new Set(steps[2].args.pair).size).toBe(2);
  });

  test("a model or a system that changes its arguments does not change the other's", async () => {
    const popping = counterTwin({
      args: { list: fc.array(fc.nat()) },
      model: (_, { list }) => list.pop(),
      real: (_, { list }) => list.pop(),
    });
    expect((await runTwin(popping, { seed: 1, runs: 10 })).verdict).toBe("green");
  });
});

test("a list that is cut at 20 rows is found, though rows are deleted too", async () => {
  const rows = twin("rows", {
    model: () => new Set(),
    system: inMemory(() => ({ rows: new Set(), next: 0 })),
  })
    .operation("add", {
      model: (ids, _, { fresh }) => [...ids.add(fresh("row"))].at(-1),
      real: ({ state }) => state.rows.add(++state.next) && state.next,
    })
    .operation("remove", {
      args: { id: ref("row") },
      model: (ids, { id }) => ids.delete(id),
      real: ({ state }, { id }) => state.rows.delete(id),
    })
    .observe("count", { model: (ids) => ids.size, real: ({ state }) => Math.min(20, state.rows.size) });
  for (const seed of SEEDS.slice(0, 5))
    expect((await runTwin(rows, { seed })).counterexample?.steps).toHaveLength(21);
});
