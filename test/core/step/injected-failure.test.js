import { describe, expect, test } from "vitest";
import { anything } from "../../../src/core/compare/matchers.js";
import { cutBeforeCrash, isError, isServerError } from "../../../src/core/step/injected-failure.js";
import { NO_ANSWER } from "../../../src/core/step/sequence-state.js";
import { mistake } from "../../../src/support/errors.js";
import {
  A,
  inTurn,
  invariant,
  observer,
  scriptedOracle,
  sequence,
  step,
  throwing,
  worldWith,
} from "./scripted.js";

const MET = { metFailure: true, status: 500, wasRetried: false, wasRestarted: false };
const adding = (model) => [{ model: model + 1, expected: model === 0 ? "first" : "repeat" }];
const { predict } = scriptedOracle();

/** The system reads `after` once a step has been sent. A restart adds 100 to the model. */
async function afterFailure(after, delivery, answer, { ways = adding, oracle, ...options } = {}) {
  let reading = 0;
  const run = await sequence({
    observers: [observer("count", { model: (model) => model, real: () => reading })],
    oracle: {
      deliveryOf: () => ({ ...MET, ...delivery }),
      predict: (given, from, reserved) =>
        predict(
          given.operation === "restart" ? { ways: (model) => [{ model: model + 100 }] } : given,
          from,
          reserved,
        ),
      ...oracle,
    },
    ...options,
  });
  reading = after;
  return { ...run, failure: await run.take(step(answer, ways)) };
}

test.each([
  [undefined, false, false],
  [{}, false, false],
  [{ status: 399 }, false, false],
  [{ status: 400 }, true, false],
  [{ status: 500 }, true, true],
  [{ status: "no answer" }, true, true],
])("%j is an error: %s; a server error: %s", (delivery, ...expected) => {
  expect([isError(delivery), isServerError(delivery)]).toEqual(expected);
});

