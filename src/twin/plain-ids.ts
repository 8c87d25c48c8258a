// Where no expected value marks an id, a text is taken for one if it has that id's value. That is a safe guess for a
// UUID. But a slug may equal a title, and a user's name any word, so such an id is printed as the text that it is.

import type { IdTable } from "../core/compare/id-table.js";
import { leavesOf } from "../core/values/copy.js";
import { Thrown } from "../core/values/markers.js";
import { idsIn, replaceIds } from "../core/values/model-ids.js";
import { show } from "../core/values/show.js";
import type { Diagnosis } from "./trace.js";

const ONLY_LETTERS = /^\p{L}+$/u;

/** For printing. `legend` says what those ids stand for, since the arguments still name them. */
export function withPlainValues(diagnosis: Diagnosis): Diagnosis {
  const { trace } = diagnosis;
  const plain = plainIdsIn(trace.failure.ids ?? trace.world?.ids, trace.steps);
  if (plain.size === 0) return diagnosis;
  const printed = (seen: unknown): unknown =>
    seen instanceof Thrown || !idsIn(seen).some((id) => plain.has(id))
      ? seen
      : replaceIds(seen, (id) => plain.get(id) ?? id);
  const mismatches = trace.failure.mismatches.map((each) => ({ ...each, actual: printed(each.actual) }));
  const meanings = [...plain].map(([id, text]) => `${id} is ${show(text)}`);
  return {
    ...diagnosis,
    trace: { ...trace, answers: trace.answers.map(printed), failure: { ...trace.failure, mismatches } },
    legend: `${meanings.join(", ")}.`,
  };
}

function plainIdsIn(ids: IdTable | undefined, steps: { args: unknown }[]): Map<string, string> {
  const sent = steps.flatMap(({ args }) => leavesOf(args)).filter((leaf) => typeof leaf === "string");
  const words = new Set(sent.flatMap((text) => [text, ...(text.match(/[\w-]+/g) ?? [])]));
  const plain = new Map<string, string>();
  for (const [id, { binding }] of ids?.entries() ?? []) {
    const real = binding?.real;
    // A number is never taken for an id.
    if (
      typeof real === "string" &&
      Number.isNaN(Number(real)) &&
      (words.has(real) || ONLY_LETTERS.test(real))
    )
      plain.set(id, real);
  }
  return plain;
}
