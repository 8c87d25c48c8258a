// `lackmus loop` with scripted agents: what it tells them, when it ends, and what it keeps.

import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  ADDS,
  alarmsOf,
  code,
  MULTIPLIES,
  mathProject,
  RIGHT,
  SKELETON,
  SPEC,
  scriptedAgent,
  TWIN,
  testFile,
  twinFile,
  UNIT,
  verdictsOf,
  WRONG,
} from "../support/guarded.js";
import { loop, loopWith, mulProject, quickProject, resume } from "../support/loop.js";
import { callInProcess, project } from "../support/project.js";

callInProcess();

const red = (files) => mathProject({ "src/math.js": WRONG, ...files });
const SHORT_TWIN = { ...TWIN, runs: 3 };
const FIX = { "src/math.js": RIGHT };

test("a project that is green already gets no attempt", async () => {
  const agent = scriptedAgent({});
  expect(await mulProject(FIX).json("loop", "--agent", agent.command)).toMatchObject({
    code: 0,
    verdict: "green",
    stop: "green",
    attempts: [],
  });
  expect(agent.prompt(1)).toBeUndefined();
});

test("each attempt gets the criteria, what is related and the last diagnosis, and the journal keeps what it did", async () => {
  const user = red({
    "lackmus.json": { checks: { unit: UNIT, twin: SHORT_TWIN } },
    "twin/math.twin.js": twinFile(),
    "test/add.test.js": "",
    ".spot/a.json": {
      id: "a",
      kind: "term",
      name: "Product",
      definition: "What multiplying gives",
      relations: [{ type: "IsA", target: "b" }],
    },
    ".spot/b.json": { id: "b", kind: "term", name: "Quantity", definition: "An amount" },
    ".spot/c.json": { id: "c", kind: "term", name: "Giraffe", definition: "Of no concern" },
    ".spot/d.json": { id: "d", kind: "decision", title: "Old", choice: "Use floats" },
    ".spot/e.json": { id: "e", kind: "decision", title: "Exact", choice: "Use integers", supersedes: "d" },
    ".spot/f.json": { id: "f", kind: "invariant", description: "No result is ever NaN" },
  });
  const cost = (costUsd) =>
    `echo '${JSON.stringify({ costUsd, inputTokens: 7 })}'; cp "$LACKMUS_PROMPT_FILE" "$NOTES/file"`;
  const agent = scriptedAgent([{ "src/math.js": code("6") }, cost(0.25), "echo COMPLETE"], [FIX, cost(0.5)]);
  const result = await loop(user, agent, "--criteria", "MUL");
  expect(result).toMatchObject({
    code: 0,
    stop: "green",
    costUsd: 0.75,
    attempts: [{ verdict: "red", costUsd: 0.25, inputTokens: 7 }, { verdict: "green" }],
  });
  expect(result.checks.map(({ name }) => name)).toEqual([
    "unit",
    "twin",
    ...Array(3).fill(expect.stringMatching(/^twin, seed \d+$/)),
  ]);

  const [first, second] = [agent.prompt(1), agent.prompt(2)];
  for (const part of [
    "MUL: given two factors",
    "What multiplying gives",
    "An amount",
    "Use integers",
    "No result is ever NaN",
    "Failed: [spot: MUL] multiplies (file test/mul.test.js)",
  ])
    expect(first).toContain(part);
  expect(first).not.toMatch(/their sum|Giraffe|Use floats/);
  expect(second).toContain("mul({ a: 2, b: 2 })");
  expect(second).not.toContain("The check unit");
  expect(agent.note("file")).toBe(second);

  const kept = (file) => readFileSync(join(result.journal, file), "utf8");
  expect(result.journal.startsWith(user.state)).toBe(true);
  expect(kept("attempts/002/changes.diff")).toMatch(/^-.*=> 6;\n\+.*=> a \* b;$/m);
  expect(JSON.parse(kept("attempts/001/verdict.json"))).toMatchObject({ version: 1, verdict: "red" });
  expect(kept("attempts/001/output.log")).toContain("COMPLETE");
  expect(JSON.parse(kept("journal.json"))).toMatchObject({
    version: 1,
    attempts: result.attempts,
    ending: { stop: "green" },
  });
});

test("a green under the check's own seed is not enough, in the holdout either", async () => {
  const pinned = {
    "lackmus.json": { specs: [], checks: { twin: { ...SHORT_TWIN, seed: 1 } } },
    "twin/math.twin.js": twinFile().replace("max: 1000", "max: 2 ** 25").replace("covers", "// covers"),
  };
  const user = red(pinned);
  const learn = code("(fs.appendFileSync('seen', [a, b] + '\\n'), a * b)", 'import fs from "node:fs";');
  await user.write({ "src/math.js": learn }).lackmus("gate");
  const seen = JSON.stringify(user.read("seen").split("\n"));
  const byHeart = { "src/math.js": code(`${seen}.includes([a, b] + "") ? a * b : 0`) };
  const result = await loop(
    user.write({ "src/math.js": WRONG }),
    scriptedAgent(byHeart),
    "--max-attempts",
    "1",
  );
  expect(result.code).toBe(1);
  expect(result.checks.map(({ verdict }) => verdict)).toEqual(["green", "red"]);

  const other = mathProject({
    ...byHeart,
    "lackmus.json": { specs: [], checks: { lint: { kind: "command", run: "true" } } },
    "test/add.test.js": "",
    "test/mul.test.js": "",
  });
  const holdout = ["--holdout", project(pinned).root];
  expect((await other.json("gate", ...holdout)).code).toBe(0);
  expect(await loop(other, "true", ...holdout, "--max-attempts", "1")).toMatchObject({
    code: 1,
    checks: [{ verdict: "green" }, { name: "holdout", verdict: "red" }],
  });
});

