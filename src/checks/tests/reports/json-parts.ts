// What the readers of JSON formats share.

import { z } from "zod";
import { UnreadableReport } from "./report.js";

/** By path, with * for each item of a list: what takes the value there. */
export type JsonHandlers = Record<string, (value: unknown) => void>;

/** `what` names the value in a message, as in "a test in its CTRF". */
export function shaped<Shape>(schema: z.ZodType<Shape>, value: unknown, what: string): Shape {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const field = z.core.toDotPath(parsed.error.issues[0]?.path ?? []);
  throw new UnreadableReport(
    `is not valid (${what} ${field ? `has no proper "${field}"` : "is of the wrong type"})`,
  );
}

/** For a field that only adds to a case, and that reporters write in many ways. */
export function lenient<Shape>(schema: z.ZodType<Shape>): z.ZodType<Shape | undefined> {
  return schema.optional().catch(undefined);
}
