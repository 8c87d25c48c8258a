// Lengths of time, and their words.

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const NAMES = new Map([
  [DAY, "d"],
  [HOUR, "h"],
  [MINUTE, "min"],
  [SECOND, "s"],
  [1, "ms"],
]);

/** The longest first. */
export const UNITS = [...NAMES.keys()];

/** As in `2030-01-01 00:01:00.001 UTC, 1 min later`. */
export function describeInstant(time: number, previous: number | undefined): string {
  const date = new Date(time).toISOString().replace("T", " ").replace("Z", " UTC");
  if (previous === undefined || previous === time) return `at ${date}`;
  let rest = time - previous;
  const parts = [...NAMES].flatMap(([unit, name]) => {
    const amount = Math.floor(rest / unit);
    rest %= unit;
    return amount > 0 ? `${amount} ${name}` : [];
  });
  return `at ${date}, ${parts.join(" ")} later`;
}
