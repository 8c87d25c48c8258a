// Keeps text in the log of GitHub's runner from being taken for a workflow command.

/** The runner obeys a line that starts with "::" after any blanks, and "##[" anywhere in a line. */
export function withoutCommands(text: string): string {
  return text.replace(/(^|[\r\n])([^\S\r\n]*):(?=:)/g, "$1$2: ").replaceAll("##[", "## [");
}

/** The same JSON value. None of its lines can start with "::". */
export function jsonWithoutCommands(json: string): string {
  return json.replaceAll("##[", "##\\u005b");
}
