// The cases of a large report repeat a few lists of suites, files and markers. This keeps each list once.

import { ownCopy } from "./report.js";

export class SharedLists {
  readonly #known = new Map<string, string[]>();

  of(texts: string[]): string[] {
    const key = JSON.stringify(texts);
    const list = this.#known.get(key) ?? texts.map(ownCopy);
    this.#known.set(key, list);
    return list;
  }
}
