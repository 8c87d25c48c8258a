import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { accept } from "../../src/parity/accept/accept.js";
import { patternFor } from "../../src/parity/accept/text-pattern.js";
import { sameJson } from "../../src/support/exact-json.js";
import { exchange, opened, optionsFor, raw, recordingText, replayOn, serve } from "../support/parity.js";
import { callInProcess, project, tempFolder } from "../support/project.js";

callInProcess();

const ABSENT = { $absent: true };
const page = (body) => raw(`<!doctype html><html><head></head><body>${body}</body></html>`, "text/html");

/** A system that can be reset, and gives `system.answers` in turn. One that is a function gets the request. */
async function scripted() {
  let at = 0;
  const system = await serve((request) => {
    if (request.url === "/reset") at = -1;
    const answer = system.answers[at++] ?? {};
    return typeof answer === "function" ? answer(request) : answer;
  });
  return system;
}

/** Each step is [call, the old answer, the new answer, what is sent]. `verdictIf` changes some of the new answers, by their index. */
async function accepted(steps, { rules, only, reset = "POST /reset", system: given } = {}) {
  const system = given ?? (await scripted());
  const answers = steps.map(([, old, now]) => now ?? old);
  const recording = opened(recordingText(steps.map(([call, old, , sent]) => exchange(call, old, sent))));
  const path = join(tempFolder(), "rules.json");
  if (rules) writeFileSync(path, typeof rules === "string" ? rules : JSON.stringify(rules));
  system.answers = answers;
  const result = await accept([recording], {
    ...optionsFor(system.origin, { harness: { reset: reset || undefined } }),
    rulesFile: { path, file: "rules.json" },
    reason: "intended",
    only,
  });
  const text = existsSync(path) ? readFileSync(path, "utf8") : undefined;
  const verdictIf = async (changes) => {
    system.answers = Object.assign([...answers], changes);
    return (await replayOn(system, recording, { rules: text, harness: { reset: "POST /reset" } })).verdict;
  };
  const plain = (rule) => JSON.parse(JSON.stringify({ ...rule, reason: undefined }));
  return { ...result, ...result.accepted, deltas: result.accepted.deltas.map(plain), text, verdictIf };
}

test("a change gets one delta, on its route, with both values", async () => {
  const missing = [{ status: 500 }, { status: 404 }];
  const { verdict, verified, deltas, verdictIf } = await accepted([
    ["GET /orders/1", ...missing],
    ["GET /orders/2", ...missing],
    ["GET /users/1", { status: 500 }],
  ]);
  expect([verdict, verified]).toEqual(["green", true]);
  expect(deltas).toEqual([{ route: "GET /orders/:id", path: "$.status", was: 500, now: 404 }]);
  for (const change of [{ 0: { status: 500 } }, { 1: { status: 410 } }, { 2: { status: 404 } }])
    expect(await verdictIf(change)).toBe("red");
});

test("a change in only some answers of a route is narrowed to those", async () => {
  const [old, now] = [{ body: { n: 1 } }, { body: { n: 2 } }];
  const { deltas, verdictIf } = await accepted([
    ["GET /a/1", old, now],
    ["GET /a/2", old],
    ["GET /b", old],
    ["GET /b", old, now],
    ["GET /c", old, { body: { n: 1, more: true } }],
    ["GET /c", { ...old, status: 400 }],
    ["GET /d", { body: [1, 1] }, { body: [1, 2] }],
  ]);
  expect(deltas).toEqual([
    { route: "GET /b", recording: "shop.jsonl", lines: [5], path: "$.body.n", was: 1, now: 2 },
    { route: "GET /a/1", path: "$.body.n", was: 1, now: 2 },
    { route: "GET /c", status: 200, path: "$.body.more", was: ABSENT, now: true, always: true },
    { route: "GET /d", path: "$.body[1]", was: 1, now: 2 },
  ]);
  expect([await verdictIf({}), await verdictIf({ 2: now }), await verdictIf({ 4: old })]).toEqual([
    "green",
    "red",
    "red",
  ]);
});

