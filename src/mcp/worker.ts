// The process of one run of the gate or the twins.

import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { openProject } from "../config/project.js";
import { mistake } from "../support/errors.js";
import { tellParent } from "../support/parent.js";
import { isWithin } from "../support/paths.js";
import { count, quote } from "../support/text.js";
import { serveJob } from "../systems/worker.js";
import { gateAnswer, twinAnswer } from "./run-answers.js";
import type { GateJob, TwinsJob } from "./runs.js";
import type { ToolAnswer } from "./tool.js";

async function gate(job: GateJob): Promise<ToolAnswer> {
  const { gate } = job;
  const cwd = process.cwd();
  const options = { ...gate, cwd, onCheck: (name: string) => tellParent({ update: `Running ${name}` }) };
  const gated =
    gate.base === undefined && !gate.litmus
      ? await (await import("../gate/gate.js")).runGate(openProject(cwd), options)
      : await (await import("../gate/guarded-gate.js")).runGuardedGate(options);
  return gateAnswer(gated, job);
}

async function twin({ twin: { files = [], ...budget } }: TwinsJob): Promise<ToolAnswer> {
  const { root } = openProject(process.cwd());
  const { runTwins } = await import("../gate/twins.js");
  const { findTwinFiles } = await import("../checks/twin/twin.js");
  // A twin outside the project may be a holdout's, whose report would give it away.
  const isInside = (path: string): boolean => isWithin(root, path);
  for (const entry of files) {
    const matches = (): string[] => findTwinFiles(root, [entry], () => undefined);
    if (
      !isInside(resolve(root, entry)) ||
      !matches().every((file) => isInside(realpathSync(resolve(root, file))))
    )
      throw mistake(
        `${quote(entry)} leads outside the project.`,
        "Give a twin file in the project's folder.",
      );
  }
  const results = await runTwins({
    ...budget,
    cwd: root,
    files,
    saves: false,
    onProgress({ twin: name, steps, isShrinking }) {
      tellParent({ update: `${name}: ${isShrinking ? "found a failure, shrinking" : count(steps, "step")}` });
    },
  });
  return twinAnswer(results);
}

await serveJob((job: GateJob | TwinsJob) => ("gate" in job ? gate(job) : twin(job)));
