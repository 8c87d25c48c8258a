// Checks that the protected set has code owners, and writes the block that gives it some.

import type { TextFile } from "../../support/encoding.js";
import { mistake } from "../../support/errors.js";
import { createFile, readTextFile, replaceFile } from "../../support/files.js";
import { groupBy, unique } from "../../support/lists.js";
import { foldersAbove } from "../../support/paths.js";
import { quote } from "../../support/text.js";
import type { Guard } from "../guard.js";
import { CodeownersBlock } from "./block.js";
import { coveringPatterns } from "./cover.js";
import { type PathToOwn, PLACES, pathsInGaps, pathsToOwn } from "./paths.js";
import { Codeowners, isOwner, type OwnerRule } from "./rules.js";

/** "Under 3 MB", by the stricter reading. */
const MAX_BYTES = 3_000_000;

export interface OwnershipAudit {
  /** With the line that un-owns each, unless none matches. */
  unowned: (PathToOwn & { line: number | null; pattern: string | null })[];
  skipped: Codeowners["skipped"];
  isTooLarge: boolean;
}

export interface OwnershipPlan {
  owners: string[];
  block: string[];
  text: string;
  changed: boolean;
  /** The user's lines that lose paths to the block, with the owners that are lost and the files that exist. */
  takenOver: (OwnerRule & { files: string[] })[];
}

export class Ownership {
  /** The file that GitHub reads, or else the one to create. */
  readonly file: string;
  readonly exists: boolean;
  /** Those that it hides. */
  readonly unread: string[];
  readonly needs: PathToOwn[];
  readonly #guard: Guard;
  readonly #content: TextFile;

  constructor(guard: Guard) {
    const { disk, tree } = guard.base;
    const [found, ...unread] = PLACES.filter((place) => tree.entries.has(place));
    const file = found ?? PLACES[0];
    if (
      [file, ...foldersAbove(file)].some((path) =>
        (tree.entries.get(path)?.kind ?? "file").match(/link|other/),
      )
    )
      throw mistake("This is a link, lies behind one, or cannot be read.", "Make it a plain file.", { file });
    this.#content = found
      ? readTextFile(disk.pathOf(file), file)
      : { text: "", encoding: "utf-8", bom: false };
    if (this.#content.encoding !== "utf-8")
      throw mistake("The file is UTF-16, which GitHub is not known to read.", "Save it as UTF-8.", { file });
    if (/\r(?!\n)/.test(this.#content.text))
      throw mistake("A line ends with CR alone, which GitHub is not known to read.", "Use LF or CRLF.", {
        file,
      });
    [this.file, this.exists, this.unread] = [file, found !== undefined, unread];
    this.#guard = guard;
    this.needs = pathsToOwn(guard);
  }

  audit(text = this.#content.text): OwnershipAudit {
    const isTooLarge = Buffer.byteLength(text) >= MAX_BYTES;
    const codeowners = new Codeowners(isTooLarge ? "" : text);
    const unowned = [...this.needs, ...pathsInGaps(this.#guard, this.needs, codeowners)].flatMap((need) => {
      const rule = codeowners.ruleFor(need.path);
      return rule?.owners.length ? [] : { ...need, line: rule?.line ?? null, pattern: rule?.pattern ?? null };
    });
    return { unowned, skipped: codeowners.skipped, isTooLarge };
  }

  plan(given?: string[]): OwnershipPlan {
    const { file } = this;
    const invalid = given?.find((owner) => !isOwner(owner));
    if (invalid !== undefined)
      throw mistake(
        `--owner ${quote(invalid)} is no owner.`,
        "Give @user, @org/team or an e-mail address, and separate several with spaces.",
      );
    const old = new CodeownersBlock(file, this.#content.text, this.#guard.base.prefix);
    const owners = given ? unique(given) : old.owners();
    if (!owners)
      throw mistake("No block names one list of owners to keep.", "Add --owner @org/team.", { file });
    const block = old.linesFor(coveringPatterns(this.#guard, this.needs), owners);
    // Lines below the block are the user's exceptions, and stay in force unless one of them un-owns.
    const inPlace = old.replacedBy(block, "in place");
    const text = this.audit(inPlace).unowned.length === 0 ? inPlace : old.replacedBy(block, "at the end");
    if (Buffer.byteLength(text) >= MAX_BYTES)
      throw mistake("With the block it has 3 MB or more, so GitHub would not load it.", "Shorten it.", {
        file,
      });
    return {
      owners,
      block,
      text,
      changed: text !== this.#content.text,
      takenOver: this.#takenOver(old, text),
    };
  }

  write({ text }: OwnershipPlan): void {
    const path = this.#guard.base.disk.pathOf(this.file);
    if (this.exists) replaceFile(path, { ...this.#content, text });
    else createFile(path, text);
  }

  #takenOver(old: CodeownersBlock, text: string): OwnershipPlan["takenOver"] {
    const { entries } = this.#guard.base.tree;
    const [before, after] = [new Codeowners(this.#content.text), new Codeowners(text)];
    const losses = unique([...entries.keys(), ...this.needs.map(({ path }) => path)]).flatMap((path) => {
      const rule = before.ruleFor(path);
      if (!rule || old.holds(rule.line)) return [];
      const kept = after.ruleFor(path)?.owners.map((owner) => owner.toLowerCase());
      const lost = rule.owners.filter((owner) => !kept?.includes(owner.toLowerCase()));
      return lost.length > 0 ? { rule, lost, path } : [];
    });
    return [...groupBy(losses, ({ rule }) => rule)]
      .map(([rule, group]) => ({
        ...rule,
        owners: unique(group.flatMap(({ lost }) => lost)),
        files: group.map(({ path }) => path).filter((path) => entries.has(path)),
      }))
      .sort((a, b) => a.line - b.line);
  }
}
