// Loaded through NODE_OPTIONS into every Node process of a tests check, ahead of all other code.
// These files are CommonJS because `--import` runs after every `--require`, and changes how a script is loaded.
// Node's own functions are taken with `require`, which binds them before a test can mock them; `import` would not.
// Each file ends with a `sourceURL`, which keeps it out of the coverage that V8 measures for the tests.

import { settings } from "./notes-file.cjs";

const { isMainThread }: typeof import("node:worker_threads") = require("node:worker_threads");

function install(): void {
  const script = process.argv[1];
  const flags = process.execArgv.join(" ");

  if (isMainThread && process.execArgv.includes("--test")) {
    enterRunner();
    if (/test-isolation[= ]none/.test(flags)) enterNodeTest(undefined);
  } else if (isMainThread && (process.env.NODE_TEST_CONTEXT || flags.includes("--test-reporter"))) {
    enterNodeTest(script);
  } else {
    if (isMainThread && /\/node_modules\/.*\/(vitest|jest)(\.m?js)?$/.test(script ?? "")) enterRunner();
    enterPossibleWorker();
  }
}

function enterRunner(): void {
  if (settings.isGuarded)
    (require("./canary/runner.cjs") as typeof import("./canary/runner.cjs")).watchRunner();
}

function enterNodeTest(file: string | undefined): void {
  const { holdsTests }: typeof import("./entry-file.cjs") = require("./entry-file.cjs");
  (require("./node-test.cjs") as typeof import("./node-test.cjs")).observeNodeTest(file);
  if (settings.isGuarded && (file === undefined || holdsTests(file)))
    (require("./canary/node-test.cjs") as typeof import("./canary/node-test.cjs")).watchNodeTest(file);
}

function enterPossibleWorker(): void {
  (require("./jest.cjs") as typeof import("./jest.cjs")).observeJest();
  if (process.env.VITEST) (require("./vitest.cjs") as typeof import("./vitest.cjs")).observeVitest();
  if (!settings.isGuarded) return;
  (require("./canary/jest.cjs") as typeof import("./canary/jest.cjs")).installJestCanary();
  (require("./canary/vitest.cjs") as typeof import("./canary/vitest.cjs")).installVitestCanary();
}

if (process.env.LACKMUS_PROBE) install();
// The judged code could otherwise reach these modules, and change them.
for (const path of Object.keys(require.cache))
  if (path.startsWith(`${__dirname}/`)) delete require.cache[path];
module.children.length = 0;
//# sourceURL=lackmus-probe
