// Checks as tests make and read them.

import { judgeCheck } from "../../src/core/policy/check.js";
import { checkJson } from "../../src/report/json.js";

/** The outcome of a check with its verdict and the fields of its JSON. */
export const asShown = (outcome) => ({ ...checkJson(judgeCheck({ kind: "tests", ...outcome })), ...outcome });
