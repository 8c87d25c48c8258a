// The check of a lone step, whatever its oracle is.

import { describe, expect, test } from "vitest";
import { anything, throws, unordered } from "../../../src/core/compare/matchers.js";
import { NO_ANSWER } from "../../../src/core/step/sequence-state.js";
import { Thrown } from "../../../src/core/values/markers.js";
import { mistake, misuse } from "../../../src/support/errors.js";
import { A, B, C, inTurn, invariant, observer, sequence, step, throwing, worldWith } from "./scripted.js";

const showing = (...readings) => observer("state", { model: (model) => model, real: inTurn(...readings) });
const choosing = (...models) =>
  step(
    "ok",
    models.map((model) => ({ model, expected: "ok" })),
  );
const TWIN_BUG = mistake("The twin is wrong.", "Mend it.");

describe("a reset", () => {
  test("passes where the readings fit the initial model", async () => {
    const { afterReset, models } = await sequence({ observers: [showing(0)] });
    expect([afterReset, models()]).toEqual([undefined, [0]]);
  });

  test("diverges where they do not", async () => {
    expect((await sequence({ observers: [showing(5)] })).afterReset).toMatchObject({
      kind: "divergence",
      mismatches: [{ where: "state", expected: 0, actual: 5 }],
      invariants: [],
      criteria: ["OF-state"],
    });
  });
});

describe("an answer", () => {
  test("that fits moves the model on, and is recorded and counted", async () => {
    const { take, state, counted, models } = await sequence({ observers: [showing(0, 1)] });
    const planned = step(7, [{ model: 1, expected: A, made: [A], hits: ["HIT"] }]);
    expect(await take(planned)).toBeUndefined();
    expect([models(), state.isOver, state.ambiguousStep]).toEqual([[1], false, undefined]);
    expect([state.answers, state.expectations]).toEqual([[A], [{ expected: A }]]);
    expect([state.steps[0].makes, planned.makes]).toEqual([[A], []]);
    expect(state.worlds[0].ids.toReal(A)).toBe(7);
    expect(counted.sent).toEqual(["act"]);
    expect(counted.agreed).toMatchObject([
      { operation: { name: "act" }, hits: ["HIT"], answer: { compared: 1 }, invariants: [] },
    ]);
    expect(counted.agreed[0].observation.readings).toEqual(new Map([["state", 1]]));
  });

  test("that differs is red, with the readings that differ and the invariants that break", async () => {
    const { take, state, counted, models } = await sequence({
      observers: [showing(0, -1)],
      invariants: [invariant("true", () => true), invariant("positive", ({ after }) => after.state >= 0)],
    });
    expect(await take(step(2, [{ model: 1, expected: 1, hits: ["HIT", "ACT"] }]))).toMatchObject({
      kind: "divergence",
      mismatches: [
        { where: "answer", expected: 1, actual: 2 },
        { where: "state", expected: 1, actual: -1 },
      ],
      invariants: ["positive"],
      criteria: ["ACT", "HIT", "OF-state", "OF-positive"],
    });
    expect([models(), state.answers, counted.agreed]).toEqual([[0], [2], []]);
  });

  test.each([
    ["a wrong reading", { observers: [showing(0, 5)] }],
    ["a broken invariant", { invariants: [invariant("a", () => true), invariant("b", () => false)] }],
  ])("that fits does not excuse %s", async (_, options) => {
    expect((await (await sequence(options)).take(step(1))).kind).toBe("divergence");
  });

  test("is given to the invariants, with its step", async () => {
    const given = [];
    const { take } = await sequence({
      invariants: [invariant("spy", ({ step }) => given.push({ ...step }) > 0)],
    });
    await take(step(7, undefined, { args: { amount: 2 } }));
    expect(given).toEqual([{ operation: "act", args: { amount: 2 }, answer: 7 }]);
  });

  test("that never comes leaves what the model knew of the step", async () => {
    const { take, state } = await sequence();
    const ways = [
      { expected: 1, made: [A], hits: ["BOTH", "FIRST"] },
      { expected: 2, hits: ["BOTH"] },
    ];
    await expect(take(step(throwing(new Error("down")), ways))).rejects.toThrow("down");
    expect([state.answers, state.expectations]).toEqual([[NO_ANSWER], [{ expected: 1 }]]);
    expect([state.criteria, state.steps[0].makes]).toEqual([["ACT", "BOTH"], [A]]);
  });

  test("of a restart is not recorded, and no invariant gets it", async () => {
    const invariants = [invariant("answer", ({ step }) => step.answer === 1), invariant("any", () => true)];
    const { take, state, counted } = await sequence({ invariants });
    expect(await take(step(undefined, undefined, { operation: "restart" }))).toBeUndefined();
    expect([state.answers, state.expectations, state.criteria]).toEqual([[NO_ANSWER], [], ["RESTART"]]);
    expect(counted.agreed[0].invariants.map((check) => check.invariant.name)).toEqual(["any"]);
  });

  test("is checked without a coverage too", async () => {
    const { take } = await sequence({ coverage: undefined });
    expect(await take(step(1))).toBeUndefined();
  });
});

