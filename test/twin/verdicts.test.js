// The ways in which a twin's run can end, told apart.

import { describe, expect, test } from "vitest";
import { anything, fc, httpService, pool, ref, runTwin, throws, twin } from "../../src/index.js";
import { SystemCrash } from "../../src/systems/system.js";
import { add, counterTwin, inMemory, shorthand, walletTwin } from "../support/wallet.js";

const run = (subject, options) => runTwin(subject, { seed: 1, runs: 25, ...options });
const above =
  (limit, misbehave) =>
  ({ state }, { amount }) =>
    amount > limit ? misbehave() : add(state, amount);
const raise = (error) => () => {
  throw error;
};
const count = { model: (model) => model.count, real: ({ state }) => state.count };

async function expectUnknown(subject, message, options) {
  const result = await run(subject, options);
  expect(result.verdict, result.report).toBe("unknown");
  expect(result.counterexample).toBeUndefined();
  expect(result.report).toMatch(message);
  expect(result.report).toContain("Fix: ");
  return result;
}

describe("red", () => {
  test("a throw from real is a divergence, unless the model expects it", async () => {
    const real = above(9, raise(new RangeError("too large")));
    const { counterexample } = await run(counterTwin({ real }));
    expect(counterexample).toMatchObject({
      kind: "divergence",
      differences: [{ actual: "throws RangeError: too large" }],
    });
    expect(shorthand(counterexample)).toBe("add(10)");
    const model = (state, { amount }) => (amount > 9 ? throws(RangeError) : add(state, amount));
    expect((await run(counterTwin({ real, model }))).verdict).toBe("green");
    expect((await run(counterTwin({ model }))).verdict).toBe("red");
  });

  test("a crash is shrunk, and throws() does not excuse it", async () => {
    const model = (state, { amount }) => (amount > 9 ? throws() : add(state, amount));
    const result = await run(counterTwin({ model, real: above(9, raise(new SystemCrash("It is gone."))) }));
    expect([result.verdict, result.counterexample.kind, shorthand(result.counterexample)]).toEqual([
      "red",
      "crash",
      "add(10)",
    ]);
    expect(result.report).toContain("the system crashed at step 1");
  });

  test("a crash does not shrink into a smaller failure of another kind", async () => {
    let hasCrashed = false;
    const real = (_, { amount }) => {
      hasCrashed ||= amount > 9;
      return amount > 9 ? raise(new SystemCrash("It is gone."))() : "wrong";
    };
    const when = (_, { amount }) => hasCrashed || amount > 9;
    const { counterexample } = await run(counterTwin({ when, real }));
    expect([counterexample.kind, shorthand(counterexample)]).toEqual(["crash", "add(10)"]);
  });

  test("a system that fails at random is red from every seed, and never blamed on its reset", async () => {
    for (let seed = 1; seed <= 20; seed++) {
      const dice = fc.sample(fc.noBias(fc.nat(39)), { seed, numRuns: 5000 });
      const real = ({ state }, { amount }) => add(state, amount) + (dice.pop() === 0 ? 1 : 0);
      expect((await run(counterTwin({ real }), { seed })).verdict).toBe("red");
    }
  });

  test("a divergence stays red if the system cannot be started a second time", async () => {
    const base = inMemory(() => ({ count: 0 }));
    let starts = 0;
    const system = {
      ...base,
      start: () => (++starts > 1 ? raise(new Error("port in use"))() : base.start()),
    };
    expect((await run(counterTwin({ system, real: () => -1 }))).verdict).toBe("red");
  });

  test("a system that its stop ruins does not replace the counterexample with that", async () => {
    const shared = { state: { count: 0 }, isOpen: true };
    const system = {
      start: () => shared,
      reset: () => Object.assign(shared.state, { count: 0 }),
      stop: () => Object.assign(shared, { isOpen: false }),
    };
    const real = ({ state, isOpen }, { amount }) =>
      isOpen ? Math.min(add(state, amount), 50) : raise(new Error("closed"))();
    const { counterexample } = await run(counterTwin({ system, real }));
    expect(counterexample).toMatchObject({ differences: [{ expected: "51", actual: "50" }], flaky: false });
  });

  test("a hang is shrunk", async () => {
    const result = await run(
      counterTwin({ real: above(1, () => new Promise(() => {})), stepTimeoutMs: 300 }),
    );
    expect([result.verdict, result.counterexample.kind, shorthand(result.counterexample)]).toEqual([
      "red",
      "hang",
      "add(2)",
    ]);
    expect(result.report).toContain("the system hung at step 1");
  });

  test("a system that cannot be reset after its failure is started anew, so that shrinking goes on", async () => {
    const system = {
      start: () => ({ state: { count: 0 } }),
      reset(handle) {
        if (handle.isDead) throw new Error("connection refused");
        handle.state.count = 0;
      },
    };
    const real = (handle, { amount }) => {
      handle.isDead ||= amount > 9;
      return handle.isDead ? raise(new Error("connection lost"))() : add(handle.state, amount);
    };
    expect(shorthand((await run(counterTwin({ system, real }))).counterexample)).toBe("add(10)");
  });

  test("a failure that does not repeat stays red, and is called flaky", async () => {
    let calls = 0;
    const result = await run(
      counterTwin({ real: ({ state }, { amount }) => add(state, amount) + (++calls === 80 ? 1 : 0) }),
    );
    expect(result).toMatchObject({ verdict: "red", counterexample: { flaky: true } });
    expect(result.report).toContain("Flaky");
  });

  test("it says so if the failure vanishes when the observers run only at the end", async () => {
    const cached = ({ state }) => {
      state.cached ??= state.count;
      return state.cached;
    };
    const result = await run(counterTwin().observe("count", { ...count, real: cached }));
    expect(result.counterexample.observersMatter).toBe(true);
    expect(result.report).toContain("vanishes when the observers run only at the end");
    expect((await run(walletTwin("cache"))).report).not.toContain("vanishes");
  });

  test("a fault that also spoils the reset is still red", async () => {
    const system = {
      start: () => ({ state: { count: 0 } }),
      reset: ({ state }) => Object.assign(state, { count: 0 }),
    };
    const real = ({ state }, { amount }) => {
      state.isSpoilt ||= state.count > 3000;
      return state.isSpoilt ? -1 : add(state, amount);
    };
    const result = await run(counterTwin({ system, real }), { seed: 3, runs: 200 });
    expect(result.runs).toBeGreaterThan(1);
    expect(result.verdict, result.report).toBe("red");
  });
});

