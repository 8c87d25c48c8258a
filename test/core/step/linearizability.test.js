// The check of overlapping steps: some order must explain every answer, and the readings after them.

import { describe, expect, test } from "vitest";
import { unordered } from "../../../src/core/compare/matchers.js";
import { otherPairings } from "../../../src/core/step/pairings.js";
import { NO_ANSWER } from "../../../src/core/step/sequence-state.js";
import { mistake } from "../../../src/support/errors.js";
import { A, B, C, inTurn, invariant, observer, sequence, step, throwing, worldWith } from "./scripted.js";

const TIMED_OUT = { span: { began: 0 }, answer: NO_ANSWER };
const TWIN_BUG = mistake("The twin is wrong.", "Mend it.");

/** Answers with the new total. */
const add = (amount, answer, more) =>
  step(
    answer,
    (total) => [{ model: total + amount, expected: total + amount, hits: [`ADD-${amount}`] }],
    more,
  );
const write = (value, more) => step("ok", [{ model: value, expected: "ok" }], more);
const append = (digit) => step("ok", (digits) => [{ model: `${digits}${digit}`, expected: "ok" }]);
const showing = (readings, options) =>
  observer("state", { model: (model) => model, real: inTurn(0, ...readings), ...options });

describe("an order that explains the answers", () => {
  test("is recorded and counted, without its hits", async () => {
    const { overlap, state, counted, models } = await sequence({ observers: [showing([3])] });
    expect(await overlap(add(1, 3), add(2, 2, { operation: "other", makes: [A] }))).toBeUndefined();
    expect([models(), state.isOver, state.undecided, state.timeouts]).toEqual([[3], false, undefined, 0]);
    expect([state.answers, state.expectations]).toEqual([
      [3, 2],
      [{ expected: 3 }, { expected: 2 }],
    ]);
    expect(state.steps[1].makes).toEqual([]);
    expect(counted.agreed.map(({ operation, hits }) => [operation.name, hits])).toEqual([
      ["other", []],
      ["act", []],
    ]);
    expect(counted.overlaps).toBe(1);
  });

  test("stays beside the others, unless the readings rule it out", async () => {
    const open = await sequence({ coverage: undefined });
    await open.overlap(write(1), write(2));
    const observed = await sequence({ observers: [showing([1])] });
    await observed.overlap(write(1), write(2));
    expect([open.models(), observed.models()]).toEqual([[2, 1], [1]]);
    expect([open.state.isOver, observed.state.isOver]).toEqual([false, false]);
  });

  test("may begin in any world", async () => {
    const { overlap, models } = await sequence();
    await overlap(write(10), write(20));
    expect([await overlap(add(1, 11), add(1, 12)), models()]).toEqual([undefined, [12]]);
  });

  test("is no overlap if each call ended before the next began", async () => {
    const { overlap, counted } = await sequence();
    await overlap(add(1, 1, { span: { began: 0, ended: 1 } }), add(1, 2, { span: { began: 1, ended: 2 } }));
    expect([counted.overlaps, counted.agreed.length]).toEqual([0, 2]);
  });

  test("is an overlap if any two were under way at once", async () => {
    const { overlap, counted } = await sequence();
    await overlap(write(1), write(2), write(3, { span: { began: 200, ended: 201 } }));
    expect(counted.overlaps).toBe(1);
  });

  test("ends the sequence where more orders fit than are looked for", async () => {
    const { overlap, state } = await sequence();
    expect(await overlap(...[1, 2, 3, 4, 5, 6].map(append))).toBeUndefined();
    expect([state.isOver, state.undecided]).toEqual([true, undefined]);
    expect(state.worlds.length).toBeLessThan(200);
  });

  test("is red if it breaks an invariant over the state, and a mistake if one cannot tell", async () => {
    const endingWith = async (holds) => {
      const invariants = [invariant("true", () => true), invariant("it", holds)];
      return (await sequence({ observers: [showing([3])], invariants })).overlap(add(1, 1), add(2, 3));
    };
    expect(await endingWith(({ after }) => after.state < 3)).toMatchObject({
      invariants: ["it"],
      mismatches: [],
    });
    await expect(endingWith(throwing(TWIN_BUG))).rejects.toBe(TWIN_BUG);
  });

  test("needs no readings where the observers are left out", async () => {
    const { overlap } = await sequence({ observers: [showing([9])], observeFrom: 9 });
    expect(await overlap(add(1, 1), add(1, 2))).toBeUndefined();
    expect((await overlap(add(1, 3), add(1, 3))).kind).toBe("divergence");
  });
});

