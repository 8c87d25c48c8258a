// What init finds in a project, and what it writes for it.

import { execFileSync } from "node:child_process";
import { chmodSync, cpSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadGraph, openProject } from "../../src/config/project.js";
import { adaptScript } from "../../src/scaffold/detect/node-command.js";
import { findProjectRoot } from "../../src/scaffold/detect/project-root.js";
import { init } from "../../src/scaffold/init.js";
import { renderInit } from "../../src/scaffold/init-text.js";
import { REPORT_FLAGS, runnersInChecks, TEST_COMMANDS } from "../../src/scaffold/runners.js";
import { proposedTestFile } from "../../src/scaffold/test-file.js";
import { validate } from "../../src/spec/validate.js";
import { expand } from "../../src/support/globs.js";
import { needSampleData, SAMPLE_DATA } from "../support/needs.js";
import { nodeFiles, spec } from "../support/nodes.js";
import { COMMAND, callInProcess, project, run } from "../support/project.js";

callInProcess();

const AWKWARD = '-it\'s "é" $(touch x) [a]{report,b}(c)*!';
const TEST_PROJECT = '<Project><ItemGroup><PackageReference Include="xunit" /></ItemGroup></Project>';
const testing = (script) => ({ scripts: { test: script } });
const solution = (...paths) =>
  paths.map((path) => `Project("{1}") = "P", "${path}", "{2}"\r\nEndProject`).join("\r\n");

async function initialised(files, user = project(files)) {
  const result = await init(user.root);
  const { config } = openProject(user.root);
  const runs = Object.values(config.checks).map((check) => check.run);
  return {
    ...result,
    user,
    config,
    runs,
    where: result.runners.map(({ runner, folder }) => `${runner}@${folder}`),
  };
}

