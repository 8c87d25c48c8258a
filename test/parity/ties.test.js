import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { connect } from "@nats-io/transport-node";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Correlator } from "../../src/parity/record/correlator.js";
import { Warnings } from "../../src/parity/record/warnings.js";
import { MAX_BACK } from "../../src/parity/recording/format.js";
import { startNatsServer } from "../../src/systems/nats.js";
import { listenOnLoopback } from "../../src/systems/ports.js";
import { need } from "../support/needs.js";
import { get, ok, post, recorderFor, rig } from "../support/wire.js";

describe("the cause of an event", () => {
  function scene() {
    vi.useFakeTimers({ toFake: ["performance"] });
    onTestFinished(() => vi.useRealTimers());
    const [written, ties, warnings] = [[], [], new Warnings()];
    const events = (tied) =>
      ties.push(
        ...tied.map(
          ({ event, cause }) => `${event.subject} ${cause ? written.at(-1 - cause.back) : "stray"}`,
        ),
      );
    const lines = {
      exchange: ({ request }, tied) => written.push(request.url) && events(tied),
      events,
      provisionalEvent: () => {},
    };
    const correlator = new Correlator(lines, warnings, 100);
    const begin = (method, url) => {
      vi.advanceTimersByTime(1);
      const request = { method, url, headers: {}, body: Buffer.alloc(0) };
      const cause = correlator.begin(request);
      const headers = { "content-encoding": "gzip" };
      return {
        end: (body = "") => correlator.end(cause, { request, response: { headers, body: gzipSync(body) } }),
        streams: () => correlator.streams(cause),
        drop: () => correlator.drop(cause),
      };
    };
    const hear = (subject, body = "") => correlator.hear({ subject, headers: {}, body: Buffer.from(body) });
    return { begin, hear, ties, warnings, correlator };
  }

  test("is the latest that shares a value, writes first; else the latest write; else the latest", () => {
    const { begin, hear, ties } = scene();
    begin("GET", "/first").end();
    begin("GET", "/second").end('{"id":"page-77"}');
    hear("a");
    begin("POST", "/one").end('{"id":"ord-1001","line1":7,"at":"2026-01-02T03:04:05Z"}');
    begin("POST", "/two").end('{"id":"ord-1002"}');
    begin("GET", "/list").end('["ord-1001"]');
    hear("b", '{"order":"ord-1001"}');
    hear("c", '{"line1":7,"at":"2026-01-02T03:04:05Z"}');
    hear("d.page-77");
    expect(ties).toEqual(["a /second", "b /one", "c /two", "d.page-77 /second"]);
  });

  test("may be a write whose answer has not come yet", () => {
    const { begin, hear, ties } = scene();
    const [slow, quick] = [begin("POST", "/slow"), begin("POST", "/quick")];
    hear("a", "ord-1001");
    hear("b");
    quick.end("ord-1002");
    expect(ties).toEqual([]);
    slow.end("ord-1001");
    expect(ties).toEqual(["a /slow", "b /quick"]);
  });

  test("is never further back than a reader looks", () => {
    const { begin, hear, ties } = scene();
    begin("POST", "/hangs");
    begin("POST", "/one").end("ord-1001");
    hear("a", "ord-1001");
    for (let reads = 0; reads <= MAX_BACK; reads++) begin("GET", "/read").end();
    expect(ties).toEqual(["a /one"]);
  });

  test("is not a stream that only watches, nor a request that was not recorded or is long past", () => {
    const { begin, hear, ties, warnings } = scene();
    const stream = begin("GET", "/stream");
    stream.streams();
    begin("GET", "/read").end();
    const failed = begin("POST", "/failed");
    hear("a", "ord-1001");
    stream.end("ord-1001");
    failed.drop();
    begin("GET", "/other-stream").streams();
    vi.advanceTimersByTime(5001);
    hear("b");
    hear("c");
    expect(ties).toEqual(["a /read", "b stray", "c stray"]);
    expect(warnings.all()).toEqual([
      "An event with no request near it is recorded as a stray: 2 times, first b.",
    ]);
  });

  test("is a write that streams only if no later write is near", () => {
    const { begin, hear, ties } = scene();
    const stream = begin("POST", "/stream");
    stream.streams();
    begin("POST", "/one").end();
    hear("a");
    expect(ties).toEqual(["a /one"]);
    vi.advanceTimersByTime(5001);
    hear("b");
    stream.end();
    expect(ties).toEqual(["a /one", "b /stream"]);
  });

  test("is waited for after a write, and not after a read", () => {
    const { begin, correlator } = scene();
    begin("POST", "/a").end();
    vi.advanceTimersByTime(29);
    begin("GET", "/b").end();
    expect(correlator.settlingMs()).toBe(70);
  });
});

test("the request after a write is held back while its events may come", async () => {
  const { open } = await rig({ webhooks: { host: "127.0.0.1", port: 0 }, settleMs: 300 });
  const write = await open(post("/a", ""));
  const startMs = performance.now();
  await write.answer(ok(""));
  const read = await open(get("/b"));
  expect(performance.now() - startMs).toBeGreaterThan(250);
  await read.answer(ok(""));
});

test("webhooks and NATS messages follow their requests, late ones too", async (context) => {
  need(context, "nats");
  const nats = await startNatsServer();
  onTestFinished(nats.stop);
  const bus = await connect({ servers: nats.url, reconnect: false });
  const server = createServer(async ({ url }, response) => {
    await fetch(`${recorder.webhooks}/hook`, { method: "POST", body: url });
    response.end();
    setTimeout(() => bus.publish("orders.made", url), 20);
  });
  const target = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  onTestFinished(() => server.close().closeAllConnections());
  const recorder = await recorderFor(target, {
    webhooks: { host: "127.0.0.1", port: 0 },
    nats: { url: nats.url, subjects: ["orders.>"] },
    settleMs: 750,
  });
  for (const path of ["/a", "/b"]) await fetch(recorder.origin + path, { method: "POST" });
  expect(await recorder.stop()).toMatchObject({ exchanges: 2, events: 4, warnings: [], problems: [] });
  expect(recorder.heading()).toMatchObject({ webhooks: recorder.webhooks, subjects: ["orders.>"] });
  expect(recorder.lines()).toMatchObject(
    ["/a", "/b"].flatMap((text) => [
      { request: { url: text } },
      { event: { url: "/hook", status: 200, body: { text } } },
      { event: { subject: "orders.made", body: { text } } },
    ]),
  );

  const deaf = await recorderFor(target, { nats: { url: nats.url, subjects: [">"] } });
  await nats.stop();
  expect((await deaf.stop()).problems).toMatchObject([
    { message: expect.stringContaining("may be missing") },
  ]);
});
