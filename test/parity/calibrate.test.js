import { randomBytes, randomUUID } from "node:crypto";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { calibrate } from "../../src/parity/calibrate/calibrate.js";
import { rulesWriter } from "../../src/parity/rules/rules-file.js";
import { readSettings } from "../../src/support/settings.js";
import { exchange, opened, optionsFor, raw, recordingText, replayOn, serve } from "../support/parity.js";
import { project } from "../support/project.js";
import { RESET, resettable, textOfTraffic, traffic } from "../support/traffic.js";

const DAY_MS = 86_400_000;
const THEN = Date.UTC(2024, 2, 5, 10, 11, 12, 345);
const named = (list) => list.map(({ route, path, as }) => [route, path, as].filter(Boolean).join(" ")).sort();
const calibrated = ({ origin }, recording, options) =>
  calibrate([recording], optionsFor(origin, { harness: RESET, ...options }));

/** Chance is played by a count that outlives resets, so that no two answers in a row agree. */
function shops({ isRewrite = false, firstId = 1, now = Date.now } = {}) {
  const asked = {};
  const chance = (name) => (asked[name] = (asked[name] ?? (now === Date.now ? 0 : -1)) + 1);
  const turned = (name, items) => {
    const by = chance(name) % items.length;
    return [...items.slice(by), ...items.slice(0, by)];
  };
  const time = (ahead = 0) => new Date(now() + ahead).toISOString();
  const either = (old, changed) => (isRewrite ? changed : old);
  return () => {
    const [orders, cursors] = [new Map(), new Set()];
    let nextId = firstId;
    return (call, body) => {
      const [, route, id] = /^(\w+ \/\w+)(?:[/=?](?:cursor=)?(.*))?$/.exec(call);
      if (route === "POST /register")
        return { status: 201, body: { id: nextId++, born: either("1990-05-01", "1990-05-02") } };
      if (route === "GET /users")
        return Number(id) < nextId && Number(id) >= firstId ? { body: { id: Number(id) } } : { status: 404 };
      if (route === "POST /orders") {
        const order = {
          id: randomUUID(),
          createdBy: body.userId,
          categoryId: either(3, 4),
          createdAt: time(),
          payBy: time(30 * DAY_MS + 90_000),
          dueAt: either(body.dueAt, time()),
          total: either(5, "5"),
        };
        orders.set(order.id, order);
        return {
          status: 201,
          headers: { location: `/orders/${order.id}` },
          body: { ...order, self: `/orders/${order.id}` },
        };
      }
      if (route === "GET /orders") {
        if (id)
          return orders.has(id)
            ? { body: { id, createdAt: orders.get(id).createdAt, twin: either(id, [...orders.keys()][0]) } }
            : { status: 404 };
        const listed = [...orders.keys()].map((each, at) => ({
          id: each,
          price: either(at, at === 1 ? 9 : at),
        }));
        return { body: { items: turned(route, listed), top: either([1, 2, 3], [3, 2, 1]) } };
      }
      if (route === "GET /feed") {
        if (id)
          return cursors.has(id)
            ? { body: { last: true, ...either({}, { leak: randomUUID() }) } }
            : { status: 400 };
        const cursor = randomBytes(9).toString("hex");
        cursors.add(cursor);
        return { body: { next: `/feed?cursor=${cursor}&limit=${either(10, 20)}` } };
      }
      if (route === "POST /checkout")
        return { status: 200, body: { receipt: `r${chance(route)}-${randomUUID()}` } };
      if (route === "GET /page") {
        const lines = [
          `<p>Total ${either(5, 6)}, made at ${time()}</p>`,
          `<p>Opened at ${either("2020-01-01T10:00:07Z", "2020-01-02T10:00:07Z")}</p>`,
          `<script nonce="${randomBytes(12).toString("hex")}"></script>`,
          `<table><td>${100 + chance(route)}</td><td>${either(7, 8)}</td></table>`,
        ];
        return raw(lines.join("\n"), "text/html");
      }
      const load = chance(route);
      return {
        status: 200,
        body: { gauges: [{ value: 0.5 + load }, { value: 40 }], tier: `${either("gold", "silver")}-${load}` },
      };
    };
  };
}

