// A signed token holds the second in which it was issued. So two logins may give one system the same token twice, and
// the other system two tokens. Here a token that differs from an earlier one only in its times becomes that one.

import { leavesOf, mapLeaves } from "../../core/values/copy.js";
import { tryJson } from "../../support/try-json.js";
import type { Capture } from "./capture.js";

/** A JWT; or a signed cookie, which has its time in place of the claims. */
const SIGNED_TOKEN = /(eyJ[\w-]+)\.([\w-]+)\.[\w-]+/g;
const LIFETIME_PRECISION_S = 5;

/** For the answers of one system in one sequence. */
export class ReissuedTokens {
  readonly #firstByContent = new Map<string, string>();

  withFirstTokens(capture: Capture): Capture {
    const convert = (leaf: unknown): unknown =>
      typeof leaf === "string" && leaf.includes("eyJ") ? leaf.replace(SIGNED_TOKEN, this.#firstLike) : leaf;
    if (leavesOf(capture.value).every((leaf) => Object.is(convert(leaf), leaf))) return capture;
    const parts = capture.parts.map((part) => ({ ...part, json: mapLeaves(part.json, convert) }));
    return { ...capture, value: mapLeaves(capture.value, convert), parts };
  }

  readonly #firstLike = (token: string, head: string, payload: string): string => {
    const claims = Object(tryJson(Buffer.from(payload, "base64url").toString()));
    // Its lifetime has to stay. A second may pass between a system's two looks at the clock.
    const since = (time: number): number => Math.round((time - claims.iat) / LIFETIME_PRECISION_S);
    const content =
      head + JSON.stringify({ ...claims, iat: 0, nbf: since(claims.nbf), exp: since(claims.exp) });
    if (!this.#firstByContent.has(content)) this.#firstByContent.set(content, token);
    return this.#firstByContent.get(content) as string;
  };
}
