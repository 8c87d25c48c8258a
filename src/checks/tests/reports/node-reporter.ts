// A reporter for `node --test` that writes JUnit XML. Node's own loses the result of a test that has subtests,
// writes an empty `describe` as a test that passed, and does not notice a file that exits midway.

import { resolve } from "node:path";
import type { TestEvent } from "node:test/reporters";
import { addTo } from "../../../support/lists.js";
import type { ProbeSettings } from "../probe/notes.js";

const ERROR_LINE = /^\w*Error\b.*: /;

interface Located {
  name: string;
  nesting: number;
  file?: string;
  line?: number;
  column?: number;
}

interface Ended extends Located {
  skip?: unknown;
  todo?: unknown;
  expectFailure?: unknown;
  details: { type?: string; error?: Error & { failureType?: string } };
}

interface Result {
  test: Ended;
  children: Result[];
}

// A command that sets NODE_OPTIONS has dropped the probe. The runner loads its reporters before it starts a file.
if (process.env.LACKMUS_PROBE && process.execArgv.includes("--test")) {
  const { NODE_OPTIONS: ours = "" } = (JSON.parse(process.env.LACKMUS_PROBE) as ProbeSettings).env;
  const given = process.env.NODE_OPTIONS ?? "";
  if (!given.includes(ours)) process.env.NODE_OPTIONS = `${ours} ${given}`;
}

export default async function* report(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const unfinished = new Map<string, Located[]>();
  /** By file, the first error that it printed. */
  const errors = new Map<string, string>();
  /** Results that wait for their parent, which ends after them. */
  const waiting: Result[] = [];
  yield '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites>\n';
  for await (const event of events) {
    if (event.type === "test:enqueue" && !standsForFile(event.data)) {
      addTo(unfinished, keyOf(event.data), event.data);
    }
    if (
      event.type === "test:stderr" &&
      ERROR_LINE.test(event.data.message) &&
      !errors.has(resolve(event.data.file))
    )
      errors.set(resolve(event.data.file), event.data.message.trim());
    if (event.type !== "test:pass" && event.type !== "test:fail") continue;
    const test: Ended = event.data;
    // Of a file that does not load, Node itself says only "test failed".
    const cause = standsForFile(test) && errors.get(resolve(test.name));
    if (cause && test.details.error) test.details = { ...test.details, error: new Error(cause) };
    unfinished.get(keyOf(test))?.pop();
    const children = waiting.splice(waiting.findLastIndex((other) => other.test.nesting <= test.nesting) + 1);
    if (test.nesting > 0) waiting.push({ test, children });
    else yield* casesOf({ test, children }, [], false);
  }
  for (const { name, file } of [...unfinished.values()].flat()) {
    yield testCase(name, file, `<error message="${escaped(`${file} exited before this test had ended`)}"/>`);
  }
  yield "</testsuites>\n";
}

function* casesOf({ test, children }: Result, parents: string[], isInSkipped: boolean): Generator<string> {
  const path = [...parents, test.name];
  const { type, error } = test.details;
  // A todo may fail without failing the run, and proves nothing if it passes.
  const isSkipped = isInSkipped || isSet(test.skip) || isSet(test.todo);
  for (const child of children) yield* casesOf(child, path, isSkipped);
  const name = path.join(" > ");
  if (isSkipped) {
    yield testCase(name, test.file, "<skipped/>");
  } else if (error && error.failureType !== "subtestsFailed") {
    const place = error.failureType === "hookFailed" ? "A hook failed: " : "";
    const message = `${place}${Object(error.cause).message ?? error.message}`;
    const { name: errorName = "Error" } = Object(error.cause);
    // An attribute loses the line breaks of a diff, and a message does not say that it is a crash's.
    const detail = escaped(/^(Assertion)?Error$/.test(errorName) ? message : `${errorName}: ${message}`);
    yield testCase(name, test.file, `<failure message="${escaped(message)}">${detail}</failure>`);
  } else if (!error && type !== "suite" && isSet(test.expectFailure)) {
    yield testCase(name, test.file, '<skipped type="xfail"/>');
  } else if (!error && type !== "suite") {
    yield standsForFile(test)
      ? `<testcase name="${escaped(name)}" classname="test"/>\n`
      : testCase(name, test.file, "");
  }
}

/** A flag may be its reason, and that may be empty. */
function isSet(flag: unknown): boolean {
  return flag !== undefined && flag !== false;
}

function standsForFile({ name, nesting, file }: Located): boolean {
  return nesting === 0 && file !== undefined && resolve(name) === resolve(file);
}

function keyOf({ name, nesting, file, line, column }: Located): string {
  return JSON.stringify([name, nesting, file, line, column]);
}

function testCase(name: string, file: string | undefined, content: string): string {
  return `<testcase name="${escaped(name)}"${file ? ` file="${escaped(file)}"` : ""}>${content}</testcase>\n`;
}

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