describe("a mistake in the twin is thrown, and is no finding:", () => {
  test.each([
    ["an unexpected error of Lackmus's own", step(new Thrown(TWIN_BUG), [{ expected: 1 }]), "twin is wrong"],
    ["a misuse, even if expected", step(new Thrown(misuse("No URL.", "")), [{ expected: throws() }]), "URL"],
    [
      "a value that hides its state",
      step(new WeakMap(), [{ expected: {} }]),
      /cannot be compared: nothing shows the state of \[WeakMap\]\.\n {2}Fix: Return the data/,
    ],
    ["a part that does", step({ a: new WeakMap() }, [{ expected: { a: {} } }]), "cannot be compared at .a:"],
  ])("%s", async (_, planned, message) => {
    await expect((await sequence()).take(planned)).rejects.toThrow(message);
  });

  test("but an error that the model expects passes, and another's is red", async () => {
    const { take } = await sequence();
    expect(await take(step(new Thrown(TWIN_BUG), [{ expected: throws() }]))).toBeUndefined();
    expect((await take(step(new Thrown(new Error()), [{ expected: 1 }]))).kind).toBe("divergence");
  });

  test("an id that is sent before it is bound", async () => {
    const { take, counted } = await sequence({
      oracle: { reset: () => worldWith({ [A]: 1, [B]: undefined }) },
    });
    await expect(take(step(1, undefined, { args: [A, B] }))).rejects.toThrow(
      /^The operation "act" uses <item#2> before it is bound.*\n {2}Fix: Put the id/,
    );
    expect(counted.sent).toEqual([]);
  });

  test("an id that is observed before it is bound", async () => {
    const { take } = await sequence({ observers: [observer("item", { each: "item" })] });
    await expect(take(step(1, [{ expected: 1, made: [A] }]))).rejects.toThrow(
      'observer "item" uses <item#1>',
    );
  });

  test("an invariant that cannot tell", async () => {
    const { take } = await sequence({
      invariants: [invariant("a", () => true), invariant("b", throwing(TWIN_BUG))],
    });
    await expect(take(step(1))).rejects.toBe(TWIN_BUG);
  });

  test("an observer that fails, unless the answer was wrong already", async () => {
    const failingWith = (error) =>
      sequence({ observers: [observer("it", { real: throwing(error) })], observeFrom: 1 });
    await expect((await failingWith(TWIN_BUG)).take(step(1))).rejects.toBe(TWIN_BUG);
    const wrong = step(1, [{ expected: 2 }]);
    expect((await (await failingWith(TWIN_BUG)).take(wrong)).mismatches).toMatchObject([{ actual: 1 }]);
    await expect((await failingWith(new Error("down"))).take(wrong)).rejects.toThrow("down");
  });
});

describe("where the model has a choice", () => {
  test("each branch that explains the answer stays, once, and only their common hits count", async () => {
    const { take, counted, models } = await sequence();
    await take(
      step("ok", [
        { model: 1, expected: "no", hits: [] },
        { model: 2, expected: "ok", hits: ["BOTH", "ONE"] },
        { model: 3, expected: "ok", hits: ["BOTH"] },
        { model: 2, expected: "ok", hits: ["BOTH"] },
      ]),
    );
    expect([models(), counted.agreed[0].hits]).toEqual([[2, 3], ["BOTH"]]);
  });

  test("the readings rule branches out, and so does a later answer", async () => {
    const parity = observer("parity", { model: (model) => model % 2, real: inTurn(0, 1) });
    const { take, models } = await sequence({ observers: [parity] });
    await take(choosing(2, 1, 3));
    expect(models()).toEqual([1, 3]);
    await take(step(3, (model) => [{ expected: model }]));
    expect(models()).toEqual([3]);
  });

  test("an invariant looks back at the readings of the world that the step came from", async () => {
    const echo = observer("echo", { takesModel: true, real: (_, model) => model });
    const invariants = [invariant("from 2", ({ before, step }) => step.answer !== 2 || before.echo === 2)];
    const { take } = await sequence({ observers: [echo], invariants });
    await take(choosing(1, 2));
    expect(await take(step(2, (model) => [{ expected: model }]))).toBeUndefined();
  });

  test("a divergence is shown against the first of the closest branches", async () => {
    const ways = [
      [0, 0],
      [1, 0],
      [0, 1],
    ].map((expected) => ({ expected, hits: [expected.join()] }));
    const failure = await (await sequence()).take(step([1, 1], ways));
    expect([failure.mismatches.map(({ path }) => path), failure.criteria]).toEqual([[[1]], ["ACT", "1,0"]]);
  });

  test.each([
    [64, false],
    [65, true],
  ])("with %i worlds, whether the sequence is over: %s", async (length, isOver) => {
    const { take, state } = await sequence();
    await take(choosing(...Array(length).keys()));
    expect([state.worlds.length, state.isOver]).toEqual([length, isOver]);
  });

  describe("and a request was built from one world's model", () => {
    const afterChoice = async (staleIn, expected) => {
      const oracle = { isRequestStaleIn: (_, { model }) => model === staleIn };
      const { take, state, counted } = await sequence({ oracle });
      await take(choosing(1, 2, 3));
      const failure = await take(step(1, [{ expected }]));
      return [failure?.kind, state.undecided, state.isOver, counted.agreed.length];
    };

    test("a difference is undecided if another world would have sent something else", async () => {
      expect(await afterChoice(3, 2)).toEqual([
        undefined,
        { reason: "open-state", operation: "act" },
        true,
        1,
      ]);
    });

    test("an agreement counts, but ends the sequence", async () => {
      expect(await afterChoice(3, 1)).toEqual([undefined, undefined, true, 2]);
    });

    test("a difference is red if all other worlds would have sent the same", async () => {
      expect(await afterChoice(1, 2)).toEqual(["divergence", undefined, false, 1]);
    });
  });
});

