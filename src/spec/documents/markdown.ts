// Reads a Markdown or MDX document: its specs, and the errors for all that looks like a requirement and is not read.

import { ignoresIn, withIgnoreHint } from "./ignores.js";
import { type MarkdownBlock, parseMarkdown } from "./markdown/blocks.js";
import { specOf } from "./markdown/groups.js";
import { ignoredRangeIn } from "./markdown/ignored-range.js";
import { leadingIdsIn } from "./markdown/leading-ids.js";
import { neverClosed, takenForHtml } from "./markdown/markup-errors.js";
import { missingIdsIn } from "./markdown/missing-ids.js";
import { HeadingReader } from "./markdown/read-headings.js";
import { ItemReader } from "./markdown/read-items.js";
import { readCode, readParagraph } from "./markdown/read-paragraphs.js";
import { readRow } from "./markdown/read-rows.js";
import { ReaderState } from "./markdown/reader-state.js";
import { declare } from "./markdown/repeated-ids.js";
import { translatedHeadingsIn } from "./markdown/translated-headings.js";
import type { Diagnostic, ParsedDocument } from "./parsed.js";
import { undeclaredIdsIn } from "./undeclared-ids.js";

export function readMarkdown(source: string, file: string): ParsedDocument {
  const { blocks: all, comments, tokens } = parseMarkdown(source, file);
  const ignores = ignoresIn(comments, file, (comment) => ignoredRangeIn(all, comment));
  // A heading that is left out still ends the section above it.
  const blocks = all.flatMap((block): MarkdownBlock | [] => {
    if (!ignores.covers(block.line)) return block;
    return block.kind === "heading" ? { ...block, marked: "" } : [];
  });
  const { groups, candidates, unread, diagnostics, removes, leadingIds } = collect(blocks, file);
  declare(candidates, groups, diagnostics);
  const specs = groups.flatMap((group) => specOf(group, diagnostics));
  const asHtml = tokens.flatMap(takenForHtml).filter(({ line = 0 }) => !ignores.covers(line));

  const declared = new Set([
    ...specs
      .flatMap((spec) => [spec, ...spec.criteria])
      .flatMap(({ names: [name] }) => (name?.needsScope === false ? name.text : [])),
    ...candidates.map(({ leading }) => leading.id),
  ]);
  const titles = new Set(specs.map(({ line }) => line));
  const isShown = ({ kind, line }: MarkdownBlock): boolean =>
    kind === "html" ? asHtml.length === 0 : !(kind === "heading" && titles.has(line));
  const shown = unread.filter(({ block }) => isShown(block));
  const reported = new Set(diagnostics.map(({ line }) => line));
  const undeclaredIds = undeclaredIdsIn(shown, leadingIds, declared).filter(
    ({ line }) => !reported.has(line),
  );
  for (const { line } of undeclaredIds) reported.add(line);
  const missingIds = missingIdsIn(shown, blocks, leadingIds).filter(({ line }) => !reported.has(line));
  const withComment = <Found extends Diagnostic>(found: Found[]): Found[] =>
    found.map((each) => withIgnoreHint(each, file));
  return {
    specs,
    diagnostics: [
      ...ignores.diagnostics,
      ...tokens.flatMap(neverClosed),
      ...withComment([...asHtml, ...diagnostics]),
    ],
    undeclaredIds: withComment(undeclaredIds),
    missingIds: withComment(missingIds),
    removes,
    isIgnored: all.length > 0 && all.every(({ line }) => ignores.covers(line)),
  };
}

function collect(blocks: MarkdownBlock[], file: string): ReaderState {
  const state = new ReaderState(blocks, leadingIdsIn(blocks));
  const headings = new HeadingReader(state, translatedHeadingsIn(blocks, file));
  const items = new ItemReader(state, blocks);
  for (const block of blocks) {
    const { kind, level, item } = block;
    if (level !== undefined) headings.read(block, level);
    else if (state.section.isRemoved) continue;
    else if (kind === "html") state.leaveUnread(block, false);
    else if (kind === "row") readRow(state, block, items.holderOf(block));
    else if (kind === "text" && item) items.read(block, item);
    else if (kind === "text") readParagraph(state, block);
    else if (!items.holderOf(block)) readCode(state, block);
    state.previous = block;
  }
  const reported = new Set(state.diagnostics.map(({ line }) => line));
  for (const { diagnostics } of state.scopes)
    state.diagnostics.push(...diagnostics.filter(({ line }) => !reported.has(line)));
  return state;
}
