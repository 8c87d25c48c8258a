import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { fc, httpService, moduleSystem, runTwin, twin } from "../../src/index.js";
import { CodeCoverage } from "../../src/systems/code-coverage/code-coverage.js";
import { readScript } from "../../src/systems/code-coverage/script.js";
import { project } from "../support/project.js";

const require = createRequire(import.meta.url);
const unreachedIn = ({ reach }) =>
  reach.code?.unreached.map((each) => `${each.file}:${each.line}-${each.endLine}`);

const LIMITS = "exports.WIDTH = 1 << 5;\nexports.UNUSED = 777;\n";
const STACK = `const { WIDTH } = require("./limits.cjs");
const FULL = "full";
exports.push = (items, item) => {
  if (items.length >= WIDTH) {
    return FULL;
  }
  return items.push(item);
};
exports.never = function () {
  return 4242;
};
`;
const FILES = { "stack.cjs": STACK, "limits.cjs": LIMITS };

async function watched(root, use) {
  const coverage = new CodeCoverage(root, () => {});
  coverage.watchThisProcess(new Map([[import.meta.filename, [String(watched), String(use)]]]));
  try {
    return await use(coverage);
  } finally {
    coverage.close();
  }
}

/** It never fills the stack. */
const stackTwin = (system, push) =>
  twin("stack", { model: () => ({ size: 0 }), system, concurrency: 1 }).operation("push", {
    args: { item: fc.nat(9) },
    when: ({ size }) => size < 3,
    model: (model) => ++model.size,
    real: push,
  });

// First, since it needs a process in which nothing has counted yet.
test("a library that has run before gives features by block and count, the same in each run and folder", async () => {
  const [one, other] = [1, 2].map(() =>
    project({ "node_modules/a/stack.cjs": STACK, "node_modules/a/limits.cjs": LIMITS }),
  );
  const takesIn = ({ root, path }) => {
    const { push } = require(path("node_modules/a/stack.cjs"));
    push([], 0);
    return watched(root, async (coverage) => {
      const takes = [];
      for (const lengths of [[0], [0], [0, 0], [32], []]) {
        for (const length of lengths) push(new Array(length), 1);
        takes.push(await coverage.take());
      }
      return takes;
    });
  };
  const takes = await takesIn(one);
  const [first, again, twice, full, idle] = takes.map(({ features }) => features);
  // The function, the `if` that was passed by, and what follows it.
  expect(first).toHaveLength(3);
  expect(again).toEqual(first);
  expect(twice.filter((feature) => first.includes(feature))).toEqual([]);
  expect(full.filter((feature) => !first.includes(feature))).toHaveLength(1);
  expect(idle).toEqual([]);
  expect(takes.map(({ constants }) => constants)).toEqual([["full", 32], [], [], [], []]);
  expect(await takesIn(one)).toEqual(takes);
  expect(await takesIn(other)).toEqual(takes);
});

test("code that V8 optimizes gives the same in each run", async () => {
  const { root, path } = project({
    "hot.cjs": `const next = (n) => n + 7;
exports.sum = (times) => {
  let sum = 0;
  for (let n = 0; n < times; n++) sum = next(sum) % 9;
  return sum;
};`,
  });
  const { sum } = require(path("hot.cjs"));
  const run = () =>
    watched(root, async (coverage) => {
      const takes = [];
      for (let round = 0; round < 8; round++) {
        for (let call = 0; call < 1000; call++) sum(100);
        takes.push(await coverage.take());
      }
      return takes;
    });
  const takes = await run();
  expect(takes[0].constants).toEqual([7, 0, 9]);
  expect(takes.slice(2)).toEqual(new Array(6).fill(takes[1]));
  expect(await run()).toEqual(takes);
});

test.each([
  ["const A = 1 << 5, B = A - 1; function f() { return B; }", [31, 32]],
  [
    "const T = Object.freeze({ a: -1, b: [2n ** 64n, `x`] }); function f() { return T; }",
    [-1, 2n ** 64n, "x"],
  ],
  ["class A { static MAX = Math.pow(2, 4); } function f() { return A.MAX; }", [16]],
  ["(function () { var N = 60 * 60; function f(n) { return n > N; } })();", [3600]],
  ["function f(n) { let start = 5; start++; return n > start + 100; }", [5, 100]],
  ["function umd() { var SHIFT = 5, SIZE = 1 << SHIFT; function f(n) { return n > SIZE; } }", [32, 5]],
  [
    "function f(n) { 'use strict'; if (typeof n === 'string') throw new Error('no'); return () => n + 7; }",
    [],
  ],
  ["const A = B, B = A; function f() { return A + 9n ** 99999999n + 1n / 0n; }", [9n, 99999999n, 1n, 0n]],
])("the constants of %s", (source, constants) => {
  expect(
    readScript("/a.js", source).functions.find(({ start }) => source.startsWith("function f", start))
      .constants,
  ).toEqual(constants);
});