describe("unknown", () => {
  test("[spot: LM-TWIN-MODEL] a model that throws, with its place and the steps that led there", async () => {
    const model = (state, { amount }) => (state.count > 50 ? state.missing.field : add(state, amount));
    const { report } = await expectUnknown(
      counterTwin({ model }),
      /verdicts\.test\.js:\d+: The model of "add" threw/,
    );
    expect(report).toContain("1. add(");
  });

  test.each([
    [
      "an observer's model throws",
      counterTwin().observe("o", { ...count, model: raise(new Error("no")) }),
      /observer "o" threw: no/,
    ],
    [
      "the initial model throws",
      twin("t", { model: raise(new Error("no")), system: inMemory() }).operation("o", count),
      /initial model threw/,
    ],
    [
      "the model is not plain data",
      twin("t", { model: () => ({ f() {} }), system: inMemory() }).operation("o", count),
      /cannot be copied/,
    ],
    ["the model is async", counterTwin({ model: async () => 1 }), /returned a promise/],
    ["when throws", counterTwin({ when: raise(new Error("no")) }), /"when" of "add" threw/],
    ["args throws", counterTwin({ args: raise(new Error("no")) }), /"args" of "add" threw/],
    ["args gives plain values", counterTwin({ args: () => ({ amount: 1 }) }), /fc\.constant/],
    [
      "a pool is made for each step",
      counterTwin({ args: () => ({ amount: pool(fc.nat()) }) }),
      /nothing to repeat/,
    ],
    [
      "an invariant throws",
      counterTwin().invariant("i", { holds: raise(new Error("no")) }),
      /invariant "i" threw/,
    ],
    ["an invariant returns nothing", counterTwin().invariant("i", { holds: () => {} }), /returned nothing/],
    [
      "an invariant is async",
      counterTwin().invariant("i", { holds: async () => false }),
      /returned a promise/,
    ],
    [
      "an invariant misspells an observer",
      counterTwin()
        .observe("count", count)
        .invariant("i", { holds: ({ before, after }) => before.cont === after.cont }),
      /Did you mean "count"/,
    ],
    ["choose has no candidates", counterTwin({ model: (_, __, { choose }) => choose([]) }), /no candidates/],
    ["retire gets no id", counterTwin({ model: (_, __, { retire }) => retire("x") }), /did not make/],
    ["there is no operation", twin("t", { model: () => ({}), system: inMemory() }), /has no operations/],
    ["no operation ever applies", counterTwin({ when: () => false }), /"add" was never reached/],
    [
      "one operation is never reached",
      counterTwin().operation("never", { ...count, when: () => false }),
      /"never" was never reached/,
    ],
    [
      "an observer is never reached",
      counterTwin().observe("o", { ...count, each: "thing" }),
      /observer "o" was never reached/,
    ],
    ["nothing is returned", counterTwin({ model: () => {}, real: () => {} }), /compared nothing/],
    ["anything is accepted", counterTwin({ model: anything }), /compared nothing/],
    [
      "the system does not start",
      counterTwin({ system: { start: raise(new Error("no port")), reset() {} } }),
      /start failed: no port/,
    ],
    [
      "the reset throws",
      counterTwin({ system: { start() {}, reset: raise(new Error("stuck")) } }),
      /reset failed: stuck/,
    ],
    [
      "the stop throws",
      counterTwin({ system: { ...inMemory(() => ({ count: 0 })), stop: raise(new Error("stuck")) } }),
      /stop failed/,
    ],
  ])("%s", (_, subject, message) => expectUnknown(subject, message));

  test("a ref of a kind that nothing makes, with the kind that is close", () => {
    const typo = walletTwin().operation("close", {
      args: { id: ref("acount", { unknown: "x" }) },
      model: () => 1,
      real: () => 1,
    });
    return expectUnknown(
      typo,
      /"close" takes ref\("acount"\), which no operation makes.\s+Fix: Did you mean "account"\?/,
      { runs: 10 },
    );
  });

  test("an id that is used before it is bound", async () => {
    const silent = counterTwin({ model: (_, __, { fresh }) => fresh("thing") && "made", real: () => "made" });
    await expectUnknown(
      silent.operation("use", { args: { id: ref("thing") }, model: () => 1, real: () => 1 }),
      /"use" uses <thing#\d> before it is bound/,
    );
    await expectUnknown(
      silent.observe("o", { each: "thing", model: () => 1, real: () => 1 }),
      /"o" uses <thing#1> before it is bound/,
    );
  });

  test("an unknown value that the system gives out as an id", () => {
    const clashing = walletTwin().operation("exists", {
      args: { id: ref("account", { unknown: 2 }) },
      model: (ledgers, { id }) => ledgers.has(id),
      real: ({ state }, { id }) => state.ledgers.has(id),
    });
    return expectUnknown(clashing, /chose 2 as an id, which is the unknown value/, { runs: 200 });
  });

  describe("[spot: LM-TWIN-RESET] a reset that leaks state", () => {
    const keeping = (state) => ({ start: () => ({ state: state() }), reset() {} });

    test("which an observer sees", () =>
      expectUnknown(
        counterTwin({ system: keeping(() => ({ count: 0 })) }).observe("count", count),
        /state after a reset is not the initial model's/,
      ));

    test("which no observer sees", () =>
      expectUnknown(counterTwin({ system: keeping(() => ({ count: 0 })) }), /The reset leaks state/));

    test("which even a new start does not clear", () => {
      const shared = { count: 0 };
      return expectUnknown(counterTwin({ system: keeping(() => shared) }), /The reset leaks state/);
    });

    test("which earlier sequences do not notice when they run again, from every seed", async () => {
      const stack = (pop) =>
        twin("stack", { model: () => [], system: keeping(() => []) })
          .operation("push", {
            args: { n: fc.nat(99) },
            model: (items, { n }) => items.push(n) > 0,
            real: ({ state }, { n }) => state.push(n) > 0,
          })
          .operation("pop", { model: (items) => items.pop(), real: ({ state }) => pop(state) });
      for (let seed = 1; seed <= 20; seed++)
        await expectUnknown(
          stack((items) => items.pop()),
          /The reset leaks state/,
          { seed },
        );
    });

    test("which only the next sequence feels", () => {
      const system = {
        start: () => ({}),
        reset: (handle) => Object.assign(handle, { leftover: handle.first, first: undefined }),
      };
      const real = (handle, { amount }) => {
        handle.first ??= amount;
        return handle.leftover === 7 && handle.first !== 7 ? "stale" : "fine";
      };
      return expectUnknown(
        counterTwin({ system, real, args: { amount: fc.integer({ min: 5, max: 24 }) }, model: () => "fine" }),
        /The reset leaks state/,
        { seed: 2 },
      );
    });
  });
});

