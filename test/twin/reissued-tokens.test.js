import { expect, test } from "vitest";
import { ReissuedTokens } from "../../src/twin/live/reissued-tokens.js";

const jwt = (claims) =>
  [{ alg: "HS256" }, claims, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");

test.each([
  ["a second later is the first", { sub: "a", iat: 101, exp: 3701 }, true],
  ["with another lifetime is not", { sub: "a", iat: 101, exp: 161 }, false],
  ["for another user is not", { sub: "b", iat: 100, exp: 3700 }, false],
])("a token that is issued %s", (_, claims, isFirst) => {
  const [tokens, first] = [new ReissuedTokens(), jwt({ sub: "a", iat: 100, exp: 3700 })];
  const seen = (value) => tokens.withFirstTokens({ value, parts: [] }).value;
  expect([seen(first), seen(jwt(claims))]).toEqual([first, isFirst ? first : jwt(claims)]);
});
