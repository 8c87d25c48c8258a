import fc from "fast-check";
import { jsonpath } from "json-p3";
import { describe, expect, test } from "vitest";
import { compilePath, pathText } from "../../src/parity/rules/paths.js";
import { callOf, matchesRoute, parseRoute } from "../../src/parity/rules/routes.js";
import { raw, replayed, rulesOf } from "../support/parity.js";

const ABSENT = { $absent: true };
const run = (old, now, rules) => replayed([["GET /a", { body: old }, { body: now }]], { rules });
const masked = async (old, now, ...masks) =>
  (await run(old, now, { masks })).differences.map(({ path }) => path);

const NOW = new Date().toISOString();

describe("a timestamp", () => {
  const mask = { path: "$..at", as: "timestamp" };

  test.each([
    ["2024-01-02T03:04:05Z", new Date(Date.now() + 3_600_000).toISOString().replace("Z", "+01:00")],
    ["2024-01-02 03:04:05", NOW.slice(0, 19).replace("T", " ")],
    ["2024-02-29", NOW.slice(0, 10)],
    ["Tue, 02 Jan 2024 03:04:05 GMT", new Date().toUTCString()],
    ["/Date(1704164645000)/", `/Date(${Date.now()})/`],
    [1704164645, Date.now() / 1000],
    [1704164645000, Date.now()],
    [null, null],
  ])("%j may become the present", async (old, now) => {
    expect(await masked({ at: old }, { at: now }, mask)).toEqual([]);
  });

  test.each([
    ["2024-01-02T03:04:05Z", "yesterday"],
    ["2024-01-02T03:04:05Z", "2026-02-30T00:00:00Z"],
    ["2024-01-02T03:04:05Z", "2026-12-25T20:00:00"],
    ["2024-01-02T03:04:05Z", 1798228800],
    ["2024-01-02T03:04:05Z", null],
    ["2024-01-02T03:04:05Z", undefined],
    [null, "2024-01-02T03:04:05Z"],
    [1704164645, 1798228800000],
    [1704164645, 0],
    ["soon", "later"],
    [{ a: 1 }, { a: 2 }],
  ])("%j may not become %j", async (old, now) => {
    expect(await masked({ at: old }, { at: now }, mask)).toEqual([expect.stringContaining("$.body.at")]);
  });
});

test.each(["0001-01-01T00:00:00Z", "1970-01-01T00:00:00.000Z"])(
  "the unset time %s is no moment",
  async (at) => {
    const mask = { path: "$..at", as: "timestamp" };
    expect(await masked({ at: "2024-01-02T03:04:05Z" }, { at }, mask)).toEqual(["$.body.at"]);
  },
);

