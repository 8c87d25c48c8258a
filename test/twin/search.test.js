// What the search reaches with no hint from the user, and what it must never send.

import { describe, expect, test } from "vitest";
import { fc, pool, ref, runTwin, twin } from "../../src/index.js";
import { inMemory } from "../support/wallet.js";

const SEEDS = [1, 2, 3, 4, 5];

/** One operation that always answers the same, on a system that is wrong where `isWrong` says. */
const probing = (args, model, isWrong) =>
  twin("probe", { model: () => ({}), system: inMemory() }).operation("call", {
    args,
    model: (_, given) => model(given),
    real: (_, given) => (isWrong(given) ? "wrong" : model(given)),
  });

async function expectFound(subject, steps) {
  const found = [];
  for (const seed of SEEDS) {
    const { verdict, counterexample, report } = await runTwin(subject, { seed, steps });
    expect(verdict, report).toBe("red");
    found.push(counterexample.steps);
  }
  return found;
}

async function sentBy(args, options = {}) {
  const sent = [];
  const recording = probing(
    args,
    () => 1,
    (given) => sent.push(given) && false,
  );
  const { verdict, report } = await runTwin(recording, { seed: 1, steps: 400, ...options });
  expect(verdict, report).toBe("green");
  return sent;
}

describe("a boundary in the model is met, though every answer has the same shape", () => {
  const wide = fc.integer({ min: 0, max: 2 ** 40 });
  const LIMIT = 7 * 13_577;
  const feeOf = (amount) => (3 * amount + 5 > 3 * LIMIT + 5 ? 2 : 1);

  test("behind arithmetic, in a helper that the model closes over", async () => {
    const found = await expectFound(
      probing(
        { amount: wide },
        ({ amount }) => feeOf(amount + 11),
        ({ amount }) => amount + 11 === LIMIT,
      ),
      60,
    );
    expect(found[0]).toEqual([{ operation: "call", args: { amount: LIMIT - 11 } }]);
  });

  test("inside an array of records", () => {
    const lines = fc.array(fc.record({ note: fc.string(), amount: wide }), { minLength: 1 });
    const total = (given) => given.lines.reduce((sum, { amount }) => sum + amount, 17);
    return expectFound(
      probing(
        { lines },
        (given) => feeOf(total(given)),
        (given) => total(given) === LIMIT,
      ),
      100,
    );
  });

  test("behind a .map that has no inverse", () =>
    expectFound(
      probing(
        { cents: wide.map((n) => `${n}c`) },
        ({ cents }) => feeOf(Number.parseInt(cents, 10) + 4),
        ({ cents }) => cents === `${LIMIT - 4}c`,
      ),
      60,
    ));

  test("in a method of a class", () => {
    class Fees {
      of(amount) {
        return amount + 13 > LIMIT ? 2 : 1;
      }
    }
    const fees = new Fees();
    return expectFound(
      probing(
        { amount: wide },
        ({ amount }) => fees.of(amount),
        ({ amount }) => amount + 13 === LIMIT,
      ),
      60,
    );
  });

  test("as a bigint", () => {
    const amount = fc.bigInt({ min: 0n, max: 10n ** 15n });
    const model = (given) => (given.amount * 2n > 246_913_578n ? 1 : 0);
    return expectFound(
      probing({ amount }, model, (given) => given.amount === 123_456_789n),
      60,
    );
  });

  test("as the length of a text that fast-check would keep short", () => {
    const model = ({ name }) => (name.length + 3 > 140 ? 1 : 0);
    return expectFound(
      probing({ name: fc.string({ maxLength: 300 }) }, model, ({ name }) => name.length === 137),
      60,
    );
  });

  test("as a word", () => {
    const model = ({ code }) => (code === "SAVE-10" ? 9 : 10);
    return expectFound(
      probing({ code: fc.string() }, model, ({ code }) => code === "SAVE-10"),
      60,
    );
  });

  test("where only an earlier step can settle it", async () => {
    const withShipping = (isFree) => (cart) => (isFree(cart.sum) ? cart.sum : cart.sum + 499);
    const shop = twin("shop", { model: () => new Map(), system: inMemory(() => []) })
      .operation("fill", {
        args: { price: wide },
        model: (carts, { price }, { fresh }) =>
          [...carts.set(fresh("cart"), { sum: price + 37 }).keys()].at(-1),
        real: ({ state }, { price }) => state.push({ sum: price + 37 }),
      })
      .operation("quote", {
        args: { cart: ref("cart") },
        model: (carts, { cart }) => withShipping((sum) => sum >= LIMIT)(carts.get(cart)),
        real: ({ state }, { cart }) => withShipping((sum) => sum > LIMIT)(state[cart - 1]),
      });
    for (const steps of await expectFound(shop, 400)) expect(steps[0].args).toEqual({ price: LIMIT - 37 });
  });
});

