// Reads HTML as a browser does, and leaves out what is only layout.

import { createRequire } from "node:module";
import type { DefaultTreeAdapterTypes as Parsed } from "parse5";
import { MAX_NESTING } from "../../../support/exact-json.js";
import type { Attribute } from "../../rules/document-keys.js";
import { isJsonType } from "../../wire.js";
import { jsonIn } from "../bodies.js";
import { linesOf } from "./lines.js";
import { type Element, type Text, unescapedPlaceholders, withKeys } from "./markup.js";
import { withoutSerials } from "./source-masks.js";

const words = (text: string): Set<string> => new Set(text.split(" "));

/** Text flows through these, so a space beside one shows. */
const INLINE = words("a abbr b cite code del em i ins kbd mark q s small span strong sub sup time u");
/** These are mostly set side by side by a style sheet, whatever stands between two of them. */
const BOXES = words("a span");
const BOOLEAN = words(
  "async autofocus autoplay checked controls defer disabled hidden loop multiple muted novalidate open readonly required selected",
);
const SPACE = /[ \t\n\f\r]+/g;
const IS_WHOLE_PAGE = /<(!doctype|html|head|body)[\s>]/i;

let parse5: typeof import("parse5") | undefined;

/** Nothing if it nests too deep, or is a fragment with cells that a parser drops. */
export function readHtml(source: string): Element | undefined {
  parse5 ??= createRequire(import.meta.url)("parse5") as typeof import("parse5");
  const options = { scriptingEnabled: false };
  const text = source.replace(/^\ufeff/, "");
  // As a page, a fragment would lose its rows and cells.
  const isPage = IS_WHOLE_PAGE.test(text);
  const parsed = isPage ? parse5.parse(text, options) : parse5.parseFragment(text, options);
  const [document, reader] = [{ key: "", tag: "", attributes: [], children: [] }, new Reader()];
  reader.fill(document, parsed.childNodes, false, 0);
  const hasLostCells = !isPage && reader.cells < (text.match(/<t[dh][\s>]/gi)?.length ?? 0);
  return reader.isTooDeep || hasLostCells ? undefined : withKeys(document, false);
}

class Reader {
  isTooDeep = false;
  cells = 0;
  /** Whether a space has come since the last text. Nothing at the start of a line. */
  #isSpaced: boolean | undefined;
  #isAfterElement = false;

  fill(parent: Element, nodes: Parsed.ChildNode[], keepsSpace: boolean, depth: number): void {
    this.isTooDeep ||= depth > MAX_NESTING;
    // A comment does not part a text.
    let text = "";
    for (const node of this.isTooDeep ? [] : nodes) {
      if ("value" in node) text += node.value;
      else if ("publicId" in node)
        parent.attributes.push(["doctype", `${node.name} ${node.publicId} ${node.systemId}`.trim()]);
      else if ("tagName" in node) {
        this.#addText(parent, text, keepsSpace);
        text = "";
        this.#addElement(parent, node, keepsSpace, depth);
      }
    }
    this.#addText(parent, text, keepsSpace);
  }

  #addElement(parent: Element, node: Parsed.Element, keepsSpace: boolean, depth: number): void {
    const tag = node.tagName;
    const element: Element = { key: "", tag, attributes: node.attrs.map(attributeOf), children: [] };
    parent.children.push(element);
    if (tag === "td" || tag === "th") this.cells++;
    if (!INLINE.has(tag) || (BOXES.has(tag) && this.#isAfterElement)) this.#isSpaced = undefined;
    const { childNodes } = "content" in node ? (node as Parsed.Template).content : node;
    this.fill(element, childNodes, keepsSpace || tag === "pre" || tag === "textarea", depth + 1);
    if (!INLINE.has(tag)) this.#isSpaced = undefined;
    this.#isAfterElement = true;
  }

  #addText(parent: Element, source: string, keepsSpace: boolean): void {
    if (source === "") return;
    const add = (text: Omit<Text, "key">): void => void parent.children.push({ key: "", ...text });
    if (parent.tag === "script" || parent.tag === "style") {
      for (const value of codeIn(source, parent)) add({ value });
      return;
    }
    const text = unescapedPlaceholders(source, "xml");
    if (keepsSpace) {
      for (const value of linesOf(text)) add({ value });
      return;
    }
    const flowed = text.replace(SPACE, " ");
    if (flowed.startsWith(" ") && this.#isSpaced === false) this.#isSpaced = true;
    if (flowed === " ") return;
    add({ value: flowed.replace(/^ | $/g, ""), isSpaced: this.#isSpaced });
    [this.#isSpaced, this.#isAfterElement] = [flowed.endsWith(" "), false];
  }
}

function attributeOf({ prefix, name, value }: Parsed.Element["attrs"][number]): Attribute {
  // A mask has matched the whole attribute. Its serial is no part of the name.
  if (withoutSerials(name) !== name) return [withoutSerials(name), name + value];
  if (name === "class") return [name, value.replace(SPACE, " ").trim()];
  const isSet = BOOLEAN.has(name) && value.toLowerCase() === name;
  return [prefix ? `${prefix}:${name}` : name, isSet ? "" : unescapedPlaceholders(value, "xml")];
}

/** Its JSON, or else its lines without their indentation. */
function codeIn(source: string, { attributes }: Element): Text["value"][] {
  const isJson = isJsonType(attributes.find(([name]) => name === "type")?.[1]);
  const json = isJson ? jsonIn(unescapedPlaceholders(source, "json"), false) : undefined;
  return json === undefined ? linesOf(source).flatMap((line) => line.trim() || []) : [json];
}
