// Twins with .onTime(): the instants that the search chooses, and how they are shrunk, shown and replayed.

import { describe, expect, test } from "vitest";
import { fc, httpService, moduleSystem, ref, runTwin, twin } from "../../src/index.js";
import { START } from "../../src/systems/clock/instants.js";
import { definitionOf } from "../../src/twin/definition.js";
import { runDefinition } from "../../src/twin/run.js";
import { FIXTURES } from "../support/project.js";
import { fixtureCommand } from "../support/systems.js";

const TTL = 90_000;
const OPTIONS = { seed: 1, steps: 2000 };
const tellNow = (model, now) => {
  model.now = now;
};
const timesOf = ({ counterexample }) => counterexample.steps.map(({ time }) => time - START);

/** `isLive(age)` is where a fault goes. */
function tokens(isLive = (age) => age < TTL) {
  return {
    start: () => ({
      issue() {
        return this.issued.push(this.now);
      },
      isLive(id) {
        return isLive(this.now - this.issued[id - 1]);
      },
    }),
    reset: (own) => Object.assign(own, { issued: [], now: undefined }),
    restart: (own) => Object.assign(own, { now: undefined }),
    setTime: (own, now) => Object.assign(own, { now }),
  };
}

const issuing = (options) =>
  twin("tokens", { model: () => ({ now: 0, issued: new Map() }), ...options }).operation("issue", {
    model(model, _args, { fresh }) {
      const id = fresh("token");
      model.issued.set(id, model.now);
      return id;
    },
    real: (own) => own.issue(),
  });
const checking = (base, model) =>
  base.operation("check", { args: { id: ref("token") }, model, real: (own, { id }) => own.isLive(id) });
const byAge = (options) =>
  checking(issuing(options), (model, { id }) => model.now < model.issued.get(id) + TTL).onTime(tellNow);

const SHAPES = {
  "created + TTL": byAge,
  "an expiry inside onTime": (options) =>
    checking(issuing(options), (model, { id }) => model.issued.has(id)).onTime((model, now) => {
      model.now = now;
      for (const [id, issued] of model.issued) if (now - issued >= TTL) model.issued.delete(id);
    }),
  "what only an observer shows": (options) =>
    issuing(options)
      .onTime(tellNow)
      .observe("live", {
        each: "token",
        model: (model, id) => Math.max(0, model.issued.get(id) + TTL - model.now) > 0,
        real: (own, id) => own.isLive(id),
      }),
};

describe.each(Object.entries(SHAPES))("a deadline as %s", (_, make) => {
  test.each([
    ["late", (age) => age <= TTL, TTL],
    ["early", (age) => age < TTL - 1, TTL - 1],
  ])("is found a millisecond %s, and shrunk", async (_, isLive, age) => {
    expect(timesOf(await runTwin(make({ system: tokens(isLive) }), OPTIONS))).toEqual([1, 1 + age]);
  });

  test("passes where it is right, with restarts and overlap", async () => {
    const result = await runTwin(
      make({ system: tokens() }).onRestart(() => {}),
      { seed: 1, steps: 80, concurrency: 2 },
    );
    expect(result.verdict, result.report).toBe("green");
    expect(result.conditions.time).toEqual({ tried: expect.toSatisfy((count) => count > 30), notes: [] });
  });
});

test.each([
  ["day", (now) => new Date(now).toISOString().slice(0, 10), Date.UTC(2030, 0, 2)],
  ["month", (now) => new Date(now).getUTCMonth(), Date.UTC(2030, 1, 1)],
])("a quota that starts anew a millisecond into the %s is found", async (_, periodOf, bound) => {
  const use = (state, period) => {
    const isFirst = state.period !== period;
    state.period = period;
    return isFirst;
  };
  const system = { start: () => ({}), reset: (own) => delete own.period, setTime: tellNow };
  const quota = twin("quota", { model: () => ({}), system })
    .onTime(tellNow)
    .operation("use", {
      model: (model) => use(model, periodOf(model.now)),
      real: (own) => use(own, periodOf(own.now - 1)),
    });
  expect(timesOf(await runTwin(quota, OPTIONS))).toEqual([1, bound - START]);
});

test("a stored deadline shrinks together with the argument that decides it", async () => {
  const system = { start: () => ({}), reset: (own) => Object.assign(own, { until: 0 }), setTime: tellNow };
  const hold = (state, { seconds }) => (state.until = state.now + 1000 * seconds);
  const holds = twin("holds", { model: () => ({ until: 0 }), system })
    .onTime(tellNow)
    .operation("hold", { args: { seconds: fc.integer({ min: 1, max: 900 }) }, model: hold, real: hold })
    .operation("isHeld", { model: ({ now, until }) => now < until, real: ({ now, until }) => now <= until });
  const result = await runTwin(holds, OPTIONS);
  expect([result.counterexample.steps[0].args, timesOf(result)]).toEqual([{ seconds: 1 }, [1, 1001]]);
});

test("a session that is kept alive past its longest life is found", async () => {
  const system = {
    start: () => ({}),
    reset: (own) => Object.assign(own, { began: 0, used: 0 }),
    setTime: tellNow,
  };
  const login = (state) => (state.began = state.used = state.now);
  const useWithin = (life) => (state) => {
    if (state.now - state.used >= TTL || state.now - state.began >= life) return false;
    state.used = state.now;
    return true;
  };
  const sessions = twin("sessions", { model: () => ({ began: 0, used: 0 }), system })
    .onTime(tellNow)
    .operation("login", { model: login, real: login })
    .operation("use", { model: useWithin(3 * TTL), real: useWithin(Infinity) });
  const times = timesOf(await runTwin(sessions, OPTIONS));
  expect(times.at(-1) - times[0]).toBeGreaterThanOrEqual(3 * TTL);
});

