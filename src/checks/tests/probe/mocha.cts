// Notes false passes in Mocha, as a root hook plugin that MOCHA_OPTIONS loads. Its reports hide a retry.

const { writeEvent, removeProbeFromEnv }: typeof import("./notes-file.cjs") = require("./notes-file.cjs");

interface Test {
  file?: string;
  state?: string;
  currentRetry(): number;
  titlePath(): string[];
}

module.exports.mochaHooks = {
  beforeAll: removeProbeFromEnv,
  afterEach(this: { currentTest?: Test }): void {
    const test = this.currentTest;
    if (test?.state === "passed" && test.currentRetry() > 0)
      writeEvent({ kind: "false-pass", file: test.file, path: test.titlePath(), reason: "retried" });
  },
};
//# sourceURL=lackmus-probe
