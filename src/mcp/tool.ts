// What a tool is, and how its arguments are checked.

import type { ToolAnnotations } from "@modelcontextprotocol/sdk/types.js";
import type { z } from "zod";
import { isLackmusError, LackmusError } from "../support/errors.js";
import { parseJson } from "../support/json.js";
import { closedObject, parseWith } from "../support/schema.js";

export interface ToolCall {
  /** Where to look for the project. It is opened anew at each call. */
  cwd: string;
  /** The commit that the server was told to judge against. */
  base?: string;
  signal: AbortSignal;
  onProgress(message: string): void;
}

/** Data, or Markdown. */
export type ToolAnswer = Record<string, unknown> | string;

export interface Tool {
  name: string;
  description: string;
  annotations: ToolAnnotations;
  input: z.ZodObject;
  run(args: unknown, call: ToolCall): ToolAnswer | Promise<ToolAnswer>;
}

export function tool<Shape extends z.ZodRawShape>(
  about: Pick<Tool, "name" | "description" | "annotations">,
  shape: Shape,
  run: (args: z.output<z.ZodObject<Shape>>, call: ToolCall) => ToolAnswer | Promise<ToolAnswer>,
): Tool {
  const input = closedObject(shape);
  return {
    ...about,
    input,
    run: (args, call) => run(parseGiven(input, args) as Parameters<typeof run>[0], call),
  };
}

/** Words each mistake as it would be for a file, but names no file. */
export function parseGiven<T>(schema: z.ZodType<T>, value: unknown): T {
  try {
    return parseWith(schema, parseJson({ text: JSON.stringify(value) }, ""));
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    throw new LackmusError(error.problems.map(({ message, fix }) => ({ message, fix })));
  }
}
