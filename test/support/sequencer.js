// Starts the long files first, so that no worker is left with one at the end. Vitest goes by their size in bytes.

import { BaseSequencer } from "vitest/node";

const LONG = [
  "end-to-end/",
  "cheats/",
  "checks/lean",
  "cli/twin",
  "gate/sabotage/",
  "guard/holdout",
  "guard/statements",
  "loop/",
  "source/typed-saboteurs",
  "systems/postgres",
];
const isLong = ({ moduleId }) => LONG.some((start) => moduleId.includes(`/test/${start}`));

export default class LongFirst extends BaseSequencer {
  async sort(files) {
    const sorted = await super.sort(files);
    return sorted.toSorted((a, b) => isLong(b) - isLong(a));
  }
}
