// The values of a recording's placeholders: from the new system's answers, else from outside.

import { createHash } from "node:crypto";
import type { IdTable } from "../../../core/compare/id-table.js";
import { learnSecret } from "../../../output/conceal.js";
import { fromUtf8 } from "../../../secrets/escapes.js";
import { outOfLayer, underLayers } from "../../../secrets/layers.js";
import type { Json } from "../../../support/exact-json.js";
import { groupBy } from "../../../support/lists.js";
import type { CredentialFacts } from "../../recording/credentials.js";
import { fits, isOfKey } from "../../recording/fingerprints.js";
import { isOneTimeCode, isSessionCookie, isSignature, looksRandom } from "../../recording/issued.js";
import {
  fillPlaceholders,
  layersOf,
  OPENING,
  SECRET_PREFIX,
  type Secret,
  splitAtPlaceholders,
} from "../../recording/placeholders.js";
import type { AnswerJson } from "../answer-json.js";
import { type LeafMismatch, OTHER_VALUE } from "../difference.js";
import { credentialsIn, learnSecretsOf } from "./find.js";

/** Inside a longer text, a credential must not swallow what follows it, such as a cookie's next attribute. */
const INNER_VALUE =
  /^("[^"\s]+"|[^\s;&"'<>]+|-----BEGIN [A-Z\d ]+-----[\s\w+/=]+-----END [A-Z\d ]+-----\s?)$/;
/** What a program prints for a value that it does not have. */
export const NO_VALUE = /^(undefined|null|None|NaN|<nil>|\[object Object\])$/;
/** A word, or a short number. No system issues such a token. */
const PLAIN = /^(\p{L}{0,9}|[\p{L} _.*•-]{0,15}(?<=[ _.*•-]\p{L}*)|[A-Z\d]{0,6}|\d{0,12}|0x[\da-fA-F]*)$/u;
const MAX_TRIED_ENDS = 200;
/** In the id table, each variable is an id of this kind. */
const KIND = "{{credential}}";

/** What a recording, or the environment, knows of the values of its placeholders. */
export interface SecretSource {
  /** For a credential that no answer gives. */
  given(variable: string): string | undefined;
  factsOf(variable: string): CredentialFacts | undefined;
}

/** Of a credential in an answer. "chosen": the system may choose it. "unknown": nothing says what it has to be. */
export interface CredentialStatus {
  as: "equal" | "chosen" | "unknown" | "other";
  variable: string;
  value: string;
}

const BY_WEIGHT: CredentialStatus["as"][] = ["equal", "chosen", "unknown", "other"];

export class Secrets {
  readonly #ids: IdTable;
  readonly source: SecretSource;

  constructor(ids: IdTable, source: SecretSource) {
    this.#ids = ids;
    this.source = source;
  }

  /** `written` puts a value into the syntax around it. */
  fill(text: string, written: (value: string) => string = (value) => value): string {
    if (!text.includes(OPENING)) return text;
    return fillPlaceholders(text, (secret) => {
      const { variable, forms } = secret;
      const value = this.#valueOf(variable) ?? this.#take(variable, forms.includes("number"));
      const escaped = underLayers(value, layersOf(secret));
      return /^(raw|utf16)/.test(forms.at(-1) ?? "") ? escaped : written(escaped);
    });
  }

  /**
   * Nothing if `actual` is `expected` with a credential in each placeholder; else why not. `literal` rewrites
   * the text between them. With `rebinds`, the latest value stands.
   */
  mismatch(
    expected: string,
    actual: string,
    literal: (text: string) => string,
    rebinds = false,
  ): LeafMismatch | undefined {
    const parts = splitAtPlaceholders(expected).map((part) =>
      typeof part === "string" ? literal(part) : part,
    );
    const first = parts[0] as string;
    if (!actual.startsWith(first)) return OTHER_VALUE;
    let at = first.length;
    for (let index = 1; index < parts.length; index += 2) {
      const [secret, after] = [parts[index] as Secret, parts[index + 1] as string];
      const end =
        index + 2 === parts.length ? actual.length - after.length : this.#endOf(secret, after, actual, at);
      if (end <= at || !actual.startsWith(after, end)) return OTHER_VALUE;
      const isInJson =
        actual[at - 1] === '"' && actual[end] === '"' && !/^(json|raw|csv)$/.test(secret.forms.at(-1) ?? "");
      const written = isInJson ? unescaped(actual.slice(at, end)) : actual.slice(at, end);
      const isAlone = parts.length === 3 && first === "" && after === "" && !written.includes("\n");
      const mismatch = this.#bind(secret, written, isAlone, rebinds);
      if (mismatch) return mismatch;
      at = end + after.length;
    }
    return at === actual.length ? undefined : OTHER_VALUE;
  }

