// A placeholder in an answer lets only that vary which the system issues.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { calibrate } from "../../src/parity/calibrate/calibrate.js";
import { fingerprintOf } from "../../src/parity/recording/fingerprints.js";
import { credentialPairs } from "../../src/twin/live/credentials.js";
import {
  answering,
  imported,
  optionsFor,
  raw,
  recorded,
  replayed,
  replayOn,
  ruleIn,
  serve,
} from "../support/parity.js";

const [KEY, OTHER_KEY] = ["q7Lm2Xw9Rt4Zb8Nc5Vd1", "h3Jk6Ps0Yf7Gu2Ae9Wi4"].map((part) => part + part);

/** Each step is [call, the old answer, the new answer, what is sent]. */
async function replayOf(steps, options) {
  const recording = imported(steps.map(([call, old, , sent]) => [call, old, sent]));
  return replayOn(await answering(steps.map(([, old, now]) => now ?? old)), recording, options);
}

describe.for([
  ["token", "USDC", "DOGE"],
  ["token", "ethereum", "dogecoin"],
  ["token", `0x${"a1".repeat(20)}`, `0x${"b2".repeat(20)}`],
  ["pinCode", "560001", "000000"],
  ["pinCode", 560001, 110001],
  ["password", "Plum-Kettle-4471", "Plum-Kettle-4472"],
])("%s: %j", ([name, old, now]) => {
  const [was, is] = [old, now].map((value) => ({ body: { [name]: value } }));

  test("stays off the disk, and is compared, also where a write gives it and a request repeats it", async () => {
    expect(imported([["GET /a", was]]).text).not.toContain(old);
    const steps = (answer) => [
      ["POST /a", was, answer],
      ["POST /b", {}, {}, { ...was, headers: name === "password" ? {} : { "x-token": String(old) } }],
    ];
    expect(await replayOf(steps(was))).toMatchObject({ verdict: "green", fields: { share: 1 } });
    const result = await replayOf(steps(is));
    expect(result.found).toEqual([`POST /a $.body.${name}`]);
    expect(JSON.stringify(result.differences)).not.toContain(now);
  });

  test("is not taken for issued by a live twin", () => {
    expect(credentialPairs(was, is, true)).toEqual([]);
  });
});

test("a key that a read shows has to stay, through the proxy too", async () => {
  const showing = (apiKey) => serve(() => ({ body: { apiKey } }));
  const recording = await recorded(await showing(KEY), ({ origin }) => fetch(origin));
  expect((await replayOn(await showing(KEY), recording)).verdict).toBe("green");
  const { verdict, differences } = await replayOn(await showing(OTHER_KEY), recording);
  const masks = [ruleIn(differences[0].example.note)];
  const masked = await replayOn(await showing(OTHER_KEY), recording, { rules: { masks } });
  expect([verdict, masked.verdict, masked.fields.masked]).toEqual(["red", "green", 1]);
});

test("a credential of several lines equals itself, alone and within a text", async () => {
  const pem = () => generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).trim();
  const [old, other] = [pem(), pem()];
  const steps = (key) => [
    ["GET /a", { body: { privateKey: old } }, { body: { privateKey: key } }],
    ["GET /b", raw(`a\n${old}\nb ${old}\n`, "text/plain"), raw(`a\n${key}\nb ${key}\n`, "text/plain")],
  ];
  expect((await replayOf(steps(old))).found).toEqual([]);
  expect((await replayOf(steps(other))).found).toEqual(["GET /a $.body.privateKey", "GET /b $.body"]);
});

test("a binary answer that holds a credential equals itself", async () => {
  const giving = (last) =>
    serve(({ url }) =>
      url === "/key"
        ? { body: { apiKey: KEY } }
        : raw(Buffer.from(`\xff ${KEY} ${last}`, "latin1"), "application/pdf"),
    );
  const recording = await recorded(await giving(1), ({ origin }) =>
    fetch(`${origin}/key`).then(() => fetch(origin)),
  );
  expect((await replayOn(await giving(1), recording)).verdict).toBe("green");
  expect((await replayOn(await giving(2), recording)).verdict).toBe("red");
});

describe("needs no rule, and does not count as compared:", () => {
  const body = (name, ...values) => values.map((value) => ({ body: { [name]: value } }));
  test.for([
    ["a token that a write issues", "POST /a", body("refreshToken", randomUUID(), randomUUID())],
    [
      "a token that a read issues, and a request returns",
      "GET /a",
      body("token", KEY, OTHER_KEY),
      { body: { token: KEY } },
    ],
    [
      "a counted token to log in with",
      "POST /a",
      body("token", "t-1", "t-501"),
      { headers: { authorization: "Bearer t-1" } },
    ],
    [
      "a one-time code that a request returns",
      "POST /a",
      body("otp", "483920", "771204"),
      { body: { otp: "483920" } },
    ],
    ["a session's cookie", "GET /a", ["s1", "s2"].map((id) => ({ headers: { "set-cookie": `sid=${id}` } }))],
  ])("%s", async ([_, call, [old, now], sent]) => {
    const result = await replayOf([
      [call, old, now],
      ["POST /b", {}, {}, sent],
    ]);
    expect(result).toMatchObject({ found: [], verdict: "green", fields: { masked: 1 } });
  });
});

test("a word is no issued token, and a cookie that a browser returns is no login", async () => {
  expect(
    (await replayOf([["POST /a", { body: { token: KEY } }, { body: { token: "garbage" } }]])).verdict,
  ).not.toBe("green");
  const [old, now] = ["plan=gold_2", "plan=free_1"].map((cookie) => ({ headers: { "set-cookie": cookie } }));
  const steps = [
    ["POST /a", old, now],
    ["GET /b", {}, {}, { headers: { cookie: "plan=gold_2" } }],
  ];
  expect((await replayOf(steps)).verdict).toBe("red");
});

test("without a fingerprint, as in version 1, a short value is not judged until the environment gives it", async () => {
  const check = (token, env) =>
    replayed([["GET /a", { body: { token: "{{LACKMUS_SECRET_TOKEN}}" } }, { body: { token } }]], { env });
  expect(await check("DOGE", {})).toMatchObject({
    verdict: "unknown",
    fields: { compared: 2, ignored: 1 },
    problems: [{ line: 2, fix: expect.stringContaining('"as": "id"') }],
  });
  const env = { LACKMUS_SECRET_TOKEN: "USDC" };
  expect([(await check("USDC", env)).verdict, (await check("DOGE", env)).verdict]).toEqual(["green", "red"]);
});

test("a fingerprint leaves a PIN among a hundred or more", () => {
  const pins = Array.from({ length: 10_000 }, (_, at) => String(at).padStart(4, "0"));
  expect(pins.filter((pin) => fingerprintOf(pin) === fingerprintOf("4471")).length).toBeGreaterThan(100);
});

test("calibrate frees a credential that varies, without showing it, and not one that is wrong", async () => {
  let pin = 400_000;
  const recording = imported([["GET /a", { body: { pin: "560001", token: "USDC" } }]]);
  const { origin } = await serve(() => ({ body: { pin: String(++pin), token: "DOGE" } }));
  const result = await calibrate([recording], optionsFor(origin, { harness: { reset: "POST /reset" } }));
  expect(result).toMatchObject({
    masks: [{ path: "$.body.pin", as: "id" }],
    unexplained: [{ path: "$.body.token" }],
  });
  expect(JSON.stringify(result)).not.toMatch(/4000\d\d/);
});