describe("a mask", () => {
  test("covers the field that it names in every element, and no other", async () => {
    const body = (n) => ({
      debug: n,
      items: [
        { debug: n, price: n },
        { debug: n, inner: { debug: n } },
      ],
    });
    expect(await masked(body(1), body(2), { path: "$.body.items[*].debug", as: "ignored" })).toEqual([
      "$.body.debug",
      "$.body.items[*].price",
      "$.body.items[*].inner.debug",
    ]);
  });

  test("holds only on its route", async () => {
    const steps = ["GET /a/1", "POST /a/1", "GET /a"].map((call) => [call, { body: 1 }, { body: 2 }]);
    const { found } = await replayed(steps, {
      rules: { masks: [{ route: "GET /a/:id", path: "$.body", as: "ignored" }] },
    });
    expect(found).toEqual(["POST /a/:id $.body", "GET /a $.body"]);
  });

  test("may filter, beside big numbers too", async () => {
    const list = (n) => raw(`[{"n":9007199254740993,"x":${n}},{"n":1,"x":${n}}]`);
    const { differences } = await replayed([["GET /a", list(1), list(2)]], {
      rules: { masks: [{ path: "$.body[?@.n > 5].x", as: "ignored" }] },
    });
    expect(differences.map(({ example }) => example.at)).toEqual(["$.body[1].x"]);
  });

  test("that ignores a field lets it come and go, but not its element", async () => {
    const mask = { path: "$..debug", as: "ignored" };
    expect(await masked([{ debug: 1 }, {}], [{}, { debug: 2 }], mask)).toEqual([]);
    expect(await masked([{ debug: 1 }], [], mask)).toEqual(["$.body[*]"]);
  });

  test("of an id does not cover an object, or the status", async () => {
    expect(await masked({ id: { a: 1 } }, { id: { a: 2 } }, { path: "$.body.id", as: "id" })).toEqual([
      "$.body.id.a",
    ]);
    const { found } = await replayed([["GET /a", {}, { status: 500 }]], {
      rules: { masks: [{ path: "$..*", as: "id" }] },
    });
    expect(found).toEqual(["GET /a $.status"]);
  });

  test("with a pattern covers only its matches in a text", async () => {
    const page = (id, time, word = "made") =>
      raw(`<h1>Order</h1>\n<p data-order="${id}">${word} at ${time}</p>`, "text/html");
    const masks = [
      { path: "$.body", as: "timestamp", pattern: "at ([^<]+)" },
      { path: "$.body", as: "id", pattern: 'data-order="(\\w+)"', kind: "order" },
    ];
    const old = page(1, "2024-01-02T03:04:05Z");
    const check = (now) =>
      replayed(
        [
          ["POST /a", old, now],
          ["GET /orders/1", {}],
        ],
        { rules: { masks } },
      );
    const good = await check(page(7, NOW));
    expect([good.verdict, good.requests[1].url, good.unusedMasks]).toEqual(["green", "/orders/7", []]);
    expect((await check(page(7, "noon"))).verdict).toBe("red");
    expect((await check(page(7, NOW, "lost"))).differences[0].example.actual).toMatch(/lost/);
  });

  test("with a pattern frees neither a new field nor a text that only looks masked", async () => {
    const mask = { path: "$.body.*", as: "ignored", pattern: "\\d+" };
    expect(await masked({ a: "at 1" }, { a: "at ‹ignored›", b: "2" }, mask)).toEqual([
      "$.body.a",
      "$.body.b",
    ]);
  });

  test("with a route stands over an earlier one without", async () => {
    const masks = [
      { path: "$..id", as: "ignored" },
      { route: "GET /a", path: "$..id", as: "id" },
    ];
    expect(await masked({ id: 1 }, { id: null }, ...masks)).toEqual(["$.body.id"]);
  });

  test("of a timestamp knows no 25th hour", async () => {
    const [old, now] = ["03", "25"].map((hour) => ({ at: `2024-01-02T${hour}:04:05Z` }));
    expect(await masked(old, now, { path: "$..at", as: "timestamp" })).toEqual(["$.body.at"]);
  });

  test("brings back a header that is left out, unless it ignores it", () => {
    const masks = [
      { path: "$.headers.etag", as: "id" },
      { path: "$.headers.server", as: "ignored" },
    ];
    expect([...rulesOf({ masks }).headers]).toEqual(["etag"]);
  });

  test("that covers nothing is reported, with the share of fields that were compared", async () => {
    const masks = [
      { path: "$.body.at", as: "timestamp" },
      { path: "$.body.debug", as: "ignored" },
      { path: "$.body.gone", as: "ignored" },
      { path: "$.body.name", as: "unordered" },
    ];
    const body = { at: "2024-01-02", debug: [1, 2, 3, 4], name: "a" };
    const result = await run(body, body, { masks });
    expect(result).toMatchObject({
      verdict: "green",
      fields: { compared: 3, masked: 1, ignored: 4, share: 3 / 8 },
    });
    expect(result.unusedMasks).toMatchObject([
      { path: "$.body.gone", file: "rules.json", line: 11 },
      { path: "$.body.name" },
    ]);
    expect(result.summary).toContain("37.5% of fields compared");
  });

  test.each([[["$"]], [["$..*"]], [["$.status", "$.headers.*", "$.body"]]])(
    "rules that ignore %j are refused",
    async (paths) => {
      const result = await run({ a: 1 }, { a: 2 }, { masks: paths.map((path) => ({ path, as: "ignored" })) });
      expect(result).toMatchObject({
        verdict: "unknown",
        problems: [{ message: expect.stringContaining("nothing compared") }],
      });
    },
  );
});