describe("runners", () => {
  test.each([
    [{ "package.json": { devDependencies: { mocha: "*" } } }, /^mocha /, "test/spec.test.mjs"],
    [{ "package.json": testing("vitest"), "src/a.spec.ts": "" }, /^vitest run/, "src/spec.spec.ts"],
    [
      { "package.json": { scripts: { test: "npm run unit", unit: "jest -i" } } },
      /^jest .* -i$/,
      "test/spec.test.js",
    ],
    [
      { "package.json": { scripts: { pretest: "tsc", test: "jest" } }, "yarn.lock": "" },
      /^yarn run pretest && jest /,
      "test/spec.test.js",
    ],
    [
      { "package.json": { devDependencies: { jest: "*" } }, ".pnp.cjs": "" },
      /^yarn jest /,
      "test/spec.test.js",
    ],
    [
      {
        "package.json": { scripts: { test: "npm run unit", preunit: "tsc", unit: "jest" } },
        "src/__tests__/a.js": "",
      },
      /^npm run preunit && jest /,
      "src/__tests__/spec.test.js",
    ],
    [{ "package.json": testing("node --test test/*.js"), "test/a.js": "" }, /^node /, "test/spec.test.js"],
    [{ "pytest.ini": "testpaths = checks", "checks/test_a.py": "" }, /^pytest /, "checks/test_spec.py"],
    [{ "package.json": {}, "pyproject.toml": "" }, /^pytest /, "tests/test_spec.py"],
    [{ "test/test_spec.py": "", "docs/requirements.txt": "" }, /^pytest /, "test/test_spec2.py"],
    [{ "pyproject.toml": "", "uv.lock": "" }, /^uv run pytest /, "tests/test_spec.py"],
    [{ "setup.py": "", ".venv/bin/pytest": "" }, /^\.venv\/bin\/pytest /, "tests/test_spec.py"],
    [{ "go.mod": "", "cart/a_test.go": "" }, /^gotestsum .* -count=1/, "cart/spec_test.go"],
    [
      { "pom.xml": "", "a/pom.xml": "", "a/src/test/java/com/examples/ATest.java": "" },
      /^mvn /,
      "a/src/test/java/com/examples/SpecTest.java",
    ],
    [{ "build.gradle.kts": "", gradlew: "" }, /^sh \.\/gradlew cleanTest/, "src/test/java/SpecTest.java"],
    [
      { "My App.sln": solution("t\\T.fsproj"), "t/t.fsproj": "", "t/A.Tests.fsproj": "" },
      /^dotnet test 'My App.sln' --logger trx/,
      "t/SpecTests.fs",
    ],
    [
      {
        "A.slnx": '<Project Path="T/T.csproj" />',
        "T/T.csproj": TEST_PROJECT,
        "global.json": { test: { runner: "Microsoft.Testing.Platform" } },
      },
      /^dotnet test --solution A.slnx --report-trx/,
      "T/SpecTests.cs",
    ],
  ])("%j", async (files, command, file) => {
    const { runs, user, config } = await initialised(files);
    expect(runs).toEqual([expect.stringMatching(command)]);
    expect(proposedTestFile(user.root, config.checks)).toBe(file);
  });

  test("each language of a repository gets a check, and what has no tests or is not its own gets none", async () => {
    const user = project({
      "package.json": { devDependencies: { lackmus: "*" } },
      "web/package.json": testing("vitest"),
      "web/src/a.test.ts": "",
      "api/pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['lib']",
      "api/tests/test_a.py": "",
      "java/pom.xml": "",
      "java/mvnw": "",
      "java/src/test/java/ATest.java": "",
      "tool/go.mod": "",
      "broken/package.json": "{",
      "examples/go.mod": "",
      "examples/a_test.go": "",
      "web/test/sample/package.json": testing("jest"),
      "web/test/sample/a.test.js": "",
      "ignored/go.mod": "",
      "ignored/a_test.go": "",
      ".gitignore": "ignored",
    });
    chmodSync(user.path("java/mvnw"), 0o755);
    const { where, config, notes } = await initialised({}, user);
    expect(where).toEqual(["vitest@web", "pytest@api", "maven@java"]);
    expect(config.checks["unit-api"].env).toEqual({});
    expect(config.checks["unit-java"].run).toMatch(/^cd java && \.\/mvnw /);
    expect(notes.join("\n")).toMatch(/broken was left out.*Go in tool got no check/s);
  });

  const MEMBER = { "a/package.json": testing("jest"), "a/a.test.js": "" };
  test.each([
    ['"posttest"', { "package.json": { scripts: { test: "jest", posttest: "node e2e.js" } } }],
    [
      "e2e.js",
      { ...MEMBER, "package.json": { workspaces: ["a"], ...testing("npm test -ws && node e2e.js") } },
    ],
    [
      '"pretest"',
      { ...MEMBER, "package.json": { workspaces: ["a"], scripts: { pretest: "tsc", test: "npm test -ws" } } },
    ],
    ["e2e/test_b.py", { "api/setup.py": "", "api/test_a.py": "", "e2e/test_b.py": "" }],
  ])("what no check runs is named: %s", async (name, files) => {
    expect((await initialised(files)).notes.join()).toContain(name);
  });

  test("a solution runs its test projects once, and one that it lacks is not forgotten", async () => {
    const { runs, workspace } = await initialised({
      "All.sln": Buffer.from(`\ufeff${solution("a\\A.csproj", "B\\b.csproj")}`, "utf16le"),
      "Part.sln": solution("a\\A.csproj"),
      "a/A.csproj": TEST_PROJECT,
      "b/B.csproj": TEST_PROJECT,
      "c/C.csproj": TEST_PROJECT,
    });
    expect(runs.map((command) => command.split(" --")[0])).toEqual([
      "dotnet test All.sln",
      "cd c && dotnet test C.csproj",
    ]);
    expect(workspace.solutions).toEqual(["All.sln", "Part.sln"]);
  });

  test("a folder's name stays text in the command and in the glob", async () => {
    const report = `${AWKWARD}/target/surefire-reports/TEST-a.xml`;
    const { user, config } = await initialised({ [`${AWKWARD}/pom.xml`]: "", [report]: "" });
    const { run: command, reports } = config.checks.unit;
    const script = command.replaceAll("{report}", "replaced").replace(/mvn .*/, "pwd");
    expect(execFileSync("sh", ["-c", script], { cwd: user.root }).toString()).toBe(`${user.path(AWKWARD)}\n`);
    expect(expand(user.root, reports[0], "*")).toEqual([report]);
    expect(runnersInChecks(config.checks)).toEqual([{ runner: "maven", folder: AWKWARD }]);
  });
});

