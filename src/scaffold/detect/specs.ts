// Finds the specs that a project has already, and the entries of "specs" that name exactly those.

import { isDocument, isGherkin, readDocument } from "../../spec/documents/read.js";
import { criteriaOf, type Graph } from "../../spec/graph.js";
import { DEFAULT_SPEC_FOLDER } from "../../spec/nodes.js";
import { NODE_FILES, readGraph } from "../../spec/store.js";
import { validate } from "../../spec/validate.js";
import { isLackmusError, type Problem, problemsIn } from "../../support/errors.js";
import { expand } from "../../support/globs.js";
import { groupBy, unique } from "../../support/lists.js";
import { folderOf, nameOf } from "../../support/paths.js";
import { firstFew } from "../../support/text.js";
import { isExcluded, type ProjectScan } from "./project-scan.js";
import { globIn } from "./suite.js";

type SpecFormat = "nodes" | "spec-kit" | "OpenSpec" | "Kiro" | "Gherkin" | "Markdown";

export interface FoundSpecs {
  format: SpecFormat;
  entries: string[];
  files: number;
  criteria: number;
}

interface Candidate {
  file: string;
  format: SpecFormat;
  /** It also takes in the files that are added later. */
  glob?: string;
}

/** The first group of each pattern is the folder that the tool was set up in. */
const LAYOUTS: [SpecFormat, RegExp, string][] = [
  ["Kiro", /^(.*\/|)\.kiro\/specs\/[^/]+\/requirements\.md$/is, ".kiro/specs/*/requirements.md"],
  ["OpenSpec", /^(.*\/|)openspec\/specs\/.+\/spec\.md$/is, "openspec/specs/**/spec.md"],
  ["spec-kit", /^(.*\/|)\.specify\/specs\/[^/]+\/spec\.md$/is, ".specify/specs/*/spec.md"],
  ["spec-kit", /^(.*\/|)specs\/[^/]+\/spec\.md$/is, "specs/*/spec.md"],
];
/** Lists of tasks, decisions, house rules and releases open with ids too. Proposed changes are not yet what the code must do. */
const NO_SPEC =
  /(^|\/)(openspec|checklists|tasks|adrs?|decisions|changelogs?|release[-_]?notes|releases)\/|(^|\/)(change(log|s)|agents|claude|contributing|history|news|release[^/]*|todos?|tasks|backlog|roadmap|([^/]*[-_.])?template([-_.][^/]*)?)\.(mdx?|markdown)$/is;
/** No one takes these for the project's specs, so they are not worth a word. */
const THIRD_PARTY =
  /(^|\/)(\.[^/]+|vendor|third[-_]party|bower_components|venv|site-packages|dist|target|openspec\/changes)\//i;

export function hasNodeFiles(root: string): boolean {
  return expand(root, DEFAULT_SPEC_FOLDER, NODE_FILES).length > 0;
}

export function detectSpecs(scan: ProjectScan): { found: FoundSpecs[]; notes: string[] } {
  const notes: string[] = [];
  const candidates = candidatesIn(scan).map((each) => ({
    ...each,
    criteria: criteriaIn(scan.root, each.file),
  }));
  const globs = new Set(candidates.flatMap(({ glob, criteria }) => (Number(criteria) > 0 && glob) || []));
  const counted = candidates.flatMap(({ criteria, ...candidate }) => {
    // A spec that cannot be read yet stays in, or the gate would be green without it.
    if (Number(criteria) > 0 || globs.has(candidate.glob ?? ""))
      return [{ ...candidate, criteria: Number(criteria) || 0 }];
    const undeclared =
      criteria === 0 &&
      readDocument(scan.root, candidate.file).undeclaredIds.find(({ needsSimilarId }) => !needsSimilarId);
    if (undeclared)
      notes.push(`${candidate.file} was left out. Line ${undeclared.line}: ${undeclared.message}`);
    else if (criteria !== 0 || candidate.format !== "Markdown")
      notes.push(`${candidate.file} was left out. ${criteria || "It yields no criterion."}`);
    return [];
  });
  const found = [...groupBy(counted, ({ format }) => format)].map(([format, documents]) => ({
    format,
    entries: entriesFor(scan.root, documents),
    files: documents.length,
    criteria: documents.reduce((sum, { criteria }) => sum + criteria, 0),
  }));
  const all = [...storeIn(scan.root), ...found];
  const entries = all.flatMap((each) => each.entries);
  const errors = countOrReason(() =>
    validate(graphOf(scan.root, entries)).filter(({ severity }) => severity === "error"),
  );
  if (errors !== 0) notes.push("The specs have errors. Run `npx lackmus validate` to see them.");
  return {
    found: all,
    notes: [...notes, ...notesOnSkippedSpecs(scan, candidates, entries), ...notesOnInnerStores(scan)],
  };
}

