// What the parser does not say about the lines of a feature file: where each part ends, and where its description is.

import type { Background, Examples, Feature, Rule, Scenario } from "@cucumber/messages";
import type { DocumentComment, LineRange } from "../ignores.js";
import type { Description } from "./typos.js";

type Part = Feature | Rule | Background | Scenario;

export class FeatureLines {
  readonly #source: string[];
  /** In the order of the file. */
  readonly #parts: Part[];
  #descriptions: Description[] | undefined;

  constructor(feature: Feature, source: string) {
    this.#source = source.split("\n").map((line) => line.trim());
    this.#parts = partsOf(feature);
  }

  /** A comment means the feature, rule or scenario beneath it, or else the lines up to the next empty one. */
  ignoredRangeOf({ line }: DocumentComment): LineRange | string {
    let first = line + 1;
    while (/^(?:$|[#@])/.test(this.#source[first - 1] ?? "end")) first++;
    const index = this.#parts.findIndex(({ location }) => location.line >= first);
    const part = this.#parts[index];
    if (part?.location.line === first) {
      const next = this.#parts[index + partsOf(part).length];
      return [first, next ? next.location.line - 1 : this.#source.length];
    }
    const lines = this.descriptions().find((each) => each.lines.some(({ line }) => line === first))?.lines;
    if (!lines) return "This comment stands above no scenario, rule or description";
    let last = first;
    while (lines.some(({ line }) => line === last + 1)) last++;
    return [first, last];
  }

  descriptions(): Description[] {
    const all = this.#parts.flatMap((part): (Part | Examples)[] =>
      "examples" in part ? [part, ...part.examples] : [part],
    );
    this.#descriptions ??= all.flatMap((part) => {
      let line = part.location.line;
      const lines = (part.description.match(/\S.*/g) ?? []).map((text) => {
        line = this.#source.indexOf(text.trim(), line) + 1 || line;
        return { text: text.trim(), line };
      });
      const stepKeywords = "steps" in part ? part.steps.map(({ keyword }) => keyword) : undefined;
      return lines.length === 0 ? [] : { lines, stepKeywords };
    });
    return this.#descriptions;
  }
}

function partsOf(part: Part): Part[] {
  const children: readonly Feature["children"][number][] = "children" in part ? part.children : [];
  const beneath = children.flatMap(({ rule, background, scenario }) => rule ?? background ?? scenario ?? []);
  return [part, ...beneath.flatMap(partsOf)];
}