function script(send) {
  const user = send("POST /register", {});
  send(`GET /users/${user.id}`);
  const orders = [1, 2, 3].map((day) =>
    send("POST /orders", { userId: user.id, dueAt: `2024-04-0${day}T09:30:17.000Z` }),
  );
  for (const { id } of orders) send(`GET /orders/${id}`);
  send("GET /orders");
  send(`GET ${send("GET /feed").next.replace(/&.*/, "")}`);
  for (const call of ["POST /checkout", "GET /page", "GET /health"]) send(call);
}

const recorded = () => traffic(shops({ now: () => THEN })(), script);
const PROPOSALS = [
  "GET /feed $.body.next id",
  "GET /health $.body.gauges[0].value ignored",
  "GET /health $.body.tier ignored",
  "GET /orders $.body.items unordered",
  "GET /orders/:id $.body.createdAt timestamp",
  "GET /page $.body.css(p:root).text timestamp",
  "GET /page $.body.css(script).@nonce id",
  "GET /page $.body.css(table > tbody > tr > td:nth-of-type(1)).text ignored",
  "POST /checkout $.body.receipt id",
  "POST /orders $.body.createdAt timestamp",
  "POST /orders $.body.id id",
  "POST /orders $.body.payBy timestamp",
];
const PLANTED = [
  "GET /feed $.body.next",
  "GET /feed?cursor $.body.leak",
  "GET /orders $.body.items[*].price",
  "GET /orders $.body.top[*]",
  "GET /orders/:id $.body.twin",
  "GET /page $.body.css(p:root).text",
  "GET /page $.body.css(p:root).text",
  "GET /page $.body.css(table > tbody > tr > td:nth-of-type(2)).text",
  "POST /orders $.body.categoryId",
  "POST /orders $.body.dueAt",
  "POST /orders $.body.total",
  "POST /register $.body.born",
];

describe("on the recorded system", () => {
  test("it proposes one mask for each thing that varies, and those hide nothing next to them", async () => {
    const result = await calibrated(await resettable(shops()), recorded());
    expect(result).toMatchObject({ verdict: "green", verified: true, unexplained: [] });
    expect(named(result.masks)).toEqual(PROPOSALS);
    expect(result.masks.find(({ path }) => path === "$.body.createdAt").reason).toContain(
      "2024-03-05T10:11:12.345Z",
    );
    expect(result.suggestions).toMatchObject([{ route: "POST /register", path: "$.body.id", kind: "user" }]);

    const { found } = await replayOn(await resettable(shops({ isRewrite: true })), recorded(), {
      rules: { masks: result.masks },
    });
    expect(found.sort()).toEqual(PLANTED);
  });

  test("a counter that has moved on gets its kind and its fields", async () => {
    const { verdict, masks, suggestions } = await calibrated(
      await resettable(shops({ firstId: 50 })),
      recorded(),
    );
    expect([verdict, suggestions]).toEqual(["green", []]);
    expect(masks).toHaveLength(PROPOSALS.length + 1);
    expect(masks[0]).toMatchObject({
      route: "POST /register",
      path: "$.body.id",
      as: "id",
      kind: "user",
      fields: ["createdBy"],
    });
  });

  test("without a reset it sends each write once, asks reads again, and says what is not verified", async () => {
    const system = await resettable(shops({ firstId: 50 }));
    const result = await calibrated(system, recorded(), { harness: {} });
    expect(system.requests.filter(({ method }) => method === "POST")).toHaveLength(5);
    expect(result).toMatchObject({
      verdict: "red",
      verified: false,
      notes: [expect.stringContaining("not verified")],
    });
    expect(named(result.unexplained)).toEqual(["POST /checkout $.body.receipt"]);
    expect(named(result.masks)).toEqual([
      ...PROPOSALS.filter((mask) => !mask.includes("receipt")),
      "POST /register $.body.id id",
    ]);
  });

  test("given masks are not proposed again, and deltas are not applied", async () => {
    const { masks } = await calibrated(await resettable(shops()), recorded());
    const deltas = [{ path: "$.body.categoryId", was: 3, now: 4, reason: "new categories" }];
    expect(
      await calibrated(await resettable(shops()), recorded(), { rules: { masks, deltas } }),
    ).toMatchObject({ verdict: "green", masks: [] });
  });
});

