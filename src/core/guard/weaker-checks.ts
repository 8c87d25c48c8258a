// For code in a language that Lackmus cannot sabotage, a weaker check can stand in. The verdict then has a note.

import type { Doubted, Experiments, TestEndings } from "./experiments.js";
import type { Refusal } from "./sabotage.js";

export interface WeakerCheck {
  /** Where a test that passes in a copy must not pass: on the base's code, or with the code's files emptied. */
  check: "base" | "emptied";
  isPassed: boolean;
  files: string[];
  areTestsForeign: boolean;
}

/** Nothing if none applies. */
export async function weakerCheckOf<Test>(
  { tests, isNewClaim }: Doubted<Test>,
  refusal: Refusal,
  experiments: Experiments<Test>,
): Promise<WeakerCheck | undefined> {
  const { change, isLoop, mentions, atBase, withEmptied } = experiments;
  const finding = refusal.is === "unnoticed" ? refusal.finding : undefined;
  const [changed, ran] = [change?.changed ?? [], finding?.ran ?? []];
  // Where sabotage could be made, it has the last word.
  const couldBeSabotaged =
    ran.some((unit) => changed.includes(unit)) || tests.some((test) => mentions(test, [...changed, ...ran]));
  if (finding?.fault || couldBeSabotaged) return undefined;
  const { all, edited, areTestsForeign } = experiments.foreignCode(tests);
  if (all.length === 0 || (edited.length === 0 && change?.hasCode && isNewClaim)) return undefined;

  let left = await experiments.passingInCopy(tests);
  if (left.length === 0) return undefined;
  const someFail = (endingOf: TestEndings<Test>): boolean => {
    left = left.filter((test) => endingOf(test) !== "passes");
    return left.length > 0;
  };
  const subject = { files: edited.length > 0 ? edited : all, areTestsForeign };
  if (!change || !isNewClaim || (edited.length === 0 && !isLoop))
    return { check: "emptied", isPassed: someFail(await withEmptied(all, left)), ...subject };
  // In a language that it could have been sabotaged in, a test must not just look for the file.
  const isPassed =
    someFail(await atBase(left)) && (areTestsForeign || someFail(await withEmptied(edited, left)));
  return { check: "base", isPassed, ...subject };
}
