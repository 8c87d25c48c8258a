// Errors that the user can act on. Each names the place, the cause and the fix.

export interface Place {
  file: string;
  line?: number;
  column?: number;
}

export interface Problem extends Partial<Place> {
  message: string;
  fix: string;
}

/** Bad input or a bad call: shown without a stack trace, and the verdict is `unknown`. */
export class LackmusError extends Error {
  override readonly name = "LackmusError";
  readonly problems: Problem[];

  constructor(problems: Problem | Problem[]) {
    const list = [problems].flat();
    super(list.map(describeProblem).join("\n"));
    this.problems = list;
  }
}

export function mistake(message: string, fix: string, place?: Partial<Place>): LackmusError {
  return new LackmusError({ ...place, message, fix });
}

/** By name, because a twin file may load a second copy of this package. */
export function isLackmusError(error: unknown): error is LackmusError {
  return error instanceof Error && error.name === "LackmusError" && "problems" in error;
}

/** A call that never reached the system. A model cannot expect it either, not even with a bare `throws()`. */
export function misuse(message: string, fix: string): LackmusError {
  return Object.assign(mistake(message, fix), { isMisuse: true });
}

export function isMisuse(error: unknown): boolean {
  return isLackmusError(error) && "isMisuse" in error;
}

/** Any other error is a bug, and is thrown on. */
export function problemsIn(error: unknown): Problem[] {
  if (!isLackmusError(error)) throw error;
  return error.problems;
}

/** Nothing on bad input. Any other error is a bug, and is thrown on. */
export function unlessMistake<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (isLackmusError(error)) return undefined;
    throw error;
  }
}

function describePlace({ file, line, column }: Partial<Place>): string {
  return [file, line, column].filter((part) => part !== undefined).join(":");
}

export function describeProblem(problem: Problem): string {
  const place = problem.file === undefined ? "" : `${describePlace(problem)}: `;
  return `${place}${problem.message}\n  Fix: ${problem.fix}`;
}

export function messageOf(error: unknown): string {
  if (typeof error !== "object" || error === null) return String(error);
  // Node reports a refused connection to a name with two addresses as an error without a message.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return "message" in error ? String(error.message) : Object.prototype.toString.call(error);
}

export function codeOf(error: unknown): string | undefined {
  return typeof error === "object" && error !== null && "code" in error ? String(error.code) : undefined;
}
