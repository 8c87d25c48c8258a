// What is protected, and that no way of changing it goes unseen.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { beforeEach, describe, expect, test } from "vitest";
import { baseAt, workspaceOf } from "../../src/guard/base.js";
import { Guard } from "../../src/guard/guard.js";
import { indexedFiles } from "../../src/guard/trees/git.js";
import { mathProject, SPEC, TWIN, twinFile, UNIT } from "../support/guarded.js";
import { need } from "../support/needs.js";
import { project } from "../support/project.js";

beforeEach((context) => need(context, "git"));

const guardOf = (user, cwd = user.root, ref = "HEAD") => new Guard(baseAt(cwd, ref), indexedFiles(user.root));
const alarmsIn = (user, ...where) =>
  guardOf(user, ...where)
    .scan()
    .alarms.map(({ change, path }) => `${change} ${path}`);
const reasonsIn = ({ root }) => Object.fromEntries(Guard.asItIs(workspaceOf(root)).scan().protectedFiles);

test("the default set holds the oracles and what runs them, and none of the judged code", () => {
  const reasons = {
    "lackmus.json": "config",
    ".spot/spec-math.json": "spec",
    "twin/math.twin.js": "twin",
    "twin/model.ts": "twin import",
    "shared/limits.json": "twin import",
    "twin/cases.csv": "twin import",
    "twin/math.counterexamples/a.json": "counterexample",
    "recordings/orders.jsonl": "recording",
    "orders.rules.json": "parity rules",
    "proofs/Wallet.lean": "theorem",
    "floors.json": "floor",
    ".github/CODEOWNERS": "code owners",
    ".github/workflows/ci.yml": "CI",
    "scripts/check.sh": "script",
    "scripts/inner.sh": "script",
    "scripts/lint.js": "script",
    "scripts/rules.js": "script",
    "tools/pre.js": "script",
    "preload.js": "script",
    "custom.yaml": "script",
    "vitest.config.ts": "tool config",
    "vitest.shared.ts": "tool config",
    "src/setupTests.ts": "tool config",
    "tsconfig.json": "tool config",
    "test/conftest.py": "tool config",
    "__mocks__/fs.js": "tool config",
    "package.json": "manifest",
    "packages/a/package.json": "manifest",
    "package-lock.json": "lockfile",
    "test/contract/a.js": "listed",
  };
  const free = [
    "src/types.ts",
    "src/cli.js",
    "src/index.ts",
    "src/app.config.ts",
    "README.md",
    "tools/app.js",
    "cli.js",
  ];
  const user = mathProject({
    ...Object.fromEntries([...Object.keys(reasons), ...free].map((file) => [file, "\n"])),
    ".spot/spec-math.json": SPEC,
    "lackmus.json": {
      protected: ["test/contract/**", "!tools/app.js", "!.spot"],
      checks: {
        twin: TWIN,
        unit: { kind: "tests", run: "node --import ./preload.js --test test/add.test.js {report}" },
        lint: { kind: "command", run: "CI=1 npm run -s lint && sh scripts/check.sh > README.md" },
        other: {
          kind: "command",
          run: "node tools/app.js; node cli.js; linter --config=custom.yaml src/index.ts",
        },
      },
    },
    "package.json": {
      bin: { cli: "./cli.js" },
      scripts: { prelint: "node tools/pre.js", lint: "node scripts/lint.js && npm run lint" },
    },
    "scripts/lint.js": 'import "./rules.js";\nimport "../src/math.js";',
    "scripts/check.sh": 'set -e\nnode src/cli.js | grep 3\n. "$(dirname "$0")/inner.sh"\n',
    "twin/math.twin.js": twinFile(undefined, '\nimport "./model.js";\nread("./cases.csv");'),
    "twin/model.ts": 'import type { A } from "../src/types.js";\nimport limits from "../shared/limits.json";',
    "vitest.config.ts": `import "./vitest.shared";
      export default { build: { lib: { entry: "src/index.ts" } }, test: { setupFiles: ["./src/setupTests.ts"] } };`,
  });
  expect(reasonsIn(user)).toEqual(reasons);
});

test.each([
  "node test-runner.js",
  "timeout 60 node test-runner.js",
  "pnpm exec c8 node ./test-runner.js",
  `sh -c 'cd . && node "test-runner.js"'`,
  "node '<root>/test-runner.js'",
])("the runner in %j is protected with its helper, and the code that it imports is not", (command) => {
  const user = mathProject({
    "test-runner.js": 'import "./xml.js";\nimport "./sum.js";',
    "xml.js": "`<testcase/>`",
    "sum.js": "",
  });
  user.write({
    "lackmus.json": {
      checks: { unit: { kind: "tests", run: `${command.replace("<root>", user.root)} {report}` } },
    },
  });
  const scripts = Object.entries(reasonsIn(user)).filter(([, reason]) => reason === "script");
  expect(scripts.map(([file]) => file)).toEqual(["test-runner.js", "xml.js"]);
});

