// Live twins: the same steps on two systems, with the old one as the oracle for the new.

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { fc, ref, runTwin, twin } from "../../src/index.js";
import { createHttpApi } from "../../src/systems/http-api.js";
import { SystemCrash } from "../../src/systems/system.js";
import { conclude } from "../../src/twin/conclude.js";
import { definitionOf } from "../../src/twin/definition.js";
import { runDefinition } from "../../src/twin/run.js";
import { mathProject, RIGHT, TWIN } from "../support/guarded.js";
import { need } from "../support/needs.js";
import { FIXTURES, project, REPOSITORY } from "../support/project.js";
import { step } from "../support/replay.js";
import { inMemory, outcomesOf, shorthand, walletTwin } from "../support/wallet.js";

const run = (subject, options) => runTwin(subject, { seed: 1, steps: 60, ...options });
const namesIn = ({ counterexample }) => counterexample?.steps.map(({ operation }) => operation).join(", ");

async function expectVerdict(verdict, subject, options) {
  const result = await run(subject, options);
  expect(result.verdict, result.report).toBe(verdict);
  return result;
}

const IDS = {
  random: () => randomUUID(),
  reused: (notes) => Math.max(0, ...notes.keys()) + 1,
  offset: (notes) => Math.max(1, ...notes.keys()) + 1,
};

let lastMs = 0;
/** The present, and never the same twice. */
function nextMoment() {
  lastMs = Math.max(lastMs + 1, Date.now());
  return new Date(lastMs);
}

/** A module: it answers with dates, sets, maps and bigints, and throws. */
class Notes {
  notes = new Map();
  nextId = IDS.random;
  create(text) {
    if (text === "") throw new RangeError("A note needs text");
    const id = this.nextId(this.notes);
    this.notes.set(id, { id, text, tags: new Set(), version: 1n, createdAt: nextMoment() });
    return this.notes.get(id);
  }
  tag(id, tag) {
    const note = this.notes.get(id);
    note.tags.add(tag);
    note.version++;
    return new Map([["tags", note.tags]]);
  }
  remove(id) {
    return this.notes.delete(id);
  }
  get(id) {
    return this.notes.get(id);
  }
}

const notes = (changes) => inMemory(() => Object.assign(new Notes(), changes));
const masks = [{ path: "$..createdAt", as: "timestamp" }];
const note = ref("note");

const notesTwin = (options) =>
  twin("notes", { oracle: notes(), system: notes(), rules: { masks }, ...options })
    .operation("create", {
      args: { text: fc.string() },
      covers: ["REQ-NEW-01"],
      real: ({ state }, { text }) => state.create(text),
      makes: { note: (answer) => answer.id },
    })
    .operation("tag", {
      args: { note, tag: fc.constantFrom("a", "b", "c") },
      real: ({ state }, { note, tag }) => state.tag(note, tag),
    })
    .operation("remove", {
      args: { note },
      real: ({ state }, { note }) => state.remove(note),
      retires: { note: (wasThere) => wasThere },
    })
    .observe("note", { each: "note", covers: ["REQ-GET-01"], real: ({ state }, id) => state.get(id) })
    .observe("count", { real: ({ state }) => state.notes.size });

/** The new system's `method` is wrapped in `fault`. */
const faulty = (method, fault, more) =>
  notes({
    ...more,
    [method](...args) {
      return fault(Notes.prototype[method].apply(this, args), this, ...args);
    },
  });