test.each([
  ["a reset", RESET],
  ["no reset", {}],
])("pointed at the rewrite, with %s, it masks no real difference", async (_, harness) => {
  const { verdict, masks, unexplained } = await calibrated(
    await resettable(shops({ isRewrite: true })),
    recorded(),
    { harness },
  );
  expect(verdict).toBe("red");
  expect(named(unexplained)).toContain("GET /health $.body.tier");
  const result = await replayOn(await resettable(shops({ isRewrite: true })), recorded(), {
    rules: { masks },
  });
  expect(result.found).toEqual(expect.arrayContaining([...PLANTED, "GET /health $.body.tier"]));
  const inPage = result.differences.filter(({ route }) => route === "GET /page");
  expect(inPage.map(({ example }) => example.actual)).toEqual([
    expect.stringContaining("Total 6,"),
    expect.stringContaining("Opened at 2020-01-02T10:00:07Z"),
    '"8"',
  ]);
});

/** Each step is [call, the recorded answer, the answer in run 1, 2, …]. */
async function onSteps(steps, options) {
  const system = await resettable(() => {
    const left = [...steps];
    return () => left.shift()[2](system.resets);
  });
  return calibrated(system, opened(recordingText(steps.map(([call, old]) => exchange(call, old)))), options);
}

const clock = () => new Date().toISOString();
const shuffled = (run, items) => (run % 2 ? items.toReversed() : items);

test.each(
  Object.entries({
    "a status that varies": [["GET /a", {}, (run) => ({ status: 500 + run })]],
    "a value beside another status": [["GET /a", { body: { n: 0 } }, (n) => ({ status: 500, body: { n } })]],
    "a type that varies": [["GET /a", { body: { n: 1 } }, (run) => ({ body: { n: run % 2 ? "x" : null } })]],
    "an element that comes and goes": [
      ["GET /a", { body: [1, 2] }, (run) => ({ body: run % 2 ? [2] : [1, 2, 3] })],
    ],
    "a wrong element among shuffled ones": [
      ["GET /a", { body: ["a", "b", "c"] }, (run) => ({ body: shuffled(run, ["a", "b", "x"]) })],
    ],
    "a birthday that shows the clock": [
      ["GET /a", { body: { at: "1990-05-01T08:07:06.000Z" } }, () => ({ body: { at: clock() } })],
    ],
    "an appointment that shows the clock": [
      [
        "GET /a",
        { body: { at: "2024-05-01T08:30:00.000Z" } },
        () => ({ body: { at: `${clock().slice(0, -2)}1Z` } }),
      ],
    ],
    "a time in another format": [
      [
        "GET /a",
        { body: { at: "2024-05-01T08:07:06Z" } },
        (run) => ({ body: { at: new Date(Date.now() + run * 1000).toUTCString() } }),
      ],
    ],
    "a count that has drifted": [
      ["GET /a", { body: { id: 3, count: 3 } }, () => ({ body: { id: 4, count: 4 } })],
    ],
    "a checksum that is wrong each time": [
      [
        "POST /a",
        { body: { sum: "9e107d9d372bb6826bd8" } },
        () => ({ body: { sum: "e4d909c290d0fb1ca068" } }),
      ],
    ],
    "a field that varies in one answer and is wrong in another": [
      ["GET /a/1", { body: { n: 0 } }, (n) => ({ body: { n } })],
      ["GET /a/2", { body: { n: 0 } }, () => ({ body: { n: 7 } })],
    ],
    "a field that varies in one answer and is missing in another": [
      ["GET /a/1", { body: { n: 0 } }, (n) => ({ body: { n } })],
      ["GET /a/2", { body: { n: 0 } }, () => ({ body: {} })],
    ],
    "an order that varies, where the mask would cover a wrong sort": [
      ["GET /a", { body: [1, 2] }, (run) => ({ body: shuffled(run, [1, 2]) })],
      ["GET /a?sort=up", { body: [1, 2] }, () => ({ body: [2, 1] })],
    ],
  }),
)("nothing is proposed for %s", async (_, steps) => {
  expect(await onSteps(steps)).toMatchObject({ verdict: "red", masks: [] });
});

