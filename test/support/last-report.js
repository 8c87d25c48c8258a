// What `lackmus report` would show of a project, without starting the command.

import { vi } from "vitest";
import { workspaceOf } from "../../src/guard/base.js";
import { lastReport } from "../../src/report/html/read.js";

export function reportOf({ root, env }) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  try {
    return lastReport(workspaceOf(root));
  } finally {
    vi.unstubAllEnvs();
  }
}
