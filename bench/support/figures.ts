// Sums up measurements, and prints them as Markdown.

type Cell = string | number;

export function printTable(head: string[], rows: Cell[][]): void {
  const shown = (cell: Cell): Cell => (Number.isNaN(cell) ? "–" : cell);
  const lines = [head, head.map(() => "---"), ...rows];
  console.log(`${lines.map((cells) => `| ${cells.map(shown).join(" | ")} |`).join("\n")}\n`);
}

/** For a result that makes the figures doubtful. It also fails the command. */
export function alert(message: string): void {
  console.log(`**ALERT: ${message}**\n`);
  process.exitCode = 1;
}

export function sum(values: number[]): number {
  return values.reduce((a, b) => a + b, 0);
}

/** NaN if there are none. */
export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (index: number): number => sorted[index] ?? Number.NaN;
  return (at((sorted.length - 1) >> 1) + at(sorted.length >> 1)) / 2;
}

export function geometricMean(values: number[]): number {
  return Math.exp(sum(values.map(Math.log)) / values.length);
}

export function percent(part: number, whole: number): string {
  return whole === 0 ? "–" : `${((100 * part) / whole).toFixed(1)}%`;
}

/** As "50.0% (1/2)". */
export function share<Item>(items: Item[], counts: (item: Item) => boolean): string {
  const part = items.filter(counts).length;
  return items.length === 0 ? "–" : `${percent(part, items.length)} (${part}/${items.length})`;
}
