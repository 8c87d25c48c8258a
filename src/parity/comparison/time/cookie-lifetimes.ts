// An answer as JSON has "(a date)" for a cookie's Expires, which moves with the clock. This says where the cookie's lifetime has changed.

import { isObject } from "../../../support/exact-json.js";
import type { Headers, Timing } from "../../recording/format.js";
import type { AnswerJson } from "../answer-json.js";
import { A_DATE, cookieNameOf } from "../headers.js";

/** For the length of months, and the clocks of other machines. */
const [TOLERANCE, MIN_TOLERANCE_MS] = [0.11, 5000];

export function markLifetimes(
  actual: AnswerJson,
  old: Headers,
  now: Headers,
  time: Timing,
  nowMs: number,
): void {
  const cookies = isObject(actual.headers) ? actual.headers["set-cookie"] : undefined;
  if (!Array.isArray(cookies)) return;
  const [before, after] = [expiriesIn(old), expiriesIn(now)];
  for (const [at, cookie] of cookies.map(String).entries()) {
    const [was, is] = [before, after].map((expiries) => expiries.get(cookieNameOf(cookie)));
    if (was === undefined || is === undefined || was === is) continue;
    const [oldMs, newMs] = [was - Date.parse(time.start), is - nowMs].map((ms) => Math.max(0, ms)) as [
      number,
      number,
    ];
    const toleranceMs = oldMs * TOLERANCE + MIN_TOLERANCE_MS + time.tookMs;
    const isEarlier = newMs < oldMs - toleranceMs;
    // A session's cookie may be set again with the expiry that it first got.
    if (isEarlier || newMs > oldMs + toleranceMs + time.sinceFirstMs)
      cookies[at] = cookie.replace(A_DATE, isEarlier ? "(an earlier date)" : "(a later date)");
  }
}

function expiriesIn(headers: Headers): Map<string, number> {
  const cookies = [headers["set-cookie"] ?? []].flat();
  return new Map(
    cookies.map((cookie) => [
      cookieNameOf(cookie),
      Date.parse(/;\s*expires=([^;]*)/i.exec(cookie)?.[1] ?? ""),
    ]),
  );
}