describe("a test script", () => {
  test.each([
    ["vitest", "vitest --config a.ts run --reporter verbose -u", "vitest run FLAGS --config a.ts"],
    ["vitest", "tsc -b && cross-env TZ=UTC vitest watch", "tsc -b && cross-env TZ=UTC vitest run FLAGS"],
    [
      "jest",
      "node --experimental-vm-modules node_modules/jest/bin/jest.js --watchAll=true",
      "node --experimental-vm-modules node_modules/jest/bin/jest.js FLAGS",
    ],
    ["vitest", "vitest --changed origin/main --silent", "vitest run FLAGS --silent"],
    ["jest", "jest --changedSince=main -i", "jest FLAGS -i"],
    ["jest", "react-scripts test --env=jsdom", "react-scripts test FLAGS --env=jsdom"],
    ["mocha", "nyc mocha -R dot 'test/**/*.@(js|cjs)'", "nyc mocha FLAGS 'test/**/*.@(js|cjs)'"],
    ["node", "node --watch --test-reporter=tap --test test/mocha/", "node --test FLAGS test/mocha/"],
  ])("keeps what %s needs of: %s", (runner, script, command) => {
    expect(adaptScript(runner, script)).toEqual({
      command: command.replace("FLAGS", REPORT_FLAGS[runner]),
      isWhole: true,
    });
  });

  test.each(["jest || true", "jest | tee log", 'sh -c "a && jest"', "jest && playwright test", "jest $(ls)"])(
    "that does more is named: %s",
    async (script) => {
      const { runs, notes } = await initialised({ "package.json": testing(script) });
      expect(runs).toEqual([TEST_COMMANDS.jest]);
      expect(notes.join()).toContain("does more than its check");
    },
  );

  test("of any words gives nothing, or a command with one report that does not watch", () => {
    const words = [
      "jest",
      "vitest",
      "node",
      "--test",
      "mocha",
      "&&",
      "|",
      '"',
      "'",
      "--watch",
      "run",
      "a",
      "{report}",
      "\n",
    ];
    const scripts = fc.array(fc.constantFrom(...words), { maxLength: 6 }).map((parts) => parts.join(" "));
    fc.assert(
      fc.property(fc.constantFrom(...Object.keys(TEST_COMMANDS)), scripts, (runner, script) => {
        const command = adaptScript(runner, script)?.command ?? "{report}";
        expect(command.split("{report}")).toEqual([
          expect.any(String),
          expect.not.stringContaining(" --watch"),
        ]);
      }),
      { seed: 7, numRuns: 2000 },
    );
  });
});

