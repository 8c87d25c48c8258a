// Delta debugging: takes ever smaller parts out of a list for as long as what is left still shows a failure.

/** Gives what is left of the list without `part`, if that still fails. It may be less than was asked for. */
export type TryWithout<Item> = (part: Item[]) => Promise<Item[] | undefined>;

/** At the end, no single item can be taken out. */
export async function minimize<Item>(items: Item[], tryWithout: TryWithout<Item>): Promise<void> {
  let [before, left] = [items, await removeHalvingParts(items, tryWithout)];
  // An item that had to stay may be free to go once an earlier one is gone.
  while (left.length < before.length) [before, left] = [left, await removeParts(left, 1, tryWithout)];
}

/** A pass with halves, one with quarters, and so on down to single items. Gives what is left. */
export async function removeHalvingParts<Item>(items: Item[], tryWithout: TryWithout<Item>): Promise<Item[]> {
  let left = items;
  for (let size = Math.ceil(items.length / 2); size > 0; size = Math.floor(size / 2))
    left = await removeParts(left, size, tryWithout);
  return left;
}

/** One pass with parts of one size. It goes from the back, since later items depend on earlier ones. */
export async function removeParts<Item>(
  items: Item[],
  size: number,
  tryWithout: TryWithout<Item>,
): Promise<Item[]> {
  let left = items;
  for (let end = left.length; end > 0; end = Math.min(end - size, left.length))
    left = (await tryWithout(left.slice(Math.max(0, end - size), end))) ?? left;
  return left;
}
