// Delta debugging: takes ever smaller parts out of a list for as long as what is left will do.

/**
 * `without` gives what is left of the list if that still shows the failure, which may be less than was asked for.
 * At the end, no single item can be taken out.
 */
export async function minimize<Item>(
  items: Item[],
  without: (part: Item[]) => Promise<Item[] | undefined>,
): Promise<void> {
  let left = items;
  for (
    let size = Math.ceil(left.length / 2);
    left.length > 0;
    size = Math.ceil(Math.min(size, left.length) / 2)
  ) {
    const before = left.length;
    // From the back, since later exchanges depend on earlier ones.
    for (let end = left.length; end > 0; end = Math.min(end - size, left.length))
      left = (await without(left.slice(Math.max(0, end - size), end))) ?? left;
    if (size === 1 && left.length === before) return;
  }
}
