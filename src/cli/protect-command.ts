// `lackmus protect`: checks or writes the code owners of the protected set.

import { findRoot } from "../config/project.js";
import { workspaceOf } from "../guard/base.js";
import { Ownership, type OwnershipAudit, type OwnershipPlan } from "../guard/codeowners/ownership.js";
import { Guard } from "../guard/guard.js";
import { mistake } from "../support/errors.js";
import { groupBy } from "../support/lists.js";
import { count, firstFew, indent, oneLine, printable, shorten } from "../support/text.js";
import type { CommandResult } from "./result.js";

const MAX_LINES = 20;
const MAX_NAMED = 4;
const REMINDER = "GitHub enforces this only where the branch requires a review from code owners.";

export function protectCommand({
  owner,
  write = false,
}: {
  owner?: string[];
  write?: boolean;
}): CommandResult {
  if (!findRoot(process.cwd()))
    throw mistake(
      "This folder is in no project.",
      "Run it beside lackmus.json, or run `lackmus init` first.",
    );
  const ownership = new Ownership(Guard.asItIs(workspaceOf(process.cwd())));
  const plan = owner || write ? ownership.plan(owner) : undefined;
  const audit = ownership.audit(plan?.text);
  const written = write && plan?.changed === true;
  if (written) ownership.write(plan);

  const { file, exists, unread, needs } = ownership;
  const files = needs.filter((need) => need.exists).map(({ path, reason }) => ({ path, reason }));
  const verdict = audit.unowned.length === 0 ? "green" : "red";
  const byReason = [...groupBy(files, ({ reason }) => reason)].map(
    ([reason, group]) =>
      `${reason}: ${firstFew(
        group.map(({ path }) => path),
        MAX_NAMED,
      )}`,
  );
  const paragraphs = [
    list(`Protected: ${count(files.length, "file")}`, byReason),
    plan && describePlan(file, plan, write),
    unread.length > 0 && `GitHub reads ${file}, and not ${unread.join(" or ")}.`,
    audit.skipped.length > 0 &&
      list(
        "GitHub skips these invalid lines:",
        audit.skipped.map(({ line, why }) => `${file}:${line}: ${why}`),
      ),
    verdict === "red" && describeGaps(ownership, audit),
    verdict === "green" &&
      (write || !plan?.changed) &&
      `green: ${file} gives every protected path an owner.\n${REMINDER}`,
  ];
  const { unowned, skipped, isTooLarge: tooLarge } = audit;
  return {
    verdict,
    text: printable(paragraphs.filter(Boolean).join("\n\n")),
    json: {
      ...{ verdict, file, exists: exists || written, unread, tooLarge, protected: files, unowned, skipped },
      ...(plan && { owners: plan.owners, block: plan.block, takenOver: plan.takenOver }),
      ...(plan && { changed: plan.changed, written }),
    },
  };
}

function describePlan(
  file: string,
  { block, changed, takenOver, owners }: OwnershipPlan,
  write: boolean,
): string {
  if (!changed) return `${file} is up to date.`;
  const losses = takenOver.map(({ line, pattern, owners: lost, files }) => {
    const what = files.length > 0 ? firstFew(files, MAX_NAMED) : "files that do not exist yet";
    return `line ${line} (${shorten(pattern, 80)}), from ${lost.join(" ")}: ${what}`;
  });
  return [
    write
      ? `Wrote a block of ${count(block.length, "line")} for ${owners.join(" ")} to ${file}.`
      : block.join("\n"),
    losses.length > 0 &&
      `${list("The last match wins, so the block takes files from other owners:", losses)}\nTo give them back, move such a line below the block.`,
    !write && `Nothing was written. Add --write to put this block into ${file}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function describeGaps({ file, exists }: Ownership, { unowned, isTooLarge }: OwnershipAudit): string {
  if (isTooLarge) return `red: ${file} has 3 MB or more, so GitHub does not load it.\n  Fix: Shorten it.`;
  const fix = "  Fix: Run `lackmus protect --owner @org/team --write`.";
  if (!exists) return `red: there is no CODEOWNERS file, so nothing has an owner.\n${fix}`;
  const gaps = [...groupBy(unowned, ({ line }) => line)].flatMap(([line, group]) => {
    const cause =
      line === null ? "no line matches" : `${file}:${line} (${group[0]?.pattern}) names no owner for`;
    const pathsThat = (exist: boolean): string[] =>
      group.filter((need) => need.exists === exist).map(({ path }) => path);
    const [present, future] = [pathsThat(true), pathsThat(false)];
    return [
      ...(present.length > 0 ? [`${cause} ${firstFew(present, MAX_LINES)}`] : []),
      ...(future.length > 0 ? [`${cause} new files such as ${firstFew(future, MAX_NAMED)}`] : []),
    ];
  });
  return `${list(`red: ${file} leaves protected paths without an owner.`, gaps)}\n${fix}`;
}

function list(title: string, lines: string[]): string {
  const more = lines.length > MAX_LINES ? [`and ${lines.length - MAX_LINES} more; --json has them all`] : [];
  return `${title}\n${indent([...lines.slice(0, MAX_LINES).map(oneLine), ...more].join("\n"), 2)}`;
}
