// The services of the part `conditions`. Each is a folder NAME here, with `NAME.twin.ts` and `faults.json`.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../support/places.ts";

const FOLDER = join(REPOSITORY, "bench", "conditions");

export interface Service {
  name: string;
  folder: string;
  /** It was written after the search was tuned, and is reported apart. */
  heldOut?: boolean;
  /** What each fault does, by the value of FAULT that switches it on. */
  faults: Record<string, string>;
}

export function services(): Service[] {
  return readdirSync(FOLDER).flatMap((name) => {
    const [folder, file] = [join(FOLDER, name), join(FOLDER, name, "faults.json")];
    return existsSync(file) ? [{ name, folder, ...JSON.parse(readFileSync(file, "utf8")) }] : [];
  });
}
