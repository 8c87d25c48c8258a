// What a whole recording says about each of its placeholders.

import { SpillMap } from "../../support/spill-map.js";
import type { Annotations, Exchange, Headers, Message, RecordedRequest } from "./format.js";
import { isSessionCookie } from "./issued.js";
import { type Secret, splitAtPlaceholders } from "./placeholders.js";

const UNAUTHORIZED = 401;
/** The more telling first. */
const PLACES = ["as login", "in a header", "elsewhere"] as const;

type Place = (typeof PLACES)[number];

/** A credential that is sent before any answer has given it. */
export interface Need {
  line: number;
  /** The old system refused every request that had it, so any value will do. */
  wasRefused: boolean;
}

/** Of a credential that an answer or an event gives. */
export interface CredentialFacts {
  fingerprint?: string;
  /** Where a later request has it. */
  sentBack?: Place;
}

export class Credentials {
  readonly needs = new Map<string, Need>();
  /** It lasts as long as the recording is used, which is as long as the process. */
  readonly #given = new SpillMap();

  factsOf(variable: string): CredentialFacts | undefined {
    const facts = this.#given.get(variable);
    return facts === undefined ? undefined : JSON.parse(facts);
  }

  noteRequest({ request, response }: Exchange, line: number): void {
    for (const variable of variablesIn(request)) {
      const facts = this.factsOf(variable);
      if (!facts) {
        const need = this.needs.get(variable) ?? { line, wasRefused: true };
        this.needs.set(variable, {
          ...need,
          wasRefused: need.wasRefused && response.status === UNAUTHORIZED,
        });
      } else {
        const places = [facts.sentBack, placeIn(request, variable)];
        const sentBack = PLACES.find((place) => places.includes(place));
        if (sentBack !== facts.sentBack) this.#set(variable, { ...facts, sentBack });
      }
    }
  }

  noteAnswer(message: Message, { fingerprints }: Annotations): void {
    for (const variable of variablesIn(message))
      if (!this.needs.has(variable) && this.#given.get(variable) === undefined)
        this.#set(variable, { fingerprint: fingerprints?.[variable] });
  }

  #set(variable: string, facts: CredentialFacts): void {
    this.#given.set(variable, JSON.stringify(facts));
  }
}

/** A browser returns every cookie and every URL, whatever they hold. */
function placeIn({ headers }: RecordedRequest, variable: string): Place {
  const { authorization = "", cookie = "", referer: _, ...others } = headers;
  const isIn = (some: Headers): boolean => variablesIn({ headers: some }).includes(variable);
  const isCookieLogin = isSessionCookie(variable) || !variable.includes("COOKIE_");
  if (isIn({ authorization }) || (isCookieLogin && isIn({ cookie }))) return "as login";
  return isIn(others) ? "in a header" : "elsewhere";
}

export function hasBytes({ body }: Message): boolean {
  return body !== undefined && "base64" in body;
}

export function variablesIn(message: Message): string[] {
  return secretsIn(message).map(({ variable }) => variable);
}

export function secretsIn(message: Message): Secret[] {
  const { body } = message;
  const bytes = body && "base64" in body ? Buffer.from(body.base64, "base64").toString("latin1") : "";
  const parts = splitAtPlaceholders(JSON.stringify(message) + bytes);
  return parts.filter((part): part is Secret => typeof part !== "string");
}