describe("what the model knows nothing of", () => {
  test.each([2 ** 31, 2 ** 32 - 1, 0, 2 ** 40])("the number %d is sent", async (wanted) => {
    const sent = await sentBy({ n: fc.integer({ min: -5, max: 2 ** 40 }) }, { steps: 3000 });
    expect(sent.map(({ n }) => n)).toContain(wanted);
  });

  test("a declared maxLength is reached, and a text without one stays short", async () => {
    const sent = await sentBy({ title: fc.string({ maxLength: 255 }), note: fc.string() });
    expect(Math.max(...sent.map(({ title }) => title.length))).toBe(255);
    expect(Math.max(...sent.map(({ note }) => note.length))).toBeLessThanOrEqual(48);
  });

  test("a list that is cut at 64 rows is found", () => {
    const rows = twin("rows", { model: () => [], system: inMemory(() => []) })
      .operation("add", {
        args: { n: fc.nat() },
        model: (all, { n }) => void all.push(n),
        real: ({ state }, { n }) => void state.push(n),
      })
      .operation("pop", { model: (all) => all.pop(), real: ({ state }) => state.pop() })
      .operation("count", { model: (all) => all.length, real: ({ state }) => Math.min(64, state.length) });
    return expectFound(rows, 700);
  });

  test("the end of a long chain of states is reached, past ways that lead out of it", async () => {
    const stages = ["new", "paid", "packed", "shipped", "delivered", "returned", "refunded"];
    const move = (stage) => (orders, id) =>
      orders.get(id) === stages[stages.indexOf(stage) - 1] && orders.set(id, stage).has(id);
    const start = twin("orders", { model: () => new Map(), system: inMemory(() => new Map()) })
      .operation("place", {
        model: (orders, _, { fresh }) => [...orders.set(fresh("order"), "new").keys()].at(-1),
        real: ({ state }) => state.set(state.size + 1, "new").size,
      })
      .operation("cancel", {
        args: { id: ref("order") },
        model: (orders, { id }) => orders.set(id, "cancelled").size,
        real: ({ state }, { id }) => state.set(id, "cancelled").size,
      });
    const chain = stages.slice(1).reduce(
      (subject, stage) =>
        subject.operation(stage, {
          args: { id: ref("order") },
          model: (orders, { id }) => move(stage)(orders, id),
          real: ({ state }, { id }) => move(stage)(state, id) && stage !== "refunded",
        }),
      start,
    );
    for (const steps of await expectFound(chain, 300)) expect(steps).toHaveLength(7);
  });
});

