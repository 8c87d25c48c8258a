// Names a round trip so that it is known again in another run, and guesses what it reads and writes.
// The guesses only steer the search.

import { oneLine, shorten } from "../../support/text.js";
import { DATABASE, type RoundTrip } from "../../systems/traffic.js";

const MAX_LENGTH = 300;
const MAX_READ = 20_000;
/** What a driver sends on a new connection, or to test one. It comes or not with the state of the pool. */
const HOUSEKEEPING =
  /^(;|$|((set|show|reset|discard|deallocate|listen|unlisten)\b[^;]*(; ?|$))+$|select \? ?(as \w+)?;?$)|^select set_config\(.*, false\)$|\bpg_(catalog|type)\b/i;
const COMMENT_OR_VALUE = /'(?:[^']|'')*'|--.*|\/\*[\s\S]*?\*\/|(?<![\w$"])\d+(?:\.\d+)?\b/g;
const TABLE =
  /\b(insert\s+into|merge\s+into|delete\s+from|(?<!for\s|do\s|key\s)update|from|join)\s+(?:only\s+)?(?:"?\w+"?\.)?"?(\w+)/gi;
/** An ORM names every column, which would push the table out of sight. */
const COLUMNS =
  /(?<=\bselect )(?:(?!\bfrom\b|\bselect\b).){40,}(?= from\b)|(?<=\binto \S+ ?\()[^()]{40,}(?=\))|(?<=\breturning )[^()]{40,}$/gi;
const LOCKS_ROWS = /\bfor (no key )?update\b/i;

export interface Footprint {
  reads: string[];
  writes: string[];
  /** What it writes, and what it reads under a lock. */
  locks: string[];
}

/** Without its values. Nothing for a driver's housekeeping. */
export function statementOf({ target, text }: Pick<RoundTrip, "target" | "text">): string | undefined {
  if (target !== DATABASE)
    return `${target} ${text.replace(/\?.*/, "").replace(/\/(?!v\d+\b)[^/]*\d[^/]*/g, "/?")}`;
  const sql = oneLine(
    text.slice(0, MAX_READ).replace(COMMENT_OR_VALUE, (found) => (/^[-/]/.test(found) ? " " : "?")),
  ).trim();
  return HOUSEKEEPING.test(sql) ? undefined : shorten(sql.replace(COLUMNS, "…"), MAX_LENGTH);
}

export function footprintOf(target: string, statement: string): Footprint {
  if (target !== DATABASE) {
    const writes = / (GET|HEAD) /.test(statement) ? [] : [target];
    return { reads: [target], writes, locks: writes };
  }
  const tables = [...statement.toLowerCase().matchAll(TABLE)];
  const reads = tables.map(([, , name]) => name as string);
  const writes = reads.filter((_, index) => !["from", "join"].includes(tables[index]?.[1] ?? ""));
  return { reads, writes, locks: LOCKS_ROWS.test(statement) ? reads : writes };
}

export function conflict(a: Footprint, b: Footprint): boolean {
  return a.locks.some((table) => b.reads.includes(table)) || b.locks.some((table) => a.reads.includes(table));
}

export const BEGINS = /^(begin|start transaction)\b/i;
export const COMMITS = /(^|; )(commit|end);?$/i;
export const ROLLS_BACK = /^(rollback|abort)\b(?! to)/i;
