// Pairs expected items with actual ones, as many as possible (bipartite matching).

/**
 * For each actual index, the expected index paired with it. Taking the first fit is not enough: a loose
 * matcher could take the one item that a stricter one needs.
 */
export function pairUp(
  expectedCount: number,
  actualCount: number,
  fits: (expected: number, actual: number) => boolean,
): (number | undefined)[] {
  const partners = new Array<number | undefined>(actualCount).fill(undefined);
  const place = (expected: number, tried: Set<number>): boolean => {
    let spot = partners.findIndex((partner, actual) => partner === undefined && fits(expected, actual));
    for (let actual = 0; spot < 0 && actual < actualCount; actual++) {
      const partner = partners[actual];
      if (partner === undefined || tried.has(actual) || !fits(expected, actual)) continue;
      tried.add(actual);
      if (place(partner, tried)) spot = actual;
    }
    if (spot >= 0) partners[spot] = expected;
    return spot >= 0;
  };
  for (let expected = 0; expected < expectedCount; expected++) place(expected, new Set());
  return partners;
}
