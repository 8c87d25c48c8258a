import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SpillMap } from "../../src/support/spill-map.js";
import { exchange, opened, raw, recordingText, replayed, replayOn, serve } from "../support/parity.js";

const rules = { masks: [{ route: "POST /orders", path: "$.body.id", as: "id" }] };
const made = (old, now, call = "POST /orders") => [call, { body: { id: old } }, { body: { id: now } }];
const bodies = (call, old, now) => [call, { body: old }, { body: now }];
const sending = (call, sent) => [call, {}, {}, sent];

describe("ids", () => {
  test("a long id is carried into paths, queries, headers and bodies, inside texts too", async () => {
    const [old, now] = ["ord_7f3a9c", "b+/ 2="];
    const { verdict, requests } = await replayed(
      [
        made(old, now),
        sending(`PUT /any/${old}/x?q=${old}&keep=${old}x`, {
          headers: { "x-thing": old },
          body: { deep: [{ any: old }], text: `see ${old}.`, [old]: 1 },
        }),
        sending("POST /form", raw(`a=${old}&b=1`, "application/x-www-form-urlencoded")),
        bodies("GET /all", { [old]: `/x/${old}` }, { [now]: "/x/b%2B%2F%202%3D" }),
      ],
      { rules },
    );
    expect(requests[1].url).toBe(`/any/b%2B%2F%202%3D/x?q=b%2B%2F%202%3D&keep=${old}x`);
    expect(requests[1].headers["x-thing"]).toBe(now);
    expect(JSON.parse(requests[1].text)).toEqual({ deep: [{ any: now }], text: `see ${now}.`, [now]: 1 });
    expect(requests[2].text).toBe("a=b%2B%2F%202%3D&b=1");
    expect(verdict).toBe("green");
  });

  test("a small number is carried only where its name says that it is such an id", async () => {
    const sent =
      '{ "orderId": 1, "order_ids": [1], "quantity": 1, "orders": 1, "productId": 1, "parentId": "1", "n": 1.0 }';
    const { verdict, requests } = await replayed(
      [
        made(1, 501),
        sending("POST /v1/orders/1/items/1?page=1&order=1&from=1", {
          ...raw(sent),
          headers: { "x-order-id": "1", "x-try": "1" },
        }),
        sending("GET /products/1"),
        bodies(
          "GET /orders/1",
          { id: 1, quantity: 1, items: [{ id: 1 }] },
          { id: 501, quantity: 1, items: [{ id: 1 }] },
        ),
        bodies("GET /orders", { items: [{ id: 1 }], total: 1 }, { items: [{ id: 501 }], total: 1 }),
        bodies("POST /orders/1/cancel", { error: "Order 1 has 1 item" }, { error: "Order 501 has 1 item" }),
      ],
      { rules },
    );
    expect(requests[1].url).toBe("/v1/orders/501/items/1?page=1&order=501&from=1");
    expect(requests[1].text).toBe(
      '{ "orderId": 501, "order_ids": [501], "quantity": 1, "orders": 1, "productId": 1, "parentId": "501", "n": 1.0 }',
    );
    expect(requests[1].headers).toMatchObject({ "x-order-id": "501", "x-try": "1" });
    expect(requests[2].url).toBe("/products/1");
    expect(verdict).toBe("green");
  });

  test.each([
    ["the old id, where the new one belongs", { id: 1, quantity: 1 }, "$.body.id"],
    ["the new id, where an amount belongs", { id: 501, quantity: 501 }, "$.body.quantity"],
    ["the new id in another type", { id: "501", quantity: 1 }, "$.body.id"],
  ])("%s differs", async (_, now, path) => {
    const { found } = await replayed([made(1, 501), bodies("GET /orders/1", { id: 1, quantity: 1 }, now)], {
      rules,
    });
    expect(found).toEqual([`GET /orders/:id ${path}`]);
  });

  test("kinds that count alike are kept apart, and ids that shift are replaced once", async () => {
    const { verdict, requests } = await replayed(
      [
        made(1, 2),
        made(2, 3),
        made(1, 2, "POST /users"),
        made(2, 9, "POST /users"),
        sending("GET /users/2/orders/1?orderIds=1,2"),
      ],
      { rules: { masks: [{ path: "$..id", as: "id" }] } },
    );
    expect([verdict, requests[4].url]).toEqual(["green", "/users/9/orders/2?orderIds=2,3"]);
  });

  test.each([
    ["two old ids for one new", [made(1, 7), made(2, 7)], /stands for the recorded "1" already/],
    ["two new ids for one old", [made(1, 7), made(1, 8)], /stands for "7"/],
    ["two long ids for one new", [made("ord_aaa1", "x-1234"), made("ord_bbb2", "x-1234")], /already/],
    ["an empty id", [made("a1", "")], /cannot be empty/],
    ["a word for nothing as an id", [made("a1", "undefined")], /is no id/],
    ["null for an id", [made(1, null)], /a number, and is null/],
  ])("%s differs", async (_, steps, note) => {
    const { differences } = await replayed(steps, { rules });
    expect(differences.map(({ example }) => example.note)).toEqual([expect.stringMatching(note)]);
  });

  test("an id whose type has changed differs, and is carried all the same", async () => {
    const { found, requests } = await replayed(
      [made(3, "aXb"), sending("PUT /orders/3", { body: { id: 3 } })],
      { rules },
    );
    expect(found).toEqual(["POST /orders $.body.id"]);
    expect(requests[1]).toMatchObject({ url: "/orders/aXb", text: '{"id":"aXb"}' });
  });

  test("ids past 2^53 are bound exactly", async () => {
    const { verdict, requests } = await replayed(
      [
        ["POST /orders", raw('{"id":9007199254740993}'), raw('{"id":9007199254740995}')],
        sending("POST /x", raw("[9007199254740993,9007199254740992]")),
      ],
      { rules },
    );
    expect([verdict, requests[1].text]).toEqual(["green", "[9007199254740995,9007199254740992]"]);
  });

  test("the id of what was deleted may be given out again", async () => {
    const steps = [
      made(3, 7),
      sending("DELETE /orders/3"),
      sending("GET /orders/3"),
      made(3, 8),
      sending("GET /orders/3"),
    ];
    const { verdict, requests } = await replayed(steps, { rules });
    expect([verdict, requests[2].url, requests[4].url]).toEqual(["green", "/orders/7", "/orders/8"]);
  });

  test("a Location or a link may come before the field that binds its id", async () => {
    const answer = (id, at = id) => ({
      headers: { location: `/orders/${at}` },
      body: { self: `/orders/${id}`, id },
    });
    expect((await replayed([["POST /orders", answer(1), answer(5)]], { rules })).found).toEqual([]);
    expect((await replayed([["POST /orders", answer(1), answer(5, 1)]], { rules })).found).toEqual([
      "POST /orders $.headers.location",
    ]);
  });

  test("a mask on a URL binds the ids in it, and checks the rest", async () => {
    const masks = [{ path: "$.headers.location", as: "id" }];
    const at = (location) => ({ headers: { location } });
    const good = await replayed([["POST /a", at("/orders/1"), at("/orders/5")], sending("GET /orders/1")], {
      rules: { masks },
    });
    expect([good.verdict, good.requests[1].url]).toEqual(["green", "/orders/5"]);
    for (const wrong of ["/users/5", "/orders/5/x", "http://elsewhere.test/orders/5"])
      expect((await replayed([["POST /a", at("/orders/1"), at(wrong)]], { rules: { masks } })).verdict).toBe(
        "red",
      );
  });

  test("a cursor is carried into the next query", async () => {
    const steps = [
      bodies("GET /orders?limit=2", { nextCursor: "2" }, { nextCursor: "Mg==" }),
      sending("GET /orders?limit=2&cursor=2"),
    ];
    const { requests } = await replayed(steps, {
      rules: { masks: [{ path: "$.body.nextCursor", as: "id" }] },
    });
    expect(requests[1].url).toBe("/orders?limit=2&cursor=Mg%3D%3D");
  });

  test("a field that the mask does not name is reported with the fix, and named it is carried", async () => {
    const steps = [
      made(1, 501),
      ["POST /x", { body: { about: 1 } }, { body: { about: 501 } }, { body: { about: 1 } }],
    ];
    expect((await replayed(steps, { rules })).differences[0].example.note).toMatch(
      /id of one order.*"fields"/,
    );
    const { verdict, requests } = await replayed(steps, {
      rules: { masks: [{ ...rules.masks[0], fields: ["about"] }] },
    });
    expect([verdict, requests[1].text]).toEqual(["green", '{"about":501}']);
  });

  test("a mask can say what its ids are of", async () => {
    const masks = [{ route: "POST /checkout", path: "$.body.number", as: "id", kind: "orders" }];
    const { requests } = await replayed(
      [bodies("POST /checkout", { number: 1 }, { number: 5 }), sending("GET /orders/1")],
      { rules: { masks } },
    );
    expect(requests[1].url).toBe("/orders/5");
  });

  test("multipart fields, NDJSON and compressed bodies are carried, and the rest keeps its bytes", async () => {
    const parts = (id) =>
      Buffer.from(
        `--b\r\nContent-Disposition: form-data; name="orderId"\r\n\r\n${id}\r\n--b\r\n\r\n\xff\0 1\r\n--b--`,
        "latin1",
      );
    const { requests } = await replayed(
      [
        made(1, 501),
        sending("POST /a", raw(parts(1), "multipart/form-data; boundary=b")),
        sending("POST /b", raw('{"orderId":1}\n{"orderId":1}\n', "application/x-ndjson")),
        sending("POST /c", { body: { orderId: 1 }, headers: { "content-encoding": "gzip" } }),
      ],
      { rules },
    );
    expect(requests[1].bytes).toEqual(parts(501));
    expect(requests[2].text).toBe('{"orderId":501}\n{"orderId":501}\n');
    expect(String(gunzipSync(requests[3].bytes))).toBe('{"orderId":501}');
  });

  test("parts that are long, hold JSON or have a bare name are carried, but no file", async () => {
    const parts = (id) =>
      [
        `name=orderId\r\n\r\n${id}`,
        `name="meta"; filename="blob"\r\nContent-Type: application/json\r\n\r\n{\n"orderIds": [${id}]}`,
        `name="note"\r\n\r\n${"a".repeat(300)}\r\nOrder ${id}`,
        'name="orderId"; filename="a.txt"\r\n\r\n1',
      ]
        .map((part) => `--b\r\nContent-Disposition: form-data; ${part}\r\n`)
        .join("");
    const upload = sending("POST /a", raw(`${parts(1)}--b--`, "multipart/form-data; boundary=b"));
    const { requests } = await replayed([made(1, 501), upload], { rules });
    expect(requests[1].text).toBe(`${parts(501)}--b--`);
  });

  test("a short id is carried in XML, in attributes and in JSON that is read as text", async () => {
    const page = (id) =>
      raw(`<orderId>${id}</orderId><td>1</td><p data-order-id="${id}">{"orderId": ${id},"n":1}`, "text/xml");
    const { verdict, requests } = await replayed([made(1, 501), ["POST /a", page(1), page(501), page(1)]], {
      rules,
    });
    expect([verdict, requests[1].text]).toEqual(["green", page(501).bytes]);
  });

  test("an order's own items are no orders, and the results of a search are", async () => {
    const order = (id) => ({ id, items: [{ id: 1 }] });
    const steps = [
      bodies("POST /orders", order(1), order(501)),
      bodies("GET /orders", { items: [order(1)] }, { items: [order(501)] }),
      bodies("POST /orders/search", { results: [order(1)] }, { results: [order(501)] }),
      bodies("GET /orders/1", { results: [{ id: 1 }] }, { results: [{ id: 1 }] }),
    ];
    expect((await replayed(steps, { rules })).found).toEqual([]);
  });

  test("an amount that is named like a kind is reported with the fix, and excepted it stays", async () => {
    const review = { body: { order: 1 } };
    const steps = [made(1, 501), ["POST /slides", review, review, review]];
    expect((await replayed(steps, { rules })).differences[0].example.note).toContain('"except"');
    const { verdict, requests } = await replayed(steps, {
      rules: { masks: [{ ...rules.masks[0], except: ["order"] }] },
    });
    expect([verdict, requests[1].text]).toEqual(["green", '{"order":1}']);
  });

  const everyId = { masks: ["$..id", "$..productId"].map((path) => ({ path, as: "id" })) };
  const lines = (productId) => ({ body: { lines: [{ productId }] } });

  test.each([
    ["in its path", [bodies("GET /products/7", { id: 7 }, { id: 8 })]],
    ["in its query", [bodies("GET /products?id=7", [{ id: 7 }], [{ id: 8 }])]],
    ["in its body", [["POST /carts", lines(7), lines(8), lines(7)]]],
    ["as a long id", [bodies("PUT /files/file-0001", { id: "file-0001" }, { id: "file-0002" })]],
    ["after a DELETE", [made(3, 7), sending("DELETE /orders/3"), made(3, 8, "POST /orders/3/restore")]],
  ])("a mask does not free an id that the request named %s", async (_, steps) => {
    const { differences } = await replayed(steps, { rules: everyId });
    expect(differences.map(({ example }) => example.note)).toEqual([expect.stringMatching(/request named/)]);
  });

  test("a new id may equal another number in its request", async () => {
    const sent = { body: { rating: 1, sourceId: 1, userId: 1 } };
    const steps = [["POST /users/1/ratings?page=1", { body: { id: 1 } }, { body: { id: 9 } }, sent]];
    expect((await replayed(steps, { rules: everyId })).found).toEqual([]);
  });

  test("another user's id does not pass under a name that tells no kind", async () => {
    const run = (id, ...masks) =>
      replayed(
        [
          made(1, 51, "POST /users"),
          made(2, 52, "POST /users"),
          made(3, 53, "POST /users"),
          made(1, 53, "POST /teams"),
          bodies(
            "GET /a",
            { reviewer: { id: 1 }, lines: [{ id: 2 }] },
            { reviewer: { id }, lines: [{ id: 51 }] },
          ),
        ],
        { rules: { masks: [...masks, ...everyId.masks] } },
      );
    expect([(await run(51)).found, (await run(53)).found]).toEqual([[], []]);
    expect((await run(52)).differences.map(({ example }) => example.note)).toEqual([
      expect.stringMatching(/another user.*"kind"/),
    ]);
    expect((await run(52, { path: "$..reviewer.id", as: "id", kind: "reviewer" })).found).toEqual([]);
  });

  test.each([
    ["/login", "/dashboard"],
    ["/account/login", "/account/home"],
    ["/Orders/2", "/Users/5"],
    ["/orders/2", "/orders/undefined"],
    ["/orders/2", "/orders/new"],
    ["/orders?cursor=a1&status=open", "/orders?cursor=b2&status=paid"],
    ["/orders?page=2", "/orders?page=3"],
    ["/orders?since=2024-01-01", "/orders?since=2025-01-01"],
    ["/pay?orderId=1", "/pay?orderId=1"],
  ])("under a mask of its ids, the link %s differs from %s", async (old, now) => {
    const steps = [made(1, 501), ["GET /a", { headers: { location: old } }, { headers: { location: now } }]];
    const masks = [...rules.masks, { path: "$.headers.location", as: "id" }];
    expect((await replayed(steps, { rules: { masks } })).found).toEqual(["GET /a $.headers.location"]);
  });

  test.each([
    ["/orders?limit=2&after=2", "/orders?limit=2&after=Mg"],
    ["/pay?orderId=2&state=a8Kd93jx", "/pay?orderId=7&state=Zk29dk11"],
    ["/files/aXbYc", "/files/QrStU"],
    ["/orders/2?new=1", "/orders/7?new=1"],
    ["</a?cursor=1>; rel=next", "</a?cursor=x>; rel=next"],
  ])("under a mask of its ids, the link %s may become %s", async (old, now) => {
    const masks = [{ path: "$.body.link", as: "id" }];
    const { found } = await replayed([bodies("GET /a", { link: old }, { link: now })], { rules: { masks } });
    expect(found).toEqual([]);
  });

  test.each([
    [
      "a key is new, beside two that are now alike",
      [made(1, 2), bodies("GET /a", { orders: { 1: 0, 2: 0 } }, { orders: { 2: 0, 3: 0 } })],
    ],
    [
      "two keys have become one",
      [made(1, 2), bodies("GET /a", { orders: { 1: 0, 2: 0 } }, { orders: { 2: 0 } })],
    ],
    [
      "a read has another id for what was deleted",
      [made(3, 7), sending("DELETE /orders/3"), bodies("GET /orders", [{ id: 3 }], [{ id: 8 }])],
    ],
    [
      "an id is given out again after a refused DELETE",
      [made(3, 7), ["DELETE /orders/3", { status: 409 }], made(3, 8)],
    ],
  ])("it differs if %s", async (_, steps) => {
    expect((await replayed(steps, { rules: everyId })).differing).toBe(1);
  });

  test("neither an ignored id nor the status is taken for one", async () => {
    const masks = [...everyId.masks, { path: "$.body.order", as: "ignored" }];
    const steps = [
      bodies("GET /a", { order: { id: 1 } }, { order: { id: 9 } }),
      made(1, 501),
      made(200, 7, "POST /statuses"),
    ];
    expect((await replayed(steps, { rules: { masks } })).found).toEqual([]);
  });

  test.each([
    ["the end of a longer word", { text: "xord_7f3a9c" }],
    ["the start of an amount", { text: "order 1.50" }],
    ["a role that two kinds could have", { sourceId: 1 }],
    ["a role, once a mask names its fields", { sourceId: 2 }, { fields: ["about"] }],
    ["a longer port than the old system's", { url: "http://127.0.0.1:12/a" }],
  ])("nothing is carried into %s", async (_, body, more) => {
    const steps = [
      made("ord_7f3a9c", "x"),
      made(1, 501),
      made(2, 502),
      made(1, 9, "POST /users"),
      sending("POST /a", { body }),
    ];
    const { requests } = await replayed(steps, {
      rules: { masks: [{ path: "$.body.id", as: "id", ...more }] },
    });
    expect(JSON.parse(requests.at(-1).text)).toEqual(body);
  });

  test("validators are carried into conditional requests", async () => {
    const tagged = (etag) => ({ headers: { etag } });
    const { requests } = await replayed([
      ["GET /a", tagged('W/"old"'), tagged('"new"')],
      sending("GET /a", { headers: { "if-none-match": '"x", W/"old"' } }),
    ]);
    expect(requests[1].headers["if-none-match"]).toBe('"x", "new"');
  });
});

