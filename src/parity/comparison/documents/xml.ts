// Reads XML. Prefixes, the order of attributes, comments and the space between elements do not count.

import { createRequire } from "node:module";
import type { SaxesTagNS } from "saxes";
import { MAX_NESTING } from "../../../support/exact-json.js";
import type { Attribute } from "../../rules/document-keys.js";
import { type Element, isElement, type MarkupNode, unescapedPlaceholders, withKeys } from "./markup.js";

const BLANK = /^[ \t\r\n]*$/;

let saxes: typeof import("saxes") | undefined;

/** Nothing if it is not well-formed, or nests too deep. */
export function readXml(source: string): Element | undefined {
  saxes ??= createRequire(import.meta.url)("saxes") as typeof import("saxes");
  const parser = new saxes.SaxesParser({ xmlns: true });
  const document: Element = { key: "", tag: "", attributes: [], children: [] };
  const open = [{ element: document, uri: "" }];
  const current = (): (typeof open)[number] => open.at(-1) as (typeof open)[number];
  const addText = (text: string): void => {
    const { children } = current().element;
    const [last, value] = [children.at(-1), unescapedPlaceholders(text, "xml")];
    if (last && !isElement(last)) last.value = `${last.value}${value}`;
    else if (value !== "" && open.length > 1) children.push({ key: "", value });
  };
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("doctype", (text) => document.attributes.push(["doctype", text.replace(/\s+/g, " ").trim()]));
  parser.on("processinginstruction", ({ target, body }) => {
    const children = [{ key: "", value: body.trim() }];
    current().element.children.push({ key: "", tag: `?${target}`, attributes: [], children });
  });
  parser.on("opentag", (tag) => {
    if (open.length > MAX_NESTING) throw new RangeError();
    const attributes = attributesOf(tag, (prefix) => parser.resolve(prefix));
    if (tag.uri !== current().uri) attributes.push(["xmlns", tag.uri]);
    const element = { key: "", tag: tag.local, attributes, children: [] };
    current().element.children.push(element);
    open.push({ element, uri: tag.uri });
  });
  parser.on("closetag", () => {
    const { element } = current();
    if (isOnlyIndented(element)) element.children = element.children.filter(isElement);
    open.pop();
  });
  try {
    parser.write(source).close();
  } catch {
    return undefined;
  }
  return withKeys(document, true);
}

/** A name in a namespace is written `{uri}name`, in a value such as that of `xsi:type` too. */
function attributesOf(
  { attributes }: SaxesTagNS,
  resolve: (prefix: string) => string | undefined,
): Attribute[] {
  return Object.values(attributes).flatMap(({ name, prefix, local, uri, value }): Attribute[] => {
    if (name === "xmlns" || prefix === "xmlns") return [];
    const resolved = value.replace(/^([\w.-]+):(?=[\w.-]+$)/, (whole, used: string) =>
      typeof resolve(used) === "string" ? `{${resolve(used)}}` : whole,
    );
    return [
      [prefix === "" || prefix === "xml" ? name : `{${uri}}${local}`, unescapedPlaceholders(resolved, "xml")],
    ];
  });
}

/** A space that stands alone in an element is its value. */
function isOnlyIndented({ attributes, children }: Element): boolean {
  const isLayout = (node: MarkupNode): boolean =>
    isElement(node) ||
    (BLANK.test(String(node.value)) && (children.length > 1 || String(node.value).includes("\n")));
  return children.every(isLayout) && !attributes.some((each) => each.join() === "xml:space,preserve");
}
