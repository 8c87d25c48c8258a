// Where the benchmarks find what they start.

import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const COMMAND = join(REPOSITORY, "bin", "lackmus.js");
