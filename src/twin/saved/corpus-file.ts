// Keeps a twin's corpus between runs. It is a cache: one that cannot be read or written costs only its head start.

import { createHash } from "node:crypto";
import { join } from "node:path";
import { z } from "zod";
import { decode } from "../../core/values/decode.js";
import { encode } from "../../core/values/encode.js";
import { messageOf } from "../../support/errors.js";
import { textIfFile, writeWhole } from "../../support/files.js";
import type { RecordedDraw } from "../draws.js";
import type { SearchSetup } from "../search/setup.js";

const whole = z.union([z.int(), z.string().transform(BigInt)]);
const storedDraw = z
  .object({
    field: z.string().optional(),
    value: z.unknown(),
    choices: z.array(whole).optional(),
    ids: z.array(z.unknown()).default([]),
  })
  .transform(
    ({ field, value, choices, ids }): RecordedDraw => ({
      field,
      value: decode(value),
      recipe: choices && {
        choices: choices.map((each) => ({ min: each, max: each, value: each })),
        ids,
        repeats: [],
      },
    }),
  );
const stored = z.object({
  version: z.literal(1),
  sequences: z.array(z.array(z.object({ operation: z.string(), draws: z.array(storedDraw) }))),
});

export function corpusIn(folder: string, twin: string, note: (text: string) => void): SearchSetup["corpus"] {
  const file = join(folder, `${createHash("sha256").update(twin).digest("hex").slice(0, 16)}.json`);
  return {
    read() {
      try {
        const text = textIfFile(file);
        return text === undefined ? [] : stored.parse(JSON.parse(text)).sequences;
      } catch {
        note(`The corpus in ${file} could not be read, so the search began without it.`);
        return [];
      }
    },
    write(all) {
      const sequences = all.map((steps) =>
        steps.map(({ operation, draws }) => ({ operation, draws: draws.map(toData) })),
      );
      try {
        writeWhole(file, `${JSON.stringify({ version: 1, twin, sequences })}\n`);
      } catch (error) {
        note(`The corpus was not saved. ${messageOf(error)}`);
      }
    },
  };
}

/** The choices make a value again that the arbitrary does not recognise, or that is no plain data. */
function toData({ field, value, recipe }: RecordedDraw): object {
  const choices = recipe?.choices.map((each) =>
    Number.isSafeInteger(each.value) ? each.value : String(each.value),
  );
  return { field, value: isReadBack(value) ? encode(value) : null, choices, ids: recipe?.ids };
}

function isReadBack(value: unknown): boolean {
  try {
    decode(encode(value));
    return true;
  } catch {
    return false;
  }
}
