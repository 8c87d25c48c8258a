import { createServer } from "node:net";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { openRecording } from "../../src/parity/recording/reader.js";
import { describeReplay } from "../../src/parity/replay/describe.js";
import { freePort, listenOnLoopback } from "../../src/systems/ports.js";
import {
  answering,
  exchange,
  opened,
  raw,
  recordingText,
  replayed,
  replayOn,
  serve,
} from "../support/parity.js";
import { project } from "../support/project.js";

const GET = exchange("GET /a", { body: 1 });
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);

describe("a recording", () => {
  test.each([
    ["an empty file", "", /recording is empty/],
    ["a heading alone", recordingText([]), /recording is empty/],
    ["a HAR file", '{\n  "log": {}\n}', /:1: This is no recording.*\n.*--from/],
    ["a later version", recordingText([GET], { version: 3 }), /Upgrade Lackmus/],
    ["a corrupt line", recordingText([GET, '{"request":', GET]), /shop.jsonl:3: The line is corrupt/],
    ["a cut line", recordingText([GET, GET]).slice(0, -9), /:3: The last line is cut off/],
    ["a line that is no exchange", recordingText([GET, "[]"]), /:3:/],
    [
      "a missing status",
      recordingText([{ ...GET, response: { headers: {} } }]),
      /:2:\d+: "response.status" is missing/,
    ],
    ["a URL with a host", recordingText([exchange("GET http://127.0.0.1:1/a")]), /target alone/],
    ["two recordings", recordingText([GET]).repeat(2), /:3: A second recording/],
    ["UTF-16", Buffer.from(`\ufeff${recordingText([GET])}`, "utf16le"), /not UTF-8/],
    ["Latin-1", Buffer.from(recordingText([exchange("GET /é")]), "latin1"), /:2: The recording is not UTF-8/],
    [
      "deep nesting",
      recordingText([`{"request":${nested(100_000)}}`]),
      /:2: JSON nests deeper than the limit of 200/,
    ],
    [
      "a body that was too large",
      recordingText([{ ...GET, response: { ...GET.response, body: { tooLarge: 1e9 } } }]),
      /64 MiB/,
    ],
    [
      "an event before any exchange",
      recordingText([{ event: { subject: "a", headers: {} } }, GET], { subjects: [">"] }),
      /No exchange above/,
    ],
    [
      "an event that nothing would hear",
      recordingText([GET, { event: { subject: "a", headers: {} } }]),
      /never be heard/,
    ],
  ])("%s is refused", (_, content, message) => {
    expect(() => opened(content)).toThrow(message);
  });

  test("a request whose body was not captured is left out if it was refused, and else refuses the recording", async () => {
    const upload = (status) => ({
      request: { ...GET.request, body: { unknown: "never sent" } },
      response: { status, headers: {} },
    });
    const result = await replayOn(await answering([{ body: 1 }]), opened(recordingText([upload(413), GET])));
    expect(result).toMatchObject({ verdict: "unknown", exchanges: 1, problems: [{ line: 2 }] });
    expect(() => opened(recordingText([upload(201), GET]))).toThrow("was not captured: never sent");
    expect(() => opened(recordingText([upload(413)]))).toThrow("empty");
  });

  test("a folder and a missing file are refused", () => {
    const { root, path } = project();
    expect(() => openRecording(root, "here")).toThrow("not a regular file");
    expect(() => openRecording(path("no"), "no")).toThrow("cannot be read");
  });

  test("a BOM, CRLF, blank lines, long lines and a missing last line break change nothing", async () => {
    const long = exchange("GET /a", { body: "é".repeat(200_000) });
    const text = `\ufeff${recordingText([GET, "", long, GET]).replaceAll("\n", "\r\n").trimEnd()}`;
    const system = await answering([{ body: 1 }, { body: "é".repeat(200_000) }, { body: 2 }]);
    const { exchanges, differences } = await replayOn(system, opened(text));
    expect([exchanges, differences.map(({ example }) => example.line)]).toEqual([3, [5]]);
  });
});