test("after it, just the accepted answers are green", async () => {
  const leaf = fc.constantFrom(1, 2, "1", "a b", "a c", null, { $type: "number" });
  const { body } = fc.letrec((tie) => ({
    body: fc.oneof(
      { maxDepth: 2 },
      leaf,
      fc.array(tie("body"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom("a", "b"), tie("body"), { noNullPrototype: true }),
    ),
  }));
  const step = fc.tuple(
    fc.constantFrom("GET /a", "GET /a?q", "GET /b/1", "GET /b/2"),
    body,
    body,
    fc.boolean(),
  );
  const system = await scripted();
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 1, maxLength: 4 }),
    body,
    async (drawn, third) => {
      const steps = drawn.map(([call, old, now, stays]) => [
        call,
        { body: old },
        { body: stays ? old : now },
      ]);
      const { verdict, verdictIf } = await accepted(steps, { system });
      expect(verdict).toBe("green");
      const [, old, now] = steps[0];
      for (const other of [old, { body: third }])
        if (!sameJson(other.body, now.body)) expect(await verdictIf({ 0: other })).toBe("red");
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 20 });
});

test.each([
  [
    "an element that is gone",
    [{ n: 1 }, { n: 2 }, { n: 3 }],
    [{ n: 2 }, { n: 3 }],
    "$.body[*]",
    { n: 1 },
    ABSENT,
  ],
  ["an element that is put in", ["a", "c"], ["a", "b", "c"], "$.body[1]", ABSENT, "b"],
  ["a field that is gone", [{ a: 1 }, { a: 2 }], [{}, {}], "$.body[*].a", { $type: "number" }, ABSENT],
  ["numbers that are strings", [1, 2], ["1", "2"], "$.body[*]", { $type: "number" }, { $type: "string" }],
  [
    "other words around data",
    ["No order 3", "No order 4"],
    ["Unknown order 3", "Unknown order 4"],
    "$.body[*]",
    "No",
    "Unknown",
  ],
])("%s is one delta", async (_, old, now, path, was, value) => {
  const { verdict, deltas } = await accepted([["GET /a", { body: old }, { body: now }]]);
  expect([verdict, deltas]).toMatchObject(["green", [{ path, was, now: value }]]);
});

test("a change on many routes names none, unless one of them is without it", async () => {
  const steps = ["a", "b", "c"].map((name) => [
    `GET /${name}`,
    {},
    { headers: { "x-frame-options": "DENY" } },
  ]);
  expect((await accepted(steps)).deltas).toEqual([
    { path: "$.headers['x-frame-options']", was: ABSENT, now: "DENY", always: true },
  ]);
  expect((await accepted([...steps, ["GET /d", {}]])).deltas).toMatchObject([
    { routes: ["GET /a", "GET /b", "GET /c"] },
  ]);
});