describe("a wrong call is refused at once", () => {
  const system = inMemory();
  const base = () => twin("t", { model: () => ({}), system });

  test.each([
    [() => twin("", { model: () => ({}), system }), /name of a twin/],
    [() => twin("t", { model: {}, system }), /"model" of twin\("t"\) is not valid/],
    [() => twin("t", { model: () => ({}), system: { start() {} } }), /start and reset/],
    [() => base().operation("o", { model: () => 1 }), /"real" of .operation\("o"\) is missing/],
    [() => base().operation("o", { ...count, cover: ["A"] }), /no option "cover".*Did you mean "covers"/s],
    [() => base().operation("o", { ...count, covers: "A" }), /array of criterion ids/],
    [() => base().operation("o", { ...count, args: { n: 1 } }), /fast-check arbitraries/],
    [() => base().operation("o", count).operation("o", count), /twice/],
    [() => base().observe("o", { real: () => 1, covers: ["A"] }), /compares nothing/],
    [() => base().observe("o", { ...count, eventually: { timeout: 5 } }), /timeoutMs/],
    [() => base().invariant("i", {}), /"holds"/],
    [() => ref("a", { unkown: "x" }), /Did you mean "unknown"/],
    [() => httpService("node ."), /httpService\(\) needs an object of options.*Pass \{ command, /s],
    [() => httpService({ comand: "node ." }), /no option "comand".*Did you mean "command"/s],
    [() => httpService({ command: "node .", env: { PORT: 1 } }), /"env" of .*Give an object of strings/s],
    [() => httpService({ command: "node .", startTimeoutMs: 2 ** 31 }), /Give a whole number from 1 to/],
    [() => pool([1]), /fast-check arbitrary/],
    [() => fc.sample(ref("a")), /outside a twin/],
  ])("%s", (call, message) => {
    expect(call).toThrow(message);
  });

  test("but not the whole environment as env", () => {
    expect(httpService({ command: "node .", env: process.env })).toHaveProperty("start");
  });

  test.each([{ runs: 0 }, { steps: 1.5 }, { seed: "1" }, { sed: 1 }])("runTwin with %j", async (options) => {
    await expect(runTwin(counterTwin(), options)).rejects.toThrow("Fix: ");
  });
});
