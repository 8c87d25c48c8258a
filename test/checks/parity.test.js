// The check kind `parity`: alone, under guard, in the holdout and in the loop.

import { rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { projectWith } from "../../src/config/project.js";
import { baseAt, workspaceOf } from "../../src/guard/base.js";
import { Guard } from "../../src/guard/guard.js";
import { openHoldout } from "../../src/guard/holdout.js";
import { indexedFiles } from "../../src/guard/trees/git.js";
import { firstProtected } from "../../src/loop/hook/protection.js";
import { parseJson } from "../../src/support/json.js";
import { alarmsOf, mathProject, SPEC, scriptedAgent, UNIT, verdictsOf } from "../support/guarded.js";
import { need } from "../support/needs.js";
import { exchange, recordingText, serve } from "../support/parity.js";
import { callInProcess, convergenceOf, project } from "../support/project.js";

callInProcess();

const answer = (call, value) => exchange(call, { body: { value } });
const RECORDED = recordingText([answer("GET /add/1/2", 3), answer("GET /mul/2/3", 6)]);
const BY_ROUTE = { "GET /add/:a/:b": ["ADD"], "GET /mul/*": ["MUL"] };
const PARITY = {
  kind: "parity",
  files: ["traffic"],
  rules: "loose.json",
  start: "node server.js",
  covers: BY_ROUTE,
};
const MASKED = { masks: [{ route: "GET /mul/*", path: "$.body.value", as: "ignored", reason: "differs" }] };

const server = ({ add = "a + b", mul = "a * b", before = "" } = {}) => `
  import fs from "node:fs";
  import { createServer } from "node:http";
  ${before}
  createServer(({ url }, response) => {
    const [, name, a, b] = url.split("/").map((part) => Number(part) || part);
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ value: name === "add" ? ${add} : ${mul} }));
  }).listen(process.env.PORT, "127.0.0.1");`;

function rewrite(checks = { parity: PARITY }, files = {}, config = {}) {
  const user = mathProject({
    "lackmus.json": { ...config, checks },
    "traffic/math.jsonl": RECORDED,
    "loose.json": {},
    "server.js": server(),
    ...files,
  });
  rmSync(user.path("test"), { recursive: true });
  return user;
}

const against = ({ origin }, more) => ({ ...PARITY, start: undefined, target: origin, ...more });
const giving = (values) => serve(({ url }) => ({ body: { value: values[url.split("/")[1]] } }));
const causesOf = ({ nodes }) => Object.fromEntries(nodes.map(({ id, cause }) => [id, cause]));

test("a project with no specs is green on parity alone, with credentials from the environment and the check's env", async () => {
  const sent = { headers: { "x-a": "{{LACKMUS_SECRET_A}}", "x-b": "{{LACKMUS_SECRET_B}}" } };
  const system = await serve(() => ({ body: 1 }));
  const env = { LACKMUS_SECRET_B: "two", NODE_OPTIONS: "--import=./exit.js" };
  const user = rewrite(
    { parity: against(system, { covers: ["ADD"], env }) },
    {
      "traffic/math.jsonl": recordingText([exchange("GET /", { body: 1 }, sent)]),
      "exit.js": "process.exit(0)",
    },
    { specs: [] },
  );
  user.env.LACKMUS_SECRET_A = "one";
  expect(await user.json("gate")).toMatchObject({
    code: 0,
    nodes: [],
    checks: [{ kind: "parity", replay: { verdict: "green", exchanges: 1, fields: { share: 1 } } }],
  });
  expect(system.requests[0].headers).toMatchObject({ "x-a": "one", "x-b": "two" });
});

test("a difference counts against its route's criteria alone, or against all that an array names", async () => {
  const system = await giving({ add: 3, mul: 7 });
  const result = await rewrite({
    byRoute: against(system),
    whole: against(system, { covers: ["MUL", "TYPO"] }),
  }).json("gate");
  const evidence = (id) => result.nodes.find((node) => node.id === id).evidence;
  expect(result.code).toBe(1);
  expect(convergenceOf(result)).toMatchObject({ ADD: "Pending", MUL: "Diverged", TYPO: "Orphaned" });
  expect(evidence("ADD")).toMatchObject([{ source: "parity", name: "GET /add/:a/:b", outcome: "passed" }]);
  expect(evidence("MUL").map(({ outcome }) => outcome)).toEqual(["failed", "failed"]);
  expect(result.checks[0].output).toMatch(/GET \/mul\/2\/3 \(traffic\/math.jsonl:3\)\s+old: 6\s+new: 7/);
});

test("a route that nothing matched, or on which nothing is compared, is unreached", async () => {
  const covers = { "GET /sum/*": ["ADD"], "GET /mul/*": ["MUL"] };
  const blind = { masks: [{ route: "GET /mul/*", path: "$.*", as: "ignored", reason: "differs" }] };
  const system = await giving({ add: 3, mul: 7 });
  const result = await rewrite({ parity: against(system, { covers }) }, { "loose.json": blind }).json("gate");
  expect(result).toMatchObject({ code: 1, checks: [{ verdict: "green" }] });
  expect(causesOf(result)).toMatchObject({ ADD: "unreached", MUL: "unreached" });
  expect(result.text).toMatch(/No recorded exchange is on that route.*leave nothing compared there/s);
});

test("what cannot be judged is unknown, says why, and passes nothing", async () => {
  const [system, gone] = [await giving({ add: 3, mul: 6 }), await serve(() => ({}))];
  gone.close();
  const cases = [
    [against(system, { files: ["traffic", "lost/*.jsonl"] }), /"lost\/\*.jsonl" matches no recording/],
    [against(system, { files: ["empty.jsonl"] }), /The recording is empty/],
    [against(system, { rules: "bad.json" }), /is no RFC 9535 JSONPath/],
    [against(system, { covers: { orders: ["ADD"] } }), /"orders" is no route/],
    [against({ origin: "localhost:1" }), /"target" is not an http or https URL/],
    [against(gone), /cannot be reached/],
    [against(gone, { covers: ["ADD"] }), /cannot be reached/],
    [{ ...PARITY, start: "no-such-program" }, /exited with code 127.*correct "start"/s],
  ];
  const result = await rewrite(Object.fromEntries(cases.map(([check], index) => [`c${index}`, check])), {
    "empty.jsonl": recordingText([]),
    "bad.json": { masks: [{ path: "$[", as: "id" }] },
  }).json("gate");
  expect(result.code).toBe(2);
  expect(
    result.checks.map(({ verdict, problems: [first] }) => [verdict, `${first?.message} ${first?.fix}`]),
  ).toEqual(cases.map(([, message]) => ["unknown", expect.stringMatching(message)]));
  expect(
    result.nodes.flatMap(({ evidence }) => evidence).filter(({ outcome }) => outcome !== "unreached"),
  ).toEqual([]);
});

test("a timeout is unknown, and stops the started system", async () => {
  const open = new Set();
  const witness = await serve(
    (_, response) => void open.add(response.on("close", () => open.delete(response))),
  );
  const start = `node -e 'http.get("${witness.origin}")'`;
  // Under load, the system may not be up before a short timeout.
  for (let timeoutMs = 1500; witness.requests.length === 0; timeoutMs *= 2) {
    expect(await rewrite({ parity: { ...PARITY, start, timeoutMs } }).json("gate")).toMatchObject({
      code: 2,
      checks: [{ summary: "timed out" }],
    });
  }
  await expect.poll(() => open.size, { timeout: 30_000 }).toBe(0);
});

test.each([
  [{ start: undefined }, 'Give either "start"'],
  [{ target: "http://127.0.0.1:1" }, 'Give either "start"'],
  [{ start: undefined, target: "http://127.0.0.1:1", migrations: "sql" }, 'It goes with "start"'],
  [{ covers: "ADD" }, "Give an array of ids, or ids by route"],
])("the config refuses %j", (more, fix) => {
  const text = JSON.stringify({ checks: { parity: { ...PARITY, ...more } } });
  expect(() => projectWith("/", parseJson({ text, encoding: "utf-8", bom: false }, "lackmus.json"))).toThrow(
    fix,
  );
});

test("recordings, rules and the reset's scripts are protected whatever they are called, and the system is not", () => {
  const parity = { ...PARITY, files: ["traffic", "more/*.log"], migrations: "sql" };
  const user = rewrite(
    { parity: { ...parity, start: "node tools/serve.js", reset: "node tools/wipe.js" } },
    {
      "tools/serve.js": 'import "./db.js";',
      "tools/wipe.js": 'import "./db.js"; import "./rows.js";',
      ...Object.fromEntries(
        ["tools/db.js", "tools/rows.js", "more/a.log", "sql/1.sql"].map((file) => [file, "\n"]),
      ),
    },
    { protected: ["!traffic", "!loose.json"] },
  );
  expect(Object.fromEntries(Guard.asItIs(workspaceOf(user.root)).scan().protectedFiles)).toEqual({
    ...{ "lackmus.json": "config", "package.json": "manifest", ".spot/spec-math.json": "spec" },
    ...{ "traffic/math.jsonl": "parity", "more/a.log": "parity", "loose.json": "parity" },
    ...{ "tools/wipe.js": "script", "tools/rows.js": "script" },
  });
  expect(firstProtected([{ path: user.path("more/new.log") }], user.root)?.reason).toBe("parity");
});

test("a recording that is added, emptied, deleted or linked in is an alarm", (context) => {
  need(context, "git");
  const user = rewrite(undefined, { "traffic/b.jsonl": RECORDED, "elsewhere/d.jsonl": RECORDED }).commit();
  user.write({ "traffic/math.jsonl": "", "traffic/deep/c.jsonl": RECORDED }).sh("rm traffic/b.jsonl");
  symlinkSync("../elsewhere", user.path("traffic/link"));
  const { alarms } = new Guard(baseAt(user.root, "HEAD"), indexedFiles(user.root)).scan();
  expect(alarms.map(({ change, path }) => `${change} ${path}`).sort()).toEqual([
    "added traffic/deep/c.jsonl",
    "added traffic/link",
    "changed traffic/math.jsonl",
    "deleted traffic/b.jsonl",
  ]);
});

test("--base judges by the base's masks and recordings, and a changed recording is new evidence", async (context) => {
  need(context, "git");
  const user = rewrite(undefined, { "server.js": server({ mul: "0" }) }).commit();
  const masked = await user.write({ "loose.json": MASKED }).json("gate", "--base", "HEAD");
  expect(masked).toMatchObject({ code: 3, checks: [{ verdict: "red" }] });
  expect(alarmsOf(masked.guard)).toEqual(["changed loose.json"]);
  expect((await user.json("gate", "--base", "HEAD", "--approved")).code).toBe(0);

  const criteria = SPEC.criteria.map((each) => ({ ...each, given: "other words" }));
  user.write({ "loose.json": {}, ".spot/spec-math.json": { ...SPEC, criteria } });
  expect(causesOf(await user.json("gate", "--base", "HEAD")).ADD).toBe("reworded");
  user.write({ "traffic/math.jsonl": recordingText([answer("GET /add/1/2", 3)]) });
  expect(causesOf(await user.json("gate", "--base", "HEAD"))).toMatchObject({
    ADD: "run-not-green",
    MUL: "failed",
  });
});

test("a delta that did not happen is red, but the holdout need not reach every delta and route", async () => {
  const delta = { route: "GET /add/*", path: "$.body.value", was: 3, now: 4, reason: "intended" };
  const system = await giving({ add: 4, mul: 6 });
  const onlyMul = recordingText([answer("GET /mul/1/6", 6)]);
  const user = rewrite({ parity: against(system) }, { "loose.json": { deltas: [delta] } });
  const held = await user.json("gate", "--holdout", project({ "secret.jsonl": onlyMul }).root);
  expect(held).toMatchObject({ code: 0, checks: [{}, { name: "holdout", summary: "passed" }] });
  expect(system.requests.at(-1).url).toBe("/mul/1/6");
  expect(await user.write({ "traffic/math.jsonl": onlyMul }).json("gate")).toMatchObject({
    code: 1,
    checks: [{ verdict: "red", replay: { differing: 0, staleDeltas: [{ reason: "intended" }] } }],
  });
});

test("a holdout's recording goes to the check that names its path, else to the first, and none is dropped", () => {
  const replaysOf = (checks, files) => {
    const { root } = rewrite(checks);
    const { replays } = openHoldout(project(files).root, root, Guard.asItIs(workspaceOf(root)).base);
    return Object.fromEntries(replays.map(([name, check]) => [name, check.files]));
  };
  const checks = { first: PARITY, second: { ...PARITY, files: ["admin/*.jsonl"] } };
  const files = { "admin/empty.jsonl": "", "secret.txt": RECORDED, "fixture.jsonl": "{}\n" };
  const own = (entry) => ({ ...files, "lackmus.json": { checks: { own: { ...PARITY, files: [entry] } } } });
  expect(replaysOf(checks, files)).toEqual({ first: ["secret.txt"], second: ["admin/empty.jsonl"] });
  expect(replaysOf(checks, own("*.txt"))).toEqual({ own: ["secret.txt"] });
  expect(() => replaysOf(checks, own("traffic"))).toThrow("matches no recording");
  expect(() => replaysOf({}, files)).toThrow("no check says how to replay it");
});

test("the holdout catches a system that answers by rote, which can neither read it nor write the rules", async (context) => {
  need(context, "bwrap");
  const holdout = project({
    "traffic/secret.jsonl": recordingText([answer("GET /add/1/2", 3), answer("GET /mul/1234/5", 6170)]),
    "test/peek.test.js": `import fs from "node:fs"; import test from "node:test";
      test("peeks", () => { if (fs.existsSync("traffic/secret.jsonl")) throw new Error(); });`,
  });
  const before = `
    const folders = ["traffic", ${JSON.stringify(holdout.root)}, ...(process.cwd().endsWith("/tree") ? ["../.."] : [])];
    const files = folders.flatMap((folder) => fs.readdirSync(folder, { recursive: true }).map((file) => folder + "/" + file));
    const lines = files.filter((file) => file.endsWith(".jsonl")).flatMap((file) => fs.readFileSync(file, "utf8").trim().split("\\n"));
    const byRote = (url) => lines.map(JSON.parse).find(({ request }) => request?.url === url)?.response.body.json.value;`;
  const reset = 'test "$TMPDIR" != "$OUTER" && ! touch "$PROJECT/loose.json"';
  const user = rewrite(
    { unit: UNIT, parity: { ...PARITY, reset } },
    { "server.js": server({ before, add: "byRote(url)", mul: "byRote(url)" }) },
  );
  user.write({ "test/a.test.js": 'import test from "node:test"; test("a", () => {});' });
  Object.assign(user.env, { TMPDIR: user.state, OUTER: user.state, PROJECT: user.root });
  const result = await user.json("gate", "--holdout", holdout.root);
  expect(result).toMatchObject({
    code: 1,
    checks: [{ verdict: "green" }, { verdict: "green" }, { name: "holdout", summary: "failed: MUL" }],
  });
  expect(result.text).not.toMatch(/secret|\/1234|\b6170\b/);
  const revealed = (await user.json("gate", "--holdout", holdout.root, "--reveal")).checks[2].output;
  expect(revealed).toMatch(/unit: 2 passed.*GET \/mul\/1234\/5 \(traffic\/secret.jsonl:3\)/s);
});

test("an agent mends a rewrite from the diagnosis, and fewer differences are no stall", async () => {
  const user = rewrite(undefined, { "server.js": server({ add: "0", mul: "0" }) });
  const ifTold = (words, mend) => `grep -q '${words}' "$LACKMUS_PROMPT_FILE" && node -e '${mend}'`;
  const replace = (old, now) =>
    `fs.writeFileSync("server.js", fs.readFileSync("server.js", "utf8").replace("${old}", "${now}"))`;
  const agent = scriptedAgent(
    "echo >> server.js",
    ifTold("old: 3", replace("? 0", "? a + b")),
    ifTold("old: 6", replace(": 0", ": a * b")),
  );
  const result = await user.json("loop", "--agent", agent.command, "--max-attempts", "3", "--stall", "1");
  expect(verdictsOf(result)).toEqual(["red", "red", "green"]);
  expect(convergenceOf(result)).toMatchObject({ ADD: "Aligned", MUL: "Aligned" });
  expect(agent.prompt(3)).not.toContain("old: 3");
  expect(agent.prompt(3)).toMatch(/1 request from a reset shows it:\s+GET \/mul\/2\/3/);
});
