import { brotliCompressSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseExact, stringifyExact } from "../../src/support/exact-json.js";
import { exchange, opened, raw, recordingText, replayed, replayOn, serve } from "../support/parity.js";

const paths = async (old, now, rules) => {
  const result = await replayed([["GET /a", old, now]], { rules });
  expect(result.verdict).toBe(result.differences.length > 0 ? "red" : "green");
  return result.differences.map(({ path }) => path);
};
const text = (content) => raw(content, "text/plain");
const latin1 = (content, encoding = "latin1") =>
  raw(Buffer.from(content, encoding), "text/html; charset=iso-8859-1");
const png = (...bytes) => raw(Buffer.from([0x89, ...bytes]), "image/png");
const headers = (fields) => ({ headers: fields });

describe("bodies", () => {
  test.each([
    ["an added field", { body: { a: 1 } }, { body: { a: 1, b: 2 } }, "$.body.b"],
    ["a missing field", { body: { a: 1, b: 2 } }, { body: { a: 1 } }, "$.body.b"],
    ["null against absent", { body: { a: null } }, { body: {} }, "$.body.a"],
    ["absent against null", { body: {} }, { body: { a: null } }, "$.body.a"],
    ['1 against "1"', { body: { a: 1 } }, { body: { a: "1" } }, "$.body.a"],
    ["true against its text", { body: [true] }, { body: ["true"] }, "$.body[*]"],
    ["[] against {}", { body: { a: [] } }, { body: { a: {} } }, "$.body.a"],
    ["another order", { body: [1, 2] }, { body: [2, 1] }, "$.body[*]"],
    ["an element more", { body: [] }, { body: [null] }, "$.body[*]"],
    ["integers past 2^53", raw('{"n":9007199254740993}'), raw('{"n":9007199254740992}'), "$.body.n"],
    [
      "a big integer and its text",
      raw('{"n":9007199254740993}'),
      raw('{"n":"9007199254740993"}'),
      "$.body.n",
    ],
    ["long decimals", raw("[0.10000000000000000001]"), raw("[0.10000000000000000002]"), "$.body[*]"],
    ["numbers past a double", raw("[1e400]"), raw("[1e401]"), "$.body[*]"],
    [
      "__proto__",
      raw('{"__proto__":9007199254740993}'),
      raw('{"__proto__":9007199254740992}'),
      "$.body.__proto__",
    ],
    ["an added toString", { body: {} }, { body: { toString: 1 } }, "$.body.toString"],
    ["broken JSON and the string in it", raw('"abc"'), raw("abc"), "$.body"],
    ["null against no body", raw("null"), raw(""), "$.body"],
    ["one byte", png(1, 2), png(1, 3), "$.body"],
    ["a line's end", text("a\nb\n"), text("a\r\nb\n"), "$.body[*]"],
    ["a last line break", text("a\n"), text("a"), "$.body[*]"],
    ["another encoding", latin1("café"), latin1("café", "utf8"), "$.body"],
    ["the status", { status: 200 }, { status: 201 }, "$.status"],
  ])("%s differs", async (_, old, now, path) => {
    expect(await paths(old, now)).toEqual([path]);
    expect(await paths(old, old)).toEqual([]);
  });

  test.each([
    ["the order of fields, and white space", raw('{"a":1,"b":[ ]}'), raw('{\n "b": [],\n "a": 1\n}')],
    ["how a number is written", raw("[1.0, 1e2, 9007199254740993.0]"), raw("[1, 100, 9007199254740993]")],
    ["how a character is escaped", raw('["\\u00e9"]'), raw('["é"]')],
    [
      "gzip",
      { body: [1] },
      { bytes: gzipSync("[1]"), headers: { "content-type": "application/json", "content-encoding": "gzip" } },
    ],
    [
      "Brotli",
      text("a"),
      { bytes: brotliCompressSync("a"), headers: { "content-type": "text/plain", "content-encoding": "br" } },
    ],
    [
      "a multipart's boundary",
      raw("--a\r\n\r\nx\r\n--a--", "multipart/mixed; boundary=a"),
      raw("--b\r\n\r\nx\r\n--b--", 'multipart/mixed; boundary="b"'),
    ],
  ])("%s is no difference", async (_, old, now) => {
    expect(await paths(old, now)).toEqual([]);
  });

  test("of a form, bytes that are not UTF-8 count", async () => {
    const form = (content) => raw(content, "application/x-www-form-urlencoded");
    expect(await paths(form("name=%E9"), form("name=%E8"))).toEqual(["$.body"]);
  });

  test("of a string, the lines that differ are shown", async () => {
    const { differences } = await replayed([["GET /a", { body: "a\nb\nc" }, { body: "a\nB\nc\nd" }]]);
    expect(differences[0].example).toMatchObject({
      expected: '"b"',
      actual: '"B\\nd"',
      note: "Line 2 differs, and 1 more. It had 3 lines, and has 4.",
    });
  });

  test("of two long values, the place where they part is shown", async () => {
    const { differences } = await replayed([
      ["GET /a", text(`${"a".repeat(5000)}old`), text(`${"a".repeat(5000)}new`)],
    ]);
    expect(differences[0].example.actual).toMatch(/^…a{60}new"$/);
  });

  test("any JSON survives exact parsing, and so does any integer", () => {
    const property = fc.property(fc.jsonValue(), fc.bigInt(), (value, big) => {
      const written = `[${JSON.stringify(value)},${big}]`;
      const [same, number] = parseExact(written);
      expect(stringifyExact(same)).toBe(JSON.stringify(value));
      expect(
        BigInt(
          typeof number === "number" && Math.abs(number) < 1e21 ? String(number) : (number.digits ?? big),
        ),
      ).toBe(big);
    });
    fc.assert(property, { seed: 5, numRuns: 300 });
  });
});

describe("headers", () => {
  test.each([
    ["location", "/a", undefined],
    ["x-total-count", "3", "4"],
    ["cache-control", undefined, "no-store"],
    ["content-type", "text/html; charset=utf-8", "text/html; charset=iso-8859-1"],
    ["set-cookie", "a=1; HttpOnly", "a=1"],
    ["set-cookie", "a=; Expires=Thu, 01 Jan 1970 00:00:00 GMT", "a=; Expires=Fri, 01 Jan 2100 00:00:00 GMT"],
    ["set-cookie", ["a=1", "b=2"], "a=1"],
    ["link", ["</a>", "</b>"], "</a>"],
  ])("%s: %j differs from %j", async (name, old, now) => {
    const [path] = await paths(headers(old && { [name]: old }), headers(now && { [name]: now }));
    expect(path).toContain(name);
  });

  test.each([
    ["server", "Apache", "nginx"],
    ["etag", '"a"', undefined],
    ["x-request-id", "1", "2"],
    ["vary", "Origin, Accept-Encoding", "origin"],
    ["allow", "GET,POST", ["POST", "GET"]],
    ["content-type", "application/json", "Application/JSON;charset=UTF-8"],
    ["set-cookie", ["a=1; Path=/; HttpOnly", "b=2"], ["b=2", "a=1; httponly; path=/"]],
    [
      "set-cookie",
      "a=1; Expires=Fri, 01 Jan 2100 00:00:00 GMT",
      "a=1; Expires=Sat, 02 Jan 2100 00:00:00 GMT",
    ],
  ])("%s: %j equals %j", async (name, old, now) => {
    expect(await paths(headers({ [name]: old }), headers(now && { [name]: now }))).toEqual([]);
  });

  test("the letter case of a cookie's path counts", async () => {
    const [old, now] = ["/app", "/App"].map((path) => headers({ "set-cookie": `a=1; Path=${path}` }));
    expect(await paths(old, now)).toEqual(["$.headers['set-cookie'][*]"]);
  });

  test("rules can add a header that is left out", async () => {
    const [old, now] = [headers({ etag: '"a"' }), {}];
    expect(await paths(old, now, { headers: ["ETag"] })).toEqual(["$.headers.etag"]);
    expect(await paths(old, now, { masks: [{ path: "$.headers.etag", as: "id" }] })).toEqual([
      "$.headers.etag",
    ]);
  });

  test("a link to the system itself may name either address, but no third", async () => {
    const check = async (linkFor) => {
      const system = await serve(() => ({ status: 302, headers: { location: linkFor(system.origin) } }));
      const line = exchange("GET /a", { status: 302, headers: { location: "http://localhost:1/b" } });
      return (await replayOn(system, opened(recordingText([line])))).verdict;
    };
    expect(await check((origin) => `${origin}/b`)).toBe("green");
    expect(await check((origin) => `${origin}/c`)).toBe("red");
    expect(await check(() => "http://localhost:12/b")).toBe("red");
  });
});

test("differences are grouped by route and path, with a count of exchanges and one example", async () => {
  const items = (price) => ({ body: { items: [{ price }, { price }] } });
  const result = await replayed([
    ["GET /orders/1", items(1), items(2)],
    ["GET /orders/2", items(1)],
    ["GET /orders/0b5ed1c2-77aa", items(3), items(4)],
    ["GET /orders/3?expand=all", items(1), items(2)],
  ]);
  expect(result).toMatchObject({ exchanges: 4, differing: 3 });
  expect(result.differences).toEqual([
    {
      route: "GET /orders/:id",
      path: "$.body.items[*].price",
      count: 2,
      example: {
        file: "shop.jsonl",
        line: 2,
        request: "GET /orders/1",
        at: "$.body.items[0].price",
        expected: "1",
        actual: "2",
      },
    },
    expect.objectContaining({ route: "GET /orders/:id?expand", count: 1 }),
  ]);
});

test("the groups are bounded", async () => {
  const body = Object.fromEntries(Array.from({ length: 1200 }, (_, at) => [`k${at}`, 1]));
  const { differences, notes } = await replayed([["GET /a", { body }, { body: {} }]]);
  expect(differences).toHaveLength(1000);
  expect(notes).toEqual(["200 differences past the first 1000 groups are not listed."]);
});
