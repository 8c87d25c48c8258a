// Mocha's signals, as a root hook plugin that MOCHA_OPTIONS loads. Its reports hide a retry.

const { signal, spareChildren }: typeof import("./journal.cjs") = require("./journal.cjs");

interface Test {
  file?: string;
  state?: string;
  currentRetry(): number;
  titlePath(): string[];
}

module.exports.mochaHooks = {
  beforeAll: spareChildren,
  afterEach(this: { currentTest?: Test }): void {
    const test = this.currentTest;
    if (test?.state === "passed" && test.currentRetry() > 0)
      signal({ kind: "caveat", file: test.file, path: test.titlePath(), caveat: "retried" });
  },
};
//# sourceURL=lackmus-probe
