// Finds a request's credentials in the rows that it wrote. A password's hash varies, so a rule lets its column go,
// and a rewrite with another schema lets all rows go. Neither may hide that the password itself is stored.

import { setField } from "../../../core/values/copy.js";
import type { Json, JsonObject } from "../../../support/exact-json.js";
import { leavesUnder } from "../../rules/paths.js";

/** A shorter value, or a number, turns up inside others by chance. */
const TELLING = /^(?=.*\D).{6}/s;

export interface SentCredential {
  name: string;
  /** How each system's rows would have it. */
  old: string[];
  now: string;
}

/** Adds the part `inClear`: by table and column, each credential that the new rows hold and the old ones do not. */
export function markCredentialsInClear(old: JsonObject, now: JsonObject, sent: SentCredential[]): void {
  const found: JsonObject = {};
  for (const credential of sent) {
    const places = placesOf(credential.now, now.rows);
    if (places.length > 0 && credential.old.every((value) => placesOf(value, old.rows).length === 0))
      for (const place of places) setField(found, place, credential.name);
  }
  if (Object.keys(found).length > 0) [old.inClear, now.inClear] = [{}, found];
}

function placesOf(value: string, rows: Json | undefined): string[] {
  const bytes = Buffer.from(value);
  const spellings = [value, bytes.toString("hex"), bytes.toString("base64").replace(/=+$/, "")];
  const holds = (text: string): boolean =>
    TELLING.test(value) ? spellings.some((spelling) => text.includes(spelling)) : text === value;
  return leavesUnder(rows).flatMap(([[table, , , column], leaf]) =>
    typeof leaf === "string" && holds(leaf) ? `${table}.${column}` : [],
  );
}
