// Reads a rules file, and refuses a rule that could not mean what it says.

import { LackmusError, messageOf, type Place, type Problem } from "../../support/errors.js";
import { isObject, type Json, parseExact, sameJson } from "../../support/exact-json.js";
import { type JsonFile, locate } from "../../support/json.js";
import { parseWith } from "../../support/schema.js";
import { readSettings } from "../../support/settings.js";
import { didYouMean, quote } from "../../support/text.js";
import { type Addition, additionAt } from "./additions.js";
import { isAbsent, newValueOf, TYPES, typeIn } from "./delta-values.js";
import { compilePath, type RulePath } from "./paths.js";
import { parseRoute, type RoutePattern } from "./routes.js";
import { type DeltaData, type MaskData, rulesSchema, type Tables } from "./schema.js";

export interface Rule<Data = MaskData | DeltaData> {
  data: Data;
  path: RulePath;
  route: RoutePattern | undefined;
  place(): Place;
}

export interface Mask extends Rule<MaskData> {
  pattern: RegExp | undefined;
}

export interface Delta extends Rule<DeltaData> {
  was: Json;
  now: Json;
  routes: RoutePattern[] | undefined;
  pattern: RegExp | undefined;
  /** The value stays, and gets this type. */
  convertsTo: string | undefined;
  /** Of one that says "always". */
  addition: Addition | undefined;
}

export interface Rules {
  masks: Mask[];
  deltas: Delta[];
  /** Compared even if they are left out by default. */
  headers: ReadonlySet<string>;
  tables?: Tables;
}

export const NO_RULES: Rules = { masks: [], deltas: [], headers: new Set() };

const PARTS = ["status", "headers", "body", "stream", "events", "calls", "startup", "rows", "inClear"];
const OWN_FIELDS = [
  ["id", "an id", ["kind", "fields", "except"]],
  ["timestamp", "a timestamp", ["moment"]],
  ["signature", "a signature", ["scheme", "key"]],
] as const;

type Complain = (field: string, message: string, fix: string) => undefined;

export function readRules(path: string, file: string): Rules {
  return rulesIn(readSettings(path, file));
}

export function rulesIn(json: JsonFile): Rules {
  const data = parseWith(rulesSchema, { ...json, value: parseExact(json.text) });
  const problems: Problem[] = [];
  const compile = <Data extends MaskData | DeltaData, More>(
    list: string,
    rules: Data[],
    more: (data: Data, complain: Complain) => More,
  ): (Rule<Data> & More)[] =>
    rules.flatMap((rule, index) => {
      const complain: Complain = (field, message, fix) =>
        void problems.push({ ...locate(json, [list, index, field]), message, fix });
      const [path, route] = [pathOf(rule.path, complain), routeOf(rule.route, complain)];
      const place = (): Place => locate(json, [list, index]);
      const rest = more(rule, complain);
      return path ? [{ data: rule, path, route, place, ...rest }] : [];
    });
  const masks = compile("masks", data.masks, maskParts);
  const deltas = compile("deltas", data.deltas, deltaParts);
  if (problems.length > 0) throw new LackmusError(problems);
  const named = [...masks.filter(({ data }) => data.as !== "ignored"), ...deltas].flatMap(({ path }) =>
    path.names.at(-2) === "headers" ? (path.names.at(-1) ?? []) : [],
  );
  return {
    masks,
    deltas,
    tables: data.tables,
    headers: new Set([...data.headers.map((name) => name.toLowerCase()), ...named]),
  };
}

function pathOf(text: string, complain: Complain): RulePath | undefined {
  let path: RulePath;
  try {
    path = compilePath(text);
  } catch (error) {
    const fix = "Write it as $.body.items[*].id, $..createdAt or $.headers['x-total'].";
    return complain("path", `${quote(text)} is no RFC 9535 JSONPath: ${messageOf(error)}`, fix);
  }
  const [part, header] = path.isAnchored ? path.names : [];
  if (part !== undefined && !PARTS.includes(part)) {
    const fix = `${didYouMean(part, PARTS)}A field of the body is $.body${text.slice(1)}.`;
    return complain("path", `${quote(text)} can match nothing: an answer has ${PARTS.join(", ")}.`, fix);
  }
  if (part === "headers" && header !== undefined && header !== header.toLowerCase())
    return complain("path", `${quote(text)} can match nothing.`, "Write the header's name in lower case.");
  return path;
}

