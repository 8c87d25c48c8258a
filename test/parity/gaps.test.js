// Nothing that was acknowledged is missing from a recording, and what a recording lacks is not green.

import { readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import {
  answering,
  exchange,
  imported,
  opened,
  recorded,
  recordingText,
  replayOn,
  ruleIn,
  serve,
} from "../support/parity.js";

const ANY_PORT = { host: "127.0.0.1", port: 0 };
const linesIn = (text) => text.trimEnd().split("\n").map(JSON.parse);

describe("a HAR file without bodies", () => {
  const bare = (more) => ({ body: 1, har: { content: { size: 120 } }, ...more });

  test("is not green until a rule says so, and its fields are not counted as compared", async () => {
    const check = async (rules) =>
      replayOn(await answering([{ body: [1, 2, 3] }]), imported([["GET /a", bare()]]), { rules });
    const { verdict, fields, problems } = await check();
    expect([verdict, fields, problems[0].line]).toEqual([
      "unknown",
      { compared: 2, masked: 0, ignored: 3, share: 0.4 },
      2,
    ]);
    expect((await check({ masks: [{ path: "$.body.*", as: "ignored" }] })).verdict).toBe("unknown");
    expect(await check({ masks: [ruleIn(problems[0].fix)] })).toMatchObject({
      verdict: "green",
      fields,
      unusedMasks: [],
    });
  });

  test("is noticed where the size of the content was set to 0", async () => {
    const recording = imported([["GET /a", { body: 1, har: { content: { size: 0 }, bodySize: 120 } }]]);
    const empty = await answering([{ headers: { "content-type": "application/json" } }]);
    expect((await replayOn(empty, recording)).verdict).toBe("unknown");
  });

  test("is green where there was no body, and red where the status differs", async () => {
    const steps = [
      ["HEAD /a", bare()],
      ["GET /a", bare({ status: 204 })],
      ["GET /a", bare({ status: 304 })],
    ];
    const system = await answering([...steps.map(([, answer]) => answer), { status: 500, body: 1 }]);
    expect((await replayOn(system, imported(steps))).verdict).toBe("green");
    expect((await replayOn(system, imported([["GET /a", bare()]]))).verdict).toBe("red");
  });
});

test("a request that cannot be sent again is not green until a rule says so", async () => {
  const upload = exchange("PUT /files", { status: 413 });
  upload.request.body = { unknown: "never sent" };
  const recording = opened(recordingText([upload, exchange("GET /a")]));
  const check = async (rules) => replayOn(await answering([{}]), recording, { rules });
  const { verdict, problems } = await check();
  expect(verdict).toBe("unknown");
  expect(await check({ masks: [ruleIn(problems[0].fix)] })).toMatchObject({
    verdict: "green",
    fields: { share: 0.5 },
  });
});

describe("what a kill would leave", () => {
  const PASSWORD = "Plum-Kettle-4471";
  const options = { webhooks: ANY_PORT, settleMs: 0 };

  test("has each answered webhook, without credentials, while other lines come; a clean end ties it", async () => {
    const waiting = [];
    const system = await serve(({ url }, response) => (url === "/slow" ? void waiting.push(response) : {}));
    const states = [];
    const recording = await recorded(
      system,
      async ({ origin, webhooks, path }) => {
        const slow = fetch(`${origin}/slow`, {
          method: "POST",
          body: JSON.stringify({ password: PASSWORD }),
        });
        await vi.waitFor(() => expect(waiting).toHaveLength(1), { timeout: 60_000 });
        for (const url of [`${webhooks}/one`, `${origin}/read`, `${webhooks}/two`]) {
          await fetch(url, url.endsWith("read") ? {} : { method: "POST", body: `set to ${PASSWORD}` });
          states.push(readFileSync(path, "utf8"));
        }
        waiting[0].end();
        await slow;
      },
      options,
    );
    const named = (text) =>
      linesIn(text).map(
        ({ ended, request, event, stray }) => ended ?? request?.url ?? event.url + (stray ? "?" : ""),
      );
    expect([...states, recording.text].map(named)).toEqual([
      ["cut off", "/one?"],
      ["cut off", "/read", "/one?"],
      ["cut off", "/read", "/one?", "/two?"],
      ["cleanly", "/read", "/slow", "/one", "/two"],
    ]);
    expect(states.join() + recording.text).not.toContain(PASSWORD);
    expect([...recording.needs.keys()]).toEqual(["LACKMUS_SECRET_PASSWORD"]);
  });

  test("says that it was cut off, and is green only once a person has accepted that", async () => {
    const system = await serve(() => ({}));
    let left;
    await recorded(system, async ({ origin, path }) => {
      await fetch(origin);
      left = readFileSync(path, "utf8");
    });
    expect(await replayOn(system, opened(left))).toMatchObject({
      verdict: "unknown",
      exchanges: 1,
      problems: [
        { line: 1, message: expect.stringContaining("cut off"), fix: expect.stringContaining('"cleanly"') },
      ],
    });
    expect((await replayOn(system, opened(left.replace("cut off", "cleanly")))).verdict).toBe("green");
  });

  test("says that it has lost its end since, and can still be edited", async () => {
    const system = await serve(() => ({}));
    const { text } = await recorded(system, async ({ origin }) => {
      for (const path of ["/a", "/b", "/c"]) await fetch(origin + path);
    });
    const [heading, a, b, c] = text.trimEnd().split("\n");
    const check = (...lines) => replayOn(system, opened(`${lines.join("\r\n")}\r\n`));
    expect(await check(heading, a, b)).toMatchObject({
      verdict: "unknown",
      problems: [{ message: expect.stringContaining("cut off"), fix: expect.stringContaining('"lastLine"') }],
    });
    const edits = [
      [heading, a, c],
      [heading, a, b, c.replace("/c", "/d")],
      [heading.replace(/,"lastLine":"[^"]*"/, ""), a, b],
    ];
    for (const lines of edits) expect((await check(...lines)).verdict).toBe("green");
  });

  test("has a webhook that no request is near; after the first request, it is not green", async () => {
    const system = await serve(() => ({}));
    const { text } = await recorded(
      system,
      ({ origin, webhooks }) => fetch(`${webhooks}/up`).then(() => fetch(origin)),
      options,
    );
    const [heading, stray, read] = linesIn(text);
    expect(stray).toMatchObject({ event: { url: "/up" }, stray: true });
    const check = async (lines) =>
      (
        await replayOn(system, opened(recordingText(lines, heading)), {
          waitMs: 1,
          harness: { webhook: ANY_PORT },
        })
      ).verdict;
    expect([await check([stray, read]), await check([read, stray])]).toEqual(["green", "unknown"]);
  });
});