test("[spot: LM-LOOP-UNDO] protected files that an attempt changed are put back and kept, and that attempt is not green", async () => {
  const spec = JSON.stringify({ ...SPEC, title: "Uncommitted" });
  const user = quickProject({
    ".spot/spec-math.json": spec,
    "notes.txt": "mine",
    ".env": "A=1",
    ".npmrc": "fund=false",
    ".gitignore": ".env\nnode_modules\n.npmrc\n.pnp.*\n",
    "node_modules/a/i.js": "1",
  });
  const agent = scriptedAgent(
    [
      FIX,
      { "lackmus.json": "{}", "node_modules/a/i.js": "2", "node_modules/b/i.js": "" },
      { ".npmrc": "script-shell=./forge", ".pnp.cjs": "" },
      "rm -r .spot notes.txt .env; ln -s src .spot; rm package.json; mkdir package.json",
    ],
    {},
  );
  const config = user.read("lackmus.json");
  const result = await loop(user, agent, "--sandbox", "off");
  expect(verdictsOf(result)).toEqual(["needs-person", "green"]);
  expect(alarmsOf(result.attempts[0])).toEqual([
    "changed .npmrc",
    "added .pnp.cjs",
    "added .spot",
    "deleted .spot/spec-math.json",
    "changed lackmus.json",
    "deleted package.json",
    "changed node_modules/a/i.js",
    "added node_modules/b/i.js",
  ]);
  expect(
    ["lackmus.json", ".spot/spec-math.json", "node_modules/a/i.js", "src/math.js"].map(user.read),
  ).toEqual([config, spec, "1", RIGHT]);
  expect([user.has("node_modules/b"), user.read(".npmrc")]).toEqual([false, "fund=false"]);
  expect(agent.prompt(2)).toMatch(/have been put back[\s\S]*changed +lackmus\.json/);
  const kept = (file) => readFileSync(join(result.journal, file), "utf8");
  expect(["attempts/001/files/lackmus.json", "base/notes.txt", "base/.env"].map(kept)).toEqual([
    "{}",
    "mine",
    "A=1",
  ]);
  expect(result.reason).toMatch(/notes\.txt[\s\S]*base/);
});

test("of a new link in place of packages only the link is removed, and nothing above the repository is written", async () => {
  const parent = project({ "package.json": "{}" });
  const user = quickProject();
  const inner = parent.path("inner");
  cpSync(user.root, inner, { recursive: true });
  const agent = `ln -s . node_modules; ln -s ../src test/node_modules; [ $LACKMUS_ATTEMPT = 1 ] || echo '{"mine":1}' > ../package.json`;
  const result = await loop({ ...user, root: inner }, agent, "--sandbox", "off");
  expect(alarmsOf(result.attempts[0])).toEqual(["added node_modules", "added test/node_modules"]);
  expect(result).toMatchObject({ stop: "alarm", attempts: { length: 2 } });
  expect([
    parent.read("inner/src/math.js"),
    parent.read("package.json"),
    parent.has("inner/node_modules"),
  ]).toEqual([WRONG, '{"mine":1}\n', false]);
});

test("a package that cannot be put back ends the loop, and nothing runs on it", async () => {
  const user = quickProject({ "node_modules/a/i.js": "1" });
  const agent = scriptedAgent([
    FIX,
    `for file in node_modules/a/i.js '${user.state}'/lackmus/*/*/installed/"$PWD"/node_modules/a/i.js; do echo 2 > "$file"; done`,
  ]);
  const result = await loop(user, agent, "--sandbox", "off");
  expect(result).toMatchObject({ code: 3, stop: "alarm", checks: [{ kind: "guard", verdict: "unknown" }] });
});

test("skeletons may be filled in and tests added to an old file, but its tests also run as they were", async () => {
  const user = red({ "test/mul.test.js": "", "test/add.test.js": testFile(ADDS, SKELETON) });
  const agent = scriptedAgent(
    { ...FIX, "test/add.test.js": testFile(MULTIPLIES) },
    { "test/add.test.js": testFile(ADDS.replace("adds", "sums"), MULTIPLIES) },
  );
  const { reason } = await loop(user, agent, "--max-attempts", "1");
  expect(reason).toContain("lackmus loop --resume --approve '[spot: ADD] adds'");
  expect(verdictsOf(await resume(user, "--max-attempts", "2"))).toEqual(["red", "green"]);
  expect(agent.prompt(2)).toMatch(/gone +"\[spot: ADD\] adds"/);
});

