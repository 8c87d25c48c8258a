// Knows the reports that Lackmus does not read by how they begin, and what their runners can write instead.

const DOTNET = "use `dotnet test --logger trx --results-directory {report}`";
const GO = "use `gotestsum --junitfile {report}`";

const FORMATS: [start: RegExp, format: string, instead: string][] = [
  [/^<(test-run|test-results)$/, "NUnit's XML", DOTNET],
  [/^<(assemblies|assembly)$/, "xUnit's own XML", DOTNET],
  [/^<testng-results$/, "TestNG's XML", 'list the TEST-*.xml files that it also writes in "reports"'],
  [/^<(\w+:)?(events|execution)$/, "Open Test Reporting XML", 'list the TEST-*.xml files in "reports"'],
  [/^<Site$/, "CTest's XML", "use `ctest --output-junit {report}`"],
  [/^<(Catch|Catch2TestRun)$/, "Catch2's XML", "use `--reporter junit --out {report}`"],
  [/^<robot$/, "Robot Framework's XML", "use `robot --xunit {report}`"],
  [/^\{\s*"(Time|Action|ImportPath)"\s*:/, "the output of `go test -json`", GO],
  [/^\{\s*"type"\s*:\s*"(suite|test)"/, "Rust's JSON output", "use `cargo test > {report} 2>&1`"],
  [/^\{\s*"stats"\s*:/, "Mocha's JSON", "use `mocha --reporter xunit --reporter-option output={report}`"],
  [
    /^\{\s*"config"\s*:/,
    "Playwright's JSON",
    "use `PLAYWRIGHT_JUNIT_OUTPUT_FILE={report} playwright test --reporter=junit`",
  ],
  [/^\{\s*"(created|pytest_version)"\s*:/, "pytest's JSON", "use `pytest --junitxml={report}`"],
  [
    /^\{\s*"version"\s*:[^{]*"examples"/,
    "RSpec's JSON",
    "use `rspec --format RspecJunitFormatter --out {report}`",
  ],
  [/^\[\s*\{.*"elements"\s*:/s, "Cucumber's JSON", "use `--format junit:{report}`"],
  [/^(?![<{]).*(^|\n)(=== RUN|--- (PASS|FAIL): |ok {2}\t|FAIL\t)/s, "the output of `go test`", GO],
  [
    /^(?![<{]).*\nResult: (PASS|FAIL)/s,
    "the summary of `prove`",
    "write each test file's own TAP into {report}",
  ],
];

/** `start` is a report's first text, or "<" and the name of its root element. */
export function unsupportedFormat(start: string): string | undefined {
  const [, format, instead] = FORMATS.find(([pattern]) => pattern.test(start)) ?? [];
  return format && `is ${format}, which Lackmus does not read (${instead})`;
}