describe("workspaces", () => {
  const MEMBERS = {
    "packages/a/package.json": testing("jest"),
    "packages/a/src/a.test.js": "",
    "packages/build/package.json": testing("node --test"),
    "packages/build/b.test.js": "",
    "packages/untested/package.json": testing("jest"),
  };

  test.each([
    ["npm", { "package.json": { workspaces: ["packages/*"], ...testing("npm test --workspaces") } }],
    ["yarn", { "package.json": { workspaces: { packages: ["packages/*"] }, packageManager: "yarn@4.0.0" } }],
    ["pnpm", { "package.json": testing("pnpm -r test"), "pnpm-workspace.yaml": "packages: ['packages/*']" }],
  ])("%s, from its top", async (packageManager, files) => {
    const user = project({ ...files, ...MEMBERS });
    const result = await initialised({}, user);
    expect(result).toMatchObject({
      packageManager,
      where: ["jest@packages/a", "node@packages/build"],
      unknownScript: undefined,
    });
    expect(renderInit(result, user.root, false)).toContain(`Workspace: ${packageManager}, with 3 packages`);
  });

  test("a package without a script is left to the top's runner", async () => {
    const { where } = await initialised({
      "package.json": { workspaces: ["a"], ...testing("vitest") },
      "a/package.json": { devDependencies: { vitest: "*" } },
      "a/a.test.js": "",
    });
    expect(where).toEqual(["vitest@"]);
  });

  test.each([
    ["a member of a workspace", { "package.json": { workspaces: ["a"] }, "a/package.json": {} }, "a"],
    ["a project of a solution", { "S.sln": solution("a\\b\\b.csproj"), "a/b/b.csproj": "" }, "a/b"],
    ["a package in a project that is set up", { "lackmus.json": {}, "a/b/package.json": {} }, "a/b"],
    ["a folder with requirements", { "package.json": {}, "a/b/requirements.txt": "" }, "a/b"],
    ["the nearest project that is set up", { "package.json": {}, "a/lackmus.json": {} }, "a"],
    ["the nearest store", { "package.json": {}, "a/.spot/a.json": "" }, "a"],
    ["a repository with specs", { "a/.git/HEAD": "", "a/specs/x/spec.md": "- **FR-1**: Pay" }, "a"],
    ["the folder itself in a repository without", { "package.json": {}, "a/.git/HEAD": "" }, "a/b"],
    [
      "the folder itself where the specs are its own",
      { "a/.git/HEAD": "", "a/b/.specify/x": "", "a/b/specs/x/spec.md": "- **FR-1**: Pay" },
      "a/b",
    ],
    ["the folder itself", {}, "a/b"],
  ])("the top is %s", async (_, files, top) => {
    const user = project({ ...files, "a/b/file": "" });
    expect(await findProjectRoot(user.path("a/b"))).toBe(user.path(top));
  });

  test("the requirements of the docs make no project", async () => {
    const user = project({ "setup.py": "", "docs/requirements.txt": "" });
    expect(await findProjectRoot(user.path("docs"))).toBe(user.root);
  });

  test.each([
    [{ "package.json": { workspaces: ["a"] } }, "ROOT. To cover all of it, run `npx lackmus init` there."],
    [{ ".kiro/specs/x/requirements.md": "" }, "ROOT. To cover all"],
    [{ "lackmus.json": {} }, "ROOT is set up already"],
  ])("a package is told of the project above it: %j", async (files, note) => {
    const user = project({ ...files, "a/package.json": {} });
    expect((await init(user.path("a"))).notes).toEqual([
      expect.stringContaining(note.replace("ROOT", user.root)),
    ]);
  });

  test("a package finds the runner that its workspace has installed", async () => {
    const user = project({ "node_modules/.bin/jest": "", "a/package.json": testing("jest") });
    expect((await init(user.path("a"))).notes).toEqual([]);
  });

  test("a project inside another sees only its own files", async () => {
    const user = project({ "lackmus.json": {}, "test_a.py": "", "a/go.mod": "" });
    expect((await init(user.path("a"))).runners).toEqual([{ runner: "go", folder: "" }]);
  });
});

