// Words the result of a litmus test.

import type { PlantedFault } from "../../core/results/twin.js";
import { count, quote } from "../../support/text.js";

export function litmusHeadline(faults: PlantedFault[]): string {
  const caught = faults.filter(({ fate }) => fate === "caught").length;
  const waived = faults.filter(({ fate }) => fate === "waived").length;
  return `caught ${caught} of ${count(faults.length, "planted fault")}${waived > 0 ? `, ${waived} waived` : ""}`;
}

export function describeLitmus(faults: PlantedFault[]): string {
  const section = (title: string, wanted: PlantedFault["fate"]): string[] => {
    const lines = faults
      .filter(({ fate }) => fate === wanted)
      .map(
        ({ kind, target, field, advice }) =>
          `  ${kind} in ${quote(target)}${field ? `: ${field}` : ""}\n    ${advice}`,
      );
    return lines.length > 0 ? [[title, ...lines].join("\n")] : [];
  };
  return [
    ...section("These faults survived:", "survived"),
    ...section("These survived where the model allows it:", "waived"),
  ].join("\n\n");
}