describe("where no order does", () => {
  test("the longest one is shown, with the answer that cannot follow and the invariants that broke", async () => {
    const { overlap, take, state, clock } = await sequence({
      observers: [showing([0, -5], { eventually: { timeoutMs: 50 } })],
      invariants: [invariant("positive", ({ after }) => after.state >= 0)],
    });
    await take(step(1, undefined, { operation: "other" }));
    const failure = await overlap(add(4, 9, { makes: [A] }), add(1, 1), add(2, 9, { makes: [B] }));
    expect(failure).toMatchObject({
      kind: "divergence",
      order: { steps: [3, 2], explainsAnswers: false },
      mismatches: [{ where: "answer of step 2", expected: 5, actual: 9 }],
      invariants: ["positive"],
      criteria: ["OTHER", "ADD-4", "OF-positive"],
    });
    expect([state.steps.flatMap(({ makes }) => makes), clock.pauses]).toEqual([[], []]);
    expect(state.expectations.slice(1)).toEqual([{ expected: 5 }, { expected: 1 }]);
  });

  test("the answer that is shown is the last of that order", async () => {
    const { mismatches } = await (await sequence()).overlap(add(1, 1), add(2, 3), add(4, 9));
    expect(mismatches).toMatchObject([{ where: "answer of step 3", expected: 7 }]);
  });

  test("an observer that fails then does not hide that", async () => {
    const observers = [observer("it", { real: throwing(new Error("down")) })];
    const { overlap } = await sequence({ observers, observeFrom: 1 });
    expect((await overlap(add(1, 9), add(1, 9))).order).toEqual({ steps: [1], explainsAnswers: false });
  });

  test("wrong readings are shown against the first of the closest orders", async () => {
    const digits = observer("digits", {
      model: (model) => [...String(model)],
      real: inTurn(["0"], ["0", "2", "9", "9"]),
    });
    const { overlap, clock } = await sequence({ observers: [digits] });
    const { order, mismatches } = await overlap(append(1), append(2), append(3));
    expect([order, mismatches.length, clock.pauses]).toEqual([
      { steps: [2, 1, 3], explainsAnswers: true },
      2,
      [],
    ]);
  });
});

describe("readings that lag", () => {
  const lagging = (readings) => showing(readings, { eventually: { timeoutMs: 30 } });

  test.each([
    [[0, 0, 3], undefined, [10, 10]],
    [[0], "divergence", [10, 10, 10]],
  ])("are taken again until they fit or the time is up: %j", async (readings, kind, pauses) => {
    const { overlap, clock, state } = await sequence({ observers: [lagging(readings)] });
    expect([(await overlap(add(1, 1), add(2, 3)))?.kind, clock.pauses, state.isOver]).toEqual([
      kind,
      pauses,
      false,
    ]);
  });

  test("do not give an earlier observer time", async () => {
    const { overlap, clock } = await sequence({
      observers: [{ ...showing([0]), name: "now" }, lagging([0])],
    });
    expect([(await overlap(add(1, 1), add(2, 3))).kind, clock.pauses]).toEqual(["divergence", []]);
  });

  test("get the time of the order that gives them longest", async () => {
    const observers = [lagging([0, 2]), { ...showing([2]), name: "now" }];
    expect(await (await sequence({ observers })).overlap(write(1), write(2))).toBeUndefined();
  });

  test("may fit the wrong order, so the sequence ends if there were several", async () => {
    const { overlap, state } = await sequence({
      observers: [lagging([1]), observer("any", { real: () => 0 })],
    });
    expect([await overlap(write(1), write(2)), state.isOver]).toEqual([undefined, true]);
  });
});

