import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { builtModules } from "./test/support/built-modules.js";
import sequencer from "./test/support/sequencer.js";

export default defineConfig(({ mode }) => ({
  plugins: [builtModules],
  test: {
    // The release check installs from the registry, so it has a command of its own.
    include: mode === "release" ? ["test/release/*.test.js"] : ["test/**/*.test.js", "!test/release"],
    // Many tests start real processes and databases. These limits only end a hang; no test measures time.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    // Many tests wait for a process or a time limit, so even two cores have room for four files.
    maxWorkers: Math.max(4, availableParallelism()),
    // With extra certificates Node takes twice as long to start. Only the tests that install need them.
    // With TWIN_RUNS, a quick twin does not go on for its seconds.
    env: {
      TWIN_RUNS: "100",
      NODE_EXTRA_CA_CERTS: "",
      REGISTRY_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS ?? "",
    },
    globalSetup: ["./test/support/state-folder.js", "./test/support/command-function.js"],
    sequence: { sequencer },
    expect: { requireAssertions: true },
    reporters: ["minimal", "./test/support/skips-reporter.js"],
  },
}));