describe("without a model", () => {
  test.each([
    ["random", "random"],
    ["reused", "offset"],
    ["offset", "reused"],
  ])("%s ids against %s ones are green, and that is evidence", async (old, now) => {
    const [oracle, system] = [old, now].map((ids) => notes({ nextId: IDS[ids] }));
    const result = await expectVerdict("green", notesTwin({ oracle, system }));
    expect(outcomesOf(result)).toEqual({ "REQ-NEW-01": "passed", "REQ-GET-01": "passed" });
    expect(result.reach.outcomes.create.map(({ outcome }) => outcome)).toContain("throws RangeError");
    expect(result.notes).toEqual([]);
  });

  test.each([
    [
      "a third tag drops the first",
      faulty("tag", (answer, { notes }, id) => {
        const { tags } = notes.get(id);
        if (tags.size === 3) tags.delete([...tags][0]);
        return answer;
      }),
      "create, tag, tag, tag",
    ],
    [
      "a removal clears the tags of the others",
      faulty("remove", (answer, { notes }) => {
        for (const { tags } of notes.values()) tags.clear();
        return answer;
      }),
      /^create, (create, tag|tag, create), remove$/,
    ],
    [
      "a removed note can still be read",
      faulty("get", (answer, _, id) => answer ?? { id }),
      "create, remove",
    ],
    ["a note is refused", notes({ create: () => "refused" }), "create"],
    ["a bigint is a number", faulty("create", (answer) => ({ ...answer, version: 1 })), "create"],
    [
      "a date is text",
      faulty("create", (answer) => ({ ...answer, createdAt: answer.createdAt.toJSON() })),
      "create",
    ],
    ["a field is undefined", faulty("create", (answer) => ({ ...answer, extra: undefined })), "create"],
    ["a Map is an object", faulty("tag", (answer) => Object.fromEntries(answer)), "create, tag"],
    [
      "an error has another class",
      notes({
        create(text) {
          if (text === "") throw new TypeError("A note needs text");
          return Notes.prototype.create.call(this, text);
        },
      }),
      "create",
    ],
  ])("%s: found, and shrunk to the shortest", async (_, system, shortest) => {
    const result = await expectVerdict("red", notesTwin({ system }), { steps: 1000 });
    expect(namesIn(result)).toMatch(typeof shortest === "string" ? new RegExp(`^${shortest}$`) : shortest);
    expect(result.report).toMatch(/\n {4}old: .*\n {4}new: /);
    expect(result.report).not.toMatch(/model/);
  });

  test("only with gone is a retired id drawn, and rules can come in parts", async () => {
    const system = faulty("remove", () => true);
    const removing = (options) =>
      notesTwin({ system, rules: [{ masks: [] }, { masks }] }).operation("remove again", {
        args: { note: ref("note", options) },
        real: ({ state }, { note }) => state.get(note) ?? state.remove(note),
      });
    await expectVerdict("green", removing({}));
    const result = await expectVerdict("red", removing({ gone: true }), { steps: 300 });
    expect(namesIn(result)).toBe("create, remove, remove again");
  });

  test("a difference stays red though the old system's times are later when it repeats the steps", async () => {
    const { now } = Date;
    let aheadMs = 0;
    const clock = vi.spyOn(Date, "now").mockImplementation(() => now() + aheadMs);
    onTestFinished(() => {
      clock.mockRestore();
      lastMs = 0;
    });
    const slowToReset = inMemory(() => {
      aheadMs += 10_000;
      return new Notes();
    });
    const system = faulty("remove", () => "gone");
    await expectVerdict("red", notesTwin({ oracle: slowToReset, system }));
  });

  test("the order of a Set does not count", async () => {
    const system = faulty("tag", (answer) => new Map([["tags", new Set([...answer.get("tags")].reverse())]]));
    await expectVerdict("green", notesTwin({ system }));
  });

  test("a difference right after a reset is red", async () => {
    const system = inMemory(() => Object.assign(new Notes(), { notes: new Map([["seed", {}]]) }));
    const { summary, counterexample } = await expectVerdict("red", notesTwin({ system }));
    expect(summary).toContain("divergence after a reset");
    expect(counterexample.differences).toEqual([{ where: "count", expected: "0", actual: "1" }]);
  });

  const issuing = (next, rules) =>
    twin("ids", {
      oracle: inMemory(() => ({ last: 0, next: 1 })),
      system: inMemory(() => ({ last: 0, next })),
      rules,
    }).operation("issue", {
      real({ state }) {
        state.last += state.next;
        return { ok: true, id: state.last };
      },
      makes: { id: ({ id }) => id },
    });

  test("an id that is given twice, or not at all, never passes, even under a mask", async () => {
    const rules = { masks: [{ path: "$.body.id", as: "ignored" }] };
    await expectVerdict("green", issuing(7, rules));
    const twice = await expectVerdict("red", issuing(0, rules));
    expect(namesIn(twice)).toBe("issue, issue");
    expect(twice.report).toContain("the new one the id of <id#1> again");
    expect((await expectVerdict("unknown", issuing(Number.NaN, rules))).report).toContain(
      "the new one did not",
    );
  });

  test("invariants hold of the new system", async () => {
    const subject = notesTwin().invariant("at most one", { holds: ({ after }) => after.note.size < 2 });
    const result = await expectVerdict("red", subject);
    expect([namesIn(result), result.counterexample.invariants]).toEqual(["create, create", ["at most one"]]);
  });

  test("both systems restart", async () => {
    const restarting = (restart) => ({ ...notes(), restart });
    const [keeping, losing] = [restarting(() => {}), restarting(({ state }) => state.notes.clear())];
    const between = (oracle, system) => notesTwin({ oracle, system }).onRestart(() => {});
    await expectVerdict("green", between(losing, losing));
    expect(namesIn(await expectVerdict("red", between(keeping, losing)))).toBe("create, restart");
    expect((await expectVerdict("unknown", between(notes(), keeping))).report).toContain(
      'oracle has no "restart"',
    );
  });

  test("an observer with eventually waits until the two agree", async () => {
    const lagging = (lag) => inMemory(() => ({ count: 0, reads: 0, lag }));
    const subject = (options) =>
      twin("lag", { oracle: lagging(0), system: lagging(1) })
        .operation("add", {
          real: ({ state }) => Object.assign(state, { count: state.count + 1, reads: 0 }).count,
        })
        .observe("count", { ...options, real: ({ state }) => (state.reads++ < state.lag ? 0 : state.count) });
    await expectVerdict("green", subject({ eventually: { timeoutMs: 60_000 } }), { steps: 10 });
    await expectVerdict("red", subject({}));
  });
});

