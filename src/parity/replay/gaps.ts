// What a recording lacks, so that a replay of it cannot be green.

import type { Problem } from "../../support/errors.js";
import { count } from "../../support/text.js";
import type { Comparer } from "../comparison/comparer.js";
import type { ExchangeContext } from "../comparison/context.js";
import type { Recording } from "../recording/reader.js";
import { maskLine } from "../rules/mask-line.js";
import { maskTreeOf } from "../rules/mask-tree.js";
import type { Mask } from "../rules/rules.js";

const MAX_LISTED = 20;

/** The mask that ignores the whole of this part of an answer, if any. */
export function ignores({ masks }: Pick<ExchangeContext, "masks">, part: string): Mask | undefined {
  const tree = maskTreeOf(masks, { [part]: null }, []);
  return [tree?.mask, tree?.children?.get(part)?.mask].find((mask) => mask?.data.as === "ignored");
}

export function gapsInRecording(
  { file, heading, leftOut, strays, hasLostItsEnd }: Recording,
  comparer: Comparer,
  watchesRows: boolean,
): Problem[] {
  const unsent = leftOut.flatMap(({ line, method, url }): Problem | [] => {
    const context = comparer.contextOf({ request: { method, url } });
    if (ignores(context, "status") && ignores(context, "body")) return [];
    const rule = maskLine({ route: context.route, path: "$", as: "ignored" });
    return {
      file,
      line,
      message: "The old system refused this request before its body came, so it cannot be sent again.",
      fix: `Remove the line, and record it again with its body. To compare nothing on this route, add the mask ${rule}.`,
    };
  });
  const cutOff: Problem = {
    file,
    line: 1,
    message:
      "The recording was cut off: its recorder was killed, failed, or still runs. Exchanges and events may be missing at its end.",
    fix: 'Record again. To replay what it holds, change "ended" to "cleanly" in its first line.',
  };
  const shortened: Problem = {
    file,
    line: 1,
    message: "The recording was cut off after it was made: the line that was its last is gone.",
    fix: 'Restore the file. If the end was removed on purpose, remove "lastLine" from its first line.',
  };
  const stray = (line: number): Problem => ({
    file,
    line,
    message: `No recorded request is known to have caused ${strays.count === 1 ? "this event" : `${count(strays.count, "event")}, from this one on`}, so replay cannot expect it.`,
    fix: 'Record again, with --settle above the slowest event. Or remove "stray" from its line, to expect it after the exchange above; or remove the line.',
  });
  const noRows: Problem = {
    file,
    line: 1,
    message: "The recording has the rows that each request changed, and those of this system cannot be seen.",
    fix: `Give --start with --migrations. If it keeps its data in another way, add the mask ${maskLine({ path: "$.rows", as: "ignored" })}.`,
  };
  const masks = comparer.rules.masks.filter(({ route }) => !route);
  return [
    ...(heading.database && !watchesRows && !ignores({ masks }, "rows") ? [noRows] : []),
    ...(heading.ended === "cut off" ? [cutOff] : []),
    ...(hasLostItsEnd ? [shortened] : []),
    ...(strays.firstLine === undefined ? [] : [stray(strays.firstLine)]),
    ...unsent.slice(0, MAX_LISTED),
  ];
}
