// What the search builds by itself, what it costs, and what it keeps between runs.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { fc, ref, runTwin, twin } from "../../src/index.js";
import { Scheduler } from "../../src/twin/search/scheduler.js";
import { tempFolder } from "../support/project.js";
import { counterTwin, inMemory } from "../support/wallet.js";

/** A sorted set of keys. `spoil` may change what the system holds after each step. */
function setTwin(spoil = () => {}, views = (model) => [...model.keys].sort((a, b) => a - b)) {
  const key = fc.integer();
  const change = (apply) => ({
    model: (model, args) => void apply(model.keys, args),
    real({ state }, args) {
      apply(state.keys, args);
      spoil(state);
    },
  });
  return twin("set", {
    model: () => ({ keys: new Set() }),
    system: inMemory(() => ({ keys: new Set(), most: 0 })),
  })
    .operation("add", { args: { key }, ...change((keys, args) => keys.add(args.key)) })
    .operation("addAll", {
      args: { all: fc.array(key) },
      ...change((keys, { all }) => all.map((each) => keys.add(each))),
    })
    .operation("delete", { args: { key }, ...change((keys, args) => keys.delete(args.key)) })
    .operation(
      "clear",
      change((keys) => keys.clear()),
    )
    .observe("keys", { model: views, real: ({ state }) => [...state.keys].sort((a, b) => a - b) });
}

describe("a state that only the system finds large", () => {
  test.each([1, 2, 3])("is built and then drained, with seed %i", async (seed) => {
    const collapsing = setTwin((state) => {
      state.most = state.keys.size === 0 ? 0 : Math.max(state.most, state.keys.size);
      if (state.most > 17 && state.keys.size < state.most - 5) state.keys.add(0.5);
    });
    expect((await runTwin(collapsing, { seed, steps: 2000, shrinkTimeMs: 1 })).verdict).toBe("red");
  });

  test("shrinks to one step in bulk", async () => {
    let isShrinking = false;
    const key = fc.integer();
    const add = (state, keys) => keys.map((each) => state.add(each)) && state.size;
    const capped = (size) => {
      isShrinking ||= size > 12;
      return Math.min(size, 12);
    };
    const subject = twin("bulk", { model: () => new Map(), system: inMemory(() => new Set()) })
      .operation("put", {
        args: { key, value: fc.nat() },
        model: (all, args) => all.set(args.key, args.value).size,
        real: ({ state }, args) => capped(add(state, [args.key])),
      })
      .operation("putAll", {
        args: { pairs: fc.array(fc.tuple(key, fc.nat())) },
        when: () => isShrinking,
        model: (all, { pairs }) => pairs.reduce((map, pair) => map.set(...pair), all).size,
        real: ({ state }, { pairs }) =>
          capped(
            add(
              state,
              pairs.map(([first]) => first),
            ),
          ),
      });
    const { counterexample } = await runTwin(subject, { seed: 1 });
    expect(counterexample.originalLength).toBeGreaterThan(12);
    expect(counterexample.steps.map(({ operation }) => operation)).toEqual(["putAll"]);
  });
});

describe("a model that is changed in place", () => {
  const stack = (options) =>
    twin("stack", { model: () => [], system: inMemory(() => []) })
      .operation("push", {
        args: { n: fc.nat() },
        model: (items, { n }) => void items.push({ n }),
        real: ({ state }, { n }) => void state.push({ n }),
      })
      .operation("drain", {
        model: (items) => items.splice(0),
        real: ({ state }) => state.splice(0),
        ...options,
      });
  const expectGreen = async (subject) => {
    const { verdict, report } = await runTwin(subject, { seed: 1, steps: 600 });
    expect(verdict, report).toBe("green");
  };

  test("causes no false alarm where an observer sorts it", () => {
    const sorted = (items) => items.sort((a, b) => a.n - b.n);
    return expectGreen(stack().observe("sorted", { model: sorted, real: ({ state }) => sorted([...state]) }));
  });

  test("nor where a when reverses it", () =>
    expectGreen(stack({ when: (items) => items.reverse().length >= 0 })));

  test("nor where a step takes a part of it as its argument", () =>
    expectGreen(
      stack().operation("bump", {
        when: (items) => items.length > 0,
        args: (items) => ({ item: fc.constant(items[0]) }),
        model: (items) => items[0].n++,
        real({ state }, { item }) {
          state[0].n++;
          return item.n;
        },
      }),
    ));

  test("nor where it chooses under another name", () =>
    expectGreen(
      stack().operation("take", {
        when: (items) => items.length > 0,
        model: (items, _, tools) => items.splice(tools[["cho", "ose"].join("")]([0, items.length - 1]), 1)[0],
        real: ({ state }) => state.pop(),
      }),
    ));

  test("is not copied for each step, if it is large", async () => {
    const seen = new Set();
    const large = twin("large", {
      model: () => new Map(Array.from({ length: 3000 }, (_, at) => [at, { n: 0 }])),
      system: inMemory(),
    }).operation("get", {
      args: { at: fc.nat(2999) },
      model: (all, { at }) => seen.add(all) && all.get(at).n,
      real: () => 0,
    });
    const { runs } = await runTwin(large, { seed: 1, steps: 200 });
    expect(seen.size).toBeLessThanOrEqual(3 * runs);
  });
});

