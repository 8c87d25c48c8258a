// HTML and XML as one kind of tree, with the keys under which its nodes stand in an answer.

import { findSecrets } from "../../../secrets/find.js";
import { placeholderNameOf } from "../../../secrets/names.js";
import { type Json, type JsonObject, stringifyExact } from "../../../support/exact-json.js";
import { groupBy } from "../../../support/lists.js";
import { isIssued } from "../../recording/issued.js";
import { PLACEHOLDERS } from "../../recording/placeholders.js";
import {
  type Attribute,
  attributeKey,
  type ElementHead,
  elementKey,
  TAG,
  textKey,
} from "../../rules/document-keys.js";
import { withSource } from "../../rules/element-sources.js";
import { withoutSerials } from "./source-masks.js";

/** A name with a digit may be chosen by the system, or count rows. */
const STABLE_NAME = /^[A-Za-z_][A-Za-z_-]*$/;
const SIMPLE_VALUE = /^[\w.:[\]-]{1,60}$/;

/** Stands for a CSRF token or the like, which is another on each page. */
const TOKEN = "‹token›";

/** The document itself is an element without a tag. */
export interface Element {
  key: string;
  tag: string;
  attributes: Attribute[];
  children: MarkupNode[];
}

export interface Text {
  key: string;
  value: Json;
  /** Whether a space parts it from the text before, where both flow in one line. */
  isSpaced?: boolean;
}

export type MarkupNode = Element | Text;

export function isElement(node: MarkupNode): node is Element {
  return "tag" in node;
}

/** The parser has undone this layer of escapes in the new system's value, so a placeholder has it no more. */
export function unescapedPlaceholders(text: string, layer: "xml" | "json"): string {
  return text.includes("}}")
    ? text.replace(new RegExp(`(LACKMUS_SECRET_[\\w:]*):${layer}(?=}})`, "g"), "$1")
    : text;
}

/** Gives each node its key. */
export function withKeys(document: Element, isXml: boolean): Element {
  const counts = new Map<string, number>();
  const tally = (parent: Element): void => {
    for (const element of parent.children.filter(isElement)) {
      for (const name of [element.tag, `#${attributeOf(element, "id")}`])
        counts.set(name, (counts.get(name) ?? 0) + 1);
      tally(element);
    }
  };
  const name = (parent: Element): void => {
    const texts = parent.children.filter((child) => !isElement(child));
    for (const [at, text] of texts.entries()) text.key = textKey(at, texts.length === 1);
    for (const siblings of groupBy(parent.children.filter(isElement), ({ tag }) => tag).values())
      for (const [at, element] of siblings.entries()) {
        const { tag, attributes } = element;
        const step = stepOf(element, siblings, parent === document, counts, isXml);
        element.key = elementKey({ tag, attributes, nth: at + 1, ...step, isXml: isXml || undefined });
        name(element);
      }
  };
  tally(document);
  name(document);
  return document;
}

function attributeOf({ attributes }: Element, wanted: string): string | undefined {
  return attributes.find(([name]) => name === wanted)?.[1];
}

/** As little as tells the element, and only what it is likely to have on every page. */
function stepOf(
  element: Element,
  siblings: Element[],
  isRoot: boolean,
  counts: Map<string, number>,
  isXml: boolean,
): Pick<ElementHead, "step" | "reach"> {
  const tag = element.tag.replace(/[^\w\x80-\uffff-]/g, "\\$&");
  const isOnly = counts.get(element.tag) === 1;
  if (isOnly && (isXml ? isRoot : /^(html|head|body)$/.test(tag))) return { step: tag, reach: "document" };
  const id = isXml ? "" : (attributeOf(element, "id") ?? "");
  if (STABLE_NAME.test(id) && counts.get(`#${id}`) === 1) return { step: `#${id}`, reach: "document" };
  const [mark, hasMark] = markOf(element);
  const hasRival = siblings.some((other) => other !== element && hasMark(other));
  return { step: tag + mark + (isRoot && !isOnly ? ":root" : ""), reach: hasRival ? "siblings" : "parent" };
}

/** A name, or else the first class. */
function markOf(element: Element): [selector: string, selects: (other: Element) => boolean] {
  const attribute = element.tag === "link" ? "rel" : "name";
  const value = attributeOf(element, attribute) ?? "";
  if (SIMPLE_VALUE.test(value)) {
    const written = STABLE_NAME.test(value) ? value : `'${value}'`;
    return [`[${attribute}=${written}]`, (other) => attributeOf(other, attribute) === value];
  }
  const first = classesOf(element).find((each) => STABLE_NAME.test(each));
  return first ? [`.${first}`, (other) => classesOf(other).includes(first)] : ["", () => true];
}

function classesOf(element: Element): string[] {
  return attributeOf(element, "class")?.split(" ") ?? [];
}

/** The order of classes does not count. */
function comparedAttributes({ attributes }: Element): Attribute[] {
  return attributes.map(([name, value]) => [
    name,
    name === "class" ? value.split(" ").sort().join(" ") : value,
  ]);
}

/** Its tag and its attributes. */
export function fieldsOf(element: Element): JsonObject {
  const fields: JsonObject = element.tag === "" ? {} : { [TAG]: element.tag };
  for (const [name, value] of comparedAttributes(element)) fields[attributeKey(name)] = value;
  return fields;
}

export function jsonOf(element: Element): JsonObject {
  const json = fieldsOf(element);
  for (const child of element.children) json[child.key] = isElement(child) ? jsonOf(child) : child.value;
  return knownAs(element, json);
}

function escaped(text: string, special: RegExp): string {
  return text.replace(special, (character) => ({ "&": "&amp;", "<": "&lt;" })[character] ?? "&quot;");
}

export function openingTag(element: Element): string {
  const attributes = comparedAttributes(element).sort(([a], [b]) => Number(a > b) - Number(a < b));
  return `<${element.tag}${attributes.map(([name, value]) => ` ${name}="${escaped(value, /[&"]/g)}"`).join("")}>`;
}

/** In one spelling. `inner` writes each child. */
export function sourceOf(node: MarkupNode, inner: (at: number) => string): string {
  if (!isElement(node)) {
    const text = typeof node.value === "string" ? node.value : stringifyExact(node.value);
    return (node.isSpaced ? " " : "") + escaped(text, /[&<]/g);
  }
  const opening = openingTag(node);
  if (node.children.length === 0) return `${opening.slice(0, -1)}/>`;
  const parts = node.children.map((child, at) => {
    const isNextLine = at > 0 && !isElement(child) && !isElement(node.children[at - 1] as MarkupNode);
    return (isNextLine ? "\n" : "") + inner(at);
  });
  return `${opening}${parts.join("")}</${node.tag}>`;
}

function wholeSourceOf(node: MarkupNode): string {
  const written = (each: MarkupNode): string =>
    sourceOf(each, (at) => written((each as Element).children[at] as MarkupNode));
  return withoutTokens(written(node));
}

/** So that a delta can tell it by its source. */
export function knownAs(node: MarkupNode, json: JsonObject): JsonObject {
  let source: string | undefined;
  return withSource(json, () => {
    source ??= withoutSerials(wholeSourceOf(node));
    return source;
  });
}

export function withoutTokens(source: string): string {
  const plain = source.replace(PLACEHOLDERS, TOKEN);
  return findSecrets(plain).reduceRight(
    (text, { start, end, name, value }) =>
      isIssued(placeholderNameOf(name), value, { isWrite: false, isPage: true })
        ? text.slice(0, start) + TOKEN + text.slice(end)
        : text,
    plain,
  );
}
