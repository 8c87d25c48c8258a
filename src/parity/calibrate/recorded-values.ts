// What the recording alone says about its values: who chose them, and which ids are counted out by which route.

import { SpillMap } from "../../support/spill-map.js";
import { type AnswerJson, recordedJson } from "../comparison/answer-json.js";
import { recordedBody } from "../comparison/bodies.js";
import { Comparer } from "../comparison/comparer.js";
import type { ExchangeContext } from "../comparison/context.js";
import { isBareId, isIdName, nameOfKind, resourceOfRoute } from "../comparison/ids/kinds.js";
import { OperationKinds } from "../comparison/ids/operation-kinds.js";
import { isDistinctive } from "../comparison/ids/recorded-ids.js";
import { Origins } from "../comparison/origins.js";
import type { Operation } from "../operations/operation.js";
import type { Recording, Turn } from "../recording/reader.js";
import { maskTreeOf } from "../rules/mask-tree.js";
import { fieldAt, type Leaf, type Location, leavesUnder, pathText, valueAt } from "../rules/paths.js";
import { decoded } from "../rules/routes.js";
import type { Rules } from "../rules/rules.js";
import { sentLeaves } from "../shrink/id-index.js";
import { mentionsIn, mentionsInUrl, namesCollection } from "../shrink/mentions.js";
import { tokensOf } from "./text.js";

const MIN_LENGTH = 6;
const MAX_LENGTH = 400;
const MAX_COUNTERS = 1000;
const WRAPPED = /^\$\.body(\.(data|result|payload))?/;

/** "used": an answer gave it, and a later request sent it. */
type Origin = "client" | "answer" | "used";

/** A place where a route gives out short ids. */
export interface Counter {
  route: string;
  path: string;
  value: string;
  /** Set if later requests use the ids under a name that the route does not suggest. */
  kind?: string;
  /** Set if only the route says what the ids are of. */
  impliedKind?: string;
  isMasked: boolean;
}

/** Whether the id here is of a thing that this very request makes, and so no reference to another. */
export function isNewId(location: Location, turn: Turn, context: ExchangeContext): boolean {
  const { request, response } = turn;
  if (context.call.operation) return isNewInOperation(location, turn, context, context.call.operation);
  const resource = resourceOfRoute(context.route);
  const isMade =
    response.status === 201 || (request.method === "POST" && response.status < 400 && resource.isList);
  if (!context.isWrite || !(isMade || response.status < 400)) return false;
  const [path, field] = [pathText(location), fieldAt(location)];
  if (path === "$.headers.location") return isMade || response.status === 202 || response.status === 303;
  if (!isMade || !isIdName(field) || location[0] !== "body") return false;
  const sent = sentLeaves(turn).map(([at]) => pathText(at).replace(WRAPPED, ""));
  const inner = path.replace(WRAPPED, "");
  if (sent.includes(inner)) return false;
  const list = /^.*\[\*\](?=\._?id$)/.exec(inner)?.[0];
  // The client sent the elements, and the system numbered them.
  if (list) return sent.some((each) => each.startsWith(list));
  if (context.carrier.kindsAt(location).includes(resource.kind)) return !inner.includes("[");
  return response.status === 201 && !namesCollection(context) && /^\.\w+$/.test(inner);
}

function isNewInOperation(
  location: Location,
  { response: { body, headers } }: Turn,
  { carrier, isWrite, sent }: ExchangeContext,
  operation: Operation,
): boolean {
  if (!isWrite) return false;
  const [answer, kinds] = [recordedBody(body, headers), carrier.kindsAt(location)];
  const id = valueAt({ body: answer ?? null }, location) ?? null;
  return (
    id !== null &&
    new OperationKinds(operation, answer).mayMake(location, kinds) &&
    !sent.has(String(id), kinds)
  );
}

export class RecordedValues {
  readonly counters = new Map<string, Counter>();
  readonly #values = new SpillMap();
  /** The kinds of short ids that have been given or used so far. */
  readonly #kinds = new Set<string>();

