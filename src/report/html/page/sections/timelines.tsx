// When the overlapping steps of a counterexample were under way: a lane for each client, and a bar for each step.

import type { VNode } from "preact";
import { groupBy } from "../../../../support/lists.js";
import type { ReportTwin } from "../../schema.js";

export function Timelines({ found }: { found: NonNullable<ReportTwin["counterexample"]> }): VNode {
  const calls = (found.timeline ?? []).flatMap((span) => {
    const { operation, overlap } = found.steps[span.step - 1] ?? {};
    return overlap ? [{ ...span, ...overlap, operation }] : [];
  });
  const groups = [...groupBy(calls, ({ group }) => group)].map(([group, members]) => {
    const events = Math.max(...members.map(({ began, ended }) => ended ?? began + 1));
    const percent = (amount: number): string => `${(100 * amount) / events}%`;
    const lanes = [...groupBy(members, ({ client }) => client)].sort(([a], [b]) => a - b);
    return (
      <figure key={group} class="timeline">
        <figcaption>
          Steps {members.map(({ step }) => step).join(", ")} overlap. Each bar runs from a request to its
          answer
        </figcaption>
        {lanes.map(([client, steps]) => (
          <div key={client} class="lane">
            <span>client {client}</span>
            <div>
              {steps.map(({ step, operation, began, ended }) => (
                <span
                  key={step}
                  class={ended === undefined ? "call unanswered" : "call"}
                  style={{ left: percent(began), width: percent((ended ?? events) - began) }}
                >
                  {step}. {operation}
                  {ended === undefined && ", no answer"}
                </span>
              ))}
            </div>
          </div>
        ))}
      </figure>
    );
  });
  return <>{groups}</>;
}