describe("a call that timed out", () => {
  test.each([1, 6])("counts as done or not done, but is never a pass: total %i", async (total) => {
    const invariants = [invariant("false", () => false)];
    const { overlap, state, counted } = await sequence({ observers: [showing([total])], invariants });
    expect(await overlap(add(5, 0, TIMED_OUT), add(1, 1, { span: { began: 1, ended: 2 } }))).toBeUndefined();
    expect([state.undecided, state.isOver, state.timeouts]).toEqual([{ reason: "no-answer" }, true, 1]);
    expect([state.answers[0], counted.agreed.length, counted.overlaps]).toEqual([NO_ANSWER, 1, 1]);
  });

  test("earns one more round of readings, and excuses nothing else", async () => {
    const endingWith = async (...readings) =>
      (await (await sequence({ observers: [showing(readings)] })).overlap(add(5, 0, TIMED_OUT), add(1, 1)))
        ?.kind;
    expect([await endingWith(9, 6), await endingWith(9, 9, 6)]).toEqual([undefined, "divergence"]);
  });

  test("where all did, wrong readings are shown against no order", async () => {
    const { overlap } = await sequence({ observers: [showing([9])] });
    expect(await overlap(add(1, 0, TIMED_OUT), add(2, 0, TIMED_OUT))).toMatchObject({
      order: { steps: [], explainsAnswers: true },
      mismatches: [{ where: "state" }],
      criteria: ["OF-state"],
    });
  });

  test("may have made an id that nothing shows; after an answer, that is the twin's mistake", async () => {
    const making = (more) => step("ok", [{ model: 1, expected: "ok", made: [A] }], more);
    const observers = () => [showing([1]), observer("item", { each: "item" })];
    expect(
      await (await sequence({ observers: observers() })).overlap(making(TIMED_OUT), step(1)),
    ).toBeUndefined();
    await expect((await sequence({ observers: observers() })).overlap(making(), step(1))).rejects.toThrow(
      "before it is bound",
    );
  });
});

describe("an order that could not be followed may be the true one:", () => {
  const stale = { isRequestStaleIn: (_, { model }) => model !== 0 };
  const throwsLate = (total) => (total === 0 ? [{ model: 1, expected: 1 }] : throwing(TWIN_BUG)());

  test.each([
    ["not-allowed", { isAllowedIn: ({ model }) => model === 0 }, {}, { operation: "act" }],
    ["stale-request", {}, stale, { operation: "act" }],
    ["model-threw", { ways: throwsLate }, {}, { error: TWIN_BUG }],
  ])("%s", async (reason, more, oracle, details) => {
    const unexplained = await sequence({ oracle });
    expect(await unexplained.overlap(add(1, 1, more), add(1, 1, more))).toBeUndefined();
    expect([unexplained.state.undecided, unexplained.state.isOver]).toEqual([{ reason, ...details }, true]);
    const explained = await sequence({ oracle });
    await explained.overlap(add(1, 1, more), write(5));
    expect([explained.state.undecided, explained.state.isOver, explained.models()]).toEqual([
      undefined,
      true,
      [5],
    ]);
  });

  test("a timeout is named before that", async () => {
    const { overlap, state } = await sequence();
    await overlap(add(1, 0, TIMED_OUT), add(1, 9, { isAllowedIn: () => false }));
    expect(state.undecided).toEqual({ reason: "no-answer" });
  });

  test("but a bug is thrown on", async () => {
    await expect((await sequence()).overlap(step(1, throwing(new Error("a bug"))), step(1))).rejects.toThrow(
      "a bug",
    );
  });
});

