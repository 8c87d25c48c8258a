// Finds credentials among the fields of a form, multipart or not.

import { nestedFieldsFor } from "./brackets.js";
import { withoutDecoding } from "./escapes.js";
import { addIfSecret, type SecretSearch, type SecretSpan } from "./spans.js";

const PART = /^content-disposition:[^\r\n]{0,200}?[; ]name=(?:"([^"\r\n]*)"|([^;\s]+))/im;
const LAST_WORD = /^(.*?)[[.]?(\w*)\]?$/s;

export function findInMultipart(text: string, boundary: string, search: SecretSearch): void {
  const fields: SecretSpan[] = [];
  let offset = 0;
  for (const part of text.split(`--${boundary}`)) {
    const gap = /\r?\n\r?\n/.exec(part);
    const match = gap && PART.exec(part.slice(0, gap.index));
    const start = gap && match ? gap.index + gap[0].length : 0;
    const value = part.slice(start, part.endsWith("\r\n") ? -2 : part.endsWith("\n") ? -1 : undefined);
    if (match) {
      const name = match[1] ?? match[2] ?? "";
      const field = { start: offset + start, end: offset + start + value.length, name, value };
      addIfSecret(search, search.names.kindOf(name), field);
      fields.push(field);
    }
    search.within(withoutDecoding(value), offset + start);
    offset += part.length + 2 + boundary.length;
  }
  findPairs(text, fields, search);
}

/** As in `env[0][name]=TOKEN&env[0][value]=…`, and `name=a&value=1&name=password&value=…`. */
export function findPairs(text: string, fields: SecretSpan[], search: SecretSearch): void {
  const nested = nestedFieldsFor(search, text);
  let group: string | undefined;
  const seen = new Set<string>();
  for (const field of fields) {
    const [, prefix = "", name = ""] = LAST_WORD.exec(field.name.slice(-100)) ?? [];
    if (prefix !== group || seen.has(name)) {
      nested.close();
      nested.open(prefix.replace(/\]$/, ""));
      seen.clear();
      group = prefix;
    }
    seen.add(name);
    nested.add({ ...field, name });
  }
  nested.end();
}
