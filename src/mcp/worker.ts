// The process of one run of the gate or the twins.

import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { openProject } from "../config/project.js";
import { mistake, problemsIn } from "../support/errors.js";
import { fullDiskProblems, problemsIfFullDisk } from "../support/full-disk.js";
import { isWithin } from "../support/paths.js";
import { count, quote } from "../support/text.js";
import { haltIfInterrupted } from "../systems/cleanup.js";
import { gateAnswer, twinAnswer } from "./run-answers.js";
import type { FromWorker, GateJob, Reply, TwinJob } from "./runs.js";
import type { ToolAnswer } from "./tool.js";

const send = (message: FromWorker, onSent = (): void => {}): unknown =>
  process.send?.(message, undefined, undefined, onSent);

async function gate(job: GateJob): Promise<ToolAnswer> {
  const { gate } = job;
  const cwd = process.cwd();
  const options = { ...gate, cwd, onCheck: (name: string) => void send({ progress: `Running ${name}` }) };
  const gated =
    gate.base === undefined && !gate.litmus
      ? await (await import("../gate/gate.js")).runGate(openProject(cwd), options)
      : await (await import("../gate/guarded-gate.js")).runGuardedGate(options);
  return gateAnswer(gated, job);
}

async function twin({ twin: { files = [], ...budget } }: TwinJob): Promise<ToolAnswer> {
  const { root } = openProject(process.cwd());
  const { runTwins } = await import("../gate/twins.js");
  const { findTwinFiles } = await import("../checks/twin.js");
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
      send({ progress: `${name}: ${isShrinking ? "found a failure, shrinking" : count(steps, "step")}` });
    },
  });
  return twinAnswer(results);
}

async function replyTo(job: GateJob | TwinJob): Promise<Reply> {
  try {
    const answer = await ("gate" in job ? gate(job) : twin(job));
    return fullDiskProblems().length > 0 ? { problems: fullDiskProblems() } : { answer };
  } catch (error) {
    return { problems: problemsIfFullDisk(error) ?? problemsIn(error) };
  }
}

const reply = await replyTo(await new Promise((take) => process.once("message", take)));
await haltIfInterrupted();
send(reply, () => process.exit(0));
