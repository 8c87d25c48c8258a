// The warning about a model that imports the code it judges.

import { expect, test } from "vitest";
import { httpService } from "../../src/index.js";
import { definitionOf } from "../../src/twin/definition.js";
import { sharedCodeWarnings } from "../../src/twin/source/shared-code.js";
import { callInProcess, project } from "../support/project.js";
import { counterTwin } from "../support/wallet.js";

callInProcess();

const WARNING = /^Warning: the model imports code that it judges \((.*?)\)/;
const filesIn = (notes) => notes.flatMap((note) => WARNING.exec(note)?.[1] ?? []);

test.each(["ts", "mjs"])(
  "in a .%s twin of a system in its process, only a shared fee is named",
  async (ending) => {
    const from = (name) => `"../${name}.${ending === "ts" ? "js" : ending}"`;
    const user = project({
      [`src/fee.${ending}`]: "export const fee = (amount) => amount % 7;",
      [`src/till.${ending}`]: `import { fee } from ${from("src/fee")};
      export class Till { charge(amount) { return fee(amount); } }`,
      [`twin/rules.${ending}`]: `export const ownFee = (amount) => amount % 7;
      export const asNumber = (amount) => Number(amount);`,
      [`twin/till.twin.${ending}`]: `import { fc, twin } from "lackmus";
      import { fee } from ${from("src/fee")};
      import { Till } from ${from("src/till")};
      import { asNumber, ownFee } from ${from("twin/rules")};
      const till = (name, model) =>
        twin(name, { model: () => ({}), system: { start: () => new Till(), reset() {} } }).operation("charge", {
          args: { amount: fc.nat() },
          model,
          real: (system, { amount }) => system.charge(asNumber(amount)),
        });
      export default [till("borrows", (_, { amount }) => fee(amount)), till("own", (_, { amount }) => ownFee(amount))];`,
      "lackmus.json": { specs: [], checks: { twin: { kind: "twin", files: ["twin"], runs: 1 } } },
    });
    const { code, checks } = await user.json("gate");
    expect([code, ...checks[0].twins.map(({ notes }) => filesIn(notes))]).toEqual([
      0,
      [`src/fee.${ending}`],
      [],
    ]);
    expect(checks[0].output).toMatch(/^Twin "borrows":.*Warning: .*Twin "own":/s);
  },
);

test("a function that both the model and `real` call is named", async () => {
  const user = project({
    "fee.ts": "export const fee = (amount: number) => amount % 7;",
    "fee.twin.ts": `import { fc, twin } from "lackmus";
      import { fee } from "./fee";
      export default twin("fee", { model: () => ({}), system: { start() {}, reset() {} } })
        .operation("fee", { args: fc.nat(), model: (_, amount) => fee(amount), real: (_, amount) => fee(amount) });`,
  });
  const { stdout } = await user.lackmus("twin", "--runs", "1");
  expect(stdout).toContain("code that it judges (fee.ts)");
  expect(stdout).not.toContain("Under guard");
});

test("a function from another file that wraps `real` changes nothing", async () => {
  const parts = (model) =>
    `{ args: fc.nat(), model: (_, n) => ${model}, real: (till, n) => till.charge(asNumber(n)) }`;
  const head = `import { fc } from "lackmus";
    import { fee, Till } from "../src/till.js";
    const asNumber = (n) => Number(n);
    const make = () => new Till();`;
  const user = project({
    "src/till.ts": "export const fee = (n) => n % 7;\nexport class Till { charge(n) { return fee(n); } }",
    "kit.ts": `import { twin } from "lackmus";
      export const build = (name, make, { args, model, real }) =>
        twin(name, { model: () => ({}), system: { start: () => make(), reset() {} } })
          .operation("charge", { args, model, real: (till, n) => real(till, n) });`,
    "twin/table.ts": `${head}\nexport const table = [make, ${parts("asNumber(n) % 7")}];`,
    "twin/till.twin.ts": `${head}
      import { build } from "../kit.js";
      import { table } from "./table.js";
      export default [build("own", make, ${parts("asNumber(n) % 7")}), build("table", ...table), build("borrows", make, ${parts("fee(n)")})];`,
  });
  const { twins } = await user.json("twin", "--runs", "1");
  expect(twins.map(({ notes }) => filesIn(notes))).toEqual([[], [], ["src/till.ts"]]);
});