  constructor(recordings: Recording[], rules: Rules) {
    const comparer = new Comparer(rules, new Origins([]));
    for (const recording of recordings)
      for (const turn of recording.turns()) {
        const { request, response, events } = turn;
        const context = comparer.contextOf(turn);
        const [sent, answer] = [sentLeaves(turn), recordedJson(response, events, rules.headers)];
        const inUrl = request.url.split(/[/?&=]/).map((part): Leaf => [[], decoded(part)]);
        for (const value of valuesIn([...inUrl, ...sent, ...leavesUnder(request.headers)])) {
          const origin = this.originOf(value);
          if (origin === undefined || origin === "answer")
            this.#values.set(value, origin ? "used" : "client");
        }
        for (const value of valuesIn(leavesUnder(answer)))
          if (!this.originOf(value)) this.#values.set(value, "answer");
        if (response.status >= 400) continue;
        this.#noteUses(turn, sent, context);
        if (context.isWrite) this.#noteCounters(turn, answer, context);
      }
  }

  /** Nothing for a value that the recording lacks, or that is too short to tell. */
  originOf(value: string): Origin | undefined {
    return this.#values.get(value) as Origin | undefined;
  }

  counterAt(route: string, location: Location): Counter | undefined {
    return this.counters.get(`${route}\n${pathText(location)}`);
  }

  close(): void {
    this.#values.close();
  }

  #noteUses({ request }: Turn, sent: Leaf[], context: ExchangeContext): void {
    const named = sent.filter(([location]) => isIdName(fieldAt(location)));
    for (const { keys, isId } of [
      ...mentionsInUrl(request.url, context.carrier),
      ...mentionsIn(named, context),
    ]) {
      const [kind = "", value] = keys[0]?.split("\n") ?? [];
      if (!isId || kind === "" || value === undefined || this.#kinds.has(kind)) continue;
      if (this.#kinds.size < MAX_COUNTERS) this.#kinds.add(kind);
      const counter = this.counters.get(this.#values.get(`\n${value}`) ?? "");
      if (counter) counter.kind ??= nameOfKind(kind, request.url);
    }
  }

  #noteCounters(turn: Turn, answer: AnswerJson, context: ExchangeContext): void {
    const isStray = !context.call.operation && !namesCollection(context);
    const tree = maskTreeOf(context.masks, answer, []);
    const places = leavesUnder(answer).filter(
      ([location, value]) =>
        String(value).length <= MAX_LENGTH &&
        (isNewId(location, turn, context) || (isStray && pathText(location) === "$.body.id")),
    );
    const inBody = places.filter(([location]) => location[0] === "body");
    for (const [location, value] of inBody.length > 0 ? inBody : places) {
      const [route, path] = [context.route, pathText(location)];
      const key = `${route}\n${path}`;
      const isMasked = location.reduce((node, step) => node?.children?.get(step), tree)?.mask !== undefined;
      if (!this.counters.has(key) && this.counters.size < MAX_COUNTERS)
        this.counters.set(key, {
          route,
          path,
          value: String(value),
          impliedKind: impliedKindOf(location, String(value), context),
          isMasked,
        });
      if (this.#kinds.size < MAX_COUNTERS) this.#kinds.add(context.carrier.kindsAt(location)[0] ?? "");
      if (isStray && path === "$.body.id") this.#values.set(`\n${value}`, key);
    }
  }
}

/** Only where a mask that states it means the same as one that does not. */
function impliedKindOf(
  location: Location,
  id: string,
  { carrier, route }: ExchangeContext,
): string | undefined {
  const [kind, other] = carrier.kindsAt(location);
  if (kind === undefined || other !== undefined || carrier.isReferenceAt(location, kind)) return undefined;
  const isShortNumber = /^\d+$/.test(id) && !isDistinctive(id);
  return isShortNumber && isBareId(fieldAt(location))
    ? nameOfKind(kind, `${route} ${pathText(location)}`)
    : undefined;
}

function valuesIn(leaves: Leaf[]): string[] {
  return leaves
    .flatMap(([, value]) =>
      typeof value === "string" && /[\s/<]/.test(value) ? [value, ...tokensOf(value)] : String(value),
    )
    .filter((value) => value.length >= MIN_LENGTH && value.length <= MAX_LENGTH && !value.startsWith("\n"));
}
