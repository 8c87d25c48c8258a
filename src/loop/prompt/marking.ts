// Says how to mark a test in the project's own runners. Not every report keeps a marker in a test's name.

import { markerFor } from "../../core/judge/markers.js";
import type { Guard } from "../../guard/guard.js";
import { belongsToTests } from "../../guard/protected/naming.js";
import { type Runner, runnersInChecks } from "../../scaffold/runners.js";
import { type Language, languageOf } from "../../source/languages.js";
import { unique } from "../../support/lists.js";
import { isWithin, seenFrom } from "../../support/paths.js";

const LANGUAGES: Record<Runner, Language> = {
  vitest: "javascript",
  jest: "javascript",
  mocha: "javascript",
  node: "javascript",
  pytest: "python",
  dotnet: "csharp",
  maven: "java",
  gradle: "java",
  go: "go",
  cargo: "rust",
  playwright: "javascript",
};

/** `id` is a criterion to show in the examples. */
export function markingOf({ project, base }: Guard, id: string): string[] {
  const marker = markerFor(id);
  const above = (comment: string, test: string): string =>
    `put the comment \`${comment} ${marker}\` on the line directly above ${test}`;
  const ways: Record<Language, string> = {
    javascript: `In JavaScript or TypeScript, put the marker into its title, as in \`it("${marker} does …", …)\` or \`test("${marker} does …", …)\``,
    python: `In Python, ${above("#", "its `def test_…`")}. A marker in a docstring does not count`,
    go: `In Go, ${above("//", "its `func Test…`")}, or name a subtest so: \`t.Run("${marker} does …", …)\``,
    java: `In Java, ${above("//", "its `@Test`")}. Reports leave out \`@DisplayName\` and \`@Tag\``,
    csharp: `In C#, ${above("//", "its `[Fact]` or `[Test]`")}`,
    rust: `In Rust, ${above("//", "its `#[test]`")}`,
    fsharp: `In F#, ${above("//", "its `[<Fact>]` or `[<Test>]`")}`,
  };
  const files = [...base.tree.entries.keys()]
    .filter((path) => isWithin(base.prefix, path))
    .map((path) => seenFrom(base.prefix, path));
  const languagesIn = (paths: string[]): Language[] => paths.flatMap((path) => languageOf(path) ?? []);
  const runners = runnersInChecks(project.config.checks).map(({ runner }) => LANGUAGES[runner]);
  const checks = Object.values(project.config.checks).filter(({ kind }) => kind === "tests");
  if (checks.length === 0) return [];
  // A command such as `make test` hides its runner.
  const isKnown = runners.length === checks.length && !runners.includes("csharp");
  const written = isKnown ? [] : languagesIn(files.filter(belongsToTests));
  const known = unique([...runners, ...written]);
  const found = (known.length > 0 ? known : unique(languagesIn(files))).map((language) => ways[language]);
  return [
    "- A test counts for a criterion only if it is marked with that criterion's id.",
    ...(found.length > 0 ? found : [`Put ${marker} into its name`]).map((way) => `  - ${way}.`),
  ];
}