test("a failure that has nothing to do with time keeps none of its waits", async () => {
  expect(timesOf(await runTwin(byAge({ system: tokens(() => false) }), OPTIONS))).toEqual([1, 2]);
});

test('"when", "args" and "real" get the model at the instant of the step', async () => {
  const [system, seen] = [{ start: () => ({}), reset() {}, setTime: tellNow }, []];
  const result = await runTwin(
    twin("late", { model: () => ({}), system })
      .onTime(tellNow)
      .operation("wait", { model: () => 1, real: () => 1 })
      .operation("collect", {
        when: ({ now }) => now >= START + TTL,
        args: ({ now }) => ({ at: fc.constant(now) }),
        model: () => true,
        real: (own, { at }, model) => seen.push(own.now) && at === own.now && model.now === own.now,
      }),
    { seed: 1, steps: 100 },
  );
  expect(result.verdict, result.report).toBe("green");
  expect(Math.min(...seen)).toBe(START + TTL);
});

test("an invariant does not take an expiry for the doing of the next step", async () => {
  const watched = SHAPES["what only an observer shows"]({ system: tokens() }).invariant(
    "no step ends a token",
    {
      holds: ({ before, after }) => [...before.live].every(([id, was]) => after.live.get(id) === was),
    },
  );
  const result = await runTwin(watched, { seed: 1, steps: 100 });
  expect(result.verdict, result.report).toBe("green");
});

test.each([
  ["waits for the clock to take up its jobs again passes", (jobs, now) => jobs.map(() => now + 10), "green"],
  ["has lost its jobs fails", () => [], "red"],
])("after a restart, a worker that %s", async (_, recover, verdict) => {
  const system = {
    start: () => ({}),
    reset: (own) => Object.assign(own, { due: [] }),
    restart: (own) => Object.assign(own, { due: recover(own.due, own.now) }),
    setTime: tellNow,
  };
  const jobs = twin("jobs", { model: () => ({ jobs: 0 }), system })
    .onTime(() => {})
    .onRestart(() => {})
    .operation("add", { model: (model) => ++model.jobs, real: ({ due, now }) => due.push(now) })
    .observe("done", {
      eventually: { timeoutMs: 20 },
      model: ({ jobs }) => jobs,
      real: ({ due, now }) => due.filter((time) => time <= now).length,
    });
  const result = await runTwin(jobs, { seed: 1, steps: 20 });
  expect(result.verdict, result.report).toBe(verdict);
});

test("both systems of a live twin get the instant", async () => {
  const against = (system) =>
    runTwin(byAge({ system }).against({ oracle: tokens() }), { seed: 1, steps: 80 });
  expect((await against(tokens())).verdict).toBe("green");
  expect(timesOf(await against(tokens((age) => age <= TTL)))).toEqual([1, 1 + TTL]);
});

describe("a saved counterexample", () => {
  const steps = [
    { operation: "issue", args: {}, makes: ["<token#1>"], time: START + 5 },
    { operation: "check", args: { id: "<token#1>" }, makes: [], time: START + 5 + TTL },
  ];
  const replay = (built) =>
    runDefinition(definitionOf(built), {
      budget: { seed: 1 },
      repeat: () => "",
      saved: [{ file: "saved.json", steps, flaky: false }],
      replaysOnly: true,
    });

  test("is replayed at its instants", async () => {
    expect((await replay(byAge({ system: tokens((age) => age <= TTL) }))).counterexample).toBeDefined();
    expect(await replay(byAge({ system: tokens() }))).toMatchObject({
      problems: [],
      notes: ["1 saved counterexample no longer fails."],
    });
  });

  test("cannot be judged once the twin has lost its .onTime()", async () => {
    const { problems } = await replay(checking(issuing({ system: tokens() }), () => true));
    expect(problems[0].message).toBe("This saved counterexample needs its clock to be set.");
  });
});

test("an off-by-one in a module's own Date is found, and shown with its instants", async () => {
  const system = moduleSystem({ path: "clock-module.js", reset: (leases) => leases.clear() });
  const leases = twin("leases", { model: () => ({ until: 0 }), system })
    .onTime(tellNow)
    .operation("take", {
      model(model) {
        model.until = model.now + 30_000;
      },
      real: (own) => own.take("a"),
    })
    .operation("isHeld", { model: ({ now, until }) => now < until, real: (own) => own.isHeld("a") });
  const { report } = await runTwin(leases, { ...OPTIONS, root: FIXTURES });
  expect(report).toContain("2. isHeld()\n       ! at 2030-01-01 00:00:30.001 UTC, 30 s later\n");
});

test.each([
  ["has no setTime", { ...tokens(), setTime: undefined }, /it has no "setTime"/],
  [
    "throws in setTime",
    { ...tokens(), setTime: () => Promise.reject(new Error("no")) },
    /setTime failed: no/,
  ],
  [
    "starts a service without the run's context",
    ((service) => ({ ...service, start: () => service.start() }))(
      httpService({ command: fixtureCommand("clock-service.js"), reset() {} }),
    ),
    /started without the run's context/,
  ],
])("a run is unknown if its system %s", async (_, system, why) => {
  const { verdict, problems } = await runTwin(byAge({ system }), OPTIONS);
  expect([verdict, problems[0].message]).toEqual(["unknown", expect.stringMatching(why)]);
});

test(".onTime() takes one function, once", () => {
  expect(() => issuing({ system: tokens() }).onTime({})).toThrow(/argument of \.onTime\(\)/);
  expect(() => byAge({ system: tokens() }).onTime(tellNow)).toThrow(/\.onTime\(\) twice/);
});
