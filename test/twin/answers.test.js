// Answers that a model cannot spell out: patterns, ids that repeat, echoed inputs, and ids that look like plain text.

import { describe, expect, test } from "vitest";
import { anything, fc, matching, oneOf, ref, runTwin, throws, twin, unordered } from "../../src/index.js";
import { counterTwin, inMemory } from "../support/wallet.js";

const run = (subject, options) => runTwin(subject, { seed: 1, steps: 60, ...options });

describe("a pattern", () => {
  const answering = (expected, real = () => ["a1"]) =>
    run(counterTwin({ model: () => expected, real }), { steps: 3 });
  const HINT = "a RegExp is compared as a value; to test a string, write matching(/a\\d/)";

  test("in matching() is checked, and is no unchecked field", async () => {
    const [right, wrong] = [await answering([matching(/a\d/)]), await answering([matching(/b/)])];
    expect([right.verdict, right.reach.uncheckedFields.answers, wrong.verdict]).toEqual(["green", {}, "red"]);
    expect(wrong.report).not.toContain("compared as a value");
  });

  test.each([
    ["alone", [/a\d/], HINT],
    ["among alternatives", [oneOf("b", /a\d/)], HINT],
    ["in any order", unordered([/a\d/]), HINT],
    ["as a function", [(text) => text === "a1"], "put it in matching()"],
  ])("that stands bare, %s, gets a hint", async (_, expected, hint) => {
    expect((await answering(expected)).report).toContain(hint);
  });

  test("gets a hint as the field of an error, and none as its message", async () => {
    const real = () => Promise.reject(new Error("b1"));
    expect((await answering(throws({ message: /a\d/ }), real)).report).toContain(HINT);
    expect((await answering(throws(/a\d/), real)).report).not.toContain(HINT);
  });
});

describe("ids that may repeat", () => {
  /** A user's token changes with every `period`th login. */
  const sessions = (period, prefix = "t", tokenOf = (user, second) => `${prefix}-${user}-${second}`) =>
    inMemory(() => ({
      logins: 0,
      open: new Map(),
      login(user) {
        const token = tokenOf(user, Math.floor(this.logins++ / period));
        this.open.set(token, user);
        return { token };
      },
    }));
  const [user, token] = [fc.constantFrom("ann", "bob"), ref("token")];
  const login = { args: { user }, real: ({ state }, { user }) => state.login(user) };
  const logout = { args: { token }, real: ({ state }, { token }) => state.open.delete(token) };
  const me = { args: { token }, real: ({ state }, { token }) => state.open.get(token) };
  const modelled = (system, mayRepeat) =>
    twin("sessions", { model: () => new Map(), system })
      .operation("login", {
        ...login,
        model(model, { user }, { fresh }) {
          const token = fresh("token", { mayRepeat: mayRepeat(user) });
          model.set(token, user);
          return { token };
        },
      })
      .operation("logout", { ...logout, model: (model, { token }) => model.delete(token) })
      .operation("me", { ...me, model: (model, { token }) => model.get(token) });
  const live = (oracle, system, mayRepeat) =>
    twin("sessions", { oracle, system })
      .operation("login", { ...login, makes: { token: (answer) => answer.token }, mayRepeat })
      .operation("logout", logout)
      .operation("me", me);

  test("are red by default, with the option to give", async () => {
    const { verdict, report } = await run(modelled(sessions(3), () => undefined));
    expect([verdict, report]).toEqual(["red", expect.stringContaining("fresh(kind, { mayRepeat: true })")]);
  });

  test("are green, though a logout ends both logins", async () => {
    const { verdict, report } = await run(
      modelled(sessions(3), () => true),
      { steps: 200 },
    );
    expect(verdict, report).toBe("green");
  });

  test("repeat only within their group", async () => {
    const shared = sessions(3, "t", (_, second) => `t-${second}`);
    expect((await run(modelled(sessions(3), (user) => user))).verdict).toBe("green");
    expect((await run(modelled(shared, (user) => user))).counterexample.steps).toHaveLength(2);
  });

  test.each([
    [2, 3],
    [3, 1],
    [1, 3],
  ])("in a live twin, need not repeat together: every %i against every %i", async (old, now) => {
    const [oracle, system] = [sessions(old, "old"), sessions(now, "new")];
    expect((await run(live(oracle, system))).verdict).toBe("red");
    for (const subject of [
      live(oracle, system, ["token"]),
      modelled(system, () => true).against({ oracle }),
    ]) {
      const { verdict, report } = await run(subject, { steps: 120 });
      expect(verdict, report).toBe("green");
    }
  });

  test("must be of a kind that the operation makes", () => {
    expect(() => live(sessions(1), sessions(1), ["tokn"])).toThrow(
      'names "tokn", which is not in its "makes"',
    );
  });
});

test("inputs that come back make no outcomes, and the model's own words do", async () => {
  const ROLES = ["admin", "editor", "guest"];
  const create = (model, { title, role, isPublic }) => {
    if (title === "" || !ROLES.includes(role)) return { status: 400, body: { error: "no title" } };
    model.last = title;
    return { status: 201, body: { name: title, role, isPublic } };
  };
  const title = fc.oneof(fc.constantFrom("", "no title", "admin"), fc.string());
  const subject = twin("posts", { model: () => ({ last: "" }), system: inMemory(() => ({ last: "" })) })
    .operation("create", {
      args: { title, role: fc.constantFrom(...ROLES), isPublic: fc.boolean() },
      model: create,
      real: ({ state }, args) => create(state, args),
    })
    .operation("last", { model: ({ last }) => last, real: ({ state }) => state.last })
    .operation("fail", {
      args: { code: fc.nat() },
      model: (_, { code }) => throws(new RegExp(`^${code}$`)),
      real: (_, { code }) => Promise.reject(new Error(code)),
    });
  const { reach, operations } = await run(subject, { steps: 300 });
  const names = Object.values(reach.outcomes).map((rows) => rows.map(({ outcome }) => outcome).sort());
  expect(names).toEqual([["201", '400 error: "no title"'], ["a string"], ["throws"]]);
  expect(reach.outcomes.create[0].steps + reach.outcomes.create[1].steps).toBe(operations.create);
});

test.each([
  ["post-1", 'title: "post-1"', '<post#1> is "post-1".'],
  [undefined, "slug: <post#1>", "Investigate"],
])("an id that equals the title %s is printed as text", async (sent, answer, remark) => {
  const subject = twin("posts", { model: () => ({}), system: inMemory(() => ({})) }).operation("create", {
    args: { title: fc.constant(sent) },
    model: (_, __, { fresh }) => ({ slug: fresh("post"), title: anything(), by: "ann" }),
    real: (_, { title }) => ({ slug: "post-1", title, by: title ?? "bob" }),
  });
  const { report, counterexample, transcript } = await run(subject);
  expect(counterexample.differences[0].actual).toBe(JSON.stringify(sent ?? "bob"));
  expect([transcript.steps[0].system, report]).toEqual([
    expect.stringContaining(answer),
    expect.stringContaining(remark),
  ]);
});
