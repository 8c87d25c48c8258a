// A ratchet is green only on a fresh figure that is no worse than its own floor.

import { mkdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { showFigure } from "../../../src/checks/ratchet/figure.js";
import { raiseFloors, readFloors } from "../../../src/checks/ratchet/floors.js";
import { openProject } from "../../../src/config/project.js";
import { floorsSchema } from "../../../src/config/ratchet.js";
import { configSchema } from "../../../src/config/schema.js";
import { compareFigures } from "../../../src/core/policy/ratchet.js";
import { runGate } from "../../../src/gate/gate.js";
import { FIXTURES, project, REPOSITORY, tempFolder } from "../../support/project.js";
import { COPY, floorOf, lcov, measure, ratchetProject } from "../../support/ratchets.js";

const published = (name) => JSON.parse(readFileSync(join(REPOSITORY, "schemas", name), "utf8"));
const fitsConfig = new Ajv().compile(published("lackmus.schema.json"));
const gate = async ({ root }) => (await runGate(openProject(root), { cwd: root })).judgement;

test.for([
  // As doubles, 57 / 100 * 100 is less than 57, and 0.1 + 0.7 is less than 0.8.
  ["57/100", "57", "higher", 0, 0],
  ["0.1", "0.8", "higher", 0.7, 0],
  ["2/6", "1/3", "higher", 0, 0],
  ["1/3", "33.333333333333333334", "higher", 0, -1],
  ["9007199254740993", "9007199254740992", "lower", 0, -1],
  ["-1.5e-7", "-0.00000015", "lower", 0, 0],
  ["-2", "-1", "lower", 0, 1],
  ["1E2", "99", "lower", 1e-7, -1],
])("%s against %s, where %s is better, with a slack of %d: %d", ([figure, floor, better, slack, order]) => {
  expect(compareFigures(figure, floor, better, slack)).toBe(order);
});

test("a share never shows as its floor, or as 100%, unless it is", () => {
  expect([showFigure("999999/1000000"), showFigure("0/5"), showFigure("1/200"), showFigure("5/5")]).toEqual([
    "99.99%",
    "0%",
    "0.5%",
    "100%",
  ]);
  expect([showFigure("90001/100000", "9/10"), showFigure("9/10", "90001/100000")]).toEqual([
    "90.001%",
    "90%",
  ]);
});

test.for([
  [10, {}, "green", "improved"],
  [9, {}, "green", "held"],
  [8, {}, "red", "slipped"],
  [8, { slack: 10 }, "green", "within-slack"],
  [8, { slack: 9.99 }, "red", "slipped"],
  [10, { floor: undefined }, "unknown", "no-floor"],
  [10, { floor: floorOf(0, "branches") }, "unknown", "other-floor"],
  [1, { floor: floorOf(90, "lines", "lower") }, "unknown", "other-floor"],
])("%d of 10 lines against 45 of 50, with %j, is %s", async ([covered, options, verdict, standing]) => {
  const result = await measure(lcov(covered, 10), { floor: floorOf("45/50"), ...options });
  expect([result.verdict, result.ratchet.standing]).toEqual([verdict, standing]);
  if (verdict === "unknown") expect(result.problems[0].fix).toContain("lackmus ratchet --write figure");
});

test("a command that fails is red, whatever it reports", async () => {
  const result = await measure(lcov(1, 1), { run: `${COPY}; echo why; exit 3`, floor: floorOf(0) });
  expect(result).toMatchObject({ verdict: "red", summary: "exited with code 3", output: "why" });
  expect(result.ratchet).toBeUndefined();
});

test("the command cannot lower the floor that it is held to", async () => {
  const run = `${COPY}; cp lower.json floors.json`;
  const files = { "lower.json": { floors: { figure: floorOf(0) } } };
  expect((await measure(lcov(1, 2), { run, floor: floorOf(100), files })).verdict).toBe("red");
});

test("a ratchet alone is no evidence", async () => {
  const { verdict, checks } = await gate(ratchetProject(lcov(1, 1), { floor: floorOf(100) }));
  expect([verdict, checks[0].verdict]).toEqual(["red", "green"]);
});

describe("a report counts only if this run wrote it", () => {
  const leftOver = (run, seconds) => {
    const user = ratchetProject(lcov(1, 1), {
      run,
      report: "out",
      floor: floorOf(0),
      files: { out: lcov(1, 1) },
    });
    if (seconds) utimesSync(user.path("out"), new Date(), Date.now() / 1000 + seconds);
    return user;
  };

  test.for([
    ["written again with the same content", "cat given > out", 0, "100% (1 of 1 lines covered)"],
    ["left over from a moment ago", "true", 0, "the report is stale"],
    ["dated a second ahead", "true", 1, "the report is stale"],
    ["dated far ahead, and then handled", "chmod 600 out", 3600, "the report is stale"],
    ["an old file that is moved there", "mv given out", 0, "the report is stale"],
    ["removed", "rm out", 0, "the report is missing"],
    ["a pipe", "rm out; mkfifo out", 0, "the report is not a file"],
  ])("%s", async ([, run, seconds, summary]) => {
    expect((await leftOver(run, seconds).measure()).summary).toContain(summary);
  });

  test.for([
    ["cat given > out", "green", "100%"],
    ["true", "unknown", "the report is stale"],
    ["cat given > out; false", "unknown", "not run"],
  ])("or a check that it needs: %s", async ([run, verdict, summary]) => {
    const checks = {
      figure: { kind: "ratchet", needs: ["make"], report: "out" },
      make: { kind: "command", run },
    };
    const user = leftOver("", -1).write({ "lackmus.json": { specs: [], checks } });
    expect((await gate(user)).checks[0]).toMatchObject({
      verdict,
      summary: expect.stringContaining(summary),
    });
  });

  test("under guard, no link is followed to it", async () => {
    const user = ratchetProject(lcov(1, 1), {
      run: "cat given > to/out",
      report: "to/out",
      floor: floorOf(0),
    });
    mkdirSync(user.path("elsewhere"));
    symlinkSync("elsewhere", user.path("to"));
    expect((await user.measure()).verdict).toBe("green");
    expect((await user.measure({ isolation: { temp: tempFolder() } })).summary).toBe(
      "the report is behind a link",
    );
  });
});

describe("floors.json", () => {
  const stored = readFileSync(join(FIXTURES, "formats", "floors-1.json"), "utf8");
  const level = (figure, measures = "lines", better = "higher") => ({ figure, measures, better });
  const raise = ({ root }, levels) => raiseFloors(root, new Map(Object.entries(levels)));

  test("[spot: LM-FORMAT-FLOORS] of version 1 opens whole, and fits the published schema", () => {
    const floors = [...readFloors(project({ "floors.json": stored }).root)];
    expect(Object.fromEntries(floors)).toMatchObject({
      coverage: level("45/50"),
      mutation: level("87.5", "mutants"),
      bundle: level("9007199254740993", "$.bytes", "lower"),
    });
    const { title: _, ...schema } = published("floors.schema.json");
    expect(schema).toEqual(z.toJSONSchema(floorsSchema, { io: "input", target: "draft-7" }));
    const fits = new Ajv().compile(schema);
    expect([fits(JSON.parse(stored)), fits({ floors: { a: floorOf("1/0") } })]).toEqual([true, false]);
  });

  test("takes only what is better or new, and keeps the rest of its text", () => {
    const text = stored.replaceAll("\n", "\r\n");
    const user = project({ "floors.json": text });
    const unfit = {
      coverage: level("9/10"),
      mutation: level("1/2", "mutants"),
      bundle: level("1", "$.other", "lower"),
    };
    expect([raise(user, unfit), user.read("floors.json")]).toEqual([[], text]);
    expect(raise(user, { bundle: level("9007199254740992.5", "$.bytes", "lower") })).toEqual(["bundle"]);
    expect(user.read("floors.json")).toBe(text.replace("740993", "740992.5"));
    expect(raise(user, { 'a "new" one': level("1/3") })).toEqual(['a "new" one']);
    expect([...readFloors(user.root).values()].map(({ figure }) => figure)).toEqual([
      "45/50",
      "87.5",
      "9007199254740992.5",
      "1/3",
    ]);
    expect(user.read("floors.json")).not.toMatch(/[^\r]\n/);
  });

  test.for([
    [{ version: 2, floors: [] }, "Upgrade Lackmus"],
    [{ floors: { figure: floorOf("90%") } }, "Give a number, or a share"],
    [{ floors: { figure: floorOf("3/2") } }, "out of range"],
    [{ floors: { figure: 90 } }, "Give an object"],
    [JSON.stringify({ floors: { figure: floorOf(7) } }).replace("7", "1e-999999999"), "out of range"],
    ["<<<<<<< HEAD", "Broken JSON"],
  ])("that is %j is refused, and left as it is", ([floors, message]) => {
    const user = project({ "floors.json": floors });
    const before = user.snapshot();
    expect(() => raise(user, { other: level("1/1") })).toThrow(message);
    expect(user.snapshot()).toEqual(before);
  });
});

test.for([
  [{ run: COPY }, undefined],
  [{ needs: ["a"], report: "out", path: "$.a", better: "lower" }, undefined],
  [{ report: "out" }, "run"],
  [{ needs: ["a"] }, "report"],
  [{ run: COPY, path: "$.a" }, "better"],
  [{ run: COPY, better: "lower" }, "better"],
  [{ run: COPY, path: "$.a", better: "lower", metric: "lines" }, "metric"],
  [{ run: COPY, slack: -1 }, "slack"],
])("in the check %j, Lackmus and the published schema find fault with: %s", ([check, field]) => {
  const config = { checks: { figure: { kind: "ratchet", ...check } } };
  expect(configSchema.safeParse(config).error?.issues[0].path.at(-1)).toBe(field);
  expect(fitsConfig(config)).toBe(field === undefined);
});
