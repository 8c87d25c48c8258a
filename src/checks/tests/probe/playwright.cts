// Notes false passes in Playwright, as a further reporter that PW_TEST_REPORTER loads. Its JUnit report hides a retry.

const { writeEvent, removeProbeFromEnv }: typeof import("./notes-file.cjs") = require("./notes-file.cjs");

interface Test {
  expectedStatus: string;
  location: { file: string };
  outcome(): string;
  /** It begins with the root, the project and the file. */
  titlePath(): string[];
}

module.exports = class {
  /** Only such a reporter is configured before the tests are loaded. */
  version(): string {
    return "v2";
  }

  printsToStdio(): boolean {
    return false;
  }

  onConfigure(config: { forbidOnly: boolean }): void {
    // Else a stray `.only` leaves all other tests out of the report, in CI too.
    config.forbidOnly = true;
    removeProbeFromEnv();
  }

  onTestEnd(test: Test): void {
    const place = { file: test.location.file, path: test.titlePath().slice(3) };
    if (test.outcome() === "flaky") writeEvent({ kind: "false-pass", ...place, reason: "retried" });
    else if (test.outcome() === "expected" && test.expectedStatus !== "passed")
      writeEvent({ kind: "false-pass", ...place, reason: "expected-failure" });
  }
};
//# sourceURL=lackmus-probe
