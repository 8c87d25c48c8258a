// A small project with something for every section of the report: a race, a changed answer, and open criteria.

/** It would end a script, load a picture and run code, if it were taken for HTML. */
export const MARKUP = '</script><img src="missing.png" onerror="window.wasRun = true"><!-- $& é';

const criterion = (id, given, when, then) => ({ id, given, when, then });
const NODES = [
  {
    ...{ id: "spec-withdraw", kind: "spec", title: "Withdraw", intent: "Take money out of the till" },
    criteria: [
      criterion("WD-1", "a balance of 5", "2 is withdrawn", "3 is left"),
      criterion("WD-2", "a balance of 1", "two clients withdraw 1 at once", "one is refused"),
      criterion("WD-3", "a note", "it is written", `it stays ${MARKUP}`),
    ],
  },
  {
    ...{ id: "spec-statement", kind: "spec", title: "Statement" },
    criteria: [
      criterion("ST-1", "an account", "its statement is read", "it shows the total"),
      criterion("ST-2", "a closed account", "its statement is read", "it is refused"),
    ],
  },
  { id: "comp-api", kind: "component", name: "api", path: false, dependsOn: ["comp-ledger", "comp-store"] },
  { id: "comp-ledger", kind: "component", name: "ledger", path: false, dependsOn: ["comp-store"] },
  { id: "comp-store", kind: "component", name: "store", path: false },
  { id: "constructor", kind: "term", name: "Till", definition: "Where the crème de la crème is kept" },
  { id: "term-drawer", kind: "term", name: "Drawer", relations: [{ type: "PartOf", target: "constructor" }] },
  { id: "risk-race", kind: "risk", statement: "Two withdrawals overlap", likelihood: "High", impact: "Low" },
];

const TWIN = `
  import { fc, twin } from "lackmus";
  const amount = fc.integer({ min: 1, max: 3 });
  const system = { start: () => ({}), reset: (till) => void (till.balance = 0) };
  export default twin("till", { model: () => ({ balance: 0 }), system })
    .operation("deposit", {
      args: { amount },
      model: (model, { amount }) => ({ balance: (model.balance += amount) }),
      real: (till, { amount }) => ({ balance: (till.balance += amount) }),
    })
    .operation("withdraw", {
      args: { amount },
      covers: ["WD-2"],
      model(model, { amount }, { hit }) {
        if (model.balance < 0) hit("ST-2");
        return amount > model.balance ? { refused: true } : { balance: (model.balance -= amount) };
      },
      async real(till, { amount }) {
        if (amount > till.balance) return { refused: true };
        await new Promise(setImmediate);
        return { balance: (till.balance -= amount) };
      },
    });`;

const SERVER = `
  import { createServer } from "node:http";
  const answers = { "/statement": [200, { total: "12.50", at: new Date() }], "/health": [200, { ok: true }] };
  createServer(({ url }, response) => {
    const [status, body] = answers[url] ?? [404, {}];
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }).listen(process.env.PORT, "127.0.0.1");`;

const exchange = (url, status, json) => ({
  request: { method: "GET", url, headers: {} },
  response: { status, headers: { "content-type": "application/json" }, body: { json } },
});
const RECORDING = [
  { lackmus: "recording", version: 1, origins: [] },
  exchange("/health", 200, { ok: true }),
  exchange("/statement", 200, { total: 12.5, at: "2024-01-02T03:04:05.000Z" }),
  exchange("/closed", 500, {}),
];

export const BANK = {
  ...Object.fromEntries(NODES.map((node) => [`.spot/${node.id}.json`, node])),
  "package.json": { type: "module" },
  "lackmus.json": {
    checks: {
      unit: { kind: "tests", run: "cp cases.xml {report}" },
      twin: { kind: "twin", needs: [], files: ["till.twin.js"], concurrency: 2, seed: 1, steps: 300 },
      legacy: {
        ...{ kind: "parity", needs: [], files: ["old.jsonl"], rules: "rules.json", start: "node server.js" },
        covers: { "GET /statement": ["ST-1"] },
      },
    },
  },
  "cases.xml":
    '<testsuite><testcase name="[spot: WD-1] leaves 3"/><testcase name="[spot: GONE] x"/></testsuite>',
  "till.twin.js": TWIN,
  "server.js": SERVER,
  "old.jsonl": `${RECORDING.map((line) => JSON.stringify(line)).join("\n")}\n`,
  "rules.json": {
    masks: [
      { path: "$.body.at", as: "timestamp" },
      { route: "GET /health", path: "$.body.host", as: "ignored", reason: "differs by host" },
    ],
    deltas: [{ route: "GET /closed", path: "$.status", was: 500, now: 404, reason: "an old bug" }],
  },
};
