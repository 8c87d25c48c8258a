// Instances in answers: in the twin's own process, in a module's, and in a live twin.

import { describe, expect, test } from "vitest";
import { match } from "../../src/core/compare/match.js";
import { snapshot } from "../../src/core/values/copy.js";
import { showPath } from "../../src/core/values/show.js";
import { fc, moduleSystem, partial, runTwin, throws, twin } from "../../src/index.js";
import { project } from "../support/project.js";
import { started } from "../support/systems.js";
import { inMemory } from "../support/wallet.js";

const CLASSES = `
  class Money { #cents; currency = "EUR"; constructor(cents) { this.#cents = cents; } get cents() { return this.#cents; } }
  class Vault { #code; id = 1; constructor(code) { this.#code = code; } }
  class Refusal extends Error { get status() { return 409; } }
  class Result { ok = false; get value() { throw new Error("none"); } }`;
const { Money, Vault, Refusal } = new Function(`${CLASSES}; return { Money, Vault, Refusal };`)();
const plus = Object.assign;
const badSize = await Promise.resolve("large")
  .then(Buffer.alloc)
  .catch((error) => error);
const run = (subject, options) => runTwin(subject, { seed: 1, runs: 2, shrinkTimeMs: 1, ...options });

describe("in the twin's process", () => {
  const answering = (model, real) =>
    twin("get", { model: () => ({}), system: inMemory() }).operation("get", {
      args: fc.integer({ min: 1 }),
      model: (_model, n) => model(n),
      real: (_handle, n) => real(n),
    });

  test.each([
    ["green", "the same getters", (n) => new Money(n), (n) => new Money(n)],
    ["green", "the same DOMException", () => new DOMException("a"), () => new DOMException("a")],
    ["red", "another DOMException", () => new DOMException("a"), () => new DOMException("b")],
    [
      "green",
      "an error of Node's",
      () => plus(new TypeError(badSize.message), { code: badSize.code }),
      () => badSize,
    ],
    ["red", "a getter that differs", (n) => new Money(n), () => new Money(-1)],
    ["red", "a leak on an array", (n) => [n], (n) => plus([n], { password: "x" })],
    ["unknown", "private state", (n) => new Vault(n), () => new Vault(-1)],
    ["green", "private state that is waived", () => partial({ id: 1 }), (n) => new Vault(n)],
    [
      "green",
      "a client's answer with a getter",
      () => ({ status: 200 }),
      () =>
        new (class {
          status = 200;
          headers = {};
          body = "";
          get ok() {
            return true;
          }
        })(),
    ],
  ])("a twin is %s with %s", async (verdict, _, model, real) => {
    const result = await run(answering(model, real));
    expect(result.verdict, result.report).toBe(verdict);
  });

  test("the model may keep an instance with private state, unless that changes", async () => {
    const Tally = new Function("return class { #n = 0; id = 1; up() { return ++this.#n; } }")();
    const keeping = (model) =>
      twin("kept", { model: () => ({}), system: inMemory(() => ({ n: 0 })) }).operation("up", {
        model,
        real: ({ state }) => ++state.n,
      });
    const replaced = keeping(
      (model) => Object.assign(model, { sum: new Money((model.sum?.cents ?? 0) + 1) }).sum.cents,
    );
    expect((await run(replaced)).verdict).toBe("green");
    const changed = keeping((model) =>
      Object.assign(model, { tally: model.tally ?? new Tally() }).tally.up(),
    );
    expect(await run(changed)).toMatchObject({
      verdict: "unknown",
      problems: [{ message: expect.stringContaining("cannot be copied") }],
    });
  });

  test("what cannot be seen is named, with the fix", async () => {
    const { problems } = await run(
      answering(
        () => [{ id: 1 }],
        (n) => [new Vault(n)],
      ),
    );
    expect(problems).toMatchObject([
      {
        message: expect.stringContaining("at [0]: nothing shows #code of [Vault]"),
        fix: expect.stringContaining("getter"),
      },
    ]);
  });

  test("the litmus test alters a getter's value", async () => {
    const result = await run(
      answering(
        (cents) => ({ currency: "EUR", cents }),
        (n) => new Money(n),
      ),
      { litmus: true },
    );
    expect(result.verdict, result.report).toBe("green");
    expect(result.litmus).toContainEqual(
      expect.objectContaining({ field: expect.stringContaining("cents"), fate: "caught" }),
    );
  });
});

