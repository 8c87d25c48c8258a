// A replay's result, for a person.

import type { Group, ReplayResult } from "../../core/results/replay.js";
import type { Place } from "../../support/errors.js";
import { groupBy } from "../../support/lists.js";
import { count, indent, listing, printable } from "../../support/text.js";

const MAX_SHOWN_ROUTES = 40;
const MAX_SHOWN_PATHS = 40;
const MAX_SHOWN_SHARED = 100;
const MAX_SHOWN_REQUESTS = 20;
/** Another framework sends other headers everywhere. From this many routes on they are told once, or they would bury the rest. */
const WIDESPREAD = 3;

/** All but its summary and its problems. */
export function describeReplay(result: ReplayResult): string {
  const { differences, staleDeltas, unusedMasks, fields, notes } = result;
  const widespread = [...groupBy(differences.filter(isOfHeader), sameness).values()].filter(
    (groups) => groups.length >= WIDESPREAD,
  );
  const told = new Set(widespread.flat());
  const rest = differences.filter((group) => !told.has(group) && !group.routes);
  const shared = differences.filter((group) => group.routes);
  const routes = [...groupBy(rest, ({ route }) => route)];
  const total = fields.compared + fields.masked + fields.ignored;
  const paragraphs = [
    ...routes
      .slice(0, MAX_SHOWN_ROUTES)
      .map(([route, groups]) => `${route}\n${indent(describeGroups(groups), 2)}`),
    more(routes.length - MAX_SHOWN_ROUTES, "more route"),
    shared.length > 0 && `On several routes\n${indent(describeGroups(shared, MAX_SHOWN_SHARED), 2)}`,
    listing(
      "Headers that differ alike on several routes, which --json lists:",
      widespread.map(describeWidespread),
    ),
    listing(
      'These deltas did not happen. Make the change that each intends, or remove it. If it is for a live twin, name that in "twin":',
      staleDeltas.map((delta) => `${ruleAt(delta)}: ${delta.reason}`),
    ),
    listing(
      "These masks covered nothing:",
      unusedMasks.map((mask) => `${ruleAt(mask)} as ${mask.as}`),
    ),
    ...notes,
    total > 0 &&
      `Of ${count(total, "recorded field")}, ${amounts(fields.compared, fields.masked, fields.ignored)}.`,
  ];
  return printable(paragraphs.filter(Boolean).join("\n\n"));
}

function isOfHeader({ path }: Group): boolean {
  return path.startsWith("$.headers");
}

function sameness({ path, example }: Group): string {
  return [path, example.expected, example.actual].join("\n");
}

function describeWidespread(groups: Group[]): string {
  const { path, example } = groups[0] as Group;
  const exchanges = groups.reduce((sum, group) => sum + group.count, 0);
  return `${path}, in ${count(exchanges, "exchange")} on ${groups.length} routes\n  old: ${example.expected}\n  new: ${example.actual}`;
}

function amounts(...numbers: number[]): string {
  const [compared, masked, ignored] = numbers.map((number) => number.toLocaleString("en-US"));
  return `${compared} compared, ${masked} checked under a mask, ${ignored} ignored`;
}

function describeGroups(groups: Group[], most = MAX_SHOWN_PATHS): string {
  const headersLast = groups.toSorted((a, b) => Number(isOfHeader(a)) - Number(isOfHeader(b)));
  const shown = headersLast.slice(0, most).map(({ path, routes, count: times, example, shrunk }) => {
    const lines = [
      `${example.request} (${example.file}:${example.line})${example.at === path ? "" : `, at ${example.at}`}`,
      `old: ${example.expected}`,
      `new: ${example.actual}`,
      example.note,
      shrunk &&
        listing(
          `${count(shrunk.length, "request")} from a reset ${shrunk.length === 1 ? "shows" : "show"} it:`,
          [
            ...shrunk.slice(0, MAX_SHOWN_REQUESTS).map(({ request, line }) => `${request} (line ${line})`),
            more(shrunk.length - MAX_SHOWN_REQUESTS, "more request"),
          ].filter(Boolean),
        ),
    ];
    const spread = routes ? ` on ${routes.length} routes` : "";
    return `${path}, in ${count(times, "exchange")}${spread}\n${indent(lines.filter(Boolean).join("\n"), 2)}`;
  });
  return [...shown, more(groups.length - most, "more path")].filter(Boolean).join("\n");
}

function more(amount: number, noun: string): string {
  return amount > 0 ? `… and ${count(amount, noun)}, which --json lists.` : "";
}

function ruleAt({ file, line, route, path }: Place & { route?: string; path: string }): string {
  return `${file}:${line}: ${route === undefined ? "" : `${route} `}${path}`;
}