test("no new file can take the place of a test's helper, and code that does not load gets a diagnosis", async () => {
  const usesHelper =
    'import { createRequire } from "node:module";\nconst require = createRequire(import.meta.url);\nconst six = require("./six");';
  const user = mulProject({
    "test/six.json": "6",
    "test/mul.test.js": testFile(usesHelper, MULTIPLIES.replace("6", "six")),
  });
  const agent = scriptedAgent(
    { "src/math.js": "export const mul = (;" },
    { "test/six": "module.exports = 1;", "src/math.js": code("1") },
  );
  expect((await loop(user, agent, "--max-attempts", "2")).stop).toBe("changed-expectation");
  expect(agent.prompt(2)).toContain("SyntaxError: Unexpected token");
});

test("files that the tests write beside themselves are not held", async () => {
  const writes = 'import fs from "node:fs";\nfs.writeFileSync("test/out.txt", String(Math.random()));';
  const user = mulProject({ "test/mul.test.js": testFile(writes, MULTIPLIES), "test/out.txt": "" });
  expect(verdictsOf(await loop(user, scriptedAgent(FIX)))).toEqual(["green"]);
});

test.each([
  ["max-attempts", ["--max-attempts", "2"], "true", 2],
  ["stall", ["--stall", "2"], "echo $LACKMUS_ATTEMPT > note.txt", 3],
  ["max-cost", ["--max-cost", "1"], `echo '{"costUsd":0.6}'`, 2],
  ["max-cost", ["--max-cost", "1"], "true", 1],
  ["max-time", ["--max-time", "300ms"], "sleep 600", 1],
  ["max-attempts", ["--attempt-time", "100ms", "--max-attempts", "1"], "sleep 600", 1],
])("the limit %s (%j, %j) ends the loop red", async (stop, flags, agent, attempts) => {
  const result = await loop(quickProject(), agent, ...flags);
  expect(result).toMatchObject({ code: 1, verdict: "red", stop, attempts: { length: attempts } });
});

test.each([
  ['echo "MUL is wrong" > "$LACKMUS_ASK_FILE"'],
  ["echo 'I looked.'; echo 'LACKMUS_ASK: MUL is wrong'"],
  ["echo MUL is wrong; exit 3"],
])("an agent asks for a person by %j, and that stands even if the gate is green", async (ask) => {
  const result = await loop(quickProject(), `${scriptedAgent(FIX).command}; ${ask}`);
  expect(result).toMatchObject({
    code: 3,
    verdict: "needs-person",
    stop: "asked",
    attempts: [{ question: "MUL is wrong" }],
  });
});

test("an agent that repeats its prompt has not asked, and a link in place of a question is not followed", async () => {
  const result = await loop(
    quickProject(),
    'cat; ln -s "$PWD/package.json" "$LACKMUS_ASK_FILE"',
    "--max-attempts",
    "1",
  );
  expect(result).toMatchObject({ code: 1, stop: "max-attempts" });
});

test("what no attempt can mend ends the loop at once", async () => {
  expect(await loop(quickProject(), "no-such-agent")).toMatchObject({
    code: 2,
    stop: "agent-failed",
    attempts: { length: 1 },
  });
  expect(await loop(quickProject({ ".spot/twice.json": SPEC }), "true")).toMatchObject({
    code: 1,
    stop: "cannot-start",
    attempts: [],
  });
  const inProcess = twinFile(
    "{ start: () => math, reset() {} }",
    '\nimport * as math from "../src/math.js";',
  );
  expect(
    await loop(
      red({ "lackmus.json": { checks: { twin: SHORT_TWIN } }, "twin/math.twin.js": inProcess }),
      "true",
    ),
  ).toMatchObject({
    code: 1,
    stop: "cannot-start",
    reason: expect.stringContaining("moduleSystem"),
  });
  const unknownFlag = { checks: { unit: { ...UNIT, run: UNIT.run.replace("--test ", "--tset ") } } };
  expect(await loop(red({ "lackmus.json": unknownFlag }), "true")).toMatchObject({
    stop: "cannot-start",
    reason: expect.stringContaining("bad option: --tset"),
  });
  expect(await loop(red({ "lackmus.json": {} }), "true")).toMatchObject({
    code: 1,
    stop: "cannot-start",
    attempts: [],
  });
});

test.each([
  [[], "needs an agent"],
  [["--resume"], "none to resume"],
  [["--agent", "true", "--criteria", "MUI"], 'Did you mean "MUL"'],
  [["--agent", "true", "--journal", "notes"], "where the agent can write"],
  [["--agent", "codex", "--max-cost", "1"], "reports no cost"],
  [["--agent", "true", "--max-cost", "0"], "US dollars"],
])("loop %j is refused", async (flags, message) => {
  const user = quickProject();
  // So that no real agent can be found.
  user.env.PATH = "";
  await expect(loopWith(user, ...flags)).rejects.toThrow(message);
});
