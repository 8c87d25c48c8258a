// Routes: the pattern that a rule names, and the name under which a request's differences are grouped.

import type { Operation } from "../operations/operation.js";
import { OPENING } from "../recording/placeholders.js";

/** A request's method and URL, taken apart. */
export interface Call {
  method: string;
  segments: string[];
  query: string;
  operation?: Operation;
}

export interface RoutePattern {
  text: string;
  method: string | undefined;
  segments: string[];
  /** An empty value stands for any. */
  parameters: [name: string, value: string][];
  /** The name of a GraphQL operation or a JSON-RPC method. */
  operation: string | undefined;
}

const ROUTE = /^(?:([A-Za-z-]+|\*) +)?(\/[^\s?]*)(?:\?(\S+))?(?: +(\S+))?$/;
const LOOKS_CHOSEN = /^\d+$|^(?=.*\d).{6,}$|[-_.]\d+$|^[a-f-]{16,}$/i;

export function callOf(method: string, url: string, operation?: Operation): Call {
  const mark = url.indexOf("?");
  const segments = url.slice(1, mark < 0 ? undefined : mark).split("/");
  return { method, segments, query: mark < 0 ? "" : url.slice(mark + 1), operation };
}

/** Nothing if the text is no route. */
export function parseRoute(text: string): RoutePattern | undefined {
  const [, method, path, query = "", operation] = ROUTE.exec(text.trim()) ?? [];
  if (path === undefined) return undefined;
  return {
    text,
    method: method === "*" ? undefined : method?.toUpperCase(),
    segments: path.slice(1).split("/").map(decoded),
    parameters: [...new URLSearchParams(query)],
    operation,
  };
}

export function decoded(text: string): string {
  try {
    return text.includes("%") ? decodeURIComponent(text) : text;
  } catch {
    return text;
  }
}

function isParameter(segment: string): boolean {
  return segment.startsWith(":") || (segment.startsWith("{") && segment.endsWith("}"));
}

export function matchesRoute({ method, segments, parameters, operation }: RoutePattern, call: Call): boolean {
  if (method !== undefined && method !== call.method) return false;
  if (operation !== undefined && operation !== call.operation?.name) return false;
  const last = segments.at(-1) ?? "";
  const takesRest = last === "*" || last.startsWith("*.");
  if (takesRest && !call.segments.at(-1)?.endsWith(last.slice(1))) return false;
  if (takesRest ? call.segments.length < segments.length : call.segments.length !== segments.length)
    return false;
  const fits = segments.every((segment, index) => {
    const given = call.segments[index] as string;
    return (
      segment === "*" ||
      (takesRest && index === segments.length - 1) ||
      (isParameter(segment) ? given !== "" : segment === decoded(given))
    );
  });
  if (!fits || parameters.length === 0) return fits;
  const query = new URLSearchParams(call.query);
  return parameters.every(([name, value]) => (value ? query.getAll(name).includes(value) : query.has(name)));
}

export function looksChosen(segment: string): boolean {
  return LOOKS_CHOSEN.test(segment) || segment.includes(OPENING);
}

/** The path's segments, with ":id" for those that look chosen, or that one of the matching `patterns` leaves open. */
export function templateOf({ segments }: Call, patterns: RoutePattern[]): string[] {
  return segments.map((segment, index) =>
    looksChosen(segment) || patterns.some((pattern) => isParameter(pattern.segments[index] ?? ""))
      ? ":id"
      : segment,
  );
}

/** It is a pattern that matches the call. The parameters' names are a part of it, since they often pick the code that runs. */
export function routeName({ method, query, operation }: Call, template: string[]): string {
  const path = `${method} /${template.join("/")}`;
  if (operation) return `${path} ${operation.name}`;
  if (query === "") return path;
  const names = new Set(query.split("&").map((parameter) => parameter.split("=", 1)[0]));
  names.delete("");
  return names.size === 0 ? path : `${path}?${[...names].sort().join("&")}`;
}
