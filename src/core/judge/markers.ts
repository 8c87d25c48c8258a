// The markers by which a test's name says what it covers.

/** Unicode's dashes and its minus, as the inside of a character class. */
export const DASHES =
  "\\u058a\\u05be\\u2010-\\u2015\\u2043\\u2212\\u2e3a\\u2e3b\\ufe31\\ufe32\\ufe58\\ufe63\\uff0d";
const ANY_DASH = new RegExp(`[${DASHES}]`, "g");

/** No id holds a dash, so one that was copied from a document stands for a hyphen. */
export function withHyphens(name: string): string {
  return name.replace(ANY_DASH, "-");
}

export interface Markers {
  /** From `[spot: ID]`: these must exist in the graph. */
  claims: string[];
  /** From `[ID]`: runners put parameters in brackets too, so these count only if they exist. */
  mentions: string[];
}

export function markersIn(names: string[]): Markers {
  const claims = new Set<string>();
  const mentions = new Set<string>();
  for (const name of names) {
    for (const [, content = ""] of withHyphens(name).matchAll(/\[([^[\]]+)\]/g)) {
      const claimed = /^\s*spot\s*:(.*)$/is.exec(content)?.[1];
      if (claimed === undefined) mentions.add(content);
      else for (const id of claimed.match(/[^\s,]+/g) ?? []) claims.add(id);
    }
  }
  return { claims: [...claims], mentions: [...mentions] };
}

export function markerFor(id: string): string {
  return `[spot: ${id}]`;
}

/** Text for a test's name that cannot be read as a marker. */
export function withoutMarkers(text: string): string {
  return text.replaceAll("[", "(").replaceAll("]", ")");
}
