// Words what is wrong with a credential or a signature in an answer, with the mask that would allow it.

import { type Json, sameJson } from "../../../support/exact-json.js";
import { quote } from "../../../support/text.js";
import { isSignature } from "../../recording/issued.js";
import { OPENING } from "../../recording/placeholders.js";
import { type Location, valueAt } from "../../rules/paths.js";
import type { MaskData, Scheme } from "../../rules/schema.js";
import type { ExchangeContext, Mismatch } from "../context.js";
import type { Standing } from "./secrets.js";
import { isSigned, schemesOf } from "./signatures.js";

/** What a suggested mask takes for the variable of a signature's key. */
const KEY_VARIABLE = "LACKMUS_SECRET_SIGNING_KEY";

export function signatureMismatch(
  { messages = [], secrets }: ExchangeContext,
  { scheme, key = "" }: MaskData,
  actual: Json,
  location: Location,
): Mismatch | undefined {
  const [header, secret] = [String(location.at(-1)), secrets.source.given(key) ?? ""];
  if (location.at(-2) !== "headers" || messages.length === 0)
    return { note: "A signature can only be verified in a header, and in a replay." };
  const verifies = (form: Scheme): boolean => isSigned(messages, header, String(actual), form, secret);
  if (verifies(scheme as Scheme)) return undefined;
  const other = messages.flatMap(({ headers }) => schemesOf(String(actual), headers)).find(verifies);
  const hint = other ? ` It is one of the form ${quote(other)}.` : "";
  return {
    note: `It is no valid signature of the form ${quote(String(scheme))} under the key in ${key}.${hint}`,
  };
}

/** For a credential that is neither the recorded one, nor the system's to choose. */
export function secretMismatch(
  context: ExchangeContext,
  { as, variable, value }: Standing,
  location: Location,
): Mismatch {
  const found =
    as === "other"
      ? `${variable} has another value than was recorded.`
      : `The recording does not say what ${variable} has to be. Record again, or set that variable to the value.`;
  const shown = {
    actual: as === "other" ? "(another value)" : "(a value)",
    secret: value,
    isUnjudged: as === "unknown" || undefined,
  };
  if (!isSignature(variable))
    return { ...shown, note: `${found} If the system chooses it, add the mask`, mask: { as: "id" } };
  const [scheme] = schemesAt(context, value, location);
  if (!scheme)
    return {
      ...shown,
      note: `${found} It has no form that can be verified. To leave it unchecked, add the mask`,
      mask: { as: "ignored" },
    };
  const isOfOtherBytes = scheme === "stripe" || hasMoved(context, location.slice(0, -2));
  const cause = isOfOtherBytes ? "It takes the key to verify it." : found;
  return {
    ...shown,
    isUnjudged: isOfOtherBytes || shown.isUnjudged,
    note: `${cause} If what is signed varies, put the key in ${KEY_VARIABLE}, and add the mask`,
    mask: { as: "signature", scheme, key: KEY_VARIABLE },
  };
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
  const [old, now] = [recorded, actual].map((view) => Object(valueAt(view, location)));
  return (
    !sameJson(old.body ?? null, now.body ?? null) ||
    Object.entries(old.headers ?? {}).some(
      ([name, value]) => !String(value).includes(OPENING) && String(value) !== String(now.headers?.[name]),
    )
  );
}
