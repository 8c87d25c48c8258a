// Numbers, times and places in words.

const DIGITS = new Intl.NumberFormat("en-US");

export const digits = (amount: number): string => DIGITS.format(amount);

export function counted(amount: number, singular: string, plural = `${singular}s`): string {
  return `${digits(amount)} ${amount === 1 ? singular : plural}`;
}

export function shortDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

export const inDollars = (amount: number): string => `$${amount.toFixed(2)}`;

export const shortId = (id: string): string => id.slice(0, 10);

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function moment(iso: string): string {
  const day = { day: "numeric", month: "short", year: "numeric" } as const;
  return new Date(iso).toLocaleString("en-GB", {
    ...day,
    hour: "2-digit",
    minute: "2-digit",
    timeZoneName: "short",
  });
}

export function placeOf({ file, line }: { file?: string; line?: number }): string | undefined {
  return file && (line === undefined ? file : `${file}:${line}`);
}
