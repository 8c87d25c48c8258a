// The names of tests, parts of which may be computed when the tests run.

/** Stands in a name for a part that is computed. */
export const ANY = "\0";

/** Nothing in these names is known before the run. */
export function isComputed(names: string[]): boolean {
  return names.every((name) => name.includes(ANY) && !/[\p{L}\p{N}]/u.test(name));
}

/** Whether `name` is `pieces` with anything between them. */
export function matchesPieces(name: string, pieces: string[]): boolean {
  if (pieces.length === 1) return name === pieces[0];
  const [start = "", end = ""] = [pieces[0], pieces.at(-1)];
  if (!name.startsWith(start) || !name.endsWith(end)) return false;
  let offset = start.length;
  for (const piece of pieces.slice(1, -1)) {
    const found = name.indexOf(piece, offset);
    if (found < 0) return false;
    offset = found + piece.length;
  }
  return offset <= name.length - end.length;
}