describe("unordered", () => {
  const mask = { path: "$.body", as: "unordered" };

  test("frees the order, and nothing else", async () => {
    expect(await masked([1, 2, 2], [2, 1, 2], mask)).toEqual([]);
    expect(await masked([1, 2, 2], [1, 1, 2], mask)).toEqual(["$.body[*]"]);
    expect(await masked([1], [1, 1], mask)).toEqual(["$.body[*]"]);
    expect(await masked([1, 1], [1], mask)).toEqual(["$.body[*]"]);
    expect(await masked([[1, 2]], [[2, 1]], mask)).toEqual(["$.body[*][*]"]);
  });

  test("names the field in which an element differs", async () => {
    const [old, now] = [
      [
        { k: "a", n: 1 },
        { k: "b", n: 2 },
      ],
      [
        { k: "b", n: 3 },
        { k: "a", n: 4 },
      ],
    ];
    expect(await masked(old, now, mask)).toEqual(["$.body[*].n"]);
  });

  test("pairs many elements that have an ignored new field, or differ only in a known id", async () => {
    const list = (first, origin, more) =>
      Array.from({ length: 300 }, (_, at) => ({ id: first + at, link: `${origin}/a`, ...more }));
    const masks = [
      { route: "POST /a", path: "$..id", as: "id" },
      { path: "$.body", as: "unordered" },
      { path: "$..debug", as: "ignored" },
    ];
    const old = { body: list(1, "http://127.0.0.1:1") };
    const steps = [
      ["POST /a", { body: { data: old.body } }, { body: { data: list(501, "http://localhost:1") } }],
      ["GET /a", old, { body: list(501, "http://localhost:1", { debug: 1 }).reverse() }],
    ];
    expect((await replayed(steps, { rules: { masks } })).found).toEqual([]);
  });

  test("binds no id of a pair that it tried in vain", async () => {
    const list = (first) => [..."abcdefghij"].map((letter, at) => ({ id: first + at, path: `/${letter}` }));
    const masks = [
      { path: "$.body", as: "unordered" },
      { path: "$..id", as: "id" },
    ];
    expect(await masked(list(1), list(501).reverse(), ...masks)).toEqual([]);
  });

  test("takes no exponential time on a deep tree", async () => {
    const tree = (depth, first) => ({
      id: first + depth,
      children:
        depth === 0 ? [] : [tree(depth - 1, first), { name: "leaf" }][first > 0 ? "reverse" : "slice"](),
    });
    const masks = [
      { path: "$..children", as: "unordered" },
      { path: "$..id", as: "id" },
    ];
    expect(await masked(tree(25, 0), tree(25, 100), ...masks)).toEqual([]);
  });

  test.each([3, 3000])("pairs %i elements that have new ids, links and timestamps", async (length) => {
    const item = (n, id, at) => ({ name: `n${n}`, id, self: `/orders/${id}`, at });
    const old = Array.from({ length }, (_, n) => item(n, n + 1, "2024-01-02"));
    const now = Array.from({ length }, (_, n) => item(n, n + 2, NOW.slice(0, 10))).reverse();
    const masks = [mask, { path: "$..id", as: "id" }, { path: "$..at", as: "timestamp" }];
    const step = ["GET /orders", { body: old }, { body: now }];
    const { verdict, requests } = await replayed([step, ["GET /orders/1", {}], step], { rules: { masks } });
    expect([verdict, requests[1].url]).toEqual(["green", "/orders/2"]);
    const swapped = now.map((each, at) => ({ ...each, name: now[at < 2 ? 1 - at : at].name }));
    const second = await replayed([step, ["GET /orders", { body: old }, { body: swapped }]], {
      rules: { masks },
    });
    expect(second.differing).toBe(1);
  });
});

