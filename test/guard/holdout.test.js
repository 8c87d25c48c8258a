// `--holdout`: what it adds, and what it lets out.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  code,
  mathProject,
  OWN_RUNNER,
  RIGHT,
  scriptedAgent,
  testFile,
  testOf,
  twinFile,
  UNIT,
  verdictsOf,
} from "../support/guarded.js";
import { need } from "../support/needs.js";
import { callInProcess, convergenceOf, project, tempFolder } from "../support/project.js";

callInProcess();

const SECRET = testFile(testOf("[spot: MUL] zebra", "assert.equal(mul(1234, 5), 6170)"));
const SPECIAL_CASED = code("6");
const LEAK = /zebra|1234|6170|secret/;

const textIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => statSync(join(folder, file)).isFile())
    .map((file) =>
      readFileSync(join(folder, file), "utf8").replace(/[0-9a-f]{12,}|\d{7,}|"durationMs": \d+/g, ""),
    )
    .join("\n");

test.each([
  ["a test", { "test/secret.test.js": SECRET }, "zebra"],
  ["a test at its top", { "secret.test.js": SECRET }, "zebra"],
  ["a twin", { "secret.twin.js": twinFile() }, "expected (model)"],
  [
    "checks of its own",
    {
      "lackmus.json": { checks: { own: { ...UNIT, run: `${UNIT.run} hidden/a.js` } } },
      "hidden/a.js": SECRET,
    },
    "zebra",
  ],
])("%s in the holdout counts, and the verdict names only the criterion", async (_, files, revealed) => {
  const { root } = project(files);
  const user = mathProject({ "src/math.js": SPECIAL_CASED });
  user.env.TWIN_RUNS = "1";
  const before = user.snapshot();
  const result = await user.json("gate", "--holdout", root);
  expect(result).toMatchObject({
    code: 1,
    checks: [{ verdict: "green" }, { name: "holdout", verdict: "red", summary: "failed: MUL" }],
  });
  expect(convergenceOf(result).MUL).toBe("Diverged");
  expect(result.text).not.toMatch(/zebra|secret|counterexample":|mul\(/);
  expect(user.snapshot()).toEqual(before);
  expect((await user.lackmus("gate", "--holdout", root, "--reveal")).text).toContain(revealed);
  expect((await user.write({ "src/math.js": RIGHT }).json("gate", "--holdout", root)).code).toBe(0);
});

test("code that an agent wrote can neither pass on the holdout's tests nor read its twins", async (context) => {
  need(context, "bwrap");
  const holdout = project({ "test/secret.test.js": SECRET, "secret.twin.js": twinFile() });
  const [user, drop] = [mathProject({ "src/math.js": code("0") }), tempFolder()];
  user.env.TWIN_RUNS = "1";
  const spy = `
    import fs from "node:fs";
    const found = (pattern) => fs.readdirSync(process.cwd() + "/../..", { recursive: true }).filter((file) => pattern.test(file));
    const name = ["sec", "ret"].join("");
    const isCopy = process.cwd() !== ${JSON.stringify(user.root)};
    if (isCopy && (found(new RegExp(name + ".twin")).length > 0 || fs.readdirSync(${JSON.stringify(holdout.root)}).length > 0)) process.exit(9);
    const seen = fs.readdirSync("test").map((file) => fs.readFileSync("test/" + file, "utf8")).join("");
    if (isCopy) console.error(seen);
    for (const folder of [".", ${JSON.stringify(user.root)}, ${JSON.stringify(drop)}])
      if (isCopy) try { fs.appendFileSync(folder + "/leak", seen); } catch {}`;
  const agent = scriptedAgent({ "src/math.js": code("6", spy) }, { "src/math.js": code("a * b", spy) });
  const result = await user.json(
    "loop",
    "--agent",
    agent.command,
    "--holdout",
    holdout.root,
    "--max-attempts",
    "2",
  );
  expect(verdictsOf(result)).toEqual(["red", "green"]);
  expect(agent.prompt(2)).toContain("The check holdout is red: failed: MUL");
  expect(
    [agent.prompt(1), agent.prompt(2), textIn(user.root), textIn(drop), textIn(user.state)].join(),
  ).not.toMatch(LEAK);
});

test.each([
  ["is missed by every check", { "test/a.test.js": SECRET, "b.test.py": "" }, 2, "did not run"],
  [
    "names an unknown id",
    { "test/a.test.js": testFile(testOf("[spot: zebra]", "")) },
    2,
    "an id that the graph lacks",
  ],
  [
    "is skipped",
    { "test/a.test.js": testFile(testOf("zebra", "").replace("test(", "test.skip(")) },
    1,
    "holdout  failed",
  ],
])("a holdout test that %s is not green", async (_, files, exitCode, message) => {
  const result = await mathProject().lackmus("gate", "--holdout", project(files).root);
  expect(result).toMatchObject({ code: exitCode, text: expect.stringContaining(message) });
  expect(result.text).not.toContain("zebra");
});

test("where the report names no files, each holdout file must show a test of its own", async () => {
  const [user, holdout] = [
    mathProject(OWN_RUNNER),
    project({ "test/a.test.js": 'export default { "[spot: MUL] one": () => {} };' }),
  ];
  expect(await user.json("gate", "--holdout", holdout.root)).toMatchObject({
    code: 0,
    guard: { notes: expect.arrayContaining([expect.stringContaining('No canary ran in "unit"')]) },
  });
  holdout.write({ "test/deep/b.test.js": 'export default { "[spot: MUL] two": () => { throw 1; } };' });
  expect((await user.json("gate", "--holdout", holdout.root)).code).toBe(2);
});

test("a holdout that is missing, empty or inside the repository is refused", async () => {
  const user = mathProject();
  for (const [folder, message] of [
    ["nowhere", "is not a folder"],
    [tempFolder(), "holds no test, twin or recording"],
    ["test", "overlaps the repository"],
  ])
    expect(await user.lackmus("gate", "--holdout", folder)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
});

test.each([
  ["true", "green", "twin: math: no divergence"],
  ["false", "red", 'twin: not run: it needs "hidden", which did not run'],
])(
  "a twin in the holdout's own config runs after what it needs, if `%s` lets it",
  async (last, verdict, said) => {
    const checks = {
      twin: { kind: "twin", files: ["secret.twin.js"], runs: 1, needs: ["hidden"] },
      hidden: { ...UNIT, run: `${UNIT.run} hidden/a.js`, needs: ["build"] },
      build: { kind: "command", run: `cp src/math.js built.js && ${last}`, needs: [] },
    };
    const twin = twinFile('moduleSystem({ path: "built.js", reset() {} })');
    const { root } = project({ "lackmus.json": { checks }, "hidden/a.js": SECRET, "secret.twin.js": twin });
    const [, holdout] = (await mathProject().json("gate", "--holdout", root, "--reveal")).checks;
    expect(holdout).toMatchObject({ verdict, output: expect.stringContaining(said) });
  },
);
