// Steps that overlap: some order of them must explain every answer, and the state after them.

import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { anything, fc, pool, ref, runTwin, twin, unordered } from "../../src/index.js";
import { SystemCrash } from "../../src/systems/system.js";
import { describeSteps } from "../../src/twin/describe.js";
import { retrySerially } from "../../src/twin/overlap/retry-serially.js";
import { diagnose } from "../../src/twin/shrink/diagnose.js";
import { replay, step, together, withDriver } from "../support/replay.js";
import { add, counterTwin, inMemory, shorthand, walletTwin } from "../support/wallet.js";

const run = (subject, options) => runTwin(subject, { seed: 1, concurrency: 2, ...options });
const never = () => new Promise(() => {});
const count = { model: (model) => model.count, real: ({ state }) => state.count };
const plus = (amount) => step("add", { amount });

const retried = (subject, steps) =>
  withDriver(subject, async ({ play, definition, driver }) =>
    retrySerially({ definition, driver }, await play(steps)),
  );

async function turns(number) {
  for (let turn = 0; turn < number; turn++) await nextTurn();
}

/** Makes a call take effect at once, at a seeded moment between its start and its answer. */
function jittering() {
  const delays = fc.sample(fc.nat(3), { seed: 1, numRuns: 997, unbiased: true });
  const load = { now: 0, most: 0 };
  let drawn = 0;
  const atomic =
    (effect) =>
    async ({ state }, args) => {
      load.most = Math.max(load.most, ++load.now);
      await turns(delays[drawn++ % delays.length]);
      const answer = structuredClone(effect(state, args));
      await turns(delays[drawn++ % delays.length]);
      load.now--;
      return answer;
    };
  return { atomic, load };
}

/** Reads, waits and writes, so that of two overlapping calls one is lost. */
async function racyAdd({ state }, { amount }) {
  const before = state.count;
  await nextTurn();
  state.count = before + amount;
  return state.count;
}

const silently =
  (act) =>
  async (...args) =>
    void (await act(...args));
const silentModel = (model, { amount }) => void add(model, amount);

/** A twin of one value, whose writes all answer alike, so that their order stays open. */
function registerTwin({ stepTimeoutMs, ...write } = {}) {
  const set = (state, { value }) => void Object.assign(state, { value });
  return twin("register", {
    model: () => ({ value: 0 }),
    system: inMemory(() => ({ value: 0 })),
    stepTimeoutMs,
  })
    .operation("write", {
      args: { value: fc.nat(9) },
      model: set,
      real: ({ state }, args) => set(state, args),
      ...write,
    })
    .operation("read", { model: ({ value }) => value, real: ({ state }) => state.value });
}
const write = (value) => step("write", { value });

/** Takes effect after the calls that overlap it, and yet is the first to answer. */
function lastButFirst(effect) {
  return async ({ state }, args) => {
    const isFirst = !state.isBusy;
    state.isBusy = true;
    if (isFirst) await turns(1);
    const answer = effect(state, args);
    if (!isFirst) await turns(3);
    state.isBusy = false;
    return answer;
  };
}

