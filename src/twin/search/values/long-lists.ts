// fast-check keeps lists and texts near ten items, whatever `maxLength` says. This finds the declared limits, by
// drawing longer ones and asking the arbitrary whether they are its own.

import { modelId } from "../../../core/values/model-ids.js";
import type { DrawContext } from "../../arbitraries.js";
import { type ArgumentSource, draw } from "../../draws.js";
import { isLengthRange, type LongList, Rng, type Steering } from "../../rng.js";

/** A refusal of a long text is slow, so the likely limits are tried first. A longer one is a limit in name only. */
const LIKELY_LIMITS = [
  10, 16, 20, 30, 32, 40, 50, 64, 80, 100, 128, 140, 200, 255, 256, 300, 500, 512, 1000, 1024,
];
const MAX_LISTS = 4;
const ANY_ID: DrawContext = { pickId: (kind) => modelId(kind, 1), pickRepeat: () => undefined };

const known = new WeakMap<object, LongList[]>();

export function longListsOf(source: ArgumentSource): LongList[] {
  if (!known.has(source.arbitrary)) {
    const choices = drawWith(source)?.recipe?.choices ?? [];
    const lengths = choices.filter(({ min, max }) => isLengthRange(min, max)).slice(0, MAX_LISTS);
    known.set(
      source.arbitrary,
      lengths.flatMap(({ max: usual }, nth) => {
        const max = limitOf((length) => drawWith(source, { nth, max: length }) !== undefined, Number(usual));
        return max > usual ? [{ nth, max }] : [];
      }),
    );
  }
  return known.get(source.arbitrary) as LongList[];
}

/** `usual` where no longer list fits, or every one does. */
function limitOf(fits: (length: number) => boolean, usual: number): number {
  let longest = usual;
  for (const likely of [usual, ...LIKELY_LIMITS.filter((each) => each > usual)]) {
    if (fits(likely + 1)) {
      longest = likely + 1;
      continue;
    }
    let [tooLong, length] = [likely + 1, likely];
    while (longest + 1 < tooLong) {
      if (fits(length)) longest = length;
      else tooLong = length;
      length = Math.floor((longest + tooLong) / 2);
    }
    return longest;
  }
  return usual;
}

/** The other lists get one item, so that those inside them are met. */
function drawWith(source: ArgumentSource, longList?: LongList): ReturnType<typeof draw> {
  let lists = 0;
  const steering: Steering = (min, max) => {
    const isLong = lists === longList?.nth && max === longList.max;
    if (!isLong && !isLengthRange(min, max)) return undefined;
    lists++;
    return isLong ? max : Math.max(Number(min), 1);
  };
  try {
    return draw(source, new Rng(0), ANY_ID, steering, { longList });
  } catch {
    // The choice was no length, and the user's own code has met a value beyond its range.
    return undefined;
  }
}
