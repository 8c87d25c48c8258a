// Starts the long files first, so that no worker is left with one at the end. Vitest goes by their size in bytes.

import { BaseSequencer } from "vitest/node";

const LONG = /\/test\/(end-to-end\/|cheats\/|cli\/twin|loop\/loop)/;

export default class LongFirst extends BaseSequencer {
  async sort(files) {
    const sorted = await super.sort(files);
    return sorted.toSorted((a, b) => LONG.test(b.moduleId) - LONG.test(a.moduleId));
  }
}
