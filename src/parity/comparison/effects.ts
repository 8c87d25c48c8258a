// What a system did beside answering, as parts of its answer: `events`, `calls` and `rows`.

import { setField } from "../../core/values/copy.js";
import { fieldOf, isObject, type Json, type JsonObject } from "../../support/exact-json.js";
import { isCallOfDependency } from "../recording/events.js";
import type { RecordedEvent } from "../recording/format.js";
import { compilePath } from "../rules/paths.js";
import { callOf, routeName, templateOf } from "../rules/routes.js";
import type { Mask } from "../rules/rules.js";
import { FORM, type WireEvent } from "../wire.js";
import { recordedBody } from "./bodies.js";

/** Each holds lists two levels down: by dependency and route, or by table and what was done to it. */
const LISTING_PARTS = ["calls", "startup", "rows"];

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

/** Gives each answer the lists of the other, so that a difference is one row or one call, at the same path each time. */
export function alignEffects(a: JsonObject, b: JsonObject): void {
  for (const part of LISTING_PARTS)
    if (part in a || part in b)
      [a[part], b[part]] = [padded(a[part], b[part], 2), padded(b[part], a[part], 2)];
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

function padded(own: Json | undefined, other: Json | undefined, depth: number): Json {
  if (depth === 0) return own ?? [];
  const [mine, theirs] = [own, other].map((part) => (isObject(part) ? part : {})) as [JsonObject, JsonObject];
  const names = new Set([...Object.keys(mine), ...Object.keys(theirs)].sort());
  return Object.fromEntries(
    [...names].map((name) => [name, padded(fieldOf(mine, name), fieldOf(theirs, name), depth - 1)]),
  );
}

function childIn<Child extends Json = JsonObject>(parent: JsonObject, name: string, empty: Child): Child {
  if (!Object.hasOwn(parent, name)) setField(parent, name, empty);
  return parent[name] as Child;
}
