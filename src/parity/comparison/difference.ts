// What the comparison of one exchange finds.

import type { Json } from "../../support/exact-json.js";
import type { Location } from "../rules/paths.js";
import type { Mismatch } from "./context.js";

/** A value that is `undefined` is absent. */
export interface Difference extends Omit<Mismatch, "expected" | "actual"> {
  location: Location;
  expected: Json | undefined;
  actual: Json | undefined;
}

/** Counts the recorded leaves: held to their value, only to their form or their use, or to nothing. */
export interface Fields {
  compared: number;
  masked: number;
  ignored: number;
}
