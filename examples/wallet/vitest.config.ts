import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Stryker keeps a copy of the tests in this folder while it runs.
    include: ["test/**/*.test.ts"],
    // Starting Postgres takes some seconds on a small machine.
    hookTimeout: 120_000,
    testTimeout: 30_000,
    coverage: { include: ["src/**"], reporter: ["lcovonly"] },
  },
});