describe("an existing twin", () => {
  test("runs unchanged, and keeps its evidence", async () => {
    const result = await expectVerdict(
      "green",
      walletTwin().against({ oracle: definitionOf(walletTwin()).system }),
      { steps: 300 },
    );
    expect(result.name).toBe("wallet (live)");
    expect(outcomesOf(result)).toEqual(outcomesOf(await run(walletTwin(), { steps: 300 })));
  });

  const counters = (step) => inMemory(() => ({ count: 0, step }));
  const counter = (system) =>
    twin("counter", { model: () => ({ count: 0 }), system }).operation("add", {
      model: (model, _, { hit }) => {
        if (model.count === 1) hit("REQ-TWO-01");
        return ++model.count;
      },
      real: ({ state }) => (state.count += state.step),
    });

  test("the old system is right, whatever the model predicts; a hit counts only where it predicts it", async () => {
    const agreeing = await expectVerdict("green", counter(counters(2)).against({ oracle: counters(2) }));
    expect(agreeing.notes.join()).toContain('what the model predicts, in "add"');
    expect(agreeing.reach.unreachedCriteria).toEqual(["REQ-TWO-01"]);
    const { counterexample } = await expectVerdict(
      "red",
      counter(counters(1)).against({ oracle: counters(2) }),
    );
    expect(shorthand(counterexample)).toBe("add");
  });

  test("an id that the new system gives twice is red, even where it equals the old system's", async () => {
    const giving = (...ids) => inMemory(() => [...ids]);
    const subject = twin("ids", { model: () => [], oracle: giving(1, 2), system: giving(2, 2) }).operation(
      "open",
      {
        when: (ids) => ids.length < 2,
        model: (ids, _, { fresh }) => ({ id: ids[ids.push(fresh("id")) - 1] }),
        real: ({ state }) => ({ id: state.shift() }),
      },
    );
    expect((await expectVerdict("red", subject)).report).toContain("already the id of <id#1>");
  });

  test("ids and tokens in the model are each system's own, in a scope too, and only where the old one made them", async () => {
    const shops = (first, step) => inMemory(() => ({ carts: new Map(), first, step, lines: 0 }));
    const subject = twin("shop", { model: () => new Map(), oracle: shops(1, 0), system: shops(2, 1) })
      .operation("open", {
        model: (tokens, _, { fresh }) => {
          const [cart, token] = [fresh("cart"), fresh("token")];
          tokens.set(cart, token);
          return { cart, token };
        },
        real: ({ state: { carts, first } }) => {
          if (carts.size === 2) return "full";
          const [cart, token] = [first + carts.size, randomUUID()];
          carts.set(cart, { token, lines: 0 });
          return { cart, token };
        },
      })
      .operation("add", {
        args: { cart: ref("cart") },
        model: (_, { cart }, { fresh }) => ({ line: fresh("line", { scope: cart }) }),
        real: ({ state }, { cart }, tokens) => {
          const own = state.carts.get(cart);
          if (own.token !== tokens.get(cart) || tokens.size !== state.carts.size) return "refused";
          return { line: state.step ? ++state.lines : ++own.lines };
        },
      });
    const { reach } = await expectVerdict("green", subject);
    expect(reach.outcomes.add.map(({ outcome }) => outcome)).toEqual(["{ line }"]);
    expect(reach.outcomes.open).toHaveLength(2);
  });
});