test.each([
  [
    "an id that only Location gives",
    { status: 201, headers: { location: "/notes/4" } },
    () => ({ status: 201, headers: { location: "/notes/9" } }),
    "$.headers.location id",
  ],
  [
    "an order that is as recorded in the second run",
    { body: [1, 2] },
    (run) => ({ body: shuffled(run === 1 ? 1 : 0, [1, 2]) }),
    "$.body unordered",
  ],
  [
    "seconds since 1970",
    { body: { at: 1_709_633_472 } },
    () => ({ body: { at: Math.floor(Date.now() / 1000) } }),
    "$.body.at timestamp",
  ],
  [
    "a phrase",
    { body: { tip: "Tip: buy low" } },
    (run) => ({ body: { tip: `Tip: ${run % 2 ? "sell it all" : "wait"}` } }),
    "$.body.tip ignored",
  ],
])("it masks %s", async (_, old, now, mask) => {
  const { verdict, masks } = await onSteps([["POST /notes", old, now]]);
  expect([verdict, named(masks)]).toEqual(["green", [`POST /notes ${mask}`]]);
});

test.each([
  ["orders", "order"],
  ["cases", "cases"],
  ["categories", "categories"],
])("a short id of /%s gets the kind %s, in a proposal and in a suggestion", async (collection, kind) => {
  const made = (id) => ({ status: 201, body: { id } });
  const read = (id) => ({ body: { id, editedBy: id } });
  const from = (id) =>
    onSteps([
      [`POST /${collection}`, made(1), () => made(id)],
      [`GET /${collection}/1`, read(1), () => read(id)],
    ]);
  expect(await from(1)).toMatchObject({ verdict: "green", masks: [], suggestions: [{ kind }] });
  expect(await from(7)).toMatchObject({ verdict: "green", masks: [{ kind, fields: ["editedBy"] }] });
  expect((await onSteps([[`POST /${collection}`, made(1), () => made(7)]])).masks).toMatchObject([{ kind }]);
});

test("a system that cannot be reached is unknown", async () => {
  const system = await resettable(shops());
  system.close();
  expect(await calibrated(system, recorded())).toMatchObject({
    verdict: "unknown",
    masks: [],
    suggestions: [],
  });
});

