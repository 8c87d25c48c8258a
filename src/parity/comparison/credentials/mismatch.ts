// What is wrong with a credential or a signature in an answer, with the mask that would allow it.

import { type Json, sameJson } from "../../../support/exact-json.js";
import { isSignature } from "../../recording/issued.js";
import { OPENING } from "../../recording/placeholders.js";
import { type Location, valueAt } from "../../rules/paths.js";
import type { MaskData, Scheme } from "../../rules/schema.js";
import type { ExchangeContext } from "../context.js";
import type { LeafMismatch } from "../difference.js";
import type { CredentialStatus } from "./secrets.js";
import { isSigned, schemesOf } from "./signatures.js";

/** What a suggested mask takes for the variable of a signature's key. */
const KEY_VARIABLE = "LACKMUS_SECRET_SIGNING_KEY";

export function signatureMismatch(
  { messages = [], secrets }: ExchangeContext,
  { scheme, key = "" }: MaskData,
  actual: Json,
  location: Location,
): LeafMismatch | undefined {
  const [header, secret] = [String(location.at(-1)), secrets.source.given(key) ?? ""];
  if (location.at(-2) !== "headers" || messages.length === 0) return { kind: "unverifiable" };
  const verifies = (form: Scheme): boolean => isSigned(messages, header, String(actual), form, secret);
  if (verifies(scheme as Scheme)) return undefined;
  const verifiedAs = messages.flatMap(({ headers }) => schemesOf(String(actual), headers)).find(verifies);
  return { kind: "signature", scheme: String(scheme), key, verifiedAs };
}

/** Nothing if the credential is the recorded one, or the system's to choose. */
export function secretMismatch(
  context: ExchangeContext,
  { as, variable, value }: CredentialStatus,
  location: Location,
): LeafMismatch | undefined {
  if (as === "equal" || as === "chosen") return undefined;
  const isKnown = as === "other";
  const [actual, unseen] = isKnown ? ["(another value)"] : ["(a value)", variable];
  const found = { kind: "credential", variable, isKnown, actual, unseen, secret: value } as const;
  if (!isSignature(variable)) return { ...found, mask: { as: "id" } };
  const [scheme] = schemesAt(context, value, location);
  if (!scheme) return { ...found, mask: { as: "ignored" } };
  const mask = { as: "signature", scheme, key: KEY_VARIABLE } as const;
  const isOfOtherBytes = scheme === "stripe" || hasMoved(context, location.slice(0, -2));
  return isOfOtherBytes ? { ...found, mask, isOfOtherBytes, unseen: variable } : { ...found, mask };
}

/** None unless it is a header. */
export function schemesAt(
  { recorded = null }: ExchangeContext,
  signature: string,
  location: Location,
): Scheme[] {
  return location.at(-2) === "headers"
    ? schemesOf(signature, Object(valueAt(recorded, location.slice(0, -1))))
    : [];
}

/** The message at `location` has another body than was recorded, or another value in a header that is no credential. */
function hasMoved({ recorded = null, actual = null }: ExchangeContext, location: Location): boolean {
  const [old, now] = [recorded, actual].map((answer) => Object(valueAt(answer, location)));
  return (
    !sameJson(old.body ?? null, now.body ?? null) ||
    Object.entries(old.headers ?? {}).some(
      ([name, value]) => !String(value).includes(OPENING) && String(value) !== String(now.headers?.[name]),
    )
  );
}
