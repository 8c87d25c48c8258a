// The part of a path that leads into HTML or XML, such as `.css(#cart > a).@href`: how it is read, run and written.

import { createRequire } from "node:module";
import type { Options } from "css-select";
import { isObject, type Json, type JsonObject } from "../../support/exact-json.js";
import {
  type ElementHead,
  fieldIn,
  fieldKey,
  headIn,
  indexText,
  isAddedKey,
  isMarkupKey,
  isPickedBy,
  type Key,
  type Location,
  textIn,
} from "./document-keys.js";

const OPENING = ".css(";
const TOKEN = /\\.|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\.css\(|[()]/gs;
const FIELD = /^(?:\.(tag|position|@.+)$|\.(text)(?:\[(?:(\d+)|'(\+\d*)')\])?(?=$|[.[])|$)/s;

export interface SelectorPath {
  /** JSONPaths: to the document, and into the JSON that a text holds. */
  before: string;
  after: string;
  /** `found` gets the keys from the document on. */
  select(document: Json, found: (keys: Location, value: Json) => void): void;
}

/** What the library walks. One without a head is a text, or the document. */
interface Node {
  head: ElementHead | undefined;
  keys: Key[];
  value: Json;
  parent: Node | null;
  children: Node[];
}

function textOf({ value, head, children }: Node): string {
  return typeof value === "string" && !head ? value : children.map(textOf).join(" ");
}

function attributeOf({ head }: Node, wanted: string): string | undefined {
  return head?.attributes.find(([name]) => name === wanted)?.[1];
}

const OPTIONS: Options<Node, Node> = {
  xmlMode: true,
  relativeSelector: false,
  adapter: {
    isTag: (node): node is Node => node.head !== undefined,
    getName: ({ head }) => head?.tag ?? "",
    getAttributeValue: attributeOf,
    hasAttrib: (node, name) => attributeOf(node, name) !== undefined,
    getChildren: ({ children }) => children,
    getParent: ({ parent }) => parent,
    getSiblings: (node) => node.parent?.children ?? [node],
    getText: textOf,
    removeSubsets: (nodes) => nodes,
  },
  pseudos: {
    new: ({ keys }) => isAddedKey(keys.at(-1)),
    // An element keeps its number when a sibling before it comes or goes.
    "at-nth-of-type": ({ keys, head }, nth) => !isAddedKey(keys.at(-1)) && head?.nth === Number(nth),
    "at-new": ({ keys, head }, nth) => isAddedKey(keys.at(-1)) && head?.nth === Number(nth),
  },
};

/** Nothing for a path without a selector. Throws if it has a bad one. */
export function compileSelectorPath(path: string): SelectorPath | undefined {
  const parts = splitAtSelector(path);
  if (!parts) return undefined;
  const [before, selector, rest] = parts;
  const [whole, field, text, index, added] = FIELD.exec(rest) ?? [];
  if (whole === undefined) throw new Error("after css(…) comes .text, .@attribute, .tag or nothing");
  const { compile }: typeof import("css-select") = createRequire(import.meta.url)("css-select");
  const matches: (node: Node) => boolean =
    selector.trim() === ""
      ? ({ parent }) => parent === null
      : compile(selector.replace(/:(?=(nth-of-type|new)\(\d+\))/g, ":at-"), OPTIONS);
  const isWanted = (key: string): boolean => {
    if (field !== undefined) return key === fieldKey(field);
    const found = textIn(key);
    const picked = index === undefined ? added : Number(index);
    return found !== undefined && (picked === undefined || isPickedBy(picked, key, found.index));
  };
  const select: SelectorPath["select"] = (document, found) => {
    for (const { keys, value } of nodesOf(document).filter((node) => matches(node))) {
      if (field === undefined && text === undefined) found(keys, value);
      else if (isObject(value))
        for (const key of Object.keys(value).filter(isWanted)) found([...keys, key], value[key] as Json);
    }
  };
  return { before, after: `$${rest.slice(whole.length)}`, select };
}

function splitAtSelector(path: string): [before: string, selector: string, rest: string] | undefined {
  let [start, depth] = [-1, 0];
  for (const { 0: token, index } of path.matchAll(TOKEN)) {
    if (start < 0 && token === OPENING) start = index;
    if (start < 0) continue;
    depth += token === OPENING || token === "(" ? 1 : token === ")" ? -1 : 0;
    if (depth === 0)
      return [path.slice(0, start), path.slice(start + OPENING.length, index), path.slice(index + 1)];
  }
  if (start >= 0) throw new Error("css( is not closed");
  return undefined;
}

/** Each rule of an answer selects in the same document. */
const NODES = new WeakMap<JsonObject, Node[]>();

/** The document and its elements. */
function nodesOf(document: Json): Node[] {
  if (!isObject(document) || !Object.keys(document).some(isMarkupKey)) return [];
  const known = NODES.get(document);
  if (known) return known;
  const nodes: Node[] = [];
  const visit = (value: Json, keys: Key[], parent: Node | null): Node => {
    const node: Node = { head: headIn(keys.at(-1)), keys, value, parent, children: [] };
    if (parent && !node.head) return node;
    nodes.push(node);
    for (const [key, child] of isObject(value) ? Object.entries(value) : [])
      if (fieldIn(key) === undefined) node.children.push(visit(child, [...keys, key], node));
    return node;
  };
  visit(document, [], null);
  NODES.set(document, nodes);
  return nodes;
}

/** For the markup keys of a location. `isNumbered` says for which of them like siblings are told apart. */
export function selectorText(keys: Location, isNumbered: (at: number) => boolean): string {
  let steps: string[] = [];
  for (const [at, head] of keys.map(headIn).entries()) {
    if (!head) break;
    // Where a new element stands is a part of the change.
    if (head.reach === "document" && !isAddedKey(keys[at])) steps = [];
    // Cells are the fields of a row, and no list.
    const isNth = head.reach === "siblings" && (isNumbered(at) || /^t[dh]$/.test(head.step));
    const number = isNth ? `(${head.nth})` : "";
    steps.push(head.step + (isAddedKey(keys[at]) ? `:new${number}` : number && `:nth-of-type${number}`));
  }
  const last = keys.at(-1) as Key;
  const [field, text] = [fieldIn(last), textIn(last)];
  const index = text && indexText(last, text.index, !text.isOnly && isNumbered(keys.length - 1));
  const ending = index ? `.text${index.replace("[*]", "")}` : field === undefined ? "" : `.${field}`;
  return `${OPENING}${steps.join(" > ")})${ending}`;
}