test("from a module's process, the same is seen", async () => {
  const root = project({ "lib.ts": `${CLASSES}\nexport const make = (code: string) => eval(code);` }).root;
  const { handle: lib } = await started(moduleSystem({ path: "lib.ts" }), root);
  const differences = async (expected, code) =>
    match(expected, snapshot(await lib.make(code))).differences.map(
      ({ path, unseen }) => unseen ?? showPath(path),
    );
  for (const [expected, code, found] of [
    [{ currency: "EUR", cents: 1 }, "new Money(1)", []],
    [[new Money(1)], "[new Money(2)]", ["[0].cents"]],
    [{ id: 1 }, "new Vault(1)", ["#code of [Vault]"]],
    [{ ok: false, value: throws("none") }, "new Result()", []],
    [new Refusal("no"), 'new Refusal("no")', []],
    [
      plus(new Error("no"), { name: "Full" }),
      'Object.assign(new Error(), { name: "Full", message: "no" })',
      [],
    ],
    [new Error("no"), 'Object.assign(new Error("no"), { name: "Full" })', [""]],
    [new Error("no"), 'Object.assign(new Error("no"), { at: new Money(1) })', [".at"]],
    [[1], 'Object.assign([1], { sort: "asc", push: 1 })', [".sort", ".push"]],
    [new Map([[1, 2]]), "Object.assign(new Map([[1, 2]]), { set: 1 })", [".set"]],
    [new Date(0), "Object.assign(new Date(0), { zone: 1 })", [".zone"]],
    [Buffer.from("a"), 'Object.assign(Buffer.from("a"), { key: 1 })', [".key"]],
    [{ [Symbol.for("a")]: 1 }, '({ [Symbol.for("a")]: 2 })', ["[Symbol(a)]"]],
    [{}, '({ [Symbol.for("lackmus.httpAnswer")]: true })', ['["Symbol(lackmus.httpAnswer)"]']],
  ])
    expect(await differences(expected, code), code).toEqual(found);
  await expect(lib.make('(() => { throw new DOMException("no", "AbortError"); })()')).rejects.toMatchObject({
    name: "AbortError",
    code: 20,
  });
});

describe("a live twin", () => {
  const throwing = (error) => () => Promise.reject(error);
  const giving = (value) => () => value;

  test.each([
    ["green", "an instance and its data", giving(new Money(1)), giving({ currency: "EUR", cents: 1 })],
    ["red", "a getter", giving(new Money(1)), giving(new Money(2))],
    ["red", "a field of an array", giving([1]), giving(plus([1], { password: "x" }))],
    ["red", "a field of a date", giving(new Date(0)), giving(plus(new Date(0), { zone: 1 }))],
    ["red", "a field under a symbol", giving({}), giving({ [Symbol("a")]: 1 })],
    ["red", "a getter of an error", throwing(new Refusal("no")), throwing(new Error("no"))],
    ["green", "the cause of a throw", throwing(new Error("no", { cause: 1 })), throwing(new Error("no"))],
    ["unknown", "private state", giving(new Vault(1)), giving(new Vault(2))],
  ])("is %s on %s", async (verdict, _, old, now) => {
    const systemWith = (get) => ({ start: () => ({ get }), reset() {} });
    const subject = twin("live", { oracle: systemWith(old), system: systemWith(now) }).operation("get", {
      args: fc.boolean(),
      real: ({ get }, isAsked) => (isAsked ? get() : "nothing"),
    });
    const result = await run(subject);
    expect(result.verdict, result.report).toBe(verdict);
  });
});
