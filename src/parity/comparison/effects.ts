// What a system did beside answering, as parts of its answer: `events`, `calls` and `rows`.

import { setField } from "../../core/values/copy.js";
import { isObject, type Json, type JsonObject } from "../../support/exact-json.js";
import { isCallOfDependency } from "../recording/events.js";
import type { RecordedEvent } from "../recording/format.js";
import { childOf, compilePath, type Location, leavesUnder, valueAt } from "../rules/paths.js";
import { callOf, routeName, templateOf } from "../rules/routes.js";
import type { Mask } from "../rules/rules.js";
import { FORM, type WireEvent } from "../wire.js";
import { recordedBody } from "./bodies.js";

/** Each holds lists two levels down: by dependency and route, or by table and what was done to it. */
const LISTING_PARTS = ["calls", "startup", "rows"];
const LIST_DEPTH = 3;
const MAX_PAIRS = 10_000;

/** The text that an old leaf should have now. */
type Carried = (text: string, location: Location) => string;
type Call = { method: string; url: string };

/** `contentOf` gives the headers and the body. */
export function effectsJson<Event extends RecordedEvent | WireEvent>(
  all: Event[],
  contentOf: (event: Event) => JsonObject,
): JsonObject {
  const json: JsonObject = {};
  const events: { channel: string; json: Json }[] = [];
  for (const each of all) {
    const [event, content] = [each as RecordedEvent | WireEvent, contentOf(each)];
    if ("database" in event) json.rows = content.body ?? {};
    else if ("subject" in event) events.push({ channel: "", json: { subject: event.subject, ...content } });
    else if (isCallOfDependency(event)) {
      const route = ("route" in event && event.route) || routeOfCall(event);
      const routes = childIn(childIn(json, "calls", {}), event.dependency, {});
      childIn<Json[]>(routes, route, []).push({ ...addressOf(event), ...content });
    } else {
      const call = callOf(event.method, event.url);
      const channel = routeName(call, templateOf(call, []));
      events.push({ channel, json: { webhook: `${event.method} ${event.url}`, ...content } });
    }
  }
  // Messages keep their order. Webhooks race with them and with each other, so they follow, by route.
  events.sort((a, b) => Number(a.channel > b.channel) - Number(a.channel < b.channel));
  return { events: events.map((event) => event.json), ...json };
}

/** Such as "GET /rates/:id". */
export function routeOfCall({ method, url }: Call): string {
  return `${method} /${templateOf(callOf(method, url), []).join("/")}`;
}

/** The order of parameters does not count. */
export function addressOf({ url }: Call): JsonObject {
  const [path = "", text = ""] = url.split(/\?(.*)/s);
  const query = recordedBody({ text }, { "content-type": FORM });
  return query === undefined ? { path } : { path, query };
}

/**
 * Gives each answer the lists of the other, so that a difference is one row or one call, at the same path each time.
 * The new lists get the order of the old ones, since a rule and a document are applied by position.
 */
export function alignEffects(old: JsonObject, now: JsonObject, carried: Carried = (text) => text): void {
  for (const part of LISTING_PARTS)
    if (part in old || part in now) [old[part], now[part]] = aligned(old[part], now[part], [part], carried);
}

let listMasks: Mask[] | undefined;

/** Rows have no order, and calls may be made side by side. These masks come last, so that a rule's own stands. */
export function withEffectLists(masks: Mask[], answer: Json): Mask[] {
  if (!isObject(answer) || !LISTING_PARTS.some((part) => part in answer)) return masks;
  listMasks ??= LISTING_PARTS.map((part) => {
    const text = `$.${part}.*.*`;
    const path = compilePath(text);
    const select: Mask["path"]["select"] = (root, found) =>
      path.select(root, (location, list) => Array.isArray(list) && list.length > 1 && found(location, list));
    const data = { path: text, as: "unordered" } as const;
    return {
      data,
      path: { ...path, select },
      route: undefined,
      pattern: undefined,
      place: () => ({ file: "" }),
    };
  });
  return [...masks, ...listMasks];
}

function aligned(
  old: Json | undefined,
  now: Json | undefined,
  location: Location,
  carried: Carried,
): [Json, Json] {
  if (location.length === LIST_DEPTH) {
    const [was, is] = [old, now].map((list) => (Array.isArray(list) ? list : [])) as [Json[], Json[]];
    return [was, inOrderOf(was, is, location, carried)];
  }
  const names = new Set([old, now].flatMap((part) => (isObject(part) ? Object.keys(part) : [])).sort());
  const pair: [JsonObject, JsonObject] = [{}, {}];
  for (const name of names) {
    const parts = aligned(childOf(old, name), childOf(now, name), [...location, name], carried);
    for (const [side, part] of parts.entries()) setField(pair[side] as JsonObject, name, part);
  }
  return pair;
}

/** The most alike are paired first. That only proposes: the comparison still tries other pairs. */
function inOrderOf(old: Json[], now: Json[], location: Location, carried: Carried): Json[] {
  if (now.length < 2 || old.length * now.length > MAX_PAIRS) return now;
  const pairs = old.flatMap((item, at) => {
    const leaves = leavesUnder(item).map(([keys, leaf]) => ({
      keys,
      text: carried(String(leaf), [...location, at, ...keys]),
    }));
    return now.map((other, from) => {
      const shared = leaves.filter(({ keys, text }) => String(valueAt(other, keys)) === text).length;
      return { at, from, shared };
    });
  });
  pairs.sort((a, b) => b.shared - a.shared || Math.abs(a.at - a.from) - Math.abs(b.at - b.from));
  const [placeOf, taken] = [new Map<number, number>(), new Set<number>()];
  for (const { at, from } of pairs) {
    if (placeOf.has(from) || taken.has(at)) continue;
    placeOf.set(from, at);
    taken.add(at);
  }
  const rank = (from: number): number => placeOf.get(from) ?? old.length + from;
  return [...now.keys()].sort((a, b) => rank(a) - rank(b)).map((from) => now[from] as Json);
}

function childIn<Child extends Json = JsonObject>(parent: JsonObject, name: string, empty: Child): Child {
  if (!Object.hasOwn(parent, name)) setField(parent, name, empty);
  return parent[name] as Child;
}
