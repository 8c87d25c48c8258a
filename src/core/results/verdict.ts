// The four verdicts.

export type Verdict = "green" | "red" | "unknown" | "needs-person";

export const EXIT_CODES: Record<Verdict, number> = { green: 0, red: 1, unknown: 2, "needs-person": 3 };

/** The verdict that stands where several apply. No verdict at all is `unknown`, never green. */
export function worstOf(verdicts: Verdict[]): Verdict {
  const precedence: Verdict[] = ["needs-person", "red", "unknown", "green"];
  return precedence.find((verdict) => verdicts.includes(verdict)) ?? "unknown";
}
