// One sequence of a live twin: its two tables of ids, and the comparison of each call on both systems.

import type { IdTable } from "../../core/compare/id-table.js";
import { TAKEN } from "../../core/compare/id-text.js";
import { type Match, match } from "../../core/compare/match.js";
import { anything } from "../../core/compare/matchers.js";
import { Thrown } from "../../core/values/markers.js";
import { idsIn, kindOfId } from "../../core/values/model-ids.js";
import type { Rules } from "../../parity/rules/rules.js";
import type { World } from "../model.js";
import type { Scene } from "../scene.js";
import { type CallPair, type IdPair, LiveComparer, type LiveComparison } from "./comparer.js";
import type { Answers, Call } from "./sides.js";

/** `ids` holds the new system's values. */
export type LiveWorld = Required<World>;

export interface Subject extends Pick<CallPair, "name" | "where"> {
  /** The ids that the call is about. */
  about: string[];
  /** What the model predicts, which serves only to find the ids. Absent without a model. */
  prediction?: { expected: unknown };
}

export interface Verdict extends LiveComparison {
  /** With the ids that the answers bound. */
  world: LiveWorld;
  /** The new system's answer, as the invariants see it. */
  now: Match;
  /** The model predicted the old system's answer. */
  fits: boolean;
  /** The old system threw, and no model expected that. */
  threw: boolean;
}

export class Duel {
  readonly scene: Scene;
  readonly comparer: LiveComparer;
  readonly call: (calls: Call[]) => Promise<Answers[]>;
  /** The old system has gone another way than the model, so the model's hits and ids mean little from here on. */
  isModelAstray = false;

  constructor(scene: Scene, rules: Rules, call: Duel["call"]) {
    [this.scene, this.comparer, this.call] = [scene, new LiveComparer(rules), call];
  }

  /** `before` tells which ids are new. `after` may have some of them bound already. */
  judge(
    { name, where, about, prediction }: Subject,
    answers: Answers,
    before: LiveWorld,
    after = before,
  ): Verdict {
    const [old, now] = answers;
    const { expected } = prediction ?? { expected: anything() };
    const [onOld, onNew] = [match(expected, old.value, after.oldIds), match(expected, now.value, after.ids)];
    const world = { model: after.model, oldIds: onOld.ids, ids: onNew.ids };
    const pairs = pairsIn(world);
    const made = pairs.filter(({ id }) => !before.ids.bindingOf(id) || !before.oldIds.bindingOf(id));
    const named = [...about, ...idsIn(expected)];
    const scoped = pairs.filter(({ id, isScoped }) => isScoped && named.includes(id));
    const kind = made[0]?.kind ?? kindOfId(named[0]) ?? onlyKindOf(pairs);
    const comparison = this.comparer.compare({ name, where, kind, old, now, made, scoped });
    if (!onOld.alternatives().next().done) this.scene.ambiguousStep ??= this.scene.steps.length;
    const fits = !prediction || onOld.differences.length === 0;
    // An id that the new system gives twice may happen to equal the old system's new one.
    for (const { path, expected: id, actual, note } of fits ? onNew.differences : [])
      if (note?.startsWith(TAKEN) && comparison.mismatches.length === 0)
        comparison.mismatches.push({ where, path, expected: onOld.ids.toReal(id), actual, note, mask: "" });
    return {
      ...comparison,
      world,
      now: onNew,
      fits,
      threw: old.value instanceof Thrown && !(prediction && fits),
    };
  }

  /** The last verdict on a call is the one that counts. */
  settle(name: string, { used, fits, threw }: Verdict): void {
    const { coverage } = this.scene.options;
    this.isModelAstray ||= !fits;
    coverage?.noteOld(name, !threw, fits);
    for (const { data } of used) coverage?.noteRule(data);
  }
}

/** The old system's table, with the ids that the model has made and retired since. */
export function caughtUp(oldIds: IdTable, ids: IdTable): IdTable {
  const table = oldIds.clone();
  for (const [id, { kind, scope, retired }] of ids.entries()) {
    if (!table.has(id)) table.add(id, kind, scope);
    if (retired && !table.isRetired(id)) table.retire(id);
  }
  return table;
}

export function isBound({ ids, oldIds }: LiveWorld, id: string): boolean {
  return ids.bindingOf(id) !== undefined && oldIds.bindingOf(id) !== undefined;
}

function pairsIn({ ids, oldIds }: LiveWorld): (IdPair & { isScoped: boolean })[] {
  return ids.entries().flatMap(([id, { kind, scope, binding }]) => {
    const old = oldIds.bindingOf(id);
    if (!old || !binding) return [];
    return { id, kind, old: String(old.real), now: String(binding.real), isScoped: scope !== undefined };
  });
}

function onlyKindOf(pairs: IdPair[]): string | undefined {
  return pairs.every(({ kind }) => kind === pairs[0]?.kind) ? pairs[0]?.kind : undefined;
}
