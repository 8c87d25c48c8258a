// Fingerprints the credentials that first appear in the current line, unless the system issues them anew each time.

import { fingerprintOf } from "../../recording/fingerprints.js";
import type { Annotations, Headers } from "../../recording/format.js";
import { isIssued } from "../../recording/issued.js";
import { SECRET_PREFIX } from "../../recording/placeholders.js";
import { isSafe, mediaTypeOf } from "../../wire.js";
import type { FirstSeen, Redactor } from "./redactor.js";

type Fingerprints = Annotations["fingerprints"];

export function fingerprintsOfAnswer(redactor: Redactor, method: string, headers: Headers): Fingerprints {
  return take(redactor, ({ name, value }) =>
    isIssued(name, value, { isWrite: !isSafe(method), isPage: mediaTypeOf(headers) === "text/html" }),
  );
}

/** What a webhook has in its URL and headers is what its receiver trusts it by. */
export function fingerprintsOfEvent(redactor: Redactor): Fingerprints {
  return take(
    redactor,
    ({ name, value, source }) =>
      source.header === undefined &&
      source.syntax !== "url" &&
      isIssued(name, value, { isWrite: true, isPage: false }),
  );
}

function take({ given }: Redactor, mayVary: (given: FirstSeen) => boolean): Fingerprints {
  const held = given.splice(0).filter((each) => !mayVary(each));
  if (held.length === 0) return undefined;
  return Object.fromEntries(held.map(({ name, value }) => [SECRET_PREFIX + name, fingerprintOf(value)]));
}
