// Opens the bodies of two answers that are text: HTML, XML, NDJSON, multipart, or else lines. It opens them in pairs,
// since what stands under one key in both is decided by aligning them.

import { isObject, type Json, type JsonObject, stringifyExact } from "../../../support/exact-json.js";
import { LARGE_BYTES } from "../../recording/large-body.js";
import { OPENING } from "../../recording/placeholders.js";
import { applyDeltas } from "../../rules/deltas.js";
import { isDocumentKey, isElementKey } from "../../rules/document-keys.js";
import { type MaskTree, maskTreeOf, subtreeAt } from "../../rules/mask-tree.js";
import { childOf, isWithin, type Location, withValueAt } from "../../rules/paths.js";
import { cutOut } from "../../rules/patterns.js";
import type { Mask } from "../../rules/rules.js";
import { isJsonType } from "../../wire.js";
import type { AnswerJson } from "../answer-json.js";
import { BROKEN_JSON, LATIN1 } from "../bodies.js";
import type { ExchangeContext } from "../context.js";
import { canCheck } from "../leaves.js";
import { sketched } from "./children.js";
import { alignedElements } from "./elements.js";
import { readHtml } from "./html.js";
import { alignedItems, itemsOf, jsonOfItems } from "./items.js";
import { isNdjsonType, jsonLinesOf, linesOf, looksLikeNdjson } from "./lines.js";
import { type Element, jsonOf } from "./markup.js";
import { partsOf } from "./multipart.js";
import { type Describers, describingNew, describingOld } from "./sketch.js";
import { type MatchPair, SourceMasks } from "./source-masks.js";
import { readXml } from "./xml.js";

export interface OpenedAnswers {
  recorded: AnswerJson;
  actual: AnswerJson;
  /** Of the masks that match in a body's source. */
  matches: MatchPair[];
  /** The masks that have let the children of an element come in any order. */
  used: Mask[];
}

type Pair<Value> = [old: Value, now: Value];

/** What is open already stays as it is. */
export function openDocuments(
  context: ExchangeContext,
  recorded: AnswerJson,
  actual: AnswerJson,
): OpenedAnswers {
  const opener = new Opener(context, recorded, actual);
  opener.visit(recorded, actual, []);
  return opener;
}

class Opener implements OpenedAnswers {
  recorded: AnswerJson;
  actual: AnswerJson;
  readonly matches: MatchPair[] = [];
  readonly used: Mask[] = [];
  readonly #context: ExchangeContext;

  constructor(context: ExchangeContext, recorded: AnswerJson, actual: AnswerJson) {
    [this.#context, this.recorded, this.actual] = [context, recorded, actual];
  }

  /** Looks for messages: the answer itself, and those that stand in it. */
  visit(old: Json | undefined, now: Json | undefined, location: Location): void {
    if (Array.isArray(old) && Array.isArray(now) && old.length === now.length)
      for (const [at, item] of old.entries()) this.visit(item, now[at], [...location, at]);
    if (!isObject(old) || !isObject(now)) return;
    if (isObject(old.headers) && old.body !== undefined && now.body !== undefined)
      this.#openBody([old.body, now.body], [...location, "body"], old.headers["content-type"]);
    for (const key of Object.keys(old))
      if (key !== "body" && key !== "headers" && typeof old[key] === "object")
        this.visit(old[key], childOf(now, key), [...location, key]);
  }

  #openBody(bodies: Pair<Json>, body: Location, contentType: Json | undefined): void {
    const type = typeof contentType === "string" ? contentType.split(";", 1)[0] : undefined;
    const wrapper = [LATIN1, BROKEN_JSON].find((key) => typeof childOf(bodies[0], key) === "string");
    const [old, now] = bodies.map((value) => this.#sourceOf(value, type, wrapper === BROKEN_JSON));
    if (old === undefined || now === undefined) return;
    const encodings = bodies.map((value) => (childOf(value, LATIN1) === undefined ? "utf8" : "latin1"));
    // ASCII reads the same in both encodings, and a part has its own.
    const isRespelt = encodings[0] !== encodings[1] && !type?.startsWith("multipart/");
    if (isRespelt && /[^\0-\x7f]/.test(encodings[0] === "utf8" ? old : now)) return;
    const location = wrapper ? [...body, wrapper] : body;
    const tree = maskTreeOf(this.#context.masks, this.recorded, []);
    if (this.#isRuledWhole(old, location, tree) || this.#hidesLines(old, now)) return;
    const masks = new SourceMasks(subtreeAt(tree, location)?.patterns ?? [], old, now);
    const opened = this.#documents(masks, location, type, encodings as Pair<"utf8" | "latin1">);
    if (!opened) return;
    for (const match of masks.pairIn(opened, location)) this.matches.push(match);
    const [was, is] = opened.map((document): Json => (wrapper ? { [wrapper]: document } : document));
    this.recorded = withValueAt(this.recorded, body, was as Json) as AnswerJson;
    this.actual = withValueAt(this.actual, body, is as Json) as AnswerJson;
    if (type?.startsWith("multipart/")) this.visit(opened[0], opened[1], location);
  }

  /** Nothing unless the body is text. */
  #sourceOf(body: Json, type: string | undefined, isBrokenJson: boolean): string | undefined {
    const text = isBrokenJson ? childOf(body, BROKEN_JSON) : (childOf(body, LATIN1) ?? body);
    if (typeof text === "string") return isJsonType(type) && !isBrokenJson ? undefined : text;
    // NDJSON of one line has been read as JSON, and stays so for a rule that names a field of it.
    const namesField = (): boolean =>
      [...this.#context.masks, ...this.#context.deltas].some(
        ({ path }) => path.isAnchored && path.names[0] === "body" && /^[^+]/.test(path.names[1] ?? ""),
      );
    const isOneValue = isNdjsonType(type) && isObject(text) && !Object.keys(text).some(isDocumentKey);
    return isOneValue && !namesField() ? stringifyExact(text) : undefined;
  }

  /** A rule speaks of the text as one value, or of the order of the messages, which is not known yet. */
  #isRuledWhole(text: string, location: Location, tree: MaskTree | undefined): boolean {
    const { data } = subtreeAt(tree, location)?.mask ?? {};
    if (data && data.as !== "ignored" && canCheck(data, text)) return true;
    if (
      location.some((_, length) => subtreeAt(tree, location.slice(0, length))?.mask?.data.as === "unordered")
    )
      return true;
    const { applied } = applyDeltas(this.#context.deltas, this.recorded, this.actual);
    return applied.some((delta) => isWithin(location, delta.location));
  }

  /** A placeholder stands for a credential of several lines, and all else is equal. */
  #hidesLines(old: string, now: string): boolean {
    const { ids, secrets, origins, carrier } = this.#context;
    if (!old.includes(OPENING) || old.split("\n").length >= now.split("\n").length) return false;
    const literal = (text: string): string => origins.unified(carrier.text(text));
    return ids.table.trial(() => !secrets.mismatch(old, origins.unified(now), literal));
  }

  /** Nothing for two single lines. */
  #documents(
    masks: SourceMasks,
    location: Location,
    type: string | undefined,
    encodings: Pair<"utf8" | "latin1">,
  ): Pair<Json> | undefined {
    const [old, now] = masks.sources;
    const isExcerpt = location[0] === "body" && this.#context.lineNumbers !== undefined;
    const read =
      isExcerpt || Math.max(old.length, now.length) > LARGE_BYTES
        ? undefined
        : markupReaderFor(type, old, now);
    const was = read?.(old);
    const is = was && (old === now ? was : read?.(now));
    if (was && is) return this.#markup([was, is], masks, location);
    const parts = type?.startsWith("multipart/")
      ? [partsOf(old, encodings[0]), partsOf(now, encodings[1])]
      : undefined;
    if (parts?.[0] && parts[1]) return this.#items([parts[0], parts[1]], masks, location, true);
    if (isNdjsonType(type) || (looksLikeNdjson(old) && looksLikeNdjson(now)))
      return this.#items([jsonLinesOf(old), jsonLinesOf(now)], masks, location);
    const isOneLine = !isExcerpt && !old.includes("\n") && !now.includes("\n");
    return isOneLine ? undefined : this.#items([linesOf(old), linesOf(now)], masks, location);
  }

