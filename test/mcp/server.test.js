// `lackmus mcp`, through the official client.

import { rmSync, symlinkSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { mathProject, SPEC, twinFile, WRONG_SYSTEM } from "../support/guarded.js";
import { need } from "../support/needs.js";
import { nodeFiles, spec } from "../support/nodes.js";
import { isRunning } from "../support/processes.js";
import { COMMAND, project } from "../support/project.js";

const PATIENT = { timeout: 200_000 };
const reporting = (name, before = "") => ({
  checks: {
    unit: {
      kind: "tests",
      run: `${before}\necho '<testsuite><testcase name="${name}"/></testsuite>' > {report}`,
    },
  },
});

async function connect(user, ...flags) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [COMMAND, "mcp", "--project", user.root, ...flags],
    env: user.env,
  });
  const client = new Client({ name: "test", version: "1" });
  // The client reports here each line on stdout that is not protocol.
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(transport);
  onTestFinished(() => client.close());
  async function call(name, args, options) {
    const result = await client.callTool({ name, arguments: args }, undefined, { ...PATIENT, ...options });
    const { text } = result.content[0];
    if (result.structuredContent) expect(JSON.parse(text)).toEqual(result.structuredContent);
    return result.isError ? { error: text } : (result.structuredContent ?? text);
  }
  const tools = async () => (await client.listTools()).tools;
  return { client, transport, call, tools, errors };
}

test("it reads the files anew, outlives bad input, and changes nothing", async () => {
  const user = project(nodeFiles({ ...spec("spec-a", "REQ-1"), convergence: "Aligned" }));
  const { call, tools } = await connect(user);
  expect((await tools()).map(({ name }) => name).join(" ")).toBe("list get validate context gate diff twin");
  expect(await call("list")).toMatchObject({
    total: 1,
    nodes: [{ id: "spec-a", criteria: [{ id: "REQ-1" }] }],
  });
  expect(await call("get", { id: "REQ-1" })).toMatchObject({
    file: ".spot/spec-a.json",
    criterion: { specId: "spec-a" },
  });
  expect(JSON.stringify(await call("get", { id: "spec-a" }))).not.toContain("Aligned");
  expect(await call("context", { ids: ["REQ-1"] })).toContain("`REQ-1`: given a state");

  const before = user.snapshot();
  for (const [name, args, expected] of [
    ["get", { id: "REQ-2" }, /Fix: Did you mean "REQ-1"/],
    ["get", {}, /"id" is missing.\s+Fix: Give a string/],
    ["list", { kind: "spek" }, /Did you mean "spec"/],
    ["lsit", {}, /no tool "lsit"/],
    ["upsert", { node: spec("spec-b", "REQ-2") }, /--allow-write/],
    ["delete", { id: "spec-a" }, /--allow-write/],
    ["derive_tests", {}, /--allow-write/],
    ["gate", { approved: true }, /Unknown field "approved"/],
    ["diff", { holdout: "..", reveal: true }, /Unknown fields "holdout", "reveal"/],
  ])
    expect((await call(name, args)).error, name).toMatch(expected);
  expect(user.snapshot()).toEqual(before);

  user.write({ ".spot/b.json": "{\n  oops" });
  expect((await call("validate")).error).toMatch(/^\.spot\/b\.json:2.*\n {2}Fix: /);
  user.write({ ".spot/b.json": spec("spec-b") });
  expect(await call("validate")).toMatchObject({ verdict: "red", findings: [{ id: "spec-b" }] });
  expect(await call("list", { search: "OF SPEC-B" })).toMatchObject({ total: 1 });
});