/** A package that was set up on its own may repeat the ids of another, so its nodes are not simply taken in. */
function notesOnInnerStores({ allFiles }: ProjectScan): string[] {
  const homes = allFiles.flatMap((file) => /^(.+?\/)\.spot\//s.exec(file)?.[1] ?? []);
  const stores = unique(homes)
    .filter((home) => !isExcluded(home))
    .map((home) => home + DEFAULT_SPEC_FOLDER);
  if (stores.length === 0) return [];
  return [`The nodes in ${firstFew(stores)} were left out. To judge them from here, add them to "specs".`];
}

function criteriaIn(root: string, file: string): number | string {
  return countOrReason(() => readDocument(root, file).specs.flatMap((spec) => spec.criteria));
}

/** A name is only a hint. If it misleads, the gate would be green without those criteria, so the user has to know. */
function notesOnSkippedSpecs(
  { root, allFiles }: ProjectScan,
  candidates: Candidate[],
  entries: string[],
): string[] {
  const taken = new Set([
    ...candidates.map(({ file }) => file),
    ...entries.flatMap((entry) => matchesOf(root, entry)),
  ]);
  const files = allFiles
    .filter((file) => isDocument(file) && !taken.has(file) && !THIRD_PARTY.test(file))
    .filter((file) => Number(criteriaIn(root, file)) > 0);
  if (files.length === 0) return [];
  return [`Left out as plans, records or samples: ${firstFew(files)}. If one is a spec, add it to "specs".`];
}

function storeIn(root: string): FoundSpecs[] {
  const files = expand(root, DEFAULT_SPEC_FOLDER, NODE_FILES).length;
  if (files === 0) return [];
  const entries = [DEFAULT_SPEC_FOLDER];
  const criteria = countOrReason(() =>
    graphOf(root, entries).nodes.flatMap((node) => (node.kind === "spec" ? criteriaOf(node) : [])),
  );
  return [{ format: "nodes", entries, files, criteria: Number(criteria) || 0 }];
}

function graphOf(root: string, entries: string[]): Graph {
  return readGraph(root, entries, () => undefined);
}

function candidatesIn({ allFiles, files }: ProjectScan): Candidate[] {
  const ofTools = allFiles.flatMap((file): Candidate[] => {
    const [format, pattern, glob] = LAYOUTS.find(([, pattern]) => pattern.test(file)) ?? [];
    const home = pattern?.exec(file)?.[1] ?? "";
    if (!format || !glob || isExcluded(home) || /(^|\/)openspec\//i.test(home)) return [];
    return /(^|\/)specs\/(_?templates?|_?archived?)\//i.test(file) && format === "spec-kit"
      ? []
      : [{ file, format, glob: globIn(home.slice(0, -1), glob) }];
  });
  const taken = new Set(ofTools.map(({ file }) => file));
  // A tool's plans, designs and research repeat the ids of the spec beside them.
  const folders = new Set(ofTools.map(({ file }) => folderOf(file)));
  const own = new Set(files);
  const others = allFiles.filter((file) => !taken.has(file) && !nameOf(file).startsWith("."));
  // Beneath "features", a folder is named after a part of the product, such as its templates or its archive.
  const isFeature = (file: string): boolean =>
    isGherkin(file) && (own.has(file) || !isExcluded(file.replace(/(?<=(^|\/)features\/)[^.]*\//is, "")));
  const isLoose = (file: string): boolean =>
    !folders.has(folderOf(file)) && !folders.has(folderOf(folderOf(file)));
  return [
    ...ofTools,
    ...others.filter(isFeature).map(asFeature),
    ...others
      .filter(
        (file) =>
          isDocument(file) && !isGherkin(file) && own.has(file) && !NO_SPEC.test(file) && isLoose(file),
      )
      .map((file): Candidate => ({ file, format: "Markdown" })),
  ];
}

function asFeature(file: string): Candidate {
  const home = /^((?:.*?\/)?features)\//is.exec(file)?.[1] ?? folderOf(file);
  return { file, format: "Gherkin", glob: home === "" ? "*.feature" : globIn(home, "**/*.feature") };
}

/** How many there are, or why they cannot be read. */
function countOrReason(read: () => unknown[]): number | string {
  try {
    return read().length;
  } catch (error) {
    const [{ message, fix, line }] = problemsIn(error) as [Problem];
    return `${line ? `Line ${line}: ` : ""}${message} ${fix}`;
  }
}

/** Globs, so that later specs are read too. One that would take in a template or a sample is narrowed. */
function entriesFor(root: string, documents: Candidate[]): string[] {
  const chosen = new Set(documents.map(({ file }) => file));
  return [...groupBy(documents, ({ glob }) => glob)].flatMap(([glob, group]) => {
    const files = group.map(({ file }) => file);
    if (glob === undefined) return files;
    const globs = matchesOf(root, glob).every((file) => chosen.has(file)) ? [glob] : narrowed(glob, files);
    const matches = new Set(globs.flatMap((each) => matchesOf(root, each)));
    return [...(matches.size > 0 ? globs : []), ...files.filter((file) => !matches.has(file))];
  });
}

/** spec-kit numbers its folders. Where nothing tells the samples apart, they are read too, which the gate shows. */
function narrowed(glob: string, files: string[]): string[] {
  if (glob.includes("**/")) return unique(files.map((file) => globIn(folderOf(file), nameOf(glob))));
  const areNumbered = files.every((file) => /^\d/.test(nameOf(folderOf(file))));
  return [areNumbered ? glob.replace("/*/", "/[0-9]*/") : glob];
}

function matchesOf(root: string, glob: string): string[] {
  try {
    return expand(root, glob, NODE_FILES, { inHiddenFolders: true });
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    return [];
  }
}
