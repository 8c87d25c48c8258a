// Finds the credentials whose name stands above them or beside them. A reader of JSON, YAML or XML reports to it.

import { downgraded, isSensitive, lettersOf, type Names } from "./names.js";
import type { SecretSpan } from "./spans.js";
import { looksLikeProse } from "./values.js";
import type { NameKind } from "./vocabulary.js";

/** Is told of the objects, lists and elements of a text, and of the values in them. */
export interface FieldVisitor {
  /** `at` is where it begins. An item of a list has the name of the list. */
  open(name: string, at: number): void;
  add(field: SecretSpan): void;
  close(): void;
}

export interface NameWithKind {
  name: string;
  kind: NameKind;
}

interface Group {
  name: string;
  /** The sensitive name that stands above it. */
  owner: NameWithKind | undefined;
  /** The sensitive name that a field of it states, as in `"name": "password"`. */
  label?: NameWithKind;
  /** Where its own values begin among those that wait for a label. */
  from: number;
  isJwk?: true;
  keyParts?: SecretSpan[];
  isKubernetesSecret?: true;
  data?: SecretSpan[];
}

/** Deeper groups count as part of the last one. */
const MAX_DEPTH = 256;
/** RFC 7518, section 6. */
const PRIVATE_JWK_PART = /^(?:[dpqk]|d[pq]|qi)$/;
const NAME = /^[\p{L}_$/:.-][\p{L}\d_$/:.[\]-]{0,100}(?: [\p{L}\d]{1,20}){0,2}$/u;

export class NestedFields implements FieldVisitor {
  readonly #names: Names;
  readonly #isRequest: boolean;
  readonly #report: (kind: NameKind, span: SecretSpan) => void;
  readonly #groups: Group[] = [{ name: "", owner: undefined, from: 0 }];
  readonly #waiting: SecretSpan[] = [];
  #tooDeep = 0;

  constructor(names: Names, isRequest: boolean, addIfSecret: (kind: NameKind, span: SecretSpan) => void) {
    this.#names = names;
    this.#isRequest = isRequest;
    this.#report = addIfSecret;
  }

  open(name: string): void {
    if (this.#groups.length === MAX_DEPTH) this.#tooDeep++;
    else this.#groups.push({ name, owner: this.#ownerOf(name), from: this.#waiting.length });
  }

  add(field: SecretSpan): void {
    const { name, value } = field;
    const group = this.#groups.at(-1) as Group;
    const kind = this.#names.kindOf(name);
    const role = this.#names.roleOf(name);
    if (isSensitive(kind)) this.#report(kind, field);
    if (
      group.owner &&
      name !== group.owner.name &&
      (this.#isRequest || group.owner.kind === "named" || !looksLikeProse(value))
    )
      this.#report(this.#kindBelow(group.owner, name), { ...field, name: group.owner.name });
    if (role === "value") this.#waiting.push(field);
    if (name === "kind" && value === "Secret") group.isKubernetesSecret = true;
    else if (isSensitiveFlag(name, value))
      group.label ??= { name: "secret", kind: this.#names.kindOf(name) === "kept" ? "kept" : "likely" };
    else if (role === "label") {
      const kind = kindOfLabel(this.#names, name, value);
      if (kind !== "plain" && (!group.label || group.label.kind === "likely" || kind === "kept"))
        group.label = { name: value, kind };
    }
    if (name === "kty") group.isJwk = true;
    else if (name.length <= 2 && PRIVATE_JWK_PART.test(name)) group.keyParts = pushed(group.keyParts, field);
    const parent = this.#groups.at(-2);
    if (parent && (group.name === "data" || group.name === "stringData"))
      parent.data = pushed(parent.data, field);
  }

  /** Says that the values of the open group are no credentials unless they look like one, as those of a button. */
  downgradeLabel(): void {
    const { label } = this.#groups.at(-1) as Group;
    if (label) label.kind = downgraded(label.kind);
  }

  close(): void {
    if (this.#tooDeep > 0) this.#tooDeep--;
    else if (this.#groups.length > 1) this.#reportGroup(this.#groups.pop() as Group);
  }

  end(): void {
    for (const group of this.#groups.toReversed()) this.#reportGroup(group);
  }

  #reportGroup({ name, label, from, isJwk, keyParts = [], isKubernetesSecret, data = [] }: Group): void {
    if (label)
      // The option of a list, such as {"label": "Password", "value": "password"}, repeats its label.
      for (const field of this.#waiting.slice(from))
        if (label.name === "password" || lettersOf(field.value) !== lettersOf(label.name))
          this.#report(label.kind, { ...field, name: label.name });
    // The label of {"value": {"text": "…"}} stands one level up.
    if (label || this.#names.roleOf(name) !== "value") this.#waiting.length = from;
    if (isJwk) for (const part of keyParts) this.#report("sure", { ...part, name: `jwk ${part.name}` });
    if (isKubernetesSecret) for (const field of data) this.#report("sure", field);
  }

  #ownerOf(name: string): NameWithKind | undefined {
    const { owner } = this.#groups.at(-1) as Group;
    const kind = this.#names.kindOf(name);
    if (kind === "kept") return { name, kind };
    if (owner?.kind === "named" || owner?.name === name) return owner;
    // A path, as in an OpenAPI document, names no credential.
    if (isSensitive(kind) && !name.includes("/")) return { name, kind };
    const role = this.#names.roleOf(name);
    return role === "value" || (role === "other" && owner && this.#names.isOfPassword(owner.name))
      ? owner
      : undefined;
  }

  #kindBelow(owner: NameWithKind, name: string): NameKind {
    const role = this.#names.roleOf(name);
    if (owner.kind === "named") return "named";
    if (role === "value")
      return /credentials?$/i.test(owner.name) && owner.kind === "likely" ? "sure" : owner.kind;
    if (owner.kind === "kept" || (role !== "other" && name.toLowerCase() !== "key")) return "plain";
    if (owner.kind === "doubtful") return role === "other" ? "plain" : "doubtful";
    const isChosen =
      this.#isRequest && role === "other" && owner.kind !== "likely" && this.#names.isOfPassword(owner.name);
    return isChosen ? "plural" : "likely";
  }
}

/** The kind of the values beside a field such as `"name": "password"`. */
export function kindOfLabel(names: Names, field: string, label: string): NameKind {
  const kind = label.length <= 150 && NAME.test(label) ? names.kindOf(label) : "plain";
  if (!isSensitive(kind)) return "plain";
  // A "type": "token" may be a word or a coin, and "Reset password" is a title.
  const isVague = /^(?:type|kind)$/i.test(field)
    ? /^(?:token|secret|pin|nmtoken)s?$/i.test(label)
    : field === "id";
  const isTitle = label.includes(" ") && !/^(?:api|access|client|new|old|current|admin|db) /i.test(label);
  return (isVague && !/^pass/i.test(label)) || isTitle || /^pass$/i.test(label) ? downgraded(kind) : kind;
}

/** As in {"key": "db", "value": "…", "sensitive": true}. */
export function isSensitiveFlag(name: string, value: string): boolean {
  return value === "true" && /^(?:is_?)?(?:secret|sensitive|secured|masked)$/i.test(name);
}

function pushed(spans: SecretSpan[] = [], span: SecretSpan): SecretSpan[] {
  spans.push(span);
  return spans;
}
