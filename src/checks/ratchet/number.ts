// Reads the one number that a JSONPath selects.

import type { Direction } from "../../core/results/ratchet.js";
import { compilePath, type Location, type RulePath, valueAt } from "../../parity/rules/paths.js";
import { messageOf, mistake, type Place } from "../../support/errors.js";
import { isObject, type Json, parseExact, stringifyExact, typeOf } from "../../support/exact-json.js";
import { count, oneLine, quote, shorten } from "../../support/text.js";
import { isInRange } from "./figure.js";
import { type Measurement, nothingMeasured } from "./reading.js";

/** Refuses a wrong path at once, and gives the function that reads well-formed JSON. */
export function numberReader(path: string, better: Direction, place?: Place): (text: string) => Measurement {
  let compiled: RulePath;
  try {
    compiled = compilePath(path);
  } catch (error) {
    const fix = "Write it as in $.totals.bytes, or $['a name'][0].";
    throw mistake(`${quote(path)} is no JSONPath: ${oneLine(messageOf(error))}`, fix, place);
  }
  return (text) => {
    const report = parseExact(text);
    const matches: [Location, Json][] = [];
    compiled.select(report, (location, value) => matches.push([[...location], value]));
    const [match] = matches;
    const fix = 'Make the tool write the figure, or correct "path" so that it selects one number.';
    if (!match || matches.length > 1)
      throw nothingMeasured(`${path} selects ${match ? count(matches.length, "value") : "no value"}`, fix);
    const [location, value] = match;
    const figure = stringifyExact(value);
    if (typeOf(value) !== "number" || !isInRange(figure))
      throw nothingMeasured(`${path} is ${shorten(figure, 60)}, which is no usable number`, fix);
    const parent = valueAt(report, location.slice(0, -1));
    // Istanbul calls 0 of 0 a hundred percent.
    if (location.at(-1) === "pct" && isObject(parent) && parent.total === 0)
      throw nothingMeasured(`${path} is a share of 0`, "Make the tool include the source files.");
    return { measures: path, better, figure, detail: `${path}, ${better} is better`, gaps: [] };
  };
}
