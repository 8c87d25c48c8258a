// Keeps a list of files to one line of init's output.

const MAX_LISTED = 5;

export function some(names: string[]): string {
  const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : "";
  return names.slice(0, MAX_LISTED).join(", ") + more;
}
