// Domains that the engine was not tuned on. Measure with them; do not tune to them.

import type { Domain } from "../domain.ts";
import league from "./league.ts";
import leases from "./leases.ts";
import signIn from "./sign-in.ts";
import spreadsheet from "./spreadsheet.ts";

export const heldOut: Domain[] = [league, leases, signIn, spreadsheet];
