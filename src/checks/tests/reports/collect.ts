// Gathers the reports that one run of a command has written: at {report}, and where "reports" says.

import { lstatSync, type Stats, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { isLackmusError } from "../../../support/errors.js";
import { nextTickIn } from "../../../support/file-clock.js";
import { exists, isFolder, realPathOf } from "../../../support/files.js";
import { expand } from "../../../support/globs.js";
import { nearMiss } from "../../../support/near-miss.js";
import { isWithin } from "../../../support/paths.js";
import { quote } from "../../../support/text.js";
import type { CheckContext } from "../../context.js";
import { readReport } from "./read.js";
import { MAX_CASES, NO_TEST_REPORT, type TestReport, type Unreadable } from "./report.js";
import { unnamedAmong } from "./unnamed.js";

const IN_A_FOLDER = "**/*.{xml,trx,tap,json}";
/** Some file systems keep times in steps of this size. */
const COARSE_CLOCK_MS = 2000;
const STALE = "is stale (it was written before the check began)";
const MISDATED = "is stale (it appeared while the command ran, but is dated to another time)";
const FORGED = "is not the runner's (the tests, or the code that they run, have written it)";
const UNNAMED = "is not the runner's (the command names its reports, and not this one)";

/** A file, folder or glob. */
export interface ReportLocation {
  folder: string;
  entry: string;
  /** It is from "reports", and so messages name its files. */
  isListed: boolean;
}

/** A report that is missing, or not whole. */
export interface ReportDefect {
  source: ReportLocation;
  file?: string;
  clause: Unreadable;
  fix?: string;
}

export interface CollectedReports extends Omit<TestReport, "gap"> {
  /** How many files were read. */
  read: number;
  stale: number;
  defects: ReportDefect[];
}

type Protections = Pick<CheckContext, "isWrittenByTests" | "isolation">;

type AgeOf = (path: string, stats: Stats) => "fresh" | "old" | "misdated";

/** Is called before the command starts. What it gives is called after the command has ended. */
export async function prepareCollection(
  command: string,
  sources: ReportLocation[],
  temp: string,
  protections: Protections,
): Promise<() => Promise<CollectedReports>> {
  const listed = sources.filter(({ isListed }) => isListed);
  const before = new Map(listed.flatMap(writeTimesIn));
  // The file system's own clock, which may be coarser than ours or differ from it.
  const beganMs = listed.length > 0 ? await nextTickIn(temp) : statSync(temp).mtimeMs;
  const ageOf: AgeOf = (path, { mtimeMs, ctimeMs }) => {
    if (before.get(path) === mtimeMs) return "old";
    const earliestMs = beganMs - (ctimeMs % 1000 === 0 ? COARSE_CLOCK_MS : 0);
    // Anyone can set the time of the last write, but not that of the last change.
    return mtimeMs >= earliestMs && mtimeMs <= ctimeMs + COARSE_CLOCK_MS ? "fresh" : "misdated";
  };
  return async () => {
    const collector = new Collector(ageOf, protections);
    for (const source of sources) await collector.add(source);
    collector.rejectUnnamed(command);
    return collector.collected;
  };
}

function writeTimesIn(source: ReportLocation): [path: string, mtimeMs: number | undefined][] {
  try {
    return pathsIn(source).map((path) => [path, statSync(path, { throwIfNoEntry: false })?.mtimeMs]);
  } catch (error) {
    // The command may mend it, as a clean does. If not, the look after its end will say so.
    if (isLackmusError(error)) return [];
    throw error;
  }
}

function pathsIn({ folder, entry }: ReportLocation): string[] {
  return expand(folder, entry, IN_A_FOLDER).map((file) => join(folder, file));
}

class Collector {
  readonly collected: CollectedReports = { cases: [], suiteErrors: [], read: 0, stale: 0, defects: [] };
  readonly #ageOf: AgeOf;
  readonly #protections: Protections;
  /** By real path, why a file gave nothing, or "" if it did. Two entries may match one file. */
  readonly #seen = new Map<string, Unreadable>();
  /** The files that were read. */
  readonly #sources = new Map<string, ReportLocation>();

  constructor(ageOf: AgeOf, protections: Protections) {
    [this.#ageOf, this.#protections] = [ageOf, protections];
  }

  async add(source: ReportLocation): Promise<void> {
    const { defects } = this.collected;
    const literal = resolve(source.folder, source.entry);
    const isInFolder = isFolder(literal);
    if (exists(literal) && this.#leadsAway(source, literal)) {
      defects.push({ source, clause: "is not a file (under guard, no link is followed out of its folder)" });
      return;
    }
    const passedOver: Unreadable[] = [];
    const paths = pathsIn(source);
    for (const path of paths) {
      const clause = await this.#take(source, path);
      // Runners put coverage and attachments into the same folder.
      if (clause === STALE || (isInFolder && clause.startsWith(NO_TEST_REPORT))) passedOver.push(clause);
      else if (clause)
        defects.push({
          source,
          file: relative(source.folder, path),
          clause,
          ...(clause === FORGED && { fix: "Let only the runner write there." }),
        });
    }
    if (passedOver.length < paths.length) return;
    if (passedOver.includes(STALE)) defects.push({ source, clause: STALE });
    else if (isInFolder)
      defects.push({ source, clause: "is missing (it is not a file, but a folder that holds no report)" });
    else defects.push({ source, clause: "is missing", fix: nearMiss(source.folder, source.entry) });
  }

  rejectUnnamed(command: string): void {
    const isEntry = ([path, { folder, entry }]: [string, ReportLocation]): boolean =>
      resolve(folder, entry) === path;
    if ([...this.#sources].every(isEntry)) return;
    for (const path of unnamedAmong([...this.#sources.keys()], command)) {
      const source = this.#sources.get(path) as ReportLocation;
      if (isEntry([path, source])) continue;
      const fix =
        'Let only the runner write there. If it wrote this one too, put its path first in "reports".';
      this.collected.defects.push({ source, file: relative(source.folder, path), clause: UNNAMED, fix });
    }
  }

  async #take(source: ReportLocation, path: string): Promise<Unreadable> {
    const key = realPathOf(path) ?? path;
    const clause = this.#seen.get(key) ?? (await this.#read(source, path));
    this.#seen.set(key, clause);
    return clause;
  }

  async #read(source: ReportLocation, path: string): Promise<Unreadable> {
    const { collected } = this;
    const stats = statSync(path, { throwIfNoEntry: false }) ?? lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return "is not a file";
    if (this.#leadsAway(source, path))
      return "is not a file (under guard, no link is followed out of its folder)";
    const age = this.#ageOf(path, stats);
    // A cache or another clock gave it that date. Passing over it could hide a failure of this very run.
    if (age === "misdated" && typeof (await readReport(path)) !== "string") return MISDATED;
    if (age !== "fresh") {
      collected.stale++;
      return STALE;
    }
    const tooMany = "has too many cases (the limit for a check is 1,000,000)";
    const report = collected.cases.length > MAX_CASES ? tooMany : await readReport(path);
    if (typeof report === "string") return report;
    if (this.#protections.isWrittenByTests?.(path)) return FORGED;
    collected.read++;
    this.#sources.set(path, source);
    for (const testCase of report.cases) collected.cases.push(testCase);
    for (const error of report.suiteErrors) collected.suiteErrors.push(error);
    return collected.cases.length > MAX_CASES ? tooMany : (report.gap ?? "");
  }

  /** Through a link, Lackmus could be made to print a file that the sandbox hides. */
  #leadsAway({ folder }: ReportLocation, path: string): boolean {
    if (!this.#protections.isolation) return false;
    const [home, real] = [realPathOf(folder) ?? folder, realPathOf(path) ?? path];
    return !isWithin(home, real) && real !== resolve(home, relative(folder, path));
  }
}

/** In quotes. Nothing for the one file at {report}, whose path would tell nobody anything. */
export function reportNameOf({ source, file }: ReportDefect): string {
  if (source.isListed) return quote(file ?? source.entry);
  return file === undefined || file === source.entry ? "" : quote(relative(source.entry, file));
}
