// A webhook's signature is equal where the signed bytes are, and else is verified under a rule.

import { createHmac, randomUUID } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { calibrate } from "../../src/parity/calibrate/calibrate.js";
import { isSigned } from "../../src/parity/comparison/credentials/signatures.js";
import { optionsFor, recorded, replayOn, ruleIn, rulesOf, serve } from "../support/parity.js";

const ANY_PORT = { host: "127.0.0.1", port: 0 };
const KEY = "made-up";
const harness = { webhook: ANY_PORT };
const signed = (key) => (body) => `sha256=${createHmac("sha256", key).update(body).digest("hex")}`;

const shop = (sign, idOf = () => 7) =>
  serve(async ({ url, text }) => {
    const body = JSON.stringify({ id: idOf() });
    const headers = { "content-type": "application/json", "x-hub-signature-256": sign(body) };
    if (url === "/pay") await fetch(text, { method: "POST", headers, body });
    return {};
  });

const recordOf = (system) =>
  recorded(
    system,
    ({ origin, webhooks }) => fetch(`${origin}/pay`, { method: "POST", body: `${webhooks}/paid` }),
    {
      webhooks: ANY_PORT,
      settleMs: 0,
    },
  );

const FAULTS = [() => "garbage", () => `sha256=${"ab12".repeat(16)}`, signed("another")];

test("over the same bytes it has to be the same, with no rule", async () => {
  const recording = await recordOf(await shop(signed(KEY)));
  expect(recording.text).not.toContain(signed(KEY)('{"id":7}').slice(7));
  const check = async (sign) => replayOn(await shop(sign), recording, { harness, waitMs: 50 });
  expect(await check(signed(KEY))).toMatchObject({ verdict: "green", fields: { share: 1 } });
  for (const sign of FAULTS) expect((await check(sign)).verdict).toBe("red");
});

test("over other bytes it is verified under the offered mask, which calibrate proposes too", async () => {
  const recording = await recordOf(await shop(signed(KEY), randomUUID));
  const masks = [{ path: "$.events[*].body.id", as: "id" }];
  const check = async (sign, env) =>
    replayOn(await shop(sign, randomUUID), recording, { harness, waitMs: 50, rules: { masks }, env });
  const unverified = await check(signed(KEY), {});
  expect([unverified.verdict, (await check(FAULTS[0], {})).verdict]).toEqual(["unknown", "red"]);
  masks.push(ruleIn(unverified.problems[0].fix));
  await expect(check(signed(KEY), {})).rejects.toThrow(/rules.json:\d+.*is not set/);
  const env = { [masks[1].key]: KEY };
  expect(await check(signed(KEY), env)).toMatchObject({ verdict: "green", fields: { masked: 2 } });
  for (const sign of FAULTS) expect((await check(sign, env)).verdict).toBe("red");

  const { origin } = await shop(signed(KEY), randomUUID);
  const calibrated = (env) =>
    calibrate(
      [recording],
      optionsFor(origin, { harness: { ...harness, reset: "POST /reset" }, waitMs: 50, env }),
    );
  const found = await calibrated({ API_KEY: "another", HOOK_SECRET: KEY });
  expect(found.verdict).toBe("green");
  expect(found.masks).toContainEqual(expect.objectContaining({ ...masks[1], key: "HOOK_SECRET" }));
  expect((await calibrated({})).unexplained).toMatchObject([{ path: masks[1].path }]);
});

test("over a time in another header it is verified under the offered mask, or the right form is named", async () => {
  const stamping = (prefixOf, ageMs = 0) =>
    serve(() => {
      const time = Date.now() - ageMs;
      return {
        body: {},
        headers: { "x-timestamp": time, "x-signature": signed(KEY)(`${prefixOf(time)}{}`) },
      };
    });
  const withTime = (time) => `${time}.`;
  const recording = await recorded(await stamping(withTime, 1000), ({ origin }) => fetch(origin));
  const masks = [{ path: "$.headers['x-timestamp']", as: "timestamp", moment: "any" }];
  const env = { LACKMUS_SECRET_SIGNING_KEY: KEY };
  const check = async (...how) => replayOn(await stamping(...how), recording, { rules: { masks }, env });
  masks.push(ruleIn((await check(withTime)).problems[0].fix));
  expect([(await check(withTime)).verdict, (await check(withTime, 301_000)).verdict]).toEqual([
    "green",
    "red",
  ]);
  expect((await check(() => "")).differences[0].example.note).toContain('one of the form "github"');
});

// The first three come from the packages stripe, standardwebhooks and @octokit/webhooks-methods.
test.for([
  [
    "stripe",
    `whsec_${KEY}`,
    "t=1700000000,v1=c16c62eae85b574456026c2949b7e93bf5309b562b3cad456bbe59b448d128f9",
  ],
  ["standard-webhooks", `whsec_${btoa(KEY)}`, "v1,b2xk v1,T2LSaBxk4Frsuf6tMKwU1GmXmHWodsNejaZPilno1rY="],
  ["github", KEY, "sha256=0a1fe66287901e2a25b9244cdc3f676912a42c648f7b9ff2ed274bfe4fa41faf"],
  ["github-sha1", KEY, `sha1=${createHmac("sha1", KEY).update('{"a": 1}').digest("hex")}`],
  ["hex", KEY, "0a1fe66287901e2a25b9244cdc3f676912a42c648f7b9ff2ed274bfe4fa41faf"],
  ["shopify", KEY, createHmac("sha256", KEY).update('{"a": 1}').digest("base64")],
])("the form of %s holds for these bytes and this key alone", ([scheme, key, signature]) => {
  vi.useFakeTimers({ toFake: ["Date"], now: 1_700_000_000_000 });
  onTestFinished(() => vi.useRealTimers());
  const headers = {
    "webhook-signature": signature,
    "webhook-id": "msg_1",
    "webhook-timestamp": "1700000000",
  };
  const check = (given, ...bodies) =>
    isSigned(
      bodies.map((body) => ({ headers, body: Buffer.from(body) })),
      "webhook-signature",
      signature,
      scheme,
      given,
    );
  const body = '{"a": 1}';
  expect([check(key, body), check("b3RoZXI=", body), check(key, body, '{"a":1}')]).toEqual([
    true,
    false,
    false,
  ]);
  vi.setSystemTime(1_700_000_301_000);
  expect(check(key, body)).toBe(!signature.match(/^t=|^v1,/));
});

test.for([
  [{ as: "signature", scheme: "github" }, /needs "key"/],
  [{ as: "signature", scheme: "github", key: "made-up" }, /name of the environment variable/],
  [{ as: "id", moment: "any" }, /Only a timestamp/],
])("the mask %j is refused", ([mask, message]) => {
  expect(() => rulesOf({ masks: [{ path: "$.headers.signature", ...mask }] })).toThrow(message);
});
