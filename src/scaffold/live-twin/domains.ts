// A domain is a set of values that several operations share: the ids of one kind, the names that clients give to
// things of one kind, or the credentials that go into one header. Its name and its members are guesses. A wrong one
// costs coverage, and cannot make two systems look alike.

import { wordsOf } from "../../parity/comparison/ids/kinds.js";
import { asNumber, type Json } from "../../support/exact-json.js";
import { identifiers } from "./code.js";
import { HELPER_NAMES } from "./helpers.js";

const MAX_VALUES = 8;
const IDENTIFYING =
  /^(ids?|uuid|guid|pk|key|code|slug|sku|handle|name|username|login|number|ref|reference|rev|revision|version|tag|etag)$/;

export interface Domain {
  /** Of its constant in the twin, and the kind of its `ref`. */
  name: string;
  /** Those that the system took, and that it did not make itself. */
  values: Json[];
  /** Any one, to show the format, and for when there is no other. */
  example: Json;
  /** The system issues its values as credentials. */
  isCredential?: boolean;
  /** Its values name the variables that hold the secrets. */
  isInEnvironment?: boolean;
}

export class Domains {
  readonly #byKey = new Map<string, Domain>();
  readonly #name = identifiers(HELPER_NAMES);

  get all(): Domain[] {
    return [...this.#byKey.values()];
  }

  has(key: string): boolean {
    return this.#byKey.has(key);
  }

  /** `wanted` counts only the first time. */
  of(key: string, wanted: Omit<Domain, "values">): Domain {
    if (!this.#byKey.has(key))
      this.#byKey.set(key, {
        ...wanted,
        name: this.#name(wanted.name),
        example: asValue(wanted.example),
        values: [],
      });
    return this.#byKey.get(key) as Domain;
  }
}

export function addValue({ values }: Domain, value: Json): void {
  if (values.length < MAX_VALUES && !values.some((each) => String(each) === String(value)))
    values.push(asValue(value));
}

/** A path has "7" where a body has 7. */
function asValue(value: Json): Json {
  return (typeof value === "string" && /^\d{1,15}$/.test(value) ? asNumber(value) : undefined) ?? value;
}

/** Whether a field's name says that its value tells one thing from another. */
export function isIdentifying(field: string): boolean {
  return IDENTIFYING.test(wordsOf(field).at(-1) ?? "");
}
