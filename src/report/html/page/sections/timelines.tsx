// When the overlapping steps of a counterexample were under way: a bar for each, with its answer.

import type { VNode } from "preact";
import { groupBy } from "../../../../support/lists.js";
import type { ReportTwin } from "../../schema.js";
import { Status } from "../parts/status.js";
import { type Found, faultIn } from "../steps.js";

export function Timelines({
  found,
  transcript,
}: {
  found: Found;
  transcript: ReportTwin["transcript"];
}): VNode {
  const fault = faultIn(found);
  const calls = (found.timeline ?? []).flatMap((span) => {
    const { operation, overlap } = found.steps[span.step - 1] ?? {};
    return overlap ? [{ ...span, ...overlap, operation }] : [];
  });
  const groups = [...groupBy(calls, ({ group }) => group)].map(([group, members]) => {
    members.sort((a, b) => a.step - b.step);
    const events = Math.max(...members.map(({ began, ended }) => ended ?? began + 1));
    const percent = (amount: number): string => `${(100 * amount) / events}%`;
    return (
      <figure key={group} class="timeline">
        <figcaption>
          Steps {members[0]?.step} to {members.at(-1)?.step} overlap. Each bar runs from a request to its
          answer
        </figcaption>
        {members.map(({ step, client, operation, began, ended }) => (
          <div key={step} class={fault.steps.includes(step) ? "lane failing" : "lane"}>
            <span>client {client}</span>
            <div class="track">
              <span
                class={ended === undefined ? "call unanswered" : "call"}
                style={{ left: percent(began), width: percent((ended ?? events) - began) }}
                title={`${step}. ${operation}`}
              >
                {step}. {operation}
              </span>
            </div>
            <div class="answer">
              <code>
                {ended === undefined ? "no answer" : `→ ${transcript?.steps[step - 1]?.system ?? "…"}`}
              </code>
              {fault.steps.at(-1) === step && <Status of="failed" word={fault.what} />}
            </div>
          </div>
        ))}
      </figure>
    );
  });
  return <>{groups}</>;
}
