// Answers the new system's calls and webhooks from the recording. It connects to nothing.

import { unlessMistake } from "../../support/errors.js";
import type { Json } from "../../support/exact-json.js";
import { liveBody, recordedBody } from "../comparison/bodies.js";
import type { Comparer } from "../comparison/comparer.js";
import { addressOf, routeOfCall } from "../comparison/effects.js";
import { canBeId } from "../comparison/ids/recorded-ids.js";
import { type Asked, BAD_GATEWAY, type Reply } from "../events/calls.js";
import { secretsIn, variablesIn } from "../recording/credentials.js";
import type { RecordedCall, RecordedEvent } from "../recording/format.js";
import { OPENING } from "../recording/placeholders.js";
import { leavesUnder, valueAt } from "../rules/paths.js";
import { callOf, decoded, looksChosen } from "../rules/routes.js";
import { requestFor } from "./request.js";

const MAX_EARLIER = 100;
const NOT_RECORDED: Reply = {
  status: BAD_GATEWAY,
  headers: ["content-type", "application/json"],
  body: Buffer.from('{"error":"Lackmus has no recorded answer to this call"}'),
};

/** What a call has in place of a recorded value: an id that the system has just made, say. */
interface Substitute {
  recorded: string;
  actual: string | undefined;
  kinds: string[];
  isInUrl: boolean;
}

interface Match {
  call: RecordedCall;
  substitutes: Substitute[];
}

export class StandIn {
  #comparer: Comparer | undefined;
  #awaited: RecordedCall[] = [];
  /** The calls of this turn so far. */
  #matches: Match[] = [];
  /** The latest first. A call too many is a difference, and with one of their answers it stays the only one. */
  #earlier: RecordedCall[] = [];

  /** For a run in which the system has yet to make these calls, or has made them as it started. */
  begin(comparer: Comparer, startup: RecordedCall[]): void {
    [this.#comparer, this.#earlier, this.#awaited, this.#matches] = [comparer, [...startup], [], []];
    for (const call of startup) this.#supplySecrets(comparer, call, [call]);
  }

  /** Before the request is sent. */
  expect(events: RecordedEvent[]): void {
    const past = [...this.#matches.map(({ call }) => call).reverse(), ...this.#awaited];
    if (past.length > 0) this.#earlier = [...new Set([...past, ...this.#earlier])].slice(0, MAX_EARLIER);
    [this.#awaited, this.#matches] = [events.filter((event) => "method" in event), []];
  }

  replyTo(asked: Asked): Reply {
    const comparer = this.#comparer;
    // A body that is past a limit is reported when it is compared.
    const reply = comparer && unlessMistake(() => this.#recordedReplyTo(asked, comparer));
    return reply ?? (asked.dependency === undefined ? { status: 200 } : NOT_RECORDED);
  }

  #recordedReplyTo(asked: Asked, comparer: Comparer): Reply | undefined {
    const content = contentOf(asked, liveBody(asked));
    const matchesAmong = (calls: RecordedCall[]): Match[] =>
      calls.flatMap((call) => matchOf(call, asked, content, comparer) ?? []);
    const [awaited] = matchesAmong(this.#awaited).sort((a, b) => a.substitutes.length - b.substitutes.length);
    if (awaited) this.#awaited.splice(this.#awaited.indexOf(awaited.call), 1);
    const mayRepeat =
      awaited || asked.dependency === undefined
        ? []
        : [...this.#matches.map(({ call }) => call).reverse(), ...this.#earlier];
    const match =
      awaited ?? matchesAmong(mayRepeat).find(({ substitutes }) => !substitutes.some(isOtherAddress));
    if (!match) return undefined;
    if (awaited) this.#matches.push(awaited);
    const { call } = match;
    const reply = {
      status: call.status,
      route: routeOfCall(call),
      length: call.length,
      isWithheld: call.abandoned,
    };
    return { ...reply, ...this.#answerOf(call, [...this.#matches, match], comparer) };
  }

  /** The substitutes hold for this answer alone. Whether they may differ is decided when the calls are compared. */
  #answerOf(call: RecordedCall, matches: Match[], comparer: Comparer): Pick<Reply, "headers" | "body"> {
    const { method, url, answer } = call;
    if (!answer) return {};
    const { ids, secrets } = comparer;
    this.#supplySecrets(
      comparer,
      call,
      matches.map((each) => each.call),
    );
    const isPacked = answer.body !== undefined && "encoded" in answer.body;
    const { "content-encoding": _, ...plain } = answer.headers;
    let given: Pick<Reply, "headers" | "body"> = {};
    ids.table.trial(() => {
      for (const { recorded, actual, kinds } of matches.flatMap(({ substitutes }) => substitutes)) {
        if (!actual || !recorded) continue;
        if (recorded.includes(OPENING)) secrets.mismatch(recorded, actual, (text) => text);
        else ids.propose({ recorded, actual, kinds }, true);
      }
      const message = { method, url, headers: isPacked ? answer.headers : plain, body: answer.body };
      const { headers, body } = requestFor(message, comparer.contextOf({ request: { method, url } }));
      given = { headers, body };
      return false;
    });
    return given;
  }

  /** Those of the answer that the system has not sent itself. */
  #supplySecrets({ secrets }: Comparer, { answer }: RecordedCall, calls: RecordedCall[]): void {
    const given = answer ? secretsIn(answer) : [];
    const sent =
      given.length > 0
        ? calls.flatMap((call) => variablesIn({ ...call, answer: undefined } as RecordedCall))
        : [];
    for (const secret of given) if (!sent.includes(secret.variable)) secrets.supply(secret);
  }
}

function isOtherAddress({ isInUrl, recorded }: Substitute): boolean {
  return isInUrl && !recorded.includes(OPENING);
}

function contentOf(call: Asked | RecordedCall, body: Json | undefined): Json {
  const { host: _, ...headers } = call.headers;
  return { query: addressOf(call).query ?? null, headers, body: body ?? null };
}

/** Nothing unless the two paths differ only where one has an id. */
function matchOf(call: RecordedCall, asked: Asked, content: Json, comparer: Comparer): Match | undefined {
  if (call.dependency !== asked.dependency || call.method !== asked.method) return undefined;
  const [old, now] = [call, asked].map(({ url }) => callOf("", url).segments.map(decoded)) as [
    string[],
    string[],
  ];
  if (old.length !== now.length) return undefined;
  const { carrier, ids } = comparer.contextOf({ request: call });
  const substitutes: Substitute[] = [];
  for (const [at, recorded] of old.entries()) {
    const [actual = "", kinds] = [now[at], carrier.kindsOfSegmentAfter(old[at - 1] ?? "")];
    if ((ids.idFor(recorded, () => kinds) ?? recorded) === actual) continue;
    if (!looksChosen(recorded) && !looksChosen(actual)) return undefined;
    substitutes.push({ recorded, actual, kinds, isInUrl: true });
  }
  for (const [location, leaf] of leavesUnder(contentOf(call, recordedBody(call.body, call.headers)))) {
    const [recorded, found] = [String(leaf), valueAt(content, location)];
    if (found !== undefined && carrier.value(recorded, location) === String(found)) continue;
    const actual = [leaf, found].every(canBeId) ? String(found) : undefined;
    substitutes.push({
      recorded,
      actual,
      kinds: carrier.kindsAt(location),
      isInUrl: location[0] === "query",
    });
  }
  return { call, substitutes };
}