describe("a new value that varies", () => {
  const answer = (more) => () => ({
    body: {
      meta: {
        request: `req-${randomUUID()}`,
        at: new Date().toISOString(),
        ms: Math.random(),
        v: 2,
        ...more,
      },
    },
  });

  test("keeps its form, and what stands beside it stays pinned", async () => {
    const { verdict, deltas, verdictIf } = await accepted(
      [1, 2].map((id) => [`GET /a/${id}`, { body: {} }, answer()]),
    );
    expect([verdict, deltas.length, deltas[0].now.ms, deltas[0].now.v]).toEqual([
      "green",
      1,
      { $type: "number" },
      2,
    ]);
    for (const more of [{ request: "req-" }, { at: "now" }, { ms: null }, { v: 3 }])
      expect(await verdictIf({ 1: answer(more) })).toBe("red");
  });

  test("does not loosen its steady neighbour in a list", async () => {
    const metrics = (total) => () => ({ body: { metrics: [{ value: Math.random() }, { value: total }] } });
    const { verdict, verdictIf } = await accepted([["GET /a", { body: {} }, metrics(42)]]);
    expect([verdict, await verdictIf({ 0: metrics(43) })]).toEqual(["green", "red"]);
  });

  test("keeps the words beside a credential", async () => {
    const login = (flag) => () => ({
      headers: { "set-cookie": `sid=${randomBytes(16).toString("hex")}; ${flag}` },
    });
    const { verdict, verdictIf } = await accepted([["GET /a", {}, login("HttpOnly")]]);
    expect([verdict, await verdictIf({ 0: login("Secure") })]).toEqual(["green", "red"]);
  });

  const inTurn =
    (...bodies) =>
    () => ({ body: bodies[bodies.push(bodies.shift()) - 1] });

  test("is not accepted if only its order varies", async () => {
    const { verdict, refused, text } = await accepted([
      ["GET /a", { body: ["a", "b", "c"] }, inTurn(["b", "c", "a"], ["c", "a", "b"])],
    ]);
    expect([verdict, refused, text]).toMatchObject([
      "red",
      [{ why: expect.stringContaining("unordered") }],
      undefined,
    ]);
  });

  test("is pinned in a new list that a mask lets come in any order", async () => {
    const { verdict, deltas } = await accepted(
      [["GET /a", { body: {} }, inTurn({ tags: ["b", "a"] }, { tags: ["a", "b"] })]],
      {
        rules: { masks: [{ path: "$..tags", as: "unordered" }] },
      },
    );
    expect([verdict, deltas]).toMatchObject(["green", [{ now: ["a", "b"] }]]);
  });

  test("is taken for one without a reset, if it is a UUID or the present", async () => {
    const { verdict, verified, verdictIf } = await accepted([["POST /a", { body: {} }, answer({ ms: 1 })]], {
      reset: false,
    });
    expect([verdict, verified, await verdictIf({ 0: answer({ ms: 1 }) })]).toEqual(["green", false, "green"]);
  });

  test("is not accepted if it comes and goes", async () => {
    let calls = 0;
    const { verdict, refused, text } = await accepted([["GET /a", {}, () => ({ status: 400 + calls++ })]]);
    expect([verdict, refused, text]).toMatchObject(["red", [{ path: "$.status" }], undefined]);
  });

  test.each([
    [["took 3 ms", "took 41 ms"], "took 0.5 ms", "took 3 s"],
    [["t-0a1b2c3d4e", "t-ffe0a1b2c3"], "t-0123456789", "t-0a1b"],
    [
      ['<a n="x-y">1</a><b n="pq">', '<a n="uv">1</a><b n="r_s">'],
      '<a n="k">1</a><b n="l">',
      '<a n="k">2</a><b n="l">',
    ],
    [["k=Ab3-dE5fGh7iJk9L;", "k=Zy8xWv6uTs4rQp2O;"], "k=Ab3_dE5-Gh7iJk9L;", "k=;"],
  ])("the pattern for %j fits %j, and not %j", (samples, good, bad) => {
    const pattern = new RegExp(patternFor(samples, new Set()));
    expect([...samples, good, bad].map((text) => pattern.test(text))).toEqual([true, true, true, false]);
  });
});

test("new ids get a mask, and stand in the deltas as they were recorded", async () => {
  let id;
  const made = () => {
    id = randomUUID();
    return { status: 201, body: { id } };
  };
  const read = ({ url, headers }) =>
    url === `/orders/${id}` ? { body: { id, self: `http://${headers.host}/orders/${id}` } } : { status: 404 };
  const { verdict, masks, deltas } = await accepted([
    ["POST /orders", { status: 201, body: { id: 3 } }, made],
    ["GET /orders/3", { body: { id: 3 } }, read],
  ]);
  expect([verdict, masks]).toEqual([
    "green",
    [{ route: "POST /orders", path: "$.body.id", as: "id", reason: "intended" }],
  ]);
  expect(deltas).toMatchObject([
    { routes: ["POST /orders", "GET /orders/:id"], was: { $type: "number" }, now: { $type: "string" } },
    { path: "$.body.self", now: "http://127.0.0.1:1/orders/3" },
  ]);
});