test("a default run on a quick system goes on past 100 sequences, and says how to repeat them", async () => {
  vi.stubEnv("TWIN_RUNS", "");
  const clock = vi.spyOn(performance, "now");
  let resets = 0;
  clock.mockImplementation(() => 10 * resets);
  const base = inMemory(() => ({ count: 0 }));
  const system = { ...base, reset: (handle) => ++resets && base.reset(handle) };
  try {
    expect(await runTwin(counterTwin({ system }), { seed: 1 })).toMatchObject({
      verdict: "green",
      runs: 200,
    });
    const wrong = await runTwin(counterTwin({ real: () => -1 }), { seed: 1 });
    expect(wrong.report).toContain("runTwin(twin, { seed: 1, runs: 1 })");
  } finally {
    clock.mockRestore();
    vi.unstubAllEnvs();
  }
});

test("the scheduler gives more turns to the strategy that finds more, and some to the other", () => {
  const [rich, poor] = [{ share: 1 }, { share: 1 }];
  const turnsOfRich = (learns) => {
    const scheduler = new Scheduler([poor, rich], learns);
    const turns = Array.from({ length: 100 }, () => {
      const [next] = scheduler.next(() => true);
      scheduler.note(next, 10, next === rich ? 20 : 0);
      return next;
    });
    return turns.filter((each) => each === rich).length;
  };
  expect(turnsOfRich(false)).toBeCloseTo(50, -1);
  expect(turnsOfRich(true)).toBeGreaterThan(65);
  expect(turnsOfRich(true)).toBeLessThan(85);
});

describe("a corpus that is kept", () => {
  const recording = (sent, max) =>
    counterTwin({
      args: { amount: fc.integer({ min: 0, max }), tag: fc.nat(max).map((n) => `#${n}`) },
      real: ({ state }, args) =>
        sent.push(args) && Object.assign(state, { count: state.count + args.amount }).count,
    });

  test("gives a later run its steps, within the arbitraries as they are now", async () => {
    const [corpus, first, second, narrower] = [tempFolder(), [], [], []];
    await runTwin(recording(first, 10 ** 9), { seed: 1, steps: 600, corpus });
    const saved = readFileSync(join(corpus, readdirSync(corpus)[0]), "utf8");
    await runTwin(recording(second, 10 ** 9), { seed: 2, steps: 600, corpus });
    const control = [];
    await runTwin(recording(control, 10 ** 9), { seed: 2, steps: 600 });
    const kept = JSON.parse(saved)
      .sequences.flat()
      .map(({ draws }) => draws[0].value);
    const metBy = (sent) => new Set(kept.filter((value) => sent.some(({ amount }) => amount === value))).size;
    expect(metBy(second)).toBeGreaterThan(metBy(control));
    await runTwin(recording(narrower, 9), { seed: 3, steps: 600, corpus });
    expect(narrower.filter(({ amount, tag }) => amount > 9 || tag.length > 2)).toEqual([]);
  });

  test("decides no verdict when it is broken", async () => {
    const corpus = tempFolder();
    await runTwin(counterTwin(), { seed: 1, steps: 50, corpus });
    writeFileSync(join(corpus, readdirSync(corpus)[0]), "{");
    const { verdict, notes } = await runTwin(counterTwin(), { seed: 1, steps: 50, corpus });
    expect([verdict, notes]).toEqual(["green", [expect.stringContaining("could not be read")]]);
  });
});

test("a value behind .map shrinks by its choices", async () => {
  const subject = counterTwin({
    args: { list: fc.array(fc.nat(10 ** 6)).map((all) => ({ all })) },
    model: () => true,
    real: (_, { list }) => list.all.every((n) => n < 1234),
  });
  for (const seed of [1, 2, 3])
    expect((await runTwin(subject, { seed })).counterexample.steps[0].args.list).toEqual({ all: [1234] });
});

test("a text never becomes an id, though an id goes by the same name or is compared with it", async () => {
  const notes = twin("notes", { model: () => ({ last: "" }), system: inMemory(() => ({ made: 0 })) })
    .operation("create", {
      args: { note: fc.string() },
      model(model, { note }, { fresh }) {
        if (note === model.last) model.last = "";
        model.last = fresh("note");
        return { id: model.last, type: "string" };
      },
      real: ({ state }, { note }) => ({ id: ++state.made, type: typeof note }),
    })
    .operation("read", { args: { note: ref("note") }, model: () => true, real: () => true });
  const { verdict, report } = await runTwin(notes, { seed: 1, steps: 600 });
  expect(verdict, report).toBe("green");
});
