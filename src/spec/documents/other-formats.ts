// Finds requirements in the files of a listed folder whose format is not read.

import { resolve } from "node:path";
import { problemsIn } from "../../support/errors.js";
import { readTextFile } from "../../support/files.js";
import type { IdDeclarations } from "./declared-ids.js";
import { leadingIdOf } from "./id-syntax.js";
import { type Diagnostic, errorAt } from "./parsed.js";
import { isNormative, isProse, isRequirementId } from "./wording.js";

const TEXT =
  "txt,text,rst,adoc,asciidoc,org,tex,textile,wiki,mdown,mkd,mdoc,qmd,rmd,html,htm,csv,tsv,yaml,yml,toml,story,spec,gherkin,features";
const OFFICE = "doc,docx,odt,rtf,pdf,xls,xlsx,ods,reqif";

export const OTHER_FORMATS = `${TEXT},${OFFICE}`;

const [IS_OTHER, IS_OFFICE] = [OTHER_FORMATS, OFFICE].map(
  (endings) => new RegExp(`\\.(?:${endings.replaceAll(",", "|")})$`, "i"),
) as [RegExp, RegExp];
/** What tests upload, compare with or write, and the API descriptions that spec-kit derives. */
const TEST_DATA =
  /(?:^|\/)(?:_*fixtures?_*|test[-_]?data|support|assets|samples?)\/|(?:^|\/)contracts\/.*\.ya?ml$/i;
const FIX = 'Save it as Markdown or Gherkin. If it is no spec, move it, or narrow "specs" in lackmus.json.';

export function isInOtherFormat(file: string): boolean {
  return IS_OTHER.test(file) && !/\.json\.txt$/i.test(file);
}

/** `beneath` is the file's path from the listed folder on. */
export function isTestData(beneath: string): boolean {
  return TEST_DATA.test(beneath);
}

export function requirementsIn(root: string, file: string, declared: IdDeclarations): Diagnostic[] {
  if (IS_OFFICE.test(file))
    return [errorAt(1, "This file may hold requirements, and files of its type are not read.", FIX)];
  let lines: string[];
  try {
    lines = readTextFile(resolve(root, file), file).text.split(/\r\n?|\n/);
  } catch (error) {
    return problemsIn(error).map(({ message, fix, line = 1 }) => errorAt(line, message, fix));
  }
  const isLicence = /(?:^|\/)(?:licen[cs]e|copying|notice)[^/]*$/i.test(file);
  const index = lines.findIndex((line, index) => {
    const text = line.slice(0, 2000).replace(/<[^<>]*>/g, " ");
    const words = text.replace(/^(?:\P{L}|\bid:)+/u, "").replace(/["*]*[,;\t|]["\s]*|["*]+/g, " ");
    const { id, rest = "" } = leadingIdOf(words) ?? {};
    if (id === undefined)
      return !isLicence && (/\bshall\b/i.test(text) || /^Scenario(?: Outline)?: /.test(words));
    if (declared.has(id, isNormative(rest) ? "unique" : "anywhere")) return false;
    return (
      isNormative(rest) ||
      ((isRequirementId(id) || declared.hasSimilarId(id)) && (rest !== "" || isProse(lines[index + 1] ?? "")))
    );
  });
  return index < 0
    ? []
    : [errorAt(index + 1, "This looks like a requirement, but files of this type are not read.", FIX)];
}
