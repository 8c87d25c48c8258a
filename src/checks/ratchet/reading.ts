// What the reader of each format gives back, and the ways in which a report does not count.

import { z } from "zod";
import type { Metric } from "../../config/ratchet.js";
import type { RatchetResult } from "../../core/results/ratchet.js";
import { LackmusError, type Place } from "../../support/errors.js";
import { quote, shorten } from "../../support/text.js";

export interface Measurement extends Omit<RatchetResult, "value" | "floor" | "standing"> {
  /** Where the figure could improve, one place each. */
  gaps: string[];
}

/** `fault` completes "the report …" in the check's summary. */
export class UnusableReport extends LackmusError {
  readonly fault: string;

  constructor(fault: string, why: string, fix: string, place?: Partial<Place>) {
    super({ ...place, message: `The report ${fault}${why && `: ${why}`}.`, fix });
    this.fault = fault;
  }

  get isUnwritten(): boolean {
    return this.fault === "is stale" || this.fault === "is missing";
  }
}

export function stale(why: string, fix: string): UnusableReport {
  return new UnusableReport("is stale", why, fix);
}

export function nothingMeasured(why: string, fix: string): UnusableReport {
  return new UnusableReport("measured nothing", why, fix);
}

export function malformed(why: string, line?: number): UnusableReport {
  const fix = "Let the tool finish, and let nothing else write to that file.";
  return new UnusableReport("cannot be read", why, fix, line === undefined ? {} : { line });
}

/** `at` is where `value` stands in the report. */
export function inShape<Shape>(schema: z.ZodType<Shape>, value: unknown, at: string[] = []): Shape {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const path = z.core.toDotPath([...at, ...(result.error.issues[0]?.path ?? [])]);
  throw malformed(`${shorten(path, 200)} is missing, or is not as its format has it`);
}

/** The first of `offered` is the default. */
export function metricAmong<Offered extends Metric>(
  offered: readonly [Offered, ...Offered[]],
  wanted: Metric | undefined,
  format: string,
): Offered {
  const metric = offered.find((each) => each === (wanted ?? each));
  if (metric) return metric;
  const fix = `Read another report, or set "metric" to one of: ${offered.join(", ")}.`;
  throw new UnusableReport(`has no ${quote(wanted ?? "")}`, `it is ${format}`, fix);
}
