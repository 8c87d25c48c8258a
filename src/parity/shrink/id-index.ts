// Which exchange first gave each id or credential, and which ones use it. It keeps a few numbers for each exchange.

import { SpillMap } from "../../support/spill-map.js";
import { recordedJson } from "../comparison/answer-json.js";
import { recordedBody } from "../comparison/bodies.js";
import { Comparer } from "../comparison/comparer.js";
import type { ExchangeContext } from "../comparison/context.js";
import { ANY_KIND, isIdName } from "../comparison/ids/kinds.js";
import { Origins } from "../comparison/origins.js";
import { argumentsOf, errorCodeIn, operationOf } from "../operations/operation.js";
import type { Turn } from "../recording/reader.js";
import { fieldAt, type Leaf, leavesUnder } from "../rules/paths.js";
import type { Rules } from "../rules/rules.js";
import { headerOf } from "../wire.js";
import { flagsFor, type Indexes, IntList, indexesWhere } from "./indexes.js";
import { isCredential, type Mention, mentionsIn, mentionsInUrl, namesCollection } from "./mentions.js";

const MAX_NAMES = 10_000;
/** Of a thing that was there from the start. */
const NO_GIVER = 2 ** 32 - 1;
/** The kind of an id that came from a route which names no collection. */
const STRAY = "?";
const [IS_SENT, WRITES, CREATES] = [1, 2, 4];

export function sentLeaves({ request }: Turn): Leaf[] {
  const operation = operationOf(request);
  return operation
    ? argumentsOf(operation)
    : leavesUnder(recordedBody(request.body, request.headers), ["body"]);
}

/** Things are numbered. Exchanges go by their index. */
export class IdIndex {
  /** Of all fields and headers in the recording. */
  readonly names = new Set<string>();
  readonly #comparer: Comparer;
  readonly #things = new SpillMap();
  readonly #givers = new IntList();
  /** The things that each exchange uses, one after the other, and where each one's end. */
  readonly #uses = new IntList();
  readonly #ends = new IntList();
  readonly #flags: Uint8Array;
  readonly #routes: Uint16Array;
  readonly #routeNumbers = new Map<string, number>();

