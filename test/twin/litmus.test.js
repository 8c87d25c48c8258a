// The litmus test: a strong twin catches every planted fault, and a weak one is told what it misses.

import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { anything, fc, httpService, oneOf, partial, ref, runTwin, throws, twin } from "../../src/index.js";
import { fixtureCommand } from "../support/systems.js";
import { counterTwin, inMemory, walletTwin } from "../support/wallet.js";

const litmus = (subject, options) => runTwin(subject, { seed: 1, steps: 120, litmus: true, ...options });

/** As in `stale read in count`. */
const withFate = (wanted, result) =>
  result.litmus
    .filter(({ fate }) => fate === wanted)
    .map(({ kind, target, field }) => `${kind} in ${target}${field ? `: ${field}` : ""}`)
    .sort();

function add(counter, amount) {
  counter.count += amount;
  return counter.count;
}

const count = { model: (model) => model.count, real: ({ state }) => state.count };
const amount = fc.integer({ min: 1, max: 100 });

/** Its one operation answers the same whatever it did. */
const silent = (operation) =>
  counterTwin({
    args: { amount },
    model: (model, { amount }) => add(model, amount) > 0,
    real: ({ state }, { amount }) => add(state, amount) > 0,
    ...operation,
  });

test("a strong twin catches each kind of fault", async () => {
  const result = await litmus(silent().observe("count", count));
  expect(result).toMatchObject({ verdict: "green", summary: expect.stringContaining("caught 5 of 5") });
  expect(withFate("caught", result)).toEqual([
    "altered field in add: the whole value in true",
    "altered field in count: the whole value",
    "doubled write in add",
    "dropped write in add",
    "stale read in count",
  ]);
});

test("a twin that never reads the state is red, and is told what to add", async () => {
  const result = await litmus(silent());
  expect([result.verdict, result.counterexample, result.evidence[0].outcome]).toEqual([
    "red",
    undefined,
    "failed",
  ]);
  expect(withFate("survived", result)).toEqual(["doubled write in add", "dropped write in add"]);
  expect(result.report).toContain('Add an observer that reads what "add" changes.');
  expect(result.report).toMatch(/Repeat with: runTwin.*litmus: true/);
});

test("a running total in the answers is enough to catch a dropped write", async () => {
  expect((await litmus(counterTwin({ args: { amount } }))).verdict).toBe("green");
});

test("the wallet misses a second account that nobody asked for, until it counts them", async () => {
  expect(withFate("survived", await litmus(walletTwin()))).toEqual(["doubled write in open"]);
  const accounts = { model: (ledgers) => ledgers.size, real: ({ state }) => state.ledgers.size };
  expect((await litmus(walletTwin().observe("accounts", accounts))).verdict).toBe("green");
});

test("an observer without a model lets a stale read and a near miss past a weak invariant", async () => {
  const weak = counterTwin()
    .observe("count", { real: count.real })
    .invariant("not negative", { holds: ({ after }) => after.count >= 0 });
  const result = await litmus(weak);
  expect(withFate("survived", result)).toEqual([
    "altered field in count: the whole value",
    "stale read in count",
  ]);
  expect(result.report).toContain('Give the observer "count" a "model"');
});

test.each([
  ["leaves out", "red", "survived", (count) => partial({ count })],
  ["gives as anything()", "green", "waived", (count) => ({ count, at: anything() })],
])("a field that the model %s makes it %s", async (_, verdict, fate, expected) => {
  let clock = 0;
  const result = await litmus(
    counterTwin().observe("state", {
      model: ({ count }) => expected(count),
      real: ({ state }) => ({ count: state.count, at: clock++ }),
    }),
  );
  expect([result.verdict, withFate(fate, result)]).toEqual([verdict, ["altered field in state: at"]]);
});

test.each([
  ["anything()", () => anything()],
  ["oneOf()", () => oneOf(true, false)],
])("a changing reading that %s allows is no survivor", async (_, model) => {
  const result = await litmus(
    counterTwin().observe("even", { model, real: ({ state }) => state.count % 2 === 0 }),
  );
  expect([result.verdict, withFate("waived", result)]).toEqual([
    "green",
    ["altered field in even: the whole value", "stale read in even"],
  ]);
});

test("anything() for a whole record waives none of its fields", async () => {
  const real = ({ state }) => ({ inner: { count: state.count } });
  const result = await litmus(counterTwin().observe("state", { model: () => ({ inner: anything() }), real }));
  expect(withFate("survived", result)).toEqual([
    "altered field in state: inner.count",
    "stale read in state",
  ]);
});

test("an invariant that only needs a field to be there does not waive it", async () => {
  const weak = counterTwin()
    .observe("state", { model: () => partial({}), real: () => ({ limit: 5 }) })
    .invariant("has a limit", { holds: ({ after }) => after.state.limit > 0 });
  expect(withFate("survived", await litmus(weak))).toEqual(["altered field in state: limit"]);
});

test.each([
  ["an object", (entries) => Object.fromEntries([...entries, ["all", { size: entries.length }]])],
  ["a Map", (entries) => new Map(entries)],
])("an unchecked field is found in %s whose keys are random ids", async (_, collect) => {
  const notes = twin("notes", { model: () => [], system: inMemory(() => []) })
    .operation("write", {
      model: (ids, _args, { fresh }) => ids[ids.push(fresh("note")) - 1],
      real: ({ state }) => state[state.push(randomUUID()) - 1],
    })
    .observe("notes", {
      model: (ids) => collect(ids.map((id) => [id, partial({ text: "" })])),
      real: ({ state }) => collect(state.map((id) => [id, { text: "", size: 0 }])),
    });
  const result = await litmus(notes, { steps: 40 });
  expect([result.verdict, withFate("survived", result)]).toEqual([
    "red",
    ["altered field in notes: [*].size"],
  ]);
});

