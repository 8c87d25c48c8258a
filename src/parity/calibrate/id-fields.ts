// The fields that turn out to hold ids of a kind which their name does not tell, as "createdBy" holds a user's.

import type { Comparer } from "../comparison/comparer.js";
import { kindNamed, nameOfKind } from "../comparison/ids/kinds.js";
import { compilePath } from "../rules/paths.js";
import type { Mask, Rules } from "../rules/rules.js";
import type { MaskData } from "../rules/schema.js";
import type { VaryingField } from "./findings.js";

const MAX_FIELDS = 100;

export class IdFields {
  /** By the field's name, a mask that says so where it was seen. */
  readonly #found = new Map<string, MaskData>();
  readonly #givers = new Map<string, string>();
  readonly #given: Rules;

  constructor(given: Rules) {
    this.#given = given;
  }

  get size(): number {
    return this.#found.size;
  }

  /** The given rules, with masks that name the fields and cover nothing. */
  get rules(): Rules {
    const path = { ...compilePath("$.body"), select: (): void => {} };
    const hints = [...this.#found.values()].map(
      (data): Mask => ({ data, path, route: undefined, pattern: undefined, place: () => ({ file: "" }) }),
    );
    return { ...this.#given, masks: [...this.#given.masks, ...hints] };
  }

  noteGiver(kind: string, route: string, path: string): void {
    if (!this.#givers.has(kind)) this.#givers.set(kind, `${route} ${path}`);
  }

  /** Whether it is news. */
  add(kind: string, field: string, route: string, finding: VaryingField, comparer: Comparer): boolean {
    if (this.#found.has(field) || this.size >= MAX_FIELDS) return false;
    const reason = `"${field}" holds such ids: ${finding.recorded} was recorded, and ${finding.actual} came.`;
    this.#found.set(field, {
      route,
      path: finding.path,
      as: "id",
      kind: nameOfKind(kind, this.#givers.get(kind) ?? route),
      fields: [field],
      reason,
    });
    comparer.rules = this.rules;
    return true;
  }

  /** A field goes to the mask that gives its ids, if that is among the proposals. */
  addedTo(proposals: MaskData[]): MaskData[] {
    const masks = proposals.map((mask) => ({ ...mask }));
    for (const found of this.#found.values()) {
      const { kind = "", fields = [], reason } = found;
      const giver = masks.find(
        ({ route, path, as }) => as === "id" && `${route} ${path}` === this.#givers.get(kindNamed(kind)),
      );
      if (giver)
        Object.assign(giver, {
          kind,
          fields: [...(giver.fields ?? []), ...fields],
          reason: `${giver.reason} ${reason}`,
        });
      else masks.push(found);
    }
    return masks;
  }
}
