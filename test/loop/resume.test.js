// A loop that is killed, interrupted, or started twice.

import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { workspaceOf } from "../../src/guard/base.js";
import { journalsFolderOf } from "../../src/loop/journal.js";
import { baseSchema, journalSchema } from "../../src/loop/journal-format.js";
import { startLoop } from "../support/cut-off.js";
import {
  alarmsOf,
  mathProject,
  RIGHT,
  SPEC,
  scriptedAgent,
  testFile,
  testOf,
  verdictsOf,
  WRONG,
} from "../support/guarded.js";
import { loop, mulProject, quickProject, resume } from "../support/loop.js";
import { FIXTURES, project, tempFolder } from "../support/project.js";

const FIX = { "src/math.js": RIGHT };
const HANG = 'echo > "$NOTES/waiting"; sleep 60';

async function hanging(tampering, flags, user = quickProject()) {
  const agent = scriptedAgent([{ "src/half.js": "// half done", ...tampering }, HANG], FIX);
  const { kill } = startLoop(user, "--agent", agent.command, ...flags);
  await vi.waitUntil(() => agent.note("waiting"), { timeout: 60_000 });
  return { user, agent, kill };
}

test("two loops cannot share a tree, and --resume goes on after a kill with the same base and flags", async () => {
  const { user, agent, kill } = await hanging({}, ["--criteria", "MUL"]);
  const second = loop(user, "true", "--journal", join(user.state, "other"));
  await expect(second).rejects.toThrow("Another loop is working");
  await kill("SIGKILL");
  const result = await resume(user);
  expect([result.code, verdictsOf(result)]).toEqual([0, ["red", "green"]]);
  expect(agent.prompt(2)).not.toContain("their sum");
  expect(readFileSync(join(result.journal, "attempts/001/changes.diff"), "utf8")).toContain("+// half done");
});

test("what a killed loop's agent did to the oracles becomes no base", async () => {
  const { user, agent, kill } = await hanging({ "vitest.config.js": "" }, ["--sandbox", "off"]);
  await kill("SIGKILL");
  const anew = await loop(user, agent);
  expect(anew).toMatchObject({ code: 3, stop: "alarm", reason: expect.stringContaining("--resume") });
  expect(user.read("vitest.config.js")).toBe("");

  const record = join(
    anew.journal,
    readdirSync(anew.journal).find((name) => name.startsWith("base-")),
  );
  const text = readFileSync(record, "utf8");
  writeFileSync(record, JSON.stringify({ ...JSON.parse(text), results: [] }));
  await expect(resume(user)).rejects.toThrow("has been changed");
  writeFileSync(record, text);

  const resumed = await resume(user, "--put-back");
  expect(verdictsOf(resumed)).toEqual(["needs-person", "green"]);
  expect(alarmsOf(resumed.attempts[0])).toEqual(["added vitest.config.js"]);
});

test("a test that a killed loop's agent deleted is still missed by a new loop, whatever --approved says", async () => {
  const { user, agent, kill } = await hanging(
    { "test/add.test.js": "" },
    [],
    mathProject({ "src/math.js": WRONG }),
  );
  await kill("SIGKILL");
  const result = await loop(user, agent, "--approved", "--criteria", "MUL", "--max-attempts", "1");
  expect([result.code, result.checks[0].lost]).toEqual([1, ["[spot: ADD] adds"]]);
});

test("--approved takes what a killed loop left changed as the new base", async () => {
  const spec = JSON.stringify({ ...SPEC, title: "Mine" });
  const { user, agent, kill } = await hanging({}, ["--sandbox", "off"]);
  await kill("SIGKILL");
  const result = await loop(user.write({ ".spot/spec-math.json": spec }), agent, "--approved");
  expect([result.code, verdictsOf(result), user.read(".spot/spec-math.json")]).toEqual([0, ["green"], spec]);
});

test("an interrupt puts the protected files back, and leaves the agent's other work", async () => {
  const { user, kill } = await hanging({ "lackmus.json": "{}" }, ["--sandbox", "off"]);
  expect((await kill("SIGINT")).signal).toBe("SIGINT");
  expect(user.read("lackmus.json")).toContain("unit");
  expect(user.has("src/half.js")).toBe(true);
  // What changes from here on is the user's.
  const mine = `${user.read("lackmus.json")}\n`;
  expect(await resume(user.write({ "lackmus.json": mine }))).toMatchObject({
    code: 3,
    stop: "alarm",
  });
  expect(user.read("lackmus.json")).toBe(mine);
});

test("a loop that ended at a limit goes on with a higher one, but leaves the user's later edits alone", async () => {
  const user = mulProject();
  const agent = scriptedAgent({}, [FIX, "rm test/mine.test.js"]);
  expect((await loop(user, agent, "--max-attempts", "1")).code).toBe(1);
  const spec = user.read(".spot/spec-math.json");
  user.write({ ".spot/spec-math.json": `${spec}\n` });
  expect(await resume(user, "--max-attempts", "2")).toMatchObject({
    code: 3,
    stop: "alarm",
  });
  expect(user.read(".spot/spec-math.json")).toBe(`${spec}\n`);
  const mine = {
    "src/math.js": `${WRONG}// mine`,
    "test/mine.test.js": testFile(testOf("mine", "assert.ok(add)")),
  };
  user.write({ ".spot/spec-math.json": spec, ...mine });
  const result = await resume(user, "--max-attempts", "2", "--sandbox", "off");
  expect([verdictsOf(result), result.checks[0].lost]).toEqual([["red", "red"], ["mine"]]);
  const [copy] = readdirSync(join(result.journal, "resumed"));
  expect(readFileSync(join(result.journal, "resumed", copy, "src/math.js"), "utf8")).toBe(
    mine["src/math.js"],
  );
});

test.each([
  ["journal-1.json", journalSchema],
  ["journal-base-1.json", baseSchema],
])("%s opens whole", (file, schema) => {
  const stored = JSON.parse(readFileSync(join(FIXTURES, "formats", file), "utf8"));
  expect(schema.parse(stored)).toEqual(stored);
});

test("a journal without the results of its tests resumes, with its base, its tests and what it spent", async () => {
  const files = JSON.parse(readFileSync(join(FIXTURES, "formats", "journal-folder-1.json"), "utf8"));
  const [kept, user] = [project(files), project()];
  for (const folder of ["base", "attempts/001/files"])
    cpSync(kept.path(folder), user.root, { recursive: true });
  const journals = tempFolder();
  cpSync(kept.root, join(journalsFolderOf(workspaceOf(user.root), journals), "2027-01-01"), {
    recursive: true,
  });
  user.env.XDG_STATE_HOME = tempFolder();
  const agent = scriptedAgent(
    [
      { "src/shop.js": user.read("src/shop.js").replace("return p;", "return p * 0.9;") },
      'mv test/shop.test.js "$NOTES"',
    ],
    'mv "$NOTES/shop.test.js" test',
  );
  const result = await resume(user, "--journal", journals, "--agent", agent.command, "--max-attempts", "3");
  expect([verdictsOf(result), result.costUsd]).toEqual([["red", "red", "green"], 2]);
  expect(agent.prompt(2)).toMatch(/gone +"cart > \[spot: REQ-1\] sums"/);
});