describe("a step that met a failure", () => {
  test("may be not done after a 500, even if its model expects that answer", async () => {
    expect((await afterFailure(0, {}, "first")).failure).toBeUndefined();
  });

  test("is done if its refusal is any one of those that the model allows", async () => {
    const ways = () => ["other", "refused"].map((expected) => ({ model: 1, expected }));
    expect((await afterFailure(0, { status: 401 }, "refused", { ways })).failure.kind).toBe("divergence");
  });

  test("is shown as not done where that is nearer, and passes in a rerun, which counts nothing", async () => {
    const reading = (name, ...values) =>
      observer(name, { model: (model) => model, real: inTurn(0, ...values) });
    const { failure } = await afterFailure(0, {}, "500", {
      observers: [reading("a"), reading("b"), reading("c", 1)],
    });
    expect(failure.afterFailure.nearest).toBe("not done");
    expect((await afterFailure(0, {}, "500", { coverage: undefined })).failure).toBeUndefined();
  });

  test("waits for the world before it, if it is not seen done", async () => {
    const observers = [
      observer("late", {
        model: (model) => model,
        real: inTurn(0, 7, 7, 7, 0),
        eventually: { timeoutMs: 5 },
      }),
    ];
    expect((await afterFailure(0, {}, "500", { observers })).models()).toEqual([0]);
  });

  test.each([
    ["an error, and not done", 0, {}, "500"],
    ["an error, and done", 1, {}, "500"],
    ["the model's answer, and done", 1, { status: 200 }, "first"],
    ["a refusal that the model does not expect, and not done", 0, { status: 400 }, "odd"],
    ["a kill, and not done", 100, { wasRestarted: true, status: "no answer" }, "none"],
    ["a kill, and done", 101, { wasRestarted: true }, "none"],
    ["a retry that was the first call", 1, { wasRetried: true }, "first"],
    ["a retry that was a repeat", 1, { wasRetried: true }, "repeat"],
    ["a kill, and a retry that was a repeat", 101, { wasRetried: true, wasRestarted: true }, "repeat"],
  ])("passes with %s", async (_, after, delivery, answer) => {
    const { failure, models, counted, failures, state } = await afterFailure(after, delivery, answer);
    expect([failure, models(), counted.agreed, failures.length]).toEqual([undefined, [after], [], 1]);
    expect(state.answers).toEqual([answer]);
  });

  test.each([
    ["an error, and half done", 0.5, {}, "500", "done"],
    ["the model's answer, and not done", 0, { status: 200 }, "first", undefined],
    ["the model's own refusal, and not done", 0, { status: 499 }, "first", undefined],
    ["another answer that is no error", 1, { status: 399 }, "odd", undefined],
    ["a kill that has lost nothing", 1, { wasRestarted: true }, "none", "done"],
    ["a retry that did it twice", 2, { wasRetried: true }, "repeat", undefined],
    ["a retry that did nothing", 0, { wasRetried: true }, "first", undefined],
    ["a retry that is never answered", 1, { wasRetried: true }, "500", undefined],
  ])("diverges with %s", async (_, after, delivery, answer, nearest) => {
    const { failure } = await afterFailure(after, delivery, answer);
    expect(failure).toMatchObject({
      kind: "divergence",
      afterFailure: { wasRetried: delivery.wasRetried ?? false, nearest },
    });
  });

  test("keeps both worlds where no observer tells them apart", async () => {
    expect((await afterFailure(0, {}, "500", { observers: [] })).models()).toEqual([1, 0]);
  });

  test("is held to the invariants of a state, and not to those of a step", async () => {
    const invariants = [invariant("of a step", ({ step }) => step.operation === "other")];
    expect((await afterFailure(1, {}, "500", { invariants })).failure).toBeUndefined();
    invariants.push(invariant("of a state", ({ after }) => after.count === 0));
    expect((await afterFailure(1, {}, "500", { invariants })).failure.invariants).toEqual(["of a state"]);
  });

  test("ends the sequence unjudged if the process was lost, and the twin has no restart", async () => {
    const run = await sequence({ oracle: { deliveryOf: () => ({ ...MET, wasRestarted: true }) } });
    run.state.parts.operations = run.state.parts.operations.filter(({ isRestart }) => !isRestart);
    expect([await run.take(step("none", adding)), run.state.isOver, run.failures]).toEqual([
      undefined,
      true,
      [],
    ]);
  });

  test("does not wait for a lagging observer in a world that another has ruled out", async () => {
    const counting = { model: (model) => model, real: () => 0 };
    const observers = [
      observer("count", counting),
      observer("late", { ...counting, eventually: { timeoutMs: 500 } }),
    ];
    const { failure, clock } = await afterFailure(0, {}, "500", { observers });
    expect([failure, clock.pauses]).toEqual([undefined, []]);
  });

  test("does not wait for the world before it, once it has been seen done", async () => {
    let reading = 0;
    const real = () => Math.min(reading++, 1);
    const observers = [observer("late", { model: (model) => model, real, eventually: { timeoutMs: 500 } })];
    const { models, clock } = await afterFailure(1, {}, "500", { observers });
    expect([models(), clock.pauses]).toEqual([[1], []]);
  });

  test("whose model expects nothing of the answer may be refused and not done", async () => {
    const ways = () => [{ model: 1, expected: anything() }];
    expect((await afterFailure(0, { status: 409 }, "refused", { ways })).failure).toBeUndefined();
  });

  test("that has made an id which nobody saw is spared the invariants, which would miss its readings", async () => {
    const { failure, state } = await afterFailure(1, {}, "500", {
      ways: () => [{ model: 1, made: [A] }],
      observers: [
        observer("count", { model: (model) => model, real: () => 1 }),
        observer("item", { each: "item" }),
      ],
      invariants: [invariant("all are read", ({ after }) => after.item.size === after.count)],
      oracle: { mayHoldUnboundIds: true },
    });
    expect([failure, state.steps[0].makes]).toEqual([undefined, [A]]);
  });
});

describe("a repeat may answer anything where the model", () => {
  const retried = (more) => afterFailure(1, { wasRetried: true, status: 200 }, "odd", more);
  const then = (later) => (model) => (model === 0 ? adding(model) : later());

  test.each([
    ["rules it out", { oracle: { allows: () => false } }],
    ["throws", { ways: then(throwing(mistake("It threw.", "Mend it."))) }],
    ["would make another id", { ways: then(() => [{ made: [A], expected: A }]) }],
  ])("%s", async (_, more) => {
    expect((await retried(more)).failure).toBeUndefined();
  });

  test("but never with a server error", async () => {
    const { failure } = await afterFailure(1, { wasRetried: true }, "500", {
      oracle: { allows: () => false },
    });
    expect(failure.kind).toBe("divergence");
  });

  test("but a bug of ours is not swallowed", async () => {
    await expect(retried({ ways: then(throwing(new TypeError("bug"))) })).rejects.toThrow("bug");
  });
});