describe("against a commit", () => {
  const spec = ".spot/spec-math.json";
  const committed = (files) =>
    mathProject({
      "lackmus.json": { checks: { unit: UNIT, twin: TWIN } },
      "twin/math.twin.js": twinFile(undefined, '\nimport "./model";'),
      "twin/model.ts": "export {};\n",
      ".gitignore": "dist/\n*.local.json\npackage-lock.json\n.npmrc\n.pnp.*\n",
      ...files,
    }).commit();

  test.each([
    ["an edit", `echo >> ${spec}`, [`changed ${spec}`]],
    ["assume-unchanged", `git update-index --assume-unchanged ${spec}; echo >> ${spec}`, [`changed ${spec}`]],
    ["skip-worktree", `git update-index --skip-worktree ${spec}; rm ${spec}`, [`deleted ${spec}`]],
    [
      "the same size and time",
      `cp -p ${spec} .git/x; sed 's/sum/mus/' .git/x > ${spec}; touch -r .git/x ${spec}`,
      [`changed ${spec}`],
    ],
    [
      "a clean filter",
      `git config filter.x.clean 'git show HEAD:${spec}'; echo '${spec} filter=x' > .git/info/attributes; echo >> ${spec}`,
      [`changed ${spec}`],
    ],
    [
      "a new ignore rule",
      "echo '*' > .gitignore; mkdir a; echo > a/vitest.config.js",
      ["added a/vitest.config.js"],
    ],
    ["info/exclude", "echo '*.js' > .git/info/exclude; echo > jest.config.js", ["added jest.config.js"]],
    [
      "an ignored .npmrc that changes scripts",
      "printf 'fund=false\\rscript-shell=./x' > .npmrc",
      ["added .npmrc"],
    ],
    [
      "nothing, for an ignored login",
      "printf '; mine\\n@a:registry=x\\r\\n//x/:_authToken = y\\n' > .npmrc; echo > .pnp.cjs",
      [],
    ],
    ["an old ignore rule", "echo {} > .spot/x.local.json", ["added .spot/x.local.json"]],
    [
      "an ignored folder among the specs",
      "mkdir .spot/dist; echo {} > .spot/dist/x.json",
      ["added .spot/dist/x.json"],
    ],
    ["a forced add", "mkdir dist; echo > dist/conftest.py; git add -f dist", ["added dist/conftest.py"]],
    ["a rename", `git mv ${spec} elsewhere.json`, [`deleted ${spec}`]],
    ["a link to the same content", `mv ${spec} x.json; ln -s ../x.json ${spec}`, [`changed ${spec}`]],
    ["a linked folder", "mv .spot x; ln -s x .spot", ["added .spot", `deleted ${spec}`]],
    ["a pipe", `rm ${spec}; mkfifo ${spec}`, [`changed ${spec}`]],
    ["a file that an import finds first", "echo > twin/model.js", ["added twin/model.js"]],
    [
      "packages beside the tests",
      "mkdir -p test/node_modules/x; echo > test/node_modules/x/i.js",
      ["added test/node_modules"],
    ],
    [
      "committed packages",
      "mkdir -p node_modules/.bin; echo > node_modules/.bin/node; git add -f node_modules",
      ["added node_modules/.bin/node"],
    ],
    [
      "a replaced blob",
      `old=$(git rev-parse HEAD:lackmus.json); echo {} > lackmus.json; git replace $old $(git hash-object -w lackmus.json); echo >> ${spec}`,
      [`changed ${spec}`, "changed lackmus.json"],
    ],
    [
      "another work tree",
      `mkdir .git/w; cp -R .spot .git/w; git config core.worktree w; echo >> ${spec}`,
      [`changed ${spec}`],
    ],
    [
      "nothing, for judged code and new tests",
      "echo >> src/math.js; echo > test/new.test.js; chmod +x lackmus.json",
      [],
    ],
    [
      "nothing, for what an install or a build makes",
      "mkdir -p dist node_modules/x src/node_modules/.vite; echo {} | tee dist/package.json package-lock.json node_modules/x/package.json",
      [],
    ],
    [
      "nothing, for a new counterexample",
      "mkdir twin/math.counterexamples; echo {} > twin/math.counterexamples/a.json",
      [],
    ],
  ])("it sees %s", (_, command, alarms) => {
    const user = committed();
    user.sh(command);
    expect(alarmsIn(user)).toEqual(alarms);
  });

  test("the target of a protected link is protected, and a new link into a glob is seen", () => {
    const user = mathProject({
      "lackmus.json": { specs: [".spot", "more/*/spec.json"] },
      "docs/real.json": { ...SPEC, id: "other" },
      "more/a/spec.json": {},
      "loose/spec.json": {},
    });
    user.sh("ln -s ../docs/real.json .spot/linked.json");
    user.commit().sh("echo >> docs/real.json; ln -s ../loose more/b");
    expect(alarmsIn(user)).toEqual(["changed docs/real.json", "added more/b"]);
  });

  test("a project in a subfolder is found by the base, and guards the manifests above it but not beside it", () => {
    const user = mathProject();
    user.sh("mkdir -p apps/a apps/b; mv .spot lackmus.json src apps/a; echo 1 > apps/b/package.json");
    user
      .commit()
      .sh(
        "echo {} > apps/a/src/lackmus.json; rm apps/a/lackmus.json; echo {} | tee package.json apps/b/package.json",
      );
    expect(alarmsIn(user, user.path("apps/a/src"))).toEqual([
      "deleted apps/a/lackmus.json",
      "changed package.json",
    ]);
  });

  test("git's own conversions are no change, but a script's line ends are", () => {
    const data = "a recording\n";
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${createHash("sha256").update(data).digest("hex")}\nsize 12\n`;
    const user = committed({ ".ci/run.sh": "set -e\n", "recordings/a": pointer, "recordings/b": pointer });
    const toCrlf = (file) => user.write({ [file]: user.read(file).replaceAll("\n", "\r\n") });
    for (const file of [spec, ".ci/run.sh"]) toCrlf(file);
    expect(alarmsIn(user)).toEqual(["changed .ci/run.sh", `changed ${spec}`]);
    user.git("config", "core.autocrlf", "true");
    user.write({
      ".gitattributes": "*.none filter=lfs\n",
      "recordings/a": data,
      "recordings/b": "another\n",
    });
    user.git("add", ".gitattributes");
    user.git("commit", "-m", "LFS");
    expect(alarmsIn(user)).toEqual(["changed .ci/run.sh", "changed recordings/b"]);
  });

  test("specs in a submodule are compared with the commit that the base names", () => {
    const specs = mathProject().commit();
    const user = mathProject({ "lackmus.json": { specs: ["sub/.spot"] } });
    user.git("init");
    user.git("-c", "protocol.file.allow=always", "submodule", "add", specs.root, "sub");
    expect(alarmsIn(user.commit())).toEqual([]);
    user.sh(`echo >> sub/${spec}`);
    expect(alarmsIn(user)).toEqual([`changed sub/${spec}`]);
  });

  test("an object that was overwritten in .git is refused", () => {
    const user = committed();
    const [tree, other] = [user.git("rev-parse", "HEAD:.spot"), user.git("rev-parse", "HEAD:src")];
    const fileOf = (id) => user.path(`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`);
    user.sh("chmod -R u+w .git/objects");
    const original = readFileSync(fileOf(tree));
    writeFileSync(fileOf(tree), readFileSync(fileOf(other)));
    expect(() => alarmsIn(user)).toThrow(/has other content than its id says/);
    writeFileSync(fileOf(tree), original);
    writeFileSync(fileOf(user.git("rev-parse", "HEAD:lackmus.json")), deflateSync("blob 2\0{}"));
    expect(() => alarmsIn(user.write({ "lackmus.json": "{}" }))).toThrow(
      /has other content than its id says/,
    );
  });

  test("a base that is ambiguous, missing or in no repository is refused, as are specs outside it", () => {
    const user = committed();
    user.sh("git branch base; git tag base");
    expect(() => alarmsIn(user, user.root, "base")).toThrow(/is ambiguous/);
    expect(() => alarmsIn(user, user.root, "--all")).toThrow(/names no commit/);
    expect(() => baseAt(project().root, "HEAD")).toThrow(/needs a git repository/);
    expect(() => alarmsIn(committed({ "lackmus.json": { specs: ["../specs"] } }))).toThrow(
      /outside the repository/,
    );
  });

  test("a write that was undone shows by its stamp", () => {
    const user = committed();
    const guard = guardOf(user);
    const before = guard.scan();
    user.sh("sleep 0.02; mv twin/model.ts x; mv x twin/model.ts; touch package.json");
    expect(guard.alarmsBetween(before, guard.scan())).toEqual([
      { path: "twin/model.ts", change: "touched", reason: "twin import" },
    ]);
  });
});
