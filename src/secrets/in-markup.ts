// Finds credentials in XML and HTML.

import { nestedFieldsFor } from "./brackets.js";
import { type EscapeLayer, withoutDecoding, withoutEntities } from "./escapes.js";
import { blockOf } from "./literals.js";
import type { NestedFields } from "./nested-fields.js";
import { mayHoldMore, type SecretSearch, type SecretSpan } from "./spans.js";

const TAG =
  /<(\/?)([A-Za-z_][\w:.-]{0,100})((?:\s+[\w:.@-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>\\]+))?){0,50})\s*(\/?>)?/g;
const ATTRIBUTE = /\s([\w:.@-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'<>\\]+))/g;
const CDATA = "<![CDATA[";
/** Stopping at the next start keeps many unclosed sections from taking quadratic time. */
const CDATA_END = /\]\]>|<!\[CDATA\[/g;
const VOID = /^(?:input|meta|br|hr|img)$/i;
/** In HTML, what these hold is shown to the reader. */
const SHOWN = /^(?:a|b|button|div|h\d|label|legend|li|option|p|span|strong|td|th|title)$/i;
const BUTTON = /\stype\s*=\s*["']?(?:submit|button|reset|checkbox|radio)/i;
const IN_XML: EscapeLayer[] = ["xml"];

export function findInMarkup(text: string, search: SecretSearch): void {
  if (!text.includes("<")) return;
  const nested = nestedFieldsFor(search, text);
  let listKey: string | undefined;
  let hint = search.names.nextHint(text, 0);
  const hasHint = (start: number, end: number): boolean => {
    if (hint >= 0 && hint < start) hint = search.names.nextHint(text, start);
    return hint >= 0 && hint < end;
  };
  for (const { 0: all, 1: slash, 2: tag = "", 3: attributes = "", 4: ending, index } of text.matchAll(TAG)) {
    if (slash) {
      nested.close();
      continue;
    }
    const name = tag.slice(tag.indexOf(":") + 1);
    const end = index + all.length;
    const content = ending === ">" ? contentOf(text, tag, end) : undefined;
    if (content && !SHOWN.test(tag)) {
      // A property list has <key>password</key><string>…</string>.
      nested.add({ ...content, name: listKey ?? name });
      listKey =
        tag === "key" && /^<\/key>\s*<(?:string|data)>/.test(text.slice(content.end, content.end + 200))
          ? content.value
          : undefined;
    }
    nested.open(name);
    if (hasHint(index, end) || /\svalue/i.test(attributes)) {
      const offset = index + 1 + tag.length;
      for (const attribute of attributesIn(attributes, offset)) {
        nested.add(attribute);
        if (hasHint(attribute.start, attribute.end)) searchIn(text, attribute, search);
      }
      addContent(nested, tag, attributes, content);
    }
    if (content && hasHint(content.start, content.end) && !/^(?:script|style)$/i.test(tag))
      searchIn(text, content, search);
    if (ending !== ">" || attributes.endsWith("/") || (VOID.test(tag) && !content)) nested.close();
  }
  nested.end();
}

/** As in <entry key="password">…</entry>. */
function addContent(
  nested: NestedFields,
  tag: string,
  attributes: string,
  content: SecretSpan | undefined,
): void {
  if (content) nested.add({ ...content, name: "value" });
  if (SHOWN.test(tag) || BUTTON.test(attributes)) nested.downgradeLabel();
}

function searchIn(text: string, { start, end, layers }: SecretSpan, search: SecretSearch): void {
  const spelled = text.slice(start, end);
  if (mayHoldMore(spelled))
    search.within(layers === IN_XML ? withoutEntities(spelled) : withoutDecoding(spelled), start);
}

/** Nothing for an element that holds others. */
function contentOf(text: string, tag: string, at: number): SecretSpan | undefined {
  const next = text.indexOf("<", at);
  if (text.startsWith(CDATA, next)) {
    const start = next + CDATA.length;
    CDATA_END.lastIndex = start;
    const end = CDATA_END.exec(text)?.index ?? start;
    return text[end] === "]" ? blockOf(text, start, end, tag) : undefined;
  }
  if (text[next + 1] !== "/" || !text.startsWith(tag, next + 2)) return undefined;
  const content = text.slice(at, next);
  return spanOf(tag, content.trim(), next - content.trimStart().length);
}

function attributesIn(text: string, offset: number): SecretSpan[] {
  return [...text.matchAll(ATTRIBUTE)].map(({ 0: all, 1: name = "", index, ...rest }) => {
    const spelled = rest[2] ?? rest[3] ?? rest[4] ?? "";
    const end = offset + index + all.length - (rest[4] === undefined ? 1 : 0);
    return spanOf(name.slice(name.indexOf(":") + 1), spelled, end - spelled.length);
  });
}

function spanOf(name: string, spelled: string, start: number): SecretSpan {
  const value = spelled.includes("&") ? withoutEntities(spelled).text : spelled;
  return { start, end: start + spelled.length, name, value, layers: IN_XML };
}
