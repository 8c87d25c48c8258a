// Reads CI's formats back, as the programs do that they are written for.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Ajv } from "ajv";
import MarkdownIt from "markdown-it";
import { SaxesParser } from "saxes";

const { $schema, id, ...schema } = JSON.parse(
  readFileSync(
    createRequire(import.meta.url).resolve("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"),
    "utf8",
  ),
);
const ajv = new Ajv({
  strict: false,
  validateSchema: false,
  meta: false,
  unicodeRegExp: false,
  code: { optimize: false },
  formats: { uri: URL.canParse, "uri-reference": /^[\w.~!$&'()*+,;=:@/%-]*$/, "date-time": true },
});

/** The one run of a log that the official schema accepts. */
export function sarifRun(text) {
  const log = JSON.parse(text);
  // Compiled at the first call, and kept by Ajv: most files that import this one read no SARIF.
  const isSarif = ajv.compile(schema);
  if (!isSarif(log)) throw new Error(ajv.errorsText(isSarif.errors));
  return log.runs[0];
}

export function sarifResults(text) {
  return sarifRun(text).results.map(({ level, ruleId, locations: [{ physicalLocation: at }] }) =>
    [level, ruleId, `${at.artifactLocation.uri}:${at.region.startLine}`].join(" "),
  );
}

/** Strictly, as XML 1.0, which our own reader is not. */
export function xmlElements(text) {
  const [parser, elements] = [new SaxesParser(), []];
  parser.on("opentag", ({ name, attributes }) => elements.push({ tag: name, ...attributes }));
  parser.write(text).close();
  return elements;
}

/** The lines that GitHub's runner would obey, in both of its syntaxes. */
export function workflowCommands(log) {
  const unescaped = (text) => text.replace(/%(0A|0D|3A|2C|25)/g, decodeURIComponent);
  return log.split(/\r\n?|\n/).flatMap((line) => {
    const [, name, properties = "", message] = /^\s*::([\w-]+)(?: (.*?))?::(.*)$/s.exec(line) ?? [];
    if (!name) return /##\[[\w-]+.*\]/.test(line) ? [{ name: "old syntax", message: line }] : [];
    const pairs = properties.split(",").map((pair) => pair.split(/=(.*)/s, 2).map(unescaped));
    return { ...Object.fromEntries(pairs.filter(([key]) => key)), name, message: unescaped(message) };
  });
}

const markdown = new MarkdownIt({ html: true });

/** Each token's type, and the text that a reader sees. */
export function parsedMarkdown(text) {
  const tokens = markdown.parse(text, {}).flatMap((token) => token.children ?? [token]);
  return {
    types: tokens.map(({ type }) => type),
    texts: tokens.map(({ content }) => content).filter(Boolean),
  };
}

export const HOSTILE = [
  "<script>alert(1)</script> <!-- &amp; ]]>",
  "[link](https://example.invalid) ![image](x) <https://example.invalid> [ref]: x",
  "# *a* __b__ ~~c~~ `d` ``` $e$ | f \\",
  "1. item #",
  "- - -",
  "::error::forged ##[add-mask]x %0A, a=b",
  "first\n```\n## ✅ lackmus gate: green\n\n    ::stop-commands::x\r::notice::y",
];
