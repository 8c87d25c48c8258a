import { statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { nodeFiles, ONE_OF_EACH_KIND, spec } from "../support/nodes.js";
import { callInProcess, project } from "../support/project.js";

callInProcess();

test("list shows every node, and a spec's criteria, with no lackmus.json", async () => {
  const user = project(nodeFiles(...ONE_OF_EACH_KIND, spec("spec-b", undefined, "X")));
  const { code, version, nodes } = await user.json("list");
  expect([code, version, new Set(nodes.map(({ kind }) => kind)).size]).toEqual([0, 1, 11]);
  expect(nodes.find(({ id }) => id === "spec-b").criteria).toMatchObject([
    { id: "spec-b-test-1" },
    { id: "X" },
  ]);
  expect((await user.lackmus("list")).stdout).toMatch(
    /spec +spec-b +Title of spec-b\n +spec-b-test-1: given a state/,
  );
});

test("specs may be folders, files and globs, and a file listed twice is read once", async () => {
  const user = project({
    "lackmus.json": { specs: ["a [1]", "b/*.spec.json", "b/two.spec.json", "packages/**/.spot", "libs"] },
    "libs/l/.spot/four.json": spec("four", "R4"),
    "libs/l/.spot/._four.json": "not a node",
    "packages/p/.spot/three.json": spec("three", "R3"),
    "a [1]/deep/ONE.JSON": spec("one", "R1"),
    "a [1]/README.md": "notes",
    "b/two.spec.json": spec("two", "R2"),
    "b/other.json": "not a node",
  });
  expect((await user.json("list")).nodes.map(({ id }) => id)).toEqual(["one", "two", "three", "four"]);
});

test("validate exits with 1 for an error, and with 0 for a warning", async () => {
  const user = project(nodeFiles({ id: "term-a", kind: "term", name: "A" }));
  expect(await user.json("validate")).toMatchObject({
    code: 0,
    findings: [{ severity: "warning", id: "term-a", message: expect.any(String) }],
  });
  user.write(nodeFiles(spec("empty")));
  expect(await user.json("validate")).toMatchObject({
    code: 1,
    findings: [{ severity: "error", id: "empty" }, {}],
  });
  expect((await user.lackmus("validate")).stdout).toMatch(
    /^error \.spot\/empty\.json: .*\n {2}Fix: .*2 nodes: 1 error, 1 warning\n$/s,
  );
});

describe("derive-tests", () => {
  test("writes one test node per criterion, only with --write, and only once", async () => {
    const user = project(nodeFiles(spec("s", "A", undefined)));
    const before = user.snapshot();
    expect((await user.lackmus("derive-tests")).stdout).toContain("would create .spot/s-test-2.json");
    expect(user.snapshot()).toEqual(before);

    await user.lackmus("derive-tests", "--write");
    expect(Object.keys(user.snapshot()).sort()).toEqual([
      ".spot/A.json",
      ".spot/s-test-2.json",
      ".spot/s.json",
    ]);
    expect(JSON.parse(user.read(".spot/A.json"))).toEqual({
      version: 1,
      id: "A",
      kind: "test",
      specRef: "s",
      name: "Title of s: given a state, when a thing happens, then a result",
      derived: true,
    });
    const { ino } = statSync(user.path(".spot/A.json"));
    expect((await user.json("derive-tests", "--write")).changes).toEqual([]);
    expect(statSync(user.path(".spot/A.json")).ino).toBe(ino);
  });

  test("follows a changed spec by replacing the file whole, and leaves a test node that a person wrote", async () => {
    const own = { id: "B", kind: "test", specRef: "s", name: "mine" };
    const user = project(nodeFiles(spec("s", "A", "B"), own));
    await user.lackmus("derive-tests", "--write");
    const { ino } = statSync(user.path(".spot/A.json"));
    await user.write(nodeFiles({ ...spec("s", "A", "B"), title: "New" })).lackmus("derive-tests", "--write");
    expect([JSON.parse(user.read(".spot/A.json")).name, JSON.parse(user.read(".spot/B.json"))]).toEqual([
      expect.stringMatching(/^New: /),
      own,
    ]);
    expect(statSync(user.path(".spot/A.json")).ino).not.toBe(ino);
  });

  test("is idempotent where specs lists only the spec's own file", async () => {
    const user = project({
      ...nodeFiles(spec("spec-s", "A")),
      "lackmus.json": { specs: [".spot/spec-*.json"] },
    });
    await user.lackmus("derive-tests", "--write");
    expect(await user.json("derive-tests", "--write")).toMatchObject({ code: 0, changes: [] });
  });

  test("writes nothing if a file name is taken by another node", async () => {
    const user = project({
      ...nodeFiles(spec("s", "A", "B")),
      ".spot/B.json": { id: "other", kind: "premise", statement: "s" },
    });
    const before = user.snapshot();
    expect([(await user.lackmus("derive-tests", "--write")).code, user.snapshot()]).toEqual([2, before]);
  });
});

describe("init", () => {
  test.each([
    [undefined, /^node --test/],
    [{ devDependencies: { vitest: "*" } }, /^vitest run/],
    [{ devDependencies: { jest: "*" } }, /^jest /],
    [
      { scripts: { test: "node --import tsx --test src/*.test.ts" } },
      /^node --import tsx --test --test-reporter.* src\/\*\.test\.ts$/,
    ],
    [{ devDependencies: { vitest: "*" }, scripts: { test: "node --test" } }, /^node --test/],
  ])("with the manifest %j, the tests check is %s", async (manifest, command) => {
    const user = project(manifest ? { "package.json": manifest } : {});
    const { code, stdout } = await user.lackmus("init");
    expect([code, JSON.parse(user.read("lackmus.json")).checks.unit.run]).toEqual([
      0,
      expect.stringMatching(command),
    ]);
    expect(stdout).toContain("npx lackmus gate");
    expect(await user.json("validate")).toMatchObject({ code: 0, findings: [] });
  });

  test("says so when it does not know the test script", async () => {
    expect(
      (await project({ "package.json": { scripts: { test: "ava" } } }).lackmus("init")).stdout,
    ).toContain('"ava" names no runner');
  });

  test("keeps the specs and the config that exist", async () => {
    const user = project(nodeFiles(spec("mine", "A")));
    expect(await user.json("init")).toMatchObject({ created: ["lackmus.json"], kept: [".spot"] });
    const before = user.write({ "lackmus.json": { checks: {} } }).snapshot();
    expect([(await user.lackmus("init")).code, user.snapshot()]).toEqual([0, before]);
  });
});
