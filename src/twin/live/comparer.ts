// Holds the new system's answers against the old one's, through one sequence, with the comparer of replay.

import type { Mismatch } from "../../core/step/failure.js";
import { Comparer } from "../../parity/comparison/comparer.js";
import type { ExchangeContext } from "../../parity/comparison/context.js";
import { openDocuments } from "../../parity/comparison/documents/open.js";
import { Carrier } from "../../parity/comparison/ids/carry.js";
import { Kinds, kindNamed } from "../../parity/comparison/ids/kinds.js";
import { noteWithFix, OLD_SYSTEM } from "../../parity/comparison/notes.js";
import { Origins } from "../../parity/comparison/origins.js";
import { isDocumentKey } from "../../parity/rules/document-keys.js";
import { compilePath, type Location, pathText, valueAt } from "../../parity/rules/paths.js";
import type { Rule, Rules } from "../../parity/rules/rules.js";
import { type Json, typeOf } from "../../support/exact-json.js";
import { urlEncoded } from "../../support/text.js";
import { asRecorded, type Capture, type CapturedPart } from "./capture.js";
import { credentialPairs } from "./credentials.js";
import type { MaskLearner, RepeatedAnswer } from "./mask-learner.js";
import { maskFor } from "./masks.js";
import { showable } from "./values.js";

const EVERYTHING = compilePath("$..*");
const OWN_ID = /^_?(id|uuid)$/i;

/** One id of the twin, with the value that each system gave it. */
export interface IdPair {
  id: string;
  kind: string;
  old: string;
  now: string;
}

/** One call of `real` on both systems. */
export interface CallPair {
  /** Of the operation or observer. */
  name: string;
  where: string;
  /** The kind of id that it is about, if that is known. */
  kind: string | undefined;
  old: Capture;
  now: Capture;
  /** The ids that it shows for the first time. */
  made: IdPair[];
  /** Those that are unique only within a scope, and that it is about. */
  scoped: IdPair[];
}

export interface LiveComparison {
  mismatches: Mismatch[];
  compared: number;
  used: Rule[];
}

export class LiveComparer {
  readonly #comparer: Comparer;
  readonly #kinds: Kinds;
  readonly #origins = new Set<string>();
  /** The comparer guesses the kind of a short id from its place, which need not give the twin's word for it. */
  readonly #kindsOfId = new Map<string, string[]>();
  /** What the new system was sent. A password that comes back is no value of the system's choice. */
  readonly #sent = new Set<string>();

  readonly #beganMs = Date.now();
  #secondBeganMs = this.#beganMs;
  readonly #rules: Rules;
  readonly #learner: MaskLearner | undefined;