describe("a correct system is green", () => {
  /** Projects are made under idempotency keys; their tasks are numbered within them, and numbers are used again. */
  function trackerTwin(atomic) {
    const [project, task] = [ref("project", { unknown: -1 }), ref("task")];
    const lowestFree = (taken) => [...Array(taken.size + 1).keys()].find((number) => !taken.has(number));
    const empty = () => ({ keys: new Map(), projects: new Map(), owners: new Map() });
    return twin("tracker", { model: empty, system: inMemory(empty) })
      .operation("create", {
        args: { key: pool(fc.uuid()) },
        model: ({ keys, projects }, { key }, { fresh }) => {
          if (!keys.has(key)) projects.set(keys.set(key, fresh("project")).get(key), new Map());
          return keys.get(key);
        },
        real: atomic(({ keys, projects }, { key }) => {
          if (!keys.has(key)) projects.set(keys.set(key, 100 + keys.size).get(key), new Map());
          return keys.get(key);
        }),
      })
      .operation("file", {
        args: { project },
        model: ({ projects, owners }, { project }, { fresh }) => {
          if (!projects.has(project)) return "no project";
          const id = fresh("task", { scope: project });
          projects.get(project).set(id, "open");
          owners.set(id, project);
          return id;
        },
        real: atomic(({ projects }, { project }) => {
          if (!projects.has(project)) return "no project";
          const id = lowestFree(projects.get(project));
          projects.get(project).set(id, "open");
          return id;
        }),
      })
      .operation("claim", {
        args: { project },
        model: ({ projects }, { project }, { choose }) => {
          const open = [...(projects.get(project) ?? [])].filter(([, status]) => status === "open");
          if (open.length === 0) return null;
          const [id] = choose(open);
          projects.get(project).set(id, "claimed");
          return id;
        },
        real: atomic(({ projects }, { project }) => {
          const open = [...(projects.get(project) ?? [])].findLast(([, status]) => status === "open");
          if (open) projects.get(project).set(open[0], "claimed");
          return open?.[0] ?? null;
        }),
      })
      .operation("remove", {
        args: { task },
        model: ({ projects, owners }, { task }, { retire }) => {
          retire(task);
          return projects.get(owners.get(task)).delete(task);
        },
        real: (handle, { task }, { owners }) =>
          atomic(({ projects }) => projects.get(owners.get(task)).delete(task))(handle),
      })
      .observe("tasks", {
        each: "project",
        model: ({ projects }, id) => unordered([...projects.get(id)]),
        real: ({ state }, id) => [...state.projects.get(id)].reverse(),
      })
      .invariant("no project vanishes", {
        holds: ({ before, after }) => [...before.tasks.keys()].every((id) => after.tasks.has(id)),
      });
  }

  test.each([2, 16])("with ids, keys, scopes, choose and retire, at concurrency %i", async (concurrency) => {
    const { atomic, load } = jittering();
    const result = await run(trackerTwin(atomic), { concurrency, steps: 150 });
    expect(result.verdict, result.report).toBe("green");
    expect(load.most).toBeGreaterThan(1);
    expect(load.most).toBeLessThanOrEqual(concurrency);
  });

  test("with a reading that lags", async () => {
    const { atomic } = jittering();
    const real = atomic((state, { value }) => {
      state.value = value;
      void turns(8).then(() => Object.assign(state, { copy: state.value }));
    });
    const subject = registerTwin({ real }).observe("copy", {
      eventually: { timeoutMs: 60_000 },
      model: ({ value }) => value,
      real: ({ state }) => state.copy ?? 0,
    });
    const result = await run(subject, { concurrency: 4, steps: 150 });
    expect(result.verdict, result.report).toBe("green");
  });

  test("where a lagging reading happens to fit the wrong order", async () => {
    const real = lastButFirst((state, { value }) => void Object.assign(state, { value }));
    const lagging = {
      eventually: { timeoutMs: 1000 },
      model: ({ value }) => value,
      real: ({ state }) => 2 * Math.sign(state.value),
    };
    const subject = registerTwin({ real }).observe("copy", lagging);
    expect((await replay(subject, together(write(1), write(2)), step("read"))).ending).toBe("passed");
  });

  test("where the order stays open until a later step", async () => {
    const real = lastButFirst((state, { value }) => void Object.assign(state, { value }));
    const trace = await replay(registerTwin({ real }), together(write(1), write(2)), step("read"));
    expect([trace.ending, trace.answers[2]]).toEqual(["passed", 1]);
  });

  test("where more orders fit than are looked for", async () => {
    const keepFirst = (state, { value }) => void Object.assign(state, { value: state.value || value });
    const subject = registerTwin({ model: keepFirst, real: lastButFirst(keepFirst) });
    const writes = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map(write);
    expect((await replay(subject, together(...writes), step("read"))).ending).toBe("passed");
  });

  /** The first to ask makes the lease, and the others are told its id. */
  function leaseTwin() {
    const acquire = (state, { owner }, { fresh } = { fresh: () => 7 }) => {
      state.lease ??= { id: fresh("lease"), owner };
      return state.lease.id;
    };
    const owner = ({ lease }) => lease.owner;
    return twin("lease", { model: () => ({}), system: inMemory() })
      .operation("acquire", { args: { owner: fc.nat() }, model: acquire, real: lastButFirst(acquire) })
      .operation("owner", { model: owner, real: ({ state }) => owner(state) })
      .observe("held", { each: "lease", model: () => true, real: ({ state }, id) => state.lease.id === id })
      .invariant("no lease vanishes", {
        holds: ({ before, after }) => [...before.held.keys()].every((id) => after.held.has(id)),
      });
  }

  test("where either of two equal requests may have made the id, which later steps can use", async () => {
    const acquire = (...makes) => step("acquire", { owner: 1 }, ...makes);
    const trace = await replay(
      leaseTwin(),
      together(acquire("<lease#1>"), acquire()),
      step("owner", { lease: "<lease#1>" }),
    );
    expect([trace.ending, trace.answers]).toEqual(["passed", ["<lease#1>", "<lease#1>", 1]]);
  });

  test("where an invariant looks back across the step that settles who made an id", async () => {
    const group = together(step("acquire", { owner: 1 }, "<lease#1>"), step("acquire", { owner: 2 }));
    const trace = await replay(leaseTwin(), group, step("owner"));
    expect([trace.ending, trace.answers[2]]).toEqual(["passed", 2]);
  });

  test("where only a reading shows the new ids, and does not tell them apart", async () => {
    const file = (texts, { text }, { fresh } = { fresh: () => texts.size }) =>
      void texts.set(fresh("note"), text);
    const notes = twin("notes", { model: () => new Map(), system: inMemory(() => new Map()) })
      .operation("file", { args: { text: fc.string() }, model: file, real: lastButFirst(file) })
      .observe("ids", {
        model: (texts) => unordered([...texts.keys()].sort()),
        real: ({ state }) => [...state.keys()],
      });
    const endingWith = async (real) => {
      const subject = notes.observe("text", { each: "note", model: (texts, id) => texts.get(id), real });
      const group = together(
        step("file", { text: "a" }, "<note#1>"),
        step("file", { text: "b" }, "<note#2>"),
      );
      return (await replay(subject, group)).ending;
    };
    expect(await endingWith(({ state }, id) => state.get(id))).toBe("passed");
    expect(await endingWith(({ state }) => state.get(0))).toBe("divergence");
  });

  test.each([
    [3, "passed"],
    [7, "undecided"],
  ])("where an answer shows %i new ids in any order, or else it is %s", async (size, ending) => {
    const numbers = [...Array(size).keys()];
    const subject = twin("batch", { model: () => ({}), system: inMemory() })
      .operation("make", {
        model: (model, _args, { fresh }) =>
          unordered(Object.assign(model, { ids: numbers.map(() => fresh("item")) }).ids),
        real: () => numbers,
      })
      .operation("oldest", { model: ({ ids }) => ids?.[0], real: () => size - 1 });
    expect((await replay(subject, together(step("make"), step("oldest")))).ending).toBe(ending);
  });
});