describe("a delta", () => {
  const delta = (path, was, now, more) => ({ deltas: [{ path, was, now, reason: "intended", ...more }] });
  const statuses = (pairs, more) =>
    replayed(
      pairs.map(([old, now]) => ["GET /orders/1", { status: old }, { status: now }]),
      { rules: delta("$.status", 500, 404, { route: "GET /orders/:id", ...more }) },
    );

  test("allows its own change, and pins both sides", async () => {
    expect(
      (
        await statuses([
          [500, 404],
          [200, 200],
        ])
      ).verdict,
    ).toBe("green");
    expect(
      (
        await statuses([
          [500, 404],
          [500, 410],
        ])
      ).verdict,
    ).toBe("red");
    expect(
      (
        await statuses([
          [500, 404],
          [200, 404],
        ])
      ).verdict,
    ).toBe("red");
  });

  test("is red where it does not happen, unless it says sometimes", async () => {
    const partly = [
      [500, 404],
      [500, 500],
    ];
    expect((await statuses(partly)).differences[0].example).toMatchObject({
      expected: "404",
      note: expect.stringContaining("delta"),
    });
    expect((await statuses(partly, { sometimes: true })).verdict).toBe("green");
  });

  test.each([
    ["the old value stays", [[500, 500]], {}],
    ["the old value stays, and it says sometimes", [[500, 500]], { sometimes: true }],
    ["the recording lacks the old value", [[200, 200]], {}],
  ])("no longer happens if %s", async (_, pairs, more) => {
    expect(await statuses(pairs, more)).toMatchObject({
      verdict: "red",
      staleDeltas: [{ path: "$.status", reason: "intended", line: 3 }],
    });
  });

  test.each([
    ["adds a field", "$.body[*].b", ABSENT, 2, [{}, {}], [{ b: 2 }, { b: 2 }], [{ b: 2 }, { b: 3 }]],
    ["removes a field", "$.body.a", 1, ABSENT, { a: 1 }, {}, { a: null }],
    ["removes elements", "$.body[*]", "x", ABSENT, ["x", 1, "x", 2], [1, 2], [1, "x", 2]],
    ["removes any text", "$.body.a", { $type: "string" }, ABSENT, { a: "x" }, {}, { a: "x" }],
    ["wraps a body", "$.body", [1], { data: [1] }, [1], { data: [1] }, { data: [2] }],
    [
      "makes numbers strings",
      "$..id",
      { $type: "number" },
      { $type: "string" },
      [{ id: 1 }],
      [{ id: "1" }],
      [{ id: "2" }],
    ],
    ["allows a type", "$.body", null, { $type: "number" }, null, 7, "7"],
    ["allows a type, but not the old value", "$.body", 1, { $type: "number" }, 1, 7, 1],
    [
      "allows a pattern",
      "$.body.a",
      ABSENT,
      { b: { $pattern: "^r\\d$" } },
      {},
      { a: { b: "r1" } },
      { a: { b: "r" } },
    ],
    ["takes a marker literally", "$.body", 1, { $literal: { $type: "number" } }, 1, { $type: "number" }, 2],
    ["sets null", "$.body.a", null, 0, { a: null }, { a: 0 }, { a: false }],
  ])("%s", async (_, path, was, now, old, right, wrong) => {
    expect((await run(old, right, delta(path, was, now))).verdict).toBe("green");
    expect((await run(old, wrong, delta(path, was, now))).verdict).toBe("red");
  });

  test.each([
    ["a pattern", "v3", { as: "ignored", pattern: "\\d" }, {}],
    ["a mask, where it says sometimes", "v3", { as: "id" }, { sometimes: true }],
  ])("lets no third value pass under %s", async (_, third, mask, more) => {
    const rules = { masks: [{ path: "$.body.v", ...mask }], ...delta("$.body.v", "v1", "v2", more) };
    expect((await run({ v: "v1" }, { v: third }, rules)).differing).toBe(1);
  });

  test("with a pattern changes only its matches, beside another and a mask", async () => {
    const rules = {
      masks: [{ path: "$.body.text", as: "ignored", pattern: "\\d+ ms" }],
      deltas: [
        ...delta("$.body.text", "colour", "color", { pattern: "colou?r" }).deltas,
        ...delta("$.body.text", { $type: "string" }, ABSENT, { pattern: "is( very| quite)" }).deltas,
      ],
    };
    const verdictOn = async (text) =>
      (await run({ text: "Its colour is very red, 3 ms" }, { text }, rules)).verdict;
    expect(await verdictOn("Its color is red, 4 ms")).toBe("green");
    expect(await verdictOn("Its color is blue, 4 ms")).toBe("red");
    expect(await verdictOn("Its colour is red, 4 ms")).toBe("red");
  });

  test("that says always wants its new field in every element", async () => {
    const rules = delta("$.body[*].b", ABSENT, 2, { always: true });
    expect((await run([{}, {}], [{ b: 2 }, { b: 2 }], rules)).verdict).toBe("green");
    expect((await run([{}, {}], [{ b: 2 }, {}], rules)).differences[0].example.at).toBe("$.body[1].b");
  });

  test("pins the element that it names, though one before it is gone", async () => {
    const rules = {
      masks: [{ path: "$.body[*].n", as: "ignored" }],
      deltas: [...delta("$.body[0]", "x", ABSENT).deltas, ...delta("$.body[1].n", 1, 2).deltas],
    };
    const verdictOn = async (n) => (await run(["x", { n: 1 }, { n: 5 }], [{ n }, { n: 6 }], rules)).verdict;
    expect([await verdictOn(2), await verdictOn(3)]).toEqual(["green", "red"]);
  });

  test("may share its old value with another", async () => {
    const deltas = [404, 410].flatMap((now) => delta("$.status", 500, now).deltas);
    const steps = [404, 410].map((status) => ["GET /a", { status: 500 }, { status }]);
    expect((await replayed(steps, { rules: { deltas } })).verdict).toBe("green");
  });

  test("means its new value as written, also if that is a recorded id", async () => {
    const rules = { masks: [{ path: "$.body.id", as: "id" }], ...delta("$.body.orderId", null, 1) };
    const steps = [["POST /orders", { body: { id: 1, orderId: null } }, { body: { id: 501, orderId: 1 } }]];
    expect((await replayed(steps, { rules })).verdict).toBe("green");
  });

  test("pins big integers exactly", async () => {
    const rules = '{ "deltas": [{ "path": "$.body", "was": 1, "now": 9007199254740993, "reason": "x" }] }';
    const check = async (now) => (await replayed([["GET /a", raw("1"), raw(now)]], { rules })).verdict;
    expect([await check("9007199254740993"), await check("9007199254740992")]).toEqual(["green", "red"]);
  });

  test("of a type works together with the mask of an id", async () => {
    const rules = {
      ...delta("$..id", { $type: "number" }, { $type: "string" }),
      masks: [{ route: "POST /posts", path: "$.body.id", as: "id" }],
    };
    const step = (call) => [call, { body: { id: 3 } }, { body: { id: "aXb" } }];
    const { verdict, requests } = await replayed([step("POST /posts"), step("GET /posts/3")], { rules });
    expect([verdict, requests[1].url]).toEqual(["green", "/posts/aXb"]);
  });

  test("of a whole value stands over one that names a part of it", async () => {
    const deltas = [...delta("$..n", 1, 2).deltas, ...delta("$.body.list", [{ n: 1 }], [{ n: 9 }]).deltas];
    const result = await run({ n: 1, list: [{ n: 1 }] }, { n: 2, list: [{ n: 9 }] }, { deltas });
    expect(result.verdict).toBe("green");
  });

  test("is not loosened by a mask", async () => {
    const ignoring = (path, rules) => ({ ...rules, masks: [{ path, as: "ignored" }] });
    expect((await run({ a: 1 }, { a: 3 }, ignoring("$.body.a", delta("$.body.a", 1, 2)))).found).toEqual([
      "GET /a $.body.a",
    ]);
    expect((await run({ a: 1 }, { a: 1 }, ignoring("$.body.a", delta("$.body.a", 1, ABSENT)))).found).toEqual(
      ["GET /a $.body.a"],
    );
    expect(
      (await run({ a: 1 }, { a: 1 }, ignoring("$.body", delta("$.body.a", 1, 2)))).staleDeltas,
    ).toHaveLength(1);
  });
});