  constructor(rules: Rules, exchanges: number) {
    this.#comparer = new Comparer(rules, new Origins([]));
    [this.#flags, this.#routes] = [new Uint8Array(exchanges), new Uint16Array(exchanges)];
  }

  get length(): number {
    return this.#ends.length;
  }

  get thingCount(): number {
    return this.#givers.length;
  }

  contextOf(turn: Turn): ExchangeContext {
    return this.#comparer.contextOf(turn);
  }

  /** In the order of the recording. */
  add(turn: Turn): void {
    const { index, request, response } = turn;
    // Those before it that are not sent use nothing.
    while (this.length < index) this.#ends.push(this.#uses.length);
    const context = this.contextOf(turn);
    const [sent, inUrl] = [sentLeaves(turn), mentionsInUrl(request.url, context.carrier)];
    const isRefused =
      context.call.operation && errorCodeIn(recordedBody(response.body, response.headers)) !== undefined;
    const writes = context.isWrite && response.status < 400 && !isRefused;
    // A write may name a new thing itself, as PUT /notes/7 does.
    for (const each of response.status < 400 ? inUrl : [])
      if (each.isId && this.#find(each) === undefined && !each.keys.some(isCredential) && !this.#adopt(each))
        this.#give(each, writes ? index : NO_GIVER);
    const others = mentionsIn([...sent, ...leavesUnder(request.headers, ["headers"])], context);
    const uses = new Set([...inUrl, ...others].flatMap((each) => this.#find(each) ?? []));
    for (const thing of uses) this.#uses.push(thing);
    this.#ends.push(this.#uses.length);
    const creates = this.#addAnswer(turn, context, uses);
    this.#flags[index] = IS_SENT | (writes ? WRITES | (creates ? CREATES : 0) : 0);
    const route = this.#routeNumbers.get(context.route) ?? this.#routeNumbers.size;
    if (route < MAX_NAMES) this.#routeNumbers.set(context.route, route);
    this.#routes[index] = route;
    const deleted = request.method === "DELETE" && writes && inUrl.findLast(({ isId }) => isId);
    if (deleted) this.#things.set(`-${this.#find(deleted)}`, "");
    this.#noteNames(sent);
  }

  /** Without credentials, which tie an exchange to a login but say nothing of what it is about. */
  thingsOf(mentions: Mention[]): number[] {
    return mentions.flatMap((each) => (each.keys.some(isCredential) ? [] : (this.#find(each) ?? [])));
  }

  usesOf(index: number): number[] {
    return [...this.#uses.slice(index === 0 ? 0 : this.#ends.at(index - 1), this.#ends.at(index))];
  }

  giversOf(things: number[]): number[] {
    return things.map((thing) => this.#givers.at(thing)).filter((giver) => giver !== NO_GIVER);
  }

  /** False for one that is excluded, or cannot be sent. */
  isSent(index: number): boolean {
    return this.#flags[index] !== 0;
  }

  /** One that the old system accepted. */
  isWrite(index: number): boolean {
    return (Number(this.#flags[index]) & WRITES) !== 0;
  }

  creates(index: number): boolean {
    return (Number(this.#flags[index]) & CREATES) !== 0;
  }

  routeOf(index: number): number {
    return this.#routes[index] as number;
  }

  /** With all that they depend on, up to `last`, in order. */
  withGivers(last: number, ...lists: Iterable<number>[]): Indexes {
    const isKept = flagsFor(last + 1, ...lists);
    for (let index = last; index >= 0; index--)
      if (isKept[index]) for (const giver of this.giversOf(this.usesOf(index))) isKept[giver] = 1;
    return indexesWhere(last + 1, (index) => isKept[index]);
  }

  /** Those that are flagged, less those that depend on one that is not. It clears their flags. */
  withoutOrphans(isKept: Uint8Array): Indexes {
    return indexesWhere(isKept.length, (index) => {
      if (isKept[index] && !this.giversOf(this.usesOf(index)).every((giver) => isKept[giver]))
        isKept[index] = 0;
      return isKept[index];
    });
  }

  close(): void {
    this.#things.close();
  }

  /** Whether it gives an id of something new. */
  #addAnswer({ index, response, events }: Turn, context: ExchangeContext, uses: Set<number>): boolean {
    const answer = recordedJson(response, events, this.#comparer.rules.headers);
    const leaves = leavesUnder(answer);
    this.#noteNames(leaves);
    const masked = new Set<string>();
    for (const { data, path } of context.masks)
      if (data.as === "id") path.select(answer, (location) => masked.add(fieldAt(location)));
    const tag = headerOf(response.headers, "etag");
    if (tag !== undefined) leaves.push([["headers", "etag"], tag]);
    let creates = false;
    for (const leaf of leaves) {
      const field = fieldAt(leaf[0]);
      for (const each of mentionsIn([leaf], context, masked)) {
        if (!each.isId) continue;
        const known = this.#find(each);
        const isGivenAgain =
          known !== undefined && context.isWrite && !uses.has(known) && this.#things.get(`-${known}`) === "";
        if (known !== undefined && !isGivenAgain) continue;
        this.#give(each, index, context.isWrite && !namesCollection(context));
        creates ||=
          isIdName(field) || masked.has(field) || field === "location" || each.keys.some(isCredential);
      }
    }
    return creates;
  }

  #noteNames(leaves: Leaf[]): void {
    for (const [location] of leaves)
      for (const key of location)
        if (typeof key === "string" && this.names.size < MAX_NAMES) this.names.add(key);
  }

  #find({ keys }: Mention): number | undefined {
    for (const key of keys) {
      const thing = this.#things.get(key);
      if (thing !== undefined) return Number(thing);
    }
    return undefined;
  }

  /** POST /register gives the id in /users/3, though no name says so. */
  #adopt({ keys: [key = ""] }: Mention): boolean {
    const thing = this.#things.get(key.replace(/^.*/, STRAY));
    if (thing !== undefined) this.#things.set(key, thing);
    return thing !== undefined;
  }

  #give({ keys: [key] }: Mention, giver: number, isStray = false): void {
    if (key === undefined) return;
    const thing = String(this.#givers.push(giver) - 1);
    this.#things.set(key, thing);
    if (!/^.+\n/.test(key)) return;
    for (const kind of isStray ? [ANY_KIND, STRAY] : [ANY_KIND])
      this.#things.set(key.replace(/^.*/, kind), thing);
  }
}
