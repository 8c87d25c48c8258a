// The command that runs an agent until the gate is green.

import { diffsIn } from "../loop/alarm-diffs.js";
import type { LoopProgress } from "../loop/attempts.js";
import type { Attempt } from "../loop/journal-format.js";
import { type LoopResult, runLoop } from "../loop/loop.js";
import { describePutBack } from "../loop/put-back.js";
import type { LoopFlags } from "../loop/settings.js";
import { costOf, isCostComplete } from "../loop/spending.js";
import { storeProgress } from "../report/html/store-verdict.js";
import { verdictJson } from "../report/json.js";
import { badge } from "../report/style.js";
import { renderVerdict } from "../report/verdict-text.js";
import { count, duration, printable } from "../support/text.js";
import { type CommandResult, log } from "./result.js";

export async function loopCommand(flags: LoopFlags): Promise<CommandResult> {
  const result = await runLoop({
    ...flags,
    cwd: process.cwd(),
    onStart({ journal, whyNoSandbox }) {
      if (whyNoSandbox)
        log(
          `No sandbox, since ${whyNoSandbox}. The agent can do all that you can; only the content checks hold.`,
        );
      log(`Journal: ${journal}`);
    },
    onAttempt(attempt, soFar) {
      log(describeAttempt(attempt));
      storeProgress(jsonOf(soFar), soFar.last.graph, soFar.last.files);
    },
    onPutBack: (attempt, files) => log(describePutBack(attempt, files)),
  });
  const { verdict, stop, reason, last } = result;
  const json = jsonOf(result);
  storeProgress(json, last.graph, last.files);
  // The loop's own reason has the command that approves.
  const approval = last.guard.approval && { ...last.guard.approval, flag: undefined };
  return {
    verdict,
    text: `${renderVerdict({ ...last, guard: { ...last.guard, approval } }, { onlyOpen: verdict !== "green" })}\n\n${describeEnd(result)}`,
    json: { ...json, verdict, stop, reason },
  };
}

function jsonOf({ last, attempts, journal }: LoopProgress): CommandResult["json"] {
  const json = verdictJson({ ...last, diffs: diffsIn(journal, attempts) });
  return {
    ...json,
    attempts,
    costUsd: costOf(attempts) ?? null,
    isCostComplete: isCostComplete(attempts),
    journal,
  };
}

function describeAttempt({
  number,
  role,
  verdict,
  summary,
  durationMs,
  costUsd,
  changedFiles = 0,
  passing,
  required,
}: Attempt): string {
  if (verdict === undefined)
    return `Attempt ${number}: the ${role === "tests" ? "test agent" : "agent"} is working …`;
  const facts = [
    `${count(changedFiles, "file")} changed`,
    required && `${passing} of ${required} passing`,
    durationMs !== undefined && duration(durationMs),
    costUsd !== undefined && `$${costUsd.toFixed(2)}`,
  ];
  return `Attempt ${number}: ${verdict}: ${summary} [${facts.filter(Boolean).join(", ")}]`;
}

function describeEnd({ verdict, reason, attempts, journal }: LoopResult): string {
  const cost = costOf(attempts);
  const atLeast = isCostComplete(attempts) ? "" : "at least ";
  const extent = `${count(attempts.length, "attempt")}${cost === undefined ? "" : ` and ${atLeast}$${cost.toFixed(2)}`}`;
  return `The loop is ${badge(verdict)} after ${extent}. ${printable(`${reason}\nJournal: ${journal}`)}`;
}
