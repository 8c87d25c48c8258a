// One source file, read into its declarations and markers.

import { markersIn } from "../../../core/judge/markers.js";
import { type Declaration, testsIn } from "../../../source/tests.js";
import { markersInSource, type SourceMarker } from "./markers.js";
import type { FileInProject, NameScheme } from "./naming.js";

const MAX_CHARACTERS = 2_000_000;
const TOO_LONG = "Its file has more than 2,000,000 characters. Split it.";

export interface MarkedSource {
  /** Relative to the project. */
  file: string;
  /** The ranges of its declarations are indices into this. */
  text: string;
  scheme: NameScheme;
  keysOf(path: string[]): string[];
  /** What a report may call each declaration. */
  keys: Map<Declaration, string[]>;
  markers: SourceMarker[];
}

export function readSource(place: FileInProject, scheme: NameScheme): MarkedSource {
  const { file, textOf } = place;
  const text = textOf(file) ?? "";
  const tests = text.length > MAX_CHARACTERS ? undefined : testsIn(file, text);
  const keysOf = scheme.keysIn(place);
  const keys = new Map(tests?.declarations.map((each) => [each, pathsOf(each).flatMap(keysOf)]));
  const markers = tests ? markersInSource(file, tests) : unreadMarkersIn(text);
  return { file, text, scheme, keysOf, keys, markers };
}

/** Some reports give the display name for the method. */
function pathsOf({ path, displayName }: Declaration): string[][] {
  return displayName === undefined ? [path] : [path, [...path.slice(0, -1), displayName]];
}

function unreadMarkersIn(text: string): SourceMarker[] {
  return text
    .split("\n")
    .flatMap((line, index) =>
      markersIn([line]).claims.map((id) => ({ id, line: index + 1, isTrait: false, on: TOO_LONG })),
    );
}
