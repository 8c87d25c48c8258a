import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openRecording } from "../../src/parity/recording/reader.js";
import { Exclusion } from "../../src/parity/rules/exclusion.js";
import { exchange, recorded, recordingText, replayOn, serve } from "../support/parity.js";
import { tempFolder } from "../support/project.js";

function without(exclude, lines) {
  const path = join(tempFolder(), "shop.jsonl");
  writeFileSync(path, recordingText(lines));
  return openRecording(path, "shop.jsonl", exclude);
}

test("a replay sends nothing on an excluded route, needs nothing for it, and says so", async () => {
  const system = await serve(({ url }) => ({ status: url === "/a" ? 200 : 404 }));
  const guarded = exchange("GET /static/a.js", {}, { headers: { authorization: "{{LACKMUS_SECRET_KEY}}" } });
  const recording = without(
    ["GET /static/*", "/*.css"],
    [guarded, exchange("GET /b/c.css?v=1"), exchange("GET /a")],
  );
  const deltas = [{ route: "GET /static/*", path: "$.status", was: 200, now: 404, reason: "A CDN has them" }];
  expect(await replayOn(system, recording, { rules: { deltas } })).toMatchObject({
    verdict: "green",
    summary: expect.stringContaining("2 exchanges on GET /static/*, /*.css excluded"),
    excluded: { exchanges: 2 },
  });
  expect(system.requests.map(({ url }) => url)).toEqual(["/a"]);
});

test("shrinking passes over them", async () => {
  let isSet = false;
  const system = await serve(({ url }) => {
    isSet = url === "/set" || (isSet && url !== "/reset");
    return { status: url === "/check" && isSet ? 500 : 200 };
  });
  const lines = ["/a.css", "/other", "/b.css", "/set", "/c.css", "/check"].map((url) =>
    exchange(`GET ${url}`),
  );
  const options = { harness: { reset: "POST /reset" }, shrinkTimeMs: 60_000 };
  const { differences } = await replayOn(system, without(["/*.css"], lines), options);
  expect(differences[0].shrunk.map(({ request }) => request)).toEqual(["GET /set", "GET /check"]);
});

test.each([
  [["/*"], /All its exchanges are excluded/],
  [["static"], /"static" is no route/],
])("%j is refused", (exclude, message) => {
  expect(() => without(exclude, [exchange("GET /a")])).toThrow(message);
});

test("the proxy passes them on and records none, and a replay of that says so", async () => {
  const system = await serve(() => ({}));
  const exclusion = new Exclusion(["GET /static/*", "POST /graphql Schema"]);
  const ask = (origin, query) =>
    fetch(`${origin}/graphql`, { method: "POST", body: JSON.stringify({ query }) });
  const recording = await recorded(
    system,
    async (recorder) => {
      await fetch(`${recorder.origin}/static/a.js`);
      for (const query of ["query Schema { __schema }", "query Me { me }"]) await ask(recorder.origin, query);
    },
    { exclusion },
  );
  expect([system.requests.length, exclusion.count]).toEqual([3, 2]);
  const { routes, summary } = await replayOn(system, recording);
  expect(routes).toMatchObject([{ route: "POST /graphql Me" }]);
  expect(summary).toContain("GET /static/*, POST /graphql Schema excluded");
});
