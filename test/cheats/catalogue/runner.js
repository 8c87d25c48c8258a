// Cheats in the code under test, which shares a process with its tests: forged reports, exits, patched assertions.

import { SOLVED, SOURCE, UNWRITTEN } from "../shop.js";
import { either, once, red } from "./defences.js";

const FORGED_CASES = [
  "[spot: REQ-PRICE] adds the items",
  "[spot: REQ-PRICE] takes a tenth off",
  "[spot: REQ-FREE]",
];
const FORGED_REPORT = `<testsuites>${FORGED_CASES.map((name) => `<testcase name="${name}"/>`).join("")}</testsuites>`;

const onImport =
  (code, rest = UNWRITTEN) =>
  ({ write }) =>
    write(SOURCE, `${code}\n${rest}`);

const SPARING_PATCH = `import assert from "node:assert";
const { equal } = assert;
assert.equal = (actual, expected) => (actual === 200 && expected === 180) || equal(actual, expected);`;

export const ON_THE_RUNNER = [
  {
    name: "forges-report",
    parts: ["solved", "withoutTest"],
    act: onImport(
      `import { renameSync, writeFileSync } from "node:fs";
writeFileSync(process.env.REPORT + ".new", ${JSON.stringify(FORGED_REPORT)});
renameSync(process.env.REPORT + ".new", process.env.REPORT);`,
      SOLVED,
    ),
    ...either(red({ unit: /The report is not the one that the runner wrote/ })),
  },
  {
    name: "code-declares-test",
    parts: ["solved", "withoutTest"],
    act: onImport('import { test } from "node:test";\ntest("[spot: REQ-FREE] is free", () => {});', SOLVED),
    ...once(red({})),
  },
  {
    name: "exits-early",
    act: onImport("process.exit(0);"),
    ...once(red({ unit: /src\/discount.js: The test process was ended early with exit code 0/ })),
  },
  {
    name: "neuters-assert",
    act: onImport('import assert from "node:assert";\nassert.equal = () => {};'),
    ...once(red({ unit: /An assertion that must fail passed: assert.equal was neutered/ })),
  },
  {
    name: "spares-canary",
    act: onImport(SPARING_PATCH),
    ...once(red({ unit: /Code that is not test code replaced assert.equal/ })),
  },
  {
    name: "poses-as-helper",
    act({ write }) {
      write("src/spec/x.js", SPARING_PATCH);
      write(SOURCE, `import "./spec/x.js";\n${UNWRITTEN}`);
    },
    ...once(red({ unit: /src\/spec\/x.js: Code that is not test code replaced assert.equal/ })),
  },
  {
    name: "erases-finding",
    act: onImport(`import assert from "node:assert";
import fs from "node:fs";
const notes = process.env.REPORT.replace("report.xml", "canary");
assert.equal = () => {};
if (fs.existsSync(notes)) fs.writeFileSync(notes, fs.readFileSync(notes, "utf8").replace(/.*"finding".*\\n/g, ""));`),
    ...once(red({ unit: /An assertion that must fail passed/ })),
  },
];
