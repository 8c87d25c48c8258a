import { once } from "node:events";
import { connect } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { fc, httpFake, httpService, runTwin, twin } from "../../src/index.js";
import { CONTROL } from "../../src/systems/control.js";
import { LAUNCH, RENEW } from "../../src/systems/system.js";
import { pass, Traffic } from "../../src/systems/traffic.js";
import { isRunning } from "../support/processes.js";
import { fixtureCommand } from "../support/systems.js";

const command = fixtureCommand("relay.js");
const notebook = (answer = () => ({ status: 201, body: { ok: true } })) =>
  httpFake({
    state: () => ({ notes: [] }),
    answer(state, request) {
      state.notes.push(request.body);
      return answer(state, request);
    },
  });

async function controlled(options) {
  const [system, notes] = [httpService({ command, ...options }), []];
  const api = await system.start({ needsControl: true, note: (text) => notes.push(text) });
  onTestFinished(() => system.stop(api));
  const pid = async () => (await api.get("/")).body.pid;
  return { system, api, notes, pid, control: system[CONTROL](api) };
}

describe("a fake", () => {
  async function alone(system = notebook()) {
    const traffic = new Traffic();
    const handle = await system.start({ caller: { traffic, variable: "PEER" } });
    onTestFinished(() => system.stop(handle));
    const post = (body, path = "/notes") =>
      fetch(handle.url + path, {
        method: "POST",
        body: `${body}`,
        headers: { "content-type": "application/json" },
      });
    return { system, handle, traffic, post, state: () => handle[Symbol.for("lackmus.fakeState")] };
  }

  test("gets the parsed request, and sends the status, headers and body that it returns", async () => {
    const { post } = await alone(
      notebook(async (_, { method, path, headers, body }) => ({
        headers: { "Content-Type": "application/x+json", "set-cookie": ["a=1", "b=2"] },
        body: [method, path, headers["content-type"], body],
      })),
    );
    const answer = await post('{"a":1}', "/notes?b=2");
    expect([answer.status, answer.headers.get("content-type"), answer.headers.getSetCookie()]).toEqual([
      200,
      "application/x+json",
      ["a=1", "b=2"],
    ]);
    expect(await answer.json()).toEqual(["POST", "/notes?b=2", "application/json", { a: 1 }]);
  });

  test.each([
    ["passes", pass, 201, [1]],
    ["is refused", (trip) => trip.refuse().then(trip.deliver), 500, []],
    ["is cut before it acts", (trip) => trip.cut(), "no answer", []],
    ["is cut after it acts", (trip) => trip.send().then(trip.cut), "no answer", [1]],
  ])("has a round trip that %s", async (_, treat, status, notes) => {
    const { traffic, post, state } = await alone();
    const seen = [];
    traffic.interceptor = (trip) => seen.push(trip.target, trip.text) && treat(trip);
    expect((await post(1).catch(() => ({ status: "no answer" }))).status).toBe(status);
    expect([state().notes, seen, traffic.targets]).toEqual([notes, ["PEER", "POST /notes"], ["PEER"]]);
  });

  test("keeps a request from before a reset out of the new state: held, slow or unread", async () => {
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    const { system, handle, traffic, post, state } = await alone(
      notebook(async ({ notes }, { path }) => {
        if (path === "/slow") notes.push(await released);
        return {};
      }),
    );
    const restore = await system.checkpoint(handle);
    const trips = [];
    traffic.interceptor = (trip) => {
      trips.push(trip.text === "POST /held" ? released.then(() => pass(trip)) : pass(trip));
      return trips.at(-1);
    };
    const lost = Promise.allSettled([post(1, "/held"), post(2, "/slow")]);
    await expect.poll(() => trips.length, { interval: 1 }).toBe(2);
    expect(await restore()).toBe(false);
    const socket = connect(new URL(handle.url).port, "127.0.0.1").on("error", () => {});
    await once(socket, "connect");
    socket.write("POST /unread HTTP/1.1\r\nhost: a\r\ncontent-length: 1\r\n\r\n3");
    await system.reset(handle);
    release("late");
    await Promise.all([lost, ...trips, once(socket.resume(), "close").catch(() => {})]);
    expect(state().notes).toEqual([]);
  });

  test("restores a state that it cannot copy only if no request has reached it", async () => {
    class Ledger {
      count = 0;
    }
    const { system, handle, post, state } = await alone(
      httpFake({ state: () => new Ledger(), answer: (ledger) => ({ body: ledger.count++ }) }),
    );
    const restore = await system.checkpoint(handle);
    await post(1);
    expect([await restore(), state()]).toStrictEqual([true, new Ledger()]);
    await post(1);
    expect(await (await system.checkpoint(handle))()).toBe(false);
  });

  test.each([
    [undefined, "it returned undefined"],
    [{ id: 1 }, "it returned { id: 1 }"],
    [{ status: 42 }, "it returned { status: 42 }"],
    [{ headers: { a: "\n" } }, "Invalid character"],
  ])("that returns %j answers 500, and its stop says why", async (answer, why) => {
    const system = notebook(() => answer);
    const handle = await system.start();
    expect((await fetch(handle.url)).status).toBe(500);
    await expect(system.stop(handle)).rejects.toThrow(`failed on GET /: ${why}`);
  });
});

