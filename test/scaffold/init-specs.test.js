// What init writes under "specs" leaves no spec unread, now or later.

import { expect, test } from "vitest";
import { detectSpecs } from "../../src/scaffold/detect/specs.js";
import { allCriteria } from "../../src/spec/graph.js";
import { readGraph } from "../../src/spec/store.js";
import { validate } from "../../src/spec/validate.js";
import { project } from "../support/project.js";

const feature = (id) => `Feature: ${id}\n  @${id}-1\n  Scenario: a\n    Given b\n`;
const graphOf = (files, entries) => readGraph(project(files).root, entries, () => undefined);

function entriesFor(files) {
  const allFiles = Object.keys(files);
  const survey = {
    root: project(files).root,
    allFiles,
    files: allFiles.filter((file) => !/fixtures|template/.test(file)),
  };
  return detectSpecs(survey).found.flatMap(({ entries }) => entries);
}

test("a spec without a criterion stays in, and is an error", () => {
  const files = { "specs/a/spec.md": "- **FR-1**: a", "specs/b/spec.md": "To be written" };
  expect(validate(graphOf(files, entriesFor(files)))).toMatchObject([
    { severity: "error", file: "specs/b/spec.md" },
  ]);
});

test.each([
  [
    { "specs/001-a/spec.md": "- A-1 a", "specs/template/spec.md": "- T-1 a" },
    { "specs/002-b/spec.md": "- B-1 b" },
  ],
  [
    { "test/a.feature": feature("A"), "test/fixtures/t.feature": feature("T") },
    { "test/b.feature": feature("B") },
  ],
])("a sample is left out, and a later spec is read: %j", (files, later) => {
  const graph = graphOf({ ...files, ...later }, entriesFor(files));
  expect(allCriteria(graph).map(({ id }) => id)).toEqual(["A-1", "B-1"]);
});

test("spec-kit's specs are found in .specify too", () => {
  const files = {
    ".specify/specs/001-a/spec.md": "- **FR-1**: a",
    ".specify/templates/spec-template.md": "- **FR-1**: b",
  };
  expect(entriesFor(files)).toEqual([".specify/specs/*/spec.md"]);
});