describe("credentials", () => {
  const [TOKEN, OTHER] = ["{{LACKMUS_SECRET_TOKEN}}", "{{LACKMUS_SECRET_TOKEN_2}}"];
  const login = (old, now) => bodies("POST /login", { token: old }, { token: now });
  const cookie = (value) => ({ headers: { "set-cookie": value } });

  test("a token from an answer fills later headers, queries and bodies", async () => {
    const token = 'a+b"c';
    const { verdict, requests } = await replayed([
      login(TOKEN, token),
      sending("POST /a?t={{LACKMUS_SECRET_TOKEN:url}}", {
        headers: { authorization: `Bearer ${TOKEN}` },
        body: { t: TOKEN },
      }),
    ]);
    expect(verdict).toBe("green");
    expect(requests[1]).toMatchObject({
      url: "/a?t=a%2Bb%22c",
      headers: { authorization: `Bearer ${token}` },
      text: '{"t":"a+b\\"c"}',
    });
  });

  test("a token is taken from NDJSON without its escapes, and one that is not ASCII is sent as UTF-8", async () => {
    const lines = (token) => raw(`{}\n{"token":"${token}"}\n`, "application/x-ndjson");
    const { requests } = await replayed([
      ["GET /a", lines(TOKEN), lines("a\\/é")],
      sending("GET /b", { headers: { "x-token": TOKEN } }),
    ]);
    expect(String(Buffer.from(requests[1].headers["x-token"], "latin1"))).toBe("a/é");
  });

  test("a cookie is carried, also from under a mask", async () => {
    const steps = (now) => [
      ["POST /login", cookie(`sid=${TOKEN}; HttpOnly`), cookie(now)],
      sending("GET /a", { headers: { cookie: `sid=${TOKEN}` } }),
    ];
    const plain = await replayed(steps("sid=new1; HttpOnly"));
    const masked = await replayed(steps("sid=new1; Secure"), {
      rules: { masks: [{ path: "$.headers['set-cookie']", as: "ignored" }] },
    });
    for (const { verdict, requests } of [plain, masked])
      expect([verdict, requests[1].headers.cookie]).toEqual(["green", "sid=new1"]);
  });

  test.each([
    ["one token for two logins", [login(TOKEN, "same"), login(OTHER, "same")]],
    ["another token where it was the same", [login(TOKEN, "first"), login(TOKEN, "second")]],
    ["an empty token", [login(TOKEN, "")]],
    ["a word for nothing as a token", [login(TOKEN, "undefined")]],
    [
      "the password in place of its hash",
      [["POST /a", { body: [OTHER] }, { body: ["hunter22"] }, { body: ["{{LACKMUS_SECRET_PASSWORD}}"] }]],
    ],
    ["a token of another type", [login(TOKEN, 5)]],
    [
      "an attribute after a cookie's value",
      [["GET /a", cookie(`sid=${TOKEN}; path=/`), cookie("sid=x; domain=evil.test; path=/")]],
    ],
  ])("%s differs", async (_, steps) => {
    expect((await replayed(steps, { env: { LACKMUS_SECRET_PASSWORD: "hunter22" } })).differing).toBe(1);
  });

  test("others come from the environment, and no report shows them", async () => {
    const sent = { body: { password: "{{LACKMUS_SECRET_PASSWORD}}", pin: "{{LACKMUS_SECRET_PIN:number}}" } };
    const env = { LACKMUS_SECRET_PASSWORD: "hunter22", LACKMUS_SECRET_PIN: "1234" };
    const result = await replayed([["POST /login", { body: {} }, { body: { echo: "hunter22" } }, sent]], {
      env,
    });
    expect(result.requests[0].text).toBe('{"password":"hunter22","pin":1234}');
    expect(result.differences[0].example.actual).toBe('"{{LACKMUS_SECRET_PASSWORD}}"');
  });

  test("a credential is taken by its name where its place differs or is ignored", async () => {
    const [SID, CSRF] = ["{{LACKMUS_SECRET_COOKIE_SID}}", "{{LACKMUS_SECRET_CSRF_2}}"];
    const page = (html, cookies) => ({ bytes: html, headers: { "set-cookie": cookies } });
    const steps = [
      [
        "GET /form",
        page(`<input name="csrf" value="${CSRF}">`, `sid=${SID}; HttpOnly`),
        page('<h1>New</h1>\n<input value="csrf-123" name="csrf">', ["a=1", "sid=sid-1234; Secure"]),
      ],
      sending("POST /form", { headers: { cookie: `sid=${SID}` }, body: { csrf: CSRF } }),
    ];
    const masks = ["$.body", "$.headers['set-cookie']"].map((path) => ({ path, as: "ignored" }));
    const [plain, masked] = [await replayed(steps), await replayed(steps, { rules: { masks } })];
    expect([plain.differing, masked.differing]).toEqual([1, 0]);
    for (const { requests } of [plain, masked])
      expect([requests[1].headers.cookie, requests[1].text]).toEqual(["sid=sid-1234", '{"csrf":"csrf-123"}']);
  });

  test("no report shows a new credential, one under escapes or in a key, or a password from long ago", async () => {
    const password = 'hunter"22';
    const { differences } = await replayed(
      [
        sending("POST /a", { body: ["{{LACKMUS_SECRET_PASSWORD}}"] }),
        ...Array.from({ length: 70 }, (_, at) => login(`{{LACKMUS_SECRET_T_${at}}}`, `hunter-${at}`)),
        bodies("GET /a", {}, { echo: password, apiKey: "hunter-key", "hunter-69": 1 }),
      ],
      { env: { LACKMUS_SECRET_PASSWORD: password } },
    );
    expect(differences).toHaveLength(3);
    expect(JSON.stringify(differences)).not.toContain("hunter");
  });

  test("a value that was replaced under a mask is not new when it comes again", async () => {
    const hidden = (now) => bodies("POST /refresh", { hidden: TOKEN }, { hidden: now });
    const { differences } = await replayed([hidden("token-1"), hidden("token-2"), login(OTHER, "token-1")], {
      rules: { masks: [{ path: "$.body.hidden", as: "ignored" }] },
    });
    expect(differences.map(({ example }) => example.note)).toEqual([expect.stringContaining("_TOKEN again")]);
  });

  test("a token that a delta has moved is still taken, and one that was kept in clear is shown", async () => {
    const masks = [{ path: "$.body.data", as: "ignored" }];
    const deltas = [{ path: "$.body.token", was: TOKEN, now: { $absent: true }, reason: "moved" }];
    const { requests, differences } = await replayed(
      [
        bodies("POST /login", { token: TOKEN }, { data: { token: "new-token" } }),
        [
          "GET /a",
          { body: { secret: "recipe", n: 1 } },
          { body: { secret: "recipe", n: "recipe" } },
          { headers: { "x-token": TOKEN } },
        ],
      ],
      { rules: { masks, deltas } },
    );
    expect(requests[1].headers["x-token"]).toBe("new-token");
    expect(differences.map(({ example }) => example.actual)).toEqual(['"recipe"']);
  });

  test("a request that hangs is named without its credential", async () => {
    const recording = opened(recordingText([exchange(`GET /reset/${TOKEN}`)]));
    const options = { env: { LACKMUS_SECRET_TOKEN: "hunter22" }, harness: { requestTimeoutMs: 50 } };
    const { problems } = await replayOn(await serve(() => undefined), recording, options);
    expect(problems[0].message).toContain(`GET /reset/${TOKEN} got no`);
  });

  test("a number that was refused is made up as a number", async () => {
    const sent = { body: { pin: "{{LACKMUS_SECRET_PIN:number}}" } };
    const { requests } = await replayed([["POST /a", { status: 401 }, undefined, sent]]);
    expect(JSON.parse(requests[0].text)).toEqual({ pin: expect.any(Number) });
  });

  test("all that are missing are named before anything is sent, but a refused one is made up", async () => {
    const using = (name, status) => [
      "GET /a",
      { status },
      undefined,
      { headers: { authorization: `{{LACKMUS_SECRET_${name}}}` } },
    ];
    await expect(replayed([using("A", 200), using("WRONG", 401), using("B", 403)])).rejects.toThrow(
      "gives: LACKMUS_SECRET_A (line 2), LACKMUS_SECRET_B (line 4).",
    );
    expect((await replayed([using("WRONG", 401)])).verdict).toBe("green");
  });

  test("traffic that only looked like a placeholder is not filled", async () => {
    const [stored, original] = ["{{LACKMUS_SECRET_}}A}}", "{{LACKMUS_SECRET_A}}"];
    const env = { LACKMUS_SECRET_A: "secret" };
    const { verdict, requests } = await replayed(
      [["POST /a", { body: [stored] }, { body: [original] }, { body: [stored] }]],
      { env },
    );
    expect([verdict, requests[0].text]).toEqual(["green", JSON.stringify([original])]);
  });
});

test("a table that spills to disk forgets nothing", () => {
  const text = fc.oneof(
    fc.string({ maxLength: 2 }),
    fc.string({ unit: "binary" }),
    fc.constant("long".repeat(300)),
  );
  const property = fc.property(
    fc.array(fc.tuple(text, text), { size: "medium" }),
    fc.array(text),
    (entries, probes) => {
      const [table, model] = [new SpillMap(3), new Map(entries)];
      for (const [key, value] of entries) table.set(key, value);
      const keys = [...model.keys(), ...probes];
      expect(keys.map((key) => table.get(key))).toEqual(keys.map((key) => model.get(key)));
      table.close();
    },
  );
  fc.assert(property, { seed: 3, numRuns: 30 });
  const table = new SpillMap(1000);
  for (let at = 0; at < 20_000; at++) table.set(`key ${at}`, String(at));
  expect(Array.from({ length: 20_000 }, (_, at) => table.get(`key ${at}`) === String(at))).not.toContain(
    false,
  );
  table.close();
});