describe("a race is red", () => {
  test("a lost update is shrunk to two steps, and shown as a timeline", async () => {
    const subject = counterTwin({ real: racyAdd, covers: ["REQ-ADD-01"] });
    expect((await run(subject, { concurrency: 1, steps: 50 })).verdict).toBe("green");
    const { verdict, counterexample, report } = await run(subject, { concurrency: 8 });
    expect([verdict, shorthand(counterexample)]).toEqual(["red", "add(1), add(1)"]);
    expect(counterexample.criteria).toEqual(["REQ-ADD-01"]);
    expect(report).toContain("divergence in the overlapping steps 1 to 2");
    expect(report).toMatch(/1\. client 1 ├─+┤ +add\(.*\n.*→ 1\n +2\. client 2 +├─+┤ +add\(/);
    expect(report).toContain("No order of the overlapping steps explains their answers.");
  });

  test("a double spend, which names the invariant that it breaks", async () => {
    class Bank {
      balances = [];
      open = () => ({ id: this.balances.push(0) });
      balance = (id) => this.balances[id - 1];
      async change(id, amount, sign) {
        if (amount < 1) return { refused: "amount" };
        if (this.balance(id) === undefined) return { refused: "account" };
        if (this.balance(id) + sign * amount < 0) return { refused: "funds" };
        if (sign < 0 && amount === this.balance(id)) await nextTurn();
        this.balances[id - 1] += sign * amount;
        return { balance: this.balance(id) };
      }
    }
    const subject = walletTwin(
      undefined,
      inMemory(() => new Bank()),
    );
    const args = { account: "<account#1>", amount: 5 };
    const opening = [step("open", {}, args.account), step("topUp", args)];
    const { failure } = await replay(subject, opening, together(step("spend", args), step("spend", args)));
    expect(failure).toMatchObject({ kind: "divergence", invariants: ["never negative"] });
  });

  test("a wrong state behind right answers", async () => {
    const subject = counterTwin({ model: silentModel, real: silently(racyAdd) }).observe("count", count);
    const { failure } = await replay(subject, together(plus(1), plus(2)));
    expect(failure.order).toEqual({ steps: [1, 2], explainsAnswers: true });
    expect(failure.mismatches).toMatchObject([{ where: "count", expected: 3, actual: 2 }]);
  });

  test("answers that need one order, with a state that needs the other", async () => {
    const swap = (state, { value }) => [state.value, Object.assign(state, { value })][0];
    const subject = registerTwin({ model: swap, real: ({ state }, args) => swap(state, args) }).observe(
      "value",
      {
        model: ({ value }) => value,
        real: ({ state }) => Math.sign(state.value),
      },
    );
    expect((await replay(subject, together(write(1), write(2)))).ending).toBe("divergence");
  });

  test("a stale read, which only an order against real time would explain", async () => {
    const real = ({ state }, { value }) => void turns(3).then(() => Object.assign(state, { value }));
    const subject = registerTwin({ real });
    expect((await replay(subject, together(write(1), step("read")))).ending).toBe("passed");
    expect((await replay(subject, together([write(1), step("read")], step("read")))).ending).toBe(
      "divergence",
    );
  });

  test("one id given out twice", async () => {
    const subject = twin("ids", { model: () => ({}), system: inMemory(() => ({ count: 0 })) }).operation(
      "make",
      {
        model: (_model, _args, { fresh }) => fresh("item"),
        real: (handle) => racyAdd(handle, { amount: 1 }),
      },
    );
    expect((await replay(subject, together(step("make"), step("make")))).ending).toBe("divergence");
  });

  test("a reading that lags without leave, although a later observer has it", async () => {
    const real = ({ state }, { amount }) => void add(state, amount);
    const late = ({ state }) =>
      state.count > 0 && !state.wasRead ? Object.assign(state, { wasRead: true }) && 0 : state.count;
    const withLate = (options) =>
      counterTwin({ model: silentModel, real })
        .observe("late", { ...count, real: late, ...options })
        .observe("patient", { ...count, eventually: { timeoutMs: 60_000 } });
    const group = together(plus(1), plus(2));
    expect((await replay(withLate({}), group)).ending).toBe("divergence");
    expect((await replay(withLate({ eventually: { timeoutMs: 60_000 } }), group)).ending).toBe("passed");
  });

  test("a reading that never comes right", async () => {
    const subject = counterTwin({ model: silentModel, real: silently(racyAdd) });
    const patient = subject.observe("count", { ...count, eventually: { timeoutMs: 30 } });
    expect((await replay(patient, together(plus(1), plus(2)))).ending).toBe("divergence");
  });

  test("a crash beside a right answer", async () => {
    const real = ({ state }, { amount }) =>
      amount > 1 ? Promise.reject(new SystemCrash("Gone.")) : add(state, amount);
    expect((await replay(counterTwin({ real }), together(plus(1), plus(2)))).ending).toBe("crash");
  });

  test("a race that a cold system hides is not taken for a leaking reset", async () => {
    const subject = counterTwin({ real: racyAdd });
    const passedWhenCold = together(plus(3), plus(4));
    const outcome = await withDriver(
      subject,
      async ({ play, definition, driver, coverage: { vocabulary } }) =>
        diagnose({ definition, driver, vocabulary }, await play(together(plus(1), plus(2))), [
          passedWhenCold,
        ]),
    );
    expect(outcome).toMatchObject({ trace: { failure: { kind: "divergence" } } });
  });

  test("a failure that needs no overlap is shown without it", async () => {
    const subject = counterTwin({
      real: ({ state }, { amount }) => add(state, state.count > 0 ? 0 : amount),
    });
    const { trace, flaky } = await withDriver(
      subject,
      async ({ play, definition, driver, coverage: { vocabulary } }) =>
        diagnose({ definition, driver, vocabulary }, await play(together(plus(1), plus(2), plus(3))), []),
    );
    expect([trace.steps.length, flaky]).toEqual([2, false]);
    expect(describeSteps(trace)).not.toContain("client");
  });
});

describe("which steps overlap", () => {
  const overlapping = ({ steps }) => steps.filter(({ overlap }) => overlap).length;
  const take = { model: (model) => add(model, -1), real: ({ state }) => add(state, -1) };

  test.each([
    ["when", { when: ({ count }) => count > 0 }],
    ["args", { args: ({ count }) => ({ stock: fc.integer({ min: count > 0 ? 0 : 1, max: 1 }) }) }],
  ])("only those that %s allows in every order", async (field, condition) => {
    const subject = counterTwin().operation("take", { ...take, ...condition });
    const draws = field === "args" ? [{ field: "stock", value: 0 }] : undefined;
    const takes = together(...[1, 2, 3].map(() => ({ ...step("take", draws && { stock: 0 }), draws })));
    const sizes = [];
    for (const stock of [1, 2, 3]) sizes.push(overlapping(await replay(subject, plus(stock), takes)));
    expect(sizes).toEqual([0, 2, 3]);
  });

  test("none that uses an id which another retires", async () => {
    const subject = twin("items", { model: () => ({}), system: inMemory() })
      .operation("make", { model: (_model, _args, { fresh }) => fresh("item"), real: () => 1 })
      .operation("drop", { model: (_model, { item }, { retire }) => retire(item), real: () => {} })
      .operation("use", { model: () => {}, real: () => {} });
    const args = { item: "<item#1>" };
    const trace = await replay(
      subject,
      step("make", {}, args.item),
      together(step("use", args), step("drop", args)),
    );
    expect([trace.ending, overlapping(trace)]).toEqual(["passed", 0]);
  });

  test("one that uses an id whose value went to another in the meantime is not judged", async () => {
    const subject = twin("items", { model: () => ({}), system: inMemory() })
      .operation("make", { model: (_model, _args, { fresh }) => fresh("item"), real: () => 1 })
      .operation("drop", { model: (_model, { item }, { retire }) => retire(item), real: () => {} })
      .operation("find", { model: () => "gone", real: () => "the new one" });
    const args = { item: "<item#1>" };
    const group = together(step("make"), step("find", args));
    const { undecided } = await replay(subject, step("make", {}, args.item), step("drop", args), group);
    expect(undecided.message).toContain('in some order "find" may not be sent');
  });

  describe("where there are too many orders to try beforehand", () => {
    const writes = together(...[1, 2, 3, 4, 5].map(write));
    const append = (state, { value }) => void Object.assign(state, { value: 10 * state.value + value });

    test("fewer do, if a condition could rule one out", async () => {
      const subject = registerTwin({ model: append, when: ({ value }) => value !== 54 });
      expect(overlapping(await replay(subject, writes))).toBe(4);
    });

    test("an order in which the model throws may be the true one", async () => {
      const model = (state, args) => (state.value === 54 ? state.no.such : append(state, args));
      const subject = registerTwin({
        model,
        real: ({ state }) => void Object.assign(state, { value: 54321 }),
      }).observe("value", { model: ({ value }) => value, real: ({ state }) => state.value });
      expect((await replay(subject, writes)).undecided.message).toContain('The model of "write" threw');
    });
  });

  test("a run in which none can is unknown", async () => {
    const turn = (parity) => ({ ...take, when: ({ count }) => Math.abs(count % 2) === parity });
    const subject = twin("turns", { model: () => ({ count: 0 }), system: inMemory(() => ({ count: 0 })) })
      .operation("even", turn(0))
      .operation("odd", turn(1));
    const { verdict, report } = await run(subject, { steps: 30 });
    expect([verdict, report]).toEqual(["unknown", expect.stringContaining("No operations overlapped")]);
  });

  test("a step that began after the other had ended did not overlap it", async () => {
    const groupsWith = async (lag) =>
      (await replay(counterTwin(), together(plus(1), { ...plus(2), lag }))).tally.groups;
    expect([await groupsWith(0), await groupsWith(3)]).toEqual([1, 0]);
  });
});

describe("invariants after a group", () => {
  const endingWith = async (holds) =>
    (
      await replay(
        counterTwin().observe("count", count).invariant("it", { holds }),
        together(plus(1), plus(2)),
      )
    ).ending;

  test("one over the state is checked", async () => {
    expect(await endingWith(({ after }) => after.count < 3)).toBe("divergence");
  });

  test("one over a single step is passed over", async () => {
    expect(await endingWith(({ before, after }) => after.count - before.count < 3)).toBe("passed");
    expect(await endingWith(({ after, step }) => after.count >= step.args.amount)).toBe("passed");
  });

  test("one that throws is the twin's mistake", async () => {
    expect(await endingWith(({ after }) => after.count.no.such)).toBe("mistake");
  });
});

describe("a call that times out", () => {
  const stepTimeoutMs = 40;
  /** The call with an amount of 5 gets no answer, after adding so much. */
  const stalling = (effect, answerOthers = add) =>
    counterTwin({
      stepTimeoutMs,
      real: ({ state }, { amount }) =>
        amount === 5 ? never(add(state, effect)) : answerOthers(state, amount),
    });

  test.each([
    ["done", 5, "undecided"],
    ["not done", 0, "undecided"],
    ["done twice", 10, "divergence"],
  ])("in a group, and was %s, is no pass", async (_what, effect, ending) => {
    const subject = stalling(effect).observe("count", count);
    expect(await replay(subject, together(plus(5), plus(1)))).toMatchObject({ ending, timeouts: 1 });
  });

  test("does not excuse a wrong answer beside it", async () => {
    const trace = await replay(
      stalling(5, () => 4),
      together(plus(5), plus(1)),
    );
    expect(trace.ending).toBe("divergence");
    expect(describeSteps(trace)).toMatch(/├┄+ add.*\n +→ no answer/);
  });

  test("may take effect between two readings", async () => {
    const takingEffect = ({ state }) =>
      state.isPending ? [state.count, Object.assign(state, { count: 5 })][0] : 0;
    const subject = counterTwin({
      stepTimeoutMs,
      real: ({ state }) => never(Object.assign(state, { isPending: true })),
    })
      .observe("first", { ...count, real: takingEffect })
      .observe("second", count);
    expect((await replay(subject, together(plus(5), plus(0)))).ending).toBe("undecided");
  });

  test("may tear readings that only invariants look at", async () => {
    const subject = stalling(5)
      .observe("first", { real: () => 0 })
      .observe("second", { real: count.real })
      .invariant("alike", { holds: ({ after }) => after.first === after.second });
    expect((await replay(subject, together(plus(5), plus(0)))).ending).toBe("undecided");
  });

  test("ends its client's steps and the sequence, since it may yet take effect", async () => {
    const trace = await replay(stalling(0), together([plus(5), plus(2)], plus(1)), plus(3));
    expect([trace.ending, shorthand(trace)]).toEqual(["undecided", "add(5), add(1)"]);
  });

  test("may have made an id that nothing has shown", async () => {
    const subject = twin("items", {
      model: () => ({ count: 0 }),
      system: inMemory(() => ({ count: 0 })),
      stepTimeoutMs,
    })
      .operation("make", {
        model: (model, _args, { fresh }) => add(model, 1) && fresh("item"),
        real: ({ state }) => never(add(state, 1)),
      })
      .observe("count", count)
      .observe("item", { each: "item", model: anything, real: () => true });
    const { undecided } = await replay(subject, together(step("make"), step("make")));
    expect(undecided.message).toContain("got no answer");
  });

  test("is kept out of later sequences, in which it could still take effect", async () => {
    const state = { count: 0, adrift: 0 };
    const system = {
      start: () => ({ state }),
      reset: () => Object.assign(state, { count: state.adrift }),
      stop: () => Object.assign(state, { adrift: 0 }),
    };
    const real = (_handle, { amount }) => (amount === 5 ? never(state.adrift++) : add(state, amount));
    const endings = await withDriver(counterTwin({ system, real, stepTimeoutMs }), async ({ play }) => [
      (await play(together(plus(5), plus(1)))).ending,
      (await play(plus(1))).ending,
    ]);
    expect(endings).toEqual(["undecided", "passed"]);
  });

  test("each time is a hang, even if it only ever came in a group", async () => {
    expect((await retried(stalling(0), plus(5))).failure.kind).toBe("hang");
    const trace = await retried(stalling(0), together(plus(5), plus(1)));
    expect([trace.failure.kind, shorthand(trace)]).toEqual(["hang", "add(5)"]);
  });

  test("each time that it overlaps is unknown", async () => {
    const real = async ({ state }, { amount }) => {
      if (state.isLocked) return never();
      state.isLocked = true;
      await Promise.resolve();
      state.isLocked = false;
      return add(state, amount);
    };
    const { verdict, report } = await run(counterTwin({ stepTimeoutMs, real }));
    expect([verdict, report]).toEqual(["unknown", expect.stringContaining("Look for a deadlock")]);
  });
});

describe('a "real" that reads the model', () => {
  /** A write must name the version that it replaces. `versionIn` takes that from the model. */
  function versionedTwin(
    versionIn,
    { save = (state, version) => (version === state.count ? add(state, 1) : "conflict") } = {},
  ) {
    const model = () => ({
      count: 0,
      list: [],
      fields: {},
      map: new Map(),
      set: new Set(),
      tokens: new Map([["ada", "secret"]]),
    });
    return twin("versions", { model, system: inMemory(() => ({ count: 0 })) }).operation("save", {
      model(model) {
        model.list.push(model.count);
        model.fields[model.count] = true;
        model.map.set(model.count, true);
        model.set.add(model.count);
        model.tokens.set(model.count, "another");
        return add(model, 1);
      },
      real: ({ state }, _args, model) => save(state, versionIn(model)),
    });
  }
  const saves = together(step("save"), step("save"));

  test.each([
    ["a field", ({ count }) => count],
    ["a copy", (model) => structuredClone(model).count],
    ["a length", ({ list }) => list.length],
    ["a field that is not there yet", ({ fields }) => (fields[0] ? 1 : 0)],
    ["the names of fields", ({ fields }) => Object.keys(fields).length],
    ["an entry", ({ map }) => (map.has(0) ? 1 : 0)],
    ["all entries", ({ map }) => [...map].length],
    ["a size", ({ map }) => map.size],
    ["a set", ({ set }) => set.size],
  ])("cannot be judged if an overlapping step changes what it read: %s", async (_what, versionIn) => {
    const { ending, undecided } = await replay(versionedTwin(versionIn), saves);
    expect([ending, undecided.message]).toEqual([
      "undecided",
      expect.stringContaining('"real" of "save" read'),
    ]);
  });

  test("makes the run unknown then, unless the steps also fail one after the other", async () => {
    const { verdict, report } = await run(versionedTwin(({ count }) => count));
    expect([verdict, report]).toEqual(["unknown", expect.stringContaining("Draw that value")]);
    expect(
      (
        await retried(
          versionedTwin(({ count }) => -count),
          saves,
        )
      ).failure.kind,
    ).toBe("divergence");
  });

  test("is judged if it read only a token", async () => {
    const subject = versionedTwin(({ tokens }) => tokens.get("ada"), {
      save: (state) => racyAdd({ state }, { amount: 1 }),
    });
    expect((await replay(subject, saves)).ending).toBe("divergence");
  });

  test("ends the sequence if a stale request may have been refused in silence", async () => {
    const subject = registerTwin({
      model: (model) => void model.value++,
      real: ({ state }, _args, { value }) => void Object.assign(state, { value: value + 1 }),
    });
    expect((await replay(subject, together(write(1), write(1)), step("read"))).ending).toBe("passed");
  });

  test("is not blamed for reading what an earlier group left open", async () => {
    const real = lastButFirst((state, { value }) => void Object.assign(state, { value }));
    const subject = registerTwin({ real })
      .operation("logIn", { model: () => true, real: ({ state }, _args, { value }) => state.value === value })
      .operation("bump", {
        model: (model) => void model.value++,
        real: ({ state }, _args, { value }) => void (state.value === value && state.value++),
      });
    const group = together(write(1), write(2));
    expect((await replay(subject, group, step("logIn"))).undecided.message).toContain("left open");
    expect((await replay(subject, group, step("bump"), step("read"))).ending).toBe("passed");
  });
});

test("a criterion that only one of the fitting orders hits is no evidence", async () => {
  const model = (state, { value }, { hit }) => {
    if (state.value === 1) hit("REQ-REG-01");
    state.value = value;
    return "ok";
  };
  const { tally } = await replay(registerTwin({ model, real: () => "ok" }), together(write(1), write(2)));
  expect(tally.hits.filter(({ operation }) => operation)).toEqual([]);
});

test("an id that a group made and nothing showed is the twin's mistake", async () => {
  const subject = twin("items", { model: () => ({}), system: inMemory() })
    .operation("make", { model: (_model, _args, { fresh }) => void fresh("item"), real: () => {} })
    .observe("item", { each: "item", model: () => true, real: () => false });
  expect((await replay(subject, together(step("make"), step("make")))).ending).toBe("mistake");
});

test("a search that runs out of budget is undecided", async () => {
  const subject = counterTwin({ model: silentModel, real: silently(racyAdd) }).operation("total", {
    model: ({ count }) => count,
    real: () => -1,
  });
  const adds = Array.from({ length: 16 }, () => plus(1));
  const { ending, undecided } = await replay(subject, together(...adds, step("total")));
  expect([ending, undecided.message]).toEqual(["undecided", expect.stringContaining("ran out of budget")]);
});