  /** After `mismatch` has found none: the weakest status among the credentials of `expected`. */
  statusIn(expected: Json): CredentialStatus | undefined {
    if (typeof expected !== "string" || !expected.includes(OPENING)) return undefined;
    const statuses = variablesOf(expected).flatMap((variable) => {
      const value = this.#valueOf(variable);
      return value === undefined ? [] : { as: this.#statusOf(variable, value), variable, value };
    });
    return statuses.sort((a, b) => BY_WEIGHT.indexOf(b.as) - BY_WEIGHT.indexOf(a.as))[0];
  }

  /** For one that a dependency's recorded answer gives. Without a value from outside, any will do. */
  supply({ variable, forms }: Secret): void {
    if (this.#valueOf(variable) !== undefined) return;
    const hash = createHash("sha256").update(variable).digest();
    const madeUp = forms.includes("number")
      ? String(hash.readUInt32BE())
      : `made-up-${hash.toString("hex", 0, 12)}`;
    this.#keep(variable, this.source.given(variable) ?? madeUp);
    this.#ids.remember(`released ${variable}`, "");
  }

  /** An old answer gave it and no new one did, so requests are sent with a dummy. */
  wasNeverGiven(variable: string): boolean {
    return this.#ids.recall(`never given ${variable}`) !== undefined;
  }

  /** A mask lets the system choose those of `expected`. */
  release(expected: string): void {
    for (const variable of variablesOf(expected)) this.#ids.remember(`released ${variable}`, "");
  }

  /** For an answer that differs, or whose credentials are ignored. One that was not in its place is taken by its name. */
  takeByName(recorded: AnswerJson, actual: AnswerJson): void {
    const text = JSON.stringify(recorded);
    const byValue = new Map(credentialsIn(actual).map((credential) => [credential.value, credential]));
    const found = [...byValue.values()].filter(({ value }) => !this.#ids.ownerOf(KIND, value));
    const byName = groupBy(found.toReversed(), ({ name }) => SECRET_PREFIX + name);
    for (const part of splitAtPlaceholders(text)) {
      if (typeof part === "string" || this.#valueOf(part.variable) !== undefined) continue;
      const { value } = byName.get(part.variable.replace(/_\d+$/, ""))?.pop() ?? {};
      if (value !== undefined) this.#keep(part.variable, value);
    }
    learnSecretsOf(text, found);
  }

  /** With none given, the old system refused it, or the answer that should have given it has differed already. */
  #take(variable: string, isNumber: boolean): string {
    const value = this.source.given(variable);
    if (value !== undefined) return this.#keep(variable, value);
    if (this.source.factsOf(variable)) this.#ids.remember(`never given ${variable}`, "");
    return this.#set(variable, isNumber ? "1" : "not-given");
  }

  #endOf(secret: Secret, after: string, actual: string, at: number): number {
    const { variable } = secret;
    const known = underLayers(this.#valueOf(variable) ?? "", layersOf(secret));
    if (known && actual.startsWith(known + after, at)) return at + known.length;
    const first = actual.indexOf(after, at + 1);
    // A key may itself hold what follows it, such as a line break.
    const tries = isOfKey(this.source.factsOf(variable)?.fingerprint ?? "") ? MAX_TRIED_ENDS : 0;
    for (let [end, left] = [first, tries]; end >= 0 && left-- > 0; end = actual.indexOf(after, end + 1))
      if (this.#fits(variable, valueIn(actual.slice(at, end), secret))) return end;
    return first;
  }

  /** The recorder undid the escapes of a value, and read a header's bytes as UTF-8. */
  #fits(variable: string, value: string): boolean {
    const { fingerprint } = this.source.factsOf(variable) ?? {};
    if (fingerprint === undefined) return false;
    const spellings = [value, unescaped(value), value.replaceAll("+", " "), fromUtf8(value)];
    return spellings.some((spelling) => fits(fingerprint, spelling));
  }

  #statusOf(variable: string, value: string): CredentialStatus["as"] {
    const facts = this.source.factsOf(variable);
    // One that a request had first was filled in by us.
    if (!facts || this.#fits(variable, value)) return "equal";
    const { fingerprint, sentBack } = facts;
    if (sentBack === "as login" || this.#ids.recall(`released ${variable}`) !== undefined) return "chosen";
    if (sentBack === "in a header" && !PLAIN.test(value)) return "chosen";
    if (sentBack && (looksRandom(value) || isOneTimeCode(variable))) return "chosen";
    if (fingerprint !== undefined) return "other";
    const couldBeIssued = isSessionCookie(variable) || looksRandom(value) || !PLAIN.test(value);
    if (couldBeIssued && !isSignature(variable)) return "chosen";
    const given = this.source.given(variable);
    return given === undefined ? "unknown" : given === value ? "equal" : "other";
  }

  #bind(secret: Secret, written: string, isAlone: boolean, rebinds: boolean): LeafMismatch | undefined {
    const { variable, forms } = secret;
    const value = valueIn(written, secret);
    const known = this.#valueOf(variable);
    if (known === value || (forms.includes("url") && known === valueIn(written.replaceAll("+", " "), secret)))
      return undefined;
    const canBeOne =
      isAlone || INNER_VALUE.test(written) || INNER_VALUE.test(value) || this.#fits(variable, value);
    if (!canBeOne || NO_VALUE.test(value)) return OTHER_VALUE;
    if (rebinds) return void this.#keep(variable, value);
    if (known === undefined) this.#ids.add(variable, KIND);
    // It counts even if its variable has had another value since, under a mask.
    const owner = known === undefined ? this.#ids.ownerOf(KIND, value) : undefined;
    if (owner) return { kind: "credential-reused", variable: owner };
    if (this.#ids.bind(variable, { real: value, textual: false }))
      return { kind: "credential-changed", variable };
    learnSecret(variable, value);
    return undefined;
  }

  #keep(variable: string, value: string): string {
    learnSecret(variable, value);
    return this.#set(variable, value);
  }

  #set(variable: string, value: string): string {
    this.#ids.add(variable, KIND);
    this.#ids.assign(variable, { real: value, textual: false });
    return value;
  }

  #valueOf(variable: string): string | undefined {
    return this.#ids.bindingOf(variable)?.real as string | undefined;
  }
}

function valueIn(written: string, secret: Secret): string {
  return layersOf(secret).reduceRight((text, layer) => outOfLayer(text, layer) ?? text, written);
}

function variablesOf(text: string): string[] {
  return splitAtPlaceholders(text).flatMap((part) => (typeof part === "string" ? [] : part.variable));
}

/** For JSON that is compared as text, such as NDJSON. */
function unescaped(written: string): string {
  try {
    return JSON.parse(`"${written}"`);
  } catch {
    return written;
  }
}
