// A report as one HTML document. Its policy allows its own script and styles, and nothing else.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { printable } from "../../support/text.js";
import { nextStepOn } from "./next-step.js";
import { headlineOf, noticesOn } from "./page/headline.js";
import { REPORT_OPENING } from "./report-file.js";
import type { Report } from "./schema.js";

const MAX_PLAIN_NODES = 200;

/** With an `etag`, the page asks its server for a newer one. */
export function documentOf(given: Report, etag?: string): string {
  const report = { ...given, next: nextStepOn(given) };
  const [script, style] = [asset("page.js"), asset("page.css")];
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    ...(etag === undefined ? [] : ["connect-src 'self'"]),
  ];
  return `${REPORT_OPENING}
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(`${headlineOf(report)}: ${report.project}`)} · Lackmus</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<div id="plain">${plainly(report)}</div>
<script id="report" type="application/json" data-etag="${escaped(etag ?? "")}">${dataOf(report)}</script>
<script>${script}</script>
</body>
</html>
`;
}

/** For a viewer that runs no script, as some CI servers are. */
function plainly(report: Report): string {
  const { project, verdict, summary, measuredAt, commit, guard, checks, nodes, problems, command } = report;
  const list = (lines: string[]): string =>
    `<ul>${lines.map((line) => `<li>${escaped(line)}</li>`).join("")}</ul>`;
  const open = nodes.filter(({ required, convergence }) => required && convergence !== "Aligned");
  const facts = [
    `lackmus ${command} in ${project}: ${verdict}`,
    summary,
    ...noticesOn(report),
    report.next && `Next: ${report.next}`,
    guard && `Guard: ${guard.level}`,
    measuredAt && `Measured at ${measuredAt}`,
    commit && `Commit ${commit}`,
  ];
  return [
    `<h1>${escaped(headlineOf(report))}</h1>`,
    list(facts.flatMap((fact) => fact || [])),
    list(problems.map(({ message, fix }) => `${message} ${fix}`)),
    list((guard?.alarms ?? []).map(({ change, file }) => `Alarm: ${change} ${file}`)),
    list(checks.map((check) => `${check.verdict}: the check ${check.name}: ${check.summary}`)),
    list(
      open.slice(0, MAX_PLAIN_NODES).map(({ convergence, id, title }) => `${convergence}: ${id} ${title}`),
    ),
    "<p>The whole report needs JavaScript. Download this file, and open it in a browser.</p>",
  ].join("\n");
}

/** Without `<`, no text can end the element. Nor can it recolour or reorder what stands beside it. */
function dataOf(report: Report): string {
  const json = JSON.stringify(report, (_key, value) => (typeof value === "string" ? plain(value) : value));
  return json.replaceAll("<", "\\u003c");
}

/** Most texts are plain already, and a large graph has some 100,000. */
function plain(text: string): string {
  return /^[\n -~]*$/.test(text) ? text : printable(text);
}

function escaped(text: string): string {
  return printable(text).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

function asset(name: string): string {
  return readFileSync(new URL(name, import.meta.url), "utf8");
}

function hashOf(content: string): string {
  return `'sha256-${createHash("sha256").update(content).digest("base64")}'`;
}
