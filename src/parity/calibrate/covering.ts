// Which proposed masks cover something. One may not, since another stands in its place or has cut out its match.

import type { Json } from "../../support/exact-json.js";
import { parseJson } from "../../support/json.js";
import { recordedJson } from "../comparison/answer-json.js";
import { Comparer } from "../comparison/comparer.js";
import { openDocuments } from "../comparison/documents/open.js";
import { canCheck } from "../comparison/leaves.js";
import { Origins } from "../comparison/origins.js";
import { type Recording, withWholeBodies } from "../recording/reader.js";
import { type MaskTree, maskTreeOf } from "../rules/mask-tree.js";
import { childOf } from "../rules/paths.js";
import { cutOut } from "../rules/patterns.js";
import { type Mask, type Rules, rulesIn } from "../rules/rules.js";
import type { MaskData } from "../rules/schema.js";

export function compiled(masks: MaskData[]): Mask[] {
  return rulesIn(parseJson({ text: JSON.stringify({ masks }) }, "the proposals")).masks;
}

/** Those of the proposals that do, after the masks of `given`. */
export function covering(proposals: MaskData[], recordings: Recording[], given: Rules): MaskData[] {
  const proposed = compiled(proposals);
  // One that names further fields does its work there. The calls at a system's start stand in no exchange.
  const idle = new Set(proposed.filter(({ data, path }) => !data.fields && path.names[0] !== "startup"));
  const comparer = new Comparer({ ...given, masks: [...given.masks, ...proposed] }, new Origins([]));
  for (const recording of recordings)
    for (const turn of idle.size > 0 ? withWholeBodies(recording).turns() : []) {
      const context = comparer.contextOf(turn);
      if (!context.masks.some((mask) => idle.has(mask))) continue;
      const answer = recordedJson(turn.response, turn.events, given.headers);
      const { recorded, matches, used } = openDocuments(context, answer, answer);
      const inSources = matches.flatMap(({ mask, old }) => (canCheck(mask.data, old) ? mask : []));
      for (const mask of [
        ...used,
        ...inSources,
        ...masksAtWork(maskTreeOf(context.masks, recorded, []), recorded),
      ])
        idle.delete(mask);
    }
  return proposals.filter((_, at) => !idle.has(proposed[at] as Mask));
}

function* masksAtWork(tree: MaskTree | undefined, value: Json | undefined): Generator<Mask> {
  if (!tree || value === undefined) return;
  if (tree.mask && canCheck(tree.mask.data, value)) {
    yield tree.mask;
    if (tree.mask.data.as !== "unordered") return;
  }
  const { matches } = cutOut(typeof value === "string" ? value : "", tree.patterns ?? []);
  for (const { mask, text } of matches) if (canCheck(mask.data, text)) yield mask;
  for (const [key, child] of tree.children ?? []) yield* masksAtWork(child, childOf(value, key));
}
