// Matches the samples to the operations of an OpenAPI file, and makes up samples for those that the traffic never showed.

import type { Body, Exchange, Headers } from "../../../parity/recording/format.js";
import { OPENING } from "../../../parity/recording/placeholders.js";
import { EVENT_STREAM, FORM, isJsonType } from "../../../parity/wire.js";
import { isObject, type Json, type JsonObject, stringifyExact } from "../../../support/exact-json.js";
import { escapeRegExp, urlEncoded } from "../../../support/text.js";
import { type IsExcluded, type LeftOut, type Sample, sampleOf } from "../samples.js";
import type { ApiDocument, ApiOperation, Content } from "./document.js";
import { Examples, TURNS } from "./examples.js";

const PARAMETER = /\{(.*?)\}/g;
const PARTS: Record<string, string> = { query: "query", header: "headers", cookie: "cookies" };

export function withDocumented(
  recorded: Sample[],
  document: ApiDocument,
  leftOut: LeftOut,
  isExcluded: IsExcluded,
): { samples: Sample[]; unseen: string[] } {
  // A path in the target of a recording is no part of its requests.
  const [withBase, without] = [document.basePath, ""].map((base) => matchesOf(recorded, document, base)) as [
    Matches,
    Matches,
  ];
  const { base, matches } = without.matches.size > withBase.matches.size ? without : withBase;
  const segmentsOf = ({ path }: ApiOperation): string[] => (base + path).slice(1).split("/");
  const samples = recorded.map((sample) => {
    const match = matches.get(sample);
    return match ? { ...sample, documented: segmentsOf(match) } : sample;
  });
  const seen = new Set(matches.values());
  const unseen = document.operations.filter(
    (operation) => !seen.has(operation) && !isExcluded(exchangeFor(operation, base, document, 0).request),
  );
  const nameOf = ({ method, path }: ApiOperation): string => `${method} ${base}${path}`;
  for (const operation of unseen) {
    if (operation.answer.content?.type === EVENT_STREAM)
      leftOut.set(nameOf(operation), "it answers with an event stream");
    else
      for (let turn = 0; turn < TURNS; turn++) {
        const sample = sampleOf(exchangeFor(operation, base, document, turn));
        addCredentials(sample, operation, recorded);
        samples.push({ ...sample, documented: segmentsOf(operation), isInvented: true });
      }
  }
  return { samples, unseen: unseen.map(nameOf) };
}

interface Matches {
  base: string;
  matches: Map<Sample, ApiOperation>;
}

/** A path without a parameter goes before one with it. */
function matchesOf(samples: Sample[], { operations }: ApiDocument, base: string): Matches {
  const patterns = operations
    .map((operation) => {
      const texts = (base + operation.path).split(/\{.*?\}/);
      return {
        operation,
        parameters: texts.length - 1,
        pattern: new RegExp(`^${texts.map(escapeRegExp).join("[^/]+")}$`),
      };
    })
    .sort((a, b) => a.parameters - b.parameters);
  const matches = samples.flatMap((sample): [Sample, ApiOperation][] => {
    const path = `/${sample.segments.map((segment) => segment.replaceAll("/", "%2F")).join("/")}`;
    const found = patterns.find(
      ({ operation, pattern }) => operation.method === sample.method && pattern.test(path),
    );
    return found ? [[sample, found.operation]] : [];
  });
  return { base, matches: new Map(matches) };
}

function exchangeFor(operation: ApiOperation, base: string, document: ApiDocument, turn: number): Exchange {
  const { method, parameters, body, answer } = operation;
  const examples = new Examples(document, turn, "request");
  const pairsIn = (place: string): [string, string][] =>
    parameters
      .filter((each) => each.in === place && (each.isRequired || examples.hasOptional))
      .flatMap(({ name, schema, isJoined }) => {
        const value = examples.of(schema, name);
        return pairsOf(
          isObject(value) ? value : { [name]: isJoined && Array.isArray(value) ? value.join() : value },
        );
      });
  const inPath = new Map(pairsIn("path"));
  const path = (base + operation.path).replace(PARAMETER, (_, name) => urlEncoded(inPath.get(name) ?? "1"));
  const headers: Headers = Object.fromEntries(
    pairsIn("header").map(([name, value]) => [name.toLowerCase(), value]),
  );
  headers.cookie = pairsIn("cookie").map((pair) => pair.join("="));
  const content = body && contentFor(body, examples.of(body.schema));
  const json = answer.content && new Examples(document, 0, "answer").of(answer.content.schema);
  return {
    request: {
      method,
      url: `${path}?${new URLSearchParams(pairsIn("query"))}`,
      headers: { ...headers, ...(content && { "content-type": content.type }) },
      body: content?.body,
    },
    response: { status: answer.status, headers: {}, body: json === undefined ? undefined : { json } },
  };
}

function pairsOf(fields: JsonObject): [string, string][] {
  return Object.entries(fields).flatMap(([name, value]) =>
    [value]
      .flat()
      .map((each): [string, string] => [name, typeof each === "string" ? each : stringifyExact(each)]),
  );
}

function contentFor({ type }: Content, value: Json): { type: string; body: Body } {
  if (type.includes("*")) return { type: "application/json", body: { json: value } };
  if (isJsonType(type.split(";")[0])) return { type, body: { json: value } };
  const pairs = isObject(value) ? pairsOf(value) : [];
  if (type === FORM) return { type, body: { text: String(new URLSearchParams(pairs)) } };
  if (!type.startsWith("multipart/"))
    return { type, body: { text: typeof value === "string" ? value : stringifyExact(value) } };
  const parts = pairs.map(
    ([name, text]) =>
      `--PART-END\r\nContent-Disposition: form-data; name="${urlEncoded(name)}"\r\n\r\n${text}\r\n`,
  );
  return {
    type: "multipart/form-data; boundary=PART-END",
    body: { text: `${parts.join("")}--PART-END--\r\n` },
  };
}

/** Those that the traffic had in the places that the operation names. */
function addCredentials(
  { parts }: Sample,
  { credentials, parameters }: ApiOperation,
  recorded: Sample[],
): void {
  for (const place of [...(credentials ?? [{ name: "authorization", in: "header" }]), ...parameters]) {
    const [part, name] = [
      PARTS[place.in] ?? "",
      place.in === "header" ? place.name.toLowerCase() : place.name,
    ];
    const sent = recorded
      .flatMap((sample) => (sample.status < 400 ? String(Object(sample.parts[part])[name]) : []))
      .find((text) => text.includes(OPENING));
    if (sent !== undefined) parts[part] = { ...Object(parts[part]), [name]: sent };
  }
}