  #markup([old, now]: Pair<Element>, masks: SourceMasks, location: Location): Pair<Json> {
    const document = jsonOf(old);
    const { tree, describers } = this.#viewOf(document, masks, location);
    this.#noteUnordered(tree, document);
    if (this.#isUnchanged(masks)) return [document, document];
    return alignedElements(
      sketched(old, describers.old, location, tree),
      sketched(now, describers.now, location),
    );
  }

  #items([old, now]: Pair<Json[]>, masks: SourceMasks, location: Location, areNamed = false): Pair<Json> {
    const numbers = location[0] === "body" ? this.#context.lineNumbers : undefined;
    const items = itemsOf(old, areNamed, numbers?.[0]);
    const document = jsonOfItems(items);
    const { tree, describers } = this.#viewOf(document, masks, location);
    // The comparison pairs the elements of such an array itself.
    if (tree?.mask?.data.as === "unordered") return [old, now];
    if (this.#isUnchanged(masks)) return [document, document];
    return [document, alignedItems(items, itemsOf(now, areNamed, numbers?.[1]), describers, location, tree)];
  }

  /** Then there is nothing to align. */
  #isUnchanged({ sources: [old, now] }: SourceMasks): boolean {
    return old === now && !this.#context.ids.hasMoved;
  }

  /** The masks in the recorded document, and how to sketch its nodes under them. */
  #viewOf(
    document: JsonObject,
    sourceMasks: SourceMasks,
    location: Location,
  ): { tree: MaskTree | undefined; describers: Describers } {
    const context = this.#context;
    const tree = subtreeAt(
      maskTreeOf(context.masks, withValueAt(this.recorded, location, document), []),
      location,
    );
    const unbound = [...sourceMasks.recordedIds, ...maskedIdsIn(document, tree)];
    return { tree, describers: { old: describingOld(context, unbound), now: describingNew(context) } };
  }

  #noteUnordered(tree: MaskTree | undefined, value: Json | undefined): void {
    if (!isObject(value)) return;
    if (tree?.mask?.data.as === "unordered") this.used.push(tree.mask);
    for (const [key, child] of tree?.children ?? [])
      if (isElementKey(key)) this.#noteUnordered(child, value[key]);
  }
}

/** Frameworks send any string as HTML, so it takes a tag too. */
function markupReaderFor(type: string | undefined, old: string, now: string): typeof readHtml | undefined {
  const isHtml = type ? /html/.test(type) : /^\s*<(!doctype html|html)/i.test(old);
  if (isHtml) return [old, now].some((text) => /<[a-z]/i.test(text)) ? readHtml : undefined;
  return (type ? /[/+]xml$/.test(type) : old.startsWith("<?xml")) ? readXml : undefined;
}

function maskedIdsIn(value: Json | undefined, tree: MaskTree | undefined): string[] {
  if (!tree?.hasIds || value === undefined) return [];
  if (tree.children)
    return [...tree.children].flatMap(([key, child]) => maskedIdsIn(childOf(value, key), child));
  const { matches } = cutOut(String(value), tree.patterns ?? []);
  return tree.mask
    ? [String(value)]
    : matches.flatMap(({ mask, text }) => (mask.data.as === "id" ? text : []));
}