  constructor(rules: Rules, learner?: MaskLearner) {
    [this.#rules, this.#learner] = [rules, learner];
    this.#comparer = new Comparer(rules, new Origins([]), {
      bootMs: process.uptime() * 1000,
      terms: OLD_SYSTEM,
    });
    this.#kinds = new Kinds(rules.masks);
  }

  noteSent(leaves: unknown[]): void {
    for (const leaf of leaves) this.#sent.add(String(leaf));
  }

  retire(id: string, old: string): void {
    for (const kind of this.#kindsOfId.get(id) ?? []) this.#comparer.ids.retire(old, [kind]);
  }

  /** What it binds stays only if the two agree, so a reading can be taken again. */
  compare(call: CallPair): LiveComparison {
    const [old, now] = [call.old.parts[0], call.now.parts[0]];
    if (this.#learner && old?.isHttp && now) {
      const context = this.#contextOf(call, old);
      const { recorded, actual } = openDocuments(context, old.json, now.json);
      const answer: RepeatedAnswer = {
        operation: call.name,
        route: context.route,
        old: recorded,
        now: actual,
        wasSent: (text) => this.#sent.has(text),
        mismatchesUnder: (rules) => {
          this.#comparer.rules = rules;
          return this.#compare(call, false).mismatches;
        },
      };
      this.#comparer.rules = this.#learner.learnFrom(answer, this.#rules);
    }
    return this.#compare(call, true);
  }

  close(): void {
    this.#comparer.close();
  }

  #compare(call: CallPair, mayBind: boolean): LiveComparison {
    const comparison: LiveComparison = { mismatches: [], compared: 0, used: [] };
    const { old, now } = call;
    this.#sent.add(now.sent);
    const span = { from: this.#beganMs, to: Date.now() };
    // Where the old system repeats a counterexample, the second answer is from its earlier run.
    const lagMs = Math.max(0, old.takenMs - now.takenMs);
    this.#secondBeganMs = Math.min(this.#secondBeganMs, span.from - lagMs);
    const replayed = { from: this.#secondBeganMs, to: span.to - lagMs };
    this.#comparer.clocks.read({ recorded: { ...span, firstMs: span.from }, replayed, isWrite: true });
    this.#noteOrigins([...old.origins, ...now.origins]);
    // The whole value shows it if one has an answer inside that the other lacks.
    const pairs = old.parts.slice(0, now.parts.length).map((part, at) => ({
      old: part,
      now: now.parts[at] as CapturedPart,
      context: this.#contextOf(call, part),
    }));
    this.#comparer.ids.table.trial(() => {
      for (const pair of call.made) this.#kindsOfId.set(pair.id, kindsOf(pair, pairs));
      for (const pair of [...call.made, ...call.scoped])
        for (const kind of this.#kindsOfId.get(pair.id) ?? [])
          this.#bind(pair.old, pair.now, kind, call.scoped.includes(pair));
      for (const [at, pair] of pairs.entries())
        this.#comparePart(pair, at === 0 ? call.where : `${call.where} (HTTP answer ${at})`, comparison);
      return mayBind && comparison.mismatches.length === 0;
    });
    // Neither the marks of inner answers nor two calls that both return nothing have shown anything.
    const idle = Object.keys(old.parts[0]?.json ?? {}).length === 0 ? 1 : old.parts.length - 1;
    return { ...comparison, compared: Math.max(0, comparison.compared - idle) };
  }

  #comparePart({ old, now, context }: PartPair, where: string, comparison: LiveComparison): void {
    for (const [was, is] of old.request || old.isHttp || old.json.rows
      ? credentialPairs(old.json, now.json, context.isWrite)
      : [])
      if (![...this.#sent].some((text) => text.includes(was) || text.includes(is)))
        this.#bind(was, is, "", false);
    const { differences, fields, used, opened } = this.#comparer.compare(context, old.json, now.json);
    comparison.compared += fields.compared;
    comparison.used.push(...used);
    for (const difference of differences) {
      const { location, expected, actual } = difference;
      comparison.mismatches.push({
        where,
        path: old.isHttp || now.isHttp || location[0] !== "body" ? location : location.slice(1),
        shownPath: location.some(isDocumentKey) ? pathText(location, true).slice(1) : undefined,
        expected: showable(expected),
        actual: showable(actual),
        note: noteWithFix(difference),
        mask: maskFor(context.route, location, opened?.recorded ?? old.json, opened?.actual ?? now.json),
      });
    }
  }

  /** A conflict leaves the two unbound, so the comparison reports it. With `displaces`, there is none. */
  #bind(recorded: string, actual: string, kind: string, displaces: boolean): void {
    const { ids } = this.#comparer;
    const pair = { recorded, actual, kinds: [kind] };
    if (displaces) ids.retire(recorded, [kind]);
    const conflict = ids.propose(pair, true);
    if (!displaces || conflict?.kind !== "id-taken") return;
    ids.retire(conflict.other, [kind]);
    ids.propose(pair, true);
  }

  #contextOf({ name, kind = "", made }: CallPair, { request, json, isHttp }: CapturedPart): ExchangeContext {
    const context = this.#comparer.contextOf({
      request: request ? asRecorded(request) : { method: "CALL", url: `/${urlEncoded(name)}` },
    });
    // A number on its own is a count or an amount far more often than an id.
    const isAmount = !isHttp && made.length === 0 && typeof json.body === "number";
    if (request && !isAmount) return context;
    const resource = { kind: isAmount ? "amount" : kindNamed(kind), isList: false };
    return { ...context, carrier: new Carrier(this.#comparer.ids, this.#kinds, resource) };
  }

  #noteOrigins(origins: string[]): void {
    const { size } = this.#origins;
    for (const origin of origins) this.#origins.add(origin);
    if (this.#origins.size > size)
      this.#comparer.origins = new Origins([{ from: [...this.#origins], to: origins.at(-1) as string }]);
  }
}

interface PartPair {
  old: CapturedPart;
  now: CapturedPart;
  context: ExchangeContext;
}

/** The twin's kind, and the comparer's for the place where both answers show the id. */
function kindsOf(pair: IdPair, parts: PartPair[]): string[] {
  const isId = (value: Json | undefined, text: string): boolean =>
    value !== undefined && ["string", "number"].includes(typeOf(value)) && String(value) === text;
  const places: { location: Location; context: ExchangeContext }[] = [];
  for (const { old, now, context } of parts) {
    EVERYTHING.select(old.json, (location, value) => {
      if (location[0] === "body" && isId(value, pair.old) && isId(valueAt(now.json, location), pair.now))
        places.push({ location: [...location], context });
    });
  }
  const place = places.find(({ location }) => OWN_ID.test(String(location.at(-1)))) ?? places[0];
  const guessed = (place ?? parts[0])?.context.carrier.kindsAt(place?.location ?? ["body"]) ?? [];
  return [...new Set([kindNamed(pair.kind), ...guessed.slice(0, 1)])];
}