test("a large graph and a noisy check give answers that fit, with no node lost between pages", async () => {
  const specs = Array.from({ length: 400 }, (_, index) => spec(`spec-${index}`, `REQ-${index}`));
  const user = project({
    ...nodeFiles(...specs),
    "lackmus.json": reporting("[REQ-7]", "seq 50000; seq 9 >&2; trap 'exit 1' EXIT"),
  });
  const { call, errors } = await connect(user);
  const first = await call("list");
  const second = await call("list", { offset: first.nextOffset });
  expect(new Set([...first.nodes, ...second.nodes].map(({ id }) => id)).size).toBe(400);
  expect(second.nextOffset).toBeUndefined();
  const start = await call("context");
  const rest = await call("context", { offset: Number(/"offset": (\d+)/.exec(start)[1]) });
  expect(`${start}\n${rest}`.match(/^### /gm)).toHaveLength(400);
  const gate = await call("gate");
  expect(gate).toMatchObject({ verdict: "red", checks: [{ output: expect.stringContaining("50000") }] });
  expect(gate.nodes.length + gate.omitted.nodes).toBe(800);
  for (const answer of [first, start, gate]) expect(JSON.stringify(answer).length).toBeLessThan(34_000);
  expect(errors).toEqual([]);
});

test("with --base, the gate is under guard and the caller cannot move the base", async (context) => {
  need(context, "git");
  const user = mathProject({ "lackmus.json": reporting("[ADD] [MUL]") }).commit();
  const { call } = await connect(user, "--base", user.git("rev-parse", "HEAD"));
  expect(await call("diff", { criteria: ["ADD"] })).toMatchObject({
    verdict: "green",
    partial: true,
    summary: expect.stringContaining("Only the given criteria"),
    checks: [],
    nodes: [],
  });
  user
    .write({ ".spot/spec-math.json": { ...SPEC, criteria: SPEC.criteria.slice(1) } })
    .git("commit", "-am", "Less");
  expect((await call("gate", { base: "HEAD" })).error).toContain('Leave out "base"');
  expect(await call("gate")).toMatchObject({
    verdict: "needs-person",
    partial: false,
    alarms: [{ file: ".spot/spec-math.json" }],
  });
});

test("a twin gives its counterexample, saves nothing, and is taken from the project alone", async () => {
  const twin = twinFile(WRONG_SYSTEM, 'console.log("no protocol");');
  const user = mathProject({ "twin/math.twin.js": twin }).withPackages();
  const outside = project({ "secret.twin.js": twin });
  symlinkSync(outside.root, user.path("link"));
  const { call, errors } = await connect(user);
  const result = await call("twin", { files: ["twin/*.twin.js"], seed: 1, runs: 1 });
  expect(result).toMatchObject({
    verdict: "red",
    twins: [{ seed: 1, report: expect.stringContaining("mul") }],
  });
  expect([result.twins[0].report.includes("Saved in"), errors]).toEqual([false, []]);
  for (const entry of [outside.root, "link"]) {
    const { error } = await call("twin", { files: [entry] });
    expect(error).toMatch(/leads outside the project/);
    expect(error).not.toContain("secret");
  }
});

test("a run reports progress, and ends when the client cancels or goes", async () => {
  const waits = { kind: "command", run: "sleep 200 & echo $! > pid.tmp; mv pid.tmp pid; wait" };
  const user = project({ "lackmus.json": { specs: [], checks: { waits } } });
  async function endRun({ call }, end) {
    const [updates, abort] = [[], new AbortController()];
    const options = { signal: abort.signal, onprogress: (update) => updates.push(update) };
    const running = call("gate", {}, options).catch(String);
    await vi.waitUntil(() => user.has("pid") && updates.at(-1)?.message === "Running waits", PATIENT);
    expect(updates.map(({ progress }) => progress)).toEqual(updates.map((_, index) => index + 1));
    const pid = Number(user.read("pid"));
    rmSync(user.path("pid"));
    expect(isRunning(pid)).toBe(true);
    end(abort);
    await vi.waitUntil(() => !isRunning(pid), PATIENT);
    expect(await running).toMatch(/abort|closed/i);
  }
  const [left, killed] = await Promise.all([connect(user), connect(user)]);
  const { pid } = left.transport;
  await endRun(left, (abort) => abort.abort());
  // The client's own `close` would go on to signals, and hide a server that does not end by itself.
  await endRun(left, () => left.transport._process.stdin.end());
  await vi.waitUntil(() => !isRunning(pid), PATIENT);
  await endRun(killed, () => process.kill(killed.transport.pid, "SIGKILL"));
});

test("with --allow-write it creates, replaces, derives and deletes", async () => {
  const user = project(nodeFiles(spec("spec-a", "REQ-1")));
  const { call, tools } = await connect(user, "--allow-write");
  expect(
    (await tools()).filter(({ annotations }) => annotations.destructiveHint).map(({ name }) => name),
  ).toEqual(["upsert", "delete"]);
  const node = { id: "term-a", kind: "term", name: "A" };
  expect(await call("upsert", { node })).toMatchObject({
    action: "create",
    findings: [{ severity: "warning" }],
  });
  expect(await call("upsert", { node: { ...node, definition: "An a" } })).toMatchObject({ action: "update" });
  expect(JSON.parse(user.read(".spot/term-a.json"))).toMatchObject({ version: 1, definition: "An a" });
  expect(await call("derive_tests")).toMatchObject({ total: 1 });
  expect(await call("delete", { id: "term-a" })).toMatchObject({ action: "delete" });
  expect(Object.keys(user.snapshot()).sort()).toEqual([".spot/REQ-1.json", ".spot/spec-a.json"]);
});
