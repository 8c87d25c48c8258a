import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { fc, httpService, runTwin, twin } from "../../src/index.js";
import { need } from "../support/needs.js";
import { isRunning } from "../support/processes.js";
import { project } from "../support/project.js";
import { fixtureCommand, started } from "../support/systems.js";
import { add, counterTwin, shorthand } from "../support/wallet.js";

const command = fixtureCommand("service.js");
const counter = (options, stepTimeoutMs) =>
  counterTwin({
    system: httpService({ command, ...options }),
    stepTimeoutMs,
    model: (model, { amount }) => ({ status: 200, body: add(model, amount) }),
    real: (api, { amount }) => api.post(`/add?amount=${amount}`),
  });
const clear = (api) => api.post("/clear");

describe("the handle", () => {
  test("sends each method, with bodies and per-request headers", async () => {
    const { handle: api } = await started(httpService({ command }));
    const headers = { Authorization: "Bearer t", "x-unset": undefined };
    for (const method of ["post", "put", "patch"]) {
      const { body } = await api[method]("/a b/é?q=1", { n: 2n ** 60n }, { headers });
      expect(body).toMatchObject({
        method: method.toUpperCase(),
        url: "/a%20b/%C3%A9?q=1",
        body: '{"n":1152921504606846976}',
      });
      expect(body.headers).toMatchObject({ authorization: "Bearer t", "content-type": "application/json" });
    }
    expect((await api.get("/", { headers })).body).toMatchObject({
      method: "GET",
      headers: { authorization: "Bearer t" },
    });
    expect((await api.delete("/", { body: "why" })).body).toMatchObject({ method: "DELETE", body: "why" });
    expect((await api.post("/", new URLSearchParams({ a: "b c" }))).body.body).toBe("a=b+c");
    expect((await api.get("//elsewhere.invalid/x")).status).toBe(200);
    expect((await api.get("/kv/../.#1")).body.url).toBe("/kv/../.%231");
    await expect(api.get("http://elsewhere.invalid/")).rejects.toThrow('starts with "/"');
    await expect(api.get("/", { authorization: "x" })).rejects.toThrow("The options are: headers");
    await expect(api.get("/", { headers: { a: "line\nbreak" } })).rejects.toThrow("cannot carry");
  });

  test("sends forms, files and streams as they are, and refuses what JSON would lose", async () => {
    const { handle: api } = await started(httpService({ command }));
    const sent = async (...given) => {
      const { body } = await api.post("/", ...given);
      return new Response(body.body, { headers: { "content-type": body.headers["content-type"] } });
    };
    const form = new FormData();
    form.set("file", new Blob(["abc"]), "a.txt");
    const received = await (
      await sent(form, { headers: { "Content-Type": "multipart/form-data" } })
    ).formData();
    expect([received.get("file").name, await received.get("file").text()]).toEqual(["a.txt", "abc"]);
    const blob = new Blob(["abc"], { type: "text/csv" });
    expect((await sent(blob)).headers.get("content-type")).toBe("text/csv");
    const bytes = await blob.arrayBuffer();
    for (const body of [blob, blob.stream(), bytes, new DataView(bytes)])
      expect(await (await sent(body)).text()).toBe("abc");
    expect((await api.get("/", { headers: new Headers({ a: "b" }) })).body.headers.a).toBe("b");
    expect(await (await sent({ at: new Date(0), none: {} })).json()).toEqual({
      at: "1970-01-01T00:00:00.000Z",
      none: {},
    });
    await expect(sent({ tags: new Set([1]) })).rejects.toThrow('cannot carry the Set at "tags"');
    await expect(sent(Promise.resolve({}))).rejects.toThrow("cannot carry the Promise");
  });

  test("reads answers by their type, keeps large integers exact, and follows no redirect", async () => {
    const { handle: api } = await started(httpService({ command }));
    const raw = (body, headers = {}, status = 200) =>
      api.get(`/raw?${new URLSearchParams({ body, status, headers: JSON.stringify(headers) })}`);
    const json = { "content-type": "application/problem+json; charset=utf-8" };
    expect((await raw('{"a":[9007199254740993,9007199254740992,0.1234567890123456]}', json)).body).toEqual({
      a: [9007199254740993n, 2 ** 53, 0.1234567890123456],
    });
    expect((await raw("{broken", json)).body).toBe("{broken");
    expect((await raw("12", { "content-type": "text/plain" })).body).toBe("12");
    expect([...(await raw("\xff\x00")).body]).toEqual([255, 0]);
    expect(await raw("", { Location: "/next", "set-cookie": ["a=1", "b=2"] }, 302)).toMatchObject({
      status: 302,
      headers: { location: "/next", "set-cookie": ["a=1", "b=2"] },
      body: undefined,
    });
  });
});