function routeOf(text: string | undefined, complain: Complain, field = "route"): RoutePattern | undefined {
  if (text === undefined) return undefined;
  const fix = 'Give a method and a path, such as "GET /orders/:id".';
  return parseRoute(text) ?? complain(field, `${quote(text)} is no route.`, fix);
}

function maskParts(mask: MaskData, complain: Complain): Pick<Mask, "pattern"> {
  for (const [as, owner, fields] of OWN_FIELDS)
    for (const field of fields) {
      if (mask.as !== as && mask[field] !== undefined)
        complain(field, `Only ${owner} has ${quote(field)}.`, "Remove it.");
      if (mask.as === as && as === "signature" && mask[field] === undefined)
        complain(
          "as",
          `A signature needs ${quote(field)}.`,
          'Add its form and the variable of its key: "scheme": "github", "key": "WEBHOOK_SECRET".',
        );
    }
  if (mask.pattern === undefined) return { pattern: undefined };
  if (mask.as === "unordered") complain("pattern", "A text cannot be unordered.", 'Remove "pattern".');
  if (mask.as === "signature") complain("pattern", "A signature is a whole header.", 'Remove "pattern".');
  return { pattern: patternOf(mask.pattern, complain) };
}

function patternOf(text: string, complain: Complain, field = "pattern"): RegExp | undefined {
  try {
    return new RegExp(text, "dgm");
  } catch (error) {
    return complain(field, `${messageOf(error)}.`, "Give a JavaScript regular expression.");
  }
}

/** For a delta that stands in no file. Nothing if it could not stand in one. */
export function deltaOf(data: DeltaData, path: RulePath): Delta | undefined {
  let isSound = true;
  const complain: Complain = () => {
    isSound = false;
    return undefined;
  };
  const delta = {
    data,
    path,
    route: routeOf(data.route, complain),
    place: () => ({ file: "" }),
    ...deltaParts(data, complain),
  };
  return isSound ? delta : undefined;
}

function deltaParts(delta: DeltaData, complain: Complain): Omit<Delta, keyof Rule> {
  const [was, now] = [delta.was as Json, delta.now as Json];
  if (sameJson(was, now))
    complain(
      "now",
      '"was" and "now" are the same, so this is no difference.',
      "Correct one, or remove the delta.",
    );
  checkMarkers("was", was, complain);
  checkMarkers("now", now, complain);
  if (delta.routes && delta.route !== undefined)
    complain("routes", 'It has "route" too.', "Keep one of the two.");
  if (delta.pattern !== undefined && typeof now !== "string" && !isAbsent(now))
    complain("now", "This is to replace a part of a text.", 'Give a string, or remove "pattern".');
  if (delta.after !== undefined && !(delta.always && /\.css\(.*\)(\.text(\[.*\])?)?$/s.test(delta.path)))
    complain("after", '"after" is for a new element or text of a page, with "always".', "Remove it.");
  const isConversion = [typeIn(was), typeIn(now)].sort().join() === "number,string";
  return {
    was,
    now,
    routes: delta.routes?.flatMap((text) => routeOf(text, complain, "routes") ?? []),
    pattern: delta.pattern === undefined ? undefined : patternOf(delta.pattern, complain),
    convertsTo: isConversion ? typeIn(now) : undefined,
    addition: delta.always ? additionOf(delta, complain) : undefined,
  };
}

function checkMarkers(side: string, written: Json, complain: Complain): void {
  const type = isObject(written) && Object.keys(written).length === 1 ? written.$type : undefined;
  if (typeof type === "string" && !TYPES.includes(type))
    complain(side, `${quote(type)} is no type.`, `Use one of: ${TYPES.join(", ")}.`);
  for (const [, marker] of newValueOf(written).varying)
    if (isObject(marker) && typeof marker.$pattern === "string") patternOf(marker.$pattern, complain, side);
}

function additionOf({ path, was, sometimes, after }: DeltaData, complain: Complain): Addition | undefined {
  if (!isAbsent(was as Json) || sometimes)
    return complain("always", '"always" is for something new that may not be missing.', "Remove it.");
  try {
    const fix = "End the path in one name, index or element, as $.body.items[*].sku does.";
    const addition = additionAt(path);
    if (addition) return { ...addition, after };
    return complain("always", `${quote(path)} does not say what gets something new.`, fix);
  } catch {
    // The path has its own complaint.
    return undefined;
  }
}
