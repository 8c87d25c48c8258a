// What the user must be told about a recording once it is written.

import { type KnownValues, MAX_KNOWN_VALUES } from "../../secrets/known-values.js";
import { messageOf, type Problem } from "../../support/errors.js";
import { MAX_NESTING } from "../../support/exact-json.js";
import { count } from "../../support/text.js";
import { MAX_BODY_BYTES } from "../recording/format.js";

import type { StoredBody } from "./stored-body.js";

const MAX_LISTED = 10;
const LEAVE_OUT = "Record again without this request, or remove its line.";

export class RecordingProblems {
  readonly #file: string;
  readonly #problems: Problem[] = [];
  #problemCount = 0;
  #unsearched: { firstLine: number; count: number } | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  /** `what` is such as "The response". */
  noteBody(body: StoredBody, what: string, line: number): void {
    if (body.form === "encoded") {
      this.#unsearched ??= { firstLine: line, count: 0 };
      this.#unsearched.count++;
    } else if (body.form === "tooLarge")
      this.#add(
        `${what} has a body past the limit of ${MAX_BODY_BYTES / 2 ** 20} MiB, which was not kept.`,
        line,
      );
    else if (body.isTooDeep)
      this.#add(`${what} has JSON that nests deeper than ${MAX_NESTING} levels.`, line);
  }

  noteLeftInClear(line: number | undefined, error: unknown): void {
    this.#problemCount++;
    this.#problems.unshift({
      file: this.#file,
      line,
      message: `A value that later turned out to be a credential may stand in clear, since the file could not be written anew: ${messageOf(error)}`,
      fix: "Delete the file. Record again into a folder that can be written to, and has room for the file twice.",
    });
  }

  problems(): Problem[] {
    const more = this.#problemCount - this.#problems.length;
    if (more === 0) return this.#problems;
    const message = `${count(more, "more body is", "more bodies are")} past a limit.`;
    return [...this.#problems, { file: this.#file, message, fix: "Record again without these requests." }];
  }

  warnings(known: KnownValues): string[] {
    const warnings: string[] = [];
    if (this.#unsearched)
      warnings.push(
        `${this.#file}:${this.#unsearched.firstLine}: ${count(this.#unsearched.count, "body", "bodies")} could not ` +
          "be decompressed, and so could not be searched for credentials. Check before you share the file.",
      );
    if (known.hasForgotten)
      warnings.push(
        `${this.#file}: The traffic held more credentials than can be remembered (${count(MAX_KNOWN_VALUES, "value")} ` +
          "or 32 MiB). One that came back after a long pause got a new placeholder, or none under an unknown name.",
      );
    return warnings;
  }

  #add(message: string, line: number): void {
    if (++this.#problemCount <= MAX_LISTED)
      this.#problems.push({ file: this.#file, line, message, fix: LEAVE_OUT });
  }
}