describe("aiming stays within the arbitrary", () => {
  test.each([
    [
      "an odd number",
      fc.integer({ min: 11, max: 9999 }).filter((n) => n % 2 === 1),
      (n) => n % 2 === 1 && n >= 11 && n <= 9999,
    ],
    ["a multiple", fc.nat(500).map((n) => 7 * n), (n) => n % 7 === 0 && n <= 3500],
    ["a fraction", fc.double({ min: 0.25, max: 0.75, noNaN: true }), (n) => n >= 0.25 && n <= 0.75],
    [
      "a 32-bit float",
      fc.float({ min: 0, max: 8, noNaN: true }),
      (n) => Math.fround(n) === n && n >= 0 && n <= 8,
    ],
    [
      "a date",
      fc.date({ min: new Date(1000), max: new Date(2000), noInvalidDate: true }),
      (d) => d >= 1000 && d <= 2000,
    ],
    ["a short text", fc.string({ minLength: 2, maxLength: 5 }), (text) => /^[ -~]{2,5}$/.test(text)],
    [
      "a text of few letters",
      fc.string({ unit: fc.constantFrom("x", "y"), maxLength: 30 }),
      (text) => /^[xy]{0,30}$/.test(text),
    ],
    ["a pattern", fc.stringMatching(/^[a-c]{2}-\d$/), (text) => /^[a-c]{2}-\d$/.test(text)],
    [
      "a set",
      fc.uniqueArray(fc.nat(99), { minLength: 3, maxLength: 40 }),
      (all) => all.length >= 3 && all.length <= 40 && new Set(all).size === all.length,
    ],
    [
      "a range",
      fc.nat(99).chain((from) => fc.tuple(fc.constant(from), fc.integer({ min: from, max: 100 }))),
      ([from, to]) => from <= to && to <= 100,
    ],
    ["equal copies", fc.clone(fc.integer(), 3), (all) => new Set(all).size === 1],
    ["a pooled text", pool(fc.string({ minLength: 3, maxLength: 4 })), (text) => /^[ -~]{3,4}$/.test(text)],
  ])("%s", async (_, value, isWithin) => {
    const sent = await sentBy({ value, other: fc.oneof(fc.string(), fc.integer(), fc.double()) });
    expect(sent.map((args) => args.value).filter((each) => !isWithin(each))).toEqual([]);
  });

  test("and the arbitrary is afterwards as it was", async () => {
    const title = fc.string({ maxLength: 255 });
    const before = fc.sample(title, { seed: 1 });
    await sentBy({ title });
    expect(fc.sample(title, { seed: 1 })).toEqual(before);
  });
});

describe("a UUID", () => {
  const deduplicating = (key) =>
    twin("keys", { model: () => ({ count: 0 }), system: inMemory(() => new Set()) }).operation("create", {
      args: { key },
      model: (model) => ++model.count > 0,
      real: ({ state }, args) => (state.has(args.key) ? "seen" : state.add(args.key).size > 0),
    });

  test.each([1, 4])("is not repeated, with concurrency %i", async (concurrency) => {
    const { verdict, report } = await runTwin(deduplicating(fc.uuid()), {
      seed: 1,
      steps: 1500,
      concurrency,
    });
    expect(verdict, report).toBe("green");
  });

  test("unless it comes from a pool, or is a constant", async () => {
    await expectFound(deduplicating(pool(fc.uuid())), 50);
    await expectFound(deduplicating(fc.constantFrom(...fc.sample(fc.uuid(), { numRuns: 2, seed: 1 }))), 50);
  });

  test("is not mistaken for a long constant inside a record", () => {
    const event = fc.record({
      type: fc.constant("payment_intent_succeeded"),
      a: fc.nat(),
      b: fc.nat(),
      c: fc.nat(),
    });
    const real = ({ state }, { event }) => state.add(event.type).size;
    const counting = twin("events", { model: () => ({ count: 0 }), system: inMemory(() => new Set()) });
    return expectFound(
      counting.operation("send", { args: { event }, model: (model) => ++model.count, real }),
      10,
    );
  });

  test("that the model has deleted is looked up again", () => {
    const args = { key: fc.uuid() };
    const store = twin("store", { model: () => new Set(), system: inMemory(() => new Set()) })
      .operation("put", {
        args,
        model: (keys, { key }) => keys.add(key).has(key),
        real: ({ state }, { key }) => state.add(key).has(key),
      })
      .operation("delete", {
        args,
        model: (keys, { key }) => keys.delete(key),
        real: ({ state }, { key }) => state.has(key),
      });
    return expectFound(store, 100);
  });

  test("that the model has kept is looked up by another operation", () => {
    const store = twin("store", { model: () => new Set(), system: inMemory() })
      .operation("put", {
        args: { key: fc.uuid() },
        model: (keys, { key }) => keys.add(key).has(key),
        real: () => true,
      })
      .operation("has", {
        args: { key: fc.uuid() },
        model: (keys, { key }) => keys.has(key),
        real: () => false,
      });
    return expectFound(store, 100);
  });
});