describe("where an answer lets new ids be paired in several ways", () => {
  const makingTwo = step([1, 2], [{ expected: unordered([A, B]), made: [A, B] }]);
  const named = (real) => observer("name", { each: "item", model: (_, id) => (id === A ? "a" : "b"), real });
  const realOf = ({ worlds }, ids) => worlds[0].ids.toReal(ids);

  test("the first pairing that fits is kept, and a later divergence names that step", async () => {
    const { take, state } = await sequence({ observers: [observer("any", { each: "item", real: () => 0 })] });
    await take(step(0));
    await take(makingTwo);
    await take(step([3, 4], [{ expected: unordered([C, "<item#4>"]), made: [C, "<item#4>"] }]));
    expect(realOf(state, [A, B])).toEqual([1, 2]);
    expect((await take(step(1, [{ expected: 2 }]))).ambiguousStep).toBe(2);
  });

  test("the readings decide", async () => {
    const { take, state } = await sequence({ observers: [named((id) => (id === 2 ? "a" : "b"))] });
    expect([await take(makingTwo), realOf(state, [A, B])]).toEqual([undefined, [2, 1]]);
  });

  test("it is red where no pairing fits them, as seen with the first", async () => {
    const { take } = await sequence({ observers: [named((id) => (id === 2 ? "x" : "a"))] });
    expect((await take(makingTwo)).mismatches).toMatchObject([{ where: `name(${B})`, actual: "x" }]);
  });

  test.each([
    [{ step: 1, skips: 1 }, [1, 3, 2]],
    [{ step: 1, skips: 9 }, [3, 2, 1]],
    [{ step: 2, skips: 1 }, [1, 2, 3]],
  ])("a rerun can ask for another: %j", async (otherPairing, real) => {
    const { take, state } = await sequence({ otherPairing });
    await take(step([1, 2, 3], [{ expected: unordered([A, B, C]), made: [A, B, C] }]));
    expect(realOf(state, [A, B, C])).toEqual(real);
  });
});

describe("with an old system as the oracle", () => {
  const reset = () => ({
    ...worldWith({ [A]: 1, [B]: 2 }),
    oldIds: worldWith({ [A]: 1, [B]: undefined }).ids,
  });

  test("once it has left the model, a step with an unbound id ends the sequence unsent", async () => {
    const { take, state } = await sequence({ oracle: { reset, mayHoldUnboundIds: true } });
    expect(await take(step(1, undefined, { args: B }))).toBeUndefined();
    expect([state.isOver, state.steps]).toEqual([true, []]);
  });

  test("a step with bound ids goes on", async () => {
    const { take, state } = await sequence({ oracle: { reset, mayHoldUnboundIds: true } });
    await take(step(1, undefined, { args: A }));
    expect([state.isOver, state.steps.length]).toEqual([false, 1]);
  });

  test("ids that are gone are read once more, and the first ambiguous answer is named", async () => {
    const observers = [observer("item", { each: "item", real: () => 0 })];
    const { take, state } = await sequence({ observers, oracle: { reset: () => worldWith({ [A]: 1 }) } });
    const extra = { gone: [A], isAmbiguous: true };
    await take(step(1, [{ expected: anything(), retired: [A] }], { extra }));
    await take(step(1, undefined, { extra: { isAmbiguous: true } }));
    expect([state.oracle.batches, state.ambiguousStep]).toEqual([[`item(${A})`, `item(${A})`], 1]);
  });
});

test("the observers can be left out until a given step", async () => {
  const { take, state } = await sequence({ observers: [showing(0)], observeFrom: 2 });
  await take(step(1));
  expect(state.oracle.batches).toEqual([]);
  await take(step(1));
  expect(state.oracle.batches).toEqual(["state"]);
});