test.each([
  [
    "attaches its handler only after the first request",
    'server.once("request", () => server.on("request", (_, res) => res.end()))',
  ],
  ["is slow to answer", 'server.on("request", (_, res) => setTimeout(() => res.end(), 600))'],
  [
    "answers / with a stream that never ends",
    'server.on("request", (req, res) => req.url === "/" ? res.write("a") : res.end())',
  ],
])("a service starts that %s", async (_, handler) => {
  const { root } = project({
    "server.cjs": `const server = require("node:http").createServer().listen(process.env.PORT, "127.0.0.1"); ${handler}`,
  });
  const system = httpService({ command: "node server.cjs" });
  const { handle: api } = await started(system, root);
  expect(await Promise.all([api.get("/a"), system.check(api)])).toMatchObject([{ status: 200 }, undefined]);
});

describe("a reset", () => {
  const pidsAcrossReset = async (options) => {
    const { handle: api, reset } = await started(httpService({ command, ...options }));
    const before = (await api.get("/")).body.pid;
    await api.post("/add?amount=5");
    await reset();
    expect((await api.post("/add?amount=1")).body).toBe(1);
    return [before, (await api.get("/")).body.pid];
  };

  test("restarts the process", async () => {
    const [before, after] = await pidsAcrossReset({});
    expect(() => process.kill(before, 0)).toThrow("ESRCH");
    expect(isRunning(after)).toBe(true);
  });

  test("calls the reset option instead, if there is one", async () => {
    expect(new Set(await pidsAcrossReset({ reset: clear })).size).toBe(1);
  });

  test("that leaks is unknown", async () => {
    const { verdict, report } = await runTwin(counter({ reset: () => {} }), { seed: 1 });
    expect([verdict, report]).toEqual(["unknown", expect.stringContaining("The reset leaks state")]);
  });
});

describe("a service that fails on a step is red, and shrunk", () => {
  test("a crash, with the service's last output", async () => {
    const { counterexample, report } = await runTwin(counter({ env: { FAULT: "crash" }, reset: clear }), {
      seed: 1,
    });
    expect([counterexample.kind, shorthand(counterexample)]).toEqual(["crash", "add(2)"]);
    expect(report).toMatch(/exited with code 1.*last output.*the counter overflowed/s);
  });

  test("a crash just after the last answer", async () => {
    const { counterexample, report } = await runTwin(counter({ env: { FAULT: "crash-after-answer" } }), {
      seed: 1,
    });
    expect([counterexample.kind, shorthand(counterexample)]).toEqual(["crash", "add(2)"]);
    expect(report).toContain("exited with code 7");
  });

  test("a hang", async () => {
    const { counterexample } = await runTwin(counter({ env: { FAULT: "hang" }, reset: clear }, 2000), {
      seed: 1,
    });
    expect([counterexample.kind, shorthand(counterexample)]).toEqual(["hang", "add(2)"]);
  });
});

test.each([
  [
    { command: "echo the config is wrong >&2; exit 3" },
    /exited with code 3 before it answered.*the config is wrong/s,
  ],
  [{ command: "no-such-program" }, /not found.*Install that program/s],
  [
    { command: "echo warming up; sleep 600", startTimeoutMs: 1000 },
    /did not answer GET \/ within 1 s.*warming up.*PORT/s,
  ],
  [{ ready: "/raw?status=503", startTimeoutMs: 1000 }, /did not answer GET \/raw/],
  [{ cwd: "no-such-folder" }, /does not exist/],
])("a service that does not start is unknown: %j", async (options, message) => {
  const { verdict, report } = await runTwin(counter(options));
  expect([verdict, report]).toEqual(["unknown", expect.stringMatching(message)]);
});

test("no process outlives the run: not the service's own children, nor one that ignores SIGTERM", async () => {
  const pidFile = project().path("pids");
  expect((await runTwin(counter({ env: { PID_FILE: pidFile } }), { runs: 3 })).verdict).toBe("green");
  const pids = readFileSync(pidFile, "utf8").trim().split("\n");
  expect(pids).toHaveLength(8);
  expect(pids.filter(isRunning)).toEqual([]);
});

test("a service in another language", async (context) => {
  need(context, "python3");
  const { root } = project({ "www/hello.txt": "hello" });
  const system = httpService({ command: "python3 -m http.server $PORT --bind 127.0.0.1", cwd: "www" });
  const files = twin("files", { model: () => ({}), system }).operation("get", {
    args: { name: fc.constantFrom("hello.txt", "absent.txt") },
    model: (_, { name }) => (name === "hello.txt" ? { status: 200, body: "hello" } : { status: 404 }),
    real: (api, { name }) => api.get(`/${name}`),
  });
  const { verdict, report } = await runTwin(files, { root, runs: 2 });
  expect(verdict, report).toBe("green");
});
