// Pairs expected items with actual ones, as many as possible (bipartite matching).

/** For each expected index, the actual one that is paired with it. */
export type Partners = (number | undefined)[];

/** Taking the first fit is not enough: a loose matcher could take the one item that a stricter one needs. */
export function pairUp(
  expectedCount: number,
  actualCount: number,
  fits: (expected: number, actual: number) => boolean,
): Partners {
  const partners: Partners = new Array(expectedCount).fill(undefined);
  const takenBy = new Array<number | undefined>(actualCount).fill(undefined);
  const place = (expected: number, tried: Set<number>): boolean => {
    let found = takenBy.findIndex((taker, actual) => taker === undefined && fits(expected, actual));
    for (let actual = 0; found < 0 && actual < actualCount; actual++) {
      const taker = takenBy[actual];
      if (taker === undefined || tried.has(actual) || !fits(expected, actual)) continue;
      tried.add(actual);
      if (place(taker, tried)) found = actual;
    }
    if (found >= 0) [takenBy[found], partners[expected]] = [expected, found];
    return found >= 0;
  };
  for (let expected = 0; expected < expectedCount; expected++) place(expected, new Set());
  return partners;
}
