// Says whether a check's result may be the work of the checks that ran beside it.

import type { CheckConfig } from "../../config/schema.js";
import { BUILD_OUTPUT, CODE_FILE } from "../../guard/protected/naming.js";
import { under } from "../../support/paths.js";
import { quote } from "../../support/text.js";
import { portWasTaken } from "../../systems/ports.js";
import type { CheckResult } from "../../verdict/evidence.js";
import { isReport, type Write } from "./writes.js";

/** What a runner says when the machine was too busy for it. */
const WAS_STARVED = /timed out|exceeded timeout|timeout of \d+/i;
/** What a generator makes beside code, and a check finds by a glob. */
const DATA_FILE = /\.(json|ya?ml|toml|xml|csv|html|css|md|feature|proto|graphql|lean|wasm|map|env)$/;
/** It names no check, since the files do not tell which one wrote them. */
const ADVICE = 'To run it once, list in its "needs" each check that it depends on, or give it "needs": [].';

export interface Listed {
  name: string;
  check: CheckConfig;
  /** In the order of the file, but after its needs. */
  position: number;
}

/** The time from one check's end to the next, in which the same checks were running. */
export interface Span {
  running: Listed[];
  writes: Write[];
  /** Under guard: a judged file that changed, if only for a moment. */
  touched?: string;
}

/** Why a check runs again, alone. */
export interface Doubt {
  reason: string;
  /** Its first result, if that was a failure which itself or a check below it may have mended. */
  failure?: CheckResult;
}

/**
 * `spans` are all since it began.
 * With `trustsFailures`, a failure is doubted only where there is a trace of its cause.
 */
export function doubtAbout(
  subject: Listed,
  result: CheckResult,
  spans: Span[],
  trustsFailures: boolean,
): Doubt | undefined {
  const reason = reasonToDoubt(subject, result, spans, trustsFailures);
  if (reason === undefined) return undefined;
  // A test that writes its missing golden file passes the second time, and would have failed in its turn.
  const mayBeMended = spans.some(({ running, writes }) => {
    const isBuilding = running.some(
      ({ check, position }) => check.kind === "command" && position < subject.position,
    );
    return (
      running.some(({ position }) => position >= subject.position) &&
      writes.some(({ path }) => !isReport(path) && !(isBuilding && BUILD_OUTPUT.test(path)))
    );
  });
  return { reason, ...(result.verdict === "red" && mayBeMended && { failure: result }) };
}

/** The result of a second run. */
export function afterDoubt(result: CheckResult, { reason, failure }: Doubt): CheckResult {
  const facts = { ...result.facts, ranAgain: reason };
  if (!failure || result.verdict !== "green") return { ...result, facts };
  const problem = {
    message:
      "It failed, and passed once files had changed that it may have written itself, or a check below it.",
    fix: 'Look at what changed, and give it "needs".',
  };
  const summary = `passed only the second time; at first: ${failure.summary}`;
  return { ...result, verdict: "unknown", summary, problems: [problem], output: failure.output, facts };
}

function reasonToDoubt(
  subject: Listed,
  result: CheckResult,
  spans: Span[],
  trustsFailures: boolean,
): string | undefined {
  const { check, position } = subject;
  const isGreen = result.verdict === "green";
  const shared = spans.filter(({ running }) => running.includes(subject) && running.length > 1);
  const touched = shared.find((span) => span.touched !== undefined)?.touched;
  if (isGreen && touched !== undefined) return `${quote(touched)} changed while other checks ran beside it.`;
  if (check.needs) return undefined;

  const isSuspect = !isGreen && !trustsFailures;
  // A file that was not there cannot have been stale, but a check may have passed for want of it.
  const matters = ({ path, isNew }: Write): boolean =>
    isReport(path)
      ? check.kind === "command" || check.kind === "ratchet"
      : isSuspect || !isNew || [CODE_FILE, DATA_FILE, BUILD_OUTPUT].some((kind) => kind.test(path));
  for (const span of spans) {
    const writer = span.running.find(
      (other) => other.position < position || (other !== subject && isSuspect && shared.includes(span)),
    );
    const write = writer && span.writes.find((each) => matters(each) && !isOwnReport(each, span));
    if (write) return `${quote(write.path)} changed while ${quote(writer.name)} ran. ${ADVICE}`;
  }
  if (isGreen) return undefined;

  const neighbours = shared.flatMap(({ running }) => running).filter((other) => other !== subject);
  const said = [result.output, ...result.evidence.map(({ message }) => message)].join("\n");
  // Two suites may share a database, which leaves no trace that we could read.
  const suite = neighbours.find((other) => other.check.kind === "tests" && check.kind === "tests");
  const rival =
    portWasTaken(said) || (isSuspect && WAS_STARVED.test(said))
      ? (suite ?? neighbours[0])
      : isSuspect && suite;
  return rival ? `it was ${result.verdict} beside ${quote(rival.name)}. ${ADVICE}` : undefined;
}

/** A ratchet's command writes its report for that ratchet alone. */
function isOwnReport({ path }: Write, { running }: Span): boolean {
  return running.some(
    ({ check }) => check.kind === "ratchet" && check.run && under(check.report ?? "") === path,
  );
}