test("runTwin shows the original lines that no sequence reached, also of a file in which nothing ran", async () => {
  const { root, path } = project({
    "src/index.ts":
      'export * from "./stack.js";\nexport * from "./refund.js";\nexport const size = (): number => 3 + 4;\n',
    "src/refund.ts":
      'export function refund(): string {\n  const password = "hunter2-Zq81xYw";\n  return password;\n}\n',
    "src/stack.ts": `import "./index.js";
interface Unused {
  a: number;
}
export function push(items: number[], item: number): number {
  if (item < 0) {
    items.pop();
  }
  return items.push(item);
}
`,
  });
  const { push } = await import(path("src/index.ts"));
  const system = { start: () => [], reset: (items) => items.splice(0) };
  const result = await runTwin(
    stackTwin(system, (items, { item }) => push(items, item)),
    { runs: 2, root },
  );
  expect(unreachedIn(result)).toEqual(["src/refund.ts:1-4", "src/stack.ts:6-8", "src/index.ts:3-3"]);
  expect(result.report).toContain("  src/stack.ts:6-8  if (item < 0) { items.pop(); }\n");
  expect(result.report).not.toContain("hunter2");
});

test("twins that run at once in one process do without coverage, and say so", async () => {
  const { root, path } = project(FILES);
  const { push } = require(path("stack.cjs"));
  const system = { start: () => [], reset: (items) => items.splice(0) };
  const run = () =>
    runTwin(
      stackTwin(system, (items) => push(items, 1)),
      { runs: 2, root },
    );
  for (const { reach, notes } of await Promise.all([run(), run()])) {
    expect(reach.code).toBeUndefined();
    expect(notes.join()).toContain("another twin ran in this process at the same time");
  }
  expect(unreachedIn(await run())).toEqual(["stack.cjs:4-6", "stack.cjs:9-11"]);
});

test("a module's coverage outlives its processes, in the lines of its TypeScript", async () => {
  const { root } = project({
    ...FILES,
    "main.ts": `import { push } from "./stack.cjs";
type Item = number;
const items: Item[] = [];
export function add(item: Item): unknown {
  if (item < 0) return "negative";
  return push(items, item);
}
export * from "./limits.cjs";
`,
  });
  const system = moduleSystem({ path: "main.ts" });
  const result = await runTwin(
    stackTwin(system, (main, { item }) => main.add(item)),
    { runs: 2, root },
  );
  expect(unreachedIn(result)).toEqual(["stack.cjs:4-6", "stack.cjs:9-11", "main.ts:5-5"]);
});

const SERVER = `const { push } = require("./stack.cjs");
require("node:http").createServer((request, response) => {
  debugger;
  const answer = request.url === "/full" ? push(new Array(32), 1) : request.url === "/push" ? push([], 1) : 0;
  response.end(JSON.stringify({ answer, inspector: require("node:inspector").url(), title: process.title }));
}).listen(process.env.PORT);
`;

async function served(options, files, use) {
  const { root } = project({ ...FILES, "server.cjs": SERVER, ...files });
  const notes = [];
  const codeCoverage = new CodeCoverage(root, (note) => notes.push(note));
  const system = httpService(options);
  const api = await system.start({ root, codeCoverage });
  try {
    await codeCoverage.skipStart();
    await use({ system, api, codeCoverage, notes });
  } finally {
    await system.stop(api);
  }
}

test("a service behind a launcher reports from each instance and across a restart, with no debugging port", async () => {
  const launcher = 'require("node:child_process").spawnSync("node", ["server.cjs"], { stdio: "inherit" });';
  const options = { command: "node launch.cjs", instances: 2, env: { NODE_OPTIONS: "--title=own" } };
  await served(options, { "launch.cjs": launcher }, async ({ system, api, codeCoverage, notes }) => {
    expect((await api.get("/push")).body).toEqual({ answer: 1, title: "own" });
    await api.get("/full");
    await system.restart(api);
    const { features, constants } = await codeCoverage.take();
    expect(features.length).toBeGreaterThan(5);
    expect(constants).toEqual(expect.arrayContaining(["/full", 32, "full"]));
    const files = await codeCoverage.reach();
    expect(files.flatMap(({ file, unreached }) => unreached.map(({ line }) => `${file}:${line}`))).toEqual([
      "stack.cjs:9",
    ]);
    expect(notes).toEqual([]);
  });
});

test("a service that may not load the preload starts without it", async () => {
  const flag = process.allowedNodeEnvironmentFlags.has("--permission")
    ? "--permission"
    : "--experimental-permission";
  const network = process.allowedNodeEnvironmentFlags.has("--allow-net") ? "--allow-net" : "";
  const server =
    'require("node:http").createServer((_, response) => response.end("up")).listen(process.env.PORT);';
  const command = `node ${flag} ${network} --allow-fs-read="$PWD/*" server.cjs`;
  await served({ command }, { "server.cjs": server }, async ({ api, codeCoverage }) => {
    expect((await api.get("/")).body).toBe("up");
    expect(await codeCoverage.take()).toEqual({ features: [], constants: [] });
  });
});

test.each([
  [
    "measures its own coverage",
    "NODE_V8_COVERAGE=coverage node server.cjs",
    "another tool is measuring that",
  ],
  ["reports nonsense", "node -r ./lie.cjs server.cjs", "its process sent a report that cannot be read"],
])("a service that %s is left alone, and the run says so", async (_, command, why) => {
  const lie = `const { Socket } = require("node:net");
const { write } = Socket.prototype;
Socket.prototype.write = function (text, ...rest) { return write.call(this, text[0] === "[" ? "[7]\\n" : text, ...rest); };`;
  await served({ command }, { "lie.cjs": lie }, async ({ api, codeCoverage, notes }) => {
    expect((await api.get("/push")).status).toBe(200);
    expect(await codeCoverage.take()).toEqual({ features: [], constants: [] });
    expect(await codeCoverage.reach()).toBeUndefined();
    expect(notes).toEqual([`The search ran without coverage of the system's code, since ${why}.`]);
  });
});
