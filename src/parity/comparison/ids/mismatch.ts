// Binds the id under a mask, or the ids in a masked URL. The names around it propose its kind.

import { fieldAt, type Location } from "../../rules/paths.js";
import type { MaskData } from "../../rules/schema.js";
import type { ExchangeContext } from "../context.js";
import { NO_VALUE } from "../credentials/secrets.js";
import type { RecordedIdCause } from "../difference.js";
import { kindNamed } from "./kinds.js";
import { idsInUrls, isUrl } from "./urls.js";

export function idMismatch(
  { carrier, origins, ids, sent, isWrite }: ExchangeContext,
  { kind }: MaskData,
  old: string,
  now: string,
  location: Location,
): RecordedIdCause | undefined {
  const isLink = isUrl(old, location);
  const guessed = isLink ? [] : carrier.kindsAt(location);
  const pairs = isLink
    ? idsInUrls(origins.unified(old), origins.unified(now), carrier)
    : [{ recorded: old, actual: now, kinds: guessed.length > 0 ? guessed : [fieldAt(location)] }];
  if (!pairs) return { kind: "other-url" };
  for (const [at, pair] of pairs.entries()) {
    const { recorded, actual } = pair;
    if (recorded !== actual && NO_VALUE.test(actual)) return { kind: "no-id", id: actual };
    const isKindStated = kind !== undefined && at === pairs.length - 1;
    const kinds = isKindStated ? [kindNamed(kind)] : pair.kinds;
    const [idKind = ""] = kinds;
    const named = sent.has(recorded, kinds) && (ids.idFor(recorded, () => kinds) ?? recorded);
    if (named && named !== actual) return { kind: "sent-id", idKind, id: named };
    const mayBeAlias = !isLink && !isKindStated && carrier.isReferenceAt(location, idKind);
    const conflict = ids.propose({ recorded, actual, kinds, isKindStated, mayBeAlias }, isWrite);
    if (conflict) return conflict;
  }
  return undefined;
}
