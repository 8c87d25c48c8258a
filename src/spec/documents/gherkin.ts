// Reads a .feature file: a spec for the feature and for each rule, and a criterion for each scenario.

import { createRequire } from "node:module";
import type { Dialect } from "@cucumber/gherkin";
import type {
  Background,
  Feature,
  GherkinDocument,
  Rule,
  Scenario,
  Step,
  TableRow,
  Tag,
} from "@cucumber/messages";
import { codeOf, LackmusError, mistake, type Problem } from "../../support/errors.js";
import { oneLine, shorten } from "../../support/text.js";
import { FeatureLines } from "./gherkin/lines.js";
import { typosIn } from "./gherkin/typos.js";
import { scenarioNames } from "./headings.js";
import { idInTags, leadingIdOf } from "./id-syntax.js";
import { ignoresIn, withIgnoreHint } from "./ignores.js";
import {
  childName,
  DOCUMENT_NAME,
  type Name,
  ownName,
  type ParsedCriterion,
  type ParsedDocument,
  type ParsedSpec,
  slugOf,
  withHashFallback,
} from "./parsed.js";
import { undeclaredIdsInDescription } from "./undeclared-ids.js";

type Gherkin = typeof import("@cucumber/gherkin");

/** Each scenario's text repeats its background, so a small file could fill the memory. */
const MAX_REPEATED_CHARS = 32_000_000;
/** The parser takes quadratic time for the lines between a tag and its scenario, and for the blanks in a cell. */
const MAX_LINES = 100_000;
const MANY_BLANKS = /[ \t\v\f\u0085\u00a0]{20,}/g;

function loadGherkin(file: string): Gherkin {
  try {
    const require = createRequire(import.meta.url);
    return require("@cucumber/gherkin");
  } catch (error) {
    if (codeOf(error) !== "ERR_REQUIRE_ESM") throw error;
    throw mistake(
      "This release of Node cannot load the Gherkin parser.",
      "Use Node 20.19, or 22.12 or later.",
      { file },
    );
  }
}