describe("a twin with a fake", () => {
  const run = (fake, real = (api, { n }) => api.post("/notes", n)) =>
    runTwin(
      twin("notes", {
        model: () => ({ notes: [] }),
        system: httpService({ command, dependencies: { PEER: fake }, reset() {} }),
      })
        .operation("note", {
          args: { n: fc.nat(9) },
          model: ({ notes }, { n }) => notes.push(n) && { status: 201 },
          real,
        })
        .observe("notes", { model: ({ notes }) => notes, real: (api) => api.dependencies.PEER.notes }),
      { seed: 1, steps: 30, concurrency: 1 },
    );

  test("reads the fake's state, which each sequence gets anew", async () => {
    expect(await run(notebook())).toMatchObject({ verdict: "green" });
  });

  test("is unknown if the fake throws, also where `real` uses a client of its own", async () => {
    const result = await run(
      notebook(() => JSON.parse("{")),
      async (api) => ({ status: (await fetch(`${api.url}/notes`, { method: "POST", body: "1" })).status }),
    );
    expect(result).toMatchObject({
      verdict: "unknown",
      problems: [
        {
          message: expect.stringContaining('PEER: "answer" of httpFake() failed on POST /notes'),
          file: expect.stringContaining("dependencies.test.js"),
        },
      ],
    });
  });
});

