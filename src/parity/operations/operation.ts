// GraphQL and JSON-RPC send all calls to one route. What a request does there is its operation.

import { fieldOf, isObject, type Json, type JsonObject, sameJson } from "../../support/exact-json.js";
import { unique } from "../../support/lists.js";
import { urlEncoded } from "../../support/text.js";
import type { RecordedRequest } from "../recording/format.js";
import { childOf, fieldAt, type Leaf, leavesUnder } from "../rules/paths.js";
import { mediaTypeOf } from "../wire.js";
import { type GraphqlDocument, readGraphql } from "./graphql.js";

/** A live twin's request may lack what a recorded one has. */
export type SentRequest = Pick<RecordedRequest, "method" | "url"> & Partial<RecordedRequest>;

/** One call. A batch has several. */
export interface Invocation {
  protocol: "graphql" | "json-rpc";
  name: string;
  /** The first root field, or the method. */
  subject: string;
  /** As in a JSON body: `{ query, variables }`, or `{ method, params, id }`. */
  message: JsonObject;
  /** A persisted query has none. */
  document?: GraphqlDocument;
}

export interface Operation {
  /** As a route has it, such as `CreatePost`, `orders.get`, or `[a,b]` for a batch. */
  name: string;
  /** It is known to change nothing, whatever its method. */
  isRead: boolean;
  isBatch: boolean;
  /** Where it stands: in a body of JSON, in a body that is the document alone, or in the URL's query. */
  place: "json" | "text" | "url";
  invocations: Invocation[];
}

/** Nothing for a request that is neither GraphQL nor JSON-RPC. */
export function operationOf({ url, headers = {}, body }: SentRequest): Operation | undefined {
  if (!body) return operationIn(inUrl(url), "url");
  if ("json" in body) return operationIn(body.json, "json");
  if (!("text" in body)) return undefined;
  if (mediaTypeOf(headers) === "application/graphql") return operationIn({ query: body.text }, "text");
  return /"(query|operationName|method)"/.test(body.text)
    ? operationIn(jsonIn(body.text), "json")
    : undefined;
}

function operationIn(json: Json | undefined, place: Operation["place"]): Operation | undefined {
  const invocations: Invocation[] = [];
  for (const message of Array.isArray(json) ? json : [json]) {
    const invocation = isObject(message) ? (graphqlIn(message) ?? jsonRpcIn(message)) : undefined;
    if (!invocation) return undefined;
    invocations.push(invocation);
  }
  if (invocations.length === 0) return undefined;
  const names = unique(invocations.map(({ name }) => name.replace(/[\s%]/g, urlEncoded))).sort();
  const isBatch = Array.isArray(json);
  const isRead = invocations.every(({ document }) => document?.isMutation === false);
  return { name: isBatch ? `[${names.join()}]` : names.join(), isRead, isBatch, place, invocations };
}

function graphqlIn(message: JsonObject): Invocation | undefined {
  const { query, operationName, extensions, documentId } = message;
  const name = typeof operationName === "string" && operationName !== "" ? operationName : undefined;
  if (typeof query !== "string") {
    const isPersisted = (childOf(extensions, "persistedQuery") ?? documentId) !== undefined;
    return name && isPersisted ? { protocol: "graphql", name, subject: name, message } : undefined;
  }
  const document = readGraphql(query, name);
  if (!document?.name) return undefined;
  return {
    protocol: "graphql",
    name: document.name,
    subject: document.rootFields[0] ?? "",
    message,
    document,
  };
}

/** Version 1.0 has no field that names it, and always has the other three. */
function jsonRpcIn(message: JsonObject): Invocation | undefined {
  const { jsonrpc, method, params, id } = message;
  const isCall = jsonrpc !== undefined || (Array.isArray(params) && id !== undefined);
  if (!isCall || typeof method !== "string" || method === "") return undefined;
  return { protocol: "json-rpc", name: method, subject: method, message };
}

function inUrl(url: string): JsonObject | undefined {
  if (!/[?&](query|operationName)=/.test(url)) return undefined;
  const parameters = [...new URLSearchParams(url.slice(url.indexOf("?")))];
  const parts = parameters.map(([name, value]) => [
    name,
    name === "variables" || name === "extensions" ? (jsonIn(value) ?? null) : value,
  ]);
  return Object.fromEntries(parts);
}

function jsonIn(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Located as in a body of JSON, with a document's own literals beneath its `query`. */
export function argumentsOf({ invocations, isBatch }: Operation): Leaf[] {
  return invocations.flatMap(({ message, document }, at) => {
    const start = isBatch ? ["body", at] : ["body"];
    return [
      ...["variables", "params", "id"].flatMap((part) =>
        leavesUnder(fieldOf(message, part), [...start, part]),
      ),
      ...(document?.literals ?? []).map(({ names, value }): Leaf => [[...start, "query", ...names], value]),
    ];
  });
}

/** Each text that a GraphQL call sends, under the name of its argument, as `password: $p` gives one to `$p`. */
export function namedTextsOf({ invocations }: Operation): JsonObject[] {
  return invocations.flatMap(({ message, document }): JsonObject[] => {
    const inVariables = [...(document?.variables ?? [])].map(([name, names]) => ({
      names,
      value: childOf(message.variables, name),
    }));
    return [...inVariables, ...(document?.literals.filter(({ isNumber }) => !isNumber) ?? [])].flatMap(
      ({ names, value }) => (typeof value === "string" ? [{ [fieldAt(names)]: value }] : []),
    );
  });
}

/** JSON-RPC lets a batch be answered in any order, so the new answers are put into that of the old ones. */
export function inOrderOf(recorded: Json | undefined, actual: Json[], { invocations }: Operation): Json[] {
  if (invocations[0]?.protocol !== "json-rpc" || !Array.isArray(recorded)) return actual;
  const placeOf = (answer: Json): number => {
    const at = recorded.findIndex((old) => sameJson(childOf(old, "id"), childOf(answer, "id")));
    return at < 0 ? recorded.length : at;
  };
  const places = new Map(actual.map((answer) => [answer, placeOf(answer)]));
  const ids = recorded.map((old) => String(childOf(old, "id")));
  // Answers with one id, as errors have, cannot be told apart.
  if (unique(ids).length < ids.length) return actual;
  return actual.toSorted((a, b) => Number(places.get(a)) - Number(places.get(b)));
}

/** Both protocols answer a refusal with status 200. This is the code of the first error, or "" if it has none. */
export function errorCodeIn(body: Json | undefined): string | undefined {
  for (const answer of Array.isArray(body) ? body : [body]) {
    const error = childOf(childOf(answer, "errors"), 0) ?? childOf(answer, "error") ?? null;
    if (error !== null) return String(childOf(childOf(error, "extensions") ?? error, "code") ?? "");
  }
  return undefined;
}
