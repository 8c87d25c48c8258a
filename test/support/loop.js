// `lackmus loop` in the test's own process, since starting the command takes as long as a small loop does.

import { rmSync } from "node:fs";
import { vi } from "vitest";
import { defineProgram } from "../../src/cli/program.js";
import { EXIT_CODES } from "../../src/core/results/verdict.js";
import { mathProject, SPEC, WRONG } from "./guarded.js";

/** Gives the JSON, with the exit `code` and the `text` that would be printed. A bad call throws. */
export async function loopWith(user, ...flags) {
  const home = process.cwd();
  const progress = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  for (const [name, value] of Object.entries(user.env)) vi.stubEnv(name, value);
  process.chdir(user.root);
  try {
    let outcome;
    await defineProgram(async (given) => {
      outcome = await given;
    }).parseAsync(["loop", ...flags], { from: "user" });
    const { json, verdict, text } = outcome;
    return { ...JSON.parse(JSON.stringify(json)), code: EXIT_CODES[verdict], text };
  } finally {
    process.chdir(home);
    vi.unstubAllEnvs();
    progress.mockRestore();
  }
}

/** `agent` is a scripted one, or shell text. */
export const loop = (user, agent, ...flags) => loopWith(user, "--agent", agent.command ?? agent, ...flags);
export const resume = (user, ...flags) => loopWith(user, "--resume", ...flags);

/** Red, with one criterion and one test file, since each costs runs of sabotage. */
export function mulProject(files = {}) {
  const spec = { ...SPEC, criteria: SPEC.criteria.filter(({ id }) => id === "MUL") };
  const user = mathProject({ ".spot/spec-math.json": spec, "src/math.js": WRONG, ...files });
  rmSync(user.path("test/add.test.js"));
  return user;
}

/** A check that starts no runner: it passes once `mul` multiplies. */
export const QUICK = { kind: "tests", run: "sh check.sh > {report}" };

/** Red, for a loop that is about something else than the tests. */
export function quickProject(files = {}) {
  return mathProject({
    "lackmus.json": { checks: { unit: QUICK } },
    "check.sh": `grep -q 'a \\* b' src/math.js || failure='<failure/>'
      echo "<testsuite><testcase name='[spot: ADD] adds'/><testcase name='[spot: MUL] multiplies'>$failure</testcase></testsuite>"
      [ -z "$failure" ]`,
    "src/math.js": WRONG,
    "test/add.test.js": "",
    "test/mul.test.js": "",
    ...files,
  });
}
