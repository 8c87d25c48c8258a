// What a workspace's top puts in the place of a dependency: npm's and pnpm's `overrides`, and Yarn's `resolutions`.

import { isRecord } from "../../../support/objects.js";

/** The last one or two packages of a selector such as `a@1>b`, or Yarn's `@scope/a/b`. */
const SELECTOR =
  /(?:^|[/>])(?:((?:@[^/@>]+\/)?[^/@>]+)(?:@[^/>]*)?[/>])??((?:@[^/@>]+\/)?[^/@>]+)(?:@[^/]*)?$/;

export interface Override {
  name: string;
  /** It holds only for the dependencies of this package. */
  parent?: string;
  spec: string;
}

export function overridesIn(...tables: unknown[]): Override[] {
  return tables.flatMap((table) => overridesBeneath(table, undefined));
}

function overridesBeneath(table: unknown, outer: string | undefined): Override[] {
  return Object.entries(isRecord(table) ? table : {}).flatMap(([selector, value]) => {
    const [, parent = outer, name = selector] = SELECTOR.exec(selector.replace(/^\*\*\//, "")) ?? [];
    // npm writes a package's own replacement under "." if it has nested ones too.
    const spec = isRecord(value) ? value["."] : value;
    const own = typeof spec === "string" && selector !== "." ? [{ name, parent, spec }] : [];
    return [...own, ...overridesBeneath(value, name)];
  });
}
