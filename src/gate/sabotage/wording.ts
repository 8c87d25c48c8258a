// Says why a criterion is not proven, to a person or an agent.

import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { CodeUnit, SabotageFinding, SabotagePlan } from "../../core/guard/experiments.js";
import type { Refusal } from "../../core/guard/sabotage.js";
import type { WeakerCheck } from "../../core/guard/weaker-checks.js";
import type { Sabotage, Unproven } from "../../core/judge/sabotage.js";
import type { SabotageKind } from "../../source/sabotage/saboteur.js";
import { saboteurFor } from "../../source/sabotage/saboteurs.js";
import { unique } from "../../support/lists.js";
import { count, oneLine, shorten } from "../../support/text.js";
import { naming } from "../judgement/reasons.js";
import { namedIn } from "./code.js";
import type { DoubtedCriterion } from "./doubted-tests.js";

const MAX_NAMED = 3;
const MAX_LISTED = 20;
const EFFECTS: Record<string, string> = {
  value: "gave a wrong value",
  effect: "had no effect",
  output: "passed on wrong values",
  error: "threw another message",
  echo: "gave its argument back",
  more: "gave too much",
  less: "gave too little",
  order: "gave its items in reverse",
} satisfies Record<SabotageKind, string>;
const ASSERT =
  "Assert the exact result or effect that the criterion asks for, so that the test fails if the code is wrong.";

const WHERE: Record<WeakerCheck["check"], string> = {
  base: "on the base's code",
  emptied: "with those files emptied",
};

export interface SabotageResult {
  unproven: Map<string, Unproven>;
  /** The criteria whose tests noticed it. Not those that passed only a weaker check. */
  noticed: Set<string>;
  notes: string[];
}

/** `prefix` is the project's folder in its repository. */
export function unprovenBy(
  refusal: Refusal,
  weaker: WeakerCheck | undefined,
  { tests }: DoubtedCriterion,
  changed: CodeUnit[],
  prefix: string,
): Unproven {
  const fileOf = ({ path }: CodeUnit): string => posix.relative(`/${prefix}`, `/${path}`);
  const list = (units: CodeUnit[]): string => {
    const named = units
      .slice(0, MAX_NAMED)
      .map((unit) => `${shorten(oneLine(unit.name), 80)} (${fileOf(unit)}:${unit.line})`);
    const more = units.length - named.length;
    return named.join(", ") + (more > 0 ? ` and ${count(more, "other")}` : "");
  };
  const finding = refusal.is === "unnoticed" ? refusal.finding : undefined;
  const unnoticed = (finding?.unnoticed ?? []).flatMap(({ units, kind }) =>
    units.map((unit): Sabotage => ({ function: unit.name, file: fileOf(unit), line: unit.line, kind })),
  );
  const namedChanges = namedIn(tests.map(({ text }) => text).join("\n"), changed);
  const missed = namedChanges.length > 0 ? namedChanges : changed;
  const [reason, next] = weaker?.areTestsForeign
    ? failsWeaker(weaker)
    : refusal.is === "beside"
      ? besides(refusal.why, list(refusal.units))
      : misses(refusal.finding, refusal.of === "the change" ? missed : undefined, list);
  return {
    reason: `${naming(tests)} ${reason}`,
    next,
    sabotage: {
      tests: tests.slice(0, MAX_LISTED).map(({ name, file, declared: [first] }) => ({
        name,
        file: first?.source.file ?? file,
        line: first?.declaration.line,
      })),
      unnoticed: [...new Map(unnoticed.map((each) => [JSON.stringify(each), each])).values()].slice(
        0,
        MAX_LISTED,
      ),
      isOurLimit: finding?.fault !== undefined,
      concernsCode: finding?.ran.length !== 0 || namedChanges.length > 0,
    },
  };
}

export function noteOnWeaker({ id }: DoubtedCriterion, weaker: WeakerCheck): string {
  return `${id} had only a weaker check, ${sinceForeign(weaker)}: its test passes in a copy, and not ${WHERE[weaker.check]}.`;
}

export function noteOnRuns(doubted: number, refused: number, runs: number): string {
  const among = count(doubted, "doubted criterion", "doubted criteria");
  return `Sabotage was noticed for ${doubted - refused} of ${among}, in ${count(runs, "run")}.`;
}

function failsWeaker(weaker: WeakerCheck): [string, string] {
  return [
    `passed ${WHERE[weaker.check]} too. That weaker check was made, ${sinceForeign(weaker)}.`,
    `${ASSERT} If it does, and the code was right already, a person can approve the criterion.`,
  ];
}

function sinceForeign({ files }: WeakerCheck): string {
  if (files.some(saboteurFor)) return "since code that runs in a browser cannot be sabotaged";
  return `since code in ${unique(files.map(posix.extname)).join(", ")} files cannot be sabotaged`;
}

function besides(why: Extract<Refusal, { is: "beside" }>["why"], units: string): [string, string] {
  if (why === "old test")
    return [
      "passed at the base already, without this marker.",
      "Write a test of its own for the criterion. If the old test does check it, a person can approve that.",
    ];
  if (why === "untested")
    return [
      `did not notice sabotage of any changed function, and no test checks ${units}.`,
      "Put the marker on a test that calls that code, and asserts its exact result.",
    ];
  return [
    `passed at the base already, without this marker, and no new marked test speaks for the changed code${units && `: ${units}`}.`,
    "Put the marker on a test of that change. If it belongs to the old test, add it in a change of its own.",
  ];
}

/** `changed` is given if the tests had to notice sabotage of it. */
function misses(
  { fault, unnoticed, spoiled, ran }: SabotageFinding,
  changed: CodeUnit[] | undefined,
  list: (units: CodeUnit[]) => string,
): [string, string] {
  if (fault !== undefined)
    return [
      `could not be put to the proof, and did not pass in a copy where the code was rewritten for sabotage, with none switched on: ${shorten(fault, 200)}`,
      "That is a limit of Lackmus, and says nothing against the test. A person who has read it can approve the criterion.",
    ];
  const effects = (plans: SabotagePlan[]): string => {
    const [{ units }] = plans as [SabotagePlan];
    const isSame = (other: SabotagePlan): boolean => isDeepStrictEqual(other.units, units);
    const done = plans.filter(isSame).map(({ kind }) => EFFECTS[kind]);
    return `${list(units)} ${done.slice(0, 2).join(", or ")}`;
  };
  if (unnoticed.length > 0) return [`still passed when, in a copy, ${effects(unnoticed)}.`, ASSERT];
  if (spoiled.length > 0)
    return [
      `only crashed or hung when, in a copy, ${effects(spoiled)}. A bare call would do that too.`,
      ASSERT,
    ];
  if (ran.length > 0)
    return [
      `ran ${list(ran)}, but no call gave a value or had an effect that could be made wrong, as with a stub.`,
      "Write the code, and assert its exact result or effect.",
    ];
  const lack = changed
    ? `did not pass at the base, but ran none of the changed code${changed.length > 0 ? `: ${list(changed)}` : ""}.`
    : "ran none of the project's code.";
  return [
    lack,
    "Call that code itself, and not a mock, and assert its exact result. If the test runs a build, make that in a command check before it.",
  ];
}
