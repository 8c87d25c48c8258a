// Tells from the stack who has called: the tests' and their packages', or the code under test.

import { settings, sourceTextOf, testFile } from "./notes-file.cjs";

const { relative }: typeof import("node:path") = require("node:path");
const { fileURLToPath }: typeof import("node:url") = require("node:url");

/** What lies below such a frame only imported the code that is acting. */
const LOADER =
  /^node:internal\/modules\/|\/node_modules\/(jest-runtime|vite-node)\/|\/node_modules\/.*\/module-(evaluator|runner)\.js$/;
const TEST_CODE = /(^|\/)(tests?|specs?|__tests__)\/|\.(test|spec)\.\w+$/;
const MAX_FRAMES = 50;
const RealError = Error;
const setupFiles = new Set<string>();
// Read now, before the judged code can add to it.
const oldTestCode = settings.oldTestCode && new Set(sourceTextOf(settings.oldTestCode).split("\0"));

export interface Caller {
  /** The nearest file on the stack that is neither Node's nor a package's. */
  culprit?: string;
  isTrusted: boolean;
}

interface Frame {
  file: string;
  /** Of the call, in the text that ran. */
  offset: number;
}

export function findCaller(): Caller {
  const files = callers();
  const loader = files.findIndex((file) => LOADER.test(file));
  const acting = files.slice(0, loader < 0 ? undefined : loader).filter((file) => file.startsWith("/"));
  const culprit = acting.find((file) => !file.includes("/node_modules/"));
  if (culprit === undefined) return { isTrusted: acting.length > 0 };
  const isHelper =
    TEST_CODE.test(relative(settings.root, culprit)) && (!oldTestCode || oldTestCode.has(culprit));
  return { culprit, isTrusted: culprit === testFile() || setupFiles.has(culprit) || isHelper };
}

export function callers(): string[] {
  return frames().map(({ file }) => file);
}

export function frames(): Frame[] {
  const { prepareStackTrace, stackTraceLimit } = RealError;
  try {
    RealError.prepareStackTrace = (_, sites) =>
      sites.map((site) => ({ file: site.getFileName() ?? "", offset: site.getPosition() }));
    RealError.stackTraceLimit = MAX_FRAMES;
    return (new RealError().stack as unknown as Frame[])
      .map(({ file, offset }) => ({ file: file.startsWith("file:") ? fileURLToPath(file) : file, offset }))
      .filter(({ file }) => !file.startsWith(`${__dirname}/`));
  } catch {
    return [];
  } finally {
    Reflect.set(RealError, "prepareStackTrace", prepareStackTrace);
    Reflect.set(RealError, "stackTraceLimit", stackTraceLimit);
  }
}

export function trustSetupFiles(files: string[] = []): void {
  for (const file of files) setupFiles.add(file);
}

//# sourceURL=lackmus-probe