describe("the target", () => {
  test("[spot: LM-PARITY-TARGET] alone is sent to: not the recording's origin, its Host, a redirect or a path that looks like a host", async () => {
    const elsewhere = await answering([]);
    const { host } = new URL(elsewhere.origin);
    const redirect = { status: 302, headers: { location: `${elsewhere.origin}/next` } };
    const steps = [
      ["GET /a", redirect, undefined, { headers: { host } }],
      [`GET //${host}/a`, {}],
    ];
    const { verdict, requests, origin } = await replayed(steps, { heading: { origins: [elsewhere.origin] } });
    expect([verdict, elsewhere.requests]).toEqual(["green", []]);
    expect(requests.map(({ url, headers }) => [url, `http://${headers.host}`])).toEqual([
      ["/a", origin],
      [`//${host}/a`, origin],
    ]);
  });

  test("gets each request's own bytes, beneath its base path", async () => {
    const system = await answering([{}, {}]);
    const bytes = Buffer.from([0, 255, 254]);
    const lines = [
      exchange(
        "GET /a/../b%2f?x=%7e",
        {},
        { ...raw('{ "a" : 1.0 }'), headers: { "x-twice": ["1", "2"], expect: "100-continue" } },
      ),
      exchange("PUT /c", {}, raw(bytes, "image/png")),
    ];
    await replayOn({ origin: `${system.origin}/api/` }, opened(recordingText(lines)));
    expect(system.requests).toMatchObject([
      { url: "/api/a/../b%2f?x=%7e", text: '{ "a" : 1.0 }', headers: { "x-twice": "1, 2" } },
      { bytes },
    ]);
  });

  test("that cannot be reached is unknown, also if its port accepts and hangs up", async () => {
    const deaf = createServer((socket) => socket.destroy());
    onTestFinished(() => void deaf.close());
    for (const port of [await listenOnLoopback(deaf), await freePort()]) {
      const rules = { deltas: [{ path: "$.body", was: 1, now: 2, reason: "x" }] };
      const result = await replayOn({ origin: `http://127.0.0.1:${port}` }, opened(recordingText([GET])), {
        rules,
      });
      expect(result).toMatchObject({
        verdict: "unknown",
        problems: [{ message: expect.stringContaining("cannot be reached") }],
      });
    }
  });

  test("that drops a request differs, and the replay goes on", async () => {
    const system = await serve(({ url }, response) =>
      url === "/bad" ? void response.destroy() : { body: 1 },
    );
    const result = await replayOn(system, opened(recordingText([exchange("GET /bad"), GET])));
    expect(result).toMatchObject({ verdict: "red", exchanges: 2, found: ["GET /bad $.status"] });
  });

  test("that hangs is unknown", async () => {
    const system = await serve(() => undefined);
    const result = await replayOn(system, opened(recordingText([GET])), {
      harness: { requestTimeoutMs: 50 },
    });
    expect(result).toMatchObject({
      verdict: "unknown",
      problems: [{ line: 2, message: expect.stringContaining("within 50 ms") }],
    });
  });

  test.each([
    ["nests too deep", () => raw(nested(201)), "200 levels"],
    ["is too large", () => raw(Buffer.alloc(2 ** 26 + 1)), "64 MiB"],
    [
      "unpacks too large",
      () => ({
        bytes: gzipSync(Buffer.alloc(2 ** 26 + 1), { level: 1 }),
        headers: { "content-encoding": "gzip" },
      }),
      "64 MiB",
    ],
  ])("whose answer %s is unknown", async (_, answer, limit) => {
    const result = await replayed([["GET /a", raw(nested(200)), answer()]]);
    expect(result).toMatchObject({
      verdict: "unknown",
      problems: [{ line: 2, message: expect.stringContaining(limit) }],
    });
  });

  test("is reset before each recording, and a reset that fails is unknown", async () => {
    let count = 5;
    const system = await serve(({ url }) => {
      count = url === "/reset" ? 0 : count + 1;
      return { status: url === "/nothing" ? 404 : 200, body: count };
    });
    const run = (reset) =>
      replayOn(
        system,
        [1, 2].map(() => opened(recordingText([GET]))),
        { harness: { reset } },
      );
    expect(await run("POST /reset")).toMatchObject({ verdict: "green", exchanges: 2 });
    expect((await run("POST /nothing")).problems[0].message).toContain("answered with 404");
    expect((await run("echo broken; exit 3")).problems[0].message).toMatch(/exited with code 3.*broken/s);
  });
});

