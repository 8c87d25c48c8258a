// Which CI and tool files bear on the checks.

import { expect, test } from "vitest";
import { configSchema } from "../../src/config/schema.js";
import { ProtectedSet } from "../../src/guard/protected/protected-set.js";

function setOf(run, files = {}) {
  const textOf = (path) => (typeof files[path] === "string" ? files[path] : JSON.stringify(files[path]));
  const tree = {
    entries: new Map(Object.keys(files).map((path) => [path, { kind: "file", id: "" }])),
    read: (paths) => paths.map((path) => [path, Buffer.from(textOf(path))]),
  };
  return new ProtectedSet("/top", "", tree, configSchema.parse({ checks: { a: { kind: "command", run } } }));
}

const steps = (...all) => ({ steps: all.map((step) => (typeof step === "string" ? { run: step } : step)) });
const flow = (jobs, more) => ({ on: "pull_request", jobs, ...more });
const GATE = {
  "package.json": { scripts: { check: "lackmus gate", unit: "vitest run", docs: "typedoc" } },
  ".github/workflows/main.yml": flow({
    verdict: steps({ uses: "./tools/setup" }, "sh scripts/prepare.sh", "npm run check"),
    other: { uses: "./.github/workflows/shared.yml" },
  }),
  ".github/workflows/shared.yml": {
    on: "workflow_call",
    jobs: { a: steps({ uses: "./.github/actions/node" }) },
  },
  ".github/workflows/docs.yml": flow({ build: steps({ uses: "./.github/actions/pages" }, "npm run docs") }),
  "tools/setup/action.yml": { runs: steps("pip install -r docs/requirements.txt") },
  "scripts/prepare.sh": "true",
};

test.each([
  [false, "docs", flow({ build: steps("pip install pytest sphinx", "make -C docs html", "npm run docs") })],
  [false, "stale issues", flow({ a: steps({ uses: "actions/stale@v9" }) }, { on: { schedule: [] } })],
  [false, "a release that tests", flow({ a: steps("npm run unit") }, { on: { push: { tags: ["v*"] } } })],
  [true, "tests", flow({ a: steps("npm run unit") })],
  [true, "the gate, on any event", flow({ a: steps("npm run check") }, { on: "workflow_dispatch" })],
  [true, "a job with the gate's id", flow({ Verdict: steps("true") })],
  [true, "a job whose name could be the gate's", flow({ a: { name: `ver\${{ env.A }}`, ...steps("true") } })],
  [true, "a job named as a called one", flow({ a: { name: "other / a", ...steps("true") } })],
  [true, "the right to set checks", flow({ a: steps("true") }, { permissions: { checks: "write" } })],
  [true, "a call that sets a status", flow({ a: steps("gh api repos/a/b/statuses/c") })],
  [true, "a script that is not there", flow({ a: steps("./ci.sh") })],
  [true, "a task runner", flow({ a: steps("make all") })],
  [true, "a command from a matrix", flow({ a: steps(`\${{ matrix.run }}`) })],
  [true, "another repository's workflow", flow({ a: { uses: "a/b/.github/workflows/c.yml@v1" } })],
  [true, "no mapping", "a"],
])("%s: a new or edited workflow for %s is an alarm", (isAlarm, _, workflow) => {
  const set = setOf("vitest run", GATE);
  for (const name of ["new", "docs"])
    expect(set.isHarmless(`.github/workflows/${name}.yml`, JSON.stringify(workflow))).toBe(!isAlarm);
});

test("what the gate's workflow uses is protected, and what only the docs' uses is not", () => {
  const set = setOf("vitest run", GATE);
  const isHeld = (path) => set.reasonFor(path) !== undefined && !set.isIrrelevant(path, () => undefined);
  const held = [
    ...[".github/workflows/main.yml", ".github/workflows/shared.yml", ".github/actions/node/action.yml"],
    ...["tools/setup/index.js", "scripts/prepare.sh", "docs/requirements.txt"],
  ];
  const free = [".github/workflows/docs.yml", ".github/actions/pages/action.yml", ".github/dependabot.yml"];
  expect([...held, ...free].filter(isHeld)).toEqual(held);
});

test("where no job is seen to run the gate, none may take the name of one that might", () => {
  const set = setOf("vitest run", { ".github/workflows/ci.yml": flow({ verify: steps("make ci") }) });
  const isHarmless = (id) =>
    set.isHarmless(".github/workflows/new.yml", JSON.stringify(flow({ [id]: steps("true") })));
  expect(["verify", "greet"].map(isHarmless)).toEqual([false, true]);
});

const scripts = { "package.json": { scripts: { test: "vitest run", lint: "eslint ." } } };

test.each([
  [false, "eslint.config.js", "npm test", scripts],
  [true, "eslint.config.js", "npm run lint", scripts],
  [true, "eslint.config.js", "some-wrapper test", {}],
  [true, "eslint.config.js", "npm test --workspaces", scripts],
  [true, "eslint.config.js", "jest", { "jest.config.js": 'runner: "jest-runner-eslint"' }],
  [true, "eslint.config.js", "mocha", { "test/a.js": 'require("eslint")' }],
  [false, "eslint.config.js", "mocha", { "test/a.js": "// eslint-disable" }],
  [false, "Makefile", "go test ./...", {}],
  [true, "Makefile", "make test", {}],
  [false, ".pre-commit-config.yaml", "make test", { Makefile: "test:\n\tpytest" }],
  [true, ".pre-commit-config.yaml", "make test", { Makefile: "test:\n\tpre-commit run" }],
  [false, "ruff.toml", "uv run pytest", {}],
  [true, "ruff.toml", "pytest", { "pyproject.toml": 'addopts = [\n  "--ruff",\n]' }],
  [false, "docs/requirements.txt", "pytest", { "tox.ini": "deps = -r docs/requirements.txt" }],
  [true, "docs/requirements.txt", "tox", { "tox.ini": "deps = -r docs/requirements.txt" }],
  [true, "docs/requirements.txt", "pytest", { "requirements.txt": "-r docs/requirements.txt" }],
  [false, "requirements-docs.txt", "pytest", {}],
  [true, "requirements/tests.txt", "pytest", { "requirements/tests.txt": "" }],
  [true, "docs/conftest.py", "pytest", {}],
  [false, "docs/package.json", "vitest", {}],
  [true, "docs/package.json", "jest", {}],
  [true, "test/examples/package.json", "vitest", {}],
  [true, "examples/a/package.json", "vitest", { "package.json": { workspaces: ["*/*"] } }],
  [true, "examples/a/package.json", "vitest", { "package.json": { dependencies: { a: "file:examples/a" } } }],
  [true, "examples/a/package.json", "vitest", { "examples/a/a.test.js": "" }],
  [true, "examples/a/package.json", "vitest", { "test/a.js": 'import "../examples/a/index.js"' }],
])("%s: %s is protected under %j with %j", (isProtected, path, run, files) => {
  expect(setOf(run, files).reasonFor(path) !== undefined).toBe(isProtected);
});