describe("the second of two steps that retire one id", () => {
  test.each([
    ["the model's refusal", { status: 404 }, { status: 404 }, undefined],
    ["another refusal", { status: 404 }, { status: 410 }, undefined],
    ["anything, if the model does not refuse", { status: 399 }, { status: 200 }, undefined],
    ["no server error", { status: 404 }, { status: 500 }, "divergence"],
    ["a server error, if the model refuses so", { status: 500 }, { status: 500 }, undefined],
    ["no other server error", { status: 500, body: "gone" }, { status: 500, body: "bug" }, "divergence"],
    ["no success, if the model refuses", { status: 400 }, { status: 200 }, "divergence"],
  ])("has no effect, and answers with %s", async (_, expected, answer, kind) => {
    const { overlap, models } = await sequence({
      oracle: { reset: async () => worldWith({ [A]: "a" }), deliveryOf: () => answer },
    });
    const first = step("done", [{ model: 1, expected: "done", retired: [A] }], {
      span: { began: 0, ended: 1 },
    });
    const second = step(answer, [{ model: 2, expected }], {
      args: { id: A, other: "<other#1>" },
      span: { began: 2, ended: 3 },
      isRepeatIn: ({ ids }) => ids.isRetired(A),
    });
    expect((await overlap(first, second))?.kind).toBe(kind);
    expect(models()).toEqual([kind ? 0 : 1]);
  });

  test("is counted as a repeat, with no hit and no id, also on a system whose requests cannot be seen", async () => {
    const { overlap, counted, state } = await sequence({
      oracle: { reset: async () => worldWith({ [A]: "a" }) },
    });
    const first = step("done", [{ expected: "done", retired: [A] }], { span: { began: 0, ended: 1 } });
    const more = { args: { id: A }, span: { began: 2, ended: 3 }, isRepeatIn: ({ ids }) => ids.isRetired(A) };
    expect(await overlap(first, step("gone", [{ expected: "done" }], more))).toBeUndefined();
    expect(counted.agreed[1]).toMatchObject({
      outcome: "a repeat",
      branch: { hits: [], made: [] },
      answer: { unchecked: [], mayHoldRealIds: true },
    });
    expect(state.steps[1].makes).toEqual([]);
  });
});

test.each([
  [[200, 409], {}, undefined],
  [[200, 503], {}, undefined],
  [[200, 500], {}, "divergence"],
  [[409, 409], {}, "divergence"],
  [[200, 409], { span: { began: 200, ended: 201 } }, "divergence"],
])(
  "of two steps that should succeed, with the statuses %j and %j, one may give way: %s",
  async (statuses, more, kind) => {
    const { overlap, models, counted } = await sequence({
      oracle: { deliveryOf: ({ answer }) => ({ status: answer }) },
    });
    const ways = (model) => [{ model: model + 1, expected: 200 }];
    expect((await overlap(step(statuses[0], ways), step(statuses[1], ways, more)))?.kind).toBe(kind);
    expect([models(), counted.agreed.some(({ outcome }) => outcome === "gave way in an overlap")]).toEqual([
      [kind ? 0 : 1],
      !kind,
    ]);
  },
);

test("after an overlap, an observer may lag as long as one that is declared before it", async () => {
  const lagging = { model: (model) => model, real: inTurn(0, 0, 0, 2) };
  const observers = [
    observer("late", { ...lagging, eventually: { timeoutMs: 500 } }),
    observer("plain", { ...lagging, real: inTurn(0, 0, 0, 2) }),
  ];
  const ways = (model) => [{ model: model + 1, expected: "ok" }];
  expect(await (await sequence({ observers })).overlap(step("ok", ways), step("ok", ways))).toBeUndefined();
});

test.each([
  ["cut", false, NO_ANSWER, true],
  ["cut", false, "answered", false],
  ["cut", true, NO_ANSWER, false],
  ["error", false, NO_ANSWER, false],
])(
  "a crash after a failure of the kind %s (case %#) may be an exit on a lost connection",
  (kind, wasRestarted, next, mayBe) => {
    const [oracle, steps] = [{ deliveryOf: () => ({ wasRestarted }) }, [{}, { failure: { kind } }, {}, {}]];
    expect(cutBeforeCrash({ steps, answers: ["a", "b", NO_ANSWER, next], oracle })).toBe(
      mayBe ? steps[1] : undefined,
    );
  },
);

test("a step whose 409 the model expects in one of its ways has that way's effect", async () => {
  const { overlap, models } = await sequence({
    oracle: { deliveryOf: ({ answer }) => ({ status: answer }) },
  });
  const ways = (model) => [200, 409].map((expected) => ({ model: model + 1, expected }));
  await overlap(step(200, ways), step(409, ways));
  expect(models()).toEqual([2]);
});

test("after choose(), each world gets its time to settle, also beside one that fits at once", async () => {
  const late = observer("late", {
    model: (model) => model,
    real: inTurn(0, 1, 2),
    eventually: { timeoutMs: 50 },
  });
  const { take, models } = await sequence({ observers: [late] });
  await take(
    step(
      "ok",
      [1, 2].map((model) => ({ model, expected: "ok" })),
    ),
  );
  expect(models()).toEqual([1, 2]);
});

test("a lone world waits for a lagging observer even where another differs, so that the report names only what is wrong", async () => {
  const counting = (name, real, more) => observer(name, { model: (model) => model, real, ...more });
  const observers = [
    counting("wrong", () => 0),
    counting("late", inTurn(0, 0, 1), { eventually: { timeoutMs: 50 } }),
  ];
  const { mismatches } = await (await sequence({ observers })).take(step("first", adding));
  expect(mismatches.map(({ where }) => where)).toEqual(["wrong"]);
});
