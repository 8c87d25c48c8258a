// What only a person can decide, each with the step for either answer.

import type { VNode } from "preact";
import type { Report } from "../schema.js";
import type { PageNode } from "./nodes.js";
import { alarmsIn, failuresOf, isEdit, replaysIn, type ShownAlarm, twinsInReport } from "./oracles.js";
import { NodeLink } from "./parts/panel.js";
import { capitalised, counted } from "./words.js";

export interface OpenItem {
  state: string;
  word?: string;
  title: string | VNode;
  text: string;
  /** What to do if it is intended, and if not. */
  answers?: [yes: string, no: string];
  /** The id of the element that tells more. */
  target?: string;
}

type Question = Omit<OpenItem, "state">;

const APPROVE = "have a code owner approve it, as “Next” says";
const IF_LIVE: Question["answers"] = ["add a delta to the rules", "mend the new system"];
const IF_REPLAY: Question["answers"] = [
  "write it into the rules, with `lackmus replay --accept`",
  "mend the new system",
];

export function questionsIn(report: Report, entries: PageNode[]): OpenItem[] {
  return [
    ...aboutLoop(report),
    ...aboutAlarms(report),
    ...aboutApprovals(report, entries),
    ...aboutOracles(report),
  ].map((question) => ({ ...question, state: "needs-person" }));
}

function aboutLoop({ stop, reason = "", attempts = [] }: Report): Question[] {
  if (!stop || stop === "green") return [];
  const target = attempts.length > 0 ? "attempts" : undefined;
  return stop === "asked"
    ? [{ word: "question", title: "The agent asks", text: attempts.at(-1)?.question || reason, target }]
    : [{ word: "loop", title: `It stopped: ${stop}`, text: reason.replace(/:?\n.*/s, ""), target }];
}

function aboutAlarms(report: Report): Question[] {
  const alarms = alarmsIn(report);
  const undone = alarms.filter(({ isActive, remark }) => !isActive && remark !== "approved").length;
  const earlier = {
    title: `${counted(undone, "alarm")} in earlier attempts`,
    text: "The agent changed what judges it. That was undone.",
  };
  return [
    ...alarms.filter(({ isActive }) => isActive).map((alarm) => aboutAlarm(alarm, report)),
    ...(undone > 0 ? [earlier] : []),
  ].map((question) => ({ ...question, word: "alarm", target: "alarms" }));
}

function aboutAlarm(alarm: ShownAlarm, { attempts, next }: Report): Question {
  const { file: title, change, protectedAs } = alarm;
  const what = `${capitalised(change)}, though protected as ${protectedAs}.`;
  if (change === "read") return { title, text: `${what} Write a new one, and run in the sandbox.` };
  if (!isEdit(alarm) || !(attempts || next?.includes("--approve")))
    return { title, text: `${what} Find what writes to it while the checks run, and stop that.` };
  const answers: Question["answers"] = attempts
    ? [
        "make the change yourself, and go on with `lackmus loop --resume --approved`",
        "leave it as the loop has put it back",
      ]
    : [APPROVE, change === "added" ? "delete the file" : "restore the file from the base"];
  return { title, text: `${what} Is that intended?`, answers };
}

function aboutApprovals({ guard }: Report, entries: PageNode[]): Question[] {
  const criteria = entries
    .filter(({ cause }) => cause === "not-proven" || cause === "reworded")
    .map((entry) => ({
      word: "criterion",
      title: <NodeLink entry={entry} />,
      text: `${entry.reason} ${entry.next}`,
    }));
  const others = (guard?.approval?.open ?? [])
    .filter(({ kind }) => kind !== "file" && kind !== "criterion")
    .map(
      ({ kind, name, file }): Question => ({
        word: kind,
        title: name,
        text: `It is not as at the base${file ? `, in ${file}` : ""}. Is that intended?`,
        answers: [APPROVE, "restore it from the base"],
        target: "checks",
      }),
    );
  return [...criteria, ...others];
}

function aboutOracles(report: Report): Question[] {
  const twins = twinsInReport(report)
    .flatMap(failuresOf)
    .filter(({ counterexample }) => counterexample.kind === "divergence")
    .map(({ key, label, ordinal, transcript }) => ({
      ...{ word: "twin", title: `${ordinal ?? "A counterexample"} in “${label}”`, target: key },
      ...(transcript?.isLive
        ? { text: "Old and new differ. Is that intended?", answers: IF_LIVE }
        : { text: "Model and system disagree. Which of the two contradicts the spec? Mend that one." }),
    }));
  const replays = replaysIn(report)
    .filter(({ differences }) => differences.length > 0)
    .map(({ key, label, differences }) => ({
      ...{ word: "parity", title: `${counted(differences.length, "difference")} in “${label}”`, target: key },
      ...{ text: "The system does not answer as recorded. Is that intended?", answers: IF_REPLAY },
    }));
  return [...twins, ...replays];
}
