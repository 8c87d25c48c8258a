// Says whether a check's result may be the work of the checks that ran beside it.

import type { CheckConfig } from "../../config/schema.js";
import { BUILD_OUTPUT, CODE_FILE } from "../../guard/protected/naming.js";
import { quote } from "../../support/text.js";
import { portWasTaken } from "../../systems/ports.js";
import type { CheckResult } from "../../verdict/evidence.js";
import { isReport, type Write } from "./writes.js";

/** What a runner says when the machine was too busy for it. */
const WAS_STARVED = /timed out|exceeded timeout|timeout of \d+/i;
/** What a generator makes beside code, and a check finds by a glob. */
const DATA_FILE = /\.(json|ya?ml|toml|xml|csv|html|css|md|feature|proto|graphql|lean|wasm)$/;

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

/**
 * `spans` are all since it began. The answer is the reason to run it again, alone.
 * With `trustsFailures`, a failure is doubted only where there is a trace of its cause.
 */
export function doubtAbout(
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
    const write = writer && span.writes.find(matters);
    if (write) return `${quote(write.path)} changed while ${quote(writer.name)} ran. ${adviceOn(writer)}`;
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
  return rival ? `it was ${result.verdict} beside ${quote(rival.name)}. ${adviceOn(rival)}` : undefined;
}

function adviceOn({ name }: Listed): string {
  return `To run it once, give it "needs": [${quote(name)}], or "needs": [] if it depends on nothing.`;
}
