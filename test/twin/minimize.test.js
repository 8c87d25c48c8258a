// The delta debugging that twins and replay share.

import { expect, test } from "vitest";
import { minimize, removeHalvingParts } from "../../src/support/minimize.js";

const upTo = (length) => [...Array(length).keys()];

test("delta debugging ends where no single item can go", async () => {
  let best = upTo(100);
  // 90 is needed only while 2 is there, so one pass from the back is not enough.
  const shows = (items) =>
    [3, 57].every((item) => items.includes(item)) && (!items.includes(2) || items.includes(90));
  await minimize(best, async (part) => {
    const left = best.filter((item) => !part.includes(item));
    if (shows(left)) best = left;
    return best === left ? left : undefined;
  });
  expect(best).toEqual([3, 57]);
});

test("parts are tried from the back, and halve down to single items", async () => {
  const parts = [];
  const left = await removeHalvingParts(upTo(7), async (part) => void parts.push(part.join("")));
  expect([parts.join(" "), left]).toEqual(["3456 012 56 34 12 0 6 5 4 3 2 1 0", upTo(7)]);
});