describe("the dependencies of a service", () => {
  const booting = { dependencies: { PEER: notebook() }, env: { AT_BOOT: "/hello", PEER: "the real one" } };

  test("keep what it stored while it booted through a restore, and everything through a restart", async () => {
    const { system, api, pid, control } = await controlled(booting);
    const notes = () => api.dependencies.PEER.notes;
    const first = await pid();
    for (const note of [1, 2]) {
      await api.post("/notes", note);
      expect([await control.restore(), notes(), await pid()]).toEqual([true, [{ pid: first }], first]);
    }
    await system.restart(api);
    expect(notes()).toEqual([{ pid: first }, { pid: await pid() }]);
    expect(await control.restore()).toBe(false);
    await system[RENEW](api);
    expect([await control.restore(), notes()]).toEqual([true, [{ pid: await pid() }]]);
  });

  test("keep that through a reset that keeps the process", async () => {
    const { system, api, pid, control } = await controlled({ ...booting, reset() {} });
    const first = await pid();
    await api.post("/notes", 1);
    await system.reset(api);
    expect([api.dependencies.PEER.notes, await pid()]).toEqual([[{ pid: first }], first]);
    expect(control.restore).toBeUndefined();
  });

  test("may be a second service, which is reset, checked, heard and stopped with the first", async () => {
    const second = httpService({ command, cwd: "test", dependencies: { PEER: notebook() } });
    const { system, api, control, notes } = await controlled({ dependencies: { PEER: second }, reset() {} });
    expect(system[LAUNCH]).toEqual([
      { command, cwd: "." },
      { command, cwd: "test" },
    ]);
    expect([control.traffic.targets, notes]).toEqual([
      [],
      [expect.stringContaining("since PEER cannot be reset")],
    ]);
    await api.post("/notes", 1);
    await system.reset(api);
    await api.post("/notes", 2);
    const { PEER: peer } = api.dependencies;
    expect(peer.dependencies.PEER.notes).toEqual([2]);
    expect(system.output(api)).toContain(`PEER:\n  relay ${(await peer.get("/")).body.pid}`);
    await peer.get("/exit").catch(() => {});
    await expect(system.check(api)).rejects.toThrow(
      "The dependency PEER is down. The service exited with code 3",
    );
  });

  test("may be any system with a URL, and are stopped if a later one cannot start", async () => {
    const calls = [];
    const own = (handle) => ({
      start: () => handle,
      reset: () => calls.push("reset"),
      stop: () => calls.push("stop"),
    });
    const handle = { url: "amqp://somewhere" };
    const { system, api, control } = await controlled({ dependencies: { QUEUE: own(handle) } });
    await system.reset(api);
    expect([api.dependencies.QUEUE, (await api.get("/")).body.env.QUEUE, control.restore]).toEqual([
      handle,
      handle.url,
      undefined,
    ]);
    const broken = httpService({ command, dependencies: { A: own(handle), B: own({}) } });
    await expect(broken.start()).rejects.toThrow("The dependency B has no URL");
    expect(calls).toEqual(["reset", "stop", "stop"]);
  });

  test.each([
    [{ dependencies: { PORT: notebook() } }],
    [{ dependencies: { "a b": notebook() } }],
    [{ dependencies: { A: "http://somewhere" } }],
    [{ instances: 0 }],
  ])("a wrong option is refused (%#)", (options) => {
    expect(() => httpService({ command, ...options })).toThrow(
      `"${Object.keys(options)}" of httpService() is not valid`,
    );
  });
});

test("instances share their dependencies, take calls in turn or as chosen, and are reset, killed and checked together", async () => {
  const { system, api, pid, control } = await controlled({
    instances: 2,
    dependencies: { PEER: notebook() },
    env: { AT_BOOT: "/hello" },
    reset: (each) => each.get("/clear"),
  });
  const pids = [await pid(), await pid()];
  expect([control.instances, await pid(), new Set(pids).size]).toEqual([2, pids[0], 2]);
  expect(api.dependencies.PEER.notes).toEqual(pids.map((each) => ({ pid: each })));
  const twice = async () => [await pid(), (await (await fetch(api.url)).json()).pid];
  expect(await Promise.all([control.on(1, twice), control.on(0, twice)])).toEqual([
    [pids[1], pids[1]],
    [pids[0], pids[0]],
  ]);

  for (const note of [1, 2]) await api.post("/notes", note);
  await system.reset(api);
  expect([(await api.get("/")).body, (await api.get("/")).body]).toMatchObject(
    pids.map((each) => ({ pid: each, calls: 0 })),
  );
  expect(system.output(api)).toBe(`Instance 1:\n  relay ${pids[0]}\nInstance 2:\n  relay ${pids[1]}`);

  const killed = control.kill();
  expect(control.isUp()).toBe(false);
  await killed;
  expect(pids.filter(isRunning)).toEqual([]);
  await system.restart(api);
  expect(control.isUp()).toBe(true);
  await control.on(1, () => api.get("/exit")).catch(() => {});
  expect(control.isUp()).toBe(false);
  await expect(system.check(api)).rejects.toThrow("exited with code 3");
});
