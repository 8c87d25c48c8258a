// Which differences are to be accepted: those on a route, at a path, or both, as a report names them.

import { messageOf, mistake } from "../../support/errors.js";
import { quote } from "../../support/text.js";
import type { AnswerDifference } from "../comparison/difference.js";
import type { Played } from "../replay/played.js";
import { compilePath, pathText, type RulePath } from "../rules/paths.js";
import { matchesRoute, parseRoute, type RoutePattern } from "../rules/routes.js";

const FIX = 'Name it as the report does: "GET /orders/:id", "$.headers", or "GET /orders/:id $.status".';

interface Group {
  text: string;
  route: RoutePattern | undefined;
  path: (RulePath & { text: string }) | undefined;
}

export class Choice {
  readonly #groups: Group[];
  readonly #found = new Set<Group>();

  /** With no groups, all are chosen. */
  constructor(groups: string[]) {
    this.#groups = groups.map(groupOf);
  }

  get isAll(): boolean {
    return this.#groups.length === 0;
  }

  among({ comparison: { differences }, context }: Played): AnswerDifference[] {
    if (this.isAll || differences.length === 0) return differences;
    const chosen = new Set<AnswerDifference>();
    for (const group of this.#groups) {
      const { route, path } = group;
      if (route && !matchesRoute(route, context.call)) continue;
      const selected = new Set<string>();
      for (const answer of [context.recorded, context.actual])
        path?.select(answer ?? null, (location) => selected.add(JSON.stringify(location)));
      for (const difference of differences) {
        const above = [0, ...difference.location].map((_, length) => difference.location.slice(0, length));
        if (path && !above.some((at) => selected.has(JSON.stringify(at)) || pathText(at) === path.text))
          continue;
        chosen.add(difference);
        this.#found.add(group);
      }
    }
    return differences.filter((difference) => chosen.has(difference));
  }

  /** After a whole replay. */
  check(): void {
    const missed = this.#groups.find((group) => !this.#found.has(group));
    if (missed) throw mistake(`No difference is at ${quote(missed.text)}, so nothing was accepted.`, FIX);
  }
}

function groupOf(text: string): Group {
  const [routeText = "", pathText] = text.trim().split(/(?:^|\s+)(\$.*)/s);
  const route = parseRoute(routeText);
  if (!route && (routeText !== "" || pathText === undefined))
    throw mistake(`${quote(text)} is no group of differences.`, FIX);
  try {
    return {
      text,
      route,
      path: pathText === undefined ? undefined : { ...compilePath(pathText), text: pathText },
    };
  } catch (error) {
    throw mistake(`${quote(text)} has no sound path: ${messageOf(error)}`, FIX);
  }
}
