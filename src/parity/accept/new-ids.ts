// Finds the differences that are ids which the new system chooses otherwise. A delta would leave later requests with
// the old id, and what follows from that would be accepted too. Only a mask carries the new one along.

import { isNewId, type RecordedValues } from "../calibrate/recorded-values.js";
import type { AnswerDifference } from "../comparison/difference.js";
import { isCursorName, isIdName, nameOfKind } from "../comparison/ids/kinds.js";
import { canBeId, isDistinctive } from "../comparison/ids/recorded-ids.js";
import { maskedMismatch } from "../comparison/leaves.js";
import type { Played } from "../replay/played.js";
import { maskTreeOf, subtreeAt } from "../rules/mask-tree.js";
import { fieldAt, pathText } from "../rules/paths.js";
import type { MaskData } from "../rules/schema.js";
import { type MovedId, movedIdsIn } from "./moved-ids.js";

/** For one run. */
export class NewIds {
  readonly masks = new Map<string, MaskData>();
  readonly #recordedValues: () => RecordedValues;
  /** The old values that have their mask. Their echoes need none. */
  readonly #masked = new Set<string>();

  constructor(recordedValues: () => RecordedValues) {
    this.#recordedValues = recordedValues;
  }

  /** Gives the moved ids that it has bound. */
  note(played: Played, chosen: AnswerDifference[]): MovedId[] {
    const ids = chosen.filter((difference) => this.#isChosenAnew(played, difference));
    const inBody = ids.filter(({ location }) => location[0] === "body");
    for (const { location, expected } of inBody.length > 0 ? inBody : ids) {
      const mask: MaskData = { route: played.context.route, path: pathText(location), as: "id" };
      this.masks.set(`${mask.route} ${mask.path}`, mask);
      this.#masked.add(String(expected));
    }
    return movedIdsIn(played, chosen).filter((moved) => this.#bind(played, moved));
  }

  /** Its mask applies only once a delta has put the recorded id there. Until then, this does that mask's work. */
  #bind({ context, comparison }: Played, { from, to, old, now }: MovedId): boolean {
    const { route, carrier, masks, actual = null } = context;
    const { data } = subtreeAt(maskTreeOf(masks, actual, []), to)?.mask ?? {};
    if (data?.as === "id") return maskedMismatch(context, data, old, now, to) === undefined;
    if (data || old === now) return false;
    const [was, is] = [from, to].map((location) => carrier.kindsAt(location)[0]);
    const implied = was && was !== is && !isDistinctive(old) ? nameOfKind(was, route) : undefined;
    const kind = subtreeAt(comparison.ruled?.tree, from)?.mask?.data.kind ?? implied;
    this.masks.set(`${route} ${pathText(to)}`, { route, path: pathText(to), as: "id", kind });
    return false;
  }

  #isChosenAnew(
    { turn, context, comparison }: Played,
    { location, expected, whole }: AnswerDifference,
  ): boolean {
    const canBeIds = [expected, whole].every(canBeId);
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
