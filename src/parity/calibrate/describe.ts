// A calibration, for a person.

import type { Group } from "../../core/results/replay.js";
import { count, indent, listing, printable } from "../../support/text.js";
import { maskLine } from "../rules/mask-line.js";
import type { MaskData } from "../rules/schema.js";
import type { Calibration } from "./calibrate.js";

const MAX_SHOWN = 40;

/** All but its summary and its problems. */
export function describeCalibration({ masks, suggestions, unexplained, notes }: Calibration): string {
  const more = unexplained.length - MAX_SHOWN;
  const paragraphs = [
    listing(
      "Proposed masks. Read each one, since a rewrite is not held to what it covers:",
      masks.map(describeMask),
    ),
    listing(
      "These ids came out as recorded, so they are not proposed. If the rewrite numbers things otherwise, add:",
      suggestions.map((mask) => maskLine({ ...mask, reason: undefined })),
    ),
    listing(
      "No mask explains these. Is this the recorded system, in the state in which the recording began?",
      [
        ...unexplained.slice(0, MAX_SHOWN).map(describeGroup),
        ...(more > 0 ? [`… and ${more} more, which --json lists.`] : []),
      ],
    ),
    ...notes,
  ];
  return printable(paragraphs.filter(Boolean).join("\n\n"));
}

function describeMask(mask: MaskData): string {
  return `${maskLine({ ...mask, reason: undefined })}\n  ${mask.reason}`;
}

function describeGroup({ route, path, count: times, example }: Group): string {
  const { request, file, line, expected, actual, note } = example;
  const lines = [`${request} (${file}:${line})`, `recorded: ${expected}`, `now: ${actual}`, note];
  return `${route} ${path}, ${count(times, "time")}\n${indent(lines.filter(Boolean).join("\n"), 2)}`;
}