describe("an id that the new system chooses otherwise, and gives in another place", () => {
  /** `shape` makes the new answer for an order. */
  function orders(shape, next = randomUUID) {
    let id;
    const made = () => {
      id = next();
      return { status: 201, body: shape(id) };
    };
    const read = ({ url }) => (url === `/orders/${id}` ? { body: shape(id) } : { status: 404 });
    return [
      ["POST /orders", { status: 201, body: { id: 3, n: 1 } }, made],
      ["GET /orders/3", { body: { id: 3, n: 1 } }, read],
    ];
  }

  test.each([
    ["$.body.data.id", (id) => ({ data: { id, n: 1, shop: { id: 9 } } })],
    ["$.body.item.id", (id) => ({ item: { id, n: 1 } }), () => 1003],
    ["$.body.uuid", (uuid) => ({ uuid, n: 1 })],
  ])("is carried from %s", async (path, shape, next) => {
    const { verdict, masks, deltas, verdictIf } = await accepted(orders(shape, next));
    expect([verdict, masks]).toMatchObject(["green", [{ route: "POST /orders", path, as: "id" }]]);
    expect(deltas.map((delta) => delta.path)).not.toContain("$.status");
    expect(await verdictIf({ 1: { status: 404 } })).toBe("red");
  });

  test("leaves the 404s that follow, if it cannot be found", async () => {
    const { verdict, refused } = await accepted(orders((reference) => ({ reference })));
    expect([verdict, refused]).toMatchObject([
      "red",
      [{ route: "GET /orders/:id", why: expect.stringContaining("line 2") }],
    ]);
  });
});

test("a 404 is accepted for an id that one list lacks, if another answer has it", async () => {
  const { verdict } = await accepted([
    ["GET /posts", { body: [{ id: 1 }] }],
    ["GET /posts?q=a", { body: [{ id: 1 }] }, { body: [] }],
    ["GET /posts/1/comments", {}, { status: 404 }],
  ]);
  expect(verdict).toBe("green");
});

describe("a failure", () => {
  const headers = { "x-new": "1" };
  const steps = [
    ...["a", "b", "c"].map((name) => [`GET /${name}`, {}, { headers }]),
    ["POST /d", { status: 201 }, { status: 500, headers, body: { error: "boom" } }],
    ["GET /d", { body: [1] }, { headers, body: [] }],
  ];

  test("is left, with what follows from it, and does not split the other deltas", async () => {
    const { verdict, deltas, refused } = await accepted(steps);
    expect([verdict, refused]).toMatchObject(["red", [{ route: "POST /d", path: "$.status" }]]);
    expect(deltas).toEqual([{ path: "$.headers['x-new']", was: ABSENT, now: "1", always: true }]);
  });

  test("is accepted if it is chosen", async () => {
    expect((await accepted(steps, { only: ["$"] })).verdict).toBe("green");
  });

  test("may have status 200 in JSON-RPC", async () => {
    const call = { body: { jsonrpc: "2.0", method: "sum", id: 1 } };
    const { verdict, text } = await accepted([
      ["POST /rpc", { body: { id: 1, result: 2 } }, { body: { id: 1, error: { code: -32603 } } }, call],
    ]);
    expect([verdict, text]).toEqual(["red", undefined]);
  });

  test("may be the refusal of a credential that the new system gave under another name", async () => {
    const token = "{{LACKMUS_SECRET_TOKEN}}";
    const { verdict, refused } = await accepted([
      ["POST /login", { body: { token } }, () => ({ body: { jwt: randomBytes(16).toString("hex") } })],
      ["GET /me", {}, { status: 401 }, { headers: { authorization: `Bearer ${token}` } }],
    ]);
    expect([verdict, refused]).toMatchObject([
      "red",
      [{ route: "GET /me", why: expect.stringContaining("TOKEN") }],
    ]);
  });
});

test("a rate limit is pinned, and what counts against it keeps only its form", async () => {
  const left = (count) => ({ headers: { "x-ratelimit-limit": "100", "x-ratelimit-remaining": count } });
  const { deltas, verdictIf } = await accepted(["99", "98"].map((count) => ["GET /a", {}, left(count)]));
  expect(deltas.map(({ now }) => now)).toEqual(["100", { $pattern: expect.any(String) }]);
  expect([await verdictIf({ 1: left("99") }), await verdictIf({ 1: left("NaN") })]).toEqual(["green", "red"]);
});

