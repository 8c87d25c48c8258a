// The things that a recorded message names: ids and credentials, masked or not.

import { typeOf } from "../../support/exact-json.js";
import type { ExchangeContext } from "../comparison/context.js";
import type { Carrier } from "../comparison/ids/carry.js";
import { ANY_KIND, isIdName, resourceOf } from "../comparison/ids/kinds.js";
import { isDistinctive } from "../comparison/ids/recorded-ids.js";
import { isUrl } from "../comparison/ids/urls.js";
import { timestampFormat } from "../comparison/time/timestamps.js";
import { OPENING, splitAtPlaceholders } from "../recording/placeholders.js";
import { fieldAt, type Leaf } from "../rules/paths.js";
import { callOf, decoded, looksChosen } from "../rules/routes.js";

/** A client may address a thing by one of these, too. */
const HANDLE = /^(name|username|login|email|slug|key|code|sku|number)$/;
const LONG_WORD = /[\w-]{8,200}/g;
const COMMON_HEADER = /^(accept|content-(?!location)|cache-|user-agent|host|referer|sec-|access-control-)/;
const CREDENTIAL = "=";

export interface Mention {
  /** Under which the thing may be known, likeliest first. */
  keys: string[];
  /** Its place says that it is an id. Any other value counts only if it is known as one. */
  isId: boolean;
}

/** As /orders/3/pay does, and /register does not. */
export function namesCollection({ call }: ExchangeContext): boolean {
  return call.segments.some((_, at) => resourceOf(call.segments.slice(at, at + 1)).isList);
}

export function isCredential(key: string): boolean {
  return key.startsWith(CREDENTIAL);
}

function isTelling(text: string): boolean {
  return isDistinctive(text) && /^(?=.*\d)[\w.=+~:-]{8,}$|^[A-Za-z_-]{20,}=*$/.test(text);
}

function mention(value: string, kinds: string[], isId: boolean): Mention {
  if (isTelling(value)) return { keys: [`\n${value}`], isId: true };
  return { keys: kinds.map((kind) => `${kind}\n${value}`), isId: isId && kinds[0] !== ANY_KIND };
}

export function mentionsInUrl(url: string, carrier: Carrier): Mention[] {
  const { segments, query } = callOf("", url.replace(/^<?https?:\/\/[^/]*/, ""));
  const inPath = segments.map((segment, at) => {
    const id = decoded(segment).replace(/(?<=\d)[.:][a-z]+$/i, "");
    return mention(id, carrier.kindsOfSegmentAfter(segments[at - 1] ?? ""), looksChosen(segment));
  });
  const inQuery = [...new URLSearchParams(query)].flatMap(([name, list]) =>
    list.split(",").map((value) => mention(value, carrier.kindsOfParameter(name), isIdName(name))),
  );
  return [...inPath, ...inQuery, ...credentialsIn(url)];
}

function credentialsIn(text: string): Mention[] {
  return (text.includes(OPENING) ? splitAtPlaceholders(text) : []).flatMap((part) =>
    typeof part === "string" ? [] : { keys: [CREDENTIAL + part.variable], isId: true },
  );
}

/** `masked` holds the fields that an id mask names. */
export function mentionsIn(leaves: Leaf[], { carrier }: ExchangeContext, masked?: Set<string>): Mention[] {
  return leaves.flatMap(([location, value]) => {
    if (typeof value !== "string" && typeOf(value) !== "number") return [];
    const [text, field] = [String(value), fieldAt(location)];
    if (location[0] === "headers" && COMMON_HEADER.test(field)) return [];
    if (isUrl(text, location)) return mentionsInUrl(text, carrier);
    if (text.includes(OPENING)) return credentialsIn(text);
    const isId = isIdName(field) || masked?.has(field) === true;
    if (!isId && timestampFormat(value) !== undefined) return [];
    if (/[\s<]/.test(text) || text.length > 2000) {
      const links = (text.match(/(?<=["'])\/[a-z][^\s"'<>]*/g) ?? []).flatMap((url) =>
        mentionsInUrl(url, carrier),
      );
      return [
        ...links,
        ...(text.match(LONG_WORD) ?? []).filter(isTelling).map((word) => mention(word, [], true)),
      ];
    }
    if (HANDLE.test(field) && !isId)
      return mention(text, carrier.kindsAt([...location.slice(0, -1), "id"]), true);
    return mention(text, carrier.kindsAt(location), isId);
  });
}
