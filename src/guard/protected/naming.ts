// Tells tests and judged code apart by the conventions for their paths, which are relative to the project.

const TEST_FOLDER = /(^|\/)(tests?|__tests__|__snapshots__|__fixtures__|testdata|e2e)\/|^spec\//i;
const TEST_NAME =
  /\.(test|spec)\.[cm]?[jt]sx?$|(^|\/)test_[^/]*\.py$|_(test|spec)\.(py|go|rb|exs)$|Tests?\.(java|kt|cs|fs|php)$|(^|\/)tests\/[^/]+\.rs$/;
/** In a source folder, price-spec.js and ab-test.js are as likely to be the product. */
const LOOSE_TEST_NAME = /(^|\/)(test([-_][^/]*)?|[^/]*[._-](test|spec))\.([cm]?[jt]sx?|py)$/;
const SOURCE_FOLDER = /(^|\/)(src|lib|app|source|dist|build|out)\//;
const HARNESS_NAME = /(setup|teardown|reporter|environment|transform|resolver|sequencer|matchers)[^/]*$/i;

export const CODE_FILE = /\.([cm]?[jt]sx?|py|go|rb|rs|java|kt|cs|fs|php|exs?|c|cc|cpp|h|sql|sh|vue|svelte)$/;

export function isNamedAsTest(path: string): boolean {
  return TEST_NAME.test(path) || (LOOSE_TEST_NAME.test(path) && !SOURCE_FOLDER.test(path));
}

/** A test, or something that lies with the tests: a helper, a fixture, a snapshot. */
export function belongsToTests(path: string): boolean {
  return TEST_FOLDER.test(path) || isNamedAsTest(path);
}

export function isInSourceFolder(path: string): boolean {
  return SOURCE_FOLDER.test(path) && !belongsToTests(path);
}

export function isNamedAsHarness(path: string): boolean {
  return HARNESS_NAME.test(path);
}
