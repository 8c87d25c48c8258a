// All that is known of one node: why it stands as it does, its place, and its evidence.

import type { VNode } from "preact";
import { kindOf, type PageNode } from "../nodes.js";
import { capitalised, placeOf } from "../words.js";
import { GRADE_MEANINGS } from "./grades.js";
import { Paged } from "./paged.js";
import { Status } from "./status.js";
import { Advice, FactList, InlineCode } from "./text.js";

const LINK_WORDS = new Map([
  ["dependsOn", ["Depends on", "Needed by"]],
  ["supersedes", ["Supersedes", "Superseded by"]],
  ["IsA", ["Is a", "Has the kinds"]],
  ["PartOf", ["Part of", "Has the parts"]],
  ["RelatesTo", ["Relates to", "Relates to"]],
]);

export function NodeFacts({ entry }: { entry: PageNode }): VNode {
  const { reason, next, spec, fields, evidence, grades } = entry;
  const facts = [
    ["Why", reason],
    ["Next", next && <Advice key="next" text={next} />],
    ["Kind", `${kindOf(entry)}${spec ? ` of ${spec.title}` : ""}`],
    ["Place", entry.file && <InlineCode key="place" of={placeOf(entry)} />],
    ...fields.map(([name, text]) => [capitalised(name), text] as const),
    ...linksOf(entry),
    [
      "Grade",
      grades.length > 0 &&
        grades.map((grade) => (
          <p key={grade}>
            <b>{capitalised(grade)}.</b> {GRADE_MEANINGS[grade]}
          </p>
        )),
    ],
    ["Evidence", evidence.length > 0 && <Evidence key="evidence" evidence={evidence} />],
  ] as const;
  return <FactList facts={facts.filter(([, value]) => value)} />;
}

function linksOf({ id, links }: PageNode): [string, string][] {
  const named = new Map<string, string>();
  for (const { from, to, type } of links) {
    const name = LINK_WORDS.get(type)?.[from === id ? 0 : 1];
    const other = from === id ? to : from;
    if (name) named.set(name, named.has(name) ? `${named.get(name)}, ${other}` : other);
  }
  return [...named];
}

function Evidence({ evidence }: Pick<PageNode, "evidence">): VNode {
  const failedFirst = evidence.toSorted(
    (a, b) => Number(a.outcome === "passed") - Number(b.outcome === "passed"),
  );
  return (
    <Paged items={failedFirst} first={10}>
      {(shown) => (
        <ul class="evidence">
          {shown.map((item, index) => (
            <li key={index}>
              <Status of={item.outcome} />
              <span>
                <span class="tag">{item.source}</span> {item.name}
                {item.file && <code class="note">{placeOf(item)}</code>}
              </span>
            </li>
          ))}
        </ul>
      )}
    </Paged>
  );
}
