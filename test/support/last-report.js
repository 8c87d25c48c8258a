// What `lackmus report` would show of a project, without starting the command.

import { vi } from "vitest";
import { workspaceOf } from "../../dist/guard/base.js";
import { lastReport } from "../../dist/report/html/read.js";

export function reportOf({ root, env }) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  try {
    return lastReport(workspaceOf(root));
  } finally {
    vi.unstubAllEnvs();
  }
}