describe("over HTTP", () => {
  let ports = 1000;
  const serving = (answer) => ({
    start() {
      const url = `http://127.0.0.1:${ports++}`;
      const send = async (request) => {
        const { status = 200, headers = {}, text } = answer(request, url);
        return {
          status,
          headers: { "content-type": "application/json", ...headers },
          body: Buffer.from(text),
        };
      };
      return createHttpApi(() => ({ url, send }));
    },
    reset() {},
  });
  const between = (old, now, real, rules) =>
    twin("http", { oracle: serving(old), system: serving(now), rules }).operation("call", {
      args: { password: fc.constant("open-sesame-1") },
      real,
    });
  const get = (api) => api.get("/a");

  test.each([
    ["a header", { headers: { "cache-control": "no-store" }, text: "1" }, "answer.headers"],
    ["the status", { status: 201, text: "1" }, "answer.status"],
    ["a digit that a double loses", { text: "1.00000000000000000001" }, "answer.body"],
  ])("%s is compared", async (_, answer, where) => {
    const { counterexample } = await expectVerdict(
      "red",
      between(
        () => ({ text: "1" }),
        () => answer,
        get,
      ),
    );
    expect(counterexample.differences[0].where).toContain(where);
  });

  test("each answer in a value has the route of its own request, and a part of one has that of the last", async () => {
    let clock = Date.UTC(2030, 0);
    const varying = () => ({ text: JSON.stringify({ n: clock++, fixed: 1 }) });
    const ignoring = (...routes) => ({
      masks: routes.map((route) => ({ route, path: "$.body.n", as: "ignored" })),
    });
    const both = async (api) => [await api.get("/a"), await api.get("/b")];
    await expectVerdict("green", between(varying, varying, both, ignoring("GET /a", "GET /b")), { steps: 5 });
    const { report } = await expectVerdict("unknown", between(varying, varying, both, ignoring("GET /b")));
    expect(report).toContain('{ "route": "GET /a", "path": "$.body.n", "as": "timestamp"');
    const body = async (api) => (await api.get("/a")).body;
    await expectVerdict("green", between(varying, varying, body, ignoring("GET /a")), { steps: 5 });
  });

  test("a token of the system's choice may differ, but not a password that comes back", async () => {
    const giving = (password) => () => ({ text: JSON.stringify({ token: randomUUID(), password }) });
    const old = giving("open-sesame-1");
    const post = (api) => api.post("/a");
    await expectVerdict("green", between(old, old, post), { steps: 5 });
    await expectVerdict("red", between(old, giving("open-sesame-2"), post));
    const signIn = (api) => api.post("/a", { password: "in-the-code-1" });
    await expectVerdict("red", between(giving("in-the-code-1"), giving("in-the-code-2"), signIn));
  });

  test("a signed token may be given again within its second, but not for other claims", async () => {
    const part = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
    const signing = (claimsOf) => {
      let logins = 0;
      return () => {
        const claims = part(claimsOf(++logins));
        return { text: JSON.stringify({ token: `${part({ alg: "HS256" })}.${claims}.x${claims}` }) };
      };
    };
    const post = (api) => api.post("/a");
    const slow = () => signing((n) => ({ sub: "ada", iat: Math.floor(n / 3) }));
    const quick = signing((n) => ({ sub: "ada", iat: n }));
    await expectVerdict("green", between(slow(), quick, post), { steps: 10 });
    const mixedUp = signing((n) => ({ sub: `user ${n}`, iat: n }));
    await expectVerdict("red", between(slow(), mixedUp, post), { steps: 10 });
  });

  test("a note speaks of the old system, and leaves the values in it alone", async () => {
    const giving =
      (...ids) =>
      () => ({ text: JSON.stringify(ids.map((id) => ({ id }))) });
    const rules = { masks: [{ path: "$..id", as: "id" }] };
    const { report } = await expectVerdict(
      "red",
      between(giving("the recorded", "the next one"), giving("the new one", "the new one"), get, rules),
    );
    expect(report).toContain('stands for the old "the recorded" already');
  });

  test("a real that ignores its handle is refused", async () => {
    const fixed = serving(() => ({ text: "1" })).start();
    const { report } = await expectVerdict(
      "unknown",
      between(get, get, () => get(fixed)),
    );
    expect(report).toContain('For both systems, "real" sent its requests to');
  });
});