test("no credential of the new system gets into the rules", async () => {
  const tokens = [];
  const login = () => ({ body: { accessToken: tokens[tokens.push(randomBytes(16).toString("hex")) - 1] } });
  const { verdict, text, verdictIf } = await accepted([["POST /login", { body: {} }, login]], {
    reset: false,
  });
  expect([verdict, await verdictIf({}), text.includes(tokens[0])]).toEqual(["green", "green", false]);
});

describe("in a document", () => {
  const cells = (attribute) =>
    `<table><tr><th${attribute}>A</th></tr><tr><th${attribute}>B</th></tr></table>`;
  const old = `<link rel="stylesheet" type="text/css" href="/a.css"><h1>Users</h1>${cells("")}<p class="old">Bye</p>`;
  const now = `<link rel="stylesheet" href="/a.css"><nav><a href="/">Home</a></nav><h1>People</h1>${cells(' scope="row"')}`;

  test("each change of a page is one delta, and none may be undone or doubled on any page", async () => {
    const { verdict, deltas, verdictIf } = await accepted(
      ["a", "b", "c"].map((name) => [`GET /${name}`, page(old), page(now)]),
    );
    expect([verdict, deltas.filter(({ route, routes }) => route ?? routes)]).toEqual(["green", []]);
    const nav = /<nav>.*<\/nav>/;
    for (const [part, other] of [
      [nav, ""],
      [nav, "$&$&"],
      [/(<nav>.*<\/nav>)(<h1>.*<\/h1>)/, "$2$1"],
      ["Home", "Away"],
      [' scope="row"', ""],
      ["People", "Users"],
      [">B<", ">C<"],
    ])
      expect(await verdictIf({ 1: page(now.replace(part, other)) })).toBe("red");
  });

  test("a new element's place is counted from the end at which the pages agree", async () => {
    const steps = [1, 2].map((rows) => [
      "GET /a",
      ...["", "<footer>Hi</footer>"].map((end) => page("<p>x</p>".repeat(rows) + end)),
    ]);
    expect(await accepted(steps)).toMatchObject({
      verdict: "green",
      deltas: [{ route: "GET /a", after: -1 }],
    });
  });

  test("a new element has not moved if one before it may come and go", async () => {
    const [flash, rules] = [
      "<aside>Saved</aside>",
      { masks: [{ path: "$.body.css(aside)", as: "ignored" }] },
    ];
    const rest = "<h1>A</h1><p>b</p><p>c</p>";
    const { verdictIf } = await accepted([["GET /a", page(flash + rest), page(`${flash}<hr>${rest}`)]], {
      rules,
    });
    expect(await verdictIf({ 0: page(`<hr>${rest}`) })).toBe("green");
  });

  const multipart = (...parts) =>
    `${parts.map((name) => `--x\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${name}\r\n`).join("")}--x--`;
  test.each([
    ["text/plain", "a\nb\nc", "a\nnew\nnewer\nc d", "a\nnew\nc d"],
    [
      "application/x-ndjson",
      '{"a":1}\n{"a":2}\n',
      '{"a":1,"b":0}\n{"a":2,"b":0}\n{"z":3}\n',
      '{"a":1,"b":0}\n{"a":2}\n{"z":3}\n',
    ],
    [
      "application/xml",
      "<r><a>1</a><a>2</a></r>",
      '<r v="2"><a>1</a><b/><a>3</a></r>',
      '<r v="2"><a>1</a><a>3</a></r>',
    ],
    ["multipart/form-data; boundary=x", multipart("a", "b"), multipart("a", "b", "c"), multipart("a", "b")],
  ])("of %s, too", async (type, before, after, broken) => {
    const { verdict, verdictIf } = await accepted(
      [1, 2].map(() => ["GET /a", raw(before, type), raw(after, type)]),
    );
    expect([verdict, await verdictIf({ 1: raw(broken, type) })]).toEqual(["green", "red"]);
  });
});