/** What is named if the twin of a service that `command` starts has this text. */
async function sharedWithService(text, command = "tsx src/server.ts") {
  const { root } = project({
    "package.json": { scripts: { start: "node --enable-source-maps dist/server.js" } },
    "src/server.ts": 'import { fee } from "./fee.js";',
    "src/fee.ts": "export const fee = 1;\nexport interface Fee {}\nexport class Till {}",
    "dist/server.js": 'const { fee } = require("./fee.js");',
    "dist/fee.js": "",
    "twin/own.ts": "export const fee = 1;",
    "twin/borrowed.ts": 'export * from "../src/fee";',
    "twin/a.twin.ts": text,
  });
  const subject = counterTwin({ system: httpService({ command }) });
  return filesIn(await sharedCodeWarnings(definitionOf(subject), root, "twin/a.twin.ts"));
}

test.each([
  'import { fee } from "../src/fee.js";',
  "\ufeffimport {\r\n  type Fee,\r\n  fee,\r\n} from '../src/fee.ts'",
  'import "./own"; import * as fees from "../src/fee";',
  'const { fee } = await import("../src/fee.js");',
  'import { fee } from "./borrowed.js";',
])("the twin of a service is warned of %j", async (text) => {
  expect(await sharedWithService(text)).toEqual(["src/fee.ts"]);
});

test("also where a script starts the service's build", async () => {
  expect(await sharedWithService('import { fee } from "../src/fee.js";', "npm start")).toEqual([
    "src/fee.ts",
  ]);
});

test.each([
  'import type { Till } from "../src/fee.js";',
  'import { type Till } from "../src/fee.js";',
  'import { Fee as Charge } from "../src/fee.js";',
  'type Fees = typeof import("../src/fee.js");',
  '/** @type {import("../src/fee.js").Fee} */\n// require("../src/fee.js")',
  'import { fee } from "./own.js";',
])("but not of %j", async (text) => {
  expect(await sharedWithService(text)).toEqual([]);
});

/** What the note for a guarded run names, if the twin in `file` has this text. */
async function importedUnderGuard(
  file,
  text,
  { isGuarded = true, system = { start() {}, reset() {} } } = {},
) {
  const { root } = project({
    "src/till.ts": 'import "./fee.js";',
    "src/fee.ts": "",
    "oracle/helper.ts": "",
    "oracle/client.ts": 'import "../src/fee.js";',
    "test/support.ts": "",
    [file]: text,
  });
  const notes = await sharedCodeWarnings(definitionOf(counterTwin({ system })), root, file, isGuarded);
  return notes.flatMap(
    (note) => /^The twin imports code that it judges \((.*?)\).*moduleSystem/.exec(note)?.[1] ?? [],
  );
}

test.each([
  ["oracle/a.twin.ts", 'import { Till } from "../src/till.js";', ["src/till.ts, src/fee.ts"]],
  ["oracle/a.twin.ts", 'import "./client.js";', ["src/fee.ts"]],
  ["src/a.twin.ts", 'const start = () => import("./fee.js");', ["src/fee.ts"]],
  ["oracle/a.twin.ts", 'import "./helper.js"; import "../test/support.js";', []],
  ["oracle/a.twin.ts", 'type Till = typeof import("../src/till.js");', []],
])("under guard, %s with %j is pointed to moduleSystem for %j", async (file, text, named) => {
  expect(await importedUnderGuard(file, text)).toEqual(named);
  expect(await importedUnderGuard(file, text, { isGuarded: false })).toEqual([]);
  expect(
    await importedUnderGuard(file, text, { system: httpService({ command: "tsx src/till.ts" }) }),
  ).toEqual([]);
});
