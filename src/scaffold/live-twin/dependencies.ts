// The fakes of a derived twin: one for each dependency, which answers as the recordings show, so that no real host is reached.

import { isCallOfDependency } from "../../parity/recording/events.js";
import type { RecordedCall } from "../../parity/recording/format.js";
import { fillPlaceholders } from "../../parity/recording/placeholders.js";
import type { Recording } from "../../parity/recording/reader.js";
import { callOf, routeName, templateOf } from "../../parity/rules/routes.js";
import { headerOf } from "../../parity/wire.js";
import { type Json, parseExact, stringifyExact } from "../../support/exact-json.js";
import { type Code, field, literal, object } from "./code.js";

const MAX = { perRoute: 3, calls: 100 };

/** The fields of the option `dependencies`. */
export function dependenciesOf(recordings: Recording[]): Code[] {
  const headings = recordings.map(({ heading }) => heading);
  const urls = new Map(headings.flatMap(({ dependencies = {} }) => Object.entries(dependencies)));
  return [
    ...[...urls].map(([name, url]) => field(name, ["answering(", answersOf(name, url, recordings), ")"])),
    ...(headings.some(({ webhooks }) => webhooks) ? ["WEBHOOK_URL: receiver()"] : []),
    ...(headings.some(({ subjects }) => subjects) ? ["NATS_URL: nats()"] : []),
  ];
}

function answersOf(name: string, url: string, recordings: Recording[]): Code {
  // The fake's URL has no path.
  const base = new URL(url).pathname.replace(/\/$/, "");
  const [answers, counts] = [new Map<string, Code>(), new Map<string, number>()];
  for (const recorded of callsIn(recordings)) {
    if (recorded.dependency !== name || recorded.abandoned || answers.size === MAX.calls) continue;
    const call = callOf(recorded.method, recorded.url);
    const route = routeName(call, templateOf(call, []));
    const path = recorded.url.startsWith(base) ? recorded.url.slice(base.length) : recorded.url;
    const [key, count] = [withoutSecrets(`${recorded.method} ${path}`), counts.get(route) ?? 0];
    if (answers.has(key) || count === MAX.perRoute) continue;
    counts.set(route, count + 1);
    answers.set(key, answerCode(recorded));
  }
  return object([...answers].map(([key, answer]) => field(key, answer)));
}

function* callsIn(recordings: Recording[]): Generator<RecordedCall> {
  for (const recording of recordings) {
    yield* recording.startup;
    for (const { events = [] } of recording.turns()) yield* events.filter(isCallOfDependency);
  }
}

function answerCode({ status, answer: { headers, body } = { headers: {} } }: RecordedCall): Code {
  const [json, type] = [body && "json" in body ? body.json : undefined, headerOf(headers, "content-type")];
  // A fake sends a string as it is.
  const content = typeof json === "string" ? stringifyExact(json) : body && "text" in body ? body.text : json;
  const shown = (value: Json): Code => literal(parseExact(withoutSecrets(stringifyExact(value))));
  const bytes = body && "base64" in body && `body: Buffer.from(${JSON.stringify(body.base64)}, "base64")`;
  const hasType = type !== undefined && (typeof content === "string" || bytes);
  return object([
    `status: ${status}`,
    ...(hasType ? [field("headers", literal({ "content-type": type }))] : []),
    ...(content === undefined ? [] : [field("body", shown(content))]),
    ...(bytes ? [bytes] : []),
  ]);
}

function withoutSecrets(text: string): string {
  return fillPlaceholders(text, () => "made-up-secret");
}