test.each([
  [{ masks: [{ path: "body.id", as: "id" }] }, /rules.json:4:7: "body.id" is no RFC 9535 JSONPath/],
  [{ masks: [{ path: "$.id", as: "id" }] }, /can match nothing.*\n.*\$\.body\.id/],
  [{ masks: [{ path: "$.headers.Location", as: "id" }] }, /lower case/],
  [{ masks: [{ path: "$.body", as: "timestmp" }] }, /Did you mean "timestamp"/],
  [{ masks: [{ path: "$.body", as: "id", rout: "GET /" }] }, /Did you mean "route"/],
  [{ masks: [{ path: "$.body", as: "id", route: "orders" }] }, /is no route/],
  [{ masks: [{ path: "$.body", as: "id", pattern: "(" }] }, /regular expression/],
  [{ masks: [{ path: "$.body", as: "ignored", kind: "a" }] }, /Only an id has "kind"/],
  [{ deltas: [{ path: "$.status", was: 1, now: 2 }] }, /reason" is missing/],
  [{ deltas: [{ path: "$.status", was: 1, now: 2, reason: " " }] }, /Say why/],
  [{ deltas: [{ path: "$.status", was: 1, reason: "x" }] }, /now" is missing.*\n.*\$absent/],
  [{ deltas: [{ path: "$.status", now: 1, reason: "x" }] }, /was" is missing/],
  [{ deltas: [{ path: "$.status", was: 1, now: 1, reason: "x" }] }, /no difference/],
  [{ deltas: [{ path: "$.body", was: 1, now: { $type: "integer" }, reason: "x" }] }, /is no type/],
  [{ deltas: [{ path: "$.body", was: 1, now: [{ $pattern: "(" }], reason: "x" }] }, /regular expression/],
  [{ deltas: [{ path: "$.body", pattern: "a", was: "a", now: 1, reason: "x" }] }, /part of a text/],
  [{ deltas: [{ path: "$..a", was: ABSENT, now: 1, always: true, reason: "x" }] }, /does not say what gets/],
  [{ deltas: [{ path: "$.body", was: 2, now: 1, always: true, reason: "x" }] }, /is for something new/],
  [{ version: 2 }, /Upgrade Lackmus/],
  ['{ "masks": [,] }', /a value is expected|comma follows/],
])("%j is refused", (rules, message) => {
  expect(() => rulesOf(rules)).toThrow(message);
});

test.each([
  ["GET /a/:id", "GET /a/1?x=1", true],
  ["GET /a/:id", "GET /a/", false],
  ["GET /a/{id}", "GET /a/1/b", false],
  ["/a/*", "PUT /a/1/b", true],
  ["get /é", "GET /%C3%A9", true],
  ["GET /a?page", "GET /a?x&page=2", true],
  ["GET /a?page", "GET /a", false],
  ["GET /a?page=1", "GET /a?page=2", false],
])("the route %s and %s: %s", (route, call, matches) => {
  expect(matchesRoute(parseRoute(route), callOf(...call.split(" ")))).toBe(matches);
});

test("plain paths select what the library selects", () => {
  const key = fc.constantFrom("a", "b", "0");
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(1, null, "ab"),
      fc.array(tie("tree"), { maxLength: 3 }),
      fc.dictionary(key, tie("tree")),
    ),
  }));
  const segment = fc.constantFrom(".a", "..a", "..b", "['0']", "[0]", "..[1]", "[*]", "..*", ".length");
  const property = fc.property(tree, fc.array(segment, { maxLength: 3 }), (value, segments) => {
    const [path, found] = [`$${segments.join("")}`, []];
    compilePath(path).select(value, (location) => found.push(JSON.stringify(location)));
    const expected = jsonpath.query(path, value).locations();
    expect(found.sort()).toEqual(expected.map((location) => JSON.stringify(location)).sort());
  });
  fc.assert(property, { seed: 9, numRuns: 1000 });
});

test("a reported path selects its field, whatever the name", () => {
  const property = fc.property(
    fc.string({ unit: fc.constantFrom("a", "'", '"', "\\", "\n", "é", "-", " ", "1") }),
    (name) => {
      const found = [];
      compilePath(pathText([name, 0])).select({ [name]: [7] }, (_, value) => found.push(value));
      expect(found).toEqual([7]);
    },
  );
  fc.assert(property, { seed: 4, numRuns: 200 });
});