test("a field is judged for each outcome, also where the system picks it", async () => {
  const picky = counterTwin({
    model: (model, { amount }, { choose }) =>
      choose([true, false])
        ? { state: "busy", waitMs: anything() }
        : partial({ state: "done", count: add(model, amount) }),
    real: ({ state }, { amount }) =>
      amount % 2 === 0
        ? { state: "busy", waitMs: 1 }
        : { state: "done", count: add(state, amount), waitMs: 0 },
  });
  const result = await litmus(picky.observe("count", count));
  expect(withFate("survived", result)).toEqual(['altered field in add: waitMs in state: "done"']);
  expect(withFate("waived", result)).toEqual(['altered field in add: waitMs in state: "busy"']);
  expect(withFate("caught", result)).toContain("dropped write in add");
});

test("an outcome that first shows late in the run is tested too", async () => {
  let sequences = 0;
  const late = counterTwin({
    system: inMemory(() => ({ count: 0, number: sequences++ })),
    args: { amount, isLate: fc.constant(false).map(() => sequences > 30) },
    model: (model, { amount, isLate }) => (isLate ? partial({ state: "closed" }) : add(model, amount)),
    real: ({ state }, { amount, isLate }) => {
      return isLate ? { state: "closed", why: "" } : add(state, amount);
    },
  });
  const result = await litmus(late, { runs: 40, steps: undefined });
  expect(withFate("survived", result)).toEqual(['altered field in add: why in state: "closed"']);
});

test("writing twice is no fault where the second time changes nothing", async () => {
  const set = (target, { amount }) => Object.assign(target, { count: amount }).count;
  const result = await litmus(
    counterTwin({ model: set, real: ({ state }, args) => set(state, args) }).observe("count", count),
  );
  expect([result.verdict, result.report, withFate("caught", result)]).toEqual([
    "green",
    expect.not.stringContaining("doubled"),
    expect.not.arrayContaining(["doubled write in add"]),
  ]);
});

test("nor where the system refuses the second call for its stale version", async () => {
  const guarded = silent({
    real: ({ state }, { amount }, model) => model.count === state.count && add(state, amount) > 0,
  });
  const result = await litmus(guarded.observe("count", count));
  expect([result.verdict, result.notes]).toEqual([
    "green",
    expect.arrayContaining([expect.stringMatching(/Not tested.*doubled write/)]),
  ]);
});

test("a write that ends in an expected throw is planted like any other", async () => {
  const refusing = silent({
    model: (model, { amount }) => add(model, amount) && throws("refused"),
    real: ({ state }, { amount }) => Promise.reject(new Error(add(state, amount) && "refused")),
  });
  expect(withFate("survived", await litmus(refusing))).toEqual([
    "doubled write in add",
    "dropped write in add",
  ]);
  expect((await litmus(refusing.observe("count", count))).verdict).toBe("green");
});

test("an operation that only reads can be served stale", async () => {
  const account = ref("account");
  const reading = walletTwin().operation("history", {
    args: { account },
    model: (ledgers, { account }) => ledgers.get(account).length,
    real: ({ state }, { account }) => state.ledgers.get(account).length,
  });
  expect(withFate("caught", await litmus(reading, { steps: 400 }))).toContain("stale read in history");
});

test("over HTTP, a twin that checks only the status is red, and one that reads the body is green", async () => {
  const overHttp = (expected) =>
    counterTwin({
      system: httpService({ command: fixtureCommand("service.js"), reset: (api) => api.post("/clear") }),
      args: { amount },
      model: (model, { amount }) => expected(add(model, amount)),
      real: (api, { amount }) => api.post(`/add?amount=${amount}`),
    });
  const weak = await litmus(
    overHttp(() => ({ status: 200 })),
    { steps: 30 },
  );
  expect(withFate("survived", weak)).toEqual([
    "altered field in add: body in 200",
    "doubled write in add",
    "dropped write in add",
  ]);
  const strong = overHttp((body) => ({ status: 200, body })).observe("count", {
    model: ({ count }) => ({ body: count }),
    real: async (api) => ({ body: (await api.post("/add?amount=0")).body }),
  });
  expect(await litmus(strong, { steps: 30 })).toMatchObject({ verdict: "green" });
});

test("a real divergence is reported as one, with nothing planted", async () => {
  const result = await litmus(counterTwin({ real: () => -1 }));
  expect([result.verdict, result.counterexample.kind, result.litmus]).toEqual([
    "red",
    "divergence",
    undefined,
  ]);
});

test("a system that fails without a planted fault gets no credit for it", async () => {
  let calls = 0;
  const tiring = counterTwin({ real: ({ state }, { amount }) => (++calls > 50 ? -1 : add(state, amount)) });
  expect(await litmus(tiring, { steps: 50 })).toMatchObject({
    verdict: "unknown",
    steps: 50,
    runs: expect.toSatisfy((runs) => runs > 0),
    report: expect.stringContaining("failed when it was repeated"),
  });
});

test.each([
  [
    "nothing to plant",
    counterTwin({ model: () => throws(), real: () => Promise.reject(1) }),
    {},
    /No fault can be/,
  ],
  ["an operation that is never reached", counterTwin({ when: () => false }), {}, /never reached/],
  ["overlapping steps", counterTwin(), { concurrency: 2 }, /one step at a time/],
])("with %s it is unknown", async (_, subject, options, message) => {
  const { verdict, problems, litmus: faults } = await litmus(subject, options);
  expect([verdict, problems, faults]).toEqual([
    "unknown",
    [expect.objectContaining({ message: expect.stringMatching(message) })],
    undefined,
  ]);
});