describe("the rules file", () => {
  const MASK = { path: "$.body.n", as: "ignored" };
  const DELTAS = '"deltas": [{"path":"$.body.big", "was": 9007199254740993, "now": 1.10, "reason": "x"}]';
  const fileIn = (folder, file) => ({ path: folder.path(file), file });

  test.each([
    ["{}", []],
    ['{"masks": []}', []],
    [`{\r\n${DELTAS}\r\n}`, []],
    [`{"masks": [{"path": "$..at", "as": "timestamp"}], ${DELTAS}}`, [{ path: "$..at", as: "timestamp" }]],
  ])("%j keeps what it holds", (text, masks) => {
    const folder = project({ "rules.json": text });
    rulesWriter(fileIn(folder, "rules.json"), fileIn(folder, "rules.json"), true)([MASK]);
    expect(JSON.parse(folder.read("rules.json")).masks).toEqual([...masks, MASK]);
    expect(folder.read("rules.json").includes(DELTAS)).toBe(text.includes(DELTAS));
  });

  test.each([
    '{"masks": [{"path": "$.a", "as": "id"}, // why\n],}',
    '{"masks": [{"path": "$.a", "as": "id"} // why\n]}',
    '/* ours */ {"masks": [{"path": "$.a", "as": "id"} /* why */,]}',
  ])("%j keeps its comments", (text) => {
    const folder = project({ "rules.json": text });
    rulesWriter(fileIn(folder, "rules.json"), fileIn(folder, "rules.json"), true)([MASK]);
    const { masks } = readSettings(folder.path("rules.json"), "rules.json").value;
    expect(masks).toEqual([{ path: "$.a", as: "id" }, MASK]);
    expect(folder.read("rules.json")).toMatch(/"id"\}, \/\/ why\n|ours.*why/s);
  });

  test("is changed only with --write, and no other file ever is", () => {
    const folder = project({ "rules.json": "{}", "other.json": "{}" });
    const [rules, other] = [fileIn(folder, "rules.json"), fileIn(folder, "other.json")];
    expect(() => rulesWriter(rules, rules, false)).toThrow("--write");
    expect(() => rulesWriter(other, rules, true)).toThrow("exists already");
  });

  test("is what the command writes to --out, without the suggestions", async () => {
    const folder = project({
      "shop.jsonl": textOfTraffic(shops({ now: () => THEN })(), script),
      "rules.json": `{${DELTAS}}`,
    });
    const { origin } = await resettable(shops());
    const flags = [
      "--target",
      origin,
      "--reset",
      "POST /reset",
      "--rules",
      "rules.json",
      "--out",
      "new.json",
    ];
    const { code, stdout } = await folder.lackmus("calibrate", "shop.jsonl", ...flags);
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/came out as recorded[\s\S]*12 masks proposed; verified/),
    ]);
    expect(named(JSON.parse(folder.read("new.json")).masks)).toEqual(PROPOSALS);
    expect([folder.read("new.json"), folder.read("rules.json")]).toEqual([
      expect.stringContaining(DELTAS),
      `{${DELTAS}}`,
    ]);
  });
});

test("without a reset, a deadline so many hours from now is a clock time", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: THEN + 100 * DAY_MS });
  onTestFinished(() => vi.useRealTimers());
  const now = () => ({ body: { until: new Date(Date.now() + DAY_MS).toISOString() } });
  const { masks } = await onSteps([["POST /holds", { body: { until: "2024-03-06T10:11:12.345Z" } }, now]], {
    harness: {},
  });
  expect(named(masks)).toEqual(["POST /holds $.body.until timestamp"]);
});

test("a pattern leaves out a cell that looks the same and does not vary", async () => {
  const page = (load, stock) =>
    raw(`Load <td class="figure">${load}</td>\nStock <td class="figure">${stock}</td>`, "text/html");
  const { verdict, masks } = await onSteps([["GET /page", page(10, 7), (run) => page(10 + run, 7)]]);
  const recording = opened(recordingText([exchange("GET /page", page(10, 7))]));
  const { found } = await replayOn(await resettable(() => () => page(11, 8)), recording, {
    rules: { masks },
  });
  expect([verdict, found]).toEqual(["green", ["GET /page $.body.css(td.figure:root).text"]]);
});

test("the output of a system that goes down shows no credential", async () => {
  const { root } = project({
    "server.cjs": `
      const server = require("node:http").createServer((request, response) => {
        if (request.url !== "/crash") return response.end();
        console.log("out of luck: " + request.headers["x-key"]);
        server.close();
        setInterval(() => {}, 1000);
        setTimeout(() => server.closeAllConnections(), 100);
      }).listen(process.env.PORT, "127.0.0.1");`,
  });
  const crash = exchange("GET /crash", {}, { headers: { "x-key": "{{LACKMUS_SECRET_KEY}}" } });
  const { notes } = await calibrated({}, opened(recordingText([crash, exchange("GET /a")])), {
    harness: { root, start: "node server.cjs" },
    env: { LACKMUS_SECRET_KEY: "k3y-of-the-test" },
  });
  expect(notes.join()).toContain("out of luck: {{LACKMUS_SECRET_KEY}}");
});

test("no mask is proposed that another would leave without work", async () => {
  const answer = () => ({ body: { trace: Math.random(), n: 1 } });
  const recording = opened(recordingText(["GET /a", "GET /a?sort"].map((call) => exchange(call, answer()))));
  const system = await serve(answer);
  const { verdict, masks } = await calibrated(system, recording);
  expect([verdict, named(masks)]).toEqual(["green", ["GET /a $.body.trace ignored"]]);
});
