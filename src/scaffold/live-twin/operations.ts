// Groups the requests into operations, and works out what each takes, sends, makes and retires.

import { errorCodeIn } from "../../parity/operations/operation.js";
import { isObject } from "../../support/exact-json.js";
import { groupBy, unique } from "../../support/lists.js";
import { oneLine } from "../../support/text.js";
import { uniqueNames } from "../skeletons/names.js";
import { type Code, literal, oneLineOf, templateLiteral } from "./code.js";
import type { Domain } from "./domains.js";
import { type Argument, type Findings, Scope } from "./merge.js";
import { type Request, skeletonOf, type Template } from "./templates.js";

const MAX_VARIANTS = 30;
/** These say how a request is written, and for which host. */
const ESSENTIAL = /^no headers\.(accept|content-type|host)$/;
const IN_CALL = /^\w+ (headers|cookies|\w+(\.\d+)?\.(variables|params))\./;

export interface DerivedOperation extends Findings {
  name: string;
  /** A pattern for all its requests, as a rule has it. */
  route: string;
  isInvented: boolean;
  arguments: Argument[];
  method: string;
  path: string;
  parts: Code[];
  /** With the code that reads each from `answer`. */
  makes: Map<Domain, string>;
  retires: Argument | undefined;
  takesOnlyKnownIds?: boolean;
}

export function operationsOf(requests: Request[]): DerivedOperation[] {
  const uniqueName = uniqueNames();
  return [...groupBy(requests, routeOf)].flatMap(([route, all]) => {
    const taken = all.filter(wasTaken);
    const makes = new Map(all.flatMap((request) => [...request.makes]).reverse());
    const forms = byForm(taken.length > 0 ? taken : all);
    return forms.map((form) => {
      const operation = operationOf(form);
      const isOwn = (key: string): boolean =>
        forms.every((other) => other === form || !keysOf(other).includes(key));
      const mark = forms.length > 1 ? keysOf(form).find(isOwn) : undefined;
      return {
        ...operation,
        name: uniqueName(oneLine(operation.name + (mark ? ` (${mark})` : ""))),
        route: patternOf(route),
        makes,
      };
    });
  });
}

function routeOf({ sample: { method, operation }, path }: Request): string {
  return JSON.stringify([method, path.map(skeletonOf), operation?.name]);
}

function patternOf(route: string): string {
  const [method, segments, operation]: [string, string[], string | null] = JSON.parse(route);
  const path = segments.map((segment) =>
    segment.includes("{}") ? ":id" : segment.replace(/^[:{*]|[\s?%/]/g, percentEncoded),
  );
  return `${method} /${path.join("/")}${operation ? ` ${operation}` : ""}`;
}

function percentEncoded(character: string): string {
  return character === "*" ? "%2A" : encodeURIComponent(character);
}

/** A refused request may be malformed, and would blur the shape of the others. */
function wasTaken({ sample: { status, operation, answer } }: Request): boolean {
  return status < 400 && !(operation && errorCodeIn(answer.body) !== undefined);
}

function keysOf(requests: Request[]): string[] {
  return unique(
    requests.flatMap(({ sample: { parts } }) =>
      [parts.form ?? parts.body].filter(isObject).flatMap(Object.keys),
    ),
  );
}

/** One route may take bodies that have little in common, and one GraphQL name several documents. */
function byForm(requests: Request[]): Request[][] {
  const forms: Request[][] = [];
  for (const alike of groupBy(requests, kindOfBody).values()) {
    const own: Request[][] = [];
    for (const request of alike) {
      const keys = keysOf([request]);
      const form = own.find((others) => {
        const known = keysOf(others);
        const shared = keys.filter((key) => known.includes(key)).length;
        return (
          shared === Math.min(keys.length, known.length) || 2 * shared >= unique([...keys, ...known]).length
        );
      });
      if (form) form.push(request);
      else own.push([request]);
    }
    forms.push(...own);
  }
  return forms;
}

function kindOfBody({ sample: { parts, encoding, operation } }: Request): string {
  const calls = operation?.invocations.map(({ name, message, document }) => {
    const text = String(message.query);
    const ends = [0, ...(document?.literals ?? []).map(({ end }) => end)];
    return [name, ...ends.map((from, at) => text.slice(from, document?.literals[at]?.start))];
  });
  return JSON.stringify([parts.form !== undefined, typeof parts.body === "string", encoding, calls]);
}

function operationOf(requests: Request[]): Omit<DerivedOperation, "route" | "makes"> {
  const [{ sample, path }] = requests as [Request];
  const { method, operation, encoding, isInvented = false } = sample;
  const findings: Findings = {
    variants: [],
    domains: new Set(),
    secrets: new Set(),
  };
  const scope = new Scope(findings);
  const segments = path.map((_, at) =>
    scope.text(
      requests.map((each) => each.path[at]),
      { name: "", path: undefined },
    ),
  );
  const last = segments.at(-1)?.findLast((part) => typeof part !== "string");
  const fields = requests.map(({ parts }) => (parts as Extract<Template, { fields: unknown }>).fields);
  const parts = scope.fields(fields, { name: "", path: "" });
  const shown = segments.map((pieces) =>
    pieces.map((part) => (typeof part === "string" ? part : `{${part.expression}}`)).join(""),
  );
  const pieces = segments.flatMap((pieces) => [
    "/",
    ...pieces.map((part) => (typeof part === "string" ? inPath(part) : part)),
  ]);
  const variants = unique(findings.variants).filter(
    (variant) => !ESSENTIAL.test(variant) && (!operation || IN_CALL.test(variant)),
  );
  return {
    ...findings,
    name: operation?.name ?? `${method} /${shown.join("/")}`,
    isInvented,
    variants: variants.sort((a, b) => a.split(".").length - b.split(".").length).slice(0, MAX_VARIANTS),
    arguments: scope.arguments,
    method,
    path: pieces.every((part) => typeof part === "string")
      ? oneLineOf(literal(pieces.join("")))
      : `encoded${templateLiteral(pieces)}`,
    parts: encoding ? parts.map((part) => encodedBody(part, encoding)) : parts,
    retires: method === "DELETE" ? scope.arguments.find(({ name }) => name === last?.expression) : undefined,
  };
}

function inPath(text: string): string {
  return text.replace(/[%/?#]/g, encodeURIComponent);
}

function encodedBody(part: Code, encoding: "json" | "latin1"): Code {
  const [, value] = /^body(?:: (.*))?$/s.exec(oneLineOf(part)) ?? [];
  if (!/^body\b/.test(oneLineOf(part))) return part;
  return encoding === "json"
    ? `body: JSON.stringify(${value ?? "body"})`
    : `body: Buffer.from(${value ?? "body"} ?? "", "latin1")`;
}
