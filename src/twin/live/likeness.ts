// Holds the new system's answers against the old one's, through one sequence, with the comparer of replay.

import { Carrier } from "../../parity/comparison/carry.js";
import { Comparer, type Occasion } from "../../parity/comparison/comparer.js";
import { Kinds, kindNamed } from "../../parity/comparison/kinds.js";
import { Origins } from "../../parity/comparison/origins.js";
import { compilePath, type Location, valueAt } from "../../parity/rules/paths.js";
import type { Rule, Rules } from "../../parity/rules/rules.js";
import { type Json, typeOf } from "../../support/exact-json.js";
import { urlEncoded } from "../../support/text.js";
import type { Mismatch } from "../failure.js";
import type { Capture, Part } from "./capture.js";
import { credentialPairs } from "./credentials.js";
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
export interface Meeting {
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

export interface Judgement {
  mismatches: Mismatch[];
  compared: number;
  used: Rule[];
}

export class Likeness {
  readonly #comparer: Comparer;
  readonly #kinds: Kinds;
  readonly #origins = new Set<string>();
  /** The comparer guesses the kind of a short id from its place, which need not give the twin's word for it. */
  readonly #kindsOfId = new Map<string, string[]>();
  /** What the new system was sent. A password that comes back is no value of the system's choice. */
  readonly #sent = new Set<string>();

  readonly #beganMs = Date.now();

  constructor(rules: Rules) {
    this.#comparer = new Comparer(rules, new Origins([]), { bootMs: process.uptime() * 1000 });
    this.#kinds = new Kinds(rules.masks);
  }

  noteSent(leaves: unknown[]): void {
    for (const leaf of leaves) this.#sent.add(String(leaf));
  }

  retire(id: string, old: string): void {
    for (const kind of this.#kindsOfId.get(id) ?? []) this.#comparer.bindings.retire(old, [kind]);
  }

  /** What it binds stays only if the two agree, so a reading can be taken again. */
  compare(meeting: Meeting): Judgement {
    const judgement: Judgement = { mismatches: [], compared: 0, used: [] };
    const { old, now } = meeting;
    this.#sent.add(now.sent);
    const span = { from: this.#beganMs, to: Date.now() };
    this.#comparer.clocks.read({ recorded: { ...span, firstMs: span.from }, replayed: span, isWrite: true });
    this.#noteOrigins([...old.origins, ...now.origins]);
    // The whole value shows it if one has an answer inside that the other lacks.
    const pairs = old.parts.slice(0, now.parts.length).map((part, at) => ({
      old: part,
      now: now.parts[at] as Part,
      occasion: this.#occasionOf(meeting, part),
    }));
    this.#comparer.bindings.trial(() => {
      for (const pair of meeting.made) this.#kindsOfId.set(pair.id, kindsOf(pair, pairs));
      for (const pair of [...meeting.made, ...meeting.scoped])
        for (const kind of this.#kindsOfId.get(pair.id) ?? [])
          this.#bind(pair.old, pair.now, kind, meeting.scoped.includes(pair));
      for (const [at, pair] of pairs.entries())
        this.#comparePart(pair, at === 0 ? meeting.where : `${meeting.where} (HTTP answer ${at})`, judgement);
      return judgement.mismatches.length === 0;
    });
    // Neither the marks of inner answers nor two calls that both return nothing have shown anything.
    const idle = Object.keys(old.parts[0]?.view ?? {}).length === 0 ? 1 : old.parts.length - 1;
    return { ...judgement, compared: Math.max(0, judgement.compared - idle) };
  }

  close(): void {
    this.#comparer.close();
  }

  #comparePart({ old, now, occasion }: PartPair, where: string, judgement: Judgement): void {
    for (const [was, is] of old.request || old.isHttp
      ? credentialPairs(old.view, now.view, occasion.isWrite)
      : [])
      if (![...this.#sent].some((text) => text.includes(was))) this.#bind(was, is, "", false);
    const { differences, fields, used } = this.#comparer.compare(occasion, old.view, now.view);
    judgement.compared += fields.compared;
    judgement.used.push(...used);
    for (const { location, expected, actual, note } of differences) {
      judgement.mismatches.push({
        where,
        path: old.isHttp || now.isHttp ? location : location.slice(1),
        expected: showable(expected),
        actual: showable(actual),
        note: note
          ?.replace(/\b([Tt]he) recorded\b/g, "$1 old")
          .replace("when it was recorded", "in the old system"),
        mask: maskFor(occasion.route, location, old.view, now.view),
      });
    }
  }

  /** A conflict leaves the two unbound, so the comparison reports it. With `displaces`, there is none. */
  #bind(recorded: string, actual: string, kind: string, displaces: boolean): void {
    const { bindings } = this.#comparer;
    const pair = { recorded, actual, kinds: [kind], isKindStated: false };
    if (displaces) bindings.retire(recorded, [kind]);
    const conflict = bindings.bindId(pair, true);
    if (!displaces || !conflict || !("takenBy" in conflict)) return;
    bindings.retire(conflict.takenBy, [kind]);
    bindings.bindId(pair, true);
  }

  #occasionOf({ name, kind = "", made }: Meeting, { request, view, isHttp }: Part): Occasion {
    const occasion = this.#comparer.occasionOf(
      request?.method ?? "CALL",
      request?.path ?? `/${urlEncoded(name)}`,
    );
    // A number on its own is a count or an amount far more often than an id.
    const isAmount = !isHttp && made.length === 0 && typeof view.body === "number";
    if (request && !isAmount) return occasion;
    const resource = { kind: isAmount ? "amount" : kindNamed(kind), isList: false };
    return { ...occasion, carrier: new Carrier(this.#comparer.bindings, this.#kinds, resource) };
  }

  #noteOrigins(origins: string[]): void {
    const { size } = this.#origins;
    for (const origin of origins) this.#origins.add(origin);
    if (this.#origins.size > size)
      this.#comparer.origins = new Origins([{ from: [...this.#origins], to: origins.at(-1) as string }]);
  }
}

interface PartPair {
  old: Part;
  now: Part;
  occasion: Occasion;
}

/** The twin's kind, and the comparer's for the place where both answers show the id. */
function kindsOf(pair: IdPair, parts: PartPair[]): string[] {
  const isId = (value: Json | undefined, text: string): boolean =>
    value !== undefined && ["string", "number"].includes(typeOf(value)) && String(value) === text;
  const places: { location: Location; occasion: Occasion }[] = [];
  for (const { old, now, occasion } of parts) {
    EVERYTHING.select(old.view, (location, value) => {
      if (location[0] === "body" && isId(value, pair.old) && isId(valueAt(now.view, location), pair.now))
        places.push({ location: [...location], occasion });
    });
  }
  const place = places.find(({ location }) => OWN_ID.test(String(location.at(-1)))) ?? places[0];
  const guessed = (place ?? parts[0])?.occasion.carrier.kindsAt(place?.location ?? ["body"]) ?? [];
  return [...new Set([kindNamed(pair.kind), ...guessed.slice(0, 1)])];
}