test("the user's own model judges, also where its copy for the search goes another way", async () => {
  // The copy takes the value that this has when the run starts.
  let offset = 0;
  const system = { start: () => ({}), reset: () => offset++ };
  const shifting = twin("shifting", { model: () => ({}), system }).operation("call", {
    args: { n: fc.nat() },
    model: (_, { n }) => (offset > 0 ? n + offset : "never"),
    real: (_, { n }) => n + offset,
  });
  expect((await runTwin(shifting, { seed: 1, runs: 10 })).verdict).toBe("green");
});

test("a seed gives the same steps whether the system answers at once or takes its time", async () => {
  const stepsWith = async (wait) => {
    const sent = [];
    const slow = twin("sum", { model: () => ({ sum: 0 }), system: inMemory(() => ({ sum: 0 })) }).operation(
      "add",
      {
        args: { n: fc.integer({ min: -50, max: 50 }) },
        model: (model, { n }) => Object.assign(model, { sum: Math.max(0, model.sum + n) }).sum,
        real: async ({ state }, { n }) => {
          await wait(sent.push(n));
          return Object.assign(state, { sum: Math.max(0, state.sum + n) }).sum;
        },
      },
    );
    await runTwin(slow, { seed: 3, steps: 200 });
    return sent;
  };
  const pause = (count) => (count % 3 === 0 ? undefined : new Promise((resolve) => setTimeout(resolve, 1)));
  expect(await stepsWith(pause)).toEqual(await stepsWith(() => {}));
});

test("observers are read side by side, at most eight at once", async () => {
  let [underWay, most] = [0, 0];
  const items = twin("items", { model: () => ({}), system: inMemory(() => []) })
    .operation("make", { model: (_, __, { fresh }) => fresh("item"), real: ({ state }) => state.push(0) })
    .observe("item", {
      each: "item",
      model: () => 1,
      async real() {
        most = Math.max(most, ++underWay);
        await new Promise(setImmediate);
        return underWay-- && 1;
      },
    });
  await runTwin(items, { seed: 1, runs: 2 });
  expect(most).toBe(8);
});

test("a when that reads what the reset sets is asked itself, and not its copy", async () => {
  let limit;
  const system = {
    start: () => ({}),
    reset() {
      limit = 5;
    },
  };
  const late = twin("late", { model: () => ({}), system }).operation("call", {
    args: { n: fc.nat(9) },
    when: (_, { n }) => n < limit,
    model: (_, { n }) => n,
    real: (_, { n }) => n,
  });
  expect((await runTwin(late, { seed: 1, runs: 3 })).verdict).toBe("green");
});

test("an operation that doubles the model is not repeated until memory runs out", async () => {
  const double = (state) => Object.assign(state, { text: state.text + state.text }).text.length;
  const start = () => ({ text: "a" });
  const doubling = twin("text", { model: start, system: inMemory(start) }).operation("double", {
    model: double,
    real: ({ state }) => double(state),
  });
  const { verdict, report } = await runTwin(doubling, { seed: 1, steps: 400 });
  expect(verdict, report).toBe("green");
});

test("a draw of a recursive arbitrary that goes too deep is passed over", async () => {
  const { chain } = fc.letrec((tie) => ({
    chain: fc.nat(299).chain((n) => (n === 0 ? fc.constant(null) : fc.record({ next: tie("chain") }))),
  }));
  const echo = probing(
    { chain },
    (given) => given.chain,
    () => false,
  );
  const { verdict, report } = await runTwin(echo, { seed: 1, steps: 60 });
  expect(verdict, report).toBe("green");
});

test("an arbitrary whose values are all large is drawn all the same", async () => {
  const sent = await sentBy({ bytes: fc.uint8Array({ minLength: 20_000, maxLength: 20_000 }) }, { steps: 2 });
  expect(sent.map(({ bytes }) => bytes.length)).toEqual([20_000, 20_000]);
});
