// The grades of a criterion's evidence.

import type { VNode } from "preact";
import { type Grade, SOURCE_OF } from "../../../../gate/judgement/grades.js";
import { isCriterion, type PageNode } from "../nodes.js";
import { Glyph, toneOf } from "./status.js";

export const GRADE_MEANINGS: Record<Grade, string> = {
  example: "A test checked the cases that its author chose",
  "sabotage noticed": "Its tests also failed when the code was made wrong",
  twin: "A twin checked it on generated steps",
  recording: "Recorded traffic was replayed",
  proof: "Lean checked a theorem",
};

export function GradeTags({ entry }: { entry: PageNode }): VNode {
  const { grades, evidence } = entry;
  const failed = evidence
    .filter(({ outcome }) => outcome === "failed")
    .map(({ source }) => (source === "property" ? "twin" : source));
  return (
    <span class="grades">
      {grades.length === 0 && isCriterion(entry) && <span class="tag">no evidence</span>}
      {grades.map((grade) => {
        const outcome = failed.includes(SOURCE_OF[grade]) ? "failed" : "passed";
        return (
          <span key={grade} class="tag" title={GRADE_MEANINGS[grade]}>
            <Glyph tone={toneOf(outcome)} />
            {grade}
            <span class="unseen"> {outcome}</span>
          </span>
        );
      })}
    </span>
  );
}