describe("specs", () => {
  const item = (id) => `# Title\n\n- **${id}**: It must work\n`;
  const FEATURE = "Feature: Cart\n  Scenario: Add\n    Given a cart\n";
  const OPENSPEC = "### Requirement: Pay\nIt SHALL pay.\n\n#### Scenario: Card\n- **WHEN** a\n- **THEN** b\n";
  const KIRO = "### Requirement 1\n\n#### Acceptance Criteria\n\n1. WHEN a THEN it SHALL b\n";
  const errorsIn = ({ root }) =>
    validate(loadGraph(openProject(root))).filter(({ severity }) => severity === "error");

  test("are found where they are, and their look-alikes are not", async () => {
    const alike = [
      "CHANGELOG.md",
      "node_modules/a/spec.md",
      ".specify/templates/spec-template.md",
      "docs/templates/a.md",
      "docs/spec-template.md",
      "specs/001-a/plan.md",
      "specs/001-a/checklists/requirements.md",
      "test/fixtures/specs/a/spec.md",
    ];
    const { config, created, user, specs } = await initialised({
      ...Object.fromEntries(alike.map((file) => [file, item("NO-1")])),
      ...nodeFiles(spec("s", "A")),
      "specs/001-a/spec.md": item("FR-001"),
      "openspec/specs/archive/spec.md": OPENSPEC,
      "openspec/changes/new/specs/pay/spec.md": OPENSPEC,
      "openspec/changes/archive/old/specs/pay/spec.md": OPENSPEC,
      ".kiro/specs/login/requirements.md": KIRO,
      ".kiro/specs/login/tasks.md": item("NO-2"),
      "features/cart/add.feature": FEATURE,
      "docs/Anforderungen.MD": Buffer.from(`\ufeff${item("REQ-7").replaceAll("\n", "\r\n")}`, "utf16le"),
      "README.md": "It meets REQ-7.\n\n```\n- **NO-3**: code\n```",
    });
    expect(config.specs).toEqual([
      ".spot",
      ".kiro/specs/*/requirements.md",
      "openspec/specs/**/spec.md",
      "specs/*/spec.md",
      "features/**/*.feature",
      "docs/Anforderungen.MD",
    ]);
    expect(specs.map(({ criteria }) => criteria)).toEqual([1, 1, 1, 1, 1, 1]);
    expect([created, errorsIn(user)]).toEqual([["lackmus.json"], []]);
  });

  test("a feature counts whatever its name", async () => {
    const files = ["todos", "tasks/add", "templates/edit", "mail-template"].map(
      (name) => `features/${name}.feature`,
    );
    const { config, specs } = await initialised(Object.fromEntries(files.map((file) => [file, FEATURE])));
    expect([config.specs, specs[0].files]).toEqual([["features/**/*.feature"], 4]);
  });

  test("a file with criteria is never left out for its name without a word", async () => {
    const files = [
      "docs/history.md",
      "examples/features/a.feature",
      "specs/001-a/security.md",
      "specs/templates/spec.md",
    ];
    const { notes } = await initialised({
      ...Object.fromEntries(files.map((file) => [file, file.endsWith(".md") ? item("R-1") : FEATURE])),
      "specs/001-a/spec.md": item("FR-001"),
      "CHANGELOG.md": "- Nothing yet",
      "vendor/a.md": item("R-1"),
    });
    expect(notes).toEqual([expect.stringContaining(`samples: ${files.join(", ")}. If`)]);
  });

  test("the store of a package that was set up first is named", async () => {
    const user = project({ "package.json": { workspaces: ["a"] }, "a/package.json": {} });
    await init(user.path("a"));
    expect((await init(user.root)).notes).toEqual([expect.stringContaining("a/.spot were left out")]);
  });

  test("a config under another letter case is not replaced by a new one", async () => {
    const user = project({ "Lackmus.json": {} });
    const before = user.snapshot();
    await expect(init(user.root)).rejects.toThrow("in lower case");
    expect(user.snapshot()).toEqual(before);
  });

  test("a glob stays where it takes in a file that cannot be read, and the errors are named", async () => {
    const { config, notes } = await initialised({
      "specs/a/spec.md": item("FR-001"),
      "specs/b/spec.md": "To be written",
      "features/a.feature": FEATURE,
      "features/broken.feature": "Scenario first\nFeature: x",
    });
    expect(config.specs).toEqual(["specs/*/spec.md", "features/**/*.feature"]);
    expect(notes).toEqual([expect.stringContaining("The specs have errors")]);
  });

  test("a folder's name stays text in their entries", async () => {
    const { user } = await initialised({
      [`${AWKWARD}/features/a.feature`]: FEATURE,
      [`${AWKWARD}/[b].md`]: item("R-1"),
    });
    expect(loadGraph(openProject(user.root)).nodes).toHaveLength(2);
  });

  test("are named, and no first spec is written, where a config lacks them", async () => {
    const { created, notes } = await initialised({ "lackmus.json": {}, "features/a.feature": FEATURE });
    expect([created, notes]).toEqual([[], [expect.stringContaining('"features/**/*.feature"')]]);
  });

  test("errors among them are announced", async () => {
    const { notes } = await initialised(nodeFiles(spec("a", "SAME"), spec("b", "SAME")));
    expect(notes).toEqual([expect.stringContaining("lackmus validate")]);
  });

  test("the public samples are adopted as they are", async (context) => {
    needSampleData(context);
    const user = project();
    cpSync(join(SAMPLE_DATA, "openspec"), user.path("openspec"), { recursive: true });
    cpSync(join(SAMPLE_DATA, "cdd-store", ".spot"), user.path(".spot"), { recursive: true });
    const before = user.snapshot();
    expect((await init(user.root)).specs).toMatchObject([
      { format: "nodes", files: 107 },
      { format: "OpenSpec", files: 3, criteria: 94 },
    ]);
    expect(user.snapshot()).toEqual({ ...before, "lackmus.json": expect.any(String) });
  });
});

