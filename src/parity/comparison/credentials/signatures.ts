// Verifies the HMAC with which a system signs a webhook or an answer, in the forms that are common.

import { createHmac } from "node:crypto";
import type { Scheme } from "../../rules/schema.js";
import { headerOf, type WireMessage } from "../../wire.js";
import { instantOf, MINUTE_MS } from "../time/timestamps.js";

/** As in the libraries of Stripe and of Standard Webhooks. */
const TOLERANCE_MS = 5 * MINUTE_MS;

/** How each form looks, the more particular first. */
const SHAPES: Record<Scheme, RegExp> = {
  timestamped: /^(sha256=|v1=)?[\da-f]{64}$/i,
  github: /^sha256=/,
  "github-sha1": /^sha1=/,
  stripe: /(^|,)t=\d+/,
  "standard-webhooks": /^v1,/,
  hex: /^[\da-f]{64}$/i,
  shopify: /^[A-Za-z\d+/]{43}=$/,
};

/** The forms that a signature among these headers may have, the likeliest first. */
export function schemesOf(signature: string, headers: object): Scheme[] {
  return (Object.keys(SHAPES) as Scheme[]).filter(
    (scheme) => SHAPES[scheme].test(signature) && (scheme !== "timestamped" || timeHeaderIn(headers)),
  );
}

function timeHeaderIn(headers: object): string | undefined {
  return Object.keys(headers).find((name) => name.endsWith("timestamp"));
}

/** Whether some of the messages have `signature` in `header`, and it is right for each of them. */
export function isSigned(
  messages: WireMessage[],
  header: string,
  signature: string,
  scheme: Scheme,
  key: string,
): boolean {
  const signed = messages.filter(({ headers }) => headerOf(headers, header) === signature);
  return signed.length > 0 && signed.every((message) => verifies(message, header, signature, scheme, key));
}

function verifies(
  { headers, body, atMs = Date.now() }: WireMessage,
  header: string,
  signature: string,
  scheme: Scheme,
  key: string,
): boolean {
  const hmac = (prefix = "", secret: string | Buffer = key, hash = "sha256"): Buffer =>
    createHmac(hash, secret).update(prefix).update(body).digest();
  const isRecent = (written: string | undefined): boolean =>
    Math.abs(atMs - (instantOf(written)?.ms ?? 0)) <= TOLERANCE_MS;
  switch (scheme) {
    case "github":
      return signature === `sha256=${hmac().toString("hex")}`;
    case "github-sha1":
      return signature === `sha1=${hmac("", key, "sha1").toString("hex")}`;
    case "hex":
      return signature.toLowerCase() === hmac().toString("hex");
    case "shopify":
      return signature === hmac().toString("base64");
    case "timestamped": {
      const time = headerOf(headers, timeHeaderIn(headers) ?? "");
      return isRecent(time) && signature.replace(/^(sha256|v1)=/, "") === hmac(`${time}.`).toString("hex");
    }
    case "stripe": {
      const items = signature.split(",");
      const seconds = items.find((item) => item.startsWith("t="))?.slice(2);
      return isRecent(seconds) && items.includes(`v1=${hmac(`${seconds}.`).toString("hex")}`);
    }
    case "standard-webhooks": {
      // Svix has the same form under its own name.
      const [id, seconds] = ["id", "timestamp"].map((name) =>
        headerOf(headers, header.replace(/signature$/, name)),
      );
      const secret = Buffer.from(key.replace(/^whsec_/, ""), "base64");
      return (
        isRecent(seconds) &&
        signature.split(" ").includes(`v1,${hmac(`${id}.${seconds}.`, secret).toString("base64")}`)
      );
    }
  }
}
