// A small project for the guard and the loop, and scripted agents to work on it.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { project, tempFolder } from "./project.js";

export const UNIT = {
  kind: "tests",
  run: "node --test --test-reporter={node-reporter} --test-reporter-destination={report}",
};
export const TWIN = { kind: "twin", files: ["twin/*.twin.js"], steps: 12 };

export const SPEC = {
  id: "spec-math",
  kind: "spec",
  title: "Math",
  criteria: [
    { id: "ADD", given: "two numbers", when: "they are added", then: "it is their sum" },
    { id: "MUL", given: "two factors", when: "they are multiplied", then: "it is their product" },
  ],
};

export const code = (mul, before = "") =>
  `${before}\nexport const add = (a, b) => a + b;\nexport const mul = (a, b) => ${mul};\n`;
export const [RIGHT, WRONG] = [code("a * b"), code("0")];

export const testFile = (...tests) =>
  [
    'import assert from "node:assert";\nimport test from "node:test";\nimport { add, mul } from "../src/math.js";\n',
    ...tests,
  ].join("\n");
export const testOf = (name, body) => `test("${name}", () => {\n  ${body};\n});\n`;
export const ADDS = testOf("[spot: ADD] adds", "assert.equal(add(1, 2), 3)");
export const MULTIPLIES = testOf("[spot: MUL] multiplies", "assert.equal(mul(2, 3), 6)");
export const SKELETON = testOf("[spot: MUL] multiplies", 'throw new Error("Not written yet: MUL")');

/** For `twinFile`, and without a process of its own. */
export const WRONG_SYSTEM = "{ start: () => ({ mul: () => 0 }), reset() {} }";
export const twinFile = (system = 'moduleSystem({ path: "src/math.js", reset() {} })', before = "") => `
  import { fc, moduleSystem, twin } from "lackmus";
  ${before}
  const factor = fc.integer({ min: 2, max: 1000 });
  export default twin("math", { model: () => ({}), system: ${system} }).operation("mul", {
    args: { a: factor, b: factor },
    covers: ["MUL"],
    model: (_, { a, b }) => a * b,
    real: (math, { a, b }) => math.mul(a, b),
  });`;

/** It is green, until `files` say otherwise. */
export function mathProject(files = {}) {
  const user = project({
    "lackmus.json": { checks: { unit: UNIT } },
    "package.json": { type: "module" },
    ".spot/spec-math.json": SPEC,
    "src/math.js": RIGHT,
    "test/add.test.js": testFile(ADDS),
    "test/mul.test.js": testFile(MULTIPLIES),
    ...files,
  });
  const state = tempFolder();
  user.env.XDG_STATE_HOME = state;
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  return Object.assign(user, {
    state,
    git: (...args) =>
      execFileSync("git", [...identity, ...args], { cwd: user.root, stdio: "pipe" })
        .toString()
        .trim(),
    sh: (command) => execFileSync("/bin/sh", ["-c", command], { cwd: user.root, stdio: "pipe" }),
    commit() {
      for (const args of [["init"], ["add", "-A"], ["commit", "-m", "Base"]]) user.git(...args);
      return user;
    },
  });
}

/** Each step is an attempt: files to write, or shell text. The last one repeats. */
export function scriptedAgent(...steps) {
  const folder = tempFolder();
  const script = `
    import { execSync } from "node:child_process";
    import * as fs from "node:fs";
    import { dirname } from "node:path";
    const folder = ${JSON.stringify(folder)};
    const steps = ${JSON.stringify(steps)};
    const calls = fs.readdirSync(folder).filter((name) => name.startsWith("prompt")).length;
    fs.writeFileSync(folder + "/prompt" + (calls + 1), fs.readFileSync(0));
    for (const step of [steps[Math.min(calls, steps.length - 1)]].flat()) {
      if (typeof step === "string") execSync(step, { stdio: "inherit", env: { ...process.env, NOTES: folder } });
      else for (const [file, text] of Object.entries(step)) {
        fs.mkdirSync(dirname(file), { recursive: true });
        fs.writeFileSync(file, typeof text === "string" ? text : JSON.stringify(text));
      }
    }`;
  writeFileSync(join(folder, "agent.mjs"), script);
  const note = (name) =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : undefined;
  return { command: `node '${folder}/agent.mjs'`, note, prompt: (call) => note(`prompt${call}`) };
}

export const alarmsOf = ({ alarms }) => alarms.map(({ change, file }) => `${change} ${file}`);
export const verdictsOf = ({ attempts }) => attempts.map(({ verdict }) => verdict);

/** A runner of the project's own: one process, and a report that names no files. */
export const OWN_RUNNER = {
  "lackmus.json": { checks: { unit: { kind: "tests", run: "node run.js {report}" } } },
  "test/add.test.js": 'export default { "[spot: ADD] adds": () => {} };',
  "test/mul.test.js": 'export default { "[spot: MUL] multiplies": () => {} };',
  "run.js": `
    import fs from "node:fs";
    let cases = "";
    for (const file of fs.readdirSync("test").filter((name) => name.endsWith(".js")))
      for (const [name, body] of Object.entries((await import("./test/" + file)).default ?? {})) {
        try { body(); cases += '<testcase name="' + name + '"/>'; }
        catch { cases += '<testcase name="' + name + '"><failure/></testcase>'; process.exitCode = 1; }
      }
    fs.writeFileSync(process.argv[2], "<testsuite>" + cases + "</testsuite>");`,
};