export function readGherkin(source: string, file: string): ParsedDocument {
  if (source.split("\n", MAX_LINES + 1).length > MAX_LINES)
    throw mistake("The feature file is longer than the limit of 100,000 lines.", "Split it.", { file });
  const gherkin = loadGherkin(file);
  const text = source.replace(MANY_BLANKS, " ");
  const { feature: whole, comments } = parse(gherkin, text, file);
  if (!whole) return { specs: [], diagnostics: [], undeclaredIds: [], missingIds: [] };
  const lines = new FeatureLines(whole, text);
  const ignores = ignoresIn(
    comments.map(({ text, location }) => ({
      text: text.replace(/^\s*#/, ""),
      line: location.line,
      isAlone: true,
    })),
    file,
    (comment) => lines.ignoredRangeOf(comment),
  );
  const specs = specsOf(without(whole, ignores.covers), file);
  const descriptions = lines.descriptions().map((description) => ({
    ...description,
    lines: description.lines.filter(({ line }) => !ignores.covers(line)),
  }));
  const { dialects } = gherkin;
  const [own, english] = [dialects[whole.language], dialects.en] as [Dialect, Dialect];
  const typos = descriptions.flatMap((description) =>
    typosIn(description, own, [english, ...Object.values(dialects)]),
  );
  const ids = new Set(specs.flatMap((spec) => [spec, ...spec.criteria]).map(({ names }) => names[0]?.text));
  const undeclaredIds = descriptions
    .flatMap(({ lines, stepKeywords }) => (stepKeywords ? [] : undeclaredIdsInDescription(lines)))
    .filter(({ id }) => !ids.has(id));
  return {
    specs,
    diagnostics: [...ignores.diagnostics, ...typos.map((typo) => withIgnoreHint(typo, file))],
    undeclaredIds: undeclaredIds.map((undeclaredId) => withIgnoreHint(undeclaredId, file)),
    missingIds: [],
    isIgnored: ignores.covers(whole.location.line),
  };
}

function without<Part extends Feature | Rule>(part: Part, isIgnored: (line: number) => boolean): Part {
  const children = (part.children as Feature["children"]).flatMap((child) => {
    const { rule, scenario } = child;
    if (!rule) return scenario && isIgnored(scenario.location.line) ? [] : child;
    const rest = without(rule, isIgnored);
    return isIgnored(rule.location.line) && !rest.children.some(({ scenario }) => scenario)
      ? []
      : { rule: rest };
  });
  return { ...part, children };
}

function specsOf(feature: Feature, file: string): ParsedSpec[] {
  const rules = feature.children.flatMap(({ rule }) => rule ?? []);
  refuseRepetition(feature, rules, file);
  const own = ownIdOf(feature);
  // A feature's name serves as the scope of its scenarios, so the file may move.
  const top = own || feature.name.trim() ? ownName(own ?? slugOf(feature.name)) : DOCUMENT_NAME;
  const specs = [
    specOf(feature, top, []),
    ...rules.map((rule) => {
      const id = ownIdOf(rule);
      return specOf(rule, id ? ownName(id) : childName(top, slugOf(rule.name)), [feature]);
    }),
  ];
  return specs.filter(({ criteria }) => criteria.length > 0);
}

function parse(
  { AstBuilder, Errors, GherkinClassicTokenMatcher, Parser }: Gherkin,
  source: string,
  file: string,
): GherkinDocument {
  try {
    return new Parser(new AstBuilder(() => ""), new GherkinClassicTokenMatcher()).parse(source);
  } catch (error) {
    if (!(error instanceof Errors.GherkinException)) throw error;
    const errors = (error.errors ?? [error]) as InstanceType<Gherkin["Errors"]["GherkinException"]>[];
    throw new LackmusError(
      errors.map(
        ({ message, location }): Problem => ({
          file,
          line: location?.line,
          message: `This is not valid Gherkin: ${shorten(oneLine(message.replace(/^\(.*?\): /, "")), 300)}`,
          fix: 'Correct this line. A file in another language than English starts with a line such as "# language: de".',
        }),
      ),
    );
  }
}

function refuseRepetition(feature: Feature, rules: Rule[], file: string): void {
  const common = backgroundOf(feature).length;
  const repeated = [feature, ...rules].map(
    (part) => part.children.length * (common + (part === feature ? 0 : backgroundOf(part).length)),
  );
  if (repeated.reduce((sum, each) => sum + each) <= MAX_REPEATED_CHARS) return;
  const message = "The backgrounds, once for each scenario, pass the limit of 32 million characters.";
  throw mistake(message, "Split the file.", { file });
}

function ownIdOf({ tags, name }: Feature | Rule): string | undefined {
  return taggedId(tags) ?? leadingIdOf(name)?.id;
}

function taggedId(tags: readonly Tag[]): string | undefined {
  return idInTags(tags.map(({ name }) => name));
}

function specOf(part: Feature | Rule, name: Name, above: Feature[]): ParsedSpec {
  const background = [...above, part].map(backgroundOf);
  const criteria = part.children.flatMap(({ scenario }) =>
    scenario ? criterionOf(scenario, name, background) : [],
  );
  // A rule that no scenario illustrates is a requirement all the same.
  if (criteria.length === 0 && above.length > 0) {
    const text = oneLine(`${part.name || part.keyword} ${part.description}`);
    criteria.push({
      names: withHashFallback([childName(name, "whole")], text),
      text,
      line: part.location.line,
    });
  }
  const intent = oneLine(part.description);
  return {
    names: above.length > 0 ? withHashFallback([name], `${criteria.map(({ text }) => text).sort()}`) : [name],
    title: oneLine(part.name),
    ...(intent && { intent }),
    line: part.location.line,
    criteria,
  };
}

/** An outline is one criterion, with its examples in its text. */
function criterionOf(scenario: Scenario, parent: Name, background: string[]): ParsedCriterion {
  const { name, keyword, description, steps, examples, tags, location } = scenario;
  const tables = examples.map(
    ({ keyword, tableHeader, tableBody }) =>
      `${keyword}: ${tableOf(tableHeader ? [tableHeader, ...tableBody] : [])}`,
  );
  const body = [description, ...background, ...steps.map(textOfStep), ...tables].map(oneLine).filter(Boolean);
  const text = [oneLine(name), body.join("; ")].filter(Boolean).join(": ") || keyword;
  return {
    names: withHashFallback(scenarioNames(parent, name, taggedId(tags)), text),
    text,
    line: location.line,
  };
}

function backgroundOf({ children }: Feature | Rule): string {
  const background: Background | undefined = children[0]?.background;
  return (background?.steps ?? []).map(textOfStep).join("; ");
}

function textOfStep({ keyword, text, docString, dataTable }: Step): string {
  return oneLine(`${keyword}${text} ${docString?.content ?? tableOf(dataTable?.rows ?? [])}`);
}

function tableOf(rows: readonly TableRow[]): string {
  return rows.map(({ cells }) => `| ${cells.map(({ value }) => value).join(" | ")} |`).join(" ");
}
