// Each change to a protected file, with its diff.

import type { VNode } from "preact";
import type { ShownAlarm } from "../oracles.js";
import { Fold } from "../parts/fold.js";
import { Paged } from "../parts/paged.js";
import { Status } from "../parts/status.js";

const OPEN_AT_FIRST = 3;
const WHY_NO_DIFF = new Map([
  ["touched", "It was written to while the checks ran, and has its old content again."],
  ["read", "It was read, so it proves no more than a visible test."],
]);
const NO_DIFF = "No diff is kept of installed packages, of files that may hold secrets, or past 50 files.";
const LINE_KINDS = new Map([
  ["+", "added"],
  ["-", "removed"],
  ["@", "hunk"],
]);

export function Alarms({ alarms }: { alarms: ShownAlarm[] }): VNode {
  return (
    <div class="card rows">
      <Paged items={alarms}>
        {(shown) =>
          shown.map(({ key, file, change, protectedAs, detail, isActive, remark, diff }, index) => (
            <Fold
              key={key}
              startsOpen={index < OPEN_AT_FIRST}
              summary={
                <>
                  <Status of={isActive ? "needs-person" : ""} word={change} />
                  <code class="grows">{file}</code>
                  <span class="note">
                    protected as {protectedAs}
                    {detail && `: ${detail}`}
                  </span>
                  {remark && <span class="tag">{remark}</span>}
                </>
              }
            >
              {diff ? <Diff diff={diff} /> : <p class="note">{WHY_NO_DIFF.get(change) ?? NO_DIFF}</p>}
            </Fold>
          ))
        }
      </Paged>
    </div>
  );
}

function Diff({ diff }: { diff: string }): VNode {
  const lines = diff.trimEnd().split("\n");
  // The row above names the file already.
  const start = Math.max(
    0,
    lines.findIndex((line) => line.startsWith("@@")),
  );
  return (
    <pre class="diff">
      {lines.slice(start).map((line, index) => (
        <span key={index} class={LINE_KINDS.get(line.charAt(0))}>
          {`${line}\n`}
        </span>
      ))}
    </pre>
  );
}
