// The pages of the manual, each with its code blocks, links and anchors.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { globSync } from "tinyglobby";
import { REPOSITORY } from "./project.js";

/** By their paths from the repository's top. */
export const PAGES = new Map(
  globSync(["README.md", "CHANGELOG.md", "docs/**/*.md", "examples/*/README.md", "skills/*/SKILL.md"], {
    cwd: REPOSITORY,
  })
    .sort()
    .map((file) => [file, readPage(file)]),
);

export const BLOCKS = [...PAGES.values()].flatMap(({ blocks }) => blocks);

function readPage(file) {
  const text = readFileSync(join(REPOSITORY, file), "utf8");
  const tokens = new MarkdownIt().parse(text, {});
  const inline = tokens.flatMap(({ children }) => children ?? []);
  return {
    text,
    blocks: tokens.flatMap((token, index) =>
      ["fence", "code_block"].includes(token.type) ? blockOf(file, token, tokens[index - 2]) : [],
    ),
    links: inline.map((token) => token.attrGet("href") ?? token.attrGet("src")).filter(Boolean),
    spans: inline.filter(({ type }) => type === "code_inline").map(({ content }) => content),
    anchors: tokens.filter((_, index) => tokens[index - 1]?.type === "heading_open").map(anchorOf),
  };
}

/** `savedAs` is the file that the sentence before the block ends with, as in "Save this as `a.js`:". */
function blockOf(file, { info, content, map }, before) {
  const savedAs = /`([^`]+)`:$/.exec(before?.content ?? "")?.[1];
  return { file, place: `${file}:${map[0] + 1}`, language: info, text: content, savedAs };
}

/** As GitHub makes it. */
function anchorOf({ children }) {
  const title = children.map(({ content }) => content).join("");
  return title
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
}
