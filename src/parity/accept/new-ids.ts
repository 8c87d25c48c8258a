// Finds the differences that are ids which the new system chooses otherwise. A delta would leave later requests with
// the old id, and what follows from that would be accepted too. Only a mask carries the new one along.

import { typeOf } from "../../support/exact-json.js";
import { isNewId, type RecordedValues } from "../calibrate/recorded-values.js";
import type { AnswerDifference } from "../comparison/difference.js";
import { isCursorName, isIdName } from "../comparison/ids/kinds.js";
import { maskedMismatch } from "../comparison/leaves.js";
import type { Played } from "../replay/played.js";
import { subtreeAt } from "../rules/mask-tree.js";
import { fieldAt, pathText } from "../rules/paths.js";
import type { MaskData } from "../rules/schema.js";

/** For one run. */
export class NewIds {
  readonly masks = new Map<string, MaskData>();
  readonly #recordedValues: () => RecordedValues;
  /** The old values that have their mask. Their echoes need none. */
  readonly #masked = new Set<string>();

  constructor(recordedValues: () => RecordedValues) {
    this.#recordedValues = recordedValues;
  }

  note(played: Played, chosen: AnswerDifference[]): void {
    const ids = chosen.filter((difference) => this.#isChosenAnew(played, difference));
    const inBody = ids.filter(({ location }) => location[0] === "body");
    for (const { location, expected } of inBody.length > 0 ? inBody : ids) {
      const mask: MaskData = { route: played.context.route, path: pathText(location), as: "id" };
      this.masks.set(`${mask.route} ${mask.path}`, mask);
      this.#masked.add(String(expected));
    }
  }

  #isChosenAnew(
    { turn, context, comparison }: Played,
    { location, expected, whole }: AnswerDifference,
  ): boolean {
    const canBeIds = [expected, whole].every(
      (value) => value !== undefined && /string|number/.test(typeOf(value)),
    );
    const [old, now, field] = [String(expected), String(whole), fieldAt(location)];
    const { mask, isPinned } = subtreeAt(comparison.ruled?.tree, location) ?? {};
    if (!canBeIds || mask || isPinned || context.carrier.value(old, location) !== old || old === now)
      return false;
    const isSentBack = (): boolean =>
      (isIdName(field) || isCursorName(field)) &&
      !this.#masked.has(old) &&
      this.#recordedValues().originOf(old) === "used";
    if (!isNewId(location, turn, context) && !isSentBack()) return false;
    let isFree = false;
    context.ids.table.trial(() => {
      isFree = maskedMismatch(context, { path: "$", as: "id" }, old, now, location) === undefined;
      return false;
    });
    return isFree;
  }
}
