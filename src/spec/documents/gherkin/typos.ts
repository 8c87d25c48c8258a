// Gherkin takes a line with a misspelt keyword for a description. This finds the scenarios and steps that are lost so.

import type { Dialect } from "@cucumber/gherkin";
import { distance } from "fastest-levenshtein";
import { type Diagnostic, errorAt } from "../parsed.js";

interface Line {
  text: string;
  line: number;
}

/** What a description belongs to. A scenario's or a background's has the keywords of the steps after it. */
export interface Description {
  lines: Line[];
  stepKeywords?: string[];
}

export function typosIn({ lines, stepKeywords }: Description, own: Dialect, all: Dialect[]): Diagnostic[] {
  const dialects = [own, ...all];
  const lost = lines.flatMap(({ text, line }, index) => {
    const keyword = keywordMeant(text, own, dialects, lines[index + 1]?.text ?? "");
    return keyword ? misspelt(line, keyword) : [];
  });
  if (lost.length > 0) return lost;
  const first = stepKeywords ? lostStep(lines, own, stepKeywords) : lostSteps(lines, own);
  if (!first) return [];
  const message = "This line is read as a description, so the steps here belong to no scenario.";
  const fix = `Check the spelling and the capitals of its keyword, and of the "${own.scenario.at(-1)}:" above it.`;
  return [errorAt(first.line, message, fix)];
}

/** "Example:" and "Rule:" open sentences too, so they count only with a step beneath them. */
function keywordMeant(text: string, own: Dialect, dialects: Dialect[], next: string): string | undefined {
  const label = /^[#*\s-]*([\p{L}\p{M}][\p{L}\p{M}' -]{0,40}?)\s*(?:\d[\d.]*\s*)?[:：;]/u.exec(text)?.[1];
  const isScenario = (word: string): boolean =>
    dialects.some(({ scenario, scenarioOutline }, index) =>
      [...scenario.slice(-1), ...scenarioOutline].some((keyword) =>
        index === 0
          ? isNear(word, keyword)
          : keyword.length > 5 && word.toLowerCase() === keyword.toLowerCase(),
      ),
    );
  const scenario = own.scenario.at(-1);
  // "Scenarios:" above a list of them is a common title.
  if (label && isScenario(label) && !/[:：]$/.test(text)) return scenario;
  const rule = own.rule.find((keyword) => label?.toLowerCase() === keyword.toLowerCase());
  if (rule && /^\p{L}/u.test(text)) return rule;
  if (!dialects.slice(0, 2).some(({ given, when }) => opensWith(next, [...given, ...when]))) return undefined;
  const word = label ?? text.split(" ")[0] ?? "";
  const keyword = [...own.background, ...own.scenario].find((each) => isNear(word, each));
  return keyword ?? (isScenario(word) ? scenario : undefined);
}

function isNear(word: string, keyword: string): boolean {
  const allowed = keyword.length >= 8 ? 2 : Number(keyword.length >= 5);
  return distance(word.toLowerCase(), keyword.toLowerCase()) <= allowed;
}

/** Beneath a feature or a rule: a step that sets out, and one that checks. In lower case, they must be neighbours. */
function lostSteps(lines: Line[], { given, when, then, and, but }: Dialect): Line | undefined {
  const isExact = (text: string, keywords: readonly string[]): boolean =>
    keywords.some((keyword) => keyword !== "* " && text.startsWith(keyword));
  const hasThen = lines.some(({ text }) => isExact(text, then));
  let start: Line | undefined;
  for (const each of lines) {
    if (hasThen && isExact(each.text, [...given, ...when])) return each;
    if (start && opensWith(each.text, then)) return start;
    if (opensWith(each.text, [...given, ...when])) start ??= each;
    else if (!opensWith(each.text, [...and, ...but])) start = undefined;
  }
  return undefined;
}

/** Beneath a scenario, whose test would then pass without that step. */
function lostStep(lines: Line[], { given, when, then }: Dialect, stepKeywords: string[]): Line | undefined {
  if (stepKeywords.length === 0)
    return lines.find(({ text }) => opensWith(text, [...given, ...when, ...then]));
  const [first] = lines;
  if (!first || opensWith(first.text, [...given, ...when])) return first;
  if (stepKeywords.some((keyword) => given.includes(keyword))) return undefined;
  const letters = (word: string): string => [...word.trim().toLowerCase()].sort().join("");
  const word = first.text.split(" ")[0] ?? "";
  const isTypo = (keyword: string): boolean =>
    keyword.length > 5 && (letters(word) === letters(keyword) || isNear(word, keyword.trim()));
  return lines.length === 1 && given.some(isTypo) ? first : undefined;
}

function opensWith(text: string, keywords: readonly string[]): boolean {
  const lower = text.toLowerCase();
  return keywords.some((keyword) => keyword !== "* " && lower.startsWith(keyword.toLowerCase()));
}

function misspelt(line: number, keyword: string): Diagnostic {
  const message = "Gherkin knows no keyword in this line, so what it opens is read as a description.";
  return errorAt(line, message, `Open it with "${keyword}:", spelt exactly so.`);
}
