// What an answer offers to later requests: ids, cursors and credentials, each with the code that reads it there.

import { isCursorName, isIdName } from "../../parity/comparison/ids/kinds.js";
import { timestampFormat } from "../../parity/comparison/time/timestamps.js";
import { looksRandom } from "../../parity/recording/issued.js";
import { PLACEHOLDERS } from "../../parity/recording/placeholders.js";
import { fieldAt, type Leaf, type Location, leavesUnder } from "../../parity/rules/paths.js";
import { decoded, looksChosen } from "../../parity/rules/routes.js";
import { utf16Literal } from "../../source/quoting.js";
import { type Json, typeOf } from "../../support/exact-json.js";
import { access } from "./code.js";
import { isIdentifying } from "./domains.js";
import type { Sample } from "./samples.js";

const MAX_LEAVES = 2000;
const URL_LIKE = /^<?(https?:\/\/|\/)\S/;
const IN_URL = /([\w[\]-]+)(?=([/=])([\w%~.:@+-]+))/g;
/** A short label would stand too early in another page. */
const LABEL_LENGTH = { inPage: 24, least: 3, most: 80 };

export interface Offer {
  /** For a credential, its variable. */
  value: Json;
  isCredential: boolean;
  /** Where it stands. For a part of a URL, a field of the name that goes before it there. */
  location: Location;
  /** An expression of `answer`. */
  reading: string;
}

/** Those in the body first, and the shallower first among them. */
export function offersOf({ answer, status, operation }: Sample): Offer[] {
  const inBody = leavesUnder(answer.body, ["body"]).slice(0, MAX_LEAVES);
  const inHeaders = Object.entries(answer.headers).map(
    ([name, value]): Leaf => [["headers", name], String(value)],
  );
  return [...inBody.sort(([a], [b]) => a.length - b.length), ...inHeaders].flatMap(([location, value]) => {
    const credentials = typeof value === "string" ? credentialsIn(value, location) : [];
    if (credentials.length > 0 || status >= 400 || !/string|number/.test(typeOf(value))) return credentials;
    const field = fieldAt(location);
    if (typeof value === "string" && URL_LIKE.test(value)) return idsInUrl(value, location);
    const isRandom =
      typeof value === "string" && !/\s/.test(value) && looksRandom(value) && !timestampFormat(value);
    const isId = isIdentifying(field) || isCursorName(field) || isRandom || (operation && field === "result");
    return isId && value !== ""
      ? { value, isCredential: false, location, reading: `answer${access(location)}` }
      : [];
  });
}

function credentialsIn(text: string, location: Location): Offer[] {
  return [...text.matchAll(PLACEHOLDERS)].flatMap(
    ({ 0: written, 1: variable = "", 2: forms = "", index }) => {
      const found = readingOf(text, location, index, written);
      const reading = forms.endsWith(":url") ? `decodeURIComponent(${found} ?? "")` : found;
      return found && reading ? { value: variable, isCredential: true, location, reading } : [];
    },
  );
}

function idsInUrl(url: string, location: Location): Offer[] {
  return [...url.matchAll(IN_URL)].flatMap(({ 1: name = "", 2: separator, 3: written = "", index }) => {
    const isId = separator === "/" ? looksChosen(written) : isIdName(name) || isCursorName(name);
    const found = isId && readingOf(url, location, index + name.length + 1, written);
    if (!found) return [];
    const part = separator === "/" ? `${found}?.split("/")[0]` : found;
    return {
      value: decoded(written),
      isCredential: false,
      location: ["headers", separator === "/" ? `${name} id` : name],
      reading: written.includes("%") ? `decodeURIComponent(${part} ?? "")` : part,
    };
  });
}

/** By the shortest label before it that stands nowhere earlier. Nothing if there is none. */
function readingOf(text: string, location: Location, start: number, written: string): string | undefined {
  const whole = `answer${access(location)}`;
  if (written === text) return location[0] === "headers" ? `${whole}?.toString()` : whole;
  const before = text.slice(Math.max(0, start - LABEL_LENGTH.most), start).replace(/^.*\}\}/s, "");
  const labels = [...before.matchAll(/\b\w/g)]
    .map(({ index }) => before.slice(index))
    .filter((label) => text.indexOf(label) === start - label.length);
  const wanted = location.length === 1 ? LABEL_LENGTH.inPage : LABEL_LENGTH.least;
  const label = labels.findLast(({ length }) => length >= wanted) ?? labels[0];
  return label && `textAfter(${utf16Literal(label)}, ${whole})`;
}
