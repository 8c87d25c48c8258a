// The balance is never stored. It is this projection of an account's entries.

export function balanceOf(entries: readonly number[]): number {
  return entries.reduce((balance, amount) => balance + amount, 0);
}