describe("what cannot be judged is unknown", () => {
  const crash = () => {
    throw new SystemCrash("It exited.");
  };
  const shared = { state: new Notes() };
  const single = { start: () => shared, reset() {} };
  let flips = 0;

  test.each([
    ["the old system crashes", { oracle: notes({ tag: crash }) }, "The old system crashed"],
    [
      "it hangs",
      { oracle: notes({ tag: () => new Promise(() => {}) }), stepTimeoutMs: 300 },
      "The old system hung",
    ],
    ["its reset fails", { oracle: { ...notes(), reset: crash } }, "Old system: The system's reset failed"],
    ["its reset leaks", { oracle: { ...notes(), reset() {} } }, "The reset leaks state"],
    [
      "a time has no mask",
      { rules: {} },
      '{ "route": "CALL /create", "path": "$.body.createdAt", "as": "timestamp" }',
    ],
    [
      "an order varies",
      {
        oracle: notes({ remove: () => (flips++ % 2 ? [1, 2] : [2, 1]) }),
        system: notes({ remove: () => [1, 2] }),
      },
      "unordered",
    ],
    [
      "the rules ignore all",
      { rules: { masks: [{ path: "$.body", as: "ignored" }] } },
      "leave nothing compared",
    ],
    ["a rule is wrong", { rules: { masks: [{ path: "$.bdy", as: "id" }] } }, "can match nothing"],
    ["the rules file is missing", { rules: "no-such-rules.json" }, "no-such-rules.json"],
    ["the two are one", { oracle: single, system: single }, "the same handle"],
    [
      "real only throws",
      { oracle: notes({ tag: 1 }), system: notes({ tag: 1 }) },
      '"real" of "tag" only ever threw',
    ],
    ["an answer hides its state", { oracle: notes({ tag: () => new WeakMap() }) }, "cannot be compared"],
  ])("%s", async (name, options, text) => {
    const subject =
      name === "an order varies"
        ? twin("order", options).operation("list", { real: ({ state }) => state.remove() })
        : notesTwin(options);
    expect((await expectVerdict("unknown", subject)).report).toContain(text);
  });

  const recalled = async (subject, steps, host) => {
    const saved = [{ file: "saved.json", steps, flaky: false }];
    const options = { budget: { seed: 1, steps: 1 }, repeat: () => "", saved, replaysOnly: true, host };
    return conclude(await runDefinition(definitionOf(subject), options));
  };
  const created = (id) => step("create", { text: "a" }, id);
  const tagged = step("tag", { note: "<note#1>", tag: "a" });

  test("an error that nobody catches is blamed on the system whose turn it is", async () => {
    const host = { watchCall() {}, onStrayError: (report) => Object.assign(host, { report }) };
    const straying = notes({ tag: () => host.report(new Error("astray")) });
    const steps = [created("<note#1>"), tagged];
    expect((await recalled(notesTwin({ system: straying }), steps, host)).verdict).toBe("red");
    const { problems } = await recalled(notesTwin({ oracle: straying }), steps, host);
    expect(problems[0].message).toMatch(/^The old system crashed.*astray/);
  });

  test("a step is not sent with a retired id whose value the old system gave out again", async () => {
    const [oracle, system] = [notes({ nextId: IDS.reused }), notes({ nextId: () => ++flips })];
    const steps = [created("<note#1>"), step("remove", { note: "<note#1>" }), created("<note#2>"), tagged];
    const { problems } = await recalled(notesTwin({ oracle, system }), steps);
    expect(problems[0].message).toContain("only 3 of its 4 steps");
  });

  test("overlapping steps and the litmus test", async () => {
    expect((await expectVerdict("unknown", notesTwin(), { concurrency: 2 })).report).toContain("concurrency");
    expect((await expectVerdict("unknown", notesTwin(), { litmus: true })).report).toContain("litmus");
  });

  test("but a crash of the new system is red, and a delta that was never met is a note", async () => {
    const crashed = await expectVerdict("red", notesTwin({ system: notes({ tag: crash }) }));
    expect([crashed.counterexample.kind, namesIn(crashed)]).toEqual(["crash", "create, tag"]);
    const deltas = [{ path: "$.status", was: 500, now: 404, reason: "an old bug" }];
    const { notes: said } = await expectVerdict("green", notesTwin({ rules: { masks, deltas } }));
    expect(said).toEqual(["The run never met the delta $.status (an old bug)."]);
  });

  test("a delta that names the twin has to happen", async () => {
    const deltas = [{ twin: "notes", path: "$.status", was: 500, now: 404, reason: "an old bug" }];
    const { problems } = await expectVerdict("unknown", notesTwin({ rules: { masks, deltas } }));
    expect(problems[0].message).toContain("did not happen");
  });

  test("options that could not work are refused", () => {
    const [real, system] = [() => {}, notes()];
    const live = (options) => twin("t", { oracle: system, system, ...options });
    const plain = twin("t", { model: () => ({}), system });
    expect(() => twin("t", { system, rules: "rules.json" })).toThrow('"oracle" of twin("t") is missing');
    expect(() => plain.operation("a", { model: real, real, makes: {} })).toThrow('no option "makes"');
    expect(() => live().operation("a", { model: real, real })).toThrow("the twin has none");
    expect(() => live({ model: real }).operation("a", { model: real, real, makes: {} })).toThrow(
      "use fresh()",
    );
  });
});

