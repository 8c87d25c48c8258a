// Checks a JSON file, or an argument of the library, against a zod schema, and words each issue with its fix.

import { z } from "zod";
import { LackmusError, mistake, type Problem } from "./errors.js";
import { type JsonFile, type JsonPath, locate } from "./json.js";
import { MAX_TIMEOUT_MS } from "./limits.js";
import { didYouMean, quote, quoteAll, shorten } from "./text.js";

/** Compiling a parser costs more than a config and a graph repay. A recording's lines do repay it. */
const PARSES_BEFORE_COMPILING = 200;
let parses = 0;

/** The `version` field of a stored format. A file without one is version 1. */
export function formatVersion(current: number): z.ZodOptional<z.ZodLiteral<number>> {
  const error = `This Lackmus reads format version ${current}. Upgrade Lackmus, or write "version": ${current}.`;
  return z.literal(current, { error }).optional().describe("The version of this file format.");
}

/** An object that refuses unknown fields, and suggests the known field that a typo is close to. */
export function closedObject<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const fields = Object.keys(shape).filter((field) => field !== "$schema");
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `${didYouMean(issue.keys[0] ?? "", fields)}The fields here are: ${fields.join(", ")}.`
        : undefined,
  });
}

export function parseWith<T>(schema: z.ZodType<T>, json: JsonFile): T {
  const result = schema.safeParse(json.value, { jitless: ++parses <= PARSES_BEFORE_COMPILING });
  if (result.success) return result.data;
  // The fields of a newer format would only bury the one message that helps.
  const { issues } = result.error;
  const version = issues.filter(({ code, path }) => code === "invalid_value" && path.join() === "version");
  throw new LackmusError((version.length > 0 ? version : issues).flatMap((issue) => explain(issue, json)));
}

function explain(issue: z.core.$ZodIssue, json: JsonFile): Problem[] {
  const path = issue.path as JsonPath;
  const value = path.reduce<unknown>((parent, key) => (parent as Record<string, unknown>)?.[key], json.value);
  const subject = path.length === 0 ? "The file" : quote(z.core.toDotPath(issue.path));
  const found = value === undefined ? `${subject} is missing.` : `${subject} cannot be ${show(value)}.`;
  const problem = (message: string, fix: string, at = path): Problem[] => [
    { ...locate(json, at), message, fix },
  ];

  if (issue.code === "unrecognized_keys") {
    const message = `Unknown ${issue.keys.length > 1 ? "fields" : "field"} ${quoteAll(issue.keys)}.`;
    return problem(message, issue.message, [...path, issue.keys[0] ?? ""]);
  }
  if (issue.code === "invalid_type") {
    return problem(found, `Give ${TYPE_NAMES[issue.expected] ?? issue.expected} here.`);
  }
  if (issue.code === "invalid_union") {
    // Of a choice between a word and an object, only the side of the same type can say what is wrong.
    const nested = issue.errors.find((side) =>
      side.every(({ code, path }) => path.length > 0 || code === "unrecognized_keys"),
    );
    if (nested) return nested.flatMap((inner) => explain({ ...inner, path: [...path, ...inner.path] }, json));
  }
  return problem(found, issue.message);
}

/** The error for a field that takes one of a few words. */
export function oneOfWords(words: readonly string[], field?: string): (issue: { input?: unknown }) => string {
  return ({ input }) => {
    const given = field === undefined ? input : (input as Record<string, unknown> | undefined)?.[field];
    return `${typeof given === "string" ? didYouMean(given, words) : ""}Use one of: ${words.join(", ")}.`;
  };
}

const TYPE_NAMES: Record<string, string> = {
  string: "a string",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "an array",
  object: "an object",
  record: "an object",
};

function show(value: unknown): string {
  if (Array.isArray(value) && value.length > 0) return "an array";
  return shorten(JSON.stringify(value), 60);
}

// The description of an argument's schema completes the fix "Give …".
export const aFunction = z.function().describe("a function");
export const aName = z.string().regex(/\S/).describe("a non-empty string");
export const aCount = z.int().min(1).describe("a whole number of at least 1");
export const aTimeout = aCount.max(MAX_TIMEOUT_MS).describe(`a whole number from 1 to ${MAX_TIMEOUT_MS}`);

export function checkArgument(subject: string, value: unknown, schema: z.ZodType): void {
  if (!schema.safeParse(value, { jitless: true }).success) throw badArgument(subject, value, schema);
}

/** Twin files run without a type check, so a misspelt option would otherwise weaken a twin without a word. */
export function checkOptions(owner: string, options: unknown, schema: z.ZodObject): void {
  const issues = schema.safeParse(options, { jitless: true }).error?.issues;
  if (!issues) return;
  const names = Object.keys(schema.shape);
  const issue = issues.find(({ path }) => path.length === 0) ?? issues[0];
  const name = issue?.path[0] as string | undefined;
  if (name) throw badArgument(`${quote(name)} of ${owner}`, Object(options)[name], schema.shape[name]);
  if (issue?.code !== "unrecognized_keys")
    throw mistake(`${owner} needs an object of options.`, `Pass { ${names.join(", ")} }.`);
  const [unknown = ""] = issue.keys;
  const fix = `${didYouMean(unknown, names)}The options are: ${names.join(", ")}.`;
  throw mistake(`${owner} has no option ${quote(unknown)}.`, fix);
}

function badArgument(subject: string, value: unknown, schema: z.ZodType): LackmusError {
  const { description } = schema instanceof z.ZodOptional ? (schema.unwrap() as z.ZodType) : schema;
  return mistake(`${subject} is ${value === undefined ? "missing" : "not valid"}.`, `Give ${description}.`);
}