describe("an event stream", () => {
  const stream = (text) => raw(text, "text/event-stream");
  const listened = (text, more) => {
    const line = exchange("GET /events", stream(text));
    return { ...line, response: { ...line.response, open: true }, ...more };
  };
  const feed = (dataOf) => {
    const listeners = [];
    return serve(({ url }, response) => {
      if (url === "/events")
        return (
          void listeners.push(response.writeHead(200, stream().headers)) || void response.write(": hello\n\n")
        );
      for (const listener of listeners) listener.write(dataOf(77));
      return { body: { id: 77 } };
    });
  };
  const lines = [
    exchange("POST /orders", { body: { id: 1 } }),
    listened('event: made\ndata: {"orderId":1}\n\ndata: cut', { during: 1 }),
  ];
  const rules = { masks: [{ path: "$.body.id", as: "id" }] };

  test("is opened before the requests that fed it, and compared event by event", async () => {
    const check = async (dataOf, waitMs = 30_000) =>
      (await replayOn(await feed(dataOf), opened(recordingText(lines)), { rules, waitMs })).found;
    expect(await check((id) => `event:made\r\ndata: {"orderId":\r\ndata: ${id}}\r\n\r\n`)).toEqual([]);
    expect(await check(() => 'event: made\ndata: {"orderId":1}\n\n')).toEqual([
      "GET /events $.body[*].data.orderId",
    ]);
    expect(await check(() => ": nothing\n\n", 300)).toHaveLength(1);
  });

  test("that ended has all its events compared", async () => {
    expect(
      (await replayed([["GET /a", stream("data: 1\n\n"), stream("data: 1\n\ndata: 2\n\n")]])).found,
    ).toEqual(["GET /a $.body[*]"]);
  });
});

test("the report tells a header that differs everywhere once, and keeps users' text as text", async () => {
  const step = (path) => [
    `GET ${path}`,
    { headers: { "x-old": "1" }, body: "a" },
    { body: path === "/c" ? "\u009b31m\u202e" : "a" },
  ];
  const report = describeReplay(await replayed(["/a", "/b", "/c"].map(step)));
  expect(report.match(/x-old.*/g)).toEqual(["x-old'], in 3 exchanges on 3 routes"]);
  expect(report).toMatch(/^GET \/c\n {2}\$\.body, in 1 exchange/);
  expect(report).not.toMatch(/[\u009b\u202e]/);
});

describe("the command", () => {
  const SERVER = `
    let count = 0;
    require("node:http").createServer((request, response) => {
      if (request.url === "/crash") throw new Error("out of luck: " + request.headers["x-key"]);
      response.setHeader("content-type", "application/json").end(String(request.url === "/a" ? ++count : 0));
    }).listen(process.env.PORT, "127.0.0.1");`;

  test("starts the system, restarts it between recordings, and exits with the verdict", async () => {
    const site = project({
      "server.cjs": SERVER,
      "a.jsonl": recordingText([GET]),
      "b.jsonl": recordingText([
        GET,
        GET,
        exchange("GET /crash", {}, { headers: { "x-key": "{{LACKMUS_SECRET_KEY}}" } }),
        GET,
      ]),
    });
    site.env.LACKMUS_SECRET_KEY = "k3y-of-the-test";
    const start = ["--start", "node server.cjs"];
    expect(await site.json("replay", "a.jsonl", "a.jsonl", ...start)).toMatchObject({
      code: 0,
      version: 1,
      verdict: "green",
      exchanges: 2,
    });
    const red = await site.lackmus("replay", "b.jsonl", ...start);
    expect(red.code).toBe(1);
    expect(red.text).toMatch(/GET \/a \(b.jsonl:3\)\n +old: 1\n +new: 2/);
    expect(red.text).toContain("out of luck: {{LACKMUS_SECRET_KEY}}");
  });

  test("sends nothing if there is no target, or a line or a rule is bad", async () => {
    const system = await answering([]);
    const site = project({
      "a.jsonl": recordingText([GET], { origins: [system.origin] }),
      "b.jsonl": recordingText([GET, "{"]),
      "rules.json": { masks: [{}] },
    });
    const target = ["--target", system.origin];
    const calls = [
      ["a.jsonl"],
      ["a.jsonl", "b.jsonl", ...target],
      ["a.jsonl", "--rules", "rules.json", ...target],
    ];
    const results = await Promise.all(calls.map((call) => site.json("replay", ...call)));
    expect(results.map(({ code, problems }) => [code, problems[0].file])).toEqual([
      [2, undefined],
      [2, "b.jsonl"],
      [2, "rules.json"],
    ]);
    expect(system.requests).toEqual([]);
  });
});