test("the manual's example: two services, two workers, and a counterexample that is saved and replayed", async () => {
  const page = readFileSync(join(REPOSITORY, "docs/live-twins.md"), "utf8");
  const blockIn = (language) => page.split(`\`\`\`${language}\n`)[1].split("```")[0];
  const service = readFileSync(join(FIXTURES, "posts-service.js"), "utf8");
  const rewrite = (fault) => `Object.assign(process.env, { NEW: "1", FAULT: "${fault}" });\n${service}`;
  const user = project({
    "package.json": { type: "module" },
    "legacy/server.js": service,
    "src/server.js": rewrite("1"),
    "twin/posts.twin.ts": blockIn("ts"),
    "twin/rules.json": blockIn("json"),
  });
  const red = await user.json("twin", "--seed", "1", "--steps", "200");
  expect(red.code, red.text).toBe(1);
  expect(namesIn(red.twins[0])).toBe("create, publish, publish");
  const again = await user.lackmus("twin", "--seed", "2", "--runs", "1");
  expect(again.text).toMatch(/replay of .*answer\.body\.title\n +old: ""\n +new: null/s);
  user.write({ "src/server.js": rewrite("") });
  const green = await user.json("twin", "--seed", "1", "--steps", "120", "--workers", "2");
  expect(green.code, green.text).toBe(0);
  expect(green.twins[0].notes).toEqual(["1 saved counterexample no longer fails."]);
  expect(green.twins[0].reach.outcomes.me.map(({ outcome }) => outcome)).toEqual(["200"]);
});

test("under guard, the old system's code and the rules must be protected", async (context) => {
  need(context, "git");
  const config = (...entries) => ({
    "lackmus.json": { specs: [], checks: { twin: TWIN }, protected: entries },
  });
  const user = mathProject({
    ...config("legacy/index.js"),
    "legacy/index.js": 'export * from "./math.js";',
    "legacy/math.js": RIGHT,
    "masks.json": {},
    "twin/math.twin.js": `
      import { fc, moduleSystem, twin } from "lackmus";
      const [oracle, system] = ["legacy/index.js", "src/math.js"].map((path) => moduleSystem({ path, reset() {} }));
      export default twin("math", { oracle, system, rules: "masks.json" })
        .operation("square", { args: fc.nat(), real: (math, n) => math.mul(n, n) });`,
  });
  const gate = () => user.commit().json("gate", "--base", "HEAD");
  const refused = await gate();
  expect(refused.code, refused.text).toBe(2);
  expect(refused.text).toContain("not protected: masks.json, legacy/math.js.");
  user.write(config("legacy", "masks.json"));
  const { code, text } = await gate();
  expect(code, text).toBe(0);
});