describe("--twin", () => {
  const FEW = { TWIN_RUNS: "5" };

  test("runs at once with nothing installed, aligns nothing, and finds the bug that it invites", async () => {
    const user = project({
      "package.json": { type: "commonjs" },
      "a.test.js": 'require("node:test")("a", () => {});',
    });
    user.env = FEW;
    await init(user.root, { twin: true });
    expect(await user.json("gate")).toMatchObject({
      code: 1,
      checks: [{ verdict: "green" }, { name: "twin", verdict: "green" }],
      nodes: [{ convergence: "Pending" }, { convergence: "Pending" }],
    });
    const service = "twin/example-service.mjs";
    user.write({ [service]: user.read(service).replace("amount > stock", "amount >= stock") });
    expect(await user.lackmus("twin", "--seed", "1", "--runs", "100")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("divergence at step 2"),
    });
  });

  test("joins a project that is set up, from a subfolder, and overwrites nothing", async () => {
    const user = project({
      "package.json": { type: "module" },
      "lackmus.json": '{ "specs": [] } // mine',
      "twin/example-service.mjs": "process.exit(1);",
    });
    const before = user.snapshot();
    const inFolder = (...args) =>
      run(process.execPath, [COMMAND, ...args], { cwd: user.path("twin"), env: FEW });
    const { stdout } = await inFolder("init", "--twin");
    expect(stdout).toContain('"kind":"twin"');
    expect(user.snapshot()).toMatchObject(before);
    expect((await inFolder(.../`npx lackmus (twin \S+)`/.exec(stdout)[1].split(" "))).code).toBe(0);
    expect(await init(user.root, { twin: true })).toMatchObject({
      created: [],
      kept: ["lackmus.json", "twin/example.twin.ts"],
    });
  });
});

test.for([
  ["two plain suites", {}, [[], []]],
  [
    "a build before the second",
    { "b/package.json": { scripts: { pretest: "tsc", test: "node --test" } } },
    [[], undefined],
  ],
  [
    "a build before the first",
    { "a/package.json": { scripts: { test: "tsc && node --test" } } },
    [undefined, undefined],
  ],
  ["a database that they may share", { "compose.yaml": "" }, [undefined, undefined]],
  [
    "a client of one",
    { "package.json": { workspaces: ["*"], dependencies: { pg: "8" } } },
    [undefined, undefined],
  ],
])("init lets suites overlap only where it is sure: %s", async ([, files, needs]) => {
  const member = (name) => ({
    [`${name}/package.json`]: { scripts: { test: "node --test" } },
    [`${name}/a.test.js`]: "",
  });
  const user = project({ "package.json": { workspaces: ["*"] }, ...member("a"), ...member("b"), ...files });
  await init(user.root);
  expect(Object.values(JSON.parse(user.read("lackmus.json")).checks).map((check) => check.needs)).toEqual(
    needs,
  );
});
