import { defineConfig } from "vitest/config";

// Starting Postgres takes some seconds on a small machine.
export default defineConfig({ test: { hookTimeout: 120_000, testTimeout: 30_000 } });
