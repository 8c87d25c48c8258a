// Delta debugging: takes ever smaller parts out of a list for as long as what is left still shows a failure.

/** Gives what is left of the list without `part`, if that still fails. It may be less than was asked for. */
export type TryWithout<Item> = (part: Item[]) => Promise<Item[] | undefined>;

/** At the end, no single item can be taken out. */
export async function minimize<Item>(items: Item[], tryWithout: TryWithout<Item>): Promise<void> {
  let [left, size] = [items, items.length];
  while (left.length > 0) {
    const before = left.length;
    size = Math.ceil(Math.min(size, before) / 2);
    left = await removeParts(left, size, tryWithout);
    if (size === 1 && left.length === before) return;
  }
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