describe("new ids", () => {
  test("each call keeps its own in every order, and equal requests share theirs", async () => {
    const [offered, reservations] = [new Set(), []];
    const making = (args, makes, made) => {
      const ways = (_, own, reserved) => {
        offered.add(`${args} ${own}`);
        reservations.push([...reserved].join());
        return [{ model: args, expected: 1, made }];
      };
      return step(1, ways, { args, makes });
    };
    const { overlap, state } = await sequence({ reserved: new Set(["<user#1>"]) });
    await overlap(making("x", [A], [A]), making("x", [B], []), making("y", [], [C]));
    expect([...offered]).toEqual([`x ${A},${B}`, `x ${B},${A}`, "y ", `y ${C}`]);
    expect([reservations[0], reservations.at(-1)]).toEqual([`<user#1>,${A},${B}`, `<user#1>,${A},${B},${C}`]);
    expect(state.steps.map(({ makes }) => makes)).toEqual([[A], [], [C]]);
  });

  test.each([
    [3, undefined],
    [5, { reason: "too-many-pairings" }],
  ])("each pairing of %i in one answer is tried, up to a limit", async (length, undecided) => {
    const ids = Array.from({ length }, (_, at) => `<item#${at + 1}>`);
    const making = step([...ids.keys()], [{ expected: unordered(ids), made: ids }]);
    const { overlap, state } = await sequence();
    const failure = await overlap(
      making,
      step(ids.length - 1, [{ expected: A }], { span: { began: 200, ended: 201 } }),
    );
    expect([failure, state.undecided]).toEqual([undefined, undecided]);
  });

  test("those that only a reading shows are tried in each pairing", async () => {
    const listing = observer("ids", { model: (ids) => unordered(ids), real: () => [1, 2] });
    const naming = observer("name", { each: "item", model: (_, id) => id === A, real: (id) => id === 2 });
    const making = (id) =>
      step("ok", (ids) => [{ model: [...ids, id].sort(), expected: "ok", made: [id] }], { args: id });
    const oracle = { reset: () => worldWith({}, []) };
    const { overlap, state } = await sequence({ observers: [listing, naming], oracle, observeFrom: 1 });
    expect([await overlap(making(A), making(B)), state.worlds[0].ids.toReal([A, B])]).toEqual([
      undefined,
      [2, 1],
    ]);
  });

  test("another pairing swaps only new values, within a kind, and gives none to two ids", () => {
    const [USER, OLD, UNSEEN] = ["<user#1>", "<item#8>", "<item#9>"];
    const before = worldWith({
      [OLD]: 8,
      [A]: undefined,
      [B]: undefined,
      [C]: undefined,
      [USER]: undefined,
      [UNSEEN]: undefined,
    });
    const pairingsOf = (from, after) =>
      [...otherPairings(from.ids, after.ids)].map((ids) => ids.toReal([A, B, C, USER, OLD]).join(""));
    const after = worldWith({ [OLD]: 8, [A]: 1, [B]: 2, [C]: 3, [USER]: 4, [UNSEEN]: undefined });
    expect(pairingsOf(before, after)).toEqual(["13248", "21348", "23148", "31248", "32148"]);

    const scoped = worldWith({ [A]: undefined, [B]: undefined });
    scoped.ids.add(C, "item", "elsewhere");
    const shown = { ids: scoped.ids.clone() };
    for (const [id, real] of [
      [A, 1],
      [B, 2],
      [C, 1],
    ])
      shown.ids.bind(id, { real, textual: false });
    expect([...otherPairings(scoped.ids, shown.ids)].map((ids) => ids.toReal([A, B, C]).join(""))).toEqual([
      "211",
      "211",
      "121",
    ]);
  });
});