describe("chosen groups", () => {
  const steps = ["a", "b"].map((name) => [
    `GET /${name}`,
    { body: { x: 1, y: 1 } },
    { body: { x: 2, y: 2 } },
  ]);

  test.each([
    [["GET /a $.body.x"], ["GET /a $.body.y", "GET /b $.body.x", "GET /b $.body.y"]],
    [["GET /a", "$.body.y"], ["GET /b $.body.x"]],
    [["$.body"], []],
  ])("%j leave %j", async (only, left) => {
    const { differences } = await accepted(steps, { only });
    expect(differences.map(({ route, path }) => `${route} ${path}`)).toEqual(left);
  });

  test.each([
    ["GET /c", /No difference is at "GET \/c"/],
    ["orders", /is no group/],
  ])("%j is refused", async (group, message) => {
    await expect(accepted(steps, { only: [group] })).rejects.toThrow(message);
  });
});

test("the rules keep every character, and a delta of theirs is not overruled", async () => {
  const start =
    '{\r\n  // Ours.\r\n  "deltas": [\r\n    { "path": "$.status", "was": 500, "now": 404, "reason": "x" }';
  const end = ' // Why.\r\n  ],\r\n  "headers": []\r\n}\r\n';
  const { verdict, text, refused } = await accepted(
    [["GET /a", { status: 500, body: 1 }, { status: 410, body: 2 }]],
    {
      rules: start + end,
    },
  );
  const added = '\r\n    { "route": "GET /a", "path": "$.body", "was": 1, "now": 2, "reason": "intended" }';
  expect(text).toBe(`${start}, // Why.${added}${end.slice(" // Why.".length)}`);
  expect([verdict, refused]).toMatchObject([
    "red",
    [{ path: "$.status", why: expect.stringContaining("rules.json:4") }],
  ]);
});

test("a broken connection is not accepted", async () => {
  const system = await serve(({ url }, response) => (url === "/b" ? void response.destroy() : {}));
  const { verdict, refused, text } = await accepted(
    [
      ["GET /a", {}],
      ["GET /b", {}],
    ],
    { system },
  );
  expect([verdict, refused, text]).toMatchObject(["red", [{ why: "There was no answer." }], undefined]);
});

describe("rules that a live twin has too", () => {
  const resultFor = async (delta, twin) => {
    const [system, root] = [await serve(() => ({ body: {} })), tempFolder()];
    if (twin) writeFileSync(join(root, "a.twin.ts"), 'twin("a", { oracle, system, rules: "./rules.json" })');
    const rules = { deltas: [{ route: "GET /a", path: "$.status", now: 404, reason: "x", ...delta }] };
    return replayOn(system, opened(recordingText([exchange("GET /a", { body: {} })])), {
      rules,
      harness: { root },
    });
  };

  test("leave a delta to it that the recording has no place for, or that names it", async () => {
    for (const result of [
      await resultFor({ was: 500 }, true),
      await resultFor({ was: 200, twin: "a" }, false),
    ])
      expect(result).toMatchObject({
        verdict: "green",
        notes: [expect.stringContaining("left to a live twin")],
      });
  });

  test.each([
    [{ was: 500 }, false],
    [{ was: 200 }, true],
    [{ was: 200, sometimes: true }, true],
    [{ path: "$.body.code", was: ABSENT }, true],
  ])("stay red for %j, with a twin: %s", async (delta, twin) => {
    expect((await resultFor(delta, twin)).verdict).toBe("red");
  });
});

test("the command makes the file, asks a system that only reads twice, and wants a reason", async () => {
  const { origin } = await serve(() => ({ body: { n: 2, trace: randomBytes(8).toString("hex") } }));
  const folder = project({ "a.jsonl": recordingText([exchange("GET /a", { body: { n: 1 } })]) });
  const replay = (...flags) =>
    folder.lackmus("replay", "a.jsonl", "--target", origin, "--rules", "new/rules.json", ...flags);
  expect(await replay("--accept")).toMatchObject({ code: 2, stderr: expect.stringContaining("--reason") });
  expect(await replay("--accept", "--reason", 'A "new" field')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /"was": 1, "now": 2 \}[\s\S]*green: 2 deltas written; 0 of 1 exchange differ/,
    ),
  });
  expect(JSON.parse(folder.read("new/rules.json")).deltas[1]).toMatchObject({ reason: 'A "new" field' });
  expect(await replay("--reason", "x")).toMatchObject({ code: 2 });
});
